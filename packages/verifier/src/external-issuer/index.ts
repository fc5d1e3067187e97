import {
  type AuthContext,
  type Awaitable,
  defineHandler,
  functionSchema,
  type Handler,
  hasBody,
  type MetadataFragment,
  parseOptions,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, hasCapability, isJsonObject, parseSecureUrl } from '@poppy-kit/protocol'
import { z } from 'zod'
import { parseAuthorization } from '../access-token.ts'
import { withAuth } from '../authenticate.ts'
import { ExternalTokens, type TokenVerdict } from './external-tokens.ts'

/** The options of `externalIssuer`. */
export interface ExternalIssuerOptions<Host = unknown> {
  /** The server's issuer identifier, exactly as it appears in the server's metadata. */
  issuer: string
  /**
   * Validates the token of every request that has one, by introspection or by its signature, audience and expiry.
   * Return the claims of an agent's token, `'own'` for a token of one of the site's own clients, or nothing to reject
   * it.
   */
  verifyToken(token: string, host: Host): Awaitable<TokenVerdict>
  /**
   * Revokes an account's refresh tokens at the server: those of `clientId`, or of every agent if it is `undefined`.
   * `site.disconnect()` calls it, so that the agent cannot obtain a new access token.
   */
  revoke(account: string, clientId: string | undefined): unknown
}

const optionsSchema = z.strictObject({
  issuer: z.string(),
  verifyToken: functionSchema<ExternalIssuerOptions['verifyToken']>(),
  revoke: functionSchema<ExternalIssuerOptions['revoke']>().optional(),
})

/**
 * Authenticates agents as `verifier` does, but with the tokens of the company's existing OAuth server. It replaces
 * `tokenEndpoint` and `signIn`, and supports only 1.0.
 *
 * @example
 * app.use(externalIssuer(site, { issuer: 'https://id.rooms.example', verifyToken, revoke }))
 */
export function externalIssuer<Host>(site: SiteContext, options: ExternalIssuerOptions<Host>): Handler {
  const { issuer, verifyToken, revoke } = parseOptions('externalIssuer', optionsSchema, options)
  const { registry, hooks } = site
  if (!parseSecureUrl(issuer, site.urls.local) || /[?#\s]/.test(issuer)) {
    throw new ConfigError('invalid_url', 'externalIssuer(): issuer must be an HTTPS URL with no query or fragment.')
  }
  if (hasCapability(site.versions, 'storesSessions')) {
    throw new ConfigError(
      'external_issuer_version',
      `versions is [${site.versions.join(', ')}], but an external issuer cannot start the Sessions of draft 0.1. Pass createSite({ versions: ['1.0'] }).`,
    )
  }
  if (!revoke) {
    throw new ConfigError(
      'revoke_required',
      "externalIssuer() requires a revoke function that revokes an agent's refresh tokens at the server. Without it, a disconnected agent can obtain new tokens.",
    )
  }
  registry.register('externalIssuer', { state: 'persistent' })
  registry.issuer = issuer
  const tokens = new ExternalTokens(site, { verifyToken, revoke })
  hooks.externalTokens = tokens
  registry.addMetadata(() => buildMetadata(site, issuer))
  registry.addValidator(() => {
    // A company has one issuer (1.0 §3.2), and browsers and MCP streams cannot detect a sign-out at an external one.
    const conflictingName = (['tokenEndpoint', 'browserSession', 'mcp'] as const).find((name) => registry.has(name))
    if (conflictingName) {
      throw new ConfigError(
        'external_issuer_conflict',
        `${conflictingName}() needs the kit to be the issuer. Remove it, or replace externalIssuer() with signIn() and oidcLogin().`,
      )
    }
  })

  async function checkPresentedTokens(
    ctx: RequestContext,
    auth: AuthContext | undefined,
    presentedTokens: string[],
  ): Promise<undefined> {
    for (const token of new Set(presentedTokens)) await tokens.requireOwnToken(ctx, token)
    // Clear any login that earlier middleware derived from the token. Only a guard gives an agent access to an account.
    if (auth && ctx.isolation.assumedAccount === undefined) await ctx.isolation.actAs(ctx, undefined)
  }

  return defineHandler(site, (ctx) =>
    withAuth(ctx, (auth) => {
      // The site's own token check trusts the same issuer, and would give the agent access to every route.
      if (auth) delete ctx.headers.authorization
      const { authorization } = ctx.headers
      const presentedTokens = getParameterTokens(ctx)
      if (hasBody(ctx) && !ctx.request.readableEnded) rejectLateBodyToken(ctx)
      if (authorization && !auth) presentedTokens.push(parseAuthorization(authorization).token)
      return auth || presentedTokens.length > 0 ? checkPresentedTokens(ctx, auth, presentedTokens) : undefined
    }),
  )
}

/** Many token checks also read the query and the body (RFC 6750 §2.2, §2.3), and some accept `access_token[]`. */
function getParameterTokens({ query, adapter, frameworkRequest }: RequestContext): string[] {
  const inQuery = query ? [...new URLSearchParams(query)].filter(([name]) => /^\[?access_token\b(?!-)/.test(name)) : []
  const body = adapter.getParsedBody(frameworkRequest)
  const inBody = isJsonObject(body) && body.access_token ? [body.access_token].flat() : []
  return [...inQuery.map(([, token]) => token), ...inBody].map((token) => (typeof token === 'string' ? token : ''))
}

/** A body that is parsed after this middleware could pass an unverified token to the site's own token check. */
function rejectLateBodyToken({ adapter, frameworkRequest }: RequestContext): void {
  let body = adapter.getParsedBody(frameworkRequest)
  Object.defineProperty(adapter.getBodyOwner(frameworkRequest), 'body', {
    configurable: true,
    enumerable: true,
    get: () => body,
    set(parsed: unknown) {
      if (isJsonObject(parsed) && parsed.access_token) {
        throw new ConfigError(
          'body_parsed_late',
          'The request body contains access_token and was parsed after externalIssuer(). Mount the body parser before it.',
        )
      }
      body = parsed
    },
  })
}

function buildMetadata({ scopes }: SiteContext, issuer: string): MetadataFragment {
  return {
    '1.0': { auth: { issuer, ...scopes.describeV1() } },
    issuer: { scopes_supported: scopes.names.map((name) => scopes.toWireScope(name, '1.0')) },
  }
}

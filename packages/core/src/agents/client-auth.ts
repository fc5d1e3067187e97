import {
  BROWSER_ASSERTION_TYPE,
  CLIENT_ASSERTION_TYPE,
  DELEGATION_TYPE,
  DPOP_TYPE,
  invalidClient,
  MAX_URL_LENGTH,
  rethrowAs,
  SESSION_JWT_TYPE,
  ValidationError,
  VERSION_PROFILES,
  type Version,
} from '@poppy-kit/protocol'
import {
  type Algorithm,
  checkLifetime,
  decodeHeader,
  decodeJwt,
  getStringClaim,
  type Jwt,
  type JwtHeader,
} from '@poppy-kit/protocol/node'
import { createReplayClaim, type ReplayClaim } from '../auth/replay.ts'
import type { Form } from '../http/body.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { Agent } from './agent-fetcher.ts'
import type { AgentStatus } from './agent-status.ts'

const NON_ASSERTION_TYPES = [BROWSER_ASSERTION_TYPE, DPOP_TYPE, SESSION_JWT_TYPE, DELEGATION_TYPE]

/** An agent that has authenticated at an OAuth endpoint. */
export interface Client {
  /** Its metadata and keys. */
  agent: Agent
  /** Its status under the current policy. */
  agentStatus: AgentStatus
  /** The versions in which the authentication is valid. */
  versions: readonly Version[]
  /** Its assertion, to pass to `claimJtis` after the rest of the request is validated. A public client has none. */
  assertion: ReplayClaim | undefined
}

/** `private_key_jwt` (RFC 7523 §2.2), under the rules of any of `versions` that the site serves. */
export async function authenticateClient(
  ctx: RequestContext,
  form: Form,
  versions: readonly Version[] = ctx.site.versions,
): Promise<Client> {
  const { site } = ctx
  try {
    const text = form.get('client_assertion')
    if (text === undefined) return await identifyPublicClient(ctx, form, versions)
    if (form.get('client_assertion_type') !== CLIENT_ASSERTION_TYPE) {
      throw new ValidationError(`client_assertion_type must be ${CLIENT_ASSERTION_TYPE}.`)
    }
    const jwt = decodeJwt(text, 'The client assertion', site.limits)
    const header = decodeAssertionHeader(site, jwt, [
      ...new Set(versions.flatMap((version) => VERSION_PROFILES[version].clientAssertionAlgorithms)),
    ])
    const clientId = getIssuerClientId(jwt)
    if (jwt.claims.sub !== clientId || (form.get('client_id') ?? clientId) !== clientId) {
      throw new ValidationError("The client assertion's iss and sub must both be the client_id.")
    }
    const validVersions = versions.filter((version) => isValidInVersion(ctx, jwt, header, version))
    if (validVersions.length === 0) {
      throw new ValidationError(`The client assertion needs iat, and aud as the one string ${site.urls.issuer}`)
    }
    const jtiClaims = {
      jti: getStringClaim(jwt, 'jti'),
      validUntil: checkLifetime(jwt, site.limits.assertionSeconds, site.limits),
    }
    const agentStatus = await site.policy.requireAllowed(clientId, ctx)
    const { agent } = await site.agentCache.verify(ctx, agentStatus, jwt, header)
    ctx.eventFields = { agentId: clientId }
    return {
      agent,
      agentStatus,
      versions: validVersions,
      assertion: createReplayClaim(jwt, agentStatus.agentKey, jtiClaims, invalidClient),
    }
  } catch (error) {
    return rethrowAs(invalidClient, error)
  }
}

/** Assertions have no specific `typ`, so the types of the protocol's other JWTs are rejected (RFC 8725 §3.11). */
export function decodeAssertionHeader(site: SiteContext, jwt: Jwt, algorithms: readonly Algorithm[]): JwtHeader {
  const header = decodeHeader(jwt, algorithms, site.limits)
  if (header.typ && NON_ASSERTION_TYPES.includes(header.typ))
    throw new ValidationError(`${jwt.label}'s typ must not be ${header.typ}.`)
  return header
}

/** Returns the unverified `client_id` in a JWT's `iss`. */
export function getIssuerClientId(jwt: Jwt): string {
  return validateClientId(getStringClaim(jwt, 'iss'))
}

/** A `client_id` is written to caches and events before it is verified, so it must be short and printable. */
export function validateClientId(clientId: string): string {
  if (clientId.length > MAX_URL_LENGTH || !/^[\x21-\x7e]+$/.test(clientId)) {
    throw new ValidationError(`client_id must be a URL of at most ${MAX_URL_LENGTH} ASCII characters.`)
  }
  return clientId
}

function isValidInVersion(ctx: RequestContext, { claims }: Jwt, { alg }: JwtHeader, version: Version): boolean {
  const { site } = ctx
  if (!VERSION_PROFILES[version].clientAssertionAlgorithms.includes(alg)) return false
  if (VERSION_PROFILES[version].requiresIssuerAudience) return claims.aud === site.urls.issuer && 'iat' in claims
  // Draft 0.1 does not specify the audience, and its agents use any of these.
  const audiences = [site.urls.issuer, site.urls.issuerEndpoint('token'), ...site.urls.publicUrls(ctx.path)]
  const [audience, ...otherAudiences] = [claims.aud].flat()
  return otherAudiences.length === 0 && audiences.includes(audience as string)
}

/** Identifies a public client (RFC 6749 §2.1). It obtains MCP tokens only, and uses PKCE instead of authentication. */
async function identifyPublicClient(ctx: RequestContext, form: Form, versions: readonly Version[]): Promise<Client> {
  const { site } = ctx
  const clientId = form.get('client_id')
  if (clientId && site.routes.mcpResources.size > 0) {
    const agentStatus = await site.policy.requireAllowed(validateClientId(clientId))
    const agent = await site.agentCache.load(ctx, agentStatus)
    const validVersions = versions.filter((version) => VERSION_PROFILES[version].allowsPublicClients)
    if (agent.keyless && validVersions.length > 0)
      return { agent, agentStatus, versions: validVersions, assertion: undefined }
  }
  throw new ValidationError('The client_assertion parameter is missing.')
}

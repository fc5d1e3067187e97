import {
  type AccessToken,
  type Agent,
  type AgentStatus,
  type Awaitable,
  invalidToken,
  PRIORITY_CRITICAL,
  type RequestContext,
  type SiteContext,
  type Table,
  type TokenImporter,
} from '@poppy-kit/core'
import { ConfigError, describeIssue, invalidSession, type ProtocolError, ValidationError } from '@poppy-kit/protocol'
import { deriveId, sha256 } from '@poppy-kit/protocol/node'
import { z } from 'zod'

/**
 * The claims of an agent's token. An introspection response (RFC 7662 §2.2) or a JWT payload (RFC 9068) fits unchanged.
 */
export interface ExternalToken {
  /** The agent's `client_id`, as in its Session JWT. */
  client_id: string
  /** The site's account id. */
  sub: string | number
  /** The granted scopes, separated by spaces. Scopes that the site has not declared are ignored. */
  scope?: string
  /** When it was issued, in seconds since the epoch. */
  iat: number
  /** When it expires, in seconds since the epoch. */
  exp: number
  /** Set for a token that is bound to a DPoP key. */
  cnf?: { jkt?: string }
  /** `false` rejects the token. */
  active?: boolean
}

/**
 * The claims of an agent's token, `'own'` for a valid token of one of the site's own clients, or nothing for an invalid
 * token.
 */
export type TokenVerdict = ExternalToken | 'own' | false | null | undefined

const tokenSchema = z.object({
  client_id: z.string().min(1),
  // A client credentials token has no subject.
  sub: z.union([z.string(), z.number().transform(String)]).optional(),
  scope: z.string().default(''),
  iat: z.number(),
  exp: z.number(),
  cnf: z.looseObject({ jkt: z.string().optional() }).optional(),
})

type Claims = z.infer<typeof tokenSchema>

interface IssuerHooks {
  verifyToken(token: string, host: unknown): Awaitable<TokenVerdict>
  revoke(account: string, clientId: string | undefined): unknown
}

/**
 * Imports an external issuer's tokens. On first use, each is stored as an access token and a grant with the same
 * expiry, so that everything that depends on a grant works unchanged.
 */
export class ExternalTokens implements TokenImporter {
  readonly #site: SiteContext
  readonly #hooks: IssuerHooks
  /** When an account last disconnected one agent, or all. Revokes earlier tokens that have not been imported yet. */
  readonly #cutoffs: Table<number>

  constructor(site: SiteContext, hooks: IssuerHooks) {
    this.#site = site
    this.#hooks = hooks
    this.#cutoffs = site.storage.table('disconnected')
  }

  async disconnect(account: string, clientId: string | undefined): Promise<void> {
    const { storage, grants } = this.#site
    try {
      await this.#hooks.revoke(account, clientId)
    } finally {
      // Written after the `revoke` hook, so that the cutoff also covers a token issued during that call.
      await storage.write([this.#cutoffs.change(deriveId(account, clientId ?? ''), Date.now())], PRIORITY_CRITICAL)
      await grants.disconnect(account, clientId)
    }
  }

  async requireOwnToken(ctx: RequestContext, token: string): Promise<void> {
    if ((await this.#verifyToken(ctx, token)) === 'own') return
    throw invalidSession("An agent's token requires the Poppy-Session header.")
  }

  async import(ctx: RequestContext, token: string, agent: Agent, agentStatus: AgentStatus): Promise<AccessToken> {
    const claims = await this.#verifyToken(ctx, token)
    if (claims === 'own' || claims.client_id !== agent.id) {
      throw new ValidationError("The token was issued to a client other than the Session JWT's iss.")
    }
    if (!claims.sub) throw this.#createTokenError('The token has no sub claim, so it identifies no account.')
    if (claims.cnf && !claims.cnf.jkt)
      throw this.#createTokenError("The token's cnf claim has no jkt. Bindings other than DPoP are not supported.")
    const { tokens, scopes } = this.#site
    const granted = [...new Set(claims.scope.split(' ').flatMap((wireScope) => scopes.resolve(wireScope) ?? []))]
    const tokenFields = { scopes: granted, jkt: claims.cnf?.jkt, expiresAt: claims.exp * 1000 }
    const hash = sha256(token)
    const subject = { account: claims.sub, issuedAt: claims.iat * 1000, agent, agentStatus }
    const record = (await tokens.access.get(hash)) ?? (await this.#storeToken(hash, tokenFields, subject))
    // The issuer may have removed a scope since the import.
    return { ...record, ...tokenFields }
  }

  async #verifyToken(ctx: RequestContext, token: string): Promise<Claims | 'own'> {
    const verdict = await this.#hooks.verifyToken(token, ctx.frameworkRequest)
    if (verdict === 'own') return verdict
    if (!verdict || verdict.active === false) throw this.#createTokenError('The token is unknown, expired or revoked.')
    const { data, error } = tokenSchema.safeParse(verdict)
    if (!data) {
      throw new ConfigError(
        'invalid_token_verdict',
        `verifyToken must return { client_id, sub, scope, iat, exp }, 'own' or nothing: ${describeIssue(error)}.`,
      )
    }
    if (data.exp * 1000 <= Date.now()) throw this.#createTokenError('The token has expired.')
    return data
  }

  async #storeToken(
    hash: string,
    tokenFields: Pick<AccessToken, 'scopes' | 'jkt' | 'expiresAt'>,
    {
      account,
      issuedAt,
      agent,
      agentStatus,
    }: { account: string; issuedAt: number; agent: Agent; agentStatus: AgentStatus },
  ): Promise<AccessToken> {
    const { grants, tokens } = this.#site
    const { priority, revision } = agentStatus
    const ttlMs = Math.max(1, Math.ceil(tokenFields.expiresAt - Date.now()))
    const scopes = new Map(tokenFields.scopes.map((name) => [name, name]))
    const grant = await grants.approve({
      method: 'direct',
      agent,
      agentStatus,
      account,
      scopes,
      versions: ['1.0'],
      ttlMs,
    })
    // Read after the grant is indexed, so that a concurrent disconnect either revokes the grant or shows up in the
    // cutoffs.
    const cutoffs = await this.#cutoffs.getMany([deriveId(account, agent.id), deriveId(account, '')])
    if (cutoffs.some((cutoff) => cutoff !== undefined && issuedAt <= cutoff)) {
      await grants.revoke(grant, 'disconnect')
      throw this.#createTokenError('The token has been revoked.')
    }
    const owner = { clientId: agent.id, agentName: agent.name, grant: { id: grant.id, account } }
    const record: AccessToken = { version: '1.0', ...owner, ...tokenFields, revision }
    if (await tokens.access.add(hash, record, ttlMs, priority)) {
      await grants.updateGrant(grant.id, () => ({ state: 'active' }), priority)
      return record
    }
    // A concurrent request imported the same token first.
    await grants.revoke(grant, 'reuse')
    return (await tokens.access.get(hash)) ?? record
  }

  #createTokenError(description: string): ProtocolError {
    return invalidToken(this.#site, { version: '1.0', route: undefined }, description)
  }
}

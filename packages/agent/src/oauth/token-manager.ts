import { OFFLINE_SCOPE, type Version } from '@poppy-kit/protocol'
import type { Audience } from '../apis/service-resolver.ts'
import { createInvalidResponseError, hasCode, PoppyError } from '../errors.ts'
import { Secret } from '../secret.ts'
import type { Clock } from '../time.ts'
import type { OAuthClient, TokenResponse } from './oauth-client.ts'
import type { SessionAdapter } from './session-adapter.ts'
import type { UserRecord, WithRecord } from './user-repository.ts'

export interface AccessToken {
  readonly value: Secret
  readonly type: 'Bearer' | 'DPoP'
  readonly signedIn: boolean
  readonly sessionId: string
  readonly renewAt: number
}

export interface TokenManagerContext {
  version: Version
  adapter: SessionAdapter
  oauth: OAuthClient
  clock: Clock
  withRecord: WithRecord
}

const RENEWAL_MARGIN_MS = 30_000

/**
 * Manages a Session's access tokens and the grant that they depend on. No method accepts a signal: an aborted token
 * request could lose the only copy of a rotated refresh token.
 */
export class TokenManager {
  readonly #context: TokenManagerContext
  readonly #tokensByAudience = new Map<string, AccessToken>()
  /** Undefined while signed out. */
  #scopes: readonly string[] | undefined

  /** If `resume` is true, the first token request uses the user's stored grant. */
  constructor(context: TokenManagerContext, resume: boolean) {
    this.#context = context
    this.#scopes = resume ? [] : undefined
  }

  get signedIn(): boolean {
    return this.#scopes !== undefined
  }

  get scopes(): readonly string[] {
    return this.#scopes ?? []
  }

  /** Whether requests carry an access token. */
  get isTokenRequired(): boolean {
    return this.signedIn || this.#context.adapter.requestSignedOutToken !== undefined
  }

  async getToken(audience: Audience): Promise<AccessToken | undefined> {
    if (!this.isTokenRequired) return undefined
    return (
      this.#getCachedToken(audience) ??
      this.#context.withRecord(
        async (record, save) => this.#getCachedToken(audience) ?? this.#renewToken(audience, record, save),
      )
    )
  }

  /** Evicts a rejected token, unless another request has already replaced it. */
  evictToken(token: AccessToken | undefined): void {
    for (const [key, cached] of this.#tokensByAudience) if (cached === token) this.#tokensByAudience.delete(key)
  }

  async refresh(): Promise<void> {
    this.#tokensByAudience.clear()
    await this.getToken({})
  }

  /** Stores the grant of a completed sign-in and revokes the previous one (1.0 §4.7). Returns the granted scopes. */
  storeGrant(token: TokenResponse, requested: readonly string[]): Promise<readonly string[]> {
    const { version, withRecord } = this.#context
    const refreshToken = token.refreshToken?.reveal()
    if (!refreshToken) throw createInvalidResponseError("The sign-in's token response has no refresh_token.")
    const scopes = omitOfflineScope(token.scopes ?? requested)
    return withRecord(async (record, save) => {
      // A company may reissue the same refresh token, which must then not be revoked.
      record.grants = record.grants.filter((grant) => grant.refreshToken !== refreshToken)
      for (const grant of record.grants) if (grant.version === version) grant.retired = true
      record.grants.push({ version, refreshToken, scopes })
      await save()
      this.#setScopes(scopes)
      this.#cacheToken({}, token)
      // The sign-in is valid even if revocation fails. The next sign-in or sign-out retries it.
      await this.#revokeRetired(record, save).catch(() => {})
      return scopes
    })
  }

  signOut(): Promise<void> {
    return this.#context.withRecord(async (record, save) => {
      this.#setScopes(undefined)
      for (const grant of record.grants) grant.retired = true
      await save()
      await this.#revokeRetired(record, save)
    })
  }

  #getCachedToken(audience: Audience): AccessToken | undefined {
    const { clock, adapter } = this.#context
    const token = this.#tokensByAudience.get(getCacheKey(audience))
    return token && token.renewAt > clock.now() && token.sessionId === adapter.sessionId ? token : undefined
  }

  async #renewToken(
    audience: Audience,
    record: UserRecord,
    save: () => Promise<void>,
  ): Promise<AccessToken | undefined> {
    const { version, adapter } = this.#context
    const grant =
      this.signedIn && record.grants.find((storedGrant) => storedGrant.version === version && !storedGrant.retired)
    if (grant) {
      const form = {
        grant_type: 'refresh_token',
        refresh_token: new Secret(grant.refreshToken),
        scope: audience.scopes?.join(' '),
      }
      const token = await adapter.requestToken(form, audience).catch((error) => {
        if (!hasCode(error, 'invalid_grant')) throw error
      })
      if (token) {
        if (token.refreshToken) {
          grant.refreshToken = token.refreshToken.reveal()
          await save()
        }
        if (audience.scopes) {
          const { scopes } = audience
          if (!omitOfflineScope(token.scopes ?? []).some((scope) => !scopes.includes(scope)))
            return this.#cacheToken(audience, token)
          throw new PoppyError('invalid_scope', `The issuer granted more than the requested scope "${form.scope}".`)
        }
        // A token for one resource may have fewer scopes than the sign-in (1.0 §4.5).
        this.#scopes = omitOfflineScope((!audience.resource && token.scopes) || grant.scopes)
        return this.#cacheToken(audience, token)
      }
      record.grants = record.grants.filter((storedGrant) => storedGrant !== grant)
      await save()
    }
    if (this.signedIn) this.#setScopes(undefined)
    return adapter.requestSignedOutToken && this.#cacheToken(audience, await adapter.requestSignedOutToken(audience))
  }

  #setScopes(scopes: readonly string[] | undefined): void {
    this.#scopes = scopes
    this.#tokensByAudience.clear()
  }

  #cacheToken(audience: Audience, { accessToken, type, expiresInSeconds = Infinity }: TokenResponse): AccessToken {
    const { clock, adapter } = this.#context
    const lifetimeMs = expiresInSeconds * 1000
    const renewAt = clock.now() + lifetimeMs - Math.min(RENEWAL_MARGIN_MS, lifetimeMs / 2)
    const token = { value: accessToken, type, signedIn: this.signedIn, sessionId: adapter.sessionId, renewAt }
    this.#tokensByAudience.set(getCacheKey(audience), token)
    return token
  }

  /** Attempts every revocation. Throws only a failure in this version, as the company may have dropped the other. */
  async #revokeRetired(record: UserRecord, save: () => Promise<void>): Promise<void> {
    const { oauth, version } = this.#context
    let failure: unknown
    for (const grant of record.grants.filter(({ retired }) => retired)) {
      try {
        await oauth.revoke(grant.refreshToken, grant.version)
        record.grants = record.grants.filter((storedGrant) => storedGrant !== grant)
      } catch (error) {
        if (grant.version === version) failure = error
      }
    }
    await save()
    if (failure) throw failure
  }
}

/** The key includes `mcp` so that another service cannot obtain an MCP Bearer token by listing the same resource. */
function getCacheKey({ resource = '', mcp, scopes = [] }: Audience): string {
  return `${mcp ? 'mcp' : 'api'} ${resource} ${scopes.join(' ')}`
}

function omitOfflineScope(scopes: readonly string[]): string[] {
  return scopes.filter((scope) => scope !== OFFLINE_SCOPE)
}

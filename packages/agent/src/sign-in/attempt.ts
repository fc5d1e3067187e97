import { BROWSER_SCOPE, OFFLINE_SCOPE, VERSION_PROFILES } from '@poppy-kit/protocol'
import type { SignInOffers } from '../discovery/profile.ts'
import { createNotOfferedError, hasCode, PoppyError } from '../errors.ts'
import type { Form, TokenResponse } from '../oauth/oauth-client.ts'
import type { SessionContext } from '../session-context.ts'
import { type CallOptions, withAbortSignal } from '../time.ts'
import { CLIENT_PROFILES } from '../versions.ts'

/** Options of every sign-in method. */
export interface SignInOptions extends CallOptions {
  /**
   * All scopes that the Session needs afterwards, because a sign-in replaces the previous one. `poppy:browser-sign-in`
   * is omitted if the company or version does not support it.
   */
  scopes: readonly string[]
}

/** The result of a sign-in. The user may grant a subset of the requested scopes. */
export interface SignInResult {
  /** The granted scopes. */
  granted: readonly string[]
  /** The requested scopes that were not granted. */
  denied: readonly string[]
}

/** The state and steps that the three sign-in methods share. */
export interface SignInAttempt<Kind extends keyof SignInOffers> {
  offer: NonNullable<SignInOffers[Kind]>
  /** The `scope` parameter. */
  scope: string
  /** Exchanges a grant for tokens, and signs the Session in. */
  redeemGrant(grant: Form, signal: AbortSignal | undefined): Promise<SignInResult>
  storeGrant(token: TokenResponse): Promise<SignInResult>
}

export function beginSignIn<Kind extends keyof SignInOffers>(
  { company, anonymous, adapter, tokens }: SessionContext,
  kind: Kind,
  { scopes, signal }: SignInOptions,
): SignInAttempt<Kind> {
  signal?.throwIfAborted()
  const offer = company.signIn[kind]
  if (!offer) throw createNotOfferedError(company, `${kind} sign-in`)
  if (anonymous)
    throw new PoppyError('anonymous_session', 'Sign-in requires company.session(user); this Session has no user.')
  const { hasBrowserScope } = VERSION_PROFILES[company.version]
  const { hasOfflineScope } = CLIENT_PROFILES[company.version]
  const requestedScopes = [...new Set(scopes)].filter(
    (scope) => scope !== OFFLINE_SCOPE && (scope !== BROWSER_SCOPE || (hasBrowserScope && company.browserEndpoint)),
  )
  if (requestedScopes.length === 0)
    throw new PoppyError(
      'invalid_scope',
      `scopes must include a scope that applies to this sign-in; received ${JSON.stringify(scopes)}.`,
    )
  // 1.1 §4.4: an issuer that lists `offline_access` issues a refresh token only if it is requested.
  const offline = hasOfflineScope && company.issuer?.scopes_supported?.includes(OFFLINE_SCOPE) ? [OFFLINE_SCOPE] : []

  async function storeGrant(token: TokenResponse): Promise<SignInResult> {
    if (token.scopes?.every((scope) => scope === OFFLINE_SCOPE)) {
      throw new PoppyError('access_denied', 'The sign-in granted no scope.')
    }
    const granted = await tokens.storeGrant(token, requestedScopes)
    return { granted, denied: requestedScopes.filter((scope) => !granted.includes(scope)) }
  }

  async function exchangeGrant(grant: Form): Promise<TokenResponse> {
    try {
      return await adapter.requestToken(grant, {})
    } catch (error) {
      // A draft 0.1 Session can expire while the user is on the consent page.
      if (!hasCode(error, 'invalid_session')) throw error
      await tokens.refresh()
      return adapter.requestToken(grant, {})
    }
  }

  return {
    offer,
    scope: [...requestedScopes, ...offline].join(' '),
    storeGrant,
    async redeemGrant(grant, signal) {
      signal?.throwIfAborted()
      return withAbortSignal(exchangeGrant(grant).then(storeGrant), signal)
    },
  }
}

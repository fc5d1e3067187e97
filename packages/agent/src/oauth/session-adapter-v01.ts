import { JWT_BEARER_GRANT } from '@poppy-kit/protocol'
import type { Audience } from '../apis/service-resolver.ts'
import { createInvalidResponseError, hasCode } from '../errors.ts'
import { Secret } from '../secret.ts'
import { signSessionAssertion } from './jwts.ts'
import { type Form, parseTokenResponse, type TokenResponse } from './oauth-client.ts'
import type { SessionAdapter, SessionAdapterContext } from './session-adapter.ts'

/** In draft 0.1, the company assigns the Session ID, and every request carries a Session Token (0.1 §4.2). */
export function createSessionAdapterV01({ identity, userId, oauth, clock }: SessionAdapterContext): SessionAdapter {
  const tokenEndpoint = oauth.issuer.token_endpoint
  let sessionId: string | undefined

  async function postGrant(grant: Form, { resource, mcp }: Audience): Promise<TokenResponse> {
    const body = await oauth.post(tokenEndpoint, { ...grant, resource, session_id: sessionId }, { dpop: !mcp })
    const token = parseTokenResponse(body, '0.1')
    if (token.type === 'Bearer' && !mcp) throw createInvalidResponseError('token_type is Bearer; expected DPoP.')
    if (sessionId && token.sessionId !== sessionId)
      throw createInvalidResponseError("The token response's session_id differs from the requested one.")
    sessionId = token.sessionId
    return token
  }

  /** Starts a new Session if the company has ended this one. */
  async function postGrantWithRestart(grant: () => Form | Promise<Form>, audience: Audience): Promise<TokenResponse> {
    try {
      return await postGrant(await grant(), audience)
    } catch (error) {
      if (!sessionId || !hasCode(error, 'invalid_session', 'account_mismatch')) throw error
      sessionId = undefined
      return postGrant(await grant(), audience)
    }
  }

  async function createSessionGrant(): Promise<Form> {
    const assertion = await signSessionAssertion(identity, { userId, tokenEndpoint }, { now: clock.now() })
    return { grant_type: JWT_BEARER_GRANT, assertion: new Secret(assertion) }
  }

  return {
    get sessionId() {
      return sessionId ?? ''
    },
    usesDpop: true,
    restart() {
      sessionId = undefined
    },
    requestToken: (grant, audience) =>
      grant.grant_type === 'refresh_token' ? postGrantWithRestart(() => grant, audience) : postGrant(grant, audience),
    requestSignedOutToken: (audience) => postGrantWithRestart(createSessionGrant, audience),
  }
}

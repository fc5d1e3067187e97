import {
  claimJtis,
  completeSignIn,
  type Form,
  jsonReply,
  nextEventLoopTick,
  type Reply,
  type RequestContext,
  type SignInGrantType,
  type TokenResponse,
  targetsMcpServers,
  toSessionEventSubject,
} from '@poppy-kit/core'
import { hasCapability, JWT_BEARER_GRANT, ProtocolError } from '@poppy-kit/protocol'
import { handleRefreshGrant } from './refresh-grant.ts'
import { handleSessionGrant } from './session-grant-v01.ts'
import { authenticateTokenRequest, parseTokenParameters, readAndClearForm } from './token-request.ts'

export async function handleTokenRequest(ctx: RequestContext): Promise<Reply> {
  const form = await readAndClearForm(ctx)
  await nextEventLoopTick()
  return jsonReply(200, await dispatchGrant(ctx, form))
}

function dispatchGrant(ctx: RequestContext, form: Form): Promise<TokenResponse> {
  const { site } = ctx
  const name = form.require('grant_type')
  if (name === 'refresh_token') return handleRefreshGrant(ctx, form)
  if (name === JWT_BEARER_GRANT && hasCapability(site.versions, 'storesSessions')) return handleSessionGrant(ctx, form)
  const type = site.hooks.grantTypes.get(name)
  if (type) return handleSignInGrant(ctx, form, type)
  throw new ProtocolError(
    400,
    'unsupported_grant_type',
    // The value is not quoted: a client that confuses its parameters may have sent a token.
    "grant_type must be one of the issuer's grant_types_supported.",
  )
}

/** Detects the version from the request, because a code has none: 0.1 sends `session_id`, and 1.0 does not. */
async function handleSignInGrant(ctx: RequestContext, form: Form, type: SignInGrantType): Promise<TokenResponse> {
  const { site } = ctx
  const sessionId = type.v1Only ? undefined : form.get('session_id')
  const version = sessionId === undefined ? '1.0' : '0.1'
  const isMcpRequest = (): boolean =>
    sessionId === undefined && form.get('grant_type') === 'authorization_code' && targetsMcpServers(site, form)
  const request = await authenticateTokenRequest(ctx, form, version, isMcpRequest)
  const { client, proof } = request
  const tokenParameters = { ...parseTokenParameters(request, version), ...(type.readsScope && { scope: undefined }) }
  await claimJtis(site, [client.assertion, proof?.replayClaim], client.agentStatus.priority)
  const session = sessionId === undefined ? undefined : await site.sessions.require(sessionId, client.agentStatus)
  if (session) ctx.eventFields = toSessionEventSubject(session)
  return completeSignIn(ctx, tokenParameters, await type.findPendingGrant(request), session)
}

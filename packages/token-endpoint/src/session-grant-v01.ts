import {
  claimJtis,
  createRenewalQuota,
  createReplayClaim,
  decodeAssertionHeader,
  deriveUserId,
  enforceQuota,
  type Form,
  issueAccessToken,
  type ReplayClaim,
  type RequestContext,
  type TokenResponse,
  toCount,
} from '@poppy-kit/core'
import { invalidGrant, rethrowAs, ValidationError, VERSION_PROFILES } from '@poppy-kit/protocol'
import { checkLifetime, decodeJwt, getStringClaim, getTimeClaim } from '@poppy-kit/protocol/node'
import { authenticateTokenRequest, parseTokenParameters, type TokenRequest } from './token-request.ts'

/** Starts or renews a Session (0.1 §4.2). The token is always signed out, even if the Session is signed in. */
export async function handleSessionGrant(ctx: RequestContext, form: Form): Promise<TokenResponse> {
  const { site } = ctx
  const request = await authenticateTokenRequest(ctx, form, '0.1')
  const { client, proof } = request
  const { agentStatus } = client
  const tokenParameters = parseTokenParameters(request, '0.1')
  site.scopes.parse(tokenParameters.scope ?? '', [])
  const { userId, replayClaim } = await verifyAssertion(request).catch((error) => rethrowAs(invalidGrant, error))
  const sessionId = form.get('session_id')
  const quota = { ...createRenewalQuota(site, agentStatus, userId), subject: { userId } }
  const counts = sessionId && !agentStatus.vetted ? [toCount(site, quota)] : []
  const replayClaims = [replayClaim, client.assertion, proof?.replayClaim]
  site.storeUsage.chargeEntries(agentStatus, userId, replayClaims.length)
  // The Session assertion is claimed first, so that a replay of the whole request gets `invalid_grant`, as the protocol
  // requires.
  const { tallies } = await claimJtis(site, replayClaims, agentStatus.priority, { counts })
  enforceQuota(site, quota, tallies[0], agentStatus)

  const session = await (sessionId
    ? site.sessions.require(sessionId, agentStatus, userId)
    : site.sessions.start(agentStatus, userId))
  await site.sessions.touch(session, agentStatus)
  return issueAccessToken(site, tokenParameters, undefined, session)
}

async function verifyAssertion({
  site,
  ctx,
  form,
  client,
}: TokenRequest): Promise<{ userId: string; replayClaim: ReplayClaim }> {
  const text = form.get('assertion')
  if (text === undefined) throw new ValidationError('The assertion parameter is missing.')
  const jwt = decodeJwt(text, 'The Session assertion', site.limits)
  const header = decodeAssertionHeader(site, jwt, VERSION_PROFILES['0.1'].algorithms)
  const audience = site.urls.issuerEndpoint('token')
  if (jwt.claims.iss !== client.agent.id)
    throw new ValidationError("The Session assertion's iss must be the client_id.")
  if (jwt.claims.aud !== audience)
    throw new ValidationError(`The Session assertion's aud must be the one string ${audience}`)
  getTimeClaim(jwt, 'iat')
  const jtiClaims = {
    jti: getStringClaim(jwt, 'jti'),
    validUntil: checkLifetime(jwt, site.limits.assertionSeconds, site.limits),
  }
  const userId = deriveUserId(client.agent.id, getStringClaim(jwt, 'sub'))
  await site.agentCache.verify(ctx, client.agentStatus, jwt, header)
  return { userId, replayClaim: createReplayClaim(jwt, client.agentStatus.agentKey, jtiClaims, invalidGrant) }
}

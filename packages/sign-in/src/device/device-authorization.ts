import {
  authenticateClient,
  claimJtis,
  isRevoked,
  jsonReply,
  type Reply,
  type RequestContext,
  readForm,
  type SignInGrantType,
  toConsumer,
} from '@poppy-kit/core'
import { invalidGrant, ProtocolError } from '@poppy-kit/protocol'
import { randomId, sha256 } from '@poppy-kit/protocol/node'
import type { SignInContext } from '../context.ts'
import { appendQuery } from '../locations.ts'
import { checkResources, negotiateScopes, rejectPublicClient } from '../scope-negotiation.ts'
import { reserveUserCode } from './user-codes.ts'

/** The device authorization endpoint (RFC 8628 §3.1). The request is stored under the hash of its device code. */
export async function handleDeviceAuthorizationRequest(
  signIn: SignInContext,
  offeredScopes: readonly string[],
  ctx: RequestContext,
): Promise<Reply> {
  const { site, requests } = signIn
  const form = await readForm(ctx)
  const client = await authenticateClient(ctx, form)
  const { agent, agentStatus } = client
  rejectPublicClient(agent)
  checkResources(site, form)
  const scopes = await negotiateScopes(signIn, client, 'device', offeredScopes, form.get('scope'))
  site.storeUsage.requireCapacity(toConsumer(agentStatus), { agentId: agent.id })
  // One entry is the assertion's claim, and the other is the user code.
  site.storeUsage.chargeEntries(agentStatus, undefined, 2)
  await claimJtis(site, [client.assertion], agentStatus.priority)
  await requests.consumeRequestQuota(ctx, agentStatus)

  const deviceCode = randomId(32)
  const id = sha256(deviceCode)
  const userCode = await reserveUserCode(signIn, id, agentStatus.priority)
  const request = requests.buildRequest(client, scopes)
  await requests.save(ctx, id, { ...request, method: 'device' }, requests.getRecordTtlMs(request), agentStatus)
  const page = site.urls.issuerEndpoint('device')
  return jsonReply(200, {
    device_code: deviceCode,
    user_code: userCode,
    verification_uri: page,
    verification_uri_complete: appendQuery(page, { user_code: userCode }),
    expires_in: signIn.settings.limits.decisionSeconds,
    interval: signIn.settings.limits.pollSeconds,
  })
}

/** Handles token requests that poll with a device code (RFC 8628 §3.5). */
export function createDeviceCodeGrantType({ site, requests, settings }: SignInContext): SignInGrantType {
  // 80% of the interval, because network delay on one poll makes the next one appear early.
  const windowMs = settings.limits.pollSeconds * 800
  return {
    async findPendingGrant({ form, client: { agent, agentStatus } }) {
      const id = sha256(form.require('device_code'))
      const request = await requests.table.get(id)
      if (request?.method !== 'device' || request.agent.id !== agent.id || isRevoked(agentStatus, request.revision)) {
        throw invalidGrant('device_code is unknown, was revoked or was issued to another client.')
      }
      if (request.expiresAt <= Date.now()) throw new ProtocolError(400, 'expired_token', 'device_code has expired.')
      if (!request.decision) {
        const [polls] = await site.storage.count(
          [{ key: site.storage.key('polls', id), windowMs }],
          agentStatus.priority,
        )
        if (polls && polls.count > 1)
          throw new ProtocolError(400, 'slow_down', 'Polling is too frequent. Add 5 seconds to the interval.')
        throw new ProtocolError(400, 'authorization_pending', 'The user has not approved or denied the request yet.')
      }
      if (!request.decision.grantId) throw new ProtocolError(400, 'access_denied', 'The user denied the request.')
      const grant = await site.grants.get(request.decision.grantId)
      if (grant?.state !== 'pending') throw invalidGrant('device_code was already redeemed, or its grant was revoked.')
      return grant
    },
  }
}

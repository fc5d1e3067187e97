import {
  authenticateClient,
  claimJtis,
  jsonReply,
  type Reply,
  type RequestContext,
  readForm,
  type Update,
  verifyProofIfSent,
} from '@poppy-kit/core'
import { invalidRequest } from '@poppy-kit/protocol'
import { randomId, sha256 } from '@poppy-kit/protocol/node'
import type { SignInContext } from '../context.ts'
import { explainLinkError } from '../pages/link-errors.ts'
import { createRequestExpiredError, REQUEST_ID_LENGTH, type SignInRequest } from '../request-repository.ts'
import { checkRedirectUri, parseDirectRequest } from './request-parsing.ts'

const REQUEST_URI_PREFIX = 'urn:ietf:params:oauth:request_uri:'
/** A link preview may open the URL before the user does, so more than one browser can open a pushed request. */
const MAX_BROWSERS = 8

/** The pushed authorization request endpoint (RFC 9126 §2). */
export async function handlePushedAuthorizationRequest(
  signIn: SignInContext,
  offeredScopes: readonly string[],
  ctx: RequestContext,
): Promise<Reply> {
  const { site, requests } = signIn
  const form = await readForm(ctx)
  const client = await authenticateClient(ctx, form)
  const proof = await verifyProofIfSent(ctx)
  if (form.get('request_uri')) throw invalidRequest('request_uri is not allowed in a pushed authorization request.')
  const request = await parseDirectRequest(signIn, offeredScopes, checkRedirectUri(site, client, form), form)
  // RFC 9449 §10.1.
  if (proof && (request.jkt ?? proof.jkt) !== proof.jkt)
    throw invalidRequest(
      `dpop_jkt is ${request.jkt}; expected ${proof.jkt}, the thumbprint of the key in the DPoP proof.`,
    )

  const authenticatedStatus = client.assertion && client.agentStatus
  if (authenticatedStatus) site.storeUsage.chargeEntries(authenticatedStatus, undefined, 2)
  await claimJtis(site, [client.assertion, proof?.replayClaim], authenticatedStatus?.priority)
  await requests.consumeRequestQuota(ctx, authenticatedStatus)
  const id = randomId(32)
  const { pushedSeconds } = signIn.settings.limits
  const until = Date.now() + pushedSeconds * 1000
  const record = { ...request, jkt: request.jkt ?? proof?.jkt, expiresAt: until, pushed: { until, browsers: [] } }
  await requests.save(ctx, id, record, pushedSeconds * 1000, authenticatedStatus)
  return jsonReply(201, { request_uri: REQUEST_URI_PREFIX + id, expires_in: pushedSeconds })
}

/** Returns the id of the request that `clientId` pushed as `requestUri`. */
export async function findPushedRequestId(
  { requests }: SignInContext,
  ctx: RequestContext,
  clientId: string,
  requestUri: string,
): Promise<string> {
  const id = requestUri.slice(REQUEST_URI_PREFIX.length)
  if (!requestUri.startsWith(REQUEST_URI_PREFIX) || id.length < REQUEST_ID_LENGTH)
    throw explainLinkError(ctx, 'incomplete', createRequestExpiredError())
  const request = await requests.table.get(id)
  if (request?.method !== 'direct' || !request.pushed)
    throw explainLinkError(ctx, 'expired', createRequestExpiredError())
  if (request.agent.id !== clientId) throw explainLinkError(ctx, 'incomplete', createRequestExpiredError())
  return id
}

/** Before `pushed.until`, binds a pushed request to a browser and extends its lifetime to allow for login. */
export async function openPushedRequest(
  { site, requests, settings }: SignInContext,
  id: string,
  browserSecret: string,
): Promise<void> {
  const addBrowser = (request: SignInRequest | undefined): Update<SignInRequest> | undefined => {
    if (request?.method !== 'direct' || !request.pushed || request.decision) return undefined
    const { until, browsers } = request.pushed
    if (until <= Date.now() || isAccessibleToBrowser(request, browserSecret)) return undefined
    const expiresAt = Math.max(until, Date.now() + settings.limits.decisionSeconds * 1000)
    const pushed = { until, browsers: [...browsers, sha256(browserSecret)].slice(-MAX_BROWSERS) }
    return { value: { ...request, pushed, expiresAt }, ttlMs: expiresAt - Date.now() }
  }
  const request = await requests.table.get(id)
  if (request) await requests.table.update(id, addBrowser, site.policy.getStatus(request.agent.id).priority, request)
}

export function isAccessibleToBrowser(request: SignInRequest, browserSecret: string): boolean {
  return request.method !== 'direct' || !request.pushed || request.pushed.browsers.includes(sha256(browserSecret))
}

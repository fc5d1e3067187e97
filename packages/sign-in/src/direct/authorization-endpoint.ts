import {
  Form,
  type Reply,
  type RequestContext,
  redirectReply,
  targetsMcpServers,
  validateClientId,
} from '@poppy-kit/core'
import { getMcpClientVersions, invalidRequest, ProtocolError, rethrowAs, toErrorDescription } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import { getOrCreateBrowserSecret, rejectAgentRequest } from '../consent/logged-in-user.ts'
import { openRequest } from '../consent/request-state.ts'
import type { SignInContext } from '../context.ts'
import { appendQuery, getPagePath, resolveLocation } from '../locations.ts'
import type { SignInSettings } from '../options.ts'
import { explainLinkError, requireLinkParameter } from '../pages/link-errors.ts'
import { renderReturnPage } from '../pages/return-page.ts'
import { createInvalidClientError, type DirectRequest } from '../request-repository.ts'
import { type RequestingClient, toAgentDisplayInfo } from '../scope-negotiation.ts'
import { findPushedRequestId } from './pushed-requests.ts'
import {
  buildCallbackUrl,
  checkRedirectUri,
  getValidState,
  isNativeAppRedirect,
  parseDirectRequest,
  type RedirectableClient,
} from './request-parsing.ts'

type DirectSettings = NonNullable<SignInSettings['direct']>

/** The authorization endpoint (RFC 6749 §4.1.1). Stores the request and redirects to the consent page. */
export async function handleAuthorizationRequest(
  signIn: SignInContext,
  direct: DirectSettings,
  ctx: RequestContext,
): Promise<Reply> {
  const { site, requests } = signIn
  // RFC 9700 §2.6 forbids CORS on this endpoint, even if earlier middleware enabled it.
  ctx.response.removeHeader('Access-Control-Allow-Origin')
  await rejectAgentRequest(ctx)
  const form = new Form(ctx.query)
  const clientId = requireLinkParameter(ctx, form, 'client_id')
  const requestUri = form.get('request_uri')
  if (requestUri) {
    const id = await findPushedRequestId(signIn, ctx, clientId, requestUri)
    const state = await openRequest(signIn, id, getOrCreateBrowserSecret(signIn, ctx))
    return redirectToConsent(signIn, id, state.name === 'pending')
  }
  const redirectUri = requireLinkParameter(ctx, form, 'redirect_uri')

  const requestingClient = await resolveClient(signIn, ctx, clientId, form).catch((error) =>
    rethrowAs(createInvalidClientError, error),
  )
  const client = await Promise.try(checkRedirectUri, site, requestingClient, form).catch((error) => {
    const isTruncated = requestingClient.agent.redirectUris.some(
      (uri) => uri !== redirectUri && uri.startsWith(redirectUri),
    )
    throw isTruncated && error instanceof ProtocolError ? explainLinkError(ctx, 'incomplete', error) : error
  })
  let request: DirectRequest
  try {
    if (direct.par === 'required')
      throw invalidRequest('request_uri is missing. POST the request to pushed_authorization_request_endpoint first.')
    request = await parseDirectRequest(signIn, direct.scopes, client, form)
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error
    return returnErrorToClient(signIn, ctx, client, form, error)
  }
  await requests.consumeRequestQuota(ctx, undefined)
  const id = deriveRequestId(request)
  const current = await requests.table.get(id)
  if (current?.decision) return redirectToConsent(signIn, id, false)
  await requests.save(ctx, id, request, request.expiresAt - Date.now(), undefined, current)
  return redirectToConsent(signIn, id, true)
}

async function resolveClient(
  { site }: SignInContext,
  ctx: RequestContext,
  clientId: string,
  form: Form,
): Promise<RequestingClient> {
  const agentStatus = await site.policy.requireAllowed(validateClientId(clientId))
  const agent = await site.agentCache.load(ctx, agentStatus)
  if (!agent.keyless) {
    // A confidential MCP client redeems its code in the same versions as a public one, served to agents or not.
    const mcpVersions = targetsMcpServers(site, form) ? getMcpClientVersions() : []
    return { agent, agentStatus, versions: [...new Set([...site.versions, ...mcpVersions])] }
  }
  if (site.routes.mcpResources.size === 0) throw createInvalidClientError('The client metadata has no jwks_uri.')
  return { agent, agentStatus, versions: getMcpClientVersions() }
}

/** Equal links identify one request, so that a link has one decision. PKCE makes the link of each sign-in unique. */
function deriveRequestId(request: DirectRequest): string {
  return sha256(JSON.stringify({ ...request, agent: request.agent.id, expiresAt: undefined }))
}

/** Whether a required parameter is missing, or is a prefix of a valid value. */
function isTruncatedQuery(form: Form): boolean {
  const minimumLengths = { response_type: 4, scope: 1, code_challenge: 43, code_challenge_method: 4 }
  return Object.entries(minimumLengths).some(([name, length]) => (form.getAll(name)[0] ?? '').length < length)
}

/** A single-page app renders only pending requests. The kit renders every other state. */
function redirectToConsent(
  { site, settings: { consentUrl } }: SignInContext,
  request: string,
  isPending: boolean,
): Reply {
  if (consentUrl && isPending)
    return redirectReply(appendQuery(resolveLocation(site, 'consentUrl', consentUrl), { request }))
  return redirectReply(getPagePath(site, 'consent', { request }))
}

/**
 * Anyone can host an agent, so redirecting on an invalid request would be an open redirect. Unless the agent is vetted
 * or `redirectUri` is a native app's, renders a page with a link instead (RFC 9700 §4.11.2).
 */
async function returnErrorToClient(
  { site }: SignInContext,
  ctx: RequestContext,
  { agent, agentStatus, redirectUri }: RedirectableClient,
  form: Form,
  error: ProtocolError,
): Promise<Reply> {
  const description = toErrorDescription(error.message)
  const url = buildCallbackUrl(
    site,
    { redirectUri, state: getValidState(form) },
    { error: error.code, error_description: description },
  )
  const reply =
    agentStatus.vetted || isNativeAppRedirect(redirectUri)
      ? redirectReply(url)
      : await renderReturnPage(ctx, toAgentDisplayInfo(site, agent), url, error.code, isTruncatedQuery(form))
  const { method, path } = ctx
  site.events.emit('call.refused', {
    agentId: agent.id,
    method,
    path,
    status: reply.status,
    durationMs: ctx.durationMs,
    error: error.code,
    description,
  })
  return reply
}

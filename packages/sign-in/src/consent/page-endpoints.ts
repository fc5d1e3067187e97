import { type Endpoint, Form, type Reply, type RequestContext, readForm, redirectReply } from '@poppy-kit/core'
import { ProtocolError, sanitizeLine } from '@poppy-kit/protocol'
import type { SignInContext } from '../context.ts'
import { lookUpUserCode, normalizeUserCode } from '../device/user-codes.ts'
import { appendQuery, getPagePath, resolveLocation } from '../locations.ts'
import type { AgentDisplayInfo } from '../options.ts'
import { renderAgentsPage } from '../pages/agents-page.ts'
import { renderConsentPage } from '../pages/consent-page.ts'
import { renderUserCodePage } from '../pages/device-pages.ts'
import { explainLinkError, explainStaleForm, requireLinkParameter } from '../pages/link-errors.ts'
import { renderResultPage } from '../pages/result-page.ts'
import { createRequestExpiredError, REQUEST_ID_LENGTH } from '../request-repository.ts'
import { disconnectAgent, getConnections } from './connections.ts'
import { getConsent, submitDecision } from './consent.ts'
import {
  AGENTS_PURPOSE,
  createCsrfToken,
  getConsentPurpose,
  getLoggedInUser,
  getOrCreateBrowserSecret,
  type LoggedInUser,
  redirectToLogin,
  rejectAgentRequest,
  verifyFormSubmitter,
} from './logged-in-user.ts'
import { openRequest } from './request-state.ts'
import { getSignInResult } from './result.ts'

/** The HTML endpoints: the consent, connected-agents and user code pages. */
export function createPageEndpoints(signIn: SignInContext): Endpoint[] {
  const { site, settings } = signIn
  const endpoints: Endpoint[] = [
    {
      kind: 'page',
      path: site.urls.path('consent'),
      keepsOpener: true,
      GET: (ctx) => handleConsentPage(signIn, ctx),
      POST: (ctx) => handleConsentForm(signIn, ctx),
    },
    {
      kind: 'page',
      path: site.urls.path('agents'),
      GET: (ctx) => handleAgentsPage(signIn, ctx),
      POST: (ctx) => handleDisconnectForm(signIn, ctx),
    },
  ]
  if (settings.device) {
    endpoints.push({ kind: 'page', path: site.urls.path('device'), GET: (ctx) => handleDevicePage(signIn, ctx) })
  }
  return endpoints
}

async function handleConsentPage(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  await rejectAgentRequest(ctx)
  const id = requireLinkParameter(ctx, new Form(ctx.query), 'request')
  if (id.length < REQUEST_ID_LENGTH) throw explainLinkError(ctx, 'incomplete', createRequestExpiredError())
  const user = await getLoggedInUser(signIn, ctx, getConsentPurpose(id))
  return renderRequestState(signIn, ctx, user, id, user?.appLogin?.userCode)
}

/** Renders the page of the request's current state. A pending device request requires `userCode`. */
async function renderRequestState(
  signIn: SignInContext,
  ctx: RequestContext,
  user: LoggedInUser | undefined,
  id: string,
  userCode: string | undefined,
): Promise<Reply> {
  const { site } = signIn
  const notice = new Form(ctx.query).get('notice')
  const state = await openRequest(signIn, id, user?.browserSecret ?? getOrCreateBrowserSecret(signIn, ctx))
  if (!('request' in state)) throw explainLinkError(ctx, state.name, createRequestExpiredError())
  if (state.name === 'decided')
    return renderResultPage(ctx, await getSignInResult(signIn, ctx, user, id, state), notice === 'answered')
  const { agent, method } = state.request
  const pagePath = getRequestPagePath(signIn, id, userCode)
  if (!user) return redirectToApp(signIn, ctx, { request: id }) ?? redirectToLogin(signIn, ctx, pagePath, agent)
  if (method === 'device' && !userCode) return redirectReply(getPagePath(site, 'device'))
  return renderConsentPage(ctx, await getConsent(signIn, ctx, user, id, userCode), {
    isScopeMissing: notice === 'no_scope',
    switchAccountUrl: getSwitchAccountUrl(signIn, pagePath, agent),
  })
}

/** Redirects to the agent with a new decision, and otherwise to the page of the request's current state. */
async function handleConsentForm(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const form = await readForm(ctx)
  const [request, token] = [form.require('request'), form.get('token') ?? '']
  const isAllowed = form.require('decision') === 'allow'
  const formPath = getRequestPagePath(signIn, request, normalizeUserCode(form.get('user_code') ?? ''))
  const user = await verifyFormSubmitter(signIn, ctx, getConsentPurpose(request), token).catch((error) =>
    explainStaleForm(ctx, error, formPath),
  )
  const scopes = isAllowed ? form.getAll('scope') : []
  if (isAllowed && scopes.length === 0) {
    // With `consentUrl`, the device page would redirect to the app, but the app's login has the user code.
    return redirectReply(
      appendQuery(user.appLogin ? getRequestPagePath(signIn, request) : formPath, { notice: 'no_scope' }),
    )
  }
  const resultPath = getRequestPagePath(signIn, request)
  try {
    const { result, isNew } = await submitDecision(signIn, user, { request, token, scopes })
    // An agent that receives a code twice may redeem it twice, which revokes the grant (RFC 6749 §4.1.2).
    return redirectReply(((isNew || form.get('resend')) && result.redirectTo) || resultPath)
  } catch (error) {
    if (!(error instanceof ProtocolError) || !['request_expired', 'invalid_client'].includes(error.code)) throw error
    return redirectReply(appendQuery(resultPath, { notice: 'answered' }))
  }
}

function getRequestPagePath({ site }: SignInContext, id: string, userCode?: string): string {
  return userCode ? getPagePath(site, 'device', { user_code: userCode }) : getPagePath(site, 'consent', { request: id })
}

function getSwitchAccountUrl(
  { site, settings }: SignInContext,
  returnTo: string,
  agent: AgentDisplayInfo,
): string | undefined {
  const option = settings.switchAccountUrl ? 'switchAccountUrl' : 'loginUrl'
  const url = settings[option]
  return url && resolveLocation(site, option, typeof url === 'string' ? url : url(returnTo, agent))
}

/** Looks up a user code only after login, so that attempts can be counted per account. */
async function handleDevicePage(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const { site } = signIn
  const { consentUrl } = signIn.settings
  await rejectAgentRequest(ctx)
  const query = new Form(ctx.query)
  const enteredCode = query.get('user_code')
  const code = enteredCode && normalizeUserCode(enteredCode)
  if (!code) return renderUserCodePage(ctx, enteredCode ?? query.get('rejected'))
  if (consentUrl)
    return redirectReply(appendQuery(resolveLocation(site, 'consentUrl', consentUrl), { user_code: code }))
  const user = await getLoggedInUser(signIn, ctx)
  if (!user) return redirectToLogin(signIn, ctx, getPagePath(site, 'device', { user_code: code }))
  const id = await lookUpUserCode(signIn, ctx, user.account, code)
  // The redirect keeps reloads of the error from counting as attempts.
  if (!id) return redirectReply(getPagePath(site, 'device', { rejected: code }))
  return renderRequestState(signIn, ctx, user, id, code)
}

async function handleAgentsPage(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const user = await getLoggedInUser(signIn, ctx, AGENTS_PURPOSE)
  if (!user)
    return (
      redirectToApp(signIn, ctx, { page: 'agents' }) ?? redirectToLogin(signIn, ctx, getPagePath(signIn.site, 'agents'))
    )
  const view = await getConnections(signIn, ctx, user)
  const query = new Form(ctx.query)
  const [id, name = ''] = [query.get('disconnected'), query.get('name')]
  const isConfirmation =
    id &&
    query.get('signature') === signConfirmation(user, id, name) &&
    !view.connections.some(({ agent }) => agent.id === id)
  const domain = URL.parse(id ?? '')?.host ?? ''
  return renderAgentsPage(ctx, view, isConfirmation ? { id, name: name || domain, domain } : undefined)
}

async function handleDisconnectForm(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const form = await readForm(ctx)
  const [id, name] = [form.require('agent'), sanitizeLine(form.get('name') ?? '', 100)]
  const path = getPagePath(signIn.site, 'agents')
  const user = await disconnectAgent(signIn, ctx, id, form.get('token') ?? '').catch((error) =>
    explainStaleForm(ctx, error, path),
  )
  return redirectReply(appendQuery(path, { disconnected: id, name, signature: signConfirmation(user, id, name) }))
}

/** Without a signature, a link from anyone could make the page display any text as a disconnected agent. */
function signConfirmation(user: LoggedInUser, agentId: string, agentName: string): string {
  return createCsrfToken(user, JSON.stringify(['disconnected', agentId, agentName]))
}

/** Redirects to the single-page app if only it can identify the user. */
function redirectToApp(
  { site, settings }: SignInContext,
  ctx: RequestContext,
  query: Record<string, string>,
): Reply | undefined {
  const { consentUrl, loginUrl, login } = settings
  // A browser that blocks cookies would otherwise alternate between the app and this page without end.
  if (!consentUrl || loginUrl || login || new Form(ctx.query).get('from') === 'app') return undefined
  return redirectReply(appendQuery(resolveLocation(site, 'consentUrl', consentUrl), query))
}

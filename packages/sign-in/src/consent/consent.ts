import type { AgentStatus, Grant, RequestContext } from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import type { SignInContext } from '../context.ts'
import { issueAuthorizationCode } from '../direct/authorization-code.ts'
import { buildCallbackUrl, isNativeAppRedirect } from '../direct/request-parsing.ts'
import type { AgentDisplayInfo } from '../options.ts'
import { describeScopes, type ScopeDisplayInfo } from '../pages/scopes.ts'
import { createRequestExpiredError, type Decision, type SignInRequest } from '../request-repository.ts'
import { getGrantedScopes } from './connections.ts'
import { createCsrfToken, getAccountName, getConsentPurpose, type LoggedInUser } from './logged-in-user.ts'
import { getRequestState, hashAccount, openRequest } from './request-state.ts'

/** The data of a consent page. Every string is plain text and must be escaped. */
export interface Consent {
  /** The id of the authorization request, to send with the decision. */
  request: string
  /** The CSRF token to send with the decision. It is bound to this request, browser and account. */
  token: string
  /** The agent that requests access. */
  agent: AgentDisplayInfo
  /** The logged-in account and its display name. */
  account: { id: string; name: string }
  /** The requested scopes, with translated descriptions. */
  scopes: ScopeDisplayInfo[]
  /** The scopes that the agent already has on this account, from earlier sign-ins. A denial does not revoke them. */
  grantedScopes: ScopeDisplayInfo[]
  /** The lifetime of the grant, in seconds. */
  accessSeconds: number
  /** In Device sign-in, the user code to compare with the one that the agent shows. */
  userCode?: string
  /** In Direct sign-in, the host of `redirect_uri`. `local` is true for a loopback URI. */
  returnsTo?: { host: string; local: boolean }
}

export interface ConsentSubmission {
  request: string
  token: string
  /** The approved scopes. An empty list denies the request (1.0 §4.7). */
  scopes: readonly string[]
}

export interface ConsentResult {
  agent: AgentDisplayInfo
  approved: boolean
  /** In Direct sign-in, the callback URL to redirect the browser to. */
  redirectTo?: string
}

/** Returns the data of the consent page. A device request requires `userCode`. */
export async function getConsent(
  signIn: SignInContext,
  ctx: RequestContext,
  user: LoggedInUser,
  id: string,
  userCode?: string,
): Promise<Consent> {
  const { site } = signIn
  const state = await openRequest(signIn, id, user.browserSecret)
  if (state.name !== 'pending') throw createRequestExpiredError()
  const { request } = state
  if (request.method === 'device' && !userCode) throw createRequestExpiredError()
  return {
    request: id,
    token: createCsrfToken(user, getConsentPurpose(id)),
    agent: request.agent,
    account: { id: user.account, name: await getAccountName(signIn, ctx, user) },
    scopes: describeScopes(ctx, [...new Map(request.scopes).keys()]),
    grantedScopes: await getGrantedScopes(ctx, user.account, request.agent.id),
    accessSeconds: site.limits.accountTokenSeconds,
    ...(request.method === 'device'
      ? { userCode }
      : { returnsTo: { host: new URL(request.redirectUri).host, local: isNativeAppRedirect(request.redirectUri) } }),
  }
}

/**
 * Stores the user's decision. A request accepts one decision. Repeating it returns the same result, without `isNew`,
 * until the agent redeems the code.
 */
export async function submitDecision(
  signIn: SignInContext,
  user: LoggedInUser,
  submission: ConsentSubmission,
): Promise<{ result: ConsentResult; isNew: boolean }> {
  const state = await getRequestState(signIn, submission.request, user.browserSecret)
  if (!('request' in state)) throw createRequestExpiredError()
  const { request } = state
  const scopes = new Map(request.scopes.filter(([name]) => submission.scopes.includes(name)))
  const decisionHash = deriveId(submission.token, ...scopes.keys())
  const { decision, isNew } =
    state.name === 'decided'
      ? { decision: state.decision, isNew: false }
      : await storeDecision(signIn, submission.request, request, {
          agentStatus: state.agentStatus,
          user,
          scopes,
          decisionHash,
        })
  if (decision?.answer !== decisionHash) throw createRequestExpiredError()

  const { grantId } = decision
  const result = { agent: request.agent, approved: grantId !== undefined }
  if (request.method === 'device') return { result, isNew }
  const parameters: Record<string, string> = grantId
    ? { code: await issueAuthorizationCode(signIn, request, grantId, user.browserSecret) }
    : { error: 'access_denied' }
  return { result: { ...result, redirectTo: buildCallbackUrl(signIn.site, request, parameters) }, isNew }
}

interface ConsentChoice {
  agentStatus: AgentStatus
  user: LoggedInUser
  scopes: Map<string, string>
  decisionHash: string
}

/** Returns the stored decision, which is that of a concurrent request if it was written first. */
async function storeDecision(
  signIn: SignInContext,
  id: string,
  request: SignInRequest,
  choice: ConsentChoice,
): Promise<{ decision?: Decision; isNew: boolean }> {
  const { site, requests } = signIn
  const grant = choice.scopes.size > 0 ? await createPendingGrant(signIn, request, choice) : undefined
  const decision = { answer: choice.decisionHash, grantId: grant?.id, accountHash: hashAccount(choice.user.account) }
  const stored = await requests.table.update(
    id,
    (current) =>
      current && !current.decision
        ? { value: { ...current, decision }, ttlMs: requests.getDecidedTtlMs(current) }
        : undefined,
    choice.agentStatus.priority,
  )
  const isWinner = stored?.decision === decision
  if (grant && !isWinner) await site.grants.revoke(grant, 'reuse')
  if (grant && isWinner) await signIn.disconnectedAgents?.remove(grant.account, grant.clientId)
  if (!grant && isWinner) {
    site.events.emit('signin.denied', {
      agentId: request.agent.id,
      account: choice.user.account,
      method: request.method,
    })
  }
  return { decision: stored?.decision, isNew: isWinner }
}

function createPendingGrant(
  { site }: SignInContext,
  request: SignInRequest,
  { agentStatus, user, scopes }: ConsentChoice,
): Promise<Grant> {
  const { method, agent, keyless, versions } = request
  const grantOptions =
    method === 'direct'
      ? { jkt: request.jkt, targetsMcp: request.targetsMcp, ttlMs: site.limits.codeSeconds * 1000 }
      : { ttlMs: Math.max(1, request.expiresAt - Date.now()) }
  const { account } = user
  return site.grants.approve({
    method,
    agent: { ...agent, keyless },
    agentStatus,
    account,
    scopes,
    versions,
    ...grantOptions,
  })
}

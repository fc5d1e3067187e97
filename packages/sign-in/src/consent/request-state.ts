import type { AgentStatus, Grant } from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import type { SignInContext } from '../context.ts'
import { isAccessibleToBrowser, openPushedRequest } from '../direct/pushed-requests.ts'
import type { Decision, SignInRequest } from '../request-repository.ts'

/**
 * The state of a sign-in request for one browser. It is never stored: every page derives it from the request and its
 * grant.
 *
 *     pending -> expired | other-browser | decided
 *     decided =  denied | allowed -> connected -> ended (allowed -> ended if the agent never redeems the grant)
 */
export type RequestState =
  | { name: 'expired' }
  | { name: 'other-browser' }
  | { name: 'pending'; request: SignInRequest; agentStatus: AgentStatus }
  | { name: 'decided'; request: SignInRequest; decision: Decision }

/** The state of a decided request. It is `answered` for anyone but the account that decided. */
export type DecisionState = 'allowed' | 'connected' | 'ended' | 'denied' | 'answered'

/** Throws `invalid_client` if the request's agent is blocked. */
export async function getRequestState(signIn: SignInContext, id: string, browserSecret: string): Promise<RequestState> {
  const found = await signIn.requests.find(id)
  if (!found) return { name: 'expired' }
  const { request } = found
  if (request.decision) return { name: 'decided', request, decision: request.decision }
  return isAccessibleToBrowser(request, browserSecret) ? { name: 'pending', ...found } : { name: 'other-browser' }
}

/** As `getRequestState`, but first binds a pushed request to this browser, so that "Open in browser" works. */
export async function openRequest(signIn: SignInContext, id: string, browserSecret: string): Promise<RequestState> {
  const state = await getRequestState(signIn, id, browserSecret)
  if (state.name !== 'other-browser') return state
  await openPushedRequest(signIn, id, browserSecret)
  return getRequestState(signIn, id, browserSecret)
}

export function getDecisionState(decision: Decision, grant: Grant | undefined, account?: string): DecisionState {
  // A decision of an earlier release has no `accountHash`.
  const accountHash = decision.accountHash ?? (grant && hashAccount(grant.account))
  if (account === undefined || accountHash !== hashAccount(account)) return 'answered'
  if (!decision.grantId) return 'denied'
  if (!grant) return 'ended'
  return grant.state === 'pending' ? 'allowed' : 'connected'
}

export function hashAccount(account: string): string {
  return deriveId('decided-by', account)
}

import type { RequestContext } from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import type { SignInContext } from '../context.ts'
import type { AgentDisplayInfo } from '../options.ts'
import type { ScopeDisplayInfo } from '../pages/scopes.ts'
import type { Decision, SignInRequest } from '../request-repository.ts'
import { getGrantedScopes } from './connections.ts'
import type { ConsentSubmission } from './consent.ts'
import {
  AGENTS_PURPOSE,
  createCsrfToken,
  getAccountName,
  getConsentPurpose,
  type LoggedInUser,
} from './logged-in-user.ts'
import { type DecisionState, getDecisionState } from './request-state.ts'

/** The data of the page of a decided request. */
export interface SignInResult {
  state: DecisionState
  method: SignInRequest['method']
  agent: AgentDisplayInfo
  /** The agent's current access to the logged-in account, over all sign-ins, and the CSRF token to disconnect it. */
  access?: { accountName: string; scopes: ScopeDisplayInfo[]; token: string }
  /** The form that sends the decision to the agent again. Only the browser that decided gets it. */
  callbackForm?: ConsentSubmission
}

export async function getSignInResult(
  signIn: SignInContext,
  ctx: RequestContext,
  user: LoggedInUser | undefined,
  id: string,
  { request: { method, agent }, decision }: { request: SignInRequest; decision: Decision },
): Promise<SignInResult> {
  if (!user) return { state: 'answered', method, agent }
  const grant = decision.grantId ? await signIn.site.grants.get(decision.grantId) : undefined
  const state = getDecisionState(decision, grant, user.account)
  const token = createCsrfToken(user, getConsentPurpose(id))
  const canSendCallback =
    method === 'direct' &&
    (state === 'allowed' || state === 'denied') &&
    decision.answer === deriveId(token, ...(grant?.scopes ?? []))
  return {
    state,
    method,
    agent,
    access: {
      accountName: await getAccountName(signIn, ctx, user),
      scopes: await getGrantedScopes(ctx, user.account, agent.id),
      token: createCsrfToken(user, AGENTS_PURPOSE),
    },
    callbackForm: canSendCallback ? { request: id, token, scopes: grant?.scopes ?? [] } : undefined,
  }
}

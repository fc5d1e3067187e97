import {
  type AuthContext,
  assumeAccount,
  authorize,
  type Caller,
  continueAnonymously,
  createScopeError,
  deriveAccountKey,
  invalidToken,
  isRevoked,
  type RequestContext,
  revalidateAuth,
  type SiteContext,
} from '@poppy-kit/core'
import { VERSION_PROFILES } from '@poppy-kit/protocol'
import type { Operation } from './definition.ts'
import { type Approval, isPending, type OperationRecord } from './storage/record.ts'

/** Whether the caller may use the operation (Operations 1 §3.2, Operations 3 §3). */
export function isEligible({ caller, agentStatus }: AuthContext, record: OperationRecord): boolean {
  const { owner } = record
  if (!isSameUser(caller, record) || (isPending(record) && isRevoked(agentStatus, record.policyRevision))) return false
  if (record.erasedAccountKey) return deriveAccountKey(caller.account ?? '') === record.erasedAccountKey
  // An operation that was proposed signed out belongs to its stored Session, before and after a sign-in.
  const { storesSessions } = VERSION_PROFILES[caller.version]
  if (owner.account === undefined && storesSessions) return owner.sessionId === caller.sessionId
  return owner.account === caller.account
}

/** Returns `record` if the caller is eligible. Throws `sign_in_required` if the caller is its owner, signed out. */
export function filterEligible(auth: AuthContext, record: OperationRecord | undefined): OperationRecord | undefined {
  if (!record || isEligible(auth, record)) return record
  const needsSignIn = auth.caller.account === undefined && record.owner.account !== undefined
  if (needsSignIn && isSameUser(auth.caller, record)) throw createScopeError(auth, record.owner.scopes)
  return undefined
}

function isSameUser({ agent, userId, sessionId, version }: Caller, { owner }: OperationRecord): boolean {
  const hasSameUserId = (owner.userId ?? owner.sessionId) === (userId ?? sessionId)
  return hasSameUserId && owner.agent.id === agent.id && owner.version === version
}

/** Checks the operation's scopes and assumes the account. If it needs no scope, the request continues anonymously. */
export async function authorizeOperation({ scopes }: Operation, ctx: RequestContext, auth: AuthContext): Promise<void> {
  if (scopes.length === 0) return void (await continueAnonymously(ctx, auth))
  authorize(auth, scopes)
  await assumeAccount(ctx, auth)
}

/** Returns the caller that hooks receive. It has no account if the operation needs no scope. */
export function toHookCaller({ scopes }: Operation, caller: Caller): Caller {
  return scopes.length > 0 ? caller : { ...caller, account: undefined, scopes: new Set() }
}

/**
 * Whether the agent and the grant of an earlier authentication are still valid. A successor grant counts as valid.
 * The Session and the access token are not checked, because an approval outlives both.
 */
export async function isAuthValid(
  site: SiteContext,
  { agent, version }: Pick<Caller, 'agent' | 'version'>,
  { grantId, policyRevision }: Pick<Approval, 'grantId' | 'policyRevision'>,
): Promise<boolean> {
  const result = await revalidateAuth(site, { agent, version, grantId, revision: policyRevision })
  return result.state === 'active' || (result.state === 'signed-out' && result.successor !== undefined)
}

/** Throws `invalid_token` if the grant or the agent was revoked after the request was authenticated. */
export async function assertAuthValid({ site, caller, grantId, agentStatus, route }: AuthContext): Promise<void> {
  if (await isAuthValid(site, caller, { grantId, policyRevision: agentStatus.revision })) return
  throw invalidToken(site, { version: caller.version, route }, 'The grant or the agent has been revoked.')
}

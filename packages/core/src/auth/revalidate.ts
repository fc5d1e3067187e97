import { VERSION_PROFILES } from '@poppy-kit/protocol'
import { isRevoked } from '../agents/agent-status.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { AuthContext, Caller } from './auth-context.ts'

/** An {@link AuthContext} in a form that can be stored and revalidated. It holds no secret. Its fields are format 1. */
export interface AuthSnapshot
  extends Pick<Caller, 'agent' | 'userId' | 'sessionId' | 'account' | 'version' | 'subagentId'> {
  /** The grant that authorizes `account`. */
  grantId: string | undefined
  /** The granted scopes. */
  granted: string[]
  /** The policy revision at which the request was authenticated. */
  revision: number
  /** The declared extensions that affect later work, with their versions. */
  extensions: [string, string][]
  /** The caller's `extensions`. */
  activeExtensions?: Caller['extensions']
}

/**
 * The current state of an earlier authentication.
 *
 * - `active`: the snapshot is valid.
 * - `signed-out`: the agent is allowed, but the grant, the stored Session or the access token no longer exists.
 *   `successor` is set if the agent revoked the grant in favour of a newer one, which is not a sign-out (1.0 §4.7).
 * - `rejected`: the agent is blocked, or was revoked after the snapshot.
 */
export type AuthState =
  | { state: 'active' }
  | { state: 'signed-out'; successor?: { grantId: string; scopes: string[] } }
  | { state: 'rejected' }

/** What {@link revalidateAuth} reads. Omit `sessionId` for a record that outlives its Session, such as an approval. */
export interface AuthDependencies extends Pick<AuthSnapshot, 'version' | 'grantId' | 'revision'> {
  /** The agent whose status is checked. */
  agent: { id: string }
  /** The Session that must still exist, in a version that stores Sessions. */
  sessionId?: string
}

export function toAuthSnapshot({ caller, grantId, granted, agentStatus, extensions }: AuthContext): AuthSnapshot {
  const { agent, userId, sessionId, account, version, subagentId, extensions: activeExtensions } = caller
  const { revision } = agentStatus
  // Only this extension affects later work. The length limit keeps an agent's text out of the store.
  const declared = [...extensions].filter(([name, major]) => name === 'operations' && major.length < 8)
  return {
    agent,
    userId,
    sessionId,
    account,
    version,
    grantId,
    granted: [...granted],
    revision,
    extensions: declared,
    activeExtensions,
    subagentId,
  }
}

/**
 * Checks, in one store read, that everything that an authentication depends on is still valid.
 * An open stream passes `accessTokenHash`, so that it ends with its token. Stored approvals and turns outlive the token.
 */
export async function revalidateAuth(
  site: SiteContext,
  { agent, version, grantId, sessionId, revision }: AuthDependencies,
  { accessTokenHash }: { accessTokenHash?: string } = {},
): Promise<AuthState> {
  const { policy, grants } = site
  const { storesSessions, hasSuccessorGrants } = VERSION_PROFILES[version]
  const keys = [
    grantId && grants.table.key(grantId),
    storesSessions && sessionId && site.sessions.table.key(sessionId),
    accessTokenHash && site.tokens.access.key(accessTokenHash),
  ].filter((key) => typeof key === 'string')
  const [etag, ...records] = await site.storage.get([policy.etagKey, ...keys])
  if (!policy.isCurrent(etag)) await policy.reload()
  const agentStatus = policy.getStatus(agent.id)
  if (policy.isBlocked(agentStatus) || isRevoked(agentStatus, revision)) return { state: 'rejected' }
  if (!records.includes(undefined)) return { state: 'active' }
  const successor = hasSuccessorGrants && grantId ? await grants.findSuccessor(grantId) : undefined
  return { state: 'signed-out', successor: successor && { grantId: successor.id, scopes: successor.scopes } }
}

import {
  type AuthContext,
  type AuthSnapshot,
  type Caller,
  type Consumer,
  getVisibleScopes,
  revalidateAuth,
  type SiteContext,
  toConsumer,
} from '@poppy-kit/core'

export function toCaller(snapshot: AuthSnapshot): Caller {
  const { agent, userId, sessionId, account, version, granted, subagentId, activeExtensions: extensions } = snapshot
  const scopes = getVisibleScopes(granted)
  return { agent, userId, sessionId, account, scopes, channel: 'conversation', version, subagentId, extensions }
}

export function toSignedOut(snapshot: AuthSnapshot): AuthSnapshot {
  return { ...snapshot, account: undefined, grantId: undefined, granted: [] }
}

/** Rebuilds an `AuthContext` from `snapshot` without reading the store. */
export function toAuthContext(site: SiteContext, snapshot: AuthSnapshot): AuthContext {
  return {
    site,
    caller: toCaller(snapshot),
    agentStatus: site.policy.getStatus(snapshot.agent.id),
    via: 'header',
    route: { channel: 'conversation' },
    grantId: snapshot.grantId,
    granted: snapshot.granted,
    extensions: new Map(snapshot.extensions),
  }
}

/**
 * Returns the current form of `snapshot`: unchanged, moved to a successor grant or signed out. Returns `undefined` if
 * the agent is blocked or revoked. No access token is checked, because a stored turn outlives its token.
 */
export async function revalidateSnapshot(site: SiteContext, snapshot: AuthSnapshot): Promise<AuthSnapshot | undefined> {
  const result = await revalidateAuth(site, snapshot)
  if (result.state === 'active') return snapshot
  if (result.state === 'rejected') return undefined
  const { successor } = result
  if (!successor) return toSignedOut(snapshot)
  const granted = snapshot.granted.filter((scope) => successor.scopes.includes(scope))
  return { ...snapshot, grantId: successor.grantId, granted }
}

/** Like {@link revalidateSnapshot}, but treats a blocked or revoked agent as signed out. */
export async function getCurrentSnapshot(site: SiteContext, snapshot: AuthSnapshot): Promise<AuthSnapshot> {
  return (await revalidateSnapshot(site, snapshot)) ?? toSignedOut(snapshot)
}

/** Classifies the caller whose credentials `snapshot` holds. */
export function toSnapshotConsumer(site: SiteContext, snapshot: AuthSnapshot): Consumer {
  return toConsumer(site.policy.getStatus(snapshot.agent.id), snapshot)
}

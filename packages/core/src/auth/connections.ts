import { getAgentDomain } from '../agents/agent-fetcher.ts'
import { isRevoked } from '../agents/agent-status.ts'
import type { SiteContext } from '../site/site-context.ts'
import { getVisibleScopes } from './auth-context.ts'

/** One agent's access to an account, over all of its sign-ins. */
export interface Connection {
  /** `name` is self-asserted, so always show `domain` beside it. */
  agent: { id: string; name: string; domain: string }
  /** The union of the granted scopes. */
  scopes: string[]
  /** When the earliest active grant was created. */
  connectedAt: Date
  /** When the agent last used its access, accurate to one minute. */
  lastUsedAt: Date
}

/** Lists the agents that have access to `account`, most recently used first. `selectScopes` defaults to the scopes that the site declared. */
export async function listConnections(
  site: SiteContext,
  account: string,
  selectScopes: (granted: string[]) => ReadonlySet<string> = getVisibleScopes,
): Promise<Connection[]> {
  const [grants] = await Promise.all([site.grants.listByAccount(account), site.policy.refresh()])
  const byAgent = new Map<string, Connection>()
  for (const { state, clientId, agentName, scopes, revision, createdAt, usedAt } of grants) {
    if (state === 'pending' || isRevoked(site.policy.getStatus(clientId), revision)) continue
    const earlier = byAgent.get(clientId)
    byAgent.set(clientId, {
      agent: { id: clientId, name: agentName, domain: getAgentDomain(clientId) },
      scopes: [...selectScopes([...(earlier?.scopes ?? []), ...scopes])],
      connectedAt: new Date(Math.min(createdAt, Number(earlier?.connectedAt ?? createdAt))),
      lastUsedAt: new Date(Math.max(usedAt, Number(earlier?.lastUsedAt ?? usedAt))),
    })
  }
  return [...byAgent.values()].sort((a, b) => Number(b.lastUsedAt) - Number(a.lastUsedAt))
}

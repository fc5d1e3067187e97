import { type ClientMetadata, ConfigError } from '@poppy-kit/protocol'
import type { AgentChange, EventDetails, EventSubject } from '../site/events.ts'
import type { SiteContext } from '../site/site-context.ts'
import { normalizeEntry } from './agent-list.ts'
import type { AgentLists } from './agent-status.ts'
import { checkRegistered } from './options.ts'

/**
 * Run-time changes to the agent lists, kept in the store. They extend `createSite({ agents })` and cannot remove its
 * entries. The `change` argument is copied to the event that the method emits.
 */
export interface AgentControls {
  /**
   * Adds a `client_id` or domain to the allow list. Requires `agents.allow` in the configuration, which may be `[]`.
   */
  allow(agent: string, change?: AgentChange): Promise<void>
  /** Removes an entry that `allow` added. */
  disallow(agent: string, change?: AgentChange): Promise<void>
  /** Rejects the agent and its existing tokens until it is unblocked. */
  block(agent: string, change?: AgentChange): Promise<void>
  /** Removes an entry that `block` or `revokeAgent` added. */
  unblock(agent: string, change?: AgentChange): Promise<void>
  /** Exempts the agent from the default limits. */
  vet(agent: string, change?: AgentChange): Promise<void>
  /** Removes an entry that `vet` added. */
  unvet(agent: string, change?: AgentChange): Promise<void>
  /** Allows and vets an agent, and uses `metadata` instead of its published document. */
  register(metadata: ClientMetadata): Promise<void>
  /** Removes a registration that `register` added. */
  unregister(clientId: string): Promise<void>
  /** Returns the effective lists: the configuration merged with the stored changes. */
  list(): Promise<AgentLists>
}

const LIST_EVENTS = {
  allow: { add: 'agent.allowed', remove: 'agent.disallowed' },
  block: { add: 'agent.blocked', remove: 'agent.unblocked' },
  vetted: { add: 'agent.vetted', remove: 'agent.unvetted' },
} as const

export function createAgentControls(site: SiteContext): AgentControls {
  const { policy, urls } = site
  const createAddMethod = (list: 'allow' | 'block' | 'vetted') => async (agent: string, change?: AgentChange) => {
    if (list === 'allow' && !policy.configured.allow) {
      throw new ConfigError(
        'no_allow_list',
        'agents.allow() requires an allow list, but the agents.allow option is undefined, so all agents are allowed. Pass createSite({ agents: { allow: [] } }).',
      )
    }
    const entry = normalizeEntry(agent)
    if (list === 'block') requireNamedStore(site, 'agents.block')
    await policy.change((draft) => draft[list].add(entry))
    site.events.emit(LIST_EVENTS[list].add, toListChange(agent, entry, change))
  }
  const createRemoveMethod = (list: 'allow' | 'block' | 'vetted') => async (agent: string, change?: AgentChange) => {
    const entry = normalizeEntry(agent)
    if (policy.configured[list]?.map(normalizeEntry).includes(entry)) throw createConfiguredAgentError(list, agent)
    await policy.change((draft) => draft[list].delete(entry))
    site.events.emit(LIST_EVENTS[list].remove, toListChange(agent, entry, change))
  }
  return {
    allow: createAddMethod('allow'),
    disallow: createRemoveMethod('allow'),
    block: createAddMethod('block'),
    unblock: createRemoveMethod('block'),
    vet: createAddMethod('vetted'),
    unvet: createRemoveMethod('vetted'),
    register: async (metadata) => {
      const validated = checkRegistered(metadata, urls.local)
      await policy.change((draft) => draft.registered.set(validated.client_id, validated))
    },
    unregister: async (clientId) => {
      if (policy.configured.registered?.some((agent) => agent.client_id === clientId))
        throw createConfiguredAgentError('registered', clientId)
      await policy.change((draft) => draft.registered.delete(clientId))
    },
    list: async () => {
      await policy.refresh()
      return structuredClone(policy.lists)
    },
  }
}

function toListChange(
  agent: string,
  entry: string,
  change: AgentChange | undefined,
): EventSubject & EventDetails['agent.blocked'] {
  const agentId = entry.includes('://') ? URL.parse(agent)?.href : undefined
  return { agentId, entry, author: change?.author, reason: change?.reason }
}

/** Blocks an agent and revokes all its records in one write, because each has an earlier policy revision. */
export async function revokeAgent(site: SiteContext, input: string, change?: AgentChange): Promise<void> {
  const { policy, events } = site
  await policy.refresh()
  const clientId = policy.getStatus(input).registered ? input : URL.parse(input)?.href
  if (!clientId)
    throw new ConfigError(
      'invalid_agent',
      `revokeAgent() takes a client_id; received ${JSON.stringify(input)}. For a domain, use site.agents.block().`,
    )
  const entry = normalizeEntry(clientId)
  const aliases = [...new Set([clientId, clientId.replace(/\/$/, '')])]
  requireNamedStore(site, 'revokeAgent')
  await policy.change(({ block, revoked, revision }) => {
    block.add(entry)
    for (const alias of aliases) revoked.set(alias, revision)
  })
  events.emit('agent.revoked', { agentId: clientId, author: change?.author, reason: change?.reason })
  for (const alias of aliases) await site.storeUsage.deleteAgentRecords(policy.getStatus(alias))
}

/** The default store would lose a block at a restart, and other processes would never see it. */
function requireNamedStore({ registry, isDevelopment }: SiteContext, method: string): void {
  if (registry.hasStore || isDevelopment) return
  throw new ConfigError(
    'store_required',
    `${method}() must apply to every process and persist across restarts, but store is undefined. Pass createSite({ store }), or list the agent in createSite({ agents: { block } }).`,
  )
}

function createConfiguredAgentError(list: string, agent: string): ConfigError {
  return new ConfigError(
    'agent_in_configuration',
    `${JSON.stringify(agent)} is in createSite({ agents: { ${list} } }). Remove it there.`,
  )
}

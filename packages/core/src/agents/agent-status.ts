import type { ClientMetadata } from '@poppy-kit/protocol'
import { copyString, deriveId } from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import { getDomain } from 'tldts'
import type { Priority } from '../store/store.ts'
import { PRIORITY_HIGH } from '../store/store.ts'
import { createAgentMatcher } from './agent-list.ts'
import { getCacheBytes } from './quotas.ts'

/** The company's lists of agents. */
export interface AgentLists {
  /** If it is set, even to `[]`, agents that are neither in it nor registered are rejected. */
  allow?: string[]
  /** The agents that are rejected. */
  block: string[]
  /** The agents that are exempt from the default limits. */
  vetted: string[]
  /** Metadata to use instead of the agents' published documents. These agents are allowed and vetted. */
  registered: ClientMetadata[]
}

/** The result of evaluating the company's policy for one agent, at one policy revision. */
export interface AgentStatus {
  /** The agent's `client_id`. */
  readonly clientId: string
  /** Why the lists reject the agent, if they do. */
  readonly rejectionReason: string | undefined
  /** Whether the agent was revoked and is still blocked. `reportOnly` does not apply to such an agent. */
  readonly isBanned: boolean
  /** Whether the agent is exempt from the default limits. */
  readonly vetted: boolean
  /** The store priority of the agent's writes. */
  readonly priority: Priority | undefined
  /** The metadata that the company registered for it, if any. */
  readonly registered: ClientMetadata | undefined
  /** Its registrable domain. Quotas are keyed by it, because domains cost money and subdomains do not. */
  readonly domain: string
  /** The hash of `clientId`, for store keys. */
  readonly agentKey: string
  /** The hash of `domain`, for store keys. */
  readonly domainKey: string
  /** The policy revision. Store it in every record that is issued to the agent. */
  readonly revision: number
  /** Records with a lower revision are revoked. */
  readonly minValidRevision: number
}

/** Evaluates the lists and revocations of one policy revision, and caches the results. */
export class PolicyEvaluator {
  readonly #revision: number
  readonly #revoked: Map<string, number>
  readonly #isAllowed: ((clientId: string) => boolean) | undefined
  readonly #isBlocked: (clientId: string) => boolean
  readonly #isVetted: (clientId: string) => boolean
  readonly #registered: Map<string, ClientMetadata>
  readonly #statusCache = new LRUCache<string, AgentStatus>({
    maxSize: getCacheBytes(4),
    sizeCalculation: (_, clientId) => 512 + 2 * clientId.length,
  })

  constructor(lists: AgentLists, revision: number, revoked: [string, number][]) {
    this.#revision = revision
    this.#revoked = new Map(revoked)
    this.#isAllowed = lists.allow && createAgentMatcher(lists.allow)
    this.#isBlocked = createAgentMatcher(lists.block)
    this.#isVetted = createAgentMatcher(lists.vetted)
    this.#registered = new Map(lists.registered.map((metadata) => [metadata.client_id, metadata]))
  }

  getStatus(clientId: string): AgentStatus {
    let agentStatus = this.#statusCache.get(clientId)
    if (!agentStatus) {
      agentStatus = this.#evaluatePolicy(copyString(clientId))
      this.#statusCache.set(agentStatus.clientId, agentStatus)
    }
    return agentStatus
  }

  #evaluatePolicy(clientId: string): AgentStatus {
    const registered = this.#registered.get(clientId)
    const isAllowed = Boolean(registered || this.#isAllowed?.(clientId))
    const isBlocked = this.#isBlocked(clientId)
    const unlistedReason =
      this.#isAllowed && !isAllowed ? 'This company accepts only agents that it has listed.' : undefined
    const vetted = !isBlocked && (isAllowed || this.#isVetted(clientId))
    const hostname = URL.parse(clientId)?.hostname || clientId
    const domain = getDomain(hostname, { allowPrivateDomains: true }) ?? hostname
    const minValidRevision = this.#revoked.get(clientId) ?? 0
    return {
      clientId,
      rejectionReason: isBlocked ? 'This company has blocked the agent.' : unlistedReason,
      isBanned: isBlocked && minValidRevision > 0,
      vetted,
      priority: vetted ? PRIORITY_HIGH : undefined,
      registered,
      domain,
      agentKey: deriveId('agent', clientId),
      domainKey: deriveId('domain', domain),
      revision: this.#revision,
      minValidRevision,
    }
  }
}

/** Whether a record issued at policy revision `revision` predates the agent's last revocation. */
export function isRevoked({ minValidRevision }: AgentStatus, revision: number): boolean {
  return revision < minValidRevision
}

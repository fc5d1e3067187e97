import { type ClientMetadata, ValidationError } from '@poppy-kit/protocol'
import { randomId } from '@poppy-kit/protocol/node'
import type { RequestContext } from '../http/request-context.ts'
import type { EventSubject } from '../site/events.ts'
import type { SiteContext } from '../site/site-context.ts'
import { PRIORITY_CRITICAL } from '../store/store.ts'
import type { Table } from '../store/table.ts'
import { coalesceCalls } from '../util/coalesce.ts'
import { type AgentLists, type AgentStatus, PolicyEvaluator } from './agent-status.ts'
import { type AgentOptions, checkRegistered } from './options.ts'

/** The run-time changes to the agent lists. Its fields are format 1. */
export interface StoredPolicy extends Required<AgentLists> {
  /** Increments on each edit. */
  revision: number
  /** Each revoked `client_id`, with the revision that revoked it. */
  revoked: [string, number][]
}

/** A mutable, indexed copy of the stored policy, so that an edit takes constant time. */
export interface PolicyDraft extends Record<'allow' | 'block' | 'vetted', Set<string>> {
  /** The revision of the current edit. */
  revision: number
  /** By `client_id`. */
  registered: Map<string, ClientMetadata>
  /** The revision that revoked each `client_id`. */
  revoked: Map<string, number>
}

type PolicyEdit = (draft: PolicyDraft) => unknown

const EMPTY_POLICY: StoredPolicy = { revision: 0, allow: [], block: [], vetted: [], registered: [], revoked: [] }
const POLICY_ID = 'current'

/**
 * The agent allow, block and vetted lists. Each request reads a short ETag together with its other records, and the
 * lists are loaded only when it changes. A block therefore applies immediately and needs no extra store call.
 */
export class Policy {
  readonly etagKey: string
  readonly configured: AgentOptions
  readonly #site: SiteContext
  readonly #stored: Table<StoredPolicy>
  readonly #etags: Table<string>
  readonly #reload = coalesceCalls(() => this.#load())
  readonly #edits: PolicyEdit[] = []
  readonly #save = coalesceCalls(() => this.#write(this.#edits.splice(0)))
  #etag: string | undefined
  #lists: AgentLists
  #evaluator: PolicyEvaluator

  constructor(site: SiteContext, options: AgentOptions) {
    this.#site = site
    this.configured = {
      ...options,
      registered: options.registered?.map((metadata) => checkRegistered(metadata, site.urls.local)),
    }
    this.#stored = site.storage.table('policy')
    // The table name is part of stored format 1.
    this.#etags = site.storage.table('policy-stamp')
    this.etagKey = this.#etags.key(POLICY_ID)
    this.#lists = this.#mergeLists(EMPTY_POLICY)
    this.#evaluator = new PolicyEvaluator(this.#lists, 0, [])
  }

  /** The configuration merged with the stored changes, as last loaded. */
  get lists(): AgentLists {
    return this.#lists
  }

  /** Returns an agent's status as last loaded. Confirm it with {@link isCurrent} before using it. */
  getStatus(clientId: string): AgentStatus {
    return this.#evaluator.getStatus(clientId)
  }

  /** Whether `etag`, read from {@link etagKey}, matches the loaded policy. If it does not, call {@link reload}. */
  isCurrent(etag: string | undefined): boolean {
    return etag === this.#etag
  }

  /**
   * Reloads the policy. Concurrent requests detect a change together and the lists may be large, so they share one
   * read.
   */
  reload(): Promise<void> {
    return this.#reload()
  }

  async #load(): Promise<void> {
    const [etag, stored] = await this.#site.storage.get([this.etagKey, this.#stored.key(POLICY_ID)])
    if (this.isCurrent(etag)) return
    const policy = this.#stored.decode(stored) ?? EMPTY_POLICY
    this.#etag = etag
    this.#lists = this.#mergeLists({
      ...policy,
      registered: reuseUnchangedRegistrations(this.#lists.registered, policy.registered),
    })
    this.#evaluator = new PolicyEvaluator(this.#lists, policy.revision, policy.revoked)
  }

  async refresh(): Promise<void> {
    const [etag] = await this.#site.storage.get([this.etagKey])
    if (!this.isCurrent(etag)) await this.reload()
  }

  /** Returns an agent's current status. Throws a {@link ValidationError} if the policy rejects it, and names the agent in the events of `ctx`. */
  async requireAllowed(clientId: string, ctx?: RequestContext): Promise<AgentStatus> {
    await this.refresh()
    const agentStatus = this.getStatus(clientId)
    if (ctx && this.isBlocked(agentStatus)) ctx.eventFields ??= { agentId: clientId }
    this.enforce(agentStatus)
    return agentStatus
  }

  /** Whether the agent is rejected, and not only reported. */
  isBlocked({ rejectionReason, isBanned }: AgentStatus): boolean {
    return rejectionReason !== undefined && (isBanned || !this.configured.reportOnly)
  }

  enforce(agentStatus: AgentStatus, subject?: EventSubject): void {
    if (agentStatus.rejectionReason === undefined) return
    const reportOnly = !this.isBlocked(agentStatus)
    this.#site.events.emit('agent.refused', {
      agentId: agentStatus.clientId,
      ...subject,
      reason: agentStatus.rejectionReason,
      reportOnly,
    })
    if (!reportOnly) throw new ValidationError(agentStatus.rejectionReason)
  }

  /**
   * Applies `edit` to the stored policy. Concurrent edits are applied in order in one write, so `edit` must not throw.
   */
  async change(edit: PolicyEdit): Promise<void> {
    this.#edits.push(edit)
    await this.#save()
    await this.reload()
  }

  async #write(edits: PolicyEdit[]): Promise<void> {
    await this.#stored.update(
      POLICY_ID,
      (policy = EMPTY_POLICY) => ({
        value: applyEdits(policy, edits),
        also: [this.#etags.change(POLICY_ID, randomId())],
      }),
      PRIORITY_CRITICAL,
    )
  }

  #mergeLists(stored: StoredPolicy): AgentLists {
    const { allow, block = [], vetted = [], registered = [] } = this.configured
    return {
      allow: allow && [...allow, ...stored.allow],
      block: [...block, ...stored.block],
      vetted: [...vetted, ...stored.vetted],
      registered: [...stored.registered, ...registered],
    }
  }
}

function applyEdits(policy: StoredPolicy, edits: PolicyEdit[]): StoredPolicy {
  const draft: PolicyDraft = {
    revision: policy.revision,
    allow: new Set(policy.allow),
    block: new Set(policy.block),
    vetted: new Set(policy.vetted),
    registered: new Map(policy.registered.map((metadata) => [metadata.client_id, metadata])),
    revoked: new Map(policy.revoked),
  }
  for (const edit of edits) {
    draft.revision++
    edit(draft)
  }
  return {
    revision: draft.revision,
    allow: [...draft.allow],
    block: [...draft.block],
    vetted: [...draft.vetted],
    registered: [...draft.registered.values()],
    revoked: [...draft.revoked],
  }
}

/**
 * Preserves the object identity of unchanged registrations, because it determines whether cached keys are still valid.
 */
function reuseUnchangedRegistrations(current: ClientMetadata[], loaded: ClientMetadata[]): ClientMetadata[] {
  const byJson = new Map(current.map((metadata) => [JSON.stringify(metadata), metadata]))
  return loaded.map((metadata) => byJson.get(JSON.stringify(metadata)) ?? metadata)
}

import { getNetworkPrefix, rateLimited } from '@poppy-kit/protocol'
import type { AgentStatus } from '../agents/agent-status.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { EventSubject } from '../site/events.ts'
import { isBehindUntrustedProxy } from '../site/proxy-headers.ts'
import type { SiteContext } from '../site/site-context.ts'
import { ENTRY_BYTES } from '../store/shared/rules.ts'
import { PRIORITY_HIGH, type RecordChange } from '../store/store.ts'
import { AgentRecords } from './agent-records.ts'
import { ByteCounters } from './byte-counters.ts'
import { type Consumer, getShares, type Share, toConsumer } from './shares.ts'

const DEFAULT_STORE_BYTES = 2 ** 30
const USER_FRACTION = 1 / 50
/** Records may fill this much of a share. The rest is for replay claims, so that a full share can still read. */
const RECORD_FRACTION = 0.8
/** V8 may use two bytes per character, and the page overhead of a database is about as large. */
const BYTES_PER_CHARACTER = 2
const RETRY_MS = 60_000
const SCOPE_LABELS = { user: 'this user', domain: "the agent's domain", class: 'all callers that are not signed in' }

/** Divides the store's capacity between consumers. The store itself reserves its last tenth for vetted agents. */
export class StoreUsage {
  readonly agentRecords: AgentRecords
  readonly #site: SiteContext
  readonly #counters: ByteCounters

  constructor(site: SiteContext) {
    this.#site = site
    this.#counters = new ByteCounters(site.storage)
    this.agentRecords = new AgentRecords(site.storage)
  }

  get capacityBytes(): number {
    const { limits, storage } = this.#site
    return limits.storeBytes ?? storage.store.capacityBytes ?? DEFAULT_STORE_BYTES
  }

  /** Throws a 429 if the consumer's records have filled one of its shares. */
  requireCapacity(consumer: Consumer, subject?: EventSubject): void {
    this.#requireBelowLimits(this.#getShares(consumer), RECORD_FRACTION, subject)
  }

  /** Charges the growth that `changes` cause. It never throws, so that accepted work can complete. */
  chargeRecords(consumer: Consumer, changes: readonly RecordChange[]): void {
    const shares = this.#getShares(consumer)
    for (const { value, expect, ttlMs = Number.POSITIVE_INFINITY } of changes) {
      const bytes = estimateRecordBytes(value) - estimateRecordBytes(expect)
      if (bytes !== 0) for (const share of shares) this.#counters.add(share, bytes, Date.now() + ttlMs)
    }
  }

  /** Checks and charges `byteCount` bytes of JSON that the caller is about to store for `ttlMs`. */
  reserveBytes(consumer: Consumer, byteCount: number, ttlMs: number, subject?: EventSubject): void {
    this.requireCapacity(consumer, subject)
    for (const share of this.#getShares(consumer))
      this.#counters.add(share, BYTES_PER_CHARACTER * byteCount, Date.now() + ttlMs)
  }

  /** Checks, charges and writes one new record. */
  async writeRecord(consumer: Consumer, change: RecordChange, subject?: EventSubject): Promise<void> {
    this.requireCapacity(consumer, subject)
    // Charged first, so that concurrent writes cannot exceed the share.
    this.chargeRecords(consumer, [change])
    await this.#site.storage.write([change], consumer.capacityClass === 'vetted' ? PRIORITY_HIGH : undefined)
    this.agentRecords.add(consumer, change.key, Date.now() + (change.ttlMs ?? 0))
  }

  /** Checks and charges the replay claims and counters of a request that no grant backs. */
  chargeEntries(agentStatus: AgentStatus, userId: string | undefined, entryCount: number): void {
    if (agentStatus.vetted) return
    const shares = this.#getShares(toConsumer(agentStatus, { userId }))
    this.#requireBelowLimits(shares, 1, { agentId: agentStatus.clientId, userId })
    const { proofAgeSeconds, clockSkewSeconds } = this.#site.limits
    const expiresAt = Date.now() + (proofAgeSeconds + clockSkewSeconds) * 1000
    for (const share of shares) this.#counters.add(share, entryCount * ENTRY_BYTES, expiresAt)
  }

  /** Deletes the records that a revoked agent stored without a grant, and returns their bytes to the shares. */
  async deleteAgentRecords(agentStatus: AgentStatus): Promise<void> {
    const shares = this.#getShares(toConsumer(agentStatus))
    for await (const { value, expiresAt } of this.agentRecords.deleteAll(agentStatus.agentKey))
      for (const share of shares) this.#counters.add(share, -estimateRecordBytes(value), expiresAt)
  }

  #getShares(consumer: Consumer): Share[] {
    return getShares(consumer, this.capacityBytes, this.capacityBytes * USER_FRACTION)
  }

  #requireBelowLimits(shares: Share[], fraction: number, subject: EventSubject | undefined): void {
    const exceeded = shares.find((share) => this.#counters.isAtLimit(share, fraction))
    if (!exceeded) return
    this.#site.events.emit('limit.exceeded', { ...subject, limit: 'storeBytes', reportOnly: false })
    throw rateLimited(
      `The stored data of ${SCOPE_LABELS[exceeded.scope]} has reached its share of the limit storeBytes.`,
      Date.now() + RETRY_MS,
    )
  }
}

/** Classifies a request that has no agent credentials. Anyone can name a `client_id`, so its agent is not charged. */
export function toBrowserConsumer(ctx: RequestContext): Consumer {
  const userKey = isBehindUntrustedProxy(ctx) ? undefined : `network ${getNetworkPrefix(ctx.ip)}`
  return { capacityClass: 'browser', userKey }
}

function estimateRecordBytes(value: string | null | undefined): number {
  return typeof value === 'string'
    ? ENTRY_BYTES + Math.max(BYTES_PER_CHARACTER * value.length, Buffer.byteLength(value))
    : 0
}

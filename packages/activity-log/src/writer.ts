import {
  type Change,
  CONFLICT,
  coalesceCalls,
  type EventQuery,
  PRIORITY_CRITICAL,
  retryOnConflict,
  type SiteEvent,
} from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import { EventBuffer, type PendingChunk, type PendingDay } from './buffer.ts'
import { DailyQuota } from './quota.ts'
import {
  createDayRecord,
  type DayRecord,
  ERASURES_ID,
  ERASURES_TTL_MS,
  getCategory,
  getSummaryId,
  type LogRecords,
  type Summary,
  toSummaryKey,
} from './records.ts'
import { decodeTime, encodeTime, type IndexBatch, toRecordId } from './time-index.ts'

const FLUSH_INTERVAL_MS = 1000
/** Limits the size of one store call, so that requests do not wait behind it. */
const MAX_ENTRIES_PER_WRITE = 200
const SUMMARY_PRECISION_MS = 60_000
const MAX_RANKED_AGENTS = 100

/** Collects events and writes them in batches. A batch that cannot be written is dropped and counted. */
export class LogWriter {
  readonly flush: () => Promise<void> = coalesceCalls(() => this.#writeBuffer())

  readonly #records: LogRecords
  readonly #quota: DailyQuota
  #buffer: EventBuffer
  #timer: NodeJS.Timeout | undefined

  constructor(records: LogRecords, bytesPerDay: number) {
    this.#records = records
    this.#quota = new DailyQuota(records.site, bytesPerDay)
    this.#buffer = new EventBuffer(records.site)
  }

  add(event: SiteEvent): void {
    // A failed batch emits this event, which must not schedule another batch.
    if (event.type === 'store.failed') return
    this.#buffer.add(event)
    this.#timer ??= setTimeout(this.flush, FLUSH_INTERVAL_MS).unref()
  }

  async #writeBuffer(): Promise<void> {
    const { site, days, retentionMs } = this.#records
    site.events.flush()
    clearTimeout(this.#timer)
    this.#timer = undefined
    const buffer = this.#buffer
    if (buffer.days.size === 0) return
    this.#buffer = new EventBuffer(site)
    let droppedCount = countEvents(buffer.chunks)
    for (const batch of splitChunks(buffer.chunks)) {
      try {
        const admitted = batch.filter((chunk) => this.#quota.admitChunk(chunk))
        if (admitted.length > 0) await retryOnConflict(5, () => this.#writeChunks(admitted))
        droppedCount -= countEvents(admitted)
      } catch {
        // The store has emitted `store.failed`, and the remaining batches would only add to its load.
        break
      }
    }
    if (droppedCount > 0) buffer.getDay(Date.now()).droppedCount += droppedCount
    for (const [day, pending] of buffer.days) {
      await days
        .update(toRecordId(String(day)), (stored) => ({ value: mergeDay(stored, pending), ttlMs: retentionMs }))
        .catch(() => {
          this.#buffer.getDay(Date.now()).droppedCount += pending.droppedCount
        })
    }
  }

  async #writeChunks(pendingChunks: PendingChunk[]): Promise<undefined | typeof CONFLICT> {
    const records = this.#records
    const { site, erasures, summaries, retentionMs } = records
    const storedErasures = await erasures.get(ERASURES_ID)
    const isErased = (account: string | undefined, position = ''): boolean =>
      account !== undefined && !!storedErasures && decodeTime(position) <= (storedErasures[deriveId(account)] ?? 0)
    const chunks = pendingChunks.filter(({ account, entries }) => !isErased(account, entries[0]?.id))
    // The write fails if an account was erased since the read, so that it cannot restore the account's events.
    const guard = erasures.change(ERASURES_ID, storedErasures, ERASURES_TTL_MS)
    const changes: Change[] = [{ ...guard, expect: guard.value ?? null }]
    const batch: IndexBatch = { changes, state: { isWritten: false } }

    for (const { agentId, account, entries } of chunks) {
      const position = entries.at(-1)?.id ?? ''
      changes.push(records.chunks.change(toRecordId(position), { agentId, account, entries }, retentionMs))
      const queries: EventQuery[] = [{}]
      if (agentId !== undefined) queries.push({ agentId })
      if (account !== undefined) queries.push({ account })
      for (const sessionId of new Set(entries.flatMap((entry) => entry.sessionId ?? []))) queries.push({ sessionId })
      for (const category of new Set(entries.flatMap(({ type }) => getCategory(type) ?? []))) queries.push({ category })
      for (const query of queries) records.getEventIndex(query).addMember(batch, position, retentionMs)
    }

    const latestSummaries = this.#createSummaries(chunks)
    const storedSummaries = await summaries.getMany(latestSummaries.map(({ position }) => getSummaryId(position)))
    for (const [index, latest] of latestSummaries.entries()) {
      const stored = storedSummaries[index]
      const account = latest.account ?? (isErased(stored?.account, stored?.position) ? undefined : stored?.account)
      const summary = { ...latest, account, agentName: latest.agentName ?? stored?.agentName }
      if (stored) {
        const isRecent = decodeTime(latest.position) - decodeTime(stored.position) < SUMMARY_PRECISION_MS
        if (isRecent && stored.account === account && stored.agentName === summary.agentName) continue
        changes.push(...records.getSummaryIndexes(stored).map((each) => each.createRemoval(stored.position)))
      }
      changes.push(summaries.change(getSummaryId(summary.position), summary, retentionMs))
      for (const each of records.getSummaryIndexes(summary)) each.addMember(batch, summary.position, retentionMs)
    }
    const priority = pendingChunks[0]?.consumer ? undefined : PRIORITY_CRITICAL
    batch.state.isWritten = await site.storage.write(changes, priority)
    return batch.state.isWritten ? undefined : CONFLICT
  }

  #createSummaries(chunks: PendingChunk[]): Summary[] {
    const { agentCache, policy } = this.#records.site
    const summaries = new Map<string, Summary>()
    for (const { agentId, account, entries, consumer } of chunks) {
      if (agentId === undefined || !consumer) continue
      const agentName = agentCache.getFresh(policy.getStatus(agentId))?.name
      const time = encodeTime(decodeTime(entries.at(-1)?.id ?? ''))
      summaries.set(agentId, { agentId, agentName, position: `${time}.${toSummaryKey('agent', agentId)}` })
      for (const sessionId of new Set(entries.flatMap((entry) => entry.sessionId ?? []))) {
        const key = toSummaryKey('session', sessionId)
        const lastAccount = account ?? summaries.get(key)?.account
        summaries.set(key, { agentId, agentName, sessionId, account: lastAccount, position: `${time}.${key}` })
      }
    }
    return [...summaries.values()]
  }
}

/** Staff actions come first, in a batch of their own, which a full store accepts. */
function* splitChunks(chunks: PendingChunk[]): Generator<PendingChunk[]> {
  yield chunks.filter(({ consumer }) => !consumer)
  let batch: PendingChunk[] = []
  let entryCount = 0
  for (const chunk of chunks.filter(({ consumer }) => consumer)) {
    batch.push(chunk)
    entryCount += chunk.entries.length
    if (entryCount < MAX_ENTRIES_PER_WRITE) continue
    yield batch
    ;[batch, entryCount] = [[], 0]
  }
  yield batch
}

function countEvents(chunks: PendingChunk[]): number {
  return chunks.flatMap(({ entries }) => entries).reduce((sum, { count }) => sum + count, 0)
}

function mergeDay(stored: DayRecord | undefined, pending: PendingDay): DayRecord {
  const day = stored ?? createDayRecord()
  const agents = new Map(day.agents)
  for (const [agentId, count] of pending.agents) agents.set(agentId, (agents.get(agentId) ?? 0) + count)
  const addHours = (name: 'calls' | 'rejections' | 'signIns'): number[] =>
    day[name].map((count, hour) => count + (pending[name][hour] ?? 0))
  return {
    calls: addHours('calls'),
    rejections: addHours('rejections'),
    signIns: addHours('signIns'),
    agents: [...agents].sort((a, b) => b[1] - a[1]).slice(0, MAX_RANKED_AGENTS),
    droppedCount: day.droppedCount + pending.droppedCount,
  }
}

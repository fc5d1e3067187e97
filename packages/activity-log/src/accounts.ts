import { type ActivityEvent, type Change, PRIORITY_CRITICAL } from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import { toEvents } from './queries.ts'
import { ERASURES_ID, ERASURES_TTL_MS, getSummaryId, type LogRecords } from './records.ts'
import { toRecordId } from './time-index.ts'

/** Requests that were in flight at the erasure, and the erasure's own revocations, emit events after it. */
const LATE_EVENT_MS = 60_000
/** How long another process may keep an event pending. */
const MAX_PENDING_MS = 600_000

export async function exportAccount(records: LogRecords, account: string): Promise<ActivityEvent[]> {
  const events: ActivityEvent[] = []
  for await (const positions of records.getEventIndex({ account }).scan())
    for (const chunk of await records.chunks.getMany(positions.map(toRecordId)))
      if (chunk) events.push(...toEvents(chunk))
  return events.sort((a, b) => (a.id < b.id ? 1 : -1))
}

/** The members that remain in other indexes contain only a time and a random id, and expire with the retention. */
export async function eraseAccount(records: LogRecords, account: string): Promise<void> {
  const { site, chunks, summaries, erasures } = records
  await erasures.update(
    ERASURES_ID,
    (stored = {}) => {
      const recent = Object.entries(stored).filter(([, until]) => until > Date.now() - MAX_PENDING_MS)
      const value = Object.fromEntries([...recent, [deriveId(account), Date.now() + LATE_EVENT_MS]])
      return { value, ttlMs: ERASURES_TTL_MS }
    },
    PRIORITY_CRITICAL,
  )
  const eventIndex = records.getEventIndex({ account })
  for await (const positions of eventIndex.scan()) {
    await site.storage.write(
      positions.flatMap((position) => [
        chunks.change(toRecordId(position), undefined),
        eventIndex.createRemoval(position),
      ]),
    )
  }
  const sessionIndex = records.getSessionIndex({ account })
  for await (const positions of sessionIndex.scan()) {
    const changes: Change[] = positions.map((position) => sessionIndex.createRemoval(position))
    for (const summary of await summaries.getMany(positions.map(getSummaryId)))
      if (summary?.account === account) changes.push(summaries.change(getSummaryId(summary.position), undefined))
    await site.storage.write(changes)
  }
}

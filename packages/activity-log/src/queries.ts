import type { ActivityEvent, ActivityPage, ActivitySummary, DailyActivity, EventQuery } from '@poppy-kit/core'
import {
  CHUNK_SPAN_MS,
  type Chunk,
  createDayRecord,
  getCategory,
  getSummaryId,
  type LogRecords,
  type Summary,
} from './records.ts'
import { DAY_MS, decodeTime, encodeTime, type TimeIndex, toRecordId } from './time-index.ts'

export interface Query extends EventQuery {
  account?: string
  limit: number
}

export async function listEvents(records: LogRecords, query: Query): Promise<ActivityPage<ActivityEvent>> {
  const { cursor = '~', limit, sessionId, category } = query
  const events: ActivityEvent[] = []
  const isSelected = (event: ActivityEvent): boolean =>
    event.id < cursor &&
    (sessionId === undefined || event.sessionId === sessionId) &&
    (category === undefined || getCategory(event.type) === category)
  // A chunk that ends after the cursor may start before it.
  const before = query.cursor && encodeTime(decodeTime(cursor) + CHUNK_SPAN_MS)
  for await (const positions of records.getEventIndex(query).scan(before)) {
    for (const chunk of await records.chunks.getMany(positions.map(toRecordId)))
      if (chunk && matchesOwner(chunk, query)) events.push(...toEvents(chunk).filter(isSelected))
    events.sort((a, b) => (a.id < b.id ? 1 : -1)).splice(limit + 1)
    // Chunks overlap in time, so the page is complete only when no unread chunk can have a newer entry.
    if ((events[limit]?.id ?? '') >= (positions.at(-1) ?? '~')) break
  }
  return { items: events.slice(0, limit), cursor: events[limit] && events[limit - 1]?.id }
}

export async function listSummaries(
  records: LogRecords,
  index: TimeIndex,
  query: Query,
): Promise<ActivityPage<ActivitySummary>> {
  const { cursor, limit } = query
  const found: Summary[] = []
  for await (const positions of index.scan(cursor)) {
    const summaries = await records.summaries.getMany(positions.map(getSummaryId))
    // Two processes that move one summary at the same time leave an outdated position.
    for (const [offset, summary] of summaries.entries())
      if (summary && summary.position === positions[offset] && matchesOwner(summary, query)) found.push(summary)
    if (found.length > limit) break
  }
  return { items: found.slice(0, limit).map(toActivitySummary), cursor: found[limit] && found[limit - 1]?.position }
}

export async function getDailyActivity({ days }: LogRecords, dayCount: number): Promise<DailyActivity[]> {
  const firstDay = Math.floor(Date.now() / DAY_MS) - dayCount + 1
  const stored = await days.getMany(Array.from({ length: dayCount }, (_, index) => toRecordId(`${firstDay + index}`)))
  return stored.map((record, index) => ({
    day: new Date((firstDay + index) * DAY_MS),
    ...(record ?? createDayRecord()),
  }))
}

export function toEvents({ agentId, account, entries }: Chunk): ActivityEvent[] {
  return entries.map((entry) => ({ ...entry, agentId, account, at: new Date(decodeTime(entry.id)) }) as ActivityEvent)
}

export function toActivitySummary({ position, ...summary }: Summary): ActivitySummary {
  return { ...summary, lastSeenAt: new Date(decodeTime(position)) }
}

function matchesOwner(owner: Chunk | Summary, { agentId, account }: Query): boolean {
  return (agentId === undefined || owner.agentId === agentId) && (account === undefined || owner.account === account)
}

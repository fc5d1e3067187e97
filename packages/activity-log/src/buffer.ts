import { type Consumer, type SiteContext, type SiteEvent, SlotPool, toConsumer } from '@poppy-kit/core'
import { randomId } from '@poppy-kit/protocol/node'
import { CHUNK_SPAN_MS, type Chunk, createDayRecord, type DayRecord, type Entry, getCategory } from './records.ts'
import { DAY_MS, encodeTime, HOUR_MS } from './time-index.ts'

const MAX_PENDING_ENTRIES = 20_000
const MAX_CHUNK_ENTRIES = 100
const MAX_TEXT_LENGTH = 500
/** `cause` and `detail` may contain anything that the site's code or another server produced. */
const OMITTED_FIELDS = new Set(['at', 'agentId', 'account', 'cause', 'detail'])
/** The kit's own tokens, and JWTs, which an agent may put in a path or a tool name. */
const SECRET_PATTERN = /(?:msi|poppy\d\d_[ar]t)_[\w-]{20,}|eyJ[\w-]{10,}\.[\w.-]+/g
const CALL_FIELDS = ['type', 'sessionId', 'path', 'method', 'status', 'outcome', 'tool', 'mcpMethod', 'description']

export interface PendingChunk extends Chunk {
  /** The caller that is charged. A staff member's action has none, so no quota drops it. */
  consumer: Consumer | undefined
}

export type PendingDay = Omit<DayRecord, 'agents'> & { agents: Map<string, number> }

/** The events of one batch, grouped into chunks and counted. */
export class EventBuffer {
  readonly chunks: PendingChunk[] = []
  readonly days: Map<number, PendingDay> = new Map()

  readonly #site: SiteContext
  readonly #openChunks = new Map<string, PendingChunk>()
  readonly #slots = new SlotPool(MAX_PENDING_ENTRIES, MAX_PENDING_ENTRIES / 5)
  #entryCount = 0
  readonly #idSuffix = randomId().slice(0, 8)

  constructor(site: SiteContext) {
    this.#site = site
  }

  getDay(time: number): PendingDay {
    return this.days.getOrInsertComputed(Math.floor(time / DAY_MS), createPendingDay)
  }

  add(event: SiteEvent): void {
    const { agentId, account, type } = event
    const time = event.at.getTime()
    this.#count(event, time)
    const isAudit = type === 'operation.settled' || (type.startsWith('agent.') && getCategory(type) !== undefined)
    if (agentId === undefined && !isAudit) return
    const key = `${Math.floor(time / CHUNK_SPAN_MS)} ${isAudit} ${agentId} ${account ?? ''}`
    let chunk = this.#openChunks.get(key)
    const entry = toEntry(event)
    const previous = chunk?.entries.at(-1)
    if (previous && type.startsWith('call.') && CALL_FIELDS.every((name) => previous[name] === entry[name])) {
      previous.count++
      return
    }
    const consumer = isAudit
      ? undefined
      : (chunk?.consumer ?? toConsumer(this.#site.policy.getStatus(agentId ?? ''), { account }))
    if (consumer && !this.#slots.tryAcquire(consumer)) {
      this.getDay(time).droppedCount++
      return
    }
    if (!chunk || chunk.entries.length >= MAX_CHUNK_ENTRIES) {
      chunk = { agentId, account, consumer, entries: [] }
      this.#openChunks.set(key, chunk)
      this.chunks.push(chunk)
    }
    entry.id = `${encodeTime(time)}${(this.#entryCount++).toString(36).padStart(3, '0')}${this.#idSuffix}`
    chunk.entries.push(entry)
  }

  #count({ type, agentId }: SiteEvent, time: number): void {
    const hour = Math.floor((time % DAY_MS) / HOUR_MS)
    const day = this.getDay(time)
    if (type === 'signin.completed') increment(day.signIns, hour)
    if (type === 'call.refused') increment(day.rejections, hour)
    if (type !== 'call.refused' && type !== 'call.allowed') return
    increment(day.calls, hour)
    if (agentId !== undefined && (day.agents.size < MAX_PENDING_ENTRIES || day.agents.has(agentId)))
      day.agents.set(agentId, (day.agents.get(agentId) ?? 0) + 1)
  }
}

function createPendingDay(): PendingDay {
  return { ...createDayRecord(), agents: new Map() }
}

function increment(counts: number[], index: number): void {
  counts[index] = (counts[index] ?? 0) + 1
}

function toEntry(event: SiteEvent): Entry {
  const entry: Entry = { id: '', type: event.type, count: 1 }
  for (const name in event) {
    const value: unknown = event[name as keyof SiteEvent]
    if (value === undefined || OMITTED_FIELDS.has(name)) continue
    const isLongText = typeof value === 'string' && value.length > 26
    entry[name] = isLongText ? value.replace(SECRET_PATTERN, '[redacted]').slice(0, MAX_TEXT_LENGTH) : value
  }
  return entry
}

import {
  type ActivityEvent,
  type DailyActivity,
  type EventQuery,
  getCacheBytes,
  type SiteContext,
  type Table,
} from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import { DAY_MS, TimeIndex, toRecordId } from './time-index.ts'

/** An event as stored. Its time is in `id`, and its agent and account are in its chunk. */
export type Entry = Pick<ActivityEvent, 'id' | 'type' | 'count' | 'sessionId'> & Record<string, unknown>

/** The entries of one agent and account within `CHUNK_SPAN_MS`. Its position is the id of its last entry. */
export interface Chunk {
  agentId: string | undefined
  account: string | undefined
  entries: Entry[]
}

export const CHUNK_SPAN_MS = 2000

/** An agent or a Session. */
export interface Summary {
  agentId: string
  agentName?: string
  sessionId?: string
  account?: string
  /** Its position in the indexes: the time of its latest event, then its key. */
  position: string
}

export type DayRecord = Omit<DailyActivity, 'day'>

/** The recently erased accounts: the hash of each, and the time up to which its events are discarded. */
export type Erasures = Record<string, number>

export const ERASURES_ID: string = toRecordId('all')
export const ERASURES_TTL_MS: number = DAY_MS

/** The tables and indexes of one site's log. */
export class LogRecords {
  readonly site: SiteContext
  readonly retentionMs: number
  readonly chunks: Table<Chunk>
  readonly summaries: Table<Summary>
  readonly days: Table<DayRecord>
  readonly erasures: Table<Erasures>
  readonly #indexes = new LRUCache<string, TimeIndex>({
    maxSize: getCacheBytes(16),
    sizeCalculation: (_, key) => 500 + 2 * key.length,
  })

  constructor(site: SiteContext, retentionDays: number) {
    this.site = site
    this.retentionMs = retentionDays * DAY_MS
    this.chunks = site.storage.table('activity-chunk')
    this.summaries = site.storage.table('activity-summary')
    this.days = site.storage.table('activity-day')
    this.erasures = site.storage.table('activity-erasures')
  }

  /** Returns the narrowest index of chunks that covers `query`. */
  getEventIndex({ sessionId, account, category, agentId }: EventQuery): TimeIndex {
    if (sessionId !== undefined) return this.#getIndex('session', sessionId, false)
    if (account !== undefined) return this.#getIndex('account', String(account), false)
    if (category !== undefined) return this.#getIndex('category', category, false)
    return this.#getIndex('agent', agentId ?? '', true)
  }

  /** Returns the narrowest index of Session summaries that covers `query`. */
  getSessionIndex({ account, agentId }: EventQuery): TimeIndex {
    if (account !== undefined) return this.#getIndex('account-sessions', String(account), false)
    return this.#getIndex('agent-sessions', agentId ?? '', true)
  }

  #getIndex(name: string, owner: string, isDense: boolean): TimeIndex {
    const key = `${name} ${owner}`
    let index = this.#indexes.get(key)
    if (!index) {
      index = new TimeIndex(this.site, name, owner, isDense)
      this.#indexes.set(key, index)
    }
    return index
  }

  getAgentIndex(): TimeIndex {
    return this.#getIndex('agents', '', true)
  }

  getSummaryIndexes({ agentId, sessionId, account }: Summary): TimeIndex[] {
    if (sessionId === undefined) return [this.getAgentIndex()]
    const queries = account === undefined ? [{}, { agentId }] : [{}, { agentId }, { account }]
    return queries.map((query) => this.getSessionIndex(query))
  }
}

export function toSummaryKey(kind: 'agent' | 'session', id: string): string {
  return deriveId(kind, id)
}

export function getSummaryId(position: string): string {
  return toRecordId(position.slice(position.indexOf('.') + 1))
}

export function getCategory(type: string): EventQuery['category'] {
  if (type === 'conversation.closed') return 'closed-conversations'
  return /^agent\.(?!refused|unavailable)/.test(type) ? 'agent-changes' : undefined
}

export function createDayRecord(): DayRecord {
  const createHours = (): number[] => new Array(24).fill(0)
  return { calls: createHours(), rejections: createHours(), signIns: createHours(), agents: [], droppedCount: 0 }
}

import type { Change, IndexChange, SiteContext } from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'

export const HOUR_MS = 3_600_000
export const DAY_MS: number = 24 * HOUR_MS

const TIME_LENGTH = 9
const MAX_BUCKET_SIZE = 100_000
const MAX_CONCURRENT_LISTS = 16

/** Encodes a time so that string order is time order. Every position in an index starts with one. */
export function encodeTime(time: number): string {
  return time.toString(36).padStart(TIME_LENGTH, '0')
}

export function decodeTime(position: string): number {
  return Number.parseInt(position.slice(0, TIME_LENGTH), 36)
}

/** All keys of the log share one store group, so that a batch is one atomic write. */
export function toRecordId(name: string): string {
  return `log.${name}`
}

/** The changes of one store write. */
export interface IndexBatch {
  changes: Change[]
  /** A separate object, so that a cached index does not retain `changes`. */
  state: { isWritten: boolean }
}

/**
 * Positions that can be read newest first from any point. `Store.list` has no cursor, so the index is a tree: the root
 * lists the hours that have members, and each hour lists its members or, if the index is dense, its 10-second buckets.
 */
export class TimeIndex {
  readonly #site: SiteContext
  readonly #rootKey: string
  readonly #widthsMs: readonly number[]
  #lastBucket: { time: number; key: string; batch: IndexBatch['state'] } | undefined

  constructor(site: SiteContext, name: string, owner: string, isDense: boolean) {
    this.#site = site
    this.#rootKey = site.storage.key('activity-index', toRecordId(`${name}.${deriveId(owner)}`))
    this.#widthsMs = isDense ? [HOUR_MS, 10_000] : [HOUR_MS]
  }

  /** Returns the changes that add `position`. The last is the member itself, and the others list its buckets. */
  #createChanges(position: string, ttlMs: number): IndexChange[] {
    const time = decodeTime(position)
    let index = this.#rootKey
    const changes = this.#widthsMs.map((widthMs) => {
      const change = { index, member: encodeTime(time - (time % widthMs)), ttlMs }
      index += `.${change.member}`
      return change
    })
    changes.push({ index, member: position, ttlMs })
    return changes
  }

  /** Appends the changes that add `position`, omitting the buckets that this process has already listed. */
  addMember(batch: IndexBatch, position: string, ttlMs: number): void {
    const time = decodeTime(position)
    const bucketTime = time - (time % (this.#widthsMs.at(-1) ?? 1))
    if (
      this.#lastBucket?.time !== bucketTime ||
      (this.#lastBucket.batch !== batch.state && !this.#lastBucket.batch.isWritten)
    ) {
      // A bucket must stay listed until its last member expires.
      const changes = this.#createChanges(position, ttlMs + HOUR_MS)
      this.#lastBucket = { time: bucketTime, key: (changes.pop() as IndexChange).index, batch: batch.state }
      batch.changes.push(...changes)
    }
    batch.changes.push({ index: this.#lastBucket.key, member: position, ttlMs })
  }

  createRemoval(position: string): IndexChange {
    return this.#createChanges(position, 0).at(-1) as IndexChange
  }

  /** Yields the positions below `before` in descending order, in batches. */
  scan(before = '~'): AsyncGenerator<string[]> {
    return this.#scanBuckets([this.#rootKey], this.#widthsMs.length, before)
  }

  async *#scanBuckets(keys: string[], depth: number, before: string): AsyncGenerator<string[]> {
    // The first bucket often fills a page, so concurrency starts at 1.
    for (let count = 1; keys.length > 0; count = Math.min(2 * count, MAX_CONCURRENT_LISTS)) {
      const lists = await Promise.all(
        keys.splice(0, count).map(async (key) => {
          const members = await this.#site.storage.list(key, MAX_BUCKET_SIZE)
          const sorted = members.filter((member) => member < before).sort()
          return sorted.reverse().map((member) => (depth > 0 ? `${key}.${member}` : member))
        }),
      )
      const members = lists.flat()
      if (depth > 0) yield* this.#scanBuckets(members, depth - 1, before)
      else while (members.length > 0) yield members.splice(0, 50)
    }
  }
}

import { deriveId } from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import type { Storage } from '../store/storage.ts'
import { PRIORITY_HIGH } from '../store/store.ts'
import { runInBackground } from '../util/async.ts'
import type { Share } from './shares.ts'

const MINUTE_MS = 60_000
const DAY_MS = 24 * 60 * MINUTE_MS
/** Bytes are counted in buckets by expiry time. Each pair is a bucket width and the number of such buckets. */
const BUCKET_TIERS = [
  [2 * MINUTE_MS, 4],
  [30 * MINUTE_MS, 4],
  [DAY_MS, 3],
  [8 * DAY_MS, 5],
] as const
/** A process synchronizes a counter when it has added this fraction of the limit, which bounds its error. */
const SYNC_FRACTION = 1 / 32
const SYNC_INTERVAL_MS = 5000
const MAX_COUNTERS = 10_000

interface ByteCounter {
  /** By bucket end time: the bytes of all processes at the last synchronization, plus this process's since. */
  readonly buckets: Map<number, number>
  /** By bucket end time: the bytes that this process has not yet added to the store's counters. */
  unsynced: Map<number, number>
  syncedAt: number
  activeSync?: Promise<void>
}

/**
 * Counts the unexpired bytes of each {@link Share} over all processes. A process counts locally and synchronizes in the
 * background, so that a request makes no store call for it, and a light user has no counter in the store.
 */
export class ByteCounters {
  readonly #storage: Storage
  readonly #counters = new LRUCache<string, ByteCounter>({ max: MAX_COUNTERS })

  constructor(storage: Storage) {
    this.#storage = storage
  }

  /** Whether the share's usage has reached `fraction` of its limit. */
  isAtLimit({ key, limit }: Share, fraction: number): boolean {
    const counter = this.#counters.get(key)
    if (!counter || sumUnexpired(counter.buckets) < limit * fraction) return false
    // Another process may have deleted records.
    if (Date.now() - counter.syncedAt >= SYNC_INTERVAL_MS) runInBackground(this.#sync(key, counter))
    return true
  }

  /** Adds `bytes`, which may be negative, until `expiresAt`. */
  add({ key, limit }: Share, bytes: number, expiresAt: number): void {
    let counter = this.#counters.get(key)
    if (!counter) {
      counter = { buckets: new Map(), unsynced: new Map(), syncedAt: 0 }
      this.#counters.set(key, counter)
    }
    const bucketEnd = getBucketEnd(expiresAt)
    addToBucket(counter.buckets, bucketEnd, bytes)
    addToBucket(counter.unsynced, bucketEnd, bytes)
    if (Math.abs(sumUnexpired(counter.unsynced)) >= limit * SYNC_FRACTION) runInBackground(this.#sync(key, counter))
  }

  #sync(key: string, counter: ByteCounter): Promise<void> {
    counter.activeSync ??= this.#exchangeCounts(key, counter).finally(() => {
      counter.activeSync = undefined
    })
    return counter.activeSync
  }

  async #exchangeCounts(key: string, counter: ByteCounter): Promise<void> {
    const now = Date.now()
    const { unsynced } = counter
    counter.unsynced = new Map()
    counter.syncedAt = now
    const bucketEnds = listBucketEnds(now)
    const group = deriveId(key)
    const counts = bucketEnds.map((end) => ({
      key: this.#storage.key('storeBytes', `${group}.${end}`),
      windowMs: end - now,
      amount: unsynced.get(end) ?? 0,
    }))
    const tallies = await this.#storage.count(counts, PRIORITY_HIGH)
    for (const [index, end] of bucketEnds.entries()) {
      const bytes = (tallies[index]?.count ?? 0) + (counter.unsynced.get(end) ?? 0)
      if (bytes === 0) counter.buckets.delete(end)
      else counter.buckets.set(end, bytes)
    }
  }
}

function addToBucket(buckets: Map<number, number>, bucketEnd: number, bytes: number): void {
  buckets.set(bucketEnd, (buckets.get(bucketEnd) ?? 0) + bytes)
}

/** Also deletes the expired buckets. */
function sumUnexpired(buckets: Map<number, number>): number {
  const now = Date.now()
  let total = 0
  for (const [end, bytes] of buckets) {
    if (end > now) total += bytes
    else buckets.delete(end)
  }
  return total
}

function getNextMultiple(time: number, widthMs: number): number {
  return (Math.floor(time / widthMs) + 1) * widthMs
}

function listBucketEnds(now: number): number[] {
  const ends = BUCKET_TIERS.flatMap(([widthMs, bucketCount]) =>
    Array.from({ length: bucketCount }, (_, index) => getNextMultiple(now, widthMs) + index * widthMs),
  )
  return [...new Set(ends)]
}

/** Returns the end of the narrowest bucket that contains `expiresAt`, or of the last bucket. */
function getBucketEnd(expiresAt: number): number {
  const now = Date.now()
  let lastEnd = now
  for (const [widthMs, bucketCount] of BUCKET_TIERS) {
    lastEnd = getNextMultiple(now, widthMs) + (bucketCount - 1) * widthMs
    if (expiresAt < lastEnd) return getNextMultiple(expiresAt, widthMs)
  }
  return lastEnd
}

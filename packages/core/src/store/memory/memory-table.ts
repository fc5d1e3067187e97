import { copyString } from '@poppy-kit/protocol/node'
import { SweepClock } from '../shared/sweep-clock.ts'

/** A record or a counter. */
export interface StoredEntry {
  value: string | number
  expiresAt: number
}

interface Index {
  /** Each member's expiry. Members are usually inserted in expiry order, which avoids sorting. */
  members: Map<string, number>
  latestExpiry: number
  sorted: boolean
}

/** A claim is stored as its expiry time. */
type Entry = number | StoredEntry | Index
type Shard = Map<string, Entry>

// Rehashing a Map blocks the event loop for a time proportional to its size.
const SHARD_COUNT = 256
// Estimated overhead: a slot in a half-empty Map, the entry's objects and its string headers.
const CLAIM_BYTES = 88
const ENTRY_BYTES = 144
const INDEX_BYTES = 320

/** The memory store's entries, with their count and estimated heap size. */
export class MemoryTable {
  size = 0
  bytes = 0
  readonly #shards: Shard[] = []
  /** Claims are the most numerous entries. Separate shards keep the record Maps small enough for the CPU cache. */
  readonly #claimShards: Shard[] = []
  readonly #sweepClock = new SweepClock()
  /** The current slice of the sweep deletes entries that expired at or before this time. */
  #sweepTime = 0
  #pass: Iterator<void> | undefined

  /** The record or counter at `key`, unless it has expired. */
  get(key: string, now: number): StoredEntry | undefined {
    const entry = getShard(this.#shards, key).get(key) as StoredEntry | Index | undefined
    return entry === undefined || isIndex(entry) || entry.expiresAt <= now ? undefined : entry
  }

  set(key: string, entry: StoredEntry | Index): void {
    const shard = getShard(this.#shards, key)
    this.#remove(shard, key)
    if (isRecord(entry)) entry.value = copyString(entry.value)
    shard.set(copyString(key), entry)
    this.#updateUsage(1, key, entry)
  }

  delete(key: string): void {
    this.#remove(getShard(this.#shards, key), key)
  }

  /** Acquires `key` until `expiresAt`. Returns `false` if it is already claimed. */
  claim(key: string, expiresAt: number, now: number): boolean {
    const shard = getShard(this.#claimShards, key)
    const claimedUntil = shard.get(key) as number | undefined
    if (claimedUntil === undefined) this.#updateUsage(1, key, expiresAt)
    else if (claimedUntil > now) return false
    shard.set(key, expiresAt)
    return true
  }

  addMember(key: string, member: string, expiresAt: number): void {
    const index = this.#getIndex(key) ?? { members: new Map(), latestExpiry: 0, sorted: true }
    if (index.members.size === 0) this.set(key, index)
    this.#dropMember(index, member)
    index.members.set(copyString(member), expiresAt)
    this.#updateUsage(1, member, expiresAt)
    if (expiresAt < index.latestExpiry) index.sorted = false
    else index.latestExpiry = expiresAt
  }

  removeMember(key: string, member: string): void {
    const index = this.#getIndex(key)
    if (!index) return
    this.#dropMember(index, member)
    if (index.members.size === 0) this.delete(key)
  }

  list(key: string, limit: number, now: number): string[] {
    const index = this.#getIndex(key)
    if (!index) return []
    if (!index.sorted) {
      const members = [...index.members].sort((a, b) => a[1] - b[1])
      Object.assign(index, { members: new Map(members), latestExpiry: members.at(-1)?.[1], sorted: true })
    }
    const listed: string[] = []
    for (const [member, expiresAt] of index.members) {
      if (listed.length >= limit) break
      if (expiresAt > now) listed.push(member)
      else if (expiresAt <= this.#sweepClock.getTime()) this.removeMember(key, member)
    }
    return listed
  }

  /** Scans up to `limit` more entries and removes expired ones. Returns `true` at the end of a full pass. */
  sweep(limit: number): boolean {
    this.#sweepTime = this.#sweepClock.getTime()
    this.#pass ??= this.#sweepAll()
    for (let scannedCount = 0; scannedCount < limit; scannedCount++) {
      if (!this.#pass.next().done) continue
      this.#pass = undefined
      return true
    }
    return false
  }

  *#sweepAll(): Generator<void> {
    for (const shard of [...this.#claimShards, ...this.#shards]) {
      for (const [key, entry] of shard ?? []) {
        if (isIndex(entry)) yield* this.#sweepIndex(key, entry)
        else if (getExpiry(entry) <= this.#sweepTime) this.#remove(shard, key)
        yield
      }
    }
  }

  *#sweepIndex(key: string, index: Index): Generator<void> {
    for (const member of index.members.keys()) {
      // `list` may have replaced the Map since the last slice.
      const expiresAt = index.members.get(member)
      if (expiresAt !== undefined && expiresAt <= this.#sweepTime) this.removeMember(key, member)
      yield
    }
  }

  #getIndex(key: string): Index | undefined {
    const entry = getShard(this.#shards, key).get(key)
    return entry !== undefined && isIndex(entry) ? entry : undefined
  }

  #remove(shard: Shard, key: string): void {
    const entry = shard.get(key)
    if (entry === undefined) return
    if (isIndex(entry)) for (const member of entry.members.keys()) this.#dropMember(entry, member)
    shard.delete(key)
    this.#updateUsage(-1, key, entry)
  }

  #dropMember(index: Index, member: string): void {
    if (index.members.delete(member)) this.#updateUsage(-1, member, 0)
  }

  #updateUsage(sign: 1 | -1, key: string, entry: Entry): void {
    if (!isIndex(entry)) this.size += sign
    const overheadBytes = typeof entry === 'number' ? CLAIM_BYTES : isIndex(entry) ? INDEX_BYTES : ENTRY_BYTES
    this.bytes +=
      sign * (overheadBytes + estimateStringBytes(key) + (isRecord(entry) ? estimateStringBytes(entry.value) : 0))
  }
}

function getShard(shards: Shard[], key: string): Shard {
  let hash = 0
  for (let index = key.length - 1; index >= 0; index -= 3) hash = (hash * 31 + key.charCodeAt(index)) | 0
  shards[hash & (SHARD_COUNT - 1)] ??= new Map()
  return shards[hash & (SHARD_COUNT - 1)] as Shard
}

function isIndex(entry: Entry): entry is Index {
  return typeof entry === 'object' && 'members' in entry
}

function isRecord(entry: Entry): entry is StoredEntry & { value: string } {
  return typeof entry === 'object' && 'value' in entry && typeof entry.value === 'string'
}

function getExpiry(entry: number | StoredEntry): number {
  return typeof entry === 'number' ? entry : entry.expiresAt
}

// One wide character makes V8 use two bytes for every character of the string.
function estimateStringBytes(text: string): number {
  return Buffer.byteLength(text) === text.length ? text.length : 2 * text.length
}

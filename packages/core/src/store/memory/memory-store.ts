import { inspect } from 'node:util'
import { ConfigError } from '@poppy-kit/protocol'
import {
  type ClaimCounterTable,
  claimAndCount,
  ENTRY_BYTES,
  hasCapacity,
  isDeleteOnly,
  isReadOnly,
  matchesExpectedValues,
} from '../shared/rules.ts'
import { Sweeper } from '../shared/sweeper.ts'
import { Watchers } from '../shared/watchers.ts'
import { type Change, type Priority, type Store, StoreFullError } from '../store.ts'
import { HeapGauge } from './heap.ts'
import { MemoryTable } from './memory-table.ts'

/** Options for {@link memoryStore}. */
export interface MemoryStoreOptions {
  /** The maximum total number of records, index members, claims and counters. Defaults to 2 million. */
  maxEntries?: number
}

// The remainder is reserved for the application and for uncollected garbage.
const HEAP_SHARE = 0.5
const SWEEP_WHEN_FULL = 200

/**
 * Keeps state in this process, and loses it at exit. It is full at `maxEntries`, or earlier if heap memory is low.
 *
 * @example
 * const site = createSite({ name: 'Rooms', origin: 'http://localhost:3000', store: memoryStore() })
 */
export function memoryStore({ maxEntries = 2_000_000 }: MemoryStoreOptions = {}): Store {
  if (typeof maxEntries !== 'number' || !(maxEntries >= 1)) {
    throw new ConfigError(
      'invalid_store_option',
      `memoryStore: maxEntries must be a number of at least 1; received ${inspect(maxEntries)}.`,
    )
  }
  const table = new MemoryTable()
  const heap = new HeapGauge()
  const watchers = new Watchers()
  let sweeper: Sweeper | undefined

  function readRecord(key: string, now: number): string | undefined {
    const value = table.get(key, now)?.value
    return typeof value === 'string' ? value : undefined
  }

  function canAccept(priority: Priority | undefined): boolean {
    const storeUtilization = table.bytes / (heap.usableBytes * HEAP_SHARE)
    // A nearly empty store is not the cause of a full heap, so rejecting its calls would not help.
    const heapUtilization = storeUtilization > 0.05 ? heap.getUtilization(table.bytes) : 0
    return hasCapacity(Math.max(table.size / maxEntries, storeUtilization, heapUtilization), priority)
  }

  function ensureCapacity(priority: Priority | undefined): void {
    if (canAccept(priority)) return
    // If this finishes the current pass, continue into the next.
    if (table.sweep(SWEEP_WHEN_FULL)) table.sweep(SWEEP_WHEN_FULL)
    if (canAccept(priority)) return
    sweeper?.requestFullSweep()
    throw new StoreFullError()
  }

  function recordAddition(): void {
    sweeper ??= new Sweeper(sweep)
    sweeper.recordAddition()
  }

  function sweep(limit: number): boolean {
    const finished = table.sweep(limit)
    // The timer would prevent garbage collection of an unreferenced store.
    if (table.size === 0) close()
    return finished
  }

  async function close(): Promise<void> {
    sweeper?.stop()
    sweeper = undefined
  }

  function applyChange(change: Change, now: number): void {
    const expiresAt = now + (change.ttlMs ?? Number.POSITIVE_INFINITY)
    if ('key' in change) {
      if (change.value === undefined) table.delete(change.key)
      else table.set(change.key, { value: change.value, expiresAt })
    } else if (change.ttlMs === 0) table.removeMember(change.index, change.member)
    else table.addMember(change.index, change.member, expiresAt)
    recordAddition()
  }

  const claimCounterTable: ClaimCounterTable = {
    claim(key, ttlMs, now) {
      const isAcquired = table.claim(key, now + ttlMs, now)
      if (isAcquired) recordAddition()
      return isAcquired
    },
    count(key, windowMs, amount, now) {
      let counter = table.get(key, now)
      if (typeof counter?.value !== 'number') {
        counter = { value: 0, expiresAt: now + windowMs }
        table.set(key, counter)
        recordAddition()
      }
      counter.value = (counter.value as number) + amount
      return { count: counter.value, resetAt: counter.expiresAt }
    },
  }

  return {
    capacityBytes: Math.min(heap.usableBytes * HEAP_SHARE, maxEntries * ENTRY_BYTES),
    async get(keys) {
      const now = Date.now()
      return keys.map((key) => readRecord(key, now))
    },
    async write(changes, priority) {
      const now = Date.now()
      if (!matchesExpectedValues(changes, (key) => readRecord(key, now))) return false
      if (!isDeleteOnly(changes)) ensureCapacity(priority)
      for (const change of changes) applyChange(change, now)
      return true
    },
    list: async (index, limit) => table.list(index, limit, Date.now()),
    async admit(request, priority) {
      if (!isReadOnly(request)) ensureCapacity(priority)
      const now = Date.now()
      const values = request.read.map((key) => readRecord(key, now))
      return claimAndCount(claimCounterTable, request, values, now)
    },
    watch: async (channel, listener) => watchers.add(channel, listener),
    notify: async (channel, message) => watchers.emit(channel, message),
    close,
  }
}

import { statSync } from 'node:fs'
import { hasCapacity, PRIORITY_CRITICAL, type Priority, StoreFullError, Sweeper } from '@poppy-kit/core'
import type { Key, RootDatabase } from 'lmdb'
import { preallocateFile } from './disk-reserve.ts'
import { guardExit } from './exit-guard.ts'

/** Accepts encoded entries. Range queries yield only each entry's expiry, which is all that a sweep needs. */
export type Database = RootDatabase<Buffer | number, Key>

export interface DatabaseFile {
  database: Database
  path: string
}

export interface Entry {
  text: string
  expiresAt: number
}

// An entry is its expiry as a double, then its text as UTF-8.
const TEXT_START = 8
// The maximum bytes that a key and LMDB's metadata add to an entry.
const ENTRY_OVERHEAD = 1000
const MEASUREMENT_INTERVAL_MS = 100
const MAX_RESERVE_BYTES = 2 ** 20

export const ENTRY_ENCODER: object = {
  encode: (entry: Buffer): Buffer => entry,
  decode: (entry: Buffer): number => entry.readDoubleLE(0),
}

export function encodeEntry(text: string, expiresAt: number): Buffer {
  const entry = Buffer.allocUnsafe(TEXT_START + Buffer.byteLength(text))
  entry.writeDoubleLE(expiresAt)
  entry.write(text, TEXT_START)
  return entry
}

export function readEntry(database: Database, key: Key, now: number): Entry | undefined {
  const entry = database.getBinaryFast(key)
  if (!entry || entry.length < TEXT_START) return undefined
  const expiresAt = entry.readDoubleLE(0)
  return expiresAt > now ? { text: entry.toString('utf8', TEXT_START, entry.length), expiresAt } : undefined
}

interface Stats {
  pageSize: number
  treeBranchPageCount: number
  treeLeafPageCount: number
  overflowPages: number
  lastPageNumber: number
  lastTxnId: number
}

/** One file of expiring entries, with its size limit and its sweep. */
export class Table {
  readonly #database: Database
  readonly #maxBytes: number
  readonly #path: string
  /** The preallocated space that only revocations and deletions may use. */
  readonly #reserveBytes: number
  readonly #sweeper: Sweeper
  #sweepCursor: Key | undefined
  #lastCommit: Promise<unknown> | undefined
  #diskError: Error | undefined
  #lastTxnId = 0
  #uncommittedBytes = 0
  #bytes = 0
  #addedSinceMeasured = 0
  #measuredAt = Number.NEGATIVE_INFINITY

  constructor({ database, path }: DatabaseFile, maxBytes: number) {
    this.#database = database
    this.#maxBytes = maxBytes
    this.#path = path
    this.#reserveBytes = Math.min(MAX_RESERVE_BYTES, maxBytes / 32)
    this.#sweeper = new Sweeper((limit, maxExpiry) => this.#sweep(limit, maxExpiry), statSync(path).mtimeMs)
  }

  /**
   * Concurrent changes share one commit, and a change that throws rolls back only itself. The writer thread waits for
   * the lock, so a process that is paused while it holds the lock does not block this event loop.
   */
  transact<T>(change: () => T): Promise<T> {
    const committed = this.#database.childTransaction(change)
    // lmdb gives the reason for a failed commit as a second rejected promise.
    this.#lastCommit = committed.catch((error: { commitError?: Promise<never> }) => {
      error.commitError?.catch(() => {})
    })
    void guardExit(this.#lastCommit)
    return committed
  }

  /** Releases LMDB's snapshot, which would hide what other processes have committed since it was taken. */
  refresh(): void {
    this.#database.resetReadTxn()
  }

  get(key: Key, now: number): Entry | undefined {
    return readEntry(this.#database, key, now)
  }

  keys(start: Key, end: Key, limit: number): Key[] {
    return [...this.#database.getKeys({ start, end, limit })]
  }

  put(key: Key, text: string, expiresAt: number): void {
    const entry = encodeEntry(text, expiresAt)
    this.#database.putSync(key, entry)
    this.#addedSinceMeasured += entry.length + ENTRY_OVERHEAD
    this.#sweeper.recordAddition()
  }

  remove(key: Key): void {
    this.#database.removeSync(key)
    if (this.#bytes > this.#maxBytes / 2) this.#measuredAt = Number.NEGATIVE_INFINITY
  }

  /** Returns the error for a call that adds entries, if the file or the disk is full. Call inside a transaction. */
  findCapacityError(priority: Priority | undefined): Error | undefined {
    const isStale = performance.now() - this.#measuredAt > MEASUREMENT_INTERVAL_MS
    if (isStale || this.#addedSinceMeasured > Math.min(this.#maxBytes / 1000, this.#reserveBytes / 8))
      this.#measureUsage()
    if (this.#diskError && priority !== PRIORITY_CRITICAL) {
      const message = `The store cannot extend ${this.#path}: ${this.#diskError.message}.`
      return Object.assign(new StoreFullError(), { message })
    }
    if (hasCapacity(this.#bytes / this.#maxBytes, priority)) return undefined
    this.#sweeper.requestFullSweep()
    return new StoreFullError()
  }

  async close(): Promise<void> {
    await this.#sweeper.stop()
    await this.#lastCommit
    await this.#database.close()
  }

  #measureUsage(): void {
    const stats = this.#database.getStats() as Stats
    this.#bytes = (stats.treeBranchPageCount + stats.treeLeafPageCount + stats.overflowPages) * stats.pageSize
    // `lastPageNumber` does not include the open transaction.
    this.#uncommittedBytes = stats.lastTxnId === this.#lastTxnId ? this.#uncommittedBytes + this.#addedSinceMeasured : 0
    this.#lastTxnId = stats.lastTxnId
    const minBytes = (stats.lastPageNumber + 1) * stats.pageSize + this.#uncommittedBytes + this.#reserveBytes
    this.#diskError = preallocateFile(this.#path, minBytes, stats.pageSize)
    this.#addedSinceMeasured = 0
    this.#measuredAt = performance.now()
  }

  // Scanning in key order needs no expiry index, and removes adjacent entries of one page together.
  async #sweep(limit: number, maxExpiry: number): Promise<boolean> {
    this.refresh()
    const slice = [...this.#database.getRange({ start: this.#sweepCursor, limit: limit + 1 })]
    this.#sweepCursor = slice[limit]?.key
    const expired = slice.filter(({ value }) => (value as number) <= maxExpiry)
    if (expired.length > 0) {
      await this.transact(() => {
        // Another process may have written the key again since.
        for (const { key } of expired) if (!this.get(key, maxExpiry)) this.remove(key)
      })
    }
    return this.#sweepCursor === undefined
  }
}

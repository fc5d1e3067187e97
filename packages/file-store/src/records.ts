import {
  type Change,
  type IndexChange,
  isDeleteOnly,
  matchesExpectedValues,
  type Priority,
  type RecordChange,
} from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'
import { type DatabaseFile, Table } from './table.ts'

const NEVER = Number.POSITIVE_INFINITY

/**
 * Records and indexes, in the flushed file. A record is at `r<key>`. An index member is at
 * `['o', index, expiry, id]`, for ordered listing, and has its expiry at `['m', index, id]`, for lookup.
 */
export class Records {
  readonly table: Table

  constructor(file: DatabaseFile, maxBytes: number) {
    this.table = new Table(file, maxBytes)
  }

  read(key: string, now: number): string | undefined {
    return this.table.get(`r${key}`, now)?.text
  }

  list(index: string, limit: number): string[] {
    const now = Date.now()
    const keys = this.table.keys(['o', index, now + 1], ['o', index, NEVER], limit)
    return keys.flatMap((key) => this.table.get(key, now)?.text ?? [])
  }

  write(changes: readonly Change[], priority: Priority | undefined): Promise<boolean> {
    return this.table.transact(() => {
      const now = Date.now()
      if (!matchesExpectedValues(changes, (key) => this.read(key, now))) return false
      const capacityError = !isDeleteOnly(changes) && this.table.findCapacityError(priority)
      if (capacityError) throw capacityError
      for (const change of changes) {
        if ('key' in change) this.#changeRecord(change, now)
        else this.#changeIndex(change, now)
      }
      return true
    })
  }

  #changeRecord({ key, value, ttlMs = NEVER }: RecordChange, now: number): void {
    if (value === undefined) this.table.remove(`r${key}`)
    else this.table.put(`r${key}`, value, now + ttlMs)
  }

  #changeIndex({ index, member, ttlMs }: IndexChange, now: number): void {
    // A member may be longer than LMDB's maximum key size.
    const id = deriveId(member)
    const listed = this.table.get(['m', index, id], 0)
    if (listed) this.table.remove(['o', index, listed.expiresAt, id])
    if (ttlMs === 0) {
      this.table.remove(['m', index, id])
      return
    }
    const expiresAt = Math.min(now + ttlMs, Number.MAX_SAFE_INTEGER)
    this.table.put(['m', index, id], '', expiresAt)
    this.table.put(['o', index, expiresAt, id], member, expiresAt)
  }
}

import { ConfigError } from '@poppy-kit/protocol'
import { CONFLICT, retryOnConflict } from '../util/async.ts'
import type { Storage } from './storage.ts'
import { type Change, PRIORITY_CRITICAL, type Priority, type RecordChange } from './store.ts'

/** Every stored value starts with its format version. */
const FORMAT = 'v1:'
const MAX_ATTEMPTS = 50

/** The change that {@link Table.update} applies to a record. */
export interface Update<T> {
  /** `undefined` deletes the record. */
  value: T | undefined
  /** The record's new time to live. Without it the record does not expire. */
  ttlMs?: number
  /** Other changes in the record's group, applied atomically with this one. */
  also?: readonly Change[]
}

/** JSON records of one kind. A record without `ttlMs` stays until it is deleted. */
export class Table<T> {
  readonly #storage: Storage
  readonly #name: string

  constructor(storage: Storage, name: string) {
    this.#storage = storage
    this.#name = name
  }

  key(id: string): string {
    return this.#storage.key(this.#name, id)
  }

  decode(stored: string | undefined): T | undefined {
    if (stored === undefined) return undefined
    if (stored.startsWith(FORMAT)) return JSON.parse(stored.slice(FORMAT.length))
    throw new ConfigError(
      'record_format',
      `A stored ${this.#name} record does not have the expected format prefix "${FORMAT}", so a newer release wrote it. Upgrade poppy-kit.`,
    )
  }

  /** Builds a change that can be written atomically with others of its group. */
  change(id: string, value: T | undefined, ttlMs?: number): RecordChange {
    const key = this.key(id)
    if (value === undefined) return { key, value: undefined }
    return {
      key,
      value: encodeRecord(value),
      ttlMs: ttlMs === undefined ? ttlMs : Math.max(1, Math.ceil(ttlMs)),
    }
  }

  async get(id: string): Promise<T | undefined> {
    return (await this.getMany([id]))[0]
  }

  async getMany(ids: readonly string[]): Promise<(T | undefined)[]> {
    if (ids.length === 0) return []
    return (await this.#storage.get(ids.map((id) => this.key(id)))).map((stored) => this.decode(stored))
  }

  async put(id: string, value: T, ttlMs: number, priority?: Priority): Promise<void> {
    await this.#storage.write([this.change(id, value, ttlMs)], priority)
  }

  /** Writes the record only if it is absent, and returns whether it was written. */
  add(id: string, value: T, ttlMs: number, priority?: Priority): Promise<boolean> {
    return this.#storage.write([{ ...this.change(id, value, ttlMs), expect: null }], priority)
  }

  async delete(id: string, priority?: Priority): Promise<void> {
    await this.#storage.write([this.change(id, undefined)], priority)
  }

  /** Reads and deletes atomically: at most one caller receives the record. */
  async take(id: string): Promise<T | undefined> {
    let taken: T | undefined
    await this.update(id, (current) => {
      taken = current
      return current === undefined ? undefined : { value: undefined }
    })
    return taken
  }

  /**
   * Changes a record by compare-and-swap, and returns its resulting value. `computeUpdate` runs again after each
   * conflict, so it must have no side effects. It returns `undefined` to leave the record unchanged, and may throw.
   * `cachedValue` replaces the first read: if it is stale, the write conflicts and the next attempt reads the record.
   */
  update(
    id: string,
    computeUpdate: (current: T | undefined) => Update<T> | undefined,
    priority?: Priority,
    cachedValue?: T,
  ): Promise<T | undefined> {
    return retryOnConflict<T | undefined>(MAX_ATTEMPTS, async (attemptIndex) => {
      const assumed = attemptIndex === 0 ? cachedValue : undefined
      const [stored] = assumed ? [encodeRecord(assumed)] : await this.#storage.get([this.key(id)])
      const current = assumed ?? this.decode(stored)
      const update = computeUpdate(current)
      if (!update) {
        if (priority === PRIORITY_CRITICAL) await this.#storage.confirmWrites(this.key(id))
        return current
      }
      const change = { ...this.change(id, update.value, update.ttlMs), expect: stored ?? null }
      return (await this.#storage.write([change, ...(update.also ?? [])], priority)) ? update.value : CONFLICT
    })
  }
}

function encodeRecord(value: unknown): string {
  return FORMAT + JSON.stringify(value)
}

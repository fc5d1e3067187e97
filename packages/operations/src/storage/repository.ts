import type { Caller, CONFLICT, Priority, Table } from '@poppy-kit/core'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import type { OperationService } from '../service.ts'
import { createAccountRecordKind } from './account-records.ts'
import { hasExpired, isPending, type OperationRecord } from './record.ts'

const OPERATION_ID_PATTERN = /^op_([\w-]{22})([\w-]{22})$/
/** How long an operation that never started stays readable after its expiry. */
const UNSTARTED_RETENTION_MS = 3_600_000
/** An index entry requires a TTL. */
const INDEFINITE_MS = 10 * 365 * 24 * 3_600_000
/** The limit of `retryOnConflict` for every change of an operation. */
export const MAX_ATTEMPTS = 10

/** The result of a compare-and-swap attempt: `CONFLICT` if another request changed the record after it was read. */
export type Attempt<T> = Promise<T | typeof CONFLICT>

/** The stored operations. A user's records share a store group with the index of that user's open operations. */
export class OperationRepository {
  readonly #service: OperationService
  readonly #table: Table<OperationRecord>
  readonly #startedIndexKey: string

  constructor(service: OperationService) {
    this.#service = service
    this.#table = service.site.storage.table('operation')
    this.#startedIndexKey = service.site.storage.key('operations-started', 'all')
    service.site.accountIndex.register(this.#table, createAccountRecordKind(service))
  }

  createId(caller: Caller): string {
    return `op_${getUserKey(caller)}${randomId()}`
  }

  async get(id: string): Promise<OperationRecord | undefined> {
    return OPERATION_ID_PATTERN.test(id) ? this.#table.get(toStoreId(id)) : undefined
  }

  /** The ids of a user's operations that are unexpired or running. */
  listOpenIds(caller: Caller): Promise<string[]> {
    // Concurrent requests can take a user slightly over the limit.
    return this.#service.site.storage.list(
      this.#getOpenIndexKey(getUserKey(caller)),
      2 * this.#service.settings.openOperationsPerUser,
    )
  }

  async listOpen(caller: Caller): Promise<OperationRecord[]> {
    const records = await this.#table.getMany((await this.listOpenIds(caller)).map(toStoreId))
    // An operation may have ended since the index was read.
    const isOpen = (record: OperationRecord): boolean =>
      record.state === 'in_progress' || (isPending(record) && !hasExpired(record))
    return records.filter((record) => record !== undefined).filter(isOpen)
  }

  /** Writes `next` durably, only if the stored record equals `current`. Every state change uses this method. */
  compareAndSwap(current: OperationRecord | undefined, next: OperationRecord, priority?: Priority): Promise<boolean> {
    const id = toStoreId(next.id)
    const { recordTtlMs, indexTtlMs } = this.#getTtls(next)
    const change = {
      ...this.#table.change(id, next, recordTtlMs),
      expect: this.#table.change(id, current).value ?? null,
    }
    const indexChange = {
      index: this.#getOpenIndexKey(id.slice(0, id.indexOf('.'))),
      member: next.id,
      ttlMs: indexTtlMs,
    }
    return this.#service.site.storage.write([change, indexChange], priority)
  }

  /** Deletes the record, only if the stored record equals `current`. */
  compareAndDelete(current: OperationRecord): Promise<boolean> {
    const id = toStoreId(current.id)
    return this.#service.site.storage.write([
      { ...this.#table.change(id, undefined), expect: this.#table.change(id, current).value },
      { index: this.#getOpenIndexKey(id.slice(0, id.indexOf('.'))), member: current.id, ttlMs: 0 },
    ])
  }

  /** The ids of operations that may be in progress in any process, least recently marked first. */
  listStartedIds(limit: number): Promise<string[]> {
    return this.#service.site.storage.list(this.#startedIndexKey, limit)
  }

  async markStarted(id: string, priority?: Priority): Promise<void> {
    await this.#service.site.storage.write(
      [{ index: this.#startedIndexKey, member: id, ttlMs: INDEFINITE_MS }],
      priority,
    )
  }

  async unmarkStarted(id: string): Promise<void> {
    await this.#service.site.storage.write([{ index: this.#startedIndexKey, member: id, ttlMs: 0 }])
  }

  #getTtls(record: OperationRecord): { recordTtlMs: number | undefined; indexTtlMs: number } {
    if (record.state === 'in_progress') return { recordTtlMs: undefined, indexTtlMs: INDEFINITE_MS }
    const remainingMs = Math.max(0, record.revision.expiresAt - Date.now())
    if (isPending(record)) return { recordTtlMs: remainingMs + UNSTARTED_RETENTION_MS, indexTtlMs: remainingMs }
    // Operations 3 §7: an outcome is retained at least until the approved revision expires.
    return {
      recordTtlMs: record.approval
        ? Math.max(remainingMs, this.#service.settings.keepSeconds * 1000)
        : UNSTARTED_RETENTION_MS,
      indexTtlMs: 0,
    }
  }

  #getOpenIndexKey(userKey: string): string {
    return this.#service.site.storage.key('operations-of', userKey)
  }
}

function getUserKey({ agent, userId, sessionId }: Caller): string {
  return deriveId('operations', agent.id, userId ?? sessionId)
}

function toStoreId(id: string): string {
  return id.replace(OPERATION_ID_PATTERN, '$1.$2')
}

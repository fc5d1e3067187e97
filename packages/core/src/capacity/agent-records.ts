import { LRUCache } from 'lru-cache'
import type { Storage } from '../store/storage.ts'
import { PRIORITY_HIGH } from '../store/store.ts'
import { runInBackground } from '../util/async.ts'
import type { Consumer } from './shares.ts'

/** The number of keys in one index member. */
const BATCH_SIZE = 16
const LIST_LIMIT = 100
const MAX_BUFFERED_AGENTS = 1000

type TrackedRecord = [key: string, expiresAt: number]

/**
 * Indexes the records that each agent stores anonymously, so that `revokeAgent` can delete them. Keys are indexed in
 * batches, off the request path. The records of a batch that another process has not yet written expire by their TTL.
 */
export class AgentRecords {
  /**
   * Set by a middleware whose records have dependent records. Returns the keys to delete for a tracked record, or
   * `undefined` if the record is not that middleware's.
   */
  listDependentKeys: ((key: string, value: string) => string[] | undefined) | undefined
  readonly #storage: Storage
  readonly #batches = new LRUCache<string, TrackedRecord[]>({ max: MAX_BUFFERED_AGENTS })

  constructor(storage: Storage) {
    this.#storage = storage
  }

  /** Tracks a record, if `consumer` is anonymous. */
  add({ capacityClass, agentKey }: Consumer, key: string, expiresAt: number): void {
    if (capacityClass !== 'anonymous' || !agentKey) return
    const batch = this.#batches.get(agentKey) ?? []
    batch.push([key, expiresAt])
    this.#batches.set(agentKey, batch)
    if (batch.length < BATCH_SIZE) return
    this.#batches.delete(agentKey)
    const ttlMs = Math.max(1, ...batch.map(([, time]) => time - Date.now()))
    const change = { index: this.#getIndexKey(agentKey), member: JSON.stringify(batch), ttlMs }
    runInBackground(this.#storage.write([change], PRIORITY_HIGH))
  }

  /** Deletes an agent's tracked records, and yields each deleted value. */
  async *deleteAll(agentKey: string): AsyncGenerator<{ value: string | undefined; expiresAt: number }> {
    const buffered = this.#batches.get(agentKey) ?? []
    this.#batches.delete(agentKey)
    yield* await this.#deleteBatch(buffered)
    const index = this.#getIndexKey(agentKey)
    let members: string[]
    do {
      members = await this.#storage.list(index, LIST_LIMIT)
      for (const member of members) {
        yield* await this.#deleteBatch(JSON.parse(member))
        await this.#storage.write([{ index, member, ttlMs: 0 }])
      }
    } while (members.length === LIST_LIMIT)
  }

  async #deleteBatch(batch: TrackedRecord[]): Promise<{ value: string | undefined; expiresAt: number }[]> {
    const deletions = batch.map(async ([trackedKey, expiresAt]) => {
      const [trackedValue] = await this.#storage.get([trackedKey])
      if (trackedValue === undefined) return []
      const keys = this.listDependentKeys?.(trackedKey, trackedValue) ?? [trackedKey]
      if (keys.length === 0) return []
      const values = await this.#storage.get(keys)
      await this.#storage.write(keys.map((key) => ({ key, value: undefined })))
      return values.map((value) => ({ value, expiresAt }))
    })
    return (await Promise.all(deletions)).flat()
  }

  #getIndexKey(agentKey: string): string {
    return this.#storage.key('agent-records', agentKey)
  }
}

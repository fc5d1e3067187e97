import { Batcher } from '@poppy-kit/core'
import type { Connection } from './connection.ts'
import type { Driver } from './drivers/driver.ts'
import type { Operation } from './operations.ts'

/** Sends the operations of one event loop iteration as one command per slot. Outside a Cluster there is only one slot. */
export class SlotRouter {
  readonly #connection: Connection
  readonly #sharded: boolean
  readonly #keyPrefix: string
  readonly #batchers = new Map<string, Batcher<Operation, unknown[]>>()

  constructor(driver: Driver, connection: Connection) {
    this.#connection = connection
    this.#sharded = driver.isCluster
    this.#keyPrefix = driver.keyPrefix
  }

  /** Keys with the same result may be used in one operation. */
  getSlot(key: string): string {
    return this.#sharded ? getHashTag(this.#keyPrefix + key) : ''
  }

  run(operation: Operation): Promise<unknown[]> {
    const slot = this.getSlot(operation.keys[0] as string)
    const batcher = this.#batchers.getOrInsertComputed(
      slot,
      () =>
        new Batcher((operations) => {
          this.#batchers.delete(slot)
          return this.#connection.run(operations)
        }),
    )
    return batcher.add(operation)
  }

  /** Groups `items` by slot, queries the groups in parallel, and returns the results in the order of `items`. */
  async mapBySlot<Item, Result>(
    items: readonly Item[],
    getKey: (item: Item) => string,
    query: (part: readonly Item[]) => Promise<Result[]>,
  ): Promise<Result[]> {
    if (items.length === 0) return []
    if (!this.#sharded) return query(items)
    const indexesBySlot = Map.groupBy(items.keys(), (index) => this.getSlot(getKey(items[index] as Item)))
    const results: Result[] = []
    await Promise.all(
      [...indexesBySlot.values()].map(async (indexes) => {
        const slotResults = await query(indexes.map((index) => items[index] as Item))
        for (const [n, index] of indexes.entries()) results[index] = slotResults[n] as Result
      }),
    )
    return results
  }
}

/** The part of a key that Redis Cluster hashes. */
function getHashTag(key: string): string {
  const open = key.indexOf('{')
  const close = key.indexOf('}', open + 1)
  return open >= 0 && close > open + 1 ? key.slice(open + 1, close) : key
}

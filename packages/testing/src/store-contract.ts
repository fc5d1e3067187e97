import { randomUUID } from 'node:crypto'
import type { Store } from '@poppy-kit/core'
import { admitCases } from './store-contract-admit.ts'
import { recordCases } from './store-contract-records.ts'
import { watchCases } from './store-contract-watch.ts'

/** One test case of {@link storeContract}. */
export interface StoreContractCase {
  /** The test name. */
  name: string
  /** Rejects with an `AssertionError` if the store violates the contract. */
  run(): Promise<void>
}

/**
 * The contract of `Store`, as test cases for any test runner. Each case calls `open` twice, for two handles
 * on the same data as two processes would hold, and closes both. Cases use fresh keys and may run at the same time.
 *
 * @example
 * for (const { name, run } of storeContract(() => postgresStore(pool))) test(name, run)
 */
export function storeContract(open: () => Store | Promise<Store>): StoreContractCase[] {
  return Object.entries({ ...recordCases, ...admitCases, ...watchCases }).map(([name, check]) => ({
    name,
    async run() {
      const id = randomUUID()
      const key = (label: string, group = 'a'): string => `contract:{${id}${group}}:${label}`
      const store = await open()
      let other: Store | undefined
      try {
        other = await open()
        await check({ store, other, key })
      } finally {
        await Promise.all([store.close(), other?.close()])
      }
    },
  }))
}

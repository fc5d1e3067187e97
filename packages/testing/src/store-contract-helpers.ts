import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '@poppy-kit/core'

export interface ContractContext {
  store: Store
  /** A second handle on the same data. */
  other: Store
  /** A key that no other case uses. */
  key(label: string, group?: string): string
}

export type ContractCases = Record<string, (context: ContractContext) => Promise<void>>

export const LONG_TTL_MS = 120_000
export const SHORT_TTL_MS = 100

/** A database has its own clock, so expiry is tested in real time. */
export function waitForShortExpiry(): Promise<void> {
  return sleep(SHORT_TTL_MS + 50)
}

/** Starts `callCount` concurrent calls, alternating between the two handles. */
export function runConcurrently<T>(
  { store, other }: ContractContext,
  callCount: number,
  call: (store: Store, callIndex: number) => Promise<T>,
): Promise<T[]> {
  return Promise.all(
    Array.from({ length: callCount }, (_, callIndex) => call(callIndex % 2 ? other : store, callIndex)),
  )
}

export async function waitUntil(condition: () => boolean, label: string): Promise<void> {
  const deadline = performance.now() + 10_000
  while (!condition()) {
    assert.ok(performance.now() < deadline, `Timed out waiting for ${label}.`)
    await sleep(5)
  }
}

/** Compares by content alone: under Jest, arrays made outside the test's realm have another prototype. */
export function assertSameContent(actual: unknown, expected: unknown): void {
  assert.deepEqual(structuredClone(actual), structuredClone(expected))
}

import {
  type Admission,
  type AdmitRequest,
  type Change,
  PRIORITY_CRITICAL,
  type Priority,
  type Tally,
} from '../store.ts'

/** The approximate size of a key and a store's own data for one entry. */
export const ENTRY_BYTES = 256

/** Whether a store at `utilization` (1 is its capacity) accepts a call that adds entries. */
export function hasCapacity(utilization: number, priority: Priority | undefined): boolean {
  return priority === PRIORITY_CRITICAL || utilization < (priority ? 1 : 0.9)
}

export function isDeleteOnly(changes: readonly Change[]): boolean {
  return changes.every((change) => ('key' in change ? change.value === undefined : change.ttlMs === 0))
}

export function isReadOnly({ claims, counts }: AdmitRequest): boolean {
  return claims.length === 0 && counts.length === 0
}

export function matchesExpectedValues(changes: readonly Change[], read: (key: string) => string | undefined): boolean {
  return changes.every(
    (change) => !('key' in change) || change.expect === undefined || change.expect === (read(change.key) ?? null),
  )
}

/** The claims and counters of a store that can access them synchronously. */
export interface ClaimCounterTable {
  /** Acquires `key`. Returns `false` if it is already claimed. */
  claim(key: string, ttlMs: number, now: number): boolean
  /** Adds `amount` to the counter at `key`, and returns its state. */
  count(key: string, windowMs: number, amount: number, now: number): Tally
}

export function claimAndCount(
  claimCounterTable: ClaimCounterTable,
  { claims, counts }: AdmitRequest,
  values: Admission['values'],
  now: number,
): Admission {
  const lostClaim = claims.findIndex(({ key, ttlMs }) => !claimCounterTable.claim(key, ttlMs, now))
  if (lostClaim >= 0) return { values, lostClaim, tallies: [] }
  const tallies = counts.map(({ key, windowMs, amount = 1 }) => claimCounterTable.count(key, windowMs, amount, now))
  return { values, lostClaim: undefined, tallies }
}

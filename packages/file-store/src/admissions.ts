import {
  type Admission,
  type AdmitRequest,
  type ClaimCounterTable,
  claimAndCount,
  type Priority,
  type Tally,
} from '@poppy-kit/core'
import type { Records } from './records.ts'
import type { Table } from './table.ts'

export type AdmitCall = [AdmitRequest, Priority | undefined]

/**
 * Runs a batch of `admit` calls inside a transaction on `replay`. All see one snapshot of the records, so a record or
 * counter that they share is read once and written once. A claim is at `c<key>`, and a counter at `t<key>`.
 */
export function admitAll(records: Records, replay: Table, calls: readonly AdmitCall[]): (Admission | Error)[] {
  const now = Date.now()
  const values = new Map<string, string | undefined>()
  const tallies = new Map<string, Tally>()

  function read(key: string): string | undefined {
    if (!values.has(key)) values.set(key, records.read(key, now))
    return values.get(key)
  }

  function readCounter(key: string, windowMs: number): Tally {
    const entry = replay.get(`t${key}`, now)
    return { count: Number(entry?.text ?? 0), resetAt: entry?.expiresAt ?? now + windowMs }
  }

  const claimCounterTable: ClaimCounterTable = {
    claim(key, ttlMs) {
      if (replay.get(`c${key}`, now)) return false
      replay.put(`c${key}`, '', now + ttlMs)
      return true
    },
    count(key, windowMs, amount) {
      const { count, resetAt } = tallies.get(key) ?? readCounter(key, windowMs)
      const tally = { count: count + amount, resetAt }
      tallies.set(key, tally)
      return tally
    },
  }

  records.table.refresh()
  const admissions = calls.map(
    ([request, priority]) =>
      replay.findCapacityError(priority) ?? claimAndCount(claimCounterTable, request, request.read.map(read), now),
  )
  for (const [key, { count, resetAt }] of tallies) replay.put(`t${key}`, String(count), resetAt)
  return admissions
}

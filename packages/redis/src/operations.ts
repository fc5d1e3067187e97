import { type Change, type Claim, type Count, isDeleteOnly, PRIORITY_CRITICAL, type Priority } from '@poppy-kit/core'

/** One call of a function in the script. Its keys share a slot. */
export interface Operation {
  /** The name of the Lua function. */
  name: 'get' | 'list' | 'admit' | 'write' | 'publish'
  /** The keys that the function accesses. */
  keys: readonly string[]
  /** Sent as separate arguments, since Redis's JSON parser is slow on long strings. */
  texts: readonly string[]
  /** Whether the operation is rejected when Redis has reached `maxmemory`. */
  needsCapacity: boolean
  /** The function's remaining arguments, sent as JSON. */
  parameters: unknown[]
}

export function createGetOperation(keys: readonly string[]): Operation {
  return { name: 'get', keys, texts: [], needsCapacity: false, parameters: [] }
}

export function createListOperation(index: string, limit: number): Operation {
  return { name: 'list', keys: [index], texts: [], needsCapacity: false, parameters: [clampInteger(limit)] }
}

export function createAdmitOperation(
  claims: readonly Claim[],
  counts: readonly Count[],
  priority?: Priority,
): Operation {
  const keys = claims.map(({ key }) => key)
  const amountsAndWindows: number[] = []
  for (const { key, amount = 1, windowMs } of counts) {
    keys.push(key)
    amountsAndWindows.push(amount, clampInteger(windowMs))
  }
  const parameters = [claims.map(({ ttlMs }) => clampInteger(ttlMs)), amountsAndWindows]
  return { name: 'admit', keys, texts: [], needsCapacity: priority !== PRIORITY_CRITICAL, parameters }
}

export function createWriteOperation(changes: readonly Change[], priority?: Priority): Operation {
  return {
    name: 'write',
    keys: changes.map((change) => ('key' in change ? change.key : change.index)),
    texts: changes.flatMap((change) =>
      'key' in change ? [change.value ?? '', change.expect ?? ''] : [change.member, ''],
    ),
    needsCapacity: priority !== PRIORITY_CRITICAL && !isDeleteOnly(changes),
    parameters: [changes.map(encodeChange)],
  }
}

export function createPublishOperation(prefix: string, channel: string, message: string): Operation {
  // The key is never stored. It sends all of a channel's messages through one node, which keeps them in order.
  // Redis hashes the first {group}, so the one added here counts only for a channel that has none.
  return {
    name: 'publish',
    keys: [`${channel}{channel}`],
    texts: [prefix + channel, message],
    needsCapacity: false,
    parameters: [],
  }
}

function encodeChange(change: Change): [kind: string, ttlMs: number, expects: string] {
  const ttlMs = clampInteger(change.ttlMs ?? 0)
  if (!('key' in change)) return ['member', ttlMs, 'anything']
  const expects = change.expect === undefined ? 'anything' : change.expect === null ? 'nothing' : 'text'
  return [change.value === undefined ? 'delete' : 'set', ttlMs, expects]
}

// Redis does not roll back a script that fails on an invalid integer, so clamp it beforehand.
function clampInteger(number: number): number {
  return Math.min(Math.ceil(number), 1e13)
}

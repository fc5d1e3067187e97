/**
 * The storage backend for a site's state. Every call is atomic, including across processes that share the store.
 *
 * Keys are ASCII, at most 400 characters, and contain one `{group}`. Every key in one `write` has the same group, so a
 * sharded store can shard by it. No entry is visible after its `ttlMs`.
 */
export interface Store {
  /** The values of `keys`, in order, with `undefined` for those that are absent. */
  get(keys: readonly string[]): Promise<(string | undefined)[]>
  /**
   * Applies all the changes and returns `true`. If any `expect` does not match, applies none and returns `false`.
   * The changes are durable before the promise resolves.
   */
  write(changes: readonly Change[], priority?: Priority): Promise<boolean>
  /** Returns up to `limit` members of an index, in ascending order of expiry. */
  list(index: string, limit: number): Promise<string[]>
  /** Checks one request in one call: reads records, acquires claims, then increments counters if no claim conflicted. */
  admit(request: AdmitRequest, priority?: Priority): Promise<Admission>
  /** Subscribes `listener` to messages from any process. Resolves with an unsubscribe function once the subscription is active. */
  watch(channel: string, listener: (message: string) => void): Promise<() => void>
  /** Publishes `message` to the current subscribers of `channel`. Delivery is best effort. */
  notify(channel: string, message: string): Promise<void>
  /** Finishes pending writes and releases what the store itself opened. */
  close(): Promise<void>
  /** The store's size, which callers share. Without it, `limits.storeBytes` applies. */
  readonly capacityBytes?: number
  /** Called by `createSite`, before any other method, for a store whose requirements are stricter in production. */
  attach?(site: { isDevelopment: boolean }): void
  /** Called by `site.ready()`. Rejects with a `ConfigError` if the store is misconfigured. */
  check?(): Promise<void>
}

/** One change in a call to {@link Store.write}. */
export type Change = RecordChange | IndexChange

/** Sets or deletes a record. */
export interface RecordChange {
  /** The record's key. */
  key: string
  /** `undefined` deletes the record. */
  value: string | undefined
  /** The time to live, as a positive integer. Without it the record stays until it is deleted. */
  ttlMs?: number
  /** The value that the record must have now, or `null` if it must be absent. */
  expect?: string | null
}

/** Adds, renews or removes a member of an index. */
export interface IndexChange {
  /** The index's key. */
  index: string
  /** The member, which may be any string. */
  member: string
  /** How long the member stays listed. `0` removes it. */
  ttlMs: number
}

/** The argument of {@link Store.admit}. */
export interface AdmitRequest {
  /** Records to read, as by `get`. */
  read: readonly string[]
  /** Acquired in order until one conflicts. Exactly one caller acquires each, and it is never evicted before it expires. */
  claims: readonly Claim[]
  /** The counters to increment if no claim conflicts. */
  counts: readonly Count[]
}

/** A single-use key, such as the `jti` of a proof. */
export interface Claim {
  /** The claim's key. */
  key: string
  /** How long other claims of `key` conflict with this one. */
  ttlMs: number
}

/** An increment of a fixed-window counter. The window starts with the first increment. */
export interface Count {
  /** The counter's key. */
  key: string
  /** The window's length. Ignored if a window is already open. */
  windowMs: number
  /** The increment, which may be zero or negative. Defaults to 1. */
  amount?: number
}

/** The result of {@link Store.admit}. */
export interface Admission {
  /** The values of the `read` keys, in order. */
  values: (string | undefined)[]
  /** The index in `claims` of the conflicting claim, if any. */
  lostClaim: number | undefined
  /** The state of each counter in `counts`. Empty if a claim conflicted. */
  tallies: Tally[]
}

/** The state of a counter after an increment. */
export interface Tally {
  /** The sum of the increments in the current window. */
  count: number
  /** When the window closes, in milliseconds since the epoch. */
  resetAt: number
}

/**
 * How much of a store's capacity a call may use: 90% without a priority, 100% with `vetted`. A call with
 * `revocation`, or one that only deletes, is always accepted.
 */
export type Priority = 'vetted' | 'revocation'

/** May use the last 10% of the store's capacity. */
export const PRIORITY_HIGH = 'vetted'
/** Accepted even when the store is full. */
export const PRIORITY_CRITICAL = 'revocation'

/** Thrown by a store that has no capacity for a call. The call changed nothing. */
export class StoreFullError extends Error {
  override readonly name: string = 'StoreFullError'

  constructor() {
    super('The store is full.')
  }
}

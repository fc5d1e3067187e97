import { LRUCache } from 'lru-cache'
import { deriveAccountKey } from '../auth/grants.ts'
import type { SiteContext } from '../site/site-context.ts'
import { type Change, PRIORITY_CRITICAL, type Priority, type RecordChange } from '../store/store.ts'
import type { Table } from '../store/table.ts'
import { CONFLICT, retryOnConflict } from '../util/async.ts'
import type { AccountExport } from './account-export.ts'

const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS
const MAX_LISTED = 2 ** 31 - 1
const MAX_CACHED_KEYS = 10_000
const MAX_ATTEMPTS = 50
/** Longer than any request that was authenticated before an erasure. */
const ERASURE_TTL_MS = DAY_MS
/** Listed in place of a key, so that a process without the activity log knows that the account has events. */
export const ACTIVITY_LOG_KEY = 'activity-log'

/** How the records of one table belong to accounts. */
export interface AccountRecordKind<T> {
  /** Returns the record's account, or the id of a grant of that account. */
  getOwner(record: T): { account?: string; grantId?: string }
  /** Whether a record can be written while its account has no grant. Otherwise that identifies a late write. */
  precedesGrant?: boolean
  /** The minimum TTL of an index member. A record without a TTL must be written again within this time. */
  getMinTtlMs?(): number
  /** Adds the record's content, without credentials, to `result`. */
  exportRecord?(record: T, result: AccountExport): unknown
  /** Replaces the default deletion. Returns `false` if the stored record no longer equals `record`. */
  eraseRecord?(record: T): Promise<boolean>
}

export interface RegisteredKind extends AccountRecordKind<unknown> {
  /** Returns the decoded record and the key of its account, if it has one. */
  decode(stored: string | null | undefined): { record: unknown; accountKey: string } | undefined
}

interface OwnedChange {
  change: RecordChange
  kind: RegisteredKind
  accountKey: string
  /** Whether it is conditional on a record of the same account, so that an erasure makes it conflict. */
  isUpdate: boolean
}

/**
 * Indexes records by account. A member is added before its record is written, so a crash leaves no unlisted record. A
 * writer then looks for an erasure, so either the erasure lists the record or the writer erases it.
 */
export class AccountIndex {
  readonly #site: SiteContext
  /** By the part of a table's keys that precedes the group. */
  readonly #kinds = new Map<string, RegisteredKind>()
  /** By account key: set for `ERASURE_TTL_MS` after an erasure. */
  readonly #erasures: Table<true>
  /** By record key: when the latest member that this process added expires. */
  readonly #memberExpiries = new LRUCache<string, number>({ max: MAX_CACHED_KEYS })

  constructor(site: SiteContext) {
    this.#site = site
    this.#erasures = site.storage.table('account-erased')
  }

  /** Every table whose records hold an account's content must be registered. */
  register<T>(table: Table<T>, kind: AccountRecordKind<T>): void {
    const decode: RegisteredKind['decode'] = (stored) => {
      const record = table.decode(stored ?? undefined)
      const { account, grantId } = record === undefined ? {} : kind.getOwner(record)
      const accountKey = account === undefined ? grantId?.split('.')[0] : deriveAccountKey(account)
      return accountKey ? { record, accountKey } : undefined
    }
    this.#kinds.set(getTablePrefix(table.key('id')), { ...(kind as AccountRecordKind<unknown>), decode })
  }

  findKind(key: string): RegisteredKind | undefined {
    return this.#kinds.get(getTablePrefix(key))
  }

  /** Calls `write`, which applies `changes`, and indexes those of them that belong to an account. */
  trackWrite(
    changes: readonly Change[],
    priority: Priority | undefined,
    write: () => Promise<boolean>,
  ): Promise<boolean> {
    const ownedChanges = changes.flatMap((change) => this.#toOwnedChange(change) ?? [])
    return ownedChanges.length === 0 ? write() : this.#writeOwned(ownedChanges, priority, write)
  }

  /** Maps each listed key to its index members. A listed record may have expired or changed its account. */
  async listKeys(accountKey: string): Promise<Map<string, string[]>> {
    const members = await this.#site.storage.list(this.#getIndexKey(accountKey), MAX_LISTED)
    return Map.groupBy(members, (member) => member.slice(member.indexOf(' ') + 1))
  }

  async removeMembers(accountKey: string, members: readonly string[]): Promise<void> {
    const index = this.#getIndexKey(accountKey)
    await this.#site.storage.write(members.map((member) => ({ index, member, ttlMs: 0 })))
  }

  /** Makes every process discard the account's late writes, until the account has a grant again. */
  markErased(accountKey: string): Promise<void> {
    return this.#erasures.put(accountKey, true, ERASURE_TTL_MS, PRIORITY_CRITICAL)
  }

  /** Erases the record at `key`, if it belongs to the account. */
  async eraseRecord(accountKey: string, key: string, kind: RegisteredKind): Promise<void> {
    const { storage } = this.#site
    await retryOnConflict(MAX_ATTEMPTS, async () => {
      const [stored] = await storage.get([key])
      const owned = kind.decode(stored)
      if (owned?.accountKey !== accountKey) return true
      const erasing = kind.eraseRecord?.(owned.record) ?? storage.write([{ key, value: undefined, expect: stored }])
      return (await erasing) || CONFLICT
    })
  }

  #toOwnedChange(change: Change): OwnedChange | undefined {
    if (!('key' in change)) return undefined
    const kind = this.findKind(change.key)
    const accountKey = kind?.decode(change.value)?.accountKey
    if (!kind || !accountKey) return undefined
    return { change, kind, accountKey, isUpdate: kind.decode(change.expect)?.accountKey === accountKey }
  }

  async #writeOwned(
    ownedChanges: OwnedChange[],
    priority: Priority | undefined,
    write: () => Promise<boolean>,
  ): Promise<boolean> {
    for (const owned of ownedChanges) await this.#addMember(owned, priority)
    if (!(await write())) return false
    for (const { change, kind, accountKey, isUpdate } of ownedChanges) {
      if (isUpdate || kind.precedesGrant || !(await this.#erasures.get(accountKey))) continue
      if (!(await this.#site.grants.hasGrants(accountKey))) await this.eraseRecord(accountKey, change.key, kind)
    }
    return true
  }

  async #addMember({ change, kind, accountKey, isUpdate }: OwnedChange, priority: Priority | undefined): Promise<void> {
    const ttlMs = Math.max(change.ttlMs ?? 0, kind.getMinTtlMs?.() ?? 0)
    if (isUpdate && (this.#memberExpiries.get(change.key) ?? 0) > Date.now() + ttlMs) return
    const expiresAt = getMemberExpiry(ttlMs)
    const expiries = new Map([[change.key, expiresAt]])
    const { activityRetentionDays } = this.#site.hooks
    if (activityRetentionDays) expiries.set(ACTIVITY_LOG_KEY, getMemberExpiry(activityRetentionDays * DAY_MS))
    // A member contains its expiry, so a write with a shorter TTL cannot shorten an existing member's.
    const index = this.#getIndexKey(accountKey)
    const changes = [...expiries].map(([key, time]) => ({ index, member: `${time} ${key}`, ttlMs: time - Date.now() }))
    await this.#site.storage.write(changes, priority)
    this.#memberExpiries.set(change.key, expiresAt)
  }

  #getIndexKey(accountKey: string): string {
    return this.#site.storage.key('account-records', accountKey)
  }
}

function getTablePrefix(key: string): string {
  return key.slice(0, key.indexOf('{'))
}

/** Rounds up by one to two steps, so that most updates of a record need no new member. */
function getMemberExpiry(ttlMs: number): number {
  const stepMs = ttlMs > DAY_MS ? DAY_MS : HOUR_MS
  return (Math.floor((Date.now() + ttlMs) / stepMs) + 2) * stepMs
}

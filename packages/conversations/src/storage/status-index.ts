import type { SiteContext } from '@poppy-kit/core'
import { type CapacityClass, type Change, type Consumer, PRIORITY_HIGH, SlotPool } from '@poppy-kit/core'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import { toSnapshotConsumer } from '../auth-snapshot.ts'
import type { ConversationRecord, IndexedStatus } from './records.ts'

export const INDEXED_STATUSES: readonly IndexedStatus[] = ['busy', 'waiting', 'joined']

/** Longer than any write takes, so an entry of this age that its conversation does not reference is an orphan. */
const ORPHAN_AGE_MS = 60_000
/** The ratio of the entries that a list reads to the conversations that it returns. */
const SCAN_FACTOR = 10

export function hasStatus(status: IndexedStatus, { queue, waitingSince, person, closed }: ConversationRecord): boolean {
  if (status === 'busy') return queue.length > 0
  return status === 'waiting' ? waitingSince !== undefined : Boolean(person) && !closed
}

export function createEntryId(): string {
  return `${Date.now()}.${randomId(6)}`
}

/**
 * Indexes that span users, and therefore cannot be written atomically with a conversation. An entry is added before
 * the state change and removed after it, so a crash can leave an orphan but never a missing entry. Each membership has
 * its own entry id, so a delayed removal cannot delete a newer entry.
 */
export class StatusIndex {
  readonly #site: SiteContext

  constructor(site: SiteContext) {
    this.#site = site
  }

  /** Returns the entry's id: `entryId`, followed by the capacity class of the conversation's owner and its key. */
  async add(
    status: IndexedStatus,
    { id, expiresAt, pass: snapshot }: ConversationRecord,
    entryId: string,
  ): Promise<string> {
    const { capacityClass, domainKey, userKey = '' } = toSnapshotConsumer(this.#site, snapshot)
    const classifiedId = `${entryId}.${capacityClass}.${domainKey ?? deriveId(userKey)}`
    const ttlMs = Math.max(expiresAt - Date.now(), 1)
    await this.#site.storage.write([this.#createChange(status, `${id}.${classifiedId}`, ttlMs)], PRIORITY_HIGH)
    return classifiedId
  }

  async remove(status: IndexedStatus, id: string, entryId: string): Promise<void> {
    await this.#site.storage.write([this.#createChange(status, `${id}.${entryId}`, 0)])
  }

  /** Lists up to `limit` conversations with `status`, oldest first, and deletes the orphan entries that it finds. */
  async list(
    status: IndexedStatus,
    limit: number,
    load: (ids: string[]) => Promise<(ConversationRecord | undefined)[]>,
  ): Promise<ConversationRecord[]> {
    const memberLists = await Promise.all(
      [false, true].map((isAnonymous) =>
        this.#site.storage.list(this.#getIndexKey(status, isAnonymous), SCAN_FACTOR * limit),
      ),
    )
    const members = selectMembers(memberLists.flat(), limit)
    const records = await load(members.map((member) => member.slice(0, member.indexOf('.'))))
    const isReferenced = (index: number): boolean =>
      members[index] === `${records[index]?.id}.${records[index]?.tickets[status]}`
    const orphans = members.filter(
      (member, index) => !isReferenced(index) && Number(member.split('.')[1]) < Date.now() - ORPHAN_AGE_MS,
    )
    if (orphans.length > 0)
      await this.#site.storage.write(orphans.map((member) => this.#createChange(status, member, 0)))
    const listed = records.filter((_, index) => isReferenced(index)) as ConversationRecord[]
    return listed.sort((a, b) => a.expiresAt - b.expiresAt)
  }

  #createChange(status: IndexedStatus, member: string, ttlMs: number): Change {
    return { index: this.#getIndexKey(status, parseConsumer(member).capacityClass === 'anonymous'), member, ttlMs }
  }

  /** Anonymous conversations have a separate index, so that no number of them hides the others. */
  #getIndexKey(status: IndexedStatus, isAnonymous: boolean): string {
    return this.#site.storage.key('conversations', isAnonymous ? `${status}.anonymous` : status)
  }
}

/** An entry of format 1 has no class, and is never hidden by a share. */
function parseConsumer(member: string): Consumer {
  const [, , , capacityClass = 'vetted', key] = member.split('.')
  return {
    capacityClass: capacityClass as CapacityClass,
    [capacityClass === 'anonymous' ? 'domainKey' : 'userKey']: key,
  }
}

/** Divides a list that is too long by the shares of its entries' owners. */
function selectMembers(members: string[], limit: number): string[] {
  if (members.length <= limit) return members
  const slots = new SlotPool(limit, limit / 10)
  return members.filter((member) => slots.tryAcquire(parseConsumer(member)))
}

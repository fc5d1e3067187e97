import type { Priority, SiteContext, Table } from '@poppy-kit/core'
import { CONFLICT, retryOnConflict, runInBackground } from '@poppy-kit/core'
import type { Settings } from '../options.ts'
import type { Context } from '../types.ts'
import { createAccountRecordKind } from './account-records.ts'
import { isConversationId, toRecordId } from './ids.ts'
import type { CachedResponse, ConversationRecord, IndexedStatus, LoggedEvent } from './records.ts'
import { createEntryId, StatusIndex } from './status-index.ts'
import { Transaction } from './transaction.ts'

const MAX_ATTEMPTS = 50
const MAX_LISTED = 1000

/** A chunk of a message that is being streamed. `offset` is the length of the preceding text. */
export interface Delta {
  messageId: string
  offset: number
  text: string
}

/** Store access for all conversations. The table names are format 1. */
export class ConversationRepository {
  readonly site: SiteContext
  readonly settings: Settings
  readonly records: Table<ConversationRecord>
  readonly events: Table<LoggedEvent>
  readonly contexts: Table<Context>
  /** By the agent's request id: the request's digest and its cached response (`receipt` in format 1). */
  readonly requests: Table<{ digest: string; receipt: CachedResponse }>
  /** By `user_requested` event: the id of the Direct Conversation that accepted the invitation. */
  readonly invitations: Table<string>
  /** By user: the ids of the conversations that may still be open. */
  readonly openIds: Table<string[]>
  /** Set while the last page read from a 1.0 conversation had `working: true`. */
  readonly shownWorking: Table<true>
  /** By operation: set after its late result has been appended. */
  readonly reportedResults: Table<true>
  /** By grant: when `actAs` last accepted its account. */
  readonly acceptedGrants: Table<number>
  readonly statusIndex: StatusIndex
  /** Receives the id of each waiting or joined conversation that changes. */
  readonly staffChannel: string

  constructor(site: SiteContext, settings: Settings) {
    const { storage } = site
    this.site = site
    this.settings = settings
    this.records = storage.table('conversation')
    this.events = storage.table('conversation-event')
    this.contexts = storage.table('conversation-context')
    this.requests = storage.table('conversation-request')
    this.invitations = storage.table('conversation-invitation')
    this.openIds = storage.table('conversations-of')
    this.shownWorking = storage.table('conversation-shown-working')
    this.reportedResults = storage.table('conversation-outcome-told')
    this.acceptedGrants = storage.table('conversation-account-accepted')
    this.statusIndex = new StatusIndex(site)
    this.staffChannel = storage.key('conversations', 'staff')
    site.accountIndex.register(this.records, createAccountRecordKind(this))
    site.storeUsage.agentRecords.listDependentKeys = (key, value) => this.#listConversationKeys(key, value)
  }

  async getRecord(id: string): Promise<ConversationRecord | undefined> {
    return isConversationId(id) ? this.records.get(toRecordId(id)) : undefined
  }

  getRecords(ids: readonly string[]): Promise<(ConversationRecord | undefined)[]> {
    return this.records.getMany(ids.map((id) => toRecordId(id)))
  }

  /** Returns the events numbered `from` to `to`, inclusive. A discarded event is `undefined`. */
  getEvents(id: string, from: number, to: number): Promise<(LoggedEvent | undefined)[]> {
    return this.events.getMany(
      Array.from({ length: Math.max(0, to - from + 1) }, (_, index) => toRecordId(id, from + index)),
    )
  }

  async getContext(id: string): Promise<Context> {
    return (await this.contexts.get(toRecordId(id))) ?? {}
  }

  listByStatus(name: IndexedStatus): Promise<ConversationRecord[]> {
    return this.statusIndex.list(name, MAX_LISTED, (ids) => this.getRecords(ids))
  }

  /** Commits all changes of `apply` atomically. `apply` runs again after a write conflict. */
  transact<T>(apply: (transaction: Transaction) => Promise<T>, priority: Priority | undefined): Promise<T> {
    const entryId = createEntryId()
    return retryOnConflict(MAX_ATTEMPTS, async () => {
      const transaction = new Transaction(this, entryId)
      const result = await apply(transaction)
      return (await transaction.commit(priority)) ? result : CONFLICT
    })
  }

  /** Subscribes to changes of a conversation in any process. A notification may be lost, and is not authoritative. */
  watch(id: string, listener: (delta: Delta | undefined) => void): Promise<() => void> {
    return this.site.storage.watch(this.#getChannel(id), (payload) =>
      listener(payload ? JSON.parse(payload) : undefined),
    )
  }

  publishChange(id: string, delta?: Delta): void {
    runInBackground(this.site.storage.notify(this.#getChannel(id), delta ? JSON.stringify(delta) : ''))
  }

  /** Lists the keys that `revokeAgent` deletes. A conversation that has used an account is the customer's, and is kept. */
  #listConversationKeys(key: string, value: string): string[] | undefined {
    if (key.split('{')[0] !== this.records.key('id').split('{')[0]) return undefined
    const { id, account, pass: snapshot, first, last } = this.records.decode(value) as ConversationRecord
    if ((account ?? snapshot.account) !== undefined) return []
    const eventKeys = Array.from({ length: last - first + 1 }, (_, index) =>
      this.events.key(toRecordId(id, first + index)),
    )
    return [key, this.contexts.key(toRecordId(id)), ...eventKeys]
  }

  #getChannel(id: string): string {
    return this.records.key(toRecordId(id))
  }
}

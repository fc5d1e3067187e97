import {
  type Consumer,
  type Priority,
  type RecordChange,
  runInBackground,
  type Table,
  toEventSubject,
} from '@poppy-kit/core'
import { toCaller, toSnapshotConsumer } from '../auth-snapshot.ts'
import { createNotFoundError } from '../errors.ts'
import { Conversation } from './conversation.ts'
import { isConversationId, toRecordId } from './ids.ts'
import type { ConversationRecord } from './records.ts'
import type { ConversationRepository } from './repository.ts'
import { hasStatus, INDEXED_STATUSES } from './status-index.ts'

interface TrackedConversation {
  conversation: Conversation
  /** The record as it was read, serialized as JSON. */
  before: string | undefined
}

/**
 * One attempt at an atomic change to one user's records. Each written record is compared with the value that was read.
 */
export class Transaction {
  /** Overrides the priority of the commit. */
  priority: Priority | undefined
  /** Charged for the stored bytes. Defaults to the owner of the first changed conversation. */
  consumer: Consumer | undefined
  readonly #repository: ConversationRepository
  readonly #entryId: string
  readonly #readValues = new Map<string, string | null>()
  readonly #changes = new Map<string, RecordChange>()
  readonly #tracked = new Map<string, TrackedConversation>()

  constructor(repository: ConversationRepository, entryId: string) {
    this.#repository = repository
    this.#entryId = entryId
  }

  /** Reads `keys` atomically, so that an error is never based on half of another writer's change. */
  async load(keys: readonly string[]): Promise<void> {
    const values = await this.#repository.site.storage.get(keys)
    for (const [index, key] of keys.entries()) this.#readValues.set(key, values[index] ?? null)
  }

  async get<T>(table: Table<T>, id: string): Promise<T | undefined> {
    const key = table.key(id)
    if (this.#changes.has(key)) return table.decode(this.#changes.get(key)?.value)
    if (!this.#readValues.has(key)) await this.load([key])
    return table.decode(this.#readValues.get(key) ?? undefined)
  }

  put<T>(table: Table<T>, id: string, value: T | undefined, expiresAt: number): void {
    const change = table.change(id, value, expiresAt - Date.now())
    this.#changes.set(change.key, { ...change, expect: this.#readValues.get(change.key) })
  }

  async find(id: string): Promise<Conversation | undefined> {
    if (this.#tracked.has(id) || !isConversationId(id)) return this.#tracked.get(id)?.conversation
    const record = await this.get(this.#repository.records, toRecordId(id))
    return record && this.#track(record, JSON.stringify(record))
  }

  async require(id: string): Promise<Conversation> {
    const conversation = await this.find(id)
    if (!conversation) throw createNotFoundError()
    return conversation
  }

  create(record: ConversationRecord): Conversation {
    return this.#track(record, undefined)
  }

  /**
   * Closes a conversation and its open Direct Conversation. A Direct Conversation's parent gets a `direct_closed`
   * event.
   */
  async close(conversation: Conversation): Promise<void> {
    const { id, closed, child, parentId } = conversation.record
    if (closed) return
    const direct = child?.open && (await this.find(child.id))
    if (direct) await this.close(direct)
    conversation.close()
    const parent = parentId && (await this.find(parentId))
    if (!parent) return
    parent.record.child = { id, open: false }
    parent.appendEvent({ type: 'direct_closed', conversationId: id })
  }

  /** Returns `false` on a write conflict. */
  async commit(priority: Priority | undefined): Promise<boolean> {
    const changed = [...this.#tracked.values()].filter(
      ({ conversation, before }) => JSON.stringify(conversation.record) !== before,
    )
    const afterCommit = await Promise.all(changed.map(({ conversation }) => this.#stageChanges(conversation)))
    const changes = [...this.#changes.values()]
    const { site } = this.#repository
    if (changes.length > 0 && !(await site.storage.write(changes, this.priority ?? priority))) return false
    const owner = changed[0]?.conversation.record.pass
    const consumer = this.consumer ?? (owner && toSnapshotConsumer(site, owner))
    if (consumer) {
      site.storeUsage.chargeRecords(consumer, changes)
      for (const { record } of changed.filter(({ before }) => !before).map(({ conversation }) => conversation))
        site.storeUsage.agentRecords.add(
          consumer,
          this.#repository.records.key(toRecordId(record.id)),
          record.expiresAt,
        )
    }
    for (const callback of afterCommit) callback()
    return true
  }

  #track(record: ConversationRecord, before: string | undefined): Conversation {
    const conversation = new Conversation(record, this.#repository.settings)
    this.#tracked.set(record.id, { conversation, before })
    return conversation
  }

  /** Adds a conversation's changes to the write, and returns a callback to run after the commit. */
  async #stageChanges({ record, appendedEvents, pendingEvents }: Conversation): Promise<() => void> {
    const repository = this.#repository
    const { id, expiresAt } = record
    const previousEntryIds = record.tickets
    record.revision++
    record.tickets = {}
    for (const status of INDEXED_STATUSES.filter((name) => hasStatus(name, record))) {
      record.tickets[status] =
        previousEntryIds[status] ?? (await repository.statusIndex.add(status, record, this.#entryId))
    }
    for (const event of appendedEvents) this.put(repository.events, toRecordId(id, event.number), event, expiresAt)
    for (const eventNumber of this.#trimEvents(record))
      this.put(repository.events, toRecordId(id, eventNumber), undefined, expiresAt)
    this.put(repository.records, toRecordId(id), record, expiresAt)

    return () => {
      const { site } = repository
      if (appendedEvents.length > 0 || previousEntryIds.busy !== record.tickets.busy) repository.publishChange(id)
      if (
        appendedEvents.length > 0 &&
        (previousEntryIds.waiting || previousEntryIds.joined || record.tickets.waiting)
      ) {
        runInBackground(site.storage.notify(repository.staffChannel, id))
      }
      for (const status of INDEXED_STATUSES) {
        if (previousEntryIds[status] && !record.tickets[status])
          runInBackground(repository.statusIndex.remove(status, id, previousEntryIds[status]))
      }
      for (const { type, ...details } of pendingEvents) {
        site.events.emit(type, { ...toEventSubject(toCaller(record.pass)), ...details, conversationId: id })
      }
    }
  }

  /** Discards the oldest events, but never a queued message. Returns the discarded event numbers. */
  #trimEvents(record: ConversationRecord): number[] {
    const firstQueued = record.queue.find((item) => item.kind === 'prompt')?.event ?? record.last
    const first = Math.min(record.last - this.#repository.settings.limits.eventsKept + 1, firstQueued)
    const discarded: number[] = []
    while (record.first < first) discarded.push(record.first++)
    return discarded
  }
}

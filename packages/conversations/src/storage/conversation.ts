import type { AuthSnapshot, EventDetails } from '@poppy-kit/core'
import { createClosedError } from '../errors.ts'
import type { Settings } from '../options.ts'
import type { StaffMember } from '../types.ts'
import { VERSION_ADAPTERS } from '../versions/index.ts'
import { createMessageId } from './ids.ts'
import {
  type ConversationRecord,
  type EventBody,
  getState,
  type LoggedEvent,
  type QueueItem,
  type StoredMessage,
} from './records.ts'

type PendingEventType = Extract<keyof EventDetails, `conversation.${string}`>

/** A site event to emit after the transaction commits. */
export type PendingEvent = {
  [T in PendingEventType]: { type: T } & Omit<EventDetails[T], 'conversationId'>
}[PendingEventType]

/** The state machine. It mutates the record in memory and collects new events; a transaction then writes both. */
export class Conversation {
  readonly record: ConversationRecord
  readonly appendedEvents: LoggedEvent[] = []
  readonly pendingEvents: PendingEvent[] = []
  readonly #settings: Settings
  #loggedState: string

  constructor(record: ConversationRecord, settings: Settings) {
    this.record = record
    this.#settings = settings
    this.#loggedState = this.#serializeState()
  }

  appendEvent(body: EventBody): number {
    const { record } = this
    record.activeAt = Date.now()
    this.appendedEvents.push({ ...body, number: ++record.last, at: record.activeAt })
    return record.last
  }

  addMessage(message: StoredMessage): number {
    if (this.record.closed) throw createClosedError()
    this.pendingEvents.push({ type: 'conversation.message', role: message.role, author: message.author })
    return this.appendEvent({ type: 'message', message })
  }

  /** Adds a message that the library generates, such as a failure notice. */
  addNotice(text: string, id: string = createMessageId()): void {
    this.addMessage({ id, role: 'company', author: 'agent', text })
  }

  /** Records the owner's latest credentials. The first signed-in request binds the conversation to its account. */
  recordAuth(snapshot: AuthSnapshot): void {
    // A 1.0 request may read a 0.1 conversation, whose proposals must still use 0.1.
    if (snapshot.version === this.record.version) this.record.pass = snapshot
    this.record.account ??= snapshot.account
  }

  enqueue(item: QueueItem): void {
    this.record.queue.push(item)
    this.#advanceQueue()
    if (this.record.queue.length > 0) this.record.queuedSoFar++
  }

  finishTurn(): void {
    this.record.lease = undefined
    this.record.queue.shift()
    this.#advanceQueue()
  }

  requestHandoff(): void {
    const { record } = this
    if (record.waitingSince !== undefined || record.person) return
    record.waitingSince = Date.now()
    this.#reportHandoffStage('requested')
    if (!this.#settings.staff) this.expireHandoff()
  }

  expireHandoff(): void {
    this.addNotice(this.#settings.texts.nobodyAvailable)
    this.record.waitingSince = undefined
    this.#reportHandoffStage('unanswered')
  }

  join(person: StaffMember): void {
    this.record.waitingSince = undefined
    this.record.person = person
    this.#reportHandoffStage('joined')
  }

  handBack(): void {
    this.record.person = undefined
    this.#reportHandoffStage('handed_back')
  }

  /** Discards the queue and any pending handoff, and leaves the responder unchanged (1.0 §8.12). */
  close(): void {
    Object.assign(this.record, { closed: true, queue: [], lease: undefined, waitingSince: undefined })
    this.pendingEvents.push({ type: 'conversation.closed' })
    this.#logStateChange()
  }

  appendStateEvent(): void {
    this.#loggedState = this.#serializeState()
    this.appendEvent({ type: 'state', state: getState(this.record) })
  }

  /** Processes the items at the front of the queue that need no turn. */
  #advanceQueue(): void {
    const { record } = this
    for (let item = record.queue[0]; item && !record.lease; item = record.queue[0]) {
      if (item.kind === 'prompt' && (!record.person || item.approves)) break
      record.queue.shift()
      if (item.kind === 'handoff') this.requestHandoff()
      if (item.kind === 'cancel' && record.waitingSince !== undefined) {
        record.waitingSince = undefined
        this.#reportHandoffStage('cancelled')
      }
    }
    this.#logStateChange()
  }

  #reportHandoffStage(stage: EventDetails['conversation.handoff']['stage']): void {
    this.pendingEvents.push({ type: 'conversation.handoff', stage })
    this.#logStateChange()
  }

  #logStateChange(): void {
    if (this.#serializeState() !== this.#loggedState) this.appendStateEvent()
  }

  /** Each version logs only the state changes that are visible in its `state` events. */
  #serializeState(): string {
    return JSON.stringify(VERSION_ADAPTERS[this.record.version].renderEventState(getState(this.record)))
  }
}

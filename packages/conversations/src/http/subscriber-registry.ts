import { setImmediate as nextEventLoopTick } from 'node:timers/promises'
import { runInBackground, SlotPool, toConsumer } from '@poppy-kit/core'
import type { ProtocolError } from '@poppy-kit/protocol'
import { createLimitError } from '../errors.ts'
import type { ConversationRepository, Delta } from '../storage/repository.ts'
import type { EventReader } from './event-reader.ts'

const BATCH_SIZE = 200

/** An open long poll or stream. */
export interface Subscriber {
  readonly reader: EventReader
  /** Called when the conversation may have changed. */
  notify(delta?: Delta): void
  /** Called at each heartbeat. */
  sendHeartbeat?(): void
  end(): void
}

/**
 * The open long polls and streams of this process. They share one timer, and an idle one makes no store call of its
 * own.
 */
export class SubscriberRegistry {
  readonly #repository: ConversationRepository
  /** Each subscriber, with the function that releases its slot. */
  readonly #subscribers = new Map<Subscriber, () => void>()
  readonly #slots: SlotPool
  #timer: NodeJS.Timeout | undefined
  #closed = false

  constructor(repository: ConversationRepository) {
    this.#repository = repository
    const { heldPerProcess, heldPerUser } = repository.settings.limits
    this.#slots = new SlotPool(heldPerProcess, heldPerUser)
  }

  /** Returns the error for one more subscription by this reader, if it would exceed a limit. */
  findLimitError({ auth: { caller, agentStatus } }: EventReader): ProtocolError | undefined {
    const scope = this.#slots.findExceededScope(toConsumer(agentStatus, caller))
    if (!scope) return undefined
    const limit = scope === 'user' ? 'heldPerUser' : 'heldPerProcess'
    return createLimitError(
      this.#repository.site,
      caller,
      limit,
      'Omit the wait parameter, or close another long poll or stream.',
    )
  }

  /** Resolves with an unsubscribe function after the store subscription is active. */
  async add(subscriber: Subscriber): Promise<() => void> {
    const { agentStatus, caller } = subscriber.reader.auth
    this.#subscribers.set(subscriber, this.#slots.acquire(toConsumer(agentStatus, caller)))
    this.#timer ??= setInterval(
      () => runInBackground(this.#sendHeartbeats()),
      this.#repository.settings.limits.heartbeatMs,
    ).unref()
    try {
      const unwatch = await this.#repository.watch(subscriber.reader.id, (delta) => subscriber.notify(delta))
      if (this.#closed) subscriber.end()
      return () => {
        unwatch()
        this.#remove(subscriber)
      }
    } catch (error) {
      this.#remove(subscriber)
      throw error
    }
  }

  close(): void {
    this.#closed = true
    for (const subscriber of this.#subscribers.keys()) subscriber.end()
  }

  #remove(subscriber: Subscriber): void {
    this.#subscribers.get(subscriber)?.()
    this.#subscribers.delete(subscriber)
    if (this.#subscribers.size > 0) return
    clearInterval(this.#timer)
    this.#timer = undefined
  }

  /** Works in batches, because thousands of socket writes in one tick would block the event loop. */
  async #sendHeartbeats(): Promise<void> {
    const subscribers = [...this.#subscribers.keys()]
    for (let start = 0; start < subscribers.length; start += BATCH_SIZE) {
      if (start > 0) await nextEventLoopTick()
      for (const subscriber of subscribers.slice(start, start + BATCH_SIZE)) subscriber.sendHeartbeat?.()
    }
    await this.#recoverLostNotifications(subscribers)
  }

  async #recoverLostNotifications(subscribers: Subscriber[]): Promise<void> {
    for (let start = 0; start < subscribers.length; start += BATCH_SIZE) {
      const batch = subscribers.slice(start, start + BATCH_SIZE)
      const records = await this.#repository.getRecords(batch.map(({ reader }) => reader.id))
      for (const [index, subscriber] of batch.entries())
        if (records[index]?.revision !== subscriber.reader.lastRead.revision) subscriber.notify()
    }
  }
}

import { nextEventLoopTick } from '../../util/event-loop.ts'

interface QueuedCall<Call, Result> extends PromiseWithResolvers<Result> {
  call: Call
  queuedAt: number
}

/** Limits how long one batch holds its locks. */
const MAX_BATCH_SIZE = 256
/** A call that has waited this long is not sent. It limits the queue's memory, and stale writes, during an outage. */
const MAX_WAIT_MS = 10_000

/**
 * Sends calls in order and in batches, one batch at a time. A queue therefore takes at most one
 * connection from the application's pool, however many agents call.
 */
export class CallQueue<Call, Result> {
  readonly #sendBatch: (calls: Call[]) => Promise<Result[]>
  readonly #calls: QueuedCall<Call, Result>[] = []
  #sending: Promise<void> | undefined

  constructor(sendBatch: (calls: Call[]) => Promise<Result[]>) {
    this.#sendBatch = sendBatch
  }

  add(call: Call): Promise<Result> {
    const queued = { call, queuedAt: performance.now(), ...Promise.withResolvers<Result>() }
    this.#rejectExpiredCalls(queued.queuedAt)
    this.#calls.push(queued)
    this.#sending ??= this.#sendAll()
    return queued.promise
  }

  /** Resolves when every call that was added has settled. */
  async drain(): Promise<void> {
    await this.#sending
  }

  async #sendAll(): Promise<void> {
    do {
      await nextEventLoopTick()
      this.#rejectExpiredCalls(performance.now())
      const batch = this.#calls.splice(0, MAX_BATCH_SIZE)
      try {
        const results = await this.#sendBatch(batch.map(({ call }) => call))
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result)
      } catch (error) {
        for (const { reject } of batch) reject(error)
      }
    } while (this.#calls.length > 0)
    this.#sending = undefined
  }

  #rejectExpiredCalls(now: number): void {
    while (now - (this.#calls[0]?.queuedAt ?? now) > MAX_WAIT_MS) {
      this.#calls.shift()?.reject(new Error(`The store did not accept the call within ${MAX_WAIT_MS} ms.`))
    }
  }
}

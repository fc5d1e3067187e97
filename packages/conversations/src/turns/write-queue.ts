/** Schedules a write to the conversation in call order. It may resolve before the write runs. */
export type ScheduleWrite = (write: () => Promise<unknown>) => Promise<unknown>

type Effect<T> = (scheduleWrite: ScheduleWrite) => Promise<T>

/** Writes a turn's effects in call order, whether or not `respond` awaits them. */
export class WriteQueue {
  #last: Promise<unknown> = Promise.resolve()
  #streamCount = 0
  readonly #unobserved = new Set<Promise<unknown>>()

  add<T>(effect: Effect<T>): Promise<T> {
    const result = this.#streamCount > 0 ? this.#runAhead(effect) : this.#enqueue(() => effect((write) => write()))
    this.#unobserved.add(result)
    return new ObservedPromise(result, () => this.#unobserved.delete(result))
  }

  /**
   * Adds an effect that reads a model's stream. The stream may itself await an effect that one of the model's tools
   * adds.
   */
  addStream<T>(effect: Effect<T>): Promise<T> {
    const result = this.add((scheduleWrite) => effect(scheduleWrite).finally(() => this.#streamCount--))
    this.#streamCount++
    return result
  }

  /** Waits for all effects. An unobserved rejection is thrown here, so it never becomes an unhandled rejection. */
  async finish(): Promise<void> {
    for (let last: unknown; last !== this.#last; await last) last = this.#last
    await Promise.all(this.#unobserved)
  }

  #enqueue<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#last.then(task)
    this.#last = result.catch(() => {})
    return result
  }

  /** Resolves without waiting for earlier streams, which would deadlock. Only the effect's writes are deferred. */
  #runAhead<T>(effect: Effect<T>): Promise<T> {
    const writes: Parameters<ScheduleWrite>[0][] = []
    const result = Promise.resolve().then(() => effect(async (write) => writes.push(write)))
    const settled = result.catch(() => {})
    this.#unobserved.add(
      this.#enqueue(async () => {
        await settled
        for (const write of writes) await write()
      }),
    )
    return result
  }
}

/** A promise that calls `onObserved` when a handler is attached. */
class ObservedPromise<T> implements Promise<T> {
  readonly [Symbol.toStringTag] = 'Promise'
  readonly #observe: () => Promise<T>

  constructor(promise: Promise<T>, onObserved: () => void) {
    this.#observe = () => {
      onObserved()
      return promise
    }
  }

  // biome-ignore lint/suspicious/noThenProperty: the class is intentionally a thenable.
  then: Promise<T>['then'] = (onValue, onError) => this.#observe().then(onValue, onError)
  catch: Promise<T>['catch'] = (onError) => this.#observe().catch(onError)
  finally: Promise<T>['finally'] = (onSettled) => this.#observe().finally(onSettled)
}

import type { Consumer } from './shares.ts'
import { SlotPool } from './slot-pool.ts'

const MAX_WAITERS = 1000

/** A {@link SlotPool} whose consumers wait for a slot, in order of arrival. The queue has the same shares. */
export class SlotQueue {
  readonly #slots: SlotPool
  readonly #waiterSlots = new SlotPool(MAX_WAITERS)
  /** Each function tries to acquire a slot for one waiter. */
  readonly #waiters = new Set<() => void>()

  constructor(capacity: number) {
    this.#slots = new SlotPool(capacity)
  }

  /** Resolves with the function that releases the slot, or with `undefined` if none is free within `timeoutMs`. */
  async acquire(consumer: Consumer, timeoutMs: number): Promise<(() => void) | undefined> {
    const release = this.#slots.tryAcquire(consumer) ?? (await this.#waitForSlot(consumer, timeoutMs))
    if (!release) return undefined
    return () => {
      release()
      for (const retry of this.#waiters) retry()
    }
  }

  async #waitForSlot(consumer: Consumer, timeoutMs: number): Promise<(() => void) | undefined> {
    const releaseWaiterSlot = timeoutMs > 0 && this.#waiterSlots.tryAcquire(consumer)
    if (!releaseWaiterSlot) return undefined
    const { promise, resolve } = Promise.withResolvers<(() => void) | undefined>()
    const stopWaiting = (release?: () => void): void => {
      clearTimeout(timer)
      this.#waiters.delete(retry)
      releaseWaiterSlot()
      resolve(release)
    }
    const retry = (): void => {
      const release = this.#slots.tryAcquire(consumer)
      if (release) stopWaiting(release)
    }
    const timer = setTimeout(stopWaiting, timeoutMs).unref()
    this.#waiters.add(retry)
    return promise
  }
}

import { type Consumer, getShares, type Share, UNVETTED_FRACTION } from './shares.ts'

/** Divides a fixed number of slots in one process, such as fetches, turns or streams, between consumers. */
export class SlotPool {
  readonly #capacity: number
  readonly #userLimit: number
  readonly #counts = new Map<string, number>()
  #totalCount = 0

  constructor(capacity: number, userLimit: number = capacity) {
    this.#capacity = capacity
    this.#userLimit = userLimit
  }

  /** Returns the scope of the narrowest limit that one more slot would exceed, if any. */
  findExceededScope(consumer: Consumer): Share['scope'] | 'total' | undefined {
    const exceeded = this.#getShares(consumer).find(({ key, limit }) => isAtLimit(this.#counts.get(key) ?? 0, limit))
    if (exceeded) return exceeded.scope
    const totalLimit = this.#capacity * (consumer.capacityClass === 'vetted' ? 1 : UNVETTED_FRACTION)
    return isAtLimit(this.#totalCount, totalLimit) ? 'total' : undefined
  }

  /** Acquires a slot without checking the limits. Returns the function that releases it, to be called once. */
  acquire(consumer: Consumer): () => void {
    this.#updateCounts(consumer, 1)
    return () => this.#updateCounts(consumer, -1)
  }

  /** Acquires a slot, or returns `undefined` if that would exceed a limit. */
  tryAcquire(consumer: Consumer): (() => void) | undefined {
    return this.findExceededScope(consumer) ? undefined : this.acquire(consumer)
  }

  #getShares(consumer: Consumer): Share[] {
    return getShares(consumer, this.#capacity, this.#userLimit)
  }

  #updateCounts(consumer: Consumer, delta: number): void {
    this.#totalCount += delta
    for (const { key } of this.#getShares(consumer)) {
      const count = (this.#counts.get(key) ?? 0) + delta
      if (count > 0) this.#counts.set(key, count)
      else this.#counts.delete(key)
    }
  }
}

/** Every share has at least one slot, however small the pool is. */
function isAtLimit(count: number, limit: number): boolean {
  return count >= Math.max(1, Math.floor(limit))
}

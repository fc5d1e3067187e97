/** A forward step of the system clock up to this size is an ordinary correction. */
const MAX_STEP_MS = 5 * 60_000
/** How long a larger step must persist before a sweep deletes by it. */
const CONFIRMATION_MS = 15 * 60_000

/**
 * The time up to which a store may delete expired entries. Deletion is irreversible, so after a forward jump of the
 * system clock it follows the monotonic clock until the jump has persisted.
 */
export class SweepClock {
  #offsetMs: number
  #jumpedAt: number | undefined

  /** `lastKnownTime` detects a jump that happened before the process started. */
  constructor(lastKnownTime: number = Date.now()) {
    this.#offsetMs = lastKnownTime - performance.now()
  }

  getTime(): number {
    const [systemTime, monotonicTime] = [Date.now(), performance.now()]
    const expectedTime = Math.floor(monotonicTime + this.#offsetMs)
    if (systemTime - expectedTime > MAX_STEP_MS) {
      this.#jumpedAt ??= monotonicTime
      if (monotonicTime - this.#jumpedAt < CONFIRMATION_MS) return expectedTime
    }
    this.#jumpedAt = undefined
    this.#offsetMs = systemTime - monotonicTime
    return systemTime
  }
}

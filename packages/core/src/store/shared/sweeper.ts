import { SweepClock } from './sweep-clock.ts'

/** Scans up to `limit` more entries and removes those that expired by `maxExpiry`. Returns `true` at the end of a full pass. */
type Sweep = (limit: number, maxExpiry: number) => boolean | Promise<boolean>

const PERIOD_MS = 1000
const SLICE_SIZE = 500
// Scanning four entries per addition keeps expired entries to about a third of the live ones.
const SCANS_PER_ADDITION = 4

/** Schedules a store's expiry sweep in short slices: one per second when idle, more as entries are added or rejected. */
export class Sweeper {
  readonly #sweep: Sweep
  readonly #clock: SweepClock
  #timer: NodeJS.Timeout | undefined
  #pendingCount = 0
  #slice: Promise<void> | undefined

  /** `lastWriteTime` is when a persistent store was last written. */
  constructor(sweep: Sweep, lastWriteTime?: number) {
    this.#clock = new SweepClock(lastWriteTime)
    this.#sweep = sweep
    this.#schedule(PERIOD_MS)
  }

  recordAddition(): void {
    this.#pendingCount += SCANS_PER_ADDITION
  }

  /** Finishes the current pass without idle delays. Called when the store is full. */
  requestFullSweep(): void {
    this.#pendingCount = Number.POSITIVE_INFINITY
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    await this.#slice
  }

  #schedule(delayMs: number): void {
    this.#timer = setTimeout(() => {
      this.#slice = this.#sweepSlice()
    }, delayMs).unref()
  }

  async #sweepSlice(): Promise<void> {
    let finished = true
    try {
      finished = await this.#sweep(SLICE_SIZE, this.#clock.getTime())
    } catch {
      // Store calls report a disk failure themselves. The next slice retries.
    }
    this.#pendingCount = finished ? 0 : Math.max(0, this.#pendingCount - SLICE_SIZE)
    if (this.#timer) this.#schedule(this.#pendingCount > 0 ? 1 : PERIOD_MS)
  }
}

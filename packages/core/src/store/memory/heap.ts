import { getHeapSpaceStatistics } from 'node:v8'
import { getOldGenerationLimit } from './heap-limit.ts'

// V8 aborts when garbage collection cannot reduce the old generation to about 80% of its limit.
const USABLE_FRACTION = 0.8
const MEASUREMENT_INTERVAL_MS = 100

/** Samples the utilization of the process's old generation, where long-lived objects are stored. */
export class HeapGauge {
  /** The bytes that long-lived objects can use before the process risks running out of memory. */
  readonly usableBytes: number = USABLE_FRACTION * getOldGenerationLimit()
  #utilization = 0
  #measuredAt = Number.NEGATIVE_INFINITY
  #measuredStoredBytes = 0
  #measuredOldBytes = Number.POSITIVE_INFINITY
  /** An estimate of the stored bytes that are still in the young generation. */
  #unpromotedBytes = 0

  /**
   * Returns the used fraction of `usableBytes`. A burst can fill the heap within one interval, so growth in
   * `storedBytes` also triggers a measurement.
   */
  getUtilization(storedBytes: number): number {
    const now = performance.now()
    const hasGrown = storedBytes - this.#measuredStoredBytes > this.usableBytes / 100
    if (hasGrown || now - this.#measuredAt > MEASUREMENT_INTERVAL_MS) {
      this.#measure(storedBytes)
      this.#measuredAt = now
    }
    return this.#utilization
  }

  // The young generation is mostly garbage, so its size is not counted. But a large one can hold enough new entries to
  // overflow the old generation when they are promoted, so stored growth counts until the old generation grows too.
  #measure(storedBytes: number): void {
    let oldBytes = 0
    let youngBytes = 0
    for (const space of getHeapSpaceStatistics()) {
      if (space.space_name.startsWith('new_')) youngBytes += space.space_used_size
      else oldBytes += space.space_used_size
    }
    const promotedBytes = Math.max(0, oldBytes - this.#measuredOldBytes)
    const unpromotedBytes = this.#unpromotedBytes + storedBytes - this.#measuredStoredBytes - promotedBytes
    this.#unpromotedBytes = Math.max(0, Math.min(unpromotedBytes, youngBytes))
    this.#utilization = (oldBytes + this.#unpromotedBytes) / this.usableBytes
    this.#measuredOldBytes = oldBytes
    this.#measuredStoredBytes = storedBytes
  }
}

import { ByteCounters, getShares, type SiteContext, UNVETTED_FRACTION } from '@poppy-kit/core'
import type { PendingChunk } from './buffer.ts'
import { DAY_MS } from './time-index.ts'

/** An estimate of the index members that a chunk adds for each of its Sessions. */
const INDEX_BYTES = 1000
const ACCOUNT_FRACTION = 1 / 50

/** Divides the bytes that the log may add in a UTC day between callers, by the shares of every other resource. */
export class DailyQuota {
  readonly #counters: ByteCounters
  readonly #bytesPerDay: number

  constructor(site: SiteContext, bytesPerDay: number) {
    this.#counters = new ByteCounters(site.storage)
    this.#bytesPerDay = bytesPerDay
  }

  /** Charges `chunk` and returns `true`, unless one of its shares is full. */
  admitChunk({ consumer, entries }: PendingChunk): boolean {
    if (!consumer) return true
    const day = Math.floor(Date.now() / DAY_MS)
    const total = { scope: 'class', key: 'total', limit: this.#bytesPerDay } as const
    const shares = [...getShares(consumer, total.limit, total.limit * ACCOUNT_FRACTION), total].map((share) => ({
      ...share,
      key: `activity ${day} ${share.key}`,
    }))
    const totalFraction = consumer.capacityClass === 'vetted' ? 1 : UNVETTED_FRACTION
    if (shares.some((share) => this.#counters.isAtLimit(share, share === shares.at(-1) ? totalFraction : 1)))
      return false
    const sessionCount = new Set(entries.map(({ sessionId }) => sessionId)).size
    const byteCount = Buffer.byteLength(JSON.stringify(entries)) + sessionCount * INDEX_BYTES
    for (const share of shares) this.#counters.add(share, byteCount, (day + 1) * DAY_MS - 1)
    return true
  }
}

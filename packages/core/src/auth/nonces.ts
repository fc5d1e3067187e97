import { randomId } from '@poppy-kit/protocol/node'
import type { SiteContext } from '../site/site-context.ts'
import { PRIORITY_HIGH } from '../store/store.ts'
import type { Table } from '../store/table.ts'

const PERIOD_MS = 120_000

/** DPoP nonces (RFC 9449 §8). Each period has one, which the processes agree on through the store. */
export class Nonces {
  readonly #table: Table<string>
  readonly #cache = new Map<number, string>()

  constructor(site: SiteContext) {
    this.#table = site.storage.table('nonce')
  }

  getCurrent(): Promise<string> {
    return this.#getNonce(Math.floor(Date.now() / PERIOD_MS))
  }

  /**
   * Accepts the nonces of the previous, current and next periods. A server whose clock is ahead may have issued the
   * next.
   */
  async isValid(nonce: unknown): Promise<boolean> {
    if (typeof nonce !== 'string') return false
    const period = Number.parseInt(nonce, 10)
    return Math.abs(period - Math.floor(Date.now() / PERIOD_MS)) <= 1 && nonce === (await this.#getNonce(period))
  }

  async #getNonce(period: number): Promise<string> {
    const cached = this.#cache.get(period)
    if (cached) return cached
    const newRecord = { value: `${period}.${randomId()}`, ttlMs: 4 * PERIOD_MS }
    const nonce = (await this.#table.update(
      String(period),
      (stored) => (stored ? undefined : newRecord),
      PRIORITY_HIGH,
    )) as string
    for (const cachedPeriod of this.#cache.keys()) if (cachedPeriod < period - 2) this.#cache.delete(cachedPeriod)
    this.#cache.set(period, nonce)
    return nonce
  }
}

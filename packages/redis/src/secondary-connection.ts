import type { Driver } from './drivers/driver.ts'

const IDLE_MS = 10_000

/** A connection of the store's own, for commands that block or subscribe. It opens at first use and closes when idle. */
export class SecondaryConnection {
  readonly #driver: Driver
  readonly #onMessage: ((channel: string, message: string) => void) | undefined
  #duplicate: Driver | undefined
  #idleTimer: NodeJS.Timeout | undefined

  constructor(driver: Driver, onMessage?: (channel: string, message: string) => void) {
    this.#driver = driver
    this.#onMessage = onMessage
  }

  /** The connection, if it is open. */
  get current(): Driver | undefined {
    return this.#duplicate
  }

  open(): Driver {
    if (this.#driver.getStatus() === 'closed') throw new Error('The Redis client is closed.')
    clearTimeout(this.#idleTimer)
    if (!this.#duplicate) {
      this.#duplicate = this.#driver.duplicate(this.#onMessage)
      // The application's client reports the same outages.
      this.#duplicate.client.on('error', () => {})
      this.#driver.client.once('end', this.close)
    }
    return this.#duplicate
  }

  closeWhenIdle(): void {
    clearTimeout(this.#idleTimer)
    this.#idleTimer = setTimeout(this.close, IDLE_MS).unref()
  }

  readonly close = (): void => {
    clearTimeout(this.#idleTimer)
    this.#driver.client.off('end', this.close)
    this.#duplicate?.destroy()
    this.#duplicate = undefined
  }
}

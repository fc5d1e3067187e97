import { coalesceCalls, Watchers } from '@poppy-kit/core'
import type { Database } from './database.ts'

type MessageRow = [id: number, channel: string, message: string]

const POLL_INTERVAL_MS = 50
const PAGE_SIZE = 500

/**
 * Polls the `messages` table while a channel is watched. `LISTEN` would take a connection from the pool, carries under
 * 8,000 bytes, and does not work through PgBouncer in transaction mode.
 */
export class Subscriber {
  readonly #database: Database
  readonly #watchers = new Watchers()
  readonly #poll = coalesceCalls(() => this.#readMessages())
  #lastId = 0
  #timer: NodeJS.Timeout | undefined
  #isClosed = false

  constructor(database: Database) {
    this.#database = database
  }

  async watch(channel: string, listener: (message: string) => void): Promise<() => void> {
    // Moves the cursor past the messages that were published before this call.
    await this.#poll()
    const stop = this.#watchers.add(channel, listener)
    this.#schedulePoll()
    return stop
  }

  close(): void {
    this.#isClosed = true
    clearTimeout(this.#timer)
  }

  #schedulePoll(): void {
    if (this.#timer || this.#isClosed || this.#watchers.size === 0) return
    this.#timer = setTimeout(async () => {
      // Delivery is best effort, and the next poll retries.
      await this.#poll().catch(() => {})
      this.#timer = undefined
      this.#schedulePoll()
    }, POLL_INTERVAL_MS).unref()
  }

  async #readMessages(): Promise<void> {
    let rows: MessageRow[]
    do {
      rows = await this.#database.call('read_messages', this.#lastId, PAGE_SIZE)
      for (const [id, channel, message] of rows) {
        this.#lastId = id
        this.#watchers.emit(channel, message)
      }
    } while (rows.length === PAGE_SIZE)
  }
}

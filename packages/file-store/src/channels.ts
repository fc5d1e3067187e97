import { PRIORITY_HIGH, Watchers } from '@poppy-kit/core'
import type { Table } from './table.ts'

const POLL_MS = 25
const MESSAGE_TTL_MS = 10_000
// A process that falls further behind than this skips the older messages.
const MAX_BACKLOG = 50_000
const LAST_SEQUENCE_KEY = 'last-message'

/** Messages between processes: a numbered log in the unflushed file, which one timer polls while there are listeners. */
export class Channels {
  readonly #table: Table
  readonly #watchers = new Watchers()
  #timer: NodeJS.Timeout | undefined
  #lastDelivered = 0

  constructor(table: Table) {
    this.#table = table
  }

  watch(channel: string, listener: (message: string) => void): () => void {
    // In both branches, the new listener receives no earlier message.
    if (this.#timer) this.poll()
    if (!this.#timer) {
      this.#table.refresh()
      this.#lastDelivered = this.#readLastSequenceNumber()
      this.#timer = setInterval(() => this.poll(), POLL_MS).unref()
    }
    return this.#watchers.add(channel, listener, () => {
      if (this.#watchers.size === 0) this.stop()
    })
  }

  /** Call inside a transaction. */
  append(channel: string, message: string, now: number): void {
    if (this.#table.findCapacityError(PRIORITY_HIGH)) return
    const number = this.#readLastSequenceNumber() + 1
    this.#table.put(['n', number], JSON.stringify([channel, message]), now + MESSAGE_TTL_MS)
    this.#table.put(LAST_SEQUENCE_KEY, String(number), Number.POSITIVE_INFINITY)
  }

  poll(): void {
    if (!this.#timer) return
    this.#table.refresh()
    const last = this.#readLastSequenceNumber()
    this.#lastDelivered = Math.max(this.#lastDelivered, last - MAX_BACKLOG)
    while (this.#timer && this.#lastDelivered < last) {
      const entry = this.#table.get(['n', ++this.#lastDelivered], 0)
      if (entry) this.#watchers.emit(...(JSON.parse(entry.text) as [string, string]))
    }
  }

  stop(): void {
    clearInterval(this.#timer)
    this.#timer = undefined
  }

  #readLastSequenceNumber(): number {
    return Number(this.#table.get(LAST_SEQUENCE_KEY, 0)?.text ?? 0)
  }
}

import { CallQueue, PRIORITY_CRITICAL } from '@poppy-kit/core'
import { Connection } from './connection.ts'
import type { Driver } from './drivers/driver.ts'
import { createWriteOperation } from './operations.ts'
import { SecondaryConnection } from './secondary-connection.ts'
import { readServerInfo } from './server-config.ts'
import type { SlotRouter } from './slot-router.ts'

/** Longer than the interval of `appendfsync everysec`. */
const WAIT_MS = 1500

/**
 * Confirms that writes have reached the append-only file and a replica, where the server has them.
 *
 * `WAITAOF` and `WAIT` block their connection and cover only its own writes. So they run on a second connection, after
 * a marker write that follows the confirmed ones in the server's log.
 */
export class DurabilityBarrier {
  readonly #driver: Driver
  readonly #deadlineMs: number
  readonly #secondary: SecondaryConnection
  readonly #queue: CallQueue<string, Error | undefined>

  constructor(driver: Driver, router: SlotRouter, deadlineMs: number) {
    this.#driver = driver
    this.#deadlineMs = deadlineMs
    this.#secondary = new SecondaryConnection(driver)
    this.#queue = new CallQueue(async (keys) => {
      const bySlot = new Map<string, Promise<Error | undefined>>()
      const confirmSlot = (key: string): Promise<Error | undefined> =>
        bySlot.getOrInsertComputed(router.getSlot(key), () => this.#confirmNode(key).catch((error) => error))
      return Promise.all(keys.map(confirmSlot)).finally(() => this.#secondary.closeWhenIdle())
    })
  }

  /** Resolves when the completed writes to `key` are durable. A rejection means that the caller must write again. */
  async confirm(key: string): Promise<void> {
    const error = await this.#queue.add(key)
    if (error) throw error
  }

  close(): void {
    this.#secondary.close()
  }

  async #confirmNode(key: string): Promise<undefined> {
    const withDeadline = <T>(response: Promise<T>): Promise<T> =>
      new Connection(this.#driver, this.#deadlineMs + WAIT_MS).withDeadline(response)
    // Read each time: a failover or a lost replica changes it.
    const info = await withDeadline(readServerInfo(this.#driver.sendToOwner(key, ['INFO'])))
    const commands = [
      info?.hasAppendOnlyFile && info.supportsWaitAof && ['WAITAOF', '1', '0', `${WAIT_MS}`],
      info?.hasReplica && ['WAIT', '1', `${WAIT_MS}`],
    ].filter((command) => Array.isArray(command))
    if (commands.length === 0) return undefined
    const driver = this.#secondary.open()
    const marker = createWriteOperation([{ key: `${key}:marker`, value: '', ttlMs: WAIT_MS }], PRIORITY_CRITICAL)
    const [result] = await new Connection(driver, this.#deadlineMs).run([marker])
    if (result instanceof Error) throw result
    for (const command of commands) {
      const [acknowledgedCount] = [await withDeadline(driver.sendToOwner(key, command))].flat()
      if (!Number(acknowledgedCount))
        throw new Error(`Redis did not confirm a write by ${command[0]} within ${WAIT_MS} ms.`)
    }
    return undefined
  }
}

import { runInBackground, Watchers } from '@poppy-kit/core'
import type { Connection } from './connection.ts'
import type { Driver } from './drivers/driver.ts'
import { SecondaryConnection } from './secondary-connection.ts'

/** Subscribes on a second connection, because a subscribed connection cannot run other commands. */
export class Subscriber {
  readonly #connection: Connection
  readonly #watchers = new Watchers()
  readonly #secondary: SecondaryConnection

  constructor(driver: Driver, connection: Connection) {
    this.#connection = connection
    this.#secondary = new SecondaryConnection(driver, (channel, message) => this.#watchers.emit(channel, message))
  }

  async watch(channel: string, onMessage: (message: string) => void): Promise<() => void> {
    const driver = this.#secondary.open()
    const stop = this.#watchers.add(channel, onMessage, () => this.#unsubscribe(channel))
    try {
      await this.#connection.withDeadline(driver.subscribe(channel))
      return stop
    } catch (error) {
      stop()
      throw error
    }
  }

  close(): void {
    this.#secondary.close()
  }

  #unsubscribe(channel: string): void {
    const driver = this.#secondary.current
    // If this fails, the channel's messages still arrive, and are discarded.
    if (driver) runInBackground(driver.unsubscribe(channel))
    if (this.#watchers.size === 0) this.#secondary.closeWhenIdle()
  }
}

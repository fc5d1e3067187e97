import type { EventEmitter } from 'node:events'

/** Everything that differs between Redis client libraries. */
export interface Driver {
  /** The library's client, which emits `ready` and `error`. */
  readonly client: EventEmitter
  readonly isCluster: boolean
  /** The prefix that is added to every key. */
  readonly keyPrefix: string
  /** The database number. */
  readonly database: number
  /** `idle` is a lazy client before its first connection. */
  getStatus(): 'idle' | 'connecting' | 'ready' | 'closed'
  connect(): Promise<unknown>
  /** `script` is the SHA-1 digest for `evalsha`, and the source for `eval`. */
  evaluate(command: 'eval' | 'evalsha', script: string, keys: string[], args: string[]): Promise<unknown>
  /** Sends a command that has no key, on the connection that serves `key`. */
  sendToOwner(key: string, command: string[]): Promise<unknown>
  /** Sends a command to each primary. */
  sendToPrimaries(command: string[]): Promise<unknown>[]
  /** Opens another connection, which reconnects and resubscribes whatever the application's options are. */
  duplicate(onMessage?: (channel: string, message: string) => void): Driver
  subscribe(channel: string): Promise<unknown>
  unsubscribe(channel: string): Promise<unknown>
  destroy(): void
}

export function getReconnectDelayMs(attempt: number): number {
  return Math.min(attempt * 100, 1000)
}

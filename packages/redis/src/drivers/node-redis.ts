import type { EventEmitter } from 'node:events'
import { runInBackground } from '@poppy-kit/core'
import { type Driver, getReconnectDelayMs } from './driver.ts'

/** The members that the store uses of a client, Cluster or Sentinel from the `redis` package. */
export interface NodeRedisClient extends EventEmitter {
  readonly isOpen: boolean
  readonly isReady: boolean
  connect(): Promise<unknown>
  sendCommand(...args: unknown[]): Promise<unknown>
  duplicate(overrides: object): NodeRedisClient
  subscribe(channel: string, listener: (message: string, channel: string) => void): Promise<unknown>
  unsubscribe(channel: string): Promise<unknown>
  destroy(): unknown
  readonly _keyPrefix?: unknown
  /** Only a standalone client has it. */
  readonly options?: { database?: number; socket?: object }
  /** Only a Cluster has these two. */
  readonly masters?: unknown[]
  nodeClient(node: unknown): Promise<NodeRedisClient>
  /** Only a Sentinel has it. */
  readonly getMasterNode?: unknown
}

// Overrides any type mapping of the application's, so that replies are strings and numbers.
const COMMAND_OPTIONS = { typeMapping: {} }

/** `connection` is set for the store's own connection, which sends nothing until that promise resolves. */
export function createNodeRedisDriver(
  client: NodeRedisClient,
  onMessage?: (channel: string, message: string) => void,
  connection?: Promise<unknown>,
): Driver {
  const isCluster = typeof client.nodeClient === 'function'
  // The library adds the prefix in its own commands, and not in `sendCommand`.
  const keyPrefix = String(client._keyPrefix ?? '')
  const listener = (message: string, channel: string): void => onMessage?.(channel, message)

  async function sendCommand(key: string | undefined, command: string[]): Promise<unknown> {
    if (connection) await connection
    const routing = isCluster ? [key, false] : client.getMasterNode ? [false] : []
    return client.sendCommand(...routing, command, COMMAND_OPTIONS)
  }

  return {
    client,
    isCluster,
    keyPrefix,
    database: client.options?.database ?? 0,
    // Never `idle`: the application calls `connect` itself, and a second call would throw.
    getStatus: () => (client.isReady ? 'ready' : client.isOpen ? 'connecting' : 'closed'),
    connect: () => client.connect(),
    evaluate(command, script, keys, args) {
      const prefixedKeys = keys.map((key) => keyPrefix + key)
      return sendCommand(prefixedKeys[0], [command, script, `${keys.length}`].concat(prefixedKeys, args))
    },
    sendToOwner: (key, command) => sendCommand(keyPrefix + key, command),
    sendToPrimaries: (command) =>
      client.masters?.map(async (node) => (await client.nodeClient(node)).sendCommand(command, COMMAND_OPTIONS)) ?? [
        sendCommand(undefined, command),
      ],
    duplicate(onCopyMessage) {
      const socket = { ...client.options?.socket, reconnectStrategy: getReconnectDelayMs }
      const copy = client.duplicate(client.options ? { socket, disableOfflineQueue: false } : {})
      const copyConnection = copy.connect()
      runInBackground(copyConnection)
      return createNodeRedisDriver(copy, onCopyMessage, copyConnection)
    },
    subscribe: async (channel) => connection?.then(() => client.subscribe(channel, listener)),
    unsubscribe: async (channel) => connection?.then(() => client.unsubscribe(channel)),
    destroy: () => runInBackground(Promise.try(() => client.destroy())),
  }
}

import { inspect } from 'node:util'
import { PRIORITY_CRITICAL, type Store } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import type { Redis } from 'ioredis'
import { admitRequest, getValues } from './admit.ts'
import { Connection } from './connection.ts'
import type { Driver } from './drivers/driver.ts'
import { createIoredisDriver } from './drivers/ioredis.ts'
import { createNodeRedisDriver, type NodeRedisClient } from './drivers/node-redis.ts'
import { DurabilityBarrier } from './durability.ts'
import { createListOperation, createPublishOperation, createWriteOperation } from './operations.ts'
import { validateServerConfig } from './server-config.ts'
import { SlotRouter } from './slot-router.ts'
import { Subscriber } from './subscriber.ts'

/** Options for {@link redisStore}. */
export interface RedisStoreOptions {
  /** Redis skips a command that arrives more than this many milliseconds after the call, such as one queued during an outage. Defaults to 2000. */
  deadlineMs?: number
  /** Accepts, outside local development, a Redis with no append-only file and no replica. A crash can then undo revocations. */
  allowDataLoss?: boolean
}

/** A client, Cluster or Sentinel from `ioredis` or `redis`. The type is structural, so only one of them need be installed. */
export type RedisClient = { duplicate(...args: never[]): unknown; connect(...args: never[]): unknown }

/**
 * Keeps state in Redis, through your own ioredis or node-redis client: standalone, Sentinel or Cluster. The store does not close the client.
 *
 * @example
 * const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', store: redisStore(new Redis(url)) })
 */
export function redisStore(client: RedisClient, { deadlineMs = 2000, allowDataLoss }: RedisStoreOptions = {}): Store {
  if (!Number.isInteger(deadlineMs) || deadlineMs < 1 || deadlineMs > 600_000) {
    throw new ConfigError(
      'invalid_store_option',
      `redisStore: deadlineMs must be an integer from 1 to 600000; received ${inspect(deadlineMs)}.`,
    )
  }
  const driver = createDriver(client)
  // Pub/sub ignores the key prefix and the database number, so both are added to channel names to isolate sites.
  const channelPrefix = `${driver.keyPrefix}${driver.database}:`
  const connection = new Connection(driver, deadlineMs)
  const router = new SlotRouter(driver, connection)
  const subscriber = new Subscriber(driver, connection)
  const barrier = new DurabilityBarrier(driver, router, deadlineMs)
  const pending = new Set<Promise<unknown>>()
  let validation: Promise<void> | undefined
  let isValidated = false
  let capacityBytes: number | undefined
  let closed = false
  let requiresDurability = false

  function check(): Promise<void> {
    validation ??= connection
      .withDeadline(validateServerConfig(driver, deadlineMs, !requiresDurability))
      .then((maxBytes) => {
        capacityBytes = maxBytes
        isValidated = true
      })
      .finally(() => {
        validation = undefined
      })
    return validation
  }

  /** Starts a call that `close` waits for. Nothing is stored until the server configuration has been validated. */
  function call<T>(start: () => Promise<T>): Promise<T> {
    if (closed) return Promise.reject(new Error('The store is closed.'))
    const response = isValidated ? start() : check().then(start)
    const removePending = (): boolean => pending.delete(response)
    pending.add(response)
    response.then(removePending, removePending)
    return response
  }

  return {
    get capacityBytes() {
      return capacityBytes
    },
    get: (keys) => call(() => getValues(router, keys)),
    write: (changes, priority) =>
      call(async () => {
        if (changes.length === 0) return true
        const operation = createWriteOperation(changes, priority)
        const [isApplied] = await router.run(operation)
        if (isApplied && priority === PRIORITY_CRITICAL) await barrier.confirm(operation.keys[0] as string)
        return isApplied === true
      }),
    list: (index, limit) => call(() => router.run(createListOperation(index, limit)) as Promise<string[]>),
    admit: (request, priority) => call(() => admitRequest(router, request, priority)),
    watch: (channel, listener) => call(() => subscriber.watch(channelPrefix + channel, listener)),
    async notify(channel, message) {
      await call(() => router.run(createPublishOperation(channelPrefix, channel, message)))
    },
    attach({ isDevelopment }) {
      requiresDurability ||= !isDevelopment && allowDataLoss !== true
      isValidated = false
    },
    check: () =>
      check().catch((error: Error) => {
        if (error instanceof ConfigError) throw error
        // An outage must not stop the site from starting and serving non-agent requests.
        process.emitWarning(`${error.message} Agents get 503 until it responds.`, { code: 'POPPY_REDIS_UNREACHABLE' })
      }),
    async close() {
      closed = true
      await Promise.allSettled(pending)
      subscriber.close()
      barrier.close()
    },
  }
}

function createDriver(client: RedisClient): Driver {
  const methods = Object(client)
  if (typeof methods.evalsha === 'function' && 'status' in methods) return createIoredisDriver(client as Redis)
  if (typeof methods.duplicate === 'function' && 'isReady' in methods)
    return createNodeRedisDriver(client as NodeRedisClient)
  throw new ConfigError(
    'invalid_store_option',
    `redisStore: client must be an ioredis or node-redis client, as in redisStore(new Redis(url)); received a value of type ${typeof client}.`,
  )
}

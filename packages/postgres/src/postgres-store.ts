import {
  type Admission,
  type AdmitRequest,
  CallQueue,
  type Change,
  hasCapacity,
  isDeleteOnly,
  isReadOnly,
  parseOptions,
  positiveInteger,
  type Store,
  StoreFullError,
  Sweeper,
  withTimeout,
} from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import type { Pool } from 'pg'
import { z } from 'zod'
import { Database } from './database.ts'
import { Subscriber } from './subscriber.ts'

/** Options for {@link postgresStore}. */
export interface PostgresStoreOptions {
  /** The schema in which the store creates its tables and functions. Defaults to `poppy`. */
  schema?: string
  /** The limit on stored records and index members, in bytes. Defaults to 4 GB. */
  maxBytes?: number
}

type AdmitResult = [
  values: (string | null)[],
  lostClaim: number | null,
  tallies: [count: number, remainingMs: number][],
]

const optionsSchema = z.strictObject({
  schema: z
    .string()
    .regex(/^(?!pg_)\w[\w-]{0,62}$/, 'expected at most 63 letters, digits, - or _')
    .default('poppy'),
  maxBytes: positiveInteger(4 * 1024 * 1024 * 1024),
})

/** How long `check` and `close` wait for a server that does not respond. */
const GRACE_MS = 5000

/**
 * Keeps state in PostgreSQL, through your own `pg` pool. It creates its tables at first use, and does not end the pool.
 *
 * @example
 * const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', store: postgresStore(new Pool()) })
 */
export function postgresStore(pool: Pool, options: PostgresStoreOptions = {}): Store {
  if (typeof pool?.query !== 'function' || typeof pool.totalCount !== 'number') {
    throw new ConfigError(
      'invalid_store_option',
      `postgresStore: pool must be a pg Pool, as in postgresStore(new Pool({ connectionString })); received a value of type ${typeof pool}.`,
    )
  }
  const { schema, maxBytes } = parseOptions('postgresStore', optionsSchema, options)
  // A server restart makes each idle connection emit an error, which would end a process that has no listener.
  if (!pool.listeners('error').includes(ignoreError)) pool.on('error', ignoreError)
  const database = new Database(pool, schema)
  const subscriber = new Subscriber(database)
  let usedBytes = 0
  let isClosed = false

  const sweeper = new Sweeper(async (limit, maxExpiry) => {
    const [bytes, isFinished] = await database.call<[number, boolean]>('sweep', limit, maxExpiry)
    usedBytes = bytes
    if (!isFinished) sweeper.requestFullSweep()
    return isFinished
  })

  async function sendAdmits(requests: AdmitRequest[]): Promise<Admission[]> {
    const results = await database.call<AdmitResult[]>('admit', requests.map(encodeAdmitRequest))
    return results.map(decodeAdmission)
  }

  const queues = {
    // Separate queues, so that a read never waits for a lock or a flush to disk.
    reads: new CallQueue(sendAdmits),
    admits: new CallQueue(sendAdmits),
    lists: new CallQueue((calls: [string, number][]) => database.call<string[][]>('list', calls)),
    writes: new CallQueue(async (calls: (readonly Change[])[]) => {
      const encoded = calls.map((changes) => changes.map(encodeChange))
      const groups = new Set(encoded.flat().map(({ key }) => key.slice(key.indexOf('{'), key.indexOf('}'))))
      const [bytes, results] = await database.call<[number, boolean[]]>('write', encoded, [...groups])
      usedBytes = bytes
      return results
    }),
    messages: new CallQueue((calls: [string, string][]) => database.call('publish', calls).then((): undefined[] => [])),
  }

  function enqueue<Call, Result>(queue: CallQueue<Call, Result>, call: NoInfer<Call>): Promise<Result> {
    return isClosed ? Promise.reject(new Error('The store is closed.')) : queue.add(call)
  }

  return {
    capacityBytes: maxBytes,
    get: async (keys) => (await enqueue(queues.reads, { read: keys, claims: [], counts: [] })).values,
    async write(changes, priority) {
      if (!hasCapacity(usedBytes / maxBytes, priority) && !isDeleteOnly(changes)) throw new StoreFullError()
      return enqueue(queues.writes, changes)
    },
    list: (index, limit) => enqueue(queues.lists, [index, limit]),
    admit: (request) => enqueue(isReadOnly(request) ? queues.reads : queues.admits, request),
    watch: (channel, listener) => subscriber.watch(channel, listener),
    notify: (channel, message) => enqueue(queues.messages, [channel, JSON.stringify(message)]),
    check: () =>
      withTimeout(database.prepare(), GRACE_MS, () => {
        throw new Error(`PostgreSQL did not respond within ${GRACE_MS} ms.`)
      }).catch((error: Error) => {
        if (error instanceof ConfigError) throw error
        // An outage must not stop the site from starting and serving non-agent requests.
        process.emitWarning(`${error.message} Agents get 503 until it responds.`, {
          code: 'POPPY_POSTGRES_UNREACHABLE',
        })
      }),
    async close() {
      isClosed = true
      subscriber.close()
      const pending = [sweeper.stop(), ...Object.values(queues).map((queue) => queue.drain())]
      await withTimeout(Promise.all(pending), GRACE_MS, ignoreError)
    },
  }
}

function ignoreError(): void {}

function encodeAdmitRequest({ read, claims, counts }: AdmitRequest): unknown[] {
  return [
    read,
    claims.map(({ key, ttlMs }) => [key, ttlMs]),
    counts.map(({ key, windowMs, amount = 1 }) => [key, windowMs, amount]),
  ]
}

function decodeAdmission([values, lostClaim, tallies]: AdmitResult): Admission {
  return {
    values: values.map((value) => value ?? undefined),
    lostClaim: lostClaim ?? undefined,
    // The server's clock may differ from this process's, so it reports a duration.
    tallies: tallies.map(([count, remainingMs]) => ({ count, resetAt: Date.now() + remainingMs })),
  }
}

/** A property that is `undefined` is omitted from the JSON, which is how the `write` function detects it. */
function encodeChange(change: Change): { key: string; [property: string]: unknown } {
  if ('index' in change) return { key: change.index, member: JSON.stringify(change.member), ttlMs: change.ttlMs }
  const { key, value, ttlMs, expect } = change
  return { key, value: JSON.stringify(value), ttlMs, expect: expect === null ? null : JSON.stringify(expect) }
}

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { memoryStore } from '@poppy-kit/core'
import * as ioredis6 from 'ioredis'
import * as ioredis5 from 'ioredis5'
import { fileStore } from 'poppy-kit/file-store'
import { postgresStore } from 'poppy-kit/postgres'
import { redisStore } from 'poppy-kit/redis'
import { storeContract } from 'poppy-kit/testing'
import { afterAll, beforeAll, describe, test } from 'vitest'
import { hasPostgres, startPgBouncer, startPostgres } from '../../support/postgres.ts'
import {
  connectNodeRedis,
  connectRedis,
  hasRedis,
  startCluster,
  startRedis,
  startSentinel,
} from '../../support/redis.ts'

function defineContractTests(open) {
  for (const { name, run } of storeContract(open)) test.concurrent(name, run)
}

describe('memoryStore', () => {
  const store = memoryStore()
  defineContractTests(() => store)
})

describe('fileStore', () => {
  const directory = mkdtempSync(join(tmpdir(), 'poppy-'))
  afterAll(() => rmSync(directory, { recursive: true }))
  defineContractTests(() => fileStore(directory))
})

describe.skipIf(!hasRedis)('redisStore', () => {
  const servers = {}
  beforeAll(async () => {
    const [standalone, sentinel, cluster] = await Promise.all([startRedis(), startSentinel(), startCluster()])
    Object.assign(servers, { standalone, sentinel, cluster })
  })
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())))

  describe.each([
    ['standalone', 6, {}],
    ['standalone', 6, { keyPrefix: 'app:', db: 3, stringNumbers: true, enableAutoPipelining: true, lazyConnect: true }],
    ['standalone', 5, { keyPrefix: 'app:' }],
    ['sentinel', 6, {}],
    ['sentinel', 5, { keyPrefix: 'app:' }],
    ['cluster', 6, {}],
    ['cluster', 6, { redisOptions: { keyPrefix: '{app}:' } }],
    ['cluster', 5, { keyPrefix: 'app:', enableAutoPipelining: true }],
  ])('on %s, ioredis %i, %j', (kind, version, options) => {
    let clients = []
    let opened = 0
    beforeAll(() => {
      clients = [0, 1].map(() => connectRedis(servers[kind].address, options, version === 5 ? ioredis5 : ioredis6))
      // Every case has two stores of its own.
      for (const client of clients) client.setMaxListeners(100)
    })
    afterAll(() => {
      for (const client of clients) client.disconnect()
    })
    defineContractTests(() => redisStore(clients[opened++ % 2], { deadlineMs: 30_000 }))
  })

  describe.each([
    ['standalone', { keyPrefix: 'app:', database: 2, RESP: 2 }],
    ['sentinel', {}],
    ['cluster', { keyPrefix: 'app:' }],
  ])('on %s, node-redis, %j', (kind, options) => {
    let clients = []
    let opened = 0
    beforeAll(async () => {
      clients = await Promise.all([0, 1].map(() => connectNodeRedis(servers[kind].address, options)))
      for (const client of clients) client.setMaxListeners(100)
    })
    afterAll(() => Promise.all(clients.map((client) => client.destroy())))
    defineContractTests(() => redisStore(clients[opened++ % 2], { deadlineMs: 30_000 }))
  })
})

describe.skipIf(!hasPostgres).each([
  ['directly', startPostgres],
  ['through PgBouncer in transaction mode', startPgBouncer],
])('postgresStore %s', (_, start) => {
  let server
  let pools = []
  let opened = 0
  beforeAll(async () => {
    server = await start()
    pools = [server.connect(), server.connect()]
  })
  afterAll(async () => {
    await Promise.all(pools.map((pool) => pool.end()))
    await server.stop()
  })
  defineContractTests(() => postgresStore(pools[opened++ % 2]))
})

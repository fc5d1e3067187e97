import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { StoreFullError } from '@poppy-kit/core'
import * as ioredis6 from 'ioredis'
import * as ioredis5 from 'ioredis5'
import { redisStore } from 'poppy-kit/redis'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { connectRedis, hasRedis, startCluster, startRedis } from '../support/redis.ts'
import { claim, closeAfterTest, count, MINUTE, times } from '../support/stores.ts'
import { startTcpProxy } from '../support/tcp-proxy.ts'
import { waitUntil } from '../support/wait.ts'

afterEach(() => vi.restoreAllMocks())

function openStore(address, { library = ioredis6, deadlineMs = 20_000, ...options } = {}) {
  const client = connectRedis(address, options, library)
  onTestFinished(() => client.disconnect())
  return { client, store: closeAfterTest(redisStore(client, { deadlineMs })) }
}

/** A verified request, with every key in a group of its own unless `group` is given. */
const createAdmitRequest = (id, group?) => ({
  read: times(4, (n) => `{${group ?? `read ${n}`}}:${n}`),
  claims: [{ key: `{${group ?? 'proof'}}:proof:${id}`, ttlMs: MINUTE }],
  counts: times(3, (n) => ({ key: `{${group ?? `count ${n}`}}:count:${n}`, windowMs: MINUTE })),
})

/** Counts the commands that `work` sends, and its sequential round trips. */
async function measureTrips(client, work) {
  const evalsha = client.evalsha.bind(client)
  let completedTrips = 0
  const spy = vi.spyOn(client, 'evalsha').mockImplementation(async (...args) => {
    const trip = completedTrips + 1
    const reply = await evalsha(...args)
    completedTrips = Math.max(completedTrips, trip)
    return reply
  })
  await work()
  const commands = spy.mock.calls.length
  spy.mockRestore()
  return { commands, roundTrips: completedTrips }
}

test('a value other than a Redis client, or an invalid deadlineMs, is a configuration error', () => {
  const otherClient = { evalSha() {}, duplicate() {} }
  for (const client of [undefined, 'redis://cache.example', otherClient]) {
    expect(() => redisStore(client)).toThrow(/ioredis or node-redis client.*invalid_store_option/)
  }
  for (const deadlineMs of [0, 1.5, '2000']) {
    expect(() => redisStore(new ioredis6.Redis({ lazyConnect: true }), { deadlineMs })).toThrow(
      /deadlineMs.*invalid_store_option/,
    )
  }
})

describe.skipIf(!hasRedis)('on one server', () => {
  let server: Awaited<ReturnType<typeof startRedis>>
  beforeAll(async () => {
    server = await startRedis()
  })
  afterAll(() => server.stop())
  beforeEach(() => server.command('FLUSHALL'))

  async function configure(name, value, original) {
    await server.command('CONFIG', 'SET', name, value)
    onTestFinished(() => server.command('CONFIG', 'SET', name, original))
  }

  describe.each([
    [5, ioredis5],
    [6, ioredis6],
  ])('with ioredis %i', (_, library) => {
    test('calls that are resent after a lost reply take effect once, and return their first results', async () => {
      const proxy = await startTcpProxy(server.port)
      const { store } = openStore(proxy.address, { library })
      const direct = openStore(server.address).store
      const received = []
      await direct.watch('{c}', (message) => received.push(message))
      await store.write([{ key: '{code}', value: 'unused' }])
      proxy.dropNextReply = true
      const [acquired, acquiredTwice, counted, taken, created] = await Promise.all([
        claim(store, '{proof}'),
        claim(store, '{proof}'),
        count(store, '{counter}'),
        store.write([{ key: '{code}', value: undefined, expect: 'unused' }]),
        store.write([{ key: '{new}', value: 'v', expect: null }]),
        store.notify('{c}', 'delta'),
      ])
      expect([proxy.droppedCount, acquired, acquiredTwice, counted, taken, created]).toEqual([
        1,
        true,
        false,
        1,
        true,
        true,
      ])
      expect(await count(direct, '{counter}')).toBe(2)
      await store.notify('{c}', 'end')
      await waitUntil(() => expect(received).toEqual(['delta', 'end']))
    })

    test('a write that is resent does not undo a revocation made in between', async () => {
      const proxy = await startTcpProxy(server.port)
      const { client, store } = openStore(proxy.address, { library })
      await store.get(['{grant}'])
      proxy.dropNextReply = true
      const written = store.write([{ key: '{grant}', value: 'live' }])
      await new Promise((resolve) => client.once('close', resolve))
      proxy.queuedCommands = []
      await openStore(server.address).store.write([{ key: '{grant}', value: undefined }])
      for (const send of proxy.queuedCommands) send()
      proxy.queuedCommands = undefined
      expect([await written, await store.get(['{grant}'])]).toEqual([true, [undefined]])
    })

    test('flushed scripts are loaded again', async () => {
      const { store } = openStore(server.address, { library })
      expect(await count(store, '{n}')).toBe(1)
      await server.command('SCRIPT', 'FLUSH')
      expect(await count(store, '{n}')).toBe(2)
    })

    test('watchers resubscribe after their connection is killed, even if the client itself never retries', async () => {
      const { store } = openStore(server.address, { library, retryStrategy: null, autoResubscribe: false })
      const received = []
      await store.watch('{c}', (message) => received.push(message))
      expect(await server.command('CLIENT', 'KILL', 'TYPE', 'pubsub')).toBeGreaterThan(0)
      await waitUntil(async () => {
        await store.notify('{c}', 'back')
        expect(received).toContain('back')
      })
    })

    test('check waits for a client that has no offline queue to connect', async () => {
      const { client, store } = openStore(server.address, { library, enableOfflineQueue: false, lazyConnect: true })
      await store.check()
      expect(client.status).toBe('ready')
    })
  })

  test('a command that arrives after its deadline does nothing', async () => {
    const proxy = await startTcpProxy(server.port)
    const { client, store } = openStore(proxy.address, { deadlineMs: 300 })
    await waitUntil(() => store.get(['{a}']))
    proxy.queuedCommands = []
    await expect(store.write([{ key: '{a}', value: 'late' }])).rejects.toThrow(
      'did not respond within deadlineMs (300 ms)',
    )
    await sleep(20)
    for (const send of proxy.queuedCommands) send()
    proxy.queuedCommands = undefined
    expect(await client.dbsize()).toBe(0)
  })

  test('commands do not accumulate for an unresponsive server, and resume once it responds', async () => {
    const { client, store } = openStore(server.address, { deadlineMs: 200 })
    await waitUntil(() => store.get(['{a}']))
    const getInSeparateTicks = async (length) => {
      const calls = []
      while (calls.length < length) {
        calls.push(store.get(['{a}']).catch(() => 'rejected'))
        await new Promise(setImmediate)
      }
      return new Set(await Promise.all(calls))
    }
    server.pause()
    try {
      await getInSeparateTicks(100)
      expect(await getInSeparateTicks(500)).toEqual(new Set(['rejected']))
      expect(client.commandQueue.length).toBeLessThan(150)
    } finally {
      server.resume()
    }
    await waitUntil(() => store.get(['{a}']))
  })

  test.each([-3_600_000, 3_600_000])("a clock skew of %i ms from Redis's has no effect", async (skewMs) => {
    vi.spyOn(performance, 'timeOrigin', 'get').mockReturnValue(performance.timeOrigin + skewMs)
    const { store } = openStore(server.address)
    expect([await count(store, '{n}'), await count(store, '{n}')]).toEqual([1, 2])
  })

  test('a request is one round trip, and so are 80 in one event loop iteration', async () => {
    const { client, store } = openStore(server.address)
    await store.admit(createAdmitRequest('warm'))
    const once = { commands: 1, roundTrips: 1 }
    expect(await measureTrips(client, () => store.admit(createAdmitRequest('one')))).toEqual(once)
    expect(await measureTrips(client, () => Promise.all(times(80, (n) => store.admit(createAdmitRequest(n)))))).toEqual(
      once,
    )
  })

  test('every key has the prefix and an expiry, and an index removes its expired members', async () => {
    const { store } = openStore(server.address, { keyPrefix: 'app:' })
    await store.admit(createAdmitRequest('one'))
    await store.write([1, MINUTE].map((ttlMs) => ({ index: '{i}', member: `${ttlMs}`, ttlMs })))
    await sleep(5)
    await store.write([{ index: '{i}', member: 'absent', ttlMs: 0 }])
    const keys = await server.command('KEYS', '*')
    expect(keys).toContain('app:{i}')
    for (const key of keys) {
      expect(key).toMatch(/^app:/)
      expect(await server.command('PTTL', key)).toBeGreaterThan(0)
    }
    expect(await server.command('ZCARD', 'app:{i}')).toBe(1)
  })

  test('sites with different key prefixes or databases do not share channels', async () => {
    const stores = [{ keyPrefix: 'one:' }, { db: 1 }, {}].map((options) => openStore(server.address, options).store)
    const received = []
    await stores[2].watch('{c}', (message) => received.push(message))
    for (const [n, store] of stores.entries()) await store.notify('{c}', `${n}`)
    await waitUntil(() => expect(received).toEqual(['2']))
  })

  test('a full Redis rejects additions, and still reads, deletes and revokes', async () => {
    const { store } = openStore(server.address)
    await store.write(['{a}:1', '{a}:2'].map((key) => ({ key, value: 'v' })))
    await configure('maxmemory', 1, 0)
    const results = await Promise.allSettled([
      store.write([{ key: '{revoked}', value: 'v' }], 'revocation'),
      claim(store, '{assertion}', { priority: 'revocation' }),
      store.write([{ key: '{a}:1', value: undefined }]),
      store.write([
        { key: '{a}:2', value: undefined },
        { key: '{a}:3', value: 'v' },
      ]),
      claim(store, '{proof}'),
    ])
    const full = new StoreFullError()
    expect(results.map(({ value, reason }) => value ?? reason)).toEqual([true, true, true, full, full])
    expect(await store.get(['{revoked}', '{a}:1', '{a}:2', '{a}:3'])).toEqual(['v', undefined, 'v', undefined])
  })

  test('a call that Redis rejects does not fail the rest of its batch', async () => {
    const { store } = openStore(server.address)
    await server.command('LPUSH', '{list}', 'x')
    const [bad, good] = await Promise.allSettled([store.get(['{list}']), claim(store, '{proof}')])
    expect([bad.reason.message, good.value]).toEqual([expect.stringContaining('WRONGTYPE'), true])
  })

  test("a master that has become a replica accepts no claim, and calls the client's reconnectOnError", async () => {
    const demoted = await startRedis()
    onTestFinished(() => demoted.stop())
    const reconnectOnError = vi.fn(() => false)
    const { store } = openStore(demoted.address, { reconnectOnError })
    await demoted.command('REPLICAOF', '127.0.0.1', server.address.port)
    await expect(claim(store, '{proof}')).rejects.toThrow('READONLY')
    expect(reconnectOnError).toHaveBeenCalledWith(
      expect.objectContaining({ message: expect.stringContaining('READONLY') }),
    )
  })

  test('an error does not carry the record that was being written', async () => {
    await configure('min-replicas-to-write', 1, 0)
    const { store } = openStore(server.address)
    const error = await store.write([{ key: '{a}', value: 'private' }]).catch((rejection) => rejection)
    expect(error.message).toContain('NOREPLICAS')
    expect(inspect(error, { depth: 9 })).not.toContain('private')
  })

  test.each(['allkeys-lru', 'volatile-ttl'])('the policy %s is a configuration error', async (policy) => {
    const { store } = openStore(server.address)
    await store.check()
    await configure('maxmemory-policy', policy, 'noeviction')
    await expect(store.check()).rejects.toMatchObject({
      code: 'redis_evicts',
      message: expect.stringContaining(policy),
    })
  })

  test('without check(), an eviction policy fails every call until it is fixed', async () => {
    await configure('maxmemory-policy', 'allkeys-lru', 'noeviction')
    const { store } = openStore(server.address)
    await expect(claim(store, '{proof}')).rejects.toMatchObject({ code: 'redis_evicts' })
    await server.command('CONFIG', 'SET', 'maxmemory-policy', 'noeviction')
    expect(await claim(store, '{proof}')).toBe(true)
  })

  test.each([ioredis5, ioredis6])(
    'a wrong password is a configuration error that does not show it (%#)',
    async (library) => {
      const { store } = openStore(server.address, { library, username: 'nobody', password: 'hunter2' })
      const error = await store.check().catch((rejection) => rejection)
      expect(error.code).toBe('redis_login_failed')
      expect(inspect(error, { depth: 9 })).not.toContain('hunter2')
    },
  )

  test('a server that is down at the start gives a warning, and is used once it is up', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
    await server.kill()
    const { store } = openStore(server.address)
    await store.check().finally(() => server.start())
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('ECONNREFUSED'), { code: 'POPPY_REDIS_UNREACHABLE' })
    expect(await waitUntil(() => count(store, '{n}'))).toBe(1)
  })

  test('works for a user who has only its own keys and channels, and may not read the eviction policy', async () => {
    await server.command('ACL', 'SETUSER', 'kit', 'on', '>demo', '~app:*', '&app:*', '+@all', '-@dangerous')
    const { store } = openStore(server.address, {
      username: 'kit',
      password: 'demo',
      keyPrefix: 'app:',
      enableReadyCheck: false,
    })
    await store.check()
    const received = []
    await store.watch('{c}', (message) => received.push(message))
    await store.notify('{c}', `${await claim(store, '{proof}')}`)
    await waitUntil(() => expect(received).toEqual(['true']))
  })

  describe('the second connection', () => {
    const waitForChannels = (expected) =>
      waitUntil(async () => expect(await server.command('PUBSUB', 'CHANNELS')).toEqual(expected))

    test("is closed by close(), which leaves the application's client open and unchanged", async () => {
      const { client, store } = openStore(server.address)
      await once(client, 'ready')
      const listeners = client.listenerCount('end')
      await store.watch('{c}', () => {})
      await waitForChannels(['0:{c}'])
      await store.close()
      await waitForChannels([])
      expect([await client.ping(), client.listenerCount('end')]).toEqual(['PONG', listeners])
      await expect(store.get(['{a}'])).rejects.toThrow('closed')
    })

    test("is closed when the application's client ends", async () => {
      const { client, store } = openStore(server.address)
      await store.watch('{c}', () => {})
      await client.quit()
      await waitForChannels([])
    })
  })
})

describe.skipIf(!hasRedis)('on a Cluster', () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>
  beforeAll(async () => {
    cluster = await startCluster()
  })
  afterAll(() => cluster.stop())

  test('a request with one claim or two is two round trips, and one if its claim and counters share a slot', async () => {
    const { client, store } = openStore(cluster.address)
    await store.get(times(30, (n) => `{loads the script ${n}}`))
    expect((await measureTrips(client, () => store.admit(createAdmitRequest('spread')))).roundTrips).toBe(2)
    const bound = {
      ...createAdmitRequest('bound'),
      claims: ['{session}', '{proof}'].map((key) => ({ key, ttlMs: MINUTE })),
    }
    expect((await measureTrips(client, () => store.admit(bound))).roundTrips).toBe(2)
    const sharing = { ...createAdmitRequest('sharing', 'agent'), read: createAdmitRequest('').read }
    expect((await measureTrips(client, () => store.admit(sharing))).roundTrips).toBe(1)
  })

  test('one node that evicts is a configuration error', async () => {
    await cluster.nodes[2].command('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu')
    await expect(openStore(cluster.address).store.check()).rejects.toMatchObject({ code: 'redis_evicts' })
  })
})

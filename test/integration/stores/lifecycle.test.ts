import { once } from 'node:events'
import { memoryStore } from 'poppy-kit/express'
import { fileStore } from 'poppy-kit/file-store'
import { redisStore } from 'poppy-kit/redis'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { hasRedis, startRedis } from '../../support/redis.ts'
import { send, startSite } from '../../support/site.ts'
import { closeAfterTest, createTempDirectory, kill, runProgram } from '../../support/stores.ts'
import { mountRooms } from '../../support/suite.ts'
import { waitUntil } from '../../support/wait.ts'
import { createUserV1, createUserV01, startAgentHost } from '../../support/wire-agent.ts'

let agents: Awaited<ReturnType<typeof startAgentHost>>
beforeAll(async () => {
  agents = await startAgentHost()
})
afterAll(() => agents.close())

async function startSiteWithStore(host, store, limits = { storeTimeoutMs: 30_000 }) {
  const testSite = await startSite(
    host,
    ({ app, site, kit, echo }) => {
      app.use(kit.tokenEndpoint(site), kit.verifier(site), kit.rateLimit(site, { perAgent: 900, perSession: 900 }))
      app.route('GET', '/rooms', echo)
      app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
    },
    { store, limits },
  )
  onTestFinished(() => testSite.close())
  return testSite
}

/** Runs programs/leave-open.ts, which notifies `{c}`, and expects it to exit. */
async function expectProcessExit(settings, watcher?) {
  const received = []
  await watcher?.watch('{c}', (message) => received.push(message))
  const child = runProgram('leave-open', settings)
  onTestFinished(() => kill(child))
  expect(await once(child, 'exit')).toEqual([0, null])
  if (watcher) await waitUntil(() => expect(received).toEqual([`from ${child.pid}`]))
}

test('a memory store that is not closed lets its process exit', () => expectProcessExit({}))

test('a file store that is not closed lets its process exit, and notifies a watcher in another process', () => {
  const directory = createTempDirectory()
  return expectProcessExit({ directory }, closeAfterTest(fileStore(directory)))
})

describe.each(hosts)('on $name', (host) => {
  test('site.close() finishes pending writes; then it is unhealthy, agents get 503 and non-agent requests are served', async () => {
    const directory = createTempDirectory()
    const testSite = await startSiteWithStore(host, fileStore(directory))
    const user = createUserV01(agents.addAgent(), testSite)
    await user.signIn()
    expect(await testSite.site.health()).toEqual({ ok: true })
    const written = testSite.site.storage.write([{ key: '{last}', value: 'v' }])
    await Promise.all([testSite.site.close(), testSite.site.close()])
    expect([await closeAfterTest(fileStore(directory)).get(['{last}']), await written]).toEqual([['v'], true])
    expect(await testSite.site.health()).toEqual({ ok: false })
    expect([(await user.call('/bookings')).status, (await send(`${testSite.url}/rooms`)).status]).toEqual([503, 200])
  })

  test('site.close() completes a token request that has redeemed its code, and rejects new requests', async () => {
    const directory = createTempDirectory()
    const store = fileStore(directory)
    const testSite = await startSiteWithStore(host, store)
    const [user, late] = [createUserV1(agents.addAgent(), testSite), createUserV1(agents.addAgent(), testSite)]
    const { write } = store
    let closed
    store.write = async (changes, priority) => {
      const written = await write(changes, priority)
      if (!closed && changes[0].value?.includes('"state":"active"')) {
        closed = testSite.site.close()
        await new Promise(setImmediate)
        expect((await late.refresh({ refresh_token: 'any' })).status).toBe(503)
      }
      return written
    }
    expect((await user.signIn()).status).toBe(200)
    await closed
    const limits = { storeTimeoutMs: 30_000 }
    const next = await startSite(host, mountRooms, { store: fileStore(directory), origin: testSite.url, limits })
    onTestFinished(next.close)
    expect((await createUserV1(user.agent, next).refresh({ refresh_token: user.tokens.refresh_token })).status).toBe(
      200,
    )
  })

  test('a store that throws synchronously gives agents 503 and an event', async () => {
    const fail = () => {
      throw new Error('No connection.')
    }
    const testSite = await startSiteWithStore(host, { ...memoryStore(), get: fail, admit: fail })
    expect((await createUserV1(agents.addAgent(), testSite).call('/rooms')).status).toBe(503)
    expect(await testSite.events('store.failed')).toMatchObject([{ reason: 'error', detail: 'No connection.' }])
  })

  test('a store that never responds is unhealthy, and gives agents 503 with Retry-After and an event', async () => {
    const never = () => new Promise(() => {})
    const testSite = await startSiteWithStore(
      host,
      { ...memoryStore(), get: never, admit: never },
      { storeTimeoutMs: 20 },
    )
    expect(await testSite.site.health()).toEqual({ ok: false })
    const { status, headers } = await createUserV1(agents.addAgent(), testSite).call('/rooms')
    expect([status, headers.has('retry-after')]).toEqual([503, true])
    expect(await testSite.events('store.failed')).toMatchObject([{ reason: 'timeout' }, { reason: 'timeout' }])
  })
})

describe.skipIf(!hasRedis)('on Redis', () => {
  let server: Awaited<ReturnType<typeof startRedis>>
  let client: ReturnType<typeof server.connect>
  beforeAll(async () => {
    server = await startRedis()
    client = server.connect()
  })
  afterAll(() => {
    client.disconnect()
    return server.stop()
  })
  const open = () => redisStore(client, { deadlineMs: 30_000 })

  test('a store that is not closed lets its process exit once its client has quit, and notifies a watcher in another process', () =>
    expectProcessExit({ address: server.address }, closeAfterTest(open())))

  test.each([
    ['0.1', createUserV01, {}],
    ['1.0 with a Bearer token', createUserV1, {}],
    ['1.0 with a bound token', createUserV1, { dpop: true }],
  ])(
    'a verified, rate-limited request in %s is one command, and a non-agent request is none',
    async (_, newUser, options) => {
      const testSite = await startSiteWithStore(hosts[1], open())
      const user = newUser(agents.addAgent(), testSite, options)
      await user.signIn()
      await user.call('/bookings')
      const sent = vi.spyOn(client, 'sendCommand')
      onTestFinished(() => sent.mockRestore())
      const { status, headers } = await user.call('/bookings')
      await send(`${testSite.url}/rooms`)
      expect([status, headers.get('ratelimit'), sent.mock.calls.length]).toEqual([
        200,
        expect.stringContaining('r=598'),
        1,
      ])
    },
  )

  test('site.ready() rejects if Redis evicts keys', async () => {
    await server.command('CONFIG', 'SET', 'maxmemory-policy', 'volatile-lru')
    const { site } = await startSiteWithStore(hosts[1], open())
    await expect(site.ready()).rejects.toMatchObject({ code: 'redis_evicts' })
  })
})

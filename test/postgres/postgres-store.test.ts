import { randomUUID } from 'node:crypto'
import { Client } from 'pg'
import { postgresStore } from 'poppy-kit/postgres'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { connectPostgres, hasPostgres, startPostgres } from '../support/postgres.ts'
import { findFreePort } from '../support/redis.ts'
import { claim, fill, times } from '../support/stores.ts'
import { useSite } from '../support/suite.ts'
import { waitUntil } from '../support/wait.ts'

const createName = () => `t${randomUUID().replaceAll('-', '')}`

test.each([
  ['a connection string', 'postgres://localhost/rooms'],
  ['a single client', new Client()],
])('%s in place of a pool is a configuration error', (_, pool) => {
  expect(() => postgresStore(pool)).toThrow(/invalid_store_option/)
})

test.each([{ schema: 'a"b' }, { schema: "a'b" }, { schema: 'pg_poppy' }, { maxBytes: 0 }, { table: 'poppy' }])(
  'the options %j are a configuration error',
  (options) => expect(() => postgresStore(connectPostgres({ port: 1 }), options)).toThrow(/invalid_option/),
)

describe.skipIf(!hasPostgres)('postgresStore', () => {
  let server
  beforeAll(async () => {
    server = await startPostgres()
  })
  afterAll(() => server.stop())

  function openStore({ schema = createName(), pool = server.connect(), ...options } = {}) {
    const store = postgresStore(pool, { schema, ...options })
    onTestFinished(() => store.close().then(() => pool.end()))
    return { store, pool, schema }
  }

  test('ten processes that start at once create the tables once', async () => {
    const schema = 'Rooms-Agents'
    const stores = times(10, () => openStore({ schema }).store)
    await Promise.all(stores.map((store, index) => store.write([{ key: `{${index}}`, value: 'v' }])))
    expect(await stores[0].get(times(10, (index) => `{${index}}`))).toEqual(times(10, () => 'v'))
  })

  test('a user who owns an empty schema needs no other privilege', async () => {
    const user = createName()
    await server.query(`CREATE ROLE ${user} LOGIN; CREATE SCHEMA ${user} AUTHORIZATION ${user}`)
    expect(await claim(openStore({ schema: user, pool: server.connect({ user }) }).store, '{a}')).toBe(true)
    await expect(openStore({ pool: server.connect({ user }) }).store.check()).rejects.toThrow(
      /permission denied.*postgres_misconfigured/s,
    )
  })

  test.each([
    [{ user: 'nobody' }, /role "nobody" does not exist/],
    [{ database: 'absent' }, /database "absent" does not exist/],
    [{ options: '-c default_transaction_isolation=serializable' }, /received 'serializable'/],
  ])('a pool with %j fails at start', async (options, message) => {
    const error = await openStore({ pool: server.connect(options) })
      .store.check()
      .catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'postgres_misconfigured', message: expect.stringMatching(message) })
  })

  test("the application's own table is never taken over", async () => {
    const schema = createName()
    await server.query(`CREATE SCHEMA ${schema}; CREATE TABLE ${schema}.records (title text)`)
    await expect(openStore({ schema }).store.check()).rejects.toThrow(/already exists.*postgres_misconfigured/s)
  })

  test('a schema from a later release is rejected', async () => {
    const { store, schema } = openStore()
    await store.check()
    await server.query(`COMMENT ON TABLE ${schema}.records IS '99'`)
    await expect(openStore({ schema }).store.get(['{a}'])).rejects.toThrow(/store_too_new/)
  })

  test('an unreachable server is a warning at start, and an error for each call', async () => {
    const emitWarning = vi.spyOn(process, 'emitWarning').mockReturnValue()
    onTestFinished(() => emitWarning.mockRestore())
    const { store } = openStore({ pool: connectPostgres({ port: await findFreePort() }) })
    await store.check()
    expect(emitWarning).toHaveBeenCalledWith(expect.stringContaining('ECONNREFUSED'), {
      code: 'POPPY_POSTGRES_UNREACHABLE',
    })
    await expect(store.get(['{a}'])).rejects.toThrow('PostgreSQL failed')
  })

  test('expired rows are deleted in several batches, and their bytes are freed', async () => {
    const { store, schema } = openStore()
    await Promise.all(
      times(1200, (index) => [
        store.write([
          { key: `r{${index}}`, value: 'v', ttlMs: 1 },
          { index: `i{${index}}`, member: 'm', ttlMs: 1 },
        ]),
        store.admit({
          read: [],
          claims: [{ key: `c{${index}}`, ttlMs: 1 }],
          counts: [{ key: `n{${index}}`, windowMs: 1 }],
        }),
      ]).flat(),
    )
    await store.write([{ key: '{kept}', value: 'v' }])
    const counts = ['records', 'members', 'claims', 'counters'].map(
      (table) => `(SELECT count(*)::int FROM ${schema}.${table}) ${table}`,
    )
    await waitUntil(async () =>
      expect(await server.query(`SELECT ${counts}`)).toEqual([{ records: 1, members: 0, claims: 0, counters: 0 }]),
    )
    await store.write([{ key: '{kept}', value: undefined }])
    expect(await server.query(`SELECT sum(bytes)::int bytes FROM ${schema}.usage`)).toEqual([{ bytes: 0 }])
  })

  test('a full store accepts writes by priority, and again after a delete', async () => {
    const { store } = openStore({ maxBytes: 2 ** 20 })
    const write = (key, priority?) => store.write([{ key, value: 'x'.repeat(50_000) }], priority)
    await fill((index) => write(`{${index}}`))
    await expect(write('{ordinary}')).rejects.toThrow('The store is full.')
    expect(await write('{vetted}', 'vetted')).toBe(true)
    await fill((index) => write(`v{${index}}`, 'vetted'))
    expect(await write('{revocation}', 'revocation')).toBe(true)
    for (let index = 0; index < 10; index++) await store.write([{ key: `{${index}}`, value: undefined }])
    expect(await write('{ordinary}')).toBe(true)
  })

  test('batches that lock the same keys in opposite orders do not deadlock, and take few connections', async () => {
    const schema = createName()
    const opened = times(3, () => openStore({ schema }))
    const keys = times(20, (index) => `{${index}}`)
    const calls = opened.flatMap(({ store }, storeIndex) =>
      times(30, () => (storeIndex % 2 ? keys.toReversed() : keys))
        .flat()
        .flatMap((key) => [
          store.admit({ read: [], claims: [], counts: [{ key, windowMs: 600_000 }] }),
          store.write([{ key, value: 'v' }]),
        ]),
    )
    await Promise.all(calls)
    const { tallies } = await opened[0].store.admit({
      read: [],
      claims: [],
      counts: [{ key: keys[0], windowMs: 1, amount: 0 }],
    })
    expect(tallies[0].count).toBe(90)
    // One each for admits, writes and the sweep.
    expect(opened[0].pool.totalCount).toBeLessThanOrEqual(3)
  })

  describe.each(hosts)('on $name', (host) => {
    const suite = useSite(host)

    test.each(['v01', 'v1'])('a verified, limited %s request is one round trip', async (version) => {
      const { store, pool } = openStore()
      const testSite = await suite.another(
        { store, limits: { storeTimeoutMs: 30_000 } },
        ({ app, site, kit, echo }) => {
          app.use(kit.tokenEndpoint(site), kit.rateLimit(site))
          app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
        },
      )
      const user = suite[version](testSite)
      await user.signIn()
      await user.call('/bookings')
      const query = vi.spyOn(pool, 'query')
      expect((await user.call('/bookings')).body.user).toBe('ada')
      expect(query.mock.calls.filter(([{ text }]) => !text.includes('sweep'))).toHaveLength(1)
    })
  })
})

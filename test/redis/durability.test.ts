import { createSite } from 'poppy-kit/express'
import { redisStore } from 'poppy-kit/redis'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { connectNodeRedis, connectRedis, hasRedis, startCluster, startRedis } from '../support/redis.ts'
import { closeAfterTest } from '../support/stores.ts'
import { waitUntil } from '../support/wait.ts'

const PRODUCTION = 'https://rooms.example'
const REVOCATION = [{ key: '{grant}', value: undefined }]

describe.skipIf(!hasRedis).each([
  ['ioredis', connectRedis, 'disconnect'],
  ['node-redis', connectNodeRedis, 'destroy'],
])('with %s', (_, connect, closeMethod) => {
  let primary
  beforeAll(async () => {
    primary = await startRedis(['repl-diskless-sync-delay 0'])
  })
  afterAll(() => primary.stop())

  async function openStore(server, options?, clientOptions?) {
    const client = await connect(server.address, clientOptions)
    onTestFinished(() => client[closeMethod]())
    return closeAfterTest(redisStore(client, { deadlineMs: 20_000, ...options }))
  }
  const createSiteOn = (store, origin) =>
    createSite({ name: 'Rooms', origin, store, limits: { storeTimeoutMs: 20_000 } })

  async function startReplica() {
    const replica = await startRedis([`replicaof 127.0.0.1 ${primary.port}`])
    onTestFinished(async () => {
      await replica.stop()
      await waitUntil(async () => expect(await primary.command('INFO', 'replication')).toContain('connected_slaves:0'))
    })
    await primary.command('SET', 'synchronized', '1')
    await waitUntil(async () =>
      expect(await primary.command('INFO', 'replication')).toMatch(/state=online,offset=[1-9]/),
    )
    return replica
  }

  test('in production, a Redis with no append-only file and no replica fails at start and on every call', async () => {
    const site = createSiteOn(await openStore(primary), PRODUCTION)
    await expect(site.disconnect('ada')).rejects.toThrow(/redis_not_durable/)
    await expect(site.ready()).rejects.toThrow(/appendonly yes.*redis_not_durable/)
  })

  test('it is accepted in local development, and with allowDataLoss', async () => {
    await expect(createSiteOn(await openStore(primary), 'http://localhost:3000').ready()).resolves.toBeUndefined()
    await expect(
      createSiteOn(await openStore(primary, { allowDataLoss: true }), PRODUCTION).ready(),
    ).resolves.toBeUndefined()
  })

  test('with an append-only file, an acknowledged revocation survives a crash', async () => {
    const server = await startRedis(['appendonly yes'])
    onTestFinished(server.stop)
    const site = createSiteOn(await openStore(server), PRODUCTION)
    await site.revokeAgent('https://agent.example/agent.json')
    await server.kill()
    await server.start()
    expect((await createSiteOn(await openStore(server), PRODUCTION).agents.list()).block).toEqual([
      'https://agent.example/agent.json',
    ])
  })

  test('a revocation is acknowledged only when the replica has it, and other calls do not wait', async () => {
    const replica = await startReplica()
    const store = await openStore(primary)
    await createSiteOn(store, PRODUCTION).ready()
    await store.write([{ key: '{grant}', value: 'active' }], 'revocation')
    expect(await replica.command('GET', '{grant}')).toBe('active')

    replica.pause()
    let isSettled = false
    const revocation = store
      .write(REVOCATION, 'revocation')
      .catch((error) => error)
      .finally(() => {
        isSettled = true
      })
    await waitUntil(async () => expect(await primary.command('INFO', 'clients')).toContain('blocked_clients:1'))
    expect([await store.get(['{grant}']), isSettled]).toEqual([[undefined], false])
    expect((await revocation).message).toMatch(/did not confirm a write by WAIT/)

    replica.resume()
    expect(await store.write(REVOCATION, 'revocation')).toBe(true)
    expect(await replica.command('GET', '{grant}')).toBeNull()
  })

  test('on a Cluster, every primary is checked, and revocations are confirmed on each', async () => {
    const cluster = await startCluster(['appendonly yes'])
    onTestFinished(cluster.stop)
    const store = await openStore(cluster)
    await createSiteOn(store, PRODUCTION).ready()
    const writes = [...'abcdef'].map((group) => store.write([{ key: `{${group}}`, value: 'v' }], 'revocation'))
    expect(await Promise.all(writes)).not.toContain(false)
    await cluster.nodes[2].command('CONFIG', 'SET', 'appendonly', 'no')
    await expect(createSiteOn(await openStore(cluster), PRODUCTION).ready()).rejects.toThrow(/redis_not_durable/)
  })

  test.each([
    [['-time', '-zadd'], /needs: TIME, ZADD\./],
    [['-eval'], /NOPERM.*'eval'/],
    [['resetkeys', '~other:*'], /NOPERM.*key/],
  ])('an ACL with %j fails at start and names what is denied', async (rules, message) => {
    await primary.command('ACL', 'SETUSER', 'site', 'reset', 'on', '>secret', '~*', '&*', '+@all', ...rules)
    const store = await openStore(primary, {}, { username: 'site', password: 'secret' })
    expect(await store.check().catch((error) => error)).toMatchObject({
      code: 'redis_permission_denied',
      message: expect.stringMatching(message),
    })
  })
})

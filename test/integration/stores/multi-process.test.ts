import { fileStore } from 'poppy-kit/file-store'
import { describe, expect, test } from 'vitest'
import { hasPostgres, startPostgres } from '../../support/postgres.ts'
import { hasRedis, startRedis } from '../../support/redis.ts'
import { send } from '../../support/site.ts'
import { claim, closeAfterTest, fill } from '../../support/stores.ts'
import { createStoreDirectory, useTwoProcesses } from '../../support/two-processes.ts'
import { waitUntil } from '../../support/wait.ts'
import { defineCrashTest, defineOutageTest, defineRaceTests, defineShutdownTest } from './multi-process.ts'

describe('two processes on one file store', () => {
  const maxBytes = 4 * 2 ** 20
  const fixture = useTwoProcesses(createStoreDirectory, { maxBytes })
  defineRaceTests(fixture, { copies: 20, requests: 130 })
  defineShutdownTest(fixture)
  defineCrashTest(fixture, { kills: 1 })

  test('when it is full, agents get 503 store.failed is emitted, and stored data is intact', async () => {
    const [user, leaving] = [fixture.newUser(), fixture.newUser()]
    await Promise.all([user.signIn(), leaving.signIn()])
    const store = closeAfterTest(fileStore(fixture.store.directory, { maxBytes }))
    const rejected = { '503 temporarily_unavailable': 2 }
    const expectBothReject = (request) =>
      waitUntil(async () => expect(await fixture.sendConcurrently(2, request)).toEqual(rejected))

    await fill((n) => store.write([{ key: `{${n}}`, value: 'x'.repeat(100_000) }]))
    await expectBothReject((server) => fixture.newUser().at(server).start())
    for (const server of fixture.servers) {
      expect(await server.runCommand('failures')).toEqual(['full'])
      expect((await user.at(server).call('/bookings')).body).toEqual({ account: user.account })
    }

    await fill((n) => claim(store, `{${n}}`.padEnd(400)))
    await expectBothReject((server) => user.at(server).call('/bookings'))
    expect(await fixture.sendConcurrently(2, ({ url }) => send(`${url}/rooms`))).toEqual({ 200: 2 })
    expect((await leaving.revoke()).status).toBe(200)
    expect(await fixture.servers[1].runCommand('connectedAgents', leaving.account)).toEqual([])
    expect(await fixture.servers[1].runCommand('connectedAgents', user.account)).toHaveLength(1)
  })
})

describe.skipIf(!hasRedis)('two processes on one Redis', () => {
  const fixture = useTwoProcesses(() => startRedis(['appendonly yes', 'appendfsync always']), { storeTimeoutMs: 3000 })
  defineRaceTests(fixture, { copies: 20, requests: 130 })
  defineOutageTest(fixture, 'stopped and restarted', {
    fail: () => fixture.store.kill(),
    recover: () => fixture.store.start(),
  })
})

describe.skipIf(!hasPostgres)('two processes on one PostgreSQL', () => {
  const fixture = useTwoProcesses(startPostgres, { storeTimeoutMs: 3000 })
  defineRaceTests(fixture, { copies: 20, requests: 130 })
  defineOutageTest(fixture, 'killed and restarted', {
    fail: () => fixture.store.kill(),
    recover: () => fixture.store.start(),
  })
})

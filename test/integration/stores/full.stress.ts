import { describe, expect, onTestFinished, test } from 'vitest'
import { hasPostgres, startPgBouncer, startPostgres } from '../../support/postgres.ts'
import { hasRedis, startCluster, startRedis, startSentinel } from '../../support/redis.ts'
import { send } from '../../support/site.ts'
import { countOutcomes, startProcess, userAt } from '../../support/site-processes.ts'
import { times } from '../../support/stores.ts'
import { createStoreDirectory, useTwoProcesses } from '../../support/two-processes.ts'
import { waitUntil } from '../../support/wait.ts'
import { createUserV01, startAgentHost } from '../../support/wire-agent.ts'
import { defineCrashTest, defineOutageTest, defineRaceTests, defineShutdownTest } from './multi-process.ts'

const DURABLE = ['appendonly yes', 'appendfsync always']
// `undefined` selects the default timeout.
const DEFAULTS = { storeTimeoutMs: undefined }
const maxLatencyMs = 2000

for (const [name, start, kills] of [
  ['a file store', createStoreDirectory, 20],
  ['Redis', startRedis, 20],
  ['PostgreSQL', startPostgres, 20],
  ['PgBouncer', startPgBouncer, 2],
  ['Sentinel', startSentinel, 2],
  ['a Cluster', startCluster, 2],
]) {
  describe.skipIf(start !== createStoreDirectory && !(hasRedis && hasPostgres))(`two processes on ${name}`, () => {
    const fixture = useTwoProcesses(start)
    defineRaceTests(fixture, { copies: 200, requests: 1000 })
    defineShutdownTest(fixture)
    defineCrashTest(fixture, { kills })
  })
}

describe.skipIf(!hasRedis)('Redis', () => {
  const fixture = useTwoProcesses(() => startRedis(DURABLE), DEFAULTS)
  const restart = () => fixture.store.start()
  defineOutageTest(fixture, 'stopped', { fail: () => fixture.store.kill('SIGTERM'), recover: restart, maxLatencyMs })
  defineOutageTest(fixture, 'killed', { fail: () => fixture.store.kill(), recover: restart, maxLatencyMs })
  defineOutageTest(fixture, 'paused', {
    fail: () => fixture.store.pause(),
    recover: () => fixture.store.resume(),
    maxLatencyMs,
  })

  test.each([
    ['its scripts are flushed', ['SCRIPT', 'FLUSH']],
    ['its connections are killed', ['CLIENT', 'KILL', 'TYPE', 'normal']],
  ])('while %s repeatedly, exactly 100 requests pass a limit of 100', async (_, command) => {
    const user = fixture.newUser()
    await user.start()
    for (let round = 0; round < 10; round++) {
      const responses = fixture.sendConcurrently(10, (server) => user.at(server).call('/rooms'))
      await fixture.store.command(...command)
      expect(await responses).toEqual({ 200: 10 })
    }
    expect((await user.call('/rooms')).status).toBe(429)
  })
})

describe.skipIf(!hasPostgres)('PostgreSQL', () => {
  const fixture = useTwoProcesses(startPostgres, DEFAULTS)
  const restart = () => fixture.store.start()
  defineOutageTest(fixture, 'stopped', { fail: () => fixture.store.kill('SIGINT'), recover: restart, maxLatencyMs })
  defineOutageTest(fixture, 'killed', { fail: () => fixture.store.kill(), recover: restart, maxLatencyMs })
  defineOutageTest(fixture, 'paused', {
    fail: () => fixture.store.pause(),
    recover: () => fixture.store.resume(),
    maxLatencyMs,
  })
})

for (const fault of ['kill', 'pause']) {
  describe.skipIf(!hasRedis)('Sentinel', () => {
    const fixture = useTwoProcesses(startSentinel, DEFAULTS)
    const offset = async (server) => /master_repl_offset:(\d+)/.exec(await server.command('INFO', 'replication'))[1]
    defineOutageTest(fixture, `a failover after ${fault}`, {
      async fail() {
        const { master, replica, canFailOver } = fixture.store
        await canFailOver()
        // Replication is asynchronous, and a failover loses writes that have not been replicated.
        const written = Number(await offset(master))
        await waitUntil(async () => expect(Number(await offset(replica))).toBeGreaterThanOrEqual(written))
        await master[fault]()
      },
      recover() {},
      maxLatencyMs,
    })
  })
}

describe.skipIf(!hasRedis)('a Cluster', () => {
  const fixture = useTwoProcesses(() => startCluster(DURABLE), DEFAULTS)
  const applyToNodes = (action) => () => Promise.all(fixture.store.nodes.map((node) => node[action]()))
  defineOutageTest(fixture, 'killed', { fail: applyToNodes('kill'), recover: applyToNodes('start'), maxLatencyMs })
  defineOutageTest(fixture, 'paused', { fail: applyToNodes('pause'), recover: applyToNodes('resume'), maxLatencyMs })
})

test('sustained Session creation on a memory store with a 256 MB heap results in 503s', {
  timeout: 600_000,
}, async () => {
  const [agents, server] = await Promise.all([startAgentHost(), startProcess({}, ['--max-old-space-size=256'])])
  onTestFinished(() => Promise.all([agents.close(), server.kill()]))
  const user = userAt(server, createUserV01, agents.addAgent())
  let responses = { 200: 50 }
  let started = 0
  for (; responses[200] === 50; started += 50)
    responses = countOutcomes(await Promise.all(times(50, () => user.start())))
  expect(responses['503 temporarily_unavailable']).toBe(50 - (responses[200] ?? 0))
  expect(started).toBeGreaterThan(40_000)
  expect([await server.runCommand('failures'), (await send(`${server.url}/rooms`)).status]).toEqual([['full'], 200])
})

// What must not grow with the amount that is stored, and what is done once.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { hasPostgres, startPostgres } from '../../test/support/postgres.ts'
import { hasRedis, startRedis } from '../../test/support/redis.ts'
import { startAgentHost } from '../../test/support/wire-agent.ts'
import { sendAll } from './harness/load.ts'
import { createPresignedWorkload, measure, median } from './harness/measure.ts'
import { startServer } from './harness/server.ts'
import { formatInteger, printTable } from './harness/table.ts'
import { createLargeDocument } from './large-document.ts'
import { createCallRequest, createSignedInUsers, roundRobin } from './users.ts'

async function withServer(options, use) {
  const server = await startServer('kit', options)
  return use(server).finally(server.stop)
}

/** A thousand users call, in a store that holds their tokens alone and in one that holds a million. */
async function measureByTokenCount(agent, kind, pace) {
  const databases = []
  const workloads = new Map()
  for (const others of [0, 999_000]) {
    const startDatabase = { redis: startRedis, postgres: startPostgres }[kind]
    if (startDatabase) databases.push(await startDatabase())
    const server = await startServer('kit', { store: databases.at(-1)?.address ?? kind })
    await server.ask('seed', 'tokens', agent.id, others)
    const users = await createSignedInUsers(server, [agent], '0.1', { count: 1000 })
    workloads.set(
      others,
      createPresignedWorkload(
        server,
        roundRobin(users, (user) => createCallRequest(user, `${server.url}/bookings`)),
      ),
    )
  }
  const results = await measure(workloads, { count: 3000, warmUps: 3, ...pace })
  await Promise.all([...workloads.values()].map(({ server }) => server.stop()))
  await Promise.all(databases.map((database) => database.stop()))
  return [...results.values()].map(({ cpu, perSecond }) => `${formatInteger(cpu)} µs, ${formatInteger(perSecond)}/s`)
}

async function startUp(options, part) {
  const runs = []
  while (runs.length < 3) runs.push(await withServer(options, (server) => server.ask('startUp')))
  return `${formatInteger(median(runs.map((run) => run[part])))} ms`
}

/** One call by each of more users than the caches hold, in both versions. */
async function fillCaches(server, agent) {
  const users = []
  for (const kind of ['0.1', 'Bearer'])
    users.push(...(await createSignedInUsers(server, [agent], kind, { count: 15_000 })))
  const before = await server.ask('memory')
  await sendAll(
    server.url,
    users.map((user) => createCallRequest(user, `${server.url}/bookings`)),
    { connections: 50 },
  )
  const after = await server.ask('memory')
  const growth = (of) => `${formatInteger((of(after) - of(before)) / 1e6)} MB`
  return `${growth(({ heapUsed }) => heapUsed)}, ${growth(({ rss, heapTotal }) => rss - heapTotal)}`
}

function revoke(agent, grants) {
  return withServer({ store: 'file' }, async (server) => {
    await server.ask('seed', 'signIns', agent.id, grants)
    return `${(await server.ask('revokeAgent', agent.id)).toFixed(1)} ms`
  })
}

async function check({ url }) {
  const started = performance.now()
  await promisify(execFile)(process.execPath, ['dist/poppy.js', 'check', url])
  return `${formatInteger(performance.now() - started)} ms`
}

function onceOnly(agent) {
  const { operations, bytes } = createLargeDocument()
  return {
    'Heap taken by 100,000 live Sessions of 0.1, each with its token': () =>
      withServer({}, async (server) => {
        const before = await server.ask('memory')
        await server.ask('seed', 'sessions', agent.id, 100_000)
        return `${formatInteger(((await server.ask('memory')).heapUsed - before.heapUsed) / 1e6)} MB`
      }),
    'Full caches of keys and tokens: heap, and memory outside it': () =>
      withServer({}, (server) => fillCaches(server, agent)),
    'Revoking an agent with 100 grants, on LMDB': () => revoke(agent, 100),
    'Revoking an agent with 100,000 grants, on LMDB': () => revoke(agent, 100_000),
    'Start-up: importing `poppy-kit/express`': () => startUp({}, 'importMs'),
    'Start-up: importing `poppy-kit/koa`': () => startUp({ host: 'koa' }, 'importMs'),
    'Start-up: mounting every step': () => startUp({}, 'mountMs'),
    'Start-up: the same on Koa': () => startUp({ host: 'koa' }, 'mountMs'),
    [`Start-up: Express with GitHub's API, ${formatInteger(operations)} operations in ${formatInteger(bytes / 1e6)} MB`]:
      () => startUp({ api: 'options' }, 'mountMs'),
    '`poppy check` of a site with every step, as a whole process': () => withServer({}, check),
    '`poppy check`: the same on Koa': () => withServer({ host: 'koa' }, check),
  }
}

export async function run({ only, ...pace }) {
  const agentHost = await startAgentHost()
  const agent = agentHost.addAgent()
  const stores = Object.entries({
    Memory: 'memory',
    LMDB: 'file',
    ...(hasRedis && { Redis: 'redis' }),
    ...(hasPostgres && { PostgreSQL: 'postgres' }),
  })
  const byStore = []
  for (const [name, kind] of stores)
    if (only.test(`tokens in ${name}`)) byStore.push([name, ...(await measureByTokenCount(agent, kind, pace))])
  printTable('Stored tokens', ['Store', 'CPU and throughput with 1,000 tokens', 'With 1,000,000'], byStore)

  const rows = []
  for (const [name, take] of Object.entries(onceOnly(agent))) if (only.test(name)) rows.push([name, await take()])
  printTable('Memory and one-off work', ['What', 'Result'], rows)
  await agentHost.close()
}

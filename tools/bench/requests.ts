// A verified request beside its baseline and its peers.
import { hasPostgres } from '../../test/support/postgres.ts'
import { hasRedis } from '../../test/support/redis.ts'
import { startAgentHost } from '../../test/support/wire-agent.ts'
import { measure, median } from './harness/measure.ts'
import { formatInteger, printTable } from './harness/table.ts'
import {
  createBaselineWorkload,
  createKitRefreshWorkload,
  createKitWorkload,
  createNonAgentWorkload,
  createOidcProviderWorkload,
  createPeerWorkload,
  createRejectedWorkload,
  withOwnPostgres,
  withOwnRedis,
} from './subjects.ts'
import { printTargets } from './targets.ts'

const AUTH0 = 'express-oauth2-jwt-bearer'
const COUNT = 3000

/** Those of a group alternate, and only they are compared. In a larger one, each would start every batch cold. */
function groups(agents) {
  const koa = { host: 'koa' }
  const lone = { connections: 1 }
  const newKeys = { newKeys: true }
  // Use is recorded once in the shortest idle time or a minute. Each of these users calls less often than that.
  const lowFrequency = { users: COUNT, limits: { signedOutIdleSeconds: 1 } }
  const bestPeer = (options) => createPeerWorkload(AUTH0, { alg: 'HS256', ...options })
  const kitOnRedis = (kind, options) => withOwnRedis((store) => createKitWorkload(agents, kind, { store, ...options }))
  return [
    {
      [`Peer: ${AUTH0}`]: () => createPeerWorkload(AUTH0),
      [`Peer: ${AUTH0}, shared secret`]: () => bestPeer(),
      'Peer: oauth4webapi': () => createPeerWorkload('oauth4webapi'),
      'Kit: 0.1 DPoP': () => createKitWorkload(agents, '0.1'),
      'Kit: 1.0 Bearer': () => createKitWorkload(agents, 'Bearer'),
      'Kit on LMDB: 0.1 DPoP': () => createKitWorkload(agents, '0.1', { store: 'file' }),
      'Kit on LMDB: 1.0 Bearer': () => createKitWorkload(agents, 'Bearer', { store: 'file' }),
    },
    hasRedis && {
      'Peer on Redis': () => withOwnRedis((redis) => bestPeer({ redis })),
      'Kit on Redis: 0.1 DPoP': () => kitOnRedis('0.1'),
      'Kit on Redis: 1.0 Bearer': () => kitOnRedis('Bearer'),
      ...(hasPostgres && {
        'Kit on PostgreSQL: 0.1 DPoP': () => withOwnPostgres((store) => createKitWorkload(agents, '0.1', { store })),
      }),
    },
    {
      'Baseline: one check': () => createBaselineWorkload(agents, 'Bearer'),
      'Kit: 1.0 signed out': () => createKitWorkload(agents, 'signed out'),
      'Baseline: two checks': () => createBaselineWorkload(agents, 'bound'),
      'Kit: 1.0 bound': () => createKitWorkload(agents, 'bound'),
    },
    {
      'New key, peer': () => bestPeer(newKeys),
      'New key, kit: 0.1 DPoP': () => createKitWorkload(agents, '0.1', newKeys),
      'New key, kit: 1.0 Bearer': () => createKitWorkload(agents, 'Bearer', newKeys),
    },
    {
      'Low frequency, peer': () => bestPeer({ users: COUNT }),
      'Low frequency, kit: 0.1 DPoP': () => createKitWorkload(agents, '0.1', lowFrequency),
      'Low frequency, kit on LMDB: 0.1 DPoP': () =>
        createKitWorkload(agents, '0.1', { store: 'file', ...lowFrequency }),
      ...(hasRedis && { 'Low frequency, kit on Redis: 0.1 DPoP': () => kitOnRedis('0.1', lowFrequency) }),
    },
    {
      'One at a time, peer': () => bestPeer(lone),
      'One at a time, kit: 0.1 DPoP': () => createKitWorkload(agents, '0.1', lone),
    },
    {
      'Refresh, peer: oidc-provider': () => createOidcProviderWorkload(agents),
      'Refresh, kit: 0.1': () => createKitRefreshWorkload(agents, '0.1'),
      'Refresh, kit: 1.0 bound': () => createKitRefreshWorkload(agents, 'bound'),
    },
    Object.fromEntries(
      ['express', 'koa'].flatMap((host) =>
        [20, 2000].map((routeCount) => [
          `Route table, ${host}: ${routeCount} routes`,
          () => createKitWorkload(agents, '0.1', { host, routeCount }),
        ]),
      ),
    ),
    {
      'Accepted: 0.1': () => createKitWorkload(agents, '0.1'),
      'Activity log: 0.1': () => createKitWorkload(agents, '0.1', { logsActivity: true }),
      'The same, with an event listener': () => createKitWorkload(agents, '0.1', { listens: true }),
      'Rejected: 0.1, a malformed proof': () => createRejectedWorkload(agents, '0.1', 'malformed'),
      'Rejected: 0.1, an unknown token': () => createRejectedWorkload(agents, '0.1', 'unknown'),
      'Accepted: 1.0': () => createKitWorkload(agents, 'Bearer'),
      'Rejected: 1.0, a malformed Session JWT': () => createRejectedWorkload(agents, 'Bearer', 'malformed'),
      'Rejected: 1.0, an unknown token': () => createRejectedWorkload(agents, 'Bearer', 'unknown'),
    },
    {
      'Express: bare': () => createNonAgentWorkload('bare'),
      'Express: a person': () => createNonAgentWorkload('kit'),
      'Express: a person, agentAccess': () => createNonAgentWorkload('kit', { routeCount: 2000 }),
      'Express: 0.1 DPoP': () => createKitWorkload(agents, '0.1'),
      'Koa: bare': () => createNonAgentWorkload('bare', koa),
      'Control: bare Koa again': () => createNonAgentWorkload('bare', koa),
      'Koa: a person': () => createNonAgentWorkload('kit', koa),
      'Koa: a person, agentAccess': () => createNonAgentWorkload('kit', { ...koa, routeCount: 2000 }),
      'Koa: baseline': () => createBaselineWorkload(agents, '0.1', koa),
      'Koa: 0.1 DPoP': () => createKitWorkload(agents, '0.1', koa),
      'Koa: 1.0 Bearer': () => createKitWorkload(agents, 'Bearer', koa),
    },
  ]
}

export async function run({ only, rounds, batches }) {
  const agentHost = await startAgentHost()
  const results = new Map()
  for (const group of groups([agentHost.addAgent()])) {
    const workloads = new Map()
    for (const [name, start] of Object.entries(group)) if (only.test(name)) workloads.set(name, await start())
    for (const result of await measure(workloads, { count: COUNT, batches, warmUps: 5, rounds })) results.set(...result)
    await Promise.all(
      [...workloads.values()].map(({ server, redis, postgres }) => server.stop().then((redis ?? postgres)?.stop)),
    )
  }
  await agentHost.close()

  printTargets(results)
  printTable(
    'Requests',
    ['Work', 'CPU, µs', 'Least to most', 'Requests/s', 'p99, ms'],
    [...results].map(([name, { cpu, cpus, redisCpus, perSecond, p99 }]) => [
      name,
      formatInteger(cpu) + (median(redisCpus) ? `, and ${formatInteger(median(redisCpus))} in Redis` : ''),
      `${formatInteger(Math.min(...cpus))} to ${formatInteger(Math.max(...cpus))}`,
      formatInteger(perSecond),
      p99.toFixed(1),
    ]),
  )
}

// Each target as a ratio of CPU, taken round by round, so that the machine's changes of pace cancel out.
import { median } from './harness/measure.ts'
import { printTable } from './harness/table.ts'

/** Work, what it is held against, and the ratio that it must keep, if any. */
const TARGETS = [
  ['Kit: 0.1 DPoP', selectBest('Peer:'), 0.5],
  ['Kit: 1.0 Bearer', selectBest('Peer:'), 0.5],
  ['Kit on LMDB: 0.1 DPoP', selectBest('Peer:'), 0.5],
  ['Kit on LMDB: 1.0 Bearer', selectBest('Peer:'), 0.5],
  ['Kit on Redis: 0.1 DPoP', 'Peer on Redis', 0.5],
  ['Kit on Redis: 1.0 Bearer', 'Peer on Redis', 0.5],
  ['Kit: 1.0 bound', 'Baseline: two checks', 1.25],
  ['New key, kit: 0.1 DPoP', 'New key, peer', 0.65],
  ['New key, kit: 1.0 Bearer', 'New key, peer', 0.65],
  ['Refresh, kit: 0.1', 'Refresh, peer: oidc-provider', 0.5],
  ['Refresh, kit: 1.0 bound', 'Refresh, peer: oidc-provider', 0.5],
  ['Express: a person', 'Express: bare', 1.1],
  ['Koa: a person', 'Koa: bare', 1.1],
  ['Express: a person, agentAccess', 'Express: bare', 1.1],
  ['Koa: a person, agentAccess', 'Koa: bare', 1.1],
  ['Route table, express: 2000 routes', 'Route table, express: 20 routes'],
  ['Route table, koa: 2000 routes', 'Route table, koa: 20 routes'],
  ['Activity log: 0.1', 'Accepted: 0.1', 1.1],
  ['Kit on PostgreSQL: 0.1 DPoP', 'Kit on Redis: 0.1 DPoP', 1.3],
  ['Rejected: 0.1, a malformed proof', 'Accepted: 0.1', 1],
  ['Rejected: 0.1, an unknown token', 'Accepted: 0.1', 1],
  ['Rejected: 1.0, a malformed Session JWT', 'Accepted: 1.0', 1],
  ['Rejected: 1.0, an unknown token', 'Accepted: 1.0', 1],
  [selectOverhead('Koa'), selectOverhead('Express'), 1],
  [selectWithRedis('Kit on Redis: 0.1 DPoP'), selectWithRedis('Peer on Redis')],
  ['Low frequency, kit: 0.1 DPoP', 'Low frequency, peer'],
  ['Low frequency, kit on LMDB: 0.1 DPoP', 'Low frequency, peer'],
  ['One at a time, kit: 0.1 DPoP', 'One at a time, peer'],
  ['Control: bare Koa again', 'Koa: bare'],
]

// Each of these finds a name and its CPU in every round.

function selectRow(name) {
  return (results) => ({ name, cpus: results.get(name)?.cpus })
}

function selectBest(start) {
  return (results) => {
    const rows = [...results].filter(([name]) => name.startsWith(start))
    const [name] = rows.sort(([, a], [, b]) => a.cpu - b.cpu)[0] ?? []
    return { name: 'Best peer', cpus: results.get(name)?.cpus }
  }
}

function selectOverhead(host) {
  return (results) => {
    const [verified, bare] = [results.get(`${host}: 0.1 DPoP`), results.get(`${host}: bare`)]
    return { name: `What the kit adds to ${host}`, cpus: bare && verified?.cpus.map((cpu, n) => cpu - bare.cpus[n]) }
  }
}

function selectWithRedis(name) {
  return (results) => {
    const { cpus, redisCpus } = results.get(name) ?? {}
    return { name: `${name}, and Redis itself`, cpus: cpus?.map((cpu, n) => cpu + redisCpus[n]) }
  }
}

export function printTargets(results) {
  const find = (expected) => (typeof expected === 'string' ? selectRow(expected) : expected)(results)
  const rows = TARGETS.flatMap(([expected, against, target]) => {
    const [work, comparison] = [find(expected), find(against)]
    if (!work.cpus || !comparison.cpus) return []
    return [[work.name, comparison.name, target ?? '', formatRatio(work.cpus, comparison.cpus, target)]]
  })
  printTable('Targets', ['Work', 'Against', 'Target', 'Ratio'], rows)
}

function formatRatio(cpus, comparisonCpus, target) {
  const ratios = cpus.map((cpu, round) => cpu / comparisonCpus[round])
  const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((each) =>
    each.toFixed(2),
  )
  return `${middle} (${least} to ${most})${median(ratios) > target ? ', **missed**' : ''}`
}

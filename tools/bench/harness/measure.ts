import { sendAll } from './load.ts'

export const median = (numbers) => percentile(numbers, 0.5)

export function percentile(numbers, share) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(share * (numbers.length - 1))]
}

/** A workload of single requests, all made by `makeRequests(count)` before the clock starts. */
export function createPresignedWorkload(server, makeRequests, { connections = 50, ...expected } = {}) {
  return {
    server,
    async prepare(count) {
      const requests = await makeRequests(count)
      return () => sendAll(server.url, requests, { ...expected, connections })
    },
  }
}

/**
 * Runs workloads round after round. A workload is `{ server, redis?, prepare(count) }`, and `prepare` returns a function that
 * does the work and returns its latencies. Returns, under the same names, the CPU in µs of each round, and the medians
 * of CPU, throughput and p99 in ms.
 */
export async function measure(workloads, { count, batches = 1, warmUps, rounds }) {
  const counted = []
  for (let round = -warmUps; round < rounds; round++) {
    const tallies = await runRound(workloads, count, batches)
    if (round >= 0) counted.push(tallies)
    if (process.stderr.isTTY) process.stderr.write(`round ${round + warmUps + 1} of ${warmUps + rounds}\r`)
  }
  return new Map([...workloads.keys()].map((name, n) => [name, summarize(counted.map((tallies) => tallies[n]))]))
}

/**
 * The workloads run `batches` batches each, so that a slow spell of the machine falls on all alike. What a server does
 * between its batches, such as collecting garbage or sweeping, is charged to the workload that it served last.
 */
async function runRound(workloads, count, batches) {
  const tallies = []
  for (const { server, redis, prepare, share = 1 } of workloads.values()) {
    const runs = []
    while (runs.length < batches) runs.push(await prepare(Math.ceil((count * share) / batches)))
    tallies.push({ server, redis, runs, cpu: 0, redisCpu: 0, ms: 0, latencies: [] })
  }
  for (const tally of tallies) tally.redisCpu -= await getRedisCpu(tally)
  const meters = new Map()
  async function chargeTo(server, tally) {
    const reading = await server.ask('cpu')
    const last = meters.get(server)
    if (last) last.tally.cpu += reading - last.reading
    meters.set(server, { reading, tally })
  }
  for (let batch = 0; batch < batches; batch++) {
    // In a fixed order, one would always inherit the same neighbour's garbage collection.
    for (const tally of shuffle(tallies)) {
      await chargeTo(tally.server, tally)
      const started = performance.now()
      const latencies = await tally.runs.pop()()
      tally.ms += performance.now() - started
      tally.latencies.push(...latencies)
    }
  }
  for (const server of meters.keys()) await chargeTo(server)
  for (const tally of tallies) tally.redisCpu += await getRedisCpu(tally)
  return tallies
}

const shuffle = (items) =>
  items
    .map((item) => [Math.random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item)

async function getRedisCpu({ redis }) {
  const info = redis ? await redis.command('INFO', 'cpu') : ''
  return [...info.matchAll(/^used_cpu_(?:sys|user):(.+)/gm)].reduce((sum, [, seconds]) => sum + 1e6 * seconds, 0)
}

function summarize(tallies) {
  const cpus = tallies.map(({ cpu, latencies }) => cpu / latencies.length)
  return {
    cpus,
    redisCpus: tallies.map(({ redisCpu, latencies }) => redisCpu / latencies.length),
    cpu: median(cpus),
    perSecond: median(tallies.map(({ ms, latencies }) => (1000 * latencies.length) / ms)),
    p99: median(tallies.map(({ latencies }) => percentile(latencies, 0.99))),
  }
}

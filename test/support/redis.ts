import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Cluster, Redis } from 'ioredis'

const host = '127.0.0.1'

/** For `describe.skipIf(!hasRedis)`. */
export const hasRedis = spawnSync('redis-server', ['--version']).status === 0
if (!hasRedis) {
  console.warn('Skipping the Redis suites. Get redis-server with `apt install redis-server` or `brew install redis`.')
}

/** The address of a deployment, serializable for a child process. */
export type RedisAddress = { kind: 'standalone' | 'sentinel' | 'cluster'; port: number }

/** A client for servers that this file started. `library` may be another version of ioredis. */
export function connectRedis({ kind, port }: RedisAddress, options = {}, library = { Redis, Cluster }) {
  const client =
    kind === 'cluster'
      ? new library.Cluster([{ host, port }], options)
      : kind === 'sentinel'
        ? new library.Redis({ sentinels: [{ host, port }], name: 'main', failoverDetector: true, ...options })
        : new library.Redis({ host, port, ...options })
  // Tests stop servers on purpose.
  client.on('error', () => {})
  return client
}

/** The same with node-redis. */
export async function connectNodeRedis({ kind, port }: RedisAddress, options = {}) {
  const { createClient, createCluster, createSentinel } = await import('redis')
  const client = {
    standalone: () => createClient({ socket: { host, port }, ...options }),
    cluster: () => createCluster({ rootNodes: [{ socket: { host, port } }], ...options }),
    sentinel: () => createSentinel({ name: 'main', sentinelRootNodes: [{ host, port }], ...options }),
  }[kind]()
  client.on('error', () => {})
  await client.connect()
  return client
}

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, host)
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await new Promise((resolve) => server.close(resolve))
  return port
}

const runningServers = new Set<ChildProcess>()
process.on('exit', () => {
  for (const child of runningServers) child.kill('SIGKILL')
})

/** A redis-server on a free loopback port. `settings` are lines of redis.conf. */
export async function startRedis(settings: string[] = [], flags: string[] = []) {
  const directory = mkdtempSync(join(tmpdir(), 'poppy-redis-'))
  const file = join(directory, 'redis.conf')
  let port: number
  let child: ChildProcess

  async function start() {
    child = spawn('redis-server', [file, ...flags], { cwd: directory, stdio: ['ignore', 'pipe', 'inherit'] })
    runningServers.add(child)
    let log = ''
    await new Promise((resolve, reject) => {
      child.stdout.on('data', (text) => {
        log += text
        if (/Ready to accept|\+monitor/.test(log)) resolve(undefined)
      })
      child.once('close', () => reject(new Error(`redis-server did not start:\n${log}`)))
    })
  }

  async function kill(signal: NodeJS.Signals = 'SIGKILL') {
    runningServers.delete(child)
    if (child.exitCode !== null || child.signalCode !== null) return
    child.kill(signal)
    await once(child, 'exit')
  }

  // Another process may bind a free port before the server does.
  for (let attempt = 1; ; attempt++) {
    port = await findFreePort()
    const busPortSettings = settings.includes('cluster-enabled yes') ? [`cluster-port ${await findFreePort()}`] : []
    writeFileSync(file, [`port ${port}`, `bind ${host}`, 'save ""', ...busPortSettings, ...settings, ''].join('\n'))
    try {
      await start()
      break
    } catch (error) {
      if (attempt === 3) throw error
    }
  }

  const address: RedisAddress = { kind: 'standalone', port }
  return {
    address,
    port,
    connect: (options = {}) => connectRedis(address, options) as Redis,
    /** Runs one command on a connection of its own. */
    async command(name: string, ...args: (string | number)[]) {
      const client = connectRedis(address, { retryStrategy: null, enableReadyCheck: false, protocol: 2 })
      return client.call(name, ...args).finally(() => client.disconnect())
    },
    kill,
    /** Starts it again after `kill`, on the same port and files. */
    start,
    pause: () => child.kill('SIGSTOP'),
    resume: () => child.kill('SIGCONT'),
    async stop() {
      await kill()
      rmSync(directory, { recursive: true, force: true })
    },
  }
}

/** A master, its replica and one Sentinel. Call `canFailOver` before ending the master. */
export async function startSentinel() {
  const master = await startRedis(['repl-diskless-sync-delay 0'])
  const replica = await startRedis([`replicaof ${host} ${master.port}`])
  await pollUntil(async () => /master_link_status:up/.test(`${await replica.command('INFO', 'replication')}`))
  const sentinel = await startRedis(
    [`sentinel monitor main ${host} ${master.port} 1`, 'sentinel down-after-milliseconds main 3000'],
    ['--sentinel'],
  )
  return {
    ...createDeployment({ kind: 'sentinel', port: sentinel.port }, [sentinel, replica, master]),
    master,
    replica,
    canFailOver: () =>
      pollUntil(async () => /master-link-status,ok/.test(`${await sentinel.command('SENTINEL', 'REPLICAS', 'main')}`)),
  }
}

/** Three masters that share the slots. */
export async function startCluster(settings: string[] = []) {
  const nodes = await Promise.all([0, 1, 2].map(() => startRedis(['cluster-enabled yes', ...settings])))
  for (const [n, node] of nodes.entries()) {
    await node.command('CLUSTER', 'ADDSLOTSRANGE', n * 5462, Math.min((n + 1) * 5462, 16_384) - 1)
    await node.command('CLUSTER', 'SET-CONFIG-EPOCH', n + 1)
  }
  for (const [n, node] of nodes.entries()) {
    const [, busPortSettings] = (await node.command('CONFIG', 'GET', 'cluster-port')) as string[]
    await nodes[(n + 1) % 3].command('CLUSTER', 'MEET', host, node.port, busPortSettings)
  }
  for (const node of nodes)
    await pollUntil(async () => /cluster_state:ok/.test(`${await node.command('CLUSTER', 'INFO')}`))
  return { ...createDeployment({ kind: 'cluster', port: nodes[0].port }, nodes), nodes }
}

function createDeployment(address: RedisAddress, servers: { stop(): Promise<void> }[]) {
  return {
    address,
    connect: (options = {}) => connectRedis(address, options),
    stop: () => Promise.all(servers.map((server) => server.stop())),
  }
}

async function pollUntil(condition: () => Promise<boolean>) {
  const deadline = performance.now() + 30_000
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`Redis did not meet this condition within 30 s: ${condition}`)
    await sleep(50)
  }
}

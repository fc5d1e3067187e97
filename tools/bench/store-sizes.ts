// Measures the bytes per entry of each kind in each store: node --expose-gc --conditions=@poppy-kit/source tools/bench/store-sizes.ts
import { randomBytes, randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileStore } from 'poppy-kit/file-store'
import { redisStore } from 'poppy-kit/redis'
import {
  deriveUserId,
  issueAccessToken,
  issueRefreshToken,
  memoryStore,
  SiteContext,
} from '../../packages/core/src/index.ts'
import { startRedis } from '../../test/support/redis.ts'

const COUNT = 50_000
const CONCURRENCY = 200
const agent = { id: 'https://agent.example/agent.json', name: 'Example Agent', keyless: false }
const scopes = ['poppy:read', 'poppy:write']
const random = (bytes) => randomBytes(bytes).toString('base64url')
const userId = () => deriveUserId(agent.id, randomUUID())
const createTokenParameters = (agentStatus) => ({ version: '0.1', agent, agentStatus, jkt: random(32) })

const kinds = {
  Session: (site, agentStatus) => site.sessions.start(agentStatus, userId()),
  'Access token'(site, agentStatus) {
    const grant = { id: `${random(16)}.${random(16)}`, account: randomUUID(), scopes, spellings: scopes }
    return issueAccessToken(site, createTokenParameters(agentStatus), grant, {
      id: `ses_${random(16)}`,
      userId: userId(),
    })
  },
  async 'Sign-in'(site, agentStatus) {
    const approval = { method: 'direct', agent, agentStatus, account: randomUUID(), versions: ['0.1'], ttlMs: 60_000 }
    const { id } = await site.grants.approve({ ...approval, scopes: new Map(scopes.map((scope) => [scope, scope])) })
    const grant = await site.grants.redeem(id, {
      versions: ['0.1'],
      scopes,
      userId: userId(),
      sessionId: `ses_${random(16)}`,
    })
    await issueRefreshToken(site, createTokenParameters(agentStatus), grant)
  },
  'Replay record': ({ storage }) =>
    storage.admit({ read: [], claims: [{ key: storage.key('seen', random(16)), ttlMs: 90_000 }], counts: [] }),
  Counter: ({ storage }) => storage.count([{ key: storage.key('rate-#1-60-user', userId()), windowMs: 60_000 }]),
}

const stores = {
  memory() {
    const used = () => {
      gc()
      return process.memoryUsage().heapUsed
    }
    return { store: memoryStore(), used, stop() {} }
  },
  file() {
    const directory = mkdtempSync(join(tmpdir(), 'poppy-'))
    const used = () => statSync(join(directory, 'records.mdb')).size + statSync(join(directory, 'replay.mdb')).size
    return { store: fileStore(directory), used, stop: () => rmSync(directory, { recursive: true }) }
  },
  async redis() {
    const server = await startRedis()
    const client = server.connect()
    const used = async () => Number(/used_memory:(\d+)/.exec(await client.info('memory'))[1])
    return { store: redisStore(client, { allowDataLoss: true }), used, stop: () => client.quit().then(server.stop) }
  },
}

const bytes = {}
for (const [kind, add] of Object.entries(kinds)) {
  bytes[kind] = {}
  for (const [name, start] of Object.entries(stores)) {
    const { store, used, stop } = await start()
    const limits = { newSessionsPerMinute: 2 * COUNT, storeBytes: Number.MAX_SAFE_INTEGER, storeTimeoutMs: 30_000 }
    const site = new SiteContext({ name: 'Rooms', origin: 'https://rooms.example', store, limits })
    const agentStatus = await site.policy.requireAllowed(agent.id)
    const before = await used()
    for (let added = 0; added < COUNT; added += CONCURRENCY) {
      await Promise.all(Array.from({ length: CONCURRENCY }, () => add(site, agentStatus)))
    }
    bytes[kind][name] = Math.round(((await used()) - before) / COUNT)
    await site.close()
    await stop()
  }
}
console.table(bytes)

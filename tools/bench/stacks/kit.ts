// A site with every middleware mounted.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileStore } from 'poppy-kit/file-store'
import { postgresStore } from 'poppy-kit/postgres'
import { redisStore } from 'poppy-kit/redis'
import { connectPostgres } from '../../../test/support/postgres.ts'
import { connectRedis } from '../../../test/support/redis.ts'
import { createLargeDocument } from '../large-document.ts'
import { createApplication, requireOwnLogin } from './host.ts'
import { seedMany, seedSignIn } from './seed.ts'

// Each limit is still counted. None is reached.
const HIGH_LIMITS = 1e12

function openStore(kit, store) {
  if (store.kind === 'postgres') return postgresStore(connectPostgres(store))
  if (store === 'memory') return kit.memoryStore()
  if (store !== 'file') return redisStore(connectRedis(store))
  const directory = mkdtempSync(join(tmpdir(), 'poppy-bench-'))
  process.on('exit', () => rmSync(directory, { recursive: true }))
  return fileStore(directory)
}

const ROOMS_API = {
  scopes: { GET: 'poppy:read' },
  document: {
    openapi: '3.1.0',
    info: { title: 'Rooms', version: '1' },
    paths: { '/api/rooms/{id}': { get: { security: [{ login: [] }], responses: { 200: { description: 'A room' } } } } },
    components: { securitySchemes: { login: { type: 'http', scheme: 'bearer' } } },
  },
}

function createAgentAccess(kit, site, routeCount) {
  const otherRoutes = Array.from({ length: routeCount - 1 }, (_, n) => [
    `GET /section${n % 200}/:id/view${n}`,
    'poppy:read',
  ])
  return kit.agentAccess(site, {
    loginUrl: '/login',
    operations: {},
    rateLimit: { limit: HIGH_LIMITS, perDomain: HIGH_LIMITS },
    routes: { ...Object.fromEntries(otherRoutes), 'GET /bookings': 'poppy:read' },
  })
}

/** `api` is `options` or `smallOptions` of the large document. With `routeCount`, only `agentAccess` is mounted. */
export async function start(
  url,
  { host = 'express', store = 'memory', listens = false, limits, api, moreScopes = 0, routeCount, logsActivity },
) {
  const large = api && createLargeDocument()
  const importing = performance.now()
  const kit = await import(`poppy-kit/${host}`)
  const mounting = performance.now()
  const site = kit.createSite({
    name: 'Rooms',
    origin: url,
    versions: ['0.1', '1.0'],
    development: true,
    scopes: {
      'poppy:read': 'See your bookings',
      'poppy:write': 'Book and cancel rooms',
      ...Object.fromEntries(Array.from({ length: moreScopes }, (_, n) => [`floor${n}`, `Use floor ${n}`])),
    },
    store: openStore(kit, store),
    limits: {
      storeBytes: Number.MAX_SAFE_INTEGER,
      newSessionsPerMinute: HIGH_LIMITS,
      renewalsPerMinute: HIGH_LIMITS,
      newAgentsPerMinute: HIGH_LIMITS,
      firstFetchesPerMinute: HIGH_LIMITS,
      storeTimeoutMs: 30_000,
      ...limits,
    },
    currentAccount: (request) => /login=([^;]+)/.exec(request.headers.cookie ?? '')?.[1],
    actAs(request, account) {
      request.user = account
    },
    otherwise: requireOwnLogin(host),
  })
  let eventCount = 0
  if (listens) site.on('*', () => eventCount++)
  if (logsActivity) kit.createActivityLog(site)
  const book = kit.defineOperation(site, {
    name: 'book',
    scope: 'poppy:write',
    propose: (terms) => ({ summary: 'Book the Loft for EUR 90', terms }),
    perform: ({ id }) => ({ summary: 'Booked', data: { id } }),
  })

  const createAllMiddleware = () => [
    kit.discovery(site),
    kit.tokenEndpoint(site),
    kit.verifier(site),
    kit.rateLimit(site, { limit: HIGH_LIMITS, perDomain: HIGH_LIMITS }),
    kit.signIn(site, {
      loginUrl: '/login',
      limits: { anonymousSignInsPerMinute: HIGH_LIMITS, agentSignInsPerMinute: HIGH_LIMITS },
    }),
    kit.browserSession(site, { trust: 'any', loginCookies: ['login'], joinPagesPerMinute: HIGH_LIMITS }),
    kit.tasks(site),
    kit.openApiGuard(site, large?.[api] ?? ROOMS_API),
    kit.mcp(site, { description: 'Rooms', tools: { list_bookings: 'poppy:read' } }),
    kit.operations(site),
    kit.conversations(site, { description: 'Rooms', respond: ({ say }) => say('The Loft is free.') }),
  ]
  const listener = routeCount
    ? createApplication(host, [createAgentAccess(kit, site, routeCount)], { reading: [requireOwnLogin(host)] })
    : createApplication(host, createAllMiddleware(), {
        reading: [kit.requireScope(site, 'poppy:read')],
        booking: [kit.requireApproval(book)],
        apiRoute: large?.route,
      })
  await site.ready()
  const startUp = { importMs: mounting - importing, mountMs: performance.now() - mounting }

  return {
    listener,
    commands: {
      startUp: () => startUp,
      signIn: (users) => Promise.all(users.map((user) => seedSignIn(site, user))),
      seed: (kind, clientId, count) => seedMany(site, kind, clientId, count),
      async revokeAgent(clientId) {
        const started = performance.now()
        await site.revokeAgent(clientId)
        return performance.now() - started
      },
    },
  }
}

// One process of a site. It reports its port, and then runs the `commands` that it is sent.

import { once } from 'node:events'
import { createServer } from 'node:http'
import { hosts } from '../hosts.ts'
import { openStore } from '../open-store.ts'

const { origin, directory, maxBytes, address, storeTimeoutMs, framework = 'Express 5' } = JSON.parse(process.argv[2])
const { kit, createApp, getCaller, middleware } = hosts.find(({ name }) => name === framework)
const { store, end } = await openStore({ address, directory, maxBytes, deadlineMs: storeTimeoutMs })
const site = kit.createSite({
  name: 'Rooms',
  origin,
  scopes: { 'poppy:read': 'See your bookings' },
  store,
  limits: {
    storeTimeoutMs,
    newAgentsPerMinute: 10_000,
    firstFetchesPerMinute: 10_000,
    newSessionsPerMinute: 1_000_000,
  },
  currentAccount: (req) => /login=([^;]+)/.exec(req.headers.cookie ?? '')?.[1],
  actAs: () => true,
})
const failures = new Set()
site.on('store.failed', ({ reason }) => failures.add(reason))

const app = createApp()
app.use(kit.tokenEndpoint(site))
app.use(kit.verifier(site))
app.use(kit.rateLimit(site, { limit: 100, windowSeconds: 600, perDomain: 1_000_000 }))
app.use(kit.browserSession(site, { trust: 'any', loginCookies: [] }))
const limits = { anonymousSignInsPerMinute: 100_000, agentSignInsPerMinute: 100_000 }
app.use(kit.signIn(site, { loginUrl: '/login', limits }))
app.route('GET', '/rooms', () => [])
app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), (req) => ({ account: getCaller(req).account }))
app.useUnder(
  '/health',
  middleware(async () => ((await site.health()).ok ? 200 : 503)),
)
await site.ready()
const server = createServer(app.listener()).listen({ port: 0, host: '127.0.0.1', backlog: 2048 })
await once(server, 'listening')

const commands = {
  failures: () => [...failures],
  revokeAgent: (clientId) => site.revokeAgent(clientId),
  connectedAgents: (account) => site.connectedAgents(account),
  disconnect: (account) => site.disconnect(account),
  async close() {
    server.close()
    await site.close()
    await end?.()
    setImmediate(() => process.disconnect())
  },
}
process.on('message', async ([name, argument]) => process.send({ result: await commands[name](argument) }))
// Exit if the test process dies.
process.on('disconnect', () => server.listening && process.exit(1))
process.send(server.address().port)

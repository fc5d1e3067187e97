// The server under load. It reports its port, and then replies to each message with its memory usage.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { hosts } from '../../support/hosts.ts'
import { mountAllMiddleware } from './all-middleware.ts'

const { origin, framework, vetted, now } = JSON.parse(process.argv[2])
// With the clock stopped nothing expires, which is the worst case, and the counts do not depend on the machine's speed.
Date.now = () => now

const host = hosts.find(({ name }) => name === framework)
const site = host.kit.createSite({
  development: true,
  name: 'Rooms',
  origin,
  scopes: { 'poppy:read': 'See your bookings', 'poppy:write': 'Book rooms', invoices: 'Download invoices' },
  store: host.kit.memoryStore(),
  agents: { vetted },
  currentAccount: ({ headers }) => /login=([^;]+)/.exec(headers.cookie ?? '')?.[1],
  actAs: () => true,
})
site.on('*', () => {})
const app = host.createApp()
const respond = ({ message, say }) => (message.text === 'Slow' ? new Promise(() => {}) : say('Hello'))
const options = { rateLimit: { limit: 50 }, conversations: { staff: true, respond } }
mountAllMiddleware(options)({ app, site, kit: host.kit, host, echo: () => 'served' })
app.route('GET', '/waiting', async () => (await host.kit.staffDesk(site).waiting()).map(({ id }) => id))
await site.ready()
const server = createServer({ keepAliveTimeout: 0 }, app.listener())
await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening')

process.on('message', () => {
  globalThis.gc()
  const { heapUsed, rss } = process.memoryUsage()
  const errors = app.errors.splice(0).map(String)
  process.send({ heapMb: heapUsed >> 20, residentMb: rss >> 20, errors })
})
process.on('disconnect', () => process.exit(1))
process.send(server.address().port)

// One process of a site with an operation on every channel. Each `perform` call is logged to a file that all processes share.

import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import express from 'express'
import * as kit from 'poppy-kit/express'
import { serveTools } from '../../operations/tools.ts'
import { openStore } from '../open-store.ts'

const { origin, directory, address, storeTimeoutMs, ledger } = JSON.parse(process.argv[2])
const HIGH_LIMIT = 100_000
const site = kit.createSite({
  name: 'Rooms',
  origin,
  scopes: { 'poppy:read': 'See your bookings', 'poppy:write': 'Book rooms' },
  store: (await openStore({ address, directory, deadlineMs: storeTimeoutMs })).store,
  limits: { storeTimeoutMs, newAgentsPerMinute: HIGH_LIMIT, firstFetchesPerMinute: HIGH_LIMIT },
  currentAccount: (req) => /login=([^;]+)/.exec(req.headers.cookie ?? '')?.[1],
  actAs: () => true,
})
const stuck = []
site.on('operation.stuck', ({ operationId, reason }) => stuck.push({ operationId, reason }))

// The prefix of a room's name selects where `perform` hangs and what `reconcile` returns.
const definition = {
  name: 'book',
  scope: 'poppy:write',
  propose: ({ room }) => ({ summary: `Book ${room}`, terms: { room } }),
  async perform({ id, terms: { room } }) {
    appendFileSync(ledger, `${room} ${room.startsWith('unbooked') ? 'entered' : 'booked'} ${id}\n`)
    await sleep(room.startsWith('quick') ? 30 : 3_600_000)
    return { summary: 'Booked.' }
  },
  reconcile({ id, terms: { room } }) {
    if (room.startsWith('untraceable')) return undefined
    if (readFileSync(ledger, 'utf8').includes(`booked ${id}`)) return { summary: 'Booked.' }
    throw new kit.OperationError('Nothing was booked.')
  },
}
const book = kit.defineOperation(site, definition)

const app = express()
app.use(express.json(), kit.tokenEndpoint(site), kit.browserSession(site, { trust: 'any', loginCookies: [] }))
app.use(
  kit.signIn(site, {
    loginUrl: '/login',
    limits: { anonymousSignInsPerMinute: HIGH_LIMIT, agentSignInsPerMinute: HIGH_LIMIT },
  }),
)
app.use(kit.operations(site, { reconcileSeconds: 1, openOperationsPerUser: 1000 }))
app.use(kit.mcp(site, { description: 'Rooms', tools: { book: 'poppy:write' } }))
app.use('/mcp', serveTools({ family: 'express', getBody: (req) => req.body }, { book: kit.approvalTool(book) }))
const respond = ({ message, propose }) => message.data && propose(book, message.data)
app.use(kit.conversations(site, { description: 'Rooms', respond, limits: { queuedRequests: 1000 } }))
app.post('/bookings', kit.requireApproval(book))
const approval = { propose: ({ body }) => definition.propose(body), reconcile: definition.reconcile }
app.use(kit.routeGuard(site, { routes: { 'POST /handled': { scope: 'poppy:write', approval } } }))
app.post('/handled', async (req, res) =>
  res.json(await definition.perform({ id: req.poppy.operation.id, terms: req.body })),
)
await site.ready()
const server = app.listen({ port: 0, host: '127.0.0.1', backlog: 2048 })
await once(server, 'listening')

const commands = {
  stuck: () => stuck,
  read: (id) => kit.readOperation(site, id),
  settle: (id, settlement) => kit.settle(site, id, settlement),
  working: async (id) => (await kit.staffDesk(site).get(id)).working,
}
process.on('message', async ([name, ...args]) => process.send({ result: await commands[name](...args) }))
// Exit if the test process dies.
process.on('disconnect', () => process.exit(1))
process.send(server.address().port)

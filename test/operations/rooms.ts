// A test site that offers one operation on every channel.
import { randomUUID } from 'node:crypto'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, vi } from 'vitest'
import { z } from 'zod'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { startSite } from '../support/site.ts'
import { createUserV1, createUserV01, startAgentHost } from '../support/wire-agent.ts'
import { ALL_SCOPES, DECLARES_V1, DECLARES_V01 } from './requests.ts'
import { serveTools } from './tools.ts'

export async function startRoomsSite(host, { settings = {}, parsers = true, ...siteOptions } = {}) {
  const roomsByName = new Map()
  const rooms = {
    http: sendWithNodeHttp,
    /** Creates a room. Set `price`, `taken`, `proposal`, `perform`, `reconcile` or `decline` to control the hooks. */
    room(overrides = {}) {
      const room = { name: randomUUID(), price: '90.00', performed: [], ...overrides }
      roomsByName.set(room.name, room)
      return room
    },
    /** The user of each request that reached a route's own handler. */
    handled: [],
  }
  const testSite = await startSite(
    host,
    ({ app, site, kit }) => {
      const hooks = {
        schema: z.object({ room: z.string() }),
        async propose(input, caller) {
          const room = roomsByName.get(input.room)
          if (!room) throw new kit.OperationError('There is no such room.', { code: 'no_such_room', status: 404 })
          await room.propose?.(caller)
          if (room.taken) throw new kit.OperationError('La sala està ocupada.', { code: 'room_taken', status: 409 })
          const terms = { room: room.name, total: { amount: room.price, currency: 'EUR' } }
          return { summary: `Book the Loft for EUR ${room.price}`, terms, ...room.proposal }
        },
        async perform(operation, caller) {
          const room = roomsByName.get(operation.terms.room)
          room.performed.push({ ...operation, caller })
          return (await room.perform?.()) ?? { summary: 'The Loft is booked.', data: { reference: operation.id } }
        },
        reconcile: (operation, caller) => roomsByName.get(operation.terms.room).reconcile?.(operation, caller),
        decline: (operation, caller) => roomsByName.get(operation.terms.room).decline?.(operation, caller),
      }
      const book = kit.defineOperation(site, { name: 'book', scope: 'poppy:write', ...hooks })
      const hold = kit.defineOperation(site, { name: 'hold', scope: null, ...hooks })

      if (parsers) app.use(...host.bodyParsers())
      app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.operations(site, settings))
      app.use(kit.signIn(site, { loginUrl: '/login' }))
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
      const toolReply = ({ data }) => ({ content: [{ type: 'text', text: `Quote ${data.reference.toString()}.` }] })
      const tools = {
        book: kit.approvalTool(book),
        rebook: kit.approvalTool(book, { reply: toolReply }),
        hold: kit.approvalTool(hold),
      }
      app.use(kit.mcp(site, { description: 'Rooms', tools: { book: 'poppy:write', rebook: [], hold: [] } }))
      app.useUnder('/mcp', serveTools(host, tools))
      const respond = ({ message, propose, say }) => (message.data ? propose(book, message.data) : say('Which room?'))
      app.use(kit.conversations(site, { description: 'Rooms', respond, onError: (error) => app.errors.push(error) }))

      const handler = (request) => {
        rooms.handled.push(request.user)
        return { handled: request.user ?? null }
      }
      const otherwise = host.middleware((request) => (request.user ? undefined : 401))
      const reply = ({ id, data }) => ({ status: 201, headers: { Location: `/bookings/${id}` }, json: data.valueOf() })
      app.route('POST', '/bookings', kit.requireApproval(book, { otherwise }), handler)
      app.route('POST', '/created', kit.requireApproval(book, { reply }), handler)
      app.route('POST', '/holds', kit.requireApproval(hold), handler)
      const input = (request) => ({ room: host.getBody(request).room })
      const replyWithUser = (_, request) => ({ json: { user: request.user ?? null } })
      app.route('POST', '/who/books', kit.requireApproval(book, { input, reply: replyWithUser }), handler)
      app.route('POST', '/who/holds', kit.requireApproval(hold, { input, reply: replyWithUser }), handler)
      app.route('POST', '/checkout', kit.requireApproval(book, { reply: () => ({ redirect: '/thanks' }) }), handler)
      app.route('GET', '/thanks', () => 'Thank you')
    },
    siteOptions,
  )
  return Object.assign(testSite, rooms)
}

/** Starts the site for a suite. A test fails if an error reaches the framework's error handler. */
export function useRoomsSite(host, options?) {
  const fixture = {
    newAgent: () => fixture.agents.addAgent(DECLARES_V01),
    /** A new user, signed in to a new account unless `account` is null. */
    async userV01({ account = randomUUID(), scopes = ALL_SCOPES, agent = fixture.agent, sub } = {}) {
      return startSession(createUserV01(agent, fixture), { account, scopes, sub })
    },
    async userV1({
      account = randomUUID(),
      scopes = ALL_SCOPES,
      agent = fixture.agent,
      sub,
      targetSite = fixture,
      extensions = DECLARES_V1,
    } = {}) {
      return startSession(createUserV1(agent, targetSite, { extensions: extensions || undefined }), {
        account,
        scopes,
        sub,
      })
    },
  }
  beforeAll(async () => {
    Object.assign(fixture, await startRoomsSite(host, options), { agents: await startAgentHost() })
    fixture.agent = fixture.newAgent()
  })
  afterEach(() => expect(fixture.errors.splice(0)).toEqual([]))
  afterAll(() => Promise.all([fixture.agents.close(), fixture.close()]))
  return fixture
}

async function startSession(user, { account, scopes, sub = user.sub }) {
  Object.assign(user, { sub, account })
  await (account === null ? user.start() : user.signIn(account, scopes))
  return user
}

/** Blocks a room's `perform` until the returned function is called. */
export function blockPerform(room) {
  const { promise, resolve } = Promise.withResolvers()
  room.perform = () => promise
  return resolve
}

export function spyOnWarnings() {
  const warningSpy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  onTestFinished(() => warningSpy.mockRestore())
  return warningSpy
}

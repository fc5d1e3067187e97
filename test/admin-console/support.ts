import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, expect } from 'vitest'
import { z } from 'zod'
import { approveOperation, DECLARES_V1, proposeOperation, sendMessage } from '../operations/requests.ts'
import { serveTools } from '../operations/tools.ts'
import { send, startSite } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { createUserV1, startAgentHost } from '../support/wire-agent.ts'

const STAFF = { sam: { id: 7, name: 'Sam' }, kim: { id: 8, name: 'Kim' } }

/** By room: a function that `perform` awaits. */
export const performHooks = new Map()

/** A site with every section of the console. The room `taken` is rejected, and booking `broken` has no known outcome. */
export function startConsoleSite(host, options?) {
  const mount = ({ app, site, kit, echo }) => {
    const book = kit.defineOperation(site, {
      name: 'book',
      scope: 'poppy:write',
      schema: z.object({ room: z.string() }),
      propose({ room }) {
        if (room === 'taken') throw new kit.OperationError('The Loft is taken on 14 March.', { code: 'room_taken' })
        return { summary: 'Book the Loft for EUR 90.00', terms: { room, total: { amount: '90.00', currency: 'EUR' } } }
      },
      async perform({ terms }) {
        await performHooks.get(terms.room)?.()
        if (terms.room === 'broken') throw new Error('The payment provider timed out.')
        return { summary: 'The Loft is booked.' }
      },
    })
    const activityLog = kit.createActivityLog(site)
    const findAccount = (query) => (query === 'ada@example.com' ? 'ada' : undefined)
    app.use(kit.adminConsole(site, { activityLog, findAccount, authorize: async ({ user }) => STAFF[user] }))
    app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.verifier(site), kit.operations(site))
    const respond = ({ message, say, handoff, propose }) =>
      message.data?.room ? propose(book, message.data) : say('I will find a person for you.').then(handoff)
    app.use(kit.conversations(site, { description: 'Rooms', staff: true, respond }))
    app.use(kit.mcp(site, { description: 'Rooms', tools: { book: 'poppy:write' } }))
    app.useUnder('/mcp', serveTools(host, { book: kit.approvalTool(book) }))
    app.route('GET', '/rooms', echo)
    app.route('GET', '/invoices', kit.requireScope(site, 'invoices'), echo)
    app.route('POST', '/bookings', kit.requireApproval(book), echo)
    app.route('POST', '/password', kit.peopleOnly(site), echo)
  }
  return startSite(host, mount, options)
}

export function useConsoleSite(host, options?) {
  const fixture = {
    async signIn(account = randomUUID(), name = 'Errand') {
      const agent = fixture.agents.addAgent({ metadata: { client_name: name } })
      const user = createUserV1(agent, fixture.testSite, { extensions: DECLARES_V1 })
      await user.signIn(account)
      return Object.assign(user, { account })
    },
    /** Requests a console page as a staff member. */
    getPage: (page, { login = 'sam', headers, ...init } = {}) =>
      send(`${fixture.testSite.url}/poppy/admin/${page}`, {
        ...init,
        headers: { cookie: `login=${login}`, ...headers },
      }),
    /** Loads a page, and returns a function that submits its form. */
    async openForm(page, login = 'sam') {
      const { text } = await fixture.getPage(page, { login })
      const hidden = [...text.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((match) => match.slice(1))
      return (fields, init?) =>
        fixture.getPage(page, { login, form: { ...Object.fromEntries(hidden), ...fields }, ...init })
    },
    async requestPerson(user, text = 'I need a person.') {
      const id = (await sendMessage(user, undefined, { text })).body.conversation_id
      await waitUntil(async () =>
        expect(await fixture.desk.get(id)).toMatchObject({ handoff: 'pending', working: false }),
      )
      return id
    },
    get desk() {
      return host.kit.staffDesk(fixture.testSite.site)
    },
  }
  beforeAll(async () => {
    fixture.agents = await startAgentHost()
    fixture.testSite = await startConsoleSite(host, options)
  })
  afterAll(() => Promise.all([fixture.agents.close(), fixture.testSite.close()]))
  return fixture
}

/** Proposes and approves a booking, and returns the operation's id. */
export async function bookRoom(user, name) {
  const operation = await proposeOperation(user, { name })
  await approveOperation(user, { name }, operation)
  return operation.operation_id
}

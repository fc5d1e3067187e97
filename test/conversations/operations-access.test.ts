import { randomUUID } from 'node:crypto'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createApproval, DECLARES_V1 } from '../operations/requests.ts'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { messages, useSite } from './support.ts'

describe.each(hosts)('access to operations in a conversation on $name', (host) => {
  const store = host.kit.memoryStore()
  const operations = {}
  const calls = []
  const fixture = useSite(host, {
    site: { store },
    before({ app, site, kit }) {
      const propose = () => calls.push('propose') && { summary: 'Book the Loft', terms: {} }
      const perform = () => calls.push('perform') && { summary: 'Booked.' }
      operations.book = kit.defineOperation(site, { name: 'book', scope: 'poppy:write', propose, perform })
      operations.hold = kit.defineOperation(site, { name: 'hold', scope: null, propose, perform })
      operations.routeOnly = kit.defineOperation(site, { name: 'route-only', scope: null, propose })
      app.use(kit.operations(site))
    },
  })
  beforeEach(() => {
    calls.length = 0
    fixture.respond = ({ message, propose }) => propose(operations[message.text], {})
  })

  const createClient = (extensions = DECLARES_V1) => fixture.createConversationClient('1.0', { extensions })
  const getOperation = (page) => messages(page).at(-1).extensions.operations.operation
  const waitUntilIdle = (id) => waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))

  test('propose is not called after the user disconnects during the turn', async () => {
    const [user, account] = [await createClient(), randomUUID()]
    await user.signIn(account)
    const { promise: disconnected, resolve } = Promise.withResolvers()
    fixture.respond = ({ propose }) => disconnected.then(() => propose(operations.book, {}))
    const { body } = await user.open()
    await waitUntil(() => expect(fixture.turns).toHaveLength(1))
    resolve(await fixture.site.disconnect(account))
    await waitUntilIdle(body.conversation_id)
    expect(calls).toEqual([])
  })

  test('propose is not called after the agent is revoked during the turn, also without a scope', async () => {
    const agent = fixture.agents.addAgent()
    const user = await fixture.createConversationClient('1.0', { agent, extensions: DECLARES_V1 })
    const { promise: revoked, resolve } = Promise.withResolvers()
    let isTurnEnded = false
    fixture.respond = ({ propose }) =>
      revoked.then(() => propose(operations.hold, {})).finally(() => (isTurnEnded = true))
    await user.open()
    await waitUntil(() => expect(fixture.turns).toHaveLength(1))
    resolve(await fixture.site.revokeAgent(agent.id))
    await waitUntil(() => expect(isTurnEnded).toBe(true))
    expect(calls).toEqual([])
  })

  test("an approval requires the operation's scope", async () => {
    const user = await createClient()
    await user.signIn(randomUUID())
    const page = await user.begin('book')
    await user.refresh({ scope: 'poppy:read' })
    const approval = createApproval(getOperation(page))
    expect((await user.send(page.id, { extensions: { operations: { approval } } })).status).toBe(202)
    await waitUntilIdle(page.id)
    expect(calls).toEqual(['propose'])
  })

  test('a proposal after a sign-in does not return the operation that was proposed signed out', async () => {
    const user = await createClient()
    const page = await user.begin('hold')
    await user.signIn(randomUUID())
    await user.send(page.id, 'hold')
    expect(getOperation(await user.readWhenIdle(page.id)).operation_id).not.toBe(getOperation(page).operation_id)
  })

  test('an operation without perform cannot be proposed', async () => {
    await (await createClient()).begin('routeOnly')
    expect([calls, fixture.failures]).toMatchObject([[], [{ name: 'ConfigError' }]])
  })

  test.each([
    ['the name of another extension', '"loyalty";v="1"', 'loyalty'],
    ['a long version', '"operations";v="123454321"', '123454321'],
  ])('%s in Poppy-Extensions is not stored', async (_, header, text) => {
    const writeSpy = vi.spyOn(store, 'write')
    onTestFinished(() => writeSpy.mockRestore())
    fixture.respond = ({ say }) => say('Good morning')
    await (await createClient(header)).begin()
    const written = JSON.stringify(writeSpy.mock.calls)
    expect([written.includes('Good morning'), written.includes(text)]).toEqual([true, false])
  })
})

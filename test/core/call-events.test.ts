import { describe, expect, test } from 'vitest'
import { createToolCall, sendRpc } from '../mcp/server.ts'
import { requestBooking } from '../operations/requests.ts'
import { useRoomsSite } from '../operations/rooms.ts'
import { serveTools } from '../operations/tools.ts'
import { hosts } from '../support/hosts.ts'
import { mountRooms, useSite } from '../support/suite.ts'
import { waitUntil } from '../support/wait.ts'

const expectLastCall = (testSite, expected) =>
  waitUntil(async () =>
    expect((await testSite.events()).findLast(({ type }) => type.startsWith('call.'))).toMatchObject(expected),
  )

describe.each(hosts)('call events on $name', (host) => {
  let onSlowRequest
  const suite = useSite(host, (mounting) => {
    const { app, site, kit } = mounting
    mountRooms(mounting)
    app.route('GET', '/slow', () => new Promise(() => onSlowRequest()))
    app.route(
      'GET',
      '/taken',
      host.middleware(() => 409),
      () => {},
    )
    app.use(kit.mcp(site, { description: 'Rooms', tools: { book: [], hold: [] } }))
    const book = () => ({ content: [{ type: 'text', text: 'Taken' }], isError: true })
    const hold = () => ({ content: [{ type: 'text', text: '"isError":true' }], structuredContent: { isError: true } })
    app.useUnder('/mcp', serveTools(host, { book, hold }))
  })

  test('have a duration and an outcome', async () => {
    const user = suite.v1()
    const durationMs = expect.any(Number)
    await user.call('/rooms')
    await expectLastCall(suite.testSite, { type: 'call.allowed', outcome: 'completed', durationMs })
    await user.call('/taken')
    await expectLastCall(suite.testSite, { type: 'call.allowed', outcome: 'failed', status: 409 })
    await user.call('/bookings')
    await expectLastCall(suite.testSite, { type: 'call.refused', error: 'sign_in_required', durationMs })
  })

  test('report an aborted request', async () => {
    const controller = new AbortController()
    onSlowRequest = () => controller.abort()
    await expect(suite.v1().call('/slow', { signal: controller.signal })).rejects.toThrow()
    await expectLastCall(suite.testSite, { path: '/slow', outcome: 'aborted', status: 499 })
  })

  test.each([
    ['book', 'failed'],
    ['hold', 'completed'],
  ])('report the result of the MCP tool %s as %s', async (name, outcome) => {
    const user = suite.v1()
    const call = createToolCall(name)
    await sendRpc(user, { ...call, params: { name, arguments: { room: 'loft' } } })
    await expectLastCall(suite.testSite, { tool: name, status: 200, outcome })
  })

  test.each(['v01', 'v1'])('name the agent, Session and account of a blocked agent (%s)', async (version) => {
    const agent = suite.agents.addAgent()
    const user = suite[version](suite.testSite, agent)
    await user.signIn('ada')
    const { sessionId } = (await user.call('/bookings')).body.caller
    await suite.testSite.site.agents.block(agent.id)
    await user.call('/bookings')
    const description = 'This company has blocked the agent.'
    await expectLastCall(suite.testSite, { agentId: agent.id, sessionId, account: 'ada', description })
  })

  test("do not name the account of another agent's token", async () => {
    const [owner, agent] = [suite.v1(), suite.agents.addAgent()]
    await owner.signIn('ada')
    await suite.testSite.site.agents.block(agent.id)
    await suite.v1(suite.testSite, agent).call('/bookings', { token: owner.tokens.access_token, scheme: 'Bearer' })
    const event = (await suite.testSite.events('call.refused')).at(-1)
    expect([event.agentId, event.account, event.sessionId]).toEqual([agent.id, undefined, undefined])
  })

  test('list changes have an author and a reason', async () => {
    const { site, events } = await suite.another({ agents: { allow: [] } })
    const [agentId, change] = ['https://errand.example/client.json', { author: 'Sam', reason: 'Ticket 7' }]
    for (const method of ['block', 'unblock', 'vet', 'unvet', 'allow', 'disallow'])
      await site.agents[method](agentId, change)
    await site.revokeAgent(agentId, change)
    const types = ['blocked', 'unblocked', 'vetted', 'unvetted', 'allowed', 'disallowed', 'revoked']
    expect(await events()).toMatchObject(types.map((type) => ({ type: `agent.${type}`, agentId, ...change })))
  })
})

describe.each(hosts)('an approval prompt on $name', (host) => {
  const rooms = useRoomsSite(host)

  test.each(['userV01', 'userV1'])('is not a rejection (%s)', async (createUser) => {
    const user = await rooms[createUser]()
    await requestBooking(user, rooms.room())
    const { account } = user
    await expectLastCall(rooms, { type: 'call.allowed', path: '/bookings', outcome: 'approval_required', account })
  })
})

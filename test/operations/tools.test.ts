import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { approveOperation, confirmOperation, createApproval, createToolCaller, proposeOperation } from './requests.ts'
import { blockPerform, spyOnWarnings, useRoomsSite } from './rooms.ts'

describe.each(hosts)('operations at MCP tools on $name', (host) => {
  const rooms = useRoomsSite(host, { settings: { waitMs: 20 } })

  async function setUpProposal(overrides?, tool = 'book') {
    const [user, room] = [await rooms.userV1(), rooms.room(overrides)]
    const call = await createToolCaller(user, rooms.url)
    const proposalResponse = await call(tool, room)
    const { operation } = proposalResponse.structuredContent
    return { user, room, call, proposalResponse, operation, approval: createApproval(operation) }
  }

  test('OP01-14 OP01-17 returns the operation, which is confirmed at the endpoint alone', async () => {
    const [user, room] = [await rooms.userV01(), rooms.room()]
    const call = await createToolCaller(user, rooms.url)
    const operation = await proposeOperation(user, room)
    const expected = { content: [{ type: 'text', text: operation.summary }], structuredContent: { operation } }
    expect(await call('book', room)).toEqual(expected)
    expect(await call('book', room, createApproval({ ...operation, revision: '1' }))).toEqual(expected)
    expect(room.performed).toEqual([])
    expect((await confirmOperation(user, operation)).body.state).toBe('succeeded')
  })

  test('OP01-3 V1-OP-3 V1-EXT-6 V1-MCP-7 an agent without the extension gets a tool error', async () => {
    const undeclared = { agent: rooms.agents.addAgent(), extensions: '' }
    for (const user of [await rooms.userV01(undeclared), await rooms.userV1(undeclared)]) {
      const { isError, structuredContent } = await (await createToolCaller(user, rooms.url))('book', rooms.room())
      expect([isError, structuredContent.error, structuredContent.operation]).toEqual([
        true,
        'extension_required',
        undefined,
      ])
    }
  })

  test('V1-OP-22 V1-OP-25 V1-OP-26 V1-OP-33 V1-OP-34 requests approval in a tool error, and performs once on the approval', async () => {
    const { user, room, call, proposalResponse, operation, approval } = await setUpProposal()
    expect(proposalResponse).toMatchObject({
      isError: true,
      content: [{ type: 'text', text: expect.stringMatching(/approval/) }],
    })
    expect(room.performed).toEqual([])
    for (const sent of [approval, { ...approval, novelty: [] }]) {
      expect(await call('book', room, sent)).toEqual({
        content: [{ type: 'text', text: 'The Loft is booked.' }],
        structuredContent: { reference: operation.operation_id },
      })
    }
    expect(room.performed).toMatchObject([{ caller: { account: user.account, channel: 'mcp' } }])
  })

  test('V1-OP-19 V1-OP-34 an approval for other arguments, another tool or a route performs nothing', async () => {
    const { user, room, call, operation, approval } = await setUpProposal()
    const other = rooms.room()
    const fromRoute = createApproval(await proposeOperation(user, room))
    expect((await approveOperation(user, room, operation)).body.error).toBe('approval_required')
    for (const attempt of [
      ['rebook', room, approval],
      ['book', room, fromRoute],
      ['book', other, approval],
    ]) {
      const { isError, structuredContent } = await call(...attempt)
      expect([isError, structuredContent.operation.terms.room]).toEqual([true, attempt[1].name])
    }
    expect([room.performed, other.performed]).toEqual([[], []])
  })

  test('V1-OP-35 declines by a tool error', async () => {
    const { room, call, approval } = await setUpProposal({ decline: () => ({ reason: 'Call us.' }) })
    const { operation_id, revision } = approval
    expect(await call('book', room, approval)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('nothing was done') }],
      structuredContent: { error: 'approval_declined', operation_id, revision, reason: 'Call us.' },
    })
    expect(room.performed).toEqual([])
  })

  test('V1-OP-28 responds with 503, as JSON or as a stream, while the action runs or the store fails', async () => {
    const { room, call, approval } = await setUpProposal({}, 'rebook')
    const streamed = { headers: { 'x-stream': 'yes' } }
    const release = blockPerform(room)
    for (const options of [streamed, {}]) {
      const { status, headers, body } = await call('rebook', room, approval, options)
      expect([status, headers?.get('retry-after')]).toEqual([503, '2'])
      expect(body).toMatchObject({ error: 'operation_in_progress', operation_id: approval.operation_id })
    }
    release()
    const done = { content: [{ type: 'text', text: `Quote ${approval.operation_id}.` }] }
    await waitUntil(async () => expect(await call('rebook', room, approval, streamed)).toEqual(done))

    const { store } = rooms.site.storage
    const get = store.get.bind(store)
    const failingMock = vi.spyOn(store, 'get')
    onTestFinished(() => failingMock.mockRestore())
    failingMock.mockImplementation((keys) =>
      /operation/.test(keys[0]) ? Promise.reject(new Error('Down')) : get(keys),
    )
    expect((await call('rebook', room, approval)).status).toBe(503)
    expect(room.performed).toHaveLength(1)
  })

  test('a reply that throws does not turn a finished action into a failure', async () => {
    const warningSpy = spyOnWarnings()
    const { room, call, approval } = await setUpProposal({ perform: () => ({ summary: 'Booked.' }) }, 'rebook')
    expect(await call('rebook', room, approval)).toEqual({ content: [{ type: 'text', text: 'Booked.' }] })
    expect(warningSpy).toHaveBeenCalledWith(expect.stringContaining(approval.operation_id), expect.anything())
  })

  test("a hook's error is reported to the site, and its message is hidden from the agent", async () => {
    const warningSpy = spyOnWarnings()
    const room = rooms.room({ propose: () => Promise.reject(new Error('No route to db.internal')) })
    const response = await (await createToolCaller(await rooms.userV1(), rooms.url))('book', room)
    expect([response.isError, JSON.stringify(response).includes('db.internal')]).toEqual([true, false])
    expect(warningSpy.mock.calls).toMatchObject([
      [expect.stringContaining('book'), { detail: expect.stringContaining('db.internal') }],
    ])
  })

  test("V1-OP-12 an account's operation gets the account challenge when its user is signed out", async () => {
    const { room, call, approval } = await setUpProposal({}, 'hold')
    const { status, challenge } = await call('hold', room, approval, { token: null })
    expect([status, challenge, room.performed]).toEqual([401, expect.stringMatching(/^Bearer resource_metadata=/), []])
  })

  test("the operation's scope and actAs apply even where mcp() lists the tool as open", async () => {
    const reader = await rooms.userV1({ scopes: ['poppy:read'] })
    const rejected = await (await createToolCaller(reader, rooms.url))('rebook', rooms.room())
    expect(rejected).toMatchObject({ isError: true, structuredContent: { error: 'insufficient_scope' } })
    const { user, room, call, approval } = await setUpProposal({}, 'rebook')
    rooms.banned.add(user.account)
    expect(await call('rebook', room, approval)).toMatchObject({ status: 401, body: { error: 'invalid_token' } })
    expect(room.performed).toEqual([])
  })
})

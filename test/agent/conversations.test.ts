import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import {
  createReply,
  dropConnection,
  getRejection,
  mockCompany,
  mockServer,
  replyInSequence,
  VERSIONS,
} from './mock-company.ts'

const EVENTS_ROUTE = 'GET /chat/c1/events'
const created_at = '2027-01-02T09:00:00+01:00'
const getIds = (events) => events.map(({ id }) => id)

describe.each(VERSIONS)('a conversation in %s', (version) => {
  const createState = (status) =>
    version === '0.1'
      ? { status, responder: 'agent' }
      : { working: status === 'working', handoff: 'none', responder: 'agent', closed: status === 'closed' }
  const createMessageEvent = (id, overrides = {}) => {
    const message = { id: `m-${id}`, role: 'company', sender: 'agent', author: { type: 'agent' }, text: id, data: null }
    return { id, type: 'message', created_at, message: { ...message, ...overrides } }
  }
  const createPage = (events, status = 'idle', has_more = false) => ({
    events,
    cursor: events.at(-1)?.id,
    has_more,
    ...createState(status),
  })
  const toFrame = (event) => `id: ${event.id}\ndata: ${JSON.stringify(event)}\n\n`

  async function startConversation() {
    const mock = await mockCompany(version)
    mock.routes['POST /chat'] = createReply(201, { conversation_id: 'c1' })
    return { mock, chat: await (await mock.createSession()).startConversation('Hello') }
  }

  test('D01-MSG-2 V1-CONV-9 resends the same body after a lost response, and never after a 429', async () => {
    const { mock, chat } = await startConversation()
    const limited = createReply(429, undefined, { 'retry-after': '1' })
    mock.routes['POST /chat/c1/messages'] = replyInSequence(
      dropConnection,
      createReply(503),
      createReply(202, {}),
      limited,
    )
    await chat.send('One')
    expect(await getRejection(chat.send('Two'))).toMatchObject({ code: 'rate_limited' })
    const bodies = mock.getRequests('POST /chat/c1/messages').map(({ text }) => text)
    expect([bodies.length, new Set(bodies).size]).toEqual([4, 2])
  })

  test('D01-EVT-4 V1-CONV-27 reply() returns each event once, across pages, a failure and an expired cursor', async () => {
    const { mock, chat } = await startConversation()
    mock.routes[EVENTS_ROUTE] = replyInSequence(
      createPage([createMessageEvent('e1'), { id: 'e2', type: 'confetti' }], 'idle', true),
      createPage([], 'working'),
      dropConnection,
      createPage([], 'working'),
      createPage([], 'working'),
      createReply(410, { error: 'cursor_expired' }),
      createPage([createMessageEvent('e1'), createMessageEvent('e3')]),
    )
    await getRejection(chat.reply())
    expect(chat.cursor).toBeUndefined()
    expect(getIds(await chat.reply())).toEqual(['e1', 'e3'])
    expect([chat.cursor, chat.state.working, mock.clock.slept]).toEqual(['e3', false, [1000]])
    expect(mock.getRequests(EVENTS_ROUTE).map(({ query }) => query.cursor)).toEqual([
      undefined,
      ...Array(5).fill('e2'),
      undefined,
    ])
  })

  test('reply() resets the long-poll wait to 1 s after each event', async () => {
    const { mock, chat } = await startConversation()
    const [workingPage, idlePage] = [createPage([], 'working'), createPage([])]
    mock.routes[EVENTS_ROUTE] = replyInSequence(
      workingPage,
      workingPage,
      workingPage,
      createPage([createMessageEvent('e1')], 'working'),
      idlePage,
    )
    await chat.reply()
    expect(mock.getRequests(EVENTS_ROUTE).map(({ query }) => query.wait)).toEqual([undefined, '1', '2', '4', '1'])
  })

  test('rejects pagination that never ends', async () => {
    const { mock, chat } = await startConversation()
    mock.routes[EVENTS_ROUTE] = createPage([createMessageEvent('e1')], 'idle', true)
    expect(await getRejection(chat.read())).toMatchObject({ code: 'invalid_response' })
  })

  test('D01-SSE-2 V1-CONV-32 a stream resumes after its last event, and ends when the conversation closes', async () => {
    const { mock, chat } = await startConversation()
    const closed = { id: 'e3', type: 'state', created_at, ...createState('closed') }
    const delta = 'event: text-delta\ndata: {"message_id":"m-e2","text":"Ye"}\n\n'
    const streams = [
      `: hi\n\nevent: odd\ndata: ?\n\n${toFrame(createMessageEvent('e1'))}${delta}id: e2\ndata: {"id`,
      toFrame(createMessageEvent('e2')) + toFrame(closed),
    ]
    mock.routes[EVENTS_ROUTE] = ({ headers }) =>
      headers.accept === 'text/event-stream'
        ? createReply(200, streams.shift(), { 'content-type': headers.accept })
        : createPage([])
    const received = []
    for await (const event of chat.stream()) received.push(event.id ?? event.text ?? event.type)
    expect(received).toEqual(['e1', 'Ye', 'reconnected', 'e2', 'e3'])
    expect(mock.getRequests(EVENTS_ROUTE).at(-1).headers['last-event-id']).toBe('e1')
  })

  test('a stream polls a company that cannot stream, and loses no event if its consumer stops early', async () => {
    const { mock, chat } = await startConversation()
    mock.routes[EVENTS_ROUTE] = replyInSequence(
      createReply(503),
      createPage([]),
      createPage([createMessageEvent('e1'), createMessageEvent('e2')]),
      createPage([]),
    )
    for await (const _ of chat.stream()) break
    expect([chat.cursor, getIds(await chat.read())]).toEqual(['e1', ['e2']])
  })

  test('a stream rejects when its signal aborts', async () => {
    const { mock, chat } = await startConversation()
    const open = (_, response) =>
      void response.writeHead(200, { 'content-type': 'text/event-stream' }).write(toFrame(createMessageEvent('e1')))
    mock.routes[EVENTS_ROUTE] = replyInSequence(createPage([]), open)
    const controller = new AbortController()
    const stream = chat.stream({ signal: controller.signal })
    await stream.next()
    const next = getRejection(stream.next())
    controller.abort('aborted')
    expect(await next).toBe('aborted')
  })

  test('D01-DCONV-3 V1-CONV-51 a Direct Conversation has a human author, and an error in its parent includes its ID', async () => {
    const { mock, chat } = await startConversation()
    mock.routes['POST /chat'] = createReply(201, { conversation_id: 'c2' })
    mock.routes['POST /chat/c1/handoff'] = createReply(409, {
      error: 'direct_conversation_open',
      conversation_id: 'c2',
    })
    const direct = await chat.openDirect({ message: 'It is me', invitation: 'e4' })
    const { message, parent_conversation_id, user_requested_event_id } = mock.getRequests('POST /chat')[1].json
    expect([message.sender ?? message.author.type, parent_conversation_id]).toEqual(['human', 'c1'])
    expect(user_requested_event_id).toBe(version === '1.0' ? 'e4' : undefined)
    expect(await getRejection(chat.handoff())).toMatchObject({
      code: 'direct_conversation_open',
      conversationId: direct.id,
    })
  })

  if (version === '0.1') return
  test("V1-OP-37 approves by message, and requires the user's approval for a later revision", async () => {
    const { mock, chat } = await startConversation()
    const createProposalPage = (id, revision) => {
      const operation = { operation_id: 'op1', revision, terms: {}, expires_at: created_at }
      const links = { items: [{ url: 'javascript:alert(1)' }, { url: 'https://rooms.example/rules' }] }
      return createPage([createMessageEvent(id, { extensions: { operations: { operation }, links } })])
    }
    mock.routes[EVENTS_ROUTE] = replyInSequence(createProposalPage('e1', 'r1'), createProposalPage('e2', 'r2'))
    mock.routes['POST /chat/c1/messages'] = createReply(202, {})
    const [{ message }] = await chat.reply()
    expect(message.links).toEqual([{ url: 'https://rooms.example/rules' }])
    expect(await message.operation.approve({ by: 'agent' })).toEqual({ state: 'submitted' })
    expect(mock.getRequests('POST /chat/c1/messages')[0].json.message.extensions.operations.approval.revision).toBe(
      'r1',
    )
    expect((await chat.reply())[0].message.operation.userApprovalRequired).toBe(true)
  })
})

describe('tasks in 1.0', () => {
  test('V1-TASKS-1 V1-SKILL-3 are fetched without a token, and a skill is fetched without credentials and verified by digest', async () => {
    const [mock, files] = [await mockCompany('1.0'), await mockServer()]
    const digest = `sha256:${createHash('sha256').update('# Extend').digest('hex')}`
    const skill = { name: 'extend', description: '', type: 'skill-md', url: `//127.0.0.1:${files.port}/s`, digest }
    const skill_index = { $schema: 'https://schemas.agentskills.io/discovery/0.2.0/schema.json', skills: [skill] }
    mock.routes['GET /tasks'] = replyInSequence({ skill_index }, { skill_index: { ...skill_index, $schema: 'other' } })
    files.routes['GET /s'] = replyInSequence(createReply(200, '# Extend'), createReply(200, '# Altered'))
    const session = await mock.createSignedInSession()
    const { skills } = await session.tasks()
    expect(await (await session.skill(skills[0])).text()).toBe('# Extend')
    expect((await getRejection(session.skill(skills[0]))).message).toMatch(/digest/)
    expect((await session.tasks()).skills).toEqual([])
    expect(mock.getRequests('GET /tasks')[0].headers.authorization).toBeUndefined()
    expect(files.requests[0].session).toBeUndefined()
  })

  test('V1-FEED-3 feedback may return an alternative', async () => {
    const mock = await mockCompany('1.0')
    mock.routes['GET /tasks'] = { feedback: { endpoint: `${mock.origin}/feedback` } }
    mock.routes['POST /feedback'] = replyInSequence(createReply(202), { instructions: 'Call us' })
    const session = await mock.createSession()
    const report = { task: 'x'.repeat(200), description: 'No API' }
    expect([await session.feedback(report), await session.feedback(report)]).toEqual([
      undefined,
      { instructions: 'Call us' },
    ])
    expect(await getRejection(session.feedback({ ...report, task: 'x'.repeat(201) }))).toMatchObject({
      code: 'invalid_request',
    })
  })
})

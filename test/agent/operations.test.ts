import { ApprovalRequiredError, BROWSER_SCOPE, DeclinedError } from 'poppy-kit/agent'
import { describe, expect, test } from 'vitest'
import {
  createRedirect,
  createReply,
  dropConnection,
  getRejection,
  mockCompany,
  replyInSequence,
  VERSIONS,
} from './mock-company.ts'

const baseOperation = {
  operation_id: 'op1',
  summary: 'Book for EUR 90',
  terms: { eur: 90 },
  expires_at: '2030-01-01T00:00:00Z',
}
const createOperationV01 = (changes = {}) => ({
  ...baseOperation,
  revision: 1,
  state: 'proposed',
  confirmation: null,
  result: null,
  ...changes,
})
const createOperationV1 = (revision = 'r1') => ({ ...baseOperation, revision })
const createApprovalRequired = (revision?) =>
  createReply(403, { error: 'approval_required', operation: createOperationV1(revision) })
const byUser = { by: 'user' }

async function proposeOperation(version, ...replies) {
  const mock = await mockCompany(version)
  mock.routes['POST /api'] = replyInSequence(...replies)
  const session = await mock.createSignedInSession()
  const error = await getRejection(
    session.fetch('/api?x=1', { json: { room: 'loft' }, headers: { 'Idempotency-Key': 'k' } }),
  )
  return { mock, error, operation: error.operation }
}

describe('operations in 0.1', () => {
  const proposal = (changes?) => createReply(202, { operation: createOperationV01(changes) })

  test('OP01-15 a 202 with an operation throws, and approve() confirms it and polls at the Retry-After interval', async () => {
    const { mock, error, operation } = await proposeOperation('0.1', proposal())
    expect(error).toBeInstanceOf(ApprovalRequiredError)
    const inProgress = createReply(200, createOperationV01({ state: 'in_progress' }), { 'retry-after': '20' })
    mock.routes['POST /ops/op1/confirm'] = inProgress
    mock.routes['GET /ops/op1'] = replyInSequence(
      inProgress,
      createOperationV01({ state: 'succeeded', result: { summary: 'Done', data: [7] } }),
    )
    expect(await operation.approve({ by: 'agent' })).toEqual({ state: 'in_progress' })
    expect(await operation.approve({ by: 'agent' })).toEqual({ state: 'succeeded', summary: 'Done', data: [7] })
    expect(mock.clock.slept).toEqual([20_000, 20_000])
    expect(mock.getRequests('POST /ops/op1/confirm')[0].json).toEqual({
      revision: 1,
      approved_by: 'standing_permission',
    })
  })

  test('OP01-23 changed terms need their own approval', async () => {
    const { mock, operation } = await proposeOperation('0.1', proposal())
    const next = createOperationV01({ revision: 2, user_approval_required: true })
    mock.routes['POST /ops/op1/confirm'] = createReply(409, { error: 'terms_changed', operation: next })
    const error = await getRejection(operation.approve(byUser))
    expect(error).toMatchObject({ code: 'terms_changed', operation: { revision: '2' } })
    expect(await getRejection(error.operation.approve({ by: 'agent' }))).toMatchObject({
      code: 'user_approval_required',
    })
    expect(mock.getRequests('POST /ops/op1/confirm')).toHaveLength(1)
  })

  test.each([
    ['a page on another domain', proposal({ url: 'https://bank.example/op' })],
    ['an id that is a path', proposal({ operation_id: '../revoke' })],
    [
      'a duplicate property',
      createReply(202, '{"operation":{},"operation":null}', { 'content-type': 'application/json' }),
    ],
  ])('rejects an operation with %s', async (_, reply) => {
    expect((await proposeOperation('0.1', reply)).error).toMatchObject({ code: 'invalid_response' })
  })

  test('any other 202 is returned', async () => {
    const mock = await mockCompany('0.1')
    mock.routes['GET /api'] = createReply(202, { queued: true })
    expect(await (await (await mock.createSession()).fetch('/api')).json()).toEqual({ queued: true })
  })
})

describe('operations in 1.0', () => {
  test('V1-OP-30 V1-OP-31 resends the request with the same approval and without its idempotency key', async () => {
    const unavailable = createReply(503, undefined, { 'retry-after': '2' })
    const { mock, operation } = await proposeOperation(
      '1.0',
      createApprovalRequired(),
      unavailable,
      createReply(201, { booking: 7 }),
    )
    const approvedAt = Math.floor(mock.clock.time / 1000)
    const outcome = await operation.approve({ by: 'agent', inputType: 'tap', reference: 'led_1' })
    expect([outcome.state, outcome.data, await outcome.response.json()]).toEqual([
      'succeeded',
      { booking: 7 },
      { booking: 7 },
    ])
    const header = `operation_id="op1", revision="r1", approver="agent", approved_at=${approvedAt}, reference="led_1"`
    const sent = mock
      .getRequests('POST /api')
      .map((r) => [r.query.x, r.text, r.headers['idempotency-key'], r.headers['poppy-approval']])
    expect(sent.slice(1)).toEqual(Array(2).fill(['1', '{"room":"loft"}', undefined, header]))
  })

  test.each([
    [409, 'failed'],
    [500, 'in_progress'],
    [202, 'in_progress'],
  ])('maps status %i to %s', async (status, state) => {
    const { operation } = await proposeOperation('1.0', createApprovalRequired(), createReply(status))
    expect((await operation.approve(byUser)).state).toBe(state)
  })

  test("a counteroffer requires the user's approval, and a repeated revision is an invalid response", async () => {
    const { operation } = await proposeOperation('1.0', createApprovalRequired(), createApprovalRequired('r2'))
    const { operation: next } = await getRejection(operation.approve({ by: 'agent' }))
    expect(await getRejection(next.approve({ by: 'agent' }))).toMatchObject({ code: 'user_approval_required' })
    expect(await getRejection(next.approve(byUser))).toMatchObject({ code: 'invalid_response' })
  })

  test('a counteroffer after a lost response has an unknown outcome and cannot be approved', async () => {
    const { operation } = await proposeOperation(
      '1.0',
      createApprovalRequired(),
      dropConnection,
      createApprovalRequired('r2'),
    )
    expect(await getRejection(operation.approve(byUser))).toMatchObject({ code: 'unreachable' })
    expect(await getRejection(operation.cancel())).toMatchObject({ code: 'already_approved' })
    const error = await getRejection(operation.approve(byUser))
    expect([error.code, error.operation]).toEqual(['outcome_unknown', undefined])
  })

  test('V1-OP-32 a declined or cancelled approval is not sent', async () => {
    const alternative = { references: [{ type: 'web', url: 'https://rooms.example/' }, { type: 'fax' }] }
    const declined = createReply(403, {
      error: 'approval_declined',
      ...createOperationV1(),
      reason: 'No pets',
      alternative,
    })
    const { mock, operation } = await proposeOperation('1.0', createApprovalRequired(), declined)
    const error = await getRejection(operation.approve(byUser))
    expect(error).toMatchObject({ reason: 'No pets', alternative: { references: [{ type: 'web' }] } })
    expect(await getRejection(operation.approve(byUser))).toBeInstanceOf(DeclinedError)
    expect(mock.getRequests('POST /api')).toHaveLength(2)

    const other = await proposeOperation('1.0', createApprovalRequired())
    await other.operation.cancel()
    expect((await other.operation.approve(byUser)).state).toBe('cancelled')
    expect(other.mock.getRequests('POST /api')).toHaveLength(1)
  })
})

describe('the website in 1.0', () => {
  async function joinWebsite(authorize = createReply(204)) {
    const mock = await mockCompany('1.0')
    mock.routes['POST /token'] = (request) => mock.createTokenResponse(request, { scope: BROWSER_SCOPE })
    mock.routes['GET /join'] = createReply(200, '<input name="code" value="c1">', { 'set-cookie': 'join=1; Path=/' })
    mock.routes['POST /join/authorize'] = authorize
    mock.routes['POST /join'] = createReply(303, undefined, {
      location: '/',
      'set-cookie': ['s=1; Path=/', 'join=; Max-Age=0'],
    })
    const session = await mock.createSignedInSession()
    const createReferenceReply = (ref, sid = session.id) =>
      createReply(403, 'Wait', { 'poppy-operation': `sid="${sid}", ref="${ref}"` })
    return { mock, session, createReferenceReply, website: await session.browse() }
  }

  test('V1-JOIN-7 joins signed out if the token is rejected, and the browser receives no token', async () => {
    const { mock, website } = await joinWebsite(
      replyInSequence(createReply(403, { error: 'insufficient_scope' }), createReply(204)),
    )
    await website.fetch('/api')
    expect(website.signedIn).toBe(false)
    expect(mock.getRequests('POST /join/authorize').map(({ headers }) => 'authorization' in headers)).toEqual([
      true,
      false,
    ])
    const browserRequests = [...mock.getRequests('POST /join'), ...mock.getRequests('GET /api')]
    expect(browserRequests.map(({ headers, session }) => [headers.cookie, headers.authorization, session])).toEqual([
      ['join=1', undefined, undefined],
      ['s=1', undefined, undefined],
    ])
  })

  test('V1-WEB-8 a page gets the Session header and no token, and neither follows a redirect off the site', async () => {
    const { mock, session, website } = await joinWebsite()
    mock.routes['GET /a'] = createRedirect('/b')
    mock.routes['GET /b'] = createRedirect(`http://localhost:${mock.port}/c`)
    expect([(await session.page('/a')).status, (await website.fetch('/a')).status]).toEqual([302, 302])
    const [{ session: jwt, headers }] = mock.getRequests('GET /b')
    expect([jwt.htu, headers.authorization, mock.getRequests('GET /c')]).toEqual([`${mock.origin}/b`, undefined, []])
  })

  test('V1-OP-46 checks the status of the original action before accepting a new reference', async () => {
    const { mock, website, createReferenceReply } = await joinWebsite()
    mock.routes['POST /book'] = replyInSequence(createReferenceReply('first'), createReferenceReply('second'))
    mock.routes['POST /ops'] = replyInSequence(
      createApprovalRequired(),
      createReply(204),
      { status: 'performing' },
      { status: 'performed' },
    )
    const { operation } = await getRejection(website.fetch('/book', { method: 'POST' }))
    expect((await operation.approve(byUser)).state).toBe('succeeded')
    expect(mock.getRequests('POST /ops').map(({ json }) => json.ref)).toEqual(Array(4).fill('first'))
  })

  test.each([
    [{ status: 'performed' }, 'succeeded'],
    [{ status: 'approved' }, 'failed'],
    [createReply(429), 'succeeded'],
  ])('a redirect after the approval, with %j at the endpoint, has %s', async (statusReply, state) => {
    const { mock, website, createReferenceReply } = await joinWebsite()
    mock.routes['POST /book'] = replyInSequence(createReferenceReply('first'), createRedirect('/nowhere', 303))
    mock.routes['POST /ops'] = replyInSequence(createApprovalRequired(), createReply(204), statusReply)
    const { operation } = await getRejection(website.fetch('/book', { method: 'POST' }))
    expect((await operation.approve(byUser)).state).toBe(state)
  })

  test('V1-OP-41 rejects a reference for another Session', async () => {
    const { mock, website, createReferenceReply } = await joinWebsite()
    mock.routes['POST /book'] = createReferenceReply('first', 'someone-else')
    expect(await getRejection(website.fetch('/book', { method: 'POST' }))).toMatchObject({ code: 'invalid_response' })
    expect(mock.getRequests('POST /ops')).toEqual([])
  })
})

describe.each(VERSIONS)('MCP in %s', (version) => {
  async function startMcpSession(reply) {
    const mock = await mockCompany(version)
    let sessions = 0
    mock.routes['POST /token'] = (request) =>
      mock.createTokenResponse(request, request.form.resource && { access_token: 'for-mcp', token_type: 'Bearer' })
    mock.routes['POST /mcp'] = (request) => {
      const { id, method } = request.json
      if (!id) return createReply(202)
      if (method === 'server/discover') return { id, error: { code: -32601, message: 'Method not found' } }
      if (method === 'initialize') {
        return createReply(
          200,
          { id, result: { protocolVersion: '2025-06-18' } },
          { 'mcp-session-id': `m${++sessions}` },
        )
      }
      const result = reply(request)
      const frames = ['', { id, method: 'ping' }, { id, result }].map(
        (data) => `data: ${data && JSON.stringify(data)}\n\n`,
      )
      return result.isReply ? result : createReply(200, frames.join(''), { 'content-type': 'text/event-stream' })
    }
    const session = await mock.createSignedInSession()
    return { mock, session, mcp: session.mcp() }
  }

  test('D01-MCP-1 V1-MCP-3 sends its token only to its URL, and reinitializes an expired MCP session', async () => {
    const createToolsPage = (name, nextCursor?) => ({ tools: [{ name, inputSchema: {} }], nextCursor })
    const { mock, session, mcp } = await startMcpSession(
      replyInSequence(createReply(404), createToolsPage('a', 'more'), createToolsPage('b')),
    )
    expect((await mcp.listTools()).map(({ name }) => name)).toEqual(['a', 'b'])
    await session.fetch('/api')
    expect(await getRejection(mcp.fetch(`${mock.origin}/api`))).toMatchObject({ code: 'unknown_destination' })
    const mcpRequests = mock.requests.filter(({ headers }) => headers.authorization === 'Bearer for-mcp')
    expect(mcpRequests).toEqual(mock.getRequests('POST /mcp'))
    expect(mcpRequests.at(-1).headers['mcp-session-id']).toBe('m2')
    expect(Boolean(mock.getRequests('POST /token').at(-1).proof)).toBe(version === '1.0')
  })

  test("OP01-17 V1-OP-34 approves a tool's operation", async () => {
    const proposal = {
      isError: version === '1.0',
      structuredContent: { operation: version === '0.1' ? createOperationV01() : createOperationV1() },
    }
    const { mock, mcp } = await startMcpSession(({ json }) => {
      const approval = json.params._meta?.['personalagentprotocol.org/approval']
      return approval?.revision === 'r1' ? { content: [{ type: 'text', text: 'Done' }] } : proposal
    })
    mock.routes['POST /ops/op1/confirm'] = createOperationV01({ state: 'succeeded', result: { summary: 'Done' } })
    const { operation } = await getRejection(mcp.callTool('book', { room: 'loft' }))
    expect(await operation.approve(byUser)).toEqual({ state: 'succeeded', summary: 'Done' })
  })
})

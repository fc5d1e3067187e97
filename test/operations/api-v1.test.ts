import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { approveOperation, proposeOperation, requestBooking, toApprovalHeaders } from './requests.ts'
import { blockPerform, spyOnWarnings, useRoomsSite } from './rooms.ts'

const ID_MATCHER = expect.stringMatching(/^[\w-]{1,256}$/)

describe.each(hosts)('operations version 3 at an API on $name', (host) => {
  const rooms = useRoomsSite(host, { settings: { waitMs: 20 } })

  async function setUpProposal(overrides?, options?) {
    const [user, room] = [await rooms.userV1(), rooms.room(overrides)]
    return { user, room, operation: await proposeOperation(user, room, options) }
  }

  function expectNewOperation({ status, body }, { operation_id }) {
    expect([status, body.error]).toEqual([403, 'approval_required'])
    expect(body.operation.operation_id).not.toBe(operation_id)
  }

  function expectNewRevision({ status, body }, { operation_id, revision }) {
    expect([status, body.error, body.operation.operation_id]).toEqual([403, 'approval_required', operation_id])
    expect(body.operation.revision).not.toBe(revision)
  }

  test.each(['', '"operations";v="2"', 'operations;v="3"', '"operations";v=3', '"operations";v="3", ???'])(
    'V1-OP-3 V1-EXT-3 V1-EXT-5 V1-EXTEND-4 V1-ERR-7 gives no operation to a request that declares %s',
    async (extensions) => {
      const response = await requestBooking(await rooms.userV1({ extensions, account: null }), rooms.room(), {
        path: '/holds',
      })
      expect(response).toMatchObject({ status: 403, challenge: null })
      expect(response.body).toEqual({
        error: 'extension_required',
        error_description: expect.any(String),
        extension: 'operations',
      })
      expect(rooms.handled).toEqual([])
    },
  )

  test('V1-OP-3 honours an approval from a request that declares nothing, but gives it no new revision', async () => {
    const { user, room, operation } = await setUpProposal()
    const undeclared = await rooms.userV1({ ...user, extensions: '' })
    room.price = '120.00'
    expect((await approveOperation(undeclared, room, operation)).body.error).toBe('extension_required')
    room.price = '90.00'
    expect((await approveOperation(undeclared, room, operation)).status).toBe(200)
  })

  test('V1-OP-4 V1-OP-8 V1-OP-9 V1-OP-11 V1-OP-29 V1-EXT-4 responds with 403 and the terms, and does nothing', async () => {
    const user = await rooms.userV1({ extensions: '"other.example/x";v="1", "operations";v="3";more=1' })
    const room = rooms.room()
    advanceClock(0)
    const response = await requestBooking(user, room)
    expect(response).toMatchObject({ status: 403, challenge: null, body: { error: 'approval_required' } })
    expect(response.body.operation).toEqual({
      operation_id: ID_MATCHER,
      revision: ID_MATCHER,
      summary: 'Book the Loft for EUR 90.00',
      terms: { room: room.name, total: { amount: '90.00', currency: 'EUR' } },
      expires_at: new Date(Date.now() + 1_800_000).toISOString(),
    })
    expect([room.performed, rooms.handled]).toEqual([[], []])
  })

  test("V1-OP-9 V1-OP-22 V1-OP-25 V1-OP-26 V1-OP-30 V1-OP-31 performs once, and responds with the route's reply", async () => {
    const path = '/created'
    const { user, room, operation } = await setUpProposal({}, { path, headers: { 'idempotency-key': 'first' } })
    const id = operation.operation_id
    for (const key of ['second', 'third', undefined]) {
      const response = await requestBooking(user, room, {
        path,
        headers: { ...toApprovalHeaders(operation), 'idempotency-key': key },
      })
      expect([response.status, response.headers.get('location'), response.body]).toEqual([
        201,
        `/bookings/${id}`,
        { reference: id },
      ])
    }
    expect(room.performed).toMatchObject([{ id, terms: operation.terms, caller: { account: user.account } }])
    expect(rooms.handled).toEqual([])
  })

  test('V1-OP-5 each unapproved request creates an operation, and an approval is invalid at another route', async () => {
    const { user, room, operation } = await setUpProposal()
    expectNewOperation(await requestBooking(user, room), operation)
    for (const path of ['/created', '/holds', '/bookings?guest=bob']) {
      expectNewOperation(await approveOperation(user, room, operation, { path }), operation)
    }
    expect(room.performed).toEqual([])
  })

  test('V1-OP-6 V1-OP-7 V1-OP-19 V1-OP-21 V1-OP-25 a changed price needs a new approval', async () => {
    const { user, room, operation } = await setUpProposal()
    room.price = '120.00'
    const response = await approveOperation(user, room, operation)
    expectNewRevision(response, operation)
    expect(response.body.operation.terms.total.amount).toBe('120.00')
    expect((await approveOperation(user, room, operation)).body).toEqual(response.body)
    expect(room.performed).toEqual([])
    expect((await approveOperation(user, room, response.body.operation)).status).toBe(200)
    room.price = '90.00'
    expect((await approveOperation(user, room, operation)).status).toBe(200)
    expect(room.performed).toMatchObject([{ terms: response.body.operation.terms }])
  })

  test('V1-OP-19 V1-OP-20 V1-OP-30 an approval is for the same content, in any property order', async () => {
    const { user, room, operation } = await setUpProposal()
    const other = rooms.room()
    const forOther = await approveOperation(user, other, operation)
    expectNewRevision(forOther, operation)
    expect(forOther.body.operation.terms.room).toBe(other.name)
    const operationWithNote = await proposeOperation(user, room, { json: { room: room.name, note: 'a' } })
    const changed = await approveOperation(user, room, operationWithNote, { json: { room: room.name, note: 'b' } })
    expectNewRevision(changed, operationWithNote)
    expect([room.performed, other.performed]).toEqual([[], []])
    const json = { note: 'b', room: room.name }
    expect((await approveOperation(user, room, changed.body.operation, { json })).status).toBe(200)
  })

  test('V1-OP-7 V1-OP-19 V1-OP-21 a revision that was never issued, or has expired, performs nothing', async () => {
    const { user, room, operation } = await setUpProposal({ proposal: { expiresInSeconds: 120 } })
    const unissued = { ...operation, revision: '2' }
    expectNewRevision(await approveOperation(user, room, unissued), unissued)
    advanceClock(121)
    expectNewRevision(await approveOperation(user, room, operation), operation)
    expect(room.performed).toEqual([])
  })

  test("V1-OP-12 V1-OP-16 V1-OP-17 another caller's approval is ignored, before and after the action", async () => {
    const { user, room, operation } = await setUpProposal()
    const { agent, sub, account } = user
    const otherUsers = await Promise.all(
      [
        { agent: rooms.newAgent(), sub, account },
        { agent, account },
        { agent, sub },
      ].map(rooms.userV1),
    )
    for (const otherUser of otherUsers)
      expectNewOperation(await approveOperation(otherUser, room, operation), operation)
    const signedOut = await approveOperation(user, room, operation, { token: null })
    expect([signedOut.status, signedOut.challenge]).toEqual([401, expect.stringMatching(/^Bearer scope="write"/)])
    expect(room.performed).toEqual([])
    expect((await approveOperation(await rooms.userV1({ agent, sub, account }), room, operation)).status).toBe(200)
    for (const otherUser of otherUsers)
      expectNewOperation(await approveOperation(otherUser, room, operation), operation)
  })

  test('V1-OP-12 V1-OP-29 an operation that needs no account still belongs to the sign-in it was issued to', async () => {
    const [user, room, path] = [await rooms.userV1(), rooms.room(), '/holds']
    const [signedOut, signedIn] = [
      await proposeOperation(user, room, { path, token: null }),
      await proposeOperation(user, room, { path }),
    ]
    expectNewOperation(await approveOperation(user, room, signedOut, { path }), signedOut)
    expect((await approveOperation(user, room, signedIn, { path, token: null })).status).toBe(401)
    expect(room.performed).toEqual([])
    expect((await approveOperation(user, room, signedOut, { path, token: null })).status).toBe(200)
    expect((await approveOperation(user, room, signedIn, { path })).status).toBe(200)
    expect(room.performed.map(({ caller }) => caller.account)).toEqual([undefined, undefined])
  })

  test.each([
    { input_type: 'blink', approved_at: 1_801_649_820, reference: 'led_5502' },
    { approver: 'agent', input_type: 'tap' },
    { novelty: 'x', approved_at: 'yesterday' },
  ])('V1-OP-13 V1-OP-14 V1-EXT-4 accepts an approval with %j', async (members) => {
    const { user, room, operation } = await setUpProposal()
    expect((await approveOperation(user, room, operation, { members })).body).toEqual({
      reference: operation.operation_id,
    })
  })

  test('a malformed approval is ignored', async () => {
    const { user, room, operation } = await setUpProposal()
    const validHeader = toApprovalHeaders(operation)['poppy-approval']
    for (const header of [
      `${validHeader}, ???`,
      validHeader.replace('"user"', '"nobody"'),
      validHeader.replace('approver', 'by'),
    ]) {
      expectNewOperation(await requestBooking(user, room, { headers: { 'poppy-approval': header } }), operation)
    }
    expect(room.performed).toEqual([])
  })

  test('V1-OP-15 emits the approval details that the agent asserted', async () => {
    const { user, room, operation } = await setUpProposal()
    await approveOperation(user, room, operation, {
      members: { approved_at: 17, input_type: 'tap', reference: 'led_1' },
    })
    const commonFields = { operation: 'book', agentId: user.agent.id, account: user.account, channel: 'api' }
    expect((await rooms.events()).filter((event) => event.operationId === operation.operation_id)).toMatchObject([
      { ...commonFields, type: 'operation.proposed', revision: 1 },
      {
        ...commonFields,
        type: 'operation.approved',
        approver: 'user',
        approvedAt: 17,
        inputType: 'tap',
        reference: 'led_1',
      },
      { ...commonFields, type: 'operation.ended', state: 'succeeded' },
    ])
  })

  test('V1-OP-23 V1-OP-24 V1-OP-32 declines with the properties at the top level', async () => {
    const decline = { reason: 'The guest has to call.', alternative: { instructions: 'Call the front desk.' } }
    const { user, room, operation } = await setUpProposal({ decline: () => decline })
    const { status, body } = await approveOperation(user, room, operation)
    const { operation_id, revision } = operation
    expect(status).toBe(403)
    expect(body).toEqual({
      error: 'approval_declined',
      error_description: expect.any(String),
      operation_id,
      revision,
      ...decline,
    })
    expect(room.performed).toEqual([])
  })

  test("V1-OP-23 declines an agent's own approval where the user must approve", async () => {
    const { user, room, operation } = await setUpProposal({ proposal: { userApprovalRequired: true } })
    const { body } = await approveOperation(user, room, operation, { members: { approver: 'agent' } })
    expect([body.error, room.performed]).toEqual(['approval_declined', []])
    expect((await approveOperation(user, room, operation)).status).toBe(200)
  })

  test('V1-OP-16 V1-OP-18 V1-OP-27 V1-OP-28 responds with 503 while it runs, whatever else has changed', async () => {
    const { user, room, operation } = await setUpProposal()
    const release = blockPerform(room)
    const first = await approveOperation(user, room, operation)
    room.taken = true
    advanceClock(2000)
    for (const response of [first, await approveOperation(user, room, { ...operation, revision: 'other' })]) {
      expect([response.status, response.headers.get('retry-after')]).toEqual([503, '2'])
    }
    release()
    await waitUntil(async () => expect((await approveOperation(user, room, operation)).status).toBe(200))
    expect(room.performed).toHaveLength(1)
  })

  test('V1-OP-28 a propose error that the action itself caused is not reported as its failure', async () => {
    const { user, room, operation } = await setUpProposal()
    room.propose = async () => {
      room.propose = undefined
      await approveOperation(user, room, operation)
      room.taken = true
    }
    expect((await approveOperation(user, room, operation)).status).toBe(200)
    expect(room.performed).toHaveLength(1)
  })

  test('V1-OP-26 V1-OP-27 a late repeat gets the first response, and performs nothing after keepSeconds', async () => {
    const { user, room, operation } = await setUpProposal()
    const { body } = await approveOperation(user, room, operation)
    advanceClock(30 * 86_400 - 60)
    await user.refresh()
    expect((await approveOperation(user, room, operation)).body).toEqual(body)
    advanceClock(120)
    expectNewOperation(await approveOperation(user, room, operation), operation)
    expect(room.performed).toHaveLength(1)
  })

  test('V1-OP-26 a success survives a reply that throws and unserializable data', async () => {
    const warningSpy = spyOnWarnings()
    const circular = {}
    circular.circular = circular
    for (const [data, path, expected] of [
      [undefined, '/created', { summary: 'Booked.' }],
      [circular, '/bookings', { summary: 'Booked.' }],
      [{ row: 7n }, '/bookings', { row: '7' }],
    ]) {
      const { user, room, operation } = await setUpProposal({ perform: () => ({ summary: 'Booked.', data }) }, { path })
      expect(await approveOperation(user, room, operation, { path })).toMatchObject({ status: 200, body: expected })
    }
    expect(warningSpy).toHaveBeenCalledTimes(2)
  })

  test('V1-OP-26 a known failure is the response to every repeat', async () => {
    const error = new host.kit.OperationError('Targeta rebutjada: no s’ha cobrat res.', { code: 'card', status: 402 })
    const { user, room, operation } = await setUpProposal({ perform: () => Promise.reject(error) })
    const first = await approveOperation(user, room, operation)
    expect(first).toMatchObject({ status: 402, body: { error: 'card', summary: error.message } })
    expect((await approveOperation(user, room, operation)).body).toEqual(first.body)
    expect(room.performed).toHaveLength(1)
  })
})

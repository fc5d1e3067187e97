import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import {
  cancelOperation,
  confirmOperation,
  ENDPOINT,
  fetchOperation,
  proposeOperation,
  requestBooking,
} from './requests.ts'
import { blockPerform, useRoomsSite } from './rooms.ts'

const TIMESTAMP_MATCHER = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$/)

describe.each(hosts)('operations version 1 on $name', (host) => {
  const rooms = useRoomsSite(host, { settings: { waitMs: 20 } })

  async function setUpProposal(overrides?) {
    const [user, room] = [await rooms.userV01(), rooms.room(overrides)]
    return { user, room, operation: await proposeOperation(user, room) }
  }

  test('OP01-1 OP01-36 advertises an endpoint that accepts only DPoP Session Tokens', async () => {
    const { body } = await send(`${rooms.url}/.well-known/poppy.json`)
    expect(body.extensions.operations).toEqual({ version: '1', endpoint: rooms.url + ENDPOINT })
    const { user, operation } = await setUpProposal()
    expect((await fetchOperation(user, operation)).body).toEqual(operation)
    for (const invalidOptions of [{ token: null }, { scheme: 'Bearer' }]) {
      const response = await fetchOperation(user, operation, invalidOptions)
      expect(response).toMatchObject({ status: 401, body: { error: 'invalid_token' } })
      expect(response.challenge).toMatch(/^DPoP /)
    }
    expect((await fetchOperation(await rooms.userV1(), operation)).status).toBe(401)
  })

  test.each([undefined, { operations: { version: '2' } }])(
    'OP01-3 OP01-4 D01-EXT-3 gives no operation to an agent whose extensions are %j',
    async (extensions) => {
      const user = await rooms.userV01({ agent: rooms.agents.addAgent({ metadata: { extensions } }) })
      const response = await requestBooking(user, rooms.room())
      expect(response).toMatchObject({ status: 403, body: { error: 'extension_required', extension: 'operations' } })
      expect(response.challenge).toBe('DPoP error="extension_required", extension="operations"')
      expect(response.body.operation).toBeUndefined()
      expect(rooms.handled).toEqual([])
    },
  )

  test('OP01-5 OP01-6 OP01-7 OP01-15 responds with 202 with the terms, and does nothing', async () => {
    const room = rooms.room()
    const { status, body } = await requestBooking(await rooms.userV01(), room)
    expect(status).toBe(202)
    expect(body.operation).toEqual({
      operation_id: expect.stringMatching(/^[\w-]{1,256}$/),
      revision: 1,
      state: 'proposed',
      summary: 'Book the Loft for EUR 90.00',
      terms: { room: room.name, total: { amount: '90.00', currency: 'EUR' } },
      expires_at: TIMESTAMP_MATCHER,
      user_approval_required: false,
      url: `${rooms.url}/poppy/operation/${body.operation.operation_id}`,
      confirmation: null,
      result: null,
    })
    expect([room.performed, rooms.handled]).toEqual([[], []])
  })

  test('OP01-8 OP01-26 OP01-29 OP01-31 performs the confirmed terms once, and reports the result', async () => {
    const { user, room, operation } = await setUpProposal()
    const done = await confirmOperation(user, operation, { terms: { room: 'another' } })
    expect(done.status).toBe(200)
    expect(done.body).toEqual({
      ...operation,
      state: 'succeeded',
      confirmation: { revision: 1, approved_by: 'user', confirmed_at: TIMESTAMP_MATCHER },
      result: { summary: 'The Loft is booked.', data: { reference: operation.operation_id } },
    })
    expect((await confirmOperation(user, operation)).body).toEqual(done.body)
    expect(room.performed).toMatchObject([{ terms: operation.terms, caller: { account: user.account } }])
  })

  test('OP01-9 OP01-34 a final state is permanent, and another attempt has a new id', async () => {
    const { user, room, operation } = await setUpProposal()
    const { body } = await confirmOperation(user, operation)
    room.price = '120.00'
    expect((await cancelOperation(user, operation)).body).toEqual(body)
    expect((await proposeOperation(user, room)).operation_id).not.toBe(operation.operation_id)
    expect((await fetchOperation(user, operation)).body).toEqual(body)
  })

  test('OP01-9 a proposal that races with the completion of the same action does not revise it', async () => {
    const { user, room, operation } = await setUpProposal()
    const { store } = rooms.site.storage
    const list = store.list.bind(store)
    const listSpy = vi.spyOn(store, 'list').mockImplementationOnce(async (...query) => {
      const ids = await list(...query)
      await confirmOperation(user, operation)
      room.price = '120.00'
      return ids
    })
    onTestFinished(() => listSpy.mockRestore())
    expect((await proposeOperation(user, room)).operation_id).not.toBe(operation.operation_id)
    expect((await fetchOperation(user, operation)).body).toMatchObject({
      state: 'succeeded',
      revision: 1,
      terms: operation.terms,
    })
  })

  test('OP01-10 OP01-11 OP01-23 a changed price is a new revision, and only that can be confirmed', async () => {
    const { user, room, operation } = await setUpProposal()
    room.price = '120.00'
    advanceClock(60)
    expect((await fetchOperation(user, operation)).body).toEqual(operation)
    const { status, body } = await confirmOperation(user, operation)
    expect([status, body.error]).toEqual([409, 'terms_changed'])
    const { operation_id } = operation
    expect(body.operation).toMatchObject({ operation_id, revision: 2, terms: { total: { amount: '120.00' } } })
    expect(body.operation.expires_at > operation.expires_at).toBe(true)
    room.price = '90.00'
    expect((await confirmOperation(user, operation)).body).toEqual(body)
    expect(room.performed).toEqual([])
    room.price = '120.00'
    expect((await confirmOperation(user, body.operation)).body).toMatchObject({ state: 'succeeded', revision: 2 })
    expect((await confirmOperation(user, operation)).status).toBe(409)
    expect(room.performed).toMatchObject([{ terms: body.operation.terms }])
  })

  test('a price that is only in the summary also needs a new confirmation when it changes', async () => {
    const { user, room, operation } = await setUpProposal()
    room.proposal = { summary: 'Book the Loft for EUR 90.00 and a EUR 30.00 fee' }
    expect((await confirmOperation(user, operation)).body.error).toBe('terms_changed')
    expect(room.performed).toEqual([])
  })

  test("OP01-12 OP01-21 an account's operation is for that agent, user and account, in any Session", async () => {
    const { user, room, operation } = await setUpProposal()
    const { agent, sub, account } = user
    for (const otherUser of [
      { agent: rooms.newAgent(), sub, account },
      { agent, account },
      { agent, sub },
      { agent, account: null },
    ]) {
      const other = await rooms.userV01(otherUser)
      for (const sendRequest of [fetchOperation, confirmOperation, cancelOperation]) {
        expect(await sendRequest(other, operation)).toMatchObject({
          status: 404,
          body: { error: 'operation_not_found' },
        })
      }
    }
    const signedOut = await rooms.userV01({ agent, sub, account: null })
    expect(await confirmOperation(signedOut, operation)).toMatchObject({
      status: 403,
      body: { error: 'sign_in_required' },
    })
    expect(room.performed).toEqual([])
    expect((await confirmOperation(await rooms.userV01({ agent, sub, account }), operation)).body.state).toBe(
      'succeeded',
    )
  })

  test('OP01-12 an operation that was proposed signed out is for that Session alone', async () => {
    const [user, room] = [await rooms.userV01({ account: null }), rooms.room()]
    const operation = await proposeOperation(user, room, { path: '/holds' })
    const later = await rooms.userV01({ agent: user.agent, sub: user.sub, account: null })
    expect((await confirmOperation(later, operation)).status).toBe(404)
    expect((await confirmOperation(user, operation)).body.state).toBe('succeeded')
  })

  test('OP01-14 OP01-39 the same action at another route is the same operation, revised if its terms changed', async () => {
    const { user, room, operation } = await setUpProposal()
    expect(await proposeOperation(user, room, { path: '/created', json: { room: room.name, idle: 1 } })).toEqual(
      operation,
    )
    room.price = '95.00'
    expect(await proposeOperation(user, room)).toMatchObject({ operation_id: operation.operation_id, revision: 2 })
  })

  test("OP01-22 proposing and confirming need the action's scopes", async () => {
    const { user, room, operation } = await setUpProposal()
    await user.signIn(user.account, ['poppy:read'])
    for (const response of [
      await confirmOperation(user, operation, { revision: 7 }),
      await requestBooking(user, room),
    ]) {
      expect(response).toMatchObject({ status: 403, challenge: 'DPoP error="insufficient_scope", scope="poppy:write"' })
    }
    expect((await requestBooking(await rooms.userV01({ account: null }), room)).body.error).toBe('sign_in_required')
    expect(room.performed).toEqual([])
  })

  test('OP01-24 a standing permission confirms unless the user must approve', async () => {
    const standingPermission = { approved_by: 'standing_permission' }
    const { user, room, operation } = await setUpProposal({ proposal: { userApprovalRequired: true } })
    expect(operation.user_approval_required).toBe(true)
    const rejected = await confirmOperation(user, operation, standingPermission)
    expect(rejected).toMatchObject({ status: 403, body: { error: 'user_approval_required' } })
    expect(room.performed).toEqual([])
    expect((await confirmOperation(user, operation)).body.state).toBe('succeeded')
    const { body } = await confirmOperation(user, await proposeOperation(user, rooms.room()), standingPermission)
    expect(body).toMatchObject({ state: 'succeeded', confirmation: standingPermission })
  })

  test('OP01-25 an operation can be confirmed until it expires, and not after', async () => {
    const { user, room, operation } = await setUpProposal()
    const other = await proposeOperation(user, rooms.room())
    advanceClock(1790)
    expect((await confirmOperation(user, other)).body.state).toBe('succeeded')
    advanceClock(11)
    const late = await confirmOperation(user, operation)
    expect(late).toMatchObject({ status: 200, body: { state: 'expired', confirmation: null } })
    expect(late.body.result.summary).toContain('Nothing was done')
    expect(room.performed).toEqual([])
  })

  test('OP01-25 OP01-32 a cancelled operation cannot be confirmed', async () => {
    const { user, room, operation } = await setUpProposal()
    const { body } = await cancelOperation(user, operation, { json: {} })
    expect(body).toMatchObject({ state: 'cancelled', result: { summary: expect.stringContaining('Nothing was done') } })
    expect(await confirmOperation(user, operation)).toMatchObject({ status: 200, body })
    expect(room.performed).toEqual([])
  })

  test('OP01-26 OP01-27 OP01-28 OP01-33 a slow action continues after cancel and sign-out', async () => {
    const { user, room, operation } = await setUpProposal()
    const release = blockPerform(room)
    for (const sendRequest of [confirmOperation, fetchOperation, cancelOperation]) {
      const response = await sendRequest(user, operation)
      expect(response).toMatchObject({ status: 200, body: { state: 'in_progress', result: null } })
      expect(response.headers.get('retry-after')).toMatch(/^\d+$/)
    }
    room.taken = true
    expect((await proposeOperation(user, room)).operation_id).toBe(operation.operation_id)
    await user.revoke()
    release()
    const again = await rooms.userV01(user)
    await waitUntil(async () => expect((await fetchOperation(again, operation)).body.state).toBe('succeeded'))
    expect(room.performed).toHaveLength(1)
  })

  test('OP01-13 OP01-30 an unknown outcome stays readable and in progress indefinitely', async () => {
    const { user, room, operation } = await setUpProposal({ perform: () => Promise.reject(new Error('Timed out')) })
    expect((await confirmOperation(user, operation)).body).toMatchObject({ state: 'in_progress', result: null })
    advanceClock(400 * 86_400)
    expect((await confirmOperation(await rooms.userV01(user), operation)).body.state).toBe('in_progress')
    expect(room.performed).toHaveLength(1)
  })

  test("OP01-31 a known failure finalizes it with the site's summary", async () => {
    const summary = 'The card was refused. The hold of EUR 1 has been released.'
    const perform = () => Promise.reject(new host.kit.OperationError(summary))
    const { user, operation } = await setUpProposal({ perform })
    expect((await confirmOperation(user, operation)).body).toMatchObject({ state: 'failed', result: { summary } })
  })

  test.each([
    [{ taken: true }, 'La sala està ocupada.'],
    [{ decline: () => ({ reason: 'Call us.' }) }, 'Call us. Nothing was done.'],
  ])(
    'an error or decline at confirmation fails the operation without performing it: %j',
    async (overrides, summary) => {
      const { user, room, operation } = await setUpProposal()
      Object.assign(room, overrides)
      expect((await confirmOperation(user, operation)).body).toMatchObject({ state: 'failed', result: { summary } })
      expect(room.performed).toEqual([])
    },
  )

  test('OP01-36 bad requests get JSON errors', async () => {
    const { user, room, operation } = await setUpProposal()
    for (const body of [{ revision: '1' }, { revision: undefined }, { approved_by: 'agent' }]) {
      expect(await confirmOperation(user, operation, body)).toMatchObject({
        status: 400,
        body: { error: 'invalid_request' },
      })
    }
    for (const rest of ['x', '%00', `op_${'a'.repeat(44)}`, `${operation.operation_id}/confirm`]) {
      expect((await user.call(`${ENDPOINT}/${rest}`)).body.error).toBe('operation_not_found')
    }
    expect(room.performed).toEqual([])
  })
})

import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import {
  approveOperation,
  confirmOperation,
  createApproval,
  fetchOperation,
  proposeOperation,
  sendMessage,
  startBookingConversation,
  waitForCompanyMessages,
} from './requests.ts'
import { useRoomsSite } from './rooms.ts'

describe.each(hosts)('operations in conversations on $name', (host) => {
  const rooms = useRoomsSite(host)
  const approving = (operation) => ({ operations: { approval: createApproval(operation) } })

  test('OP01-14 OP01-18 OP01-19 a message carries each revision, and none confirms it', async () => {
    const [user, room] = [await rooms.userV01(), rooms.room()]
    const { first, say, operation } = await startBookingConversation(user, room)
    expect([first.text, operation]).toEqual([operation.summary, await proposeOperation(user, room)])
    await say({ ...approving({ ...operation, revision: '1' }), text: 'Yes.', human: true })
    expect((await fetchOperation(user, operation)).body.state).toBe('proposed')
    room.price = '120.00'
    const revised = (await say({ data: { room: room.name } })).operation
    expect(revised).toMatchObject({ operation_id: operation.operation_id, revision: 2 })
    expect(room.performed).toEqual([])
    await confirmOperation(user, revised)
    expect(await host.kit.readOperation(rooms.site, operation.operation_id)).toMatchObject({
      state: 'succeeded',
      account: user.account,
      result: { summary: 'The Loft is booked.' },
    })
  })

  test.each(['userV01', 'userV1'])(
    'V1-OP-7 a proposal replaces the one with its actionKey, for %s',
    async (createUser) => {
      const user = await rooms[createUser]()
      const [loft, attic] = [0, 1].map(() => rooms.room({ proposal: { actionKey: 'cart' } }))
      const { say, operation: first } = await startBookingConversation(user, loft)
      const message = await say({ data: { room: attic.name } })
      const second = message.operation ?? message.extensions.operations.operation
      expect(second).toMatchObject({ operation_id: first.operation_id, terms: { room: attic.name } })
      const approve = (operation) =>
        user.version === '0.1' ? confirmOperation(user, operation) : say(approving(operation))
      await approve(first)
      expect([loft.performed, attic.performed]).toEqual([[], []])
      await approve(second)
      expect([loft.performed.length, attic.performed.length]).toEqual([0, 1])
    },
  )

  test('V1-OP-36 V1-OP-37 V1-OP-39 only the approval property approves, and only once', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const { id, say, operation } = await startBookingConversation(user, room)
    await say({ text: `I approve ${operation.operation_id} ${operation.revision}`, human: true })
    expect(room.performed).toEqual([])
    const first = await sendMessage(user, id, approving(operation), 'same')
    await waitForCompanyMessages(user, id, 3)
    expect((await sendMessage(user, id, approving(operation), 'same')).body).toEqual(first.body)
    await sendMessage(user, id, approving(operation))
    const done = { text: 'The Loft is booked.', data: { reference: operation.operation_id } }
    expect((await waitForCompanyMessages(user, id, 4)).slice(2)).toMatchObject([done, done])
    expect(room.performed).toMatchObject([{ caller: { account: user.account, channel: 'conversation' } }])
  })

  test('V1-OP-19 V1-OP-36 changed terms come as a new revision in a later message', async () => {
    const room = rooms.room()
    const { say, operation } = await startBookingConversation(await rooms.userV1(), room)
    room.price = '120.00'
    const revised = (await say(approving(operation))).extensions.operations.operation
    expect(revised).toMatchObject({ operation_id: operation.operation_id, terms: { total: { amount: '120.00' } } })
    expect([revised.revision === operation.revision, room.performed]).toEqual([false, []])
    await say(approving(revised))
    expect(room.performed).toMatchObject([{ terms: revised.terms }])
  })

  test('V1-OP-19 an approval is valid only in the conversation that issued its operation', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const [one, other] = [await startBookingConversation(user, room), await startBookingConversation(user, room)]
    for (const operation of [one.operation, await proposeOperation(user, room)]) {
      expect((await other.say({ text: 'Yes.', ...approving(operation) })).text).toBe('Which room?')
    }
    expect((await approveOperation(user, room, one.operation)).body.error).toBe('approval_required')
    expect(room.performed).toEqual([])
  })

  test('V1-OP-28 V1-OP-37 an outcome that is reconciled later is appended once', async () => {
    const reconcile = () => ({ summary: 'It was booked.', data: { found: true } })
    const [user, room] = [await rooms.userV1(), rooms.room({ perform: () => Promise.reject(new Error()), reconcile })]
    const { id, say, operation } = await startBookingConversation(user, room)
    expect((await say(approving(operation))).text).toContain('not known yet')
    advanceClock(31)
    await host.kit.reconcile(rooms.site)
    expect((await waitForCompanyMessages(user, id, 3)).at(-1)).toMatchObject({
      text: 'It was booked.',
      data: { found: true },
    })
  })

  test('V1-OP-37 an outcome that a process without conversations settles is appended by one that has them', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room({ perform: () => Promise.reject(new Error()) })]
    const { id, say, operation } = await startBookingConversation(user, room)
    await say(approving(operation))
    const script = host.kit.createSite({ name: 'Rooms', origin: rooms.url, store: rooms.site.storage.store })
    await host.kit.settle(script, operation.operation_id, { state: 'failed', summary: 'Nothing was booked.' })
    await Promise.all([host.kit.reconcile(rooms.site), host.kit.reconcile(rooms.site)])
    expect((await waitForCompanyMessages(user, id, 3)).at(-1).text).toBe('Nothing was booked.')
  })

  test('V1-OP-38 declines in a later message, with no error property', async () => {
    const room = rooms.room({ decline: () => ({ reason: 'Call us.' }) })
    const { say, operation } = await startBookingConversation(await rooms.userV1(), room)
    const { operation_id, revision } = operation
    const { extensions } = await say(approving(operation))
    expect(extensions.operations).toEqual({ declined: { operation_id, revision, reason: 'Call us.' } })
    expect(room.performed).toEqual([])
  })

  test('OP01-3 V1-OP-3 V1-EXT-7 a request that does not declare the extension reads no operation', async () => {
    const undeclared = { agent: rooms.agents.addAgent(), extensions: '' }
    for (const user of [await rooms.userV01(undeclared), await rooms.userV1(undeclared)]) {
      expect((await startBookingConversation(user, rooms.room())).operation).toBeUndefined()
    }
    const user = await rooms.userV1()
    const { id, operation } = await startBookingConversation(user, rooms.room())
    const [message] = await waitForCompanyMessages(await rooms.userV1({ ...user, extensions: '' }), id, 1)
    expect([message.text, message.extensions?.operations]).toEqual([operation.summary, undefined])
  })

  test('an approval for an account that actAs rejects performs nothing', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const { id, operation } = await startBookingConversation(user, room)
    rooms.banned.add(user.account)
    expect((await sendMessage(user, id, approving(operation))).status).toBe(401)
    expect(room.performed).toEqual([])
  })
})

// One operation is never mistaken for another user's, another action's or an expired one.
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { matchError } from '../support/suite.ts'
import {
  approveOperation,
  cancelOperation,
  confirmOperation,
  ENDPOINT,
  fetchOperation,
  getOperationRef,
  joinBrowser,
  parseHiddenFields,
  postToEndpoint,
  proposeOperation,
  toApprovalHeaders,
} from './requests.ts'
import { blockPerform, spyOnWarnings, useRoomsSite } from './rooms.ts'

describe.each(hosts)('on $name', (host) => {
  const store = host.kit.memoryStore()
  const rooms = useRoomsSite(host, { store, settings: { waitMs: 20 }, limits: { bodyBytes: 8192 } })
  const proposeId = async (...parameters) => (await proposeOperation(...parameters)).operation_id

  function spyOnStore(method) {
    const spy = vi.spyOn(store, method)
    onTestFinished(() => spy.mockRestore())
    return spy
  }

  /** Returns a function that submits a room's form, and one that approves the resulting page's operation. */
  async function joinWithForms(user) {
    const browse = await joinBrowser(user)
    const submit = (room, fields?) => browse(`${rooms.url}/bookings`, { form: { room: room.name, ...fields } })
    async function approve(page) {
      const { operation } = (await postToEndpoint(user, getOperationRef(page))).body
      await postToEndpoint(user, getOperationRef(page), toApprovalHeaders(operation))
    }
    return { submit, approve }
  }

  describe('a 0.1 proposal', () => {
    test('does not return an operation of another name or account', async () => {
      const [user, room] = [await rooms.userV01(), rooms.room()]
      const otherAccount = await rooms.userV01({ sub: user.sub })
      const ids = [
        await proposeId(user, room),
        await proposeId(user, room, { path: '/holds' }),
        await proposeId(otherAccount, room),
      ]
      expect(new Set(ids).size).toBe(3)
    })

    test('does not return an operation that expires while the open operations are read', async () => {
      const [user, room] = [await rooms.userV01(), rooms.room({ proposal: { expiresInSeconds: 10 } })]
      const expiredId = await proposeId(user, room)
      const list = store.list.bind(store)
      spyOnStore('list').mockImplementation(async (...parameters) => {
        const members = await list(...parameters)
        if (members.includes(expiredId)) advanceClock(11)
        return members
      })
      expect(await proposeId(user, room)).not.toBe(expiredId)
    })
  })

  describe('a 0.1 operation', () => {
    test('is not found by another agent with the same sub and account, or by its key in the store', async () => {
      const user = await rooms.userV01()
      const { operation_id } = await proposeOperation(user, rooms.room())
      const other = await rooms.userV01({ agent: rooms.newAgent(), sub: user.sub, account: user.account })
      expect((await fetchOperation(other, { operation_id })).status).toBe(404)
      const storeId = `${operation_id.slice(3, 25)}.${operation_id.slice(25)}`
      expect((await fetchOperation(user, { operation_id: storeId })).status).toBe(404)
    })

    test('stays proposed if propose throws an unexpected error at the confirmation', async () => {
      const [user, room] = [await rooms.userV01(), rooms.room()]
      const operation = await proposeOperation(user, room)
      room.propose = () => Promise.reject(new Error('The database is down.'))
      const { status } = await confirmOperation(user, operation)
      const errors = rooms.errors.splice(0)
      expect([status, errors.length, (await fetchOperation(user, operation)).body.state]).toEqual([500, 1, 'proposed'])
    })

    test('stays cancelled if it is cancelled while changed terms are computed', async () => {
      const [user, room] = [await rooms.userV01(), rooms.room()]
      const operation = await proposeOperation(user, room)
      Object.assign(room, { price: '120.00', propose: () => cancelOperation(user, operation) })
      expect((await confirmOperation(user, operation)).body.state).toBe('cancelled')
    })
  })

  describe('the 0.1 page', () => {
    test('has one paragraph for each line of the summary that is not blank', async () => {
      const user = await rooms.userV01()
      const { url } = await proposeOperation(user, rooms.room({ proposal: { summary: 'Loft\n \nEUR 90' } }))
      expect((await (await joinBrowser(user))(url)).text).toContain('<p>Loft</p><p>EUR 90</p>')
    })

    test('is not shown after actAs has rejected the account', async () => {
      const user = await rooms.userV01()
      const [operation, browse] = [await proposeOperation(user, rooms.room()), await joinBrowser(user)]
      rooms.banned.add(user.account)
      expect((await browse(operation.url)).text).not.toContain(operation.summary)
    })

    test('responds to a rejected confirmation with the error, and not with the form', async () => {
      const user = await rooms.userV01()
      const { url } = await proposeOperation(user, rooms.room({ proposal: { userApprovalRequired: true } }))
      const browse = await joinBrowser(user)
      const fields = Object.fromEntries(parseHiddenFields(await browse(url)))
      const form = { ...fields, action: 'confirm', approved_by: 'standing_permission' }
      const page = await browse(url, { form, headers: { origin: rooms.url } })
      expect([page.status, parseHiddenFields(page)]).toEqual([403, []])
    })
  })

  describe('a 1.0 operation', () => {
    test('is not found at the 0.1 endpoint or page', async () => {
      const user = await rooms.userV1()
      const operation = await proposeOperation(user, rooms.room())
      const sameUserV01 = await rooms.userV01({ sub: user.sub, account: user.account })
      expect((await fetchOperation(sameUserV01, operation)).status).toBe(404)
      const browse = await joinBrowser(user)
      expect((await browse(`${rooms.url}/poppy/operation/${operation.operation_id}`)).status).toBe(404)
    })

    test("reports propose's rejection at the approval", async () => {
      const [user, room] = [await rooms.userV1(), rooms.room()]
      const operation = await proposeOperation(user, room)
      room.taken = true
      expect((await approveOperation(user, room, operation)).body.error).toBe('room_taken')
    })

    test('is not written again if it is settled before perform throws', async () => {
      spyOnWarnings()
      const [user, room] = [await rooms.userV1(), rooms.room()]
      const operation = await proposeOperation(user, room)
      const writeSpy = spyOnStore('write')
      room.perform = async () => {
        await host.kit.settle(rooms.site, operation.operation_id, { state: 'failed', summary: 'Refunded by staff.' })
        throw new Error('The connection was reset.')
      }
      await approveOperation(user, room, operation)
      const writtenValues = writeSpy.mock.calls.map(([changes]) => String(changes[0].value))
      expect(writtenValues.filter((value) => value.includes('Refunded by staff.'))).toHaveLength(1)
    })
  })

  describe('a proposal with an actionKey', () => {
    const createRoom = (actionKey = 'cart') => rooms.room({ proposal: { actionKey } })

    test('does not replace an operation of another key, name or account', async () => {
      const user = await rooms.userV1()
      const ids = [
        await proposeId(user, createRoom()),
        await proposeId(user, createRoom('other cart')),
        await proposeId(user, createRoom(), { path: '/holds' }),
        await proposeId(await rooms.userV1({ sub: user.sub }), createRoom()),
      ]
      expect(new Set(ids).size).toBe(4)
    })

    test('does not replace an operation that is in progress', async () => {
      const [user, room] = [await rooms.userV1(), createRoom()]
      const operation = await proposeOperation(user, room)
      onTestFinished(blockPerform(room))
      await approveOperation(user, room, operation)
      expect(await proposeId(user, createRoom())).not.toBe(operation.operation_id)
    })
  })

  describe('the 1.0 website', () => {
    test("while one action is in progress, another room's form gets its own operation or rejection", async () => {
      const room = rooms.room()
      const { submit, approve } = await joinWithForms(await rooms.userV1())
      await approve(await submit(room))
      onTestFinished(blockPerform(room))
      await submit(room)
      expect(getOperationRef(await submit(rooms.room()))).toBeDefined()
      expect((await submit(rooms.room({ taken: true }))).status).toBe(409)
    })

    test('the endpoint requires a string as ref, and the extension', async () => {
      const user = await rooms.userV1()
      const ref = getOperationRef(await (await joinWithForms(user)).submit(rooms.room()))
      expect(await postToEndpoint(user, [ref])).toMatchObject(matchError(400, 'invalid_request', /ref must be/))
      const { body } = await postToEndpoint(user, ref, { 'poppy-extensions': undefined })
      expect([body.error, body.operation]).toEqual(['extension_required', undefined])
    })

    test('the endpoint accepts no GET', async () => {
      expect(await (await rooms.userV1()).call(ENDPOINT)).toMatchObject(matchError(404, 'not_found', /No endpoint/))
    })
  })

  test("an input over bodyBytes gets 413, also if the site's parser accepts it", async () => {
    const json = { room: rooms.room().name, note: 'x'.repeat(8192) }
    expect((await (await rooms.userV1()).call('/bookings', { json })).status).toBe(413)
  })
})

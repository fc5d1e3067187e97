import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send } from '../support/site.ts'
import {
  approveOperation,
  confirmOperation,
  createApproval,
  createToolCaller,
  fetchOperation,
  getOperationRef,
  joinBrowser,
  parseHiddenFields,
  postToEndpoint,
  proposeOperation,
  requestBooking,
  toApprovalHeaders,
} from './requests.ts'
import { useRoomsSite } from './rooms.ts'

const VERSIONS = [
  { version: '0.1', newUser: 'userV01', accept: (user, _room, operation) => confirmOperation(user, operation) },
  { version: '1.0', newUser: 'userV1', accept: approveOperation },
]

describe.each(hosts)('operation safeguards on $name', (host) => {
  const rooms = useRoomsSite(host, { parsers: false, settings: { openOperationsPerUser: 3 } })

  test("a non-agent request goes to the site's own check and handler, with its body unread", async () => {
    const post = (path, cookie?) => send(rooms.url + path, { body: '{', headers: { cookie } })
    expect((await post('/bookings', 'login=ada')).body).toEqual({ handled: 'ada' })
    expect(await post('/bookings')).toMatchObject({ status: 401, body: { from: 'site' } })
    expect((await post('/created', 'login=ada')).status).toBe(401)
    expect((await post('/holds')).body).toEqual({ handled: null })
    expect(rooms.handled.splice(0)).toEqual(['ada', undefined])
  })

  test('the hooks of a route see the account only if the operation has a scope', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const getUserSeenByHooks = async (path) =>
      (await approveOperation(user, room, await proposeOperation(user, room, { path }), { path })).body.user
    expect([await getUserSeenByHooks('/who/books'), await getUserSeenByHooks('/who/holds')]).toEqual([
      user.account,
      null,
    ])
  })

  test('reads an unparsed form, and renders its fields escaped', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const browse = await joinBrowser(user)
    const form = [
      ['room', room.name],
      ['extra', 'a'],
      ['extra', 'b'],
      ['"><b>', '</form>&é'],
    ]
    const page = await browse(`${rooms.url}/bookings`, { form })
    expect([parseHiddenFields(page), page.text.includes('<b>')]).toEqual([form, false])
    const ref = getOperationRef(page)
    await postToEndpoint(user, ref, toApprovalHeaders((await postToEndpoint(user, ref)).body.operation))
    expect((await browse(`${rooms.url}/bookings`, { form })).status).toBe(200)
  })

  test("V1-OP-34 rejects another tool's approval when no body parser is mounted", async () => {
    const [call, room] = [await createToolCaller(await rooms.userV1(), rooms.url), rooms.room()]
    const approval = createApproval((await call('book', room)).structuredContent.operation)
    expect([(await call('rebook', room, approval)).isError, room.performed]).toEqual([true, []])
    expect((await call('book', room, approval)).content[0].text).toBe('The Loft is booked.')
  })

  describe.each(VERSIONS)('in $version', ({ newUser, accept }) => {
    async function setUpProposal(agent?) {
      const [user, room] = [await rooms[newUser]({ agent }), rooms.room()]
      return { user, room, operation: await proposeOperation(user, room) }
    }

    test('actAs is called before the action, and its rejection revokes the grant', async () => {
      const { user, room, operation } = await setUpProposal()
      rooms.banned.add(user.account)
      expect((await accept(user, room, operation)).status).toBe(401)
      expect([room.performed, await rooms.site.connectedAgents(user.account)]).toEqual([[], []])
    })

    test('a disconnect or a revocation that comes while the terms are being checked stops the action', async () => {
      const { site } = rooms
      for (const revoke of [(user) => site.disconnect(user.account), (user) => site.revokeAgent(user.agent.id)]) {
        const { user, room, operation } = await setUpProposal(rooms.newAgent())
        room.propose = () => revoke(user)
        expect([(await accept(user, room, operation)).status, room.performed]).toEqual([401, []])
      }
    })

    test('OP01-35 V1-OP-15 unblocking a revoked agent restores none of its operations', async () => {
      const { user, room, operation } = await setUpProposal(rooms.newAgent())
      await rooms.site.revokeAgent(user.agent.id)
      await rooms.site.agents.unblock(user.agent.id)
      const { body } = await accept(await rooms[newUser](user), room, operation)
      expect([body.error, room.performed]).toEqual([expect.stringMatching(/not_found|approval_required/), []])
    })

    test('OP01-29 V1-OP-25 concurrent approvals perform once', async () => {
      const { user, room, operation } = await setUpProposal()
      await Promise.all(Array.from({ length: 8 }, () => accept(user, room, operation)))
      expect(room.performed).toHaveLength(1)
    })

    test('bad input gets a clear error, and stores nothing', async () => {
      const user = await rooms[newUser]()
      const headers = { 'content-type': 'application/json' }
      for (const [options, status, description] of [
        [{ json: { room: 7 } }, 400, /^room: /],
        [{ method: 'POST' }, 400, /^room: /],
        [{ body: '{', headers }, 400, /JSON/],
        [{ body: 'room' }, 400, /application\/json/],
        [{ json: { room: 'attic' } }, 404, /no such room/],
      ]) {
        const response = await user.call('/bookings', options)
        expect([response.status, response.body.error_description]).toEqual([status, expect.stringMatching(description)])
      }
      expect((await rooms.events('operation.proposed')).filter(({ account }) => account === user.account)).toEqual([])
    })

    test('a user has at most openOperationsPerUser, until one ends or expires', async () => {
      const { user, room, operation } = await setUpProposal()
      const canProposeAnother = async () => (await requestBooking(user, rooms.room())).body.operation !== undefined
      expect([await canProposeAnother(), await canProposeAnother()]).toEqual([true, true])
      const rejected = await requestBooking(user, rooms.room())
      expect([rejected.status, rejected.body.error_description]).toEqual([429, expect.stringMatching(/openOperations/)])
      expect(Number(rejected.headers.get('retry-after'))).toBeGreaterThan(1700)
      expect((await accept(user, room, operation)).status).toBe(200)
      expect([await canProposeAnother(), await canProposeAnother()]).toEqual([true, false])
      advanceClock(1801)
      expect(await canProposeAnother()).toBe(true)
    })
  })
})

describe.each([hosts[0], hosts[3]])('operation storage on $name', (host) => {
  const rooms = useRoomsSite(host)

  test('an input is limited in size and depth, though the site parsed it', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const getProposalStatus = async (note) =>
      (await requestBooking(user, room, { json: { room: room.name, note } })).status
    const remainingBytes = 64 * 1024 - JSON.stringify({ room: room.name, note: '' }).length
    const createNestedArray = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth))
    expect([
      await getProposalStatus('x'.repeat(remainingBytes)),
      await getProposalStatus('x'.repeat(remainingBytes + 1)),
    ]).toEqual([403, 413])
    expect([await getProposalStatus(createNestedArray(31)), await getProposalStatus(createNestedArray(32))]).toEqual([
      403, 400,
    ])
  })

  test("proposals are charged to their account's share of the store", async () => {
    const { limits } = rooms.site
    limits.storeBytes = 50 * 200_000
    onTestFinished(() => void delete limits.storeBytes)
    const getProposalStatus = async (user) => {
      const room = rooms.room()
      return (await requestBooking(user, room, { json: { room: room.name, note: 'x'.repeat(48_000) } })).status
    }
    advanceClock(50 * 86_400)
    const [user, statuses] = [await rooms.userV01(), []]
    for (let n = 0; n < 3; n++) statuses.push(await getProposalStatus(user))
    expect(statuses).toEqual([202, 202, 429])
  })

  test('a 1.0 request is not stored, because its approval repeats it', async () => {
    advanceClock(3 * 86_400)
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const writeSpy = vi.spyOn(rooms.site.storage.store, 'write')
    onTestFinished(() => writeSpy.mockRestore())
    await requestBooking(user, room, { json: { room: room.name, card: 'not for keeping' } })
    expect(JSON.stringify(writeSpy.mock.calls)).toContain(room.name)
    expect(JSON.stringify(writeSpy.mock.calls)).not.toContain('not for keeping')
  })

  test('an operation that never started is deleted an hour after it expires', async () => {
    advanceClock(5 * 86_400)
    const user = await rooms.userV01()
    const [one, other] = [await proposeOperation(user, rooms.room()), await proposeOperation(user, rooms.room())]
    advanceClock(5390)
    expect((await fetchOperation(await rooms.userV01(user), one)).body.state).toBe('expired')
    advanceClock(20)
    expect((await fetchOperation(await rooms.userV01(user), other)).status).toBe(404)
  })
})

import { ApprovalRequiredError, BROWSER_SCOPE, createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { parseHiddenFields } from './requests.ts'
import { useRoomsSite } from './rooms.ts'

const clock = { now: () => Date.now(), sleep: async (ms) => advanceClock(ms / 1000) }
const captureError = (promise) => promise.then(expect.unreachable, (error) => error)

async function getRequiredOperation(promise) {
  const error = await captureError(promise)
  if (!(error instanceof ApprovalRequiredError)) throw error
  return error.operation
}

// The client is independent of the framework, so each version runs on one framework.
describe.each([
  ['0.1', hosts[2]],
  ['1.0', hosts[1]],
])("the agent client's operations against the kit in %s", (version, host) => {
  const rooms = useRoomsSite(host)
  let identity
  let session
  let website

  beforeAll(async () => {
    identity = await hostIdentity({ name: 'Errand' })
    const company = await createAgent({ identity, allow: { loopback: true }, clock }).discover(rooms.url, { version })
    session = await company.session('ada')
    const pending = await session.signInDirect({
      scopes: version === '0.1' ? ['poppy:write'] : ['write', BROWSER_SCOPE],
    })
    await fetch((await submitConsent(pending.url)).location)
    await pending.finish(await identity.redirectFor(pending))
    website = await session.browse()
  })
  afterAll(() => identity.close())

  const getLastMessage = async (conversation) => (await conversation.reply()).findLast(({ message }) => message).message
  async function proposeInConversation(room) {
    const conversation = await session.startConversation({ data: { room: room.name } })
    return Object.assign((await getLastMessage(conversation)).operation, { conversation })
  }
  const submitOnWebsite = (room) =>
    website.fetch('/bookings', { method: 'POST', body: new URLSearchParams({ room: room.name }) })

  describe.each([
    ['an API', (room) => getRequiredOperation(session.fetch('/bookings', { json: { room: room.name } }))],
    ['a tool', (room) => getRequiredOperation(session.mcp().callTool('book', { room: room.name }))],
    version === '0.1'
      ? ['a conversation', proposeInConversation]
      : ['the website', (room) => getRequiredOperation(submitOnWebsite(room))],
  ])('from %s', (_, propose) => {
    test('approves, and approving again performs nothing more', async () => {
      const room = rooms.room()
      const operation = await propose(room)
      expect([operation.summary, room.performed]).toEqual(['Book the Loft for EUR 90.00', []])
      expect((await operation.approve({ by: 'user', inputType: 'tap' })).state).toBe('succeeded')
      expect((await operation.approve({ by: 'user' })).state).toBe('succeeded')
      expect(room.performed).toMatchObject([{ id: operation.id, approver: 'user', caller: { account: 'ada' } }])
    })

    test('returns changed terms for a new approval', async () => {
      const room = rooms.room()
      const operation = await propose(room)
      room.price = '120.00'
      const revised = await getRequiredOperation(operation.approve({ by: 'agent' }))
      expect([revised.terms.total.amount, room.performed]).toEqual(['120.00', []])
      expect((await revised.approve({ by: 'user' })).state).toBe('succeeded')
      expect(room.performed).toMatchObject([{ terms: revised.terms }])
    })

    test('polls an unknown outcome until it is reconciled', async () => {
      const room = rooms.room({ perform: () => Promise.reject(new Error('Timed out')) })
      const operation = await propose(room)
      expect((await operation.approve({ by: 'user', waitSeconds: 3 })).state).toBe('in_progress')
      room.reconcile = () => ({ summary: 'It was booked.' })
      advanceClock(25)
      expect((await operation.approve({ by: 'user' })).state).toBe('succeeded')
      expect(room.performed).toHaveLength(1)
    })

    test('distinguishes a failure, a decline and a cancellation', async () => {
      const failingRoom = rooms.room({ perform: () => Promise.reject(new host.kit.OperationError('Card refused.')) })
      expect((await (await propose(failingRoom)).approve({ by: 'user' })).state).toBe('failed')
      const room = rooms.room({ decline: () => ({ reason: 'Call us.' }) })
      const declined = await (await propose(room)).approve({ by: 'user' }).catch((error) => error)
      expect(declined).toMatchObject(
        version === '0.1'
          ? { state: 'failed', summary: 'Call us. Nothing was done.' }
          : { code: 'approval_declined', reason: 'Call us.' },
      )
      room.decline = undefined
      const operation = await propose(room)
      await operation.cancel()
      expect([(await operation.approve({ by: 'user' })).state, room.performed]).toEqual(['cancelled', []])
    })
  })

  if (version === '0.1') {
    test("the website's form leads to the operation's page, whose form confirms it", async () => {
      const room = rooms.room()
      const text = await (await submitOnWebsite(room)).text()
      const body = new URLSearchParams([...parseHiddenFields({ text }), ['action', 'confirm']])
      const done = await website.fetch(/action="([^"]+)"/.exec(text)[1], { method: 'POST', body })
      expect(await done.text()).toContain('The Loft is booked.')
    })
  } else {
    test('in a conversation, later messages contain changed terms, a decline and the result', async () => {
      const room = rooms.room()
      const { conversation, ...operation } = await proposeInConversation(room)
      room.price = '120.00'
      expect(await operation.approve({ by: 'agent' })).toEqual({ state: 'submitted' })
      const revised = (await getLastMessage(conversation)).operation
      expect([revised.terms.total.amount, revised.userApprovalRequired]).toEqual(['120.00', true])
      await revised.approve({ by: 'user' })
      expect((await getLastMessage(conversation)).text).toBe('The Loft is booked.')
      expect(room.performed).toMatchObject([{ terms: revised.terms }])

      const rejected = await proposeInConversation(rooms.room({ decline: () => ({ reason: 'Call us.' }) }))
      await rejected.approve({ by: 'user' })
      expect((await getLastMessage(rejected.conversation)).declined).toMatchObject({ reason: 'Call us.' })
    })
  }
})

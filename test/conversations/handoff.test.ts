import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { echo, filterEvents, formatError, getTexts, messages, useSite } from './support.ts'

const SAM = { id: 'sam', name: 'Sam' }

describe.each(hosts)('on $name', (host) => {
  const fixture = useSite(host)
  const unstaffed = useSite(host, { staff: false })
  const waitingIds = async () => (await fixture.desk.waiting()).map(({ id }) => id)

  test('V1-CONV-11 V1-CONV-38 V1-CONV-40 messages, handoffs and cancels are processed in the order accepted', async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = (turn) => unblocked.then(() => echo(turn))
    const user = await fixture.createConversationClient('1.0')
    const id = (await user.open('One')).body.conversation_id
    await user.postAction(id, 'handoff/cancel')
    await user.postAction(id, 'handoff')
    await user.send(id, 'Two')
    expect((await user.postAction(id, 'handoff/cancel')).status).toBe(202)
    expect((await user.read(id)).body).toMatchObject({ working: true, handoff: 'none' })
    unblock()
    const { events } = await user.readWhenIdle(id)
    const story = events.map((event) => event.message?.text ?? event.handoff)
    expect(story).toEqual(['One', 'Two', 'You said: One', 'pending', 'You said: Two', 'none'])
    expect(await waitingIds()).not.toContain(id)
  })

  test('V1-CONV-47 V1-CONV-48 V1-CONV-49 V1-CONV-50 an invitation is accepted once, and the company sends the first message', async () => {
    fixture.respond = ({ askForUser }) => askForUser('To choose a room')
    const user = await fixture.createConversationClient('1.0')
    const [parent, other] = [await user.begin(), await user.begin()]
    const [invitation] = filterEvents(parent, 'user_requested')
    expect([invitation.reason, filterEvents(parent, 'state')]).toEqual(['To choose a room', []])
    const accept = (id, eventId, more?) =>
      user.post('', { id, parent_conversation_id: parent.id, user_requested_event_id: eventId, ...more })
    for (const wrong of ['nonsense', parent.events[0].id, other.cursor, undefined]) {
      expect(formatError(await accept('r-0', wrong))).toBe('400 invalid_request')
    }
    expect(formatError(await accept('r-0', invitation.id, { parent_conversation_id: undefined }))).toBe(
      '400 invalid_request',
    )

    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = ({ invitation, say }) => unblocked.then(() => say(`Welcome. ${invitation}?`))
    const responses = await Promise.all([accept('r-1', invitation.id), accept('r-2', invitation.id)])
    const id = responses[0].body.conversation_id
    expect(responses).toMatchObject([1, 2].map(() => ({ status: 201, body: { conversation_id: id } })))
    expect((await user.read(id)).body).toMatchObject({ working: true, cursor: expect.any(String) })
    unblock()
    await user.readWhenIdle(id)
    await user.postAction(id, 'close')
    expect((await accept('r-3', invitation.id, user.createBody('More'))).body.conversation_id).toBe(id)
    expect(getTexts(await user.readWhenIdle(id))).toEqual(['Welcome. To choose a room?'])
    const unvettedUser = await fixture.createConversationClient('1.0')
    const theirs = { id: 'r-4', parent_conversation_id: parent.id, user_requested_event_id: invitation.id }
    expect(formatError(await unvettedUser.post('', theirs))).toBe('404 conversation_not_found')
  })

  test('V1-CONV-49 a user whom the staff invited is greeted, and waits for them in the child', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    await user.postAction(id, 'handoff')
    await fixture.desk.join(id, SAM)
    await fixture.desk.askForUser(id, 'May I speak to the guest?')
    const { cursor } = await user.readWhenIdle(id)
    fixture.respond = () => {}
    const { body } = await user.post('', { id: 'r-1', parent_conversation_id: id, user_requested_event_id: cursor })
    const child = await user.readWhenIdle(body.conversation_id)
    expect([child.handoff, getTexts(child)]).toEqual(['pending', ['May I speak to the guest?']])
    expect(await fixture.desk.waiting()).toContainEqual(expect.objectContaining({ id: child.id, parentId: id }))
  })

  describe.each(['0.1', '1.0'])('in %s', (version) => {
    const pending = version === '0.1' ? { status: 'queued' } : { handoff: 'pending' }
    const notPending = version === '0.1' ? { status: 'idle' } : { handoff: 'none' }
    const closed = version === '0.1' ? { status: 'closed' } : { closed: true }

    test('D01-HAND-1 D01-HAND-2 D01-MSG-6 V1-CONV-17 V1-CONV-18 V1-CONV-36 V1-CONV-37 V1-CONV-38 V1-CONV-39 a staff signedInUser joins, replies and hands back', async () => {
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin({ text: 'Hello', context: { locale: 'en-IE' } })
      const notifiedIds = []
      onTestFinished(await fixture.desk.watch((changed) => notifiedIds.push(changed)))
      const { status, body } = await user.postAction(id, 'handoff')
      expect([status, body]).toEqual([
        202,
        { conversation_id: id, ...(version === '0.1' && { ...pending, responder: 'agent' }) },
      ])
      const queued = await user.readWhenIdle(id)
      expect(queued.events.at(-1)).toMatchObject({ type: 'state', responder: 'agent', ...pending })
      await user.postAction(id, 'handoff')
      expect(await user.readWhenIdle(id)).toEqual(queued)
      await user.send(id, 'Meanwhile')
      expect(getTexts(await user.readWhenIdle(id)).at(-1)).toBe('You said: Meanwhile')
      expect([await waitingIds(), notifiedIds]).toEqual([expect.arrayContaining([id]), expect.arrayContaining([id])])
      await expect(fixture.desk.reply(id, 'Too soon')).rejects.toMatchObject({ status: 409, code: 'not_joined' })

      const joins = await Promise.allSettled([fixture.desk.join(id, SAM), fixture.desk.join(id, { id: 'kim' })])
      expect(joins).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'not_waiting' } }])
      await user.postAction(id, 'handoff')
      expect((await user.readWhenIdle(id)).events.at(-1)).toMatchObject({
        type: 'state',
        responder: 'human',
        ...notPending,
      })
      await user.send(id, 'Are you real?')
      await fixture.desk.reply(id, 'I am.')
      const author = version === '0.1' ? { sender: 'human' } : { author: { type: 'human', ...SAM } }
      const reply = { id: expect.any(String), role: 'company', text: 'I am.', ...author }
      expect([messages(await user.readWhenIdle(id)).at(-1), fixture.turns.length]).toEqual([reply, 2])
      expect(await waitingIds()).not.toContain(id)
      expect(await fixture.desk.joined()).toContainEqual(expect.objectContaining({ id, person: SAM }))
      expect(await fixture.desk.get(id)).toMatchObject({
        context: { locale: 'en-IE' },
        messages: { length: 6, 5: { person: SAM } },
      })

      await fixture.desk.handBack(id)
      expect((await user.readWhenIdle(id)).events.at(-1)).toMatchObject({ type: 'state', responder: 'agent' })
      await user.send(id, 'Back')
      expect(getTexts(await user.readWhenIdle(id)).at(-1)).toBe('You said: Back')
    })

    test('D01-HAND-1 V1-CONV-37 the assistant may hand off, and the handoff expires after five minutes', async () => {
      fixture.respond = ({ handoff }) => handoff()
      const user = await fixture.createConversationClient(version)
      advanceClock(0)
      const { id } = await user.begin()
      const { waitingSince } = await fixture.desk.get(id)
      advanceClock((Number(waitingSince) + 299_000 - Date.now()) / 1000)
      await user.read(id)
      expect(await user.readWhenIdle(id)).toMatchObject(pending)
      advanceClock(1)
      await waitUntil(async () =>
        expect((await user.read(id)).body).toMatchObject({ responder: 'agent', ...notPending }),
      )
      expect(getTexts(await user.readWhenIdle(id))).toEqual(['Hello', expect.stringMatching(/nobody is available/)])
      await expect(fixture.desk.join(id, SAM)).rejects.toMatchObject({ code: 'not_waiting' })
    })

    test('D01-HAND-1 V1-CONV-37 without staff, a handoff ends immediately', async () => {
      const user = await unstaffed.createConversationClient(version)
      const { id, events } = await user.begin()
      await user.postAction(id, 'handoff')
      const nobody = { message: { text: expect.stringMatching(/nobody is available/) } }
      expect((await user.readWhenIdle(id)).events.slice(events.length)).toMatchObject([pending, nobody, notPending])
      await expect(unstaffed.desk.waiting()).rejects.toMatchObject({ code: 'staff_disabled' })
    })

    test("D01-HAND-2 D01-CAUTH-2 V1-CONV-43 staff are limited to the user's current scopes", async () => {
      const user = await fixture.createConversationClient(version)
      const account = `staffed-${version}`
      await user.signIn(account, ['poppy:read'])
      const { id } = await user.begin()
      await user.postAction(id, 'handoff')
      await fixture.desk.join(id, SAM)
      expect(await fixture.desk.requireScope(id, 'poppy:read')).toBe(account)
      await expect(fixture.desk.requireScope(id, 'invoices')).rejects.toBeInstanceOf(host.kit.ScopeNeededError)
      expect((await user.readWhenIdle(id)).events.at(-1)).toMatchObject({
        error: 'insufficient_scope',
        scope: 'invoices',
      })
      await user.signIn(account, ['invoices'])
      await user.read(id)
      expect(await fixture.desk.requireScope(id, 'invoices')).toBe(account)
      await fixture.site.disconnect(account)
      await expect(fixture.desk.requireScope(id, 'invoices')).rejects.toMatchObject({ scopes: ['invoices'] })
      expect((await fixture.desk.get(id)).caller.account).toBeUndefined()
    })

    test('D01-CLOSE-1 D01-CONV-5 V1-CONV-54 V1-CONV-56 the company may close, which keeps the responder', async () => {
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin()
      await user.postAction(id, 'handoff')
      await fixture.desk.join(id, SAM)
      await fixture.desk.close(id)
      await expect(fixture.desk.reply(id, 'One more thing')).rejects.toMatchObject({ code: 'conversation_closed' })
      expect((await user.readWhenIdle(id)).events.at(-1)).toMatchObject({ responder: 'human', ...closed })
      expect(await fixture.desk.joined()).not.toContainEqual(expect.objectContaining({ id }))

      fixture.respond = ({ say, close }) => [say('Goodbye.'), close(), say('Unheard')]
      const page = await user.begin()
      expect([page, getTexts(page), fixture.failures]).toMatchObject([closed, ['Hello', 'Goodbye.'], []])
    })

    test('D01-DCONV-1 D01-DCONV-2 D01-DCONV-3 D01-DCONV-4 V1-CONV-46 V1-CONV-51 V1-CONV-52 V1-CONV-53 a Direct Conversation suspends its parent', async () => {
      const histories = []
      fixture.respond = async ({ history, askForUser }) => {
        histories.push((await history()).map(({ text }) => text))
        await askForUser('To choose a room')
      }
      const user = await fixture.createConversationClient(version)
      const parent = await user.begin({ text: 'A room?', context: { locale: 'en-IE' } })
      expect(filterEvents(parent, 'user_requested')).toMatchObject([{ reason: 'To choose a room' }])
      const under = (id) => ({ parent_conversation_id: id })
      const child = await user.begin({ text: 'It is me', author: 'human' }, under(parent.id))
      expect(fixture.turns[1]).toMatchObject({
        conversation: { id: child.id, parentId: parent.id },
        message: { author: 'human' },
        context: { locale: 'en-IE' },
      })
      expect([getTexts(child), filterEvents(child, 'user_requested')]).toEqual([['It is me'], []])

      const rejectedRequests = [
        user.send(parent.id, 'Hi'),
        user.postAction(parent.id, 'handoff'),
        user.open('Hi', under(parent.id)),
      ]
      if (version === '1.0') rejectedRequests.push(user.postAction(parent.id, 'handoff/cancel'))
      for (const response of await Promise.all(rejectedRequests)) {
        expect([formatError(response), response.body.conversation_id]).toEqual([
          '409 direct_conversation_open',
          child.id,
        ])
      }
      const nested = version === '0.1' ? '404 conversation_not_found' : '400 invalid_request'
      expect(formatError(await user.open('Hi', under(child.id)))).toBe(nested)

      await fixture.desk.close(child.id)
      await user.send(parent.id, 'And so?')
      await user.readWhenIdle(parent.id)
      expect(histories).toEqual([[], ['A room?'], ['A room?', 'It is me']])
      const second = await user.begin('Me again', under(parent.id))
      await user.postAction(parent.id, 'close')
      expect(await user.readWhenIdle(second.id)).toMatchObject(closed)
      const { events } = await user.readWhenIdle(parent.id)
      expect(events.filter(({ type }) => type.startsWith('direct'))).toMatchObject(
        [child.id, second.id].flatMap((id) =>
          ['direct_opened', 'direct_closed'].map((type) => ({ type, conversation_id: id })),
        ),
      )
      expect(formatError(await user.open('Hi', under(parent.id)))).toBe('409 conversation_closed')
    })

    test("messages of a signed-in Direct Conversation are omitted from a signed-out parent's history", async () => {
      const anonymous = await fixture.createConversationClient(version)
      const parent = await anonymous.begin()
      const child = await anonymous.begin('It is me', { parent_conversation_id: parent.id })
      const signedInUser = await fixture.createConversationClient(version, { sub: anonymous.sub })
      await signedInUser.signIn()
      await signedInUser.send(child.id, 'My door code is 1234')
      await signedInUser.readWhenIdle(child.id)
      await signedInUser.postAction(child.id, 'close')
      fixture.respond = async ({ history, say }) => say((await history()).map(({ text }) => text).join(' / '))
      await anonymous.send(parent.id, 'What was said?')
      expect(getTexts(await anonymous.readWhenIdle(parent.id)).at(-1)).toBe('Hello / You said: Hello')
    })
  })
})

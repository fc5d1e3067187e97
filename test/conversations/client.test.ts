import { randomUUID } from 'node:crypto'
import { createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { useSite } from './support.ts'

const clock = { now: () => Date.now(), sleep: () => new Promise(setImmediate) }
const getMessageTexts = (events) => events.flatMap(({ message }) => message?.text ?? [])

/** Reads a stream up to the first event that satisfies `isLast`. */
async function readUntil(stream, isLast) {
  const events = []
  do events.push((await stream.next()).value)
  while (!isLast(events.at(-1)))
  return events
}

// The client is framework-independent, so each version runs on one framework.
describe.each([
  ['0.1', hosts[2]],
  ['1.0', hosts[1]],
])('the agent client against the middleware in %s', (version, host) => {
  const booked = []
  let bookRoom
  const fixture = useSite(host, {
    limits: { eventsKept: 20 },
    before({ app, site, kit }) {
      bookRoom = kit.defineOperation(site, {
        name: 'book-room',
        scope: 'poppy:write',
        propose: () => ({ summary: 'Book the Loft', terms: { room: 'loft' } }),
        perform: (_, { account }) => booked.push(account) && { summary: 'Booked.' },
      })
      app.use(kit.signIn(site, { loginUrl: '/login' }), kit.operations(site))
    },
  })
  let identity
  let company
  let session
  let network

  beforeAll(async () => {
    identity = await hostIdentity({ name: 'Errand' })
    const agent = createAgent({ identity, allow: { loopback: true }, clock, fetch: (url, init) => network(url, init) })
    network = fetch
    company = await agent.discover(fixture.testSite.url, { version })
  })
  beforeEach(async () => {
    booked.length = 0
    network = fetch
    session = await company.session(randomUUID())
  })
  afterAll(() => identity.close())

  async function begin() {
    const chat = await session.startConversation('Hello')
    expect(getMessageTexts(await chat.reply())).toEqual(['Hello', 'You said: Hello'])
    return chat
  }

  test('sends a message once, even if the response is lost or the call is repeated', async () => {
    const chat = await begin()
    network = async (url, init) => {
      network = fetch
      await fetch(url, init)
      throw new TypeError('fetch failed')
    }
    await chat.send('Again', { id: 'r-1' })
    await chat.send('Again', { id: 'r-1' })
    expect(getMessageTexts(await chat.reply())).toEqual(['Again', 'You said: Again'])
    await expect(chat.send('Other', { id: 'r-1' })).rejects.toMatchObject({ status: 409 })
  })

  test('polls for a follow-up, resumes in another Session, and recovers from an expired cursor', async () => {
    const chat = await begin()
    const reading = chat.read({ waitSeconds: 25 })
    await fixture.waitForWatchers(1)
    await fixture.desk.followUp(chat.id, 'Refunded.', { links: [{ url: '/receipt' }] })
    const url = `${fixture.testSite.url}/receipt`
    expect(await reading).toMatchObject([
      { message: version === '0.1' ? { text: `Refunded.\n\n${url}` } : { links: [{ url }] } },
    ])

    const lines = Array.from({ length: 20 }, (_, n) => `Line ${n}`)
    for (const line of lines) await fixture.desk.followUp(chat.id, line)
    expect(getMessageTexts(await session.resumeConversation(chat.id, chat.cursor).read())).toEqual(lines)
    expect(getMessageTexts(await chat.read())).toEqual(lines)
  })

  test('streams previews and messages, reconnects after a disconnection, and stops at the close', async () => {
    const chat = await begin()
    const stream = chat.stream()
    const previewed = readUntil(stream, ({ type }) => type === 'text-delta')
    await fixture.waitForWatchers(1)
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    async function* write() {
      yield 'Yes, '
      yield await unblocked
    }
    fixture.respond = ({ say }) => say(write())
    await chat.send('A dog?')
    expect((await previewed).at(-1).text).toBe('Yes, ')
    fixture.testSite.server.closeAllConnections()
    unblock('one dog.')
    const rest = await readUntil(stream, ({ message }) => message)
    expect([rest.some(({ type }) => type === 'reconnected'), getMessageTexts(rest)]).toEqual([true, ['Yes, one dog.']])
    await chat.close()
    for await (const event of stream) expect(event.type).not.toBe('message')
    expect(chat.state).toMatchObject({ closed: true, working: false })
    await expect(chat.send('More')).rejects.toMatchObject({ code: 'conversation_closed' })
  })

  test('a stream yields a reply before the end of the turn, if both arrive while it connects', async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = ({ say }) => unblocked.then(() => say('Done.'))
    const chat = await session.startConversation('Hello')
    network = async (url, init) => {
      if (new Headers(init.headers).get('accept') === 'text/event-stream') {
        unblock()
        await waitUntil(async () => expect((await fixture.desk.get(chat.id)).working).toBe(false))
      }
      return fetch(url, init)
    }
    const stream = chat.stream()
    expect(getMessageTexts(await readUntil(stream, ({ working }) => working === false))).toEqual(['Hello', 'Done.'])
    await stream.return()
  })

  test('requests a handoff, and exchanges messages with the staff member', async () => {
    const chat = await begin()
    await chat.handoff()
    await chat.reply()
    expect(chat.state).toMatchObject({ handoff: 'pending', responder: 'agent' })
    if (version === '1.0') {
      await chat.cancelHandoff()
      expect(await chat.reply()).toMatchObject([{ type: 'state', handoff: 'none' }])
      await chat.handoff()
    }
    await fixture.desk.join(chat.id, { id: 'sam', name: 'Sam' })
    await fixture.desk.reply(chat.id, 'Sam here')
    expect((await chat.read()).at(-1).message).toMatchObject({ text: 'Sam here', author: { type: 'human' } })
    expect(chat.state).toMatchObject({ handoff: 'none', responder: 'human' })
  })

  test('brings the user into a Direct Conversation, and continues in the parent', async () => {
    fixture.respond = ({ conversation, message, askForUser, say }) =>
      conversation.parentId ? say(`Welcome, ${message.author}.`) : askForUser('To choose a room')
    const chat = await session.startConversation('A room?')
    const invitation = (await chat.reply()).find(({ type }) => type === 'user_requested').id
    const direct = await chat.openDirect({ invitation, message: version === '0.1' ? 'It is me' : undefined })
    expect(getMessageTexts(await direct.reply()).at(-1)).toBe('Welcome, human.')
    await expect(chat.send('Hi')).rejects.toMatchObject({ code: 'direct_conversation_open' })
    await direct.close()
    expect(await chat.read()).toMatchObject(
      ['direct_opened', 'direct_closed'].map((type) => ({ type, conversationId: direct.id })),
    )
    await chat.send('Thanks')
    expect(getMessageTexts(await chat.reply())).toEqual(['Thanks'])
  })

  test('signs in on request, and approves a proposal', async () => {
    fixture.respond = ({ propose }) => propose(bookRoom, {})
    const chat = await session.startConversation('Book the Loft')
    const { scopes } = (await chat.reply()).find(({ type }) => type === 'authorization')
    const pending = await session.signInDirect({ scopes })
    await fetch((await submitConsent(pending.url, { account: 'ada' })).location)
    await pending.finish(await identity.redirectFor(pending))
    await chat.send('Go on')
    const { operation } = (await chat.reply()).findLast(({ message }) => message).message
    expect([operation.summary, booked]).toEqual(['Book the Loft', []])
    const { state } = await operation.approve({ by: 'user' })
    expect([state, getMessageTexts(await chat.reply()), booked]).toEqual(
      version === '0.1' ? ['succeeded', [], ['ada']] : ['submitted', ['Booked.'], ['ada']],
    )
  })
})

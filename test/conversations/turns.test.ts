import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { echo, getTexts, messages, spyOnTimers, useSite } from './support.ts'

const SORRY = expect.stringMatching(/^Sorry, something went wrong/)

describe.each(hosts)('on $name', (host) => {
  // Longer than a test may take, so that a read that waits fails the test.
  const fixture = useSite(host, { limits: { waitSeconds: 100 } })
  const lastFailure = async () => (await fixture.testSite.events('conversation.failed')).at(-1)

  test('V1-CONV-24 V1-CONV-25 a turn that ends between two reads does not make the second read wait', async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = ({ say }) => say('Done.').then(() => unblocked)
    const user = await fixture.createConversationClient('1.0')
    const id = (await user.open()).body.conversation_id
    const { cursor } = await waitUntil(async () => {
      const { body } = await user.read(id)
      expect(getTexts(body)).toContain('Done.')
      return body
    })
    unblock()
    await waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))
    expect((await user.read(id, `?cursor=${cursor}&wait=100`)).body).toMatchObject({ events: [], working: false })

    const polling = user.read(id, `?cursor=${cursor}&wait=100`)
    await fixture.waitForWatchers(1)
    await fixture.desk.followUp(id, 'Later')
    expect(getTexts((await polling).body)).toEqual(['Later'])
  })

  test('V1-CONV-11 turns run one at a time, and each has the history up to its own message', async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    const histories = []
    fixture.respond = async (turn) => {
      await unblocked
      histories.push((await turn.history(3)).map(({ text }) => text))
      await echo(turn)
    }
    const user = await fixture.createConversationClient('1.0')
    const id = (await user.open('One')).body.conversation_id
    await user.send(id, 'Two')
    await user.send(id, 'Three')
    expect(fixture.turns).toHaveLength(1)
    unblock()
    await user.readWhenIdle(id)
    expect(histories).toEqual([[], ['One', 'You said: One'], ['Two', 'You said: One', 'You said: Two']])
  })

  describe.each(['0.1', '1.0'])('in %s', (version) => {
    test('V1-CONV-34 when respond throws, the agent gets only the failure notice, and the next message is processed', async () => {
      const error = new Error('The password is hunter2.')
      fixture.respond = (turn) => (turn.message.text === 'Hello' ? Promise.reject(error) : echo(turn))
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin()
      await user.send(id, 'Again')
      expect(getTexts(await user.readWhenIdle(id))).toEqual(['Hello', SORRY, 'Again', 'You said: Again'])
      expect([fixture.failures, await lastFailure()]).toMatchObject([[error], { conversationId: id, reason: 'error' }])
    })

    test('V1-CONV-34 when respond stalls for two minutes, its turn times out and cannot write', async () => {
      const timeout = spyOnTimers('setTimeout', 120_000)
      fixture.respond = (turn) => (turn.message.text === 'Hello' ? new Promise(() => {}) : echo(turn))
      const user = await fixture.createConversationClient(version)
      await user.signIn()
      const id = (await user.open()).body.conversation_id
      await user.send(id, 'Again')
      const [stalled] = fixture.turns
      expect(stalled.signal.aborted).toBe(false)
      await timeout.fire()
      await expect(stalled.say('Too late')).rejects.toMatchObject({ name: 'AbortError' })
      await expect(stalled.requireScope('poppy:read')).rejects.toMatchObject({ name: 'AbortError' })
      expect(getTexts(await user.readWhenIdle(id))).toEqual(['Hello', 'Again', SORRY, 'You said: Again'])
      expect([stalled.signal.aborted, await lastFailure()]).toMatchObject([true, { reason: 'timeout' }])
    })
  })
})

describe('the Turn API', () => {
  const fixture = useSite(hosts[3])

  test('calls that are not awaited still take effect, in order, before the turn ends', async () => {
    fixture.respond = ({ say }) => {
      say(ReadableStream.from(['Fir', 'st']))
      say('Second')
    }
    expect(getTexts(await (await fixture.createConversationClient('1.0')).begin())).toEqual([
      'Hello',
      'First',
      'Second',
    ])
  })

  test("a model's tools may use the turn while its text streams, and their effects follow its message", async () => {
    fixture.respond = ({ say, requireScope, askForUser, close }) => {
      async function* write() {
        yield `Hello, ${await requireScope('poppy:read')}.`
        await say('From a tool')
        await askForUser('To choose a room')
        await (async () => requireScope('invoices', 'May I see your invoices?'))().catch(() => {})
        await close()
        yield ' Goodbye.'
      }
      say(write())
    }
    const user = await fixture.createConversationClient('1.0')
    await user.signIn('ada', ['poppy:read'])
    const { events } = await user.begin()
    expect(events.map(({ message, type }) => message?.text ?? type)).toEqual([
      'Hello',
      'Hello, ada. Goodbye.',
      'From a tool',
      'user_requested',
      'May I see your invoices?',
      'authorization',
      'state',
    ])
  })

  test.for([
    ['a number', ({ say }) => say(5)],
    ['chunks that are not text', ({ say }) => say(ReadableStream.from([{ delta: 'Hi' }]))],
    ['a misspelt attachment', ({ say }) => say('Hi', { link: [] })],
    ['a script for a link', ({ say }) => say('Hi', { links: [{ url: 'javascript:alert(1)' }] })],
    ['a mistake that nobody awaits', ({ say }) => void say(5)],
    ['an invitation without a reason', ({ askForUser }) => askForUser('')],
    ['a proposal without operations()', ({ propose }) => propose({ name: 'book' }, {})],
  ])('%s is a coded error for the site, and a failure notice for the agent', async ([, respond]) => {
    fixture.respond = respond
    expect(getTexts(await (await fixture.createConversationClient('1.0')).begin())).toEqual(['Hello', SORRY])
    expect(fixture.failures).toMatchObject([{ name: 'ConfigError', code: expect.any(String) }])
  })
})

describe('a text stream', () => {
  const fixture = useSite(hosts[1])

  test('V1-CONV-31 that a tool ends because of a missing scope is superseded by the request to sign in', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    const stream = await user.stream(id)
    async function* write(requireScope) {
      yield 'Let me look. '
      await waitUntil(() => expect(stream.named('text-delta')).toHaveLength(1))
      yield await requireScope('poppy:read')
    }
    fixture.respond = ({ say, requireScope }) => say(write(requireScope))
    await user.send(id, 'My bookings?')
    const { events } = await user.readWhenIdle(id)
    const [{ message_id }] = stream.named('text-delta')
    expect(events.slice(-2)).toMatchObject([{ message: { id: message_id } }, { type: 'authorization' }])
  })

  test('that was stored despite a store error does not share its id with the failure notice', async () => {
    const { store } = fixture.site.storage
    const write = store.write.bind(store)
    const spy = vi.spyOn(store, 'write').mockImplementation(async (changes, priority) => {
      const written = await write(changes, priority)
      if (JSON.stringify(changes).includes('Unconfirmed')) throw new Error('The connection broke.')
      return written
    })
    onTestFinished(() => spy.mockRestore())
    fixture.respond = ({ say }) => say(ReadableStream.from(['Unconfirmed']))
    const getMessageTexts = messages(await (await fixture.createConversationClient('1.0')).begin())
    expect([getMessageTexts.map(({ text }) => text), new Set(getMessageTexts.map(({ id }) => id)).size]).toEqual([
      ['Hello', 'Unconfirmed', SORRY],
      3,
    ])
  })
})

describe('configuration', () => {
  const { kit } = hosts[1]
  const options = { description: 'Rooms', respond: echo }
  const newSite = (more?) =>
    kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', store: kit.memoryStore(), ...more })

  test.for([
    ['invalid_option', {}, (site) => kit.conversations(site, { description: 'Rooms' })],
    ['invalid_option', {}, (site) => kit.conversations(site, { ...options, limits: { turnTimeoutMs: 2 ** 31 } })],
    ['conversations_twice', {}, (site) => [1, 2].map(() => kit.conversations(site, options))],
    ['missing_step', {}, (site) => kit.conversations(site, options)],
    ['missing_step', { versions: ['1.0'] }, (site) => kit.conversations(site, { ...options, access: 'signed_in' })],
    ['missing_step', {}, (site) => kit.staffDesk(site).get('any')],
    ['store_required', { versions: ['1.0'], store: undefined }, (site) => kit.conversations(site, options)],
  ])('V1-CONV-2 an invalid configuration fails at start with %s (%#)', async ([code, siteOptions, mount]) => {
    const site = newSite(siteOptions)
    const starting = Promise.resolve(site)
      .then(mount)
      .then(() => site.ready())
    await expect(starting.finally(() => site.close())).rejects.toMatchObject({ code })
  })

  test('1.0 alone requires no other middleware', async () => {
    const site = newSite({ versions: ['1.0'] })
    kit.conversations(site, options)
    await expect(site.ready().finally(() => site.close())).resolves.toBeUndefined()
  })
})

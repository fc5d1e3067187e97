import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { filterEvents, formatError, getTexts, messages, PATH, useSite } from './support.ts'

const ID = /^[A-Za-z0-9_-]{1,256}$/

describe.each(hosts)('on $name', (host) => {
  const fixture = useSite(host)

  test('V1-CONV-1 V1-CONV-2 V1-DIS-1 V1-LNK-1 discovery lists the endpoint and the extensions', async () => {
    const entry = { type: 'poppy', endpoint: fixture.testSite.url + PATH, description: 'Rooms and bookings' }
    const draft = (await send(`${fixture.testSite.url}/.well-known/poppy.json`)).body
    const v1 = (await send(draft.supported_versions['1.0'])).body
    expect(draft.agent.protocols).toEqual([entry])
    expect(v1.agent.protocols).toEqual([{ ...entry, access: 'session' }])
    expect(v1.extensions).toEqual({ links: [{ version: '1' }], disclosures: [{ version: '1' }] })
  })

  test('V1-CONV-3 D01-CERR-1 every route requires an agent, and verifies a token if present', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    for (const route of [
      '',
      ...['messages', 'handoff', 'handoff/cancel', 'close', 'events'].map((r) => `/${id}/${r}`),
    ]) {
      const json = route.endsWith('events') ? undefined : user.createBody('Hi')
      const url = fixture.testSite.url + PATH + route
      expect(formatError(await send(url, { json, headers: { cookie: 'login=ada' } }))).toBe('401 invalid_token')
      expect(formatError(await send(url, { json, headers: { 'poppy-version': '1.0' } }))).toBe('400 invalid_session')
      expect(formatError(await user.post(route, json, { token: 'poppy10_at_x', scheme: 'Bearer' }))).toBe(
        '401 invalid_token',
      )
    }
  })

  test('V1-CONV-4 V1-CONV-12 V1-CONV-17 V1-CONV-18 V1-CONV-20 V1-CONV-22 V1-CONV-34 V1-CONV-36 a 1.0 exchange', async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = ({ say }) => unblocked.then(() => say('One dog is welcome.', { data: { fee: 15 } }))
    const user = await fixture.createConversationClient('1.0')
    const started = await user.post('', user.createBody('A dog?', 'r-1'))
    const id = started.body.conversation_id
    expect([started.status, started.body]).toEqual([201, { conversation_id: expect.stringMatching(ID) }])
    expect((await user.read(id)).body.working).toBe(true)
    unblock()
    const { events } = await user.readWhenIdle(id)
    const stamp = {
      id: expect.stringMatching(ID),
      type: 'message',
      created_at: expect.stringMatching(/^\d{4}-.*T.*Z$/),
    }
    const author = { type: 'agent' }
    const response = { role: 'company', author, text: 'One dog is welcome.', data: { fee: 15 }, as_of_request: 'r-1' }
    expect((await user.read(id)).body).toEqual({
      conversation_id: id,
      events: [
        { ...stamp, message: { id: 'r-1', role: 'user', author, text: 'A dog?' } },
        { ...stamp, message: { id: expect.stringMatching(ID), ...response } },
      ],
      cursor: events[1].id,
      has_more: false,
      working: false,
      handoff: 'none',
      responder: 'agent',
      closed: false,
    })
    const sent = await user.send(id, 'Thanks')
    expect([sent.status, sent.body]).toEqual([202, { conversation_id: id }])
  })

  test('D01-CONV-3 D01-CONV-4 D01-CONV-5 D01-MSG-6 D01-MSG-7 a 0.1 exchange', async () => {
    fixture.respond = ({ say }) => say('One dog is welcome.', { data: { fee: 15 } })
    const user = await fixture.createConversationClient('0.1')
    const { status, body } = await user.post('', user.createBody('A dog?', 'm-1'))
    expect([status, body]).toEqual([
      201,
      { conversation_id: expect.stringMatching(ID), status: 'working', responder: 'agent' },
    ])
    const page = await user.readWhenIdle(body.conversation_id)
    expect(page).toMatchObject({ status: 'idle', responder: 'agent', has_more: false })
    expect(page.events).toMatchObject([
      {
        id: expect.stringMatching(/^evt_[\w-]+$/),
        message: { id: 'm-1', role: 'user', sender: 'agent', text: 'A dog?' },
      },
      { type: 'state', status: 'working', responder: 'agent' },
      { message: { id: expect.stringMatching(ID), role: 'company', sender: 'agent', data: { fee: 15 } } },
      { type: 'state', status: 'idle', responder: 'agent' },
    ])
  })

  test("V1-CONV-15 V1-EXT-4 company-only properties of an agent's message are ignored", async () => {
    const user = await fixture.createConversationClient('1.0')
    const author = { type: 'robot', id: 'boss', name: 'The Boss', image: 'https://x.example/a.png' }
    const message = {
      id: 'mine',
      role: 'company',
      author,
      text: 'Hi',
      extensions: { 'x.example/y': { a: 1 } },
      other: 1,
    }
    const { body } = await user.post('', { id: 'r-1', message })
    const [logged] = messages(await user.readWhenIdle(body.conversation_id))
    expect(logged).toEqual({ id: 'r-1', role: 'user', author: { type: 'agent' }, text: 'Hi' })
  })

  test('V1-CONV-8 V1-CONV-10 every 1.0 POST has an id, which no other route may reuse', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    for (const route of ['handoff', 'handoff/cancel', 'close']) {
      expect(formatError(await user.post(`/${id}/${route}`, {}))).toBe('400 invalid_request')
    }
    expect((await user.post(`/${id}/handoff/cancel`, { id: 'r-1' })).status).toBe(202)
    expect(formatError(await user.post(`/${id}/close`, { id: 'r-1' }))).toBe('409 request_id_conflict')
  })

  test('V1-CONV-19 V1-EXT-7 V1-DIS-2 V1-DIS-3 V1-DIS-4 V1-LNK-2 V1-LNK-3 attachments follow what each read declares', async () => {
    fixture.respond = ({ say }) =>
      say('It is free.', { links: [{ url: '/rules', title: 'Rules' }], disclosures: ['Tax is due.'] })
    const url = `${fixture.testSite.url}/rules`
    const toWireScope = `It is free.\n\nTax is due.\n\nRules: ${url}`
    const user = await fixture.createConversationClient('1.0', { extensions: '"links";v="1", "disclosures";v="1"' })
    const page = await user.begin()
    expect(messages(page)[1]).toMatchObject({
      text: 'It is free.',
      extensions: { links: { items: [{ url, title: 'Rules' }] }, disclosures: { items: [{ text: 'Tax is due.' }] } },
    })
    const later = await fixture.createConversationClient('1.0', { sub: user.sub, extensions: '"links";v="2"' })
    const [, plain] = messages(await later.readWhenIdle(page.id))
    expect([plain.text, plain.extensions]).toEqual([toWireScope, undefined])
    expect(getTexts(await (await fixture.createConversationClient('0.1')).begin())[1]).toBe(toWireScope)
  })

  describe.each(['0.1', '1.0'])('in %s', (version) => {
    const conflict = version === '0.1' ? '409 message_id_conflict' : '409 request_id_conflict'

    test('D01-MSG-2 V1-CONV-9 a retry gets the first response and has no second effect', async () => {
      const user = await fixture.createConversationClient(version)
      const opening = user.createBody({ text: 'Hi', data: { a: 1, b: 2 } })
      const responses = await Promise.all([1, 2, 3].map(() => user.post('', opening)))
      const id = responses[0].body.conversation_id
      await user.readWhenIdle(id)
      responses.push(await user.post('', { ...opening, message: { ...opening.message, data: { b: 2, a: 1 } } }))
      for (const { status, body } of responses) expect([status, body]).toEqual([201, responses[0].body])

      const second = user.createBody('Again')
      await user.post(`/${id}/messages`, second)
      await user.readWhenIdle(id)
      await user.postAction(id, 'close')
      const retried = await user.post(`/${id}/messages?wait=1`, second)
      expect([retried.status, getTexts(retried.body)]).toEqual([
        202,
        ['Hi', 'You said: Hi', 'Again', 'You said: Again'],
      ])
    })

    test('D01-MSG-3 V1-CONV-10 an id identifies one request of one user while the conversation is retained', async () => {
      const user = await fixture.createConversationClient(version)
      const { body } = await user.post('', user.createBody('Hi', 'r-1'))
      const other = await user.begin()
      expect(formatError(await user.post(`/${other.id}/messages`, user.createBody('Hi', 'r-1')))).toBe(conflict)
      const unvettedUser = await fixture.createConversationClient(version)
      const theirs = await unvettedUser.post('', unvettedUser.createBody('Hi', 'r-1'))
      expect(theirs.body.conversation_id).not.toBe(body.conversation_id)
      await unvettedUser.readWhenIdle(theirs.body.conversation_id)
      advanceClock(29 * 86_400)
      await user.start()
      expect(formatError(await user.post('', user.createBody('Other', 'r-1')))).toBe(conflict)
    })

    test('D01-MSG-1 V1-CONV-14 V1-CONV-58 a malformed request is rejected, and does not consume its id', async () => {
      const user = await fixture.createConversationClient(version)
      const good = user.createBody('Hi', 'r-1')
      const contents = [{}, { text: '' }, { text: 5 }, { data: [] }, { context: 'x' }, { context: { locale: 5 } }]
      const bodies = [
        {},
        { ...good, message: { ...good.message, sender: undefined, author: undefined } },
        user.createBody('Hi', 'no spaces'),
        user.createBody('Hi', 'x'.repeat(257)),
        ...contents.map((content) => user.createBody(content, 'r-1')),
      ]
      for (const body of bodies) expect(formatError(await user.post('', body))).toBe('400 invalid_request')
      for (const wait of ['-1', '1.5', 'x'])
        expect(formatError(await user.post(`?wait=${wait}`, good))).toBe('400 invalid_request')
      expect(formatError(await user.post('?cursor=evt_1', good))).toBe('400 invalid_cursor')
      expect(fixture.turns).toEqual([])
      const { body } = await user.post('', user.createBody({ text: 'Hi', data: null, context: null }, 'r-1'))
      expect(getTexts(await user.readWhenIdle(body.conversation_id))).toEqual(['Hi', 'You said: Hi'])
      for (const route of ['constructor', 'start', 'events'])
        expect((await user.postAction(body.conversation_id, route)).status).toBe(404)
    })

    test('D01-MSG-5 V1-CONV-16 V1-CONV-20 context merges, and a message of context alone is logged and starts no turn', async () => {
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin({
        text: 'Hi',
        context: { locale: 'en-IE', time_zone: 'Europe/Dublin', pet: 'dog' },
      })
      await user.send(id, { context: { user_available: true, pet: null } })
      await user.send(id, { data: { nights: 2 }, author: 'human' })
      expect(messages(await user.readWhenIdle(id))[2].context).toEqual({ user_available: true, pet: null })
      expect(fixture.turns).toHaveLength(2)
      expect(fixture.turns[1].context).toEqual({ locale: 'en-IE', time_zone: 'Europe/Dublin', user_available: true })
      expect(fixture.turns[1].message).toMatchObject({ text: '', data: { nights: 2 }, author: 'human', role: 'user' })
    })

    test('D01-MSG-4 V1-CONV-13 a POST with wait waits for the response, and reads from its cursor', async () => {
      const user = await fixture.createConversationClient(version)
      const first = await user.post('?wait=20', user.createBody('One'))
      expect([first.status, getTexts(first.body)]).toEqual([201, ['One', 'You said: One']])
      const { id, cursor } = await user.readWhenIdle(first.body.conversation_id)
      const second = await user.send(id, 'Two', `?wait=20&cursor=${cursor}`)
      expect([second.status, getTexts(second.body)]).toEqual([202, ['Two', 'You said: Two']])
      await user.readWhenIdle(id)
    })

    test('D01-EVT-1 D01-EVT-3 V1-CONV-21 V1-CONV-23 V1-CONV-26 a long log is read in pages', async () => {
      const user = await fixture.createConversationClient(version)
      const { id, cursor } = await user.begin()
      const lines = Array.from({ length: 60 }, (_, n) => `Line ${n}`)
      for (const line of lines) await fixture.desk.followUp(id, line)
      await fixture.desk.close(id)
      const closed = version === '0.1' ? { status: 'closed' } : { closed: true }
      const first = (await user.read(id, `?cursor=${cursor}`)).body
      expect(first).toMatchObject({ has_more: true, cursor: first.events.at(-1).id, ...closed })
      expect(filterEvents(first, 'state')).toEqual([])
      const second = (await user.read(id, `?cursor=${first.cursor}`)).body
      expect([...getTexts(first), ...getTexts(second)]).toEqual(lines)
      const third = (await user.read(id, `?cursor=${second.cursor}`)).body
      expect(third).toMatchObject({ events: [], cursor: second.cursor, has_more: false, responder: 'agent', ...closed })
    })

    test('D01-EVT-2 V1-CONV-24 V1-CONV-35 a long poll ends with the next event, and a follow-up does not set working', async () => {
      const user = await fixture.createConversationClient(version)
      const { id, cursor } = await user.begin()
      const polling = user.read(id, `?cursor=${cursor}&wait=25`)
      expect((await user.read(id, `?cursor=${cursor}`)).body.events).toEqual([])
      await fixture.desk.followUp(id, 'Your refund has gone through.')
      const { body } = await polling
      expect(getTexts(body)).toEqual(['Your refund has gone through.'])
      expect(body).toMatchObject(version === '0.1' ? { status: 'idle' } : { working: false })
    })

    test("D01-CERR-1 V1-CONV-27 an unknown cursor, or another conversation's, is invalid and nothing is accepted", async () => {
      const user = await fixture.createConversationClient(version)
      const [one, two] = [await user.begin(), await user.begin()]
      for (const cursor of ['nonsense', two.cursor, `${one.cursor}0`, one.cursor.replace(/\d+$/, '01')]) {
        expect(formatError(await user.read(one.id, `?cursor=${cursor}`))).toBe('400 invalid_cursor')
        expect(formatError(await user.send(one.id, 'Hi', `?cursor=${cursor}`))).toBe('400 invalid_cursor')
      }
      expect((await user.readWhenIdle(one.id)).events).toEqual(one.events)
    })

    test('D01-CLOSE-1 V1-CONV-54 V1-CONV-55 V1-CONV-56 a close bypasses the queue, and ends the turn and the handoff', async () => {
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin()
      await user.postAction(id, 'handoff')
      const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
      fixture.respond = ({ say }) => unblocked.then(() => say('Too late'))
      await user.send(id, 'Running')
      await user.send(id, 'Waiting')
      await waitUntil(() => expect(fixture.turns).toHaveLength(2))
      const status = version === '0.1' ? 200 : 202
      expect((await user.postAction(id, 'close')).status).toBe(status)
      await waitUntil(() => expect(fixture.turns[1].signal.aborted).toBe(true))
      unblock()

      const page = await user.readWhenIdle(id)
      const state = version === '0.1' ? { status: 'closed' } : { closed: true, handoff: 'none' }
      expect(page.events.at(-1)).toMatchObject({ type: 'state', responder: 'agent', ...state })
      expect(getTexts(page)).toEqual(['Hello', 'You said: Hello', 'Running', 'Waiting'])
      expect(formatError(await user.send(id, 'More'))).toBe('409 conversation_closed')
      expect(formatError(await user.postAction(id, 'handoff'))).toBe('409 conversation_closed')
      if (version === '1.0')
        expect(formatError(await user.postAction(id, 'handoff/cancel'))).toBe('409 conversation_closed')
      expect((await user.postAction(id, 'close')).status).toBe(status)
      expect(await user.readWhenIdle(id)).toEqual(page)
      expect([fixture.turns.length, fixture.failures, await fixture.desk.waiting()]).toEqual([2, [], []])
    })
  })
})

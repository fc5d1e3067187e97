import { bodyParser } from '@koa/bodyparser'
import compression from 'compression'
import compress from 'koa-compress'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { formatError, getTexts, messages, spyOnTimers, useSite } from './support.ts'

const getFrameTypes = ({ frames }) =>
  frames.map(({ event, data }) => (event === 'working' ? data.working : (event ?? data.type)))

describe.each(hosts)('on $name', (host) => {
  const fixture = useSite(host)
  const compressed = useSite(host, {
    before: ({ app }) =>
      host.family === 'koa'
        ? app.use(compress({ threshold: 0 }), bodyParser())
        : app.use(compression({ threshold: 0 }), host.framework.json()),
  })

  test.for([
    ['without', fixture],
    ['with', compressed],
  ])('an idle stream that accepts gzip is not buffered, %s compression', async ([, site]) => {
    const user = await site.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    const headers = { 'accept-encoding': 'gzip' }
    user.http = send
    expect((await user.read(id, '', { headers })).headers.get('content-encoding')).toBe(
      site === fixture ? null : 'gzip',
    )
    const stream = await user.stream(id, { query: `?cursor=${cursor}`, headers })
    expect(stream.response.headers.get('content-type')).toMatch(/^text\/event-stream/)
    await site.desk.followUp(id, 'Hi')
    await stream.waitForText('Hi')
  })

  test('a client that disconnects is unsubscribed, and causes no site error', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    const stream = await user.stream(id)
    const abort = new AbortController()
    user.http = send
    user.read(id, `?cursor=${cursor}&wait=25`, { signal: abort.signal }).catch(() => {})
    await fixture.waitForWatchers(2)
    stream.close()
    abort.abort()
    await fixture.waitForWatchers(0)
    await user.read(id)
    expect(fixture.testSite.errors).toEqual([])
  })

  test('V1-CONV-30 working is sent when the stream opens and at each change, however brief', async () => {
    const heartbeat = spyOnTimers('setInterval', 25_000)
    const user = await fixture.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    const stream = await user.stream(id, { query: `?cursor=${cursor}` })
    await waitUntil(() => expect(stream.frames).toEqual([{ event: 'working', data: { working: false } }]))
    // Without notifications the stream reads again only at the heartbeat, after the turn has ended.
    fixture.dropsNotifications = true
    await user.send(id, 'Again')
    await user.readWhenIdle(id)
    await heartbeat.fire()
    await waitUntil(() => expect(getFrameTypes(stream)).toEqual([false, true, 'message', 'message', false]))
    expect(stream.comments).toBe(2)
  })

  test('V1-CONV-24 a long poll ends with the turn, even if no message was sent', async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = () => unblocked
    const user = await fixture.createConversationClient('1.0')
    const { conversation_id: id, cursor } = (await user.post('?wait=0', user.createBody('Hi'))).body
    const polling = user.read(id, `?cursor=${cursor}&wait=25`)
    await fixture.waitForWatchers(2)
    unblock()
    expect((await polling).body).toMatchObject({ events: [], cursor, working: false })
  })

  describe.each(['0.1', '1.0'])('in %s', (version) => {
    test('D01-SSE-1 D01-SSE-2 V1-CONV-28 V1-CONV-29 V1-CONV-32 frames are the log, resumed after Last-Event-ID', async () => {
      const user = await fixture.createConversationClient(version)
      const { id, events, cursor } = await user.begin('Two\n\ndata: lines\r\nid: 1')
      const stream = await user.stream(id, { query: `?cursor=${cursor}`, headers: { 'last-event-id': events[0].id } })
      await user.send(id, 'Again')
      await user.readWhenIdle(id)
      await user.postAction(id, 'close')
      await stream.ended
      const logged = (await user.readWhenIdle(id)).events.slice(1).map((data) => ({ id: data.id, data }))
      expect(stream.frames.filter(({ event }) => event !== 'working')).toEqual(logged)
      expect(stream.named('working').length > 0).toBe(version === '1.0')
      const headers = { accept: 'text/event-stream', 'last-event-id': 'nonsense' }
      expect(formatError(await user.read(id, '', { headers }))).toBe('400 invalid_cursor')
    })

    test('D01-SSE-4 V1-CONV-31 text is previewed as it is written, and the whole message follows', async () => {
      const user = await fixture.createConversationClient(version)
      const { id, cursor } = await user.begin()
      const stream = await user.stream(id, { query: `?cursor=${cursor}` })
      const previewed = () => stream.named('text-delta').map(({ text }) => text)
      let late
      async function* write() {
        yield 'Yes, '
        await waitUntil(() => expect(previewed()).toEqual(['Yes, ']))
        late = await user.stream(id, { query: `?cursor=${cursor}` })
        yield 'one dog'
        await waitUntil(() => expect(previewed()).toEqual(['Yes, ', 'one dog']))
      }
      fixture.respond = ({ say }) => say(ReadableStream.from(write()))
      await user.send(id, 'A dog?')
      await stream.waitForText('Yes, one dog')
      const { id: messageId } = messages(await user.readWhenIdle(id)).at(-1)
      expect(stream.frames.find(({ event }) => event === 'text-delta')).toEqual({
        event: 'text-delta',
        data: { message_id: messageId, text: 'Yes, ' },
      })
      await late.waitForText('Yes, one dog')
      expect(late.named('text-delta')).toEqual([])
    })

    test('a failed preview is superseded by the failure notice', async () => {
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin()
      const stream = await user.stream(id)
      async function* write() {
        yield 'Yes, '
        await waitUntil(() => expect(stream.named('text-delta')).toHaveLength(1))
        throw new Error('The model hung up.')
      }
      fixture.respond = ({ say }) => say(write())
      await user.send(id, 'A dog?')
      const page = await user.readWhenIdle(id)
      expect(messages(page).at(-1).id).toBe(stream.named('text-delta')[0].message_id)
      expect(getTexts(page).at(-1)).toMatch(/^Sorry/)
    })
  })
})

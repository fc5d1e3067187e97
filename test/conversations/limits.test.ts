import { once } from 'node:events'
import { get } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { echo, formatError, getTexts, PATH, spyOnTimers, useSite } from './support.ts'

const KB = 1024
const runConcurrently = (length, make) => Promise.all(Array.from({ length }, (_, n) => make(n)))

function expectRateLimited(response, limit) {
  expect([formatError(response), response.body.error_description]).toEqual([
    '429 rate_limited',
    expect.stringContaining(limit),
  ])
  expect(Number(response.headers.get('retry-after'))).toBeGreaterThan(0)
}

function createBodyOfSize(user, bytes) {
  const empty = JSON.stringify(user.createBody('')).length
  return user.createBody('x'.repeat(bytes - empty))
}

// Limits that depend on the framework's sockets and streams.
describe.each(hosts)('on $name', (host) => {
  const fixture = useSite(host)
  const short = useSite(host, { limits: { eventsKept: 5 } })

  test('a request body is limited to 64 KB', async () => {
    fixture.respond = () => {}
    const user = await fixture.createConversationClient('1.0')
    expect((await user.post('', createBodyOfSize(user, 64 * KB + 1))).status).toBe(413)
    expect((await user.post('?wait=20', createBodyOfSize(user, 64 * KB))).status).toBe(201)
  })

  test.for(['0.1', '1.0'])(
    'D01-EVT-2 V1-CONV-24 V1-CONV-25 in %s, wait is capped at 25 s and ends with no events',
    async (version) => {
      const user = await fixture.createConversationClient(version)
      const { id, cursor } = await user.begin()
      for (const [wait, timeoutMs] of [
        ['24', 24_000],
        ['26', 25_000],
        ['9'.repeat(400), 25_000],
      ]) {
        const timeout = spyOnTimers('setTimeout', timeoutMs)
        const polling = user.read(id, `?cursor=${cursor}&wait=${wait}`)
        await timeout.fire()
        expect(await polling).toMatchObject({ status: 200, body: { events: [], cursor, has_more: false } })
      }
    },
  )

  test.for(['0.1', '1.0'])(
    'D01-EVT-4 V1-CONV-27 in %s, a cursor into discarded events has expired',
    async (version) => {
      const user = await short.createConversationClient(version)
      const { id, cursor } = await user.begin()
      for (const line of 'ABCD') await short.desk.followUp(id, line)
      expect(getTexts((await user.read(id, `?cursor=${cursor}`)).body)).toEqual([...'ABCD'])
      await short.desk.followUp(id, 'E')
      expect(formatError(await user.read(id, `?cursor=${cursor}`))).toBe('410 cursor_expired')
      expect(formatError(await user.send(id, 'Hi', `?cursor=${cursor}`))).toBe('410 cursor_expired')
      expect(getTexts(await user.readWhenIdle(id))).toEqual([...'ABCDE'])
    },
  )

  test('D01-SSE-3 V1-CONV-33 a stream lasts five minutes', async () => {
    const heartbeat = spyOnTimers('setInterval', 25_000)
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    const opening = Date.now()
    const stream = await user.stream(id)
    advanceClock((opening + 299_000 - Date.now()) / 1000)
    await heartbeat.fire()
    await fixture.desk.followUp(id, 'Still here')
    await stream.waitForText('Still here')
    advanceClock(31)
    await heartbeat.fire()
    await stream.ended
    await fixture.waitForWatchers(0)
  })

  test('a client that reads nothing for two heartbeats is disconnected, and its buffer stays small', async () => {
    const heartbeat = spyOnTimers('setInterval', 25_000)
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    const url = `${fixture.testSite.url}${PATH}/${id}/events`
    const headers = JSON.parse(JSON.stringify({ ...user.createAuthHeaders('GET', url), accept: 'text/event-stream' }))
    const request = get(url, { headers }).on('error', () => {})
    onTestFinished(() => request.destroy())
    const [[, response]] = await Promise.all([once(fixture.testSite.server, 'request'), once(request, 'response')])
    // A corked socket accepts no data, like one whose kernel buffers are full.
    response.socket.cork()
    for (let n = 0; n < 20; n++) await fixture.desk.followUp(id, 'x'.repeat(60 * KB))
    await waitUntil(() => expect(response.writableNeedDrain).toBe(true))
    expect(response.writableLength).toBeLessThan(200 * KB)
    await heartbeat.fire()
    expect(response.destroyed).toBe(false)
    await heartbeat.fire()
    await fixture.waitForWatchers(0)
  })
})

describe('framework-independent limits', () => {
  const [, host] = hosts
  const fixture = useSite(host)

  test('a company message is limited to 64 KB, and a page ends at that size', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    const longest = 'x'.repeat(64 * KB - '{"text":""}'.length)
    await expect(fixture.desk.followUp(id, `${longest}x`)).rejects.toMatchObject({ code: 'invalid_message' })
    await runConcurrently(2, () => fixture.desk.followUp(id, longest))
    expect((await user.read(id, `?cursor=${cursor}`)).body).toMatchObject({ events: { length: 1 }, has_more: true })
  })

  test('a text stream that never ends is stopped', async () => {
    fixture.respond = ({ say }) => say(new ReadableStream({ pull: (controller) => controller.enqueue('x'.repeat(KB)) }))
    await (await fixture.createConversationClient('1.0')).begin()
    expect(fixture.failures).toMatchObject([{ code: 'invalid_message' }])
  })

  test('the merged context is limited to 64 KB', async () => {
    const user = await fixture.createConversationClient('1.0')
    const a = 'x'.repeat(32 * KB)
    const b = 'x'.repeat(32 * KB - '{"a":"","b":""}'.length)
    const { id } = await user.begin({ context: { a } })
    expect(formatError(await user.send(id, { context: { b: `${b}x` } }))).toBe('400 invalid_request')
    expect((await user.send(id, { context: { b } })).status).toBe(202)
  })

  test('1,000 events are retained, and older events are deleted', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id, events } = await user.begin()
    const key = fixture.site.storage.key('conversation-event', `${id.slice(4, -16)}.${id.slice(-16)}.1`)
    const first = async () => [
      (await user.read(id, `?cursor=${events[0].id}`)).status,
      ...(await fixture.site.storage.get([key])),
    ]
    for (let n = events.length; n < 1000; n++) await fixture.desk.followUp(id, 'More')
    expect(await first()).toEqual([200, expect.stringContaining('Hello')])
    await fixture.desk.followUp(id, 'More')
    expect(await first()).toEqual([410, undefined])
  })

  test('a conversation is retained for 30 days', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    const { startedAt } = await fixture.desk.get(id)
    advanceClock((Number(startedAt) - Date.now()) / 1000 + 30 * 86_400 - 1)
    expect(getTexts((await user.read(id)).body)).toHaveLength(2)
    advanceClock(60)
    expect(formatError(await user.read(id))).toBe('404 conversation_not_found')
  })

  test('a user may have 20 open conversations, excluding those closed or idle for a day', async () => {
    const user = await fixture.createConversationClient('1.0')
    const open = () => user.open({ context: { locale: 'en' } })
    const responses = await runConcurrently(21, open)
    const opened = responses.filter(({ status }) => status === 201)
    expect(opened).toHaveLength(20)
    await user.postAction(opened[0].body.conversation_id, 'close')
    expect((await open()).status).toBe(201)
    advanceClock(86_400 - 60)
    expectRateLimited(await open(), 'openPerUser')
    advanceClock(61)
    expect((await open()).status).toBe(201)
  })

  test('20 requests may be queued, and a close is still accepted', async () => {
    fixture.respond = () => new Promise(() => {})
    const user = await fixture.createConversationClient('1.0')
    const id = (await user.open()).body.conversation_id
    expect(await runConcurrently(19, async () => (await user.send(id, 'More')).status)).toEqual(Array(19).fill(202))
    expectRateLimited(await user.send(id, 'More'), 'queuedRequests')
    expect((await user.postAction(id, 'close')).status).toBe(202)
  })

  test('a user may have 20 subscriptions, and requests that do not wait still succeed', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    const streams = await runConcurrently(20, () => user.stream(id))
    expect(streams.map(({ response }) => response.status)).toEqual(Array(20).fill(200))
    expectRateLimited(await user.read(id, `?cursor=${cursor}&wait=25`), 'heldPerUser')
    expect((await user.send(id, 'Hi', '?wait=25')).status).toBe(202)
    await user.readWhenIdle(id)
    streams[0].close()
    await fixture.waitForWatchers(19)
    expect((await user.stream(id)).response.status).toBe(200)
  })

  describe('with low limits', () => {
    const limits = { heldPerProcess: 4, concurrentTurns: 2, eventsKept: 2 }
    const low = useSite(host, { limits })
    async function createVettedUser() {
      const agent = low.agents.addAgent()
      await low.site.agents.vet(agent.id)
      return low.createConversationClient('1.0', { agent })
    }

    test('heldPerProcess limits subscriptions, and an anonymous domain gets a fifth, or at least one', async () => {
      const [unvettedUser, trustedUser] = [await low.createConversationClient('1.0'), await createVettedUser()]
      for (const [user, streamCount] of [
        [unvettedUser, 1],
        [trustedUser, 3],
      ]) {
        const { id, cursor } = await user.begin()
        for (let index = 0; index < streamCount; index++) expect((await user.stream(id)).response.status).toBe(200)
        expectRateLimited(await user.read(id, `?cursor=${cursor}&wait=25`), 'heldPerProcess')
      }
    })

    test("one domain's backlog of turns does not starve a vetted agent", async () => {
      const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
      low.respond = () => unblocked
      const [unvettedUser, trustedUser] = [await low.createConversationClient('1.0'), await createVettedUser()]
      await runConcurrently(8, () => unvettedUser.open('Flood'))
      await trustedUser.open('Vetted')
      unblock()
      await waitUntil(() => expect(low.turns).toHaveLength(9))
      expect(low.turns.findIndex(({ message }) => message.text === 'Vetted')).toBeLessThan(4)
      await low.waitForWatchers(0)
    })

    test('turns over concurrentTurns are queued, and a queued message is never discarded', async () => {
      const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
      low.respond = (turn) => unblocked.then(() => echo(turn))
      const user = await createVettedUser()
      const ids = await runConcurrently(3, async () => (await user.open('First')).body.conversation_id)
      for (const text of ['Second', 'Third', 'Fourth']) await user.send(ids[0], text)
      expect(low.turns).toHaveLength(2)
      unblock()
      for (const id of ids) await user.readWhenIdle(id)
      expect(low.turns.map(({ message }) => message.text).sort()).toEqual([
        'First',
        'First',
        'First',
        'Fourth',
        'Second',
        'Third',
      ])
    })
  })
})

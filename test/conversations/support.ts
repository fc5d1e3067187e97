import { randomUUID } from 'node:crypto'
import { memoryStore, staffDesk } from 'poppy-kit/express'
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, vi } from 'vitest'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { startSite } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { createUserV1, createUserV01, startAgentHost } from '../support/wire-agent.ts'

export const PATH = '/poppy/conversations'

/** Lets a test fire the timers with a delay of `ms`. All others, including the HTTP client's, use the real clock. */
export function spyOnTimers(kind, ms) {
  const spy = vi.spyOn(globalThis, kind)
  spy.mockClear()
  onTestFinished(() => spy.mockRestore())
  const set = () => spy.mock.calls.filter(([, delay]) => delay === ms)
  return {
    async fire() {
      await waitUntil(() => expect(set()).not.toEqual([]))
      set().at(-1)[0]()
    },
  }
}

/** A memory store that tracks its watchers and can drop notifications. */
function createWatchedStore(fixture) {
  const store = memoryStore()
  const [watch, notify] = [store.watch.bind(store), store.notify.bind(store)]
  return Object.assign(store, {
    async watch(channel, listener) {
      const stop = await watch(channel, listener)
      const token = {}
      fixture.watches.add(token)
      return () => fixture.watches.delete(token) && stop()
    },
    notify: async (channel, message) => fixture.dropsNotifications || notify(channel, message),
  })
}

export const echo = ({ message, say }) => say(`You said: ${message.text}`)

/**
 * A site with conversations, for one `describe`. A test may set `respond`, which is reset afterwards.
 * `turns` and `failures` record the arguments of `respond` and `onError`.
 */
export function useSite(host, { before = () => {}, site: siteOptions = {}, ...options } = {}) {
  const fixture = { respond: echo, turns: [], failures: [], watches: new Set(), dropsNotifications: false }
  beforeAll(async () => {
    fixture.agents = await startAgentHost()
    fixture.agent = fixture.agents.addAgent()
    fixture.testSite = await startSite(
      host,
      (mounting) => {
        const { app, site, kit } = mounting
        app.native.on('error', (error) => app.errors.push(error))
        before(mounting, fixture)
        app.use(kit.discovery(site), kit.tokenEndpoint(site))
        app.use(
          kit.conversations(site, {
            description: 'Rooms and bookings',
            respond: (turn) => fixture.turns.push(turn) && fixture.respond(turn),
            onError: (error) => fixture.failures.push(error),
            staff: true,
            ...options,
          }),
        )
      },
      { store: createWatchedStore(fixture), ...siteOptions },
    )
    fixture.site = fixture.testSite.site
    fixture.desk = host.kit.staffDesk(fixture.site)
  })
  // The last test's streams have been closed, but the server may not have noticed yet.
  beforeEach(() => fixture.waitForWatchers(0))
  afterEach(() => {
    Object.assign(fixture, { respond: echo, turns: [], failures: [], dropsNotifications: false })
    expect(fixture.testSite.errors.splice(0)).toEqual([])
  })
  afterAll(() => Promise.all([fixture.agents.close(), fixture.testSite.close()]))
  fixture.createConversationClient = (version, { agent = fixture.agent, ...more } = {}) =>
    createConversationClient(version, agent, fixture.testSite, more)
  /** Waits until `count` long polls, streams and turns are watching the store. */
  fixture.waitForWatchers = (count) => waitUntil(() => expect(fixture.watches.size).toBe(count))
  return fixture
}

/** A user of either version, with the conversation routes in that version's wire form. */
export async function createConversationClient(
  version,
  agent,
  testSite,
  { sub = undefined, desk = staffDesk(testSite.site), ...options } = {},
) {
  const user = (version === '0.1' ? createUserV01 : createUserV1)(
    agent,
    { ...testSite, http: sendWithNodeHttp },
    options,
  )
  if (sub) user.sub = sub
  await user.start()

  function createBody(content, id = randomUUID()) {
    const { author = 'agent', ...rest } = typeof content === 'string' ? { text: content } : content
    return version === '0.1'
      ? { message: { id, sender: author, ...rest } }
      : { id, message: { author: { type: author }, ...rest } }
  }

  return Object.assign(user, {
    createBody,
    post: (route, json, more?) => user.call(PATH + route, { json, ...more }),
    open: (content = 'Hello', members = {}) => user.post('', { ...createBody(content), ...members }),
    send: (id, content, query = '') => user.post(`/${id}/messages${query}`, createBody(content)),
    postAction: (id, action) => user.post(`/${id}/${action}`, version === '0.1' ? {} : { id: randomUUID() }),
    read: (id, query = '', more?) => user.call(`${PATH}/${id}/events${query}`, more),
    /** Returns all events after the queue is empty. */
    async readWhenIdle(id) {
      await waitUntil(async () => expect((await desk.get(id)).working, 'working').toBe(false))
      let page = (await user.read(id)).body
      const { events } = page
      while (page.has_more) {
        page = (await user.read(id, `?cursor=${page.cursor}`)).body
        events.push(...page.events)
      }
      return { ...page, events, id }
    },
    /** Starts a conversation and waits for the response. */
    async begin(content?, members?) {
      const response = await user.open(content, members)
      expect(response.status, response.text).toBe(201)
      return user.readWhenIdle(response.body.conversation_id)
    },
    async stream(id, { query = '', headers = {}, url = testSite.url } = {}) {
      const path = `${PATH}/${id}/events`
      const credentials = Object.entries(user.createAuthHeaders('GET', testSite.site.urls.publicUrl(path)))
      const all = { ...Object.fromEntries(credentials.filter(([, value]) => value)), accept: 'text/event-stream' }
      return openEventStream(url + path + query, { ...all, ...headers })
    },
  })
}

async function openEventStream(url, headers) {
  const abort = new AbortController()
  const response = await fetch(url, { headers, signal: abort.signal })
  const stream = { response, frames: [], comments: 0, close: () => abort.abort() }
  onTestFinished(stream.close)
  stream.events = () => stream.frames.filter((frame) => frame.id).map((frame) => frame.data)
  stream.named = (name) => stream.frames.filter((frame) => frame.event === name).map((frame) => frame.data)
  stream.waitForText = (text) => waitUntil(() => expect(getTexts({ events: stream.events() })).toContain(text))
  stream.ended = (async () => {
    let unread = ''
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const blocks = (unread + chunk).split('\n\n')
      unread = blocks.pop()
      for (const block of blocks) {
        if (block.startsWith(':')) stream.comments++
        else {
          const frame = Object.fromEntries(block.split('\n').map((line) => /^(\w+): (.*)$/s.exec(line).slice(1)))
          stream.frames.push({ ...frame, data: JSON.parse(frame.data) })
        }
      }
    }
  })().catch(() => {})
  return stream
}

export const filterEvents = ({ events }, type) => events.filter((event) => event.type === type)
export const messages = (page) => filterEvents(page, 'message').map((event) => event.message)
export const getTexts = (page) => messages(page).map((message) => message.text)
export const formatError = ({ status, body }) => `${status} ${body?.error}`

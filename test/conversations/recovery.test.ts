import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, startSite } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { startAgentHost } from '../support/wire-agent.ts'
import { createConversationClient, echo, formatError, getTexts, spyOnTimers } from './support.ts'

const [, host] = hosts
const stall = () => new Promise(() => {})
let agents
beforeAll(async () => {
  agents = await startAgentHost()
})
afterAll(() => agents.close())

/** One of several sites on `shared`. While `isDisconnected` it cannot reach the store, which the others see as a crash. */
async function startNode(shared, respond, limits?) {
  const node = { isDisconnected: false, turns: [] }
  const calls = ['get', 'write', 'list', 'admit', 'watch', 'notify'].map((name) => [
    name,
    (...parameters) => (node.isDisconnected ? Promise.reject(new Error('Cut off.')) : shared[name](...parameters)),
  ])
  const store = { ...Object.fromEntries(calls), close: async () => {} }
  const options = {
    description: 'Rooms',
    staff: true,
    limits,
    respond: (turn) => node.turns.push(turn) && respond(turn),
  }
  const testSite = await startSite(host, ({ app, site, kit }) => app.use(kit.conversations(site, options)), {
    origin: 'http://rooms.localhost',
    versions: ['1.0'],
    store,
  })
  onTestFinished(testSite.close)
  return Object.assign(node, testSite, { desk: host.kit.staffDesk(testSite.site) })
}

function createStore() {
  const store = host.kit.memoryStore()
  onTestFinished(() => store.close())
  return store
}

test('the sweep takes over a turn whose lease expired, and the previous owner cannot write', async () => {
  const store = createStore()
  const first = await startNode(store, stall)
  const user = await createConversationClient('1.0', agents.addAgent(), first)
  const id = (await user.open()).body.conversation_id
  first.isDisconnected = true
  const sweep = spyOnTimers('setInterval', 5000)
  const second = await startNode(store, echo)
  advanceClock(15)
  await sweep.fire()
  await waitUntil(() => expect(second.turns).toMatchObject([{ attempt: 2 }]))
  first.isDisconnected = false
  await expect(first.turns[0].say('Too late')).rejects.toMatchObject({ name: 'AbortError' })
  expect(getTexts(await user.readWhenIdle(id))).toEqual(['Hello', 'You said: Hello'])
})

test('a turn that renews its lease is not taken over', async () => {
  const store = createStore()
  const [first, second] = [await startNode(store, stall), await startNode(store, echo)]
  const renewal = spyOnTimers('setInterval', 5000)
  const user = await createConversationClient('1.0', agents.addAgent(), first)
  const elsewhere = await createConversationClient('1.0', user.agent, second, { sub: user.sub })
  const id = (await user.open()).body.conversation_id
  for (let round = 0; round < 3; round++) {
    advanceClock(10)
    await renewal.fire()
    await user.read(id)
    await elsewhere.read(id)
  }
  expect([first.turns.length, second.turns.length]).toEqual([1, 0])
  await user.postAction(id, 'close')
})

test('a message that was running during two crashes gets the failure notice and no retry', async () => {
  const store = createStore()
  const nodes = [await startNode(store, stall), await startNode(store, stall), await startNode(store, echo)]
  const agent = agents.addAgent()
  const users = await Promise.all(
    nodes.map((node) => createConversationClient('1.0', agent, node, { sub: 'one-user' })),
  )
  const id = (await users[0].open()).body.conversation_id
  for (const n of [0, 1]) {
    await waitUntil(() => expect(nodes[n].turns).toHaveLength(1))
    nodes[n].isDisconnected = true
    advanceClock(15)
    await users[n + 1].read(id)
  }
  expect(getTexts(await users[2].readWhenIdle(id))).toEqual(['Hello', expect.stringMatching(/^Sorry/)])
  expect([nodes[2].turns, await nodes[2].events('conversation.failed')]).toMatchObject([[], [{ reason: 'crashed' }]])
  for (const node of nodes.slice(0, 2)) {
    node.isDisconnected = false
    await node.turns[0].say('Too late').catch(() => {})
  }
})

test('site.close() ends streams, and immediately releases an unfinished turn to the next process', async () => {
  const store = createStore()
  // A short lease shortens the grace period. The clock is stopped, so the lease never expires.
  advanceClock(0)
  const [first, second] = [await startNode(store, stall, { leaseMs: 60 }), await startNode(store, echo)]
  const user = await createConversationClient('1.0', agents.addAgent(), first)
  const id = (await user.open()).body.conversation_id
  const stream = await user.stream(id)
  await first.site.close()
  await stream.ended
  expect(first.turns[0].signal.aborted).toBe(true)
  const elsewhere = await createConversationClient('1.0', user.agent, second, { sub: user.sub })
  await elsewhere.read(id)
  expect(second.turns).toMatchObject([{ attempt: 2 }])
  expect(getTexts(await elsewhere.readWhenIdle(id))).toEqual(['Hello', 'You said: Hello'])
})

test('the sweep expires a handoff that has no reader', async () => {
  const sweep = spyOnTimers('setInterval', 5000)
  const node = await startNode(createStore(), echo)
  const user = await createConversationClient('1.0', agents.addAgent(), node)
  const id = (await user.open({ context: { locale: 'en' } })).body.conversation_id
  await user.postAction(id, 'handoff')
  expect(await node.desk.waiting()).toHaveLength(1)
  advanceClock(300)
  await sweep.fire()
  await waitUntil(async () => expect(await node.desk.waiting()).toEqual([]))
})

test('while the store is down a message gets 503, and its retry is accepted once', async () => {
  const node = await startNode(createStore(), echo)
  const user = await createConversationClient('1.0', agents.addAgent(), node)
  const { id } = await user.begin()
  const body = user.createBody('Again')
  node.isDisconnected = true
  expect(formatError(await user.post(`/${id}/messages`, body))).toBe('503 temporarily_unavailable')
  node.isDisconnected = false
  await user.post(`/${id}/messages`, body)
  expect(getTexts(await user.readWhenIdle(id)).slice(2)).toEqual(['Again', 'You said: Again'])
})

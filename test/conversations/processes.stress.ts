import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hasPostgres, startPgBouncer, startPostgres } from '../support/postgres.ts'
import { hasRedis, startRedis } from '../support/redis.ts'
import { kill } from '../support/stores.ts'
import { createStoreDirectory } from '../support/two-processes.ts'
import { waitUntil } from '../support/wait.ts'
import { startAgentHost } from '../support/wire-agent.ts'
import { startProcess } from './processes.ts'
import { createConversationClient, getTexts } from './support.ts'

const stores = [
  { name: 'LMDB', start: createStoreDirectory },
  ...(hasRedis ? [{ name: 'Redis', start: startRedis }] : []),
  ...(hasPostgres
    ? [
        { name: 'PostgreSQL', start: startPostgres },
        { name: 'PgBouncer', start: startPgBouncer },
      ]
    : []),
]

describe.each(stores)('an Express and a Koa process, with compression, on $name', ({ start }) => {
  let store
  let agents
  let agent
  let servers = []
  beforeAll(async () => {
    store = await start()
    agents = await startAgentHost()
    agent = agents.addAgent()
    servers = await Promise.all(['express', 'koa'].map((family) => startProcess(family, store)))
  })
  afterAll(async () => {
    await Promise.all(servers.map(({ child }) => kill(child)))
    await Promise.all([agents.close(), store.stop()])
  })

  /** One user, as seen at each process. */
  async function createClientPair(version) {
    const desk = { get: (id) => servers[1].sendCommand('get', id) }
    const first = await createConversationClient(version, agent, servers[0], { desk })
    return [first, await createConversationClient(version, agent, servers[1], { desk, sub: first.sub })]
  }

  test.for([
    ['0.1', 0, 1],
    ['1.0', 1, 0],
  ])('in %s, what is posted to one reaches a stream and a long poll on the other', async ([version, here, there]) => {
    const users = await createClientPair(version)
    const { id, cursor } = await users[here].begin()
    const stream = await users[there].stream(id, { headers: { 'accept-encoding': 'gzip' } })
    const polling = users[there].read(id, `?cursor=${cursor}&wait=600`)
    await stream.waitForText('Re: Hello')
    await users[here].send(id, 'Slowly')
    expect(getTexts((await polling).body)).toEqual(['Slowly'])
    const [{ text: writer }] = await waitUntil(() => {
      expect(stream.named('text-delta')).toHaveLength(1)
      return stream.named('text-delta')
    })
    await servers[writer === 'express ' ? 0 : 1].sendCommand('release')
    await stream.waitForText(`${writer}at last`)
  })

  test('V1-CONV-9 V1-CONV-11 messages sent to both at once are each logged and processed once, in order', async () => {
    const users = await createClientPair('1.0')
    const { id } = await users[0].begin()
    const bodies = Array.from({ length: 8 }, (_, n) => users[0].createBody(`Message ${n}`))
    const responses = await Promise.all(
      bodies.flatMap((body) => users.map((user) => user.post(`/${id}/messages`, body))),
    )
    expect(responses.map(({ status }) => status)).toEqual(Array(16).fill(202))
    const loggedTexts = getTexts(await users[1].readWhenIdle(id)).slice(2)
    const userTexts = loggedTexts.filter((text) => text.startsWith('Message'))
    expect(userTexts.toSorted()).toEqual(bodies.map(({ message }) => message.text))
    expect(loggedTexts.filter((text) => !userTexts.includes(text))).toEqual(userTexts.map((text) => `Re: ${text}`))
  })

  test('staff on one process are notified of a handoff on the other, and their replies reach it', async () => {
    const [user] = await createClientPair('1.0')
    const { id } = await user.begin()
    const stream = await user.stream(id)
    await user.postAction(id, 'handoff')
    await waitUntil(async () => expect(await servers[1].sendCommand('watched')).toContain(id))
    await servers[1].sendCommand('join', id, { id: 'sam' })
    await servers[1].sendCommand('reply', id, 'Sam here')
    await stream.waitForText('Sam here')
  })

  test('V1-CONV-34 when one is killed in a turn, the other processes that message and the next', async () => {
    const users = await createClientPair('1.0')
    const { id } = await users[0].begin()
    const stream = await users[1].stream(id)
    await users[0].send(id, 'Slowly')
    await users[0].send(id, 'Next')
    await waitUntil(() => expect(stream.named('text-delta')).toHaveLength(1))
    // The other process may have acquired the lease first.
    const [dead, alive] = stream.named('text-delta')[0].text === 'express ' ? [0, 1] : [1, 0]
    await kill(servers[dead].child)
    expect((await users[alive].read(id)).body.working).toBe(true)
    await servers[alive].sendCommand('advanceClock', 15)
    await waitUntil(async () => expect((await users[alive].read(id)).body.working).toBe(false))
    expect(getTexts((await users[alive].read(id)).body).slice(2)).toEqual(['Slowly', 'Next', 'Re: Slowly', 'Re: Next'])
  })
})

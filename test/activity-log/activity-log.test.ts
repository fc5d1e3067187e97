import { createActivityLog, createSite, memoryStore, StoreFullError } from 'poppy-kit/express'
import { fileStore } from 'poppy-kit/file-store'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { createTempDirectory } from '../support/stores.ts'
import { mountRooms, useSite } from '../support/suite.ts'

const AGENT = 'https://errand.example/client.json'

function openLog({ store = memoryStore(), agents = undefined, ...options } = {}) {
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', store, agents })
  onTestFinished(() => site.close())
  const log = createActivityLog(site, options)
  const emitCall = (fields) =>
    site.events.emit('call.allowed', {
      agentId: AGENT,
      sessionId: 's',
      method: 'GET',
      path: '/',
      status: 200,
      ...fields,
    })
  return { site, store, log, emitCall }
}

async function listAll(list, query) {
  const items = []
  let cursor
  do {
    const page = await list({ ...query, cursor })
    items.push(...page.items)
    cursor = page.cursor
  } while (cursor)
  return items
}

/** Returns a memory store, and a function that returns every record that it has now. */
function createDumpableStore() {
  const store = memoryStore()
  const keys = new Set()
  const write = (changes, priority) => {
    for (const { key } of changes) if (key) keys.add(key)
    return store.write(changes, priority)
  }
  return { store: { ...store, write }, dump: async () => [...keys, ...(await store.get([...keys]))].join('\n') }
}

test('pages list every event once, newest first, across chunks, buckets and processes', async () => {
  const first = openLog()
  const second = openLog({ store: first.store })
  const paths = Array.from({ length: 240 }, (_, index) => `/${index}`)
  for (const [index, path] of paths.entries()) {
    advanceClock(index % 40 === 0 ? 5000 : 0.25)
    ;(index % 3 ? first : second).emitCall({ path, account: index % 2 ? 'ada' : undefined })
    if (index % 50 === 0) await first.log.flush()
  }
  await second.log.flush()
  const getPaths = async (query) => (await listAll(first.log.listEvents, query)).map(({ path }) => path).reverse()
  for (const query of [{}, { agentId: AGENT, limit: 7 }, { sessionId: 's', limit: 1 }])
    expect(await getPaths(query)).toEqual(paths)
  expect(await getPaths({ account: 'ada', limit: 9 })).toEqual(paths.filter((_, index) => index % 2))
  expect(await getPaths({ account: 'ada', agentId: 'https://other.example/c' })).toEqual([])
})

test('lists each agent and Session once, by latest activity', async () => {
  const { log, emitCall } = openLog()
  emitCall({ agentId: 'https://quiet.example/c', sessionId: 'quiet', account: 'ada' })
  for (let index = 0; index < 120; index++) {
    advanceClock(61)
    emitCall({ sessionId: `s${index % 60}` })
    await log.flush()
  }
  expect((await log.listAgents()).items.map(({ agentId }) => agentId)).toEqual([AGENT, 'https://quiet.example/c'])
  const sessions = await listAll(log.listSessions, { agentId: AGENT, limit: 25 })
  expect(sessions.map(({ sessionId }) => sessionId)).toEqual(Array.from({ length: 60 }, (_, index) => `s${59 - index}`))
  emitCall({ agentId: 'https://quiet.example/c', sessionId: 'quiet' })
  expect((await log.listSessions({ account: 'ada' })).items).toMatchObject([{ sessionId: 'quiet', account: 'ada' }])
})

test('counts identical consecutive calls in one entry', async () => {
  const { log, emitCall } = openLog()
  advanceClock(0)
  for (const path of ['/a', '/a', '/a', '/b']) emitCall({ path })
  expect((await log.listEvents()).items).toMatchObject([
    { path: '/b', count: 1 },
    { path: '/a', count: 3 },
  ])
  expect((await log.getDailyActivity(1))[0].agents).toEqual([[AGENT, 4]])
})

test('site.close writes pending events, which outlive the process but not the retention', async () => {
  const directory = createTempDirectory()
  const before = openLog({ store: fileStore(directory), retentionDays: 1 })
  before.emitCall({ path: '/kept' })
  await before.site.close()
  const { log } = openLog({ store: fileStore(directory) })
  expect((await log.listEvents({ sessionId: 's' })).items).toMatchObject([{ path: '/kept', at: expect.any(Date) }])
  advanceClock(86_401)
  expect([(await log.listEvents()).items, (await log.listAgents()).items]).toEqual([[], []])
})

test('stores no token, JWT or thrown value', async () => {
  const { store, dump } = createDumpableStore()
  const { site, log, emitCall } = openLog({ store })
  emitCall({ tool: `poppy10_rt_${'x'.repeat(43)}`, path: '/eyJhbGciOiJFUzI1NiJ9.xxxxxxxx.xxxxxxxx' })
  site.events.emit('operation.stuck', { agentId: AGENT, operation: 'book', cause: { password: 'xxxxxxxx' } })
  expect((await log.listEvents()).items).toHaveLength(2)
  expect(await dump()).not.toContain('xxxxxxxx')
})

test('anonymous domains cannot take the capacity of accounts, vetted agents or staff actions', async () => {
  const vetted = 'https://partner.example/c'
  const { site, log, emitCall } = openLog({ activityBytesPerDay: 200_000, agents: { vetted: [vetted] } })
  async function sendCalls(agentId) {
    for (let index = 0; index < 100; index++) {
      emitCall({ agentId, path: `/${index}` })
      await log.flush()
    }
    return (await log.listEvents({ agentId })).items.length
  }
  const counts = []
  for (const name of ['a', 'b', 'c', 'd']) counts.push(await sendCalls(`https://${name}.example/c`))
  expect(counts[0]).toBeLessThan(40)
  expect(counts[1]).toBe(counts[0])
  expect(counts[3]).toBe(0)
  emitCall({ agentId: 'https://a.example/c', account: 'ada' })
  emitCall({ agentId: vetted })
  await site.agents.block('d.example', { author: 'Sam' })
  for (const query of [{ account: 'ada' }, { agentId: vetted }, { category: 'agent-changes' }])
    expect((await log.listEvents(query)).items).toHaveLength(1)
  const dropped = (await log.getDailyActivity(2)).reduce((sum, { droppedCount }) => sum + droppedCount, 0)
  expect(dropped).toBe(400 - counts[0] - counts[1] - counts[2])
})

test('one domain cannot fill the buffer', async () => {
  const { log, emitCall } = openLog()
  for (let index = 0; index < 20_000; index++) emitCall({ path: `/${index}` })
  emitCall({ agentId: 'https://other.example/c' })
  expect((await log.listEvents({ agentId: 'https://other.example/c' })).items).toHaveLength(1)
})

test("exports and erases one account, including every process's pending and late events", async () => {
  const { store, dump } = createDumpableStore()
  const [first, second] = [openLog({ store }), openLog({ store })]
  const emitAdaCall = ({ emitCall }, path) => emitCall({ account: 'ada-lovelace', sessionId: 'a', path })
  emitAdaCall(first, '/private/stored')
  first.emitCall({ account: 'bob', sessionId: 'b' })
  await first.log.flush()
  emitAdaCall(first, '/private/pending')
  expect(await first.log.exportAccount('ada-lovelace')).toMatchObject([
    { path: '/private/pending' },
    { path: '/private/stored' },
  ])
  emitAdaCall(second, '/private/elsewhere')
  await first.log.eraseAccount('ada-lovelace')
  emitAdaCall(first, '/private/late')
  await Promise.all([first.log.flush(), second.log.flush()])
  expect(await dump()).not.toMatch(/ada-lovelace|\/private/)
  expect((await first.log.listSessions()).items).toMatchObject([{ account: 'bob' }])
  expect(await first.log.exportAccount('bob')).toHaveLength(1)
})

test('a batch that was read before an erasure is not written after it', async () => {
  const store = memoryStore()
  const eraser = openLog({ store })
  const write = vi.fn(store.write).mockImplementationOnce(async (changes) => {
    await eraser.log.eraseAccount('ada')
    return store.write(changes)
  })
  const { log, emitCall } = openLog({ store: { ...store, write } })
  emitCall({ account: 'ada' })
  expect(await log.exportAccount('ada')).toEqual([])
})

test('rejects invalid queries, and a second log', async () => {
  const { site, log } = openLog()
  for (const query of [{ limit: 101 }, { cursor: '?' }, { account: '' }, { agent: AGENT }])
    await expect(log.listEvents(query)).rejects.toMatchObject({ code: 'invalid_option' })
  await expect(log.eraseAccount(undefined)).rejects.toMatchObject({ code: 'invalid_option' })
  expect(() => createActivityLog(site)).toThrow(/twice/)
})

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  test('a request succeeds while the log cannot be written, and the loss is counted', async () => {
    const store = memoryStore()
    let isFull = true
    const write = async (changes, priority) => {
      if (isFull && changes.some(({ key }) => key?.includes('activity'))) throw new StoreFullError()
      return store.write(changes, priority)
    }
    const testSite = await suite.another({ store: { ...store, write } }, mountRooms)
    const log = createActivityLog(testSite.site)
    const user = suite.v1(testSite)
    await user.call('/rooms')
    await log.flush()
    expect((await user.call('/rooms')).status).toBe(200)
    isFull = false
    expect((await log.listAgents()).items).toMatchObject([{ agentId: user.agent.id, agentName: 'Errand' }])
    expect((await log.getDailyActivity(1))[0].droppedCount).toBeGreaterThan(0)
  })
})

import { readFileSync } from 'node:fs'
import { createSite, memoryStore } from 'poppy-kit/express'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { isLocalRequest } from '../../packages/core/src/site/proxy-headers.ts'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'

afterEach(() => void vi.unstubAllEnvs())

function createRooms(options?) {
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', ...options })
  onTestFinished(() => site.close())
  return site
}

test('a warning is raised once per site and code, as one line, and reaches a listener that is added next', async () => {
  const emitWarning = vi.spyOn(process, 'emitWarning').mockReturnValue()
  onTestFinished(() => emitWarning.mockRestore())
  const site = createRooms()
  for (const message of ['first\n\u001b[2J', 'second']) site.warn('no_session', message)
  const event = await new Promise((resolve) => site.on('config.warning', resolve))
  const expected = { code: 'no_session', message: 'first  [2J' }
  expect([event, ...site.warnings]).toMatchObject([expected, expected])
  expect(emitWarning.mock.calls).toEqual([[expected.message, { code: 'POPPY_NO_SESSION' }]])
  expect(createRooms().warnings).toEqual([])
})

test('a loopback origin is development, unless NODE_ENV is production', () => {
  const origin = 'http://localhost:3000'
  expect([createRooms({ origin }).isDevelopment, createRooms().isDevelopment]).toEqual([true, false])
  expect(() => createRooms({ origin, development: false })).toThrow(/loopback_origin/)
  vi.stubEnv('NODE_ENV', 'production')
  expect(() => createRooms({ origin })).toThrow(/"http:\/\/localhost:3000".*loopback_origin/)
  expect(createRooms({ origin, development: true })).toMatchObject({ isDevelopment: true, warnings: [] })
  expect(createRooms({ development: true }).warnings).toMatchObject([{ code: 'development_public_origin' }])
})

test.each([
  ['::ffff:127.0.0.1', { host: 'localhost:3000' }, true],
  ['::1', { ':authority': '[::1]:3000' }, true],
  ['203.0.113.7', { host: 'localhost:3000' }, false],
  ['127.0.0.1', { host: 'rooms.example' }, false],
  ['127.0.0.1', { host: 'localhost', forwarded: 'for=203.0.113.7' }, false],
  ['127.0.0.1', {}, false],
])('a request from %s with the headers %j is local: %s', (remoteAddress, headers, expected) => {
  expect(isLocalRequest({ request: { socket: { remoteAddress } }, headers })).toBe(expected)
})

test('outside development, block and revokeAgent need a named store', async () => {
  const clientId = 'https://agent.example/client.json'
  for (const control of [(site) => site.agents.block(clientId), (site) => site.revokeAgent(clientId)]) {
    await expect(control(createRooms())).rejects.toMatchObject({ code: 'store_required' })
    for (const site of [createRooms({ store: memoryStore() }), createRooms({ origin: 'http://localhost' })]) {
      await control(site)
      expect((await site.agents.list()).block).toHaveLength(1)
    }
  }
})

test('20,000 concurrent blocks are applied in at most two writes', async () => {
  const store = memoryStore()
  const write = vi.spyOn(store, 'write')
  const site = createRooms({ store, limits: { storeTimeoutMs: 60_000 } })
  const domains = Array.from({ length: 20_000 }, (_, index) => `agent-${index}.example`)
  await Promise.all(domains.map(site.agents.block))
  expect((await site.agents.list()).block).toEqual(domains)
  expect(write.mock.calls.length).toBeLessThanOrEqual(2)
})

test('the first start with a new issuer names the previous one, from a stored record', async () => {
  const store = memoryStore()
  await store.write([JSON.parse(readFileSync('test/integration/formats/issuers/entry.json', 'utf8'))])
  async function getStartWarnings(options?) {
    const site = createRooms({ store, ...options })
    await site.ready()
    return site.warnings
  }
  expect(await getStartWarnings()).toEqual([])
  expect(await getStartWarnings({ name: 'Flights', origin: 'https://flights.example' })).toEqual([])
  expect(await getStartWarnings({ origin: 'https://new.example', issuer: 'https://rooms.example' })).toEqual([])
  expect(await getStartWarnings({ origin: 'https://new.example' })).toMatchObject([
    { code: 'issuer_changed', message: expect.stringContaining('under https://rooms.example') },
  ])
  expect(await getStartWarnings({ origin: 'https://new.example' })).toEqual([])
})

describe.each(hosts)('a site with a loopback origin on $name', (host) => {
  const suite = useSite(host)
  const headers = { 'x-forwarded-for': '203.0.113.7' }
  const getCodes = (testSite) => testSite.site.warnings.map(({ code }) => code)

  test('fetches no loopback agent for a forwarded request', async () => {
    const testSite = await suite.another({})
    expect((await suite.v1(testSite).call('/rooms', { headers })).status).toBe(400)
    expect(await testSite.events('agent.unavailable')).toMatchObject([{ reason: 'private_address' }])
    expect(getCodes(testSite)).toContain('loopback_origin_exposed')
  })

  test.each([true, false])(
    'with development: true, fetches it, and warns unless proxy trust is on: %s',
    async (trust) => {
      const testSite = await suite.another({ development: true }, ({ app, site, kit, echo }) => {
        if (host.family === 'koa') app.native.proxy = trust
        else app.native.set('trust proxy', trust)
        app.route('GET', '/rooms', kit.verifier(site), echo)
      })
      expect((await suite.v1(testSite).call('/rooms', { headers })).status).toBe(200)
      expect(getCodes(testSite)).toEqual(trust ? [] : ['proxy_not_trusted'])
    },
  )
})

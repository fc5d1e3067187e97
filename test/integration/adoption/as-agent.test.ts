import { asAgent } from 'poppy-kit/testing'
import request from 'supertest'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { SCOPES } from '../../support/site.ts'

/** An application as in an adopter's tests: it has its production origin and no listening server. */
function build(host, options = {}, { nonces = false, browsers = true } = {}) {
  const { kit } = host
  const site = kit.createSite({
    name: 'Rooms',
    origin: 'https://rooms.example',
    scopes: SCOPES,
    store: kit.memoryStore(),
    actAs: (request, account) => Object.assign(request, { user: account }),
    ...options,
  })
  onTestFinished(() => site.close())
  const app = host.createApp()
  const echo = (request) => {
    const caller = host.getCaller(request)
    return { ...caller, scopes: [...caller.scopes], user: request.user ?? null }
  }
  app.use(kit.tokenEndpoint(site, { nonces }), kit.verifier(site), ...host.bodyParsers())
  if (browsers) app.use(kit.browserSession(site, { trust: [], loginCookies: [] }))
  app.route('GET', '/rooms/:id', echo)
  app.route('ALL', '/bookings', kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' }), echo)
  app.route('ALL', '/password', kit.peopleOnly(site), echo)
  return { site, app, server: () => app.listener() }
}

const READER = { account: 42, scopes: ['poppy:read'] }
const variants = ['0.1', '1.0'].flatMap((version) => [false, true].map((browser) => ({ version, browser })))

describe.each(hosts)('asAgent on $name', (host) => {
  describe.each(variants)('in $version, with browser: $browser', (transportIndex) => {
    test('has the configured account and scopes until it is disconnected', async () => {
      const { site, server } = build(host)
      const [api, reader] = [request(server()), await asAgent(site, { ...READER, ...transportIndex })]
      const { body } = await api.get('/bookings').query({ page: 2 }).use(reader).expect(200)
      const channel = transportIndex.browser ? 'web' : 'api'
      expect(body).toMatchObject({ user: '42', scopes: ['poppy:read'], version: transportIndex.version, channel })
      expect(body.agent).toEqual({ id: reader.clientId, name: 'Test agent' })
      await api
        .post('/bookings')
        .send({})
        .use(reader)
        .expect(403, /insufficient_scope/)
      await api
        .get('/password')
        .use(reader)
        .expect(403, /access_denied/)
      expect(await site.connectedAgents(42)).toHaveLength(1)
      await site.disconnect(42)
      await api
        .get('/bookings')
        .use(reader)
        .expect(/invalid_token|sign_in_required/)
    })

    test('is signed out without an account, and each call creates a distinct user with a persistent Session', async () => {
      const { site, server } = build(host)
      const [api, one, other] = [
        request(server()),
        await asAgent(site, transportIndex),
        await asAgent(site, transportIndex),
      ]
      const observed = async (agent) => (await api.get('/rooms/caf%C3%A9?x=1').use(agent).expect(200)).body
      const first = await observed(one)
      expect(await observed(one)).toEqual(first)
      expect((await observed(other)).userId).not.toBe(first.userId)
      await api
        .get('/bookings')
        .use(one)
        .expect(/sign_in_required/)
    })
  })
})

describe.each(['0.1', '1.0'])('asAgent in %s', (version) => {
  const [, host] = hosts

  test('creates credentials that are verified normally: single-use, and bound to one request and site', async () => {
    const { site, server } = build(host)
    const [api, reader] = [request(server()), await asAgent(site, { ...READER, version })]
    const headers = reader.headers('get', '/bookings')
    await api.get('/bookings').set(headers).expect(200)
    const rejected = /invalid_dpop_proof|invalid_session|invalid_token/
    await api.get('/bookings').set(headers).expect(rejected)
    await api.get('/rooms/1').set(reader.headers('GET', '/bookings')).expect(rejected)
  })

  test('supports a site with nonces, a stripped prefix, an issuer path and an allow list', async () => {
    const options = { proxyPrefix: '/svc', issuer: 'https://rooms.example/agents', agents: { allow: [] } }
    const { site, server } = build(host, options, { nonces: true })
    const api = request.agent(server()).use(await asAgent(site, { ...READER, version }))
    await api.get('/bookings').expect(200)
    await api.get('/bookings').expect(200)
  })

  test('distinguishes agents by name, so that one can be blocked', async () => {
    const { site, server } = build(host)
    const [good, bad] = await Promise.all(['Good', 'Bad'].map((name) => asAgent(site, { ...READER, version, name })))
    await site.agents.block(bad.clientId)
    const api = request(server())
    await api.get('/bookings').use(good).expect(200)
    await api.get('/bookings').use(bad).expect(/block/)
  })

  test('declares extensions, without which an operation is rejected', async () => {
    const { site, app, server } = build(host)
    const propose = async () => ({ summary: 'Book the Loft', terms: {} })
    const book = host.kit.defineOperation(site, { name: 'book', scope: 'poppy:write', propose, perform: propose })
    app.use(host.kit.operations(site))
    app.route('POST', '/book', host.kit.requireApproval(book, { input: () => ({}) }), () => 'people')
    const api = request(server())
    const requestOperation = async (extensions?) =>
      api.post('/book').use(await asAgent(site, { account: 1, scopes: ['poppy:write'], version, extensions }))
    expect((await requestOperation()).body.error).toBe('extension_required')
    expect((await requestOperation({ operations: version === '0.1' ? '1' : '3' })).text).toContain('Book the Loft')
  })
})

test.each([
  [{ account: 1 }, 'invalid_option'],
  [{ scopes: ['poppy:read'] }, 'invalid_option'],
  [{ account: 1, scopes: ['admin'] }, 'unknown_scope'],
  [{ version: '0.1' }, 'invalid_option'],
  [{ browser: true }, 'missing_step'],
])('asAgent(site, %j) is the error %s', async (options, code) => {
  const { site } = build(hosts[1], { versions: ['1.0'] }, { browsers: false })
  await expect(asAgent(site, options)).rejects.toMatchObject({ code })
})

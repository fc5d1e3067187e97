import { randomUUID } from 'node:crypto'
import { memoryStore } from 'poppy-kit/express'
import { asAgent } from 'poppy-kit/testing'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createDirectRequest, getRedirectParams } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { createKey, now } from '../../support/jws.ts'
import { advanceClock, send, startSite } from '../../support/site.ts'
import { matchError } from '../../support/suite.ts'
import { createDpopProof, createUserV1, startAgentHost } from '../../support/wire-agent.ts'
import { createBrowser } from './browser.ts'
import { CLIENT_SECRET, startOpenidServer } from './openid-server.ts'

let agents

beforeAll(async () => {
  agents = await startAgentHost()
})
afterAll(() => agents.close())

/** An API whose own authentication accepts any valid token, in a header or parameter, with full account access. */
function startApi(host, options, accountOf, parsesLate = false) {
  const appAuthentication = host.middleware(async (request) => {
    const token = request.headers.authorization?.split(' ')[1] ?? request.query.access_token
    request.user = await accountOf(token ?? host.getBody(request)?.access_token)
    return request.user ? undefined : 401
  })
  const mount = ({ app, site, kit, echo }) => {
    const middlewares = [kit.discovery(site), kit.externalIssuer(site, options)]
    app.use(...(parsesLate ? [...middlewares, ...host.bodyParsers()] : [...host.bodyParsers(), ...middlewares]))
    const guard = kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' }, { otherwise: appAuthentication })
    app.route('ALL', '/bookings', guard, echo)
    app.route('ALL', '/unguarded', appAuthentication, echo)
    app.route('ALL', '/rooms', echo)
  }
  return startSite(host, mount, { versions: ['1.0'] })
}

describe.each(hosts)('externalIssuer with oidc-provider on $name', (host) => {
  let openid
  let testSite
  let agent
  let otherAgent
  const grants = new Map()
  const getClientCredentials = (client_id) => ({ client_id, client_secret: CLIENT_SECRET })

  async function introspect(token) {
    const { body } = await send(`${openid.issuer}/token/introspection`, {
      form: { ...getClientCredentials('api'), token },
    })
    return body.active && body.aud === testSite.url ? body : undefined
  }

  beforeAll(async () => {
    openid = await startOpenidServer()
    agent = agents.addAgent()
    otherAgent = agents.addAgent()
    const options = {
      issuer: openid.issuer,
      async verifyToken(token) {
        const claims = await introspect(token)
        return claims?.client_id === 'app' ? 'own' : claims
      },
      revoke: (account) => openid.provider.RefreshToken.revokeByGrantId(grants.get(account)),
    }
    testSite = await startApi(host, options, async (token) => (await introspect(token))?.sub)
    const shared = { redirect_uris: [agent.redirectUri], grant_types: ['authorization_code', 'refresh_token'] }
    const withSecret = { ...shared, token_endpoint_auth_method: 'client_secret_post' }
    openid.configure({
      clients: [
        { ...shared, client_id: agent.id, jwks: agent.jwks, token_endpoint_auth_method: 'private_key_jwt' },
        { ...withSecret, client_id: 'app' },
        { ...withSecret, client_id: 'api' },
      ],
      issueRefreshToken: () => true,
      discovery: { protected_resources: [testSite.url] },
      features: {
        introspection: { enabled: true, allowedPolicy: () => true },
        revocation: { enabled: true, allowedPolicy: () => true },
        resourceIndicators: {
          defaultResource: () => testSite.url,
          useGrantedResource: () => true,
          getResourceServerInfo: () => ({ scope: 'read write', audience: testSite.url }),
        },
      },
    })
    openid.provider.on('grant.saved', ({ accountId, jti }) => grants.set(accountId, jti))
  })
  afterAll(() => Promise.all([testSite.close(), openid.close()]))

  /** Signs in at the external issuer, as the agent or as the site's own app. */
  async function signIn(username, { dpop = false, own = false } = {}) {
    const user = createUserV1(agent, testSite)
    const request = createDirectRequest(user, testSite, { scope: 'read', ...(own && { client_id: 'app' }) })
    const browser = createBrowser()
    const login = await browser.visit(`${openid.issuer}/auth?${new URLSearchParams(request.params)}`)
    const { code } = getRedirectParams(await browser.submit(login, { username }, { stopAt: '/back?' }))
    const post = (path, form, headers?) =>
      send(openid.issuer + path, {
        form: { ...(own ? getClientCredentials('app') : agent.clientAuth(openid.issuer)), ...form },
        headers,
      })
    user.token = async (form) => {
      const response = await post('/token', form, {
        dpop: dpop ? createDpopProof(user.dpopKey, 'POST', `${openid.issuer}/token`) : undefined,
      })
      if (response.status === 200) user.tokens = response.body
      return response
    }
    expect((await request.redeem(code)).body).toHaveProperty('access_token')
    return Object.assign(user, { post })
  }

  test('V1-META-2 V1-META-5 discovery names that server, with the scopes of the site', async () => {
    const read = async (name) => (await send(`${testSite.url}/.well-known/${name}`)).body
    expect((await read('poppy.json')).auth).toMatchObject({
      issuer: openid.issuer,
      scopes: { read: 'See your bookings' },
    })
    expect(await read('oauth-protected-resource')).toMatchObject({
      authorization_servers: [openid.issuer],
      scopes_supported: ['read', 'write', 'invoices'],
    })
  })

  test("an agent has its token's account and scopes behind a guard, and no account anywhere else", async () => {
    const user = await signIn('ada')
    const caller = { agent: { id: agent.id }, account: 'ada', scopes: ['poppy:read'] }
    expect((await user.call('/bookings')).body).toMatchObject({ user: 'ada', caller })
    expect(await user.call('/bookings', { json: {} })).toMatchObject(matchError(403, 'insufficient_scope'))
    expect(await user.call('/unguarded')).toMatchObject({ status: 401, body: { from: 'site' } })
    expect(await user.call('/bookings', { token: null })).toMatchObject(matchError(401, 'sign_in_required'))
    expect(await testSite.site.connectedAgents('ada')).toMatchObject([{ agent: { id: agent.id } }])
  })

  test("V1-SESSION-5 an agent's token is not accepted as a user's token, in any part of the request", async () => {
    const user = await signIn('bea')
    const { access_token } = user.tokens
    const url = `${testSite.url}/unguarded`
    for (const attempt of [
      () => send(url, { headers: { authorization: `Bearer ${access_token}` } }),
      () => send(url, { headers: { authorization: `Token ${access_token}` } }),
      () => send(`${url}?access%5Ftoken=${access_token}`),
      () => send(`${url}?access_token[]=${access_token}`),
      () => send(url, { form: { access_token } }),
      () => user.call(`/unguarded?access_token=${access_token}`, { token: null }),
    ]) {
      expect(await attempt(), String(attempt)).toMatchObject(matchError(400, 'invalid_session', /Poppy-Session/))
    }
    const padded = await send(url, { headers: { authorization: `Bearer ${access_token} x` } })
    expect(padded).toMatchObject(matchError(401, 'invalid_token'))
  })

  test("the site's own app is unaffected, and a request without a token causes no introspection call", async () => {
    const app = await signIn('cai', { own: true })
    const headers = { authorization: `Bearer ${app.tokens.access_token}` }
    expect((await send(`${testSite.url}/bookings`, { json: {}, headers })).body).toEqual({ caller: null, user: 'cai' })
    expect(await app.call('/bookings')).toMatchObject(matchError(400, 'invalid_session', /other than/))
    const calls = openid.paths.length
    expect((await send(`${testSite.url}/rooms?page=2`)).status).toBe(200)
    expect(openid.paths).toHaveLength(calls)
  })

  test("V1-VERIFY-9 another agent's token, a refresh token and an unknown token are rejected", async () => {
    const user = await signIn('dan')
    const stolen = { token: user.tokens.access_token, scheme: 'Bearer' }
    expect(await createUserV1(otherAgent, testSite).call('/bookings', stolen)).toMatchObject(
      matchError(400, 'invalid_session'),
    )
    for (const token of [user.tokens.refresh_token, 'unknown']) {
      expect(await user.call('/bookings', { token })).toMatchObject(matchError(401, 'invalid_token'))
    }
  })

  test('V1-DPOP-2 a DPoP-bound token requires a proof signed by its key', async () => {
    const user = await signIn('eva', { dpop: true })
    expect([user.tokens.token_type, (await user.call('/bookings')).body.user]).toEqual(['DPoP', 'eva'])
    expect(await user.call('/bookings', { scheme: 'Bearer' })).toMatchObject(matchError(401, 'invalid_token'))
    user.dpopKey = createKey()
    expect((await user.call('/bookings')).status).toBe(401)
  })

  test('a revocation at the server takes effect on the next request', async () => {
    const user = await signIn('fay')
    expect((await user.call('/bookings')).status).toBe(200)
    await user.post('/token/revocation', { token: user.tokens.refresh_token })
    expect(await user.call('/bookings')).toMatchObject(matchError(401, 'invalid_token'))
  })

  test('V1-REVOKE-3 disconnect revokes used access tokens, unused access tokens and refresh tokens', async () => {
    const gus = randomUUID()
    const user = await signIn(gus)
    const observed = user.tokens.access_token
    expect((await user.call('/bookings')).status).toBe(200)
    expect((await user.refresh()).status).toBe(200)
    await testSite.site.disconnect(gus, agent.id)
    for (const token of [observed, user.tokens.access_token]) {
      expect(await user.call('/bookings', { token })).toMatchObject(matchError(401, 'invalid_token', /revoked/))
    }
    expect((await user.refresh()).body.error).toBe('invalid_grant')
    expect(await testSite.site.connectedAgents(gus)).toEqual([])
    advanceClock(2)
    expect((await (await signIn(gus)).call('/bookings')).body.user).toBe(gus)
  })
})

describe('externalIssuer, by the result of verifyToken', () => {
  const [, host] = hosts
  const issuer = 'https://id.rooms.example/'

  async function start(changes = {}, extra = {}) {
    const agent = agents.addAgent()
    const verdict = { client_id: agent.id, sub: 42, scope: 'read unknown', iat: now(), exp: now() + 60, ...changes }
    const testSite = await startApi(
      host,
      { issuer, verifyToken: () => verdict, revoke() {}, ...extra },
      () => undefined,
    )
    onTestFinished(testSite.close)
    const user = createUserV1(agent, testSite)
    return { testSite, verdict, agent, call: (token = 'one') => user.call('/bookings', { token, scheme: 'Bearer' }) }
  }

  test.each([
    [{ active: false }, /unknown/],
    [{ exp: 1 }, /expired/],
    [{ sub: undefined }, /no account/],
    [{ cnf: { 'x5t#S256': 'abc' } }, /other than DPoP/],
  ])('rejects a token with %j', async (changes, description) => {
    expect(await (await start(changes)).call()).toMatchObject(matchError(401, 'invalid_token', description))
  })

  test("a login that earlier middleware derived from an agent's token is removed on an unguarded route", async () => {
    const agent = agents.addAgent()
    const verifyToken = () => ({ client_id: agent.id, sub: 'ada', iat: now(), exp: now() + 60 })
    const mount = ({ app, site, kit, echo }) => {
      const trusting = host.middleware((request) => void Object.assign(request, { user: 'ada' }))
      app.route('GET', '/rooms', trusting, kit.externalIssuer(site, { issuer, verifyToken, revoke() {} }), echo)
    }
    const testSite = await startSite(host, mount, { versions: ['1.0'] })
    onTestFinished(testSite.close)
    const response = await createUserV1(agent, testSite).call('/rooms', { token: 'one', scheme: 'Bearer' })
    expect(response).toMatchObject({ status: 200, body: { user: null } })
  })

  test('concurrent requests with a new token all succeed, and create one grant', async () => {
    const { testSite, call } = await start()
    const responses = await Promise.all([1, 2, 3, 4, 5].map(() => call()))
    expect(responses.map(({ body }) => body.user)).toEqual(Array(5).fill('42'))
    expect(await testSite.site.grants.listByAccount('42')).toHaveLength(1)
  })

  test('a removed scope, a banned account and a blocked agent each take effect immediately', async () => {
    const { testSite, verdict, agent, call } = await start()
    expect((await call()).status).toBe(200)
    verdict.scope = 'write'
    expect(await call()).toMatchObject(matchError(403, 'insufficient_scope'))
    verdict.scope = 'read'
    testSite.banned.add('42')
    expect(await call()).toMatchObject(matchError(401, 'invalid_token'))
    testSite.banned.clear()
    await testSite.site.revokeAgent(agent.id)
    expect(await call('another')).toMatchObject(matchError(400, 'invalid_session'))
  })

  test.each(hosts)('a token in a body that is parsed later authenticates nothing, on $name', async (apiHost) => {
    const testSite = await startApi(apiHost, { issuer, verifyToken() {}, revoke() {} }, (token) => token && 'ada', true)
    onTestFinished(testSite.close)
    for (const init of [{ form: { access_token: 'one' } }, { json: { access_token: 'one' } }]) {
      expect((await send(`${testSite.url}/unguarded`, init)).status).toBeGreaterThanOrEqual(400)
    }
    expect(testSite.errors).toMatchObject([{ code: 'body_parsed_late' }, { code: 'body_parsed_late' }])
    expect((await send(`${testSite.url}/rooms`, { json: { room: 'Loft' } })).status).toBe(200)
  })

  test('disconnect invalidates the tokens issued so far, and throws, when revoke fails', async () => {
    const { testSite, call } = await start({}, { revoke: () => Promise.reject(new Error('down')) })
    await call()
    await expect(testSite.site.disconnect(42)).rejects.toThrow('down')
    for (const token of ['one', 'unseen']) expect(await call(token)).toMatchObject(matchError(401, 'invalid_token'))
    expect(await testSite.site.grants.listByAccount('42')).toEqual([])
  })

  test("a malformed result or an exception denies access and reaches the site's error handler", async () => {
    const malformed = await start({ iat: undefined })
    const throwing = await start({}, { verifyToken: () => Promise.reject(new Error('down')) })
    for (const { call } of [malformed, throwing]) expect((await call()).status).toBe(500)
    expect(malformed.testSite.errors).toMatchObject([{ code: 'invalid_token_verdict' }])
    expect(throwing.testSite.errors).toMatchObject([{ message: 'down' }])
  })

  test('asAgent needs no token from the server', async () => {
    const { testSite } = await start({ active: false })
    const reader = await asAgent(testSite.site, { account: 7, scopes: ['poppy:read'] })
    expect((await send(`${testSite.url}/bookings`, { headers: reader.headers('GET', '/bookings') })).body.user).toBe(
      '7',
    )
  })

  test.each(
    [
      ['external_issuer_version', { versions: undefined }],
      ['store_required', { store: undefined }],
      ['revoke_required', {}, { revoke: undefined }],
      ['invalid_url', {}, { issuer: 'http://id.rooms.example' }],
      ['external_issuer_conflict', {}, {}, (kit, site) => kit.tokenEndpoint(site)],
      ['external_issuer_conflict', {}, {}, (kit, site) => kit.browserSession(site, { loginCookies: [] })],
      ['external_issuer_conflict', {}, {}, (kit, site) => kit.mcp(site, { description: 'Rooms' })],
    ].map(([code, options, overrides, mount]) => ({ code, options, overrides, mount })),
  )('fails at start with $code', async ({ code, options, overrides, mount }) => {
    const { kit } = host
    const site = kit.createSite({
      name: 'Rooms',
      origin: 'https://rooms.example',
      versions: ['1.0'],
      store: memoryStore(),
      ...options,
    })
    onTestFinished(() => site.close())
    const initializeSite = async () => {
      kit.externalIssuer(site, { issuer, verifyToken() {}, revoke() {}, ...overrides })
      mount?.(kit, site)
      await site.ready()
    }
    await expect(initializeSite()).rejects.toMatchObject({ code })
  })
})

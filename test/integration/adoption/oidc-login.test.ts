import { memoryStore, oidcLogin } from 'poppy-kit/express'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createDirectRequest, getRedirectParams } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { hash } from '../../support/jws.ts'
import { advanceClock, send, startSite } from '../../support/site.ts'
import { createUserV1, startAgentHost, versions } from '../../support/wire-agent.ts'
import { createBrowser } from './browser.ts'
import { CLIENT_SECRET, startOpenidServer } from './openid-server.ts'

const CALLBACK = '/poppy/login/callback'
const ADA = { username: 'ada' }
let agents
let openid
const callbacks = new Set()

beforeAll(async () => {
  agents = await startAgentHost()
  openid = await startOpenidServer('/realms/rooms')
  const client = (client_id, token_endpoint_auth_method) => ({
    client_id,
    token_endpoint_auth_method,
    redirect_uris: [openid.issuer],
  })
  openid.configure({ clients: [client('kit', 'client_secret_post'), client('basic', 'client_secret_basic')] })
  // Each test's site has a port of its own.
  openid.provider.Client.prototype.redirectUriAllowed = (uri) => callbacks.has(uri)
})
afterAll(() => Promise.all([agents.close(), openid.close()]))

/** Starts a site without its own login. `options` maps the server's issuer to the options of `oidcLogin`. */
async function start({ host = hosts[1], options = (_issuer) => ({}), site: extra = {} } = {}) {
  Object.assign(openid, { intercept: undefined, paths: [] })
  const { issuer } = openid
  const login = host.kit.oidcLogin({ issuer, clientId: 'kit', clientSecret: CLIENT_SECRET, ...options(issuer) })
  const testSite = await startSite(
    host,
    ({ app, site, kit, echo }) => {
      app.use(kit.tokenEndpoint(site), kit.signIn(site, { login }))
      app.route(
        'GET',
        '/bookings',
        kit.requireScope(site, 'poppy:read', { otherwise: host.middleware(() => 401) }),
        echo,
      )
    },
    { currentAccount: undefined, ...extra },
  )
  callbacks.add(testSite.url + CALLBACK)
  onTestFinished(testSite.close)
  const browser = createBrowser(testSite.url)
  /** Opens the connected-agents page and logs in at the server. */
  const logIn = async (init?, fields = ADA) => browser.submit(await browser.visit('/poppy/agents'), fields, init)
  /** Returns the callback URL of a login without opening it. */
  const callback = async () => (await logIn({ stopAt: CALLBACK })).location
  return { testSite, browser, logIn, callback }
}

async function signInAs({ testSite, browser }, user = createUserV1(agents.addAgent(), testSite)) {
  const request = createDirectRequest(user, testSite, { scope: 'poppy:read' })
  const consent = await browser.submit(await browser.visit(request.url), ADA)
  await request.redeem(
    getRedirectParams(await browser.submit(consent, { decision: 'allow' }, { stopAt: '/back?' })).code,
  )
  return { user, consent, account: (await user.call('/bookings')).body.user }
}

const failure = (status, code) => ({ status, text: expect.stringContaining(`<code>${code}</code>`) })
const createInterceptor = (path, status, body) => (req, res) =>
  req.url.startsWith(path) && res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
const getEndpoints = (issuer) => ({ authorization: `${issuer}/auth`, token: `${issuer}/token` })

describe.each(hosts)('oidcLogin on $name', (host) => {
  test.each(versions)(
    'logs the user in at the server, for consent and Disconnect, in $version',
    async ({ newUser }) => {
      const scenario = await start({ host })
      const { testSite, browser } = scenario
      const { user, consent, account } = await signInAs(scenario, newUser(agents.addAgent(), testSite))
      expect(consent.text).toContain('ada@example.com')
      expect(account).toBe('ada')
      expect((await browser.open('/bookings')).status, 'the login is not one to the site').toBe(401)
      await browser.submit(await browser.visit('/poppy/agents'))
      expect((await user.call('/bookings')).body.error).toBe('invalid_token')
      expect(testSite.errors).toEqual([])
    },
  )
})

describe('oidcLogin', () => {
  test('returns a Device sign-in to its user code after login', async () => {
    const { testSite, browser } = await start()
    const user = createUserV1(agents.addAgent(), testSite)
    const form = { ...user.agent.clientAuth(testSite.url), scope: 'read' }
    const { body } = await send(`${testSite.url}/poppy/device/code`, { form })
    const consent = await browser.submit(await browser.visit(body.verification_uri_complete), ADA)
    await browser.submit(consent, { decision: 'allow' })
    await user.token({ grant_type: 'urn:ietf:params:oauth:grant-type:device_code', device_code: body.device_code })
    expect((await user.call('/bookings')).body.user).toBe('ada')
  })

  test.each([
    ['a trailing slash on the issuer', (issuer) => ({ issuer: `${issuer}/` }), 'ada'],
    ['accountOf', () => ({ accountOf: async ({ member }) => member }), '7'],
    ['explicit endpoints', (issuer) => ({ endpoints: getEndpoints(issuer) }), 'ada'],
    ['a scope that lacks openid', () => ({ scope: 'email' }), 'ada'],
  ])('works with %s', async (_what, options, expected) => {
    const scenario = await start({ options })
    expect((await signInAs(scenario)).account).toBe(expected)
    expect(openid.paths.includes('/.well-known/openid-configuration')).toBe(!options('').endpoints)
  })

  test("sends the secret by HTTP Basic with clientAuth: 'basic'", async () => {
    const scenario = await start({ options: () => ({ clientId: 'basic', clientAuth: 'basic' }) })
    const schemes = []
    openid.intercept = (req) => void (req.url === '/token' && schemes.push(req.headers.authorization?.slice(0, 5)))
    expect((await signInAs(scenario)).account).toBe('ada')
    expect(schemes).toEqual(['Basic'])
  })

  test('supports a plain OAuth server by fetching the user from an API', async () => {
    const options = (issuer) => ({ endpoints: { ...getEndpoints(issuer), user: `${issuer}/api/user` }, scope: 'email' })
    const { testSite, browser } = await start({ options })
    const { location } = await browser.visit('/poppy/agents', { stopAt: '/auth?' })
    expect(getRedirectParams({ location })).toMatchObject({ scope: 'email', code_challenge_method: 'S256' })
    expect(getRedirectParams({ location })).not.toHaveProperty('nonce')
    let api = createInterceptor('/api/user', 200, { id: 42, name: 'Ada' })
    openid.intercept = (req, res) =>
      req.url === '/api/user' &&
      openid.provider.AccessToken.find(req.headers.authorization.slice(7)).then((token) =>
        token?.accountId === 'ada' ? api(req, res) : res.writeHead(401).end(),
      )
    expect(await signInAs({ testSite, browser })).toMatchObject({
      account: '42',
      consent: { text: expect.stringContaining('>Ada<') },
    })

    for (const [status, body] of [
      [403, { id: 1 }],
      [200, null],
    ]) {
      api = createInterceptor('/api/user', status, body)
      const other = createBrowser(testSite.url)
      expect(await other.submit(await other.visit('/poppy/agents'), ADA)).toMatchObject({ status: 503 })
    }
  })

  test('forwards extra parameters, and isolates two concurrent logins in one browser', async () => {
    const { browser } = await start({ options: () => ({ parameters: { ui_locales: 'ca' } }) })
    const begin = async (path) => (await browser.visit(path, { stopAt: '/auth?' })).location
    const [first, second] = [await begin('/poppy/agents'), await begin('/poppy/device?user_code=BCDF-GHJK')]
    expect(getRedirectParams({ location: first }).ui_locales).toBe('ca')
    for (const name of ['state', 'nonce', 'code_challenge']) {
      expect(getRedirectParams({ location: first })[name]).not.toBe(getRedirectParams({ location: second })[name])
    }
    expect((await browser.submit(await browser.visit(first), ADA)).url).toMatch(/\/poppy\/agents$/)
    expect((await browser.visit(second)).url).toMatch(/\/poppy\/device\?rejected=BCDF/)
  })

  test("a callback works once, in the browser that started the login, and never with an agent's credentials", async () => {
    const { testSite, browser, callback } = await start()
    const url = await callback()
    const otherClient = createBrowser(testSite.url)
    expect(await otherClient.open(url)).toMatchObject(failure(400, 'login_failed'))
    await otherClient.open('/poppy/agents')
    expect(await otherClient.open(url)).toMatchObject(failure(400, 'login_failed'))
    const headers = { ...createUserV1(agents.addAgent(), testSite).createAuthHeaders('GET', url) }
    expect(await browser.open(url, { headers })).toMatchObject(failure(403, 'access_denied'))
    expect(await browser.open(url)).toMatchObject({ status: 303 })
    expect(await browser.open(url)).toMatchObject(failure(400, 'login_failed'))
    expect(otherClient.jar.has('poppy_login')).toBe(false)
  })

  test('a callback with any one parameter changed creates no login', async () => {
    const { testSite, browser, callback } = await start()
    const url = await callback()
    const [id, expiry, path, mac] = new URL(url).searchParams.get('state').split('.')
    const otherTarget = Buffer.from('//elsewhere.example').toString('base64url')
    for (const [name, value] of [
      ['state', [id, expiry, otherTarget, mac].join('.')],
      ['state', [id, Number(expiry) + 1, path, mac].join('.')],
      ['state', '.'],
      ['state', ''],
      ['iss', 'https://elsewhere.example'],
      ['code', 'wrong'],
      ['code', ''],
    ]) {
      const changed = new URL(url)
      changed.searchParams.set(name, value)
      expect((await browser.open(changed)).status, `${name}=${value}`).toBe(400)
    }
    expect([browser.jar.has('poppy_login'), testSite.errors]).toEqual([false, []])
    expect((await browser.open(url)).status).toBe(303)
  })

  test('state requires the secret of its browser, and cannot redirect to another site even with it', async () => {
    const { browser, callback } = await start()
    const url = new URL(await callback())
    const [id, expiry, path] = url.searchParams.get('state').split('.')
    const buildState = (secret, encoded) => {
      const terms = [id, expiry, encoded].join('.')
      return `${terms}.${hash(JSON.stringify(['state', secret, terms])).slice(0, 22)}`
    }
    const secret = browser.jar.get('poppy_login_attempt')
    expect(buildState(secret, path)).toBe(url.searchParams.get('state'))
    for (const state of [
      buildState('guess', path),
      buildState(secret, Buffer.from('//elsewhere.example').toString('base64url')),
    ]) {
      url.searchParams.set('state', state)
      expect((await browser.open(url)).text).toContain('begun in another browser')
    }
  })

  test('the user returns to the site origin that set their cookies', async () => {
    const issuer = 'https://id.rooms.example'
    const login = oidcLogin({ issuer, clientId: 'kit', clientSecret: 'demo', endpoints: getEndpoints(issuer) })
    const testSite = await startSite(
      hosts[1],
      ({ app, site, kit }) => app.use(kit.tokenEndpoint(site), kit.signIn(site, { login })),
      (url) => ({ origin: url.replace('127.0.0.1', 'localhost'), otherOrigins: [url] }),
    )
    onTestFinished(testSite.close)
    const location = (await send(`${testSite.url}/poppy/agents`)).headers.get('location')
    expect(getRedirectParams({ location }).redirect_uri).toBe(testSite.url + CALLBACK)
  })

  test('an ID token with a different nonce creates no login', async () => {
    const { browser } = await start()
    const link = new URL((await browser.visit('/poppy/agents', { stopAt: '/auth?' })).location)
    link.searchParams.set('nonce', 'another')
    expect(await browser.submit(await browser.visit(link), ADA)).toMatchObject(failure(400, 'login_failed'))
  })

  test('shows an error to a user who cancels or has no account', async () => {
    const { logIn } = await start({ options: () => ({ accountOf: () => undefined }) })
    expect((await logIn({}, {})).text).toContain('The login ended with access_denied')
    expect(await logIn()).toMatchObject(failure(403, 'access_denied'))
  })

  test('loginSeconds limits both the attempt and the login', async () => {
    const { browser, callback } = await start({ options: () => ({ loginSeconds: 30 }) })
    const late = await callback()
    advanceClock(31)
    expect(await browser.open(late)).toMatchObject(failure(400, 'login_failed'))
    const beforeExpiry = (await browser.visit('/poppy/agents', { stopAt: CALLBACK })).location
    advanceClock(29)
    expect((await browser.open(beforeExpiry)).status).toBe(303)
    advanceClock(29)
    expect((await browser.open('/poppy/agents')).status).toBe(200)
    advanceClock(2)
    expect((await browser.open('/poppy/agents')).status).toBe(303)
  })

  test("disconnecting all of an account's agents, as on a password reset, ends its logins", async () => {
    const { testSite, browser, logIn } = await start()
    await logIn()
    await Promise.all([testSite.site.disconnect('ada', 'https://agent.example/'), testSite.site.disconnect('bo')])
    expect((await browser.open('/poppy/agents')).status).toBe(200)
    await testSite.site.disconnect('ada')
    expect((await browser.open('/poppy/agents')).status).toBe(303)
    advanceClock(1)
    expect((await browser.visit('/poppy/agents')).text).toContain('ada@example.com')
  })

  test("stores nothing before a login, and none of the server's tokens or the cookie after it", async () => {
    const store = memoryStore()
    const writes = vi.spyOn(store, 'write')
    const { browser, callback } = await start({ site: { store } })
    const url = await callback()
    expect(writes).not.toHaveBeenCalled()
    const { cookies } = await browser.open(url)
    expect(cookies).toEqual([expect.stringMatching(/^poppy_login=.*HttpOnly; SameSite=Lax/)])
    const [indexChange, { key, value }, ...rest] = writes.mock.calls.flatMap(([changes]) => changes)
    expect(indexChange.member.split(' ')).toEqual([expect.stringMatching(/^\d+$/), key])
    expect([value, rest]).toEqual([
      expect.stringMatching(/^v1:{"account":"ada","name":"ada@example.com","at":\d+}$/),
      [],
    ])
    expect(key).not.toContain(browser.jar.get('poppy_login'))
  })

  test('returns 503 while the server is down or times out, and recovers afterwards', async () => {
    const { testSite, browser, callback } = await start({ options: () => ({ timeoutSeconds: 7 }) })
    openid.intercept = createInterceptor('/', 502, {})
    await testSite.site.ready()
    expect(await browser.open('/poppy/agents')).toMatchObject(failure(503, 'temporarily_unavailable'))
    openid.intercept = undefined
    const url = await callback()
    const deadline = new AbortController()
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal)
    onTestFinished(() => timeout.mockRestore())
    // Trigger the timeout after the request has arrived.
    openid.intercept = () => setImmediate(() => deadline.abort(new DOMException('', 'TimeoutError')))
    expect(await browser.open(url)).toMatchObject(failure(503, 'temporarily_unavailable'))
    expect(timeout).toHaveBeenCalledWith(7000)
    timeout.mockRestore()
    openid.intercept = undefined
    expect((await browser.open(url)).status).toBe(303)
  })

  test.each([
    ['login_client_refused', () => ({ clientSecret: 'mistyped' })],
    ['login_client_refused', () => ({ clientSecret: 'mistyped', clientAuth: 'basic' })],
    ['invalid_account', () => ({ accountOf: (claims) => claims })],
  ])("a configuration error detected during login reaches the site's error handler as %s", async (code, options) => {
    const { testSite, logIn } = await start({ options })
    await logIn()
    expect(testSite.errors).toMatchObject([{ code }])
    expect(JSON.stringify([testSite.errors[0].message, await testSite.events()])).not.toContain('mistyped')
  })

  test('without openid-client, site.ready() names the package to install', async () => {
    vi.doMock('openid-client', () => Promise.reject(new Error('not installed')))
    onTestFinished(() => vi.doUnmock('openid-client'))
    await expect((await start()).testSite.site.ready()).rejects.toMatchObject({ code: 'openid_client_required' })
  })

  test('rejects metadata that names another issuer', async () => {
    const { testSite, browser } = await start()
    openid.intercept = createInterceptor('/.well-known', 200, { issuer: 'https://elsewhere.example' })
    await browser.open('/poppy/agents')
    expect(testSite.errors).toMatchObject([{ code: 'login_issuer_mismatch' }])
  })

  test.each([
    [{ clientSecret: undefined }, 'invalid_option'],
    [{ parameters: { state: 'fixed' } }, 'invalid_option'],
    [{ issuer: 'http://id.rooms.example' }, 'invalid_url'],
    [{ endpoints: { authorization: 'https://id.rooms.example/auth', token: '/token' } }, 'invalid_url'],
  ])('%j fails at start with %s', async (options, code) => {
    const { kit } = hosts[1]
    const site = kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', store: memoryStore() })
    onTestFinished(() => site.close())
    const oidcOptions = { issuer: 'https://id.rooms.example', clientId: 'kit', clientSecret: 'demo', ...options }
    expect(() => kit.signIn(site, { login: oidcLogin(oidcOptions) })).toThrow(expect.objectContaining({ code }))
  })
})

describe.each(hosts)('the UserInfo endpoint, on $name', (host) => {
  async function logInWithUserInfo(status, headers = {}, body = '') {
    const { logIn } = await start({ host })
    openid.intercept = (req, res) => req.url.startsWith('/me') && res.writeHead(status, headers).end(body)
    const page = await logIn()
    expect(openid.paths).toContain('/me')
    return page
  }

  test.each([
    [401, { 'www-authenticate': 'Bearer error="invalid_token"' }],
    [401, {}],
    [403, {}],
  ])("status %i with headers %j leaves the ID token's claims in use", async (status, headers) => {
    const page = await logInWithUserInfo(status, headers)
    expect([page.status, page.text]).toEqual([200, expect.stringContaining('your account, ada.')])
  })

  test('an outage, or the claims of another subject, fails the login', async () => {
    expect((await logInWithUserInfo(500)).status).toBe(503)
    const page = await logInWithUserInfo(200, { 'content-type': 'application/json' }, '{"sub":"bob"}')
    expect(page.status).toBeGreaterThanOrEqual(400)
  })
})

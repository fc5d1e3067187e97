import { randomUUID } from 'node:crypto'
import genericSession from 'koa-generic-session'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send, startSite } from '../../support/site.ts'
import { createUserV1, startAgentHost, versions } from '../../support/wire-agent.ts'
import { createBrowser, getSiteCookieNames } from './browser.ts'
import { sessionSetups } from './session-libraries.ts'

const BROWSING = ['poppy:read', 'poppy:browser-sign-in']

// Naive hooks that have no loginKeys and write directly to the session.
const naiveHooks = {
  currentAccount: (request) => request.session.user,
  actAs(request, account) {
    request.session.user = account
    request.res.appendHeader('Set-Cookie', `remember=${account}`)
  },
}

let agents
let agent
beforeAll(async () => {
  agents = await startAgentHost()
  agent = agents.addAgent()
})
afterAll(() => agents.close())

function mountKit({ app, site, kit }, loginCookies) {
  app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.verifier(site))
  app.use(kit.browserSession(site, { trust: 'any', loginCookies }))
}

describe.each(sessionSetups)('with $name', ({ host, create, cookies, operations }) => {
  let testSite
  let dumpStore
  const getBody = ({ session }) => ({ user: session.user ?? null, cart: session.cart ?? [] })

  beforeAll(async () => {
    testSite = await startSite(
      host,
      ({ app, site, kit }) => {
        const library = create(app.native)
        dumpStore = library.dumpStore
        // Middleware mounted before the kit that modifies the real session on every request.
        const countViews = host.middleware(({ session }) => void Object.assign(session, { view: randomUUID() }))
        app.use(library.middleware, countViews)
        mountKit({ app, site, kit }, cookies)
        const guard = kit.requireScope(site, 'poppy:read')
        app.route('POST', '/login', (request) => Object.assign(request.session, { user: 'grace' }).user)
        app.route('POST', '/logout', (request) => site.signOutBrowser(request))
        app.route('GET', '/open', getBody)
        app.route('GET', '/account', guard, getBody)
        app.route('GET', '/members', ({ session }) => ({ id: session.id, isNew: session.isNew }))
        app.route('GET', '/use', guard, async (request) => void (await operations[request.query.name](request)))
        app.route('POST', '/cart/:item', ({ session, params }) => {
          session.cart = [...(session.cart ?? []), params.item === 'huge' ? 'x'.repeat(70_000) : params.item]
        })
      },
      naiveHooks,
    )
  })
  afterAll(async () => {
    await testSite.close()
    expect(testSite.errors).toEqual([])
  })

  async function loggedInBrowser() {
    const browser = createBrowser(testSite.url)
    expect(getSiteCookieNames(await browser.open('/login', { method: 'POST' }))).toEqual(cookies)
    return browser
  }

  describe.each(versions)('in $version', ({ newUser }) => {
    async function signedIn(account = 'ada') {
      const user = newUser(agent, testSite)
      expect((await user.signIn(account, BROWSING)).cookies).toEqual([])
      return user
    }

    test('a naive actAs issues no login cookie, whatever the handler does with the session', async () => {
      const before = dumpStore()
      const user = await signedIn()
      expect(await user.call('/account')).toMatchObject({ body: { user: 'ada' }, cookies: [] })
      for (const use of Object.keys(operations)) {
        expect(await user.call(`/use?name=${encodeURIComponent(use)}`), use).toMatchObject({ status: 200, cookies: [] })
      }
      expect(dumpStore()).toBe(before)
    })

    test("a header caller that also sends a user's cookie neither uses nor modifies that login", async () => {
      const [user, endUser] = [await signedIn(), await loggedInBrowser()]
      const headers = { cookie: endUser.cookie }
      const before = dumpStore()
      expect(await user.call('/open', { headers })).toMatchObject({ body: { user: null }, cookies: [] })
      expect(await user.call('/account', { headers })).toMatchObject({ body: { user: 'ada' }, cookies: [] })
      for (const use of Object.keys(operations)) {
        const response = await user.call(`/use?name=${encodeURIComponent(use)}`, { headers })
        expect(response, use).toMatchObject({ status: 200, cookies: [] })
      }
      expect(dumpStore()).toBe(before)
      expect((await endUser.open('/open')).body.user).toBe('grace')
    })

    test("a header caller's session starts empty on every request", async () => {
      const user = await signedIn()
      await user.call('/cart/loft', { method: 'POST' })
      expect((await user.call('/open')).body.cart).toEqual([])
    })

    test('a joined browser keeps its cart, and its login only behind a guard', async () => {
      const browser = createBrowser(testSite.url)
      await browser.join(await signedIn())
      await browser.open('/cart/loft', { method: 'POST' })
      expect(await browser.open('/account')).toMatchObject({ body: { user: 'ada', cart: ['loft'] }, cookies: [] })
      // If the login key were not deleted from the stored session, this page would see the account.
      expect((await browser.open('/open')).body).toEqual({ user: null, cart: ['loft'] })
      for (const use of Object.keys(operations)) {
        expect(await browser.open(`/use?name=${encodeURIComponent(use)}`), use).toMatchObject({
          status: 200,
          cookies: [],
        })
      }
      expect([...browser.jar.keys()]).toEqual(['__Host-poppy_session'])
      const { sessionId } = (await testSite.events('browser.joined')).at(-1)
      expect(JSON.stringify(await testSite.site.browserSessions.states.get(sessionId))).not.toContain('"user"')
    })

    test('V1-JOIN-11 a signed-in join permanently ends a rolling login', async () => {
      const browser = await loggedInBrowser()
      const oldLogin = browser.cookie
      expect(getSiteCookieNames(await browser.join(await signedIn()))).toEqual([])
      expect([...browser.jar.keys()]).toEqual(['__Host-poppy_session'])
      const withBoth = await browser.open('/open', { headers: { cookie: `${oldLogin}; ${browser.cookie}` } })
      expect(withBoth).toMatchObject({ body: { user: null }, cookies: [] })
    })

    test('session data that a browser stored while signed in is deleted at sign-out', async () => {
      const browser = createBrowser(testSite.url)
      await browser.join(await signedIn())
      await browser.open('/cart/loft', { method: 'POST' })
      await browser.open('/logout', { method: 'POST' })
      expect((await browser.open('/open')).body).toEqual({ user: null, cart: [] })
      expect((await browser.open('/account')).text).toContain('sign_in_required')
    })
  })

  test('the browsers of two Sessions share no data, and an oversized session is not stored', async () => {
    const [first, second] = [createBrowser(testSite.url), createBrowser(testSite.url)]
    for (const browser of [first, second]) {
      const user = createUserV1(agent, testSite)
      await user.signIn('ada', BROWSING)
      await browser.join(user)
    }
    await first.open('/cart/loft', { method: 'POST' })
    expect((await first.open('/cart/huge', { method: 'POST' })).status).toBe(200)
    expect((await first.open('/open')).body.cart).toEqual(['loft'])
    expect((await second.open('/open')).body.cart).toEqual([])
    expect((await testSite.events('limit.exceeded')).at(-1)).toMatchObject({ limit: 'bodyBytes', channel: 'web' })
  })

  test("V1-JOIN-10 a join without a token leaves the browser's login and session unchanged", async () => {
    const browser = await loggedInBrowser()
    await browser.open('/cart/loft', { method: 'POST' })
    await browser.join(createUserV1(agent, testSite))
    await browser.open('/cart/attic', { method: 'POST' })
    expect((await browser.open('/open')).body).toEqual({ user: 'grace', cart: ['loft', 'attic'] })
  })

  test('API endpoints set no cookie and store no session', async () => {
    const endUser = await loggedInBrowser()
    const before = dumpStore()
    for (const cookie of [undefined, endUser.cookie]) {
      const document = await send(`${testSite.url}/.well-known/poppy.json`, { headers: { cookie } })
      expect(document).toMatchObject({ status: 200, cookies: [] })
      const rejected = await send(`${testSite.url}/poppy/token`, { form: { grant_type: 'x' }, headers: { cookie } })
      expect(rejected).toMatchObject({ status: 400, cookies: [] })
    }
    expect(dumpStore()).toBe(before)
  })

  test('a signed-out agent has a new session, with an id only if the library assigns one', async () => {
    const { body } = await createUserV1(agent, testSite).call('/members')
    expect(body).toEqual({ isNew: true, id: cookies[0] === 'connect.sid' ? expect.stringMatching(/^ses_/) : undefined })
  })
})

describe('session middleware that is mounted after the kit', () => {
  async function start({ host, create, cookies }) {
    const testSite = await startSite(
      host,
      (parts) => {
        mountKit(parts, cookies)
        parts.app.use(create(parts.app.native).middleware)
        parts.app.route('GET', '/account', parts.kit.requireScope(parts.site, 'poppy:read'), (r) => r.session.user)
        parts.app.route('GET', '/open', ({ session }) => Object.assign(session, { seen: true }).seen)
      },
      naiveHooks,
    )
    onTestFinished(testSite.close)
    const user = createUserV1(agent, testSite)
    await user.signIn()
    expect(getSiteCookieNames(await send(`${testSite.url}/open`))).toEqual(cookies)
    return user.call('/account')
  }
  const isCookieSession = ({ library }) => library === 'cookie-session'

  test.each(sessionSetups.filter((setup) => !isCookieSession(setup)))('saves nothing: $name', async (setup) => {
    expect(await start(setup)).toMatchObject({ body: 'ada', cookies: [] })
  })

  test.each(sessionSetups.filter(isCookieSession))('throws a descriptive error: $name', async (setup) => {
    expect(await start(setup)).toMatchObject({ body: { hostError: 'session_after_kit' }, cookies: [] })
  })
})

test("without loginKeys, keys that the site's logout deletes from a joined browser's session stay deleted", async () => {
  const testSite = await startSite(
    hosts[1],
    (parts) => {
      mountKit(parts, [])
      parts.app.route('POST', '/login', ({ session }) => Object.assign(session, { user: 'grace' }).user)
      parts.app.route('GET', '/open', ({ session }) => session.user)
    },
    { actAs: (request, user) => void Object.assign(request, { session: user ? { user } : null }) },
  )
  onTestFinished(testSite.close)
  const user = createUserV1(agent, testSite)
  await user.signIn('ada', BROWSING)
  const headers = { cookie: (await user.join()).cookie }
  expect((await send(`${testSite.url}/login`, { method: 'POST', headers })).body).toBe('grace')
  expect((await send(`${testSite.url}/open`, { headers })).body).toBeNull()
})

test('a session that cannot be detached serves discovery, and never an account', async () => {
  const testSite = await startSite(
    hosts.at(-1),
    (parts) => {
      parts.app.native.keys = ['demo']
      parts.app.use(genericSession())
      mountKit(parts, [])
    },
    naiveHooks,
  )
  onTestFinished(testSite.close)
  expect((await send(`${testSite.url}/.well-known/poppy.json`)).status).toBe(200)
  const response = await createUserV1(agent, testSite).signIn()
  expect(response).toMatchObject({ body: { hostError: 'session_not_detachable' }, cookies: [] })
})

import { describe, expect, test } from 'vitest'
import { createDirectRequest } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { matchError, useSite } from '../../support/suite.ts'
import { createBrowser } from './browser.ts'
import { sessionSetups } from './session-libraries.ts'

const SCOPES = ['poppy:read', 'poppy:browser-sign-in']
const NAVIGATION = { headers: { accept: 'text/html' } }
const getCodes = ({ site }) => site.warnings.map(({ code }) => code)

describe.each(sessionSetups)('login mistakes with $name', ({ host, create, cookies, library }) => {
  const suite = useSite(host)

  /** Starts a site whose login is `session.userId = '7'`. A user opens a sign-in link, logs in and opens two pages. */
  async function startSignIn({ preset = {}, isSessionLate = false, callsSignOut = true } = {}) {
    const findUser = (id) => id === '7' && { id }
    const hooks = host.kit.sessionLogin({ idKey: 'userId', findUser, ...preset })
    const testSite = await suite.another(hooks, ({ app, site, kit }) => {
      const { middleware } = create(app.native)
      if (!isSessionLate) app.use(middleware)
      app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: cookies }))
      if (isSessionLate) app.use(middleware)
      app.route('POST', '/login', ({ session }) => void Object.assign(session, { userId: '7' }))
      app.route('POST', '/logout', (request) => callsSignOut && site.signOutBrowser(request))
      app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), () => [])
      app.route('GET', '/', () => 'home')
    })
    const user = suite.v1(testSite)
    const browser = createBrowser(testSite.url)
    await browser.visit(createDirectRequest(user, testSite).url, { stopAt: '/login' })
    await browser.open('/login', { method: 'POST' })
    for (const _ of [1, 2]) await browser.open('/', NAVIGATION)
    return { testSite, user }
  }

  async function joinAndLogOut({ testSite, user }) {
    await user.signIn('7', SCOPES)
    const browser = createBrowser(testSite.url)
    await browser.join(user)
    expect((await browser.open('/bookings')).status).toBe(200)
    await browser.open('/logout', { method: 'POST' })
    await testSite.events()
    return getCodes(testSite)
  }

  test('a correct site raises no warning', async () => {
    expect(await joinAndLogOut(await startSignIn())).toEqual([])
  })

  test('a logout route without signOutBrowser is reported', async () => {
    expect(await joinAndLogOut(await startSignIn({ callsSignOut: false }))).toEqual(['sign_out_missing'])
  })

  test('a wrong idKey is reported with the right one', async () => {
    const { testSite } = await startSignIn({ preset: { idKey: 'uid' } })
    expect(testSite.site.warnings).toMatchObject([
      { code: 'login_not_recognized', message: expect.stringContaining('"userId"') },
    ])
  })

  test('session middleware after the kit is reported, unless the session is readable before it', async () => {
    const { testSite } = await startSignIn({ isSessionLate: true })
    await testSite.events()
    expect(getCodes(testSite)).toEqual(library === 'koa-session' ? [] : ['no_session'])
  })

  test.each([
    ['account_not_found', '7', {}],
    ['account_id_type', '7', { findUser: (id) => ({ id }) }],
    ['invalid_account', 'ada', {}],
  ])('numericIds with string ids is reported as %s', async (code, account, preset) => {
    const { testSite, user } = await startSignIn({ preset: { numericIds: true, ...preset } })
    await user.signIn(account, SCOPES)
    await user.call('/bookings')
    expect(testSite.site.warnings).toMatchObject([{ code, message: expect.stringContaining('numericIds') }])
  })
})

describe.each(hosts)('failing login hooks on $name', (host) => {
  const suite = useSite(host)
  const neverSettle = () => new Promise(() => {})

  test('an actAs that never settles is a 503, and the handler does not run', async () => {
    let isHanging = false
    const testSite = await suite.another({
      actAs: () => (isHanging && neverSettle()) || true,
      limits: { hookTimeoutMs: 20 },
    })
    const user = suite.v1(testSite)
    await user.signIn('ada', SCOPES)
    isHanging = true
    expect(await user.call('/bookings')).toMatchObject(matchError(503, 'temporarily_unavailable'))
    expect(getCodes(testSite)).toEqual(['hook_timeout'])
  })

  test.each([
    ['throws', 'current_account_failed', () => JSON.parse('')],
    ['never settles', 'hook_timeout', neverSettle],
  ])("a user's pages are served after a sign-in link if currentAccount %s", async (_, code, fail) => {
    const currentAccount = (request) => (request.path === '/' ? fail() : undefined)
    const testSite = await suite.another({ currentAccount, limits: { hookTimeoutMs: 20 } }, ({ app, site, kit }) => {
      app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
      app.route('GET', '/', () => 'home')
    })
    const browser = createBrowser(testSite.url)
    await browser.visit(createDirectRequest(suite.v1(testSite), testSite).url, { stopAt: '/login' })
    expect(await browser.open('/', NAVIGATION)).toMatchObject({ status: 200, body: 'home' })
    expect(getCodes(testSite)).toContain(code)
  })
})

import { promisify } from 'node:util'
import { csrfSync } from 'csrf-sync'
import { Passport } from 'passport'
import { passportLogin } from 'poppy-kit/express'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startSite } from '../../support/site.ts'
import { startAgentHost, versions } from '../../support/wire-agent.ts'
import { createBrowser } from './browser.ts'
import { sessionSetups } from './session-libraries.ts'

const BROWSING = ['poppy:read', 'poppy:write', 'poppy:browser-sign-in']
const users = new Map([7, 8].map((id) => [id, { id }]))
const logIn = (req, user, options = {}) => promisify(req.login).call(req, user, options)
const logOut = (req) => promisify(req.logout).call(req)

const hookSets = [
  { hooks: 'the preset', options: passportLogin({ numericIds: true, findUser: (id) => users.get(id) }) },
  {
    hooks: 'an actAs that calls req.login() and req.logout()',
    options: {
      currentAccount: (req) => req.user?.id,
      actAs: (req, account) => (account ? logIn(req, users.get(Number(account))) : logOut(req)),
      loginKeys: ['passport'],
    },
  },
]
const setups = sessionSetups
  .filter(({ library }) => library === 'express-session')
  .flatMap((setup) => hookSets.map((hooks) => ({ ...setup, ...hooks })))

describe.each(setups)('Passport with $name and $hooks', ({ host, create, cookies, options }) => {
  let agents
  let testSite
  let dumpStore

  beforeAll(async () => {
    agents = await startAgentHost()
    const passport = new Passport()
    passport.serializeUser((user, done) => done(null, user.id))
    passport.deserializeUser((id, done) => done(null, users.get(id)))
    const csrf = csrfSync()
    testSite = await startSite(
      host,
      ({ app, site, kit }) => {
        const library = create()
        dumpStore = library.dumpStore
        app.use(library.middleware, passport.session())
        app.use(kit.tokenEndpoint(site), kit.verifier(site))
        app.use(kit.browserSession(site, { trust: 'any', loginCookies: cookies }))
        const guard = kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' })
        const getBody = (req) => ({
          id: req.user?.id ?? null,
          in: req.isAuthenticated(),
          csrf: csrf.generateToken(req),
        })
        app.route('GET', '/login', (req) => logIn(req, users.get(8), { keepSessionInfo: true }))
        app.route('GET', '/logout', logOut)
        app.route('GET', '/relogin', guard, (req) => logIn(req, req.user))
        app.route('GET', '/open', getBody)
        app.route('ALL', '/account', kit.csrfExempt(site, csrf.csrfSynchronisedProtection), guard, getBody)
      },
      options,
    )
  })
  afterAll(() => Promise.all([agents.close(), testSite.close()]))

  describe.each(versions)('in $version', ({ newUser }) => {
    async function signedIn() {
      const user = newUser(agents.addAgent(), testSite)
      await user.signIn('7', BROWSING)
      return user
    }

    test('req.login() and req.logout() in a handler neither create nor end a login', async () => {
      const endUser = createBrowser(testSite.url)
      await endUser.open('/login')
      const user = await signedIn()
      const before = dumpStore()
      for (const headers of [{}, { cookie: endUser.cookie }]) {
        expect((await user.call('/account', { headers })).body).toMatchObject({ id: 7, in: true })
        expect((await user.call('/open', { headers })).body).toMatchObject({ id: null, in: false })
        for (const path of ['/login', '/relogin', '/logout']) {
          expect(await user.call(path, { headers }), path).toMatchObject({ status: 200, cookies: [] })
        }
      }
      expect(dumpStore()).toBe(before)
      expect((await endUser.open('/open')).body.id).toBe(8)
    })

    test("a joined browser's CSRF token persists between pages and is required, and a header caller needs none", async () => {
      const [user, browser] = [await signedIn(), createBrowser(testSite.url)]
      await browser.join(user)
      const { csrf } = (await browser.open('/account')).body
      const post = (token) => browser.open('/account', { method: 'POST', headers: { 'x-csrf-token': token } })
      expect((await post(csrf)).body).toEqual({ id: 7, in: true, csrf })
      expect((await post('wrong')).status).toBe(403)
      expect((await user.call('/account', { method: 'POST' })).status).toBe(200)
    })

    test("V1-WEB-3 the site's login in a joined browser lasts for one request, and other session data persists", async () => {
      const browser = createBrowser(testSite.url)
      await browser.join(await signedIn())
      const { csrf } = (await browser.open('/open')).body
      expect((await browser.open('/login')).cookies).toEqual([])
      expect((await browser.open('/open')).body).toEqual({ id: null, in: false, csrf })
      expect((await browser.open('/account')).body.id).toBe(7)
    })
  })
})

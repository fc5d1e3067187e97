import { randomUUID } from 'node:crypto'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import {
  createDirectRequest,
  createUserBrowser,
  getRedirectParams,
  parseForm,
  signInDirect,
  submitConsent,
} from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send, startSite } from '../support/site.ts'
import { createUserV1, versions } from '../support/wire-agent.ts'
import {
  getCheckedScopes,
  getErrorSummary,
  selectHostCases,
  startDeviceSignIn,
  useSiteFixture,
  withBrowserSession,
} from './support.ts'

describe.each(hosts)('the consent page on $name', (host) => {
  const fixture = useSiteFixture(host, { after: withBrowserSession })

  async function openConsent(browser = createUserBrowser('login=ada'), testSite = fixture.testSite) {
    const request = createDirectRequest(fixture.createCachedAgentUser(createUserV1, testSite), testSite)
    return { browser, request, page: await browser.open(request.url) }
  }

  describe('D01-SEC-7 stores no decision, and keeps the request pending, for a form', () => {
    const getCsrfToken = ({ text }) => new Map(parseForm(text).fields).get('token')
    test.each(
      selectHostCases(host, [
        ['with no token', ({ browser, page }) => browser.decide(page, { fields: { token: '' } })],
        ['from another browser', ({ page }) => createUserBrowser('login=ada').decide(page)],
        [
          "with another request's token",
          async ({ browser, page }) =>
            browser.decide(page, { fields: { token: getCsrfToken((await openConsent(browser)).page) } }),
        ],
        [
          'after another account logged in',
          ({ browser, page }) =>
            createUserBrowser(`login=bo; poppy_sign_in=${browser.jar.get('poppy_sign_in')}`).decide(page),
        ],
        [
          'after logging out',
          ({ browser, page }) => createUserBrowser(`poppy_sign_in=${browser.jar.get('poppy_sign_in')}`).decide(page),
        ],
        [
          'from another origin',
          ({ browser, page }) => browser.decide(page, { headers: { origin: 'https://other.example' } }),
        ],
        ['from a sandboxed frame', ({ browser, page }) => browser.decide(page, { headers: { origin: 'null' } })],
      ]),
    )('%s', async (_, submit) => {
      const opened = await openConsent()
      expect(getErrorSummary(await submit(opened))).toBe('403 stale_form')
      const legitimate = await opened.browser.decide(opened.page, { headers: { origin: fixture.testSite.url } })
      expect(getRedirectParams(legitimate)).toHaveProperty('code')
    })
  })

  test('of two concurrent decisions on one request, one is stored and the other leaves no grant', async () => {
    const { grants } = fixture.testSite.site
    const [cy, di] = [randomUUID(), randomUUID()]
    const first = await openConsent(createUserBrowser(`login=${cy}`))
    const second = createUserBrowser(`login=${di}`)
    const page = await second.open(first.page.url)
    // Both submissions read the undecided request before either writes.
    const approve = grants.approve.bind(grants)
    const pendingUpdates = []
    const approvals = vi.spyOn(grants, 'approve').mockImplementation(async (approval) => {
      await new Promise((resume) => pendingUpdates.push(resume) === 2 && pendingUpdates.map((resolve) => resolve()))
      return approve(approval)
    })
    onTestFinished(() => approvals.mockRestore())
    const responses = await Promise.all([first.browser.decide(first.page), second.decide(page)])
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 303])
    expect([...(await grants.listByAccount(cy)), ...(await grants.listByAccount(di))]).toHaveLength(1)
  })

  test.each(versions)("rejects an agent's header or cookie at every page, in $version", async ({ newUser }) => {
    const { testSite } = fixture
    const user = fixture.createCachedAgentUser(newUser)
    await signInDirect(user, testSite, { scope: 'poppy:read poppy:write poppy:browser-sign-in' })
    const { browser, page, request } = await openConsent()
    const { link } = await startDeviceSignIn(user, testSite)
    const agentsUrl = `${testSite.url}/poppy/agents`
    const disconnect = parseForm((await browser.open(agentsUrl)).text).fields
    const attempts = [
      ...[request.url, page.url, link, link.split('?')[0], agentsUrl].map((url) => [url]),
      [`${testSite.url}/poppy/consent`, [...parseForm(page.text).fields, ['decision', 'allow']]],
      [agentsUrl, disconnect],
    ]
    const joined = [await user.join(), await user.join({ token: null })]
    const ownCookies = [...browser.jar].map((pair) => pair.join('=')).join('; ')
    for (const [url, form] of attempts) {
      const credentials = user.createAuthHeaders(form ? 'POST' : 'GET', url)
      expect(getErrorSummary(await browser.send(url, { form, headers: credentials }))).toBe('403 access_denied')
      for (const { cookie } of joined) {
        const response = await browser.send(url, { form, headers: { cookie: `${ownCookies}; ${cookie}` } })
        expect(getErrorSummary(response)).toBe('403 access_denied')
      }
    }
  })

  describe('logging in', () => {
    test('V1-SIGNIN-4 redirects an anonymous user to loginUrl, which receives the return path and the agent', async () => {
      const loginUrl = vi.fn(() => '/enter')
      const testSite = await fixture.start({ signIn: { loginUrl } })
      const { browser, page } = await openConsent(createUserBrowser(), testSite)
      expect(page.url).toBe(`${testSite.url}/enter`)
      const [returnTo, agent] = loginUrl.mock.calls[0]
      expect(agent).toMatchObject({ name: 'Errand', domain: new URL(fixture.agents.url).host })
      browser.jar.set('login', 'ada')
      expect(getCheckedScopes(await browser.open(testSite.url + returnTo))).toHaveLength(2)
      expect((await browser.send(`${testSite.url}/rooms`)).status).toBe(200)
    })

    test('after a login that drops the return path, the next navigation redirects to consent, once', async () => {
      const { browser } = await openConsent(createUserBrowser())
      const rooms = `${fixture.testSite.url}/rooms`
      expect((await browser.send(rooms)).status).toBe(200)
      browser.jar.set('login', 'ada')
      const notPages = [{ accept: 'image/*' }, { 'sec-fetch-dest': 'iframe' }, { 'sec-purpose': 'prefetch' }]
      for (const headers of notPages) expect((await browser.send(rooms, { headers })).status).toBe(200)
      expect((await browser.send(rooms, { form: {} })).location).toBeUndefined()
      const { location } = await browser.send(rooms)
      expect((await browser.send(rooms)).status).toBe(200)
      expect(getCheckedScopes(await browser.open(location))).toHaveLength(2)
    })

    test("does not redirect an agent's browser to consent, even if it has a login", async () => {
      const { cookie } = await fixture.createCachedAgentUser().join()
      const browser = createUserBrowser(`login=ada; poppy_resume=/poppy/agents; ${cookie}`)
      expect((await browser.send(`${fixture.testSite.url}/rooms`)).status).toBe(200)
    })

    test.each(
      selectHostCases(host, [
        'https://other.example/poppy/consent',
        '//other.example',
        '/logout',
        '/poppy/consent?a=b%0d%0aX:y',
      ]),
    )('ignores a resume cookie with the value %s', async (planted) => {
      const response = await createUserBrowser(`login=ada; poppy_resume=${planted}`).send(
        `${fixture.testSite.url}/rooms`,
      )
      expect(response.status).toBe(200)
    })

    test('supports a custom login method with its own endpoint', async () => {
      const login = (site) => ({
        account: (exchange) => /member=(\w+)/.exec(exchange.headers.cookie ?? '')?.[1],
        accountName: (_, account) => `Member ${account}`,
        begin: (_, returnTo) => ({ status: 303, headers: { Location: `/poppy/back?${returnTo}` } }),
        endpoints: [
          {
            kind: 'page',
            path: site.urls.path('back'),
            GET: ({ query }) => ({ status: 303, headers: { Location: query, 'Set-Cookie': 'member=m7' } }),
          },
        ],
      })
      const testSite = await fixture.start({ signIn: { login, loginUrl: undefined }, currentAccount: undefined })
      const { browser, page } = await openConsent(createUserBrowser(), testSite)
      expect(page.text).toContain('Member m7')
      const user = fixture.createUser(createUserV1, testSite)
      await signInDirect(user, testSite, { browser })
      expect((await user.call('/bookings')).body.user).toBe('m7')
    })
  })

  test('does not affect other non-agent requests: no hook call, store call or cookie', async () => {
    const currentAccount = vi.fn()
    const store = host.kit.memoryStore()
    const testSite = await fixture.start({ currentAccount, store })
    const calls = ['get', 'write', 'admit'].map((method) => vi.spyOn(store, method))
    const response = await createUserBrowser('login=ada; poppy_sign_in=x').send(`${testSite.url}/rooms`)
    expect([response.body.user, response.cookies]).toEqual(['ada', []])
    for (const call of [currentAccount, ...calls]) expect(call).not.toHaveBeenCalled()
  })

  test("works behind a proxy's prefix and the site's body parsers, with __Host- cookies", async () => {
    const before = ({ app }) => app.use(...host.bodyParsers())
    const testSite = await fixture.start({ origin: 'https://rooms.example', proxyPrefix: '/svc', before })
    const user = createUserV1(await fixture.registerAgent(testSite), testSite)
    const request = createDirectRequest(user, testSite)
    const browser = createUserBrowser()
    const stripped = (url) => url.replace('/svc/', '/')
    const { location } = await browser.send(request.url)
    const login = await browser.send(stripped(location))
    expect(login.location).toContain('/svc/login?next=%2Fsvc%2Fpoppy%2Fconsent')
    browser.jar.set('login', 'ada')
    const page = await browser.send(stripped((await browser.send(`${testSite.url}/rooms`)).location))
    for (const cookie of [...login.cookies, ...page.cookies]) {
      expect(cookie).toMatch(/^__Host-poppy_.*; Path=\/; HttpOnly; Secure; SameSite=Lax$/)
    }
    expect(parseForm(page.text).action).toBe('/svc/poppy/consent')
    const { code } = getRedirectParams(await browser.decide({ ...page, text: page.text.replaceAll('/svc/', '/') }))
    expect((await request.redeem(code)).body.scope).toBe('poppy:read poppy:write')
  })

  test('works in a router under /agents, with that basePath', async () => {
    const mount = ({ app, site, kit }) => {
      app.use(kit.tokenEndpoint(site))
      app.useUnder('/agents', kit.signIn(site, { loginUrl: '/login' }))
    }
    const testSite = await startSite(host, mount, { basePath: '/agents/poppy' })
    const user = fixture.createUser(createUserV1, testSite)
    expect((await signInDirect(user, testSite)).status).toBe(200)
    expect((await submitConsent((await startDeviceSignIn(user, testSite)).link)).status).toBe(200)
    expect((await send(`${testSite.url}/agents/other`)).status).toBe(404)
    await testSite.close()
  })

  test('D01-OUT-5 V1-REVOKE-3 D01-SEC-6 the connected-agents page lists agents and disconnects one', async () => {
    const { testSite } = fixture
    const [gone, kept] = ['Errand', 'Juniper'].map((client_name) =>
      fixture.createUser(createUserV1, testSite, { metadata: { client_name } }),
    )
    const account = randomUUID()
    await signInDirect(kept, testSite, { account, scope: 'read' })
    advanceClock(120)
    await signInDirect(gone, testSite, { account })
    const url = `${testSite.url}/poppy/agents`
    expect((await createUserBrowser().send(url)).location).toBe(`${testSite.url}/login?next=%2Fpoppy%2Fagents`)
    const otherClient = createUserBrowser('login=fay')
    expect((await otherClient.open(url)).text).toContain('No agent can use your account')

    const browser = createUserBrowser(`login=${account}`)
    const { text } = await browser.open(url)
    for (const shown of ['>Errand<', '>Juniper<', 'Book and cancel rooms', '2 minutes ago'])
      expect(text).toContain(shown)
    const { fields } = parseForm(text)
    expect(getErrorSummary(await otherClient.send(url, { form: fields }))).toBe('403 stale_form')
    expect(getErrorSummary(await browser.send(url, { form: fields.slice(1) }))).toBe('400 invalid_request')
    expect((await gone.call('/bookings')).status).toBe(200)
    await browser.open(url, { form: fields })
    expect((await browser.open(url)).text).not.toContain('>Errand<')
    expect(getErrorSummary(await gone.call('/bookings'))).toBe('401 invalid_token')
    expect((await kept.call('/bookings')).status).toBe(200)
  })

  test('D01-SEC-6 connectedAgents returns each agent once, with all its scopes and its last use', async () => {
    const { site } = fixture.testSite
    advanceClock(0)
    const connectedAt = new Date()
    const user = fixture.createUser()
    await signInDirect(user, fixture.testSite, { account: 'gil', scope: 'invoices' })
    await submitConsent(createDirectRequest(fixture.createUser(), fixture.testSite).url, { account: 'gil' })
    advanceClock(30)
    await signInDirect(user, fixture.testSite, { account: 'gil', scope: 'read poppy:browser-sign-in' })
    advanceClock(600)
    await user.call('/bookings')
    const agent = { id: user.agent.id, name: 'Errand', domain: new URL(user.agent.id).host }
    const listed = [{ agent, scopes: ['invoices', 'poppy:read'], connectedAt, lastUsedAt: new Date() }]
    await expect.poll(() => site.connectedAgents('gil')).toEqual(listed)
    await site.revokeAgent(user.agent.id)
    expect(await site.connectedAgents('gil')).toEqual([])
  })

  test.each(
    selectHostCases(host, [
      ['a script', 'javascript:alert(1)'],
      ['inline data', 'data:image/svg+xml,<svg onload="alert(1)"/>'],
      ['plain HTTP', 'http://agent.example/logo.png'],
      ["one of the site's own pages", 'https://ROOMS.example:443/logout'],
    ]),
  )("shows an agent's name as text, and no logo that is %s", async (_, logo_uri) => {
    const testSite = await fixture.start({ origin: 'https://rooms.example' })
    const client_name = '"><script>alert(1)</script>\u202e\r\n{site}'
    const agent = await fixture.registerAgent(testSite, { client_name, logo_uri })
    const { text } = await createUserBrowser('login=ada').open(createDirectRequest({ agent }, testSite).url)
    expect(text).toContain('&#34;&#62;&#60;script&#62;alert(1)&#60;/script&#62; {site}<')
    expect(text).not.toMatch(/<img|<iframe|<script(?! nonce)/)
  })

  test.each(
    selectHostCases(host, [
      'javascript:alert(1)',
      'data:text/html,hello',
      'http://agent.example/back',
      '//agent.example/back',
    ]),
  )('never redirects the user to %s, even if the agent lists it', async (redirect_uri) => {
    const user = fixture.createUser(createUserV1, fixture.testSite, { metadata: { redirect_uris: [redirect_uri] } })
    const response = await createUserBrowser('login=ada').send(
      createDirectRequest(user, fixture.testSite, { redirect_uri }).url,
    )
    expect([response.status, response.location]).toEqual([400, undefined])
    expect(response.text).not.toContain(`href="${redirect_uri}`)
  })

  describe('localization and rendering', () => {
    test.each(
      selectHostCases(host, [
        ['ca-ES,ca;q=0.9,es;q=0.8', 'ca', ['>Permet<', '90 dies', 'Veure el teu compte']],
        ['fr, ES-mx;q=0.8', 'es', ['>Permitir<', '90 días', 'Ver tu cuenta']],
        ['cat, fr-ca, es , en', 'es', ['>Permitir<']],
        ['ja', 'en', ['>Allow<', '>Deny<', 'See your account']],
      ]),
    )('responds to Accept-Language: %s in %s', async (accepted, language, texts) => {
      const testSite = await fixture.start({ scopes: undefined })
      const { page } = await openConsent(createUserBrowser('login=ada', { 'accept-language': accepted }), testSite)
      for (const text of [`<html lang="${language}">`, ...texts]) expect(page.text).toContain(text)
    })

    test("uses the site's language, strings, hints and name for the account, all as text", async () => {
      const testSite = await fixture.start({
        scopes: {
          'poppy:read': 'See your bookings',
          'poppy:write': { description: 'Cancel rooms', changes: 'irreversible', personalData: true },
        },
        pages: {
          language: 'ca',
          strings: { ca: { 'consent.allow': '<Som-hi>', 'scope.poppy:read': 'Veure reserves' } },
        },
        signIn: { accountName: async (request, account) => `${request.user}+${account}<i>` },
      })
      const { text } = (await openConsent(undefined, testSite)).page
      const expected = ['&#60;Som-hi&#62;', 'Veure reserves', 'Cancel rooms', 'No es pot desfer', 'Dades personals']
      for (const shown of [...expected, 'ada+ada&#60;i&#62;']) expect(text).toContain(shown)
    })

    test('a render hook renders a page from its data, and the default hook wraps the other pages', async () => {
      const render = {
        consent: ({ data: { action, request, token }, nonce }, { user }) =>
          `<style nonce="${nonce}"></style>Hi ${user}<form action="${action}"><input name="request" value="${request}">
          <input name="token" value="${token}"><input name="scope" value="poppy:read"></form>`,
        default: async ({ content }) => `<article>${content}</article>`,
      }
      const testSite = await fixture.start({ pages: { render } })
      const { browser, page, request } = await openConsent(undefined, testSite)
      const [, nonce] = /^<style nonce="(.+?)"><\/style>Hi ada/.exec(page.text)
      expect(page.headers.get('content-security-policy')).toContain(`script-src 'self' 'nonce-${nonce}'`)
      expect((await request.redeem(getRedirectParams(await browser.decide(page)).code)).body.scope).toBe('poppy:read')
      expect((await browser.open(`${testSite.url}/poppy/device`)).text).toMatch(/^<article>.*user_code/s)
    })
  })
})

import { deriveId } from '@poppy-kit/protocol/node'
import { asAgent } from 'poppy-kit/testing'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startDeviceSignIn, useSiteFixture } from '../../sign-in/support.ts'
import { hasChromium, launchChromium } from '../../support/chromium.ts'
import { createDirectRequest, createUserBrowser, getRedirectParams } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { advanceClock } from '../../support/site.ts'
import { createUserV1, versions } from '../../support/wire-agent.ts'

const FIXTURE_OPTIONS = {
  signIn: {
    loginUrl: undefined,
    consentUrl: '/#/connect',
    accountName: ({ headers }) => `${headers.authorization.slice(7)}@example.com`,
  },
  currentAccount: (request) => /^Bearer (\w+)$/.exec(request.headers.authorization ?? '')?.[1],
}

describe.each(hosts)("a single-page app's login on the kit's pages, on $name", (host) => {
  const fixture = useSiteFixture(host, FIXTURE_OPTIONS)
  const createRequest = (newUser = createUserV1) => createDirectRequest(fixture.createUser(newUser), fixture.testSite)
  const postLogin = (browser, url, headers = {}) =>
    browser.send(`${fixture.testSite.url}/poppy/api/login`, {
      json: { url },
      headers: { authorization: 'Bearer ada', ...headers },
    })

  /** Follows `link` to the app, does what the app's screen does, and opens the resulting page. */
  async function openThroughApp(link, browser = createUserBrowser()) {
    const { location } = await browser.send(link)
    expect(location).toContain('/#/connect?')
    return { browser, page: await browser.send((await postLogin(browser, location)).body.redirectTo) }
  }

  test.each(versions)('D01-DIRECT-2 completes Direct sign-in in $version, and disconnects', async ({ newUser }) => {
    const user = fixture.createUser(newUser)
    const request = createDirectRequest(user, fixture.testSite)
    const { browser, page } = await openThroughApp(request.url)
    expect(page.text).toContain('ada@example.com')
    const { code } = getRedirectParams(await browser.decide(page, { scopes: ['poppy:read'] }))
    expect((await request.redeem(code)).body.scope).toBe('poppy:read')
    const agents = await openThroughApp(`${fixture.testSite.url}/poppy/agents`)
    expect((await agents.browser.decide(agents.page, { fields: { agent: user.agent.id } })).text).toContain(
      'Agent disconnected',
    )
    const connections = await fixture.testSite.site.connectedAgents('ada')
    expect(JSON.stringify(connections)).not.toContain(user.agent.id)
  })

  test('completes Device sign-in, and shows the user code', async () => {
    const device = await startDeviceSignIn(fixture.createUser(), fixture.testSite, { scope: 'poppy:read' })
    const { browser, page } = await openThroughApp(device.body.verification_uri_complete)
    expect(page.text).toContain(device.body.user_code)
    expect((await browser.decide(page)).status).toBe(200)
    advanceClock(5)
    expect((await device.poll()).status).toBe(200)
  })

  test('the login is valid for no other authorization request, and not for the JSON API', async () => {
    const { url } = fixture.testSite
    const { browser, page } = await openThroughApp(createRequest().url)
    const [, id] = (await browser.send(createRequest().url)).location.split('request=')
    expect((await browser.send(`${url}/poppy/consent?request=${id}`)).location).toBe(`${url}/#/connect?request=${id}`)
    const token = deriveId('form', browser.jar.get('poppy_sign_in'), 'ada', `consent ${id}`)
    expect((await browser.decide(page, { fields: { request: id, token } })).status).toBe(403)
    expect((await browser.send(`${url}/poppy/api/agents`)).status).toBe(401)
    expect((await postLogin(browser, `/?request=${id}`, { authorization: undefined })).status).toBe(401)
  })

  test.each([
    ['after ten minutes', 'eve', () => advanceClock(601)],
    ['when the account is disconnected', 'bob', () => fixture.testSite.site.disconnect('bob')],
  ])('the login ends %s, without a redirect loop', async (_name, account, endLogin) => {
    const browser = createUserBrowser()
    const { redirectTo } = (await postLogin(browser, '/', { authorization: `Bearer ${account}` })).body
    expect((await browser.send(redirectTo)).status).toBe(200)
    await endLogin()
    expect((await browser.send(redirectTo)).status).toBe(401)
  })

  test('another origin, an agent and an unknown request get no login', async () => {
    const browser = createUserBrowser()
    const agent = await asAgent(fixture.testSite.site, { account: 'ada', scopes: ['poppy:read'] })
    const responses = [
      await postLogin(browser, '/', { origin: 'https://other.example' }),
      await postLogin(browser, '/', agent.headers('POST', '/poppy/api/login')),
      await postLogin(browser, '/?request=unknown'),
    ]
    expect(responses.map(({ body }) => body.error)).toEqual(['access_denied', 'access_denied', 'request_expired'])
    expect(browser.jar.has('poppy_login')).toBe(false)
  })
})

describe.skipIf(!hasChromium)('in Chromium', () => {
  // The script is the one in docs/guides/logins.md.
  const APP = `<!doctype html><script type="module">
const headers = { authorization: 'Bearer ' + localStorage.token, 'content-type': 'application/json' }
const response = await fetch('/poppy/api/login', { method: 'POST', headers, body: JSON.stringify({ url: location.href }) })
if (response.ok) location.replace((await response.json()).redirectTo)
</script>`
  const fixture = useSiteFixture(hosts[1], {
    ...FIXTURE_OPTIONS,
    after: ({ app }) => app.native.get('/', (_req, res) => res.send(APP)),
  })
  let chromium
  beforeAll(async () => {
    chromium = await launchChromium()
  }, 60_000)
  afterAll(() => chromium.close())

  async function openPage(url) {
    const page = await chromium.newPage()
    await page.addInitScript("localStorage.token = 'ada'")
    await page.goto(url, { waitUntil: 'commit' })
    return page
  }

  test('a user whose token is in localStorage connects and disconnects an agent', { timeout: 60_000 }, async () => {
    const request = createDirectRequest(fixture.createUser(createUserV1), fixture.testSite)
    let page = await openPage(request.url)
    await page.getByText('ada@example.com').waitFor()
    const callback = page.waitForRequest(/[?&]code=/)
    await page.getByRole('button', { name: 'Allow' }).click({ noWaitAfter: true })
    expect((await request.redeem(new URL((await callback).url()).searchParams.get('code'))).status).toBe(200)
    await page.close()
    // A new page has a new context, without the login cookie.
    page = await openPage(`${fixture.testSite.url}/poppy/agents`)
    await page.getByText('These agents').waitFor()
    await page.getByRole('button', { name: /Disconnect/ }).click()
    await page.getByText('No agent can use your account, ada@example.com.').waitFor()
    expect(await fixture.testSite.site.connectedAgents('ada')).toEqual([])
  })
})

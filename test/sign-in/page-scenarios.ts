// Helpers that open every sign-in page in Chromium.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:https'
import { createDirectRequest, createUserBrowser } from '../support/consent.ts'
import { advanceClock } from '../support/site.ts'
import { createUserV1 } from '../support/wire-agent.ts'
import { postAsAgent, startDeviceSignIn, withBrowserSession } from './support.ts'

const LOGO_SVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">
<rect width="9" height="9" rx="2" fill="#c2410c"/><circle cx="4.5" cy="4.5" r="2" fill="#fff"/></svg>`

/** An agent's logo must be HTTPS. This serves one, or with `?to=` redirects there. */
export async function startLogoHost() {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=logos -keyout - -out -'
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' })
  const server = createServer({ key: pem, cert: pem }, ({ url }, response) => {
    const [, location] = url.split('?to=')
    response
      .writeHead(location ? 302 : 200, location ? { location } : { 'content-type': 'image/svg+xml' })
      .end(LOGO_SVG)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `https://127.0.0.1:${server.address().port}/mark.svg`,
    close: () => server.close().closeAllConnections(),
  }
}

export const BRANDED_SITE_OPTIONS = {
  hostname: 'localhost',
  scopes: {
    'poppy:read': { description: 'See your bookings', changes: 'none', personalData: true },
    'poppy:write': { description: 'Book and cancel rooms', changes: 'irreversible', personalData: true },
    invoices: 'Download invoices',
  },
  pages: { logo: '/logo.svg', color: '#c2410c' },
  signIn: { device: { scopes: ['poppy:read', 'poppy:write'] } },
  after: withBrowserSession,
}

/** Opens a tab in a new browser context. This is slow, so tests share tabs. */
export async function openTab(browser, settings = {}) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true, ...settings })
  await context.route('**/logo.svg', (route) => route.fulfill({ contentType: 'image/svg+xml', body: LOGO_SVG }))
  return context.newPage()
}

export async function logIn(tab, testSite, account) {
  await tab.context().clearCookies()
  await tab.context().addCookies([{ name: 'login', value: account, url: testSite.url }])
  return tab
}

/** Navigates `tab` to each page in order, and yields the page's name while it is displayed. */
export async function* visitAllPages(tab, fixture, testSite, metadata) {
  const user = fixture.createUser(createUserV1, testSite, { metadata })
  const visit = (path) => tab.goto(testSite.url + path)
  const submitForm = (selector) => Promise.all([tab.waitForEvent('load'), tab.press(selector, 'Enter')])
  await visit('/poppy/agents')
  yield 'agents-none'
  await tab.goto(createDirectRequest(user, testSite, { scope: 'read write invoices poppy:browser-sign-in' }).url)
  yield 'consent'
  await visit('/poppy/device')
  yield 'device'
  await visit('/poppy/device?user_code=ABC')
  yield 'device-wrong'
  const device = await startDeviceSignIn(user, testSite)
  await tab.goto(device.link)
  yield 'device-consent'
  await submitForm('button[value=allow]')
  yield 'device-done'
  await device.poll()
  await tab.reload()
  yield 'connected'
  const connectedUrl = tab.url()
  await tab.goto((await startDeviceSignIn(user, testSite, { scope: 'poppy:write' })).link)
  await submitForm('button[value=allow]')
  yield 'no-scope'
  await submitForm('button[value=deny]')
  yield 'denied-with-access'
  const deniedUrl = tab.url()
  await visit('/poppy/agents')
  yield 'agents'
  await submitForm('form button')
  yield 'disconnected'
  await tab.goto(connectedUrl)
  yield 'ended'
  await tab.goto(deniedUrl)
  yield 'denied'
  const { url } = createDirectRequest(user, testSite)
  await tab.goto(url)
  await submitForm('button[value=allow]')
  await tab.goto(url)
  yield 'allowed'
  await tab.context().clearCookies()
  await tab.goto(url)
  yield 'answered'
  const redirect_uri = 'https://127.0.0.1/back'
  const otherClient = fixture.createUser(createUserV1, testSite, {
    metadata: { ...metadata, redirect_uris: [redirect_uri] },
  })
  await tab.goto(createDirectRequest(otherClient, testSite, { redirect_uri, scope: 'admin' }).url)
  yield 'return'
  await visit('/poppy/consent?request=gone')
  yield 'incomplete'
  await visit(`/poppy/consent?request=${'a'.repeat(43)}`)
  yield 'expired'
  await visit('/poppy/join')
  yield 'join'
  await submitForm('form button')
  yield 'join-failed'
}

/** Like `visitAllPages`, for the error pages that advance the clock or exhaust a limit of `account`. */
export async function* visitRejectionPages(tab, fixture, testSite, account) {
  const user = fixture.createUser(createUserV1, testSite)
  const { params, url } = createDirectRequest(user, testSite)
  await logIn(tab, testSite, account)
  await tab.goto(url)
  await logIn(tab, testSite, account)
  await Promise.all([tab.waitForEvent('load'), tab.press('button[value=allow]', 'Enter')])
  yield 'stale-form'
  const { request_uri } = (await postAsAgent(user, testSite, 'par', params)).body
  const pushedUrl = `${testSite.url}/poppy/authorize?${new URLSearchParams({ client_id: user.agent.id, request_uri })}`
  advanceClock(570)
  await createUserBrowser(`login=${account}`).open(pushedUrl)
  advanceClock(40)
  await tab.goto(pushedUrl)
  yield 'other-browser'
  for (let count = 0; count < 6; count++) await tab.goto(`${testSite.url}/poppy/device?user_code=AAAA-AAAA`)
  yield 'too-many-codes'
}

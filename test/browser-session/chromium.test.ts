import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hasChromium, launchChromium } from '../support/chromium.ts'
import { hosts, listen } from '../support/hosts.ts'
import { mountRooms, useSite } from '../support/suite.ts'

const BROWSING = ['poppy:read', 'poppy:browser-sign-in']

function mount(mounting) {
  mountRooms(mounting)
  mounting.app.route('GET', '/', mounting.echo)
}

describe.skipIf(!hasChromium)('in Chromium', () => {
  let chromium
  let otherSite
  beforeAll(async () => {
    chromium = await launchChromium()
    // Two ports are one site, so this is at 127.0.0.1 and the company at localhost.
    otherSite = await listen((_request, response) => response.setHeader('content-type', 'text/html').end('<body>'))
  })
  afterAll(() => Promise.all([chromium.close(), otherSite.close()]))

  async function createPage() {
    const context = await chromium.newContext()
    onTestFinished(() => context.close())
    return context.newPage()
  }

  /** Submits a form from the other site, and returns the response at which the browser ends up. */
  async function postFromOtherSite(page, action, [name, value]) {
    await page.goto(otherSite.url)
    await page.setContent(`<form method="post" action="${action}"><button name="${name}" value="${value}">Go</button>`)
    return (await Promise.all([page.waitForNavigation(), page.click('button')]))[0]
  }

  const getSessionCookie = async (page) =>
    (await page.context().cookies()).find(({ name }) => name === '__Host-poppy_session')

  describe.each(hosts)('on $name', (host) => {
    const suite = useSite(host, mount, { hostname: 'localhost' })
    const openPage = (page, path) => page.goto(suite.testSite.url + path)

    async function openAndAuthorizeJoin(page, user) {
      await openPage(page, '/poppy/join')
      const code = await page.inputValue('input[name=code]')
      expect((await user.authorizeJoin(code)).status).toBe(204)
      return code
    }

    test('D01-WEB-7 D01-WEB-8 D01-WEB-10 a browser joins its Session, and follows it through sign-in and out', async () => {
      const [page, user] = await Promise.all([createPage(), suite.started()])
      const endpoint = suite.testSite.site.urls.endpoint('browser')
      const landing = await postFromOtherSite(page, endpoint, ['assertion', user.browserAssertion()])
      expect((await landing.json()).caller).toMatchObject({ sessionId: user.tokens.session_id, channel: 'web' })
      expect(await getSessionCookie(page)).toMatchObject({ secure: true, httpOnly: true, sameSite: 'Lax' })
      expect((await openPage(page, '/bookings')).status()).toBe(403)

      await user.signIn('ada', ['poppy:read'])
      expect((await (await openPage(page, '/bookings')).json()).user).toBe('ada')
      await user.revoke()
      expect((await openPage(page, '/bookings')).status()).toBe(403)
    })

    test("V1-JOIN-1 V1-JOIN-11 V1-JOIN-12 a join replaces the browser's own login with the token's account", async () => {
      const [page, user] = [await createPage(), suite.v1()]
      await page.context().addCookies([{ name: 'login', value: 'grace', url: suite.testSite.url }])
      await user.signIn('ada', BROWSING)
      await openAndAuthorizeJoin(page, user)
      expect(await getSessionCookie(page)).toBeUndefined()
      await Promise.all([page.waitForNavigation(), page.click('button')])

      const { caller, user: account } = await (await openPage(page, '/bookings')).json()
      expect([account, caller.sessionId]).toEqual(['ada', (await user.call('/rooms')).body.caller.sessionId])
      expect((await page.context().cookies()).map(({ name }) => name)).toEqual(['__Host-poppy_session'])
    })

    test('V1-JOIN-3 V1-JOIN-8 a join posted from another site fails, even in the browser that was given the code', async () => {
      const [page, user] = [await createPage(), suite.v1()]
      await user.signIn('ada', BROWSING)
      const code = await openAndAuthorizeJoin(page, user)
      const response = await postFromOtherSite(page, `${suite.testSite.url}/poppy/join`, ['code', code])
      expect(response.status()).toBe(400)
      expect(await getSessionCookie(page)).toBeUndefined()
    })
  })
})

import helmet from 'helmet'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { findAccessibilityViolations, hasChromium, launchChromium } from '../support/chromium.ts'
import { createDirectRequest } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createUserV1, createUserV01 } from '../support/wire-agent.ts'
import { BRANDED_SITE_OPTIONS, logIn, openTab, startLogoHost, visitAllPages } from './page-scenarios.ts'
import { getErrorSummary, startDeviceSignIn, useSiteFixture } from './support.ts'

describe.skipIf(!hasChromium)('sign-in in Chromium', () => {
  let browser
  let logos
  let plainTab
  let phoneTab
  beforeAll(async () => {
    browser = await launchChromium()
    logos = await startLogoHost()
    plainTab = await openTab(browser, { javaScriptEnabled: false })
    phoneTab = await openTab(browser, { viewport: { width: 320, height: 640 } })
  })
  afterAll(() => Promise.all([browser.close(), logos.close()]))

  const button = (tab, name) => tab.getByRole('button', { name })
  async function codeAtCallback(tab, { agent }) {
    await tab.waitForURL(`${agent.redirectUri}?*`)
    return new URL(tab.url()).searchParams.get('code')
  }

  // The site is on `localhost` and the agent on `127.0.0.1`, so requests between them are cross-site.
  describe.each([
    { ...hosts[0], newUser: createUserV01 },
    { ...hosts[3], newUser: createUserV1 },
  ])("on $name behind Helmet's defaults, without JavaScript", (host) => {
    const headers = helmet()
    const before = ({ app }) =>
      app.use(host.middleware((request, response) => headers(request.req ?? request, response, () => {})))
    const fixture = useSiteFixture(host, { hostname: 'localhost', before })

    test("Allow reaches the agent's callback; Device sign-in and Disconnect work too", async () => {
      const { testSite } = fixture
      const user = fixture.createUser(host.newUser)
      expect((await user.call('/rooms')).headers.get('content-security-policy')).toContain("form-action 'self'")
      const tab = await logIn(plainTab, testSite, 'ada')
      const request = createDirectRequest(user, testSite)
      await tab.goto(request.url)
      await tab.getByLabel('Book and cancel rooms').uncheck()
      await button(tab, 'Allow').click()
      expect((await request.redeem(await codeAtCallback(tab, user))).body.scope).toBe('poppy:read')

      const device = await startDeviceSignIn(user, testSite)
      await tab.goto(device.body.verification_uri)
      await tab.getByLabel('The code from your agent').fill(device.body.user_code.toLowerCase())
      await button(tab, 'Continue').click()
      await button(tab, 'Allow').click()
      await tab.getByRole('link', { name: 'See your connected agents' }).click()
      expect((await device.poll()).body.scope).toBe('poppy:read poppy:write')
      await tab.goBack()
      await tab.getByRole('heading', { name: 'You allowed this agent' }).waitFor()
      await tab.goForward()

      await button(tab, 'Disconnect Errand').click()
      await tab.getByText('No agent can use your account').waitFor()
      expect(getErrorSummary(await user.call('/bookings'))).toBe('401 invalid_token')
    })
  })

  describe('the pages', () => {
    const observed = []
    const before = ({ app, host }) =>
      app.use(host.middleware(({ url, user }) => void (url === '/logout' && observed.push(user))))
    const fixture = useSiteFixture(hosts[1], { ...BRANDED_SITE_OPTIONS, before })

    test('pass axe-core in light and dark mode, and fit a phone viewport with any agent name', async () => {
      const tab = await logIn(phoneTab, fixture.testSite, 'bo')
      const violations = []
      tab.on('console', (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()))
      const metadata = { client_name: `<img src=x>${'W'.repeat(200)}`, logo_uri: logos.url }
      const shown = []
      for await (const name of visitAllPages(tab, fixture, fixture.testSite, metadata)) {
        shown.push(name)
        // These pages use every colour pair in the style sheet. screenshots.stress.ts checks all the others.
        for (const colorScheme of ['no-scope', 'expired'].includes(name) ? ['light', 'dark'] : []) {
          await tab.emulateMedia({ colorScheme })
          violations.push(
            ...(await findAccessibilityViolations(tab)).map((fault) => `${name}, ${colorScheme}: ${fault}`),
          )
        }
        if (await tab.evaluate('document.documentElement.scrollWidth > innerWidth'))
          violations.push(`${name} is too wide`)
      }
      expect([violations, shown.length]).toEqual([[], 20])
    }, 180_000)

    test("show both logos and the site's colour, and work by keyboard, where Enter on a checkbox submits nothing", async () => {
      const user = fixture.createUser(createUserV1, fixture.testSite, { metadata: { logo_uri: logos.url } })
      const tab = await logIn(phoneTab, fixture.testSite, 'cy')
      const press = async (...keys) => {
        for (const key of keys) await tab.keyboard.press(key)
      }
      const request = createDirectRequest(user, fixture.testSite)
      await tab.goto(request.url)
      expect(await tab.evaluate('document.querySelector("header img").naturalWidth')).toBeGreaterThan(0)
      expect(
        await tab
          .frameLocator('.agent iframe')
          .locator('img')
          .evaluate((logo) => logo.naturalWidth),
      ).toBeGreaterThan(0)
      const colour = 'getComputedStyle(document.querySelector("[value=allow]")).backgroundColor'
      expect(await tab.evaluate(colour)).toBe('rgb(194, 65, 12)')
      await press('Tab', 'Tab', 'Enter')
      // The irreversible scope starts unchecked, and a reload keeps both changes.
      await press('Space', 'Tab', 'Space')
      await tab.reload()
      await button(tab, 'Allow').press('Enter')
      expect((await request.redeem(await codeAtCallback(tab, user))).body.scope).toBe('poppy:write')
    })

    test('ignore clicks while the page appears, and submit once on a double click', async () => {
      const user = fixture.createUser()
      const tab = await logIn(phoneTab, fixture.testSite, 'ed')
      await tab.goto(createDirectRequest(user, fixture.testSite).url)
      // Restarts and pauses the delay, so that the result does not depend on the speed of the machine.
      const isClickable = await button(tab, 'Allow').evaluate((element) => {
        const { form } = element
        form.classList.remove('guarded')
        form.getAnimations()
        form.classList.add('guarded')
        const [animation] = form.getAnimations()
        animation.pause()
        const { pointerEvents } = getComputedStyle(element)
        animation.finish()
        return pointerEvents !== 'none'
      })
      expect(isClickable).toBe(false)
      const postedUrls = []
      tab.on('request', (request) => request.method() === 'POST' && postedUrls.push(request.url()))
      await button(tab, 'Allow').dblclick()
      expect([await codeAtCallback(tab, user), postedUrls.length]).toEqual([expect.any(String), 1])
    })

    test("D01-SEC-7 cannot be framed or posted to by an agent's site, and its logo URL cannot send requests with the user's cookies", async () => {
      const { testSite } = fixture
      const logo_uri = `${logos.url}?to=${testSite.url}/logout`
      const user = fixture.createUser(createUserV1, testSite, { metadata: { logo_uri } })
      const tab = await logIn(phoneTab, testSite, 'di')
      const request = createDirectRequest(user, testSite)
      await tab.goto(request.url)
      await expect.poll(() => observed, { timeout: 20_000 }).toEqual([undefined])

      // Even with the form's own token, which a real attacker would lack.
      const form = (await tab.locator('form').evaluate((element) => element.outerHTML)).replace(
        '="/',
        `="${testSite.url}/`,
      )
      user.agent.serve('trap', (_, response) =>
        response
          .setHeader('content-type', 'text/html')
          .end(`<iframe src="${testSite.url}/poppy/device"></iframe>${form}`),
      )
      const other = await tab.context().newPage()
      await other.goto(new URL('trap', user.agent.id).href)
      expect(await other.frames()[1].locator('input[name=user_code]').count()).toBe(0)
      await button(other, 'Allow').click()
      await other.getByRole('heading', { name: 'Nothing was changed' }).waitFor()
      await button(tab, 'Allow').click()
      expect((await request.redeem(await codeAtCallback(tab, user))).status).toBe(200)
    })
  })
})

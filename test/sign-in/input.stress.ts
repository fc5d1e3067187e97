// Keyboard, double-click and double-tap input on every host and version. chromium.test.ts covers one combination.
import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hasChromium, launchChromium } from '../support/chromium.ts'
import { createDirectRequest, signInDirect } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { versions } from '../support/wire-agent.ts'
import { BRANDED_SITE_OPTIONS, logIn, openTab } from './page-scenarios.ts'
import { useSiteFixture } from './support.ts'

describe.skipIf(!hasChromium)('accidental input in Chromium', () => {
  let browser
  let tab
  let plainTab
  beforeAll(async () => {
    browser = await launchChromium()
    const phone = { viewport: { width: 360, height: 900 }, hasTouch: true }
    tab = await openTab(browser, phone)
    plainTab = await openTab(browser, { ...phone, javaScriptEnabled: false })
  })
  afterAll(() => browser.close())

  const getButton = (page, name) => page.getByRole('button', { name }).first()

  /** Waits until `button` accepts pointer events, and returns the coordinates of its centre. */
  async function getClickPoint(button) {
    await button.click({ trial: true })
    const { x, y, width, height } = await button.boundingBox()
    return [x + width / 2, y + height / 2]
  }

  async function redeemAtCallback(page, user, request) {
    await page.waitForURL(`${user.agent.redirectUri}?*`)
    return request.redeem(new URL(page.url()).searchParams.get('code'))
  }

  describe.each(hosts)('on $name', (host) => {
    let onFormPost
    const before = ({ app }) =>
      app.use(
        host.middleware(({ method, headers }, response) => {
          if (method === 'POST' && headers['sec-fetch-dest'] === 'document') onFormPost?.(response)
        }),
      )
    const fixture = useSiteFixture(host, { ...BRANDED_SITE_OPTIONS, before })

    /** Records the browser's form posts. The first response is withheld until `release`, as on a slow network. */
    function recordFormPosts() {
      const [handled, released] = [Promise.withResolvers(), Promise.withResolvers()]
      const posts = { count: 0, firstHandled: handled.promise, release: released.resolve }
      onFormPost = (response) => {
        if (posts.count++ > 0) return
        const end = response.end.bind(response)
        response.end = (...args) => {
          handled.resolve()
          released.promise.then(() => end(...args))
          return response
        }
      }
      onTestFinished(() => {
        onFormPost = undefined
        posts.release()
      })
      return posts
    }

    describe.each(versions)('in $version', ({ newUser }) => {
      async function openConsent(page) {
        const user = fixture.createUser(newUser)
        const request = createDirectRequest(user, fixture.testSite)
        await logIn(page, fixture.testSite, randomUUID())
        await page.goto(request.url)
        return { user, request }
      }

      test('Enter on a checkbox and Allow without a scope decide nothing', async () => {
        const { user, request } = await openConsent(tab)
        const posts = recordFormPosts()
        posts.release()
        const checkboxes = tab.getByRole('checkbox')
        expect([await checkboxes.first().isChecked(), await checkboxes.last().isChecked()]).toEqual([true, false])
        await checkboxes.first().press('Enter')
        await tab.keyboard.press('Space')
        await getButton(tab, 'Allow').press('Enter')
        await tab.getByText('Tick at least one').waitFor()
        await tab.waitForLoadState()
        await checkboxes.last().press('Space')
        await tab.reload()
        await getButton(tab, 'Allow').press('Enter')
        expect([(await redeemAtCallback(tab, user, request)).body.scope, posts.count]).toEqual(['poppy:write', 2])
      })

      test('a click while the page appears is ignored, and a double click submits once', async () => {
        const { user, request } = await openConsent(tab)
        const posts = recordFormPosts()
        const [allowPoint, denyPoint] = [
          await getClickPoint(getButton(tab, 'Allow')),
          await getClickPoint(getButton(tab, 'Deny')),
        ]
        // Restarts and pauses the delay, so that the result does not depend on the speed of the machine.
        const animation = await tab.locator('form').evaluateHandle((form) => {
          form.classList.remove('guarded')
          form.getAnimations()
          form.classList.add('guarded')
          const [restarted] = form.getAnimations()
          restarted.pause()
          return restarted
        })
        await tab.mouse.click(...denyPoint)
        await animation.evaluate((paused) => paused.finish())
        await tab.mouse.click(...allowPoint)
        await posts.firstHandled
        await tab.mouse.click(...allowPoint)
        posts.release()
        expect([(await redeemAtCallback(tab, user, request)).body.scope, posts.count]).toEqual(['poppy:read', 1])
      })

      test('without JavaScript, a double click still delivers one valid code', async () => {
        const { user, request } = await openConsent(plainTab)
        const posts = recordFormPosts()
        const point = await getClickPoint(getButton(plainTab, 'Allow'))
        await plainTab.mouse.click(...point)
        await posts.firstHandled
        await plainTab.mouse.click(...point)
        await getButton(plainTab, 'Return to your agent').press('Enter')
        expect((await redeemAtCallback(plainTab, user, request)).status).toBe(200)
        expect((await user.call('/bookings')).status).toBe(200)
      })

      test('repeated taps on Disconnect disconnect one agent, and the confirmation names it', async () => {
        const account = randomUUID()
        const users = ['Errand', 'Valet'].map((client_name) =>
          fixture.createUser(newUser, fixture.testSite, { metadata: { client_name } }),
        )
        for (const user of users) await signInDirect(user, fixture.testSite, { account })
        await logIn(tab, fixture.testSite, account)
        await tab.goto(`${fixture.testSite.url}/poppy/agents`)
        const name = await tab.locator('.agent .name').first().textContent()
        const posts = recordFormPosts()
        const point = await getClickPoint(getButton(tab, 'Disconnect'))
        await tab.touchscreen.tap(...point)
        await posts.firstHandled
        await tab.touchscreen.tap(...point)
        posts.release()
        await tab.getByRole('heading', { name: 'Agent disconnected' }).waitFor()
        expect(await tab.locator('.agent .name').allTextContents()).toEqual([name])
        expect(await tab.getByRole('button').count()).toBe(0)
        await tab.touchscreen.tap(...point)
        const statuses = await Promise.all(users.map(async (user) => (await user.call('/bookings')).status))
        expect([statuses, posts.count]).toEqual([name === 'Errand' ? [401, 200] : [200, 401], 1])
      })
    })
  })
})

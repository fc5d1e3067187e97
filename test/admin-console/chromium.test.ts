import { fileStore } from 'poppy-kit/file-store'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { requestBooking, sendMessage } from '../operations/requests.ts'
import { findAccessibilityViolations, hasChromium, launchChromium } from '../support/chromium.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { createTempDirectory } from '../support/stores.ts'
import { bookRoom, startConsoleSite, useConsoleSite } from './support.ts'

const DEVICES = [
  { name: 'a desktop, light', host: hosts[1], viewport: { width: 1100, height: 800 }, colorScheme: 'light' },
  { name: 'a phone, dark', host: hosts[3], viewport: { width: 360, height: 700 }, colorScheme: 'dark' },
]

describe.skipIf(!hasChromium)('the admin console in Chromium', () => {
  let browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser.close())

  describe.each(DEVICES)('$name', ({ host, viewport, colorScheme }) => {
    const fixture = useConsoleSite(host)

    test('staff do each job by keyboard, with no accessibility violation', { timeout: 120_000 }, async () => {
      const { url } = fixture.testSite
      const context = await browser.newContext({ viewport, colorScheme })
      onTestFinished(() => context.close())
      await context.addCookies([{ name: 'login', value: 'sam', url }])
      const page = await context.newPage()
      const errors = []
      page.on('pageerror', (error) => errors.push(error))
      async function checkPage(name, pattern) {
        await page.locator('main', { hasText: pattern }).waitFor()
        await page.waitForLoadState()
        if (process.env.SCREENSHOT_DIRECTORY)
          await page.screenshot({
            path: `${process.env.SCREENSHOT_DIRECTORY}/${colorScheme}-${name}.png`,
            fullPage: true,
          })
        expect(await findAccessibilityViolations(page), name).toEqual([])
        expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'), name).toBe(true)
      }
      const activate = (role, name) =>
        Promise.all([page.waitForEvent('load'), page.getByRole(role, { name }).first().press('Enter')])

      const user = await fixture.signIn('ada')
      await user.call('/rooms')
      await bookRoom(user, 'loft')
      await user.call('/invoices')
      await requestBooking(user, { name: 'taken' })
      await bookRoom(await fixture.signIn('bob', 'Concierge'), 'broken')

      await page.goto(`${url}/poppy/admin`)
      await checkPage('overview', /Calls \d/)
      await page.getByRole('searchbox').fill('ada@example.com')
      await activate('button', 'Search')
      await checkPage('account', /Latest problem.*The Loft is taken/)

      await activate('link', /^Errand/)
      await activate('link', 'Block')
      await checkPage('block', /sign-ins are kept/)
      await page.getByLabel('Reason').fill('Scraping prices')
      await activate('button', 'Block')
      await checkPage('agent', /Blocked/)
      await activate('link', 'Agents')
      await checkPage('agents', /Scraping prices/)
      await activate('link', user.agent.id)
      await activate('link', 'Unblock')
      await page.getByLabel('Reason').fill('Resolved')
      await activate('button', 'Unblock')

      await activate('link', 'Access')
      await checkPage('access', /invoices/)
      await activate('link', 'Operations')
      await activate('link', /Book the Loft/)
      await checkPage('operation', /outcome unknown/)
      await page.getByLabel('It was not completed').press('Space')
      await page.getByLabel('Message for the customer').fill('Nothing was charged.')
      await activate('button', 'Settle')
      expect(await page.textContent('main')).toContain('Nothing was charged.')

      await activate('link', 'Inbox')
      const id = await fixture.requestPerson(user, `My booking is wrong.${'\nIt should be the Studio.'.repeat(12)}`)
      await checkPage('inbox', /Expires within/)
      expect(await page.title()).toMatch(/^\(1 waiting\)/)
      await activate('link', /^Errand/)
      await activate('button', 'Join')
      await page.getByLabel('Reply').fill('I have moved it.')
      await sendMessage(user, id, { text: 'Are you there?', data: { booking_id: 'B12' } })
      await checkPage('conversation', /Are you there/)
      await activate('button', 'Close')
      expect(await page.textContent('main')).toMatch(/I have moved it.*conversation is closed/s)
      expect((await page.locator('#status').boundingBox()).y).toBeLessThan(viewport.height)
      expect(errors).toEqual([])
    })
  })
})

test.each(hosts)('on $name, the history and an open form survive a restart', async (host) => {
  const directory = createTempDirectory()
  const start = () => startConsoleSite(host, { origin: 'https://rooms.example', store: fileStore(directory) })
  const [path, headers] = ['/poppy/admin/agent-action?id=errand.example&action=block', { cookie: 'login=sam' }]
  const before = await start()
  const token = /name="token" value="([^"]+)"/.exec((await send(before.url + path, { headers })).text)[1]
  await before.site.agents.vet('errand.example', { reason: 'A partner' })
  await before.close()
  const after = await start()
  onTestFinished(after.close)
  expect((await send(after.url + path, { headers, form: { token, reason: 'Abuse' } })).status).toBe(303)
  expect((await send(`${after.url}/poppy/admin/agents`, { headers })).text).toMatch(/Abuse.*A partner/s)
})

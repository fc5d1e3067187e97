import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { findAccessibilityViolations, hasChromium, launchChromium } from '../../support/chromium.ts'
import { expectNoConfigWarnings } from '../../support/warnings.ts'
import {
  examples,
  GUEST,
  getFutureDate,
  PASSWORD,
  requestAllScopes,
  STAFF,
  startExample,
  startSession,
} from './support.ts'

expectNoConfigWarnings()

const date = getFutureDate(9)
const checkoutPath = `/checkout?room=loft&date=${date}`

const getButton = (page, name) => page.getByRole('button', { name, exact: true })
const clickLink = (page, name) => page.getByRole('link', { name, exact: true }).click()
const waitForHeading = (page, name) => page.getByRole('heading', { level: 1, name }).waitFor()
const listBookedDates = async (page) => (await (await page.request.get('/api/bookings')).json()).map(({ date }) => date)

/** Runs in the page. A clone restarts the CSS animation, so it has the style of a page that has just loaded. */
function getInitialPointerEvents(element) {
  const clone = element.cloneNode(true)
  element.after(clone)
  const { pointerEvents } = getComputedStyle(clone)
  clone.remove()
  return pointerEvents
}

async function submitLogin(page, user = GUEST, password = PASSWORD) {
  await page.getByLabel('User').fill(user)
  await page.getByLabel('Password').fill(password)
  await getButton(page, 'Log in').click()
}

describe.skipIf(!hasChromium)("the examples' pages in Chromium", () => {
  let browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser.close())

  /** Returns a function that opens `path` in a new tab of one phone-sized browser context. */
  async function startBrowserContext(start) {
    const { url } = await startExample(start)
    const context = await browser.newContext({ baseURL: url, viewport: { width: 360, height: 720 } })
    onTestFinished(() => context.close())
    return async (path) => {
      const page = await context.newPage()
      await page.goto(path)
      return page
    }
  }

  describe.each(examples)('on $name', ({ start }) => {
    test('the chosen night survives a login, is confirmed first, and can be cancelled', async () => {
      const page = await (await startBrowserContext(start))('/')
      await page.getByLabel('Night').fill(date)
      await page.getByLabel('Night').press('Enter')
      await page.waitForURL(`/?date=${date}&guests=1`)
      await clickLink(page, 'Log in')
      await submitLogin(page)
      await page.waitForURL(`/?date=${date}&guests=1`)
      await getButton(page, 'Book the Loft').click()
      await waitForHeading(page, 'Check your booking')
      expect(await listBookedDates(page)).toEqual([])
      await getButton(page, 'Confirm booking').click()
      await waitForHeading(page, 'Your booking is confirmed')
      expect(await listBookedDates(page)).toEqual([date])

      await clickLink(page, 'Cancel this booking')
      const cancelButton = getButton(page, 'Yes, cancel it')
      expect(await cancelButton.evaluate(getInitialPointerEvents)).toBe('none')
      await cancelButton.click()
      await waitForHeading(page, 'Your booking is cancelled')
      await page.goBack()
      await waitForHeading(page, 'Your booking is cancelled')
      await page.goto(checkoutPath)
      await waitForHeading(page, 'Check your booking')
    })

    test('a night that was changed without a search is booked, once, by a double click', async () => {
      const page = await (await startBrowserContext(start))('/')
      await page.getByLabel('Night').fill(date)
      await getButton(page, 'Book the Loft').click()
      await submitLogin(page)
      await getButton(page, 'Confirm booking').dblclick()
      await waitForHeading(page, 'Your booking is confirmed')
      await page.goBack()
      await waitForHeading(page, 'Your booking is confirmed')
      expect(await listBookedDates(page)).toEqual([date])
    })

    test('Back after logout shows no booking, and a stale tab leads back to its form', async () => {
      const openTab = await startBrowserContext(start)
      const page = await openTab('/bookings')
      await submitLogin(page)
      await waitForHeading(page, 'Your bookings')
      const staleTab = await openTab(checkoutPath)
      await getButton(page, `Log out ${GUEST}`).click()
      await waitForHeading(page, 'A room for the night')
      await page.goBack()
      await waitForHeading(page, 'Log in')

      await getButton(staleTab, 'Confirm booking').click()
      await submitLogin(staleTab)
      await waitForHeading(staleTab, 'Check your booking')
      expect(await staleTab.getByRole('alert').innerText()).toContain('nothing was changed')
      await getButton(staleTab, 'Confirm booking').click()
      await waitForHeading(staleTab, 'Your booking is confirmed')
    })

    test('logging in again works after Back and in other tabs', async () => {
      const openTab = await startBrowserContext(start)
      const [page, secondTab, thirdTab] = [
        await openTab('/bookings'),
        await openTab(checkoutPath),
        await openTab('/login'),
      ]
      await submitLogin(page, GUEST, 'wrong')
      expect(await page.getByRole('alert').innerText()).toBe('Wrong user or password.')
      await submitLogin(page)
      await waitForHeading(page, 'Your bookings')
      await page.goBack()
      await page.getByRole('link', { name: `Continue as ${GUEST}` }).waitFor()
      expect(await page.getByRole('alert').count()).toBe(0)
      await submitLogin(page)
      await waitForHeading(page, 'Your bookings')

      await submitLogin(secondTab)
      await waitForHeading(secondTab, 'Check your booking')
      await submitLogin(thirdTab, STAFF)
      expect(await thirdTab.getByRole('alert').innerText()).toContain('out of date')
      await submitLogin(thirdTab, STAFF)
      await getButton(thirdTab, `Log out ${STAFF}`).waitFor()
    })

    test('an invalid search offers no room, and an unknown URL links to the rooms', async () => {
      const page = await (await startBrowserContext(start))('/unknown')
      await clickLink(page, 'Back to the rooms')
      await getButton(page, 'Book the Loft').waitFor()
      for (const [query, message] of [
        ['date=2001-01-01', 'in the past'],
        ['date=soon', 'not a date'],
        ['guests=many', 'guests'],
      ]) {
        await page.goto(`/?${query}`)
        expect(await page.getByRole('alert').innerText()).toContain(message)
        expect(await page.getByRole('button').allInnerTexts()).toEqual(['Search'])
      }
    })
  })

  // Both examples render the same views.
  test('no page has an axe violation in light or dark, or is wider than a phone', async () => {
    const page = await (await startBrowserContext(examples[0].start))('/')
    await page.setViewportSize({ width: 320, height: 640 })
    const violations = []
    async function auditPage(heading) {
      await waitForHeading(page, heading)
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme })
        violations.push(
          ...(await findAccessibilityViolations(page)).map((text) => `${heading}, ${colorScheme}: ${text}`),
        )
      }
      if (await page.evaluate('document.documentElement.scrollWidth > innerWidth'))
        violations.push(`${heading} is too wide`)
    }

    await auditPage('A room for the night')
    await getButton(page, 'Book the Loft').click()
    await submitLogin(page, GUEST, 'wrong')
    await page.getByRole('alert').waitFor()
    await auditPage('Log in')
    await submitLogin(page)
    await auditPage('Check your booking')
    await getButton(page, 'Confirm booking').click()
    await auditPage('Your booking is confirmed')
    await clickLink(page, 'Cancel this booking')
    await auditPage('Cancel this booking?')
    await clickLink(page, 'Bookings')
    await auditPage('Your bookings')
    await page.goto('/?date=2001-01-01')
    await auditPage('A room for the night')
    await page.goto('/unknown')
    await auditPage('Page not found')
    // The kit's consent page, in the example's color.
    await page.goto((await requestAllScopes(await startSession(new URL(page.url()).origin))).url)
    await page.locator('[name=decision][value=allow]').waitFor()
    await auditPage(/./)
    expect(violations).toEqual([])
  }, 120_000)
})

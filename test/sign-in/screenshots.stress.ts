// Runs axe-core on every sign-in and operations page. With SCREENSHOT_DIRECTORY set, also saves a screenshot of each.
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { visitOperationPages } from '../operations/page-scenarios.ts'
import { useRoomsSite } from '../operations/rooms.ts'
import { findAccessibilityViolations, hasChromium, launchChromium } from '../support/chromium.ts'
import { BRANDED_SITE_OPTIONS, logIn, openTab, visitAllPages, visitRejectionPages } from './page-scenarios.ts'
import { MAIN_HOST, useSiteFixture } from './support.ts'

describe.skipIf(!hasChromium)('the pages at 360 px', () => {
  let browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser.close())

  describe.each(['en', 'ca', 'es'])('in %s, in light and dark mode', { timeout: 240_000 }, (locale) => {
    const fixture = useSiteFixture(MAIN_HOST, BRANDED_SITE_OPTIONS)
    const rooms = useRoomsSite(MAIN_HOST, { settings: { waitMs: 500 } })
    const directory = process.env.SCREENSHOT_DIRECTORY
    const account = `ada@example.${locale}`

    /** Asserts that each page of `visitPages(tab)` fits the viewport and passes axe-core. Returns headings by page name. */
    async function checkPages(visitPages) {
      const tab = await openTab(browser, { locale, viewport: { width: 360, height: 480 } })
      onTestFinished(() => tab.context().close())
      await logIn(tab, fixture.testSite, account)
      const [violations, headings] = [[], {}]
      for await (const name of visitPages(tab)) {
        headings[name] = await tab.textContent('h1')
        if (await tab.evaluate('document.documentElement.scrollWidth > innerWidth'))
          violations.push(`${name} is too wide`)
        for (const colorScheme of ['light', 'dark']) {
          await tab.emulateMedia({ colorScheme })
          violations.push(...(await findAccessibilityViolations(tab)).map((line) => `${name}, ${colorScheme}: ${line}`))
          if (directory)
            await tab.screenshot({ path: join(directory, `${locale}-${colorScheme}-${name}.png`), fullPage: true })
        }
      }
      expect(violations).toEqual([])
      return headings
    }

    test('the operations pages pass axe-core', async () => {
      const headings = await checkPages((tab) => visitOperationPages(tab, rooms))
      // Awaiting approval, proposed, in progress, done, failed, cancelled and expired.
      expect(new Set(Object.values(headings)).size).toBe(7)
    })

    test('the rejection pages pass axe-core', async () => {
      expect(
        await checkPages((tab) => visitRejectionPages(tab, fixture, fixture.testSite, `bo@example.${locale}`)),
      ).toEqual({
        'stale-form': expect.stringMatching(/changed|canviat|cambiado/),
        'other-browser': expect.stringMatching(/browser|navegador/),
        'too-many-codes': expect.stringMatching(/codes|codis|códigos/),
      })
    })

    test('the sign-in pages pass axe-core', async () => {
      await checkPages((tab) => visitAllPages(tab, fixture, fixture.testSite))
    })
  })
})

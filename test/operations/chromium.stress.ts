import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { findAccessibilityViolations, hasChromium, launchChromium } from '../support/chromium.ts'
import { hosts } from '../support/hosts.ts'
import { getOperationRef, postToEndpoint, proposeOperation, toApprovalHeaders } from './requests.ts'
import { useRoomsSite } from './rooms.ts'

describe.skipIf(!hasChromium)('operations in Chromium, without scripts of the page', () => {
  const rooms = useRoomsSite(hosts[1])
  let browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser.close())

  async function createPage(options) {
    const context = await browser.newContext({ viewport: { width: 320, height: 640 }, ...options })
    onTestFinished(() => context.close())
    return context.newPage()
  }

  /** Clicks a button, and returns the response that the browser then displays. */
  async function clickButton(page, name) {
    const navigationResponse = page.waitForResponse(
      (response) => response.status() !== 303 && response.request().isNavigationRequest(),
    )
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name, exact: true }).click()])
    return navigationResponse
  }

  /** Posts a form from the page that is open. */
  async function post(page, action, fields) {
    const inputs = Object.entries(fields).map(([name, value]) => `<input name="${name}" value="${value}">`)
    await page.setContent(`<form method="post" action="${rooms.url}${action}">${inputs}<button>Send</button></form>`)
    return clickButton(page, 'Send')
  }

  async function expectPage(page, title) {
    expect(await page.textContent('h1')).toBe(title)
    expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true)
    expect(await findAccessibilityViolations(page)).toEqual([])
  }

  test('V1-OP-41 V1-OP-43 V1-OP-48 Continue completes the website flow, in Catalan', async () => {
    const [user, room, page] = [await rooms.userV1(), rooms.room(), await createPage({ locale: 'ca-ES' })]
    const [name, value] = (await user.join()).cookie.split('=')
    await page.context().addCookies([{ name, value, domain: '127.0.0.1', path: '/', secure: true }])
    await page.goto(`${rooms.url}/thanks`)
    const proposalResponse = await post(page, '/bookings?from=search', { room: room.name })
    await expectPage(page, "Pendent d'aprovació")
    const isNoticeVisible = () => page.locator('.notice').evaluate((notice) => notice.checkVisibility())
    expect(await isNoticeVisible()).toBe(false)
    expect((await clickButton(page, 'Continua')).status()).toBe(403)
    await expect.poll(isNoticeVisible).toBe(true)
    await expectPage(page, "Pendent d'aprovació")

    const ref = getOperationRef({ headers: new Headers(proposalResponse.headers()) })
    await postToEndpoint(user, ref, toApprovalHeaders((await postToEndpoint(user, ref)).body.operation))
    expect((await clickButton(page, 'Continua')).url()).toBe(`${rooms.url}/bookings?from=search`)
    await expectPage(page, 'Fet')
    expect(room.performed).toMatchObject([{ id: ref, caller: { account: user.account } }])
  })

  test("OP01-20 the operation's page shows changed terms and then confirms them, in Spanish and dark", async () => {
    const [user, room] = [await rooms.userV01(), rooms.room()]
    const page = await createPage({ locale: 'es-ES', colorScheme: 'dark' })
    await post(page, '/poppy/browser', {
      assertion: user.browserAssertion({ claims: { return_to: `${rooms.url}/thanks` } }),
    })
    await page.goto((await proposeOperation(user, room)).url)
    room.price = '120.00'
    await clickButton(page, 'Confirmar')
    await expectPage(page, 'Confirma esta acción')
    expect([await page.textContent('main'), room.performed]).toEqual([expect.stringMatching(/cambiado.*120/s), []])
    await clickButton(page, 'Confirmar')
    await expectPage(page, 'Hecho')
    expect(room.performed).toMatchObject([{ terms: { total: { amount: '120.00' } } }])
  })
})

import { describe, expect, test } from 'vitest'
import { waitUntil } from '../../support/wait.ts'
import { expectNoConfigWarnings } from '../../support/warnings.ts'
import {
  catchError,
  examples,
  GUEST,
  ScriptedBrowser,
  STAFF,
  startExample,
  startSignedInSession,
  VERSIONS,
} from './support.ts'

expectNoConfigWarnings()

async function logIn(url, user) {
  const browser = new ScriptedBrowser(url, user)
  await browser.openPage('/login')
  return browser
}

describe.each(examples)('the admin console of the $name example', ({ start }) => {
  test.each(VERSIONS)("shows a %s Session's API call and page in one timeline", async (version) => {
    const { url } = await startExample(start)
    const session = await startSignedInSession(url, version)
    await session.fetch('/api/bookings')
    await (await session.browse()).fetch('/checkout')

    const staff = await logIn(url, STAFF)
    expect(staff.markup).toContain('href="/poppy/admin"')
    await waitUntil(async () => {
      await staff.openPage(`/poppy/admin/sessions?account=${GUEST}`)
      await staff.openPage(/href="(\/poppy\/admin\/session\?.*?)"/.exec(staff.markup)[1])
      expect(staff.markup.match(/\/api\/bookings|\/checkout/g)).toEqual(
        expect.arrayContaining(['/api/bookings', '/checkout']),
      )
    })
  })

  test.each(VERSIONS)('blocks a %s agent on every channel, and no other agent', async (version) => {
    const { url } = await startExample(start)
    const [session, other] = [await startSignedInSession(url, version), await startSignedInSession(url, version)]
    const browser = await session.browse()
    expect(await (await browser.fetch('/bookings')).text()).toContain('Your bookings')

    const staff = await logIn(url, STAFF)
    await staff.openPage(`/poppy/admin/agent-action?${new URLSearchParams({ id: session.agentId, action: 'block' })}`)
    await staff.clickButton('Block', { reason: 'Scraping' })

    for (const call of [() => session.fetch('/api/rooms'), () => session.startConversation('Hello')]) {
      expect((await catchError(call())).message).toMatch(/blocked/)
    }
    expect(await (await browser.fetch('/bookings')).text()).not.toContain('Your bookings')
    expect((await other.fetch('/api/bookings')).status).toBe(200)
  })

  test("rejects anonymous requests, guests and a staff member's own agent", async () => {
    const { url } = await startExample(start)
    const session = await startSignedInSession(url, '1.0', { user: STAFF })
    const fetchAs = async (user) =>
      fetch(`${url}/poppy/admin`, { headers: { cookie: (await logIn(url, user)).cookieHeader } })
    const responses = [
      await fetchAs(STAFF),
      await fetchAs(GUEST),
      await fetch(`${url}/poppy/admin`),
      await (await session.browse()).fetch('/poppy/admin'),
      await session.fetch('/poppy/admin'),
    ]
    expect(responses.map(({ status }) => status)).toEqual([200, 403, 403, 403, 403])
  })
})

import { randomUUID } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import {
  createDirectRequest,
  createUserBrowser,
  getRedirectParams,
  parseForm,
  signInDirect,
} from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { createUserV1, versions } from '../support/wire-agent.ts'
import { getCheckedScopes, startDeviceSignIn, useSiteFixture, withBrowserSession } from './support.ts'

const getHeading = ({ text }) => /<h1>(.*?)<\/h1>/.exec(text)?.[1]

describe.each(hosts)('the states of a sign-in on $name', (host) => {
  const fixture = useSiteFixture(host, { after: withBrowserSession })

  function createScenario(newUser = createUserV1) {
    const [account, user] = [randomUUID(), fixture.createCachedAgentUser(newUser)]
    const request = createDirectRequest(user, fixture.testSite)
    return { account, user, request, browser: createUserBrowser(`login=${account}`) }
  }

  describe.each(versions)('in $version', ({ newUser }) => {
    test('a reopened link shows the current access, and a second tab decides nothing', async () => {
      const { browser, request, user } = createScenario(newUser)
      const [first, second] = [await browser.open(request.url), await browser.open(request.url)]
      await request.redeem(getRedirectParams(await browser.decide(first)).code)
      const ignored = await browser.decide(second, { decision: 'deny' })
      expect(ignored.text).toMatch(/You allowed this agent.*changed nothing.*is connected.*Book and cancel rooms/s)
      advanceClock(3000)
      const reopened = await browser.open(request.url)
      expect(reopened.text).toMatch(/already answered.*is connected/s)
      expect(getHeading(await browser.decide(reopened))).toBe('Agent disconnected')
      expect((await user.call('/bookings')).status).toBe(401)
      expect((await browser.open(request.url)).text).toMatch(/has ended.*has no access/s)
    })

    test('a repeated submission delivers no code, and only the deciding browser can send it again', async () => {
      const { account, browser, request } = createScenario(newUser)
      const page = await browser.open(request.url)
      const clicks = await Promise.all([browser.decide(page), browser.decide(page)])
      expect(clicks.map(({ status }) => status).sort()).toEqual([200, 303])
      const [result, delivery] = clicks.sort((a, b) => a.status - b.status)
      const otherBrowser = createUserBrowser(`login=${account}`)
      expect((await otherBrowser.open(request.url)).text).not.toContain('Return to your agent')
      expect((await otherBrowser.decide(result)).status).toBe(403)
      expect((await browser.decide(result)).location).toBe(delivery.location)
      expect((await request.redeem(getRedirectParams(delivery).code)).status).toBe(200)
      expect((await browser.decide(result)).text).toContain('is connected')
    })

    test('another account and an anonymous browser learn only that the request was answered', async () => {
      const { account, browser, request } = createScenario(newUser)
      await request.redeem(getRedirectParams(await browser.decide(await browser.open(request.url))).code)
      for (const cookie of ['login=bo', '']) {
        const page = await createUserBrowser(cookie).open(request.url)
        expect(getHeading(page)).toBe('This request was already answered')
        expect(page.text).not.toMatch(new RegExp(`${account}|is connected|<form`))
      }
    })

    test('V1-SIGNIN-3 consent and a denial show the access that the agent keeps', async () => {
      const { account, browser, user } = createScenario(newUser)
      await signInDirect(user, fixture.testSite, { account, scope: 'poppy:read' })
      const page = await browser.open((await startDeviceSignIn(user, fixture.testSite)).link)
      expect(page.text).toContain('keeps it if you deny:</p><ul><li>See your bookings</li></ul>')
      const denied = await browser.decide(page, { decision: 'deny' })
      expect(getHeading(denied)).toBe('You denied this request, but the agent still has access')
      await fixture.testSite.site.disconnect(account)
      expect(getHeading(await browser.open(denied.url))).toBe('The agent was not connected')
    })

    test('V1-SCOPE-4 Allow without a scope decides nothing and shows the form again', async () => {
      const { browser, request, user } = createScenario(newUser)
      for (const link of [request.url, (await startDeviceSignIn(user, fixture.testSite)).link]) {
        const page = await browser.decide(await browser.open(link), { scopes: [] })
        expect([page.text, getCheckedScopes(page)]).toEqual([expect.stringContaining('Tick at least one'), []])
      }
    })

    test('a request that was answered elsewhere does not replace the page after a later login', async () => {
      const { account, browser, request, user } = createScenario(newUser)
      for (const link of [request.url, (await startDeviceSignIn(user, fixture.testSite)).link]) {
        const abandoned = createUserBrowser()
        await abandoned.open(link)
        await browser.decide(await browser.open(link))
        abandoned.jar.set('login', account)
        expect((await abandoned.send(`${fixture.testSite.url}/rooms`)).status).toBe(200)
      }
    })
  })

  test.each([
    ['escaped ampersands', (url) => url.replaceAll('&', '&amp;')],
    ['no redirect_uri', (url) => url.slice(0, url.indexOf('&redirect_uri') - 3)],
    ['a truncated redirect_uri', (url) => url.slice(0, url.indexOf('&scope') - 2)],
    ['a truncated request id', (url) => url.replace(/authorize.*/, 'consent?request=abc')],
  ])('a link with %s is described as incomplete', async (_, damageLink) => {
    const { browser, request } = createScenario()
    const page = await browser.open(damageLink(request.url))
    expect([page.status, getHeading(page)]).toEqual([400, 'This link is incomplete'])
    expect(page.text).toContain('<details class="soft"><summary>')
  })

  test('the connected-agents page lists the browser scope, and confirms only a real disconnection', async () => {
    const { account, browser, user } = createScenario()
    await signInDirect(user, fixture.testSite, { account, scope: 'read poppy:browser-sign-in' })
    await signInDirect(fixture.createUser(), fixture.testSite, { account })
    const page = await browser.open(`${fixture.testSite.url}/poppy/agents`)
    expect(page.text).toContain('Log its own browser in')
    const confirmation = await browser.decide(page, { fields: { agent: user.agent.id } })
    expect(confirmation.text).toMatch(/Agent disconnected.*>Errand</s)
    expect(confirmation.text).not.toContain('<button')
    expect(getHeading(await browser.open(confirmation.url.replace('Errand', 'Forged')))).toBe('Connected agents')
    await signInDirect(user, fixture.testSite, { account })
    expect(getHeading(await browser.open(confirmation.url))).toBe('Connected agents')
  })

  test('reloading a wrong user code is not an attempt, and the limit states its reason and duration', async () => {
    const { browser, user } = createScenario()
    const { link } = await startDeviceSignIn(user, fixture.testSite)
    const wrongLink = link.replace(/=.*/, '=AAAA-AAAA')
    const { url } = await browser.open(wrongLink)
    for (let count = 0; count < 5; count++) expect((await browser.open(url)).text).toContain('That code is wrong')
    expect((await browser.open(link)).status).toBe(200)
    for (let count = 0; count < 4; count++) await browser.open(wrongLink)
    expect((await browser.open(link)).text).toMatch(/<h1>Too many wrong codes.*accepted for \d+ min/s)
  })

  test('consent links to switchAccountUrl, in a language from pages.languages', async () => {
    const signIn = { switchAccountUrl: (returnTo) => `/switch?next=${returnTo}` }
    const testSite = await fixture.start({ signIn, pages: { languages: ['es', 'en'] } })
    const browser = createUserBrowser('login=ada', { 'accept-language': 'ca' })
    const { text } = await browser.open(createDirectRequest(fixture.createUser(createUserV1, testSite), testSite).url)
    expect(text).toMatch(/href="\/switch\?next=\/poppy\/consent\?request=[\w-]+">Usar otra cuenta/)
  })

  test('V1-JOIN-9 Continue on the join page without an agent is explained in plain language', async () => {
    const url = `${fixture.testSite.url}/poppy/join`
    const browser = createUserBrowser()
    const page = await browser.send(url, { form: parseForm((await browser.send(url)).text).fields })
    expect([page.status, getHeading(page)]).toEqual([400, 'Only an agent can continue from that page'])
  })
})

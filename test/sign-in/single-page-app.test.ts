import { randomUUID } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { createDirectRequest, createUserBrowser } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { createUserV1, versions } from '../support/wire-agent.ts'
import { getErrorSummary, startDeviceSignIn, useSiteFixture, withBrowserSession } from './support.ts'

describe.each(hosts)('consent in a single-page app on $name', (host) => {
  const fixture = useSiteFixture(host, {
    signIn: { loginUrl: undefined, consentUrl: '/#/connect' },
    currentAccount: (request) => /^Token (\w+)$/.exec(request.headers.authorization ?? '')?.[1] ?? request.user,
    after: withBrowserSession,
  })

  /** Follows a link as a browser that is not logged in, and then calls the API as the app's script does. */
  async function openApp(link, account = 'ada') {
    const browser = createUserBrowser()
    const [page, query] = (await browser.send(link)).location.split('?')
    expect(page).toBe(`${fixture.testSite.url}/#/connect`)
    const api = (path, { headers, ...init } = {}) =>
      browser.send(`${fixture.testSite.url}/poppy/api/${path}`, {
        ...init,
        headers: { authorization: `Token ${account}`, ...headers },
      })
    const { body: consent } = await api(`consent?${query}`)
    const submitDecision = (scopes, init?) =>
      api('consent', { json: { request: consent.request, token: consent.token, scopes }, ...init })
    return { api, query, consent, submitDecision }
  }

  test.each(versions)('D01-DIRECT-2 D01-DIRECT-3 completes Direct sign-in in $version', async ({ newUser }) => {
    const user = fixture.createUser(newUser)
    const request = createDirectRequest(user, fixture.testSite)
    const { consent, submitDecision } = await openApp(request.url)
    expect(consent).toMatchObject({
      agent: { id: user.agent.id, name: 'Errand', domain: new URL(user.agent.id).host },
      account: { id: 'ada', name: 'ada' },
      scopes: [{ name: 'poppy:read', description: 'See your bookings' }, { name: 'poppy:write' }],
      accessSeconds: 90 * 86_400,
    })
    const { redirectTo } = (await submitDecision(['poppy:read', 'invoices'])).body
    expect((await request.redeem(new URL(redirectTo).searchParams.get('code'))).body.scope).toBe('poppy:read')
  })

  test("returns the agent's logo as an iframe document, which an <img> cannot fetch with the user's cookies", async () => {
    const user = fixture.createUser(createUserV1, fixture.testSite, {
      metadata: { logo_uri: 'https://agent.example/a.png?b&c#d' },
    })
    const { agent } = (await openApp(createDirectRequest(user, fixture.testSite).url)).consent
    expect(Object.values(agent).filter((value) => value.startsWith('https:'))).toEqual([])
    expect(agent.logoFrame).toMatch(/^data:text\/html,[^#]+$/)
    expect(decodeURIComponent(agent.logoFrame)).toContain('<img src="https://agent.example/a.png?b&#38;c#d"')
  })

  test('D01-DIRECT-4 treats an empty scope list as a denial', async () => {
    const { submitDecision } = await openApp(createDirectRequest(fixture.createUser(), fixture.testSite).url)
    expect((await submitDecision([])).body).toMatchObject({
      approved: false,
      redirectTo: expect.stringMatching(/access_denied/),
    })
  })

  test('D01-DEVICE-2 completes Device sign-in, and limits user code attempts', async () => {
    const device = await startDeviceSignIn(fixture.createUser(), fixture.testSite)
    const { api, consent, submitDecision } = await openApp(device.link, randomUUID().slice(0, 8))
    expect(consent.userCode).toBe(device.body.user_code)
    expect((await submitDecision(['poppy:write'])).body).toEqual({ agent: consent.agent, approved: true })
    expect((await device.poll()).body.scope).toBe('poppy:write')
    const guesses = await Promise.all([1, 2, 3, 4, 5, 6].map(() => api('consent?user_code=AAAA-AAAA')))
    expect(guesses.map(({ body }) => body.error).sort()).toEqual([
      ...Array(5).fill('invalid_user_code'),
      'rate_limited',
    ])
  })

  test('returns a JSON error for an anonymous user, another account, browser or origin, and a malformed decision', async () => {
    const { api, query, submitDecision } = await openApp(
      createDirectRequest(fixture.createUser(), fixture.testSite).url,
    )
    const scopes = ['poppy:read']
    const responses = [
      await api(`consent?${query}`, { headers: { authorization: undefined } }),
      await api('consent?request=unknown'),
      await submitDecision(scopes, { headers: { authorization: 'Token bo' } }),
      await submitDecision(scopes, { headers: { cookie: undefined } }),
      await submitDecision(scopes, { headers: { origin: 'https://other.example' } }),
      await submitDecision(scopes, { headers: { 'content-type': 'text/plain' } }),
      await submitDecision('poppy:read'),
    ]
    expect(responses.map(({ body }) => body.error)).toEqual([
      'login_required',
      'request_expired',
      ...Array(3).fill('stale_form'),
      ...Array(2).fill('invalid_request'),
    ])
    expect((await submitDecision(scopes)).body.approved).toBe(true)
  })

  test.each(versions)("rejects an agent's header or cookie, in $version", async ({ newUser }) => {
    const user = fixture.createUser(newUser)
    await user.signIn('ada', ['poppy:read', 'poppy:browser-sign-in'])
    const { api, query, consent } = await openApp(createDirectRequest(user, fixture.testSite).url)
    const { cookie } = await user.join()
    const json = { ...consent, agent: user.agent.id, scopes: ['poppy:write'] }
    for (const [path, init] of [[`consent?${query}`], ['consent', { json }], ['agents'], ['agents', { json }]]) {
      const byHeader = await user.call(`/poppy/api/${path}`, { ...init, headers: { cookie: 'login=ada' } })
      const byCookie = await api(path, { ...init, headers: { cookie } })
      expect([byHeader.body.error, byCookie.body.error]).toEqual(['access_denied', 'access_denied'])
    }
  })

  test('D01-OUT-5 V1-REVOKE-3 lists and disconnects agents', async () => {
    const user = fixture.createUser()
    await user.signIn('cy', ['poppy:read'])
    const { api } = await openApp(createDirectRequest(user, fixture.testSite).url, 'cy')
    const { token, connections } = (await api('agents')).body
    expect(connections).toMatchObject([{ agent: { id: user.agent.id }, scopes: [{ name: 'poppy:read' }] }])
    expect(getErrorSummary(await api('agents', { json: { agent: user.agent.id, token: 'forged' } }))).toBe(
      '403 stale_form',
    )
    expect((await api('agents', { json: { agent: user.agent.id, token } })).status).toBe(204)
    expect(getErrorSummary(await user.call('/bookings'))).toBe('401 invalid_token')
  })

  test('accepts decisions from the origin of a consentUrl on another host', async () => {
    const testSite = await fixture.start({ signIn: { consentUrl: 'https://app.rooms.example/connect?tab=1' } })
    const browser = createUserBrowser('login=ada', { origin: 'https://app.rooms.example' })
    const { location } = await browser.send(
      createDirectRequest(fixture.createUser(createUserV1, testSite), testSite).url,
    )
    expect(location).toMatch(/^https:\/\/app\.rooms\.example\/connect\?tab=1&request=/)
    const api = `${testSite.url}/poppy/api/consent`
    const { body } = await browser.send(api + new URL(location).search)
    expect((await browser.send(api, { json: { ...body, scopes: ['poppy:read'] } })).body.approved).toBe(true)
  })

  test('is not served without consentUrl', async () => {
    expect((await send(`${(await fixture.start()).url}/poppy/api/agents`)).status).toBe(404)
  })
})

import { describe, expect, test } from 'vitest'
import { createUserBrowser, parseForm, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createKey } from '../support/jws.ts'
import { advanceClock } from '../support/site.ts'
import { createUserV1, createUserV01, versions } from '../support/wire-agent.ts'
import { getCheckedScopes, getErrorSummary, selectHostCases, startDeviceSignIn, useSiteFixture } from './support.ts'

describe.each(hosts)('Device sign-in on $name', (host) => {
  const fixture = useSiteFixture(host)
  const begin = (user, form?) => startDeviceSignIn(user, fixture.testSite, form)
  const enterUserCode = (browser, code, { url } = fixture.testSite) =>
    browser.open(`${url}/poppy/device?user_code=${encodeURIComponent(code)}`)

  describe.each(versions)('in $version', ({ version, newUser }) => {
    test("D01-DEVICE-1 V1-DEVICE-1 returns both codes, and links on the issuer's host", async () => {
      const { body, headers } = await begin(fixture.createCachedAgentUser(newUser))
      expect(body).toEqual({
        device_code: expect.stringMatching(/^[\w-]{43}$/),
        user_code: expect.stringMatching(/^[B-Z]{4}-[B-Z]{4}$/),
        verification_uri: `${fixture.testSite.url}/poppy/device`,
        verification_uri_complete: `${fixture.testSite.url}/poppy/device?user_code=${body.user_code}`,
        expires_in: 600,
        interval: 5,
      })
      expect(headers.get('cache-control')).toBe('no-store')
    })

    test('D01-DEVICE-4 D01-SIGNIN-1 D01-SCOPE-4 V1-DEVICE-4 V1-TOKEN-1 grants the approved scopes, once', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const device = await begin(user)
      expect((await submitConsent(device.link, { scopes: ['poppy:read', 'invoices'] })).text).toContain(
        'You allowed this agent',
      )
      const { body } = await device.poll()
      expect(body).toMatchObject({ scope: 'poppy:read', refresh_token: expect.any(String) })
      expect((await user.call('/bookings')).body).toMatchObject({ user: 'ada', caller: { version } })
      expect(getErrorSummary(await device.poll())).toBe('400 invalid_grant')
      expect((await fixture.testSite.events('signin.completed')).at(-1).method).toBe('device')
    })

    test('the request is shown for its user code, and never for its storage id', async () => {
      const browser = createUserBrowser('login=ada')
      const { fields } = parseForm(
        (await browser.open((await begin(fixture.createCachedAgentUser(newUser))).link)).text,
      )
      const byId = await browser.open(`${fixture.testSite.url}/poppy/consent?request=${new Map(fields).get('request')}`)
      expect(byId.url).toBe(`${fixture.testSite.url}/poppy/device`)
    })

    test('D01-DEVICE-2 D01-DEVICE-3 V1-DEVICE-2 V1-DEVICE-3 D01-SEC-8 opening the link shows the consent page and approves nothing', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      await user.signIn()
      const device = await begin(user)
      const browser = createUserBrowser('login=ada')
      const page = await browser.open(device.link)
      for (const text of ['>Errand<', device.body.user_code, 'just asked']) expect(page.text).toContain(text)
      expect(getCheckedScopes(page)).toEqual(['poppy:read', 'poppy:write'])
      const { action, fields } = parseForm(page.text)
      await browser.open(`${fixture.testSite.url}${action}?${new URLSearchParams(fields)}&decision=allow`)
      expect(getErrorSummary(await device.poll())).toBe('400 authorization_pending')
    })

    test('D01-DEVICE-4 returns slow_down only to the request that is polled too often', async () => {
      advanceClock(0)
      const user = fixture.createUser(newUser)
      const [device, other] = [await begin(user), await begin(user)]
      expect(getErrorSummary(await device.poll())).toBe('400 authorization_pending')
      advanceClock(3)
      expect(getErrorSummary(await device.poll())).toBe('400 slow_down')
      expect(getErrorSummary(await other.poll())).toBe('400 authorization_pending')
      advanceClock(2)
      expect(getErrorSummary(await device.poll())).toBe('400 authorization_pending')
    })

    test('D01-DEVICE-4 V1-SCOPE-4 returns access_denied after Deny, and the link no longer shows the consent page', async () => {
      const device = await begin(fixture.createCachedAgentUser(newUser))
      expect((await submitConsent(device.link, { account: 'cy', decision: 'deny' })).text).toContain(
        'was not connected',
      )
      expect((await createUserBrowser('login=bo').open(device.link)).text).toContain('was already answered')
      expect(getErrorSummary(await device.poll())).toBe('400 access_denied')
    })

    test('D01-DEVICE-4 V1-SIGNIN-2 works at 599 s and returns expired_token at 601 s', async () => {
      advanceClock(0)
      const user = fixture.createCachedAgentUser(newUser)
      const [early, late] = [await begin(user), await begin(user)]
      const browser = createUserBrowser('login=ada')
      const page = await browser.open(late.link)
      await submitConsent(early.link)
      advanceClock(599)
      expect((await early.poll()).status).toBe(200)
      advanceClock(2)
      expect(getErrorSummary(await browser.decide(page))).toBe('400 request_expired')
      expect(getErrorSummary(await late.poll())).toBe('400 expired_token')
    })

    test('D01-CLIENT-3 V1-DEVICE-4 authenticates the request and every poll, as the same agent', async () => {
      const [user, other] = [fixture.createUser(newUser), fixture.createUser(newUser)]
      expect(getErrorSummary(await begin(user, { client_assertion: undefined }))).toBe('401 invalid_client')
      const assertion = user.agent.clientAuth(fixture.testSite.url)
      const device = await begin(user, assertion)
      expect(getErrorSummary(await begin(user, assertion))).toBe('401 invalid_client')
      await submitConsent(device.link)
      expect(getErrorSummary(await device.poll({}, { client: { key: createKey() } }))).toBe('401 invalid_client')
      const { device_code } = device.body
      expect(getErrorSummary(await (await begin(other)).poll({ device_code }))).toBe('400 invalid_grant')
      expect((await device.poll()).status).toBe(200)
    })

    test.each(selectHostCases(host, [undefined, 'admin', 'offline_access']))(
      'D01-SCOPE-5 V1-SCOPE-1 rejects the scope %s',
      async (scope) => {
        expect(getErrorSummary(await begin(fixture.createCachedAgentUser(newUser), { scope }))).toBe(
          '400 invalid_scope',
        )
      },
    )

    test('disconnecting revokes an approval, and revoking the agent invalidates a request', async () => {
      const { site } = fixture.testSite
      const user = fixture.createUser(newUser)
      const [approved, waiting] = [await begin(user), await begin(user)]
      await submitConsent(approved.link)
      await site.disconnect('ada', user.agent.id)
      expect(getErrorSummary(await approved.poll())).toBe('400 invalid_grant')
      await site.revokeAgent(user.agent.id)
      await site.agents.unblock(user.agent.id)
      await user.start()
      expect(getErrorSummary(await waiting.poll())).toBe('400 invalid_grant')
      expect(getErrorSummary(await createUserBrowser('login=ada').open(waiting.link))).toBe('400 request_expired')
    })
  })

  test("V1-DEVICE-4 discloses nothing about an unknown device code, or another agent's pending code", async () => {
    const { device_code } = (await begin(fixture.createUser())).body
    const other = await begin(fixture.createUser())
    for (const code of [device_code, 'unknown']) {
      expect(getErrorSummary(await other.poll({ device_code: code }))).toBe('400 invalid_grant')
    }
  })

  test('V1-TOKEN-10 rejects an unknown resource', async () => {
    expect(getErrorSummary(await begin(fixture.createCachedAgentUser(), { resource: 'https://other.example' }))).toBe(
      '400 invalid_target',
    )
  })

  test('V1-CLIENT-7 a code requested with a 0.1 audience can be redeemed only in 0.1', async () => {
    const user = fixture.createCachedAgentUser(createUserV01)
    const device = await begin(user)
    await submitConsent(device.link)
    const userV1 = { ...user.agent.clientAuth(fixture.testSite.url), session_id: undefined }
    expect(getErrorSummary(await device.poll(userV1))).toBe('400 invalid_grant')
    expect((await device.poll()).body.signed_in).toBe(true)
  })

  test('V1-CLIENT-6 a code requested with PS384, which allows blind signatures, can be redeemed only in 1.0', async () => {
    const agent = fixture.agents.addAgent()
    const [draftKey, blindKey] = [agent.key, createKey('PS384')]
    agent.jwks.keys.push({ ...blindKey.jwk, kid: blindKey.kid, alg: 'PS384' })
    const userV01 = createUserV01(agent, fixture.testSite)
    const { session_id } = (await userV01.start()).body
    agent.key = blindKey
    const device = await begin(createUserV1(agent, fixture.testSite))
    await submitConsent(device.link)
    agent.key = draftKey
    expect(getErrorSummary(await device.poll({ session_id }, { proof: true }))).toBe('400 invalid_grant')
    expect((await device.poll()).status).toBe(200)
  })

  test('prompts for the user code, normalizes the input, and preserves it through login', async () => {
    const { body } = await begin(fixture.createCachedAgentUser())
    const browser = createUserBrowser()
    expect(parseForm((await browser.open(body.verification_uri)).text).fields).toEqual([['user_code', '']])
    const login = await enterUserCode(browser, ` ${body.user_code.toLowerCase().replace('-', ' ')} `)
    browser.jar.set('login', 'ada')
    const page = await browser.open(fixture.testSite.url + new URL(login.url).searchParams.get('next'))
    expect(page.text).toContain(body.user_code)
    expect(getCheckedScopes(page)).toHaveLength(2)
  })

  test('V1-SIGNIN-2 D01-SEC-8 allows five incorrect codes per account, counting neither correct nor malformed ones', async () => {
    const testSite = await fixture.start()
    const { user_code } = (await startDeviceSignIn(fixture.createUser(createUserV1, testSite), testSite)).body
    const browser = createUserBrowser('login=guesser')
    const getStatus = async (code) => (await enterUserCode(browser, code, testSite)).status
    for (let guess = 1; guess <= 4; guess++) {
      expect([await getStatus('AAAA-AAAA'), await getStatus('ABC'), await getStatus(user_code)]).toEqual([
        400, 400, 200,
      ])
    }
    expect((await enterUserCode(browser, 'AAAA-AAAA', testSite)).text).toContain('That code is wrong')
    expect(await getStatus(user_code)).toBe(429)
    expect((await enterUserCode(createUserBrowser('login=ada'), user_code, testSite)).status).toBe(200)
  })

  test('V1-SIGNIN-2 limits concurrent attempts, and attempts from many accounts at one address', async () => {
    const testSite = await fixture.start({ signIn: { limits: { deviceGuesses: 1 } } })
    const guess = async (account) =>
      (await enterUserCode(createUserBrowser(`login=${account}`), 'AAAA-AAAA', testSite)).status
    expect((await Promise.all(['a', 'a', 'a'].map(guess))).sort()).toEqual([400, 429, 429])
    const others = await Promise.all(Array.from({ length: 20 }, (_, index) => guess(`b${index}`)))
    expect(others.filter((status) => status === 400)).toHaveLength(19)
  })

  test('limits the device codes per domain', async () => {
    const testSite = await fixture.start({ signIn: { limits: { agentSignInsPerMinute: 1 } } })
    expect((await startDeviceSignIn(fixture.createUser(createUserV1, testSite), testSite)).status).toBe(200)
    expect(getErrorSummary(await startDeviceSignIn(fixture.createUser(createUserV1, testSite), testSite))).toBe(
      '429 rate_limited',
    )
  })
})

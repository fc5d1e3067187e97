import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createKey, now } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'

const unknownKey = createKey()

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)
  const openPage = (path, cookie, init?) => send(suite.testSite.url + path, { ...init, headers: { cookie } })
  const mountWithTrust =
    (trust) =>
    ({ app, site, kit }) =>
      app.use(kit.tokenEndpoint(site), kit.browserSession(site, { trust, loginCookies: [] }))

  function expectRejected(response, description) {
    expect([response.status, response.headers.get('content-type'), response.cookies]).toEqual([
      400,
      'text/html; charset=utf-8',
      [],
    ])
    expect(response.text).toMatch(description)
  }

  test('D01-WEB-7 D01-WEB-8 with only the token endpoint beside it, it sets the cookie and sends the browser on', async () => {
    const testSite = await suite.another({}, mountWithTrust('any'))
    const response = await (await suite.started(testSite)).join({
      claims: { return_to: `${testSite.url}/rooms?city=bcn` },
    })
    expect([response.status, response.headers.get('location')]).toEqual([303, `${testSite.url}/rooms?city=bcn`])
    expect(response.cookies).toEqual([
      expect.stringMatching(/^__Host-poppy_session=[\w-]{43}; Path=\/; HttpOnly; Secure; SameSite=Lax$/),
    ])
  })

  test('discovery lists no endpoint that no agent is trusted to use', async () => {
    const testSite = await suite.another({}, (parts) => {
      parts.app.use(parts.kit.discovery(parts.site))
      mountWithTrust([])(parts)
    })
    const getWebProperty = async (path) => (await send(testSite.url + path)).body.web
    expect(await getWebProperty('/.well-known/poppy.json')).toEqual({})
    expect(await getWebProperty('/poppy/poppy-1.0.json')).toEqual({
      browser_session_endpoint: `${testSite.url}/poppy/join`,
    })
  })

  test.each([
    ['D01-WEB-1', 'an unpublished key', () => ({ key: unknownKey }), /signature/],
    ['D01-WEB-1', 'no typ', () => ({ header: { typ: undefined } }), /typ/],
    ['D01-WEB-3', 'another aud', () => ({ claims: { aud: `${suite.testSite.url}/poppy/token` } }), /aud/],
    ['D01-WEB-3', 'an exp that has passed', () => ({ claims: { iat: now() - 80, exp: now() - 31 } }), /expired/],
    ['D01-WEB-3', 'a lifetime over 60 s', () => ({ claims: { iat: now() - 1, exp: now() + 61 } }), /60 s/],
    ['D01-WEB-3', 'no iat', () => ({ claims: { iat: undefined } }), /iat/],
    ['D01-WEB-5', 'another user', () => ({ claims: { sub: 'other' } }), /Session/],
    ['D01-WEB-5', 'an unknown Session', () => ({ claims: { session_id: 'ses_unknown' } }), /Session/],
    ['D01-WEB-6', 'no return_to', () => ({ claims: { return_to: undefined } }), /return_to/],
  ])('%s D01-WEB-7 rejects %s with a page and no cookie', async (_rule, _defect, createOverrides, description) => {
    expectRejected(await (await suite.started()).join(createOverrides()), description)
  })

  test('D01-WEB-1 takes the assertion from the body only', async () => {
    const url = `${suite.testSite.url}/poppy/browser?assertion=${(await suite.started()).browserAssertion()}`
    expectRejected(await send(url, { form: { other: '1' } }), /missing/)
    expect((await send(url)).status).toBe(405)
  })

  test('D01-WEB-2 a Session assertion fails here, and a browser assertion at the token endpoint', async () => {
    const user = await suite.started()
    const claims = {
      aud: `${suite.testSite.url}/poppy/browser`,
      session_id: user.tokens.session_id,
      return_to: suite.testSite.url,
    }
    expectRejected(await send(claims.aud, { form: { assertion: user.assertion({ claims }) } }), /typ/)
    const assertion = user.browserAssertion({ claims: { aud: user.tokenUrl } })
    expect(await user.start({ assertion })).toMatchObject(matchError(400, 'invalid_grant', /typ/))
  })

  test('D01-WEB-4 rejects a replay', async () => {
    const user = await suite.started()
    expect((await user.join({ claims: { jti: 'once' } })).status).toBe(303)
    expectRejected(await user.join({ claims: { jti: 'once' } }), /used before/)
  })

  test("D01-WEB-5 rejects another agent's Session", async () => {
    const { sub, tokens } = await suite.started()
    expectRejected(await Object.assign(suite.v01(), { sub, tokens }).join(), /Session/)
  })

  test('D01-WEB-6 return_to is HTTPS, on the domain or a subdomain', async () => {
    const agent = suite.agents.addAgent()
    const testSite = await suite.another({
      origin: 'https://rooms.example',
      agents: { registered: [{ client_id: agent.id, jwks: agent.jwks }] },
    })
    const user = suite.v01(testSite, agent)
    await user.start()
    for (const return_to of ['https://ROOMS.example', 'https://book.rooms.example/a'])
      expect((await user.join({ claims: { return_to } })).status).toBe(303)
    const invalidUrls = [
      'http://rooms.example/',
      'https://badrooms.example/',
      'https://rooms.example.bad.example/',
      'https://rooms.example@bad.example/',
      'https://bad.example\\.rooms.example/',
      'https://rooms.example:8443/',
      '//bad.example',
      '/rooms',
      'javascript:alert(1)',
      testSite.url,
    ]
    for (const return_to of invalidUrls) expectRejected(await user.join({ claims: { return_to } }), /return_to/)
  })

  test('D01-WEB-6 a site on www. may return to its bare domain, and not to a sibling host', async () => {
    const agent = suite.agents.addAgent()
    const registered = [{ client_id: agent.id, jwks: agent.jwks }]
    const user = suite.v01(await suite.another({ origin: 'https://www.rooms.example', agents: { registered } }), agent)
    await user.start()
    const getStatus = async (host) => (await user.join({ claims: { return_to: `https://${host}/` } })).status
    const names = ['www.rooms.example', 'rooms.example', 'guests.rooms.example']
    expect(await Promise.all(names.map(getStatus))).toEqual([303, 303, 400])
  })

  test('only trusted agents may use it', async () => {
    const trusted = suite.agents.addAgent()
    for (const trust of [[trusted.id], async (clientId) => clientId === trusted.id]) {
      const testSite = await suite.another({}, mountWithTrust(trust))
      const user = suite.v01(testSite, trusted)
      await user.start()
      expect((await user.join()).status).toBe(303)
      expectRejected(await (await suite.started(testSite)).join(), /this agent/)
    }
  })

  test('D01-WEB-9 the cookie keeps its Session alive, and is cleared once that has ended', async () => {
    const { cookie } = await (await suite.started()).join()
    for (const _ of [1, 2]) {
      advanceClock(3500)
      expect((await openPage('/rooms', cookie)).body.caller.channel).toBe('web')
    }
    advanceClock(3700)
    const response = await openPage('/rooms', `${cookie}; login=bea`)
    expect(response.body).toEqual({ caller: null, user: 'bea' })
    expect(response.cookies).toEqual([expect.stringMatching(/^__Host-poppy_session=; Max-Age=0/)])
  })

  test('D01-WEB-10 D01-WEB-11 D01-SIGNIN-2 D01-SCOPE-2 sign-in, wider scopes and sign-out show on the very next page', async () => {
    const user = await suite.started()
    const { cookie } = await user.join()
    const signedOut = await openPage('/bookings', cookie)
    expect([signedOut.status, signedOut.challenge]).toEqual([403, 'DPoP error="sign_in_required", scope="poppy:read"'])
    const superseded = (await user.signIn('ada', ['poppy:read'])).body.refresh_token
    expect((await openPage('/bookings', cookie)).body.user).toBe('ada')
    expect((await openPage('/bookings', cookie, { method: 'POST' })).challenge).toMatch('insufficient_scope')
    await user.signIn('ada')
    await user.revoke(superseded)
    expect((await openPage('/bookings', cookie, { method: 'POST' })).body.user).toBe('ada')
    await user.revoke()
    expect((await openPage('/bookings', cookie)).challenge).toMatch('sign_in_required')
  })

  test("D01-WEB-11 the Session overrides the browser's own login on every page, and expires its cookie", async () => {
    const { cookie, cookies } = await (await suite.started()).join({ headers: { cookie: 'login=bea' } })
    expect(cookies).toContainEqual(expect.stringMatching(/^login=; Max-Age=0; Path=\//))
    expect((await openPage('/rooms', `login=bea; ${cookie}`)).body.user).toBeNull()
    expect((await openPage('/bookings', `login=bea; ${cookie}`)).status).toBe(403)
    expect((await openPage('/password', `login=bea; ${cookie}`)).status).toBe(403)
  })

  test('D01-WEB-12 a later assertion replaces the cookie', async () => {
    const user = await suite.started()
    const first = await user.join()
    await user.start()
    const second = await user.join({ headers: { cookie: first.cookie } })
    expect((await openPage('/rooms', second.cookie)).body.caller.sessionId).toBe(user.tokens.session_id)
    expect((await openPage('/rooms', first.cookie)).body.caller).toBeNull()
  })
})

import { describe, expect, test } from 'vitest'
import {
  createDirectRequest,
  createUserBrowser,
  getRedirectParams,
  signInDirect,
  submitConsent,
} from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createKey, hash } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { createUserV1, createUserV01, versions } from '../support/wire-agent.ts'
import { getCheckedScopes, getErrorSummary, selectHostCases, useSiteFixture } from './support.ts'

describe.each(hosts)('Direct sign-in on $name', (host) => {
  const fixture = useSiteFixture(host)

  /** A request that the user has approved. */
  async function approved(user, overrides?, testSite = fixture.testSite) {
    const request = createDirectRequest(user, testSite, overrides)
    return { ...request, code: (await submitConsent(request.url)).params.code }
  }

  test('D01-DISC-8 V1-META-8 V1-SIGNIN-1 V1-OFFLINE-1 V1-OFFLINE-4 advertises Direct and Device sign-in', async () => {
    const { url } = fixture.testSite
    const scopes = ['poppy:read', 'poppy:write', 'invoices']
    const read = async (name) => (await send(`${url}/.well-known/${name}`)).body
    expect((await read('poppy.json')).auth).toMatchObject({ direct: { scopes }, device: { scopes } })
    expect(await read('oauth-authorization-server')).toMatchObject({
      authorization_endpoint: `${url}/poppy/authorize`,
      device_authorization_endpoint: `${url}/poppy/device/code`,
      pushed_authorization_request_endpoint: `${url}/poppy/par`,
      require_pushed_authorization_requests: false,
      grant_types_supported: expect.arrayContaining([
        'authorization_code',
        'urn:ietf:params:oauth:grant-type:device_code',
      ]),
      scopes_supported: ['read', 'write', 'invoices'],
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
    })
    expect((await read('oauth-protected-resource')).scopes_supported).toEqual(['read', 'write', 'invoices'])
  })

  test('D01-SIGNIN-1 D01-DIRECT-5 issues an Account Token and a signed-in token for the Session', async () => {
    const user = fixture.createCachedAgentUser(createUserV01)
    const { session_id } = (await user.start()).body
    const { userId } = (await user.call('/rooms')).body.caller
    const tokens = await signInDirect(user, fixture.testSite)
    expect(tokens.body).toMatchObject({ token_type: 'DPoP', session_id, signed_in: true })
    expect(tokens.body.refresh_token_expires_in).toBe(90 * 86_400)
    await user.refresh({ session_id: undefined })
    expect(user.tokens.session_id).not.toBe(session_id)
    expect((await user.call('/bookings')).body).toMatchObject({ user: 'ada', caller: { userId } })
  })

  test('V1-TOKEN-1 V1-TOKEN-2 issues both tokens, with the granted scopes in scope', async () => {
    const user = fixture.createCachedAgentUser()
    const tokens = await signInDirect(user, fixture.testSite, { scope: 'read write', scopes: ['poppy:read'] })
    expect(tokens.body).toMatchObject({ token_type: 'Bearer', scope: 'read' })
    expect((await user.refresh()).body.scope).toBe('read')
    expect((await user.call('/bookings')).body.user).toBe('ada')
  })

  test('D01-DIRECT-2 V1-SIGNIN-4 D01-SEC-7 names the agent, account, scopes and duration, and warns', async () => {
    const user = fixture.createUser(createUserV1, fixture.testSite, {
      metadata: { logo_uri: 'https://agent.example/logo.svg' },
    })
    const page = await createUserBrowser('login=ada').open(createDirectRequest(user, fixture.testSite).url)
    const shown = ['>Errand<', `>${new URL(user.agent.id).host}<`, 'agent.example%2Flogo.svg', '>ada<']
    const expectedPhrases = ['See your bookings', 'Book and cancel rooms', '90 days', 'only if you have just asked']
    for (const text of [...shown, ...expectedPhrases]) expect(page.text).toContain(text)
    expect(getCheckedScopes(page)).toEqual(['poppy:read', 'poppy:write'])
    expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'")
    expect(page.headers.get('cache-control')).toBe('no-store')
  })

  test('D01-DIRECT-3 V1-DIRECT-3 returns code, state and iss, and keeps the query of redirect_uri', async () => {
    const redirect_uri = `${fixture.agents.url}/back?from=a%20b`
    const user = fixture.createUser(createUserV1, fixture.testSite, { metadata: { redirect_uris: [redirect_uri] } })
    const state = 'a&b=c #é\r\nX: y'
    const response = await submitConsent(createDirectRequest(user, fixture.testSite, { redirect_uri, state }).url)
    expect(response.status).toBe(303)
    expect(response.location.startsWith(`${redirect_uri}&code=`)).toBe(true)
    expect(response.params).toEqual({ from: 'a b', code: expect.any(String), state, iss: fixture.testSite.url })
  })

  test.each(
    selectHostCases(host, [
      ['Deny', { decision: 'deny' }],
      ['Allow with only a scope that was not requested', { scopes: ['invoices'] }],
      ['Allow with offline_access alone', { scopes: ['offline_access'] }],
    ]),
  )('D01-DIRECT-4 V1-DIRECT-3 V1-SCOPE-4 V1-OFFLINE-2 %s is access_denied', async (_, choice) => {
    const user = fixture.createUser()
    const request = createDirectRequest(user, fixture.testSite, { scope: 'read offline_access' })
    const { params } = await submitConsent(request.url, choice)
    expect(params).toEqual({ error: 'access_denied', state: request.params.state, iss: fixture.testSite.url })
    const denials = await fixture.testSite.events('signin.denied')
    expect(denials.at(-1)).toMatchObject({ agentId: user.agent.id, account: 'ada', method: 'direct' })
  })

  test.each(
    selectHostCases(host, [
      ['a longer path', (uri) => `${uri}/more`],
      ['a trailing slash', (uri) => `${uri}/`],
      ['an added query', (uri) => `${uri}?next=x`],
      ['other letter case', (uri) => uri.replace('back', 'Back')],
      ['a fragment', (uri) => `${uri}#x`],
      ['another host behind credentials', (uri) => uri.replace(/(:\d+)\//, '$1@other.example/')],
      ['a port that cannot exist', (uri) => uri.replace(/:\d+/, ':99999')],
      ['a script', () => 'javascript:alert(1)'],
      ['nothing', () => undefined],
    ]),
  )('D01-DIRECT-1 V1-DIRECT-2 shows an error, and does not redirect, for a redirect_uri with %s', async (_, alter) => {
    const user = fixture.createUser()
    const response = await send(
      createDirectRequest(user, fixture.testSite, { redirect_uri: alter(user.agent.redirectUri) }).url,
    )
    expect(getErrorSummary(response)).toBe('400 invalid_request')
    expect(response.headers.get('location')).toBeNull()
  })

  test('V1-DIRECT-2 V1-CLIENT-10 shows an error for an agent that is unknown, blocked or without keys', async () => {
    const blocked = fixture.agents.addAgent()
    await fixture.testSite.site.agents.block(blocked.id)
    const publicClient = fixture.agents.addAgent({
      metadata: { jwks_uri: undefined, token_endpoint_auth_method: 'none' },
    })
    for (const agent of [blocked, publicClient, { id: `${fixture.agents.url}/nobody.json` }, { id: 'not a url' }]) {
      expect(
        getErrorSummary(
          await send(
            createDirectRequest({ agent: { redirectUri: 'https://agent.example/back', ...agent } }, fixture.testSite)
              .url,
          ),
        ),
      ).toBe('400 invalid_client')
    }
  })

  test.each(
    selectHostCases(host, [
      ['V1-DIRECT-1 no challenge', { code_challenge: undefined }, 'invalid_request'],
      ['V1-DIRECT-1 the plain method', { code_challenge_method: 'plain' }, 'invalid_request'],
      ['V1-DIRECT-1 no method', { code_challenge_method: undefined }, 'invalid_request'],
      ['V1-DIRECT-1 a short challenge', { code_challenge: 'abc' }, 'invalid_request'],
      ['the implicit flow', { response_type: 'token' }, 'unsupported_response_type'],
      ['another response mode', { response_mode: 'fragment' }, 'invalid_request'],
      ['a request object', { request: 'a.b.c' }, 'request_not_supported'],
      ['a malformed dpop_jkt', { dpop_jkt: 'abc' }, 'invalid_request'],
      ['V1-TOKEN-10 an unknown resource', { resource: 'https://other.example' }, 'invalid_target'],
      ['D01-SCOPE-5 V1-SCOPE-1 no scope', { scope: undefined }, 'invalid_scope'],
      ['D01-SCOPE-5 V1-SCOPE-1 an unknown scope', { scope: 'read admin' }, 'invalid_scope'],
      ['V1-OFFLINE-2 offline_access alone', { scope: 'offline_access' }, 'invalid_scope'],
      ['the browser scope where no browser can join', { scope: 'read poppy:browser-sign-in' }, 'invalid_scope'],
    ]),
  )('V1-DIRECT-3 redirects with an error, state and iss for: %s', async (_, overrides, error) => {
    const request = createDirectRequest(fixture.createCachedAgentUser(), fixture.testSite, overrides)
    const response = await createUserBrowser().send(request.url)
    expect(getRedirectParams(response)).toMatchObject({ error, state: request.params.state, iss: fixture.testSite.url })
  })

  test('accepts a state of 2048 bytes or none, and rejects a longer or repeated one', async () => {
    const user = fixture.createCachedAgentUser()
    const buildUrlWithState = (state) => createDirectRequest(user, fixture.testSite, { state }).url
    expect((await submitConsent(buildUrlWithState('s'.repeat(2048)))).params.state).toHaveLength(2048)
    expect(Object.keys((await submitConsent(buildUrlWithState(undefined))).params)).toEqual(['code', 'iss'])
    for (const url of [buildUrlWithState('s'.repeat(2049)), `${buildUrlWithState('a')}&state=b`]) {
      expect(getRedirectParams(await createUserBrowser().send(url)).error).toBe('invalid_request')
    }
  })

  test('is not an open redirect: an error is a link for an unvetted agent, and a redirect for a vetted one', async () => {
    const redirect_uri = 'https://127.0.0.1/back'
    const user = fixture.createUser(createUserV1, fixture.testSite, { metadata: { redirect_uris: [redirect_uri] } })
    const { url } = createDirectRequest(user, fixture.testSite, { redirect_uri, scope: 'Call 555-0100 now' })
    const page = await createUserBrowser().send(url)
    expect([getErrorSummary(page), page.location]).toEqual(['400 invalid_scope', undefined])
    expect(page.text).toContain(` href="${redirect_uri}?error=invalid_scope`)
    await fixture.testSite.site.agents.vet(user.agent.id)
    expect(getRedirectParams(await createUserBrowser().send(url)).error).toBe('invalid_scope')
  })

  describe.each(versions)('in $version', ({ newUser }) => {
    test.each(
      selectHostCases(host, [
        ['a wrong verifier', { code_verifier: 'v'.repeat(43) }],
        ['no verifier', { code_verifier: undefined }],
        ['another redirect_uri', { redirect_uri: 'https://agent.example/other' }],
        ['no redirect_uri', { redirect_uri: undefined }],
        ['an unknown code', { code: 'unknown' }],
      ]),
    )('D01-DIRECT-5 V1-DIRECT-1 rejects %s, and leaves the code usable', async (_, form) => {
      const { code, redeem } = await approved(fixture.createCachedAgentUser(newUser))
      expect(getErrorSummary(await redeem(code, form))).toBe('400 invalid_grant')
      expect((await redeem(code)).status).toBe(200)
    })

    test('V1-DIRECT-1 rejects a verifier short enough to guess, even if it matches', async () => {
      const { code, redeem } = await approved(fixture.createCachedAgentUser(newUser), { code_challenge: hash('short') })
      expect(getErrorSummary(await redeem(code, { code_verifier: 'short' }))).toBe('400 invalid_grant')
    })

    test("D01-DIRECT-5 V1-CLIENT-5 rejects a code from another agent, or without the agent's signature", async () => {
      const { code, redeem } = await approved(fixture.createUser(newUser))
      expect(getErrorSummary(await redeem(code, {}, { client: { key: createKey() } }))).toBe('401 invalid_client')
      const other = fixture.createUser(newUser)
      const session_id = (await other.start())?.body.session_id
      const asOther = { ...other.agent.clientAuth(fixture.testSite.url), session_id }
      expect(getErrorSummary(await redeem(code, asOther))).toBe('400 invalid_grant')
    })

    test('D01-DIRECT-3 reusing a code revokes its tokens, but only with the correct verifier', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const { code, redeem } = await approved(user)
      await redeem(code)
      await redeem(code, { code_verifier: 'v'.repeat(43) })
      expect((await user.call('/bookings')).body.user).toBe('ada')
      advanceClock(120)
      expect(getErrorSummary(await redeem(code))).toBe('400 invalid_grant')
      expect(getErrorSummary(await user.call('/bookings'))).toBe('401 invalid_token')
      expect(getErrorSummary(await user.refresh())).toBe('400 invalid_grant')
    })

    test('D01-DIRECT-3 issues tokens to exactly one of several concurrent redemptions', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      await user.start()
      const { code, redeem } = await approved(user)
      const responses = await Promise.all([1, 2, 3, 4].map(() => redeem(code)))
      expect(responses.map(({ status }) => status).sort()).toEqual([200, 400, 400, 400])
    })

    test('V1-SIGNIN-2 a code works at 59 s and not at 61 s', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      advanceClock(0)
      const [early, late] = [await approved(user), await approved(user)]
      advanceClock(59)
      expect((await early.redeem(early.code)).status).toBe(200)
      advanceClock(2)
      expect(getErrorSummary(await late.redeem(late.code))).toBe('400 invalid_grant')
    })

    test('D01-SCOPE-4 V1-SCOPE-2 grants no scope that was not requested, even if the form includes it', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const scopes = ['poppy:read', 'poppy:write', 'invoices']
      expect((await signInDirect(user, fixture.testSite, { scope: 'poppy:read', scopes })).body.scope).toBe(
        'poppy:read',
      )
      expect(getErrorSummary(await user.call('/bookings', { json: {} }))).toBe('403 insufficient_scope')
    })

    test('V1-SCOPE-2 V1-SIGNIN-3 V1-DIRECT-4 requires consent again for every scope, and never merges grants', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      await signInDirect(user, fixture.testSite)
      for (const prompt of ['consent', 'none', undefined]) {
        const page = await createUserBrowser('login=ada').open(
          createDirectRequest(user, fixture.testSite, { prompt }).url,
        )
        expect(getCheckedScopes(page)).toEqual(['poppy:read', 'poppy:write'])
      }
      expect((await signInDirect(user, fixture.testSite, { scope: 'invoices' })).body.scope).toBe('invoices')
      expect(getErrorSummary(await user.call('/bookings'))).toBe('403 insufficient_scope')
    })

    test('D01-SIGNIN-2 V1-SCOPE-8 a pending, denied or broader sign-in leaves earlier tokens unchanged', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const first = (await signInDirect(user, fixture.testSite, { scope: 'poppy:read' })).body
      const getTokenScopes = async (token) => (await user.call('/bookings', { token })).body.caller.scopes
      await approved(user)
      await submitConsent(createDirectRequest(user, fixture.testSite).url, { decision: 'deny' })
      const second = (await signInDirect(user, fixture.testSite)).body
      expect(await getTokenScopes(first.access_token)).toEqual(['poppy:read'])
      await user.revoke(first.refresh_token)
      expect(await getTokenScopes(second.access_token)).toEqual(['poppy:read', 'poppy:write'])
    })

    test('V1-OFFLINE-1 V1-OFFLINE-3 tolerates offline_access, and neither shows nor grants it', async () => {
      const request = createDirectRequest(fixture.createCachedAgentUser(newUser), fixture.testSite, {
        scope: 'offline_access  invoices',
      })
      const browser = createUserBrowser('login=ada')
      const page = await browser.open(request.url)
      expect(page.text).not.toContain('offline_access')
      const { body } = await request.redeem(getRedirectParams(await browser.decide(page)).code)
      expect(body).toMatchObject({ scope: 'invoices', refresh_token: expect.any(String) })
    })

    test('D01-OUT-5 V1-REVOKE-3 disconnecting revokes an unredeemed code', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const { code, redeem } = await approved(user)
      await fixture.testSite.site.disconnect('ada', user.agent.id)
      expect(getErrorSummary(await redeem(code))).toBe('400 invalid_grant')
    })

    test('D01-SIGNIN-3 V1-SIGNIN-5 revoking an agent invalidates its codes and open pages, even after it is unblocked', async () => {
      const { site } = fixture.testSite
      const user = fixture.createUser(newUser)
      const { code, redeem } = await approved(user)
      const browser = createUserBrowser('login=ada')
      const page = await browser.open(createDirectRequest(user, fixture.testSite).url)
      await site.revokeAgent(user.agent.id)
      expect(getErrorSummary(await browser.decide(page))).toBe('400 invalid_client')
      await site.agents.unblock(user.agent.id)
      expect(getErrorSummary(await browser.decide(page))).toBe('400 request_expired')
      expect(getErrorSummary(await redeem(code))).toBe('400 invalid_grant')
    })
  })

  test("D01-DIRECT-5 D01-SESSION-9 rejects another agent's Session, and one that has had another account", async () => {
    const user = fixture.createCachedAgentUser(createUserV01)
    const { code, redeem } = await approved(user)
    const { session_id } = (await fixture.createUser(createUserV01).start()).body
    expect(getErrorSummary(await redeem(code, { session_id }))).toBe('400 invalid_session')
    expect((await redeem(code)).status).toBe(200)
    expect(getErrorSummary(await signInDirect(user, fixture.testSite, { account: 'bo' }))).toBe('400 account_mismatch')
  })

  test('D01-SESSION-9 a code that was rejected in the wrong Session can be redeemed in a new one', async () => {
    const user = fixture.createCachedAgentUser(createUserV01)
    await user.signIn('bo')
    const { code, redeem } = await approved(user)
    expect(getErrorSummary(await redeem(code))).toBe('400 account_mismatch')
    await user.start()
    expect((await redeem(code)).status).toBe(200)
  })

  test('D01-DIRECT-1 a 0.1-only site shows no consent page for a redirect to another port', async () => {
    const testSite = await fixture.start({ versions: ['0.1'] })
    const user = fixture.createUser(createUserV01, testSite, { metadata: { redirect_uris: ['http://127.0.0.1/cb'] } })
    const { url } = createDirectRequest(user, testSite, { redirect_uri: 'http://127.0.0.1:50123/cb' })
    expect(getErrorSummary(await send(url))).toBe('400 invalid_request')
  })

  test('dpop_jkt binds the code to a key', async () => {
    const user = createUserV1(fixture.agents.addAgent(), fixture.testSite, { dpop: true })
    const { code, redeem } = await approved(user, { dpop_jkt: user.dpopKey.thumbprint })
    expect(getErrorSummary(await redeem(code, {}, { proof: false }))).toBe('400 invalid_grant')
    expect((await redeem(code)).body.token_type).toBe('DPoP')
  })

  test("V1-DIRECT-2 D01-DIRECT-1 a loopback redirect's port may differ in 1.0, and not in 0.1", async () => {
    const agent = fixture.agents.addAgent({
      metadata: { redirect_uris: ['http://127.0.0.1/cb', 'http://[::1]:80/cb'] },
    })
    for (const redirect_uri of ['http://127.0.0.1:50123/cb', 'http://[::1]:50123/cb']) {
      const v01 = await approved(createUserV01(agent, fixture.testSite), { redirect_uri })
      expect(getErrorSummary(await v01.redeem(v01.code))).toBe('400 invalid_grant')
      const v1 = await approved(createUserV1(agent, fixture.testSite), { redirect_uri })
      expect((await v1.redeem(v1.code)).status).toBe(200)
    }
  })

  test('D01-CLIENT-2 V1-DIRECT-2 on a public site, loopback redirects require 1.0 and an HTTPS port must match', async () => {
    const testSite = await fixture.start({ origin: 'https://rooms.example' })
    const [loopback, secure] = ['http://127.0.0.1/cb', 'https://agent.example/cb']
    const agent = await fixture.registerAgent(testSite, { redirect_uris: [loopback, secure] })
    const getStatus = async (newUser, redirect_uri) => {
      const { code, redeem } = await approved(newUser(agent, testSite), { redirect_uri }, testSite)
      return (await redeem(code)).status
    }
    expect(await getStatus(createUserV01, loopback)).toBe(400)
    expect(await getStatus(createUserV1, loopback)).toBe(200)
    expect(await getStatus(createUserV01, secure)).toBe(200)
    const otherPort = createDirectRequest({ agent }, testSite, { redirect_uri: 'https://agent.example:8443/cb' })
    expect(getErrorSummary(await send(otherPort.url))).toBe('400 invalid_request')
  })

  test('a code redeems only in a version that the site serves', async () => {
    const v01Only = await fixture.start({ versions: ['0.1'] })
    expect(getErrorSummary(await signInDirect(fixture.createUser(createUserV1, v01Only), v01Only))).toBe(
      '400 invalid_grant',
    )
    expect((await signInDirect(fixture.createUser(createUserV01, v01Only), v01Only)).status).toBe(200)
  })

  test('limits the stored requests per address, and each expires after ten minutes', async () => {
    const testSite = await fixture.start({ signIn: { limits: { anonymousSignInsPerMinute: 2 } } })
    const { url } = createDirectRequest(fixture.createUser(createUserV1, testSite), testSite)
    const browser = createUserBrowser('login=ada')
    advanceClock(0)
    const [early, late, over] = [
      await browser.open(url),
      await browser.open(`${url}`.replace('state=', 'state=2')),
      await browser.open(url),
    ]
    expect([getErrorSummary(over), over.headers.get('retry-after')]).toEqual(['429 rate_limited', '60'])
    advanceClock(599)
    expect(getRedirectParams(await browser.decide(early))).toHaveProperty('code')
    advanceClock(2)
    expect(getErrorSummary(await browser.decide(late))).toBe('400 request_expired')
  })
})

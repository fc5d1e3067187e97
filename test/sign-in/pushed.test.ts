import { describe, expect, test } from 'vitest'
import { createDirectRequest, createUserBrowser, getRedirectParams, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createKey } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { createDpopProof, createUserV1, createUserV01, versions } from '../support/wire-agent.ts'
import { getCheckedScopes, getErrorSummary, postAsAgent, selectHostCases, useSiteFixture } from './support.ts'

describe.each(hosts)('pushed requests on $name', (host) => {
  const fixture = useSiteFixture(host, { signIn: { direct: { par: 'required' } } })

  async function push(user, { testSite = fixture.testSite, form, ...options } = {}) {
    const { params, redeem } = createDirectRequest(user, testSite)
    const response = await postAsAgent(user, testSite, 'par', { ...params, ...form }, options)
    const query = new URLSearchParams({ client_id: user.agent.id, request_uri: response.body.request_uri })
    return { ...response, redeem, url: `${testSite.url}/poppy/authorize?${query}` }
  }

  test.each(versions)(
    'V1-DIRECT-5 opens by request_uri, ignoring the rest of the link, in $version',
    async (protocol) => {
      const pushed = await push(fixture.createCachedAgentUser(protocol.newUser), {
        form: { scope: 'poppy:read', state: 'pushed' },
      })
      expect([pushed.status, pushed.body.expires_in]).toEqual([201, 600])
      const { params } = await submitConsent(`${pushed.url}&scope=invoices&state=link`)
      expect(params.state).toBe('pushed')
      expect((await pushed.redeem(params.code)).body.scope).toBe('poppy:read')
    },
  )

  test('V1-DIRECT-5 when required, is advertised as such and rejects a request in the query string', async () => {
    const metadata = await send(`${fixture.testSite.url}/.well-known/oauth-authorization-server`)
    expect(metadata.body.require_pushed_authorization_requests).toBe(true)
    const response = await createUserBrowser('login=ada').send(
      createDirectRequest(fixture.createCachedAgentUser(), fixture.testSite).url,
    )
    expect(getRedirectParams(response)).toMatchObject({ error: 'invalid_request', iss: fixture.testSite.url })
  })

  test.each(
    selectHostCases(host, [
      ['V1-CLIENT-5 no assertion', { client_assertion: undefined }, '401 invalid_client'],
      ['V1-DIRECT-2 an unlisted redirect_uri', { redirect_uri: 'https://other.example/' }, '400 invalid_request'],
      ['V1-DIRECT-1 no PKCE', { code_challenge: undefined }, '400 invalid_request'],
      ['V1-SCOPE-1 an unknown scope', { scope: 'admin' }, '400 invalid_scope'],
      ['a request_uri', { request_uri: 'urn:example' }, '400 invalid_request'],
    ]),
  )('rejects in JSON: %s', async (_, form, expectedError) => {
    const { status, body } = await push(fixture.createCachedAgentUser(), { form })
    expect(`${status} ${body.error}`).toBe(expectedError)
  })

  test('V1-CLIENT-9 rejects a replayed assertion', async () => {
    const user = fixture.createCachedAgentUser()
    const form = user.agent.clientAuth(fixture.testSite.url)
    expect((await push(user, { form })).status).toBe(201)
    expect(getErrorSummary(await push(user, { form }))).toBe('401 invalid_client')
  })

  test('opened at 570 s and reloaded at 610 s, is accessible to that browser only, and issues one code', async () => {
    const pushed = await push(fixture.createCachedAgentUser())
    const [browser, latecomer] = [createUserBrowser('login=ada'), createUserBrowser('login=ada')]
    advanceClock(570)
    const first = await browser.open(pushed.url)
    advanceClock(40)
    const again = await browser.open(pushed.url)
    expect(getCheckedScopes(again)).toHaveLength(2)
    expect(getCheckedScopes(await browser.open(first.url))).toHaveLength(2)
    for (const url of [pushed.url, first.url]) {
      const page = await latecomer.open(url)
      expect([getErrorSummary(page), page.text]).toEqual([
        '400 request_expired',
        expect.stringContaining('open in another browser'),
      ])
    }
    expect((await pushed.redeem(getRedirectParams(await browser.decide(again)).code)).status).toBe(200)
    expect((await browser.decide(first)).text).toContain('changed nothing')
    expect((await browser.open(pushed.url)).text).toContain('already answered')
  })

  test('stores the last eight browsers that opened it, and accepts no decision from an earlier one', async () => {
    const { url } = await push(fixture.createCachedAgentUser())
    const [first, second] = [createUserBrowser('login=ada'), createUserBrowser('login=ada')]
    const pages = [await first.open(url), await second.open(url)]
    await Promise.all(Array.from({ length: 7 }, () => send(url)))
    expect(getCheckedScopes(await first.decide(pages[0]))).toHaveLength(2)
    pages[1] = await second.open(url)
    expect(getRedirectParams(await second.decide(pages[1]))).toHaveProperty('code')
  })

  test('V1-DIRECT-5 request_uri must have the URN prefix and identify a pushed request', async () => {
    const testSite = await fixture.start()
    const user = fixture.createUser(createUserV1, testSite)
    const { url } = await push(user, { testSite })
    const { location } = await createUserBrowser().send(createDirectRequest(user, testSite).url)
    for (const invalidUrl of [
      url.replace('=urn', '=URI'),
      url.replace(/[\w-]{43}$/, getRedirectParams({ location }).request),
    ]) {
      expect(getErrorSummary(await send(invalidUrl))).toBe('400 request_expired')
    }
  })

  test('can be opened at 599 s and not at 601 s', async () => {
    advanceClock(0)
    const [early, late] = [await push(fixture.createCachedAgentUser()), await push(fixture.createCachedAgentUser())]
    advanceClock(599)
    expect((await submitConsent(early.url)).params).toHaveProperty('code')
    advanceClock(2)
    expect(getErrorSummary(await createUserBrowser('login=ada').open(late.url))).toBe('400 request_expired')
  })

  test('continues in a second browser from the URL of the consent page, 95 s after it was pushed', async () => {
    const pushed = await push(fixture.createCachedAgentUser())
    advanceClock(95)
    const { url } = await createUserBrowser('login=ada').open(pushed.url)
    expect((await pushed.redeem((await submitConsent(url)).params.code)).status).toBe(200)
  })

  test('survives a link preview, and cannot be opened with another client_id', async () => {
    const user = fixture.createCachedAgentUser()
    const pushed = await push(user)
    const renamed = new URL(pushed.url)
    renamed.searchParams.set('client_id', fixture.agents.addAgent().id)
    expect(getErrorSummary(await send(renamed))).toBe('400 request_expired')
    await createUserBrowser().open(pushed.url)
    expect((await submitConsent(pushed.url)).params).toHaveProperty('code')
  })

  test('V1-CLIENT-7 a request pushed with a 0.1 audience can be redeemed only in 0.1', async () => {
    const user = fixture.createCachedAgentUser(createUserV01)
    const pushed = await push(user)
    const { code } = (await submitConsent(pushed.url)).params
    const userV1 = { ...user.agent.clientAuth(fixture.testSite.url), session_id: undefined }
    expect(getErrorSummary(await pushed.redeem(code, userV1))).toBe('400 invalid_grant')
    expect((await pushed.redeem(code)).status).toBe(200)
  })

  test('V1-DIRECT-5 a DPoP proof binds the code to its key', async () => {
    const user = createUserV1(fixture.agents.addAgent(), fixture.testSite, { dpop: true })
    const proof = () => ({ dpop: createDpopProof(user.dpopKey, 'POST', `${fixture.testSite.url}/poppy/par`) })
    const form = { dpop_jkt: createKey().thumbprint }
    expect(getErrorSummary(await push(user, { headers: proof(), form }))).toBe('400 invalid_request')
    expect(getErrorSummary(await push(user, { headers: { dpop: 'a.b.c' } }))).toBe('400 invalid_dpop_proof')
    const pushed = await push(user, { headers: proof() })
    const { code } = (await submitConsent(pushed.url)).params
    const rightKey = user.dpopKey
    user.dpopKey = createKey()
    expect(getErrorSummary(await pushed.redeem(code))).toBe('400 invalid_grant')
    user.dpopKey = rightKey
    expect((await pushed.redeem(code)).body.token_type).toBe('DPoP')
  })

  test('D01-DPOP-8 with nonces on, PAR and revocation need no proof, and a retry passes', async () => {
    const testSite = await fixture.start({ tokenEndpoint: { nonces: true } })
    const user = createUserV1(fixture.agents.addAgent(), testSite, { dpop: true })
    const pushed = await push(user, { testSite })
    const { code } = (await submitConsent(pushed.url)).params
    const sameAssertion = user.agent.clientAuth(testSite.url)
    const nonceChallenge = await pushed.redeem(code, sameAssertion)
    expect(getErrorSummary(nonceChallenge)).toBe('400 use_dpop_nonce')
    const proof = { claims: { nonce: nonceChallenge.headers.get('dpop-nonce') } }
    expect((await pushed.redeem(code, sameAssertion, { proof })).status).toBe(200)
    expect((await user.revoke()).status).toBe(200)
  })

  test("is rate-limited per domain for unvetted agents, and unauthenticated clients cannot consume an agent's quota", async () => {
    const testSite = await fixture.start({ signIn: { limits: { agentSignInsPerMinute: 1 } } })
    const [user, sibling] = [fixture.createUser(createUserV1, testSite), fixture.createUser(createUserV1, testSite)]
    await send(createDirectRequest(user, testSite).url)
    await push(user, { testSite, form: user.agent.clientAuth(testSite.url, { key: createKey() }) })
    expect((await push(user, { testSite })).status).toBe(201)
    expect(getErrorSummary(await push(sibling, { testSite }))).toBe('429 rate_limited')
    await testSite.site.agents.vet(sibling.agent.id)
    expect((await push(sibling, { testSite })).status).toBe(201)
  })
})

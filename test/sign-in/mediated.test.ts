import { ProtocolError } from 'poppy-kit'
import { createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { signInDirect } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createKey } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { createUserV1, createUserV01, versions } from '../support/wire-agent.ts'
import {
  COMPLETE,
  countOutcomes,
  createMediatedHooks,
  createMemberId,
  FIELDS,
  getOutcome,
  MEDIATED_GRANT,
  OUTCOMES,
  PASSWORD,
  runConcurrently,
  SENT_TO,
  submitCredentials,
  submitOneTimeCode,
  submitPassword,
} from './mediated-support.ts'
import { getErrorSummary, useSiteFixture, withBrowserSession } from './support.ts'

const BROWSER = 'poppy:browser-sign-in'

describe.each(hosts)('mediated sign-in on $name', (host) => {
  const { signIn, outbox, checks, getSentCode } = createMediatedHooks()
  /** The results of `scopesFor`, by client_id. */
  const rules = new Map()
  const scopesFor = ({ agent, offered }) => rules.get(agent.id) ?? offered
  const fixture = useSiteFixture(host, { signIn: { ...signIn, scopesFor }, after: withBrowserSession })

  async function documents({ url }) {
    const paths = ['.well-known/poppy.json', 'poppy/poppy-1.0.json', '.well-known/oauth-authorization-server']
    return Promise.all(paths.map(async (path) => (await send(`${url}/${path}`)).body))
  }
  /** Starts a sign-in that requires a one-time code. */
  async function awaitingCode(user) {
    const member = createMemberId('coded')
    const first = await submitCredentials(user, member)
    return { member, first, code: getSentCode(member) }
  }

  test('V1-MED-2 V1-MED-3 V1-MED-5 is advertised in both versions, beside an issuer that has sign-in', async () => {
    const [v01, v1, issuer] = await documents(fixture.testSite)
    const endpoint = `${fixture.testSite.url}/poppy/mediated`
    expect(v01.auth.mediated).toEqual({ endpoint, fields: FIELDS, scopes: ['poppy:read', 'poppy:write'] })
    expect(v1.extensions['mediated-sign-in']).toEqual([{ version: '1', fields: FIELDS, scopes: ['read', 'write'] }])
    expect([v1.auth.issuer, v1.auth.disabled]).toEqual([fixture.testSite.url, undefined])
    expect(issuer.grant_types_supported).toContain(MEDIATED_GRANT)
    expect(issuer.scopes_supported).toEqual(expect.arrayContaining(['read', 'write']))
  })

  test('V1-MED-1 is neither advertised nor served unless the mediated option is set', async () => {
    const testSite = await fixture.start()
    expect(JSON.stringify(await documents(testSite))).not.toContain('mediated')
    expect(getErrorSummary(await submitCredentials(fixture.createUser(createUserV1, testSite), createMemberId()))).toBe(
      '400 unsupported_grant_type',
    )
    expect((await send(`${testSite.url}/poppy/mediated`, { json: {} })).status).toBe(404)
  })

  test('is served only in the versions that the site serves, and needs no login page', async () => {
    const mediatedOnly = { ...signIn, direct: false, device: false, loginUrl: undefined }
    const v01Only = await fixture.start({ versions: ['0.1'], signIn: mediatedOnly, currentAccount: undefined })
    expect(getOutcome(await submitCredentials(fixture.createUser(createUserV01, v01Only), createMemberId()))).toBe(
      COMPLETE,
    )
    expect(getOutcome(await submitCredentials(fixture.createUser(createUserV1, v01Only), createMemberId()))).toBe(
      '400 unsupported_grant_type',
    )
    const v1Only = await fixture.start({ versions: ['1.0'], signIn: mediatedOnly })
    expect((await send(`${v1Only.url}/poppy/mediated`, { json: {} })).status).toBe(404)
  })

  test('D01-MED-1 D01-SIGNIN-1 responds as draft 0.1 specifies, and signs in the Session', async () => {
    advanceClock(0)
    const user = fixture.createCachedAgentUser(createUserV01)
    const { session_id } = (await user.start()).body
    const { first, code } = await awaitingCode(user)
    expect(first.body).toEqual({
      status: 'code_required',
      sign_in_id: expect.stringMatching(/^[\w-]+$/),
      code: { sent_to: SENT_TO },
      expires_at: new Date(Date.now() + 600_000).toISOString(),
    })
    const { body, headers } = await submitOneTimeCode(user, first, code)
    expect(body).toMatchObject({ status: 'complete', token_type: 'DPoP', session_id, signed_in: true })
    expect([body.refresh_token_expires_in, headers.get('cache-control')]).toEqual([90 * 86_400, 'no-store'])
    expect(getErrorSummary(await user.call('/bookings', { proof: { key: createKey() } }))).toBe(
      '401 invalid_dpop_proof',
    )
  })

  test('V1-MED-7 V1-MED-9 V1-MED-10 V1-MED-13 responds as 1.0 specifies, and binds tokens to a DPoP key', async () => {
    advanceClock(0)
    const user = createUserV1(fixture.agents.addAgent(), fixture.testSite, { dpop: true })
    const { first, code } = await awaitingCode(user)
    expect([first.status, first.headers.get('cache-control')]).toEqual([400, 'no-store'])
    const expectedFields = { error: 'code_required', sign_in_id: expect.any(String), sent_to: SENT_TO }
    expect(first.body).toMatchObject({ ...expectedFields, expires_in: 600 })
    advanceClock(100)
    expect((await submitOneTimeCode(user, first, 'wrong')).body).toEqual({ ...first.body, expires_in: 500 })
    const widened = { grant_type: MEDIATED_GRANT, sign_in_id: first.body.sign_in_id, scope: 'read write' }
    const { body } = await user.token({ ...widened, one_time_code: code })
    expect(body).toMatchObject({ token_type: 'DPoP', scope: 'poppy:read' })
    expect(getErrorSummary(await user.refresh({}, { proof: false }))).toBe('400 invalid_grant')
  })

  describe.each(versions)('in $version', ({ version, newUser }) => {
    const { FAILED, CODE, EXPIRED, UNKNOWN } = OUTCOMES[version]

    test('D01-MED-1 V1-MED-8 V1-TOKEN-1 creates a grant that can be listed, refreshed and revoked', async () => {
      const { site, events } = fixture.testSite
      const [user, member] = [fixture.createUser(newUser), createMemberId()]
      expect((await submitCredentials(user, member)).body).toMatchObject({
        scope: 'poppy:read',
        refresh_token: expect.any(String),
      })
      expect(checks.at(-1)).toMatchObject({ agent: { id: user.agent.id }, vetted: false, scopes: ['poppy:read'] })
      expect((await events('signin.completed')).at(-1)).toMatchObject({ method: 'mediated', account: member, version })
      await user.refresh()
      expect((await user.call('/bookings')).body.user).toBe(member)
      expect(getErrorSummary(await user.call('/bookings', { json: {} }))).toBe('403 insufficient_scope')
      expect(await site.connectedAgents(member)).toHaveLength(1)
      await site.disconnect(member)
      expect(getErrorSummary(await user.call('/bookings'))).toBe('401 invalid_token')
    })

    test('D01-SEC-9 V1-MED-13 responds identically to an unknown account, a banned account and an incorrect password', async () => {
      const [user, banned] = [fixture.createUser(newUser), createMemberId('coded')]
      fixture.testSite.banned.add(banned)
      const replies = [
        await submitPassword(user, createMemberId()),
        await submitCredentials(user, createMemberId('nobody')),
        await submitCredentials(user, banned),
      ]
      expect(countOutcomes(replies)).toEqual({ [FAILED]: 3 })
      expect(new Set(replies.map(({ text, headers }) => `${text} ${[...headers.keys()]}`)).size).toBe(1)
      expect(outbox.map(({ account }) => account)).not.toContain(banned)
      expect((await fixture.testSite.events('signin.denied')).at(-1)).toMatchObject({ agentId: user.agent.id, version })
    })

    test('D01-SCOPE-4 D01-SCOPE-5 V1-MED-6 V1-MED-14 rejects a scope outside mediated.scopes before calling check', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const before = checks.length
      for (const scope of [undefined, 'admin', 'poppy:read invoices', `poppy:read ${BROWSER}`, 'offline_access']) {
        expect(getOutcome(await submitCredentials(user, createMemberId(), { scope }))).toBe('400 invalid_scope')
      }
      expect(checks).toHaveLength(before)
    })

    test('V1-MED-6 V1-SCOPE-3 V1-CLIENT-11 grants fewer scopes to one agent, or rejects it', async () => {
      const user = fixture.createUser(newUser)
      rules.set(user.agent.id, ['poppy:read', 'invoices'])
      const scope = 'poppy:read poppy:write offline_access'
      expect((await submitCredentials(user, createMemberId(), { scope })).body.scope).toBe('poppy:read')
      rules.set(user.agent.id, [])
      expect(getOutcome(await submitCredentials(user, createMemberId()))).toBe('400 unauthorized_client')
    })

    test('accepts a value of 1024 characters, and rejects one that is longer, empty or missing', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      expect(getOutcome(await submitPassword(user, createMemberId(), 'x'.repeat(1024)))).toBe(FAILED)
      const structured = version === '0.1' ? [1234, null, { $ne: '' }, [PASSWORD]] : []
      for (const password of ['x'.repeat(1025), '', undefined, ...structured]) {
        expect(getOutcome(await submitCredentials(user, createMemberId(), { scope: 'read', password }))).toBe(
          '400 invalid_request',
        )
      }
      expect(getOutcome(await submitOneTimeCode(user, (await awaitingCode(user)).first, undefined))).toBe(
        '400 invalid_request',
      )
    })

    test('D01-MED-1 D01-MED-5 V1-MED-10 V1-MED-11 accepts the correct code on the fifth attempt, once', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const { member, first, code } = await awaitingCode(user)
      expect(await fixture.testSite.site.connectedAgents(member)).toEqual([])
      expect(countOutcomes(await runConcurrently(4, () => submitOneTimeCode(user, first, 'wrong')))).toEqual({
        [CODE]: 4,
      })
      expect(outbox.filter(({ account }) => account === member)).toHaveLength(1)
      expect(getOutcome(await submitOneTimeCode(user, first, ` ${code.slice(0, 3)} ${code.slice(3)}\n`))).toBe(COMPLETE)
      expect((await user.call('/bookings')).body.user).toBe(member)
      expect(getOutcome(await submitOneTimeCode(user, first, code))).toBe(UNKNOWN)
    })

    test('D01-MED-1 V1-MED-11 fails permanently on the fifth incorrect code, even with concurrent attempts', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const { first, code } = await awaitingCode(user)
      expect(countOutcomes(await runConcurrently(7, () => submitOneTimeCode(user, first, 'wrong')))).toEqual({
        [CODE]: 4,
        [FAILED]: 3,
      })
      expect(getOutcome(await submitOneTimeCode(user, first, code))).toBe(FAILED)
    })

    test('issues tokens to exactly one of several concurrent correct codes', async () => {
      const user = fixture.createCachedAgentUser(newUser)
      const { first, code } = await awaitingCode(user)
      expect(countOutcomes(await runConcurrently(3, () => submitOneTimeCode(user, first, code)))[COMPLETE]).toBe(1)
    })

    test('D01-MED-1 V1-MED-13 a code works at 599 s and has expired at 601 s', async () => {
      advanceClock(0)
      const user = fixture.createCachedAgentUser(newUser)
      const [late, early] = [await awaitingCode(user), await awaitingCode(user)]
      advanceClock(599)
      expect(getOutcome(await submitOneTimeCode(user, early.first, early.code))).toBe(COMPLETE)
      advanceClock(2)
      expect(countOutcomes(await runConcurrently(2, () => submitOneTimeCode(user, late.first, late.code)))).toEqual({
        [EXPIRED]: 2,
      })
    })

    test('D01-MED-2 V1-MED-12 no other agent, Session or version can complete it or consume its attempts', async () => {
      const user = fixture.createUser(newUser)
      const { first, code } = await awaitingCode(user)
      const siblings = version === '0.1' ? [createUserV01, createUserV1] : [createUserV01]
      for (const other of [
        fixture.createUser(newUser),
        ...siblings.map((createVersionedUser) => createVersionedUser(user.agent, fixture.testSite)),
      ]) {
        await other.start()
        expect(countOutcomes(await runConcurrently(3, () => submitOneTimeCode(other, first, code)))).toEqual({
          [OUTCOMES[other.version].UNKNOWN]: 3,
        })
      }
      expect(getOutcome(await submitOneTimeCode(user, { body: { sign_in_id: 'msi_unknown' } }, code))).toBe(UNKNOWN)
      expect(getOutcome(await submitOneTimeCode(user, first, code))).toBe(COMPLETE)
    })

    test('disconnecting, banning the account or revoking the agent invalidates a sign-in that awaits its code', async () => {
      const { site, banned } = fixture.testSite
      const user = fixture.createUser(newUser)
      const [reset, closed, revoked] = [await awaitingCode(user), await awaitingCode(user), await awaitingCode(user)]
      await site.disconnect(reset.member)
      banned.add(closed.member)
      for (const { first, code } of [reset, closed])
        expect(getOutcome(await submitOneTimeCode(user, first, code))).toBe(FAILED)
      await site.revokeAgent(user.agent.id)
      await site.agents.unblock(user.agent.id)
      const ended = version === '0.1' ? '401 invalid_token' : FAILED
      for (const code of ['wrong', revoked.code])
        expect(getOutcome(await submitOneTimeCode(user, revoked.first, code))).toBe(ended)
    })

    test("after the user's Disconnect, an agent that kept the password needs a code, once", async () => {
      const [user, member] = [fixture.createUser(newUser), createMemberId()]
      await submitCredentials(user, member)
      await fixture.testSite.site.disconnect(member, user.agent.id)
      const again = newUser(user.agent, fixture.testSite)
      const first = await submitCredentials(again, member)
      expect(getOutcome(first)).toBe(CODE)
      expect(getOutcome(await submitCredentials(again, member))).toBe(CODE)
      expect(getOutcome(await submitCredentials(fixture.createUser(newUser), member))).toBe(COMPLETE)
      expect(getOutcome(await submitOneTimeCode(again, first, outbox.at(-2).code))).toBe(COMPLETE)
      expect(getOutcome(await submitCredentials(again, member))).toBe(COMPLETE)
    })

    test("the kit's agent client signs in, after a wrong password and a wrong code", async () => {
      const identity = await hostIdentity({ name: 'Errand' })
      onTestFinished(() => identity.close())
      const found = await createAgent({ identity, allow: { loopback: true } }).discover(fixture.testSite.url, {
        version,
      })
      const [session, member] = [await found.session('ada'), createMemberId('coded')]
      const scopes = found.signIn.mediated.scopes.slice(0, 1)
      const askCode = vi.fn(({ attempt }) => (attempt === 1 ? 'wrong' : getSentCode(member)))
      const signInWithPassword = (password) =>
        session.signInMediated({ scopes, credentials: { member, password }, askCode })
      await expect(signInWithPassword('wrong')).rejects.toMatchObject({ code: 'invalid_grant' })
      expect(await signInWithPassword(PASSWORD)).toEqual({ granted: scopes, denied: [] })
      expect(askCode).toHaveBeenLastCalledWith({ sentTo: SENT_TO, attempt: 2 })
      expect((await (await session.fetch('/bookings')).json()).user).toBe(member)
    })
  })

  test('without sendCode, a disconnected agent is rejected until the user approves it on the consent page', async () => {
    const testSite = await fixture.start({
      signIn: createMediatedHooks({ sendCode: undefined, needsCode: undefined }).signIn,
    })
    const [user, member] = [fixture.createUser(createUserV1, testSite), createMemberId()]
    await submitCredentials(user, member)
    // After a password reset, an agent that has the password must have received it from the user again.
    await testSite.site.disconnect(member)
    expect(getOutcome(await submitCredentials(user, member))).toBe(COMPLETE)
    await testSite.site.disconnect(member, user.agent.id)
    expect(getOutcome(await submitCredentials(user, member))).toBe('400 access_denied')
    expect(getOutcome(await submitCredentials(createUserV01(user.agent, testSite), member))).toBe('200 failed')
    expect(await testSite.site.grants.listByAccount(member)).toEqual([])
    await signInDirect(user, testSite, { account: member })
    expect(getOutcome(await submitCredentials(user, member))).toBe(COMPLETE)
  })

  test('checks no credentials without a Session token and proof in 0.1, or an assertion in 1.0', async () => {
    const [v01, v1] = [fixture.createCachedAgentUser(createUserV01), fixture.createCachedAgentUser()]
    const scopeParameter = { scope: 'read' }
    const json = { ...scopeParameter, credentials: { member: createMemberId(), password: PASSWORD } }
    const before = checks.length
    const replies = [
      await submitCredentials(v01, createMemberId(), scopeParameter, { token: null }),
      await submitCredentials(v01, createMemberId(), scopeParameter, { proof: false }),
      await v1.call('/poppy/mediated', { json }),
      await submitCredentials(v1, createMemberId(), scopeParameter, { client: { key: createKey() } }),
      await submitCredentials(v1, createMemberId(), scopeParameter, { client: { claims: { aud: v1.tokenUrl } } }),
    ]
    const errors = ['invalid_token', 'invalid_dpop_proof', 'invalid_token', 'invalid_client', 'invalid_client']
    expect(replies.map(getOutcome)).toEqual(errors.map((error) => `401 ${error}`))
    expect(checks).toHaveLength(before)
  })

  test('V1-MED-10 a one-time code without its sign_in_id does not begin a new sign-in', async () => {
    const response = await submitCredentials(fixture.createCachedAgentUser(), createMemberId(), {
      scope: 'read',
      one_time_code: '123456',
    })
    expect(getOutcome(response)).toBe('400 invalid_request')
  })

  test('a sign-in fails if its record expires while its code is being verified', async () => {
    const user = fixture.createCachedAgentUser()
    const { first, code } = await awaitingCode(user)
    const getGrantSpy = vi
      .spyOn(fixture.testSite.site.grants, 'get')
      .mockImplementationOnce(async () => advanceClock(1201))
    onTestFinished(() => getGrantSpy.mockRestore())
    expect(getOutcome(await submitOneTimeCode(user, first, code))).toBe('400 invalid_grant')
  })

  test('D01-SESSION-9 rejects a second account in one Session, and sends it no code', async () => {
    const user = fixture.createCachedAgentUser(createUserV01)
    await submitCredentials(user, createMemberId())
    const sent = outbox.length
    expect(getOutcome(await submitCredentials(user, createMemberId('coded')))).toBe('400 account_mismatch')
    expect(outbox).toHaveLength(sent)
  })

  test('V1-MED-14 grants the browser scope once it is listed, and nothing to a public client', async () => {
    const testSite = await fixture.start({
      signIn: createMediatedHooks({ scopes: ['poppy:read', BROWSER] }).signIn,
      after(parts) {
        withBrowserSession(parts)
        parts.app.use(parts.kit.mcp(parts.site, { path: '/mcp', description: 'Rooms' }))
      },
    })
    const [v01, v1] = await documents(testSite)
    expect(v01.auth.mediated.scopes).toEqual(['poppy:read'])
    expect(v1.extensions['mediated-sign-in'][0].scopes).toEqual(['read', BROWSER])
    const [user, member] = [fixture.createUser(createUserV1, testSite), createMemberId()]
    await submitCredentials(user, member, { scope: `read ${BROWSER}` })
    const { cookie } = await user.join()
    expect((await send(`${testSite.url}/bookings`, { headers: { cookie } })).body.user).toBe(member)

    const metadata = { jwks_uri: undefined, token_endpoint_auth_method: 'none' }
    const unsigned = { scope: 'read', client_assertion: undefined, client_assertion_type: undefined }
    const rejected = await submitCredentials(fixture.createUser(createUserV1, testSite, { metadata }), member, unsigned)
    expect(getOutcome(rejected)).toBe('400 unauthorized_client')
  })

  test("supports the site's own second factor, a numeric id and a rejection, but not `true` as an account", async () => {
    const results = { number: () => 42, careless: () => true }
    const testSite = await fixture.start({
      signIn: createMediatedHooks({
        check: ({ member }) =>
          results[member]?.() ?? Promise.reject(new ProtocolError(400, 'access_denied', 'Not staff.')),
        needsCode: undefined,
        sendCode: () => 'Your authenticator app',
        checkCode: async ({ account, code }) => account === '42' && code === 'ab-12',
      }).signIn,
    })
    const user = fixture.createUser(createUserV1, testSite)
    const first = await submitCredentials(user, 'number')
    expect((await submitOneTimeCode(user, first, 'ab-13')).body.sent_to).toBe('Your authenticator app')
    await submitOneTimeCode(user, first, 'ab-12')
    expect((await user.call('/bookings')).body.user).toBe('42')
    expect(getOutcome(await submitCredentials(user, 'staff'))).toBe('400 access_denied')
    expect(getOutcome(await submitCredentials(fixture.createUser(createUserV01, testSite), 'staff'))).toBe('200 failed')
    expect((await submitCredentials(user, 'careless')).status).toBe(500)
    expect(testSite.errors.splice(0)).toMatchObject([{ code: 'invalid_account' }])
  })

  test('D01-MED-4 D01-SEC-1 leaks no credential or code to a response, event, store call or logged body', async () => {
    const [observed, requests, codes] = [[], [], []]
    const store = host.kit.memoryStore()
    const calls = ['get', 'write', 'admit'].map((method) => vi.spyOn(store, method))
    const sendCode = ({ code }) => codes.push(code) && `We sent ${code}`
    const check = ({ password }) => password === 'Sesame-right' && 'account-7'
    const testSite = await fixture.start({
      store,
      signIn: createMediatedHooks({ check, sendCode }).signIn,
      before: ({ app }) =>
        app.use(
          ...host.bodyParsers(),
          host.middleware((request) => {
            // Koa's parser always keeps rawBody. Sites configure Express's parser to do so for webhooks.
            if (host.family === 'express') request.rawBody = JSON.stringify(request.body)
            requests.push(request)
          }),
        ),
    })
    for (const { newUser } of versions) {
      const user = fixture.createUser(newUser, testSite)
      for (const password of ['Sesame-wrong', 'Sesame'.repeat(200), 'Sesame-right']) {
        observed.push(await submitPassword(user, 'Sesame-name', password))
      }
      const first = observed.at(-1)
      observed.push(
        await submitOneTimeCode(user, first, 'Sesame-code'),
        await submitOneTimeCode(user, first, codes.at(-1)),
      )
      expect(getOutcome(observed.at(-1))).toBe(COMPLETE)
      observed.push(await submitCredentials(user, 'Sesame-name', { scope: 'read' }, { proof: { key: createKey() } }))
      expect(observed.at(-1).body.error).toBe('invalid_dpop_proof')
    }
    const bodies = requests.map((request) => [host.getBody(request), (request.request ?? request).rawBody])
    const observedOutput = [observed, await testSite.events(), calls.map((call) => call.mock.calls), bodies]
    expect(JSON.stringify(observedOutput)).not.toMatch(new RegExp(`Sesame|\\b(${codes.join('|')})\\b`, 'i'))
  })
})

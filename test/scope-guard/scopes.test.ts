import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

describe.each(hosts)('on $name', (host) => {
  const requireLogin = host.middleware((request) => (request.user ? undefined : 402))
  const rejectAll = host.middleware(() => 418)

  // No verifier is mounted: the guards need only the token endpoint, for the tokens.
  function mount({ app, site, kit, echo }) {
    const guard = (...settings) => kit.requireScope(site, ...settings)
    app.use(kit.tokenEndpoint(site))
    app.route('ALL', '/read', guard('poppy:read'), echo)
    app.route('ALL', '/write', guard('poppy:write'), echo)
    app.route('ALL', '/invoices', guard(['poppy:read', 'invoices']), echo)
    app.route('ALL', '/by-method', guard({ get: 'poppy:read', POST: 'poppy:write' }), echo)
    app.route('GET', '/gated', guard('poppy:read', { otherwise: requireLogin }), echo)
    app.route('GET', '/optional', guard('invoices', { optional: true }), echo)
    app.route('GET', '/nested', guard('poppy:read'), guard('invoices', { optional: true }), echo)
    app.route('GET', '/open', kit.verifier(site), echo)
    app.route('GET', '/forgotten', kit.verifier(site), requireLogin, echo)
    app.route('GET', '/password', guard('poppy:read', { otherwise: requireLogin }), kit.peopleOnly(site), echo)
    app.route('POST', '/csrf', kit.csrfExempt(site, rejectAll), echo)
    app.route('GET', '/limited', kit.unlessVetted(site, rejectAll), echo)
    app.route('GET', '/broken', guard('poppy:read'), async () => {
      throw Object.assign(new Error('the handler failed'), { status: 502 })
    })
  }
  const suite = useSite(host, mount)
  const sendNonAgent = (path, cookie?, testSite = suite.testSite) => send(testSite.url + path, { headers: { cookie } })

  describe.each(versions)('in $version', ({ newUser }) => {
    async function createUserWithScopes(...scopes) {
      const user = newUser(suite.agents.addAgent(), suite.testSite)
      await (scopes.length > 0 ? user.signIn('ada', scopes) : user.start())
      return user
    }
    const getStatuses = (user, ...paths) => Promise.all(paths.map(async (path) => (await user.call(path)).status))

    test('D01-SCOPE-1 D01-SCOPE-2 V1-SCOPE-7 neither reading nor writing implies the other', async () => {
      expect(await getStatuses(await createUserWithScopes('poppy:read'), '/read', '/write')).toEqual([200, 403])
      expect(await getStatuses(await createUserWithScopes('poppy:write'), '/read', '/write')).toEqual([403, 200])
    })

    test('D01-SCOPE-3 an array of scopes needs them all, custom ones too', async () => {
      expect(await getStatuses(await createUserWithScopes('invoices'), '/invoices')).toEqual([403])
      expect((await (await createUserWithScopes('poppy:read', 'invoices')).call('/invoices')).body.user).toBe('ada')
    })

    test('by method, HEAD follows GET and an unlisted method is rejected', async () => {
      const [reader, writer] = [await createUserWithScopes('poppy:read'), await createUserWithScopes('poppy:write')]
      const getMethodStatuses = (user) =>
        Promise.all(
          ['GET', 'HEAD', 'POST', 'DELETE'].map(async (method) => (await user.call('/by-method', { method })).status),
        )
      expect(await getMethodStatuses(reader)).toEqual([200, 200, 403, 403])
      expect(await getMethodStatuses(writer)).toEqual([403, 403, 200, 403])
    })

    test('D01-SEC-11 an optional guard acts as the account when allowed, and otherwise anonymously', async () => {
      const users = [
        await createUserWithScopes('invoices'),
        await createUserWithScopes('poppy:read'),
        await createUserWithScopes(),
      ]
      const responses = await Promise.all(
        users.map((user) => user.call('/optional', { headers: { cookie: 'login=bea' } })),
      )
      expect(responses.map(({ body }) => body.user)).toEqual(['ada', null, null])
      expect((await users[1].call('/nested')).body.user).toBeNull()
    })

    test('the caller shows the account and its scopes only behind a guard that the agent has passed', async () => {
      const user = await createUserWithScopes('poppy:read')
      const seen = async (path) => {
        const { account, scopes } = (await user.call(path)).body.caller
        return [account, ...scopes]
      }
      expect(await seen('/read')).toEqual(['ada', 'poppy:read'])
      for (const path of ['/open', '/optional', '/nested']) expect(await seen(path)).toEqual([undefined])
    })

    test("a route with no guard stays behind the site's login, even if the agent brings a login cookie", async () => {
      const user = await createUserWithScopes('poppy:read', 'poppy:write')
      expect((await user.call('/forgotten')).status).toBe(402)
      expect((await user.call('/forgotten', { headers: { cookie: 'login=ada' } })).status).toBe(402)
    })

    test('an agent is never handed to otherwise', async () => {
      expect(
        (await (await createUserWithScopes()).call('/gated', { headers: { cookie: 'login=ada' } })).body.error,
      ).toBe('sign_in_required')
    })

    test('peopleOnly rejects an agent that has every scope', async () => {
      expect(
        await (await createUserWithScopes('poppy:read', 'poppy:write', 'invoices')).call('/password'),
      ).toMatchObject(matchError(403, 'access_denied'))
    })

    test('csrfExempt skips the check for a verified agent, and not for one that fails', async () => {
      const user = await createUserWithScopes()
      expect((await user.call('/csrf', { method: 'POST' })).status).toBe(200)
      const wrong = { claims: { htm: 'GET' } }
      expect(
        (await user.call('/csrf', { method: 'POST', proof: wrong, session: wrong })).body.error_description,
      ).toMatch('htm')
    })

    test('unlessVetted skips the limiter for a vetted agent only', async () => {
      const user = await createUserWithScopes()
      expect(await getStatuses(user, '/limited')).toEqual([418])
      await suite.testSite.site.agents.vet(user.agent.id)
      expect(await getStatuses(user, '/limited')).toEqual([200])
    })

    test("the handler's own error reaches the site's error handler", async () => {
      expect(await (await createUserWithScopes('poppy:read')).call('/broken')).toMatchObject({
        status: 502,
        body: { hostError: 'the handler failed' },
      })
    })
  })

  test('D01-ERR-2 D01-ERR-3 draft 0.1 rejects in header and body', async () => {
    const user = await suite.started()
    const response = (error, scope) => ({
      status: 403,
      challenge: `DPoP error="${error}", scope="${scope}"`,
      body: { error, scope },
    })
    expect(await user.call('/write')).toMatchObject(response('sign_in_required', 'poppy:write'))
    await user.signIn('ada', ['poppy:read'])
    expect(await user.call('/invoices')).toMatchObject(response('insufficient_scope', 'poppy:read invoices'))
  })

  test('V1-ERR-1 V1-ERR-3 V1-ERR-8 1.0 challenges once for each scheme, with its scope aliases', async () => {
    const user = suite.v1()
    const metadata = `resource_metadata="${suite.testSite.url}/.well-known/oauth-protected-resource"`
    const both = (parameters) =>
      `Bearer ${parameters}, ${metadata}, DPoP algs="ES256 RS256", ${parameters}, ${metadata}`
    expect(await user.call('/write')).toMatchObject({ status: 401, challenge: both('scope="write"') })
    await user.signIn('ada', ['poppy:read'])
    expect(await user.call('/invoices')).toMatchObject({
      status: 403,
      challenge: both('error="insufficient_scope", scope="read invoices"'),
    })
  })

  test('D01-ERR-1 V1-SESSION-5 without otherwise, a request that is no agent’s is rejected, logged in or not', async () => {
    expect(await sendNonAgent('/read', 'login=ada')).toMatchObject({
      status: 401,
      challenge: 'DPoP error="invalid_token"',
    })
    expect(await send(`${suite.testSite.url}/read`, { headers: { 'poppy-version': '1.0' } })).toMatchObject(
      matchError(400, 'invalid_session'),
    )
  })

  test("non-agent requests go to otherwise, or to the site's own, which an optional guard does not use", async () => {
    expect((await sendNonAgent('/gated')).status).toBe(402)
    expect((await sendNonAgent('/password', 'login=ada')).body.user).toBe('ada')
    const testSite = await suite.another({ otherwise: requireLogin })
    expect((await sendNonAgent('/read', undefined, testSite)).status).toBe(402)
    expect((await sendNonAgent('/read', 'login=ada', testSite)).body.user).toBe('ada')
    expect((await sendNonAgent('/optional', undefined, testSite)).status).toBe(200)
  })

  test('a hook or a login check that rejects with no reason lets nobody through', async () => {
    const failing = () => Promise.reject()
    const reached = vi.fn()
    const testSite = await suite.another({ currentAccount: failing }, ({ app, site, kit }) => {
      // Replaces the site's own error handler, which on Koa would be given nothing.
      if (host.family === 'koa') app.use((ctx, next) => next().catch(() => ctx.throw(500)))
      app.use(kit.tokenEndpoint(site), kit.browserSession(site, { trust: [], loginCookies: [] }))
      app.route('GET', '/gated', kit.requireScope(site, 'poppy:read', { otherwise: failing }), reached)
    })
    for (const cookie of [undefined, (await suite.v1(testSite).join()).cookie])
      expect((await sendNonAgent('/gated', cookie, testSite)).status).toBe(500)
    expect(reached).not.toHaveBeenCalled()
  })

  test('non-agent requests go through the CSRF check and the limiter', async () => {
    expect(
      (await send(`${suite.testSite.url}/csrf`, { method: 'POST', headers: { authorization: 'Bearer own' } })).status,
    ).toBe(418)
    expect((await sendNonAgent('/limited')).status).toBe(418)
  })
})

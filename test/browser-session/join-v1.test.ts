import { randomUUID } from 'node:crypto'
import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, mountRooms, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

const BROWSER = 'poppy:browser-sign-in'

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, (parts) => {
    const { app, site, kit, echo } = parts
    mountRooms(parts)
    app.route('GET', '/gated', kit.requireScope(site, 'poppy:read', { otherwise: host.middleware(() => {}) }), echo)
    app.route(
      'POST',
      '/csrf',
      kit.csrfExempt(
        site,
        host.middleware(() => 418),
      ),
      echo,
    )
    app.route('GET', '/greeting', kit.requireScope(site, 'poppy:read', { optional: true }), echo)
    app.route('POST', '/logout', (request) => site.signOutBrowser(request))
  })
  const openPage = (path, cookie, init?) =>
    send(suite.testSite.url + path, { ...init, headers: { cookie, ...init?.headers } })
  const getAccount = async (cookie) => (await openPage('/greeting', cookie)).body.caller?.account

  async function createSignedInUser(scopes = ['poppy:read', BROWSER], newUser = undefined) {
    const user = newUser ? newUser(suite.agents.addAgent(), suite.testSite) : suite.v1()
    const account = randomUUID()
    await user.signIn(account, scopes)
    return Object.assign(user, { account })
  }

  function expectRejected(response, description) {
    expect([response.status, response.headers.get('content-type'), response.cookies]).toEqual([
      400,
      'text/html; charset=utf-8',
      [],
    ])
    expect(response.text).toMatch(description)
  }

  test('V1-JOIN-1 V1-JOIN-2 V1-JOIN-3 V1-JOIN-4 V1-JOIN-5 the page holds a code, and sets only the join cookie', async () => {
    const page = await suite.v1().openJoinPage({ cookie: 'login=ada; __Host-poppy_session=ended' })
    expect(page.text).toMatch(
      /<form action="\/poppy\/join" method="post">\s*<input type="hidden" name="code" value="[\w-]{32}">/,
    )
    expect(page.cookies).toEqual([
      expect.stringMatching(/^__Host-poppy_join=[\w-]{32}; Max-Age=60; Path=\/; HttpOnly; Secure; SameSite=Strict$/),
    ])
    expect(Object.fromEntries(page.headers)).toMatchObject({
      'cache-control': 'no-store',
      'cross-origin-opener-policy': 'same-origin',
      'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
    })
  })

  test('V1-JOIN-6 V1-JOIN-9 V1-JOIN-12 V1-WEB-3 V1-META-1 with no issuer, a browser joins the Session that authorized it', async () => {
    const testSite = await suite.another({ versions: ['1.0'] }, ({ app, site, kit, echo }) => {
      app.use(kit.browserSession(site, { loginCookies: [], landing: '/rooms' }), kit.verifier(site))
      app.route('GET', '/rooms', echo)
    })
    const user = suite.v1(testSite)
    const page = await user.openJoinPage()
    expect(await user.authorizeJoin(page.code)).toMatchObject({ status: 204, cookies: [] })
    const { status, headers, cookie, cookies } = await user.submitJoin(page.code, page.cookie)
    expect([status, headers.get('location')]).toEqual([303, '/rooms'])
    expect(cookies).toContainEqual(expect.stringMatching(/^__Host-poppy_join=; Max-Age=0/))
    const { caller } = (await user.call('/rooms')).body
    expect((await send(`${testSite.url}/rooms`, { headers: { cookie } })).body.caller).toEqual({
      ...caller,
      channel: 'web',
    })
  })

  test('V1-JOIN-6 authorizing needs a Session, and a code that is ours and not yet authorized', async () => {
    const user = suite.v1()
    const { code } = await user.openJoinPage()
    expect(await user.authorizeJoin(code, { headers: { 'poppy-session': undefined } })).toMatchObject(
      matchError(400, 'invalid_session'),
    )
    expect(await (await suite.started()).call('/poppy/join/authorize', { json: { code } })).toMatchObject(
      matchError(400, 'invalid_session'),
    )
    for (const wrong of ['unknown', 7, undefined])
      expect(await user.authorizeJoin(wrong)).toMatchObject(matchError(400, 'invalid_request'))
    expect((await user.authorizeJoin(code)).status).toBe(204)
    expect(await suite.v1().authorizeJoin(code)).toMatchObject(matchError(400, 'invalid_request'))
  })

  test('V1-JOIN-2 a code lasts 60 s, authorized or not', async () => {
    const user = suite.v1()
    const [first, second] = [await user.openJoinPage(), await user.openJoinPage()]
    advanceClock(55)
    expect((await user.authorizeJoin(first.code)).status).toBe(204)
    advanceClock(6)
    expect(await user.authorizeJoin(second.code)).toMatchObject(matchError(400, 'invalid_request'))
    expectRejected(await user.submitJoin(first.code, first.cookie), /expired/)
  })

  test('V1-WEB-8 poppy:browser-sign-in controls the cookie, and a token in headers keeps only its own scopes', async () => {
    const user = await createSignedInUser(['poppy:read'])
    const headers = { accept: 'text/html', 'sec-fetch-mode': 'navigate' }
    expect((await user.call('/bookings', { headers })).body.caller.account).toBe(user.account)
    expect((await user.call('/bookings', { method: 'POST', headers })).status).toBe(403)
    expect((await user.call('/password', { headers })).status).toBe(403)
    const { cookie } = await user.join({ token: null })
    expect(cookie).toMatch(/^__Host-poppy_session=/)
    expect(await getAccount(cookie)).toBeUndefined()
  })

  test('V1-JOIN-7 V1-WEB-2 a token needs poppy:browser-sign-in, and the code can still be authorized without one', async () => {
    const user = await createSignedInUser(['poppy:read'])
    const { code } = await user.openJoinPage()
    const response = await user.authorizeJoin(code)
    expect([response.status, response.challenge]).toEqual([
      403,
      expect.stringContaining(`error="insufficient_scope", scope="${BROWSER}"`),
    ])
    expect((await user.authorizeJoin(code, { token: null })).status).toBe(204)
  })

  test.each(['no join cookie', "another browser's cookie", 'no authorization', 'success'])(
    'V1-JOIN-2 V1-JOIN-8 V1-JOIN-9 a submission with %s consumes the code',
    async (how) => {
      const user = suite.v1()
      const { code, cookie } = await user.openJoinPage()
      if (how !== 'no authorization') await user.authorizeJoin(code)
      const sent = { 'no join cookie': [undefined], "another browser's cookie": [(await user.openJoinPage()).cookie] }[
        how
      ] ?? [cookie]
      const first = await user.submitJoin(code, sent[0])
      if (how === 'success') expect(first.status).toBe(303)
      else expectRejected(first, /another browser|must authorize/)
      await user.authorizeJoin(code)
      expectRejected(await user.submitJoin(code, cookie), /already submitted/)
    },
  )

  test('V1-JOIN-10 a join without a token leaves the login alone, and scopes do not apply to it', async () => {
    const { cookie, cookies } = await suite.v1().join({ headers: { cookie: 'login=bea' } })
    expect(cookies.join()).not.toContain('login=')
    expect((await openPage('/gated', `login=bea; ${cookie}`)).body).toMatchObject({
      user: 'bea',
      caller: { channel: 'web' },
    })
    expect((await openPage('/gated', cookie)).status).toBe(401)
  })

  test('V1-JOIN-11 V1-JOIN-13 V1-WEB-3 a join with a token replaces the login, which does not return at sign-out', async () => {
    const user = await createSignedInUser()
    const { cookie, cookies } = await user.join({ headers: { cookie: 'login=bea' } })
    expect(cookies).toContainEqual(expect.stringMatching(/^login=; Max-Age=0/))
    expect((await openPage('/gated', `login=bea; ${cookie}`)).body).toMatchObject({
      user: user.account,
      caller: { scopes: ['poppy:read'] },
    })
    await user.revoke()
    expect((await openPage('/gated', `login=bea; ${cookie}`)).status).toBe(401)
    expect((await openPage('/rooms', `login=bea; ${cookie}`)).body.user).toBeNull()
  })

  test("V1-WEB-4 V1-WEB-7 pages enforce the joining token's scopes, and name those that are missing", async () => {
    const user = await createSignedInUser(['poppy:read', 'poppy:write', BROWSER])
    await user.refresh({ scope: `read ${BROWSER}` })
    const { cookie } = await user.join()
    expect(await openPage('/bookings', cookie, { method: 'POST' })).toMatchObject({
      status: 403,
      text: expect.stringMatching(/<main>.*Ask for: write/s),
    })
    expect(
      await openPage('/bookings', cookie, { method: 'POST', headers: { accept: 'application/json' } }),
    ).toMatchObject(matchError(403, 'insufficient_scope'))
  })

  test('V1-REVOKE-2 revoking the newer of two tokens leaves the browser signed in by the older', async () => {
    const user = await createSignedInUser()
    advanceClock(1)
    await user.signIn(user.account, ['poppy:read', BROWSER])
    const { cookie } = await user.join()
    await user.revoke()
    expect(await getAccount(cookie)).toBe(user.account)
  })

  test.each([
    ["another agent's", ({ account }) => suite.v1().signIn(account)],
    ['one of 0.1', ({ agent, account }) => suite.v01(undefined, agent).signIn(account)],
    [
      'never redeemed',
      ({ agent, account }) => suite.v1(undefined, agent).signIn(account, undefined, { scope: 'invoices' }),
    ],
  ])('V1-JOIN-13 sign-out is not undone by a sign-in that is %s', async (_, signInAgain) => {
    const user = await createSignedInUser()
    const { cookie } = await user.join()
    await signInAgain(user)
    expect(await suite.testSite.site.grants.listByAccount(user.account)).toHaveLength(2)
    await user.revoke()
    expect(await getAccount(cookie)).toBeUndefined()
  })

  test('V1-JOIN-7 an account that the site rejects authorizes no join', async () => {
    const user = await createSignedInUser()
    suite.testSite.banned.add(user.account)
    expect(await user.authorizeJoin((await user.openJoinPage()).code)).toMatchObject(matchError(401, 'invalid_token'))
  })

  test('V1-SCOPE-8 V1-REVOKE-2 revoking a replaced token is not a sign-out, and a later sign-in does not restore the session', async () => {
    const user = await createSignedInUser()
    const { cookie } = await user.join()
    const replaced = user.tokens.refresh_token
    await user.signIn(user.account, ['poppy:read', 'poppy:write'])
    await user.revoke(replaced)
    expect((await openPage('/gated', cookie)).body.caller).toMatchObject({
      account: user.account,
      scopes: ['poppy:read'],
    })
    await user.revoke()
    await user.signIn(user.account)
    expect(await getAccount(cookie)).toBeUndefined()
  })

  test("a token's replacement is found behind hundreds of other agents' later sign-ins", async () => {
    const { grants } = suite.testSite.site
    const user = await createSignedInUser()
    const { cookie } = await user.join()
    const replaced = user.tokens.refresh_token
    await user.signIn(user.account)
    const agent = { id: 'https://other.example/client.json', name: 'Other', keyless: false }
    const agentStatus = await suite.testSite.site.policy.requireAllowed(agent.id)
    const approval = {
      method: 'direct',
      agent,
      agentStatus,
      account: user.account,
      scopes: new Map(),
      versions: ['1.0'],
    }
    for (let n = 0; n < 600; n++) await grants.approve({ ...approval, ttlMs: 365 * 86_400_000 })
    await user.revoke(replaced)
    expect(await getAccount(cookie)).toBe(user.account)
  })

  test('V1-JOIN-13 V1-REVOKE-2 revoking two tokens at once signs the browser out', async () => {
    const store = host.kit.memoryStore()
    const testSite = await suite.another({ store, limits: { storeTimeoutMs: 20_000 } })
    const user = suite.v1(testSite)
    const older = (await user.signIn('ada', ['poppy:read', BROWSER])).body.refresh_token
    const { cookie } = await user.join()
    await user.signIn('ada')
    // Each revocation looks for the grant that replaces it before the other has written.
    const write = store.write.bind(store)
    const pendingWrites = []
    const writes = vi.spyOn(store, 'write').mockImplementation(async (changes, priority) => {
      if (priority === 'revocation')
        await new Promise((resume) => pendingWrites.push(resume) === 2 && pendingWrites.map((each) => each()))
      return write(changes, priority)
    })
    await Promise.all([user.revoke(older), user.revoke()])
    writes.mockRestore()
    // An infinite loop between the two grants would block this process, so the store fails after 50 reads.
    const get = store.get.bind(store)
    let reads = 0
    vi.spyOn(store, 'get').mockImplementation((keys) => (++reads > 50 ? Promise.reject(new Error('loop')) : get(keys)))
    expect((await send(`${testSite.url}/gated`, { headers: { cookie } })).status).toBe(401)
  })

  test('V1-JOIN-13 a sign-in that revokeAgent revoked does not keep a later browser signed in', async () => {
    const { site } = suite.testSite
    const user = await createSignedInUser()
    await site.revokeAgent(user.agent.id)
    await site.agents.unblock(user.agent.id)
    await user.signIn(user.account, ['poppy:read', BROWSER])
    const { cookie } = await user.join()
    expect(await getAccount(cookie)).toBe(user.account)
    await user.revoke()
    expect(await getAccount(cookie)).toBeUndefined()
  })

  test("V1-JOIN-12 V1-JOIN-14 the browser's sign-in outlasts its access token, and not a day's idleness", async () => {
    const user = await createSignedInUser()
    const { cookie } = await user.join()
    for (const _ of [1, 2]) {
      advanceClock(86_000)
      expect(await getAccount(cookie)).toBe(user.account)
    }
    advanceClock(86_500)
    expect((await openPage('/rooms', cookie)).body.caller).toBeNull()
  })

  test('V1-JOIN-14 V1-JOIN-15 a rejoin replaces the cookie, and without a token it is signed out', async () => {
    const user = await createSignedInUser()
    const first = await user.join()
    const second = await user.join({ token: null, headers: { cookie: first.cookie } })
    expect([await getAccount(first.cookie), await getAccount(second.cookie)]).toEqual([undefined, undefined])
  })

  test.each(['disconnect', 'revokeAgent'])(
    'V1-JOIN-13 %s invalidates a join that was authorized and not yet submitted',
    async (action) => {
      const { site } = suite.testSite
      const user = await createSignedInUser()
      const { code, cookie } = await user.openJoinPage()
      await user.authorizeJoin(code)
      await (action === 'disconnect' ? site.disconnect(user.account) : site.revokeAgent(user.agent.id))
      await site.agents.unblock(user.agent.id)
      expectRejected(await user.submitJoin(code, cookie), /revoked/)
    },
  )

  test('one address may open only so many join pages', async () => {
    const testSite = await suite.another({ versions: ['1.0'] }, ({ app, site, kit }) =>
      app.use(kit.browserSession(site, { loginCookies: [], joinPagesPerMinute: 1 })),
    )
    const user = suite.v1(testSite)
    expect([(await user.openJoinPage()).status, (await user.openJoinPage()).status]).toEqual([200, 429])
  })

  describe.each(versions)('in $version', ({ newUser }) => {
    test('each joined browser counts as a new Session', async () => {
      const testSite = await suite.another({ limits: { newSessionsPerMinute: 2 } })
      const user = newUser(suite.agents.addAgent(), testSite)
      await (user.version === '0.1' ? user.start() : user.join())
      expect([(await user.join()).cookie, (await user.join()).cookie]).toEqual([expect.any(String), undefined])
    })

    test("V1-JOIN-14 the site's logout signs the browser out and leaves the agent its token", async () => {
      const user = await createSignedInUser(undefined, newUser)
      const { cookie } = await user.join()
      await openPage('/logout', cookie, { method: 'POST' })
      expect((await openPage('/greeting', cookie)).body).toMatchObject({ user: null, caller: { scopes: [] } })
      expect((await user.call('/bookings')).status).toBe(200)
      expect((await openPage('/logout', 'login=bea', { method: 'POST' })).status).toBe(200)
    })

    test('D01-WEB-11 V1-WEB-3 V1-JOIN-14 with no verifier mounted, unguarded pages still follow the Session', async () => {
      const testSite = await suite.another({}, ({ app, site, kit, echo }) => {
        app.use(kit.tokenEndpoint(site), kit.browserSession(site, { trust: 'any', loginCookies: [] }))
        app.route('GET', '/rooms', echo)
        app.route('GET', '/logout', (request) => site.signOutBrowser(request))
        app.route('GET', '/greeting', kit.requireScope(site, 'poppy:read', { optional: true }), echo)
      })
      const user = newUser(suite.agents.addAgent(), testSite)
      await user.signIn('ada', ['poppy:read', BROWSER])
      const headers = { cookie: `login=bea; ${(await user.join()).cookie}` }
      const open = async (path) => (await send(testSite.url + path, { headers })).body
      expect(await open('/rooms')).toMatchObject({ user: null, caller: { channel: 'web' } })
      expect((await open('/greeting')).user).toBe('ada')
      await open('/logout')
      expect((await open('/greeting')).user).toBeNull()
    })

    test("the cookie does not bypass the site's CSRF check, and is not a credential at the kit's endpoints", async () => {
      const user = await createSignedInUser(undefined, newUser)
      const { cookie } = await user.join()
      expect((await openPage('/csrf', cookie, { method: 'POST' })).status).toBe(418)
      expect(await openPage('/poppy/join/authorize', cookie, { json: { code: 'any' } })).toMatchObject(
        matchError(400, 'invalid_session'),
      )
    })
  })
})

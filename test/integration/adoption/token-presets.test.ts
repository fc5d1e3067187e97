import { Auth } from '@auth/core'
import { encode } from '@auth/core/jwt'
import Credentials from '@auth/core/providers/credentials'
import { getSession } from '@auth/express'
import { betterAuth } from 'better-auth'
import { memoryAdapter } from 'better-auth/adapters/memory'
import { fromNodeHeaders } from 'better-auth/node'
import { admin, bearer } from 'better-auth/plugins'
import compression from 'compression'
import { expressjwt } from 'express-jwt'
import { jwtVerify, SignJWT } from 'jose'
import compress from 'koa-compress'
import koaJwt from 'koa-jwt'
import { asAgent } from 'poppy-kit/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createUserBrowser } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { advanceClock, send, startSite } from '../../support/site.ts'

const SECRET = 'a demo secret of thirty-two bytes, or more'
const ADA = { id: 'u1', name: 'Ada', email: 'ada@example.com' }
const BOB = { id: 'u2', name: 'Bob', email: 'bob@example.com' }
const getLocals = (request) => request.state ?? request.res.locals
const signJwt = ({ id }, expiresIn) =>
  new SignJWT({ sub: id })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime(`${expiresIn}s`)
    .sign(Buffer.from(SECRET))

// Each setup returns the preset, the site's own login check, the headers of a logged-in person and a way to ban Ada.
async function setUpBetterAuth(host) {
  const tables = { user: [], session: [], account: [], verification: [] }
  const auth = betterAuth({
    secret: SECRET,
    baseURL: 'http://localhost',
    database: memoryAdapter(tables),
    emailAndPassword: { enabled: true, password: { hash: async (text) => text, verify: async () => true } },
    session: { updateAge: 0, cookieCache: { enabled: true } },
    plugins: [admin(), bearer()],
    logger: { disabled: true },
    telemetry: { enabled: false },
  })
  for (const user of [ADA, BOB])
    tables.user.push({ ...user, emailVerified: true, createdAt: new Date(), updatedAt: new Date() })
  return {
    auth,
    tables,
    preset: host.kit.betterAuthLogin(auth),
    getEmail: async ({ headers }) => (await auth.api.getSession({ headers: fromNodeHeaders(headers) }))?.user.email,
    async logIn({ id, email }) {
      tables.account.push({ id, accountId: id, userId: id, providerId: 'credential', password: 'demo' })
      const { headers } = await auth.api.signInEmail({ body: { email, password: 'demo' }, returnHeaders: true })
      return {
        cookie: headers
          .getSetCookie()
          .map((line) => line.split(';')[0])
          .join('; '),
      }
    },
    ban: () => Object.assign(tables.user[0], { banned: true }),
    countSessions: () => tables.session.length,
  }
}

function setUpAuthjs(host, strategy) {
  const users = [ADA, BOB]
  const rows = new Map()
  const findUser = (id) => users.find((user) => user.id === id)
  const adapter = {
    ...Object.fromEntries(
      ['createUser', 'getUser', 'getUserByEmail', 'getUserByAccount', 'updateUser', 'linkAccount'].map((name) => [
        name,
        () => null,
      ]),
    ),
    createSession: (row) => rows.set(row.sessionToken, row),
    updateSession: (row) => rows.set(row.sessionToken, { ...rows.get(row.sessionToken), ...row }),
    deleteSession: (token) => rows.delete(token),
    getSessionAndUser: (token) =>
      rows.has(token) ? { session: rows.get(token), user: findUser(rows.get(token).userId) } : null,
  }
  const config = {
    secret: SECRET,
    trustHost: true,
    logger: { error() {} },
    basePath: '/auth',
    session: { updateAge: 0 },
    callbacks: { session: ({ session, token, user }) => ({ user: { ...session.user, id: user?.id ?? token.sub } }) },
    ...(strategy === 'jwt' ? { providers: [Credentials({})] } : { providers: [], adapter }),
  }
  // Auth.js has no Koa package, so a Koa site calls @auth/core.
  const readSession = async (request) =>
    host.family === 'express'
      ? getSession(request, config)
      : (
          await Auth(
            new Request('http://localhost/auth/session', { headers: { cookie: request.get('cookie') } }),
            config,
          )
        ).json()
  return {
    preset: host.kit.authjsLogin(config, { getSession: readSession, findUser, ...(strategy === 'jwt' && { encode }) }),
    before: [
      host.middleware(
        async (request) => void Object.assign(getLocals(request), { session: await readSession(request) }),
      ),
    ],
    async getEmail(request) {
      const email = (await readSession(request))?.user.email
      expect(getLocals(request).session?.user.email).toBe(email)
      return email
    },
    async logIn({ id, email }) {
      const salt = 'authjs.session-token'
      if (strategy === 'jwt')
        return { cookie: `${salt}=${await encode({ token: { sub: id, email }, secret: SECRET, salt })}` }
      adapter.createSession({ sessionToken: `token-${id}`, userId: id, expires: new Date(Date.now() + 3600_000) })
      return { cookie: `${salt}=token-${id}` }
    },
    ban: () => users.shift(),
    countSessions: () => rows.size,
  }
}

function setUpJwt(host, cookie?, overrides = {}) {
  const users = [ADA, BOB]
  const findUser = (id) => users.find((user) => user.id === id)
  const getToken = cookie && ((req) => /(?:^|; )jwt=([^;]+)/.exec(req.headers.cookie ?? '')?.[1])
  const verify = async (token) => (await jwtVerify(token, Buffer.from(SECRET))).payload.sub
  return {
    preset: host.kit.jwtLogin({ cookie, findUser, sign: signJwt, verify, ...overrides }),
    after: [
      host.family === 'express'
        ? expressjwt({ secret: SECRET, algorithms: ['HS256'], credentialsRequired: false, getToken })
        : koaJwt({ secret: SECRET, passthrough: true, cookie }),
    ],
    getEmail: (request) => findUser((request.auth ?? request.state?.user)?.sub)?.email,
    async logIn(user) {
      const token = await signJwt(user, 3600)
      return cookie ? { cookie: `jwt=${token}` } : { authorization: `Bearer ${token}` }
    },
    ban: () => users.shift(),
    countSessions: () => 0,
  }
}

async function start(host, login) {
  const seenHeaders = []
  const testSite = await startSite(
    host,
    ({ app, site, kit }) => {
      app.use(
        host.family === 'express' ? compression({ threshold: 0 }) : compress({ threshold: 0 }),
        ...(login.before ?? []),
      )
      app.use(kit.tokenEndpoint(site), kit.verifier(site), kit.signIn(site, { loginUrl: '/login' }))
      app.use(kit.browserSession(site, { trust: [], loginCookies: [] }))
      const guard = kit.requireScope(site, 'poppy:read')
      const after = login.after ?? []
      const getBody = async (request) => ({ email: await login.getEmail(request) })
      app.route('GET', '/open', ...after, getBody)
      app.route('GET', '/account', guard, ...after, getBody)
      app.route('GET', '/echo', guard, ({ headers: { cookie, authorization } }, response) => {
        const credential = cookie ? { cookie } : { authorization }
        seenHeaders.push(credential)
        response.setHeader('x-echo', JSON.stringify(credential))
        return credential
      })
    },
    login.preset,
  )
  onTestFinished(testSite.close)
  async function call(path, { browser = false, cookie = '' } = {}) {
    const agent = await asAgent(testSite.site, { account: ADA.id, scopes: ['poppy:read'], browser })
    const headers = new Headers(agent.headers('GET', path))
    if (cookie) headers.set('cookie', [cookie, headers.get('cookie')].filter(Boolean).join('; '))
    return send(testSite.url + path, { headers: Object.fromEntries(headers) })
  }
  const getEmailWith = async (headers) => (await send(`${testSite.url}/open`, { headers })).body.email
  return { testSite, call, getEmailWith, seenHeaders }
}

describe.each(hosts)('on $name', (host) => {
  describe.each([
    ['Better Auth', () => setUpBetterAuth(host), 0],
    ['Auth.js with database sessions', () => setUpAuthjs(host, 'database'), 0],
    ['Auth.js with JWT sessions', () => setUpAuthjs(host, 'jwt'), 80],
    ['a JWT in a header', () => setUpJwt(host), 61],
    ['a JWT in a cookie', () => setUpJwt(host, 'jwt'), 61],
  ])('%s', (_name, setUp, secondsUntilInvalid) => {
    test.each([false, true])('an agent is logged in on a guarded route only (browser: %s)', async (browser) => {
      const login = await setUp()
      const { call } = await start(host, login)
      const response = await call('/account', { browser })
      expect([response.body, response.cookies, login.countSessions()]).toEqual([{ email: ADA.email }, [], 0])
      expect((await call('/open', { browser })).body).toEqual({})
    })

    test("another user's login cookie has no effect on an agent's request, and stays valid", async () => {
      const login = await setUp()
      const { call, getEmailWith } = await start(host, login)
      const headers = await login.logIn(BOB)
      expect((await call('/account', headers)).body).toEqual({ email: ADA.email })
      expect((await call('/open', headers)).body).toEqual({})
      expect(await getEmailWith(headers)).toBe(BOB.email)
    })

    test('a credential that a handler echoes is not usable, and the original expires', async () => {
      const { call, getEmailWith, seenHeaders } = await start(host, await setUp())
      const response = await call('/echo')
      for (const echoed of [response.body, JSON.parse(response.headers.get('x-echo'))]) {
        expect(JSON.stringify(echoed)).toContain('x'.repeat(32))
        expect(await getEmailWith(echoed)).toBeUndefined()
      }
      if (secondsUntilInvalid) expect(await getEmailWith(seenHeaders[0])).toBe(ADA.email)
      advanceClock(secondsUntilInvalid)
      expect(await getEmailWith(seenHeaders[0])).toBeUndefined()
    })

    test('a banned or deleted user is rejected, with and without a request', async () => {
      const login = await setUp()
      const { call } = await start(host, login)
      expect(await login.preset.isAccountActive(ADA.id)).toBe(true)
      login.ban()
      expect(await login.preset.isAccountActive(ADA.id)).toBe(false)
      expect((await call('/account')).body.error).toBe('invalid_token')
    })

    test("the kit's pages name a logged-in person, and send others to the login", async () => {
      const login = await setUp()
      const { testSite } = await start(host, login)
      const { cookie, ...headers } = await login.logIn(ADA)
      const url = `${testSite.url}/poppy/agents`
      expect((await createUserBrowser(cookie, headers).send(url)).text).toContain(`your account, ${ADA.email}.`)
      const invalid = createUserBrowser(cookie?.replaceAll('=', '=0'), cookie ? {} : { authorization: 'Bearer a.b.c' })
      expect((await invalid.send(url)).location).toBe(`${testSite.url}/login`)
    })
  })

  test("Better Auth: an agent's session is not fresh, and its token field logs nobody in", async () => {
    const login = await setUpBetterAuth(host)
    const { api } = login.auth
    const { call } = await start(host, {
      ...login,
      async getEmail(request) {
        const headers = fromNodeHeaders(request.headers)
        const { session } = await api.getSession({ headers })
        const bearerSession = await api.getSession({
          headers: new Headers({ authorization: `Bearer ${session.token}` }),
        })
        return [
          bearerSession,
          await api
            .unlinkAccount({ headers, body: { providerId: 'credential', accountId: 'u1' } })
            .catch((error) => error.body.code),
        ]
      },
    })
    expect((await call('/account')).body.email).toEqual([null, 'SESSION_NOT_FRESH'])
  })

  test.each([
    ['revoked but still in the cookie cache', (sessions) => sessions.pop()],
    ['an impersonation', (sessions) => Object.assign(sessions[0], { impersonatedBy: BOB.id })],
  ])('Better Auth: a session that is %s cannot connect an agent', async (_name, changeSessions) => {
    const login = await setUpBetterAuth(host)
    const { testSite } = await start(host, login)
    const headers = await login.logIn(ADA)
    changeSessions(login.tables.session)
    expect((await send(`${testSite.url}/poppy/agents`, { headers })).headers.get('location')).toBe('/login')
  })

  test('Better Auth: an expired ban is ignored, and isUserAllowed rejects a user', async () => {
    const { auth, tables } = await setUpBetterAuth(host)
    Object.assign(tables.user[0], { banned: true, banExpires: new Date(Date.now() - 1000) })
    const { isAccountActive } = host.kit.betterAuthLogin(auth, { isUserAllowed: ({ name }) => name !== 'Bob' })
    expect([await isAccountActive(ADA.id), await isAccountActive(BOB.id)]).toEqual([true, false])
  })

  test.each([
    ['lasts an hour', (user) => signJwt(user, 3600)],
    ['never expires', () => new SignJWT({ sub: 'u1' }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(SECRET))],
    ['is missing', () => undefined],
  ])('jwtLogin does not use a token that %s', async (_name, sign) => {
    const { call } = await start(host, setUpJwt(host, undefined, { sign }))
    expect((await call('/account')).body).toEqual({ hostError: 'invalid_signed_token' })
  })

  test("jwtLogin removes an agent's own Authorization header from an unguarded route", async () => {
    const { call } = await start(host, {
      ...setUpJwt(host),
      after: [],
      getEmail: ({ headers }) => headers.authorization,
    })
    expect((await call('/open')).body).toEqual({})
  })

  test('a token is redacted from split writes, and before later middleware records the response', async () => {
    const recorded = []
    let signature
    const record = host.middleware((request, response) => {
      signature = request.headers['x-token'].split('.')[2]
      const { write } = response
      response.write = (chunk) => recorded.push(String(chunk)) && write.call(response, chunk)
      response.statusCode = 200
      request.respond = false
      response.write(Buffer.from(signature.slice(0, 20)))
      response.write(signature.slice(20))
      response.end()
      return new Promise(() => {})
    })
    const { call } = await start(host, { ...setUpJwt(host, undefined, { header: 'X-Token' }), after: [record] })
    const { text } = await call('/account')
    const expected = `${'x'.repeat(16)}${signature.slice(16, 24)}${'x'.repeat(16)}${signature.slice(40)}`
    expect([text, recorded.join('')]).toEqual([expected, expected])
  })

  test('invalid preset arguments fail at startup', () => {
    const { betterAuthLogin, authjsLogin, jwtLogin } = host.kit
    const findUser = () => ADA
    expect(() => betterAuthLogin({})).toThrow('expected the result of betterAuth()')
    expect(() => authjsLogin({ providers: [] }, { findUser, getSession })).toThrow('expected encode')
    expect(() => jwtLogin({ findUser, verify() {} })).toThrow('sign')
  })
})

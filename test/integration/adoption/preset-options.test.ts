import { encode } from '@auth/core/jwt'
import { betterAuth } from 'better-auth'
import { memoryAdapter } from 'better-auth/adapters/memory'
import { asAgent } from 'poppy-kit/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { createKey, now, signJwt } from '../../support/jws.ts'
import { send, startSite } from '../../support/site.ts'

const SECRET = 'a demo secret of thirty-two bytes, or more'
const ADA = { id: 'u1', name: 'Ada', email: 'ada@example.com' }
const findUser = () => ADA
const sign = ({ id }, expiresIn) => signJwt(createKey(), {}, { sub: id, exp: now() + expiresIn })

describe.each(hosts)('login presets on $name', (host) => {
  const { kit } = host
  const isExpress = host.family === 'express'
  const createJwtLogin = (options?) => kit.jwtLogin({ findUser, sign, verify() {}, ...options })
  const createAuthjsLogin = (config?) =>
    kit.authjsLogin({ secret: SECRET, providers: [], ...config }, { findUser, encode, getSession() {} })
  function createBetterAuthLogin() {
    const database = memoryAdapter({ user: [{ ...ADA }], session: [], account: [], verification: [] })
    const options = { baseURL: 'http://localhost', logger: { disabled: true }, telemetry: { enabled: false } }
    return kit.betterAuthLogin(betterAuth({ secret: SECRET, database, ...options }))
  }

  /** Returns a function that calls a guarded route as Ada's agent. */
  async function startGuardedRoute(options, handler, { browser = false } = {}) {
    const mount = ({ app, site }) => {
      app.use(kit.tokenEndpoint(site), kit.browserSession(site, { trust: [], loginCookies: ['login'] }))
      app.route('GET', '/account', kit.requireScope(site, 'poppy:read'), handler)
    }
    const testSite = await startSite(host, mount, options)
    onTestFinished(testSite.close)
    const agent = await asAgent(testSite.site, { account: ADA.id, scopes: ['poppy:read'], browser })
    return () => send(`${testSite.url}/account`, { headers: agent.headers('GET', '/account') })
  }

  test.each([
    ['jwtLogin', createJwtLogin],
    ['authjsLogin', createAuthjsLogin],
    ['betterAuthLogin', createBetterAuthLogin],
    ...(isExpress ? [['openidConnectLogin', () => kit.openidConnectLogin({ findUser })]] : []),
  ])("%s sets the request's user", async (_, createPreset) => {
    const call = await startGuardedRoute(createPreset(), (request) => (isExpress ? request : request.state).user)
    expect((await call()).body).toMatchObject({ id: ADA.id })
  })

  test('jwtLogin puts no scheme in a custom header', async () => {
    const call = await startGuardedRoute(createJwtLogin({ header: 'X-Token' }), ({ headers }) => ({
      wordCount: headers['x-token'].split(' ').length,
    }))
    expect((await call()).body).toEqual({ wordCount: 1 })
  })

  test('jwtLogin fails only the request for which sign returns no token', async () => {
    let hasSigningKey = false
    const preset = createJwtLogin({ sign: (...parameters) => (hasSigningKey ? sign(...parameters) : undefined) })
    const call = await startGuardedRoute(preset, () => 'Account')
    expect((await call()).body).toEqual({ hostError: 'invalid_signed_token' })
    hasSigningKey = true
    expect((await call()).body).toBe('Account')
  })

  test('authjsLogin encodes a JWT if the strategy is jwt, also with an adapter', async () => {
    const preset = createAuthjsLogin({ adapter: { getSessionAndUser() {} }, session: { strategy: 'jwt' } })
    const call = await startGuardedRoute(preset, ({ headers }) => headers.cookie.split(';')[0].split('.').length)
    // One dot in the cookie's name, and four in a compact JWE.
    expect((await call()).body).toBe(6)
  })

  test('a blank email address is not the display name', async () => {
    const preset = kit.sessionLogin({ idKey: 'userId', findUser: () => ({ ...ADA, email: ' ' }) })
    expect(await preset.accountName({}, ADA.id)).toBe('Ada')
  })

  test.each(isExpress ? ['passportLogin', 'openidConnectLogin'] : [])('%s rejects an unknown option', (name) => {
    expect(() => kit[name]({ findUser, numericIDs: true })).toThrow(/numericIDs/)
  })

  test("a login key that a handler writes is not kept in a browser's session", async () => {
    const handler = ({ session }) => {
      const received = { ...session }
      Object.assign(session, { cart: 1, adminId: 'root' })
      return received
    }
    const call = await startGuardedRoute({ loginKeys: ['adminId'] }, handler, { browser: true })
    await call()
    expect((await call()).body).toEqual({ cart: 1 })
  })

  test("only koa-session's sessionOptions give the session a maxAge", async () => {
    const mount = ({ app, site }) => {
      app.use(host.middleware((request) => void Object.assign(request, { sessionOptions: { maxAge: 5 } })))
      app.route('GET', '/', kit.requireScope(site, 'poppy:read'), ({ session }) => session.maxAge)
    }
    const testSite = await startSite(host, mount)
    onTestFinished(testSite.close)
    const agent = await asAgent(testSite.site, { account: ADA.id, scopes: ['poppy:read'] })
    expect((await send(`${testSite.url}/`, { headers: agent.headers('GET', '/') })).body).toBe(isExpress ? null : 5)
  })

  test('a login cookie of earlier middleware is withheld, also if no header is set after it', async () => {
    const mount = ({ app, site }) => {
      app.use(host.middleware((_, response) => void response.setHeader('Set-Cookie', 'login=ada')))
      app.use(kit.requireScope(site, 'poppy:read'), (request) => {
        request.respond = false
        request.res.writeHead(204).end()
      })
    }
    const testSite = await startSite(host, mount, { actAs: undefined })
    onTestFinished(testSite.close)
    const agent = await asAgent(testSite.site, { account: ADA.id, scopes: ['poppy:read'] })
    const { status, cookies } = await send(`${testSite.url}/`, { headers: agent.headers('GET', '/') })
    expect([status, cookies]).toEqual([204, []])
  })
})

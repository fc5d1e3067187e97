import openid from 'express-openid-connect'
import { openidConnectLogin, passportLogin, sessionLogin } from 'poppy-kit/express'
import { asAgent } from 'poppy-kit/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send, startSite } from '../../support/site.ts'
import { createBrowser, getSiteCookieNames } from './browser.ts'
import { CLIENT_SECRET, startOpenidServer } from './openid-server.ts'

/**
 * `before` returns the site's own middleware. `getBody` builds the responses of the guarded `/account` and of `/open`.
 */
async function start(host, hooks, getBody, before = (_site) => []) {
  const testSite = await startSite(
    host,
    ({ app, site, kit }) => {
      app.use(
        ...before(site),
        kit.tokenEndpoint(site),
        kit.verifier(site),
        kit.browserSession(site, { trust: [], loginCookies: [], allowedCookies: ['language', 'jwt'] }),
      )
      app.route('GET', '/account', kit.requireScope(site, 'poppy:read'), getBody)
      app.route('GET', '/open', getBody)
    },
    hooks,
  )
  onTestFinished(testSite.close)
  async function call(account, path = '/account', { cookie, browser } = {}) {
    const agent = await asAgent(testSite.site, { account, scopes: ['poppy:read'], browser })
    return send(testSite.url + path, { headers: { cookie, ...agent.headers('GET', path) } })
  }
  return { testSite, call }
}

describe.each(hosts)('on $name', (host) => {
  const exposed = (request) => (host.family === 'koa' ? request.state : request.res.locals).user ?? null
  const getBody = (request) => ({ session: request.session, exposed: exposed(request), plan: request.plan })
  const users = new Map([[42, { id: 42, plan: 'gold' }]])
  const byNumber = { numericIds: true, findUser: (id) => users.get(id) }

  test('sessionLogin exposes a numeric id as a number, the user, and the result of derive', async () => {
    const derive = (request, user) => Object.assign(request, { plan: user?.plan ?? 'none' })
    const { call } = await start(
      host,
      host.kit.sessionLogin({ ...byNumber, idKey: 'uid', userKey: 'me', derive }),
      getBody,
    )
    const user = users.get(42)
    expect((await call(42)).body).toEqual({ session: { uid: 42, me: user }, exposed: user, plan: 'gold' })
    const otherTarget = await call(42, '/open', { cookie: 'sid=of-a-person' })
    expect(otherTarget.body).toEqual({ session: {}, exposed: null, plan: 'none' })
  })

  test('a deleted user is rejected and disconnected, but an id that is not a safe integer revokes nothing', async () => {
    const { testSite, call } = await start(host, host.kit.sessionLogin({ ...byNumber, idKey: 'uid' }), getBody)
    expect((await call(43)).body.error).toBe('invalid_token')
    expect(await testSite.site.connectedAgents(43)).toEqual([])
    for (const account of ['9007199254740993', '042']) {
      expect((await call(account)).body.hostError).toBe('invalid_account')
      expect(await testSite.site.connectedAgents(account)).toHaveLength(1)
    }
  })

  test("a login cookie that actAs sets is removed, and a browser's other cookies are kept", async () => {
    const setCookie = (request, name) =>
      host.family === 'koa' ? request.cookies.set(name, 'value') : request.res.cookie(name, 'value')
    const earlier = host.middleware((request) => void setCookie(request, 'language'))
    const { call } = await start(host, { actAs: (request) => setCookie(request, 'jwt') }, getBody, () => [earlier])
    for (const browser of [false, true]) {
      const response = await call(42, '/account', { browser })
      expect([response.status, getSiteCookieNames(response)]).toEqual([200, browser ? ['language'] : []])
    }
  })
})

describe('with express-openid-connect', () => {
  const getBody = ({ oidc }) => ({ user: oidc.user ?? null, tokens: Boolean(oidc.idToken ?? oidc.accessToken) })

  async function startBehind(hooks) {
    const server = await startOpenidServer()
    onTestFinished(server.close)
    const scenario = await start(hosts[1], hooks, getBody, ({ urls }) => [
      openid.auth({
        authRequired: false,
        issuerBaseURL: server.issuer,
        baseURL: urls.origin,
        clientID: 'website',
        clientSecret: CLIENT_SECRET,
        secret: 'a demo secret of thirty-two bytes',
        authorizationParams: { response_type: 'code' },
      }),
    ])
    server.configure({ clients: [{ client_id: 'website', redirect_uris: [`${scenario.testSite.url}/callback`] }] })
    return scenario
  }

  test("the preset exposes the agent's account and none of the provider's tokens, even with a user's cookie", async () => {
    const { testSite, call } = await startBehind(
      openidConnectLogin({ findUser: (sub) => sub === 'ada' && { name: 'Ada' } }),
    )
    const endUser = createBrowser(testSite.url)
    await endUser.submit(await endUser.visit('/login'), { username: 'bea' })
    expect((await endUser.open('/open')).body).toMatchObject({ user: { sub: 'bea' }, tokens: true })
    const { cookie } = endUser
    const [guarded, open] = [await call('ada', '/account', { cookie }), await call('ada', '/open', { cookie })]
    expect(guarded).toMatchObject({ body: { user: { sub: 'ada', name: 'Ada' }, tokens: false }, cookies: [] })
    expect(open).toMatchObject({ body: { user: null, tokens: false }, cookies: [] })
    expect((await call('gone')).body.error).toBe('invalid_token')
  })

  test.each([100, 9000])('an actAs that writes an appSession of %i bytes sets no cookie', async (bytes) => {
    const claims = (sub) => Buffer.from(JSON.stringify({ sub })).toString('base64url')
    const actAs = (req, sub) =>
      Object.assign(req.appSession, { id_token: `e30.${claims(sub)}.`, more: 'x'.repeat(bytes) })
    const { call } = await startBehind({ actAs })
    expect(await call('ada')).toMatchObject({ body: { user: { sub: 'ada' } }, cookies: [] })
  })
})

test('a preset reads a numeric id or an id from idOf, and throws if the user has none', () => {
  const findUser = () => undefined
  expect(sessionLogin({ idKey: 'uid', findUser }).currentAccount({ session: { uid: 0 } })).toBe(0)
  expect(passportLogin({ findUser, idOf: ({ name }) => name }).currentAccount({ user: { name: 'ada' } })).toBe('ada')
  expect(() => passportLogin({ findUser }).currentAccount({ user: { name: 'ada' } })).toThrow(/idOf/)
  expect(() => sessionLogin({ findUser })).toThrow(/userKey or idKey/)
})

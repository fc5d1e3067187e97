import { describe, expect, test } from 'vitest'
import {
  createDirectRequest,
  createUserBrowser,
  getRedirectParams,
  signInDirect,
  submitConsent,
} from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { createUserV1, createUserV01, versions } from '../support/wire-agent.ts'
import {
  getCheckedScopes,
  getErrorSummary,
  postAsAgent,
  startDeviceSignIn,
  useSiteFixture,
  withBrowserSession,
} from './support.ts'

const BROWSER = 'poppy:browser-sign-in'

describe.each(hosts)('scope negotiation on $name', (host) => {
  /** The results of `scopesFor`, by client_id. */
  const rules = new Map()
  const fixture = useSiteFixture(host, {
    signIn: {
      direct: { scopes: ['poppy:read', 'poppy:write'] },
      device: { scopes: ['poppy:read'] },
      scopesFor: async (question) => rules.get(question.agent.id)?.(question) ?? question.offered,
    },
    after(parts) {
      withBrowserSession(parts)
      parts.app.use(parts.kit.mcp(parts.site, { path: '/mcp', description: 'Rooms' }))
    },
  })
  const getAuthorizationError = async (user, overrides?) =>
    getRedirectParams(await createUserBrowser().send(createDirectRequest(user, fixture.testSite, overrides).url)).error

  test.each(versions)(
    'D01-SCOPE-4 D01-SCOPE-5 restricts each sign-in method to its own scopes, in $version',
    async (protocol) => {
      const { auth } = (await send(`${fixture.testSite.url}/.well-known/poppy.json`)).body
      expect([auth.direct.scopes, auth.device.scopes]).toEqual([['poppy:read', 'poppy:write'], ['poppy:read']])
      const user = fixture.createUser(protocol.newUser)
      expect(await getAuthorizationError(user, { scope: 'poppy:read invoices' })).toBe('invalid_scope')
      expect(getErrorSummary(await startDeviceSignIn(user, fixture.testSite))).toBe('400 invalid_scope')
      expect((await startDeviceSignIn(user, fixture.testSite, { scope: 'poppy:read' })).status).toBe(200)
    },
  )

  test('V1-SCOPE-3 V1-TOKEN-2 omits scopes that are withheld from an agent, and rejects the request if none remain', async () => {
    const user = fixture.createUser()
    rules.set(user.agent.id, ({ vetted, offered }) => (vetted ? offered : ['poppy:read', 'invoices']))
    const scopes = ['poppy:read', 'poppy:write']
    expect((await signInDirect(user, fixture.testSite, { scope: 'read write', scopes })).body.scope).toBe('read')
    for (const scope of ['write', `write ${BROWSER}`, 'invoices']) {
      expect(await getAuthorizationError(user, { scope })).toBe('invalid_scope')
    }
    await fixture.testSite.site.agents.vet(user.agent.id)
    expect((await signInDirect(user, fixture.testSite, { scope: 'read write' })).body.scope).toBe('read write')
  })

  test('V1-CLIENT-11 returns unauthorized_client for one sign-in method or all, and serves the agent signed out', async () => {
    const user = fixture.createUser()
    rules.set(user.agent.id, ({ method, offered }) => (method === 'device' ? [] : offered))
    expect(getErrorSummary(await startDeviceSignIn(user, fixture.testSite, { scope: 'read' }))).toBe(
      '400 unauthorized_client',
    )
    expect(await getAuthorizationError(user)).toBeUndefined()
    rules.set(user.agent.id, () => [])
    expect(await getAuthorizationError(user)).toBe('unauthorized_client')
    const { params } = createDirectRequest(user, fixture.testSite)
    expect(getErrorSummary(await postAsAgent(user, fixture.testSite, 'par', params))).toBe('400 unauthorized_client')
    expect((await user.call('/rooms')).body.caller.agent.id).toBe(user.agent.id)
  })

  test('V1-WEB-2 V1-SIGNIN-3 lists the browser scope, and a browser joins only if the user left it checked', async () => {
    const user = fixture.createUser()
    const scope = `read ${BROWSER}`
    const page = await createUserBrowser('login=ada').open(createDirectRequest(user, fixture.testSite, { scope }).url)
    expect(getCheckedScopes(page)).toEqual(['poppy:read', BROWSER])
    await signInDirect(user, fixture.testSite, { scope, scopes: ['poppy:read'] })
    expect((await user.join()).cookie).toBeUndefined()
    expect((await signInDirect(user, fixture.testSite, { scope })).body.scope).toBe(scope)
    const { cookie } = await user.join()
    expect((await send(`${fixture.testSite.url}/bookings`, { headers: { cookie } })).body.user).toBe('ada')
  })

  test('V1-SCOPE-5 V1-SCOPE-6 describes every scope, and publishes a hint only if it is complete', async () => {
    const write = { description: 'Cancel rooms', changes: 'irreversible', personalData: false }
    const { url } = await fixture.start({ scopes: { 'poppy:read': 'See your bookings', 'poppy:write': write } })
    const { auth } = (await send(`${url}/poppy/poppy-1.0.json`)).body
    expect(auth.scopes).toEqual({ read: 'See your bookings', write: 'Cancel rooms' })
    expect(auth.scope_hints).toEqual({
      read: { changes: 'none', personal_data: true },
      write: { changes: 'irreversible', personal_data: false },
    })
  })

  test('V1-OFFLINE-5 no challenge names offline_access, even if the agent requested it', async () => {
    const user = fixture.createUser()
    const signedOut = await user.call('/bookings')
    await signInDirect(user, fixture.testSite, { scope: 'read offline_access' })
    const short = await user.call('/bookings', { json: {} })
    expect([signedOut, short].map(({ challenge }) => /scope="(.*?)"/.exec(challenge)[1])).toEqual(['read', 'write'])
  })

  test('draft 0.1 is never granted the browser scope', async () => {
    const user = fixture.createUser(createUserV01)
    const scope = `poppy:read ${BROWSER}`
    expect(getErrorSummary(await startDeviceSignIn(user, fixture.testSite, { scope }))).toBe('400 invalid_scope')
    expect((await signInDirect(user, fixture.testSite, { scope })).body.scope).toBe('poppy:read')
  })

  test('V1-TOKEN-8 a sign-in without a resource parameter can issue a token for any resource', async () => {
    const request = createDirectRequest(fixture.createUser(), fixture.testSite)
    const { code } = (await submitConsent(request.url)).params
    expect((await request.redeem(code, { resource: `${fixture.testSite.url}/mcp` })).status).toBe(200)
  })

  describe('a public client', () => {
    const publicClient = () =>
      fixture.createUser(createUserV1, fixture.testSite, {
        metadata: { jwks_uri: undefined, token_endpoint_auth_method: 'none' },
      })
    const unsigned = { client_assertion: undefined, client_assertion_type: undefined }

    test.each([
      ['no scope', undefined, 'read write'],
      ['every scope that is listed', `read write invoices ${BROWSER} offline_access`, 'read write'],
      ["a challenge's scope", 'poppy:read', 'poppy:read'],
    ])('D01-MCP-5 signs in with PKCE, requesting %s', async (_, scope, granted) => {
      const resource = `${fixture.testSite.url}/mcp`
      const request = createDirectRequest(publicClient(), fixture.testSite, { scope, resource })
      const { code } = (await submitConsent(request.url)).params
      const { body } = await request.redeem(code, { ...unsigned, resource })
      expect(body).toMatchObject({ token_type: 'Bearer', scope: granted })
    })

    test('cannot use Device sign-in, which has no PKCE', async () => {
      const response = await startDeviceSignIn(publicClient(), fixture.testSite, { ...unsigned, scope: 'read' })
      expect(getErrorSummary(response)).toBe('400 unauthorized_client')
    })
  })

  test.each([
    ['direct', ['authorize', 'par'], 'authorization_endpoint', 'authorization_code'],
    ['device', ['device', 'device/code'], 'device_authorization_endpoint', 'device_code'],
  ])('with %s off, neither advertises nor serves it', async (type, paths, endpoint, grantType) => {
    const { url } = await fixture.start({ signIn: { [type]: false } })
    expect((await send(`${url}/.well-known/poppy.json`)).body.auth).not.toHaveProperty(type)
    const metadata = (await send(`${url}/.well-known/oauth-authorization-server`)).body
    expect(metadata).not.toHaveProperty(endpoint)
    expect(metadata.grant_types_supported.join()).not.toContain(grantType)
    for (const path of paths) expect((await send(`${url}/poppy/${path}`)).status).toBe(404)
  })
})

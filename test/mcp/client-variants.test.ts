import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createDirectRequest, createUserBrowser, getRedirectParams, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'
import { startAgentHost } from '../support/wire-agent.ts'
import { TOOLS } from './server.ts'

const PUBLIC_METADATA = { jwks_uri: undefined, token_endpoint_auth_method: 'none' }
const APP_URI = 'editor://mcp/oauth/callback'

describe.each(hosts)('on $name', (host) => {
  let agents
  let testSite
  beforeAll(async () => {
    agents = await startAgentHost()
    testSite = await startSite(host, ({ app, site, kit }) => {
      app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
      app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
    })
  })
  afterAll(() => Promise.all([agents.close(), testSite.close()]))

  const postToken = (agent, form) => send(`${testSite.url}/poppy/token`, { form: { client_id: agent.id, ...form } })
  const createRequest = (agent, overrides?) =>
    createDirectRequest({ agent, token: (form) => postToken(agent, form), start() {} }, testSite, overrides)
  const signIn = async (request) => request.redeem((await submitConsent(request.url)).params.code)
  const openPage = (request) => createUserBrowser('login=ada').open(request.url)

  test('ignores the unusable redirect_uris of a public client, and never redirects to them', async () => {
    const redirect_uri = 'http://127.0.0.1:8787/callback'
    const unusableUris = [
      'https://other.example/callback',
      APP_URI,
      'editor://127.0.0.1/callback',
      'javascript:alert(1)',
    ]
    const redirect_uris = [...unusableUris, redirect_uri]
    const agent = agents.addAgent({ metadata: { ...PUBLIC_METADATA, redirect_uris } })
    expect((await signIn(createRequest(agent, { redirect_uri }))).status).toBe(200)
    for (const uri of unusableUris)
      expect(await openPage(createRequest(agent, { redirect_uri: uri }))).toMatchObject({
        status: 400,
        location: undefined,
      })
  })

  test('redirects to the private-use scheme of a registered public client', async () => {
    await testSite.site.agents.register({ client_id: 'editor', redirect_uris: [APP_URI] })
    const request = createRequest({ id: 'editor', redirectUri: APP_URI })
    expect((await openPage(request)).text).toContain('An app on this device')
    const { location, params } = await submitConsent(request.url)
    expect(location.split('?')[0]).toBe(APP_URI)
    expect((await request.redeem(params.code)).status).toBe(200)
  })

  test('V1-CLIENT-4 registers no browser scheme, and no private-use scheme for a client with keys', async () => {
    const invalidEntries = [
      ...[
        'javascript:alert(1)',
        ' JavaScript:alert(1)',
        'data:text/html,x',
        'file:///a',
        'http://other.example/',
        `${APP_URI}#a`,
      ].map((uri) => ({ redirect_uris: [uri] })),
      { redirect_uris: [APP_URI], jwks: agents.addAgent().jwks },
    ]
    for (const entry of invalidEntries)
      await expect(testSite.site.agents.register({ client_id: 'invalid', ...entry })).rejects.toThrow(/redirect_uris/)
  })

  test.each([
    ['openid read', 'read'],
    ['openid profile email offline_access mcp:tools read', 'read'],
    ['openid', 'read write invoices'],
  ])('grants a public client that requests %j the scopes %j', async (scope, expectedScope) => {
    const agent = agents.addAgent({ metadata: PUBLIC_METADATA })
    const { body } = await signIn(createRequest(agent, { scope }))
    expect(body.scope).toBe(expectedScope)
    const refreshed = await postToken(agent, { grant_type: 'refresh_token', refresh_token: body.refresh_token, scope })
    expect(refreshed.body.scope).toBe(expectedScope)
  })

  test.each([
    ['a public client that names no declared scope', PUBLIC_METADATA, 'openid raed'],
    ['an agent that names an undeclared scope', {}, 'openid read'],
  ])('returns invalid_scope to %s', async (_, metadata, scope) => {
    const request = createRequest(agents.addAgent({ metadata }), { scope, resource: `${testSite.url}/mcp` })
    expect(getRedirectParams(await openPage(request)).error).toBe('invalid_scope')
  })

  test('allows any origin, without cookies, at the endpoints that use no cookie and at no page', async () => {
    const headers = { origin: 'https://inspector.example', 'access-control-request-method': 'POST' }
    const sendPreflight = async (path) => {
      const response = await send(testSite.url + path, { method: 'OPTIONS', headers })
      return [
        response.status,
        ...['origin', 'credentials'].map((name) => response.headers.get(`access-control-allow-${name}`)),
      ]
    }
    const metadataPaths = ['/.well-known/oauth-authorization-server', '/.well-known/oauth-protected-resource/mcp']
    for (const path of [...metadataPaths, '/poppy/token', '/poppy/revoke', '/poppy/par'])
      expect(await sendPreflight(path)).toEqual([204, '*', null])
    for (const path of ['/poppy/authorize', '/poppy/consent', '/poppy/agents'])
      expect(await sendPreflight(path)).toEqual([405, null, null])
    const rejected = await send(`${testSite.url}/poppy/token`, { form: {}, headers: { origin: headers.origin } })
    expect([rejected.status, rejected.headers.get('access-control-allow-origin')]).toEqual([400, '*'])
  })
})

import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createDirectRequest, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createKey } from '../support/jws.ts'
import { send, startSite } from '../support/site.ts'
import { matchError } from '../support/suite.ts'
import { startAgentHost } from '../support/wire-agent.ts'
import { ACCEPT, createToolCall, mountServer, parseHandlerView, TOOLS } from './server.ts'

function mount(parts) {
  const { app, site, kit, echo } = parts
  app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
  app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
  mountServer(parts)
  app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
}

const invalidClientError = { body: { error: 'invalid_client' } }

describe.each(hosts)('a confidential MCP client on $name', (host) => {
  let agents
  const sites = {}
  beforeAll(async () => {
    agents = await startAgentHost()
    for (const versions of [['0.1', '1.0'], ['0.1'], ['1.0']])
      sites[versions.join()] = await startSite(host, mount, { versions })
  })
  afterAll(() => Promise.all([agents, ...Object.values(sites)].map((server) => server.close())))

  /** Signs with RS256, and with the token endpoint as `aud`. */
  function createClient(testSite = sites['0.1,1.0']) {
    const agent = agents.addAgent({ alg: 'RS256' })
    const { url } = testSite
    const resource = `${url}/mcp`
    const post = (endpoint, form, breaking?) =>
      send(`${url}/poppy/${endpoint}`, {
        form: Object.entries({ ...agent.clientAuth(`${url}/poppy/token`, breaking), ...form }).filter(
          ([, value]) => value,
        ),
      })
    const token = (form, breaking?) => post('token', { resource, ...form }, breaking)
    async function authorize(overrides?) {
      const request = createDirectRequest({ agent, token, start() {} }, testSite, {
        scope: 'poppy:read',
        resource,
        ...overrides,
      })
      const { code } = (await submitConsent(request.url)).params
      return (form?, breaking?) => request.redeem(code, form, breaking)
    }
    return {
      agent,
      url,
      post,
      authorize,
      asAgent: { claims: { aud: testSite.site.urls.issuer } },
      signIn: async () => (await (await authorize())()).body,
      refresh: ({ refresh_token }, form?, breaking?) =>
        token({ grant_type: 'refresh_token', refresh_token, ...form }, breaking),
      call: (path, { access_token }, json?) =>
        send(url + path, { json, headers: { ...ACCEPT, authorization: `Bearer ${access_token}` } }),
    }
  }

  test.each(['0.1,1.0', '0.1', '1.0'])(
    'D01-MCP-5 V1-MCP-6 signs in, refreshes and revokes, with versions %s',
    async (versions) => {
      const client = createClient(sites[versions])
      const first = await client.signIn()
      const second = (await client.refresh(first, { resource: undefined })).body
      for (const tokens of [first, second]) {
        expect(parseHandlerView(await client.call('/mcp', tokens, createToolCall('bookings'))).caller.account).toBe(
          'ada',
        )
        expect(await client.call('/bookings', tokens)).toMatchObject(matchError(401, 'invalid_token'))
      }
      for (const token of [second.access_token, first.refresh_token])
        expect((await client.post('revoke', { token })).status).toBe(200)
      expect((await client.call('/mcp', first, createToolCall('bookings'))).status).toBe(401)
      expect(await client.refresh(first)).toMatchObject(matchError(400, 'invalid_grant'))
    },
  )

  test('V1-MCP-3 its grant yields no token for another resource, also with the assertion of an agent', async () => {
    const client = createClient()
    const tokens = await client.signIn()
    for (const breaking of [undefined, client.asAgent]) {
      expect(await client.refresh(tokens, { resource: client.url }, breaking)).toMatchObject(
        matchError(400, 'invalid_target'),
      )
      const { body } = await client.refresh(tokens, { resource: undefined }, breaking)
      expect(await client.call('/bookings', body)).toMatchObject(matchError(401, 'invalid_token', /another resource/))
    }
  })

  test('V1-CLIENT-7 a code requires the issuer as aud, unless both requests name an MCP server', async () => {
    const client = createClient()
    for (const resource of [undefined, client.url]) {
      expect(await (await client.authorize({ resource }))()).toMatchObject(invalidClientError)
      expect(await (await client.authorize())({ resource })).toMatchObject(invalidClientError)
    }
  })

  test("V1-CLIENT-7 an agent's grant requires the issuer as aud, also for an MCP token", async () => {
    const client = createClient()
    const { body } = await (await client.authorize())({}, client.asAgent)
    expect(await client.refresh(body)).toMatchObject(invalidClientError)
    for (const token of [body.access_token, body.refresh_token])
      expect(await client.post('revoke', { token })).toMatchObject(invalidClientError)
    expect((await client.refresh(body, { resource: client.url }, client.asAgent)).status).toBe(200)
  })

  test('V1-CLIENT-7 other grant types require the issuer as aud', async () => {
    const client = createClient()
    const grant = { grant_type: 'urn:ietf:params:oauth:grant-type:device_code', device_code: 'unknown' }
    expect(await client.post('token', { ...grant, resource: `${client.url}/mcp` })).toMatchObject(invalidClientError)
  })

  test('must send a valid assertion that it has not used before', async () => {
    const client = createClient()
    const tokens = await client.signIn()
    for (const breaking of [
      // `createKey` has one RSA key pair per algorithm, so PS384's differs from the client's.
      { key: { ...createKey('PS384'), alg: 'RS256' } },
      { claims: { aud: 'https://other.example/token' } },
      { claims: { exp: 1 } },
    ])
      expect(await client.refresh(tokens, {}, breaking)).toMatchObject(invalidClientError)
    expect(await client.refresh(tokens, { client_assertion: undefined })).toMatchObject(invalidClientError)
    const assertion = client.agent.clientAuth(`${client.url}/poppy/token`)
    expect((await client.refresh(tokens, assertion)).status).toBe(200)
    expect(await client.refresh(tokens, assertion)).toMatchObject(invalidClientError)
  })
})

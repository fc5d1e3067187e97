import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createDirectRequest, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send, startSite } from '../support/site.ts'
import { matchError } from '../support/suite.ts'
import { createUserV1, createUserV01, JWT_BEARER, startAgentHost } from '../support/wire-agent.ts'
import { ACCEPT, createToolCall, mountServer, parseHandlerView, TOOLS } from './server.ts'

const PUBLIC_CLIENT = { metadata: { jwks_uri: undefined, token_endpoint_auth_method: 'none' } }

function mount(parts) {
  const { app, site, kit, echo } = parts
  app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
  app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
  mountServer(parts, '/mcp', { stateful: true })
  app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
}

/** The OAuth provider that the SDK requires. It saves credentials and the authorization URL in `saved`. */
function createOAuthProvider({ id, redirectUri, metadata }) {
  const saved = { client: { client_id: id } }
  const createSetter = (name) => (value) => void Object.assign(saved, { [name]: value })
  return {
    saved,
    redirectUrl: redirectUri,
    clientMetadata: metadata,
    clientInformation: () => saved.client,
    saveClientInformation: createSetter('client'),
    tokens: () => saved.tokens,
    saveTokens: createSetter('tokens'),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: createSetter('verifier'),
    redirectToAuthorization: createSetter('link'),
  }
}

let agents
beforeAll(async () => {
  agents = await startAgentHost()
})
afterAll(() => agents.close())

describe.each(hosts)('on $name', (host) => {
  // Each framework runs once with both versions, and once with a single version.
  test.each([[[['0.1', '1.0'], ['0.1'], ['1.0'], ['0.1', '1.0']][hosts.indexOf(host)]]])(
    "D01-MCP-5 V1-MCP-6 the SDK's client discovers, signs in, calls tools, refreshes and is limited to its scopes, with versions %j",
    async (versions) => {
      const testSite = await startSite(host, mount, { versions })
      const authProvider = createOAuthProvider(agents.addAgent(PUBLIC_CLIENT))
      const transport = () => new StreamableHTTPClientTransport(new URL(`${testSite.url}/mcp`), { authProvider })
      const client = new Client({ name: 'desk', version: '1' })
      try {
        const first = transport()
        await expect(client.connect(first)).rejects.toThrow(UnauthorizedError)
        expect(authProvider.saved.link.searchParams.get('code_challenge_method')).toBe('S256')
        await first.finishAuth((await submitConsent(authProvider.saved.link, { scopes: ['poppy:read'] })).params.code)
        await client.connect(transport())

        expect((await client.listTools()).tools.map(({ name }) => name)).toContain('bookings')
        const call = async (name) => JSON.parse((await client.callTool({ name })).content[0].text).caller
        const caller = await call('bookings')
        expect(caller).toMatchObject({ account: 'ada', scopes: ['poppy:read'], channel: 'mcp' })
        expect(caller.userId).toBeUndefined()

        const before = authProvider.saved.tokens
        advanceClock(3601)
        expect(await call('bookings')).toEqual(caller)
        expect(authProvider.saved.tokens.refresh_token).not.toBe(before.refresh_token)
        await expect(call('book')).rejects.toMatchObject({ code: 403 })

        const token = authProvider.saved.tokens.refresh_token
        await send(`${testSite.url}/poppy/revoke`, { form: { client_id: caller.agent.id, token } })
        expect(await testSite.site.connectedAgents('ada')).toEqual([])
        expect(testSite.errors).toEqual([])
      } finally {
        await client.close()
        await testSite.close()
      }
    },
  )

  describe('a public client', () => {
    let testSite
    let secondSite

    beforeAll(async () => {
      const store = host.kit.memoryStore()
      testSite = await startSite(host, mount, { store })
      secondSite = await startSite(host, mount, { store, origin: testSite.url })
    })
    afterAll(() => Promise.all([testSite.close(), secondSite.close()]))

    function createPublicClient(agent = agents.addAgent(PUBLIC_CLIENT)) {
      const token = (form, { url } = testSite) => send(`${url}/poppy/token`, { form: { client_id: agent.id, ...form } })
      const user = { agent, token, start() {} }
      return {
        token,
        async signIn(form?) {
          const request = createDirectRequest(user, testSite)
          return request.redeem((await submitConsent(request.url)).params.code, form)
        },
        refresh: ({ refresh_token }, targetSite?) => token({ grant_type: 'refresh_token', refresh_token }, targetSite),
      }
    }
    const toBearerHeaders = ({ access_token }) => ({ ...ACCEPT, authorization: `Bearer ${access_token}` })
    /** The server's own 400, for a call outside any MCP session, shows that the guard accepted the token. */
    const isTokenAccepted = async (tokens) =>
      (await send(`${testSite.url}/mcp`, { json: createToolCall('bookings'), headers: toBearerHeaders(tokens) }))
        .status === 400

    test('gets tokens for the MCP server and nothing else', async () => {
      const client = createPublicClient()
      const { body } = await client.signIn()
      expect(await isTokenAccepted(body)).toBe(true)
      expect((await send(`${testSite.url}/bookings`, { headers: toBearerHeaders(body) })).body.error).toBe(
        'invalid_token',
      )
      const forOrigin = { grant_type: 'refresh_token', refresh_token: body.refresh_token, resource: testSite.url }
      expect((await client.token(forOrigin)).body.error).toBe('invalid_target')
      expect((await client.token({ grant_type: JWT_BEARER, assertion: 'x' })).body.error).toBe('invalid_client')
      expect((await createPublicClient().refresh(body)).body.error).toBe('invalid_grant')
    })

    test('must prove PKCE, and cannot be a client that has keys', async () => {
      expect((await createPublicClient().signIn({ code_verifier: 'x'.repeat(43) })).body.error).toBe('invalid_grant')
      expect((await createPublicClient(agents.addAgent()).signIn()).body.error).toBe('invalid_client')
    })

    test('gets nothing that was granted while it had keys', async () => {
      const agent = agents.addAgent()
      const registration = { client_id: agent.id, redirect_uris: [agent.redirectUri] }
      await testSite.site.agents.register({ ...registration, jwks: agent.jwks })
      const tokens = (await createUserV1(agent, testSite).signIn()).body
      const client = createPublicClient(agent)
      const request = createDirectRequest({ agent, token: client.token, start() {} }, testSite)
      const { code } = (await submitConsent(request.url)).params
      await testSite.site.agents.register(registration)
      expect(await client.refresh(tokens)).toMatchObject(matchError(400, 'invalid_grant'))
      expect(await request.redeem(code)).toMatchObject(matchError(400, 'invalid_grant', /with keys/))
    })

    test('V1-TOKEN-4 cannot derive the next refresh token from its current one', async () => {
      const client = createPublicClient()
      const { refresh_token } = (await client.refresh((await client.signIn()).body)).body
      const [first, , proof] = refresh_token.split('.')
      for (const forged of [`${first}.1`, `${first}.1.guess`, `${first}.2.${proof}`]) {
        expect(await client.refresh({ refresh_token: forged })).toMatchObject(
          matchError(400, 'invalid_grant', /unknown/),
        )
      }
      expect((await client.refresh({ refresh_token })).status).toBe(200)
    })

    test('V1-TOKEN-4 may use a replaced refresh token for 60 s, after which its use revokes the grant', async () => {
      const client = createPublicClient()
      const first = (await client.signIn()).body
      advanceClock(600)
      const second = (await client.refresh(first)).body
      expect(second.refresh_token).not.toBe(first.refresh_token)
      advanceClock(30)
      const third = (await client.refresh(second)).body
      advanceClock(30)
      expect(await isTokenAccepted((await client.refresh(first)).body)).toBe(true)
      advanceClock(1)
      expect((await client.refresh(second)).status).toBe(200)
      expect((await client.refresh(first)).body.error).toBe('invalid_grant')
      expect(await isTokenAccepted(third)).toBe(false)
      expect((await client.refresh(third)).body.error).toBe('invalid_grant')
      expect((await testSite.events('grant.revoked')).at(-1).reason).toBe('reuse')
    })

    test('keeps its grant after concurrent refreshes at two servers and a lost response, and loses every token at revocation', async () => {
      const client = createPublicClient()
      const first = (await client.signIn()).body
      const concurrentResponses = await Promise.all(
        [testSite, secondSite].map((targetSite) => client.refresh(first, targetSite)),
      )
      const retried = await client.refresh(first)
      advanceClock(600)
      const all = [...concurrentResponses, retried, await client.refresh(retried.body, secondSite)].map(
        ({ body }) => body,
      )
      for (const tokens of all) expect(await isTokenAccepted(tokens)).toBe(true)

      await testSite.site.disconnect('ada')
      for (const tokens of all) {
        expect([await isTokenAccepted(tokens), (await client.refresh(tokens)).body.error]).toEqual([
          false,
          'invalid_grant',
        ])
      }
    })
  })
})

describe('the exception for public clients', () => {
  async function start(options, mountSite = mount) {
    const testSite = await startSite(hosts[1], mountSite, options)
    onTestFinished(testSite.close)
    const agent = agents.addAgent(PUBLIC_CLIENT)
    const token = (form, ...more) =>
      send(`${testSite.url}/poppy/token`, {
        form: [...Object.entries({ client_id: agent.id, ...form }).filter(([, value]) => value), ...more],
      })
    const refresh = (refresh_token, ...more) => token({ grant_type: 'refresh_token', refresh_token }, ...more)
    async function signIn(form?) {
      const request = createDirectRequest({ agent, token: (form) => token(form), start() {} }, testSite)
      return request.redeem((await submitConsent(request.url)).params.code, form)
    }
    return { testSite, refresh, signIn }
  }
  const unservedVersionError = matchError(400, 'invalid_grant', /does not serve/)
  const unacceptedTokenError = matchError(401, 'invalid_token', /not an access token that this site accepts/)
  const toBearerHeaders = ({ body }) => ({ ...ACCEPT, authorization: `Bearer ${body.access_token}` })

  test('accepts no 1.0 agent if only 0.1 is served, and applies only at an MCP server', async () => {
    const { testSite, signIn } = await start({ versions: ['0.1'] })
    expect(await createUserV1(agents.addAgent(), testSite).signIn()).toMatchObject(unservedVersionError)
    expect(await send(`${testSite.url}/bookings`, { headers: toBearerHeaders(await signIn()) })).toMatchObject(
      unacceptedTokenError,
    )
    const without = await start({ versions: ['0.1'] }, ({ app, site, kit }) => app.use(kit.tokenEndpoint(site)))
    expect(await without.refresh('poppy10_rt_any')).toMatchObject(unservedVersionError)
  })

  test('rejects a 0.1 token once only 1.0 is served', async () => {
    const store = hosts[1].kit.memoryStore()
    const { testSite: before } = await start({ store })
    const issued = await createUserV01(agents.addAgent(), before).start({ resource: `${before.url}/mcp` })
    const { testSite, refresh } = await start({ store, origin: before.url, versions: ['1.0'] })
    const call = { json: createToolCall('bookings'), headers: toBearerHeaders(issued) }
    expect(await send(`${testSite.url}/mcp`, call)).toMatchObject(unacceptedTokenError)
    expect(await refresh('poppy01_rt_any')).toMatchObject(unservedVersionError)
  })

  test('V1-TOKEN-10 issues a token for one named server, where there are two', async () => {
    const { testSite, refresh, signIn } = await start({}, (parts) => {
      mount(parts)
      parts.app.use(parts.kit.mcp(parts.site, { path: '/staff', description: 'Staff' }))
    })
    const both = ['mcp', 'staff'].map((path) => ['resource', `${testSite.url}/${path}`])
    const { refresh_token } = (await signIn({ resource: both[0][1] })).body
    expect(await refresh(refresh_token)).toMatchObject(
      matchError(400, 'invalid_target', /public client must send resource=/),
    )
    expect(await refresh(refresh_token, ...both)).toMatchObject(matchError(400, 'invalid_target', /one resource/))
  })

  test('issues no token for a grant that is revoked during its refresh', async () => {
    let onActAs
    const { testSite, refresh, signIn } = await start({ actAs: () => onActAs?.() })
    const { refresh_token } = (await signIn()).body
    onActAs = () => testSite.site.disconnect('ada')
    expect(await refresh(refresh_token)).toMatchObject(matchError(400, 'invalid_grant'))
  })
})

test('a registered public client signs in with a client_id that is not a URL', async () => {
  const { redirectUri } = agents.addAgent()
  const registered = [{ client_id: 'desk', redirect_uris: [redirectUri], token_endpoint_auth_method: 'none' }]
  const testSite = await startSite(
    hosts[1],
    (parts) => {
      const { app, site, kit } = parts
      app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
      app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
      mountServer(parts)
    },
    { agents: { registered } },
  )
  const token = (form) => send(`${testSite.url}/poppy/token`, { form: { client_id: 'desk', ...form } })
  const request = createDirectRequest({ agent: { id: 'desk', redirectUri }, token, start() {} }, testSite)
  const { body } = await request.redeem((await submitConsent(request.url)).params.code)
  const headers = { ...ACCEPT, authorization: `Bearer ${body.access_token}` }
  const response = await send(`${testSite.url}/mcp`, { json: createToolCall('book'), headers })
  await testSite.close()
  expect(parseHandlerView(response).caller).toMatchObject({ agent: { id: 'desk' }, account: 'ada' })
})

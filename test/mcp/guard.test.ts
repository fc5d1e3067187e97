import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { sendRaw } from '../support/raw-request.ts'
import { send, startSite } from '../support/site.ts'
import { createUserV1, createUserV01, JWT_BEARER, startAgentHost, versions } from '../support/wire-agent.ts'
import {
  ACCEPT,
  createRpcMessage,
  createToolCall,
  INITIALIZE,
  mountServer,
  parseHandlerView,
  sendRpc,
  TOOLS,
} from './server.ts'

describe.each(hosts)('on $name', (host) => {
  let agents
  let agent
  let testSite
  let resource
  let metadataUrl
  let ran

  beforeAll(async () => {
    agents = await startAgentHost()
    agent = agents.addAgent()
    testSite = await startSite(host, (parts) => {
      const { app, site, kit, echo } = parts
      app.use(
        host.middleware((request) => {
          request.url = request.url.replace(/^\/en\//, '/')
        }),
      )
      app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.verifier(site))
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: [] }))
      app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS, bodyBytes: 2000 }))
      const wide = { tools: { '*': 'poppy:write', search: [] }, methods: { 'resources/*': 'invoices' } }
      app.use(kit.mcp(site, { path: 'wide/', description: 'More', ...wide }))
      ran = mountServer(parts, '/mcp', { passBody: false }).ran
      mountServer(parts, '/wide')
      app.use(kit.mcp(site, { path: '/api/tools', description: 'Deep' }))
      app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
      app.route('GET', '/mcp-guide', echo)
    })
    testSite.http = sendWithNodeHttp
    resource = `${testSite.url}/mcp`
    metadataUrl = `${testSite.url}/.well-known/oauth-protected-resource/mcp`
  })
  beforeEach(() => void ran.splice(0))
  afterAll(async () => {
    await Promise.all([agents.close(), testSite.close()])
    expect(testSite.errors).toEqual([])
  })

  async function createSignedInUser(newUser, scopes = ['poppy:read'], { account = 'ada', path = '/mcp' } = {}) {
    const user = newUser(agent, testSite)
    await user.signIn(account, scopes, { resource: testSite.url + path })
    return user
  }

  test('D01-API-1 D01-MCP-4 V1-API-1 V1-MCP-1 V1-MCP-2 lists the server, with metadata that names it and the issuer', async () => {
    for (const path of ['/.well-known/poppy.json', '/poppy/poppy-1.0.json']) {
      expect((await send(testSite.url + path)).body.apis).toEqual([
        { type: 'mcp', url: resource, description: 'Rooms' },
        { type: 'mcp', url: `${testSite.url}/wide`, description: 'More' },
        { type: 'mcp', url: `${testSite.url}/api/tools`, description: 'Deep' },
      ])
    }
    expect((await send(metadataUrl)).body).toEqual({
      resource,
      resource_name: 'Rooms',
      authorization_servers: [testSite.url],
      scopes_supported: ['read', 'write'],
      bearer_methods_supported: ['header'],
    })
  })

  test.each([
    ['nothing', {}],
    ["the site's own token", { authorization: 'Bearer api-key-1' }],
    ['a non-agent login', { cookie: 'login=ada' }],
    ['an unknown token', { authorization: 'Bearer poppy10_at_x' }],
  ])('V1-MCP-4 responds to %s with a challenge that links to the metadata', async (_, headers) => {
    const response = await send(resource, { json: createToolCall('search'), headers: { ...ACCEPT, ...headers } })
    expect(response.status).toBe(401)
    expect(response.challenge).toBe(`Bearer error="invalid_token", resource_metadata="${metadataUrl}"`)
    expect(ran).toEqual([])
  })

  test('guards every path that a router routes to the server, and no other', async () => {
    const getStatus = async (target) =>
      (await sendRaw(testSite.url, target, { method: 'POST', headers: ACCEPT, json: createToolCall('search') })).status
    for (const target of ['/MCP', '/mcp/', '/mcp?x', '/mcp#x', '/mcp\\#x', resource])
      expect(await getStatus(target), target).toBe(401)
    for (const target of ['/mcp/x', '/Mcp//', '/mcp\\x#', '/en/mcp']) expect(await getStatus(target), target).toBe(404)
    // Express 4 routes this path to a router at /api.
    expect((await send(`${testSite.url}/api//tools`, { json: createToolCall('search') })).body?.error).toBe('not_found')
    expect(ran).toEqual([])
    expect((await send(`${testSite.url}/mcp-guide`, { headers: { cookie: 'login=ada' } })).body.user).toBe('ada')
  })

  test('D01-MCP-1 D01-MCP-2 D01-API-2 gives a Session a Bearer token for the server, beside its DPoP token', async () => {
    const user = createUserV01(agent, testSite)
    const dpop = (await user.start()).body
    const form = { grant_type: JWT_BEARER, assertion: user.assertion(), session_id: dpop.session_id, resource }
    expect((await user.token(form, { proof: false })).body).toMatchObject({
      token_type: 'Bearer',
      session_id: dpop.session_id,
    })
    const onMcp = parseHandlerView(await sendRpc(user, createToolCall('search'))).caller
    const onApi = (await user.call('/mcp-guide', { token: dpop.access_token, scheme: 'DPoP' })).body.caller
    expect(onMcp).toEqual({ ...onApi, channel: 'mcp' })

    const rejected = await sendRpc(user, createToolCall('bookings'))
    expect(rejected.status).toBe(403)
    expect(rejected.challenge).toBe(
      `Bearer error="sign_in_required", scope="poppy:read", resource_metadata="${metadataUrl}"`,
    )
  })

  test('V1-MCP-6 V1-ERR-1 accepts a signed-out call with only the Session header, and requires sign-in when a tool needs it', async () => {
    const user = createUserV1(agent, testSite)
    expect(parseHandlerView(await sendRpc(user, createToolCall('search'))).caller).toMatchObject({
      version: '1.0',
      channel: 'mcp',
    })
    const rejected = await sendRpc(user, createToolCall('bookings'))
    expect([rejected.status, rejected.challenge]).toEqual([
      401,
      `Bearer scope="read", resource_metadata="${metadataUrl}"`,
    ])
    const forged = await sendRpc(user, createToolCall('search'), {
      session: { claims: { aud: 'https://other.example' } },
    })
    expect(forged.body.error).toBe('invalid_session')
  })

  test('V1-MCP-5 V1-TOKEN-8 issues Bearer tokens for each server from one bound sign-in', async () => {
    const user = createUserV1(agent, testSite, { dpop: true })
    expect((await user.signIn()).body.token_type).toBe('DPoP')
    for (const path of ['/mcp', '/wide']) {
      expect((await user.refresh({ resource: testSite.url + path })).body.token_type).toBe('Bearer')
      expect(parseHandlerView(await sendRpc(user, createToolCall('book'), { path })).user).toBe('ada')
    }
  })

  test('V1-TOKEN-9 V1-TOKEN-10 gives the default token for the origin, and invalid_target for what it does not serve', async () => {
    const user = await createSignedInUser(createUserV1)
    for (const other of [`${resource}/x`, `${resource}#x`, `${testSite.url}/MCP`, 'https://other.example/mcp', 'mcp']) {
      expect((await user.refresh({ resource: other })).body.error, other).toBe('invalid_target')
    }
    await user.refresh({ resource: `${resource}/` })
    expect((await sendRpc(user, createToolCall('bookings'))).status).toBe(200)
    await user.refresh({ resource: testSite.url })
    expect((await user.call('/bookings')).body.user).toBe('ada')
  })

  describe.each(versions)('in $version', ({ version, newUser }) => {
    test('D01-MCP-3 V1-API-2 runs a tool as the account only with all of its scopes', async () => {
      const user = await createSignedInUser(newUser)
      expect(parseHandlerView(await sendRpc(user, createToolCall('bookings')))).toMatchObject({
        user: 'ada',
        requestAccount: 'ada',
        caller: { account: 'ada', scopes: ['poppy:read'], channel: 'mcp', version, agent: { id: agent.id } },
      })
      const rejected = await sendRpc(user, createToolCall('book'))
      const scope = version === '0.1' ? 'poppy:read poppy:write' : 'read write'
      expect(rejected.status).toBe(403)
      expect(rejected.challenge).toBe(
        `Bearer error="insufficient_scope", scope="${scope}", resource_metadata="${metadataUrl}"`,
      )
      expect(ran).toEqual(['bookings'])
    })

    test('gives an open tool no account, and no tool the token', async () => {
      const user = await createSignedInUser(newUser)
      const open = await sendRpc(user, createToolCall('search'), { headers: { cookie: 'login=grace' } })
      expect(parseHandlerView(open)).toMatchObject({ user: null, requestAccount: null, authInfo: { scopes: [] } })
      expect(open.text).not.toMatch(/\bada\b|grace/)
      const scoped = await sendRpc(user, createToolCall('bookings'))
      expect(parseHandlerView(scoped).authInfo).toMatchObject({ token: '', clientId: agent.id, scopes: ['poppy:read'] })
      expect(scoped.text).not.toContain(user.tokens.access_token)
    })

    test('rejects tools and methods that are not listed, and reports it', async () => {
      const user = await createSignedInUser(newUser, ['poppy:read', 'poppy:write', 'invoices'])
      const tools = ['drop_tables', 'Search', 'constructor'].map(createToolCall)
      const methods = ['resources/read', 'prompts/get', 'tasks/list', 'Tools/call'].map((name) =>
        createRpcMessage(name, {}),
      )
      for (const rpcMessage of [...tools, ...methods, { ...createToolCall('drop_tables'), id: undefined }]) {
        expect(await sendRpc(user, rpcMessage)).toMatchObject({ status: 403, body: { error: 'access_denied' } })
      }
      expect(ran).toEqual([])
      expect((await testSite.events('call.refused')).at(-1).description).toContain('drop_tables')
      for (const rpcMessage of [INITIALIZE, createRpcMessage('ping'), createRpcMessage('tools/list')])
        expect((await sendRpc(user, rpcMessage)).body).toHaveProperty('result')
    })

    test("gives unlisted tools the scope of '*', and a family of methods its own", async () => {
      const read = createRpcMessage('resources/read', { uri: 'rooms://profile' })
      const writer = await createSignedInUser(newUser, ['poppy:write'], { path: '/wide' })
      const invoicesUser = await createSignedInUser(newUser, ['invoices'], { path: '/wide' })
      const wideOptions = { path: '/wide' }
      expect(parseHandlerView(await sendRpc(writer, createToolCall('drop_tables'), wideOptions)).user).toBe('ada')
      expect((await sendRpc(invoicesUser, createToolCall('drop_tables'), wideOptions)).body.error).toBe(
        'insufficient_scope',
      )
      expect(parseHandlerView(await sendRpc(invoicesUser, read, wideOptions)).caller.account).toBe('ada')
      expect((await sendRpc(writer, read, wideOptions)).body.error).toBe('insufficient_scope')
    })

    test('D01-MCP-3 D01-TOKEN-3 D01-TOKEN-5 V1-MCP-3 V1-TOKEN-7 V1-TOKEN-11 accepts each token at its own resource only', async () => {
      const callers = { '/bookings': newUser(agent, testSite), '/mcp': await createSignedInUser(newUser) }
      callers['/wide'] = await createSignedInUser(newUser, ['poppy:read'], { path: '/wide' })
      await callers['/bookings'].signIn()
      for (const [tokenPath, user] of Object.entries(callers)) {
        for (const path of Object.keys(callers)) {
          const response = await (path === '/bookings'
            ? user.call(path)
            : sendRpc(user, createToolCall('search'), { path }))
          expect([tokenPath, path, response.body.error]).toEqual([
            tokenPath,
            path,
            tokenPath === path ? undefined : 'invalid_token',
          ])
          if (tokenPath !== path && (version === '1.0' || path !== '/bookings'))
            expect(response.challenge).toContain('resource_metadata=')
        }
      }
      const headers = { authorization: `Bearer ${callers['/mcp'].tokens.access_token}` }
      expect((await send(`${testSite.url}/bookings`, { headers })).body.error).toBe('invalid_token')
      expect((await sendRpc(callers['/mcp'], createToolCall('search'), { scheme: 'DPoP' })).body.error).toBe(
        'invalid_token',
      )
    })

    test("ignores a joined browser's cookie", async () => {
      const user = newUser(agent, testSite)
      await user.signIn('ada', ['poppy:read', 'poppy:browser-sign-in'])
      const { cookie } = await user.join()
      expect((await send(`${testSite.url}/bookings`, { headers: { cookie } })).body.user).toBe('ada')
      expect((await send(resource, { json: createToolCall('bookings'), headers: { ...ACCEPT, cookie } })).status).toBe(
        401,
      )
    })

    test('revokes the grant when actAs rejects the account', async () => {
      const account = crypto.randomUUID()
      const user = await createSignedInUser(newUser, ['poppy:read'], { account })
      testSite.banned.add(account)
      expect((await sendRpc(user, createToolCall('bookings'))).body.error).toBe('invalid_token')
      expect(await testSite.site.connectedAgents(account)).toEqual([])
      expect(ran).toEqual([])
    })
  })

  test.each([
    ['a batch', JSON.stringify([createToolCall('search'), createToolCall('book')])],
    ['a repeated name', '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"book","name":"search"}}'],
    ['a name that is not a string', JSON.stringify(createToolCall(['book']))],
    ['a method that is not a string', JSON.stringify({ ...createToolCall('book'), method: ['tools/call'] })],
    ['no params', JSON.stringify(createRpcMessage('tools/call'))],
    ['a message that is neither a request nor a response', '{}'],
    ['malformed JSON', '{"jsonrpc":'],
    ['another content type', JSON.stringify(createToolCall('search')), 'text/plain'],
  ])('rejects %s with 400', async (_, body, type = 'application/json') => {
    const response = await sendRpc(createUserV1(agent, testSite), undefined, {
      body,
      headers: { 'content-type': type },
    })
    expect([response.status, response.body.error, ran]).toEqual([400, 'invalid_request', []])
  })

  test('names the method and the tool in events, truncated', async () => {
    const user = createUserV1(agent, testSite)
    for (const rpcMessage of [createRpcMessage('ping'), createToolCall('search'), createToolCall('x'.repeat(129))])
      await sendRpc(user, rpcMessage)
    expect((await testSite.events()).slice(-3)).toMatchObject([
      { type: 'call.allowed', mcpMethod: 'ping', tool: undefined },
      { type: 'call.allowed', mcpMethod: 'tools/call', tool: 'search' },
      { type: 'call.refused', tool: 'x'.repeat(128) },
    ])
  })

  test('accepts a message of bodyBytes, and rejects one more byte', async () => {
    const post = (bytes) =>
      sendRpc(createUserV1(agent, testSite), undefined, {
        body: JSON.stringify(createToolCall('search')).padEnd(bytes),
        headers: { 'content-type': 'application/json' },
      })
    expect([(await post(2000)).status, (await post(2001)).status]).toEqual([200, 413])
  })
})

import { once } from 'node:events'
import { connect, constants, createServer } from 'node:http2'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { createSite } from 'poppy-kit/express'
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createStreamWatcher } from '../../packages/mcp/src/streams.ts'
import { hosts } from '../support/hosts.ts'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { send, startSite } from '../support/site.ts'
import { matchError } from '../support/suite.ts'
import { createUserV1, startAgentHost, versions } from '../support/wire-agent.ts'
import { ACCEPT, createRpcMessage, createToolCall, mountNodeHandler, sendRpc, TOOLS } from './server.ts'

describe.each(hosts)('an SDK 2 server on $name', (host) => {
  let agents
  let testSite
  let resource
  let handler

  beforeAll(async () => {
    agents = await startAgentHost()
    testSite = await startSite(host, (parts) => {
      const { app, site, kit } = parts
      app.use(kit.tokenEndpoint(site))
      app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS, methods: { 'resources/*': 'poppy:read' } }))
      app.use(kit.mcp(site, { path: '/staff', description: 'Staff', methods: { 'subscriptions/*': 'poppy:write' } }))
      handler = createMcpHandler(() => {
        const server = new McpServer(
          { name: 'rooms', version: '1' },
          { capabilities: { resources: { subscribe: true } } },
        )
        for (const name of Object.keys(TOOLS))
          server.registerTool(name, {}, (ctx) => ({
            content: [{ type: 'text', text: kit.mcpCaller(ctx).account ?? 'anonymous' }],
          }))
        return server
      })
      for (const path of ['/mcp', '/unguarded']) mountNodeHandler(parts, path, toNodeHandler(handler))
    })
    testSite.http = sendWithNodeHttp
    resource = `${testSite.url}/mcp`
  })
  afterEach(() => vi.useRealTimers())
  afterAll(() => Promise.all([handler.close(), agents.close(), testSite.close()]))

  async function signIn(newUser = createUserV1, scopes = ['poppy:read']) {
    const user = newUser(agents.addAgent(), testSite)
    await user.signIn('ada', scopes, { resource })
    return user
  }

  async function connectClient(user, mode, url = resource) {
    const client = new Client({ name: 'desk', version: '1' }, { versionNegotiation: { mode } })
    const fetchAsUser = (target, init) => {
      const headers = new Headers(init.headers)
      for (const [name, value] of Object.entries(user.createAuthHeaders(init.method, url, {})))
        if (value) headers.set(name, value)
      return fetch(target, { ...init, headers })
    }
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { fetch: fetchAsUser }))
    onTestFinished(() => client.close())
    return client
  }

  test.each(versions.flatMap((version) => ['auto', 'legacy'].map((mode) => ({ ...version, mode }))))(
    'D01-MCP-3 passes the caller to a tool and enforces its scopes, in $version with $mode negotiation',
    async ({ newUser, mode }) => {
      const client = await connectClient(await signIn(newUser), mode)
      expect(client.getNegotiatedProtocolVersion() === '2026-07-28').toBe(mode === 'auto')
      expect((await client.callTool({ name: 'bookings' })).content[0].text).toBe('ada')
      expect((await client.callTool({ name: 'search' })).content[0].text).toBe('anonymous')
      await expect(client.callTool({ name: 'book' })).rejects.toThrow(/scope/i)
    },
  )

  test('mcpCaller throws on a path that mcp() does not guard', async () => {
    const client = await connectClient(await signIn(), 'auto', `${testSite.url}/unguarded`)
    expect(await client.callTool({ name: 'bookings' })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('did not pass mcp()') }],
    })
  })

  test('subscriptions/listen requires the scopes of the data that it selects', async () => {
    const user = await signIn(createUserV1, ['invoices'])
    const listen = (notifications, options?) =>
      sendRpc(user, createRpcMessage('subscriptions/listen', { notifications }), options)
    for (const resourceSubscriptions of [['rooms://profile'], 'rooms://profile'])
      expect(await listen({ resourceSubscriptions })).toMatchObject(matchError(403, 'insufficient_scope', /read/))
    expect(await listen({ taskIds: ['task_1'] })).toMatchObject(matchError(403, 'access_denied', /tasks\/get/))
    const atStaff = { path: '/staff', token: null }
    expect(await listen({ toolsListChanged: true }, atStaff)).toMatchObject(
      matchError(401, 'sign_in_required', /write/),
    )
    expect(await listen({ resourceSubscriptions: ['rooms://profile'] }, atStaff)).toMatchObject(
      matchError(403, 'access_denied', /resources\/subscribe/),
    )
    const client = await connectClient(user, 'auto')
    const subscription = await client.listen({ toolsListChanged: true, resourceSubscriptions: [] })
    expect(subscription.honoredFilter).toEqual({ toolsListChanged: true })
  })

  test.each([
    ['the user disconnects', () => testSite.site.disconnect('ada')],
    ['its access token is revoked', (user) => user.revoke(user.tokens.access_token)],
  ])('closes a subscriptions/listen stream at the next revalidation after %s', async (_, invalidate) => {
    const user = await signIn()
    const client = await connectClient(user, 'auto')
    const update = Promise.withResolvers()
    client.setNotificationHandler('notifications/resources/updated', ({ params }) => update.resolve(params.uri))
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    const subscription = await client.listen({ resourceSubscriptions: ['rooms://profile'] })
    await vi.advanceTimersByTimeAsync(15_000)
    handler.notify.resourceUpdated('rooms://profile')
    expect(await update.promise).toBe('rooms://profile')
    await invalidate(user)
    await vi.advanceTimersByTimeAsync(15_000)
    expect(await subscription.closed).toBe('remote')
  })

  test('V1-ERR-2 challenges a token of unknown format with invalid_token, and a missing token without an error', async () => {
    const mount = ({ app, site, kit }) => app.use(kit.tokenEndpoint(site), kit.mcp(site, { description: 'Rooms' }))
    const { url, close } = await startSite(host, mount, { versions: ['1.0'] })
    onTestFinished(close)
    const getChallenge = async (headers) =>
      (await send(`${url}/mcp`, { json: createToolCall('search'), headers: { ...ACCEPT, ...headers } })).headers.get(
        'www-authenticate',
      )
    const metadata = `resource_metadata="${url}/.well-known/oauth-protected-resource/mcp"`
    expect(await getChallenge({ authorization: 'Bearer invented' })).toBe(`Bearer error="invalid_token", ${metadata}`)
    expect(await getChallenge({})).toBe(`Bearer ${metadata}`)
  })
})

test('an HTTP/2 stream that is cancelled before its response headers does not count towards mcpStreams', async () => {
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example' })
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const session = connect(`http://127.0.0.1:${server.address().port}`)
  onTestFinished(() => {
    session.destroy()
    server.close()
    return site.close()
  })
  const stream = session.request({ ':path': '/mcp' })
  const [, response] = await once(server, 'request')
  stream.close(constants.NGHTTP2_CANCEL)
  await once(response, 'close')
  const watchStream = createStreamWatcher(site)
  const auth = { agentStatus: { domainKey: 'agent.example' }, caller: { userId: 'ada' } }
  expect(() => {
    for (let index = 0; index <= 1000; index++) watchStream(response, auth, () => true)
  }).not.toThrow()
})

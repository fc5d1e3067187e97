import { once } from 'node:events'
import { connect, createServer } from 'node:http2'
import { createSite, mcp, mcpCaller } from 'poppy-kit/express'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'
import { createUserV1, startAgentHost } from '../support/wire-agent.ts'
import { ACCEPT, createToolCall, mountServer, parseHandlerView, sendRpc, TOOLS } from './server.ts'

const createRoomsSite = () => createSite({ name: 'Rooms', origin: 'https://rooms.example' })

test.each([
  [{ description: ' ' }, 'invalid_option'],
  [{ tool: {} }, 'invalid_option'],
  [{ tools: { book: true } }, 'invalid_option'],
  [{ methods: { 'tools/call': [] } }, 'invalid_option'],
  [{ methods: { 'tools/*': [] } }, 'invalid_option'],
  [{ methods: { '*': [] } }, 'invalid_option'],
  [{ tools: { book: 'wrte' } }, 'unknown_scope'],
  [{ tools: { book: '' } }, 'unknown_scope'],
  [{ path: '/' }, 'invalid_path'],
  [{ path: '/:tenant/mcp' }, 'invalid_path'],
])('fails at start with %j', (options, code) => {
  expect(() => mcp(createRoomsSite(), { description: 'Rooms', ...options })).toThrow(expect.objectContaining({ code }))
})

test.each(['/MCP/', '/mcp/admin'])('rejects a second server at %s', (path) => {
  const site = createRoomsSite()
  mcp(site, { description: 'Rooms' })
  expect(() => mcp(site, { description: 'More', path })).toThrow('mcp_path_taken')
})

test('mcpCaller rejects an authInfo that the guard did not create', () => {
  expect(() => mcpCaller({})).toThrow('mcp_not_guarded')
  expect(() => mcpCaller({ authInfo: { extra: { poppy: { account: 'ada' } } } })).toThrow('mcp_not_guarded')
})

describe.each(hosts)('on $name', (host) => {
  let agents
  let ran
  beforeAll(async () => {
    agents = await startAgentHost()
  })
  afterAll(() => agents.close())

  async function start(mount, options?) {
    const testSite = await startSite(host, mount, options)
    onTestFinished(testSite.close)
    return testSite
  }

  test('its metadata has no empty list of scopes (RFC 9728 §3.2)', async () => {
    const mount = ({ app, site, kit }) => app.use(kit.tokenEndpoint(site), kit.mcp(site, { description: 'Rooms' }))
    const { url } = await start(mount, { scopes: {} })
    const { body } = await send(`${url}/.well-known/oauth-protected-resource/mcp`)
    expect([body.authorization_servers, body.scopes_supported]).toEqual([[url], undefined])
  })

  test.each(['/mcp', '/api/mcp'])(
    'reports mounted_under_path when mounted under /api with the path %s',
    async (path) => {
      const testSite = await start(({ app, site, kit }) =>
        app.useUnder('/api', kit.mcp(site, { path, description: 'Rooms' })),
      )
      expect((await send(`${testSite.url}/api/mcp`, { json: {} })).body.hostError).toBe('mounted_under_path')
    },
  )

  test('serves signed-out 1.0 agents with no issuer, and before a body parser', async () => {
    const testSite = await start((parts) => {
      parts.app.use(parts.kit.mcp(parts.site, { description: 'Rooms', tools: TOOLS }), ...host.bodyParsers())
      mountServer(parts)
    })
    const metadata = await send(`${testSite.url}/.well-known/oauth-protected-resource/mcp`)
    expect(Object.keys(metadata.body)).not.toContain('authorization_servers')
    expect(
      parseHandlerView(await sendRpc(createUserV1(agents.addAgent(), testSite), createToolCall('search'))).caller
        .channel,
    ).toBe('mcp')
  })

  test("the SDK runs what the guard checked, and not a parser's raw copy of it", async () => {
    const testSite = await start((parts) => {
      const setRawBody = (request) => void Object.assign(request.req ?? request, { rawBody: Buffer.from(other) })
      const other = JSON.stringify(createToolCall('drop_tables'))
      parts.app.use(...host.bodyParsers(), host.middleware(setRawBody))
      parts.app.use(parts.kit.mcp(parts.site, { description: 'Rooms', tools: TOOLS }))
      ran = mountServer(parts, '/mcp', { passBody: false }).ran
    })
    await sendRpc(createUserV1(agents.addAgent(), testSite), createToolCall('search'))
    expect(ran).toEqual(['search'])
  })

  // Express cannot serve HTTP/2.
  if (host.family === 'koa')
    test('checks a message that HTTP/2 sends with no Content-Length', async () => {
      const testSite = await start((parts) => {
        parts.app.use(parts.kit.mcp(parts.site, { description: 'Rooms', tools: TOOLS }), ...host.bodyParsers())
        ran = mountServer(parts).ran
      })
      const server = createServer(testSite.server.listeners('request')[0]).listen(0, '127.0.0.1')
      await once(server, 'listening')
      const client = connect(`http://127.0.0.1:${server.address().port}`)
      onTestFinished(() => void [client.destroy(), server.close()])
      const user = createUserV1(agents.addAgent(), testSite)
      const getStatus = async (name) => {
        const headers = {
          ...ACCEPT,
          ...user.createAuthHeaders('POST', `${testSite.url}/mcp`),
          'content-type': 'application/json',
        }
        const request = client.request({ ':method': 'POST', ':path': '/mcp', ...headers })
        return (await once(request.end(JSON.stringify(createToolCall(name))), 'response'))[0][':status']
      }
      expect([await getStatus('drop_tables'), await getStatus('search'), ran]).toEqual([403, 200, ['search']])
    })

  test('names the public URL behind a proxy that strips a prefix', async () => {
    const testSite = await start(({ app, site, kit }) => app.use(kit.mcp(site, { description: 'Rooms' })), {
      origin: 'https://rooms.example',
      proxyPrefix: '/svc',
    })
    const path = '/.well-known/oauth-protected-resource/svc/mcp'
    const { challenge } = await send(`${testSite.url}/mcp`, { json: {}, headers: ACCEPT })
    expect(challenge).toContain(`resource_metadata="https://rooms.example${path}"`)
    expect((await send(testSite.url + path)).body.resource).toBe('https://rooms.example/svc/mcp')
  })
})

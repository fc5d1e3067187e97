import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server'
import { createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { z } from 'zod'
import { hosts } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { mountNodeHandler, mountServer } from './server.ts'

function createServer({ era }) {
  const server = new McpServer({ name: 'rooms', version: '1' })
  const reply = (text) => ({ content: [{ type: 'text', text }] })
  server.registerTool('search', {}, () => reply(era))
  const inputSchema = z.object({ area: z.object({ city: z.string().meta({ 'x-mcp-header': 'City' }) }) })
  server.registerTool('search_city', { inputSchema }, ({ area }) => reply(area.city))
  server.registerTool('list_ids', {}, () => ({ content: [], structuredContent: [1, 2] }))
  server.registerTool('ask', {}, () => inputRequired({ requestState: 'step-1' }))
  return server
}

describe.each(hosts)('the agent client against $name', (host) => {
  let identity
  let testSite
  let company
  const connect = async (path) => (await company.session()).mcp(testSite.url + path)

  beforeAll(async () => {
    identity = await hostIdentity({ name: 'Errand' })
    testSite = await startSite(host, (parts) => {
      const { app, site, kit } = parts
      app.use(kit.discovery(site), kit.tokenEndpoint(site))
      for (const path of ['/modern', '/dual', '/stateless', '/stateful'])
        app.use(kit.mcp(site, { path, description: 'Rooms', tools: { '*': [] } }))
      mountNodeHandler(parts, '/modern', toNodeHandler(createMcpHandler(createServer, { legacy: 'reject' })))
      mountNodeHandler(parts, '/dual', toNodeHandler(createMcpHandler(createServer)))
      mountServer(parts, '/stateless', { streaming: true })
      mountServer(parts, '/stateful', { stateful: true })
    })
    company = await createAgent({ identity, allow: { loopback: true } }).discover(testSite.url)
  })
  afterAll(() => Promise.all([identity.close(), testSite.close()]))

  test.each([
    ['/modern', 'modern'],
    ['/dual', 'modern'],
    ['/stateless', '"channel":"mcp"'],
    ['/stateful', '"channel":"mcp"'],
  ])('V1-API-1 negotiates the newest revision that %s serves', async (path, expectedText) => {
    const server = await connect(path)
    expect((await server.listTools()).map(({ name }) => name)).toContain('search')
    expect((await server.callTool('search')).text).toContain(expectedText)
  })

  test.each(['Girona', ' Málaga\r\n', '=?base64?YQ==?=', ''])(
    'repeats the x-mcp-header argument %j in a header, without an earlier listTools',
    async (city) => {
      const server = await connect('/modern')
      expect(await server.callTool('search_city', { area: { city } })).toMatchObject({ isError: false, text: city })
    },
  )

  test('wraps structured content that is not an object', async () => {
    expect((await (await connect('/modern')).callTool('list_ids')).structuredContent).toEqual({ result: [1, 2] })
  })

  test.each([
    ['ask', /input_required/],
    ['missing', /not found/],
  ])('throws mcp_error for the tool %s', async (name, message) => {
    await expect((await connect('/modern')).callTool(name)).rejects.toMatchObject({
      code: 'mcp_error',
      message: expect.stringMatching(message),
    })
  })
})

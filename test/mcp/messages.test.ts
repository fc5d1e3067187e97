import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'
import { waitUntil } from '../support/wait.ts'
import { ACCEPT, createRpcMessage, mountNodeHandler, sendRpc } from './server.ts'

const APPROVAL = { 'personalagentprotocol.org/approval': {} }

describe.each(hosts)('MCP messages on $name', (host) => {
  const suite = useSite(host, (parts) => {
    const { app, site, kit } = parts
    app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
    app.use(kit.mcp(site, { description: 'Rooms', tools: { search: [] }, methods: { 'prompts/get': [] } }))
    mountNodeHandler(parts, '/mcp', (request, response) => {
      response.writeHead(202).write('data: progress\n\n')
      if (!request.headers['x-keep-open']) response.end()
    })
  })

  test.each([{ result: {} }, { error: { code: -1, message: 'Declined' } }])(
    "the client's response %j reaches the server",
    async (members) => {
      expect((await sendRpc(suite.v1(), { jsonrpc: '2.0', id: 1, ...members })).status).toBe(202)
    },
  )

  test("a prompt's name is not reported as a tool", async () => {
    const user = suite.v1()
    await sendRpc(user, createRpcMessage('prompts/get', { name: 'greeting' }))
    const event = (await suite.testSite.events()).findLast(({ agentId }) => agentId === user.agent.id)
    expect([event.mcpMethod, event.tool]).toEqual(['prompts/get', undefined])
  })

  test.each([
    ['a tool call without an approval', 'tools/call', { progressToken: 1 }],
    ['another method with an approval', 'prompts/get', APPROVAL],
  ])('the response to %s is streamed', async (_, method, _meta) => {
    const url = `${suite.testSite.url}/mcp`
    const credentials = JSON.parse(JSON.stringify(suite.v1().createAuthHeaders('POST', url)))
    const controller = new AbortController()
    onTestFinished(() => controller.abort())
    let status
    fetch(url, {
      method: 'POST',
      headers: { ...ACCEPT, ...credentials, 'content-type': 'application/json', 'x-keep-open': '1' },
      body: JSON.stringify(createRpcMessage(method, { name: 'search', _meta })),
      signal: controller.signal,
    }).then(
      (response) => (status = response.status),
      () => {},
    )
    await waitUntil(() => expect(status).toBe(202))
  })
})

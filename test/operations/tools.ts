import { toNodeHandler } from '@modelcontextprotocol/node'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import { createMcpHandler, McpServer as McpServer2 } from '@modelcontextprotocol/server'
import { z } from 'zod'

// Each server would otherwise build its own, for each request.
const jsonSchemaValidator = new AjvJsonSchemaValidator()

/** Middleware that serves `tools`, a map of names to handlers, with MCP SDK 1, or with SDK 2 for a request of MCP 2026-07-28. */
export function serveTools(host, tools) {
  function registerTools(server) {
    for (const [name, handler] of Object.entries(tools)) {
      server.registerTool(name, { inputSchema: z.object({ room: z.string() }) }, handler)
    }
    return server
  }
  const info = { name: 'rooms', version: '1.0.0' }
  const handleWithSdk2 = toNodeHandler(createMcpHandler(() => registerTools(new McpServer2(info))))
  async function handle(request, req, res) {
    if (req.headers['mcp-method']) return handleWithSdk2(req, res)
    const server = registerTools(new McpServer(info, { jsonSchemaValidator }))
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: !req.headers['x-stream'] })
    await server.connect(transport)
    await transport.handleRequest(req, res, host.getBody(request))
  }
  const koaMiddleware = (ctx) => {
    ctx.respond = false
    return handle(ctx, ctx.req, ctx.res)
  }
  return host.family === 'koa' ? koaMiddleware : (req, res, next) => handle(req, req, res).catch(next)
}

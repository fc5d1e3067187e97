// An MCP server built with the official SDK, and mounted as in the SDK's examples.
import { randomUUID } from 'node:crypto'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'

export const TOOLS = { search: [], bookings: 'poppy:read', book: ['poppy:read', 'poppy:write'] }

// Each server would otherwise build its own, for each request.
const jsonSchemaValidator = new AjvJsonSchemaValidator()

/** Serves `path` and all below it. Each handler returns its caller and request, and `ran` lists the called handlers. */
export function mountServer(
  { app, kit, host },
  path = '/mcp',
  { stateful = false, passBody = true, streaming = false } = {},
) {
  const ran = []
  const transports = new Map()

  async function connect(request) {
    const server = new McpServer({ name: 'rooms', version: '1.0.0' }, { jsonSchemaValidator })
    const recordCall = (name, extra) => {
      ran.push(name)
      const caller = kit.mcpCaller(extra)
      return JSON.stringify({
        caller: { ...caller, scopes: [...caller.scopes] },
        authInfo: extra.authInfo,
        user: request.user ?? null,
        requestAccount: host.getCaller(request)?.account ?? null,
      })
    }
    for (const name of [...Object.keys(TOOLS), 'drop_tables']) {
      server.registerTool(name, {}, (extra) => ({ content: [{ type: 'text', text: recordCall(name, extra) }] }))
    }
    server.registerResource('profile', 'rooms://profile', {}, (uri, extra) => ({
      contents: [{ uri: uri.href, text: recordCall('profile', extra) }],
    }))
    const transport = new StreamableHTTPServerTransport({
      enableJsonResponse: !streaming,
      sessionIdGenerator: stateful ? randomUUID : undefined,
      onsessioninitialized: (id) => void transports.set(id, transport),
    })
    await server.connect(transport)
    return transport
  }

  async function handle(request, req, res) {
    const transport = transports.get(req.headers['mcp-session-id']) ?? (await connect(request))
    await transport.handleRequest(req, res, passBody ? host.getBody(request) : undefined)
  }
  app.useUnder(
    path,
    host.family === 'express'
      ? (req, res, next) => handle(req, req, res).catch(next)
      : (ctx) => {
          ctx.respond = false
          return handle(ctx, ctx.req, ctx.res)
        },
  )
  return { ran }
}

export const ACCEPT = { accept: 'application/json, text/event-stream' }
export const createRpcMessage = (method, params?) => ({ jsonrpc: '2.0', id: 1, method, params })
export const createToolCall = (name) => createRpcMessage('tools/call', { name, arguments: {} })
export const INITIALIZE = createRpcMessage('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'errand', version: '1' },
})

export const sendRpc = (user, json, { path = '/mcp', headers, ...options } = {}) =>
  user.call(path, { json, headers: { ...ACCEPT, ...headers }, ...options })

/** Parses the caller and request that the handler returned. */
export const parseHandlerView = ({ body: { result } }) => JSON.parse((result.content ?? result.contents)[0].text)

/** Mounts the result of SDK 2's `toNodeHandler`, without passing it a parsed body. */
export function mountNodeHandler({ app, host }, path, handle) {
  const handleKoa = (ctx) => {
    ctx.respond = false
    return handle(ctx.req, ctx.res)
  }
  app.useUnder(path, host.family === 'express' ? handle : handleKoa)
}

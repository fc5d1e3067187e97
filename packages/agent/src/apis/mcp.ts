import { APPROVAL_META, isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createInvalidResponseError, createNotOfferedError, PoppyError, RefusalError } from '../errors.ts'
import { type BufferedRequest, isWrite, toBufferedRequest } from '../http/requests.ts'
import { jsonObjectSchema, optional, parseResponse } from '../http/response-parsing.ts'
import { ApprovalRequiredError, type Operation } from '../operations/operation.ts'
import { createOperationV1, type Delivery, parseDecline, parseOperationV1 } from '../operations/operation-v1.ts'
import { createOperationV01 } from '../operations/operation-v01.ts'
import type { SessionContext } from '../session-context.ts'
import type { SessionContextRef } from '../session-context-ref.ts'
import type { CallOptions } from '../time.ts'
import { CLIENT_PROFILES } from '../versions.ts'
import { createMcpRpc, HeaderMismatchError } from './mcp-rpc.ts'
import { type Audience, isSameEndpoint } from './service-resolver.ts'

/** A tool of an MCP server. */
export interface Tool {
  /** The name to pass to `callTool()`. */
  name: string
  /** The company's description of the tool. */
  description?: string
  /** The JSON Schema of the arguments. */
  inputSchema: JsonObject
}

/** The result of a tool call. */
export interface ToolResult {
  /** Whether the tool reported an error. As in MCP, a tool error is returned for the model to read, not thrown. */
  isError: boolean
  /** The text items of `content`, joined by newlines. */
  text: string
  /** The MCP content items. */
  content: JsonObject[]
  /** The tool's structured result. */
  structuredContent?: JsonObject
}

/** One of the company's MCP servers. Its access token is valid only for `url` and is sent nowhere else. */
export interface McpServer {
  /** The server's endpoint URL. */
  readonly url: string
  /** Returns the tools of every page of `tools/list`. */
  listTools(options?: CallOptions): Promise<Tool[]>
  /** Calls a tool. Throws `ApprovalRequiredError` if the tool proposes an operation. */
  callTool(name: string, args?: JsonObject, options?: CallOptions): Promise<ToolResult>
  /** An authenticated `fetch` for the MCP SDK's transport, which supports the other MCP features. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>
}

const MAX_PAGES = 100

const toolsSchema = z.object({
  tools: z.array(z.object({ name: z.string(), description: optional(z.string()), inputSchema: jsonObjectSchema })),
  nextCursor: optional(z.string()),
})
const resultSchema = z.object({
  isError: z.boolean().default(false),
  content: z.array(jsonObjectSchema).default([]),
  // MCP 2026-07-28 allows any JSON value. Its SDKs wrap a non-object in the same way for older clients.
  structuredContent: optional(z.unknown().transform((value) => (isJsonObject(value) ? value : { result: value }))),
})

export function createMcpServer(contextRef: SessionContextRef, requestedUrl: string | undefined): McpServer {
  const initialConnection = createConnection(contextRef.current, requestedUrl)
  const { url } = initialConnection
  const connections = new WeakMap([[contextRef.current, initialConnection]])

  function getConnection(context: SessionContext): Connection {
    return connections.getOrInsertComputed(context, () => createConnection(context, url))
  }

  return {
    url,
    listTools: (options = {}) => contextRef.run((context) => getConnection(context).listTools(options), options),
    callTool: (name, args, options) =>
      contextRef.run((context) => getConnection(context).callTool(name, args, options), { ...options, writes: true }),
    async fetch(target, init) {
      const targetUrl = contextRef.current.transport.validateUrl(target)
      if (!isSameEndpoint(targetUrl, url))
        throw new PoppyError(
          'unknown_destination',
          `The request URL is ${targetUrl.origin}${targetUrl.pathname}; expected the MCP endpoint ${url}.`,
        )
      const request = await toBufferedRequest(targetUrl, init)
      const options = { signal: request.signal, writes: isWrite(request) }
      return contextRef.run((context) => getConnection(context).send(request), options)
    },
  }
}

/** A connection to the server under one protocol version. */
interface Connection extends Omit<McpServer, 'fetch'> {
  send(request: BufferedRequest): Promise<Response>
}

function createConnection(context: SessionContext, requestedUrl: string | undefined): Connection {
  const { company, transport, httpClient } = context
  const entry = company.apis.find(
    ({ type, url }) => type === 'mcp' && (requestedUrl === undefined || url === requestedUrl),
  )
  if (!entry) throw createNotOfferedError(company, requestedUrl ? `the MCP server ${requestedUrl}` : 'an MCP server')
  const audience = (): Audience => ({ resource: entry.url, mcp: true })
  const rpc = createMcpRpc(context, { url: transport.validateUrl(entry.url), audience })

  const inputSchemas = new Map<unknown, JsonObject>()

  async function listTools({ signal }: CallOptions = {}): Promise<Tool[]> {
    const pages: Tool[][] = []
    for (let cursor: string | undefined; pages.length < MAX_PAGES;) {
      const page = parseResponse(toolsSchema, await rpc('tools/list', { cursor }, { signal }), 'The list of tools')
      for (const { name, inputSchema } of page.tools) inputSchemas.set(name, inputSchema)
      pages.push(page.tools)
      cursor = page.nextCursor
      if (!cursor) return pages.flat()
    }
    throw createInvalidResponseError(`The list of tools has over ${MAX_PAGES} pages.`)
  }

  async function sendToolCall(params: JsonObject, signal: AbortSignal | undefined): Promise<ToolResult> {
    const sendCall = (): Promise<JsonObject> =>
      rpc('tools/call', params, { signal, inputSchema: inputSchemas.get(params.name) })
    const reply = await sendCall().catch(async (error) => {
      if (!(error instanceof HeaderMismatchError)) throw error
      // The tool's schema, which names the required headers, is not loaded or has changed.
      await listTools({ signal })
      return sendCall()
    })
    const result = parseResponse(resultSchema, reply, "The tool's result")
    const texts = result.content.flatMap(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : []))
    return { ...result, text: texts.join('\n') }
  }

  /** In 1.0, the tool is called again with the same arguments and the approval (Operations 3 §6). */
  function createResendOperation(params: JsonObject, value: unknown): Operation {
    return createOperationV1(transport.clock, parseOperationV1(value), async (approval, signal): Promise<Delivery> => {
      try {
        const result = await sendToolCall({ ...params, _meta: { [APPROVAL_META]: approval } }, signal)
        const { isError, text, structuredContent: data } = result
        if (isError && data?.error === 'approval_declined') return { decline: parseDecline(data) }
        if (isError && data?.operation) return { counteroffer: { terms: parseOperationV1(data.operation) } }
        return { outcome: { state: isError ? 'failed' : 'succeeded', summary: text, data } }
      } catch (error) {
        if (!(error instanceof RefusalError) || error.status !== 503) throw error
        return { outcome: { state: 'in_progress' }, pollAfterSeconds: error.retryAfterSeconds }
      }
    })
  }

  return {
    url: entry.url,
    listTools,
    async callTool(name, args = {}, { signal } = {}) {
      const params = { name, arguments: structuredClone(args) }
      const result = await sendToolCall(params, signal)
      const proposal = company.operations && result.structuredContent?.operation
      if (proposal && !CLIENT_PROFILES[company.version].approvesByResending)
        throw new ApprovalRequiredError(createOperationV01(context, proposal))
      if (proposal && result.isError) throw new ApprovalRequiredError(createResendOperation(params, proposal))
      return result
    },
    send: async (request) => (await httpClient.send({ ...request, audience })).response,
  }
}

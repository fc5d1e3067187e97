import { isJsonObject, type JsonObject, parseJsonObject } from '@poppy-kit/protocol'
import { createInvalidResponseError, PoppyError, RefusalError } from '../errors.ts'
import { toResponseError } from '../http/error-responses.ts'
import { isEventStream, readFrames } from '../http/event-stream.ts'
import { rethrowAsInvalidResponse } from '../http/response-parsing.ts'
import type { SessionRequest } from '../http/session-http-client.ts'
import { discardBody, type ParsedResponse } from '../http/transport.ts'
import type { SessionContext } from '../session-context.ts'
import { withAbortSignal } from '../time.ts'
import { createRoutingHeaders } from './mcp-headers.ts'

/** This revision has no handshake and no session: each request states the revision and the client's capabilities. */
const STATELESS_REVISION = '2026-07-28'
/** The oldest revision that the protocol allows a company to use. */
const HANDSHAKE_REVISION = '2025-06-18'
const CLIENT_INFO = { name: 'poppy-kit', version: '1' }
const STATELESS_HEADERS = { 'mcp-protocol-version': STATELESS_REVISION }
const STATELESS_META = {
  'io.modelcontextprotocol/protocolVersion': STATELESS_REVISION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
}
const HEADER_MISMATCH_CODE = -32020

/** The server did not process a request, because its headers do not match its body. */
export class HeaderMismatchError extends PoppyError {}

export interface RpcOptions {
  signal?: AbortSignal
  /** The schema of the called tool, which selects the arguments that are repeated in headers. */
  inputSchema?: JsonObject
}

export type Rpc = (method: string, params: JsonObject, options: RpcOptions) => Promise<JsonObject>

type RequestHeaders = Record<string, string>

/** Creates a JSON-RPC client over Streamable HTTP. It supports only what tools need: negotiation and single calls. */
export function createMcpRpc(
  { httpClient, transport }: SessionContext,
  server: Pick<SessionRequest, 'url' | 'audience'>,
): Rpc {
  let lastId = 0
  /** Resolves to the headers of the negotiated revision and session. */
  let negotiation: Promise<RequestHeaders> | undefined

  function toRequest(message: JsonObject, headers: RequestHeaders, signal?: AbortSignal): SessionRequest {
    return {
      ...server,
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      allowSignedOut: message.method !== 'tools/call',
      signal,
    }
  }

  function sendStateless(id: number, method: string, params: JsonObject, options: RpcOptions): Promise<ParsedResponse> {
    const message = { id, method, params: { ...params, _meta: { ...Object(params._meta), ...STATELESS_META } } }
    const headers = { ...STATELESS_HEADERS, ...createRoutingHeaders(method, params, options.inputSchema) }
    return httpClient.send(toRequest(message, headers, options.signal))
  }

  async function readReply(id: number, response: Response, signal?: AbortSignal): Promise<JsonObject> {
    if (!isEventStream(response)) return transport.readJson(response, 'The MCP response', signal)
    for await (const { data } of readFrames(transport, response, signal)) {
      const message = data ? rethrowAsInvalidResponse(() => parseJsonObject(data, 'The MCP response')) : {}
      if (message.id === id && !('method' in message)) return message
    }
    throw new PoppyError('unreachable', 'The MCP server closed its stream before it sent a response.')
  }

  async function readResult(id: number, response: Response, signal?: AbortSignal): Promise<JsonObject> {
    const { result, error } = await readReply(id, response, signal)
    if (isJsonObject(error)) throw createRpcError(error)
    if (!isJsonObject(result)) throw createInvalidResponseError('The MCP response has no result object.')
    // A result such as `input_required` has no `isError`, and must not be reported as a success.
    if ((result.resultType ?? 'complete') !== 'complete') {
      throw new PoppyError(
        'mcp_error',
        `The MCP resultType is ${JSON.stringify(result.resultType)}; expected "complete". Use the MCP SDK for this tool.`,
      )
    }
    return result
  }

  /** An older server rejects `server/discover` with any status or error, so only a positive result counts. */
  async function supportsStatelessRevision(): Promise<boolean> {
    const id = ++lastId
    const { response } = await sendStateless(id, 'server/discover', {}, {})
    if (response.status !== 200) {
      discardBody(response)
      return false
    }
    const { supportedVersions } = Object((await readReply(id, response)).result)
    return Array.isArray(supportedVersions) && supportedVersions.includes(STATELESS_REVISION)
  }

  async function negotiateRevision(): Promise<RequestHeaders> {
    if (await supportsStatelessRevision()) return STATELESS_HEADERS
    const id = ++lastId
    const params = { protocolVersion: HANDSHAKE_REVISION, capabilities: {}, clientInfo: CLIENT_INFO }
    const response = await httpClient.sendOrThrow(toRequest({ id, method: 'initialize', params }, {}))
    const sessionId = response.headers.get('mcp-session-id')
    const { protocolVersion } = await readResult(id, response)
    if (typeof protocolVersion !== 'string' || !/^[\w-]+$/.test(protocolVersion)) {
      throw createInvalidResponseError('The MCP initialize result has no valid protocolVersion.')
    }
    const headers = { 'mcp-protocol-version': protocolVersion, ...(sessionId && { 'mcp-session-id': sessionId }) }
    discardBody(await httpClient.sendOrThrow(toRequest({ method: 'notifications/initialized' }, headers)))
    return headers
  }

  async function callStateless(method: string, params: JsonObject, options: RpcOptions): Promise<JsonObject> {
    const id = ++lastId
    const parsed = await sendStateless(id, method, params, options)
    const { response, body } = parsed
    if (response.ok) return readResult(id, response, options.signal)
    // This revision sends some JSON-RPC errors with a 4xx status.
    if (response.status >= 500 || !isJsonObject(body.error)) throw toResponseError(parsed, transport.clock)
    discardBody(response)
    throw createRpcError(body.error)
  }

  async function callMethod(
    method: string,
    params: JsonObject,
    options: RpcOptions,
    isRetry = false,
  ): Promise<JsonObject> {
    const { signal } = options
    signal?.throwIfAborted()
    negotiation ??= negotiateRevision().catch((error) => {
      negotiation = undefined
      throw error
    })
    const headers = await withAbortSignal(negotiation, signal)
    if (headers === STATELESS_HEADERS) return callStateless(method, params, options)
    const id = ++lastId
    try {
      return await readResult(
        id,
        await httpClient.sendOrThrow(toRequest({ id, method, params }, headers, signal)),
        signal,
      )
    } catch (error) {
      // A 404 means that the MCP session has expired and that the server did not process the request.
      const isSessionExpired = error instanceof RefusalError && error.status === 404 && 'mcp-session-id' in headers
      if (!isSessionExpired || isRetry) throw error
      negotiation = undefined
      return callMethod(method, params, options, true)
    }
  }

  return callMethod
}

function createRpcError(error: JsonObject): PoppyError {
  const ErrorClass = error.code === HEADER_MISMATCH_CODE ? HeaderMismatchError : PoppyError
  return new ErrorClass('mcp_error', `MCP error ${JSON.stringify(error)}`)
}

// A 0.1 confirmation does not repeat the request, so the stored request is dispatched in process.
import { IncomingMessage, type Server, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { Duplex } from 'node:stream'
import type { TLSSocket } from 'node:tls'
import { captureResponse, type RequestContext } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { toFormFields } from '../channels/form-fields.ts'
import type { HandlerRun, OperationContext } from '../lifecycle/propose.ts'
import type { FinalResult, OperationRecord } from '../storage/record.ts'
import { type ApprovedRequest, approvedRequests, rejectIfAbandoned } from './continuation.ts'
import { toHandlerResult } from './outcome.ts'
import { getMediaType, type HandlerRequest, isJsonType } from './request.ts'

/** The headers that describe the confirming connection. */
const CONNECTION_HEADER_PATTERN = /^(forwarded|x-forwarded-(?!host$).+|x-real-ip|user-agent)$/

/**
 * Returns the run that dispatches `stored` to the HTTP server that received the confirmation `ctx`. The framework's
 * `app` would not do: in a nested application it lacks the outer routes. Call this before the claim, because it throws.
 */
export function createDispatchRun(ctx: RequestContext, stored: HandlerRequest): HandlerRun {
  const { server } = ctx.request.socket as Socket & { server?: Server }
  if (!server?.listenerCount('request')) {
    throw new ConfigError(
      'invalid_option',
      'A 0.1 confirmation dispatches the approved request to the HTTP server, but req.socket.server has no request ' +
        "listener. Give the operation a perform function, or pass createSite({ versions: ['1.0'] }).",
    )
  }
  // Created now, because a socket that has closed no longer reports its address.
  const request = createRequest(ctx, stored)
  return { start: (context, record) => dispatchRequest(context, record, ctx, server, request) }
}

function dispatchRequest(
  context: OperationContext,
  record: OperationRecord,
  confirmation: RequestContext,
  server: Server,
  request: IncomingMessage,
): Promise<FinalResult> {
  const { service, auth } = context
  const response = new ServerResponse(request)
  response.assignSocket(request.socket)
  response.once('finish', () => request.socket.destroy())
  const approved: ApprovedRequest = { record, body: context.handlerRequest?.body }
  approvedRequests.set(request, approved)
  const { channel, sessionId } = record.owner
  // No cookie authenticates this request, so `csrfExempt` passes it as it passes one authenticated by header.
  service.dispatchedAuth.set(request, {
    ...auth,
    caller: { ...auth.caller, channel, sessionId },
    via: 'header',
    route: undefined,
    browserId: undefined,
    keepsOwnLogin: false,
    confirmation,
  })
  const result = captureResponse(response).then((captured) => {
    const { status } = captured
    captured.send()
    if (approved.options) return toHandlerResult(context, record, captured, approved.options)
    // The request may have reached another handler, so only a 4xx shows that nothing was done.
    if (status < 400 || status >= 500)
      throw new Error(`The approved request got status ${status} without passing its approval guard.`)
    return { state: 'failed', summary: `The site rejected the request (HTTP ${status}). Nothing was done.` } as const
  })
  server.emit('request', request, response)
  return rejectIfAbandoned(service, record, response, result)
}

function createRequest(ctx: RequestContext, { terms, url, headers, body }: HandlerRequest): IncomingMessage {
  const request = new IncomingMessage(createSocket(ctx.request.socket))
  const connectionHeaders = Object.entries(ctx.headers).filter(([name]) => CONNECTION_HEADER_PATTERN.test(name))
  const allHeaders = { ...Object.fromEntries(connectionHeaders), ...headers }
  if (body !== undefined) {
    const contentType = getMediaType(headers['content-type'])
    const text = isJsonType(contentType) ? JSON.stringify(body) : String(new URLSearchParams(toFormFields(body)))
    // The body is now UTF-8, so the original charset parameter is omitted.
    Object.assign(allHeaders, { 'content-type': contentType, 'content-length': String(Buffer.byteLength(text)) })
    request.push(text)
  }
  request.push(null)
  return Object.assign(request, {
    method: terms.method,
    url,
    headers: allHeaders,
    rawHeaders: Object.entries(allHeaders).flat(),
    httpVersion: '1.1',
    httpVersionMajor: 1,
    httpVersionMinor: 1,
    // Otherwise Node treats the end of the body as an aborted request, and destroys the socket.
    complete: true,
  })
}

/** Returns a socket that has the addresses and TLS state of `original`, and discards what is written to it. */
function createSocket(original: Socket): Socket {
  const { remoteAddress, remoteFamily, remotePort, localAddress, localPort, encrypted } = original as TLSSocket
  const socket = new Duplex({ read() {}, write: (_chunk, _encoding, callback) => callback() })
  const ignoreCall = (): Duplex => socket
  // `response.destroy(error)` emits the error here. `rejectIfAbandoned` reports the outcome.
  socket.on('error', ignoreCall)
  return Object.assign(socket, {
    ...{ remoteAddress, remoteFamily, remotePort, localAddress, localPort, encrypted },
    address: () => ({ address: localAddress, family: remoteFamily, port: localPort }),
    setTimeout: ignoreCall,
    setNoDelay: ignoreCall,
    setKeepAlive: ignoreCall,
  }) as unknown as Socket
}

// Every patch of Node's ServerResponse is in this file or in response-redaction.ts.

// Every patch of Node's ServerResponse is in this file.
import { type ServerResponse, STATUS_CODES } from 'node:http'
import { type Reply, setHeaders } from './reply.ts'

type ResponseMethod = (...args: unknown[]) => ServerResponse

/** Calls `listener` when the headers are final, and before the client can receive them. */
export function onHeaders(response: ServerResponse, listener: () => void): void {
  const writeHead = response.writeHead as ResponseMethod
  response.writeHead = (...args: unknown[]) => {
    writeHead.apply(response, args)
    listener()
    return response
  }
}

/** Calls `listener` while the headers can still change, and before the hooks of earlier middleware. */
export function beforeHeaders(response: ServerResponse, listener: () => void): void {
  const writeHead = response.writeHead as ResponseMethod
  response.writeHead = (...args: unknown[]) => {
    if (!response.headersSent) listener()
    return writeHead.apply(response, args)
  }
}

/** Sends the status that `getStatus` returns, given the status and `Content-Type` that later middleware chose. */
export function replaceStatus(
  response: ServerResponse,
  getStatus: (status: number, contentType: string) => number,
): void {
  const writeHead = response.writeHead as ResponseMethod
  response.writeHead = (status: number, ...args: unknown[]) => {
    const headers = args.find((argument) => typeof argument === 'object') ?? {}
    const namesAndValues = (Array.isArray(headers) ? headers : Object.entries(headers)).flat()
    const index = namesAndValues.findIndex((name) => /^content-type$/i.test(name))
    const contentType = index < 0 ? response.getHeader('content-type') : namesAndValues[index + 1]
    const replacement = getStatus(status, String(contentType ?? ''))
    if (replacement === status) return writeHead.call(response, status, ...args)
    return writeHead.call(response, replacement, STATUS_CODES[replacement], headers)
  }
}

/** Replaces each cookie with the result of `filter`, or removes it, whichever middleware sets it and however late. */
export function filterSetCookie(response: ServerResponse, filter: (cookie: string) => string | undefined): void {
  const { setHeader } = response

  function applyFilter(): void {
    const cookies = response.getHeader('set-cookie')
    if (cookies === undefined || response.headersSent) return
    setHeader.call(
      response,
      'Set-Cookie',
      [cookies].flat().flatMap((cookie) => filter(String(cookie)) ?? []),
    )
  }

  for (const name of ['setHeader', 'appendHeader', 'writeHead'] as const) {
    const method = response[name] as ResponseMethod
    response[name] = (...args: unknown[]) => {
      // `actAs` is called again while a stream is open. Its cookie would be removed anyway, so it must not throw.
      if (response.headersSent && /^set-cookie$/i.test(String(args[0]))) return response
      if (name === 'writeHead') applyFilter()
      method.apply(response, args)
      applyFilter()
      return response
    }
  }
}

/** Delays the end of the response until the promise that `hook` returns has settled. A rejection is ignored. */
export function beforeEnd(response: ServerResponse, hook: () => Promise<void> | undefined): void {
  const end = response.end as ResponseMethod
  let pending: Promise<void> | undefined
  let isHookCalled = false
  response.end = ((...args: unknown[]) => {
    if (!isHookCalled) {
      isHookCalled = true
      pending = hook()?.catch(() => {})
    }
    if (!pending) return end.apply(response, args)
    // Frameworks read `headersSent` to detect that a response has been sent.
    if (!response.headersSent) response.writeHead(response.statusCode)
    pending.then(() => end.apply(response, args)).catch((error) => response.destroy(error))
    return response
  }) as ServerResponse['end']
}

/** Calls `listener` with the body when the response ends, unless it exceeds `maxBytes`. The response is unchanged. */
export function observeBody(response: ServerResponse, maxBytes: number, listener: (body: string) => void): void {
  const chunks: Buffer[] = []
  let byteCount = 0
  for (const name of ['write', 'end'] as const) {
    const method = response[name] as ResponseMethod
    const observe: ResponseMethod = (...args) => {
      const [chunk] = args
      if (typeof chunk === 'string' || chunk instanceof Uint8Array) {
        byteCount += Buffer.byteLength(chunk)
        if (byteCount <= maxBytes) chunks.push(Buffer.from(chunk))
      }
      if (name === 'end' && byteCount <= maxBytes) listener(Buffer.concat(chunks).toString())
      return method.apply(response, args)
    }
    Object.assign(response, { [name]: observe })
  }
}

/** Buffers the response until it ends, and then sends it, or the reply that `getReplacement` returns. */
export function bufferResponse(response: ServerResponse, getReplacement: () => Reply | undefined): void {
  const { writeHead, flushHeaders, write, end } = response
  const calls: [method: (...args: never[]) => unknown, args: unknown[]][] = []
  Object.assign(response, {
    writeHead(...args: unknown[]) {
      calls.push([writeHead, args])
      return response
    },
    flushHeaders() {},
    write(...args: unknown[]) {
      calls.push([write, args])
      return true
    },
    end(...args: unknown[]) {
      Object.assign(response, { writeHead, flushHeaders, write, end })
      const reply = getReplacement()
      if (reply) return response.writeHead(reply.status, reply.headers).end(reply.body)
      for (const [method, bufferedArgs] of calls) Reflect.apply(method, response, bufferedArgs)
      return Reflect.apply(end, response, args)
    },
  })
}

/** A complete response that {@link captureResponse} has not sent yet. */
export interface CapturedResponse {
  /** The HTTP status code. */
  status: number
  /** The headers that were set or changed after the capture began, with lower-case names. */
  headers: Record<string, string | string[]>
  /** The whole body. */
  body: Buffer
  /** Sends the response, or `replacement` in its place. */
  send(replacement?: Reply): void
}

/**
 * Buffers the response, and resolves when the application has ended it, even if the client has disconnected. Unlike
 * {@link bufferResponse}, it keeps the patches of later middleware, and lets the caller send asynchronously.
 */
export function captureResponse(response: ServerResponse): Promise<CapturedResponse> {
  const { promise, resolve } = Promise.withResolvers<CapturedResponse>()
  const { writeHead, flushHeaders, write, end } = response
  const initialHeaders = copyHeaders(response)
  const chunks: Buffer[] = []
  let state: 'open' | 'head-written' | 'ended' | 'sent' = 'open'

  function appendChunk([chunk, encoding]: unknown[]): void {
    if (state === 'open') response.writeHead(response.statusCode)
    if (state === 'ended') return
    if (chunk instanceof Uint8Array) chunks.push(Buffer.from(chunk))
    else if (typeof chunk === 'string')
      chunks.push(Buffer.from(chunk, typeof encoding === 'string' ? (encoding as BufferEncoding) : undefined))
  }

  function finishCapture(): void {
    state = 'ended'
    const [status, headers, body] = [response.statusCode, copyHeaders(response), Buffer.concat(chunks)]
    const changed = Object.entries(headers).filter(([name, value]) => `${initialHeaders[name]}` !== `${value}`)
    function send(replacement?: Reply): void {
      state = 'sent'
      Reflect.deleteProperty(response, 'socket')
      // An error handler may have changed the status and headers since the response ended.
      const expected = replacement ? initialHeaders : headers
      for (const name of response.getHeaderNames()) if (!(name in expected)) response.removeHeader(name)
      for (const [name, value] of Object.entries(expected))
        if (`${response.getHeader(name)}` !== `${value}`) response.setHeader(name, value)
      if (replacement) setHeaders(response, replacement.headers)
      response.statusCode = replacement?.status ?? status
      // Node derives the reason phrase from the status. HTTP/2 has none.
      if (response.req.httpVersionMajor < 2) response.statusMessage = ''
      Reflect.apply(end, response, [replacement ? replacement.body : body])
    }
    resolve({ status, headers: Object.fromEntries(changed), body, send })
  }

  // Koa never ends a response whose socket is not writable, but does end one that has no socket.
  Object.defineProperty(response, 'socket', {
    configurable: true,
    get() {
      const socket = Reflect.get(Object.getPrototypeOf(response), 'socket', response)
      return socket?.writable ? socket : null
    },
    set: (socket) => Reflect.set(Object.getPrototypeOf(response), 'socket', socket, response),
  })
  Object.assign(response, {
    writeHead(status: number, ...rest: unknown[]) {
      if (state === 'sent') return Reflect.apply(writeHead, response, [status, ...rest])
      if (state === 'open') state = 'head-written'
      response.statusCode = status
      applyHeadersArgument(response, rest.at(-1))
      return response
    },
    flushHeaders: () => (state === 'sent' ? flushHeaders.call(response) : undefined),
    write(...args: unknown[]) {
      if (state === 'sent') return Reflect.apply(write, response, args)
      appendChunk(args)
      const callback = args.at(-1)
      if (typeof callback === 'function') process.nextTick(callback)
      return true
    },
    end(...args: unknown[]) {
      if (state === 'sent') return Reflect.apply(end, response, args)
      appendChunk(args)
      const callback = args.at(-1)
      if (typeof callback === 'function') response.once('finish', callback as () => void)
      if (state !== 'ended') finishCapture()
      return response
    },
  })
  return promise
}

function copyHeaders(response: ServerResponse): Reply['headers'] {
  return Object.fromEntries(
    Object.entries(response.getHeaders()).map(([name, value]) => [
      name,
      Array.isArray(value) ? [...value] : `${value}`,
    ]),
  )
}

/** `writeHead` accepts an object, or an array in which names and values alternate. */
function applyHeadersArgument(response: ServerResponse, headers: unknown): void {
  if (Array.isArray(headers)) {
    for (let index = 0; index < headers.length; index += 2) response.removeHeader(headers[index])
    for (let index = 0; index < headers.length; index += 2) response.appendHeader(headers[index], headers[index + 1])
  } else if (typeof headers === 'object' && headers !== null) {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value)
  }
}

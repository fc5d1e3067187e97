import type { Readable } from 'node:stream'
import {
  ConfigError,
  invalidRequest,
  isJsonObject,
  type JsonObject,
  ProtocolError,
  parseJsonObject,
} from '@poppy-kit/protocol'
import { withTimeout } from '../util/async.ts'
import type { RequestContext } from './request-context.ts'

/** Form or query parameters. An empty one counts as absent, and a repeated one is an error (RFC 6749 §3.1). */
export class Form {
  readonly #parameters: URLSearchParams

  constructor(parameters: string | [string, string][]) {
    this.#parameters = new URLSearchParams(parameters)
  }

  get(name: string): string | undefined {
    const values = this.getAll(name)
    if (values.length > 1) throw invalidRequest(`The ${name} parameter must be sent once.`)
    return values[0] || undefined
  }

  require(name: string): string {
    const value = this.get(name)
    if (value === undefined) throw invalidRequest(`The ${name} parameter is missing.`)
    return value
  }

  /** For a parameter that may repeat, such as a group of checkboxes. */
  getAll(name: string): string[] {
    return this.#parameters.getAll(name)
  }
}

/** Reads a URL-encoded form, whether or not one of the site's body parsers has already consumed the stream. */
export async function readForm(ctx: RequestContext): Promise<Form> {
  const { site } = ctx
  requireContentType(ctx, 'application/x-www-form-urlencoded')
  const body = await readBody(ctx, site.limits.bodyBytes)
  if (typeof body === 'string') {
    // Later middleware must be able to read the same form.
    ctx.adapter.setParsedBody(ctx.frameworkRequest, body)
    return new Form(body)
  }
  // Extended parsers turn `a[b]=c` into an object under `a`. The parameter is really `a[b]`, not `a`, so it is dropped.
  const entries = Object.entries(body).flatMap(([name, value]) => [value].flat().map((item) => [name, item]))
  return new Form(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'))
}

/**
 * Reads a JSON object, whether or not one of the site's body parsers has already consumed the stream. An absent body is
 * `{}`.
 */
export async function readJson(ctx: RequestContext, maxBytes: number = ctx.site.limits.bodyBytes): Promise<JsonObject> {
  const { site } = ctx
  if (!hasBody(ctx)) return {}
  requireContentType(ctx, 'application/json')
  const body = await readBody(ctx, maxBytes)
  const value = parseJsonObject(
    typeof body === 'string' ? body : JSON.stringify(body),
    'The body',
    site.limits.jsonDepth,
  )
  ctx.adapter.setParsedBody(ctx.frameworkRequest, value)
  return value
}

/**
 * Clears a parsed body that contains tokens or passwords, so that the site's request log or error reporter cannot
 * record it.
 */
export function clearParsedBody({ adapter, frameworkRequest, request }: RequestContext): void {
  for (const holder of [adapter.getBodyOwner(frameworkRequest), request]) {
    for (const name of ['body', 'rawBody']) if (name in holder) Reflect.set(holder, name, undefined)
  }
  adapter.setParsedBody(frameworkRequest, {})
}

export function hasBody({ headers, request }: RequestContext): boolean {
  if (headers['content-length'] !== undefined) return Number(headers['content-length']) > 0
  // In HTTP/2 a body needs no header to announce it (RFC 9113 §8.1).
  const { stream } = request as { stream?: { endAfterHeaders: boolean } }
  return headers['transfer-encoding'] !== undefined || stream?.endAfterHeaders === false
}

function requireContentType({ headers }: RequestContext, type: string): void {
  if (headers['content-type']?.split(';')[0]?.trim().toLowerCase() !== type) {
    throw invalidRequest(`The body must be sent as ${type}.`)
  }
  if ((headers['content-encoding'] ?? 'identity') !== 'identity')
    throw invalidRequest('The body must not be compressed: Content-Encoding must be identity or absent.')
}

/** Returns the body as text, or as the object that an earlier parser produced. */
async function readBody(ctx: RequestContext, maxBytes: number): Promise<string | object> {
  const { site } = ctx
  if (Number(ctx.headers['content-length']) > maxBytes) throw createTooLargeError(maxBytes)
  // Parsers leave `body = {}` on types that they skip, so only the stream tells whether one has read it.
  if (!ctx.request.readableEnded) return readStream(ctx, maxBytes, site.limits.bodyTimeoutMs)
  if (!hasBody(ctx)) return ''
  const parsed = ctx.adapter.getParsedBody(ctx.frameworkRequest)
  const body = Buffer.isBuffer(parsed) ? parsed.toString() : parsed
  if (typeof body !== 'string' && !isJsonObject(body) && !Array.isArray(body)) {
    throw new ConfigError(
      'body_consumed',
      'Earlier middleware consumed the request stream and left no parsed body. Mount the kit before it.',
    )
  }
  const text = typeof body === 'string' ? body : stringifyParsed(body)
  if (!ctx.headers['content-length'] && Buffer.byteLength(text) > maxBytes) throw createTooLargeError(maxBytes)
  return body
}

function stringifyParsed(body: object): string {
  try {
    return JSON.stringify(body)
  } catch {
    // JSON.parse takes nesting that overflows the stack of JSON.stringify.
    throw invalidRequest('The body nests too deeply.')
  }
}

async function readStream({ request }: RequestContext, maxBytes: number, timeoutMs: number): Promise<string> {
  try {
    return await withTimeout(collectStream(request, maxBytes), timeoutMs, () => {
      throw createUnreadBodyError(408, `The body did not arrive within ${timeoutMs} ms (bodyTimeoutMs).`)
    })
  } catch (error) {
    throw error instanceof ProtocolError
      ? error
      : createUnreadBodyError(400, 'The connection closed before the body was complete.')
  }
}

/**
 * Copies the chunks into one buffer, outside the heap. Body parsers retain every chunk, so a client that sends one-byte
 * chunks and then stalls can make them use over twenty times `maxBytes`.
 */
async function collectStream(stream: Readable, maxBytes: number): Promise<string> {
  let body = Buffer.alloc(0)
  let size = 0
  // Destroying the request would close the connection before the error response is sent.
  for await (const piece of stream.iterator({ destroyOnReturn: false })) {
    const chunk: Buffer = typeof piece === 'string' ? Buffer.from(piece) : piece
    const requiredBytes = size + chunk.length
    if (requiredBytes > maxBytes) throw createTooLargeError(maxBytes)
    if (requiredBytes > body.length) body = Buffer.concat([body], Math.min(Math.max(requiredBytes, 2 * size), maxBytes))
    size += chunk.copy(body, size)
  }
  return new TextDecoder().decode(body.subarray(0, size))
}

function createTooLargeError(maxBytes: number): ProtocolError {
  return createUnreadBodyError(413, `The body is over ${maxBytes} bytes.`)
}

/** The rest of the body is still on the connection, so the connection cannot be used again. */
function createUnreadBodyError(status: number, description: string): ProtocolError {
  return new ProtocolError(status, 'invalid_request', description, { headers: { Connection: 'close' } })
}

import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib'
import type { Dispatcher } from 'undici'
import { type JsonObject, parseJsonObject } from '../json.ts'
import { ForbiddenAddressError } from './guarded-dispatcher.ts'
import { loadUndici } from './load-undici.ts'

export type FetchErrorCode =
  'private_address' | 'unreachable' | 'timeout' | 'server_error' | 'redirect' | 'http_status' | 'too_large' | 'not_json'

/** A failed fetch. Its message is for the company only: it could reveal the internal network to an untrusted client. */
export class FetchError extends Error {
  override readonly name: string = 'FetchError'
  readonly code: FetchErrorCode

  constructor(code: FetchErrorCode, message: string) {
    super(message)
    this.code = code
  }
}

/** The options of {@link fetchDocument}. */
export interface FetchLimits {
  /** The dispatcher that makes the connection. */
  dispatcher: Dispatcher
  /** The timeout of the whole request, including the body. */
  timeoutMs: number
  /** The maximum body size. */
  maxBytes: number
  /** The maximum JSON nesting depth. */
  maxDepth: number
}

/** The result of {@link fetchDocument}. */
export interface FetchedDocument {
  /** The parsed body. */
  document: JsonObject
  /** The response's freshness lifetime, if it declares one. */
  freshSeconds: number | undefined
}

/** Fetches a JSON object from an untrusted URL, with time and size limits, no redirects and no credentials. */
export async function fetchDocument(url: string, limits: FetchLimits): Promise<FetchedDocument> {
  const signal = AbortSignal.timeout(limits.timeoutMs)
  let response: Dispatcher.ResponseData
  let text: string
  try {
    const headers = { accept: 'application/json', 'user-agent': 'poppy-kit' }
    response = await loadUndici().request(url, { dispatcher: limits.dispatcher, signal, headers, reset: true })
    text = await readBody(response, limits.maxBytes)
  } catch (error) {
    if (error instanceof FetchError) throw error
    if (error instanceof ForbiddenAddressError) throw new FetchError('private_address', error.message)
    if (signal.aborted) throw new FetchError('timeout', `The response did not complete within ${limits.timeoutMs} ms.`)
    throw new FetchError('unreachable', `The connection failed: ${(error as NodeJS.ErrnoException).code}.`)
  }
  try {
    return {
      document: parseJsonObject(text, 'The body', limits.maxDepth),
      freshSeconds: getFreshSeconds(response.headers),
    }
  } catch (error) {
    throw new FetchError('not_json', (error as Error).message)
  }
}

async function readBody({ statusCode, headers, body }: Dispatcher.ResponseData, maxBytes: number): Promise<string> {
  if (statusCode !== 200) {
    body.on('error', () => {}).destroy()
    throw new FetchError(toFetchErrorCode(statusCode), `The response was HTTP ${statusCode}; expected 200.`)
  }
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body) {
    size += chunk.length
    if (size > maxBytes) throw new FetchError('too_large', `The body is over ${maxBytes} bytes.`)
    chunks.push(chunk)
  }
  return new TextDecoder().decode(decompress(Buffer.concat(chunks), headers['content-encoding'], maxBytes))
}

const DECOMPRESSORS = new Map([
  ['gzip', gunzipSync],
  ['x-gzip', gunzipSync],
  ['deflate', inflateSync],
  ['br', brotliDecompressSync],
])

/** Object storage serves a file with the encoding that it was uploaded in, whatever the request accepts. */
function decompress(body: Buffer, encoding: string | string[] | undefined, maxBytes: number): Buffer {
  const name = String(encoding).toLowerCase()
  try {
    return DECOMPRESSORS.get(name)?.(body, { maxOutputLength: maxBytes }) ?? body
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE')
      throw new FetchError('too_large', `The decompressed body is over ${maxBytes} bytes.`)
    throw new FetchError('not_json', `The body does not match its Content-Encoding, ${name}.`)
  }
}

function toFetchErrorCode(status: number): FetchErrorCode {
  if (status >= 500 || status === 429) return 'server_error'
  return status >= 300 && status < 400 ? 'redirect' : 'http_status'
}

/** RFC 9111 §4.2. */
function getFreshSeconds(headers: Dispatcher.ResponseData['headers']): number | undefined {
  const cacheControl = String(headers['cache-control'] ?? '')
  if (/\bno-(store|cache)\b/i.test(cacheControl)) return 0
  const maxAge = /(?:^|[\s,])max-age="?(\d+)/i.exec(cacheControl)?.[1]
  if (maxAge) return Number(maxAge) - (Number(headers.age) || 0) || 0
  if (!headers.expires) return undefined
  return (Date.parse(String(headers.expires)) - (Date.parse(String(headers.date)) || Date.now())) / 1000 || 0
}

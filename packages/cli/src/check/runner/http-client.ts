import { type Allow, checkUrl, type Fetch, PoppyError, parseChallenges } from '@poppy-kit/agent'
import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import { CheckFailure, CheckSkipped } from './findings.ts'

export interface HttpRequest {
  /** The absolute URL. */
  url: string
  /** Defaults to POST if there is a body, and otherwise to GET. */
  method?: string
  /** Request headers. An `undefined` value omits the header. */
  headers?: Record<string, string | undefined>
  /** A form body. An `undefined` value omits the parameter. */
  form?: Record<string, string | undefined>
  /** A JSON body. */
  json?: unknown
  /** The maximum size of the response body. Defaults to 1 MiB. */
  maxBytes?: number
}

export interface HttpResponse {
  /** The method of the request. */
  method: string
  /** The URL of the request. */
  url: URL
  /** The status code. */
  status: number
  /** The response headers. */
  headers: Headers
  /** The body. Empty for an event stream. */
  bytes: Buffer
  /** The body, decoded as UTF-8. */
  text: string
  /** Empty unless the body is a JSON object. */
  body: JsonObject
  /** The error code from `WWW-Authenticate`, or else from the body. */
  error: string | undefined
  /** The resolved `Location` of a 3xx response. */
  redirect: URL | undefined
}

export interface HttpLimits {
  /** The maximum number of requests. */
  maxRequests: number
  /** The timeout of one request, including its response body. */
  requestTimeoutMs: number
  /** The time after which no request is started. */
  totalTimeoutMs: number
}

const DEFAULT_LIMITS: HttpLimits = { maxRequests: 400, requestTimeoutMs: 10_000, totalTimeoutMs: 120_000 }
const MAX_BYTES = 1024 * 1024

/** Sends all of the checker's requests. Validates each URL, follows no redirect, and limits time, size and count. */
export class HttpClient {
  readonly allow: Allow
  requestCount = 0
  /** The first 429 response. Once it is set, no more requests are sent. */
  rateLimitResponse: HttpResponse | undefined
  /** The fetch that validates addresses, for the agent client that signs in. */
  readonly fetch: Fetch
  readonly #limits: HttpLimits
  #deadline = 0
  #requestCountAtReset = 0

  constructor(fetch: Fetch, allow: Allow, limits: Partial<HttpLimits> = {}) {
    this.allow = allow
    this.fetch = fetch
    this.#limits = { ...DEFAULT_LIMITS, ...limits }
    this.resetLimits()
  }

  /** Restarts `totalTimeoutMs` and `maxRequests`, so that the wait for a sign-in is not counted. */
  resetLimits(): void {
    this.#deadline = performance.now() + this.#limits.totalTimeoutMs
    this.#requestCountAtReset = this.requestCount
  }

  assertUrlAllowed(url: string): void {
    const problem = getUrlError(url, this.allow)
    if (problem) throw new CheckFailure(`${problem} It was not requested.`, PUBLIC_URLS_FIX)
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    this.assertUrlAllowed(request.url)
    const { maxRequests, requestTimeoutMs, totalTimeoutMs } = this.#limits
    if (this.rateLimitResponse) throw createRateLimitSkip()
    if (this.requestCount - this.#requestCountAtReset >= maxRequests)
      throw new CheckSkipped(`The checker reached its limit of ${maxRequests} requests.`)
    if (performance.now() > this.#deadline)
      throw new CheckSkipped(`The checker reached its time limit of ${totalTimeoutMs / 1000} s.`)
    this.requestCount++

    const signal = AbortSignal.timeout(requestTimeoutMs)
    const response = await this.#fetchResponse(request, signal).catch((error) => {
      if (error instanceof CheckFailure) throw error
      if (error instanceof PoppyError) throw new CheckFailure(`${error.message} It was not requested.`, PUBLIC_URLS_FIX)
      const reason = signal.aborted
        ? `no complete response in ${requestTimeoutMs / 1000} s`
        : (error.cause?.code ?? error.message)
      const fix = 'Start the server, and check the name, the certificate and any firewall or proxy before it.'
      throw new CheckFailure(`${request.url} could not be reached: ${reason}.`, fix)
    })
    if (response.status !== 429) return response
    this.rateLimitResponse = response
    throw createRateLimitSkip()
  }

  async #fetchResponse(
    { url, form, json, maxBytes = MAX_BYTES, ...options }: HttpRequest,
    signal: AbortSignal,
  ): Promise<HttpResponse> {
    const body = form
      ? new URLSearchParams(getDefinedEntries(form)).toString()
      : json
        ? JSON.stringify(json)
        : undefined
    const method = options.method ?? (body ? 'POST' : 'GET')
    const contentType = body && (form ? 'application/x-www-form-urlencoded' : 'application/json')
    const requestHeaders = {
      accept: 'application/json',
      'user-agent': 'poppy-check',
      'content-type': contentType,
      ...options.headers,
    }
    const response = await this.fetch(url, {
      method,
      body,
      headers: getDefinedEntries(requestHeaders),
      redirect: 'manual',
      signal,
    })
    const { status, headers } = response
    const bytes = await readBytes(response, url, maxBytes)
    const text = new TextDecoder().decode(bytes)
    const parsed = parseObjectOrEmpty(text)
    const challenge = parseChallenges(headers.get('www-authenticate')).find(({ params }) => params.error)
    const error = challenge?.params.error ?? (typeof parsed.error === 'string' ? parsed.error : undefined)
    const location = status >= 300 && status < 400 && headers.get('location')
    const redirect = (location && URL.parse(location, url)) || undefined
    return { method, url: new URL(url), status, headers, bytes, text, body: parsed, error, redirect }
  }
}

export const PUBLIC_URLS_FIX =
  "Publish only absolute HTTPS URLs on public hosts. With the kit, set createSite's origin."

/** Returns the reason that agents reject `url` before resolving its host, or `undefined` if they accept it. */
export function getUrlError(url: string, allow: Allow): string | undefined {
  try {
    checkUrl(url, allow)
    return undefined
  } catch (error) {
    // Removes the hint about the agent client's options, which the command does not have.
    return (error as PoppyError).message.replace(/ In development.*/, '')
  }
}

function createRateLimitSkip(): CheckSkipped {
  return new CheckSkipped('The site returned 429, so the checker sent no more requests.', 'Wait, and check again.')
}

async function readBytes(response: Response, url: string, maxBytes: number): Promise<Buffer> {
  if (response.headers.get('content-type')?.startsWith('text/event-stream')) {
    await response.body?.cancel()
    return Buffer.alloc(0)
  }
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    size += chunk.length
    if (size > maxBytes)
      throw new CheckFailure(`${url} returned more than ${maxBytes} bytes.`, 'Reduce the size of the response.')
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

function parseObjectOrEmpty(text: string): JsonObject {
  try {
    const value = JSON.parse(text)
    return isJsonObject(value) ? value : {}
  } catch {
    return {}
  }
}

function getDefinedEntries(properties: Record<string, string | undefined>): [string, string][] {
  return Object.entries(properties).filter((entry): entry is [string, string] => entry[1] !== undefined)
}

import { isJsonObject, type JsonObject, parseJsonObject, parseStrictJson } from '@poppy-kit/protocol'
import { createInvalidResponseError, hasCode, PoppyError } from '../errors.ts'
import type { Secret } from '../secret.ts'
import { type Clock, withAbortSignal } from '../time.ts'
import { type Allow, checkUrl } from './addresses.ts'
import { type Operator, signAsOperator } from './operator-signature.ts'
import type { BufferedRequest } from './requests.ts'
import { rethrowAsInvalidResponse } from './response-parsing.ts'

/** The subset of the Fetch API that the client uses. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>

export interface TransportOptions {
  fetch: Fetch
  operator?: Operator
  allow: Allow
  clock: Clock
  timeoutMs: number
}

export const MAX_JSON_BYTES: number = 4 * 1024 * 1024

/** Sends all of the client's requests. Validates each URL, limits time and body size, and follows no redirect. */
export class Transport {
  readonly clock: Clock
  readonly #options: TransportOptions

  constructor(options: TransportOptions) {
    this.clock = options.clock
    this.#options = options
  }

  validateUrl(url: string | URL): URL {
    return checkUrl(url, this.#options.allow)
  }

  async send({ url, method, headers, body, signal, longPollSeconds = 0 }: BufferedRequest): Promise<Response> {
    signal?.throwIfAborted()
    const { fetch, operator, timeoutMs } = this.#options
    const { href, host } = this.validateUrl(url)
    if (operator && headers?.['poppy-session']) {
      const signing = signAsOperator(operator, { method, url, headers }, this.clock.now())
      headers = { ...headers, ...(await withAbortSignal(signing, signal)) }
    }
    const timeoutController = new AbortController()
    const timer = setTimeout(() => timeoutController.abort(), timeoutMs + longPollSeconds * 1000)
    try {
      const combinedSignal = signal ? AbortSignal.any([signal, timeoutController.signal]) : timeoutController.signal
      return await fetch(href, { method, headers, body, redirect: 'manual', signal: combinedSignal })
    } catch (error) {
      signal?.throwIfAborted()
      if (timeoutController.signal.aborted)
        throw new PoppyError('timeout', `${host} sent no response within timeoutMs (${timeoutMs}).`)
      throw error instanceof PoppyError ? error : createUnreachableError(host, error)
    } finally {
      clearTimeout(timer)
    }
  }

  async readBlob(response: Response, signal?: AbortSignal, maxBytes: number = MAX_JSON_BYTES): Promise<Blob> {
    const deadline = performance.now() + this.#options.timeoutMs
    const chunks: Uint8Array<ArrayBuffer>[] = []
    let size = 0
    for await (const chunk of this.readChunks(response, signal, () => deadline - performance.now())) {
      size += chunk.length
      if (size > maxBytes) throw createInvalidResponseError(`The response body is over ${maxBytes} bytes.`)
      chunks.push(chunk)
    }
    return new Blob(chunks)
  }

  async readText(response: Response, signal?: AbortSignal, maxBytes?: number): Promise<string> {
    return new TextDecoder().decode(await (await this.readBlob(response, signal, maxBytes)).arrayBuffer())
  }

  /** Yields the body's chunks. `getTimeoutMs` is called for the timeout of each read. */
  async *readChunks(
    response: Response,
    signal: AbortSignal | undefined,
    getTimeoutMs: () => number = () => this.#options.timeoutMs,
  ): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    if (!response.body) return
    const reader = response.body.getReader()
    const cancel = (): void => void reader.cancel().catch(() => {})
    let hasTimedOut = false
    try {
      for (;;) {
        const timer = setTimeout(
          () => {
            hasTimedOut = true
            cancel()
          },
          Math.max(0, getTimeoutMs()),
        )
        const { done, value } = await reader.read().finally(() => clearTimeout(timer))
        if (done) break
        yield value
      }
    } catch (error) {
      signal?.throwIfAborted()
      throw createUnreachableError('The company', error)
    } finally {
      cancel()
    }
    if (hasTimedOut) throw new PoppyError('timeout', 'Reading the response body timed out.')
  }

  async readJson(response: Response, label: string, signal?: AbortSignal): Promise<JsonObject> {
    const text = await this.readText(response, signal)
    return rethrowAsInvalidResponse(() => parseJsonObject(text, label))
  }

  /** Parses a copy of a JSON body and leaves the response readable. The service's body may be invalid. */
  async peekJson(response: Response, signal?: AbortSignal): Promise<ParsedResponse> {
    const { status, headers } = response
    // Bot filters return statuses such as 999, which the Response constructor rejects.
    if (!response.body || !isJson(response) || status > 599) return { response, body: {} }
    const [parserBody, callerBody] = response.body.tee()
    const parsed = { response: new Response(callerBody, { status, headers }), body: {} }
    try {
      const text = await this.readText(new Response(parserBody), signal)
      const json = text ? rethrowAsInvalidResponse(() => parseStrictJson(text, 'The response body')) : undefined
      return { ...parsed, json, body: isJsonObject(json) ? json : {} }
    } catch (error) {
      if (hasCode(error, 'invalid_response')) return { ...parsed, parseError: error }
      discardBody(parsed.response)
      throw error
    }
  }
}

export interface ParsedResponse {
  response: Response
  /** The parsed JSON body, if it was read. */
  json?: unknown
  /** `json` if it is an object; otherwise an empty object. */
  body: JsonObject
  /** The error if a body with a JSON content type could not be parsed. */
  parseError?: PoppyError
  /** The request's access token, to redact from any error that quotes the response. */
  token?: Secret
}

function isJson(response: Response): boolean {
  return /^application\/([\w.-]+\+)?json\b/i.test(response.headers.get('content-type') ?? '')
}

export function getRedirectTarget(response: Response, from: URL): URL | undefined {
  const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get('location')
  return (location && URL.parse(location, from.href)) || undefined
}

/** Cancels an unread body, which releases the connection. */
export function discardBody(response: Response): void {
  response.body?.cancel().catch(() => {})
}

function createUnreachableError(target: string, error: unknown): PoppyError {
  const { cause, message } = error as Error & { cause?: { code?: string; message?: string } }
  const reason = cause?.code ?? cause?.message ?? message
  return new PoppyError('unreachable', `${target} could not be reached: ${reason}.`, { cause: error })
}

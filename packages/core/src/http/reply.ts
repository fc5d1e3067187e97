import type { ServerResponse } from 'node:http'
import type { Readable } from 'node:stream'

/** A handler's response, which the framework binding sends. Its `Set-Cookie` is appended to any existing cookies. */
export interface Reply {
  /** The HTTP status code. */
  status: number
  /** The response headers. */
  headers: Record<string, string | string[]>
  /** The response body. A stream is piped. */
  body?: string | Buffer | Readable
}

export function jsonReply(status: number, body: unknown, headers?: Reply['headers']): Reply {
  return {
    status,
    headers: { 'Content-Type': 'application/json', 'Cache-Control': 'no-store', ...headers },
    body: JSON.stringify(body),
  }
}

export function emptyReply(status: number, headers?: Reply['headers']): Reply {
  return { status, headers: { 'Cache-Control': 'no-store', ...headers } }
}

/** Creates a 303, so that a browser never repeats a POST at `location` (RFC 9700 §4.12). */
export function redirectReply(location: string, headers?: Reply['headers']): Reply {
  return emptyReply(303, { Location: location, ...headers })
}

/** For the bindings. Cookies are added to any that are set already, and other headers replace the site's. */
export function setHeaders(response: ServerResponse, headers: Reply['headers']): void {
  for (const [name, value] of Object.entries(headers)) {
    if (name === 'Set-Cookie') response.appendHeader(name, value)
    else response.setHeader(name, value)
  }
}

import { isUtf8 } from 'node:buffer'
import { type JsonObject, parseJsonObject, sanitizeLine } from '@poppy-kit/protocol'
import { CheckFailure } from './findings.ts'
import type { HttpClient, HttpRequest, HttpResponse } from './http-client.ts'

const MAX_REDIRECTS = 3
const BOT_FILTER = /captcha|just a moment|attention required|access denied|are you (a )?(ro)?bot|verify you are/i

export function isHtml({ headers, text }: HttpResponse): boolean {
  return /^\s*</.test(text) || (/html/i.test(headers.get('content-type') ?? '') && !/^\s*\{/.test(text))
}

/** Returns a sentence such as `POST https://rooms.example/token returned 400 invalid_grant ("…").` */
export function describeResponse(response: HttpResponse): string {
  const { method, url, status, error, body, redirect } = response
  const errorDescription =
    typeof body.error_description === 'string' && `("${sanitizeLine(body.error_description, 200)}")`
  const form = redirect ? `to ${redirect.origin}${redirect.pathname}` : isHtml(response) && 'with an HTML page'
  return `${[method, url.origin + url.pathname, 'returned', status, error, form, errorDescription].filter(Boolean).join(' ')}.`
}

/** Creates the failure for an unexpected response, with a specific fix if the response indicates the cause. */
export function createResponseFailure(response: HttpResponse, expected?: string): CheckFailure {
  return new CheckFailure(describeResponse(response) + (expected ? ` Expected ${expected}.` : ''), suggestFix(response))
}

/** Whether `response` is a CSRF check's rejection, which may be JSON with an `error` property or an error page. */
export function isCsrfRejection({ method, status, text }: HttpResponse): boolean {
  return (
    method !== 'GET' &&
    status >= 400 &&
    ![401, 404, 405].includes(status) &&
    /(csrf|xsrf|authenticity)\W?(token|secret)?\W*(missing|mismatch|invalid|fail)|(invalid|bad|missing)\W?(csrf|xsrf)/i.test(
      text,
    )
  )
}

function suggestFix(response: HttpResponse): string | undefined {
  const { url, status, headers, redirect, error, text } = response
  if (redirect && redirect.origin !== url.origin && redirect.pathname === url.pathname) {
    return `Agents follow no redirect from here. Publish URLs on ${redirect.origin} (with the kit, as createSite's origin), or stop redirecting this path.`
  }
  if (redirect)
    return 'Agents follow no redirect from here. Respond at this exact URL, before any login middleware or rewrite.'
  if (isCsrfRejection(response))
    return "The site's CSRF check runs first. Exempt this path. With the kit, mount agentAccess, or the middleware of this endpoint, before the CSRF check."
  if (headers.has('cf-mitigated') || (status >= 400 && !error && BOT_FILTER.test(text))) {
    return 'A bot filter intercepts the request. Agents are automated clients: exempt this path in the CDN or firewall.'
  }
  if (status === 200 && isHtml(response)) return 'A catch-all route handles the request. Mount the endpoint before it.'
  if (status === 403 && !error)
    return 'Exempt this path from any bot filter, login middleware or CSRF check. With the kit, mount it before them.'
  if (status >= 500) return "The server returned an error. Read its log and its proxy's log."
  return undefined
}

/** Asserts that `response` came from the endpoint itself: a success or a protocol error. */
export function assertReachable(response: HttpResponse, expectedError?: string): void {
  const { status, error, headers } = response
  const isProtocolError = status >= 400 && status < 500 && (error !== undefined || headers.has('www-authenticate'))
  const isMissing = (status === 404 || status === 405) && (expectedError === undefined || error !== expectedError)
  if (status < 300 ? isHtml(response) : !isProtocolError || isMissing || isCsrfRejection(response))
    throw createResponseFailure(response)
}

export function assertRejected(response: HttpResponse, statuses: readonly number[], error: string): void {
  if (statuses.includes(response.status) && response.error === error) return
  throw createResponseFailure(response, `${statuses.join(' or ')} ${error}`)
}

/** Sends a GET and follows up to `MAX_REDIRECTS` redirects, as strict agents do. `httpClient` validates each URL. */
export async function followRedirects(httpClient: HttpClient, request: HttpRequest): Promise<HttpResponse> {
  let response = await httpClient.send(request)
  for (let redirectCount = 0; response.redirect; redirectCount++) {
    if (redirectCount === MAX_REDIRECTS) {
      throw new CheckFailure(
        `${request.url} redirects more than ${MAX_REDIRECTS} times.`,
        'Redirect directly to the final URL.',
      )
    }
    response = await httpClient.send({ ...request, url: response.redirect.href })
  }
  return response
}

export function parseJsonResponse(response: HttpResponse): JsonObject {
  if (response.status !== 200 || isHtml(response)) throw createResponseFailure(response)
  return parseStrictJson(response.bytes, response.url.href)
}

/** Parses a strict JSON object. For a syntax error, the failure includes the parser's message with the position. */
export function parseStrictJson(bytes: Uint8Array, label: string): JsonObject {
  const fix = 'Write one JSON object in UTF-8, with no comments, trailing commas or duplicate property names.'
  if (!isUtf8(bytes)) throw new CheckFailure(`${label} is not UTF-8.`, fix)
  const text = new TextDecoder().decode(bytes)
  try {
    JSON.parse(text)
  } catch (error) {
    throw new CheckFailure(`${label} is not JSON: ${(error as Error).message}`, fix)
  }
  try {
    return parseJsonObject(text, label)
  } catch (error) {
    throw new CheckFailure((error as Error).message, fix)
  }
}

/** Returns the `Set-Cookie` lines, except those that delete a cookie. */
export function getSetCookies({ headers }: HttpResponse): string[] {
  return headers.getSetCookie().filter((line) => /^[^=;]+=[^;]/.test(line) && !/;\s*max-age=0/i.test(line))
}

/** Returns the `Cookie` header that a browser would send after `response`. */
export function getCookieHeader(response: HttpResponse): string | undefined {
  return (
    getSetCookies(response)
      .map((line) => line.split(';')[0])
      .join('; ') || undefined
  )
}

/** Describes cookies with their attributes. Values are credentials, so they are redacted. */
export function describeCookies(lines: string[]): string {
  return lines.length > 0
    ? `It set ${lines.map((line) => line.replace(/=[^;]*/, '=…')).join(' and ')}.`
    : 'It set no cookie.'
}

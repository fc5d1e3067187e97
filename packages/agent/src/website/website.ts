import { createNotOfferedError, hasCode, PoppyError, RefusalError } from '../errors.ts'
import { isOnWebsite } from '../http/addresses.ts'
import { toResponseError } from '../http/error-responses.ts'
import { type BufferedRequest, isWrite, toBufferedRequest } from '../http/requests.ts'
import { discardBody, getRedirectTarget } from '../http/transport.ts'
import { ApprovalRequiredError } from '../operations/operation.ts'
import { fetchPageOperation } from '../operations/page-operation.ts'
import type { SessionContext } from '../session-context.ts'
import type { CallOptions } from '../time.ts'
import { CLIENT_PROFILES } from '../versions.ts'
import { CookieJar } from './cookie-jar.ts'
import { type BrowserDriver, joinBrowser, resolveWebsiteUrl } from './join.ts'

/** A browser with cookies but no scripts, restricted to the company's website. */
export interface Website {
  /** Whether the browser joined the Session signed in. */
  readonly signedIn: boolean
  /**
   * Follows redirects within the website, and returns the last page whatever its status. Throws `RateLimitError` for a
   * 429, and `ApprovalRequiredError` for a 1.0 action that awaits approval.
   */
  fetch(url: string | URL, init?: Pick<RequestInit, 'method' | 'headers' | 'body' | 'signal'>): Promise<Response>
}

const MAX_REDIRECTS = 10

/** Follows redirects within the website. A redirect to another site is returned to the caller. */
async function followWebsiteRedirects(
  { company }: SessionContext,
  initialRequest: BufferedRequest,
  send: (request: BufferedRequest) => Promise<Response>,
): Promise<Response> {
  let request = initialRequest
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const response = await send(request)
    const url = getRedirectTarget(response, request.url)
    if (!url || !isOnWebsite(url, company)) return response
    const preservesMethod = response.status >= 307
    // A body or header can contain a credential, which must not be forwarded to another origin.
    const isCrossOrigin = url.origin !== request.url.origin
    if (preservesMethod && isCrossOrigin && request.body) return response
    discardBody(response)
    const { method, signal } = request
    request =
      preservesMethod && !isCrossOrigin
        ? { ...request, url }
        : { url, method: preservesMethod ? method : 'GET', signal }
  }
  throw new PoppyError('redirected', `${initialRequest.url} redirects more than ${MAX_REDIRECTS} times.`)
}

export async function browse(context: SessionContext, options: CallOptions): Promise<Website> {
  const { company, transport, retryAfterTracker } = context
  const { web } = company.document
  if (web && 'disabled' in web && web.disabled)
    throw createNotOfferedError(company, 'its website to browsers of agents')
  const jar = new CookieJar(transport.clock)

  async function send(request: BufferedRequest): Promise<Response> {
    const { url, method } = request
    retryAfterTracker.throwIfBlocked(method, url)
    const originHeader = isWrite(request) && { origin: url.origin }
    const headers = { accept: 'text/html, */*;q=0.8', ...originHeader, ...request.headers, ...jar.getHeaders(url) }
    const response = await transport.send({ ...request, headers })
    jar.storeCookies(url, response)
    if (response.status !== 429) return response
    const responseError = toResponseError({ response, body: {} }, transport.clock)
    retryAfterTracker.recordError(method, url, responseError)
    throw responseError
  }

  function requireJoinSuccess(response: Response): Response {
    if (response.status < 400) return response
    discardBody(response)
    const { status } = response
    throw new RefusalError(
      'join_refused',
      `The browser's join request returned status ${status}; expected a status below 400.`,
      { status },
    )
  }
  const driver: BrowserDriver = {
    async open(url, { signal }) {
      return transport.readText(requireJoinSuccess(await send({ url: new URL(url), method: 'GET', signal })), signal)
    },
    async submit(url, fields, { signal }) {
      const form = await toBufferedRequest(new URL(url), { method: 'POST', body: new URLSearchParams(fields), signal })
      discardBody(requireJoinSuccess(await send(form)))
    },
  }
  const joined = company.browserEndpoint ? await joinBrowser(context, driver, options) : undefined

  return {
    signedIn: joined?.signedIn ?? false,
    async fetch(target, init) {
      let request = await toBufferedRequest(resolveWebsiteUrl(context, target), init)
      const response = await followWebsiteRedirects(context, request, (nextRequest) => {
        request = nextRequest
        return send(nextRequest)
      })
      const header = response.status === 403 && response.headers.get('poppy-operation')
      if (!header || !joined || !CLIENT_PROFILES[company.version].hasWebsiteOperations) return response
      discardBody(response)
      // Does not follow redirects, because the next page's status does not describe the action.
      const resubmit = ({ signal }: CallOptions): Promise<Response> => send({ ...request, signal })
      throw new ApprovalRequiredError(await fetchPageOperation(context, { header, joined, resubmit }, request.signal))
    },
  }
}

/** Fetches a page without cookies. In 1.0, the request identifies the Session but is never signed in (1.0 §5.2). */
export async function fetchPage(
  context: SessionContext,
  target: string | URL,
  { signal }: CallOptions,
): Promise<Response> {
  const { company, httpClient, transport } = context
  async function send(request: BufferedRequest): Promise<Response> {
    if (request.url.origin !== company.origin) return transport.send(request)
    try {
      return (await httpClient.send({ ...request, audience: null })).response
    } catch (error) {
      if (!hasCode(error, 'invalid_session')) throw error
      return transport.send(request)
    }
  }
  return followWebsiteRedirects(context, { url: resolveWebsiteUrl(context, target), method: 'GET', signal }, send)
}

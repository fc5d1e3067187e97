import { once } from 'node:events'
import { request as httpRequest } from 'node:http'
import { decodeJwt, decodeProtectedHeader } from 'jose'
import { guardedFetch } from 'poppy-kit/agent/node'
import { hosts, listen } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { checkLoopbackSite } from './support.ts'

const readBody = async (stream) => Buffer.concat(await stream.toArray()).toString()
const decodeOptionalJwt = (jwt) =>
  /^ey.*\..*\./.test(jwt ?? '') ? { ...decodeJwt(jwt), header: decodeProtectedHeader(jwt) } : undefined

/**
 * A kit site behind a proxy that is its public origin. A fault is `(request, forward) => response`. The proxy forwards
 * the requests for which it returns `undefined`.
 */
export async function startProxiedSite(mount, { hostname, host = hosts[1], ...options } = {}) {
  let fault
  let requests = []
  const proxy = await listen(async (incoming, outgoing) => {
    const { method, headers } = incoming
    const text = await readBody(incoming)
    const url = new URL(incoming.url, `http://${headers.host}`)
    const form = Object.fromEntries(new URLSearchParams(text))
    const request = {
      method,
      url,
      path: url.pathname,
      headers,
      text,
      form,
      proof: decodeOptionalJwt(headers.dpop),
      session: decodeOptionalJwt(headers['poppy-session']),
      assertion: decodeOptionalJwt(form.assertion),
      client: decodeOptionalJwt(form.client_assertion),
    }
    requests.push(request)
    let forwarded
    async function send() {
      const [response] = await once(httpRequest(testSite.url + incoming.url, { method, headers }).end(text), 'response')
      const { 'content-length': _, 'transfer-encoding': __, ...endToEndHeaders } = response.headers
      return { status: response.statusCode, headers: endToEndHeaders, body: await readBody(response) }
    }
    const forward = () => (forwarded ??= send())
    const response = (await fault?.(request, forward, outgoing)) ?? (await forward())
    const isJson = typeof response.body === 'object'
    outgoing.writeHead(response.status, { ...(isJson && { 'content-type': 'application/json' }), ...response.headers })
    outgoing.end(isJson ? JSON.stringify(response.body) : response.body)
  }, hostname)
  const testSite = await startSite(host, mount, { origin: proxy.url, ...options })

  // Connects only to this proxy, whichever URL a fault injects into a document.
  const loopbackFetch = guardedFetch({ loopback: true })
  const { port } = new URL(proxy.url)
  const fetch = (url, init) => {
    const { hostname, port: requestedPort } = new URL(url)
    const isProxy = requestedPort === port && /^127\.0\.0\.1$|\.localhost$/.test(hostname)
    return isProxy ? loopbackFetch(url, init) : Promise.reject(new Error('no such server in this test'))
  }

  return {
    url: proxy.url,
    testSite,
    /** Returns the report with the fault injected, and the requests that the proxy received. */
    async check(injected?, checkOptions?) {
      fault = injected
      requests = []
      return { ...(await checkLoopbackSite(proxy.url, { fetch, ...checkOptions })), seen: requests }
    },
    close: () => Promise.all([proxy.close(), testSite.close()]),
  }
}

const matchRequest = (matcher, request) =>
  typeof matcher === 'function'
    ? matcher(request)
    : request.path.match(typeof matcher === 'string' ? `^${matcher}$` : matcher)

/** Replaces the response. `matcher` is a path, a path pattern or a request predicate. */
export const respondWith = (matcher, status, body?, headers?) => (request) =>
  matchRequest(matcher, request) ? { status, body, headers } : undefined

/** Mutates the JSON body of a 200 response. */
export const editJson = (matcher, change) => async (request, forward) => {
  const response = matchRequest(matcher, request) && (await forward())
  if (response?.status !== 200) return undefined
  const body = JSON.parse(response.body)
  change(body, request.url.origin)
  return { ...response, body }
}

/** Replaces a response header. `change` returns `undefined` to remove it. */
export const editHeader = (matcher, name, change) => async (request, forward) => {
  const response = matchRequest(matcher, request) && (await forward())
  if (!response?.headers?.[name]) return undefined
  const values = [response.headers[name]].flat().flatMap((value) => change(value) ?? [])
  return { ...response, headers: { ...response.headers, [name]: values } }
}

/** Simulates a missing validation: replaces the error response to a matching request with a success. */
export const acceptRejected =
  (matcher, status = 200, headers?) =>
  async (request, forward) =>
    matchRequest(matcher, request) && (await forward()).status >= 400 ? { status, headers, body: {} } : undefined

export const redirectTo = (matcher, to) => (request) =>
  matchRequest(matcher, request) ? { status: 308, headers: { location: to(request.url) } } : undefined

/** Returns a request predicate that is true when `getValue` repeats an earlier result. */
export function matchRepeated(getValue) {
  const seen = new Set()
  return (request) => {
    const value = getValue(request)
    return value !== undefined && seen.size === seen.add(value).size
  }
}

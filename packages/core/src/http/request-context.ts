import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import type { AuthContext, Caller } from '../auth/auth-context.ts'
import { LoginIsolation } from '../login/login-isolation.ts'
import type { CallOutcome, EventSubject, McpSubject } from '../site/events.ts'
import type { CounterSelector } from '../site/hooks.ts'
import { checkProxyTrust } from '../site/proxy-headers.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { Tally } from '../store/store.ts'
import type { HostAdapter } from './host-adapter.ts'
import { normalizePath } from './path-table.ts'
import type { RouteInfo } from './route-table.ts'

const LATEST_CONTEXT = Symbol('poppy-kit request context')

type ContextHolder<Host> = { [LATEST_CONTEXT]?: RequestContext<Host> }

/** One request to one site, independent of the framework, with the state that the kit's middleware shares. */
export class RequestContext<Host = unknown> {
  readonly site: SiteContext
  readonly adapter: HostAdapter<Host>
  /** Express's `req` or Koa's `ctx`: the argument of the adopter's hooks. */
  readonly frameworkRequest: Host
  readonly request: IncomingMessage
  readonly response: ServerResponse
  readonly headers: IncomingHttpHeaders
  /** The path as received: not decoded, and without the query. */
  readonly path: string
  /** The path as the kit's endpoints match it. */
  readonly normalizedPath: string
  readonly query: string

  /** The authenticated agent. Only the verifier writes it. */
  auth: AuthContext | undefined = undefined
  /** The approved operation, once the request has passed its approval guard. */
  operation: Caller['operation'] = undefined
  /** The format of an error response. */
  errorFormat: 'json' | 'html' = 'json'
  /** What is known about the caller before `auth` is set. It is for events, and grants nothing. */
  eventFields: EventSubject | undefined = undefined
  /** The MCP method and tool, for events. */
  mcp: McpSubject | undefined = undefined
  /** Whether the request's Session cookie was invalid, and the response deletes it. */
  isCookieCleared = false
  /** Whether `call.refused` was emitted for the request. */
  isRejected = false
  /** The outcome for `call.allowed`, if the status code does not show it. */
  outcome: CallOutcome | undefined = undefined
  /** The counters that the verifier incremented on behalf of the rate limiter. */
  rateLimitCounters: { selector: CounterSelector; tallies: Tally[] } | undefined = undefined

  /** The same request's context for another site in the application. */
  readonly #previous: RequestContext<Host> | undefined
  readonly #startedAt = performance.now()
  #route: RouteInfo | undefined
  #routeRevision = -1

  constructor(
    site: SiteContext,
    adapter: HostAdapter<Host>,
    frameworkRequest: Host,
    request: IncomingMessage,
    response: ServerResponse,
  ) {
    this.site = site
    this.adapter = adapter
    this.frameworkRequest = frameworkRequest
    this.request = request
    this.response = response
    this.headers = request.headers
    const target = toOriginForm(adapter.getOriginalUrl(frameworkRequest))
    const queryIndex = target.indexOf('?')
    this.path = queryIndex < 0 ? target : target.slice(0, queryIndex)
    this.query = queryIndex < 0 ? '' : target.slice(queryIndex + 1)
    this.normalizedPath = normalizePath(this.path)
    const holder = frameworkRequest as ContextHolder<Host>
    this.#previous = holder[LATEST_CONTEXT]
    holder[LATEST_CONTEXT] = this
  }

  /** Returns the context that earlier middleware created for `site`, or for any site if it is omitted. */
  static find<Host>(frameworkRequest: Host, site?: SiteContext): RequestContext<Host> | undefined {
    let ctx = (frameworkRequest as ContextHolder<Host>)[LATEST_CONTEXT]
    while (ctx && site && ctx.site !== site) ctx = ctx.#previous
    return ctx
  }

  get method(): string {
    return this.request.method ?? 'GET'
  }

  /** The time since the kit's first middleware received the request, rounded to 0.1 ms. */
  get durationMs(): number {
    return Math.round((performance.now() - this.#startedAt) * 10) / 10
  }

  get ip(): string {
    const ip = this.adapter.getIp(this.frameworkRequest) ?? ''
    checkProxyTrust(this, ip)
    return ip
  }

  /** Set if one of the kit's middleware serves the path. Most middleware reads it, so the lookup is cached. */
  get route(): RouteInfo | undefined {
    const { routes } = this.site
    if (this.#routeRevision !== routes.revision) {
      this.#route = routes.find(this.normalizedPath)
      this.#routeRevision = routes.revision
    }
    return this.#route
  }

  /** Shared by all the sites that handle the request, and created at first use. */
  get isolation(): LoginIsolation {
    return LoginIsolation.getOrCreate(this)
  }

  /** Sets the caller that the site's handlers read. */
  setCaller(caller: Caller): void {
    const { operation } = this
    this.adapter.setCaller(this.frameworkRequest, operation ? { ...caller, operation } : caller)
  }

  /** Returns a request header. Node joins repeated headers with commas. */
  getHeader(lowerCaseName: string): string | undefined {
    return this.headers[lowerCaseName] as string | undefined
  }
}

/**
 * Routers see past the scheme and host of an absolute-form target (RFC 9112 §3.2.2), and drop a fragment. They read
 * these two forms with `url.parse`, which also takes a backslash before the query for a slash.
 */
function toOriginForm(target: string): string {
  if (target.startsWith('/') && !target.includes('#')) return target
  return target.replace(/^[^?]*/, (path) => path.replaceAll('\\', '/')).replace(/^[a-z][\w+.-]*:\/\/[^/?#]*|#.*/gi, '')
}

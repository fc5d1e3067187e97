import { ConfigError, ProtocolError } from '@poppy-kit/protocol'
import type { Channel } from '../auth/auth-context.ts'
import type { SiteContext } from '../site/site-context.ts'
import { allowAnyOrigin, createPreflightReply, isPreflight } from './cors.ts'
import { type Awaitable, defineHandler, type Handler, type HandlerResult } from './handler.ts'
import { PathTable } from './path-table.ts'
import type { RequestContext } from './request-context.ts'

/** `pathSegments` holds the undecoded segments below the endpoint's path. */
export type EndpointHandler = (ctx: RequestContext, pathSegments: string[]) => Awaitable<HandlerResult>

/** One of the kit's HTTP endpoints. */
export interface Endpoint {
  /** As the application sees it: usually `site.urls.path(name)`. */
  path: string
  /**
   * An `api` endpoint responds with JSON, never sees the site's session and allows any origin. A `page` is for
   * browsers. A `browser-join` is the page at which an agent's browser joins a Session, and ignores any existing Session
   * cookie.
   */
  kind: 'api' | 'page' | 'browser-join'
  /** Whether it also handles the paths below its own. */
  subtree?: boolean
  /** The channel of the requests to it. */
  channel?: Channel
  /** Whether it is a step of a sign-in that may run in a popup, whose opener must stay connected to it. */
  keepsOpener?: boolean
  /** Also handles HEAD. */
  GET?: EndpointHandler
  /** Handles POST. `site.close` waits for it. */
  POST?: EndpointHandler
}

/** Creates a handler for the kit's own endpoints. All routers together cost any other request one route lookup. */
export function createRouter(site: SiteContext, endpoints: readonly Endpoint[]): Handler {
  const endpointTable = new PathTable<Endpoint>()
  for (const endpoint of endpoints) {
    const { path, kind, channel, subtree } = endpoint
    endpointTable.add(path, endpoint, subtree)
    site.routes.add(path, { channel, ignoresCookie: kind !== 'page' }, subtree)
  }

  const routeRequest = defineHandler(site, (ctx) => {
    const endpoint = endpointTable.find(ctx.normalizedPath)
    if (endpoint) return dispatchRequest(ctx, endpoint)
    const mountPath = ctx.adapter.getMountPath(ctx.frameworkRequest)
    const prefixedEndpoint = mountPath && endpointTable.find(ctx.normalizedPath.slice(mountPath.length))
    if (prefixedEndpoint) throw createMountPathError(prefixedEndpoint, mountPath)
    return undefined
  })
  function handleRequest(ctx: RequestContext): Awaitable<HandlerResult> {
    return ctx.route || ctx.adapter.getMountPath(ctx.frameworkRequest) ? routeRequest(ctx) : undefined
  }
  return Object.assign(handleRequest, { site })
}

function dispatchRequest(ctx: RequestContext, endpoint: Endpoint): Awaitable<HandlerResult> {
  const { site } = ctx
  site.registry.validate()
  ctx.errorFormat = endpoint.kind === 'api' ? 'json' : 'html'
  if (endpoint.kind === 'api') {
    ctx.isolation.tryDetachSession(ctx)
    allowAnyOrigin(ctx)
  }
  if (endpoint.keepsOpener) ctx.response.setHeader('Cross-Origin-Opener-Policy', 'unsafe-none')
  const method = ctx.method === 'HEAD' ? 'GET' : ctx.method
  const handler = method === 'GET' || method === 'POST' ? endpoint[method] : undefined
  if (!handler) {
    const allowed = [endpoint.GET && 'GET, HEAD', endpoint.POST && 'POST'].filter(Boolean).join(', ')
    if (endpoint.kind === 'api' && isPreflight(ctx)) return createPreflightReply(allowed)
    throw new ProtocolError(405, 'invalid_request', `This endpoint accepts ${allowed}; received ${ctx.method}.`, {
      headers: { Allow: allowed },
    })
  }
  const pathSegments = ctx.path.slice(endpoint.path.length).split('/').filter(Boolean)
  return method === 'POST' ? site.inFlightRequests.run(() => handler(ctx, pathSegments)) : handler(ctx, pathSegments)
}

function createMountPathError({ path }: Endpoint, mountPath: string): ConfigError {
  const quotedMountPath = JSON.stringify(mountPath)
  return new ConfigError(
    'mounted_under_path',
    `Agents will look for ${path}, but its middleware is mounted under ${quotedMountPath}. Mount it with app.use() at the root` +
      (path.startsWith('/.well-known/') ? '.' : `, or start createSite({ basePath }) with ${quotedMountPath}.`),
  )
}

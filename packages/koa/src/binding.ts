import { Readable } from 'node:stream'
import {
  type Caller,
  type Site as GenericSite,
  type GuardSummary,
  type Handler,
  type HandlerResult,
  type HostAdapter,
  type Reply,
  RequestContext,
  type SiteContext,
  setHeaders,
  toSiteContext,
} from '@poppy-kit/core'
import type { Context, Middleware as KoaMiddleware, Next } from 'koa'
import { disableSessionSave } from './disable-session-save.ts'
import { getRoutePatterns, listLayers } from './guarded-routes.ts'
import { makeGuardsCaseInsensitive, watchRouters } from './router-case.ts'

declare module 'koa' {
  interface DefaultState {
    /** The authenticated agent. It is `undefined` for a non-agent request, and before the kit's middleware has run. */
    poppy?: Caller
  }
}

/** A site whose hooks receive Koa's `ctx`. */
export type Site = GenericSite<Context>

/** Koa middleware for any application or router, whatever its state and context types. */
// biome-ignore lint/suspicious/noExplicitAny: anything narrower would not fit an application with types of its own.
export type Middleware = KoaMiddleware<any, any>

const adapter: HostAdapter<Context> = {
  getOriginalUrl: (ctx) => ctx.originalUrl,
  getIp: (ctx) => ctx.ip,
  // koa-mount sets `mountPath`, and does not clear it when it restores `ctx.path` for later middleware.
  getMountPath: (ctx) =>
    ctx.mountPath && ctx.path !== RequestContext.find(ctx)?.path ? ctx.mountPath.replace(/\/$/, '') : '',
  // Set by @koa/router.
  isInRoute: (ctx) => ctx._matchedRoute !== undefined,
  getRoutePatterns,
  listLayers: (ctx) => listLayers(ctx.app),
  getBodyOwner: (ctx) => ctx.request,
  getParsedBody: (ctx) => (ctx.request as { body?: unknown }).body,
  setParsedBody: (ctx, body) => Object.assign(ctx.request, { body }),
  setCaller(ctx, caller) {
    if (!ctx.state.poppy) watchRouters(ctx)
    ctx.state.poppy = caller
  },
  disableSessionSave,
}

/**
 * Converts a handler to Koa middleware. The response is assigned to `ctx.body`, so that outer middleware can read it.
 */
export function toKoa(handler: Handler): Middleware & { guard?: GuardSummary } {
  let preparedApp: unknown
  const poppy: Middleware = (ctx, next) => {
    if (ctx.app !== preparedApp) {
      preparedApp = ctx.app
      makeGuardsCaseInsensitive(ctx.app)
    }
    const requestContext =
      RequestContext.find(ctx, handler.site) ?? new RequestContext(handler.site, adapter, ctx, ctx.req, ctx.res)
    const handlerResult = handler(requestContext)
    return handlerResult instanceof Promise
      ? handlerResult.then((resolved) => applyResult(resolved, ctx, next))
      : applyResult(handlerResult, ctx, next)
  }
  return Object.assign(poppy, { guard: handler.guard, site: handler.site })
}

/** Converts a handler factory to a Koa middleware factory. */
export function bindFactory<Options extends unknown[]>(
  createHandler: (site: SiteContext<Context>, ...options: Options) => Handler,
): (site: Site, ...options: Options) => Middleware {
  return (site, ...options) => toKoa(createHandler(toSiteContext(site), ...options))
}

function applyResult(handlerResult: HandlerResult, ctx: Context, next: Next): unknown {
  if (!handlerResult) return next()
  return 'delegate' in handlerResult ? (handlerResult.delegate as Middleware)(ctx, next) : sendReply(ctx, handlerResult)
}

function sendReply(ctx: Context, { status, headers, body }: Reply): void {
  // Koa 3 would send an absent body as `null`, if earlier middleware made JSON the default type.
  ctx.remove('Content-Type')
  // Koa makes an absent body a 204, or fills it with the status text, so the body is set first and the status after.
  ctx.body = body ?? null
  ctx.status = status
  setHeaders(ctx.res, headers)
  if (!(body instanceof Readable)) return
  // Koa 2 does not end the response after a stream error.
  body.on('error', () => ctx.res.destroy())
  // Koa 3 logs every client disconnect as an error, but that is how event streams normally end.
  const reportError = ctx.onerror.bind(ctx)
  ctx.onerror = (error: NodeJS.ErrnoException) => {
    if (error?.code !== 'ERR_STREAM_PREMATURE_CLOSE') reportError(error)
  }
}

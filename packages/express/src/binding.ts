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
import type { Application, NextFunction, Request, RequestHandler, Response } from 'express'
import { disableSessionSave } from './disable-session-save.ts'
import { getRoutePatterns, listLayers } from './guarded-routes.ts'

declare global {
  namespace Express {
    interface Request {
      /**
       * The authenticated agent. It is `undefined` for a non-agent request, and before the kit's middleware has run.
       */
      poppy?: Caller
    }
  }
}

/** A site whose hooks receive Express's `req`. */
export type Site = GenericSite<Request>

/** Express middleware for any route. It does not affect the inferred parameter types of the route's handler. */
// biome-ignore lint/suspicious/noExplicitAny: a narrower type would be inferred for the route's other handlers.
export type Middleware = RequestHandler<any, any, any, any, any>

const adapter: HostAdapter<Request> = {
  getOriginalUrl: (req) => req.originalUrl,
  getIp: (req) => req.ip,
  getMountPath: (req) => req.baseUrl,
  isInRoute: (req) => req.route !== undefined,
  getRoutePatterns,
  listLayers(req) {
    let app: Application & { parent?: Application } = req.app
    while (app.parent) app = app.parent
    return listLayers(app)
  },
  getBodyOwner: (req) => req,
  getParsedBody: (req) => req.body,
  // `_body` tells Express 4's body parsers that the stream has been consumed.
  setParsedBody: (req, body) => Object.assign(req, { body, _body: true }),
  setCaller(req, caller) {
    req.poppy = caller
  },
  disableSessionSave,
}

/**
 * Converts a handler to Express middleware. `next` runs outside the handler, so the kit never catches the application's
 * errors.
 */
export function toExpress(handler: Handler): Middleware & { guard?: GuardSummary } {
  const poppy: Middleware = (req, res, next) => {
    const handlerResult = handler(
      RequestContext.find(req, handler.site) ?? new RequestContext(handler.site, adapter, req, req, res),
    )
    if (handlerResult instanceof Promise)
      handlerResult.then((resolved) => applyResult(resolved, req, res, next)).catch(createRejectionHandler(next))
    else applyResult(handlerResult, req, res, next)
  }
  return Object.assign(poppy, { guard: handler.guard, site: handler.site })
}

/** Converts a handler factory to an Express middleware factory. */
export function bindFactory<Options extends unknown[]>(
  createHandler: (site: SiteContext<Request>, ...options: Options) => Handler,
): (site: Site, ...options: Options) => Middleware {
  return (site, ...options) => toExpress(createHandler(toSiteContext(site), ...options))
}

function applyResult(handlerResult: HandlerResult, req: Request, res: Response, next: NextFunction): void {
  if (!handlerResult) next()
  else if (!('delegate' in handlerResult)) sendReply(res, handlerResult)
  else {
    const result: unknown = (handlerResult.delegate as Middleware)(req, res, next)
    if (result instanceof Promise) result.catch(createRejectionHandler(next))
  }
}

/**
 * Express 4 ignores rejected promises. A falsy reason becomes an Error, because `next(undefined)` would run the route.
 */
function createRejectionHandler(next: NextFunction): (error: unknown) => void {
  return (error) => next(error || new Error('Rejected promise'))
}

function sendReply(res: Response, { status, headers, body }: Reply): void {
  res.statusCode = status
  setHeaders(res, headers)
  if (!(body instanceof Readable)) {
    res.end(body)
    return
  }
  res.flushHeaders()
  res.on('close', () => body.destroy())
  body.on('error', () => res.destroy()).pipe(res)
}

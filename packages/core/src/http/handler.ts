import { ConfigError, invalidRequest, ProtocolError, ValidationError } from '@poppy-kit/protocol'
import { renderErrorPage } from '../pages/error-page.ts'
import { toEventSubject } from '../site/events.ts'
import type { SiteContext } from '../site/site-context.ts'
import { clearParsedBody } from './body.ts'
import { jsonReply, type Reply } from './reply.ts'
import type { RequestContext } from './request-context.ts'

export type Awaitable<T> = T | Promise<T>

/** Passes the request to one of the site's own middleware. */
export interface Delegation {
  /** An Express or Koa middleware. */
  delegate: unknown
}

/** A response to send, a middleware to delegate to, or `undefined` to continue with the next middleware. */
export type HandlerResult = Reply | Delegation | undefined

/** What an agent can do at one route. */
export interface GuardedRoute {
  /** The HTTP method. `ALL` means every method that has no entry of its own. */
  method: string
  /**
   * The route's path. A path that ends in `/*` is a guard mounted with `use()`, which covers all later routes under it.
   */
  path: string
  /**
   * `scoped`: the agent acts as the account if it has all of `scopes`, and is rejected otherwise. `optional`: without
   * them it continues anonymously. `refused`: every agent is rejected. `unlisted`: a mounted application or MCP server,
   * which has its own rules.
   */
  access: 'scoped' | 'optional' | 'refused' | 'unlisted'
  /** The required scopes. */
  scopes: string[]
}

/** A guard's access rule, for the list of guarded routes. */
export type GuardSummary =
  | { kind: 'scope'; scopes: Readonly<Record<string, readonly string[]>>; optional: boolean }
  | { kind: 'people-only' }
  | { kind: 'listed'; routes: readonly GuardedRoute[] }

/** Framework-independent middleware. It returns synchronously for a request that it does not handle. */
export interface Handler {
  /** The site for which the binding creates the request context. */
  readonly site: SiteContext
  (ctx: RequestContext): Awaitable<HandlerResult>
  /** Set if the handler is a guard. */
  guard?: GuardSummary
}

/**
 * Creates a handler that turns a `ProtocolError` into a response and a `call.refused` event. Any other error goes to
 * the site's error handler.
 */
export function defineHandler(site: SiteContext, run: (ctx: RequestContext) => Awaitable<HandlerResult>): Handler {
  function handleRequest(ctx: RequestContext): Awaitable<HandlerResult> {
    try {
      const result = run(ctx)
      return result instanceof Promise ? result.catch((error) => createErrorReply(ctx, error)) : result
    } catch (error) {
      return createErrorReply(ctx, error)
    }
  }
  return Object.assign(handleRequest, { site })
}

async function createErrorReply(ctx: RequestContext, thrown: unknown): Promise<Reply> {
  const { site } = ctx
  // The verifier or rate limiter may reject a request before its endpoint has cleared the body.
  if (ctx.route) clearParsedBody(ctx)
  const error = thrown instanceof ValidationError ? invalidRequest(thrown.message) : thrown
  // The application's error handler may log nothing.
  if (error instanceof ConfigError) site.warn(error.code, error.message)
  if (!(error instanceof ProtocolError)) throw error
  reportRejection(ctx, error)
  return ctx.errorFormat === 'html'
    ? renderErrorPage(ctx, error)
    : jsonReply(error.status, error.toJSON(), error.headers)
}

/** Emits `call.refused` for `error`, unless it is an approval prompt, which is a normal step of an operation. */
export function reportRejection(ctx: RequestContext, error: ProtocolError): void {
  if (error.code === 'approval_required') {
    ctx.outcome = 'approval_required'
    return
  }
  ctx.isRejected = true
  ctx.site.events.emit('call.refused', {
    ...(ctx.auth ? toEventSubject(ctx.auth.caller) : ctx.eventFields),
    ...ctx.mcp,
    method: ctx.method,
    path: ctx.path,
    status: error.status,
    durationMs: ctx.durationMs,
    error: error.code,
    description: String(error.toJSON().error_description),
  })
}

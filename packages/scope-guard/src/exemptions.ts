import {
  type Awaitable,
  defineHandler,
  functionSchema,
  type Handler,
  type MiddlewareName,
  parseOptions,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import { withAuth } from '@poppy-kit/verifier'

/**
 * Skips the site's CSRF check for agents authenticated by header, which a cross-site request cannot set. An agent's
 * browser is authenticated by cookie, so it is still checked. It also skips the kit's endpoints, which have their own
 * check, so it may be mounted before them.
 *
 * @example
 * app.use(csrfExempt(site, csrfProtection))
 */
export function csrfExempt(site: SiteContext, middleware: unknown): Handler {
  return createExemption('csrfExempt', site, middleware, (ctx) => {
    // An MCP server's path is served by the site's own handler.
    if (ctx.route && !ctx.route.resource) return skipCsrfCheck(ctx)
    return withAuth(ctx, (auth) => auth?.via === 'header' && skipCsrfCheck(ctx))
  })
}

/** CSRF middleware also defines `req.csrfToken()`, which later middleware calls to render forms. */
function skipCsrfCheck({ frameworkRequest }: RequestContext): true {
  const request = frameworkRequest as { csrfToken?: () => string }
  request.csrfToken ??= () => ''
  return true
}

/**
 * Skips the site's per-address rate limiter for vetted agents, whose users share a few addresses. It still applies to
 * other agents: any client can become a verified agent, and the limiter may protect the login form.
 *
 * @example
 * app.use(unlessVetted(site, addressLimiter))
 */
export function unlessVetted(site: SiteContext, middleware: unknown): Handler {
  return createExemption('unlessVetted', site, middleware, (ctx) =>
    withAuth(ctx, (auth) => auth?.agentStatus.vetted === true),
  )
}

function createExemption(
  name: MiddlewareName,
  site: SiteContext,
  middleware: unknown,
  checkExemption: (ctx: RequestContext) => Awaitable<boolean>,
): Handler {
  const delegation = { delegate: parseOptions(name, functionSchema(), middleware) }
  site.registry.register(name, { state: 'ephemeral' })
  const selectResult = (isExempt: boolean) => (isExempt ? undefined : delegation)
  return defineHandler(site, (ctx) => {
    const isExempt = checkExemption(ctx)
    return isExempt instanceof Promise ? isExempt.then(selectResult) : selectResult(isExempt)
  })
}

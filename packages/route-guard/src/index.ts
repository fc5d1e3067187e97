import {
  type ApprovalGuard,
  type AuthContext,
  type Awaitable,
  checkMethodOverrides,
  defineHandler,
  type Handler,
  type HandlerResult,
  parseOptions,
  type RequestContext,
  RouteTrie,
  type SiteContext,
  trimTrailingSlash,
} from '@poppy-kit/core'
import { ConfigError, invalidRequest, isJsonObject } from '@poppy-kit/protocol'
import { withAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import { authorizeAgent } from './authorize.ts'
import { closeUnlistedSiblings } from './siblings.ts'
import { parseRouteTable, type Routes, type TableRoute } from './table.ts'

export {
  type BodySchema,
  type ParameterConstraint,
  parseRouteTable,
  type RouteOptions,
  type RouteRule,
  type Routes,
  type TableRoute,
} from './table.ts'

/** The options of `routeGuard`. */
export interface RouteGuardOptions {
  /** The routes that agents may reach, with full paths. On any other route an agent is anonymous. */
  routes: Routes
}

export const routesSchema: z.ZodType<Routes> = z.custom<Routes>(
  (routes) => isJsonObject(routes) && !(routes instanceof Map),
  "expected an object such as { 'GET /bookings': 'poppy:read' }",
)

/**
 * Lets agents act as their user's account on the listed routes, and on no others. Non-agent requests pass unchanged.
 *
 * @example
 * app.use(routeGuard(site, { routes: { 'GET /bookings': 'poppy:read', 'DELETE /bookings/:id': 'poppy:write' } }))
 */
export function routeGuard(site: SiteContext, options: RouteGuardOptions): Handler {
  const { routes } = parseOptions('routeGuard', z.strictObject({ routes: routesSchema }), options)
  return createRouteGuard(site, parseRouteTable(site, 'routeGuard', routes))
}

/** Creates the guard of a validated table. */
export function createRouteGuard(site: SiteContext, table: readonly TableRoute[]): Handler {
  const trie = new RouteTrie<TableRoute>()
  for (const route of table) trie.add(route.method, route.template, route.constraints, route, route.hasWildcard)
  site.registry.register('routeGuard', { state: 'ephemeral' })
  const approvalGuards = createApprovalGuards(site, table)
  let isRouterRead = false

  function authorizeRequest(ctx: RequestContext, auth: AuthContext): Awaitable<HandlerResult> {
    if (!isRouterRead) {
      isRouterRead = true
      closeUnlistedSiblings(ctx, trie)
    }
    // The kit's own endpoints have their own rules.
    const matches = ctx.route ? [] : trie.find(ctx.method, trimTrailingSlash(ctx.path))
    if (approvalGuards.size > 0 && !ctx.route) forbidOverrideToApproval(ctx)
    return matches.length > 0 ? authorizeAgent(ctx, auth, matches, approvalGuards) : undefined
  }

  /** A later method override must not turn a request into one that needs approval. */
  function forbidOverrideToApproval(ctx: RequestContext): void {
    const { method, path } = ctx
    checkMethodOverrides(ctx, (other) => {
      if (other !== method && trie.find(other, trimTrailingSlash(path)).some(({ value }) => value.approval))
        throw invalidRequest(`${other} requires approval at this path. Send it without a method override.`)
    })
  }

  const handler = defineHandler(site, (ctx) => withAuth(ctx, (auth) => auth && authorizeRequest(ctx, auth)))
  handler.guard = {
    kind: 'listed',
    routes: table.flatMap(({ method, path, access, scopes }) =>
      access === 'anonymous' ? [] : { method, path, access, scopes },
    ),
  }
  site.routes.guards.add(handler.guard)
  return handler
}

/** `operations` may be mounted after the table. The verifier runs validators before it accepts any agent request. */
function createApprovalGuards(site: SiteContext, table: readonly TableRoute[]): Map<TableRoute, ApprovalGuard> {
  const guards = new Map<TableRoute, ApprovalGuard>()
  function createMissingGuards(): void {
    for (const route of table) {
      if (!route.approval || guards.has(route)) continue
      const { name, scopes } = route
      if (!site.hooks.createApprovalGuard) {
        throw new ConfigError(
          'missing_step',
          `The route "${name}" has approval, which needs operations(). Add app.use(operations(site)).`,
        )
      }
      guards.set(route, site.hooks.createApprovalGuard(route.approval, { name, scopes }))
    }
  }
  if (site.hooks.createApprovalGuard) createMissingGuards()
  else site.registry.addValidator(createMissingGuards)
  return guards
}

import { METHODS } from 'node:http'
import {
  type AuthContext,
  assumeAccount,
  authorize,
  checkMethodOverrides,
  continueAnonymously,
  createSensitiveRouteError,
  defineHandler,
  findSensitiveSegments,
  functionSchema,
  getCurrentAccount,
  type Handler,
  type HandlerResult,
  isAuthorized,
  namedRouteRequests,
  parseOptions,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, ProtocolError } from '@poppy-kit/protocol'
import { handleNonAgentRequest, withAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import { isUnnamedSensitiveRoute } from './sensitive-routes.ts'

type Scopes = string | readonly string[]

/** A scope, an array of scopes that are all required, or either of those per HTTP method. HEAD defaults to GET's. */
export type ScopeRule = Scopes | Readonly<Record<string, Scopes>>

/** The options of `requireScope`. */
export interface GuardOptions<Middleware = unknown> {
  /** The site's own login check, for non-agent requests. Without one here or in `createSite`, they get 401. */
  otherwise?: Middleware
  /** For a page that also works logged out. No request is rejected, and an agent without the scope is anonymous. */
  optional?: boolean
}

const optionsSchema = z.strictObject({ otherwise: functionSchema().optional(), optional: z.boolean().default(false) })

const ANY_METHOD = '*'
const SENSITIVE_ROUTE_FIX =
  'list it in a route table, or put requireScope() on the route itself, above any broader guard'

/**
 * Runs the route as the user's account if the user granted the agent the scope. Agents have no other access to an
 * account on the site's own routes.
 *
 * @example
 * app.get('/bookings', requireScope(site, 'poppy:read', { otherwise: ensureLoggedIn }), listBookings)
 */
export function requireScope(site: SiteContext, rule: ScopeRule, options: GuardOptions = {}): Handler {
  const { optional, ...parsedOptions } = parseOptions('requireScope', optionsSchema, options)
  const scopesByMethod = parseRule(site, rule)
  // The site-wide `otherwise` requires a login, so it does not apply to an optional guard.
  const otherwise = parsedOptions.otherwise ?? (optional ? undefined : site.otherwise)
  const nonAgentPolicy = { otherwise, requiresAccount: !optional }
  site.registry.register('requireScope', { state: 'ephemeral' })

  function getRequiredScopes(method: string): string[] | undefined {
    return (
      scopesByMethod.get(ANY_METHOD) ??
      scopesByMethod.get(method) ??
      (method === 'HEAD' ? scopesByMethod.get('GET') : undefined)
    )
  }

  function authorizeMethod(auth: AuthContext, method: string): void {
    const scopes = getRequiredScopes(method)
    if (!scopes)
      throw new ProtocolError(
        403,
        'access_denied',
        `This route has no scope for the method ${method}, so agents cannot call it.`,
      )
    authorize(auth, scopes)
  }

  async function authorizeAgent(ctx: RequestContext, auth: AuthContext): Promise<HandlerResult> {
    // Scopes do not apply to a login that the browser had before it joined (1.0 §6).
    if (auth.keepsOwnLogin && (optional || (await hasOwnLogin(ctx)))) return handleNonAgentRequest(ctx, nonAgentPolicy)
    const { method } = ctx
    const scopes = getRequiredScopes(method)
    const isClosed = isClosedRoute(ctx, method)
    if (optional && (isClosed || !(scopes && isAuthorized(auth, scopes)))) {
      await continueAnonymously(ctx, auth)
      return undefined
    }
    if (isClosed) throw createSensitiveRouteError(SENSITIVE_ROUTE_FIX)
    authorizeMethod(auth, method)
    const isWriteClosed = isClosedRoute(ctx, 'POST')
    if (isWriteClosed || !scopesByMethod.has(ANY_METHOD)) {
      checkMethodOverrides(ctx, (other) => {
        if (isWriteClosed && other !== method) throw createSensitiveRouteError(SENSITIVE_ROUTE_FIX)
        authorizeMethod(auth, other)
      })
    }
    if (!isWriteClosed && findSensitiveSegments(method, ctx.path).length > 0) namedRouteRequests.add(ctx)
    await assumeAccount(ctx, auth)
    return undefined
  }

  function isClosedRoute(ctx: RequestContext, method: string): boolean {
    const getPatterns = (): unknown[] => ctx.adapter.getRoutePatterns(ctx.frameworkRequest, handler.guard)
    return !namedRouteRequests.has(ctx) && isUnnamedSensitiveRoute(method, ctx.path, getPatterns)
  }

  /** Without `currentAccount` the login state is unknown, so `otherwise` decides. */
  async function hasOwnLogin(ctx: RequestContext): Promise<boolean> {
    return site.login.currentAccount ? (await getCurrentAccount(ctx)) !== undefined : Boolean(otherwise)
  }

  const handler: Handler = defineHandler(site, (ctx) =>
    withAuth(ctx, (auth) => (auth ? authorizeAgent(ctx, auth) : handleNonAgentRequest(ctx, nonAgentPolicy))),
  )
  handler.guard = { kind: 'scope', scopes: Object.fromEntries(scopesByMethod), optional }
  site.routes.guards.add(handler.guard)
  return handler
}

function parseRule(site: SiteContext, rule: ScopeRule): Map<string, string[]> {
  const entries: [string, Scopes][] =
    typeof rule === 'string' || Array.isArray(rule) ? [[ANY_METHOD, rule]] : Object.entries(rule ?? {})
  const scopesByMethod = new Map(
    entries.map(([method, scopes]) => [method.toUpperCase(), site.scopes.require(scopes ?? [])]),
  )
  const isMethod = (method: string): boolean =>
    METHODS.includes(method) || (method === ANY_METHOD && scopesByMethod.size === 1)
  if (
    scopesByMethod.size === 0 ||
    [...scopesByMethod].some(([method, scopes]) => !isMethod(method) || scopes.length === 0)
  ) {
    throw new ConfigError(
      'invalid_scope_rule',
      "requireScope() takes a scope, an array of scopes, or scopes by method: { GET: 'poppy:read', POST: 'poppy:write' }.",
    )
  }
  return scopesByMethod
}

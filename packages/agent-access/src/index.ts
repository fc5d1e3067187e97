import { type BrowserSessionOptions, browserSession } from '@poppy-kit/browser-session'
import {
  type Awaitable,
  type Handler,
  type HandlerResult,
  parseOptions,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import { type DiscoveryOptions, discovery } from '@poppy-kit/discovery'
import { publishRouteTable } from '@poppy-kit/openapi'
import { type OperationsOptions, operations } from '@poppy-kit/operations'
import { ConfigError, isJsonObject, RESOURCE_METADATA_PATH } from '@poppy-kit/protocol'
import { type RateLimitOptions, rateLimit } from '@poppy-kit/rate-limit'
import { createRouteGuard, parseRouteTable, type RouteGuardOptions, routesSchema } from '@poppy-kit/route-guard'
import { type SignInOptions, signIn } from '@poppy-kit/sign-in'
import { type TokenEndpointOptions, tokenEndpoint } from '@poppy-kit/token-endpoint'
import { verifier } from '@poppy-kit/verifier'
import { z } from 'zod'

/** The options of `agentAccess`. Each part takes its options under its own name, or `false` to omit it. */
export interface AgentAccessOptions<Host = unknown> extends RouteGuardOptions {
  /** The site's login page. It is short for `signIn: { loginUrl }`. */
  loginUrl?: SignInOptions<Host>['loginUrl']
  /** The options of `discovery`. */
  discovery?: DiscoveryOptions | false
  /** The options of `tokenEndpoint`. */
  tokenEndpoint?: TokenEndpointOptions | false
  /** `verifier` has no options. The route table authenticates agents even without it. */
  verifier?: false
  /** The options of `rateLimit`. */
  rateLimit?: RateLimitOptions | false
  /** The options of `signIn`. */
  signIn?: SignInOptions<Host> | false
  /** The options of `operations`, which is mounted only if they are given or a route has `approval`. */
  operations?: OperationsOptions | false
  /** The options of `browserSession`, which is mounted only if they are given. */
  browserSession?: BrowserSessionOptions | false
  /** Whether to publish the table as an OpenAPI document. Defaults to true unless the site lists one of its own. */
  publishRoutes?: boolean
}

// Each part validates its own options.
const partSchema = z.custom((value) => value === false || isJsonObject(value), 'expected options, or false').optional()

const optionsSchema = z.strictObject({
  routes: routesSchema,
  loginUrl: z.unknown().optional(),
  discovery: partSchema,
  tokenEndpoint: partSchema,
  verifier: z.literal(false).optional(),
  rateLimit: partSchema,
  signIn: partSchema,
  operations: partSchema,
  browserSession: partSchema,
  publishRoutes: z.boolean().optional(),
})

/**
 * Mounts `discovery`, `tokenEndpoint`, `verifier`, `rateLimit`, `signIn` and `routeGuard` as one middleware, with
 * `operations` if a route has `approval`. Mount it after the site's session and login middleware, and before its CSRF check and routes.
 *
 * @example
 * app.use(agentAccess(site, { loginUrl: '/login', routes: { 'GET /bookings': 'poppy:read' } }))
 */
export function agentAccess<Host>(site: SiteContext, options: AgentAccessOptions<Host>): Handler {
  parseOptions('agentAccess', optionsSchema, options)
  const table = parseRouteTable(site, 'agentAccess', options.routes)
  const signInOptions = getSignInOptions(options)
  const hasOwnDocument =
    options.discovery !== false && options.discovery?.apis?.some?.(({ type }) => type === 'openapi')
  // Some 1.0 agents cannot read a draft 0.1 document that lists the extension, so it is listed only if it is used.
  const operationsOptions = options.operations ?? (table.some(({ approval }) => approval) && {})
  const parts = [
    options.discovery !== false && discovery(site, options.discovery),
    options.tokenEndpoint !== false && tokenEndpoint(site, options.tokenEndpoint),
    options.verifier !== false && verifier(site),
    options.rateLimit !== false && rateLimit(site, options.rateLimit),
    signInOptions && signIn(site, signInOptions),
    options.browserSession && browserSession(site, options.browserSession),
    operationsOptions && operations(site, operationsOptions),
    (options.publishRoutes ?? !hasOwnDocument) && publishRouteTable(site, table),
  ].filter((part) => typeof part === 'function')
  const guard = createRouteGuard(site, table)
  parts.push(guard)

  function runParts(ctx: RequestContext, startIndex: number): Awaitable<HandlerResult> {
    for (let index = startIndex; index < parts.length; index++) {
      const result = (parts[index] as Handler)(ctx)
      if (result instanceof Promise) return result.then((resolved) => resolved ?? runParts(ctx, index + 1))
      if (result) return result
    }
    return undefined
  }

  const handleRequest = (ctx: RequestContext): Awaitable<HandlerResult> =>
    isRelevant(ctx) ? runParts(ctx, 0) : undefined
  return Object.assign(handleRequest, { site, guard: guard.guard })
}

/** Whether any part may act on the request. The names of all the kit's cookies contain `poppy_`. */
function isRelevant(ctx: RequestContext): boolean {
  const { headers } = ctx
  return (
    headers.authorization !== undefined ||
    headers['poppy-session'] !== undefined ||
    headers.cookie?.includes('poppy_') ||
    ctx.auth !== undefined ||
    ctx.route !== undefined ||
    // Discovery replaces a catch-all page at a service's metadata URL with 404.
    ctx.normalizedPath.startsWith(RESOURCE_METADATA_PATH) ||
    // A request that a 0.1 confirmation dispatched has no credential header.
    ctx.site.hooks.dispatchedAuth?.has(ctx.request) ||
    ctx.adapter.getMountPath(ctx.frameworkRequest) !== ''
  )
}

function getSignInOptions<Host>({
  loginUrl,
  signIn: options = {},
}: AgentAccessOptions<Host>): SignInOptions<Host> | false {
  if (loginUrl === undefined) return options
  if (options && options.loginUrl === undefined) return { ...options, loginUrl }
  throw new ConfigError(
    'invalid_option',
    `agentAccess: loginUrl is set, and so is ${options ? 'signIn.loginUrl' : 'signIn: false'}. Remove one of them.`,
  )
}

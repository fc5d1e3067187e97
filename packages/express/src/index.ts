import * as adminConsolePackage from '@poppy-kit/admin-console'
import * as agentAccessPackage from '@poppy-kit/agent-access'
import * as browserSessionPackage from '@poppy-kit/browser-session'
import * as conversationsPackage from '@poppy-kit/conversations'
import * as core from '@poppy-kit/core'
import * as discoveryPackage from '@poppy-kit/discovery'
import * as mcpPackage from '@poppy-kit/mcp'
import * as openapiPackage from '@poppy-kit/openapi'
import * as operationsPackage from '@poppy-kit/operations'
import * as operatorSignaturesPackage from '@poppy-kit/operator-signatures'
import * as rateLimitPackage from '@poppy-kit/rate-limit'
import * as routeGuardPackage from '@poppy-kit/route-guard'
import * as scopeGuardPackage from '@poppy-kit/scope-guard'
import * as signInPackage from '@poppy-kit/sign-in'
import * as tasksPackage from '@poppy-kit/tasks'
import * as tokenEndpointPackage from '@poppy-kit/token-endpoint'
import * as verifierPackage from '@poppy-kit/verifier'
import type { Request } from 'express'
import { bindFactory, type Middleware, type Site, toExpress } from './binding.ts'

export * from '@poppy-kit/public-api'
export { type Middleware, type Site, toExpress } from './binding.ts'
export { guardedRoutes } from './guarded-routes.ts'
export { type OpenidConnectLoginOptions, openidConnectLogin } from './openid-connect-preset.ts'
export { passportLogin, sessionLogin } from './presets.ts'
export { authjsLogin, betterAuthLogin, jwtLogin } from './token-presets.ts'

/** Creates the site. Every middleware factory takes the result as its first argument. */
export function createSite(options: core.SiteOptions<Request, Middleware>): Site {
  return new core.SiteContext(options)
}

/** Mounts discovery, the OAuth server, verification, rate limits, sign-in, approvals and the route table at once. */
export const agentAccess: (site: Site, options: agentAccessPackage.AgentAccessOptions<Request>) => Middleware =
  bindFactory(agentAccessPackage.agentAccess<Request>)

/** Lets agents act as their user's account on the listed routes, and on no others. */
export const routeGuard: (site: Site, options: routeGuardPackage.RouteGuardOptions) => Middleware = bindFactory(
  routeGuardPackage.routeGuard,
)

/** Publishes `/.well-known/poppy.json`, which describes the mounted middleware. */
export const discovery: (site: Site, options?: discoveryPackage.DiscoveryOptions) => Middleware = bindFactory(
  discoveryPackage.discovery,
)

/** Makes the site an OAuth issuer for agents. */
export const tokenEndpoint: (site: Site, options?: tokenEndpointPackage.TokenEndpointOptions) => Middleware =
  bindFactory(tokenEndpointPackage.tokenEndpoint)

/** Authenticates every agent request and sets `req.poppy`. */
export const verifier: (site: Site) => Middleware = bindFactory(verifierPackage.verifier)

/** Authenticates agents with the tokens of the company's existing OAuth server. Supports only 1.0. */
export const externalIssuer: (site: Site, options: verifierPackage.ExternalIssuerOptions<Request>) => Middleware =
  bindFactory(verifierPackage.externalIssuer<Request>)

/** Verifies the Web Bot Auth signatures of agents' operators. */
export const operatorSignatures: (
  site: Site,
  options?: operatorSignaturesPackage.OperatorSignaturesOptions<Request>,
) => Middleware = bindFactory(operatorSignaturesPackage.operatorSignatures<Request>)

/** Rate-limits the requests of authenticated agents. */
export const rateLimit: (site: Site, options?: rateLimitPackage.RateLimitOptions) => Middleware = bindFactory(
  rateLimitPackage.rateLimit,
)

/** Lets users connect an agent to their account, and disconnect it later. */
export const signIn: (site: Site, options?: signInPackage.SignInOptions<Request>) => Middleware = bindFactory(
  signInPackage.signIn<Request>,
)

/** Lets an agent's browser join its Session. */
export const browserSession: (site: Site, options: browserSessionPackage.BrowserSessionOptions) => Middleware =
  bindFactory(browserSessionPackage.browserSession)

/** Lets an agent act as its user's account on a route, if the user granted the scope. */
export const requireScope: (
  site: Site,
  rule: scopeGuardPackage.ScopeRule,
  options?: scopeGuardPackage.GuardOptions<Middleware>,
) => Middleware = bindFactory(scopeGuardPackage.requireScope)

/** Rejects every agent, regardless of its scopes. */
export const peopleOnly: (site: Site, options?: scopeGuardPackage.PeopleOnlyOptions) => Middleware = bindFactory(
  scopeGuardPackage.peopleOnly,
)

/** Skips the site's CSRF check for agents authenticated by header. */
export const csrfExempt: (site: Site, middleware: Middleware) => Middleware = bindFactory(scopeGuardPackage.csrfExempt)

/** Skips the site's per-address limiter for vetted agents. */
export const unlessVetted: (site: Site, middleware: Middleware) => Middleware = bindFactory(
  scopeGuardPackage.unlessVetted,
)

/** Guards the MCP server that is mounted after it, and lists it in discovery. */
export const mcp: (site: Site, options: mcpPackage.McpOptions) => Middleware = bindFactory(mcpPackage.mcp)

/** Publishes excluded tasks and skills to 1.0 agents, and receives their feedback. */
export const tasks: (site: Site, options?: tasksPackage.TasksOptions) => Middleware = bindFactory(tasksPackage.tasks)

/** Enforces the security requirements of an OpenAPI description for agents, and lists it in discovery. */
export const openApiGuard: (site: Site, options: openapiPackage.OpenApiOptions) => Middleware = bindFactory(
  openapiPackage.openApiGuard,
)

/** Advertises the operations extension, and serves the endpoint and the page at which agents confirm. */
export const operations: (site: Site, options?: operationsPackage.OperationsOptions) => Middleware = bindFactory(
  operationsPackage.operations,
)

/** Requires the user's approval, then runs `perform`. The route's own handler serves only non-agent requests. */
export function requireApproval<Input, Data>(
  operation: operationsPackage.Operation<Input, object, Data>,
  options?: operationsPackage.ApprovalOptions<Data, Request, Middleware>,
): Middleware {
  return toExpress(operationsPackage.requireApproval(operation, options))
}

/** Lets agents talk to the company's assistant, and through it to the staff. */
export const conversations: (site: Site, options: conversationsPackage.ConversationsOptions) => Middleware =
  bindFactory(conversationsPackage.conversations)

/** Serves the staff's pages: activity, agent controls, timelines, unknown operations and the handoff inbox. */
export const adminConsole: (site: Site, options: adminConsolePackage.AdminConsoleOptions<Request>) => Middleware =
  bindFactory((site, options) => adminConsolePackage.adminConsole(site, options, scopeGuardPackage.listGuardedRoutes))

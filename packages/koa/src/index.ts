import * as browser from '@poppy-kit/browser-session'
import * as talking from '@poppy-kit/conversations'
import * as core from '@poppy-kit/core'
import * as publishing from '@poppy-kit/discovery'
import * as tools from '@poppy-kit/mcp'
import * as describing from '@poppy-kit/openapi'
import * as limiting from '@poppy-kit/rate-limit'
import * as guards from '@poppy-kit/scope-guard'
import * as signing from '@poppy-kit/sign-in'
import * as advising from '@poppy-kit/tasks'
import * as issuing from '@poppy-kit/token-endpoint'
import * as verifying from '@poppy-kit/verifier'
import type { Context } from 'koa'
import { bind, type Middleware, type Site } from './binding.ts'

export * from '@poppy-kit/public-api'
export { type OidcClaims, type OidcLoginOptions, oidcLogin } from '@poppy-kit/sign-in'
export type { ExternalIssuerOptions, ExternalToken, TokenVerdict } from '@poppy-kit/verifier'
export { type Middleware, type Site, toKoa } from './binding.ts'
export { guardedRoutes } from './guarded-routes.ts'
export { sessionLogin } from './presets.ts'

/** Describes the site once. Every step takes the result as its first argument. */
export function createSite(options: core.SiteOptions<Context, Middleware>): Site {
  return new core.SiteContext(options)
}

/** Publishes `/.well-known/poppy.json`, true to whatever else is mounted. */
export const discovery: (site: Site, options?: publishing.DiscoveryOptions) => Middleware = bind(publishing.discovery)

/** Makes the site an OAuth issuer for agents. */
export const tokenEndpoint: (site: Site, options?: issuing.TokenEndpointOptions) => Middleware = bind(
  issuing.tokenEndpoint,
)

/** Verifies every agent's request and fills `ctx.state.poppy`. */
export const verifier: (site: Site) => Middleware = bind(verifying.verifier)

/** Verifies agents with the tokens of an OAuth server that the company already runs. For 1.0 alone. */
export const externalIssuer: (site: Site, options: verifying.ExternalIssuerOptions<Context>) => Middleware = bind(
  verifying.externalIssuer<Context>,
)

/** Limits verified agents' requests. */
export const rateLimit: (site: Site, options?: limiting.RateLimitOptions) => Middleware = bind(limiting.rateLimit)

/** Lets users connect an agent to their account, and disconnect it later. */
export const signIn: (site: Site, options?: signing.SignInOptions<Context>) => Middleware = bind(
  signing.signIn<Context>,
)

/** Lets an agent's browser join its Session. */
export const browserSession: (site: Site, options: browser.BrowserSessionOptions) => Middleware = bind(
  browser.browserSession,
)

/** Lets an agent act as its user's account on a route, if the user granted the scope. */
export const requireScope: (
  site: Site,
  rule: guards.ScopeRule,
  options?: guards.GuardOptions<Middleware>,
) => Middleware = bind(guards.requireScope)

/** Refuses every agent, whatever its scopes. */
export const peopleOnly: (site: Site) => Middleware = bind(guards.peopleOnly)

/** Skips the site's CSRF check for agents verified by header. */
export const csrfExempt: (site: Site, middleware: Middleware) => Middleware = bind(guards.csrfExempt)

/** Skips the site's per-address limiter for vetted agents. */
export const unlessVetted: (site: Site, middleware: Middleware) => Middleware = bind(guards.unlessVetted)

/** Guards the MCP server that is mounted after it, and lists it in discovery. */
export const mcp: (site: Site, options: tools.McpOptions) => Middleware = bind(tools.mcp)

/** Tells 1.0 agents what they cannot do here and how to do the rest, and takes their feedback. */
export const tasks: (site: Site, options?: advising.TasksOptions) => Middleware = bind(advising.tasks)

/** Holds agents to the security requirements of an OpenAPI description, and lists it in discovery. */
export const openApiGuard: (site: Site, options: describing.OpenApiOptions) => Middleware = bind(
  describing.openApiGuard,
)
export * from './operations.ts'

/** Lets agents talk to the company's assistant, and through it to the staff. */
export const conversations: (site: Site, options: talking.ConversationsOptions) => Middleware = bind(
  talking.conversations,
)

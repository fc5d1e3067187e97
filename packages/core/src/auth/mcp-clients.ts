// Rules for ordinary MCP clients, which follow MCP's OAuth profile and obtain tokens for MCP servers only.
import { normalizeResource } from '@poppy-kit/protocol'
import type { Form } from '../http/body.ts'
import type { SiteContext } from '../site/site-context.ts'

/** OpenID Connect Core §3.1.2.1 and §5.4. Clients request them whether or not the issuer lists them. */
const OPENID_SCOPES = ['openid', 'profile', 'email', 'address', 'phone']

/** Whether `form` has a `resource` parameter, and each one is the URL of an MCP server. */
export function targetsMcpServers({ routes }: SiteContext, form: Form): boolean {
  const resources = form.getAll('resource').filter(Boolean)
  return resources.length > 0 && resources.every((url) => routes.mcpResources.has(normalizeResource(url) ?? ''))
}

/**
 * Removes undeclared scopes from an MCP client's `scope` parameter (RFC 6749 §3.3). If it has no declared scope, only
 * OpenID Connect's are removed, so that a misspelled scope is an error and not a request for every scope.
 */
export function removeUndeclaredScopes({ scopes }: SiteContext, parameter = ''): string {
  const aliases = parameter.split(' ')
  const declared = aliases.filter((alias) => scopes.resolve(alias))
  return (declared.length > 0 ? declared : aliases.filter((alias) => !OPENID_SCOPES.includes(alias))).join(' ')
}

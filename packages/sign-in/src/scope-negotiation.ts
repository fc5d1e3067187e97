import {
  type Agent,
  type AgentStatus,
  type Form,
  html,
  removeUndeclaredScopes,
  type SignInMethod,
  type SiteContext,
} from '@poppy-kit/core'
import {
  BROWSER_SCOPE,
  getMcpClientVersions,
  hasCapability,
  invalidScope,
  invalidTarget,
  normalizeResource,
  ProtocolError,
  type Version,
} from '@poppy-kit/protocol'
import type { SignInContext } from './context.ts'
import type { AgentDisplayInfo } from './options.ts'

/** The agent that starts a sign-in, and the protocol versions in which it may redeem the grant. */
export interface RequestingClient {
  agent: Agent
  agentStatus: AgentStatus
  versions: readonly Version[]
}

/** Omits a logo hosted on one of the site's origins, which would let the agent impersonate the company. */
export function toAgentDisplayInfo({ urls }: SiteContext, { id, name, host, logoUri }: Agent): AgentDisplayInfo {
  const isSiteLogo = logoUri && urls.origins.includes(new URL(logoUri).origin)
  return { id, name, domain: host, logoFrame: logoUri && !isSiteLogo ? createLogoFrameUrl(logoUri) : undefined }
}

/**
 * Wraps the logo in a `data:` URL for an iframe, which is cross-site. `logoUri` may redirect to this site, and a plain
 * `<img>` would send the user's cookies there. The page's CSP blocks styles in the frame, hence the attributes.
 */
function createLogoFrameUrl(logoUri: string): string {
  const logoDocument = html`<body marginwidth="0" marginheight="0"><img src="${logoUri}" alt="" width="48">`
  return `data:text/html,${encodeURIComponent(logoDocument.markup)}`
}

/**
 * Returns the scopes that need consent, mapping each declared name to the alias that the agent used. A scope that
 * `method` does not offer is an error (0.1 §4.4). A scope that `scopesFor` withholds is omitted (1.0 §4.7), because the
 * agent cannot discover that restriction.
 */
export async function negotiateScopes(
  { site, settings }: Pick<SignInContext, 'site' | 'settings'>,
  { agent, agentStatus, versions }: RequestingClient,
  method: SignInMethod,
  offeredScopes: readonly string[],
  scopeParameter: string | undefined,
): Promise<Map<string, string>> {
  const hookInput = {
    agent: toAgentDisplayInfo(site, agent),
    vetted: agentStatus.vetted,
    method,
    offered: offeredScopes,
  }
  const hookScopes = settings.scopesFor
    ? site.scopes.require((await settings.scopesFor(hookInput)) ?? [])
    : offeredScopes
  const allowed = offeredScopes.filter((name) => hookScopes.includes(name))
  if (allowed.length === 0)
    throw createUnauthorizedClientError(`This agent is not allowed any scope with the sign-in method "${method}".`)

  const browserScopes = hasCapability(versions, 'hasBrowserScope') ? getBrowserScopes({ site, settings }, method) : []
  // A public MCP client cannot discover per-method scopes: it requests every advertised scope, or none.
  const scopeText = agent.keyless ? removeUndeclaredScopes(site, scopeParameter) : (scopeParameter ?? '')
  const requested = site.scopes.parse(scopeText, [
    ...(agent.keyless ? site.scopes.names : offeredScopes),
    ...browserScopes,
  ])
  if (requested.size === 0 && agent.keyless) {
    const version = getMcpClientVersions().at(-1) as Version
    return new Map(allowed.map((name) => [name, site.scopes.toWireScope(name, version)]))
  }
  if (requested.size === 0)
    throw invalidScope(`scope is missing or names no grantable scope; expected one or more of: ${allowed.join(' ')}.`)

  const grantable = new Map(
    [...requested].filter(([name]) => (name === BROWSER_SCOPE ? !agent.keyless : allowed.includes(name))),
  )
  if (grantable.size < requested.size && !allowed.some((name) => grantable.has(name))) {
    throw invalidScope(
      `scope requests ${[...requested.keys()].join(' ')}; expected one or more of the scopes allowed for this agent: ${allowed.join(' ')}.`,
    )
  }
  return grantable
}

/** Returns the browser scope if `method` offers it. Mediated sign-in has no consent page, so it must list the scope. */
export function getBrowserScopes(
  { site, settings }: Pick<SignInContext, 'site' | 'settings'>,
  method: SignInMethod,
): string[] {
  return site.registry.has('browserSession') && (method !== 'mediated' || settings.mediated?.hasBrowserScope)
    ? [BROWSER_SCOPE]
    : []
}

/** A grant covers every resource, so each `resource` parameter only has to name a known one (RFC 8707 §2.1). */
export function checkResources({ urls, routes }: SiteContext, form: Form): void {
  const knownResources = [...urls.origins, ...routes.mcpResources]
  if (form.getAll('resource').some((url) => url && !knownResources.includes(normalizeResource(url) ?? ''))) {
    throw invalidTarget(
      `resource names an unknown resource; expected ${knownResources.join(' or ')}, or no resource parameter.`,
    )
  }
}

/** Device and mediated sign-in have no PKCE, so they require client authentication. */
export function rejectPublicClient(agent: Agent): void {
  if (agent.keyless)
    throw createUnauthorizedClientError('A public client (no jwks_uri) must use the authorization code flow.')
}

function createUnauthorizedClientError(description: string): ProtocolError {
  return new ProtocolError(400, 'unauthorized_client', description)
}

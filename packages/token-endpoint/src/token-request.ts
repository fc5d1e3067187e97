import {
  authenticateClient,
  type Client,
  clearParsedBody,
  type Form,
  type Proof,
  type RequestContext,
  readForm,
  removeUndeclaredScopes,
  type SiteContext,
  type TokenParameters,
  verifyProofIfSent,
} from '@poppy-kit/core'
import {
  invalidGrant,
  invalidTarget,
  normalizeResource,
  ProtocolError,
  VERSION_PROFILES,
  VERSIONS,
  type Version,
} from '@poppy-kit/protocol'
import { type McpClientPredicate, type TokenClient, withMcpClientFallback } from './mcp-clients.ts'

/**
 * A token request with an authenticated client and, if one was sent, a verified DPoP proof. No `jti` is claimed yet.
 */
export interface TokenRequest {
  site: SiteContext
  ctx: RequestContext
  form: Form
  client: TokenClient
  proof: Proof | undefined
}

/**
 * Reads the form and clears the parsed body, so that the site's logs and error reports cannot record its credentials.
 */
export function readAndClearForm(ctx: RequestContext): Promise<Form> {
  return readForm(ctx).finally(() => clearParsedBody(ctx))
}

/** Whether the request is from a public client (RFC 6749 §2.1). Only a site with an MCP server accepts one. */
function isPublicClientRequest(site: SiteContext, form: Form): boolean {
  return site.routes.mcpResources.size > 0 && form.get('client_assertion') === undefined
}

/** A public MCP client follows the rules of 1.0, even if the site does not serve 1.0 to agents (0.1 §6). */
function getClientVersions(site: SiteContext, form: Form): Version[] {
  return VERSIONS.filter((version) =>
    isPublicClientRequest(site, form) ? VERSION_PROFILES[version].allowsPublicClients : site.versions.includes(version),
  )
}

/**
 * Returns the version whose rules authenticate a request with a token of `version`. For an unknown token it is the
 * newest, so that only a request that can belong to draft 0.1 gets that draft's wider audience (1.0 §4.1).
 */
export function selectClientVersion(site: SiteContext, form: Form, version: Version | undefined): Version {
  const versions = getClientVersions(site, form)
  return version && versions.includes(version) ? version : (versions.at(-1) as Version)
}

/**
 * Authenticates the client of a grant in `version`, which is `undefined` for a token that this site did not issue. The
 * DPoP nonce is checked here, before any `jti` or code is consumed, because the client's retry resends them.
 */
export async function authenticateTokenRequest(
  ctx: RequestContext,
  form: Form,
  version: Version | undefined,
  isMcpRequest?: McpClientPredicate,
): Promise<TokenRequest> {
  const { site } = ctx
  const client = await withMcpClientFallback(ctx, form, isMcpRequest, () => authenticateInVersion(ctx, form, version))
  const proof = await verifyProofIfSent(ctx)
  return { site, ctx, form, client, proof }
}

async function authenticateInVersion(ctx: RequestContext, form: Form, version: Version | undefined): Promise<Client> {
  const { site } = ctx
  if (version && !site.versions.includes(version) && !getClientVersions(site, form).includes(version)) {
    // Reported before client authentication, so that an agent that signs by that version's rules learns the reason.
    throw invalidGrant(
      `The request uses Poppy ${version}, which this site does not serve. Expected ${site.versions.join(' or ')}.`,
    )
  }
  return authenticateClient(ctx, form, [version ?? selectClientVersion(site, form, version)])
}

/** Returns the parameters of the requested access token. */
export function parseTokenParameters(request: TokenRequest, version: Version): TokenParameters {
  const { site, form, client, proof } = request
  const resource = parseResource(request)
  // RFC 9449 §5.2. An MCP server accepts only Bearer tokens, so its tokens need no proof.
  const needsProof = (VERSION_PROFILES[version].requiresDpop || client.agent.requiresDpop) && !resource
  if (needsProof && !proof) throw new ProtocolError(400, 'invalid_dpop_proof', 'The DPoP header is missing.')
  return {
    version,
    agent: client.agent,
    agentStatus: client.agentStatus,
    jkt: proof?.jkt,
    resource,
    mcpOnly: client.mcpOnly,
    scope: client.agent.keyless ? removeUndeclaredScopes(site, form.get('scope')) || undefined : form.get('scope'),
  }
}

/** Returns an MCP server's URL, or `undefined` for the default resource, which covers everything else (RFC 8707). */
function parseResource({ site, form, client }: TokenRequest): string | undefined {
  const [requested, ...otherResources] = form.getAll('resource').filter(Boolean)
  const servers = [...site.routes.mcpResources]
  const normalized = requested === undefined ? undefined : normalizeResource(requested)
  const server = servers.find((url) => url === normalized)
  if (otherResources.length > 0)
    throw invalidTarget(`Expected at most one resource parameter; received ${otherResources.length + 1}.`)
  if (server) return server
  if (client.agent.keyless || client.mcpOnly) {
    if (requested === undefined && servers.length === 1) return servers[0]
    throw invalidTarget(`${client.mcpOnly ? 'An MCP' : 'A public'} client must send resource=${servers.join(' or ')}`)
  }
  if (requested === undefined || (normalized && site.urls.origins.includes(normalized))) return undefined
  throw invalidTarget(`resource must be omitted, or be ${[site.urls.origin, ...servers].join(' or ')}`)
}

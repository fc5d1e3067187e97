import { z } from 'zod'
import { ValidationError } from '../errors.ts'
import type { JsonObject } from '../json.ts'
import { isLoopbackHost, isSameOrSubdomain, parseSecureUrl } from '../net/urls.ts'
import { parseWire } from './schema.ts'

/** An OAuth Client ID Metadata Document: what an agent publishes at its `client_id`. */
export interface ClientMetadata {
  /** The agent's identifier, which is the URL of this document. */
  client_id: string
  /** The self-asserted display name. */
  client_name?: string
  /** The HTTPS URL of the agent's logo. */
  logo_uri?: string
  /** The URL of the agent's public key set. */
  jwks_uri?: string
  /** Inline keys. Only a pre-registered agent may use them. */
  jwks?: { keys: JsonObject[] }
  /** The allowed values of `redirect_uri`. */
  redirect_uris?: string[]
  /** The client authentication method. A public client uses `none`. */
  token_endpoint_auth_method?: 'private_key_jwt' | 'none'
  /** The algorithm of its client assertions. With `RS256`, an RSA key without `alg` is an RS256 key. */
  token_endpoint_auth_signing_alg?: string
  /** Whether every token request of this agent requires a DPoP proof (RFC 9449 §5.2). */
  dpop_bound_access_tokens?: boolean
  /** Draft 0.1 only: 1.0 declares extensions on each request. */
  extensions?: Record<string, unknown>
}

export const MAX_URL_LENGTH = 2048

/** Schemes that a browser handles itself, some by running script or reading files. */
const BROWSER_SCHEME_PATTERN =
  /^(https?|wss?|ftp|file|filesystem|blob|data|javascript|vbscript|about|view-source|intent):$/

const url = z.string().min(1).max(MAX_URL_LENGTH)

const metadataSchema = z.object({
  client_id: url,
  client_name: z.string().optional(),
  logo_uri: url.optional().catch(undefined),
  jwks_uri: url.optional(),
  jwks: z.object({ keys: z.array(z.record(z.string(), z.unknown())) }).optional(),
  redirect_uris: z.array(url).max(50).optional(),
  token_endpoint_auth_method: z.enum(['private_key_jwt', 'none']).optional(),
  token_endpoint_auth_signing_alg: z.string().optional().catch(undefined),
  dpop_bound_access_tokens: z.boolean().optional(),
  extensions: z.record(z.string(), z.unknown()).optional().catch(undefined),
})

/**
 * Parses a `client_id`. It must be canonical, so that an agent has one identifier in block lists, counters and records.
 */
export function parseClientId(clientId: string, allowLoopback: boolean): URL {
  const parsed = clientId.length <= MAX_URL_LENGTH ? parseSecureUrl(clientId, allowLoopback) : undefined
  if (!parsed) throw new ValidationError('client_id must be an HTTPS URL without credentials.')
  if (parsed.href !== clientId || clientId.includes('#') || parsed.hostname.endsWith('.')) {
    throw new ValidationError(
      'client_id must be in normal form: a lower-case host, a path, and no default port, dot segment or fragment.',
    )
  }
  return parsed
}

/** Validates the rules that apply to both registered and fetched metadata. */
export function parseClientMetadata(document: unknown, allowLoopback: boolean): ClientMetadata {
  const metadata = parseWire(metadataSchema, document, 'The client metadata')
  if (metadata.jwks_uri && !parseSecureUrl(metadata.jwks_uri, allowLoopback)) {
    throw new ValidationError('jwks_uri must be an HTTPS URL.')
  }
  const isAllowed = (uri: string): boolean => isWebRedirect(uri) || (!hasKeys(metadata) && isPrivateUseUri(uri))
  if (!(metadata.redirect_uris ?? []).every(isAllowed)) {
    throw new ValidationError(
      'Each of redirect_uris must be an HTTPS or loopback URL without a fragment. A registered public client may also use a private-use scheme.',
    )
  }
  if (!hasKeys(metadata) && metadata.token_endpoint_auth_method === 'private_key_jwt') {
    throw new ValidationError('The client metadata has no jwks_uri.')
  }
  return metadata
}

/** Validates that fetched metadata refers only to its own URL and domain (0.1 §4.1, 1.0 §4.1). */
export function checkPublishedAt(clientId: URL, metadata: ClientMetadata): void {
  if (metadata.client_id !== clientId.href) {
    throw new ValidationError('The client metadata has a client_id other than the URL it is served at.')
  }
  if (metadata.jwks) throw new ValidationError('The client metadata must publish its keys by jwks_uri, not jwks.')
  if (metadata.jwks_uri && !isSameOrSubdomain(new URL(metadata.jwks_uri).hostname, clientId.hostname)) {
    throw new ValidationError('jwks_uri must be on the domain of client_id.')
  }
  if (!(metadata.redirect_uris ?? []).every((uri) => isPublishableRedirect(clientId, uri))) {
    throw new ValidationError('Each of redirect_uris must be on the domain of client_id, or a loopback URL.')
  }
}

/**
 * Removes the `redirect_uris` that a fetched public client cannot use, so that its others still work. An agent's
 * document is returned unchanged, because the protocol makes such an entry invalid.
 */
export function removeUnusableRedirects(clientId: URL, document: JsonObject): JsonObject {
  const { redirect_uris: uris } = document
  if (hasKeys(document) || !Array.isArray(uris)) return document
  return {
    ...document,
    redirect_uris: uris.filter((uri) => typeof uri === 'string' && isPublishableRedirect(clientId, uri)),
  }
}

/** Whether `uri` is a redirect URI with a scheme that an installed app handles (RFC 8252 §7.1). */
export function isPrivateUseUri(uri: string): boolean {
  const parsed = URL.parse(uri)
  return parsed !== null && !BROWSER_SCHEME_PATTERN.test(parsed.protocol) && !uri.includes('#')
}

function hasKeys({ jwks_uri, jwks }: { jwks_uri?: unknown; jwks?: unknown }): boolean {
  return jwks_uri !== undefined || jwks !== undefined
}

/** HTTPS, or HTTP on loopback for a native app (RFC 8252 §7.3). */
function isWebRedirect(uri: string): boolean {
  return Boolean(parseSecureUrl(uri, true)) && !uri.includes('#')
}

function isPublishableRedirect(clientId: URL, uri: string): boolean {
  if (!isWebRedirect(uri)) return false
  const { protocol, hostname } = new URL(uri)
  return isSameOrSubdomain(hostname, clientId.hostname) || (protocol === 'http:' && isLoopbackHost(hostname))
}

import { type JsonObject, STANDARD_SCOPES } from '@poppy-kit/protocol'
import type { Transport } from '../http/transport.ts'
import { createDiscoveryError, fetchIssuer, requireEndpoint } from './documents.ts'
import { parseDocumentV01 } from './parsers.ts'
import type { VersionedProfile } from './profile.ts'

const stripWww = (host: string): string => host.toLowerCase().replace(/^www\./, '')

/** In draft 0.1, the document describes the requested host, regardless of redirects (0.1 §3.1). */
export async function loadProfileV01(
  transport: Transport,
  rawDocument: JsonObject,
  requestedUrl: URL,
  signal?: AbortSignal,
): Promise<VersionedProfile> {
  const document = parseDocumentV01(rawDocument)
  const { auth, organization, extensions } = document
  const domain = organization.domain.toLowerCase()
  if (![requestedUrl.host, requestedUrl.hostname].some((host) => stripWww(host) === stripWww(domain))) {
    throw createDiscoveryError(
      `organization.domain is ${organization.domain}; expected the requested host, ${requestedUrl.host}.`,
    )
  }
  const { origin } = requestedUrl
  if (!auth) return { id: origin, origin, document, scopes: [], signIn: {} }

  const issuer = await fetchIssuer(transport, auth.issuer, signal)
  if (!issuer.poppy_domains?.some((listed) => listed.toLowerCase() === domain)) {
    throw createDiscoveryError(`The issuer's poppy_domains does not list ${domain}.`)
  }
  const signIn = {
    direct: auth.direct && { ...auth.direct, endpoint: requireEndpoint(issuer, 'authorization_endpoint') },
    device: auth.device && { ...auth.device, endpoint: requireEndpoint(issuer, 'device_authorization_endpoint') },
    mediated: auth.mediated,
  }
  const descriptions = new Map(Object.entries({ ...STANDARD_SCOPES, ...auth.custom_scopes }))
  const names = new Set(Object.values(signIn).flatMap((offer) => offer?.scopes ?? []))
  const scopes = [...names].map((name) => ({ name, description: descriptions.get(name) }))

  const { version, endpoint, resource }: JsonObject = extensions?.operations ?? {}
  const operations =
    version === '1' && typeof endpoint === 'string'
      ? { endpoint, resource: typeof resource === 'string' ? resource : undefined }
      : undefined
  return { id: issuer.issuer, origin, document, issuer, scopes, signIn, operations }
}

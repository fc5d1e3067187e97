import {
  DEVICE_CODE_GRANT,
  DISCOVERY_PATH,
  type DocumentV1,
  type ExtensionEntry,
  type IssuerMetadata,
  type JsonObject,
  MEDIATED_GRANT,
  OFFLINE_SCOPE,
  parseMediatedEntry,
  type ResourceMetadata,
} from '@poppy-kit/protocol'
import { rethrowAsInvalidResponse } from '../http/response-parsing.ts'
import type { Transport } from '../http/transport.ts'
import { createDiscoveryError, fetchIssuer, fetchResourceMetadata, requireEndpoint } from './documents.ts'
import { parseDocumentV1 } from './parsers.ts'
import type { SignInOffers, VersionedProfile } from './profile.ts'

/** In 1.0, the document describes the host that served it after redirects (1.0 §3.1). */
export async function loadProfileV1(
  transport: Transport,
  rawDocument: JsonObject,
  responseUrl: URL,
  signal?: AbortSignal,
): Promise<VersionedProfile> {
  if (responseUrl.pathname !== DISCOVERY_PATH || responseUrl.search) {
    throw createDiscoveryError(
      `poppy.json redirects to ${responseUrl}, but must end at ${DISCOVERY_PATH} with no query.`,
    )
  }
  const document = parseDocumentV1(rawDocument)
  const { auth = {}, organization } = document
  if (organization.domain.toLowerCase() !== responseUrl.host) {
    throw createDiscoveryError(
      `organization.domain is ${organization.domain}; expected the serving host, ${responseUrl.host}.`,
    )
  }
  const { origin } = responseUrl
  const resource = await fetchResourceMetadata(transport, origin, signal)
  const issuerName = selectIssuer(origin, resource, auth.issuer)
  const issuer = issuerName === undefined ? undefined : await fetchIssuer(transport, issuerName, signal)
  if (issuer) validateIssuerForOrigin(issuer, origin)

  const descriptions = new Map(Object.entries(auth.scopes ?? {}))
  const hints = new Map(Object.entries(auth.scope_hints ?? {}))
  const listed = [issuer?.scopes_supported, resource?.scopes_supported, [...descriptions.keys()]]
  const names = [...new Set(listed.flatMap((list) => list ?? []))].filter((name) => name !== OFFLINE_SCOPE)
  const operations = findExtension(document, 'operations', '3')
  return {
    id: issuer?.issuer ?? origin,
    origin,
    document,
    issuer,
    scopes: names.map((name) => ({ name, description: descriptions.get(name), hint: hints.get(name) })),
    signIn: issuer && !auth.disabled ? getSignInOffers(document, issuer, names) : {},
    operations: operations && { endpoint: typeof operations.endpoint === 'string' ? operations.endpoint : undefined },
    tasksEndpoint: document.tasks?.endpoint,
  }
}

export function findExtension(document: DocumentV1, name: string, version: string): ExtensionEntry | undefined {
  const entries = document.extensions?.[name]
  return Array.isArray(entries) ? entries.find((entry) => entry.version === version) : undefined
}

/** Selects the issuer from the domain's protected resource metadata (1.0 §3.2). */
function selectIssuer(
  origin: string,
  metadata: ResourceMetadata | undefined,
  declaredIssuer?: string,
): string | undefined {
  if (metadata && metadata.resource !== origin) {
    throw createDiscoveryError(`The protected resource metadata is for "${metadata.resource}", not "${origin}".`)
  }
  const servers = metadata?.authorization_servers ?? []
  if (declaredIssuer && !servers.includes(declaredIssuer)) {
    throw createDiscoveryError(`auth.issuer is "${declaredIssuer}", which authorization_servers does not list.`)
  }
  if (!declaredIssuer && servers.length > 1) {
    throw createDiscoveryError(
      'authorization_servers lists several issuers, so auth.issuer is required, but it is absent.',
    )
  }
  return declaredIssuer ?? servers[0]
}

/** The issuer must also list the domain; otherwise any site could use another site's sign-ins (1.0 §10.3). */
function validateIssuerForOrigin(issuer: IssuerMetadata, origin: string): void {
  if (!issuer.protected_resources?.some((listed) => listed.toLowerCase() === origin)) {
    throw createDiscoveryError(`The issuer's protected_resources does not list ${origin}.`)
  }
  if (!issuer.grant_types_supported?.includes('refresh_token')) {
    throw createDiscoveryError("The issuer's grant_types_supported does not list refresh_token.")
  }
}

function getSignInOffers(document: DocumentV1, issuer: IssuerMetadata, scopes: string[]): SignInOffers {
  const grants = new Set(issuer.grant_types_supported)
  const offers: SignInOffers = {}
  if (grants.has('authorization_code')) {
    offers.direct = { endpoint: requireEndpoint(issuer, 'authorization_endpoint'), scopes }
  }
  if (grants.has(DEVICE_CODE_GRANT)) {
    offers.device = { endpoint: requireEndpoint(issuer, 'device_authorization_endpoint'), scopes }
  }
  const mediated = findExtension(document, 'mediated-sign-in', '1')
  if (mediated && grants.has(MEDIATED_GRANT)) {
    offers.mediated = {
      ...rethrowAsInvalidResponse(() => parseMediatedEntry(mediated)),
      endpoint: issuer.token_endpoint,
    }
  }
  return offers
}

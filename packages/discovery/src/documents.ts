import type { SiteContext } from '@poppy-kit/core'
import {
  type ApiEntry,
  ConfigError,
  type ConversationEntry,
  type ResourceMetadata,
  type Version,
} from '@poppy-kit/protocol'
import { DPOP_ALGORITHMS } from '@poppy-kit/protocol/node'

/** The parts of `poppy.json` that differ between versions. */
interface DocumentFormat {
  hasLogo: boolean
  /** The `web` property, unless `browserSession` provides it. */
  getDefaultWeb(site: { allowsWeb: boolean; hasOtherChannel: boolean }): object | undefined
}

const DOCUMENT_FORMATS: Record<Version, DocumentFormat> = {
  // Draft 0.1 cannot forbid browsing. By default it lists the website only if that is the only channel.
  '0.1': { hasLogo: false, getDefaultWeb: ({ hasOtherChannel }) => (hasOtherChannel ? undefined : {}) },
  '1.0': { hasLogo: true, getDefaultWeb: ({ allowsWeb }) => (allowsWeb ? {} : { disabled: true }) },
}

/** Builds one version's `poppy.json` for the website at `origin`, from the metadata of the mounted middleware. */
export function buildDocument(site: SiteContext, version: Version, origin: string, web: boolean): object {
  const { apis = [], extensions = {}, ...metadata } = site.registry.getMetadata(origin)[version] ?? {}
  const hasOtherChannel = apis.length > 0 || metadata.agent !== undefined
  if (!web && (!hasOtherChannel || metadata.web)) {
    throw new ConfigError(
      'web_required',
      'discovery({ web: false }) requires an API or conversations(), and cannot be combined with browserSession().',
    )
  }
  const [primaryVersion, ...otherVersions] = site.versions
  const links = otherVersions.map((other) => [other, site.urls.endpoint(`poppy-${other}.json`, origin)])
  return {
    protocol_version: version,
    supported_versions: version === primaryVersion && links.length > 0 ? Object.fromEntries(links) : undefined,
    organization: buildOrganization(site, version, origin),
    web: DOCUMENT_FORMATS[version].getDefaultWeb({ allowsWeb: web, hasOtherChannel }),
    ...metadata,
    agent: metadata.agent && { protocols: metadata.agent.protocols?.toSorted(comparePoppyFirst) },
    apis: apis.length > 0 ? deduplicateApis(apis) : undefined,
    extensions: Object.keys(extensions).length > 0 ? extensions : undefined,
  }
}

function buildOrganization(site: SiteContext, version: Version, origin: string): object {
  const { logo } = site.pages
  const logoUri = DOCUMENT_FORMATS[version].hasLogo && logo ? site.urls.resolve('pages.logo', logo) : undefined
  // Both versions must name the same domain (1.0 §3.4). The full host is valid in both, because 0.1 ignores a leading
  // `www.`.
  return { name: site.name, domain: new URL(origin).host, logo_uri: logoUri }
}

/** The order does not depend on the mount order, because some agents read only the first entry. */
function comparePoppyFirst(a: ConversationEntry, b: ConversationEntry): number {
  return Number(b.type === 'poppy') - Number(a.type === 'poppy')
}

/** An API may be listed both in the `apis` option and by its own middleware. */
function deduplicateApis(apis: ApiEntry[]): ApiEntry[] {
  return [...new Map(apis.map((api) => [api.url, api])).values()]
}

/** Builds the protected resource metadata (RFC 9728), from which a 1.0 agent finds the issuer. */
export function buildResourceMetadata(site: SiteContext, origin: string): ResourceMetadata {
  return {
    resource: origin,
    resource_name: site.name,
    authorization_servers: [site.identifier],
    scopes_supported: site.registry.getMetadata(origin).issuer?.scopes_supported,
    bearer_methods_supported: ['header'],
    dpop_signing_alg_values_supported: [...DPOP_ALGORITHMS],
  }
}

import { DISCOVERY_PATH, type JsonObject, parseVersions, sanitizeLine, type Version } from '@poppy-kit/protocol'
import { PoppyError } from '../errors.ts'
import { rethrowAsInvalidResponse } from '../http/response-parsing.ts'
import type { Transport } from '../http/transport.ts'
import type { CallOptions } from '../time.ts'
import { createDiscoveryError, fetchWithoutRedirects, followRedirects, readDocument } from './documents.ts'
import type { CompanyProfile, VersionedProfile } from './profile.ts'
import { loadProfileV1 } from './profile-v1.ts'
import { loadProfileV01 } from './profile-v01.ts'

/** Options of `agent.discover()`. */
export interface DiscoverOptions extends CallOptions {
  /** The protocol version to use. The default is the newest that the client and the company both support. */
  version?: Version
}

/** Returns the supported version that is compatible with `listed`. Below 1.0, minor versions must match (1.0 §3.4). */
function getCompatibleVersion(listed: string): Version | undefined {
  if (/^1\.\d+$/.test(listed)) return '1.0'
  return listed === '0.1' ? '0.1' : undefined
}

/** `requestedUrl` is the URL of `poppy.json` before redirects, and `responseUrl` the one after. */
type ProfileLoader = (
  transport: Transport,
  rawDocument: JsonObject,
  urls: { requestedUrl: URL; responseUrl: URL },
  signal?: AbortSignal,
) => Promise<VersionedProfile>

const PROFILE_LOADERS: Record<Version, ProfileLoader> = {
  '0.1': (transport, rawDocument, { requestedUrl }, signal) =>
    loadProfileV01(transport, rawDocument, requestedUrl, signal),
  '1.0': (transport, rawDocument, { responseUrl }, signal) =>
    loadProfileV1(transport, rawDocument, responseUrl, signal),
}

export async function discover(
  transport: Transport,
  site: string | URL,
  { version: requestedVersion, signal }: DiscoverOptions,
  headers?: Record<string, string>,
): Promise<CompanyProfile> {
  const requestedUrl = new URL(
    DISCOVERY_PATH,
    transport.validateUrl(String(site).includes('://') ? site : `https://${site}`),
  )
  const fetched = await followRedirects(transport, requestedUrl, signal, headers)
  const responseUrl = fetched.url
  const rootDocument = await readDocument(transport, fetched, signal)

  const { protocol_version: rootVersion, supported_versions: links = {} } = rethrowAsInvalidResponse(() =>
    parseVersions(rootDocument),
  )
  const listed = [rootVersion, ...Object.keys(links)].sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
  const versions = [...new Set(listed.flatMap((name) => getCompatibleVersion(name) ?? []))]
  const version = requestedVersion ?? versions[0]
  const selectedVersion = version && listed.find((name) => getCompatibleVersion(name) === version)
  if (!version || !selectedVersion) {
    const expected = requestedVersion ?? '1.0 or 0.1'
    throw new PoppyError(
      'version_unsupported',
      `${requestedUrl.host} supports Poppy ${listed.join(' and ')}; expected ${expected}.`,
    )
  }

  const rawDocument =
    selectedVersion === rootVersion
      ? rootDocument
      : await fetchLinkedDocument(transport, responseUrl, selectedVersion, links[selectedVersion] ?? '', signal)
  const profile = await PROFILE_LOADERS[version](transport, rawDocument, { requestedUrl, responseUrl }, signal)

  const { organization, apis, agent, web } = profile.document
  if (!apis && !agent && !web) throw createDiscoveryError('poppy.json has none of agent, apis and web.')
  return {
    version,
    versions,
    name: sanitizeLine(organization.name, 100),
    domain: organization.domain.toLowerCase(),
    apis: apis ?? [],
    conversations: agent?.protocols[0],
    browserEndpoint: web?.browser_session_endpoint,
    ...profile,
  }
}

/** Fetches another version's document, which must be on the same origin and must not redirect (1.0 §3.4). */
async function fetchLinkedDocument(
  transport: Transport,
  responseUrl: URL,
  version: string,
  link: string,
  signal?: AbortSignal,
): Promise<JsonObject> {
  if (URL.parse(link)?.origin !== responseUrl.origin) {
    throw createDiscoveryError(`supported_versions links ${version} to ${link}, which is not on ${responseUrl.origin}.`)
  }
  const document = await readDocument(transport, await fetchWithoutRedirects(transport, link, signal), signal)
  if (document.protocol_version !== version)
    throw createDiscoveryError(`${link} is not a document of version ${version}.`)
  return document
}

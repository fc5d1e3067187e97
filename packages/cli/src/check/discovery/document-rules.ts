// The checks of one poppy.json that need no request. They apply to both a site and a file.

import type { Allow } from '@poppy-kit/agent'
import { isJsonObject, type JsonObject, type Version } from '@poppy-kit/protocol'
import type { PublishedDocument } from '../runner/company.ts'
import { assertCheck, CheckRecorder, type Finding, formatValue, type ReportVersion } from '../runner/findings.ts'
import { getUrlError, PUBLIC_URLS_FIX } from '../runner/http-client.ts'
import { VERSION_ADAPTERS } from '../runner/version-adapters.ts'
import { checkRulesV1 } from './document-rules-v1.ts'
import { checkRulesV01 } from './document-rules-v01.ts'

const URL_PROPERTIES = ['url', 'endpoint', 'issuer', 'logo_uri', 'browser_session_endpoint', 'resource']
const OFFICIAL_EXTENSIONS = ['operations', 'links', 'disclosures', 'ucp', 'mediated-sign-in', 'browser-control']

interface DocumentRules {
  checkRules(recorder: CheckRecorder, published: PublishedDocument): void
}

const DOCUMENT_RULES: Record<Version, DocumentRules> = {
  '0.1': { checkRules: checkRulesV01 },
  '1.0': { checkRules: checkRulesV1 },
}

export function detectVersion(version: unknown): ReportVersion | undefined {
  if (version === '0.1' || version === '0.4') return version
  return typeof version === 'string' && /^1\.\d+$/.test(version) ? '1.0' : undefined
}

/** Checks `raw` and returns it parsed, or `undefined` if agents could not parse it. */
export async function checkDocument(
  findings: Finding[],
  raw: JsonObject,
  allow: Allow,
): Promise<PublishedDocument | undefined> {
  const version = detectVersion(raw.protocol_version)
  const recorder = new CheckRecorder(findings, 'discovery', version)
  if (!version && typeof raw.protocol_version === 'string' && isJsonObject(raw.supported_versions)) {
    if (Object.keys(raw.supported_versions).some(detectVersion)) {
      const check = { rule: 'V1-VER-1', check: `The document of version ${formatValue(raw.protocol_version)}` }
      recorder.skipCheck(check, 'The checker supports 0.1, 0.4 and 1.x.')
      return undefined
    }
  }
  const rule = ['D01-DISC-4', 'V1-DISC-4'] as const
  const published = await recorder.runCheck<PublishedDocument>(
    { rule, check: 'poppy.json has the properties of its version', fix: 'Add or correct that property.' },
    () => {
      assertCheck(
        version,
        `protocol_version is ${formatValue(raw.protocol_version)}. The checker supports "0.1", "0.4" and "1.x", as strings.`,
      )
      return VERSION_ADAPTERS[version].parseDocument(raw)
    },
  )
  if (!published) return undefined
  const { document } = published

  recorder.recordCheck(
    { rule, check: 'poppy.json offers a channel', fix: 'List apis or agent, or add "web": {} to let agents browse.' },
    !document.agent && !document.apis && !document.web && 'poppy.json has none of agent, apis and web.',
  )
  const { extensions, ...core } = document
  const official = Object.entries(extensions ?? {}).filter(([name]) => OFFICIAL_EXTENSIONS.includes(name))
  checkUrls(recorder, { ...core, extensions: Object.fromEntries(official) }, allow)
  const unknown = [raw.apis ?? []].flat().filter((api) => !['openapi', 'mcp'].includes(Object(api).type))
  recorder.recordCheck(
    {
      rule: ['D01-API-1', 'V1-API-1'],
      check: 'Agents support each API type',
      fix: 'Use openapi or mcp.',
      warning: true,
    },
    unknown.length > 0 && `Agents skip the type ${formatValue(unknown.map((api) => Object(api).type))}.`,
  )
  const unprefixed = Object.keys(Object(raw.extensions)).filter(
    (name) => !OFFICIAL_EXTENSIONS.includes(name) && !/^[a-z\d-]+(\.[a-z\d-]+)+/i.test(name),
  )
  recorder.recordCheck(
    {
      rule: ['D01-EXT-1', 'V1-EXTEND-2'],
      check: "A company's own extensions are named under its domain",
      fix: `Unless it is a newer official one, rename it to ${document.organization.domain}/${unprefixed[0]}.`,
      warning: true,
    },
    unprefixed.length > 0 && `extensions has ${formatValue(unprefixed)}.`,
  )
  DOCUMENT_RULES[published.version].checkRules(recorder, published)
  return published
}

/** Returns whether `organization.domain` matches: `requestedUrl` in draft 0.1, `servedUrl` (after redirects) in 1.0. */
export function checkDomain(
  recorder: CheckRecorder,
  { wireVersion, document }: PublishedDocument,
  requestedUrl: URL,
  servedUrl: URL,
): boolean {
  const { domain } = document.organization
  const adapter = VERSION_ADAPTERS[wireVersion]
  const url = adapter.redirectsDefineOrigin ? servedUrl : requestedUrl
  const { host } = url
  const matches = adapter.matchesDomain(domain, url)
  const redirected = requestedUrl.host !== servedUrl.host ? ` ${requestedUrl.host} redirects to ${servedUrl.host}.` : ''
  return recorder.recordCheck(
    {
      rule: ['D01-DISC-3', 'V1-DISC-3'],
      check: 'organization.domain is the host of the document',
      fix: `Publish "${host}". With the kit, set createSite's origin to the final URL after redirects, and check that URL.`,
    },
    !matches && `organization.domain is ${formatValue(domain)}, and the host is ${host}.${redirected}`,
  )
}

/** Validates each URL in the known properties of `document`, because agents request all of them. */
function checkUrls(recorder: CheckRecorder, document: object, allow: Allow): void {
  const findUrlErrors = (value: unknown, path: string[]): string[] => {
    if (typeof value === 'object') {
      return Object.entries(value ?? {}).flatMap(([name, property]) => findUrlErrors(property, [...path, name]))
    }
    // A scope map has company-defined keys, and its values are descriptions.
    const isUrl = URL_PROPERTIES.includes(path.at(-1) ?? '') && !/scopes$/.test(path.at(-2) ?? '')
    const problem = isUrl && typeof value === 'string' && getUrlError(value, allow)
    return problem ? [`${path.join('.')}: ${problem}`] : []
  }
  recorder.recordCheck(
    { rule: ['D01-DISC-1', 'V1-DISC-5'], check: 'Its URLs are HTTPS and public', fix: PUBLIC_URLS_FIX },
    findUrlErrors(document, []).join(' '),
  )
}

import { DISCOVERY_PATH, type JsonObject, parseVersions } from '@poppy-kit/protocol'
import type { CheckContext, Company } from '../runner/company.ts'
import { limitItems } from '../runner/company.ts'
import { assertCheck, CheckFailure, CheckRecorder, CheckSkipped, formatValue } from '../runner/findings.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import { followRedirects, parseJsonResponse } from '../runner/responses.ts'
import { VERSION_ADAPTERS } from '../runner/version-adapters.ts'
import { checkDocument, checkDomain, detectVersion } from './document-rules.ts'

const STRICT_AGENT_MAX_BYTES = 100 * 1024

interface FetchedDocument {
  response: HttpResponse
  raw: JsonObject
}

/** Checks the `poppy.json` of each offered version (1.0 §3.4), and returns those that agents would accept. */
export async function checkDocuments(context: CheckContext, site: URL): Promise<Company[]> {
  const recorder = new CheckRecorder(context.findings, 'discovery')
  const first = await recorder.runCheck(
    {
      rule: 'V1-DISC-1',
      check: `${DISCOVERY_PATH} is served`,
      fix: 'Serve it at the root of the site. With the kit: app.use(discovery(site)), before other routes.',
    },
    async () => {
      const response = await followRedirects(context.httpClient, { url: site.origin + DISCOVERY_PATH }).catch(
        (error) => {
          // A skip becomes a failure here: a report with no completed check must not be `ok`.
          throw error instanceof CheckSkipped ? new CheckFailure(error.message, error.fix) : error
        },
      )
      return { response, raw: parseJsonResponse(response) }
    },
  )
  if (!first) return []

  const servedUrl = first.response.url
  const companies: Company[] = []
  for (const { response, raw } of [first, ...(await fetchLinkedDocuments(context, recorder, first))]) {
    const published = await checkDocument(context.findings, raw, context.httpClient.allow)
    if (!published) continue
    const versionRecorder = new CheckRecorder(context.findings, 'discovery', published.wireVersion)
    checkDocumentResponse(versionRecorder, response)
    if (!checkDomain(versionRecorder, published, site, servedUrl)) continue
    const { redirectsDefineOrigin } = VERSION_ADAPTERS[published.version]
    if (redirectsDefineOrigin) {
      versionRecorder.recordCheck(
        {
          rule: 'V1-DISC-2',
          check: 'Redirects keep the path',
          fix: `Redirect only to ${DISCOVERY_PATH}, with no query.`,
        },
        servedUrl.pathname + servedUrl.search !== DISCOVERY_PATH && `poppy.json was served from ${servedUrl.href}.`,
      )
    }
    // Draft 0.1 lets any host serve the document, such as a CDN's.
    const isServedByCompany =
      redirectsDefineOrigin || servedUrl.host === published.document.organization.domain.toLowerCase()
    companies.push({
      ...published,
      context,
      unverifiedSteps: new Set(),
      origin: (isServedByCompany ? servedUrl : site).origin,
    })
  }
  return companies
}

async function fetchLinkedDocuments(
  context: CheckContext,
  recorder: CheckRecorder,
  first: FetchedDocument,
): Promise<FetchedDocument[]> {
  if (first.raw.supported_versions === undefined) return []
  const listing = {
    rule: 'V1-VER-1',
    check: 'supported_versions maps versions to URLs',
    fix: 'Write it as { "1.0": "https://…" }.',
  }
  const listed = await recorder.runCheck(listing, () => parseVersions(first.raw).supported_versions)
  const linked: FetchedDocument[] = []
  for (const [version, url] of limitItems(Object.entries(listed ?? {}), recorder, listing)) {
    const detectedVersion = detectVersion(version)
    const versionRecorder = new CheckRecorder(context.findings, 'discovery', detectedVersion)
    const fetched = await versionRecorder.runCheck(
      {
        rule: 'V1-VER-2',
        check: 'The linked document is served by the same host',
        fix: `Serve it on ${first.response.url.origin}, with no redirect. With the kit, that is createSite's origin.`,
      },
      async () => {
        assertCheck(
          URL.parse(url)?.origin === first.response.url.origin,
          `supported_versions links to ${formatValue(url)}.`,
        )
        const response = await context.httpClient.send({ url })
        return { response, raw: parseJsonResponse(response) }
      },
    )
    if (!fetched) continue
    const { protocol_version: declaredVersion, supported_versions: nestedVersions } = fetched.raw
    versionRecorder.recordCheck(
      {
        rule: 'V1-VER-3',
        check: 'The linked document is of its listed version and has no supported_versions',
        fix: `Set protocol_version to "${version}" and remove supported_versions.`,
      },
      declaredVersion !== version
        ? `${url} has protocol_version ${formatValue(declaredVersion)}.`
        : nestedVersions !== undefined && `${url} has supported_versions.`,
    )
    if (declaredVersion !== version) continue
    if (
      detectedVersion &&
      ![first, ...linked].some(({ raw }) => detectVersion(raw.protocol_version) === detectedVersion)
    )
      linked.push(fetched)
    else {
      const check = { rule: 'V1-VER-3', check: `The document of version ${formatValue(version)}` }
      recorder.skipCheck(check, 'The checker reads one document each of 0.1, 0.4 and 1.x.')
    }
  }
  return linked
}

function checkDocumentResponse(recorder: CheckRecorder, { url, headers, bytes }: HttpResponse): void {
  const type = headers.get('content-type') ?? undefined
  recorder.recordCheck(
    {
      rule: ['D01-DISC-1', 'V1-DISC-1'],
      check: 'Strict agents can parse the document',
      fix: 'Serve it as application/json, in at most 100 KiB.',
      warning: true,
    },
    /^application\/json\b/i.test(type ?? '')
      ? bytes.length > STRICT_AGENT_MAX_BYTES && `${url.href} has ${bytes.length} bytes.`
      : `The Content-Type of ${url.href} is ${formatValue(type)}.`,
  )
}

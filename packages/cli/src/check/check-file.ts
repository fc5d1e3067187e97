import { createAllowOptions } from '../site-argument.ts'
import { checkDocument, checkDomain } from './discovery/document-rules.ts'
import { hasNoFault, type Report } from './report.ts'
import { CheckRecorder, type Finding, formatValue } from './runner/findings.ts'
import { parseStrictJson } from './runner/responses.ts'

/** Checks an unpublished `poppy.json` without sending a request. `site` is the URL that will serve it. */
export async function checkFile(
  path: string,
  bytes: Uint8Array,
  site: URL | undefined,
  allowPrivate: boolean,
): Promise<Report> {
  const findings: Finding[] = []
  const raw = await new CheckRecorder(findings, 'discovery').runCheck(
    { rule: 'V1-DISC-4', check: 'The file is a JSON object', fix: 'Correct the JSON.' },
    () => parseStrictJson(bytes, 'The file'),
  )
  const declaredDomain = Object(raw?.organization).domain
  const siteUrl = site ?? (typeof declaredDomain === 'string' ? URL.parse(`https://${declaredDomain}`) : null)
  const published = raw && (await checkDocument(findings, raw, createAllowOptions(siteUrl, allowPrivate)))
  if (published) {
    const recorder = new CheckRecorder(findings, 'discovery', published.wireVersion)
    const { domain } = published.document.organization
    if (site) checkDomain(recorder, published, site, site)
    else {
      recorder.recordCheck(
        {
          rule: ['D01-DISC-3', 'V1-DISC-3'],
          check: 'organization.domain is a host',
          fix: 'Write it with no scheme or path.',
        },
        siteUrl?.host !== domain.toLowerCase() && `organization.domain is ${formatValue(domain)}. Expected a host.`,
      )
    }
    const servingCheck = {
      rule: ['D01-DISC-1', 'V1-DISC-1'] as const,
      check: 'The document, its issuer and its endpoints are served',
    }
    recorder.skipCheck(servingCheck, 'Only a file was read.', 'Publish it, and check the site.')
  }
  return { target: path, ok: hasNoFault(findings), requests: 0, steps: {}, findings }
}

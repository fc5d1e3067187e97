import { type Allow, type Fetch, guardedFetch, type Identity, type SigningKey } from '@poppy-kit/agent/node'
import type { Version } from '@poppy-kit/protocol'
import { checkCompanyV1 } from './check-v1.ts'
import { checkCompanyV01 } from './check-v01.ts'
import { checkVersionAgreement } from './discovery/agreement-v1.ts'
import { checkDocuments } from './discovery/documents.ts'
import { getStepStates, getVersions, hasNoFault, type Report } from './report.ts'
import type { CheckContext, Company } from './runner/company.ts'
import { CheckRecorder } from './runner/findings.ts'
import { HttpClient, type HttpLimits } from './runner/http-client.ts'
import { describeResponse } from './runner/responses.ts'
import { CREDENTIALS_CHECK } from './sessions/calls.ts'
import { checkSignedIn, type SignInCheckOptions } from './signed-in/check-signed-in.ts'

interface VersionChecks {
  /** Runs the checks that follow discovery. Returns false if it stopped at a fault that agents cannot get past. */
  checkCompany(company: Company): Promise<boolean>
}

const VERSION_CHECKS: Record<Version, VersionChecks> = {
  '0.1': { checkCompany: checkCompanyV01 },
  '1.0': { checkCompany: checkCompanyV1 },
}

export interface CheckOptions {
  /** The non-public addresses that may be requested. */
  allow: Allow
  /** An identity whose client metadata the site can fetch. Without one, the checks that need it are skipped. */
  identity?: Identity
  /** A PS384 key in the key set of `identity`. Without one, the checks of that algorithm are skipped. */
  ps384Key?: SigningKey
  /** Enables the checks that need a signed-in agent. */
  signIn?: SignInCheckOptions
  /** Defaults to a fetch that validates each address at connect time. */
  fetch?: Fetch
  /** Overrides the default request limits. */
  limits?: Partial<HttpLimits>
}

/** Checks a company in each version that it offers. */
export async function checkSite(
  site: URL,
  { allow, identity, ps384Key, signIn, fetch = guardedFetch(allow), limits }: CheckOptions,
): Promise<Report> {
  const context: CheckContext = {
    httpClient: new HttpClient(fetch, allow, limits),
    findings: [],
    identity,
    ps384Key,
    isAgentAuthenticated: false,
  }
  const companies = await checkDocuments(context, site)
  const checked: Company[] = []
  // Draft 0.1 runs first, because only its errors distinguish a blocked agent from an invalid request.
  for (const company of companies.sort((a, b) => a.wireVersion.localeCompare(b.wireVersion))) {
    if (await VERSION_CHECKS[company.version].checkCompany(company)) checked.push(company)
  }
  checkVersionAgreement(checked)
  if (signIn) await checkSignedIn(checked, context, signIn)

  const { findings, httpClient } = context
  const versions = checked.map(({ wireVersion }) => wireVersion)
  for (const version of getVersions(findings).filter((version) => !versions.includes(version))) {
    new CheckRecorder(findings, 'sessions', version).skipCheck(CREDENTIALS_CHECK, 'Steps 1 and 2 must pass first.')
  }
  if (httpClient.rateLimitResponse && !httpClient.rateLimitResponse.headers.has('retry-after')) {
    new CheckRecorder(findings, 'sessions').recordCheck(
      { rule: 'V1-RATE-1', check: 'A 429 response has Retry-After', fix: 'Send Retry-After with it.' },
      `${describeResponse(httpClient.rateLimitResponse)} It has no Retry-After.`,
    )
  }
  const steps = getStepStates(findings, checked)
  return { target: site.origin, ok: hasNoFault(findings), requests: httpClient.requestCount, steps, findings }
}

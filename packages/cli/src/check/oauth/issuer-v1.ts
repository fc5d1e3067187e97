import {
  DISCOVERY_PATH,
  type IssuerMetadata,
  parseResourceMetadata,
  RESOURCE_METADATA_PATH,
  type ResourceMetadata,
} from '@poppy-kit/protocol'
import { checkSignInMetadata } from '../permissions/scopes-v1.ts'
import { type CompanyV1, createRecorder, limitItems } from '../runner/company.ts'
import { assertCheck, CheckFailure, formatValue } from '../runner/findings.ts'
import { parseJsonResponse } from '../runner/responses.ts'
import { isReleaseCandidate } from '../runner/version-adapters.ts'
import { fetchIssuer } from './issuer.ts'

/** Discovers the issuer as agents do (1.0 §3.2). Returns the offered scopes, or `undefined` if agents would abort. */
export async function checkIssuerV1(company: CompanyV1): Promise<string[] | undefined> {
  const { origin, document } = company
  const resource = await createRecorder(company, 'discovery').runCheck<ResourceMetadata>(
    {
      rule: 'V1-META-4',
      check: `${RESOURCE_METADATA_PATH} is metadata, or a 404`,
      fix: 'Respond with 404 if the site has no issuer. Agents abort on any response other than metadata or a 404.',
    },
    () => fetchResourceMetadata(company, origin),
  )
  if (!resource) return undefined

  const servers = resource.authorization_servers ?? []
  const declaredIssuer = document.auth?.issuer
  const issuer = declaredIssuer ?? servers[0]
  const recorder = createRecorder(company, issuer ? 'oauth' : 'discovery')
  const isResourceValid = recorder.recordCheck(
    { rule: 'V1-META-3', check: "The metadata's resource is the origin", fix: `Publish exactly "${origin}".` },
    resource.resource !== origin && `resource is ${formatValue(resource.resource)}. Expected "${origin}".`,
  )
  const isIssuerUnambiguous = recorder.recordCheck(
    {
      rule: servers.length === 0 ? 'V1-META-2' : 'V1-META-5',
      check: 'auth.issuer and authorization_servers name one issuer',
      fix: `List the issuer in authorization_servers at ${RESOURCE_METADATA_PATH}, and use the identical string in auth.issuer.`,
    },
    (declaredIssuer ? !servers.includes(declaredIssuer) : servers.length > 1) &&
      `auth.issuer is ${formatValue(declaredIssuer)}, and authorization_servers is ${formatValue(resource.authorization_servers)}.`,
  )
  if (!isResourceValid || !isIssuerUnambiguous) return undefined
  company.issuer = issuer === undefined ? undefined : await fetchIssuer(company, issuer)
  if (issuer !== undefined && !company.issuer) return undefined

  if (company.issuer) {
    const listed = company.issuer.protected_resources
    const legacyOrigin = isReleaseCandidate(company) && origin.replace(/:\d+$/, '')
    const listsOrigin = recorder.recordCheck(
      {
        rule: 'V1-META-7',
        check: 'The issuer lists the origin in protected_resources',
        fix: `Add "protected_resources": ["${origin}"] to the issuer's metadata, with no path or trailing slash.`,
      },
      !listed?.some((entry) => entry.toLowerCase() === origin || entry === legacyOrigin) &&
        `protected_resources is ${formatValue(listed)}.`,
    )
    if (!listsOrigin) return undefined
    await checkOtherDomains(company, company.issuer)
  }
  if (!issuer) checkNothingNeedsIssuer(company)
  return checkSignInMetadata(company, resource)
}

async function fetchResourceMetadata({ context }: CompanyV1, origin: string): Promise<ResourceMetadata> {
  const response = await context.httpClient.send({ url: origin + RESOURCE_METADATA_PATH })
  return response.status === 404 ? { resource: origin } : parseResourceMetadata(parseJsonResponse(response))
}

/** Checks that each other origin in `protected_resources` that serves a `poppy.json` selects `issuer` (1.0 §3.2). */
async function checkOtherDomains(
  company: CompanyV1,
  { issuer, protected_resources = [] }: IssuerMetadata,
): Promise<void> {
  const recorder = createRecorder(company, 'oauth')
  const check = {
    rule: 'V1-META-11',
    check: 'Each domain of the issuer selects that issuer',
    fix: `Name ${issuer} in that domain's authorization_servers, or remove the domain from protected_resources.`,
  }
  const { hostname } = new URL(company.origin)
  const origins = protected_resources.filter(
    (entry) => URL.parse(entry)?.origin === entry && new URL(entry).hostname !== hostname,
  )
  for (const origin of limitItems(origins, recorder, check)) {
    // An entry may be a service that is not a company's domain, and need not be reachable.
    const response = await company.context.httpClient.send({ url: origin + DISCOVERY_PATH }).catch((error) => {
      if (!(error instanceof CheckFailure)) throw error
    })
    if (response?.status !== 200 || !response.body.protocol_version) continue
    await recorder.runCheck(check, async () => {
      const { authorization_servers: servers = [] } = await fetchResourceMetadata(company, origin)
      const selected = Object(response.body.auth).issuer ?? servers[0]
      assertCheck(selected === issuer, `The issuer of ${origin} is ${formatValue(selected)}. Expected "${issuer}".`)
    })
  }
}

function checkNothingNeedsIssuer(company: CompanyV1): void {
  const { auth, agent } = company.document
  const recorder = createRecorder(company, 'discovery')
  const fix = `Name an issuer at ${RESOURCE_METADATA_PATH}, or remove that property.`
  recorder.recordCheck(
    { rule: 'V1-META-1', check: 'Sign-in requires an issuer', fix },
    auth?.scopes && 'poppy.json has auth.scopes, and the site has no issuer.',
  )
  recorder.recordCheck(
    { rule: 'V1-CONV-2', check: 'Signed-in conversations require an issuer', fix },
    agent?.protocols.some(({ access }) => access === 'signed_in') && 'access is "signed_in", and there is no issuer.',
  )
}

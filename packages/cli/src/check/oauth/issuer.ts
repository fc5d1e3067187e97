import { getWellKnownUrl, ISSUER_METADATA_PATH, type IssuerMetadata, parseIssuerMetadata } from '@poppy-kit/protocol'
import { type Company, createRecorder } from '../runner/company.ts'
import { assertCheck, CheckFailure, formatValue } from '../runner/findings.ts'
import { parseJsonResponse } from '../runner/responses.ts'
import { getSignInTypes, VERSION_ADAPTERS } from '../runner/version-adapters.ts'

/** Fetches the metadata of `issuer` (RFC 8414). Returns `undefined` if agents would reject it. */
export async function fetchIssuer(company: Company, issuer: string): Promise<IssuerMetadata | undefined> {
  const recorder = createRecorder(company, 'oauth')
  const raw = await recorder.runCheck(
    {
      rule: ['D01-DISC-6', 'V1-META-6'],
      check: 'The issuer publishes metadata under its own name',
      fix: `Serve it at ${ISSUER_METADATA_PATH}, followed by any path of the issuer. With the kit, mount tokenEndpoint at the root.`,
    },
    async () => {
      assertCheck(
        /^https?:/.test(URL.parse(issuer)?.protocol ?? ''),
        `The issuer, ${formatValue(issuer)}, is not an HTTPS URL.`,
      )
      const raw = parseJsonResponse(
        await company.context.httpClient.send({ url: getWellKnownUrl(ISSUER_METADATA_PATH, issuer) }),
      )
      if (raw.issuer === issuer) return raw
      const differsBySlash = raw.issuer === `${issuer}/` || `${raw.issuer}/` === issuer
      throw new CheckFailure(
        `The company names ${formatValue(issuer)}, and the metadata's issuer is ${formatValue(raw.issuer)}.`,
        `${differsBySlash ? 'They differ by a trailing slash. ' : ''}Make them the same, character for character.`,
      )
    },
  )
  const metadataCheck = {
    rule: ['D01-DISC-8', 'V1-META-8'] as const,
    check: "The issuer's metadata has the properties that agents need",
    fix: 'Add or correct that property.',
  }
  return raw && recorder.runCheck(metadataCheck, () => requireEndpoints(company, parseIssuerMetadata(raw)))
}

function requireEndpoints(company: Company, issuer: IssuerMetadata): IssuerMetadata {
  const { direct, device } = getSignInTypes(company, issuer)
  assertCheck(!direct || issuer.authorization_endpoint, 'Direct sign-in is offered, with no authorization_endpoint.')
  assertCheck(
    !device || issuer.device_authorization_endpoint,
    'Device sign-in is offered, with no device_authorization_endpoint.',
  )
  assertCheck(
    !issuer.require_pushed_authorization_requests || issuer.pushed_authorization_request_endpoint,
    'Pushed requests are required, with no pushed_authorization_request_endpoint.',
  )
  const grants = issuer.grant_types_supported
  assertCheck(
    !VERSION_ADAPTERS[company.version].requiresRefreshGrant || grants?.includes('refresh_token'),
    `grant_types_supported is ${formatValue(grants)}, without refresh_token.`,
  )
  return issuer
}

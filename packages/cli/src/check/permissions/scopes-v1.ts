import type { ApiDescription } from '@poppy-kit/agent'
import { BROWSER_SCOPE, isJsonObject, MEDIATED_GRANT, OFFLINE_SCOPE, type ResourceMetadata } from '@poppy-kit/protocol'
import { type CompanyV1, createRecorder } from '../runner/company.ts'
import { formatValue } from '../runner/findings.ts'
import { getSignInTypes, offersSignIn } from '../runner/version-adapters.ts'

/** Checks the advertised sign-in types and scopes, and returns the scopes. */
export function checkSignInMetadata(company: CompanyV1, resource: ResourceMetadata): string[] {
  const { document, issuer } = company
  if (!issuer || !offersSignIn(company)) return []
  const recorder = createRecorder(company, 'permissions')
  const scopes = [...new Set([issuer, resource].flatMap(({ scopes_supported = [] }) => scopes_supported))]
  recorder.recordCheck(
    {
      rule: 'V1-SIGNIN-1',
      check: 'Direct sign-in is offered',
      fix: 'Offer authorization_code, or set auth.disabled until there is a sign-in.',
      warning: true,
    },
    !getSignInTypes(company, issuer).direct && `grant_types_supported is ${formatValue(issuer.grant_types_supported)}.`,
  )
  const unlisted = Object.keys(document.auth?.scopes ?? {}).filter((scope) => !scopes.includes(scope))
  recorder.recordCheck(
    {
      rule: 'V1-META-9',
      check: 'scopes_supported lists the scopes',
      fix: "List them in the issuer's metadata.",
      warning: true,
    },
    unlisted.length > 0
      ? `scopes_supported omits ${formatValue(unlisted)}.`
      : scopes.length === 0 && 'scopes_supported is absent or empty.',
  )
  recorder.recordCheck(
    {
      rule: 'V1-OFFLINE-4',
      check: `Only the issuer lists ${OFFLINE_SCOPE}`,
      fix: 'Remove it from the protected resource metadata.',
      warning: true,
    },
    resource.scopes_supported?.includes(OFFLINE_SCOPE) && 'The protected resource metadata lists it.',
  )
  recorder.recordCheck(
    {
      rule: 'V1-WEB-2',
      check: `A site with sign-in and a join endpoint offers ${BROWSER_SCOPE}`,
      fix: 'Support that scope, and list it in scopes_supported.',
      // A company may grant a scope that it does not list.
      warning: true,
    },
    document.web?.browser_session_endpoint &&
      !scopes.includes(BROWSER_SCOPE) &&
      `The scopes are ${formatValue(scopes)}.`,
  )
  const asExtension = Boolean(document.extensions?.['mediated-sign-in'])
  recorder.recordCheck(
    {
      rule: 'V1-MED-2',
      check: 'Mediated sign-in is advertised in poppy.json and by the issuer',
      fix: `List ${MEDIATED_GRANT} in grant_types_supported.`,
    },
    asExtension && !issuer.grant_types_supported?.includes(MEDIATED_GRANT) && 'Only poppy.json lists it.',
  )
  return scopes.filter((scope) => scope !== OFFLINE_SCOPE)
}

export function checkScopesDescribed(company: CompanyV1, scopes: string[], descriptions: ApiDescription[]): void {
  const getObjectValues = (value: unknown): Record<string, unknown>[] =>
    Object.values(Object(value)).filter(isJsonObject)
  const flows = descriptions
    .flatMap(({ document }) => getObjectValues(Object(document.components).securitySchemes))
    .flatMap((scheme) => getObjectValues(scheme.flows))
  const texts = [company.document.auth?.scopes, ...flows.map((flow) => flow.scopes)]
  const undescribed = scopes.filter((scope) => !texts.some((described) => Object(described)[scope]))
  createRecorder(company, 'permissions').recordCheck(
    {
      rule: 'V1-SCOPE-5',
      check: 'Each scope is described',
      fix: 'Describe each scope in auth.scopes.',
      warning: true,
    },
    undescribed.length > 0 && `No description exists for ${formatValue(undescribed)}.`,
  )
}

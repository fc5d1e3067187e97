import { type Company, createRecorder } from '../runner/company.ts'
import { formatValue } from '../runner/findings.ts'
import { isReleaseCandidate } from '../runner/version-adapters.ts'

/** Checks that the versions share a domain and an issuer (1.0 §3.4). `companies` has resolved issuers, oldest first. */
export function checkVersionAgreement(companies: Company[]): void {
  const newest = companies.at(-1)
  if (!newest) return
  for (const older of companies.slice(0, -1)) {
    // A 0.4 domain has no port.
    const port = [older, newest].some(isReleaseCandidate) ? /:\d+$/ : ''
    const describeDifference = (label: string, getValue: (company: Company) => string | undefined): string | false =>
      getValue(older) !== undefined &&
      getValue(older) !== getValue(newest) &&
      `${label} is ${[older, newest].map((company) => `${formatValue(getValue(company))} in ${company.wireVersion}`).join(' and ')}.`
    createRecorder(newest, 'discovery').recordCheck(
      {
        rule: 'V1-VER-4',
        check: 'All versions share one domain and one issuer',
        fix: 'Publish the same values in both documents.',
      },
      describeDifference('organization.domain', ({ document }) =>
        document.organization.domain.toLowerCase().replace(port, ''),
      ) || describeDifference('The issuer', ({ issuer }) => issuer?.issuer),
    )
  }
}

import { type CompanyV01, createRecorder } from '../runner/company.ts'
import { formatValue } from '../runner/findings.ts'
import { fetchIssuer } from './issuer.ts'

/** Checks the issuer, if there is one, and returns whether agents would continue. */
export async function checkIssuerV01(company: CompanyV01): Promise<boolean> {
  const { auth, organization } = company.document
  company.issuer = auth && (await fetchIssuer(company, auth.issuer))
  if (!company.issuer) return !auth
  const domains = company.issuer.poppy_domains
  return createRecorder(company, 'oauth').recordCheck(
    {
      rule: 'D01-DISC-7',
      check: 'The issuer lists the domain in poppy_domains',
      fix: `Add "poppy_domains": ["${organization.domain}"] to the issuer's metadata: bare names, with no https://.`,
    },
    !domains?.some((domain) => domain.toLowerCase() === organization.domain.toLowerCase()) &&
      `poppy_domains is ${formatValue(domains)}.`,
  )
}

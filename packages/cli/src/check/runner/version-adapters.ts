import type { IssuerMetadata } from '@poppy-kit/protocol'
import { adapterV1, adapterV04 } from './adapter-v1.ts'
import { adapterV01 } from './adapter-v01.ts'
import type { Company, SignInTypes, VersionAdapter } from './company.ts'
import type { ReportVersion } from './findings.ts'

export const VERSION_ADAPTERS: Readonly<Record<ReportVersion, VersionAdapter>> = {
  '0.1': adapterV01,
  '0.4': adapterV04,
  '1.0': adapterV1,
}

export function offersSignIn(company: Company): boolean {
  return VERSION_ADAPTERS[company.version].offersSignIn(company)
}

export function getSignInTypes(company: Company, issuer: IssuerMetadata): SignInTypes {
  return VERSION_ADAPTERS[company.version].getSignInTypes(company, issuer)
}

export function isReleaseCandidate({ wireVersion }: Pick<Company, 'wireVersion'>): boolean {
  return VERSION_ADAPTERS[wireVersion].isReleaseCandidate
}

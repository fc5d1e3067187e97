import { DEVICE_CODE_GRANT, parseDocumentV1 } from '@poppy-kit/protocol'
import type { CompanyV1, VersionAdapter } from './company.ts'

export const adapterV1: VersionAdapter = {
  redirectsDefineOrigin: true,
  requiresRefreshGrant: true,
  requiresMcpMetadata: false,
  mayRejectListedScope: true,
  restrictsVerificationHost: true,
  isReleaseCandidate: false,
  parseDocument: (raw) => ({ version: '1.0', wireVersion: '1.0', raw, document: parseDocumentV1(raw) }),
  matchesDomain: (domain, { host }) => domain.toLowerCase() === host,
  offersSignIn: ({ document, issuer }: CompanyV1) => issuer !== undefined && !document.auth?.disabled,
  getSignInTypes({ document }: CompanyV1, issuer) {
    const grantTypes = document.auth?.disabled ? [] : (issuer.grant_types_supported ?? [])
    return { direct: grantTypes.includes('authorization_code'), device: grantTypes.includes(DEVICE_CODE_GRANT) }
  },
  getOperationsEndpoint: () => undefined,
  getJoinEndpoint: ({ document }: CompanyV1) => document.web?.browser_session_endpoint,
}

export const adapterV04: VersionAdapter = {
  ...adapterV1,
  isReleaseCandidate: true,
  parseDocument: (raw) => ({
    version: '1.0',
    wireVersion: '0.4',
    raw,
    document: parseDocumentV1({ ...raw, protocol_version: '1.0' }),
  }),
  matchesDomain: (domain, { host, hostname }) => [host, hostname].includes(domain.toLowerCase()),
}

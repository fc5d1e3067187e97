import { parseDocumentV01 } from '@poppy-kit/protocol'
import type { CompanyV01, VersionAdapter } from './company.ts'

function stripWww(host: string): string {
  return host.toLowerCase().replace(/^www\./, '')
}

export const adapterV01: VersionAdapter = {
  redirectsDefineOrigin: false,
  requiresRefreshGrant: false,
  requiresMcpMetadata: true,
  mayRejectListedScope: false,
  restrictsVerificationHost: false,
  isReleaseCandidate: false,
  parseDocument: (raw) => ({ version: '0.1', wireVersion: '0.1', raw, document: parseDocumentV01(raw) }),
  matchesDomain: (domain, { host, hostname }) => [host, hostname].map(stripWww).includes(stripWww(domain)),
  offersSignIn: ({ document: { auth } }: CompanyV01) => Boolean(auth?.direct ?? auth?.device ?? auth?.mediated),
  getSignInTypes: ({ document: { auth } }: CompanyV01) => ({
    direct: Boolean(auth?.direct),
    device: Boolean(auth?.device),
    directScopes: auth?.direct?.scopes,
    deviceScopes: auth?.device?.scopes,
    mediatedEndpoint: auth?.mediated?.endpoint,
  }),
  getOperationsEndpoint({ document }: CompanyV01) {
    const operations = document.extensions?.operations
    if (operations?.version !== '1' || typeof operations.endpoint !== 'string') return undefined
    const resource = typeof operations.resource === 'string' ? operations.resource : undefined
    return { endpoint: operations.endpoint, resource }
  },
  getJoinEndpoint: () => undefined,
}

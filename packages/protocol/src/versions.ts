/** A version of the protocol. Every `Poppy-Version: 1.x` is served as 1.0. */
export type Version = '0.1' | '1.0'

export const VERSIONS: readonly Version[] = ['0.1', '1.0']

/** A JWS signature algorithm. */
export type Algorithm = 'ES256' | 'RS256' | 'PS384'

/** The behaviour that differs between versions. Code reads a capability here and never compares a version string. */
export interface VersionProfile {
  /** The algorithms of an agent's published keys. PS384 allows blind signatures, which only 1.0 accounts for. */
  readonly algorithms: readonly Algorithm[]
  /** The algorithms of a client assertion. A 1.0 agent may use any that the shared issuer metadata lists (1.0 §3.2). */
  readonly clientAssertionAlgorithms: readonly Algorithm[]
  /** The wire name of each declared scope that has another name in this version. */
  readonly scopeAliases: ReadonlyMap<string, string>
  /** Whether a Session is a stored record, started at the token endpoint. Otherwise it is derived from a Session JWT. */
  readonly storesSessions: boolean
  /** Whether every access token is DPoP-bound, except an MCP server's. */
  readonly requiresDpop: boolean
  /** Whether a refresh token is bound to the DPoP key of the request that obtained it (0.1 §4.8, RFC 9449 §5). */
  readonly bindsRefreshToken: boolean
  /** Whether `poppy:browser-sign-in` exists. */
  readonly hasBrowserScope: boolean
  /** Whether the tasks endpoint, skills and feedback exist (1.0 §9). */
  readonly hasTasks: boolean
  /** Whether revoking a grant in favour of a newer one keeps browsers and conversations signed in (1.0 §4.7). */
  readonly hasSuccessorGrants: boolean
  /** Whether a public client (RFC 6749 §2.1) can obtain tokens for an MCP server under this version's rules. */
  readonly allowsPublicClients: boolean
  /** Whether a client assertion needs `iat`, and the issuer as its only `aud`. Otherwise an endpoint URL is accepted. */
  readonly requiresIssuerAudience: boolean
  /** The status of `sign_in_required`. The challenge of a 401 has no `error` parameter (1.0 §7). */
  readonly signInRequiredStatus: 401 | 403
  /** The version of the operations extension. */
  readonly operationsVersion: string
}

export const VERSION_PROFILES: Readonly<Record<Version, VersionProfile>> = {
  '0.1': {
    algorithms: ['ES256', 'RS256'],
    clientAssertionAlgorithms: ['ES256', 'RS256'],
    scopeAliases: new Map(),
    storesSessions: true,
    requiresDpop: true,
    bindsRefreshToken: false,
    hasBrowserScope: false,
    hasTasks: false,
    hasSuccessorGrants: false,
    allowsPublicClients: false,
    requiresIssuerAudience: false,
    signInRequiredStatus: 403,
    operationsVersion: '1',
  },
  '1.0': {
    algorithms: ['ES256', 'PS384'],
    clientAssertionAlgorithms: ['ES256', 'PS384', 'RS256'],
    // 1.0 reserves the `poppy:` prefix.
    scopeAliases: new Map([
      ['poppy:read', 'read'],
      ['poppy:write', 'write'],
    ]),
    storesSessions: false,
    requiresDpop: false,
    bindsRefreshToken: true,
    hasBrowserScope: true,
    hasTasks: true,
    hasSuccessorGrants: true,
    allowsPublicClients: true,
    requiresIssuerAudience: true,
    signInRequiredStatus: 401,
    operationsVersion: '3',
  },
}

/** The names of the boolean properties of {@link VersionProfile}. */
export type Capability = {
  [Name in keyof VersionProfile]: VersionProfile[Name] extends boolean ? Name : never
}[keyof VersionProfile]

/** Whether any of `versions` has `capability`. */
export function hasCapability(versions: readonly Version[], capability: Capability): boolean {
  return versions.some((version) => VERSION_PROFILES[version][capability])
}

/** Returns the versions in which an MCP client, public (RFC 6749 §2.1) or confidential, can redeem a grant. */
export function getMcpClientVersions(): Version[] {
  return VERSIONS.filter((version) => VERSION_PROFILES[version].allowsPublicClients)
}

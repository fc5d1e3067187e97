import {
  getWellKnownUrl,
  ProtocolError,
  RESOURCE_METADATA_PATH,
  VERSION_PROFILES,
  type Version,
} from '@poppy-kit/protocol'
import { DPOP_ALGORITHMS } from '@poppy-kit/protocol/node'
import type { RouteInfo } from '../http/route-table.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { AuthContext } from './auth-context.ts'

/** The version and route that determine a `WWW-Authenticate` challenge. */
export interface ChallengeContext {
  /** The protocol version of the request. */
  version: Version
  /** Set if one of the kit's middleware serves the path. */
  route: RouteInfo | undefined
}

type ChallengeParameters = Record<string, string | undefined>

/** Throws the error that the caller's version defines, unless the caller is signed in with all of `scopes`. */
export function authorize(auth: AuthContext, scopes: readonly string[]): void {
  if (!isAuthorized(auth, scopes)) throw createScopeError(auth, scopes)
}

export function isAuthorized({ caller, granted }: AuthContext, scopes: readonly string[]): boolean {
  return caller.account !== undefined && scopes.every((scope) => granted.includes(scope))
}

/** Creates the error for a caller that is signed out or lacks one of `scopes`. */
export function createScopeError({ site, caller, route }: AuthContext, scopes: readonly string[]): ProtocolError {
  const { version } = caller
  const scope = scopes.map((name) => site.scopes.toWireScope(name, version)).join(' ') || undefined
  const signedIn = caller.account !== undefined
  const status = signedIn ? 403 : VERSION_PROFILES[version].signInRequiredStatus
  const error = signedIn ? 'insufficient_scope' : 'sign_in_required'
  const description = signedIn ? 'The user has not granted all that this needs' : 'The user must sign in first'
  // 1.0 §7: a 401 that requests sign-in has no `error` parameter in its challenge.
  const omitsErrorParameter = status === 401
  return new ProtocolError(status, error, scope ? `${description}. Ask for: ${scope}` : `${description}.`, {
    headers: createChallenge(site, { version, route }, { error: omitsErrorParameter ? undefined : error, scope }),
    members: { scope },
  })
}

export function invalidToken(site: SiteContext, context: ChallengeContext, description: string): ProtocolError {
  return new ProtocolError(401, 'invalid_token', description, {
    headers: createChallenge(site, context, { error: 'invalid_token' }),
  })
}

/** Creates a resource server's error for an invalid DPoP proof (RFC 9449 §7.1, §9). */
export function createDpopError(error: string, description: string): ProtocolError {
  return new ProtocolError(401, error, description, {
    headers: { 'WWW-Authenticate': formatChallenge('DPoP', { error }) },
  })
}

/** Creates `WWW-Authenticate`, with one challenge for each scheme that the version accepts on the route. */
export function createChallenge(
  site: SiteContext,
  { version, route }: ChallengeContext,
  parameters: ChallengeParameters,
): Record<string, string> {
  if (VERSION_PROFILES[version].requiresDpop && !route?.resource)
    return { 'WWW-Authenticate': formatChallenge('DPoP', parameters) }
  const resource = route?.resource ?? (site.registry.issuer && site.urls.origin)
  const allParameters = {
    ...parameters,
    resource_metadata: resource && getWellKnownUrl(RESOURCE_METADATA_PATH, resource),
  }
  const bearer = formatChallenge('Bearer', allParameters)
  return {
    'WWW-Authenticate': route?.resource
      ? bearer
      : `${bearer}, ${formatChallenge('DPoP', { algs: DPOP_ALGORITHMS.join(' '), ...allParameters })}`,
  }
}

/** The values are error codes, declared scopes and configured URLs, none of which can hold a quote. */
function formatChallenge(scheme: string, parameters: ChallengeParameters): string {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => (value ? [`${name}="${value}"`] : []))
  return `${scheme} ${pairs.join(', ')}`.trimEnd()
}

import {
  type AuthContext,
  assumeAccount,
  continueAnonymously,
  createScopeError,
  createSensitiveRouteError,
  detectRewrite,
  forbidOverride,
  getCurrentAccount,
  hasUnnamedSensitiveSegment,
  isAuthorized,
  type Match,
  namedRouteRequests,
  type RequestContext,
  takesPrecedence,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError } from '@poppy-kit/protocol'
import { type Access, isClosed } from './access.ts'

export interface GuardedOperation extends Access {
  /** The method and the full path, such as `GET /api/rooms/{id}`. */
  label: string
}

/**
 * Authorizes an agent's request, or throws. The application's router has not run yet and its settings are unknown, so
 * the account is assumed only if every operation that the router might choose allows it.
 */
export async function authorizeAgent(
  ctx: RequestContext,
  auth: AuthContext,
  { matches, literalsFirst }: { matches: Match<GuardedOperation>[]; literalsFirst: boolean },
): Promise<unknown> {
  const { site } = ctx
  // Scopes do not apply to a login that the browser had before it joined (1.0 §6).
  if (auth.keepsOwnLogin && (!site.login.currentAccount || (await getCurrentAccount(ctx)))) return undefined

  const rewrite = detectRewrite(ctx, 'openApiGuard')
  const exactMatch = rewrite ? undefined : matches.find(({ matchType }) => matchType === 'exact')
  if (!exactMatch) {
    const looseMatch = matches.find(({ matchType, value }) => matchType !== 'schema-mismatch' && !value.open)
    if (looseMatch)
      throw invalidRequest(`${rewrite ?? 'Send this request exactly as it is described:'} ${looseMatch.value.label}`)
    return continueAnonymously(ctx, auth)
  }
  const otherMatches = matches.filter(
    (other) => other !== exactMatch && !(literalsFirst && takesPrecedence(exactMatch, other)),
  )
  const all = [exactMatch, ...otherMatches].map(({ value }) => value)
  const findGrantedScopes = ({ scopeSets }: Access): string[] | undefined =>
    scopeSets.find((scopes) => isAuthorized(auth, scopes))
  if (all.every(findGrantedScopes)) {
    if (hasUnnamedSensitiveSegment(ctx.method, ctx.path, exactMatch)) {
      if (exactMatch.value.open) return continueAnonymously(ctx, auth)
      throw createSensitiveRouteError('describe it as an operation of its own, or constrain the parameter')
    }
    namedRouteRequests.add(ctx)
    forbidOverride(ctx)
    return assumeAccount(ctx, auth)
  }
  if (exactMatch.value.open) return continueAnonymously(ctx, auth)

  const { label } = exactMatch.value
  if (isClosed(exactMatch.value)) throw createAccessDeniedError(`${label} is closed to agents: no scope allows it.`)
  const unscoped = all.find(({ scopeSets }) => scopeSets.length === 0)
  if (unscoped) {
    throw createAccessDeniedError(
      `${label} might be routed as ${unscoped.label}, which no scope allows. The site can resolve the ambiguity with openApiGuard's literalsFirst.`,
    )
  }
  throw createScopeError(auth, [
    ...new Set(all.flatMap((access) => findGrantedScopes(access) ?? findClosestScopeSet(auth, access))),
  ])
}

/** Returns the scope set that requires the fewest additional scopes. */
function findClosestScopeSet({ granted }: AuthContext, { scopeSets }: Access): string[] {
  const countMissing = (scopes: string[]): number => scopes.filter((scope) => !granted.includes(scope)).length
  return scopeSets.reduce((best, scopes) => (countMissing(scopes) < countMissing(best) ? scopes : best))
}

function createAccessDeniedError(description: string): ProtocolError {
  return new ProtocolError(403, 'access_denied', description)
}

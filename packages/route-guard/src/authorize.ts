import { unescape as percentDecode } from 'node:querystring'
import {
  type ApprovalGuard,
  type AuthContext,
  assumeAccount,
  authorize,
  continueAnonymously,
  createSensitiveRouteError,
  detectRewrite,
  forbidOverride,
  getCurrentAccount,
  type HandlerResult,
  hasUnnamedSensitiveSegment,
  isAuthorized,
  type Match,
  namedRouteRequests,
  type RequestContext,
  takesPrecedence,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError } from '@poppy-kit/protocol'
import type { TableRoute } from './table.ts'

/** Authorizes an agent's request that matches the table, or throws. `matches` is not empty, and is most literal first. */
export async function authorizeAgent(
  ctx: RequestContext,
  auth: AuthContext,
  matches: Match<TableRoute>[],
  approvalGuards: ReadonlyMap<TableRoute, ApprovalGuard>,
): Promise<HandlerResult> {
  // Scopes do not apply to a login that the browser had before it joined (1.0 §6).
  if (auth.keepsOwnLogin && (await mayHaveOwnLogin(ctx, matches))) return undefined
  const match = selectMatch(ctx, matches)
  const route = match?.value
  if (!route || (route.access !== 'scoped' && !route.approval && !assumesAccount(auth, route))) {
    await continueAnonymously(ctx, auth)
    return undefined
  }
  if (route.access !== 'anonymous') {
    authorize(auth, route.scopes)
    namedRouteRequests.add(ctx)
  }
  forbidOverride(ctx)
  const approvalGuard = approvalGuards.get(route)
  if (approvalGuard) return approvalGuard(ctx, auth, getParameters(ctx.path, match))
  await assumeAccount(ctx, auth)
  return undefined
}

/** Without `currentAccount` a login cannot be ruled out, but an action that uses no account still needs approval. */
async function mayHaveOwnLogin(ctx: RequestContext, matches: Match<TableRoute>[]): Promise<boolean> {
  if (ctx.site.login.currentAccount) return (await getCurrentAccount(ctx)) !== undefined
  return !matches.some(({ value }) => value.approval && value.access === 'anonymous')
}

function assumesAccount(auth: AuthContext, { access, scopes }: TableRoute): boolean {
  return access === 'optional' && isAuthorized(auth, scopes)
}

/** Returns the entry that applies, or `undefined` if the agent is anonymous. A narrower entry never falls back. */
function selectMatch(ctx: RequestContext, matches: Match<TableRoute>[]): Match<TableRoute> | undefined {
  const match = matches[0] as Match<TableRoute>
  const route = match.value
  const otherMatches = matches.filter((other) => other !== match && !outranks(match, other))
  if ([match, ...otherMatches].some(({ value }) => value.access === 'refused'))
    throw new ProtocolError(403, 'access_denied', 'Only the user can do this, in their own browser.')
  const rewrite = detectRewrite(ctx, 'routeGuard')
  // An anonymous request must not reach a handler that needs approval, either.
  const needsApproval = [match, ...otherMatches].some(({ value }) => value.approval)
  const error = findError()
  if (error && (route.access === 'scoped' || needsApproval)) throw error
  return error || match.matchType !== 'exact' ? undefined : match

  function findError(): ProtocolError | undefined {
    if (match.matchType === 'schema-mismatch')
      return needsApproval ? invalidRequest(`A path parameter is not valid for ${route.name}.`) : undefined
    // The router may be case-sensitive, and pass a variant of the path to another handler.
    if (rewrite || match.matchType === 'loose')
      return invalidRequest(`${rewrite ?? 'Send this request exactly as it is described:'} ${route.name}`)
    const conflictingMatch = otherMatches.find(({ value }) => needsApproval || !hasSameAccess(route, value))
    if (conflictingMatch) {
      return new ProtocolError(
        403,
        'access_denied',
        `This path matches both ${route.name} and ${conflictingMatch.value.name}. The site must list it in its route table.`,
      )
    }
    return route.access !== 'anonymous' && hasUnnamedSensitiveSegment(ctx.method, ctx.path, match)
      ? createSensitiveRouteError('list it in its route table, or constrain the parameter with params')
      : undefined
  }
}

/** A literal outranks a parameter, a parameter outranks a wildcard, and one method outranks all methods. */
function outranks(match: Match<TableRoute>, other: Match<TableRoute>): boolean {
  if (takesPrecedence(match, other)) return true
  const getShape = ({ segments }: Match<TableRoute>): string =>
    segments.map(({ pieces }) => pieces.join('{}')).join('/')
  return getShape(match) === getShape(other) && (other.value.hasWildcard || other.value.method === 'ALL')
}

function hasSameAccess(route: TableRoute, other: TableRoute): boolean {
  return route.access === other.access && route.scopes.join(' ') === other.scopes.join(' ')
}

/** A wildcard's value is named `*`. */
function getParameters(path: string, { segments, value }: Match<TableRoute>): Record<string, string> {
  const texts = path.split('/')
  const templateLength = value.template.split('/').length
  const values = segments.slice(0, templateLength).flatMap(({ pieces }, index) => {
    const text = texts[index] as string
    let start = (pieces[0] as string).length
    return pieces.slice(1).map((piece, pieceIndex) => {
      const end = pieceIndex === pieces.length - 2 ? text.length - piece.length : text.indexOf(piece, start + 1)
      const parameter = text.slice(start, end)
      start = end + piece.length
      return parameter
    })
  })
  const entries = value.parameterNames.map((name, index) => [name, values[index] as string] as const)
  if (value.hasWildcard) entries.push(['*', texts.slice(templateLength).join('/')])
  return Object.fromEntries(entries.map(([name, text]) => [name, percentDecode(text)]))
}

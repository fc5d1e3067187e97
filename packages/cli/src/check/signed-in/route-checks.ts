import { parseChallenges } from '@poppy-kit/agent'
import { createRecorder } from '../runner/company.ts'
import { assertCheck, CheckFailure, CheckSkipped, formatValue } from '../runner/findings.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import { assertRejected, createResponseFailure, describeResponse, isCsrfRejection } from '../runner/responses.ts'
import { GUARD_FIX, isCredentialError, isSiteLoginResponse } from '../sessions/calls.ts'
import type { SelectedRoute } from './route-selection.ts'
import { type RouteRequest, type SignedInAgent, sendAs, signRequest } from './signed-in-agent.ts'

const ACCOUNT_FIX =
  "The guard admitted the agent, but the site's own login check found no user. With the kit, set the preset's idKey to the session property that the site reads, compare numericIds with the type of its ids, or correct actAs."
const CSRF_FIX = "If the site's CSRF check rejects it, wrap that check: app.use(csrfExempt(site, csrfProtection))."

function formatRouteName({ method, url }: RouteRequest): string {
  return `${method} ${URL.parse(url)?.pathname}`
}

function isSignInChallenge({ status, error, headers }: HttpResponse): boolean {
  return error === 'sign_in_required' || (status === 401 && !error && headers.has('www-authenticate'))
}

/** Checks each route signed out, without its scopes and with them. Returns the guarded routes that were served. */
export async function checkRoutes(agent: SignedInAgent, routes: SelectedRoute[]): Promise<RouteRequest[]> {
  const served: RouteRequest[] = []
  for (const route of routes) if (await checkRoute(agent, route)) served.push(route.request)
  return served
}

async function checkRoute(agent: SignedInAgent, { request, scopeSets }: SelectedRoute): Promise<boolean> {
  const { company, session, signedOutSession } = agent
  const recorder = createRecorder(company, 'apis')
  const name = formatRouteName(request)
  const rule = ['D01-SCOPE-2', 'V1-ERR-3'] as const
  if (scopeSets?.length === 0) {
    await recorder.runCheck({ rule, check: `${name} serves a signed-in agent`, fix: GUARD_FIX }, async () =>
      assertServed(await sendAs(agent, session, request), GUARD_FIX),
    )
    return false
  }

  const requiredSets = await recorder.runCheck(
    { rule: ['D01-ERR-2', 'V1-ERR-1'], check: `${name} sends a signed-out agent a sign-in challenge`, fix: GUARD_FIX },
    async () => {
      const response = await sendAs(agent, signedOutSession, request)
      if (isSignInChallenge(response))
        return scopeSets ?? [getChallengeScopes(response)].filter((scopes) => scopes.length > 0)
      throw new CheckFailure(describeResponse(response), mayBeCsrfRejection(response) ? CSRF_FIX : undefined)
    },
  )
  // A write that is not guarded must not be sent again.
  if (!requiredSets) return false

  const requiredScopes = requiredSets.find((scopes) => scopes.every((scope) => session.scopes.includes(scope)))
  await recorder.runCheck(
    {
      rule,
      check: `${name} rejects a token without its scope`,
      fix: 'Require the published scope, and respond with 403 insufficient_scope.',
    },
    async () => {
      if (requiredSets.length === 0) throw new CheckSkipped('Neither a description nor the challenge names its scope.')
      const otherScopes = session.scopes.filter((scope) => !requiredSets.flat().includes(scope))
      // With no other scope, the request without a token above is the only one that lacks this scope.
      if (otherScopes.length > 0)
        assertRejected(await sendAs(agent, session, request, otherScopes), [403], 'insufficient_scope')
    },
  )
  const isServed = await recorder.runCheck(
    {
      rule,
      check: `${name} is served as the account with its scope`,
      fix: 'Serve it to a token with the published scope.',
    },
    async () => {
      if (requiredSets.length > 0 && !requiredScopes)
        throw new CheckSkipped(`The sign-in did not grant ${formatValue(requiredSets[0])}.`, 'Approve every scope.')
      assertServed(await sendAs(agent, session, request, requiredScopes), ACCOUNT_FIX)
      return true
    },
  )
  return Boolean(isServed)
}

/** Many CSRF checks respond to a write with a 403 that names no cause. */
function mayBeCsrfRejection(response: HttpResponse): boolean {
  return isCsrfRejection(response) || (response.status === 403 && response.method !== 'GET' && !response.error)
}

function getChallengeScopes({ headers }: HttpResponse): string[] {
  return (
    parseChallenges(headers.get('www-authenticate'))
      .find(({ params }) => params.scope)
      ?.params.scope?.split(' ') ?? []
  )
}

/** Asserts that the handler ran, or proposed an operation. `loginFix` applies if the site's login check responded. */
function assertServed(response: HttpResponse, loginFix: string): void {
  const { status, error } = response
  const seen = describeResponse(response)
  if (error === 'approval_required') return
  if (isCredentialError(response) || error === 'insufficient_scope' || error === 'access_denied')
    throw createResponseFailure(response)
  if (isSiteLoginResponse(response) || status === 401) throw new CheckFailure(seen, loginFix)
  if (mayBeCsrfRejection(response)) throw new CheckFailure(seen, CSRF_FIX)
  if (status >= 500)
    throw new CheckFailure(
      seen,
      "Read the site's log. A handler that finds no user can fail like this: check the preset's idKey, or actAs.",
    )
  if (status >= 400)
    throw new CheckSkipped(seen, 'Use an account with access to it, and give real values with --route.')
}

/** Signs out, and checks that the access token from before no longer gives access to `routes`. */
export async function checkSignedOut(agent: SignedInAgent, routes: RouteRequest[]): Promise<void> {
  const { company, session } = agent
  const recorder = createRecorder(company, 'permissions')
  const signedRequests = await recorder.runCheck(
    {
      rule: ['D01-OUT-1', 'V1-REVOKE-1'],
      check: 'The agent can sign out',
      fix: 'Revoke the refresh token, and respond with 200.',
    },
    async () => {
      await session.refresh()
      const signed = await Promise.all(routes.map((route) => signRequest(session, route)))
      await session.signOut()
      return signed
    },
  )
  for (const [index, request] of signedRequests?.entries() ?? []) {
    await recorder.runCheck(
      {
        rule: ['D01-OUT-4', 'V1-REVOKE-2'],
        check: `${formatRouteName(routes[index] as RouteRequest)} is rejected after sign-out`,
        fix: "Look up the token's sign-in on every request, or issue tokens that last only minutes.",
        // Both versions only recommend that an access token ends with its refresh token.
        warning: true,
      },
      async () => {
        const response = await company.context.httpClient.send(request)
        if (['invalid_session', 'invalid_dpop_proof', 'use_dpop_nonce'].includes(response.error ?? ''))
          throw new CheckSkipped(`${describeResponse(response)} The token was not examined.`)
        assertCheck(
          ['invalid_token', 'session_ended'].includes(response.error ?? '') || isSignInChallenge(response),
          describeResponse(response),
        )
      },
    )
  }
}

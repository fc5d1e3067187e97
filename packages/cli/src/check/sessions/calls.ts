// The checks of authenticated requests that both versions share.

import { parseChallenges } from '@poppy-kit/agent'
import { VERSION_PROFILES } from '@poppy-kit/protocol'
import { type Company, createRecorder } from '../runner/company.ts'
import { assertCheck, CheckFailure, formatValue } from '../runner/findings.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import { createResponseFailure, describeResponse, isHtml } from '../runner/responses.ts'
import { type CallTarget, formatTargetName } from '../runner/targets.ts'

const CREDENTIAL_ERRORS = [
  'invalid_token',
  'invalid_dpop_proof',
  'use_dpop_nonce',
  'invalid_session',
  'version_unsupported',
]

export const CREDENTIALS_CHECK = {
  rule: ['D01-SESSION-1', 'V1-SESSION-2'] as const,
  check: 'Valid credentials are accepted, and invalid ones are rejected',
}

export const VERIFIER_FIX = 'With the kit, mount agentAccess or verifier before these routes.'

export const GUARD_FIX =
  "The route has no guard, or its guard is mounted below the route or below the site's login check. With the kit, list it in the routes of agentAccess, and mount that (or requireScope, or openApiGuard) above both."

/** Whether `response` is from the site's own login check: a redirect to a login page, or a 401 with no challenge. */
export function isSiteLoginResponse({ status, redirect, url, headers }: HttpResponse): boolean {
  if (!redirect) return status === 401 && !headers.has('www-authenticate')
  return (
    redirect.pathname !== url.pathname &&
    /(log|sign)[-_]?(in|on)|\b(o?auth|authorize|sso|sessions?\/new)\b/i.test(redirect.host + redirect.pathname)
  )
}

export function isCredentialError({ error }: HttpResponse): boolean {
  return CREDENTIAL_ERRORS.includes(error ?? '')
}

/** Asserts that a target accepted a valid signed-out request. `checkSignInChallenge` checks a sign-in challenge. */
export function assertAccepted(response: HttpResponse, { access, expectedError, isPage }: CallTarget): void {
  const { status, headers, redirect, error } = response
  if (isCredentialError(response)) throw createResponseFailure(response)
  if (isPage) return
  if (access === 'account' && isSiteLoginResponse(response))
    throw new CheckFailure(describeResponse(response), GUARD_FIX)
  const requiresSignIn = error === 'sign_in_required' || (status === 401 && !error && headers.has('www-authenticate'))
  if (expectedError && error !== expectedError && !requiresSignIn) throw createResponseFailure(response, expectedError)
  if (!expectedError && status === 404) {
    throw new CheckFailure(
      describeResponse(response),
      'Serve this route, or correct its listed URL. In OpenAPI that is servers plus the path.',
    )
  }
  const isCatchAll = !expectedError && access === 'account' && status === 200 && isHtml(response)
  if (redirect || isCatchAll || status >= 500 || (status === 403 && !error)) throw createResponseFailure(response)
}

/** Checks that a signed-out agent gets the sign-in challenge that its version defines. */
export async function checkSignInChallenge(
  company: Company,
  target: CallTarget,
  response: HttpResponse,
): Promise<void> {
  const { signInRequiredStatus: status, requiresDpop } = VERSION_PROFILES[company.version]
  const scheme = requiresDpop ? 'DPoP' : 'Bearer'
  const error = status === 401 ? undefined : 'sign_in_required'
  const form = error ? `${scheme} error="${error}"` : `${scheme} scope="…"`
  await createRecorder(company, 'permissions').runCheck(
    {
      rule: ['D01-ERR-2', 'V1-ERR-1'],
      check: `${formatTargetName(target)} sends a signed-out agent a sign-in challenge`,
      fix: `Respond with ${status} and WWW-Authenticate: ${form}. ${GUARD_FIX}`,
    },
    () => {
      assertCheck(response.status >= 300, `${describeResponse(response)} The route requires a scope.`)
      const header = response.headers.get('www-authenticate')
      const hasChallenge = parseChallenges(header).some(
        (item) => ['dpop', scheme.toLowerCase()].includes(item.scheme) && item.params.error === error,
      )
      assertCheck(
        response.status === status && hasChallenge,
        `${describeResponse(response)} WWW-Authenticate is ${formatValue(header ?? undefined)}.`,
      )
    },
  )
}

/** Records a warning: a public route may ignore credentials, but then the company cannot identify its agents. */
export function warnUnverified(company: Company, target: CallTarget, response: HttpResponse): void {
  createRecorder(company, 'sessions').recordCheck(
    {
      rule: ['D01-API-2', 'V1-SESSION-1'],
      check: `${formatTargetName(target)} verifies agents`,
      fix: VERIFIER_FIX,
      warning: true,
    },
    `With forged credentials, ${describeResponse(response)}`,
  )
}

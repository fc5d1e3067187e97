import { randomUUID } from 'node:crypto'
import { generateSigningKey, parseChallenges } from '@poppy-kit/agent'
import {
  ALLOW_AGENT_FIX,
  type CompanyV1,
  createRecorder,
  getSessionAudience,
  INVALID_ORIGIN,
  requirePs384Identity,
} from '../runner/company.ts'
import { assertCheck, CheckSkipped } from '../runner/findings.ts'
import type { HttpRequest, HttpResponse } from '../runner/http-client.ts'
import { assertRejected, describeResponse } from '../runner/responses.ts'
import { type CallTarget, formatTargetName } from '../runner/targets.ts'
import { isReleaseCandidate, offersSignIn } from '../runner/version-adapters.ts'
import { assertAccepted, checkSignInChallenge, isCredentialError, VERIFIER_FIX, warnUnverified } from './calls.ts'
import type { RequestOverrides, SessionV1 } from './session-v1.ts'

type InvalidSession = [rule: string, label: string, RequestOverrides]

const DAY_SECONDS = 86_400

/** Sends a valid request. A blocked agent also gets `invalid_session`, so it is a skip until the agent is authenticated. */
export async function sendValidRequest({ context }: CompanyV1, request: HttpRequest): Promise<HttpResponse> {
  const response = await context.httpClient.send(request)
  if (response.error === 'invalid_session' && !context.isAgentAuthenticated)
    throw new CheckSkipped(describeResponse(response), ALLOW_AGENT_FIX)
  if (response.error === 'extension_required')
    throw new CheckSkipped(`${describeResponse(response)} The checker declares no extension.`)
  return response
}

/** Calls each target with a valid and a forged Session. The first that verifies gets all rejection cases (1.0 §5.3). */
export async function checkCallsV1(company: CompanyV1, session: SessionV1, targets: CallTarget[]): Promise<void> {
  const { httpClient } = company.context
  const recorder = createRecorder(company, 'sessions')
  let runsAllCases = true
  for (const target of targets) {
    const name = formatTargetName(target)
    const sendRequest = async (overrides: RequestOverrides) =>
      httpClient.send(await session.signRequest(target.request, overrides))
    const validRequest = await session.signRequest(target.request)
    const result = await createRecorder(company, target.step).runCheck(
      {
        rule: 'V1-API-2',
        check: `${name} accepts a Session`,
        fix: `Accept Poppy-Session with the aud ${getSessionAudience(company)}. Behind a proxy, compare htu with the public URL.`,
      },
      async () => {
        const response = await sendValidRequest(company, validRequest)
        assertAccepted(response, target)
        return { response, forged: await sendRequest({ session: { key: session.unknownKey } }) }
      },
    )
    if (!result) {
      recorder.skipCheck(
        { rule: 'V1-SESSION-2', check: `${name} rejects invalid Sessions` },
        'It did not accept a valid Session.',
      )
      continue
    }
    const { response, forged } = result
    if (target.access === 'account') await checkSignInChallenge(company, target, response)
    if (target.access !== 'session' && !isCredentialError(forged)) {
      // An MCP server that requires a token may ignore the Session header (1.0 §7).
      if (forged.status !== 401) warnUnverified(company, target, forged)
      continue
    }

    const fix = `Validate this on every request, and respond with 400 invalid_session. ${VERIFIER_FIX}`
    const checkRejection = (
      rule: string,
      label: string,
      send: () => HttpResponse | Promise<HttpResponse>,
      warning = false,
    ) =>
      recorder.runCheck({ rule, check: `${name} rejects ${label}`, fix, warning }, async () =>
        assertRejected(await send(), [400], 'invalid_session'),
      )
    await checkRejection('V1-VERIFY-5', 'a Session JWT signed by another key', () => forged)
    if (isCredentialError(forged)) company.context.isAgentAuthenticated = true
    if (target.access === 'session') {
      await checkRejection('V1-SESSION-5', 'a call with no Session', () =>
        sendRequest({ headers: { 'poppy-session': undefined } }),
      )
    }
    if (!runsAllCases) continue
    runsAllCases = false
    await checkRejection('V1-SESSION-10', 'a replayed Session JWT', () => httpClient.send(validRequest), true)
    for (const [rule, label, overrides] of createInvalidSessions(session))
      await checkRejection(rule, label, () => sendRequest(overrides))
    for (const version of [undefined, '99.0']) {
      await recorder.runCheck(
        {
          rule: 'V1-VER-5',
          check: `${name} rejects ${version ? 'an incompatible' : 'a missing'} Poppy-Version`,
          fix: 'Respond with 400 version_unsupported.',
        },
        async () =>
          assertRejected(await sendRequest({ headers: { 'poppy-version': version } }), [400], 'version_unsupported'),
      )
    }
    await checkValidVariants(company, target, sendRequest)
    if (target.access !== 'open' && offersSignIn(company)) await checkUnknownTokens(company, session, target)
  }
}

/** Checks requests that differ from the first valid one in a way that a company must accept. */
async function checkValidVariants(
  company: CompanyV1,
  target: CallTarget,
  sendRequest: (overrides: RequestOverrides) => Promise<HttpResponse>,
): Promise<void> {
  const delegatedKey = await generateSigningKey()
  const laterVersion = isReleaseCandidate(company) ? company.wireVersion : '1.99'
  const variants: [rule: string, label: string, fix: string, createOverrides: () => RequestOverrides][] = [
    ['V1-VERIFY-10', 'a second request in the Session', 'Continue the Session of a known sid.', () => ({})],
    [
      'V1-VERIFY-10',
      "a user's second Session",
      'Start a Session for each new sid.',
      () => ({ session: { claims: { sid: randomUUID() } } }),
    ],
    [
      'V1-SESSION-8',
      'a new delegated key',
      'Do not bind a Session to its first delegated key.',
      () => ({ delegatedKey }),
    ],
    [
      'V1-VERIFY-3',
      'a delegation signed with PS384',
      'Support ES256 and PS384.',
      () => ({ identity: requirePs384Identity(company) }),
    ],
    [
      'V1-VER-5',
      'a later minor version and an unknown extension',
      'Compare only the major version, and ignore unknown extensions.',
      () => ({ headers: { 'poppy-version': laterVersion, 'poppy-extensions': '"elsewhere.invalid/x";v="1"' } }),
    ],
  ]
  for (const [rule, label, fix, createOverrides] of variants) {
    const warning = rule === 'V1-VERIFY-3' && isReleaseCandidate(company)
    await createRecorder(company, 'sessions').runCheck(
      { rule, check: `${formatTargetName(target)} accepts ${label}`, fix, warning },
      async () => assertAccepted(await sendRequest(createOverrides()), target),
    )
  }
}

async function checkUnknownTokens(company: CompanyV1, session: SessionV1, target: CallTarget): Promise<void> {
  const { httpClient } = company.context
  const recorder = createRecorder(company, 'sessions')
  const name = formatTargetName(target)
  await recorder.runCheck(
    {
      rule: 'V1-ERR-2',
      check: `${name} rejects an unknown token`,
      fix: 'Respond with 401 and WWW-Authenticate: Bearer error="invalid_token".',
    },
    async () => {
      const response = await httpClient.send(await session.signRequest(target.request, { token: randomUUID() }))
      // A resource that accepts only DPoP challenges a Bearer token with no error code (RFC 9449 §7.2).
      const schemes = parseChallenges(response.headers.get('www-authenticate')).map(({ scheme }) => scheme)
      if (response.status !== 401 || schemes.join() !== 'dpop') assertRejected(response, [401], 'invalid_token')
    },
  )
  await recorder.runCheck(
    {
      rule: 'V1-TOKEN-6',
      check: `${name} reads no token from the URL`,
      fix: 'Read access tokens only from the Authorization header.',
    },
    async () => {
      const url = new URL(target.request.url)
      url.searchParams.set('access_token', randomUUID())
      const response = await httpClient.send(await session.signRequest({ ...target.request, url: url.href }))
      assertCheck(
        response.error !== 'invalid_token',
        `With an access_token query parameter, ${describeResponse(response)}`,
      )
    },
  )
}

function createInvalidSessions({ identity, unknownKey }: SessionV1): InvalidSession[] {
  const now = Date.now()
  const direct = { key: identity.key, header: { poppy_dlg: undefined, kid: identity.key.kid, alg: identity.key.alg } }
  return [
    ['V1-VERIFY-2', 'a Session JWT with no delegation', { session: direct }],
    ['V1-VERIFY-3', 'a delegation signed by another key', { delegation: { key: unknownKey } }],
    ['V1-VERIFY-3', 'a delegation with an unknown kid', { delegation: { header: { kid: 'poppy-check-unknown' } } }],
    ['V1-VERIFY-4', 'a delegation of another typ', { delegation: { header: { typ: 'JWT' } } }],
    ['V1-VERIFY-4', 'a delegation from another iss', { delegation: { claims: { iss: `${identity.clientId}.other` } } }],
    [
      'V1-VERIFY-5',
      "a kid that is not the delegated key's thumbprint",
      { session: { header: { kid: unknownKey.kid } } },
    ],
    ...['sid', 'sub', 'jti'].map(
      (claim): InvalidSession => [
        'V1-VERIFY-6',
        `a Session JWT with no ${claim}`,
        { session: { claims: { [claim]: undefined } } },
      ],
    ),
    ['V1-VERIFY-4', 'an expired delegation', { delegation: { now: now - DAY_SECONDS * 1000 } }],
    [
      'V1-VERIFY-4',
      'a delegation for two days',
      { delegation: { claims: { exp: Math.floor(now / 1000) + 2 * DAY_SECONDS } } },
    ],
    ['V1-VERIFY-6', 'a Session JWT for another company', { session: { claims: { aud: INVALID_ORIGIN } } }],
    ['V1-VERIFY-6', 'a Session JWT of another typ', { session: { header: { typ: 'JWT' } } }],
    ['V1-VERIFY-7', 'a Session JWT for another URL', { session: { claims: { htu: INVALID_ORIGIN } } }],
    ['V1-VERIFY-7', 'a Session JWT for another method', { session: { claims: { htm: 'DELETE' } } }],
    ['V1-VERIFY-8', 'a Session JWT that is an hour old', { session: { now: now - 3_600_000 } }],
    ['V1-VERIFY-9', 'a Session JWT with ath and no token', { session: { claims: { ath: 'A'.repeat(43) } } }],
  ]
}

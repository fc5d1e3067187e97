import { randomUUID } from 'node:crypto'
import { parseTokenResponse } from '@poppy-kit/agent'
import { createPingRequest } from '../apis/mcp.ts'
import { type CompanyV01, createRecorder, INVALID_ORIGIN } from '../runner/company.ts'
import { assertCheck, formatValue } from '../runner/findings.ts'
import type { HttpRequest, HttpResponse } from '../runner/http-client.ts'
import { type ProofOptions, sendWithProof } from '../runner/oauth-client.ts'
import { assertRejected, createResponseFailure, parseJsonResponse } from '../runner/responses.ts'
import { type CallTarget, formatTargetName } from '../runner/targets.ts'
import { assertAccepted, checkSignInChallenge, isCredentialError, VERIFIER_FIX, warnUnverified } from './calls.ts'
import type { SessionV01 } from './session-v01.ts'

type RejectionCase = [rule: string, label: string, errors: string[], send: () => Promise<HttpResponse>]

const PROOF_ERRORS = ['invalid_dpop_proof']
// RFC 9449 §7.1 allows either error code.
const BINDING_ERRORS = ['invalid_dpop_proof', 'invalid_token']

function withAuthorization(request: HttpRequest, authorization: string): HttpRequest {
  return { ...request, headers: { ...request.headers, authorization } }
}

/** Calls each target with a valid and a forged proof. The first that verifies gets all rejection cases (0.1 §4.3). */
export async function checkCallsV01(company: CompanyV01, session: SessionV01, targets: CallTarget[]): Promise<void> {
  const { httpClient } = company.context
  let runsAllCases = true
  for (const target of targets) {
    const name = formatTargetName(target)
    const sendRequest = (accessToken: string, overrides: Partial<ProofOptions> = {}) =>
      sendWithProof(httpClient, () => withAuthorization(target.request, `DPoP ${accessToken}`), {
        proofKey: session.key,
        accessToken,
        ...overrides,
      })
    const result = await createRecorder(company, target.step).runCheck(
      {
        rule: 'D01-API-2',
        check: `${name} accepts a Session Token`,
        fix: `Accept it with its proof. Behind a proxy, compare htu with the public URL. ${VERIFIER_FIX}`,
      },
      async () => {
        const token = await session.getToken(target.resource)
        const response = await sendRequest(token)
        assertAccepted(response, target)
        return { token, response, forged: await sendRequest(token, { key: session.unknownKey }) }
      },
    )
    if (!result) continue
    const { token, response, forged } = result
    if (target.access === 'account') await checkSignInChallenge(company, target, response)
    if (target.access === 'open' && !isCredentialError(forged)) {
      warnUnverified(company, target, forged)
      continue
    }

    const rejectionCases: RejectionCase[] = [
      ['D01-DPOP-2', 'a forged proof', PROOF_ERRORS, async () => forged],
      ['D01-DPOP-6', 'a replayed proof', PROOF_ERRORS, () => httpClient.send(response.sent)],
      [
        'D01-DPOP-3',
        'a proof by another key',
        BINDING_ERRORS,
        () => sendRequest(token, { proofKey: session.unknownKey }),
      ],
      [
        'D01-DPOP-4',
        'a proof for another URL',
        PROOF_ERRORS,
        () => sendRequest(token, { claims: { htu: INVALID_ORIGIN } }),
      ],
      [
        'D01-DPOP-4',
        'a proof for another method',
        PROOF_ERRORS,
        () => sendRequest(token, { claims: { htm: 'DELETE' } }),
      ],
      [
        'D01-DPOP-5',
        'a proof that is an hour old',
        PROOF_ERRORS,
        () => sendRequest(token, { now: Date.now() - 3_600_000 }),
      ],
      [
        'D01-DPOP-7',
        'a proof for another token',
        BINDING_ERRORS,
        () => sendRequest(token, { accessToken: randomUUID() }),
      ],
      [
        'D01-ERR-4',
        'a token with no proof',
        BINDING_ERRORS,
        () => httpClient.send(withAuthorization(target.request, `DPoP ${token}`)),
      ],
      [
        'D01-TOKEN-3',
        'a DPoP token sent as Bearer',
        BINDING_ERRORS,
        () => httpClient.send(withAuthorization(target.request, `Bearer ${token}`)),
      ],
      ['D01-ERR-1', 'an unknown token', ['invalid_token'], () => sendRequest(alterToken(token))],
    ]
    for (const [rule, label, errors, send] of runsAllCases ? rejectionCases : rejectionCases.slice(0, 1)) {
      const fix = `Validate this on every request, and respond with 401 with WWW-Authenticate: DPoP error="${errors[0]}".`
      await createRecorder(company, 'sessions').runCheck({ rule, check: `${name} rejects ${label}`, fix }, async () => {
        const response = await send()
        assertRejected(response, [401], errors.find((error) => error === response.error) ?? errors.join(' or '))
        assertCheck(response.headers.has('www-authenticate'), 'The error response has no WWW-Authenticate.')
      })
    }
    runsAllCases = false
  }
}

/** Checks that an MCP server accepts only a Bearer token that was issued for it (0.1 §6). */
export async function checkMcpTokensV01(company: CompanyV01, session: SessionV01, url: string): Promise<void> {
  const recorder = createRecorder(company, 'apis')
  const sendRequest = (token: string) =>
    company.context.httpClient.send(withAuthorization(createPingRequest(url), `Bearer ${token}`))
  await recorder.runCheck(
    {
      rule: 'D01-MCP-1',
      check: 'The MCP server accepts a Bearer token issued for it',
      fix: 'Issue one to a request with no proof and the MCP URL as resource, and accept it there.',
    },
    async () => {
      const issued = await session.requestToken({ proof: false, form: { resource: url, session_id: session.id } })
      const { type, accessToken } = parseTokenResponse(parseJsonResponse(issued), '0.1')
      assertCheck(type === 'Bearer', `token_type is ${formatValue(type)}. Expected "Bearer".`)
      const response = await sendRequest(accessToken.reveal())
      if (isCredentialError(response)) throw createResponseFailure(response)
    },
  )
  await recorder.runCheck(
    { rule: 'D01-MCP-3', check: 'The MCP server rejects other tokens', fix: 'Accept only tokens issued for its URL.' },
    async () => assertRejected(await sendRequest(await session.getToken()), [401], 'invalid_token'),
  )
}

/** Returns an unknown token in the company's format, so that it is not routed to another authentication scheme. */
function alterToken(token: string): string {
  return token.slice(0, -8) + randomUUID().slice(0, 8)
}

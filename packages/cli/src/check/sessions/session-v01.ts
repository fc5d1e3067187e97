import { randomUUID } from 'node:crypto'
import {
  generateSigningKey,
  type Identity,
  parseTokenResponse,
  type SigningKey,
  type SignOptions,
  signSessionAssertion,
} from '@poppy-kit/agent'
import { BROWSER_ASSERTION_TYPE, type IssuerMetadata, JWT_BEARER_GRANT } from '@poppy-kit/protocol'
import { ALLOW_AGENT_FIX, type CompanyV01, createRecorder, INVALID_ORIGIN } from '../runner/company.ts'
import { assertCheck, CheckSkipped, formatValue } from '../runner/findings.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import { createClientAuth, sendWithProof } from '../runner/oauth-client.ts'
import { assertRejected, describeResponse, parseJsonResponse } from '../runner/responses.ts'

/** Overrides that are applied to a valid token request. */
export interface RequestOverrides {
  /** Overrides for the client assertion. */
  client?: SignOptions
  /** Overrides for the Session assertion. */
  assertion?: SignOptions
  /** Overrides for the DPoP proof. `false` omits the proof. */
  proof?: SignOptions | false
  /** Form parameters to add or replace. */
  form?: Record<string, string | undefined>
}

/** A signed-out draft 0.1 Session of the test agent. */
export interface SessionV01 {
  /** The test agent's identity. */
  identity: Identity
  /** The Session id. */
  id: string
  /** The `sub` of the Session assertion. */
  userId: string
  /** Returns a Session Token for `resource`. Only the newest is reused, because renewal may invalidate the others. */
  getToken(resource?: string): Promise<string>
  /** The key that the token is bound to. */
  key: SigningKey
  /** A key that is not in the agent's key set and is bound to no token. */
  unknownKey: SigningKey
  /** Sends a token request for the Session's user. */
  requestToken(overrides?: RequestOverrides): Promise<HttpResponse>
}

/** Starts a Session, and checks that each invalid token request is rejected (0.1 §4.2). */
export async function checkSessionsV01(
  company: CompanyV01,
  issuer: IssuerMetadata,
  identity: Identity,
): Promise<SessionV01 | undefined> {
  const { context } = company
  const recorder = createRecorder(company, 'sessions')
  const url = issuer.token_endpoint
  const [key, unknownKey] = await Promise.all([generateSigningKey(), generateSigningKey()])
  const userId = randomUUID()

  function requestToken({ client, assertion, proof = {}, form }: RequestOverrides = {}): Promise<HttpResponse> {
    const buildRequest = async () => ({
      url,
      form: {
        grant_type: JWT_BEARER_GRANT,
        assertion: await signSessionAssertion(identity, { userId, tokenEndpoint: url }, assertion),
        ...(await createClientAuth(identity, url, client)),
        ...form,
      },
    })
    return proof
      ? sendWithProof(context.httpClient, buildRequest, { proofKey: key, ...proof })
      : buildRequest().then((request) => context.httpClient.send(request))
  }

  const usedAssertion = await signSessionAssertion(identity, { userId, tokenEndpoint: url })
  const started = await recorder.runCheck(
    {
      rule: 'D01-SESSION-3',
      check: 'A valid request starts a signed-out Session',
      fix: 'Accept the jwt-bearer grant at the published URL, and respond with all six properties. Behind a proxy, compare aud and htu with the public URL.',
    },
    async () => {
      const response = await requestToken({ form: { assertion: usedAssertion } })
      if (response.error === 'invalid_client') throw new CheckSkipped(describeResponse(response), ALLOW_AGENT_FIX)
      const body = parseJsonResponse(response)
      const { type, sessionId: id = '' } = parseTokenResponse(body, '0.1')
      const { scope, signed_in } = body
      assertCheck(type === 'DPoP', `token_type is ${formatValue(type)}, not "DPoP".`)
      assertCheck(
        scope === '' && signed_in === false,
        `scope is ${formatValue(scope)} and signed_in is ${formatValue(signed_in)}. Expected "" and false.`,
      )
      return { id, cacheControl: response.headers.get('cache-control') ?? undefined }
    },
  )
  if (!started) return undefined
  context.isAgentAuthenticated = true
  const { id, cacheControl } = started
  let newest: { resource: string | undefined; token: string } | undefined
  async function getToken(resource?: string): Promise<string> {
    if (newest && newest.resource === resource) return newest.token
    const body = parseJsonResponse(await requestToken({ form: { resource, session_id: id } }))
    newest = { resource, token: parseTokenResponse(body, '0.1').accessToken.reveal() }
    return newest.token
  }
  recorder.recordCheck(
    { rule: 'D01-SEC-1', check: 'Tokens are not cached', fix: 'Send Cache-Control: no-store with each.' },
    !cacheControl?.includes('no-store') && `Cache-Control is ${formatValue(cacheControl)}. Expected no-store.`,
  )
  await recorder.runCheck(
    {
      rule: 'D01-SESSION-4',
      check: 'A Session can be renewed',
      fix: 'Given session_id, issue a token for that Session.',
    },
    async () => {
      const renewed = parseJsonResponse(await requestToken({ form: { session_id: id } }))
      assertCheck(renewed.session_id === id, 'The session_id of the response differs from that of the request.')
    },
  )

  const rejectionCases: [rule: string, label: string, error: string, RequestOverrides][] = [
    ['D01-CLIENT-3', 'A client assertion signed by another key', 'invalid_client', { client: { key: unknownKey } }],
    [
      'D01-CLIENT-3',
      'A client assertion for another audience',
      'invalid_client',
      { client: { claims: { aud: INVALID_ORIGIN } } },
    ],
    ['D01-SESSION-2', 'A replayed Session assertion', 'invalid_grant', { form: { assertion: usedAssertion } }],
    ['D01-SESSION-1', 'A Session assertion signed by another key', 'invalid_grant', { assertion: { key: unknownKey } }],
    [
      'D01-SESSION-1',
      'A Session assertion for another audience',
      'invalid_grant',
      { assertion: { claims: { aud: INVALID_ORIGIN } } },
    ],
    ['D01-SESSION-1', 'An expired Session assertion', 'invalid_grant', { assertion: { now: Date.now() - 3_600_000 } }],
    [
      'D01-WEB-2',
      'A browser assertion in place of a Session assertion',
      'invalid_grant',
      { assertion: { header: { typ: BROWSER_ASSERTION_TYPE } } },
    ],
    [
      'D01-SESSION-4',
      "Renewal of another user's Session",
      'invalid_session',
      { assertion: { claims: { sub: randomUUID() } }, form: { session_id: id } },
    ],
    ['D01-DPOP-1', 'A token request with no proof', 'invalid_dpop_proof', { proof: false }],
    [
      'D01-DPOP-4',
      'A token request whose proof is for another URL',
      'invalid_dpop_proof',
      { proof: { claims: { htu: INVALID_ORIGIN } } },
    ],
  ]
  for (const [rule, label, error, overrides] of rejectionCases) {
    const status = error === 'invalid_client' ? 401 : 400
    const fix = `Validate this at the token endpoint, and respond with ${status} ${error}.`
    await recorder.runCheck({ rule, check: `${label} is rejected`, fix }, async () =>
      assertRejected(await requestToken(overrides), [status], error),
    )
  }
  return { identity, id, userId, getToken, key, unknownKey, requestToken }
}

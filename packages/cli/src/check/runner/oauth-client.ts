import { type Identity, type SigningKey, type SignOptions, signClientAssertion, signDpopProof } from '@poppy-kit/agent'
import { CLIENT_ASSERTION_TYPE, type IssuerMetadata, VERSION_PROFILES, type Version } from '@poppy-kit/protocol'
import type { HttpClient, HttpRequest, HttpResponse } from './http-client.ts'

export interface ProofOptions extends SignOptions {
  /** The key whose public part is in the proof's `jwk` header. */
  proofKey: SigningKey
  /** The token to hash into `ath`. */
  accessToken?: string
}

/** Returns the `aud` of a client assertion that is sent to `endpoint`. */
export function getClientAudience(version: Version, { issuer }: IssuerMetadata, endpoint: string): string {
  return VERSION_PROFILES[version].requiresIssuerAudience ? issuer : endpoint
}

export async function createClientAuth(
  identity: Identity,
  audience: string,
  overrides?: SignOptions,
): Promise<Record<string, string>> {
  const client_assertion = await signClientAssertion(identity, audience, overrides)
  return { client_id: identity.clientId, client_assertion_type: CLIENT_ASSERTION_TYPE, client_assertion }
}

/** Sends a request with a DPoP proof, retrying once for a nonce (RFC 9449 §8). `sent` is the last request. */
export async function sendWithProof(
  httpClient: HttpClient,
  buildRequest: () => HttpRequest | Promise<HttpRequest>,
  { proofKey, accessToken, ...overrides }: ProofOptions,
  nonce?: string,
): Promise<HttpResponse & { sent: HttpRequest }> {
  const request = await buildRequest()
  httpClient.assertUrlAllowed(request.url)
  const method = request.form || request.json ? 'POST' : 'GET'
  const dpop = await signDpopProof(proofKey, { method, url: request.url, accessToken, nonce }, overrides)
  const sent = { ...request, headers: { ...request.headers, dpop } }
  const response = await httpClient.send(sent)
  const requiredNonce = !nonce && response.error === 'use_dpop_nonce' && response.headers.get('dpop-nonce')
  return requiredNonce
    ? sendWithProof(httpClient, buildRequest, { proofKey, accessToken, ...overrides }, requiredNonce)
    : { ...response, sent }
}

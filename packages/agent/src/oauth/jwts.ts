import { BROWSER_ASSERTION_TYPE, DELEGATION_TYPE, DPOP_TYPE, SESSION_JWT_TYPE } from '@poppy-kit/protocol'
import { CompactSign } from 'jose'
import { reveal, type Secret } from '../secret.ts'
import type { Identity } from './identity.ts'
import { generateRandomId, type SigningKey, sha256 } from './keys.ts'

/** The last argument of every signing function. All options except `now` exist to build invalid JWTs for tests. */
export interface SignOptions {
  /** The signing time, in milliseconds since the epoch. */
  now?: number
  /** Overrides header parameters. `undefined` removes one. */
  header?: Record<string, unknown>
  /** Overrides claims. `undefined` removes one. */
  claims?: Record<string, unknown>
  /** Signs with this key, while the header still identifies the original key. */
  key?: SigningKey
}

/** The request that a DPoP proof or a Session JWT is bound to. */
export interface SignedRequest {
  /** The HTTP method, for the `htm` claim. */
  method: string
  /** The request URL. The `htu` claim omits its query and fragment. */
  url: string | URL
  /** The request's access token, hashed into the `ath` claim. */
  accessToken?: string | Secret
}

const ASSERTION_SECONDS = 60
export const DELEGATION_SECONDS = 3600

interface JwtParts {
  header: Record<string, unknown>
  claims: Record<string, unknown>
  lifetimeSeconds?: number
}

function sign(
  key: SigningKey,
  { header, claims, lifetimeSeconds }: JwtParts,
  options: SignOptions = {},
): Promise<string> {
  const iat = Math.floor((options.now ?? Date.now()) / 1000)
  const exp = lifetimeSeconds && iat + lifetimeSeconds
  const payload = JSON.stringify({ ...claims, iat, exp, jti: generateRandomId(), ...options.claims })
  return new CompactSign(new TextEncoder().encode(payload))
    .setProtectedHeader({ alg: key.alg, ...header, ...options.header })
    .sign((options.key ?? key).privateKey)
}

function signAssertion({ clientId, key }: Identity, parts: JwtParts, options?: SignOptions): Promise<string> {
  const header = { kid: key.kid, ...parts.header }
  const claims = { iss: clientId, ...parts.claims }
  return sign(key, { header, claims, lifetimeSeconds: parts.lifetimeSeconds ?? ASSERTION_SECONDS }, options)
}

async function createRequestClaims({ method, url, accessToken }: SignedRequest): Promise<Record<string, unknown>> {
  const { origin, pathname } = new URL(url)
  return { htm: method, htu: origin + pathname, ath: accessToken && (await sha256(reveal(accessToken))) }
}

/** Signs a `client_assertion` (RFC 7523), for either version. `typ` is optional there, but some issuers require it. */
export function signClientAssertion(identity: Identity, audience: string, options?: SignOptions): Promise<string> {
  return signAssertion(identity, { header: { typ: 'JWT' }, claims: { sub: identity.clientId, aud: audience } }, options)
}

/** Signs the `assertion` that starts or renews a draft 0.1 Session (0.1 §4.2). */
export function signSessionAssertion(
  identity: Identity,
  about: { userId: string; tokenEndpoint: string },
  options?: SignOptions,
): Promise<string> {
  return signAssertion(identity, { header: {}, claims: { sub: about.userId, aud: about.tokenEndpoint } }, options)
}

/** Signs the `assertion` that joins a browser to a draft 0.1 Session (0.1 §5). */
export function signBrowserAssertion(
  identity: Identity,
  about: { userId: string; sessionId: string; endpoint: string; returnTo: string },
  options?: SignOptions,
): Promise<string> {
  const claims = { sub: about.userId, aud: about.endpoint, session_id: about.sessionId, return_to: about.returnTo }
  return signAssertion(identity, { header: { typ: BROWSER_ASSERTION_TYPE }, claims }, options)
}

/** Signs the value of the `DPoP` header (RFC 9449 §4.2). */
export async function signDpopProof(
  key: SigningKey,
  request: SignedRequest & { nonce?: string },
  options?: SignOptions,
): Promise<string> {
  const claims = { ...(await createRequestClaims(request)), nonce: request.nonce }
  return sign(key, { header: { typ: DPOP_TYPE, jwk: key.publicJwk }, claims }, options)
}

/** Signs a delegation that authorizes `delegatedKey` to sign 1.0 Session JWTs for one hour (1.0 §5.2). */
export function signDelegation(identity: Identity, delegatedKey: SigningKey, options?: SignOptions): Promise<string> {
  const claims = { cnf: { jwk: delegatedKey.publicJwk } }
  const parts = { header: { typ: DELEGATION_TYPE }, claims, lifetimeSeconds: DELEGATION_SECONDS }
  return signAssertion(identity, parts, options)
}

/** The Session's values in a 1.0 Session JWT. */
export interface SessionClaims {
  /** The agent's client ID, for `iss`. */
  clientId: string
  /** The JWT from {@link signDelegation}, for the `poppy_dlg` header parameter. */
  delegation: string
  /** The company identifier, for `aud`. */
  audience: string
  /** The Session ID, for `sid`. */
  sessionId: string
  /** The User ID, for `sub`. */
  userId: string
  /** Distinguishes one operator's agents for a user, for `agent_id`. */
  agentId?: string
}

/** Signs the value of the `Poppy-Session` header (1.0 §5.2). */
export async function signSessionJwt(
  delegatedKey: SigningKey,
  about: SessionClaims & SignedRequest,
  options?: SignOptions,
): Promise<string> {
  const header = { typ: SESSION_JWT_TYPE, kid: delegatedKey.kid, poppy_dlg: about.delegation }
  const { clientId: iss, audience: aud, sessionId: sid, userId: sub, agentId: agent_id } = about
  const claims = { iss, aud, sid, sub, agent_id, ...(await createRequestClaims(about)) }
  return sign(delegatedKey, { header, claims }, options)
}

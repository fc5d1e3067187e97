import { PoppyError, RateLimitError, type Session } from '@poppy-kit/agent'
import type { Company } from '../runner/company.ts'
import { CheckSkipped } from '../runner/findings.ts'
import type { HttpRequest, HttpResponse } from '../runner/http-client.ts'

/** The test agent after a sign-in. */
export interface SignedInAgent {
  /** The company, in the version of the sign-in. */
  company: Company
  /** The signed-in Session. */
  session: Session
  /** Another user's Session, which never signs in. */
  signedOutSession: Session
}

/** A request whose method is explicit, because credentials are bound to it. */
export type RouteRequest = HttpRequest & { method: string }

/** Adds the credentials of `session`, with an access token that is limited to `scopes` if they are given. */
export async function signRequest(
  session: Session,
  request: RouteRequest,
  scopes?: string[],
  nonce?: string,
): Promise<HttpRequest> {
  const credentials = await session.sign(request.method, request.url, { scopes, nonce }).catch((error) => {
    const isNarrowingRejected = scopes && error instanceof PoppyError && error.code === 'invalid_scope'
    throw isNarrowingRejected || error instanceof RateLimitError ? new CheckSkipped(error.message) : error
  })
  return { ...request, headers: { accept: 'application/json, */*;q=0.8', ...request.headers, ...credentials } }
}

/** Sends `request` in `session`, and retries once with a DPoP nonce (RFC 9449 §9). */
export async function sendAs(
  { company }: SignedInAgent,
  session: Session,
  request: RouteRequest,
  scopes?: string[],
): Promise<HttpResponse> {
  const send = async (nonce?: string) =>
    company.context.httpClient.send(await signRequest(session, request, scopes, nonce))
  const response = await send()
  const nonce = response.error === 'use_dpop_nonce' && response.headers.get('dpop-nonce')
  return nonce ? send(nonce) : response
}

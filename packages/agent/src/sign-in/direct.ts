import { z } from 'zod'
import { createInvalidResponseError, PoppyError } from '../errors.ts'
import { parseResponse } from '../http/response-parsing.ts'
import { generateRandomId, sha256 } from '../oauth/keys.ts'
import { Secret } from '../secret.ts'
import type { SessionContext } from '../session-context.ts'
import type { CallOptions } from '../time.ts'
import { CLIENT_PROFILES } from '../versions.ts'
import { beginSignIn, type SignInOptions, type SignInResult } from './attempt.ts'

/** A pending direct sign-in. */
export interface DirectSignIn {
  /** The authorization URL for the user to open in their own browser. */
  readonly url: string
  /** The OAuth `state`. The redirect's query includes it, so a server can look this sign-in up by it. */
  readonly state: string
  /** The time by which `url` must be opened, if the request was pushed (RFC 9126 §2.2). */
  readonly expiresAt?: Date
  /** Completes the sign-in with the URL that the user's browser was redirected to. It can be used once. */
  finish(redirect: string | URL, options?: CallOptions): Promise<SignInResult>
}

const pushedSchema = z.object({
  request_uri: z.string().min(1),
  expires_in: z.number().positive().optional().catch(undefined),
})

/** The authorization code flow with PKCE (0.1 §4.5, 1.0 §4.2). */
export async function startDirectSignIn(context: SessionContext, options: SignInOptions): Promise<DirectSignIn> {
  const { identity, company, transport, oauth, adapter } = context
  const attempt = beginSignIn(context, 'direct', options)
  const { redirectUri, clientId } = identity
  if (!redirectUri)
    throw new PoppyError('no_redirect_uri', 'Direct sign-in requires identity.redirectUri, which is undefined.')
  const url = transport.validateUrl(attempt.offer.endpoint)
  const state = generateRandomId()
  const verifier = generateRandomId(32)

  let expiresAt: Date | undefined
  let query: Record<string, string> = {
    response_type: 'code',
    redirect_uri: redirectUri,
    scope: attempt.scope,
    state,
    code_challenge: await sha256(verifier),
    code_challenge_method: 'S256',
    prompt: 'consent',
  }
  const { pushed_authorization_request_endpoint: pushEndpoint, require_pushed_authorization_requests } = oauth.issuer
  if (
    pushEndpoint &&
    (CLIENT_PROFILES[company.version].prefersPushedAuthorization || require_pushed_authorization_requests)
  ) {
    const pushed = await oauth.post(pushEndpoint, query, { dpop: adapter.usesDpop, signal: options.signal })
    const { request_uri, expires_in } = parseResponse(pushedSchema, pushed, 'The pushed authorization response')
    query = { request_uri }
    if (expires_in) expiresAt = new Date(transport.clock.now() + expires_in * 1000)
  }
  for (const [name, value] of Object.entries({ client_id: clientId, ...query })) url.searchParams.set(name, value)

  let isUsed = false
  async function finish(redirect: string | URL, { signal }: CallOptions = {}): Promise<SignInResult> {
    signal?.throwIfAborted()
    const redirectParameters = URL.parse(String(redirect), redirectUri)?.searchParams
    const getSingleParameter = (name: string): string | undefined => {
      const [value, duplicate] = redirectParameters?.getAll(name) ?? []
      return duplicate === undefined ? value : undefined
    }
    if (getSingleParameter('state') !== state)
      throw new PoppyError(
        'invalid_state',
        "The redirect's state parameter is missing, repeated or from another sign-in.",
      )
    if (isUsed)
      throw new PoppyError('invalid_state', 'finish() was already called for this sign-in. Start a new sign-in.')
    isUsed = true
    // RFC 9207: prevents a mix-up attack, in which one company receives a code that another issued.
    if (getSingleParameter('iss') !== company.id)
      throw createInvalidResponseError(
        `The redirect's iss is ${getSingleParameter('iss') ?? 'missing or repeated'}; expected ${company.id}.`,
      )
    const error = getSingleParameter('error')
    if (error)
      throw new PoppyError(error, `The sign-in ended with ${error}. ${getSingleParameter('error_description') ?? ''}`)
    const code = getSingleParameter('code')
    if (!code) throw createInvalidResponseError('The redirect has no code.')
    const proof = { code: new Secret(code), code_verifier: new Secret(verifier) }
    return attempt.redeemGrant({ grant_type: 'authorization_code', redirect_uri: redirectUri, ...proof }, signal)
  }

  return { url: url.href, state, expiresAt, finish }
}

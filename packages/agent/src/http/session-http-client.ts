import type { JsonObject } from '@poppy-kit/protocol'
import type { AudienceResolver } from '../apis/service-resolver.ts'
import { type RefusalError, ScopeError } from '../errors.ts'
import { type SignOptions, signDpopProof } from '../oauth/jwts.ts'
import type { SigningKey } from '../oauth/keys.ts'
import type { SessionAdapter } from '../oauth/session-adapter.ts'
import type { AccessToken, TokenManager } from '../oauth/token-manager.ts'
import { withAbortSignal } from '../time.ts'
import { createResponseError, toResponseError } from './error-responses.ts'
import { type BufferedRequest, isWrite } from './requests.ts'
import type { RetryAfterTracker } from './retry-after-tracker.ts'
import { discardBody, type ParsedResponse, type Transport } from './transport.ts'

/** A request in a Session. */
export interface SessionRequest extends BufferedRequest {
  /** Selects the access token. `undefined` selects the default token, and `null` sends none. */
  audience?: AudienceResolver | null
  /** The request has the same effect whether or not the Session is still signed in. */
  allowSignedOut?: boolean
}

/** Error codes about credentials or rate limits, by status. Any other error response belongs to the service. */
const PROTOCOL_ERROR_CODES: Record<number, string[]> = {
  400: ['invalid_session', 'session_ended', 'version_unsupported'],
  401: ['invalid_token', 'invalid_dpop_proof', 'use_dpop_nonce', 'sign_in_required'],
  403: ['sign_in_required', 'insufficient_scope', 'extension_required'],
  429: ['rate_limited'],
}

type RetryAction = 'nonce' | 'token' | 'session'

/** Sends requests in a Session, and retries once per recoverable cause of rejection. */
export class SessionHttpClient {
  readonly #transport: Transport
  readonly #adapter: SessionAdapter
  readonly #tokens: TokenManager
  readonly #dpopKey: SigningKey
  readonly #retryAfterTracker: RetryAfterTracker
  readonly #nonces = new Map<string, string>()

  constructor(
    transport: Transport,
    adapter: SessionAdapter,
    tokens: TokenManager,
    dpopKey: SigningKey,
    retryAfterTracker: RetryAfterTracker,
  ) {
    this.#transport = transport
    this.#adapter = adapter
    this.#tokens = tokens
    this.#dpopKey = dpopKey
    this.#retryAfterTracker = retryAfterTracker
  }

  /** Throws protocol errors and returns any other response. The JSON body of an error response is parsed. */
  async send(request: SessionRequest): Promise<ParsedResponse> {
    const { url, method, signal } = request
    signal?.throwIfAborted()
    this.#transport.validateUrl(url)
    this.#retryAfterTracker.throwIfBlocked(method, url)
    const isForAccount = isWrite(request) && !request.allowSignedOut && request.audience !== null
    const intendedScopes = isForAccount && this.#tokens.signedIn ? this.#tokens.scopes : undefined
    const attemptedActions = new Set<RetryAction>()
    for (;;) {
      const token = await this.#getToken(request)
      // If the sign-in has expired, a write intended for the account must not be sent signed out.
      if (intendedScopes && !token?.signedIn) throw new ScopeError('sign_in_required', intendedScopes, 401)
      const { sessionId } = this.#adapter
      const headers = { ...request.headers, ...(await this.#createCredentialHeaders(request, token)) }
      const response = await this.#transport.send({ ...request, headers })
      const nonce = response.headers.get('dpop-nonce')
      if (nonce) this.#nonces.set(url.origin, nonce)
      if (response.status < 400) return { response, body: {} }

      const parsed = { ...(await this.#transport.peekJson(response, signal)), token: token?.value }
      const responseError = createResponseError(parsed, this.#transport.clock)
      if (!PROTOCOL_ERROR_CODES[responseError.status]?.includes(responseError.code)) return parsed
      discardBody(parsed.response)
      this.#retryAfterTracker.recordError(method, url, responseError)

      const retryAction = getRetryAction(responseError, token)
      if (!retryAction || attemptedActions.has(retryAction)) throw responseError
      attemptedActions.add(retryAction)
      if (retryAction === 'token') this.#tokens.evictToken(token)
      if (retryAction === 'session' && this.#adapter.sessionId === sessionId) this.#adapter.restart()
    }
  }

  /** For the protocol's own endpoints: throws unless the status is 2xx. */
  async sendOrThrow(request: SessionRequest): Promise<Response> {
    const parsed = await this.send(request)
    if (!parsed.response.ok) throw toResponseError(parsed, this.#transport.clock)
    return parsed.response
  }

  async fetchJson(request: SessionRequest): Promise<JsonObject> {
    const label = `The response from ${request.url.origin}${request.url.pathname}`
    return this.#transport.readJson(await this.sendOrThrow(request), label, request.signal)
  }

  /** Returns the credential headers of `request`. `options` applies to its Session JWT, or to its DPoP proof in 0.1. */
  async signRequest(
    request: SessionRequest,
    options?: SignOptions & { nonce?: string },
  ): Promise<Record<string, string>> {
    if (options?.nonce) this.#nonces.set(request.url.origin, options.nonce)
    return this.#createCredentialHeaders(request, await this.#getToken(request), options)
  }

  async #getToken({ audience, signal }: SessionRequest): Promise<AccessToken | undefined> {
    if (audience === null || !this.#tokens.isTokenRequired) return undefined
    const resolveToken = async (): Promise<AccessToken | undefined> => this.#tokens.getToken((await audience?.()) ?? {})
    return withAbortSignal(resolveToken(), signal)
  }

  async #createCredentialHeaders(
    { method, url }: BufferedRequest,
    token: AccessToken | undefined,
    options?: SignOptions,
  ): Promise<Record<string, string>> {
    const signed = { method, url, accessToken: token?.value }
    const sessionHeaders = await this.#adapter.createSessionHeaders?.(signed, options)
    const headers = { ...sessionHeaders }
    if (token) headers.authorization = `${token.type} ${token.value.reveal()}`
    if (token?.type === 'DPoP') {
      const proofOptions = { now: this.#transport.clock.now(), ...(!sessionHeaders && options) }
      const nonce = this.#nonces.get(url.origin)
      headers.dpop = await signDpopProof(this.#dpopKey, { ...signed, nonce }, proofOptions)
    }
    return headers
  }
}

function getRetryAction({ code }: RefusalError, token: AccessToken | undefined): RetryAction | undefined {
  if (code === 'session_ended') return 'session'
  if (code === 'use_dpop_nonce' && token?.type === 'DPoP') return 'nonce'
  if (code === 'invalid_token' && token) return 'token'
  // In draft 0.1, this error also reports that the user signed out in another Session (0.1 §4.9).
  return code === 'sign_in_required' && token?.signedIn ? 'token' : undefined
}

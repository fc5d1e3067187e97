import { CLIENT_ASSERTION_TYPE, type JsonObject, VERSION_PROFILES, type Version } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { CompanyProfile } from '../discovery/profile.ts'
import { createNotOfferedError } from '../errors.ts'
import { toResponseError } from '../http/error-responses.ts'
import { idSchema, optional, parseResponse, splitScopes } from '../http/response-parsing.ts'
import type { RetryAfterTracker } from '../http/retry-after-tracker.ts'
import { discardBody, type ParsedResponse, type Transport } from '../http/transport.ts'
import { reveal, Secret } from '../secret.ts'
import type { Identity } from './identity.ts'
import { signClientAssertion, signDpopProof } from './jwts.ts'
import type { SigningKey } from './keys.ts'

/** Form fields. `undefined` values are omitted. */
export type Form = Record<string, string | Secret | undefined>

/** A parsed token response (RFC 6749 §5.1). */
export interface TokenResponse {
  /** The access token. */
  accessToken: Secret
  /** The token type, with its letter case normalized. */
  type: 'Bearer' | 'DPoP'
  /** The lifetime of the access token. */
  expiresInSeconds?: number
  /** The refresh token, if one was issued. */
  refreshToken?: Secret
  /** The granted scopes. Absent if they equal the requested scopes. */
  scopes?: string[]
  /** The ID of the token's Session. Draft 0.1 only. */
  sessionId?: string
  /** Whether the Session is signed in. Draft 0.1 only. */
  signedIn?: boolean
}

const tokenSchema = z.object({
  // The token is sent in a header, and the error for an invalid header value would include it.
  access_token: z.string().regex(/^[\x21-\x7e]+$/, 'expected printable ASCII'),
  token_type: z.string().regex(/^(bearer|dpop)$/i, 'expected Bearer or DPoP'),
  expires_in: optional(z.number().positive()),
  refresh_token: optional(z.string().min(1)),
  scope: optional(z.string()),
})
const sessionSchema = z.object({
  session_id: idSchema,
  signed_in: z.boolean(),
  expires_in: z.number(),
  scope: z.string(),
})

/** Parses a successful token response according to `version`. */
export function parseTokenResponse(value: unknown, version: Version): TokenResponse {
  const token = parseResponse(tokenSchema, value, 'The token response')
  const session = VERSION_PROFILES[version].storesSessions
    ? parseResponse(sessionSchema, value, 'The token response')
    : undefined
  return {
    accessToken: new Secret(token.access_token),
    type: token.token_type.toLowerCase() === 'dpop' ? 'DPoP' : 'Bearer',
    expiresInSeconds: token.expires_in,
    refreshToken: token.refresh_token === undefined ? undefined : new Secret(token.refresh_token),
    scopes: token.scope === undefined ? undefined : splitScopes(token.scope),
    sessionId: session?.session_id,
    signedIn: session?.signed_in,
  }
}

export interface PostOptions {
  dpop?: boolean
  signal?: AbortSignal
  /** The protocol version of the request. The default is the Session's. */
  version?: Version
}

/** Sends client-authenticated POST requests to the company's authorization server. */
export class OAuthClient {
  readonly #transport: Transport
  readonly #identity: Identity
  readonly #company: CompanyProfile
  readonly #dpopKey: SigningKey
  readonly #retryAfterTracker: RetryAfterTracker
  #nonce: string | undefined

  constructor(
    transport: Transport,
    identity: Identity,
    company: CompanyProfile,
    dpopKey: SigningKey,
    retryAfterTracker: RetryAfterTracker,
  ) {
    this.#transport = transport
    this.#identity = identity
    this.#company = company
    this.#dpopKey = dpopKey
    this.#retryAfterTracker = retryAfterTracker
  }

  get issuer(): NonNullable<CompanyProfile['issuer']> {
    if (!this.#company.issuer)
      throw createNotOfferedError(this.#company, `Sessions or sign-in in Poppy ${this.#company.version}`)
    return this.#company.issuer
  }

  /** Returns the JSON body of a 2xx response, and throws for any other status. */
  async post(endpoint: string, form: Form, options: PostOptions = {}): Promise<JsonObject> {
    const parsed = await this.send(endpoint, form, options)
    if (!parsed.response.ok) throw this.createError(parsed, form)
    return this.#transport.readJson(parsed.response, `The response from ${endpoint}`, options.signal)
  }

  async revoke(refreshToken: string, version: Version): Promise<void> {
    const form = { token: new Secret(refreshToken), token_type_hint: 'refresh_token' }
    const parsed = await this.send(this.issuer.revocation_endpoint, form, { version })
    if (!parsed.response.ok) throw this.createError(parsed, form)
    discardBody(parsed.response)
  }

  createError(parsed: ParsedResponse, form: Form): Error {
    const secrets = Object.values(form).filter((value) => value instanceof Secret)
    return toResponseError(parsed, this.#transport.clock, secrets)
  }

  /** Retries once after `use_dpop_nonce` (RFC 9449 §8). The JSON body of an error response is parsed. */
  async send(endpoint: string, form: Form, options: PostOptions): Promise<ParsedResponse> {
    const url = this.#transport.validateUrl(endpoint)
    this.#retryAfterTracker.throwIfBlocked('POST', url)
    let parsed = await this.#sendOnce(endpoint, url, form, options)
    if (parsed.body.error === 'use_dpop_nonce' && options.dpop) {
      discardBody(parsed.response)
      parsed = await this.#sendOnce(endpoint, url, form, options)
    }
    if (parsed.response.status === 429)
      this.#retryAfterTracker.recordError('POST', url, toResponseError(parsed, this.#transport.clock))
    return parsed
  }

  async #sendOnce(endpoint: string, url: URL, form: Form, options: PostOptions): Promise<ParsedResponse> {
    const { dpop, signal, version = this.#company.version } = options
    const now = this.#transport.clock.now()
    // Draft 0.1 expects an endpoint URL as `aud`. Using the called endpoint prevents a malicious company from obtaining
    // an assertion that is valid at another company.
    const audience = VERSION_PROFILES[version].requiresIssuerAudience ? this.issuer.issuer : endpoint
    const fields: Form = {
      ...form,
      client_id: this.#identity.clientId,
      client_assertion_type: CLIENT_ASSERTION_TYPE,
      client_assertion: await signClientAssertion(this.#identity, audience, { now }),
    }
    const body = new URLSearchParams()
    for (const [name, value] of Object.entries(fields)) if (value !== undefined) body.set(name, reveal(value))
    const headers: Record<string, string> = {
      'content-type': 'application/x-www-form-urlencoded',
      accept: 'application/json',
    }
    if (dpop) headers.dpop = await signDpopProof(this.#dpopKey, { method: 'POST', url, nonce: this.#nonce }, { now })
    const response = await this.#transport.send({ url, method: 'POST', headers, body: String(body), signal })
    this.#nonce = response.headers.get('dpop-nonce') ?? this.#nonce
    return response.ok ? { response, body: {} } : this.#transport.peekJson(response, signal)
  }
}

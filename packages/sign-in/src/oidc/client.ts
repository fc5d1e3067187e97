import type { SiteContext } from '@poppy-kit/core'
import { ConfigError, isJsonObject, ProtocolError, parseSecureUrl, unavailable } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import type { Configuration } from 'openid-client'
import type { OidcClaims, OidcSettings } from './options.ts'

type OpenidClientModule = typeof import('openid-client')

/** The values that bind an authorization response to one login attempt in one browser. */
export interface LoginAttempt {
  redirectUri: string
  state: string
  nonce: string
  verifier: string
}

// Without discovery, the server's signing algorithm is unknown.
const ID_TOKEN_ALGORITHMS = ['RS256', 'PS256', 'ES256', 'EdDSA', 'Ed25519', 'HS256']

const USERINFO_REJECTION_STATUSES: ReadonlySet<unknown> = new Set([400, 401, 403, 404, 405])

/** An OAuth client of the company's authorization server. */
export class OidcClient {
  readonly #settings: OidcSettings
  readonly #isLocal: boolean
  #configuration: Promise<Configuration> | undefined

  constructor(site: SiteContext, settings: OidcSettings) {
    this.#settings = settings
    this.#isLocal = site.urls.local
    for (const [name, url] of Object.entries({ issuer: settings.issuer, ...settings.endpoints })) {
      if (url !== undefined && !parseSecureUrl(url, this.#isLocal)) {
        throw new ConfigError(
          'invalid_url',
          `oidcLogin: ${name} is not a valid secure URL; expected an absolute HTTPS URL.`,
        )
      }
    }
    site.onReady(importOpenidClient)
  }

  async buildAuthorizationUrl({ redirectUri, state, nonce, verifier }: LoginAttempt): Promise<string> {
    const { scope, parameters, isOpenid } = this.#settings
    const openid = await importOpenidClient()
    return openid.buildAuthorizationUrl(await this.#getConfiguration(openid), {
      ...parameters,
      ...(scope && { scope }),
      ...(isOpenid && { nonce }),
      redirect_uri: redirectUri,
      state,
      code_challenge: sha256(verifier),
      code_challenge_method: 'S256',
    }).href
  }

  /** Redeems the authorization response in `query` and returns the user's claims. The tokens are not stored. */
  async redeemCode({ redirectUri, state, nonce, verifier }: LoginAttempt, query: string): Promise<OidcClaims> {
    const { isOpenid, endpoints } = this.#settings
    const openid = await importOpenidClient()
    const configuration = await this.#getConfiguration(openid)
    try {
      const tokens = await openid.authorizationCodeGrant(configuration, new URL(`${redirectUri}?${query}`), {
        expectedState: state,
        pkceCodeVerifier: verifier,
        expectedNonce: isOpenid ? nonce : undefined,
      })
      if (endpoints?.user) return await fetchUser(openid, configuration, tokens.access_token, endpoints.user)
      const claims = tokens.claims() as OidcClaims & { sub: string }
      if (!configuration.serverMetadata().userinfo_endpoint) return claims
      return { ...(await fetchUserInfo(openid, configuration, tokens.access_token, claims.sub)), ...claims }
    } catch (error) {
      throw translateClientError(openid, error)
    }
  }

  /** Caches the configuration but not a failure, so that the site starts during an outage and recovers after it. */
  #getConfiguration(openid: OpenidClientModule): Promise<Configuration> {
    this.#configuration ??= this.#loadConfiguration(openid).catch((error) => {
      this.#configuration = undefined
      throw error instanceof ConfigError ? error : createServerError(error)
    })
    return this.#configuration
  }

  async #loadConfiguration(openid: OpenidClientModule): Promise<Configuration> {
    const { issuer, clientId, clientSecret, clientAuth, endpoints, timeoutSeconds: timeout } = this.#settings
    const clientAuthentication = (clientAuth === 'basic' ? openid.ClientSecretBasic : openid.ClientSecretPost)(
      clientSecret,
    )
    const execute = this.#isLocal ? [openid.allowInsecureRequests] : []
    if (endpoints) {
      const metadata = {
        issuer,
        authorization_endpoint: endpoints.authorization,
        token_endpoint: endpoints.token,
        id_token_signing_alg_values_supported: ID_TOKEN_ALGORITHMS,
      }
      const configuration = new openid.Configuration(metadata, clientId, undefined, clientAuthentication)
      for (const configure of execute) configure(configuration)
      return Object.assign(configuration, { timeout })
    }
    // With the full document URL, openid-client skips its issuer check. The check below ignores a trailing slash.
    const normalizeIssuer = (url: string): string | undefined => URL.parse(url)?.href.replace(/\/$/, '')
    const metadataUrl = new URL(`${normalizeIssuer(issuer)}/.well-known/openid-configuration`)
    const configuration = await openid.discovery(metadataUrl, clientId, undefined, clientAuthentication, {
      execute,
      timeout,
    })
    const metadataIssuer = configuration.serverMetadata().issuer
    if (normalizeIssuer(metadataIssuer) === normalizeIssuer(issuer)) return configuration
    throw new ConfigError(
      'login_issuer_mismatch',
      `oidcLogin: the server's metadata has issuer ${JSON.stringify(metadataIssuer)}; expected ${JSON.stringify(issuer)}. Correct the issuer option.`,
    )
  }
}

/** Imported on demand, because it is an optional peer dependency. */
function importOpenidClient(): Promise<OpenidClientModule> {
  return import('openid-client').catch((cause) => {
    const error = new ConfigError(
      'openid_client_required',
      'oidcLogin() cannot load openid-client. Run: npm install openid-client',
    )
    throw Object.assign(error, { cause })
  })
}

/**
 * Returns no claims if the endpoint rejects the access token, as AD FS does for a token with another audience: the ID
 * token alone authenticates the user (OpenID Connect Core §3.1.3.7). An outage or another `sub` is still an error.
 */
async function fetchUserInfo(
  openid: OpenidClientModule,
  configuration: Configuration,
  token: string,
  sub: string,
): Promise<OidcClaims> {
  try {
    return await openid.fetchUserInfo(configuration, token, sub)
  } catch (error) {
    const { status, cause } = error as { status?: number; cause?: { status?: number } }
    if (USERINFO_REJECTION_STATUSES.has(status ?? cause?.status)) return {}
    throw error
  }
}

async function fetchUser(
  openid: OpenidClientModule,
  configuration: Configuration,
  token: string,
  url: string,
): Promise<OidcClaims> {
  const accept = new Headers({ accept: 'application/json' })
  const response = await openid.fetchProtectedResource(configuration, token, new URL(url), 'GET', undefined, accept)
  const user: unknown = await response.json().catch(() => undefined)
  if (response.ok && isJsonObject(user)) return user
  throw new Error(`endpoints.user returned status ${response.status}; expected a 2xx response with a JSON object.`)
}

export function createLoginFailedError(description: string): ProtocolError {
  return new ProtocolError(400, 'login_failed', `${description} Open the link again to start over.`)
}

function translateClientError(openid: OpenidClientModule, error: unknown): Error {
  const code = error instanceof openid.ResponseBodyError ? error.error : undefined
  const challenge = error instanceof openid.WWWAuthenticateChallengeError ? error.cause[0] : undefined
  if (code === 'invalid_client' || code === 'unauthorized_client' || challenge?.scheme === 'basic') {
    return new ConfigError(
      'login_client_refused',
      'oidcLogin: the server rejected the client authentication. Check clientId, clientSecret and clientAuth.',
    )
  }
  if (error instanceof openid.AuthorizationResponseError) {
    return createLoginFailedError(`The login ended with ${/^\w{1,40}$/.test(error.error) ? error.error : 'an error'}.`)
  }
  // Some servers return invalid_request for a code that was already used.
  if (code === 'invalid_grant' || code === 'invalid_request')
    return createLoginFailedError('The login has expired or was already used.')
  const isInvalidResponse =
    error instanceof openid.ClientError && /INVALID_RESPONSE|JWT_|UNSUPPORTED/.test(error.code ?? '')
  return isInvalidResponse
    ? createLoginFailedError("The login server's response was not valid.")
    : createServerError(error)
}

/** The messages of openid-client are constants that contain no request or response data, so they are safe to expose. */
function createServerError(error: unknown): ProtocolError {
  return unavailable(`The request to the login server failed: ${(error as Error).message}`)
}

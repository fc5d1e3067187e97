import { ValidationError } from '../errors.ts'
import { normalizeHtu } from '../net/urls.ts'
import { checkAge, getStringClaim } from './claims.ts'
import type { Jwt, JwtLimits } from './jwt.ts'

/** The request that a DPoP proof or Session JWT must be bound to. */
export interface BoundRequest {
  /** The HTTP method. */
  method: string
  /** The public URLs of the request, without the query. */
  urls: readonly string[]
  /** The hash of the access token sent with it, if one was. */
  tokenHash: string | undefined
}

/** The limits of a JWT that is bound to a request. */
export interface ProofLimits extends JwtLimits {
  /** The maximum age, from `iat`. */
  proofAgeSeconds: number
}

/** A JWT's `jti`, and the time until which it must be stored to detect a replay. */
export interface JtiClaims {
  /** The JWT's unique id. */
  jti: string
  /** The JWT's last valid time, in epoch milliseconds. */
  validUntil: number
}

/** The checks that DPoP proofs and Session JWTs share (RFC 9449 §4.3, 1.0 §5.3). */
export function checkRequestBinding(jwt: Jwt, request: BoundRequest, limits: ProofLimits): JtiClaims {
  if (jwt.claims.htm !== request.method) throw new ValidationError(`${jwt.label}'s htm must be ${request.method}.`)
  const htu = getStringClaim(jwt, 'htu')
  if (!request.urls.includes(htu) && !matchesNormalizedUrl(htu, request.urls)) {
    throw new ValidationError(`${jwt.label}'s htu must be ${request.urls.join(' or ')}`)
  }
  const validUntil = checkAge(jwt, limits.proofAgeSeconds, limits)
  if (jwt.claims.ath !== request.tokenHash) {
    throw new ValidationError(
      request.tokenHash
        ? `${jwt.label}'s ath must be the base64url SHA-256 of the access token.`
        : `${jwt.label} has ath, but no access token was sent.`,
    )
  }
  // `iss` and `aud` are optional in a proof, but must have the right types if present (RFC 7519 §4.1.1, §4.1.3).
  const { iss = '', aud = '' } = jwt.claims
  if (typeof iss !== 'string' || !(typeof aud === 'string' || Array.isArray(aud))) {
    throw new ValidationError(`${jwt.label}'s iss must be a string, and its aud a string or an array.`)
  }
  return { jti: getStringClaim(jwt, 'jti'), validUntil }
}

function matchesNormalizedUrl(htu: string, urls: readonly string[]): boolean {
  const normalized = normalizeHtu(htu)
  // Routers do not resolve dot segments, so a proof for /b must not authorize the handler of /a/../b.
  const dotSegmentPattern = /\/(\.|%2e){1,2}(\/|$)|\\/i
  return urls.some((url) => !dotSegmentPattern.test(url) && normalized && normalizeHtu(url) === normalized)
}

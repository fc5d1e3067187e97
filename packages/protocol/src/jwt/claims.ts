import { ValidationError } from '../errors.ts'
import type { Jwt, JwtLimits } from './jwt.ts'

export function getStringClaim(jwt: Jwt, name: string): string {
  const value = jwt.claims[name]
  if (typeof value !== 'string' || !value)
    throw new ValidationError(`${jwt.label} needs ${name}, as one non-empty string.`)
  return value
}

export function getTimeClaim(jwt: Jwt, name: string): number {
  const value = jwt.claims[name]
  if (!Number.isFinite(value))
    throw new ValidationError(`${jwt.label} needs ${name}, as a number of seconds since 1970.`)
  return value as number
}

/** Validates a JWT that expires `maxAgeSeconds` after its `iat`. Returns the last valid time, in epoch milliseconds. */
export function checkAge(jwt: Jwt, maxAgeSeconds: number, limits: JwtLimits): number {
  const issuedAt = getTimeClaim(jwt, 'iat')
  const validUntil = (issuedAt + maxAgeSeconds + limits.clockSkewSeconds) * 1000
  if (Date.now() > validUntil) {
    throw new ValidationError(
      `${jwt.label}'s iat is ${getSecondsFromNow(issuedAt)} s behind the server's clock; the maximum age is ${maxAgeSeconds} s. Sign a new one.`,
    )
  }
  checkTimeClaims(jwt, limits)
  return validUntil
}

/** Validates a JWT that expires at its `exp`. Returns the last valid time, in epoch milliseconds. */
export function checkLifetime(jwt: Jwt, maxLifetimeSeconds: number, limits: JwtLimits): number {
  const expiresAt = getTimeClaim(jwt, 'exp')
  const issuedAt = 'iat' in jwt.claims ? getTimeClaim(jwt, 'iat') : Date.now() / 1000 + limits.clockSkewSeconds
  if (expiresAt - issuedAt > maxLifetimeSeconds) {
    throw new ValidationError(
      `${jwt.label} may last ${maxLifetimeSeconds} s at most, from iat to exp; received ${Math.ceil(expiresAt - issuedAt)} s.`,
    )
  }
  checkTimeClaims(jwt, limits)
  return (expiresAt + limits.clockSkewSeconds) * 1000
}

/** Enforces `iat`, `nbf` and `exp` if they are present (RFC 7519 §4.1). */
function checkTimeClaims(jwt: Jwt, { clockSkewSeconds }: JwtLimits): void {
  const now = Date.now() / 1000
  for (const name of ['iat', 'nbf']) {
    if (name in jwt.claims && getTimeClaim(jwt, name) > now + clockSkewSeconds) {
      throw new ValidationError(
        `${jwt.label}'s ${name} is ${getSecondsFromNow(getTimeClaim(jwt, name))} s ahead of the server's clock; the maximum skew is ${clockSkewSeconds} s.`,
      )
    }
  }
  if ('exp' in jwt.claims && getTimeClaim(jwt, 'exp') + clockSkewSeconds <= now) {
    throw new ValidationError(
      `${jwt.label} expired ${getSecondsFromNow(getTimeClaim(jwt, 'exp'))} s ago by the server's clock.`,
    )
  }
}

function getSecondsFromNow(time: number): number {
  return Math.round(Math.abs(time - Date.now() / 1000))
}

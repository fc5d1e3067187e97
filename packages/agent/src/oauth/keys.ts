import {
  base64url,
  type CryptoKey,
  calculateJwkThumbprint,
  exportJWK,
  generateKeyPair,
  importJWK,
  type JWK,
} from 'jose'
import { PoppyError } from '../errors.ts'

/** ES256 works with both versions, RS256 only with draft 0.1, and PS384 only with 1.0. */
export type SigningAlgorithm = 'ES256' | 'RS256' | 'PS384'

const ALGORITHMS: SigningAlgorithm[] = ['ES256', 'RS256', 'PS384']

/** A signing key pair. */
export interface SigningKey {
  /** The JWS algorithm. */
  readonly alg: SigningAlgorithm
  /** The key ID. */
  readonly kid: string
  /** The public key parameters, without `kid`, `alg` or `use`. */
  readonly publicJwk: JWK
  /** The private key, which is not extractable. */
  readonly privateKey: CryptoKey
}

/** Generates a private JWK. Store it as a secret and load it with {@link importSigningKey}. */
export async function generatePrivateJwk(alg: SigningAlgorithm = 'ES256'): Promise<JWK> {
  const { privateKey } = await generateKeyPair(alg, { extractable: true })
  const jwk = await exportJWK(privateKey)
  return { ...jwk, alg, kid: await calculateJwkThumbprint(jwk) }
}

/** Imports a private JWK. `kid` defaults to its thumbprint (RFC 7638). */
export async function importSigningKey(jwk: JWK): Promise<SigningKey> {
  const { kty, crv, x, y, n, e } = jwk
  const alg = ALGORITHMS.find((name) => name === (jwk.alg ?? (kty === 'RSA' ? 'PS384' : 'ES256')))
  if (!jwk.d || !alg) {
    throw new PoppyError(
      'invalid_key',
      `jwk must be a private JWK for ES256, RS256 or PS384; received ${jwk.d ? `alg ${jwk.alg}` : 'a JWK without d'}.`,
    )
  }
  const privateKey = await importJWK(jwk, alg, { extractable: false }).catch((cause) => {
    throw new PoppyError('invalid_key', `The JWK is not a valid ${alg} key.`, { cause })
  })
  const publicJwk = kty === 'RSA' ? { kty, n, e } : { kty, crv, x, y }
  const kid = jwk.kid ?? (await calculateJwkThumbprint(publicJwk))
  return { alg, kid, publicJwk, privateKey: privateKey as CryptoKey }
}

/** Generates a key that exists only in memory. */
export async function generateSigningKey(alg?: SigningAlgorithm): Promise<SigningKey> {
  return importSigningKey(await generatePrivateJwk(alg))
}

/** Returns `bytes` cryptographically random bytes as base64url. */
export function generateRandomId(bytes = 16): string {
  return base64url.encode(crypto.getRandomValues(new Uint8Array(bytes)))
}

/** Returns the unpadded base64url SHA-256 digest, as used by `ath` and PKCE. */
export async function sha256(text: string): Promise<string> {
  return base64url.encode(new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text))))
}

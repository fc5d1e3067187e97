import { createPublicKey, type KeyObject } from 'node:crypto'
import { sha256 } from '../digest.ts'
import { ValidationError } from '../errors.ts'
import { isJsonObject, type JsonObject } from '../json.ts'
import type { Algorithm } from '../versions.ts'

/** A validated public JWK. */
export interface PublicKey {
  /** The imported key. */
  readonly object: KeyObject
  /** The JWK thumbprint (RFC 7638). */
  readonly thumbprint: string
  /** The key id, if it is a string. */
  readonly kid: string | undefined
  /** The algorithms that its `kty` and optional `alg` allow. */
  readonly algorithms: readonly Algorithm[]
}

/** The approximate memory size of a used key. Nearly all of it is in OpenSSL, outside the V8 heap. */
export const KEY_BYTES = 5120

const PRIVATE_PARAMETERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'oth', 'k', 'priv']
const MAX_KEYS = 32

export function importPublicKey(jwk: unknown, label: string): PublicKey {
  if (!isJsonObject(jwk)) throw new ValidationError(`${label} must be a JWK.`)
  if (isPrivate(jwk)) throw new ValidationError(`${label} must be a public key, with no private parameters.`)
  // Web Crypto, and therefore most other verifiers, rejects a public key whose `key_ops` lists any other operation.
  const isVerifyOnly = jwk.key_ops === undefined || JSON.stringify(jwk.key_ops) === '["verify"]'
  if (!isVerifyOnly || (jwk.use !== undefined && jwk.use !== 'sig')) {
    throw new ValidationError(
      `${label} must be for verifying signatures only: use must be "sig" and key_ops ["verify"], if present.`,
    )
  }
  if (jwk.ext !== undefined && typeof jwk.ext !== 'boolean')
    throw new ValidationError(`${label}'s ext must be a boolean.`)
  const { parameters, algorithms } = parseKeyParameters(jwk, label)
  let object: KeyObject
  try {
    object = createPublicKey({ key: parameters, format: 'jwk' })
  } catch {
    throw new ValidationError(`${label} is not a valid key.`)
  }
  if (jwk.kty === 'RSA') checkRsaStrength(object, label)
  return {
    object,
    thumbprint: sha256(JSON.stringify(parameters)),
    kid: typeof jwk.kid === 'string' ? jwk.kid : undefined,
    algorithms: algorithms.filter((algorithm) => jwk.alg === undefined || jwk.alg === algorithm),
  }
}

/**
 * Imports a JWK Set. Unsupported keys are skipped (RFC 7517 §5). A private key has leaked, so it invalidates the set.
 * An RSA key without `alg` verifies only `rsaAlgorithm`, so that no key serves two algorithms (RFC 8725 §3.1).
 */
export function importKeySet({ keys }: JsonObject, rsaAlgorithm: Algorithm = 'PS384'): PublicKey[] {
  if (!Array.isArray(keys) || keys.length > MAX_KEYS) {
    throw new ValidationError(`The key set must have a keys array of at most ${MAX_KEYS} keys.`)
  }
  if (keys.some((jwk) => isJsonObject(jwk) && isPrivate(jwk))) {
    throw new ValidationError('The key set must hold public keys only.')
  }
  const jwks = keys.map((jwk) => (jwk?.kty === 'RSA' && jwk.alg === undefined ? { ...jwk, alg: rsaAlgorithm } : jwk))
  // A PS384 key may be used for blind signatures (RFC 9474), from which a requester can also obtain an RS256 signature.
  const blindModuli = new Set(jwks.filter((jwk) => jwk?.alg === 'PS384' && jwk.n).map((jwk) => jwk.n))
  return jwks.flatMap((jwk) => {
    if (blindModuli.has(jwk?.n) && jwk?.alg !== 'PS384') return []
    try {
      return [importPublicKey(jwk, 'A key')]
    } catch {
      return []
    }
  })
}

function isPrivate(jwk: JsonObject): boolean {
  return PRIVATE_PARAMETERS.some((name) => name in jwk)
}

/** Returns the required JWK parameters in thumbprint order (RFC 7638 §3.2), and the algorithms of the key type. */
function parseKeyParameters(
  jwk: JsonObject,
  label: string,
): { parameters: Record<string, string>; algorithms: Algorithm[] } {
  const { kty, crv, x, y, n, e } = jwk
  if (kty === 'EC' && crv === 'P-256' && isCoordinate(x) && isCoordinate(y)) {
    return { parameters: { crv, kty, x, y }, algorithms: ['ES256'] }
  }
  if (kty === 'RSA' && isBase64url(n) && isBase64url(e)) {
    return { parameters: { e, kty, n }, algorithms: ['RS256', 'PS384'] }
  }
  throw new ValidationError(`${label} must be an EC P-256 or RSA key.`)
}

function isBase64url(value: unknown): value is string {
  return typeof value === 'string' && /^[\w-]+$/.test(value)
}

function isCoordinate(value: unknown): value is string {
  return isBase64url(value) && value.length === 43
}

/** The upper limits cap the CPU time of verifying a signature with an untrusted key. */
function checkRsaStrength(object: KeyObject, label: string): void {
  const { modulusLength = 0, publicExponent = 0n } = object.asymmetricKeyDetails ?? {}
  if (modulusLength < 2048 || modulusLength > 4096 || publicExponent < 3n || publicExponent > 0xffff_ffffn) {
    throw new ValidationError(
      `${label} must be an RSA key of 2048 to 4096 bits with an exponent from 3 to 2^32 - 1; received ${modulusLength} bits.`,
    )
  }
}

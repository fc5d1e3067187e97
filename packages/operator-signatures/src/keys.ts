import { createPublicKey, verify } from 'node:crypto'
import { type JsonObject, ValidationError } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import type { Verifier } from 'http-message-sig'
import { z } from 'zod'

/** A public key from a key directory. Its type selects the algorithm. */
export interface DirectoryKey extends Verifier {
  /** The JWK thumbprint (RFC 7638), which a signature names as its `keyid`. */
  thumbprint: string
  /** The start of the key's validity, in epoch seconds. */
  nbf: number
  /** The end of the key's validity, in epoch seconds. */
  exp: number
}

export const ALGORITHMS: readonly string[] = ['ed25519', 'ecdsa-p256-sha256']
const MAX_KEYS = 32

const jwkSchema = z.object({
  kty: z.enum(['OKP', 'EC']),
  crv: z.enum(['Ed25519', 'P-256']),
  x: z.string(),
  y: z.string().optional(),
  // Anyone can sign with a published private key.
  d: z.never().optional(),
  use: z.literal('sig').optional(),
  nbf: z.number().default(0),
  exp: z.number().default(Number.POSITIVE_INFINITY),
})

/** Imports a JWK Set. Unsupported keys are skipped (RFC 7517 §5). */
export function importDirectoryKeys({ keys }: JsonObject): DirectoryKey[] {
  if (!Array.isArray(keys) || keys.length > MAX_KEYS)
    throw new ValidationError(`The key directory must have a keys array of at most ${MAX_KEYS} keys.`)
  return keys.flatMap((jwk) => {
    try {
      return [importDirectoryKey(jwkSchema.parse(jwk))]
    } catch {
      return []
    }
  })
}

function importDirectoryKey({ crv, kty, x, y, nbf, exp }: z.output<typeof jwkSchema>): DirectoryKey {
  const isEd25519 = crv === 'Ed25519'
  // The required parameters, in thumbprint order (RFC 7638 §3.2).
  const parameters = isEd25519 ? { crv, kty, x } : { crv, kty, x, y }
  const key = createPublicKey({ key: parameters, format: 'jwk' })
  return {
    thumbprint: sha256(JSON.stringify(parameters)),
    nbf,
    exp,
    algorithm: isEd25519 ? 'ed25519' : 'ecdsa-p256-sha256',
    verify: (data, signature) =>
      verify(isEd25519 ? null : 'sha256', data, { key, dsaEncoding: 'ieee-p1363' }, signature),
  }
}

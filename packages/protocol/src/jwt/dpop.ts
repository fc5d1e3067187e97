import { DPOP_TYPE } from '../constants.ts'
import type { Algorithm } from '../versions.ts'
import { decodeHeader, type Jwt, type JwtLimits, requireType } from './jwt.ts'
import { importPublicKey, type PublicKey } from './keys.ts'

export const DPOP_ALGORITHMS: readonly Algorithm[] = ['ES256', 'RS256']

/** The signer that a DPoP proof's header declares. */
export interface ProofSigner {
  /** The signature algorithm. */
  alg: Algorithm
  /** The key in the `jwk` parameter. */
  key: PublicKey
}

/** Returns the algorithm and public key in a DPoP proof's header. Callers can cache the result by `headerText`. */
export function readProofHeader(proof: Jwt, limits: JwtLimits): ProofSigner {
  const header = decodeHeader(proof, DPOP_ALGORITHMS, limits)
  requireType(proof, header, DPOP_TYPE)
  return { alg: header.alg, key: importPublicKey(header.jwk, `${proof.label}'s jwk`) }
}

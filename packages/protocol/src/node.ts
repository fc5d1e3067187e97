// Exports that need Node's crypto, Buffer or sockets.

export { copyString } from './copy-string.ts'
export { deriveId, randomId, sha256 } from './digest.ts'
export { checkAge, checkLifetime, getStringClaim, getTimeClaim } from './jwt/claims.ts'
export { DPOP_ALGORITHMS, type ProofSigner, readProofHeader } from './jwt/dpop.ts'
export { decodeHeader, decodeJwt, type Jwt, type JwtHeader, type JwtLimits, requireType, verifyJwt } from './jwt/jwt.ts'
export { importKeySet, importPublicKey, KEY_BYTES, type PublicKey } from './jwt/keys.ts'
export { type BoundRequest, checkRequestBinding, type JtiClaims, type ProofLimits } from './jwt/request-binding.ts'
export {
  FetchError,
  type FetchErrorCode,
  type FetchedDocument,
  type FetchLimits,
  fetchDocument,
} from './net/fetch-document.ts'
export { type AddressPolicy, createGuardedDispatcher, ForbiddenAddressError } from './net/guarded-dispatcher.ts'
export type { Algorithm } from './versions.ts'

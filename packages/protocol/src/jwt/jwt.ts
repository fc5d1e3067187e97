import { constants, verify } from 'node:crypto'
import { ValidationError } from '../errors.ts'
import { type JsonObject, parseJsonObject } from '../json.ts'
import type { Algorithm } from '../versions.ts'
import type { PublicKey } from './keys.ts'

/** The limits of every incoming JWT. */
export interface JwtLimits {
  /** The maximum size of the compact form. */
  jwtBytes: number
  /** The maximum nesting depth of the header and payload. */
  jsonDepth: number
  /** The tolerance for `iat`, `nbf` and `exp`. */
  clockSkewSeconds: number
}

/** A decoded compact JWT. Its contents are untrusted until {@link verifyJwt} succeeds. */
export interface Jwt {
  /** Its name in error messages, such as "The DPoP proof". */
  readonly label: string
  /** The encoded header, which can be used as a cache key. */
  readonly headerText: string
  /** The parsed payload. */
  readonly claims: JsonObject
  /** The JWS signing input (RFC 7515 §2). */
  readonly signedText: string
  /** The base64url signature. */
  readonly signature: string
}

const COMPACT_JWT_PATTERN = /^[\w-]+\.[\w-]+\.[\w-]+$/
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

export function decodeJwt(text: string, label: string, limits: JwtLimits): Jwt {
  if (text.length > limits.jwtBytes)
    throw new ValidationError(`${label} is over ${limits.jwtBytes} bytes (jwtBytes); received ${text.length}.`)
  if (!COMPACT_JWT_PATTERN.test(text)) throw new ValidationError(`${label} must be one signed JWT in compact form.`)
  const headerEnd = text.indexOf('.')
  const claimsEnd = text.indexOf('.', headerEnd + 1)
  return {
    label,
    headerText: text.slice(0, headerEnd),
    claims: decodePart(text.slice(headerEnd + 1, claimsEnd), `${label}'s payload`, limits),
    signedText: text.slice(0, claimsEnd),
    signature: text.slice(claimsEnd + 1),
  }
}

/** A validated JOSE header. */
export interface JwtHeader extends JsonObject {
  /** The signature algorithm. */
  alg: Algorithm
  /** Lower case and without `application/` (RFC 7515 §4.1.9). */
  typ: string | undefined
  /** The key id. */
  kid: string | undefined
}

export function decodeHeader(jwt: Jwt, algorithms: readonly Algorithm[], limits: JwtLimits): JwtHeader {
  const header = decodePart(jwt.headerText, `${jwt.label}'s header`, limits)
  const { typ, kid } = header
  const alg = algorithms.find((algorithm) => algorithm === header.alg)
  if (!alg) throw new ValidationError(`${jwt.label}'s alg must be ${algorithms.join(' or ')}.`)
  // RFC 7515 §4.1.11: no header extension is supported, so any `crit` is rejected.
  if ('crit' in header) throw new ValidationError(`${jwt.label} has a crit header, which is not supported.`)
  if ((typ !== undefined && typeof typ !== 'string') || (kid !== undefined && typeof kid !== 'string')) {
    throw new ValidationError(`${jwt.label}'s typ and kid must be strings.`)
  }
  return { ...header, alg, kid, typ: typ?.toLowerCase().replace(/^application\//, '') }
}

export function requireType(jwt: Jwt, header: JwtHeader, type: string): void {
  if (header.typ !== type) throw new ValidationError(`${jwt.label}'s typ must be ${type}.`)
}

const SIGNATURE_SCHEMES = {
  ES256: { digest: 'sha256', options: { dsaEncoding: 'ieee-p1363' } },
  RS256: { digest: 'sha256', options: { padding: constants.RSA_PKCS1_PADDING } },
  PS384: { digest: 'sha384', options: { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 48 } },
} as const

/** Verifies the signature of any incoming JWT. Returns the key in `keys` that signed it. */
export function verifyJwt(jwt: Jwt, alg: Algorithm, keys: readonly PublicKey[]): PublicKey {
  const { digest, options } = SIGNATURE_SCHEMES[alg]
  const signed = Buffer.from(jwt.signedText, 'latin1')
  const signature = Buffer.from(jwt.signature, 'base64url')
  const signer = keys.find(
    (key) => key.algorithms.includes(alg) && verify(digest, signed, { key: key.object, ...options }, signature),
  )
  if (!signer) throw new ValidationError(`${jwt.label}'s signature does not verify.`)
  return signer
}

function decodePart(part: string, label: string, limits: JwtLimits): JsonObject {
  // Node ignores a trailing character that completes no byte. Other decoders reject it.
  if (part.length % 4 === 1) throw new ValidationError(`${label} is not base64url.`)
  let text: string
  try {
    text = utf8.decode(Buffer.from(part, 'base64url'))
  } catch {
    throw new ValidationError(`${label} is not UTF-8.`)
  }
  return parseJsonObject(text, label, limits.jsonDepth)
}

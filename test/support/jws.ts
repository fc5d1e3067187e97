// JWTs built from the RFCs and nothing of the kit's, so that one misreading cannot hide on both sides of a test.
import { constants, createHash, createPrivateKey, generateKeyPairSync, randomUUID, sign } from 'node:crypto'

export const hash = (text) => createHash('sha256').update(text).digest('base64url')
export const now = () => Math.floor(Date.now() / 1000)

const SCHEMES = {
  ES256: ['sha256', { dsaEncoding: 'ieee-p1363' }],
  RS256: ['sha256', {}],
  PS384: ['sha384', { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 48 }],
}

const AS_JWKS = { publicKeyEncoding: { format: 'jwk' }, privateKeyEncoding: { format: 'jwk' } }

// RSA keys are slow to make, so each algorithm and size has one.
const rsaPairs = new Map()

export function createKey(alg = 'ES256', modulusLength = 2048) {
  const name = `${alg} ${modulusLength}`
  if (alg !== 'ES256' && !rsaPairs.has(name))
    rsaPairs.set(name, generateKeyPairSync('rsa', { modulusLength, ...AS_JWKS }))
  const pair = rsaPairs.get(name) ?? generateKeyPairSync('ec', { namedCurve: 'P-256', ...AS_JWKS })
  const privateKey = createPrivateKey({ key: pair.privateKey, format: 'jwk' })
  const jwk = { ...pair.publicKey }
  const { crv, e, kty, n, x, y } = jwk
  return { alg, privateKey, jwk, kid: randomUUID(), thumbprint: hash(JSON.stringify({ crv, e, kty, n, x, y })) }
}

/** A part given as a string is taken as JSON text. A member set to `undefined` is left out. */
export function signJwt(key, header, claims) {
  const encode = (part) => Buffer.from(typeof part === 'string' ? part : JSON.stringify(part)).toString('base64url')
  const signed = `${encode(typeof header === 'string' ? header : { alg: key.alg, ...header })}.${encode(claims)}`
  const [digest, options] = SCHEMES[key.alg]
  return `${signed}.${sign(digest, Buffer.from(signed), { key: key.privateKey, ...options }).toString('base64url')}`
}

import { generateKeyPairSync, sign } from 'node:crypto'
import type { JsonObject } from '@poppy-kit/protocol'
import { importPublicKey, randomId } from '@poppy-kit/protocol/node'

/** Signs synchronously, unlike the agent client's keys, because a Supertest plug-in cannot await. */
export interface TestKey {
  /** The public key. */
  jwk: JsonObject
  /** The JWK thumbprint (RFC 7638). */
  thumbprint: string
  /** Adds `iat` and `jti`, and `exp` if the JWT has a lifetime. */
  sign(header: object, claims: object, lifetimeSeconds?: number): string
}

export function createTestKey(): TestKey {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const jwk = publicKey.export({ format: 'jwk' }) as JsonObject
  const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url')
  return {
    jwk,
    thumbprint: importPublicKey(jwk, 'The test key').thumbprint,
    sign(header, claims, lifetimeSeconds) {
      const iat = Math.floor(Date.now() / 1000)
      const exp = lifetimeSeconds && iat + lifetimeSeconds
      const signed = `${encode({ alg: 'ES256', ...header })}.${encode({ ...claims, iat, exp, jti: randomId() })}`
      const signature = sign('sha256', Buffer.from(signed), { key: privateKey, dsaEncoding: 'ieee-p1363' })
      return `${signed}.${signature.toString('base64url')}`
    },
  }
}

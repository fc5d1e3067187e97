import * as fc from 'fast-check'
import { calculateJwkThumbprint, importJWK, jwtVerify } from 'jose'
import { describe, expect, test } from 'vitest'
import { ValidationError } from '../../packages/protocol/src/index.ts'
import {
  checkLifetime,
  decodeHeader,
  decodeJwt,
  importKeySet,
  importPublicKey,
  verifyJwt,
} from '../../packages/protocol/src/node.ts'
import { createKey, now, signJwt } from '../support/jws.ts'

const PROPERTY_OPTIONS = { seed: 20_261_114, numRuns: Number(process.env.FUZZ_RUNS ?? 200) }
const limits = { jwtBytes: 8192, jsonDepth: 32, clockSkewSeconds: 30 }

describe.each(['ES256', 'RS256', 'PS384'])('with %s', async (alg) => {
  const key = createKey(alg)
  const [publicKey, joseKey] = [importPublicKey(key.jwk, 'The key'), await importJWK(key.jwk, alg)]

  function isAccepted(text) {
    try {
      const jwt = decodeJwt(text, 'The JWT', limits)
      verifyJwt(jwt, decodeHeader(jwt, [alg], limits).alg, [publicKey])
      checkLifetime(jwt, 300, limits)
      return true
    } catch (error) {
      if (error instanceof ValidationError) return false
      throw error
    }
  }
  const isAcceptedByJose = (text) =>
    jwtVerify(text, joseKey, { algorithms: [alg], clockTolerance: 30 }).then(Boolean, () => false)
  const validJwt = signJwt(key, {}, { exp: now() + 280 })

  test('the kit and jose accept a valid JWT, and agree on the thumbprint of its key', async () => {
    expect([isAccepted(validJwt), await isAcceptedByJose(validJwt)]).toEqual([true, true])
    expect(publicKey.thumbprint).toBe(await calculateJwkThumbprint(key.jwk))
  })

  test('the kit accepts no edit of it that jose rejects', async () => {
    const editIndex = fc.oneof(fc.nat(validJwt.length), fc.integer({ min: validJwt.length - 2, max: validJwt.length }))
    const inserted = fc.string({ unit: fc.constantFrom('A', 'B', '_', '.', '=', '+', ' ', '\n', 'é'), maxLength: 3 })
    const property = fc.asyncProperty(editIndex, fc.nat(3), inserted, async (index, removed, text) => {
      const edited = validJwt.slice(0, index) + text + validJwt.slice(index + removed)
      if (isAccepted(edited)) expect(await isAcceptedByJose(edited)).toBe(true)
    })
    await fc.assert(property, PROPERTY_OPTIONS)
  })

  test('the kit accepts no well-signed header or claims that jose rejects', async () => {
    const arbitraryJson = fc.jsonValue({ maxDepth: 1 })
    const time = fc.oneof(
      { arbitrary: fc.constantFrom(-400, -100, 0, 100, 400).map((offset) => now() + offset), weight: 4 },
      arbitraryJson,
    )
    const header = fc.dictionary(
      fc.constantFrom('alg', 'typ', 'kid', 'crit', 'b64', 'jwk'),
      fc.oneof(arbitraryJson, fc.constantFrom('none', false, ['b64'])),
      { maxKeys: 1 },
    )
    const claims = fc.record({ exp: time, iat: time, nbf: time }, { requiredKeys: ['exp'] })
    let accepted = 0
    const property = fc.asyncProperty(header, claims, async (...parts) => {
      const text = signJwt(key, ...parts)
      if (isAccepted(text)) expect(await isAcceptedByJose(text)).toBe(++accepted > 0)
    })
    await fc.assert(property, PROPERTY_OPTIONS)
    expect(accepted).toBeGreaterThan(0)
  })
})

test('a JWT may be 8 KB and no more', () => {
  const createJwtOfSize = (size) => `e30.e30.${'A'.repeat(size - 8)}`
  expect(decodeJwt(createJwtOfSize(8192), 'The JWT', limits).claims).toEqual({})
  expect(() => decodeJwt(createJwtOfSize(8193), 'The JWT', limits)).toThrow('8192 bytes')
})

test('any JSON given as a key is imported or rejected, and never crashes', () => {
  const parameters = fc.dictionary(
    fc.constantFrom('kty', 'crv', 'x', 'y', 'n', 'e', 'use', 'key_ops', 'alg'),
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('AA', 'AQAB', 'RSA')),
    { maxKeys: 2 },
  )
  const property = fc.property(fc.constantFrom(createKey().jwk, createKey('RS256').jwk), parameters, (jwk, changes) => {
    try {
      expect(importPublicKey({ ...jwk, ...changes }, 'The key').object.type).toBe('public')
    } catch (error) {
      expect(error).toBeInstanceOf(ValidationError)
    }
  })
  fc.assert(property, PROPERTY_OPTIONS)
})

test.each([
  [{ use: 'enc' }, /verifying/],
  [{ key_ops: ['encrypt'] }, /verifying/],
  [{ key_ops: 'verify' }, /verifying/],
  [{ ext: 'yes' }, /ext/],
  [{ kty: 'oct' }, /P-256 or RSA/],
  [{ n: 'not+url/safe' }, /P-256 or RSA/],
  [{ e: 'AQAB=' }, /P-256 or RSA/],
  [{ e: ['AQAB'] }, /P-256 or RSA/],
  [{ e: 'AQ' }, /exponent/],
  [{ e: 'AQAAAAAB' }, /exponent/],
  [{ n: '_'.repeat(1366) }, /4096/],
])('rejects an RSA key with %j', (changes, message) => {
  expect(() => importPublicKey({ ...createKey('RS256').jwk, ...changes }, 'The key')).toThrow(message)
})

// Node reads padded and unpadded coordinates alike, which would give one key several thumbprints.
test.each([
  ['another kty', () => ({ kty: 'OKP' })],
  ['another curve', () => ({ crv: 'secp256k1' })],
  ['an x with leading zeros', ({ x }) => ({ x: `AAAA${x}` })],
  ['a y that is not base64url', ({ y }) => ({ y: `+${y.slice(1)}` })],
])('rejects an EC key with %s', (_, change) => {
  const { jwk } = createKey()
  expect(() => importPublicKey({ ...jwk, ...change(jwk) }, 'The key')).toThrow('P-256 or RSA')
})

test('a key set is a list of at most 32 keys, whose kids are strings', () => {
  const keys = Array(32).fill({ ...createKey().jwk, kid: 7 })
  expect(importKeySet({ keys }).map(({ kid }) => kid)).toEqual(Array(32).fill(undefined))
  for (const invalidKeys of [[...keys, keys[0]], {}])
    expect(() => importKeySet({ keys: invalidKeys })).toThrow('at most 32')
})

test('a key verifies only the alg that it is published for', () => {
  const key = createKey('RS256')
  const jwt = decodeJwt(signJwt(key, {}, {}), 'The JWT', limits)
  const verifyAs = (alg) => verifyJwt(jwt, 'RS256', [importPublicKey({ ...key.jwk, alg }, 'The key')])
  expect(verifyAs('RS256').thumbprint).toBe(key.thumbprint)
  expect(() => verifyAs('PS384')).toThrow('signature')
})

test('rejects a kid that is no string, and a part with a character that completes no byte', () => {
  const jwt = decodeJwt(signJwt(createKey(), { kid: 7 }, {}), 'The JWT', limits)
  expect(() => decodeHeader(jwt, ['ES256'], limits)).toThrow('must be strings')
  expect(() => decodeJwt(`e30.${btoa('{"a":111}')}A.AA`, 'The JWT', limits)).toThrow('base64url')
})

import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  checkPublishedAt,
  classifyAddress,
  getNetworkPrefix,
  parseClientId,
} from '../../packages/protocol/src/index.ts'
import { checkRequestBinding } from '../../packages/protocol/src/node.ts'

// Pure functions: these tests open no connection.
test.each([
  ['public', ['93.184.216.34', '2606:2800:220:1::1', '::ffff:93.184.216.34']],
  ['loopback', ['127.0.0.1', '127.8.9.10', '::1', '::ffff:7f00:1']],
  [
    'private',
    ['10.0.0.1', '172.16.0.1', '192.168.1.1', '169.254.0.1', '100.64.0.1', '0.0.0.0', '224.0.0.1', '198.18.0.1'],
  ],
  [
    'private',
    ['::', 'fe80::1', 'fd00::1', 'fec0::1', '::ffff:10.0.0.1', '64:ff9b::a00:1', '2002:a00:1::', '::a00:1', 'name'],
  ],
])('D01-SEC-3 V1-DISC-6 classifies as %s: %j', (kind, addresses) => {
  expect(addresses.map(classifyAddress)).toEqual(addresses.map(() => kind))
})

test('a network has one prefix in any port or notation, and IPv6 is grouped by /64', () => {
  expect(new Set(['203.0.113.7:1001', '203.0.113.7:1002', '::ffff:cb00:7107'].map(getNetworkPrefix))).toEqual(
    new Set(['203.0.113.7']),
  )
  expect(getNetworkPrefix('::ffff:203.0.113.8')).toBe('203.0.113.8')
  expect(getNetworkPrefix('[2001:db8::1]:443')).toBe(getNetworkPrefix('2001:DB8:0:0:ffff::2'))
  expect(getNetworkPrefix('2001:db8:0:1::1')).not.toBe(getNetworkPrefix('2001:db8::1'))
})

test.each([
  'https://Agent.example/client.json',
  'https://agent.example:443/client.json',
  'https://agent.example./client.json',
  'https://agent.example/a/../client.json',
  'https://agent.example/client.json#',
  'https://me@agent.example/client.json',
  'http://agent.example/client.json',
  'ftp://localhost/client.json',
])('D01-CLIENT-1 %s is not a client_id, since one agent must have one name', (clientId) => {
  expect(() => parseClientId(clientId, true)).toThrow('client_id must')
})

test('a client_id may be 2048 characters and no more', () => {
  const createClientId = (length) => 'https://agent.example/'.padEnd(length, 'a')
  expect(parseClientId(createClientId(2048), false).href).toHaveLength(2048)
  expect(() => parseClientId(createClientId(2049), false)).toThrow('client_id must')
})

test.each([
  [{ jwks: { keys: [] } }, /not jwks/],
  [{ redirect_uris: ['https://localhost/back'] }, /domain/],
  [{ redirect_uris: ['http://other.example/back'] }, /domain/],
])('D01-CLIENT-2 V1-CLIENT-3 V1-CLIENT-4 rejects published metadata with %j', (metadata, message) => {
  const client_id = 'https://agent.example/client.json'
  expect(() => checkPublishedAt(new URL(client_id), { client_id, ...metadata })).toThrow(message)
})

test('D01-DPOP-4 V1-VERIFY-7 an htu passes only for a path that a router would read the same way', () => {
  const origin = 'https://rooms.example'
  const pieces = fc.constantFrom('/', 'a', 'A', '%61', '%2F', '%2f', '.', '..', '%2e', '\\', ';')
  const path = fc.array(pieces, { maxLength: 4 }).map((parts) => `/${parts.join('')}`)
  const getSegments = (text) => text.split('/').map(decodeURIComponent)
  let acceptedCount = 0
  const property = fc.property(path, path, (signed, sent) => {
    const jwt = { label: 'The proof', claims: { htm: 'GET', htu: origin + signed, iat: Date.now() / 1000, jti: 'a' } }
    try {
      checkRequestBinding(jwt, { method: 'GET', urls: [origin + sent] }, { proofAgeSeconds: 60, clockSkewSeconds: 0 })
    } catch {
      return
    }
    acceptedCount++
    expect([signed, new URL(origin + signed).pathname].map(getSegments)).toContainEqual(getSegments(sent))
  })
  fc.assert(property, { seed: 9449, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) })
  expect(acceptedCount).toBeGreaterThan(0)
})

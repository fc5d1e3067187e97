import { readFileSync } from 'node:fs'
import { inspect } from 'node:util'
import { calculateJwkThumbprint, createLocalJWKSet, decodeProtectedHeader, EmbeddedJWK, jwtVerify } from 'jose'
import { describe, expect, test } from 'vitest'
import * as agent from '../../packages/agent/src/index.ts'
import { CookieJar } from '../../packages/agent/src/website/cookie-jar.ts'

test('the portable entry point imports no Node module', () => {
  const packages = new Set()
  const visited = new Set()
  function visitModule(file) {
    if (visited.has(file.href)) return
    visited.add(file.href)
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/(?:^(?:import|export|\}).* from |import\()'(.+?)'/gm)) {
      if (name.startsWith('.')) visitModule(new URL(name, file))
      else if (name === '@poppy-kit/protocol')
        visitModule(new URL('../../packages/protocol/src/index.ts', import.meta.url))
      else packages.add(name)
    }
  }
  visitModule(new URL('../../packages/agent/src/index.ts', import.meta.url))
  const portable = [
    'cookie',
    'eventsource-parser',
    'http-message-sig',
    'ipaddr.js',
    'jose',
    'structured-headers',
    'tldts',
    'yaml',
    'zod',
  ]
  expect(packages).toContain('jose')
  expect([...packages].filter((name) => !portable.includes(name))).toEqual([])
})

test('a secret prints as [REDACTED] in every way', () => {
  const secret = new agent.Secret('hunter2')
  expect([`${secret}`, JSON.stringify({ secret }), inspect({ secret }, { showHidden: true })]).toEqual([
    '[REDACTED]',
    '{"secret":"[REDACTED]"}',
    '{ secret: [REDACTED] }',
  ])
  expect(secret.reveal()).toBe('hunter2')
})

describe('signing', () => {
  test.each(['ES256', 'PS384'])('a Session JWT chains to a published %s key', async (alg) => {
    const identity = { clientId: 'https://agent.example/a.json', key: await agent.generateSigningKey(alg) }
    const delegatedKey = await agent.generateSigningKey()
    const jwt = await agent.signSessionJwt(delegatedKey, {
      clientId: identity.clientId,
      delegation: await agent.signDelegation(identity, delegatedKey),
      audience: 'https://rooms.example',
      sessionId: 's',
      userId: 'u',
      method: 'POST',
      url: 'https://rooms.example/a?b#c',
      // The token and its hash are those of RFC 9449 §7.1.
      accessToken: new agent.Secret('Kz~8mXK1EalYznwH-LC-1fBAo.4Ljp~zsPE_NeO.gxU'),
    })
    const { poppy_dlg, kid } = decodeProtectedHeader(jwt)
    const published = createLocalJWKSet(agent.keySet(identity.key))
    const { cnf } = (await jwtVerify(poppy_dlg, published, { typ: 'poppy-delegation+jwt' })).payload
    expect(Object.keys(cnf.jwk).sort()).toEqual(['crv', 'kty', 'x', 'y'])
    expect(kid).toBe(await calculateJwkThumbprint(cnf.jwk))
    expect((await jwtVerify(jwt, cnf.jwk, { typ: 'poppy-session+jwt' })).payload).toEqual({
      iss: identity.clientId,
      aud: 'https://rooms.example',
      sid: 's',
      sub: 'u',
      htm: 'POST',
      htu: 'https://rooms.example/a',
      ath: 'fUHyO2r2Z3DZ53EsNrWBb0xWXoaNy59IiKCAqksmQEo',
      iat: expect.any(Number),
      jti: expect.stringMatching(/^.{22}$/),
    })
  })

  test('each signing option invalidates one property', async () => {
    const key = await agent.generateSigningKey()
    const signProof = (options) => agent.signDpopProof(key, { method: 'GET', url: 'https://rooms.example/' }, options)
    const { payload } = await jwtVerify(
      await signProof({ now: 5000, claims: { jti: undefined, htm: 'PUT' } }),
      EmbeddedJWK,
    )
    expect(payload).toEqual({ htm: 'PUT', htu: 'https://rooms.example/', iat: 5 })
    expect(decodeProtectedHeader(await signProof({ header: { typ: undefined } }))).not.toHaveProperty('typ')
    await expect(jwtVerify(await signProof({ key: await agent.generateSigningKey() }), EmbeddedJWK)).rejects.toThrow(
      /signature/,
    )
  })

  test('rejects a public or invalid JWK as a signing key', async () => {
    const jwk = await agent.generatePrivateJwk()
    for (const changes of [{ d: undefined }, { alg: 'HS256' }, { x: 'AA' }]) {
      await expect(agent.importSigningKey({ ...jwk, ...changes })).rejects.toMatchObject({ code: 'invalid_key' })
    }
  })
})

test('parseChallenges separates schemes, and ignores parameters inside a quoted value', () => {
  expect(agent.parseChallenges('Bearer scope="a b", DPoP algs=ES256, Note="x\\", error=\\"y"')).toEqual([
    { scheme: 'bearer', params: { scope: 'a b' } },
    { scheme: 'dpop', params: { algs: 'ES256', note: 'x", error="y' } },
  ])
})

test.each([
  ['12', 12],
  ['Thu, 01 Jan 1970 00:01:00 GMT', 50],
  ['Thu, 01 Jan 1970 00:00:01 GMT', 0],
  ['soon', undefined],
  [null, undefined],
])('parseRetryAfter(%s) is %s', (header, seconds) => {
  expect(agent.parseRetryAfter(header, 10_000)).toBe(seconds)
})

test.each([
  '<input type="hidden" name="code" value="a&amp;b">',
  '<input name=csrf value=x><INPUT Value=\'a&#38;b\' data-name="x"\nNAME=code />',
  '<input data-name="code" value="x"><input name="code" value="a&#x26;b">',
])('readJoinCode reads %s', (html) => {
  expect(agent.readJoinCode(html)).toBe('a&b')
})

test('the cookie jar enforces host, path and expiry', () => {
  let now = 0
  const jar = new CookieJar({ now: () => now })
  const setCookies = (...lines) =>
    jar.storeCookies(
      new URL('https://www.rooms.example/a/b'),
      new Response('', { headers: lines.map((l) => ['set-cookie', l]) }),
    )
  const getCookieHeader = (url) => jar.getHeaders(new URL(url)).cookie
  setCookies(
    'host=1%3B; Path=/',
    'wide=2; Domain=.Rooms.example; Path=/; Max-Age=10',
    'near=3',
    'x=4; Domain=other.example',
  )
  expect(getCookieHeader('https://www.rooms.example/a/c')).toBe('near=3; host=1%3B; wide=2')
  expect(getCookieHeader('https://www.rooms.example/ab')).toBe('host=1%3B; wide=2')
  expect(getCookieHeader('https://pay.rooms.example/')).toBe('wide=2')
  expect(getCookieHeader('https://other.example/a/c')).toBeUndefined()
  now = 10_000
  setCookies('host=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT')
  expect(getCookieHeader('https://www.rooms.example/')).toBeUndefined()
})

test('parses conversation events and state in either version without a Session', () => {
  const envelope = { id: 'e1', type: 'message', created_at: '2030-01-01T00:00:00Z' }
  const baseMessage = { id: 'm1', role: 'company', text: 'Shall I?' }
  const operation = { operation_id: 'op', summary: 'Book', terms: {}, expires_at: '2030-01-02T00:00:00Z' }
  const messages = {
    '0.1': { ...baseMessage, sender: 'human', operation: { ...operation, revision: 1, state: 'proposed' } },
    '1.0': {
      ...baseMessage,
      author: { type: 'human' },
      extensions: { operations: { operation: { ...operation, revision: '1' } } },
    },
  }
  const states = { '0.1': { status: 'queued' }, '1.0': { handoff: 'pending', closed: false } }
  for (const [version, message] of Object.entries(messages)) {
    expect(agent.parseConversationEvent({ ...envelope, message }, version)).toMatchObject({
      createdAt: new Date(envelope.created_at),
      message: { ...baseMessage, author: { type: 'human' }, operation: { id: 'op', revision: '1', summary: 'Book' } },
    })
    expect(agent.parseConversationEvent({ ...envelope, type: 'later' }, version)).toBeUndefined()
    expect(() => agent.parseConversationEvent(envelope, version)).toThrow(agent.PoppyError)
    const state = agent.parseConversationState({ ...states[version], responder: 'agent' }, version)
    expect(state).toEqual({ working: false, handoff: 'pending', responder: 'agent', closed: false })
  }
})

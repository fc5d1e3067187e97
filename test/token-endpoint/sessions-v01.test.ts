import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createKey, now } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'

const unknownKey = createKey()

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, ({ app, site, kit }) => app.use(kit.tokenEndpoint(site)))

  test('D01-SESSION-3 D01-SESSION-5 D01-SESSION-6 D01-SESSION-7 the token endpoint alone starts a signed-out Session', async () => {
    const { body, headers } = await suite.v01().start()
    expect(body).toEqual({
      access_token: expect.stringMatching(/^poppy01_at_[\w-]{43}$/),
      token_type: 'DPoP',
      expires_in: 3600,
      scope: '',
      session_id: expect.stringMatching(/^[\w-]{1,256}$/),
      signed_in: false,
    })
    expect(headers.get('cache-control')).toBe('no-store')
  })

  test('D01-SESSION-4 renews a Session with a fresh signed-out token, even when it is signed in', async () => {
    const user = suite.v01()
    const { body: first } = await user.signIn()
    const { body } = await user.start({ session_id: first.session_id })
    expect(body).toMatchObject({ session_id: first.session_id, signed_in: false, scope: '' })
    expect(body.access_token).not.toBe(first.access_token)
  })

  test("D01-SESSION-4 D01-SESSION-8 rejects another user's, another agent's and an unknown Session", async () => {
    const owner = await suite.started()
    const { session_id } = owner.tokens
    const otherAgent = Object.assign(suite.v01(), { sub: owner.sub })
    expect(await suite.v01(suite.testSite, owner.agent).start({ session_id })).toMatchObject(
      matchError(400, 'invalid_session'),
    )
    expect(await otherAgent.start({ session_id })).toMatchObject(matchError(400, 'invalid_session'))
    expect(await owner.start({ session_id: `{${session_id}}\n` })).toMatchObject(matchError(400, 'invalid_session'))
  })

  test.each([
    ['signed out', 3600],
    ['signed in', 86_400],
  ])('a Session that is %s lasts while it is used, and ends when idle for %i s', async (state, idle) => {
    const user = await suite.started()
    if (state === 'signed in') await user.signIn()
    const { session_id } = user.tokens
    for (const _ of [1, 2]) {
      advanceClock(idle - 1)
      expect((await user.start({ session_id })).status).toBe(200)
    }
    advanceClock(idle + 61)
    expect(await user.start({ session_id })).toMatchObject(matchError(400, 'invalid_session'))
  })

  test.each([
    ['a key that is not published', () => ({ key: unknownKey }), /signature/],
    ['an embedded key', () => ({ key: unknownKey, header: { kid: undefined, jwk: unknownKey.jwk } }), /signature/],
    ['another iss', () => ({ claims: { iss: 'https://other.example/client.json' } }), /iss/],
    ['the issuer as aud', () => ({ claims: { aud: suite.testSite.url } }), /aud/],
    ['an array as aud', () => ({ claims: { aud: [`${suite.testSite.url}/poppy/token`] } }), /aud/],
    ['no sub', () => ({ claims: { sub: undefined } }), /sub/],
    ['no jti', () => ({ claims: { jti: undefined } }), /jti/],
    ['no iat', () => ({ claims: { iat: undefined } }), /iat/],
    ['no exp', () => ({ claims: { exp: undefined } }), /exp/],
    ['an exp that has passed', () => ({ claims: { iat: now() - 100, exp: now() - 40 } }), /expired 4\d s ago/],
    ['a lifetime of 301 s', () => ({ claims: { iat: now() - 1, exp: now() + 301 } }), /300 s/],
    ['an nbf in the future', () => ({ claims: { nbf: now() + 50 } }), /nbf/],
    ['HS256', () => ({ header: { alg: 'HS256' } }), /alg/],
    ['a typ of a DPoP proof', () => ({ header: { typ: 'dpop+jwt' } }), /typ/],
    ['over 8 KB', () => ({ claims: { padding: 'x'.repeat(8192) } }), /8192 bytes/],
  ])(
    'D01-SESSION-1 D01-SESSION-11 D01-SEC-2 rejects a Session assertion with %s',
    async (_, createOverrides, description) => {
      expect(await suite.v01().start({}, { assertion: createOverrides() })).toMatchObject(
        matchError(400, 'invalid_grant', description),
      )
    },
  )

  test('D01-SESSION-11 rejects a Session assertion that is absent or no JWT', async () => {
    for (const assertion of [undefined, 'a.b', 'e30.e30.', '!.!.!']) {
      expect(await suite.v01().start({ assertion })).toMatchObject(matchError(400, 'invalid_grant'))
    }
  })

  test('D01-SESSION-2 rejects a Session assertion whose jti was seen, but not the same jti from another agent', async () => {
    const user = suite.v01()
    const assertion = { claims: { jti: 'the-one-and-only-jti-1' } }
    expect((await user.start({}, { assertion })).status).toBe(200)
    expect(await user.start({}, { assertion })).toMatchObject(matchError(400, 'invalid_grant', /jti/))
    expect((await suite.v01().start({}, { assertion })).status).toBe(200)
  })

  test('D01-SESSION-2 one assertion sent many times at once starts one Session', async () => {
    const user = suite.v01()
    const assertion = user.assertion()
    const responses = await Promise.all(Array.from({ length: 20 }, () => user.start({ assertion })))
    expect(responses.filter(({ status }) => status === 200)).toHaveLength(1)
  })

  test('D01-EXT-2 ignores unknown claims, parameters and metadata', async () => {
    const agent = suite.agents.addAgent({ metadata: { colour: 'red', extensions: { 'other.example/x': 7 } } })
    expect(
      (await suite.v01(suite.testSite, agent).start({ mood: 'good' }, { assertion: { claims: { x: 1 } } })).status,
    ).toBe(200)
  })

  test.each([
    ['none', false, /missing/],
    ['another URL', { claims: { htu: 'https://other.example/poppy/token' } }, /htu/],
    ["another key's signature", { key: unknownKey }, /signature/],
  ])(
    'D01-DPOP-2 D01-DPOP-4 D01-TOKEN-3 rejects a token request whose proof is %s, and consumes no jti',
    async (_, proof, description) => {
      const user = suite.v01()
      const assertion = user.assertion()
      expect(await user.start({ assertion }, { proof })).toMatchObject(
        matchError(400, 'invalid_dpop_proof', description),
      )
      expect((await user.start({ assertion })).status).toBe(200)
    },
  )

  test('D01-DPOP-6 rejects a replayed proof at the token endpoint', async () => {
    const user = suite.v01()
    const proof = { claims: { jti: 'once' } }
    expect((await user.start({}, { proof })).status).toBe(200)
    expect(await user.start({}, { proof })).toMatchObject(matchError(400, 'invalid_dpop_proof', /jti/))
  })

  test.each([
    [{ grant_type: 'password' }, 'unsupported_grant_type'],
    [{ grant_type: undefined }, 'invalid_request'],
    [{ scope: 'poppy:read' }, 'invalid_scope'],
    [{ resource: 'https://other.example' }, 'invalid_target'],
  ])('D01-SESSION-11 V1-ERR-9 responds to %j with %s', async (form, error) => {
    expect(await suite.v01().start(form)).toMatchObject(matchError(400, error))
  })

  test('D01-SESSION-11 a request for a scope starts no Session, and consumes no jti', async () => {
    const user = suite.v01()
    const assertion = user.assertion()
    expect((await user.start({ assertion, scope: 'poppy:read' })).status).toBe(400)
    expect((await user.start({ assertion })).status).toBe(200)
  })

  test('D01-SESSION-11 rejects a repeated parameter', async () => {
    const form = [
      ['grant_type', 'refresh_token'],
      ['grant_type', 'refresh_token'],
    ]
    expect(await send(`${suite.testSite.url}/poppy/token`, { form })).toMatchObject(
      matchError(400, 'invalid_request', /once/),
    )
  })

  test('a site that serves 1.0 alone starts no Session', async () => {
    expect(await suite.v01(await suite.another({ versions: ['1.0'] })).start()).toMatchObject(
      matchError(400, 'unsupported_grant_type'),
    )
  })
})

import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createKey, hash, now, signJwt } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { createDpopProof } from '../support/wire-agent.ts'

const unknownKey = createKey()

const mountWith =
  (options?) =>
  ({ app, site, kit, echo }) => {
    app.use(kit.tokenEndpoint(site, options), kit.verifier(site))
    app.route('ALL', '/rooms', echo)
    app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
    app.route('ALL', '/rooms/:name', echo)
  }

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mountWith())

  describe.each(['0.1', '1.0'])('with a bound token of %s', (version) => {
    async function createBoundUser(testSite?) {
      if (version === '0.1') return suite.started(testSite)
      const user = suite.v1(testSite, undefined, { dpop: true })
      await user.signIn()
      return user
    }

    test.each([
      ['V1-DPOP-2', 'no proof', () => false, /missing/],
      ['D01-DPOP-2', 'a signature by another key', () => ({ key: unknownKey }), /signature/],
      [
        'D01-DPOP-3',
        'a key that the token is not bound to',
        () => ({ key: unknownKey, header: { jwk: unknownKey.jwk } }),
        /bound/,
      ],
      ['D01-DPOP-4', 'another method', () => ({ claims: { htm: 'POST' } }), /htm/],
      ['D01-DPOP-4', 'a method in lower case', () => ({ claims: { htm: 'get' } }), /htm/],
      ['D01-DPOP-4', 'another path', () => ({ claims: { htu: `${suite.testSite.url}/rooms/` } }), /htu/],
      ['D01-DPOP-4', 'another host', () => ({ claims: { htu: 'https://other.example/rooms' } }), /htu/],
      ['D01-DPOP-4', 'no htu', () => ({ claims: { htu: undefined } }), /htu/],
      ['D01-DPOP-5', 'an old iat', () => ({ claims: { iat: now() - 92 } }), /9\d s behind/],
      ['D01-DPOP-5', 'an iat in the future', () => ({ claims: { iat: now() + 45 } }), /4\d s ahead/],
      ['D01-DPOP-5', 'an iat in a string', () => ({ claims: { iat: String(now()) } }), /iat/],
      ['D01-DPOP-6', 'no jti', () => ({ claims: { jti: undefined } }), /jti/],
      ['D01-DPOP-7', "another token's ath", () => ({ claims: { ath: hash('other') } }), /ath/],
      ['D01-DPOP-7', 'no ath', () => ({ claims: { ath: undefined } }), /ath/],
      ['D01-SEC-5', 'an iss that is no string', () => ({ claims: { iss: 7 } }), /iss/],
      ['D01-SEC-5', 'an aud that is a number', () => ({ claims: { aud: 7 } }), /aud/],
      ['D01-SEC-5', 'another typ', () => ({ header: { typ: 'JWT' } }), /typ/],
      ['D01-SEC-5', 'alg none', () => ({ header: { alg: 'none' } }), /alg/],
      ['D01-SEC-5', 'an alg that is not its key’s', () => ({ header: { alg: 'RS256' } }), /signature/],
      ['D01-SEC-5', 'no jwk', () => ({ header: { jwk: undefined } }), /jwk/],
      [
        'D01-SEC-5',
        'a private jwk',
        (user) => ({ header: { jwk: user.dpopKey.privateKey.export({ format: 'jwk' }) } }),
        /private/,
      ],
      [
        'D01-SEC-5',
        'a point off the curve',
        (user) => ({ header: { jwk: { ...user.dpopKey.jwk, y: unknownKey.jwk.y } } }),
        /valid key/,
      ],
    ])('%s D01-ERR-4 rejects %s', async (_rule, _defect, createOverrides, description) => {
      const user = await createBoundUser()
      expect((await user.call('/rooms')).status).toBe(200)
      expect(await user.call('/rooms', { proof: createOverrides(user) })).toMatchObject({
        ...matchError(401, 'invalid_dpop_proof', description),
        challenge: 'DPoP error="invalid_dpop_proof"',
      })
    })

    test('D01-SEC-5 D01-SEC-14 rejects two proofs, and a proof that repeats a claim', async () => {
      const user = await createBoundUser()
      const url = `${suite.testSite.url}/rooms`
      const proof = createDpopProof(user.dpopKey, 'GET', url, user.tokens.access_token)
      const repeated = Buffer.from(proof.split('.')[1], 'base64url').toString().replace('{', '{"htm":"POST",')
      for (const dpop of [
        `${proof}, ${proof}`,
        signJwt(user.dpopKey, { typ: 'dpop+jwt', jwk: user.dpopKey.jwk }, repeated),
      ]) {
        expect(await user.call('/rooms', { headers: { dpop } })).toMatchObject(matchError(401, 'invalid_dpop_proof'))
      }
    })

    test('D01-DPOP-4 compares htu without its query, and once normalized', async () => {
      const user = await createBoundUser()
      const htu = `${suite.testSite.url.toUpperCase()}/rooms/%7elof%74%c3%a9?other=1#top`
      expect((await user.call('/rooms/~loft%C3%A9?city=bcn', { proof: { claims: { htu } } })).status).toBe(200)
    })

    test('D01-DPOP-5 D01-DPOP-6 a proof passes at both edges of the window, and is remembered to its last second', async () => {
      const user = await createBoundUser()
      vi.useFakeTimers({ toFake: ['Date'], now: now() * 1000 })
      const [oldest, newest] = [now() - 90, now() + 30].map((iat) => ({ claims: { iat, jti: `at-${iat}` } }))
      for (const proof of [oldest, newest]) {
        expect((await user.call('/rooms', { proof })).status).toBe(200)
        expect(await user.call('/rooms', { proof })).toMatchObject(matchError(401, 'invalid_dpop_proof', /used before/))
      }
      advanceClock(120)
      expect(await user.call('/rooms', { proof: newest })).toMatchObject(
        matchError(401, 'invalid_dpop_proof', /used before/),
      )
    })

    test('D01-DPOP-6 a forged proof does not consume the jti that it copies', async () => {
      const user = await createBoundUser()
      expect((await user.call('/rooms', { proof: { key: unknownKey, claims: { jti: 'next' } } })).status).toBe(401)
      expect((await user.call('/rooms', { proof: { claims: { jti: 'next' } } })).status).toBe(200)
    })

    test('D01-TOKEN-3 V1-TOKEN-6 rejects the token as Bearer, and takes its scheme in any case', async () => {
      const user = await createBoundUser()
      expect(await user.call('/rooms', { scheme: 'Bearer', proof: true })).toMatchObject(
        matchError(401, 'invalid_token', /DPoP/),
      )
      expect((await user.call('/rooms', { scheme: 'dpop', proof: true })).status).toBe(200)
    })

    test('behind a proxy that strips a prefix, the public URL passes and the internal one fails', async () => {
      const testSite = await suite.another({ origin: 'https://shop.example', proxyPrefix: '/svc/', agents: {} })
      const agent = suite.agents.addAgent()
      await testSite.site.agents.register({ client_id: agent.id, jwks: agent.jwks })
      const user = version === '0.1' ? suite.v01(testSite, agent) : suite.v1(testSite, agent, { dpop: true })
      await user.signIn()
      const getStatus = async (htu) => (await user.call('/rooms', { proof: { claims: { htu } } })).status
      expect(await getStatus('https://shop.example/svc/rooms')).toBe(200)
      expect(await getStatus('https://shop.example/rooms')).toBe(401)
      expect(await getStatus(`${testSite.url}/rooms`)).toBe(401)
    })
  })

  test('D01-TOKEN-1 fills in the caller from the headers alone', async () => {
    const user = await suite.started()
    const { body, headers, cookies } = await user.call('/rooms')
    expect(body.caller).toEqual({
      agent: { id: user.agent.id, name: 'Errand' },
      userId: expect.stringMatching(/^usr_/),
      sessionId: user.tokens.session_id,
      scopes: [],
      channel: 'api',
      version: '0.1',
    })
    expect([headers.get('cache-control'), cookies]).toEqual(['private, no-store', []])
  })

  test('D01-TOKEN-2 a token in the URL is ignored', async () => {
    const user = await suite.started()
    const response = await user.call(`/rooms?access_token=${user.tokens.access_token}`, {
      headers: { authorization: undefined },
    })
    expect(response.body.caller).toBeNull()
  })

  test('D01-ERR-1 rejects a token that is unknown, or a second past its hour', async () => {
    const user = await suite.started()
    const invalid = {
      ...matchError(401, 'invalid_token', /unknown or has expired/),
      challenge: 'DPoP error="invalid_token"',
    }
    expect(await user.call('/rooms', { token: 'poppy01_at_unknown' })).toMatchObject(invalid)
    advanceClock(3590)
    expect((await user.call('/rooms')).status).toBe(200)
    advanceClock(11)
    expect(await user.call('/rooms')).toMatchObject(invalid)
  })

  test('a Session lasts its idle time from the last call, however the calls before it were spaced', async () => {
    const user = await suite.started()
    for (const _ of [1, 2]) {
      advanceClock(59)
      expect((await user.call('/rooms')).status).toBe(200)
    }
    advanceClock(3599)
    expect((await user.start({ session_id: user.tokens.session_id })).status).toBe(200)
  })

  test('a last-use update concurrent with a revocation does not restore the grant', async () => {
    const store = host.kit.memoryStore()
    const testSite = await suite.another({ store })
    const user = await suite.started(testSite)
    await user.signIn()
    advanceClock(61)
    const { write } = store
    const spy = vi.spyOn(store, 'write').mockImplementationOnce(async (changes) => {
      await testSite.site.disconnect('ada')
      return write(changes)
    })
    expect((await user.call('/bookings')).status).toBe(200)
    expect(await spy.mock.results[0].value).toBe(false)
    expect(await user.call('/bookings')).toMatchObject(matchError(401, 'invalid_token'))
  })

  test('an RS256 proof passes', async () => {
    const user = Object.assign(suite.v01(), { dpopKey: createKey('RS256') })
    await user.start()
    expect((await user.call('/rooms')).status).toBe(200)
  })

  test('D01-DPOP-8 D01-ERR-5 nonces are required in proofs only, before anything is consumed, and expire', async () => {
    const user = suite.v01(await suite.another({}, mountWith({ nonces: true })))
    const form = { ...user.agent.clientAuth(user.tokenUrl), assertion: user.assertion() }
    const nonceChallenge = await user.start(form)
    expect(nonceChallenge).toMatchObject(matchError(400, 'use_dpop_nonce'))
    const proof = { claims: { nonce: nonceChallenge.headers.get('dpop-nonce') } }
    expect((await user.start(form, { proof })).status).toBe(200)

    const nonceError = { ...matchError(401, 'use_dpop_nonce'), challenge: 'DPoP error="use_dpop_nonce"' }
    expect(await user.call('/rooms')).toMatchObject(nonceError)
    expect(await user.call('/rooms', { proof: { claims: { nonce: `${proof.claims.nonce}x` } } })).toMatchObject(
      nonceError,
    )
    expect(await user.call('/rooms', { proof: { claims: { nonce: { toString: 0 } } } })).toMatchObject(nonceError)
    advanceClock(119)
    expect((await user.call('/rooms', { proof })).status).toBe(200)
    advanceClock(122)
    const stale = await user.call('/rooms', { proof })
    expect(stale).toMatchObject(nonceError)
    expect((await user.call('/rooms', { proof: { claims: { nonce: stale.headers.get('dpop-nonce') } } })).status).toBe(
      200,
    )
    expect((await user.revoke('any')).status).toBe(200)
  })

  test.each(['0.1', '1.0'])('V1-META-11 an API on another host takes the tokens of %s', async (version) => {
    const store = host.kit.memoryStore()
    const main = await suite.another({ store })
    const api = await suite.another((url) => ({ store, origin: main.url, otherOrigins: [url] }))
    const user = version === '0.1' ? suite.v01(main) : suite.v1(main)
    await user.signIn()
    const url = `${api.url}/bookings`
    expect((await send(url, { headers: user.createAuthHeaders('GET', url) })).body.caller.account).toBe('ada')
    expect(
      (await send(`${main.url}/bookings`, { headers: user.createAuthHeaders('GET', url) })).body.error_description,
    ).toMatch('htu')
  })

  test('V1-META-10 sites that share a store but not an issuer share no token', async () => {
    const store = host.kit.memoryStore()
    const [ours, theirs] = [await suite.another({ store }), await suite.another({ store })]
    const user = await suite.started(ours)
    await user.call('/rooms')
    const url = `${theirs.url}/rooms`
    expect(await send(url, { headers: user.createAuthHeaders('GET', url) })).toMatchObject(
      matchError(401, 'invalid_token'),
    )
  })
})

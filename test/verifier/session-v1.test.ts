import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createKey, hash, now } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, mountRooms, useSite } from '../support/suite.ts'

const unknownKey = createKey()
const OTHER = 'https://other.example/client.json'

describe.each(hosts)('on $name', (host) => {
  describe('with only discovery and the verifier', () => {
    const suite = useSite(host, ({ app, site, kit, echo }) => {
      app.use(kit.discovery(site), kit.verifier(site))
      app.route('ALL', '/rooms', echo)
    })

    test.each(['ES256', 'PS384'])(
      'V1-SESSION-1 V1-SESSION-15 V1-VERIFY-1 V1-VERIFY-3 V1-META-1 V1-BOT-1 a signed-out call passes with a %s delegation',
      async (alg) => {
        const user = suite.v1(undefined, suite.agents.addAgent({ alg }))
        expect((await user.call('/rooms?city=bcn', { json: {} })).body.caller).toEqual({
          agent: { id: user.agent.id, name: 'Errand' },
          userId: expect.stringMatching(/^usr_/),
          sessionId: expect.stringMatching(/^ses_/),
          scopes: [],
          channel: 'api',
          version: '1.0',
        })
      },
    )

    const session = (claims, header?, key?) => ({ session: { claims, header, key } })
    const delegation = (claims, header?, key?) => ({ delegation: { claims, header, key } })
    test.each([
      [
        'V1-VERIFY-1',
        'an iss that is no URL',
        () => ({ ...session({ iss: 'errand' }), ...delegation({ iss: 'errand' }) }),
        /client_id/,
      ],
      [
        'V1-VERIFY-2',
        'no delegation',
        (user) => session({}, { poppy_dlg: undefined, kid: user.agent.key.kid }, user.agent.key),
        /poppy_dlg/,
      ],
      [
        'V1-VERIFY-3',
        'a delegation by an unpublished key',
        () => delegation({}, {}, unknownKey),
        /delegation's signature/,
      ],
      ['V1-VERIFY-3', 'a delegation with an unknown kid', () => delegation({}, { kid: 'other' }), /kid/],
      ['V1-VERIFY-3', 'a delegation with no kid', () => delegation({}, { kid: undefined }), /kid/],
      ['V1-VERIFY-3', 'an RS256 delegation', () => delegation({}, { alg: 'RS256' }), /alg/],
      ['V1-VERIFY-4', 'a delegation of another typ', () => delegation({}, { typ: 'JWT' }), /typ/],
      ['V1-VERIFY-4', "another agent's delegation", () => delegation({ iss: OTHER }), /iss/],
      ['V1-VERIFY-4', 'an expired delegation', () => delegation({ iat: now() - 600, exp: now() - 31 }), /expired/],
      [
        'V1-VERIFY-4',
        'a delegation for over a day',
        () => delegation({ iat: now() - 1, exp: now() + 86_401 }),
        /86400/,
      ],
      ['V1-VERIFY-4', 'a delegation with no iat', () => delegation({ iat: undefined }), /iat/],
      ['V1-VERIFY-4', 'a delegation with no jti', () => delegation({ jti: undefined }), /jti/],
      ['V1-VERIFY-4', 'a delegation with no cnf', () => delegation({ cnf: undefined }), /cnf/],
      [
        'V1-VERIFY-4',
        'a private delegated key',
        (user) => delegation({ cnf: { jwk: user.delegatedKey.privateKey.export({ format: 'jwk' }) } }),
        /private/,
      ],
      [
        'V1-VERIFY-5 V1-BOT-2',
        'a signature by another key',
        () => ({ ...session({}, {}, unknownKey), headers: { 'signature-agent': '"https://agent.example"' } }),
        /Session JWT's signature/,
      ],
      [
        'V1-VERIFY-5',
        'a kid that is not the thumbprint',
        () => session({}, { kid: unknownKey.thumbprint }),
        /thumbprint/,
      ],
      ['V1-VERIFY-5', 'another alg', () => session({}, { alg: 'PS384' }), /alg/],
      ['V1-VERIFY-6', 'another typ', () => session({}, { typ: 'dpop+jwt' }), /typ/],
      ['V1-VERIFY-6', 'an aud off by a slash', () => session({ aud: `${suite.testSite.url}/` }), /aud/],
      ['V1-VERIFY-6', 'an array as aud', () => session({ aud: [suite.testSite.url] }), /aud/],
      ['V1-VERIFY-6', 'no sub', () => session({ sub: undefined }), /sub/],
      ['V1-VERIFY-6', 'no jti', () => session({ jti: undefined }), /jti/],
      ['V1-VERIFY-6', 'a sid with a space', () => session({ sid: 'a b' }), /sid/],
      ['V1-VERIFY-6', 'an agent_id that is no string', () => session({ agent_id: 7 }), /agent_id/],
      ['V1-VERIFY-7', 'another method', () => session({ htm: 'POST' }), /htm/],
      ['V1-VERIFY-7', 'another URL', () => session({ htu: `${suite.testSite.url}/other` }), /htu/],
      ['V1-VERIFY-8', 'an old iat', () => session({ iat: now() - 92 }), /behind/],
      ['V1-VERIFY-8', 'an iat in the future', () => session({ iat: now() + 45 }), /ahead/],
      ['V1-VERIFY-9', 'an ath and no token', () => session({ ath: hash('token') }), /ath/],
      ['V1-SESSION-2', 'a header that is no JWT', () => ({ headers: { 'poppy-session': 'nonsense' } }), /JWT/],
    ])('%s V1-SESSION-6 V1-ERR-4 rejects %s', async (_rule, _defect, createOverrides, description) => {
      const user = suite.v1()
      expect((await user.call('/rooms')).status).toBe(200)
      expect(await user.call('/rooms', createOverrides(user))).toMatchObject({
        ...matchError(400, 'invalid_session', description),
        challenge: null,
      })
    })

    test("V1-VERIFY-4 a cached delegation is not valid for another agent's iss", async () => {
      const [user, other] = [suite.v1(), suite.v1()]
      other.agent.jwks.keys.push(...user.agent.jwks.keys)
      await Promise.all([user.call('/rooms'), other.call('/rooms')])
      expect(await user.call('/rooms', session({ iss: other.agent.id }))).toMatchObject(
        matchError(400, 'invalid_session', /iss/),
      )
    })

    test('V1-VERIFY-10 V1-SESSION-4 V1-SESSION-8 V1-SESSION-13 a Session is its agent, user and sid, under any delegated key', async () => {
      const user = suite.v1()
      const getIds = async (changes, agent = user.agent) => {
        const copy = Object.assign(suite.v1(undefined, agent), { sub: user.sub, sid: user.sid }, changes)
        const { userId, sessionId } = (await copy.call('/rooms')).body.caller
        return [userId, sessionId]
      }
      const [userId, sessionId] = await getIds({})
      const sameAsFirst = (ids) => [ids[0] === userId, ids[1] === sessionId]
      expect(sameAsFirst(await getIds({}))).toEqual([true, true])
      expect(sameAsFirst(await getIds({ sid: 'another' }))).toEqual([true, false])
      expect(sameAsFirst(await getIds({ sub: 'another' }))).toEqual([false, false])
      expect(sameAsFirst(await getIds({}, suite.agents.addAgent()))).toEqual([false, false])
      await user.call('/rooms')
      expect((await user.call('/rooms', session({ sub: 'another' }))).body.caller.userId).not.toBe(userId)
    })

    test('V1-SESSION-7 a cached delegation stops when it expires, and when its signing key is withdrawn', async () => {
      const [expiring, withdrawn] = [suite.v1(), suite.v1()]
      const poppy_dlg = expiring.delegate({ claims: { exp: now() + 20 } })
      expect((await expiring.call('/rooms', session({}, { poppy_dlg }))).status).toBe(200)
      expect((await withdrawn.call('/rooms')).status).toBe(200)
      withdrawn.agent.jwks.keys = [{ ...unknownKey.jwk, kid: withdrawn.agent.key.kid }]
      advanceClock(51)
      expect(await expiring.call('/rooms', session({}, { poppy_dlg }))).toMatchObject(
        matchError(400, 'invalid_session', /expired/),
      )
      advanceClock(250)
      for (const _ of [1, 2])
        expect(await withdrawn.call('/rooms')).toMatchObject(matchError(400, 'invalid_session', /signature/))
    })

    test.each([{ kid: 'renamed' }, { alg: 'RS256' }])(
      'V1-SESSION-7 a cached delegation stops when its signing key is published anew with %j',
      async (change) => {
        const user = suite.v1()
        expect((await user.call('/rooms')).status).toBe(200)
        Object.assign(user.agent.jwks.keys[0], change)
        advanceClock(301)
        // The first request fetches the keys, and the second finds them in the cache.
        for (const _ of [1, 2])
          expect(await user.call('/rooms')).toMatchObject(matchError(400, 'invalid_session', /no key/))
      },
    )

    test('V1-SESSION-10 rejects a replayed Session JWT', async () => {
      const url = `${suite.testSite.url}/rooms`
      const headers = suite.v1().createAuthHeaders('GET', url)
      expect((await send(url, { headers })).status).toBe(200)
      expect(await send(url, { headers })).toMatchObject(matchError(400, 'invalid_session', /used before/))
    })

    test('V1-SESSION-16 a Session JWT in the URL is ignored', async () => {
      const url = `${suite.testSite.url}/rooms`
      const jwt = suite.v1().createAuthHeaders('GET', url)['poppy-session']
      expect((await send(`${url}?poppy-session=${jwt}`)).body.caller).toBeNull()
    })

    test('V1-VER-5 V1-ERR-6 rejects a missing or incompatible Poppy-Version', async () => {
      for (const version of [undefined, '0.1', '2.0', '1', '1.0.0', '11.0', '1.0, 1.0']) {
        expect(await suite.v1().call('/rooms', { headers: { 'poppy-version': version } })).toMatchObject(
          matchError(400, 'version_unsupported'),
        )
      }
      expect(await suite.v1(await suite.another({ versions: ['0.1'] })).call('/rooms')).toMatchObject(
        matchError(400, 'version_unsupported'),
      )
    })

    test('V1-VER-6 V1-DISC-7 V1-EXTEND-3 serves a later 1.x as 1.0, and ignores what it does not know', async () => {
      for (const extensions of ['"other.example/x";v="9"', '((("']) {
        const headers = { 'poppy-version': '1.7', 'poppy-extensions': extensions }
        expect((await suite.v1().call('/rooms', { ...session({ mood: 'good' }), headers })).body.caller.version).toBe(
          '1.0',
        )
      }
    })

    test('V1-WEB-8 a page fetched with the header is signed out, whatever login comes with it', async () => {
      expect((await suite.v1().call('/rooms', { headers: { cookie: 'login=ada' } })).body.user).toBeNull()
    })

    test('a known signed-out Session costs one store call and stores no record', async () => {
      const store = host.kit.memoryStore()
      const user = suite.v1(await suite.another({ store }))
      await user.call('/rooms')
      const spies = ['admit', 'get', 'write'].map((method) => vi.spyOn(store, method))
      await user.call('/rooms')
      expect(spies.map((spy) => spy.mock.calls.length)).toEqual([1, 0, 0])
    })
  })

  describe('with tokens', () => {
    const suite = useSite(host, mountRooms)

    async function createSignedInUser(settings?) {
      const user = suite.v1(undefined, undefined, settings)
      await user.signIn()
      return user
    }

    test('V1-VERIFY-9 V1-DPOP-2 the Session JWT must carry the hash of the token, bound or not', async () => {
      for (const user of [await createSignedInUser(), await createSignedInUser({ dpop: true })]) {
        for (const ath of [undefined, hash('other')]) {
          expect(await user.call('/rooms', { session: { claims: { ath } } })).toMatchObject(
            matchError(400, 'invalid_session', /ath/),
          )
        }
      }
    })

    test("V1-VERIFY-9 rejects another agent's token", async () => {
      const otherAgentUser = Object.assign(suite.v1(), { tokens: (await createSignedInUser()).tokens })
      expect(await otherAgentUser.call('/bookings')).toMatchObject(matchError(400, 'invalid_session', /issued to/))
    })

    test('V1-SESSION-5 V1-DPOP-2 a token is rejected without the Session header, even with its proof', async () => {
      for (const user of [await createSignedInUser(), await createSignedInUser({ dpop: true })]) {
        const headers = { 'poppy-session': undefined, 'poppy-version': undefined }
        expect(await user.call('/rooms', { headers })).toMatchObject(
          matchError(400, 'invalid_session', /Poppy-Session/),
        )
      }
    })

    test("V1-SESSION-11 V1-TOKEN-5 V1-REVOKE-4 each request is signed in by its own token, in any of the user's Sessions", async () => {
      const user = await createSignedInUser()
      const { sessionId } = (await user.call('/bookings')).body.caller
      expect((await user.call('/bookings', { token: null })).status).toBe(401)
      expect((await user.call('/bookings', { session: { claims: { sid: 'another' } } })).body.user).toBe('ada')
      await user.revoke()
      expect((await user.call('/rooms', { token: null })).body.caller.sessionId).toBe(sessionId)
    })

    test("V1-ERR-2 V1-ERR-8 an unknown or expired token, and the site's own, are invalid_token", async () => {
      const user = await createSignedInUser()
      const invalid = {
        ...matchError(401, 'invalid_token'),
        challenge: expect.stringMatching(/^Bearer error="invalid_token".*, DPoP algs="ES256 RS256"/),
      }
      for (const token of ['poppy10_at_unknown', 'the-sites-own'])
        expect(await user.call('/rooms', { token })).toMatchObject(invalid)
      advanceClock(3601)
      expect(await user.call('/rooms')).toMatchObject(invalid)
    })

    test('a 0.1 token is rejected with a Session header, with or without its proof', async () => {
      const old = suite.v01()
      const token = (await old.signIn()).body.access_token
      const user = Object.assign(suite.v1(undefined, old.agent), { dpopKey: old.dpopKey })
      for (const scheme of ['Bearer', 'DPoP'])
        expect(await user.call('/bookings', { token, scheme })).toMatchObject(matchError(401, 'invalid_token'))
    })

    test("a site that takes no agents' browsers ignores their cookie", async () => {
      const store = host.kit.memoryStore()
      const before = await suite.another({ store })
      const { cookie } = await suite.v1(before).join()
      const after = await suite.another({ store, origin: before.url }, ({ app, site, kit, echo }) =>
        app.route('GET', '/rooms', kit.verifier(site), echo),
      )
      expect((await send(`${after.url}/rooms`, { headers: { cookie } })).body.caller).toBeNull()
    })

    test('a version that is not served loses its tokens and cookies', async () => {
      const store = host.kit.memoryStore()
      const before = await suite.another({ store })
      const user = suite.v01(before)
      await user.signIn()
      const { cookie } = await user.join()
      const after = await suite.another({ store, origin: before.url, versions: ['1.0'] })
      const headers = user.createAuthHeaders('GET', `${before.url}/rooms`)
      expect(await send(`${after.url}/rooms`, { headers })).toMatchObject(matchError(401, 'invalid_token'))
      expect((await send(`${after.url}/rooms`, { headers: { cookie } })).body.caller).toBeNull()
      user.local = (url) => url.replace(before.url, after.url)
      expect(await user.refresh()).toMatchObject(matchError(400, 'invalid_grant', /0.1/))
    })
  })
})

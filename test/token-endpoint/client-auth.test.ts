import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { createDirectRequest, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createKey, now } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

const unknownKey = createKey()
const OTHER = 'https://other.example/client.json'

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  describe.each(versions)('in $version', ({ newUser }) => {
    async function createSignedInUser() {
      const user = newUser(suite.agents.addAgent(), suite.testSite)
      await user.signIn()
      return user
    }

    test.each([
      ['an unpublished key', () => ({ key: unknownKey }), /signature/],
      ['an unknown kid', () => ({ header: { kid: 'other' } }), /kid/],
      ['alg none', () => ({ header: { alg: 'none' } }), /alg/],
      ['a crit header', () => ({ header: { crit: ['b64'], b64: true } }), /crit/],
      ['the typ of a browser assertion', () => ({ header: { typ: 'application/Poppy-Browser+JWT' } }), /typ/],
      ['the typ of a delegation', () => ({ header: { typ: 'poppy-delegation+jwt' } }), /typ/],
      ['the typ of a Session JWT', () => ({ header: { typ: 'poppy-session+jwt' } }), /typ/],
      ['another sub', () => ({ claims: { sub: OTHER } }), /iss and sub/],
      ["another company's aud", () => ({ claims: { aud: 'https://other.example' } }), /aud/],
      ['two audiences', () => ({ claims: { aud: [suite.testSite.url, 'https://other.example'] } }), /aud/],
      ['an empty jti', () => ({ claims: { jti: '' } }), /jti/],
      ['an iss of 2049 characters', () => ({ claims: { iss: OTHER.padEnd(2049, 'a') } }), /2048 ASCII/],
      ['an iss with a line break', () => ({ claims: { iss: `${OTHER}\n` } }), /2048 ASCII/],
      ['no jti', () => ({ claims: { jti: undefined } }), /jti/],
      ['an exp that has passed', () => ({ claims: { iat: now() - 90, exp: now() - 31 } }), /expired/],
      ['a lifetime of 301 s', () => ({ claims: { iat: now() - 1, exp: now() + 301 } }), /300 s/],
      ['an iat in the future', () => ({ claims: { iat: now() + 45 } }), /4\d s ahead/],
    ])('D01-CLIENT-3 V1-CLIENT-5 rejects %s, at refresh and at revocation', async (_, createOverrides, description) => {
      const user = await createSignedInUser()
      const response = await user.refresh({}, { client: createOverrides() })
      expect(response).toMatchObject({ ...matchError(401, 'invalid_client', description), challenge: null })
      expect(await user.revoke(undefined, createOverrides())).toMatchObject(
        matchError(401, 'invalid_client', description),
      )
      expect((await user.refresh()).status).toBe(200)
    })

    test.each([{ client_assertion: undefined }, { client_assertion_type: 'secret' }, { client_id: OTHER }])(
      'D01-CLIENT-3 V1-CLIENT-5 rejects the form %j',
      async (form) => {
        expect(await (await createSignedInUser()).refresh(form)).toMatchObject(matchError(401, 'invalid_client'))
      },
    )

    test('V1-CLIENT-8 accepts a lifetime of 300 s, no client_id, no kid and the usual typ values', async () => {
      const user = await createSignedInUser()
      const iat = now()
      for (const typ of ['JWT', 'client-authentication+jwt']) {
        const client = { header: { typ, kid: undefined }, claims: { iat, exp: iat + 300 } }
        expect((await user.refresh({ client_id: undefined }, { client })).status).toBe(200)
      }
    })

    test('V1-CLIENT-9 rejects a replayed client assertion, also at another endpoint', async () => {
      const user = await createSignedInUser()
      const client = { claims: { jti: 'once' } }
      expect((await user.refresh({}, { client })).status).toBe(200)
      expect(await user.refresh({}, { client })).toMatchObject(matchError(401, 'invalid_client', /jti/))
      expect(await user.revoke(undefined, client)).toMatchObject(matchError(401, 'invalid_client', /jti/))
      const replayed = user.agent.clientAuth(suite.testSite.url, client)
      expect(await user.signIn('ada', undefined, replayed)).toMatchObject(matchError(401, 'invalid_client', /jti/))
    })
  })

  test('V1-CLIENT-9 rejects an assertion that expires while its keys are fetched, as its first use may be forgotten', async () => {
    const user = suite.v1()
    user.agent.serve('keys.json', (_, response) => {
      advanceClock(100)
      response.end(JSON.stringify(user.agent.jwks))
    })
    expect(await user.revoke('any')).toMatchObject(matchError(401, 'invalid_client', /has expired/))
  })

  test('without a kid, four keys are tried and no more', async () => {
    const withKeys = (count) => {
      const user = suite.v1()
      user.agent.jwks.keys.unshift(...Array(count - 1).fill(unknownKey.jwk))
      return user.revoke('any', { header: { kid: undefined } })
    }
    expect((await withKeys(4)).status).toBe(200)
    expect(await withKeys(5)).toMatchObject(matchError(401, 'invalid_client', /needs a kid/))
  })

  test("V1-CLIENT-7 a token's prefix does not bring back the audiences of a version that is not served", async () => {
    const user = suite.v1(await suite.another({ versions: ['1.0'] }))
    const response = await user.revoke('poppy01_rt_any', { claims: { aud: user.tokenUrl } })
    expect(response).toMatchObject(matchError(401, 'invalid_client', /aud/))
  })

  test('D01-CLIENT-3 draft 0.1 takes the issuer, the token endpoint or the endpoint called as aud', async () => {
    const { url } = suite.testSite
    const user = suite.v01()
    await user.signIn()
    for (const aud of [url, [url], `${url}/poppy/token`])
      expect((await user.refresh({}, { client: { claims: { aud } } })).status).toBe(200)
    expect((await user.revoke(undefined, { claims: { aud: `${url}/poppy/revoke` } })).status).toBe(200)
  })

  test("V1-CLIENT-7 a 1.0 token takes only the issuer as one string, and never 0.1's looser audiences", async () => {
    const { url } = suite.testSite
    const user = suite.v1()
    await user.signIn()
    for (const claims of [{ aud: `${url}/poppy/token` }, { aud: [url] }, { aud: `${url}/` }, { iat: undefined }]) {
      expect(await user.refresh({ session_id: 'ses_x' }, { client: { claims } })).toMatchObject(
        matchError(401, 'invalid_client'),
      )
      expect(await user.revoke(undefined, { claims })).toMatchObject(matchError(401, 'invalid_client'))
    }
  })

  test('V1-CLIENT-6 D01-SEC-2 VER-3 1.0 accepts every advertised algorithm, and 0.1 rejects PS384', async () => {
    const [ps, rs] = [suite.agents.addAgent({ alg: 'PS384' }), suite.agents.addAgent({ alg: 'RS256' })]
    expect((await suite.v1(suite.testSite, ps).signIn()).status).toBe(200)
    expect((await suite.v01(suite.testSite, rs).start()).status).toBe(200)
    expect(await suite.v01(suite.testSite, ps).start()).toMatchObject(matchError(401, 'invalid_client', /alg/))
    expect((await suite.v1(suite.testSite, rs).signIn()).status).toBe(200)
    const metadata = await (await fetch(`${suite.testSite.url}/.well-known/oauth-authorization-server`)).json()
    expect(metadata.token_endpoint_auth_signing_alg_values_supported.toSorted()).toEqual(['ES256', 'PS384', 'RS256'])
  })

  test('VER-2 a code that was pushed with the audience of 0.1 redeems only under 0.1', async () => {
    const testSite = await suite.another({}, ({ app, site, kit }) =>
      app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' })),
    )
    const { urls } = testSite.site
    const agent = suite.agents.addAgent()
    async function pushAndRedeem(user) {
      const request = createDirectRequest(user, testSite)
      const form = { ...request.params, ...agent.clientAuth(user.tokenUrl) }
      const metadata = await send(`${testSite.url}/.well-known/oauth-authorization-server`)
      const { request_uri } = (await send(metadata.body.pushed_authorization_request_endpoint, { form })).body
      const query = new URLSearchParams({ client_id: agent.id, request_uri })
      return request.redeem((await submitConsent(`${urls.issuerEndpoint('authorize')}?${query}`)).params.code)
    }
    expect(await pushAndRedeem(suite.v1(testSite, agent))).toMatchObject(
      matchError(400, 'invalid_grant', /version 0.1/),
    )
    expect((await pushAndRedeem(suite.v01(testSite, agent))).status).toBe(200)
  })

  test('VER-2 V1-CLIENT-7 an unknown token needs the issuer as aud, at refresh and at revocation', async () => {
    const user = suite.v1()
    const client = { claims: { aud: user.tokenUrl } }
    const rejection = matchError(401, 'invalid_client', /aud/)
    expect(await user.refresh({ refresh_token: 'unknown' }, { client })).toMatchObject(rejection)
    expect(await user.revoke('unknown', client)).toMatchObject(rejection)
    expect(await user.refresh({ refresh_token: 'unknown' })).toMatchObject(matchError(400, 'invalid_grant'))
  })

  test("V1-CLIENT-9 an assertion is consumed by a request with an unknown token or another agent's", async () => {
    const [user, owner] = [suite.v1(), suite.v1()]
    const { body } = await owner.signIn()
    const refresh = () => user.refresh({ refresh_token: 'unknown' }, { client: { claims: { jti: 'refresh' } } })
    const revoke = () => user.revoke(body.refresh_token, { claims: { jti: 'revoke' } })
    for (const send of [refresh, revoke]) {
      expect(await send()).toMatchObject(matchError(400, 'invalid_grant'))
      expect(await send()).toMatchObject(matchError(401, 'invalid_client', /jti/))
    }
  })

  test('a key published for PS384, which may sign blindly, signs nothing in 0.1', async () => {
    const agent = suite.agents.addAgent({ alg: 'PS384' })
    agent.key = { ...agent.key, alg: 'RS256' }
    expect(await suite.v01(suite.testSite, agent).start()).toMatchObject(matchError(401, 'invalid_client', /no key/))
    agent.jwks.keys.push({ ...agent.key.jwk, kid: 'twin', alg: 'RS256' })
    agent.key.kid = 'twin'
    expect(await suite.v01(suite.testSite, agent).start()).toMatchObject(matchError(401, 'invalid_client', /no key/))
  })

  test.each([
    ['PS384 by default', {}, {}, 'PS384'],
    ['RS256 if the metadata declares it', { token_endpoint_auth_signing_alg: 'RS256' }, {}, 'RS256'],
    ['RS256 at a site without 1.0', {}, { versions: ['0.1'] }, 'RS256'],
  ])('V1-VERIFY-3 an RSA key without alg verifies one algorithm: %s', async (_, metadata, options, expected) => {
    const agent = suite.agents.addAgent({ alg: 'PS384', metadata })
    delete agent.jwks.keys[0].alg
    const user = suite.v1(await suite.another(options), agent)
    for (const alg of ['RS256', 'PS384', 'RS256']) {
      const { status } = await user.revoke('any', { key: { ...agent.key, alg } })
      expect([alg, status]).toEqual([alg, alg === expected ? 200 : 401])
    }
    if (expected === 'PS384') expect((await user.call('/rooms')).status).toBe(200)
  })

  test('V1-VERIFY-3 a key without alg verifies no RS256 under another kid, and the error names the fix', async () => {
    const agent = suite.agents.addAgent({ alg: 'RS256' })
    agent.jwks.keys.push({ ...agent.key.jwk, kid: 'blind' })
    expect(await suite.v01(suite.testSite, agent).start()).toMatchObject(
      matchError(401, 'invalid_client', /alg set to RS256/),
    )
  })

  function revokeWithEncodedMetadata(encoding, encode) {
    const user = suite.v1()
    user.agent.serve('client.json', (_, response) =>
      response.writeHead(200, { 'content-encoding': encoding }).end(encode(JSON.stringify(user.agent.metadata))),
    )
    return user.revoke('any')
  }

  test.each([
    ['gzip', gzipSync],
    ['GZIP', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
    ['identity', String],
  ])('reads agent metadata with Content-Encoding: %s', async (encoding, encode) => {
    expect((await revokeWithEncodedMetadata(encoding, encode)).status).toBe(200)
  })

  test.each([
    ['exceeds fetchBytes when decompressed', (text) => gzipSync(text.padEnd(200_000)), /decompressed body is over/],
    ['is not compressed as declared', String, /Content-Encoding, gzip/],
  ])('rejects agent metadata that %s', async (_, encode, description) => {
    expect(await revokeWithEncodedMetadata('gzip', encode)).toMatchObject(
      matchError(401, 'invalid_client', description),
    )
  })

  test('V1-CLIENT-8 assertionSeconds cannot be below 300', () => {
    const createSite = (assertionSeconds) =>
      host.kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', limits: { assertionSeconds } })
    expect(() => createSite(299)).toThrow(/assertionSeconds.*at least 300/s)
    expect(() => createSite(300)).not.toThrow()
  })

  test('D01-SEC-2 rejects an RSA key under 2048 bits', async () => {
    const agent = suite.agents.addAgent()
    agent.key = createKey('RS256', 1024)
    agent.jwks.keys = [{ ...agent.key.jwk, kid: agent.key.kid, alg: 'RS256' }]
    expect(await suite.v01(suite.testSite, agent).start()).toMatchObject(matchError(401, 'invalid_client', /no key/))
  })
})

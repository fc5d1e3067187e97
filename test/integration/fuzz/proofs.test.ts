import * as fc from 'fast-check'
import { EmbeddedJWK, jwtVerify } from 'jose'
import * as oauth from 'oauth4webapi'
import { beforeAll, describe, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { createKey, now, signJwt } from '../../support/jws.ts'
import { createDpopProof, createUserV01 } from '../../support/wire-agent.ts'
import { checkProperty, ORIGIN, sendLines, useFuzzedSite } from './support.ts'

const weightedChoice = (usual, ...others) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, fc.constantFrom(...others))
const concatenate = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(''))
const EDGE_CASE_VALUES = [undefined, null, '', 'x', 0, true, false, [], {}]
const oneOf = (choices) =>
  fc.constantFrom(
    ...Object.entries(choices).flatMap(([name, values]) =>
      [...values, ...EDGE_CASE_VALUES].map((value) => ({ [name]: value })),
    ),
  )

/** Near misses for `path` on the site. */
const urlLike = (path) =>
  concatenate(
    weightedChoice(
      'https://',
      'HTTPS://',
      'http://',
      'https:',
      'https:/\\',
      '//',
      '/\\',
      ' https://',
      'blob:https://',
      'javascript://',
      '',
    ),
    weightedChoice(
      '',
      'www.',
      'not',
      'a@',
      ':@',
      'other.example/',
      'other.example\\@',
      'other.example#',
      'other.example?.',
    ),
    weightedChoice(
      'rooms.example',
      'ROOMS.example',
      'rooms.example.',
      'rooms。example',
      'rooms%2eexample',
      'rooms.\texample',
    ),
    weightedChoice('', ':443', ':0443', ':444', ':', '.other.example', '@other.example', '\\@other.example'),
    weightedChoice(
      path,
      path.toUpperCase(),
      `/${path}`,
      `/a/..${path}`,
      `/%2e${path}`,
      path.replace('o', '%6f'),
      path.replace('/', '\\'),
    ),
    weightedChoice('', '/', '?a=b', '#a', ';a', '%00', ' ', '\r\nSet-Cookie: a=b', '€', '\ud800'),
  )

const presentation = fc.oneof(
  fc.record({ claims: fc.record({ htu: urlLike('/bookings') }) }),
  fc.record({
    claims: oneOf({
      htm: ['get'],
      htu: [],
      jti: [],
      ath: [],
      iat: [now() + 0.5, 1e308],
      exp: [now() - 60],
      nbf: [1e10],
      iss: [],
      aud: [],
      cnf: [],
    }),
  }),
  fc.record({
    header: oneOf({
      typ: ['DPoP+JWT', 'application/dpop+jwt', 'JWT'],
      alg: ['none', 'RS256'],
      crit: [['b64']],
      b64: [],
      kid: [],
    }),
  }),
  fc.record({
    jwk: oneOf({
      key_ops: [['verify'], ['sign', 'verify'], ['verify', 'verify'], ['verify', 1]],
      use: ['sig', 'enc'],
      alg: ['ES256', 'ES384'],
      ext: [],
      d: [],
      crv: [],
      kid: [],
    }),
  }),
  fc.record({
    before: concatenate(
      weightedChoice('DPoP', 'dpop', 'Bearer', 'DPoP,', ''),
      fc.constantFrom(' ', '  ', '\t', ' \t', ' \xa0', '=', ' "'),
    ),
    after: weightedChoice('', ' x', ',', '=', '\xa0', '"'),
  }),
)

describe.each([hosts[1], hosts[3]])('on $name', (host) => {
  const testSite = useFuzzedSite(host)
  let user
  beforeAll(async () => {
    user = createUserV01(testSite.agent, testSite)
    await user.signIn()
  })

  const createHeaders = (token, { before = 'DPoP ', after = '', jwk, header, claims }) => [
    ['authorization', before + token + after],
    [
      'dpop',
      createDpopProof(user.dpopKey, 'GET', `${ORIGIN}/bookings`, token, {
        claims,
        header: { jwk: { ...user.dpopKey.jwk, ...jwk }, ...header },
      }),
    ],
  ]

  // oauth4webapi validates proofs only together with a JWT access token, so it gets one for the same key.
  const issuerKey = createKey()
  const issuer = { issuer: ORIGIN, jwks_uri: `${ORIGIN}/keys` }
  async function validateWithLibraries({ before, claims, ...rest }) {
    const bound = { iss: ORIGIN, aud: ORIGIN, sub: 'a', client_id: 'a', jti: 'a', iat: now(), exp: now() + 600 }
    const token = signJwt(issuerKey, { typ: 'at+jwt' }, { ...bound, cnf: { jkt: user.dpopKey.thumbprint } })
    // It rejects two things that the RFCs allow: several spaces (RFC 9449 §7.1) and unnecessary percent-encoding (§4.3).
    const normalizedClaims = typeof claims?.htu === 'string' ? { htu: claims.htu.replace('%6f', 'o') } : claims
    const headers = createHeaders(token, { ...rest, before: before?.replace(/ +/, ' '), claims: normalizedClaims })
    await jwtVerify(headers[1][1], EmbeddedJWK, { clockTolerance: 30 })
    await oauth.validateJwtAccessToken(issuer, new Request(`${ORIGIN}/bookings`, { headers }), ORIGIN, {
      [oauth.customFetch]: async () => Response.json({ keys: [issuerKey.jwk] }),
    })
  }

  test('D01-DPOP-4 no Authorization header, proof or htu passes that jose or oauth4webapi rejects', () =>
    checkProperty(presentation, 100, async (input) => {
      const { status } = await sendLines(testSite, {
        path: '/bookings',
        lines: createHeaders(user.tokens.access_token, input),
      })
      expect([200, 401]).toContain(status)
      if (status === 200) await validateWithLibraries(input)
      return status === 200
    }))

  test.each([
    { claims: { iss: false } },
    { claims: { aud: {} } },
    { jwk: { key_ops: ['sign', 'verify'] } },
    { jwk: { ext: 'x' } },
    { before: 'DPoP \t' },
  ])('rejects %j, as one of them does', async (input) => {
    const { status } = await sendLines(testSite, {
      path: '/bookings',
      lines: createHeaders(user.tokens.access_token, input),
    })
    expect(status).toBe(401)
    await expect(validateWithLibraries(input)).rejects.toThrow()
  })

  test('return_to redirects only to the site and its subdomains', () =>
    checkProperty(urlLike('/rooms'), 40, async (return_to) => {
      const { status, headers } = await user.join({ claims: { return_to } })
      expect([303, 400]).toContain(status)
      if (status === 303) expect(headers.get('location')).toMatch(/^https:\/\/([a-z]+\.)*rooms\.example\/[!-~]*$/)
      return status === 303
    }))

  test("the cookie that resumes a sign-in leads only to the kit's pages", () => {
    const near = concatenate(
      weightedChoice('', '/', '/\\', '//other.example', ORIGIN),
      fc.constantFrom('/poppy/agents', '/poppy/consent?request=a'),
      weightedChoice('', '/../..', '\n', '&a=b', '#', '€'),
    )
    return checkProperty(fc.oneof(near, urlLike('/poppy/agents')), 30, async (target) => {
      const cookie = `login=ada; __Host-poppy_resume=${encodeURIComponent(target.toWellFormed())}`
      const { status, headers } = await sendLines(testSite, {
        path: '/rooms',
        lines: [
          ['cookie', cookie],
          ['accept', 'text/html'],
        ],
      })
      expect([200, 303]).toContain(status)
      if (status === 303) expect(['/poppy/agents', '/poppy/consent?request=a']).toContain(headers.location)
      return status === 303
    })
  })
})

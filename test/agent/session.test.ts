import { inspect } from 'node:util'
import { decodeJwt, decodeProtectedHeader } from 'jose'
import { RateLimitError, ScopeError } from 'poppy-kit/agent'
import { describe, expect, test } from 'vitest'
import {
  createChallenge,
  createRedirect,
  createReply,
  getRejection,
  mockCompany,
  mockServer,
  replyInSequence,
  VERSIONS,
} from './mock-company.ts'

const createNonceError = (status, nonce) => createReply(status, { error: 'use_dpop_nonce' }, { 'dpop-nonce': nonce })
const getRefreshRequests = (mock) =>
  mock.getRequests('POST /token').filter(({ form }) => form.grant_type === 'refresh_token')

describe.each(VERSIONS)('a Session in %s', (version) => {
  test("keeps a user's ID stable at one company, and uses distinct IDs for other users and companies", async () => {
    const [mock, other] = [await mockCompany(version), await mockCompany(version)]
    const [company, otherCompany] = [await mock.discover(), await mock.agent.discover(other.origin)]
    const [first, second] = await Promise.all([company.session('ada'), company.session('ada')])
    expect(second.userId).toBe(first.userId)
    expect(second.id).not.toBe(first.id)
    const others = await Promise.all([
      company.session('bo'),
      otherCompany.session('ada'),
      company.session(),
      company.session(),
    ])
    expect(new Set([first, ...others].map(({ userId }) => userId)).size).toBe(5)
    expect(await getRejection(others[2].signInDirect({ scopes: ['read'] }))).toMatchObject({
      code: 'anonymous_session',
    })
    expect(await getRejection(company.session(''))).toMatchObject({ code: 'invalid_request' })
  })

  test("returns the API's own error responses unchanged", async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSession()
    for (const [status, body] of [
      [403, '{"error":"sold_out"}'],
      [400, '{"broken'],
      [999, '[1]'],
    ]) {
      mock.routes['POST /api'] = createReply(status, body, { 'content-type': 'application/json' })
      const response = await session.fetch('/api', { json: { room: 'loft' } })
      expect([response.status, await response.text()]).toEqual([status, body])
    }
    expect(mock.getRequests('POST /api').map(({ json }) => json)).toEqual(Array(3).fill({ room: 'loft' }))
  })

  test.each([
    ['a header', createChallenge(403, 'DPoP error="insufficient_scope", scope="read write"'), 'insufficient_scope'],
    ['a body', createReply(403, { error: 'sign_in_required', scope: 'read write' }), 'sign_in_required'],
    ['a bare challenge', createChallenge(401, 'Basic realm="x", Bearer scope="read write"'), 'sign_in_required'],
  ])('D01-ERR-2 D01-ERR-3 V1-ERR-1 V1-ERR-3 reads the missing scopes from %s', async (_, reply, code) => {
    const mock = await mockCompany(version)
    mock.routes['GET /api'] = reply
    const error = await getRejection((await mock.createSession()).fetch('/api'))
    expect(error).toBeInstanceOf(ScopeError)
    expect(error).toMatchObject({ code, scopes: ['read', 'write'] })
  })

  test('D01-RATE-1 V1-RATE-1 does not retry after a 429, and blocks the endpoint until Retry-After has elapsed', async () => {
    const mock = await mockCompany(version)
    mock.routes['POST /api'] = replyInSequence(createReply(429, undefined, { 'retry-after': '30' }), {})
    const session = await mock.createSession()
    const error = await getRejection(session.fetch('/api', { json: {} }))
    expect([error instanceof RateLimitError, error.retryAfterSeconds]).toEqual([true, 30])
    mock.clock.time += 29_000
    expect(await getRejection(session.fetch('/api?again', { json: {} }))).toMatchObject({ retryAfterSeconds: 1 })
    expect(mock.getRequests('POST /api')).toHaveLength(1)
    mock.clock.time += 1000
    expect((await session.fetch('/api', { json: {} })).status).toBe(200)
  })

  test('D01-DPOP-8 D01-ERR-5 retries once with a DPoP nonce, at the token endpoint and at a resource', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSignedInSession()
    mock.routes['POST /token'] = replyInSequence(createNonceError(400, 'as-1'), (request) =>
      mock.createTokenResponse(request),
    )
    await session.refresh()
    expect(getRefreshRequests(mock).map(({ proof }) => proof.nonce)).toEqual([undefined, 'as-1'])

    mock.routes['POST /api'] = replyInSequence(createNonceError(401, 'rs-1'), {}, createNonceError(401, 'rs-2'))
    await session.fetch('/api', { json: [1] })
    expect(await getRejection(session.fetch('/api', { json: [2] }))).toMatchObject({ code: 'use_dpop_nonce' })
    expect(mock.getRequests('POST /api').map(({ proof, text }) => `${proof.nonce} ${text}`)).toEqual([
      'undefined [1]',
      'rs-1 [1]',
      'rs-1 [2]',
      'rs-2 [2]',
    ])
  })

  test('sends no credential across a redirect or to a host outside the listed APIs', async () => {
    const [mock, other] = [await mockCompany(version), await mockServer()]
    const session = await mock.createSignedInSession()
    mock.routes['GET /api'] = mock.routes['POST /token'] = createRedirect(`${other.origin}/x`, 307)
    expect((await session.fetch('/api')).status).toBe(307)
    expect(await getRejection(session.fetch(`${other.origin}/x`))).toMatchObject({ code: 'unknown_destination' })
    expect(await getRejection(session.fetch(`//127.0.0.1:${other.port}/x`))).toMatchObject({
      code: 'unknown_destination',
    })
    expect(await getRejection(session.refresh())).toMatchObject({ code: 'redirected' })
    expect(other.requests).toEqual([])
  })

  test('D01-TOKEN-5 V1-TOKEN-7 calls an API on another host under its server URL only, with its own token', async () => {
    const [mock, api] = [await mockCompany(version), await mockServer()]
    const resource = `${api.origin}/v2`
    mock.document.apis.push({ type: 'openapi', url: `${api.origin}/openapi.yaml`, description: '', resource })
    const yaml = `\ufeffopenapi: 3.1.0\r\nservers: [{ url: '/{v}/', variables: { v: { default: v2 } } }]\r\npaths: { /rooms: { get: { summary: Rooms } } }`
    mock.document.apis.push({ type: 'openapi', url: `${mock.origin}/openapi.json`, description: '' })
    mock.routes['GET /openapi.json'] = { openapi: '3.1.0' }
    api.routes['GET /openapi.yaml'] = createReply(200, yaml)
    api.routes['GET /.well-known/oauth-protected-resource/v2'] = { resource }
    mock.routes['POST /token'] = (request) =>
      mock.createTokenResponse(request, request.form.resource && { access_token: 'for-api' })
    const session = await mock.createSignedInSession()
    await session.fetch(`${resource}/rooms`)
    await session.fetch('/api')
    expect(api.getRequests('GET /v2/rooms')[0].headers.authorization).toBe('DPoP for-api')
    expect(mock.getRequests('GET /api')[0].headers.authorization).toMatch(/^DPoP access-/)
    for (const path of ['/v22', '/v2/../admin']) {
      expect(await getRejection(session.fetch(api.origin + path))).toMatchObject({ code: 'unknown_destination' })
    }
    const [{ operations }] = await (await mock.discover()).describeApis()
    expect(operations).toEqual([{ method: 'GET', url: `${resource}/rooms`, summary: 'Rooms' }])
  })

  test('D01-ACCT-6 V1-TOKEN-4 renews once for concurrent calls, and Sessions share a rotating refresh token', async () => {
    const mock = await mockCompany(version)
    const sessions = [await mock.createSignedInSession(), await mock.createSession()]
    expect(sessions[1].scopes).toEqual(['read'])
    mock.clock.time += 3600_000
    await Promise.all(sessions.flatMap((session) => [1, 2, 3].map(() => session.fetch('/api'))))
    const usedTokens = getRefreshRequests(mock).map(({ form }) => form.refresh_token)
    expect([usedTokens.length, new Set(usedTokens).size]).toEqual([3, 3])
    expect((await mock.createSession({ resume: false })).signedIn).toBe(false)
  })

  test('stores a rotated refresh token that arrives after the caller aborted', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSignedInSession()
    const controller = new AbortController()
    mock.routes['POST /token'] = (request) => {
      controller.abort('aborted')
      return mock.createTokenResponse(request, { refresh_token: 'rotated' })
    }
    expect(await getRejection(session.refresh({ signal: controller.signal }))).toBe('aborted')
    await mock.createSession()
    expect(getRefreshRequests(mock)[1].form.refresh_token).toBe('rotated')
  })

  test('V1-ERR-2 refreshes once for invalid_token', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSignedInSession()
    mock.routes['GET /api'] = createChallenge(401, 'DPoP error="invalid_token"')
    expect(await getRejection(session.fetch('/api'))).toMatchObject({ code: 'invalid_token', status: 401 })
    expect(new Set(mock.getRequests('GET /api').map(({ headers }) => headers.authorization)).size).toBe(2)
  })

  test('D01-ACCT-7 V1-REVOKE-3 after the grant expires, a read continues signed out and a write is not resent', async () => {
    for (const method of ['GET', 'POST']) {
      const mock = await mockCompany(version)
      const session = await mock.createSignedInSession()
      mock.routes['POST /token'] = (request) =>
        request.form.refresh_token ? createReply(400, { error: 'invalid_grant' }) : mock.createTokenResponse(request)
      mock.routes[`${method} /api`] = replyInSequence(createChallenge(401, 'DPoP error="invalid_token"'), {})
      const result = await session.fetch('/api', { method }).catch((error) => error)
      expect(result).toMatchObject(method === 'GET' ? { status: 200 } : { code: 'sign_in_required', scopes: ['read'] })
      expect(mock.getRequests(`${method} /api`)).toHaveLength(method === 'GET' ? 2 : 1)
      expect([session.signedIn, (await mock.createSession()).signedIn]).toEqual([false, false])
    }
  })

  test('an outage of the token endpoint keeps the Session signed in', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSignedInSession()
    mock.routes['POST /token'] = replyInSequence(createReply(503, undefined, { 'retry-after': '2' }), (r) =>
      mock.createTokenResponse(r),
    )
    expect(await getRejection(session.refresh())).toMatchObject({ status: 503, retryAfterSeconds: 2 })
    await session.refresh()
    expect(session.scopes).toEqual(['read'])
  })

  test('D01-SEC-1 prints no secret, even if the company echoes one', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSignedInSession()
    const createEchoError = (text) =>
      createReply(400, { error: 'invalid_session', error_description: `Bad\u001b[2J ${text}` })
    mock.routes['GET /api'] = ({ headers }) => createEchoError(headers.authorization)
    mock.routes['POST /revoke'] = ({ form }) => createEchoError(form.token)
    const values = [
      await getRejection(session.fetch('/api')),
      await getRejection(session.signOut()),
      session,
      mock.agent,
    ]
    const printed = inspect(values, { depth: null, showHidden: true }) + JSON.stringify(values)
    expect(printed).toContain('Bad [2J DPoP [REDACTED]')
    expect(printed).not.toMatch(/(access|refresh)-\d/)
  })
})

describe('in 0.1', () => {
  test('D01-SESSION-4 renews the same Session, and starts another when it has ended', async () => {
    const mock = await mockCompany('0.1')
    const session = await mock.createSession()
    const { id } = session
    await session.refresh()
    expect(session.id).toBe(id)
    mock.routes['POST /token'] = (r) =>
      r.form.session_id ? createReply(400, { error: 'invalid_session' }) : mock.createTokenResponse(r)
    await session.refresh()
    expect(session.id).not.toBe(id)
    const { form } = mock.getRequests('POST /token')[0]
    expect(decodeJwt(form.assertion)).toMatchObject({ sub: session.userId, aud: `${mock.origin}/token` })
  })

  test.each([{ token_type: 'Bearer' }, { session_id: 'another' }, { expires_in: 0 }, { access_token: 'a\r\nb' }])(
    'D01-DPOP-1 D01-SESSION-5 rejects a token response with %j',
    async (changes) => {
      const mock = await mockCompany('0.1')
      const session = await mock.createSession()
      mock.routes['POST /token'] = (request) => mock.createTokenResponse(request, changes)
      expect(await getRejection(session.refresh())).toMatchObject({ code: 'invalid_response' })
    },
  )
})

describe('in 1.0', () => {
  test('V1-EXT-3 declares the listed extensions on Session requests, and nothing on OAuth requests', async () => {
    const mock = await mockCompany('1.0')
    await (await mock.createSignedInSession()).fetch('/api')
    const poppyRequests = mock.requests.filter(({ headers }) =>
      Object.keys(headers).some((name) => name.startsWith('poppy')),
    )
    expect(poppyRequests.map(({ route }) => route)).toEqual(['GET /api'])
    expect(poppyRequests[0].headers).toMatchObject({
      'poppy-version': '1.0',
      'poppy-extensions': '"operations";v="3", "links";v="1"',
    })
    expect(decodeJwt(mock.getRequests('POST /token')[0].form.client_assertion).aud).toBe(mock.origin)
  })

  test('a missing API description does not block calls, and its fetch failure is cached', async () => {
    const mock = await mockCompany('1.0')
    mock.document.apis.push({ type: 'openapi', url: `${mock.origin}/openapi.json`, description: '' })
    const session = await mock.createSignedInSession()
    for (const seconds of [0, 29, 1]) {
      mock.clock.time += seconds * 1000
      expect((await session.fetch('/api')).status).toBe(200)
    }
    expect(mock.getRequests('GET /openapi.json')).toHaveLength(2)
  })

  test('V1-ERR-5 retries once with a new sid after session_ended', async () => {
    const mock = await mockCompany('1.0')
    mock.routes['GET /api'] = createReply(400, { error: 'session_ended' })
    expect(await getRejection((await mock.createSession()).fetch('/api'))).toMatchObject({ code: 'session_ended' })
    expect(new Set(mock.getRequests('GET /api').map(({ session }) => session.sid)).size).toBe(2)
  })

  test('V1-VERIFY-4 reuses a delegation, and replaces it before it expires', async () => {
    const mock = await mockCompany('1.0')
    const session = await mock.createSession()
    for (const minutes of [0, 50, 9]) {
      mock.clock.time += minutes * 60_000
      await session.fetch('/api')
    }
    const [a, b, c] = mock
      .getRequests('GET /api')
      .map(({ headers }) => decodeProtectedHeader(headers['poppy-session']).poppy_dlg)
    expect([a === b, b === c]).toEqual([true, false])
  })

  test('V1-DPOP-1 sends no proof to an issuer that does not advertise DPoP', async () => {
    const mock = await mockCompany('1.0')
    delete mock.issuer.dpop_signing_alg_values_supported
    await (await mock.createSignedInSession()).fetch('/api')
    expect(mock.requests.filter(({ proof }) => proof)).toEqual([])
    expect(mock.getRequests('GET /api')[0].headers.authorization).toMatch(/^Bearer /)
  })
})

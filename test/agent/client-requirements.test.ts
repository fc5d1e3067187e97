import { createHash } from 'node:crypto'
import { inspect } from 'node:util'
import { decodeJwt } from 'jose'
import { describe, expect, test, vi } from 'vitest'
import {
  createRedirect,
  createReply,
  getRejection,
  identity,
  mockCompany,
  mockServer,
  replyInSequence,
  VERSIONS,
} from './mock-company.ts'

function describeApi(mock, entry = {}) {
  mock.document.apis.push({ type: 'openapi', url: `${mock.origin}/openapi.json`, description: 'Rooms', ...entry })
  mock.routes['GET /openapi.json'] = { openapi: '3.1.0', servers: [{ url: '/api' }] }
}

describe.each(VERSIONS)('an agent in %s', (version) => {
  test('V1-WEB-8 sends no credential outside the described APIs, even on the same host', async () => {
    const mock = await mockCompany(version)
    describeApi(mock)
    const session = await mock.createSignedInSession()
    expect((await session.fetch('/api')).status).toBe(200)
    for (const path of ['/forum', '/api/../forum', '/apiary']) {
      expect(await getRejection(session.fetch(path))).toMatchObject({ code: 'unknown_destination' })
    }
    expect(mock.requests.filter(({ route }) => /forum|apiary/.test(route))).toEqual([])
  })

  test('allow.anyPath allows other paths on the company origin, and no other origin', async () => {
    const mock = await mockCompany(version, { allow: { loopback: true, anyPath: true } })
    describeApi(mock)
    const session = await mock.createSession()
    expect((await session.fetch('/forum')).status).toBe(404)
    const otherOrigin = `http://localhost:${mock.port}/forum`
    expect(await getRejection(session.fetch(otherOrigin))).toMatchObject({ code: 'unknown_destination' })
  })

  test("D01-RATE-1 V1-RATE-1 applies a user's Retry-After to their next Session, and not to other users", async () => {
    const mock = await mockCompany(version)
    mock.routes['GET /api'] = replyInSequence(createReply(429, undefined, { 'retry-after': '30' }), {})
    await getRejection((await mock.createSession()).fetch('/api'))
    expect(await getRejection((await mock.createSession()).fetch('/api'))).toMatchObject({ retryAfterSeconds: 30 })
    expect(mock.getRequests('GET /api')).toHaveLength(1)
    expect((await (await (await mock.discover()).session('bo')).fetch('/api')).status).toBe(200)
  })

  test('D01-DPOP-6 D01-DPOP-7 V1-CLIENT-8 V1-DPOP-2 signs new JWTs for every request, including retries', async () => {
    const mock = await mockCompany(version)
    mock.routes['POST /api'] = replyInSequence(createReply(401, { error: 'invalid_token' }), {})
    await (await mock.createSignedInSession()).fetch('/api?secret=1', { json: {} })
    const jwts = mock.requests.flatMap(({ form, proof, session }) =>
      [form.client_assertion && decodeJwt(form.client_assertion), proof, session].filter(Boolean),
    )
    expect(new Set(jwts.map(({ jti }) => jti)).size).toBe(jwts.length)
    expect(jwts.filter(({ jti, iat }) => jti.length < 22 || !iat)).toEqual([])
    const calls = mock.getRequests('POST /api')
    expect(calls).toHaveLength(2)
    for (const { headers, proof, session = proof } of calls) {
      const ath = createHash('sha256').update(headers.authorization.split(' ')[1]).digest('base64url')
      expect([proof, session]).toMatchObject(Array(2).fill({ ath, htm: 'POST', htu: `${mock.origin}/api` }))
    }
  })

  test('D01-OUT-1 V1-REVOKE-1 signs out by revoking the newest refresh token, and a new Session stays signed out', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSignedInSession()
    mock.routes['POST /token'] = replyInSequence(
      (request) => mock.createTokenResponse(request, { refresh_token: 'rotated' }),
      (request) => mock.createTokenResponse(request),
    )
    await session.refresh()
    await session.signOut()
    expect(mock.getRequests('POST /revoke')).toMatchObject([
      { form: { token: 'rotated', token_type_hint: 'refresh_token', client_id: identity.clientId } },
    ])
    expect([session.signedIn, (await mock.createSession()).signedIn]).toEqual([false, false])
  })

  test('every kind of call rejects when its signal aborts, before or during the request', async () => {
    let intercept
    const mock = await mockCompany(version, {
      fetch: (url, init) => (intercept ? intercept(url, init) : fetch(url, init)),
    })
    describeApi(mock)
    const browser = { open: async () => '<input name="code" value="c">', submit: async () => {} }
    const scopes = ['read']
    const device = { device_code: 'd', user_code: 'U', verification_uri: mock.origin, expires_in: 600 }
    const calls = {
      discover: () => (options) => mock.discover(options),
      describeApis: (_, company) => (options) => company.describeApis(options),
      session: (_, company) => (options) => company.session('ada', options),
      fetch: (session) => (options) => session.fetch('/api', options),
      page: (session) => (options) => session.page('/', options),
      browse: (session) => (options) => session.browse(options),
      join: (session) => (options) => session.join(browser, options),
      listTools: (session) => (options) => session.mcp().listTools(options),
      callTool: (session) => (options) => session.mcp().callTool('book', {}, options),
      startConversation: (session) => (options) => session.startConversation('Hello', options),
      read: (session) => (options) => session.resumeConversation('c').read(options),
      handoff: (session) => (options) => session.resumeConversation('c').handoff(options),
      close: (session) => (options) => session.resumeConversation('c').close(options),
      skill: (session) => (options) => session.skill({ url: `${mock.origin}/skill` }, options),
      signInDevice: (session) => (options) => session.signInDevice({ scopes, ...options }),
      signInMediated: (session) => (options) =>
        session.signInMediated({ scopes, credentials: { pin: '1' }, ...options }),
      async finishDirect(session) {
        const signIn = await session.signInDirect({ scopes })
        return (options) => signIn.finish(mock.createRedirectUrl(signIn), options)
      },
      async finishDevice(session) {
        mock.routes['POST /device'] = device
        return (await session.signInDevice({ scopes })).finish
      },
      refresh: (session) => (options) => session.refresh(options),
      signOut: (session) => (options) => session.signOut(options),
      ...(version === '1.0' && {
        tasks: (session) => (options) => session.tasks(options),
        feedback: (session) => (options) => session.feedback({ task: 'a', description: 'b' }, options),
      }),
    }
    for (const [name, prepare] of Object.entries(calls)) {
      const session = await mock.createSignedInSession()
      const call = await prepare(session, await mock.discover())
      const reason = new Error(name)
      const requestCount = mock.requests.length
      expect(await getRejection(call({ signal: AbortSignal.abort(reason) })), name).toBe(reason)
      expect(mock.requests.slice(requestCount), name).toEqual([])

      // The call's first request is blocked until the call has rejected.
      const controller = new AbortController()
      const { promise: released, resolve: release } = Promise.withResolvers()
      intercept = async (url, init) => {
        controller.abort(reason)
        init.signal.throwIfAborted()
        await released
        return fetch(url, init)
      }
      expect(await getRejection(call({ signal: controller.signal })), name).toBe(reason)
      intercept = undefined
      release()
      // Token requests continue after an abort. refresh() waits for them, since it needs the same user record.
      await session.refresh()
    }
  })

  test('D01-SEC-1 prints no code, verifier or token of a pending sign-in', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSession()
    mock.routes['POST /device'] = {
      device_code: 'hush-1',
      user_code: 'U',
      verification_uri: mock.origin,
      expires_in: 60,
    }
    const pending = [await session.signInDevice({ scopes: ['read'] }), await session.signInDirect({ scopes: ['read'] })]
    mock.routes['POST /token'] = ({ form }) =>
      createReply(400, {
        error: 'invalid_grant',
        error_description: `${form.code ?? form.device_code} ${form.code_verifier}`,
      })
    const errors = [
      await getRejection(pending[0].finish()),
      await getRejection(pending[1].finish(mock.createRedirectUrl(pending[1]))),
    ]
    const printed = inspect([pending, errors, identity], { depth: null, showHidden: true })
    const verifier = mock.getRequests('POST /token').at(-1).form.code_verifier
    expect(['hush-1', 'the-code', verifier].filter((secret) => printed.includes(secret))).toEqual([])
    expect(errors[1].message).toContain('[REDACTED] [REDACTED]')
  })

  test('redacts its token from any error response that echoes it, including non-protocol errors', async () => {
    const mock = await mockCompany(version)
    mock.routes['POST /chat'] = ({ headers }) =>
      createReply(400, { error: 'odd', error_description: headers.authorization })
    const { message } = await getRejection((await mock.createSignedInSession()).startConversation('Hello'))
    expect(message).toBe('The company returned 400 odd: DPoP [REDACTED]')
  })

  test('forwards no header of a page request across a redirect to another origin', async () => {
    const [mock, other] = await Promise.all([mockCompany(version), mockServer()])
    mock.document.web = {}
    mock.routes['GET /moved'] = createRedirect('/away', 307)
    mock.routes['GET /away'] = createRedirect(`${other.origin}/page`, 307)
    const website = await (await mock.createSession()).browse()
    await website.fetch('/moved', { headers: { authorization: 'Basic c2VjcmV0' } })
    expect(mock.getRequests('GET /away')[0].headers.authorization).toBe('Basic c2VjcmV0')
    expect(other.getRequests('GET /page')[0].headers.authorization).toBeUndefined()
  })

  test('sends every request through a supplied fetch', async () => {
    const customFetch = vi.fn((url, init) => fetch(url, init))
    const mock = await mockCompany(version, { fetch: customFetch })
    await (await mock.createSignedInSession()).fetch('/api')
    expect(customFetch).toHaveBeenCalledTimes(mock.requests.length)
  })
})

test("D01-MCP-1 D01-TOKEN-3 an API that lists the MCP server's resource does not receive its Bearer token", async () => {
  const mock = await mockCompany('0.1')
  describeApi(mock, { resource: `${mock.origin}/mcp` })
  const session = await mock.createSession()
  await session.fetch('/mcp', { json: {} })
  await session.fetch('/api')
  const schemes = ['POST /mcp', 'GET /api'].map(
    (route) => mock.getRequests(route)[0].headers.authorization.split(' ')[0],
  )
  expect(schemes).toEqual(['Bearer', 'DPoP'])
})

describe('an agent in 1.0', () => {
  test('V1-ERR-4 V1-ERR-6 V1-ERR-7 does not retry a call after an unrecoverable error', async () => {
    const mock = await mockCompany('1.0')
    const session = await mock.createSession()
    for (const [status, body] of [
      [400, { error: 'invalid_session' }],
      [400, { error: 'version_unsupported' }],
      [403, { error: 'extension_required', extension: 'links' }],
    ]) {
      mock.routes['GET /api'] = createReply(status, body)
      expect(await getRejection(session.fetch('/api'))).toMatchObject({ code: body.error, extension: body.extension })
    }
    expect(mock.getRequests('GET /api')).toHaveLength(3)
  })

  /** Switches the company from 1.0 to draft 0.1. */
  function switchToV01(mock) {
    const rejectV1 = (reply) => (request) => {
      return request.session ? createReply(400, { error: 'version_unsupported' }) : reply(request)
    }
    const draft = { ...mock.document, protocol_version: '0.1', auth: { issuer: mock.origin }, extensions: {} }
    const session = { session_id: 'draft', signed_in: false }
    Object.assign(mock.routes, {
      'GET /.well-known/poppy.json': draft,
      'POST /token': (request) => mock.createTokenResponse(request, session),
      'GET /api': rejectV1(() => ({ ok: true })),
      'POST /api': rejectV1(({ text }) => ({ text })),
      'POST /mcp': rejectV1(({ json }) => ({ id: json.id, result: { protocolVersion: '2025-06-18', tools: [] } })),
    })
  }

  test('V1-ERR-6 refetches poppy.json uncached, and retries calls once in the remaining version', async () => {
    const mock = await mockCompany('1.0')
    const session = await mock.createSession()
    const server = session.mcp()
    switchToV01(mock)
    const body = new Blob(['sent twice']).stream()
    const [written, tools] = await Promise.all([session.fetch('/api', { method: 'POST', body }), server.listTools()])
    expect([await written.json(), tools]).toEqual([{ text: 'sent twice' }, []])
    expect([session.company.version, session.id]).toEqual(['0.1', 'draft'])
    const reads = mock.getRequests('GET /.well-known/poppy.json')
    expect(reads.map(({ headers }) => headers['cache-control'])).toEqual([undefined, 'no-cache'])
  })

  test('V1-ERR-6 does not retry a signed-in write signed out', async () => {
    const mock = await mockCompany('1.0')
    const session = await mock.createSignedInSession()
    switchToV01(mock)
    expect(await getRejection(session.fetch('/api', { json: {} }))).toMatchObject({ code: 'sign_in_required' })
    expect(mock.getRequests('POST /api')).toHaveLength(1)
    expect([session.signedIn, (await session.fetch('/api')).status]).toEqual([false, 200])
  })

  test('V1-ERR-6 does not switch from a pinned version', async () => {
    const mock = await mockCompany('1.0')
    const session = await (await mock.discover({ version: '1.0' })).session()
    switchToV01(mock)
    expect(await getRejection(session.fetch('/api'))).toMatchObject({ code: 'version_unsupported' })
    expect(mock.getRequests('GET /api')).toHaveLength(1)
  })

  test('V1-META-1 continues signed out at a company that has removed its issuer', async () => {
    const mock = await mockCompany('1.0')
    await mock.createSignedInSession()
    delete mock.routes['GET /.well-known/oauth-protected-resource']
    const session = await mock.createSession()
    expect([session.signedIn, (await session.fetch('/api')).status]).toEqual([false, 200])
  })

  test('V1-WEB-1 opens no browser on a disabled website, and requests no browser scope without a join endpoint', async () => {
    const mock = await mockCompany('1.0')
    mock.document.web = { disabled: true }
    const session = await mock.createSession()
    expect(await getRejection(session.browse())).toMatchObject({ code: 'not_offered' })
    const { url } = await session.signInDirect({ scopes: ['read', 'poppy:browser-sign-in'] })
    expect(new URL(url).searchParams.get('scope')).toBe('read')
  })
})

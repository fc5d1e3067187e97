import { createHash } from 'node:crypto'
import { BROWSER_SCOPE, generatePrivateJwk, hostIdentity } from 'poppy-kit/agent/node'
import { describe, expect, test } from 'vitest'
import { createReply, getRejection, mockCompany, replyInSequence, VERSIONS } from './mock-company.ts'

const createErrorReply = (error, extraFields = {}) => createReply(400, { error, ...extraFields })
const getRevokedTokens = (mock) => mock.getRequests('POST /revoke').map(({ form }) => form.token)
const getQuery = ({ url }) => Object.fromEntries(new URL(url).searchParams)
const scopes = ['read', 'write']

describe.each(VERSIONS)('direct sign-in in %s', (version) => {
  test('D01-SCOPE-4 V1-DIRECT-1 V1-SCOPE-3 proves PKCE, reports a partial grant, and finishes once', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSession()
    const signIn = await session.signInDirect({ scopes })
    const results = await Promise.allSettled([
      signIn.finish(mock.createRedirectUrl(signIn)),
      signIn.finish(mock.createRedirectUrl(signIn)),
    ])
    expect(results).toMatchObject([
      { value: { granted: ['read'], denied: ['write'] } },
      { reason: { code: 'invalid_state' } },
    ])
    const { form } = mock.getRequests('POST /token').at(-1)
    const code_challenge = createHash('sha256').update(form.code_verifier).digest('base64url')
    expect(getQuery(signIn)).toMatchObject({ code_challenge, scope: 'read write', prompt: 'consent' })
    expect(form.session_id).toBe(version === '0.1' ? session.id : undefined)
  })

  test('a redirect with an invalid state neither signs in nor invalidates the sign-in', async () => {
    const mock = await mockCompany(version)
    const signIn = await (await mock.createSession()).signInDirect({ scopes })
    for (const url of [
      mock.createRedirectUrl({ state: 'guess' }),
      `${mock.createRedirectUrl(signIn)}&state=x`,
      'http://',
    ]) {
      expect(await getRejection(signIn.finish(url))).toMatchObject({ code: 'invalid_state' })
    }
    expect((await signIn.finish(mock.createRedirectUrl(signIn))).granted).toEqual(['read'])
  })

  test.each([
    [{ iss: 'https://other.example' }, 'invalid_response'],
    [{ iss: '', error: 'access_denied' }, 'invalid_response'],
    [{ error: 'access_denied' }, 'access_denied'],
  ])('D01-DIRECT-3 V1-DIRECT-3 redeems no code that comes with %j', async (changes, code) => {
    const mock = await mockCompany(version)
    const signIn = await (await mock.createSession()).signInDirect({ scopes })
    expect(await getRejection(signIn.finish(mock.createRedirectUrl(signIn, changes)))).toMatchObject({ code })
    expect(mock.getRequests('POST /token').filter(({ form }) => form.code)).toEqual([])
  })

  test('D01-SIGNIN-2 V1-SCOPE-8 a new sign-in revokes the old token, and sign-out retries a failed revocation', async () => {
    const mock = await mockCompany(version)
    const session = await mock.createSession()
    const createTokenReply = (refresh_token, scope) => (request) =>
      mock.createTokenResponse(request, { refresh_token, scope })
    mock.routes['POST /token'] = replyInSequence(
      createTokenReply('old', 'read'),
      createErrorReply('invalid_grant'),
      createTokenReply('new', 'read write'),
    )
    mock.routes['POST /revoke'] = replyInSequence(
      createReply(503),
      createReply(200),
      createReply(503),
      createReply(200),
    )
    await mock.signIn(session)
    await getRejection(mock.signIn(session, scopes))
    expect([session.scopes, getRevokedTokens(mock)]).toEqual([['read'], []])
    await mock.signIn(session, scopes)
    expect([session.scopes, getRevokedTokens(mock)]).toEqual([scopes, ['old']])
    expect(await getRejection(session.signOut())).toMatchObject({ status: 503 })
    expect(session.signedIn).toBe(false)
    await session.signOut()
    await session.signOut()
    expect(getRevokedTokens(mock)).toEqual(['old', 'old', 'new', 'new'])
  })

  test('D01-ACCT-2 V1-DPOP-3 a shared storage provides the sign-in and its DPoP key to another agent', async () => {
    const storedValues = new Map()
    const storage = {
      get: async (key) => storedValues.get(key) ?? null,
      set: async (key, value) => storedValues.set(key, value),
    }
    const [mock, secondMock] = [await mockCompany(version, { storage }), await mockCompany(version, { storage })]
    const first = await mock.createSignedInSession()
    const second = await (await secondMock.agent.discover(mock.origin)).session('ada')
    expect([second.userId, second.signedIn]).toEqual([first.userId, true])
    expect(new Set(mock.getRequests('POST /token').map(({ headers }) => headers.dpop.split('.')[0])).size).toBe(1)
    for (const key of storedValues.keys()) storedValues.set(key, '{"userId":')
    expect(await getRejection(mock.createSession())).toMatchObject({ code: 'invalid_storage' })
  })

  test('reads and writes the stored format of a user record', async () => {
    const storage = new Map()
    const mock = await mockCompany(version, { storage })
    const key = `["https://agent.example/agent.json","${mock.origin}","ada"]`
    const grant = { version, refreshToken: 'current', scopes: ['read'] }
    const retiredGrant = { ...grant, refreshToken: 'old', retired: true }
    const record = { userId: 'stored-user', dpopKey: await generatePrivateJwk(), grants: [retiredGrant, grant] }
    storage.set(key, JSON.stringify(record))
    mock.routes['POST /token'] = (request) => mock.createTokenResponse(request, { refresh_token: 'rotated' })

    const session = await mock.createSession()
    expect([session.userId, session.scopes]).toEqual(['stored-user', ['read']])
    expect(mock.getRequests('POST /token').map(({ form }) => form.refresh_token)).toEqual(['current'])
    expect([...storage.keys()]).toEqual([key])
    expect(JSON.parse(storage.get(key))).toEqual({
      ...record,
      grants: [retiredGrant, { ...grant, refreshToken: 'rotated' }],
    })
  })
})

test('V1-DIRECT-5 V1-OFFLINE-1 V1-OFFLINE-2 pushes the request, and requests offline_access without reporting it as granted', async () => {
  const mock = await mockCompany('1.0')
  mock.issuer.pushed_authorization_request_endpoint = `${mock.origin}/par`
  mock.issuer.scopes_supported.push('offline_access')
  delete mock.document.web.browser_session_endpoint
  mock.routes['POST /par'] = createReply(201, { request_uri: 'urn:x', expires_in: 60 })
  const createTokenReply = (scope) => (request) => mock.createTokenResponse(request, { scope })
  mock.routes['POST /token'] = replyInSequence(createTokenReply('offline_access'), createTokenReply(undefined))
  const session = await mock.createSession()
  expect(await getRejection(mock.signIn(session))).toMatchObject({ code: 'access_denied' })
  const signIn = await session.signInDirect({ scopes: ['read', BROWSER_SCOPE] })
  expect(Object.keys(getQuery(signIn))).toEqual(['client_id', 'request_uri'])
  expect(mock.getRequests('POST /par')[1].form.scope).toBe('read offline_access')
  expect(await signIn.finish(mock.createRedirectUrl(signIn))).toEqual({ granted: ['read'], denied: [] })
})

describe.each(VERSIONS)('device sign-in in %s', (version) => {
  async function startSignIn(changes = {}) {
    const mock = await mockCompany(version)
    const device = { device_code: 'd', user_code: 'ABCD', verification_uri: `${mock.origin}/link`, expires_in: 100 }
    mock.routes['POST /device'] = { ...device, ...changes }
    const session = await mock.createSession()
    return { mock, session, started: session.signInDevice({ scopes }) }
  }

  test("D01-DEVICE-4 V1-DEVICE-4 polls at the company's interval", async () => {
    const { mock, session, started } = await startSignIn()
    const limited = createReply(429, undefined, { 'retry-after': '20' })
    mock.routes['POST /token'] = replyInSequence(
      createErrorReply('authorization_pending'),
      createErrorReply('slow_down'),
      limited,
      (r) => mock.createTokenResponse(r),
    )
    expect(await (await started).finish()).toEqual({ granted: ['read'], denied: ['write'] })
    expect([mock.clock.slept, session.signedIn]).toEqual([[5000, 5000, 10_000, 20_000], true])
  })

  test('ends when the user denies, or the code expires', async () => {
    const { mock, started } = await startSignIn({ interval: 0, expires_in: 5 })
    mock.routes['POST /token'] = replyInSequence(
      createErrorReply('access_denied'),
      createErrorReply('authorization_pending'),
    )
    expect(await getRejection((await started).finish())).toMatchObject({ code: 'access_denied' })
    expect(await getRejection((await started).finish())).toMatchObject({ code: 'expired_token' })
    expect(mock.clock.slept).toEqual([1000, 1000, 1000, 1000])
  })

  test('V1-DEVICE-1 rejects a verification URI on another host', async () => {
    const { started } = await startSignIn({ verification_uri_complete: 'https://bank.example/link' })
    expect((await getRejection(started)).message).toMatch(
      /host is bank.example; expected the domain of the company or its issuer/,
    )
  })
})

describe.each(VERSIONS)('mediated sign-in in %s', (version) => {
  const credentials = { pin: '9034', unlisted: 'private' }
  async function startSignIn(...replies) {
    const mock = await mockCompany(version)
    const session = await mock.createSession()
    const repliesByName = {
      code: [
        { status: 'code_required', sign_in_id: 's1', code: { sent_to: 'a phone' } },
        createErrorReply('code_required', { sign_in_id: 's1', sent_to: 'a phone' }),
      ],
      failed: [{ status: 'failed' }, createErrorReply('invalid_grant', { error_description: '9034 is wrong' })],
      expired: [createReply(400, { status: 'expired' }), createErrorReply('expired_token')],
      complete: [
        (r) => mock.createTokenResponse(r, { status: 'complete', session_id: session.id }),
        (r) => mock.createTokenResponse(r),
      ],
    }
    const route = replyInSequence(...replies.map((name) => repliesByName[name][VERSIONS.indexOf(version)]))
    Object.assign(mock.routes, { 'POST /login': route, 'POST /login/s1': route, 'POST /token': route })
    mock.requests.length = 0
    return { mock, session }
  }

  test('sends the listed fields once, and prompts again after an incorrect code', async () => {
    const { mock, session } = await startSignIn('code', 'code', 'complete')
    const askCode = ({ sentTo, attempt }) => `${sentTo}-${attempt}`.replace(' ', '-')
    expect((await session.signInMediated({ scopes, credentials, askCode })).granted).toEqual(['read'])
    const sent = mock.requests.map(({ json, form }) => ({
      pin: json?.credentials?.pin ?? form.pin,
      code: json?.code ?? form.one_time_code,
    }))
    expect(sent).toEqual([{ pin: '9034' }, { code: 'a-phone-1' }, { code: 'a-phone-2' }])
    expect(mock.requests[0].text).not.toContain('private')
  })

  test.each([
    ['failed', 'invalid_grant'],
    ['expired', 'expired_token'],
    ['code', 'code_required'],
  ])('reports %s as %s', async (reply, code) => {
    const { session } = await startSignIn(reply)
    const error = await getRejection(session.signInMediated({ scopes, credentials }))
    expect([error.code, error.message.includes('9034')]).toEqual([code, false])
  })

  test('sends nothing if a field is missing, and limits the number of code prompts', async () => {
    const { mock, session } = await startSignIn('code')
    expect(await getRejection(session.signInMediated({ scopes, credentials: {} }))).toMatchObject({
      code: 'missing_credential',
    })
    expect(mock.requests).toEqual([])
    await getRejection(session.signInMediated({ scopes, credentials, askCode: () => '1' }))
    expect(mock.requests).toHaveLength(11)
  })
})

test('V1-MED-4 rejects a field that would replace a parameter of the grant', async () => {
  const mock = await mockCompany('1.0')
  mock.document.extensions['mediated-sign-in'][0].fields = [{ name: 'scope', label: 'Name', secret: false }]
  const attempt = (await mock.createSession()).signInMediated({ scopes, credentials: { scope: 'all' } })
  expect((await getRejection(attempt)).message).toMatch(/may not be named scope/)
})

test('D01-CLIENT-2 V1-CLIENT-3 a hosted identity publishes no private key, and routes each redirect to its own sign-in', async () => {
  const identity = await hostIdentity()
  const metadata = await (await fetch(identity.clientId)).json()
  const { keys } = await (await fetch(metadata.jwks_uri)).json()
  expect([metadata.client_id, keys[0].kid, keys[0].d]).toEqual([identity.clientId, identity.key.kid, undefined])
  const [late, never] = [identity.redirectFor({ state: 'b' }), getRejection(identity.redirectFor({ state: 'c' }))]
  for (const state of ['a', 'b']) await fetch(`${identity.redirectUri}?state=${state}`)
  expect(await identity.redirectFor({ state: 'a' })).toBe(`${identity.redirectUri}?state=a`)
  expect(await late).toBe(`${identity.redirectUri}?state=b`)
  await identity.close()
  expect(await never).toMatchObject({ code: 'closed' })
})

import { getOperatorSignature } from 'poppy-kit'
import { createAgent, generateOperatorJwk, hostIdentity, importOperatorKey } from 'poppy-kit/agent/node'
import { describe, expect, onTestFinished, test } from 'vitest'
import { parseDirectoryUrl } from '../../packages/operator-signatures/src/directories.ts'
import { classifyAddress } from '../../packages/protocol/src/net/address.ts'
import { hosts, listen } from '../support/hosts.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { createOperatorKey, nowSeconds, signRequest } from './support.ts'

const WELL_KNOWN = '/.well-known/http-message-signatures-directory'

const mountWith =
  (options?) =>
  ({ app, site, kit }) => {
    app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.operatorSignatures(site, options))
    app.route('ALL', '/rooms', (request) => getOperatorSignature(request) ?? { status: 'not an agent' })
  }

/** Starts a key directory. A test can replace its `status`, `headers` and `keys`. */
async function startOperator(key = createOperatorKey()) {
  const operator = { key, keys: [key.jwk], status: 200, headers: {}, requests: [], origin: '', directory: '' }
  const { url, close } = await listen((request, response) => {
    operator.requests.push(request.url)
    response.writeHead(operator.status, operator.headers).end(JSON.stringify({ keys: operator.keys }))
  })
  onTestFinished(close)
  return Object.assign(operator, { origin: url, directory: url + WELL_KNOWN })
}

// Only parsing and classification: no connection is made.
test.each(['10.0.0.1', '0x0a.1', '167772161', '[fd00::1]', '[::ffff:10.0.0.1]'])(
  'V1-SIG-29 the directory host %s is normalized to an address that is not public',
  (host) => {
    const { hostname } = new URL(parseDirectoryUrl(`https://${host}`, false).url)
    expect(classifyAddress(hostname.replace(/[[\]]/g, ''))).toBe('private')
  },
)

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mountWith())

  async function callSigned(operator, { testSite = suite.testSite, user = suite.v1(testSite), ...options } = {}) {
    const url = testSite.site.urls.publicUrl('/rooms', options.origin)
    const credentials = user.createAuthHeaders('GET', url)
    const signed = signRequest(options.signedUrl ?? url, credentials, { ...operator, ...options })
    return send(`${testSite.url}/rooms`, { headers: { ...credentials, ...signed, ...options.edit?.(signed) } })
  }
  const getStatus = async (operator, options?) => (await callSigned(operator, options)).body.status

  test.each([
    ['V1-SIG-8 V1-SIG-11 an Ed25519 signature', 'ed25519', {}],
    ['V1-SIG-21 a P-256 signature', 'ec', { parameters: { alg: 'ecdsa-p256-sha256' } }],
    ['V1-SIG-12 the older Signature-Agent', 'ed25519', { isOlderForm: true }],
    ['V1-SIG-16 a signature whose label a proxy changed', 'ed25519', { label: 'proxied' }],
    ['a request with a non-ASCII header', 'ed25519', { edit: () => ({ 'x-name': 'é' }) }],
  ])('%s verifies', async (_, type, options) => {
    const operator = await startOperator(createOperatorKey(type))
    expect((await callSigned(operator, options)).body).toEqual({ status: 'verified', operator: operator.directory })
  })

  test('V1-SIG-25 V1-SIG-27 an origin means its well-known directory, and the identifier is normalized', async () => {
    const operator = await startOperator()
    const getOperator = async (path) =>
      (await callSigned(operator, { directory: operator.origin + path })).body.operator
    expect([await getOperator(''), await getOperator('/a/../%6beys%2f?v=2')]).toEqual([
      operator.directory,
      `${operator.origin}/keys%2F`,
    ])
    expect(operator.requests).toEqual([WELL_KNOWN, '/keys%2F?v=2'])
  })

  test.each([
    ['V1-SIG-2 does not cover poppy-session', () => ({ omit: ['poppy-session'] }), /poppy-session/],
    ['V1-SIG-2 does not cover authorization', () => ({ omit: ['authorization'] }), /authorization/],
    ['V1-SIG-9 does not cover the authority', () => ({ omit: ['@authority'] }), /@authority/],
    ['V1-SIG-11 does not cover signature-agent', () => ({ omit: ['signature-agent'] }), /signature-agent/],
    ['V1-SIG-11 names a directory without HTTPS', () => ({ directory: 'file:///keys' }), /HTTPS/],
    ['V1-SIG-10 has no created', () => ({ parameters: { created: undefined } }), /parameter created/],
    ['V1-SIG-10 has no expires', () => ({ parameters: { expires: undefined } }), /parameter expires/],
    ['V1-SIG-10 has no keyid', () => ({ parameters: { keyid: undefined } }), /parameter keyid/],
    ['V1-SIG-17 has expired', () => ({ parameters: { expires: nowSeconds() - 60 } }), /expired/],
    ['V1-SIG-17 is from the future', () => ({ parameters: { created: nowSeconds() + 50 } }), /future/],
    ['V1-SIG-17 lasts over a day', () => ({ parameters: { expires: nowSeconds() + 86_500 } }), /maximum/],
    ['V1-SIG-21 uses HMAC', () => ({ parameters: { alg: 'hmac-sha256' } }), /hmac/],
    [
      'V1-SIG-24 uses a test key',
      () => ({ parameters: { keyid: 'poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U' } }),
      /test key/,
    ],
    ['V1-SIG-23 cannot be parsed', () => ({ edit: () => ({ 'signature-input': 'op=(' }) }), /Parse error/],
  ])('a signature that %s is invalid, and causes no fetch', async (_, getOptions, reason) => {
    const operator = await startOperator()
    const user = suite.v1()
    await user.signIn()
    const { body } = await callSigned(operator, { user, ...getOptions() })
    expect([body, operator.requests]).toEqual([{ status: 'invalid', reason: expect.stringMatching(reason) }, []])
  })

  test('V1-SIG-20 V1-SIG-21 a signature by another key, for another path or with another alg is invalid', async () => {
    const operator = await startOperator()
    for (const options of [
      { key: { ...createOperatorKey(), thumbprint: operator.key.thumbprint } },
      { signedUrl: `${suite.testSite.url}/other` },
      { parameters: { alg: 'ecdsa-p256-sha256' } },
    ])
      expect((await callSigned(operator, options)).body).toEqual({ status: 'invalid', reason: expect.any(String) })
  })

  test('V1-SIG-18 the URL comes from the configured origins and proxyPrefix, not from Host', async () => {
    const operator = await startOperator()
    // No request goes to these origins.
    const origin = 'http://localhost:4001'
    const testSite = await suite.another({
      origin: 'http://localhost:4000',
      otherOrigins: [origin],
      proxyPrefix: '/svc',
    })
    expect(await getStatus(operator, { testSite, origin })).toBe('verified')
    expect(await getStatus(operator, { testSite, signedUrl: `${testSite.url}/svc/rooms` })).toBe('invalid')
  })

  test('V1-SIG-19 a key of one directory does not verify for another', async () => {
    const [first, second] = [await startOperator(), await startOperator()]
    expect([await getStatus(first), await getStatus(first, { directory: second.directory })]).toEqual([
      'verified',
      'unverified',
    ])
  })

  test('V1-SIG-13 a signature with no usable Signature-Agent member is unverified', async () => {
    const operator = await startOperator()
    expect(await getStatus(operator, { memberParameters: ';type=x' })).toBe('unverified')
    const edit = () => ({ 'signature-agent': undefined })
    expect(await getStatus(operator, { omit: ['signature-agent'], edit })).toBe('unverified')
  })

  test('V1-SIG-15 V1-SIG-16 other tags are skipped, and at most four signatures are examined', async () => {
    const operator = await startOperator()
    const prependSignatures = (count, tag) => (signed) => {
      const labels = Array.from({ length: count }, (_, index) => `s${index}`)
      return {
        'signature-input': [...labels.map((label) => `${label}=();tag="${tag}"`), signed['signature-input']].join(', '),
        signature: [...labels.map((label) => `${label}=:AA==:`), signed.signature].join(', '),
      }
    }
    expect([
      await getStatus(operator, { parameters: { tag: 'ucp' } }),
      await getStatus(operator, { edit: prependSignatures(5, 'ucp') }),
      await getStatus(operator, { edit: prependSignatures(3, 'web-bot-auth') }),
      await getStatus(operator, { edit: prependSignatures(4, 'web-bot-auth') }),
    ]).toEqual(['absent', 'verified', 'verified', 'invalid'])
  })

  test('V1-SIG-3 V1-SIG-4 V1-SIG-29 a signature neither replaces the Session JWT nor causes a fetch without one', async () => {
    const operator = await startOperator()
    const url = `${suite.testSite.url}/rooms`
    expect((await suite.v1().call('/rooms')).body).toEqual({ status: 'absent' })
    expect((await send(url, { headers: signRequest(url, {}, operator) })).body.status).toBe('not an agent')
    const user = suite.v1()
    user.agent.serve('keys.json', { keys: [] })
    expect(await callSigned(operator, { user })).toMatchObject(matchError(400, 'invalid_session'))
    expect(operator.requests).toEqual([])
  })

  test.each([
    ['V1-SIG-26 redirects', () => ({ status: 302, headers: { location: '/other' } })],
    ['V1-SIG-29 has over 32 keys', ({ jwk }) => ({ keys: Array(33).fill(jwk) })],
    ['V1-SIG-29 is over fetchBytes', ({ jwk }) => ({ keys: [jwk, 'x'.repeat(110_000)] })],
    ['V1-SIG-28 has an expired key', ({ jwk }) => ({ keys: [{ ...jwk, exp: nowSeconds() - 1 }] })],
    ['V1-SIG-28 has a key that is not yet valid', ({ jwk }) => ({ keys: [{ ...jwk, nbf: nowSeconds() + 60 }] })],
    [
      'V1-SIG-28 has only a matching kid',
      ({ thumbprint }) => ({ keys: [{ ...createOperatorKey().jwk, kid: thumbprint }] }),
    ],
    ['publishes the private key', ({ privateKey }) => ({ keys: [privateKey.export({ format: 'jwk' })] })],
    ['has an encryption key', ({ jwk }) => ({ keys: [{ ...jwk, use: 'enc' }] })],
  ])('a directory that %s gives unverified, and is fetched once', async (_, getChanges) => {
    const operator = await startOperator()
    Object.assign(operator, getChanges(operator.key))
    expect([await getStatus(operator), await getStatus(operator)]).toEqual(['unverified', 'unverified'])
    expect(operator.requests).toHaveLength(1)
  })

  test('V1-SIG-30 V1-SIG-31 keys are cached, survive a failed fetch, and are replaced by a successful one', async () => {
    const operator = await startOperator()
    const testSite = await suite.another()
    const call = () => getStatus(operator, { testSite })
    operator.headers = { 'cache-control': 'max-age=600' }
    expect(await Promise.all([call(), call(), call()])).toEqual(Array(3).fill('verified'))
    advanceClock(500)
    expect([await call(), operator.requests.length]).toEqual(['verified', 1])
    operator.status = 404
    advanceClock(101)
    expect([await call(), await call(), operator.requests.length]).toEqual(['verified', 'verified', 2])
    expect(await testSite.events('operator.unavailable')).toMatchObject([
      { directory: operator.directory, reason: 'http_status' },
    ])
    Object.assign(operator, { status: 200, keys: [] })
    advanceClock(31)
    expect(await call()).toBe('unverified')
  })

  test('a new key is found after keyRefetchSeconds, and stale keys expire after agentStaleSeconds', async () => {
    const operator = await startOperator()
    const testSite = await suite.another()
    await getStatus(operator, { testSite })
    const key = createOperatorKey()
    operator.keys = [key.jwk]
    expect(await getStatus(operator, { testSite, key })).toBe('unverified')
    advanceClock(31)
    expect(await getStatus(operator, { testSite, key })).toBe('verified')
    operator.status = 503
    advanceClock(300 + 3601)
    expect(await getStatus(operator, { testSite, key })).toBe('unverified')
  })

  test('V1-SIG-22 a replayed signature is rejected through the Session JWT that it covers', async () => {
    const operator = await startOperator()
    const url = `${suite.testSite.url}/rooms`
    const credentials = suite.v1().createAuthHeaders('GET', url)
    const signed = signRequest(url, credentials, operator)
    const call = (headers) => send(url, { headers: { ...headers, ...signed } })
    expect((await call(credentials)).body.status).toBe('verified')
    expect(await call(credentials)).toMatchObject(matchError(400, 'invalid_session'))
    expect((await call(suite.v1().createAuthHeaders('GET', url))).body.status).toBe('invalid')
  })

  test("a joined browser's signature is absent, and causes no fetch", async () => {
    const operator = await startOperator()
    const testSite = await suite.another({}, (parts) => {
      parts.app.use(parts.kit.browserSession(parts.site, { trust: 'any', loginCookies: [] }))
      mountWith()(parts)
    })
    const { cookie } = await suite.v1(testSite).join()
    const url = `${testSite.url}/rooms`
    const { body } = await send(url, { headers: { cookie, ...signRequest(url, {}, operator) } })
    expect([body, operator.requests]).toEqual([{ status: 'absent' }, []])
  })

  test('V1-SIG-29 a public site fetches no directory from loopback', async () => {
    const operator = await startOperator()
    const agent = suite.agents.addAgent({ origin: 'https://agent.example' })
    const registered = [{ client_id: agent.id, client_name: 'Errand', jwks: agent.jwks }]
    const testSite = await suite.another({ origin: 'https://rooms.example', agents: { registered } })
    const call = (directory) => getStatus(operator, { testSite, user: suite.v1(testSite, agent), directory })
    expect(await call(operator.directory)).toBe('invalid')
    expect(await call(operator.directory.replace('http:', 'https:'))).toBe('unverified')
    expect(await testSite.events('operator.unavailable')).toMatchObject([{ reason: 'private_address' }])
  })

  test('V1-SIG-29 with directories, no other URL is fetched', async () => {
    const [listed, other] = [await startOperator(), await startOperator()]
    const testSite = await suite.another({}, mountWith({ directories: [listed.origin] }))
    expect(await getStatus(listed, { testSite, directory: `${listed.directory}?user=eve` })).toBe('verified')
    expect(await getStatus(other, { testSite })).toBe('unverified')
    expect([listed.requests, other.requests]).toEqual([[WELL_KNOWN], []])
    for (const options of [{ directories: ['agent.example'] }, { accept: true }])
      expect(() => host.kit.operatorSignatures(testSite.site, options)).toThrow(/invalid_(url|option)/)
  })

  test("V1-SIG-29 new directories count against the agent's domain", async () => {
    const operator = await startOperator()
    const testSite = await suite.another({ limits: { newAgentsPerMinute: 2 } })
    const user = suite.v1(testSite)
    const call = (path) => getStatus(operator, { testSite, user, directory: operator.origin + path })
    expect([await call('/a'), await call('/b'), await call('/c')]).toEqual(['verified', 'verified', 'unverified'])
    expect(operator.requests).toEqual(['/a', '/b'])
  })

  test('V1-SIG-29 concurrent directory fetches are limited', async () => {
    const { promise: pendingResponse, resolve } = Promise.withResolvers()
    const stalled = await listen((_, response) => resolve(response))
    onTestFinished(stalled.close)
    const operator = await startOperator()
    const testSite = await suite.another({ limits: { concurrentFetches: 1 } })
    const first = getStatus(operator, { testSite, directory: stalled.url })
    const response = await pendingResponse
    expect([await getStatus(operator, { testSite }), operator.requests]).toEqual(['unverified', []])
    response.end(JSON.stringify({ keys: operator.keys }))
    expect(await first).toBe('verified')
  })

  test('V1-SIG-23 accept decides for agents of both versions, and never for non-agent requests', async () => {
    const operator = await startOperator()
    const accounts = []
    const accept = async (signature, caller) => {
      accounts.push(caller.account)
      return signature.operator === operator.directory || 'truthy'
    }
    const testSite = await suite.another({}, mountWith({ accept }))
    const user = suite.v1(testSite)
    await user.signIn()
    expect(await getStatus(operator, { testSite, user })).toBe('verified')
    expect(await user.call('/rooms')).toMatchObject(matchError(400, 'invalid_session', /signature is absent/))
    expect(await (await suite.started(testSite)).call('/rooms')).toMatchObject(matchError(403, 'access_denied'))
    expect((await send(`${testSite.url}/rooms`)).status).toBe(200)
    expect(accounts).toEqual([undefined, undefined, undefined])
  })

  test("V1-SIG-1 V1-SIG-2 the kit's agent signs each request that has Poppy-Session, and no other", async () => {
    const key = await importOperatorKey(await generateOperatorJwk())
    const { directory } = await startOperator({ jwk: key.publicJwk })
    const identity = await hostIdentity()
    onTestFinished(identity.close)
    const sent = []
    const agent = createAgent({
      identity,
      operator: { directoryUrl: directory, key },
      allow: { loopback: true, anyPath: true },
      fetch(url, init) {
        sent.push(new Headers(init.headers))
        return fetch(url, init)
      },
    })
    const session = await (await agent.discover(suite.testSite.url, { version: '1.0' })).session('ada')
    const response = await session.fetch('/rooms?q=caf%C3%A9#top', { method: 'POST', body: '{}' })
    expect(await response.json()).toEqual({ status: 'verified', operator: directory })
    expect(sent.map((headers) => headers.has('signature'))).toEqual(sent.map((headers) => headers.has('poppy-session')))
  })
})

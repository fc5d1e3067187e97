import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { sendRaw } from '../support/raw-request.ts'
import { send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'
import { createDescription, READ, ROOMS_FILE, requireScopes, summarizeResponse, WRITE } from './support.ts'

const ALL = [READ, WRITE, 'invoices']
const login = { security: [{ session: [] }] }
const typed = (schema) => ({ ...requireScopes(READ), parameters: [{ name: 'id', in: 'path', required: true, schema }] })
const under = (url, operations, more?) => createDescription(operations, { servers: [{ url }], ...more })
const taking = (schema) => ({ ...login, requestBody: { content: { 'application/json': { schema } } } })

const SCHEMAS = {
  User: { properties: { newPassword: {} } },
  Note: { oneOf: [{ $ref: '#/components/schemas/Note' }], properties: { text: {} } },
}
const RULES = under(
  '/rules',
  {
    'GET /unsaid': {},
    'GET /own': login,
    'PUT /own': login,
    'PATCH /own': login,
    'GET /theirs': requireScopes('bookings:read', 'openid'),
    'GET /spelt': requireScopes('write'),
    'GET /admin': requireScopes('admin'),
    'GET /admin-or-login': { security: [{ oauth: ['admin'] }, { session: [] }] },
    'GET /invoices-or-login': { security: [{ oauth: ['invoices'] }, { session: [] }] },
    'GET /both': { security: [{ session: [], csrf: [] }] },
    'POST /both': { security: [{ session: [], csrf: [] }] },
    'GET /diary': { ...login, operationId: 'diary' },
    'PUT /changePassword': login,
    'GET /api-keys': login,
    'GET /secretary/{token}': login,
    'GET /tokens': login,
    'GET /metrics': { ...login, 'x-internal': true },
    'PUT /user': taking({ allOf: [{ properties: { user: { $ref: '#/components/schemas/User' } } }] }),
    'PUT /note': taking({ $ref: '#/components/schemas/Note' }),
    'GET /status': login,
  },
  { components: { schemas: SCHEMAS } },
)
const OVERLAPS = {
  'GET /users/{id}': requireScopes(READ),
  'GET /users/me': requireScopes('invoices'),
  'GET /users/count': { security: [] },
  'GET /posts/{id}': login,
  'GET /posts/mine': requireScopes(READ),
  'GET /Posts/drafts': requireScopes(READ),
  'GET /search?by=name': requireScopes(READ),
  'GET /search?by=card': requireScopes('invoices'),
  'GET /files/{id}': requireScopes(WRITE),
  'GET /files/{id}.pdf': requireScopes(READ),
  'GET /files/{id}-{page}': requireScopes(READ),
  'GET /report': requireScopes('invoices'),
  'HEAD /report': requireScopes(READ),
  'GET /by-uuid/{id}': typed({ type: 'string', format: 'uuid' }),
  'GET /by-kind/{id}': typed({ enum: ['loft'] }),
  'GET /by-number/{id}': typed({ type: ['number', 'null'] }),
}

function mount({ app, site, kit, host, echo }) {
  const guard = (name, document, options?) => app.use(kit.openApiGuard(site, { name, document, ...options }))
  app.use(...host.bodyParsers(), kit.discovery(site), kit.tokenEndpoint(site))
  app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
  app.use(
    host.middleware((request) => {
      request.url = request.url.replace(/^\/(en|moved)\//, '/api/').replace(/^\/stripped/, '')
    }),
  )
  guard(undefined, ROOMS_FILE, { scopes: { GET: READ } })
  guard('rules', RULES, {
    scopes: { get: READ, PUT: [READ, WRITE] },
    scopeMap: { 'bookings:read': READ, openid: [], admin: false },
    operations: { diary: false, 'GET /tokens': READ, 'get /status': [], 'POST /both': WRITE },
  })
  guard('silent', under('/silent', { 'GET /a': {}, 'POST /a': {}, 'GET /b': { security: [] } }), {
    scopes: { GET: READ },
  })
  guard('unruled', under('/unruled', { 'GET /a': {} }))
  guard('any-order', under('/any', OVERLAPS))
  guard('in-order', under('/first', OVERLAPS), { literalsFirst: true })
  guard(
    'moved',
    createDescription({
      'GET /moved/bookings': requireScopes('invoices'),
      'GET /stripped/{a}/{b}': requireScopes('invoices'),
    }),
  )
  app.useUnder(
    '/inner',
    kit.openApiGuard(site, { name: 'inner', document: under('/inner', { 'GET /a': requireScopes(READ) }) }),
  )
  app.use((request, ...rest) => {
    if (request.headers['x-verb']) request.method = request.headers['x-verb']
    return rest.at(-1)()
  })
  app.route('GET', '/own-guard', kit.requireScope(site, READ), echo)
  for (const path of ['/:a', '/:a/:b', '/:a/:b/:c']) app.route('ALL', path, echo)
}

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mount)
  beforeAll(() => void Object.assign(suite.testSite, { http: sendWithNodeHttp }))
  afterAll(() => expect(suite.testSite.errors).toEqual([]))

  test("does not modify non-agent requests, including those with the site's own token", async () => {
    for (const path of ['/api/bookings', '/API/bookings/', '/rules/admin']) {
      const response = await send(suite.testSite.url + path, {
        headers: { cookie: 'login=ada', authorization: 'Bearer k' },
      })
      expect([response.body, response.headers.get('cache-control')]).toEqual([{ caller: null, user: 'ada' }, null])
    }
  })

  test('V1-API-2 accepts a call with only the Session header, and verifies it', async () => {
    const user = suite.v1()
    expect((await user.call('/api/rooms')).body.caller).toMatchObject({ version: '1.0', channel: 'api' })
    expect((await user.call('/api/rooms', { session: { claims: { htm: 'PUT' } } })).body.error).toBe('invalid_session')
  })

  test('D01-API-2 accepts a Session Token with its DPoP proof, on public operations too', async () => {
    const user = await suite.started()
    expect((await user.call('/api/rooms')).body.caller).toMatchObject({ version: '0.1', channel: 'api' })
    expect((await user.call('/api/rooms', { proof: false })).status).toBe(401)
    expect((await user.call('/api/rooms', { scheme: 'Bearer' })).status).toBe(401)
  })

  describe.each(versions)('in $version', ({ version, newUser }) => {
    const spelt = (scopes) => (version === '0.1' ? scopes : scopes.replaceAll('poppy:', ''))
    const users = new Map()
    let agent

    async function createUserWithScopes(scopes, account = 'ada') {
      const key = `${account} ${scopes}`
      if (users.has(key)) return users.get(key)
      agent ??= suite.agents.addAgent()
      const user = newUser(agent, suite.testSite)
      await (scopes ? user.signIn(account, scopes) : user.start())
      return users.set(key, user).get(key)
    }

    /** Sends each `'METHOD /path'`, and expects its outcome. */
    async function expectOutcomes(scopes, expected) {
      const user = await createUserWithScopes(scopes)
      const seen = {}
      for (const label of Object.keys(expected)) {
        const [method, path] = label.split(' ')
        seen[label] = summarizeResponse(await user.call(path, { method }))
      }
      expect(seen).toEqual(expected)
    }

    test('D01-API-2 V1-API-1 V1-API-2 acts as the account only with all the scopes of one requirement', async () => {
      await expectOutcomes([READ], {
        'GET /api/bookings': 'ada',
        'GET /api/bookings/7?full=1': 'ada',
        'POST /api/bookings': 'insufficient_scope',
        'GET /api/invoices/7.pdf': 'insufficient_scope',
        'GET /inner/a': 'ada',
      })
      await expectOutcomes([READ, WRITE], { 'POST /api/bookings': 'ada', 'GET /api/invoices/7.pdf': 'ada' })
      await expectOutcomes(['invoices'], { 'GET /api/invoices/7.pdf': 'ada', 'GET /inner/a': 'insufficient_scope' })
    })

    test('V1-ERR-1 requests sign-in, or the requirement closest to the granted scopes', async () => {
      const signedOut = await (await createUserWithScopes()).call('/api/bookings', { json: {} })
      expect(signedOut).toMatchObject(matchError(version === '0.1' ? 403 : 401, 'sign_in_required'))
      expect(signedOut.challenge).toContain(`scope="${spelt(`${READ} ${WRITE}`)}"`)
      const short = await (await createUserWithScopes([WRITE])).call('/api/invoices/7.pdf')
      expect([short.status, short.body.scope]).toEqual([403, 'invoices'])
      expect(short.challenge).toContain('error="insufficient_scope"')
    })

    test('enforces the same scopes for a joined browser', async () => {
      const { cookie } = await (await createUserWithScopes([READ, 'poppy:browser-sign-in'])).join()
      const visit = (path, more?) => send(suite.testSite.url + path, { headers: { cookie }, ...more })
      expect([summarizeResponse(await visit('/api/bookings')), summarizeResponse(await visit('/api/rooms'))]).toEqual([
        'ada',
        'anonymous',
      ])
      expect((await visit('/api/bookings', { json: {} })).status).toBe(403)
    })

    test('ends the sign-in when the site rejects the account', async () => {
      const account = `banned-${version}`
      const user = await createUserWithScopes([READ], account)
      suite.testSite.banned.add(account)
      expect(summarizeResponse(await user.call('/api/bookings'))).toBe('invalid_token')
      expect(await suite.testSite.site.connectedAgents(account)).toEqual([])
    })

    // Matching is version-independent, so the hosts alternate between versions.
    if (version !== versions[hosts.indexOf(host) % 2].version) return

    test('never acts as the account in an operation with no scope, or outside the description', async () => {
      await expectOutcomes(ALL, {
        'GET /api/rooms': 'anonymous',
        'GET /rules/unsaid': 'anonymous',
        'GET /unruled/a': 'anonymous',
        'DELETE /api/bookings/7': 'access_denied',
        'PUT /api/bookings': 'anonymous',
        'GET /api/undescribed': 'anonymous',
        'GET /bookings': 'anonymous',
        'GET /own-guard': 'ada',
      })
    })

    test('uses the account in an operation with optional security only if the scope was granted', async () => {
      await expectOutcomes([READ], { 'GET /api/offers': 'ada' })
      await expectOutcomes([WRITE], { 'GET /api/offers': 'anonymous' })
      await expectOutcomes(undefined, { 'GET /api/offers': 'anonymous' })
    })

    test('applies scopes by method to a requirement that names none, and never instead of a named scope', async () => {
      await expectOutcomes([READ], {
        'GET /rules/own': 'ada',
        'PUT /rules/own': 'insufficient_scope',
        'PATCH /rules/own': 'access_denied',
        'GET /rules/admin-or-login': 'access_denied',
        'GET /rules/invoices-or-login': 'insufficient_scope',
        'GET /silent/a': 'ada',
        'POST /silent/a': 'access_denied',
        'GET /silent/b': 'anonymous',
      })
    })

    test('gives no scope by method to an operation that touches a credential or is internal, unless it is named', () =>
      expectOutcomes(ALL, {
        'PUT /rules/changePassword': 'access_denied',
        'GET /rules/api-keys': 'access_denied',
        'PUT /rules/user': 'access_denied',
        'GET /rules/metrics': 'access_denied',
        'GET /rules/tokens': 'ada',
        'GET /rules/secretary/7': 'ada',
        'PUT /rules/note': 'ada',
      }))

    test("maps the description's scopes to the site's, and applies overrides", async () => {
      await expectOutcomes(ALL, {
        'GET /rules/theirs': 'ada',
        'GET /rules/spelt': 'ada',
        'GET /rules/admin': 'access_denied',
        'GET /rules/both': 'access_denied',
        'POST /rules/both': 'ada',
        'GET /rules/diary': 'access_denied',
        'GET /rules/status': 'anonymous',
      })
      await expectOutcomes(['invoices'], {
        'GET /rules/theirs': 'insufficient_scope',
        'GET /rules/spelt': 'insufficient_scope',
      })
    })

    test('requires the scopes of GET for HEAD, in addition to its own', async () => {
      const status = async (scopes, path) =>
        (await (await createUserWithScopes(scopes)).call(path, { method: 'HEAD' })).status
      expect([await status([READ], '/api/bookings'), await status([WRITE], '/api/bookings')]).toEqual([200, 403])
      expect([await status([READ], '/first/report'), await status(ALL, '/first/report')]).toEqual([403, 200])
    })

    test('grants nothing for a path variant that only some routers match', async () => {
      await expectOutcomes(ALL, {
        'GET /api/Bookings': 'invalid_request',
        'GET /api/bookings/': 'invalid_request',
        'GET /api//bookings': 'invalid_request',
        'GET /api/%62ookings': 'invalid_request',
        'GET /api/invoices/7.PDF': 'invalid_request',
        'GET /api/bookings%2F7': 'anonymous',
        'GET /api/Offers/': 'anonymous',
        'GET /api/bookings/%37': 'invalid_request',
      })
    })

    test("treats a value that fails a parameter's schema as a route outside the description", async () => {
      await expectOutcomes(ALL, {
        'GET /api/bookings/export': 'anonymous',
        'GET /any/by-uuid/export': 'anonymous',
        'GET /any/by-uuid/0b9f3a52-7c1e-4d6a-9e55-2f8c41d7a6b0': 'ada',
        'GET /any/by-kind/export': 'anonymous',
        'GET /any/by-kind/loft': 'ada',
        'GET /any/by-number/export': 'anonymous',
        'GET /any/by-number/1.5': 'ada',
      })
    })

    test('requires the scopes of a literal and of its template, unless literalsFirst is set', async () => {
      await expectOutcomes(['invoices'], {
        'GET /any/users/me': 'insufficient_scope',
        'GET /first/users/me': 'ada',
        'GET /first/users/ME': 'insufficient_scope',
      })
      await expectOutcomes([READ], {
        'GET /first/users/ME': 'insufficient_scope',
        'GET /first/users/%6De': 'insufficient_scope',
        'GET /first/users/COUNT': 'access_denied',
        'GET /any/users/count': 'anonymous',
        'GET /any/posts/mine': 'access_denied',
        'GET /first/posts/mine': 'ada',
        'GET /first/Posts/drafts': 'access_denied',
        'GET /first/search?by=name': 'insufficient_scope',
        'GET /first/files/a.pdf': 'ada',
        // Express 5 routes this path to /files/:id, in either registration order.
        'GET /first/files/a-b-': 'insufficient_scope',
      })
      await expectOutcomes(ALL, { 'GET /any/users/me': 'ada' })
    })

    test('grants nothing where the method may be overridden or the path was rewritten', async () => {
      const user = await createUserWithScopes(ALL)
      const overridden = matchError(400, 'invalid_request', /method override/)
      expect(
        await user.call('/api/bookings', { json: {}, headers: { 'x-http-method-override': 'PUT' } }),
      ).toMatchObject(overridden)
      expect(await user.call('/api/bookings?_method=PUT', { json: {} })).toMatchObject(overridden)
      expect(await user.call('/api/bookings', { form: { _method: 'PUT' } })).toMatchObject(overridden)
      expect(summarizeResponse(await user.call('/api/bookings?_method=post', { json: {} }))).toBe('ada')
      for (const path of ['/moved/bookings', '/stripped/api/bookings'])
        expect(await user.call(path)).toMatchObject(matchError(400, 'invalid_request', /before it rewrites/))
      expect(summarizeResponse(await user.call('/en/bookings'))).toBe('anonymous')
    })

    test('lets no later middleware change the method of a request that has the account', async () => {
      const user = await createUserWithScopes(ALL)
      suite.testSite.errors.length = 0
      const as = (verb) => user.call('/api/bookings', { json: {}, headers: { 'x-verb': verb } })
      expect([summarizeResponse(await as('POST')), (await as('DELETE')).status]).toEqual(['ada', 400])
      expect(suite.testSite.errors.splice(0)).toMatchObject([{ code: 'invalid_request' }])
    })

    test('grants nothing for a target that is more than a path and a query', async () => {
      const { url } = suite.testSite
      const user = await createUserWithScopes(ALL)
      for (const target of [`${url}/api/bookings`, '/api/bookings#x', '/api\\bookings#']) {
        const headers = user.createAuthHeaders('GET', `${url}/api/bookings`)
        expect(await sendRaw(url, target, { headers })).toMatchObject(
          matchError(400, 'invalid_request', /only the path/),
        )
      }
    })
  })

  test('shows the account in the caller alone on a site with no actAs', async () => {
    const user = suite.v1(await suite.another({ actAs: undefined }))
    await user.signIn('ada', [READ])
    const accountAt = async (path) => (await user.call(path)).body.caller.account
    expect([await accountAt('/api/bookings'), await accountAt('/api/undescribed')]).toEqual(['ada', undefined])
  })
})

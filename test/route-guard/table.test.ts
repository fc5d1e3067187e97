import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

const ROUTES = {
  'GET /': { scope: 'invoices', optional: true },
  'GET /cart': { session: true },
  'GET /bookings': 'poppy:read',
  'POST /bookings': 'poppy:write',
  'GET /bookings/:id': 'poppy:read',
  'GET /bookings/export': false,
  'GET /bookings/invoices': ['poppy:read', 'invoices'],
  'GET /rooms/:id': { scope: 'poppy:read', params: { id: 'integer' } },
  'GET /codes/:code': { scope: 'poppy:read', params: { code: /[A-Z]{3}|token/gm } },
  'GET /docs/*': 'poppy:read',
  '/docs/internal/*': false,
  'GET /help/*': { scope: 'poppy:read', optional: true },
  'POST /account/:section': 'poppy:write',
  'POST /account/phone': 'poppy:write',
  'GET /teams/:id/members': 'poppy:read',
  'GET /teams/staff/:page': 'invoices',
}

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, ({ app, site, kit, echo }) => {
    app.use(kit.agentAccess(site, { loginUrl: '/login', routes: ROUTES }))
    // It simulates method-override with a custom name.
    app.use((...parameters) => {
      const [request] = parameters
      if (request.headers['x-verb']) request.method = request.headers['x-verb']
      return parameters.at(-1)()
    })
    app.route('ALL', /.*/, echo)
  })

  test('a non-agent request keeps its own login, on listed, closed and unlisted routes', async () => {
    for (const path of ['/bookings', '/bookings/export', '/other']) {
      const response = await send(suite.testSite.url + path, { headers: { cookie: 'login=bea' } })
      expect(response.body).toEqual({ caller: null, user: 'bea' })
    }
    expect((await send(`${suite.testSite.url}/bookings`)).body).toEqual({ caller: null, user: null })
  })

  describe.each(versions)('in $version', ({ newUser }) => {
    async function callSignedIn(request, init?, scopes?) {
      const user = newUser(suite.agents.addAgent(), suite.testSite)
      await user.signIn('ada', scopes)
      const [method, path] = request.split(' ')
      return user.call(path, { method, ...init })
    }

    test.each([
      'GET /bookings',
      'GET /bookings/',
      'GET /bookings/7',
      'GET /rooms/7',
      'GET /codes/BCN',
      'GET /codes/token',
      'GET /docs/a/b',
      'GET /help/a',
      'POST /account/bookings',
      'POST /account/phone',
    ])('%s acts as the account', async (request) => {
      expect((await callSignedIn(request)).body.user).toBe('ada')
    })

    test.each([
      'GET /',
      'GET /cart',
      'GET /other',
      'GET /docs',
      'DELETE /bookings/7',
      'GET /rooms/export',
      'GET /codes/BCN1',
      'GET /codes/BCN%0Ax',
      'GET /help/api-keys',
      'GET /HELP/a',
    ])('%s is anonymous, even with a login cookie', async (request) => {
      const { body } = await callSignedIn(request, { headers: { cookie: 'login=ada' } })
      expect(body).toMatchObject({ user: null, caller: { scopes: [] } })
    })

    test.each([
      ['GET /bookings/export', 403, 'access_denied'],
      ['GET /bookings/EXPORT', 403, 'access_denied'],
      ['GET /bookings/export/', 403, 'access_denied'],
      ['GET /bookings/%65xport', 403, 'access_denied'],
      ['GET /docs/internal/a', 403, 'access_denied'],
      ['GET /bookings/invoices', 403, 'insufficient_scope'],
      ['GET /bookings/INVOICES', 400, 'invalid_request'],
      ['GET /BOOKINGS', 400, 'invalid_request'],
      ['POST /bookings?_method=DELETE', 400, 'invalid_request'],
      ['POST /account/email', 403, 'access_denied'],
      ['GET /docs/a/apiKeys', 403, 'access_denied'],
      ['GET /teams/staff/members', 403, 'access_denied'],
    ])('%s is rejected with %i %s', async (request, status, error) => {
      expect(await callSignedIn(request)).toMatchObject(matchError(status, error))
    })

    test('HEAD follows GET, and a read scope does not write', async () => {
      expect((await callSignedIn('HEAD /bookings/invoices')).status).toBe(403)
      expect(await callSignedIn('POST /bookings', {}, ['poppy:read'])).toMatchObject(
        matchError(403, 'insufficient_scope'),
      )
    })

    test('a method override by later middleware does not reach the route', async () => {
      expect((await callSignedIn('POST /bookings', { headers: { 'x-verb': 'PUT' } })).status).toBe(400)
      expect((await callSignedIn('POST /bookings', { headers: { 'x-http-method-override': 'PUT' } })).status).toBe(400)
    })

    test('a signed-out agent is asked to sign in', async () => {
      const user = newUser(suite.agents.addAgent(), suite.testSite)
      await user.start()
      expect((await user.call('/bookings')).body.error).toBe('sign_in_required')
    })
  })

  test.each([
    [{ '/bookings': 'poppy:read' }, 'invalid_route', /needs one HTTP method/],
    [{ 'FETCH /bookings': 'poppy:read' }, 'invalid_route', /FETCH/],
    [{ 'GET bookings': 'poppy:read' }, 'invalid_route', /GET bookings/],
    [{ 'GET /a/:id?': 'poppy:read' }, 'invalid_route', /optional part/],
    [{ 'GET /a/:id': 'poppy:read', 'GET /A/:key/': false }, 'invalid_route', /same requests/],
    [{ 'GET /a/:id': { scope: 'poppy:read', params: { key: 'integer' } } }, 'invalid_route', /params\.key/],
    [{ 'GET /a': 'poppy:red' }, 'unknown_scope', /poppy:red/],
    [{ 'GET /a': [] }, 'invalid_option', /GET \/a/],
    [{ 'GET /a': true }, 'invalid_option', /GET \/a/],
    [{ 'GET /a': {} }, 'invalid_option', /either scope or session/],
    [{ 'GET /a': { scope: 'poppy:read', optional: true, approval: {} } }, 'invalid_option', /optional cannot/],
    [undefined, 'invalid_option', /routes/],
  ])('the table %j fails at start', (routes, code, message) => {
    expect(() => host.kit.routeGuard(suite.testSite.site, { routes })).toThrow(
      expect.objectContaining({ code, message: expect.stringMatching(message) }),
    )
  })
})

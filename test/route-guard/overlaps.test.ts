import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'
import { matchError } from '../support/suite.ts'
import { useGuardedSites } from './support.ts'

const READ = 'poppy:read'
const approval = { propose: () => ({ summary: 'Submit the form' }) }

describe.each(hosts)('routeGuard on $name', (host) => {
  const startGuardedSite = useGuardedSites(host)
  const startWithRoutes = (routes) => startGuardedSite((kit, site) => kit.routeGuard(site, { routes }))

  test.each([
    ['two routes with the same scope', { 'GET /a/:x': READ, 'GET /:x/b': READ }, 200],
    ['a scoped and an optional route', { 'GET /a/:x': READ, 'GET /:x/b': { scope: READ, optional: true } }, 403],
    ['a route and a closed route of another shape', { 'GET /a/:x': READ, '/:x/b': false }, 403],
    ['a route and the same path closed for all methods', { 'GET /a/b': READ, '/a/b': false }, 200],
  ])('a path that matches %s', async (_, routes, status) => {
    const { user } = await startWithRoutes(routes)
    expect(await user.call('/a/b')).toMatchObject(
      status === 200 ? { body: { user: 'ada' } } : matchError(403, 'access_denied'),
    )
  })

  test('a HEAD route does not take precedence over the GET route, whose handler the router may select', async () => {
    const { user } = await startWithRoutes({ 'HEAD /a': READ, 'GET /a': 'invoices', 'HEAD /b': READ, '/b': false })
    const getStatus = async (path) => (await user.call(path, { method: 'HEAD' })).status
    expect([await getStatus('/a'), await getStatus('/b')]).toEqual([403, 200])
  })

  test('an invalid parameter is anonymous, unless the route requires approval', async () => {
    const params = { id: 'integer' }
    const { user } = await startWithRoutes({
      'GET /rooms/:id': { scope: READ, params },
      'POST /rooms/:id': { scope: READ, params, approval },
    })
    expect(await user.call('/rooms/loft')).toMatchObject({ status: 200, body: { user: null } })
    expect(await user.call('/rooms/loft', { json: {} })).toMatchObject(matchError(400, 'invalid_request', /parameter/))
  })

  test('a variant of a path that requires approval is rejected, also if the route uses no account', async () => {
    const { user } = await startWithRoutes({ 'POST /holds': { session: true, approval } })
    expect(await user.call('/HOLDS', { json: {} })).toMatchObject(matchError(400, 'invalid_request', /exactly/))
  })

  test.each([
    ['GET', '/rooms/7'],
    ['POST', '/rooms/loft'],
  ])('%s %s cannot be overridden to a route that requires approval', async (method, path) => {
    const { user } = await startWithRoutes({
      'GET /rooms/:id': READ,
      'POST /rooms/:id': { scope: READ, params: { id: 'integer' } },
      'DELETE /rooms/:id': { scope: 'poppy:write', approval },
    })
    const getStatus = async (verb) => (await user.call(path, { method, headers: { 'x-verb': verb } })).status
    expect([await getStatus(method), await getStatus('DELETE')]).toEqual([200, 400])
  })

  test('a sensitive segment does not close a route that uses no account', async () => {
    const { user } = await startWithRoutes({ 'POST /forms/:name': { session: true, approval } })
    expect((await user.call('/forms/email', { json: {} })).body.error).toBe('approval_required')
  })

  test("a browser's own login needs no scope", async () => {
    const { callWithOwnLogin } = await startWithRoutes({ 'GET /bookings': READ })
    expect((await callWithOwnLogin('/bookings')).body.user).toBe('bea')
  })

  test('a route without a scope is anonymous, also after an earlier guard has assumed the account', async () => {
    const { user } = await startGuardedSite((kit, site) => [
      kit.requireScope(site, READ),
      kit.routeGuard(site, { routes: { 'GET /cart': { session: true } } }),
    ])
    expect((await user.call('/cart')).body).toMatchObject({ user: null, caller: { scopes: [] } })
  })

  test('a broad requireScope passes a sensitive route only if the table lists it', async () => {
    const { user } = await startGuardedSite((kit, site) => [
      kit.routeGuard(site, { routes: { 'GET /tokens': READ } }),
      kit.requireScope(site, READ),
    ])
    expect((await user.call('/tokens')).body.user).toBe('ada')
    expect(await user.call('/secrets')).toMatchObject(matchError(403, 'access_denied'))
  })

  test('a broad optional requireScope is anonymous on a sensitive route', async () => {
    const { user } = await startGuardedSite((kit, site) => kit.requireScope(site, READ, { optional: true }))
    expect((await user.call('/bookings')).body.user).toBe('ada')
    expect(await user.call('/tokens')).toMatchObject({ status: 200, body: { user: null } })
  })

  test('a broad requireScope closes a write to an account record, and not to another record', async () => {
    const { user } = await startGuardedSite((kit, site) => kit.requireScope(site, READ))
    const getStatus = async (path) => (await user.call(path, { method: 'PUT' })).status
    expect([await getStatus('/customer/7'), await getStatus('/payment/7')]).toEqual([403, 200])
  })

  test('behind a broad requireScope, a read of a contact address cannot be overridden to a write', async () => {
    const { user } = await startGuardedSite((kit, site) => kit.requireScope(site, READ))
    const getStatus = async (verb) => (await user.call('/email', { headers: { 'x-verb': verb } })).status
    expect([await getStatus('GET'), await getStatus('POST')]).toEqual([200, 403])
  })
})

describe.each(hosts)('agentAccess on $name', (host) => {
  async function startWithMiddleware(mount) {
    const testSite = await startSite(host, mount, { versions: ['1.0'] })
    onTestFinished(testSite.close)
    return testSite
  }

  async function listApis(routes, mountMore = () => {}) {
    const { url } = await startWithMiddleware((parts) => {
      parts.app.use(parts.kit.agentAccess(parts.site, { loginUrl: '/login', routes }))
      mountMore(parts)
    })
    const { body } = await send(`${url}/.well-known/poppy.json`)
    const document = body.supported_versions?.['1.0'] ? (await send(body.supported_versions['1.0'])).body : body
    return document.apis ?? []
  }

  test('an unknown option fails at start', () => {
    const site = host.kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', store: host.kit.memoryStore() })
    onTestFinished(() => site.close())
    expect(() => host.kit.agentAccess(site, { loginUrl: '/login', routes: {}, ratelimit: false })).toThrow(/ratelimit/)
  })

  test('the table is published only if it opens a route, and the site has no description of its own', async () => {
    const routes = { 'GET /bookings': READ }
    const paths = { '/api/rooms': { get: { responses: { 200: { description: 'Rooms' } } } } }
    const document = { openapi: '3.1.0', info: { title: 'Own API', version: '1' }, paths }
    expect(await listApis(routes)).toHaveLength(1)
    expect(await listApis({ '/admin/*': false })).toEqual([])
    expect(await listApis(routes, ({ app, site, kit }) => app.use(kit.openApiGuard(site, { document })))).toHaveLength(
      1,
    )
  })

  test.each([
    ['a catch-all page', 'text/html', 404],
    ["the site's own metadata", 'application/json', 200],
  ])("at a service's metadata URL, %s of type %s has the status %i", async (_, contentType, status) => {
    const { url } = await startWithMiddleware(({ app, site, kit }) => {
      app.use(kit.agentAccess(site, { loginUrl: '/login', routes: {} }), (request) => {
        request.respond = false
        request.res.writeHead(200, 'OK', { 'Content-Type': contentType }).end('{}')
      })
    })
    expect((await send(`${url}/.well-known/oauth-protected-resource/api`)).status).toBe(status)
  })
})

import Router from '@koa/router'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { findSensitiveSegments } from '../../packages/core/src/routing/sensitive-routes.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'

test.each([
  [
    true,
    'POST /account/profile,POST /account/delete,POST /accounts/7/close,GET /account/unlink/google,GET /users/apiKeys,POST /account/2FA/remove,GET /pAssWord,POST /changepassword,PUT /user,POST /me/e-mail,PUT /users/ada,PATCH /api/customers/7/,POST /user/7,PUT /users',
  ],
  [
    false,
    'POST /account/bookings,GET /products/phone-case,GET /account/profile,POST /account/bookings/7/delete,GET /authors,GET /passengers,GET /users/ada,POST /users/ada/follow',
  ],
])('the classifier returns %s for %s', (expected, requests) => {
  for (const request of requests.split(','))
    expect(findSensitiveSegments(...request.split(' ')).length > 0, request).toBe(expected)
})

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)
  const { kit } = host

  async function startWith(mount) {
    let app
    const testSite = await suite.another({}, (parts) => {
      app = parts.app
      app.use(kit.discovery(parts.site), kit.tokenEndpoint(parts.site))
      mount({ ...parts, broadGuard: kit.requireScope(parts.site, 'poppy:read') })
    })
    const user = suite.v1(testSite)
    await user.signIn()
    const getStatus = async (path, method = 'GET') => (await user.call(path, { method })).status
    return { ...testSite, user, getStatus, listing: kit.guardedRoutes(app.native) }
  }

  test('a prefix or a parameter does not open a sensitive route, and a guard on the route does', async () => {
    const { getStatus, listing } = await startWith(({ app, site, echo, broadGuard }) => {
      app.route('POST', '/account/phone', kit.requireScope(site, 'poppy:write'), echo)
      app.route('GET', '/users/:id', kit.requireScope(site, 'poppy:read'), echo)
      app.use(broadGuard)
      for (const path of ['/account/profile', '/account/bookings']) app.route('POST', path, echo)
    })
    expect(await getStatus('/account/profile', 'POST')).toBe(403)
    expect(await getStatus('/users/api-keys')).toBe(403)
    expect(await getStatus('/account/bookings', 'POST')).toBe(200)
    expect(await getStatus('/account/phone', 'POST')).toBe(200)
    expect(listing).toContainEqual({ method: 'POST', path: '/account/profile', access: 'refused', scopes: [] })
  })

  test('a write to a user record is open only if a guard names its route', async () => {
    const { getStatus, listing } = await startWith(({ app, site, echo, broadGuard }) => {
      app.use(kit.routeGuard(site, { routes: { 'PUT /members/:name': 'poppy:write' } }), broadGuard)
      for (const path of ['/users/:name', '/members/:name']) app.route('PUT', path, echo)
    })
    expect([await getStatus('/users/ada', 'PUT'), await getStatus('/members/ada', 'PUT')]).toEqual([403, 200])
    expect(listing).toContainEqual({ method: 'PUT', path: '/users/:name', access: 'refused', scopes: [] })
  })

  test('the paths of peopleOnly hold below their route and in any case', async () => {
    const { getStatus } = await startWith(({ app, site, echo, broadGuard }) => {
      app.use(broadGuard)
      for (const path of ['/vault/notes', '/rooms']) app.route('GET', path, echo)
      app.use(kit.peopleOnly(site, { paths: ['/vault'] }))
    })
    expect([await getStatus('/vault/notes'), await getStatus('/VAULT/notes'), await getStatus('/rooms')]).toEqual([
      403, 403, 200,
    ])
  })

  test('a peopleOnly below its route or in another router is a configuration error', async () => {
    const { getStatus, errors } = await startWith(({ app, site, echo, broadGuard }) => {
      app.use(broadGuard)
      if (host.family === 'koa') app.use(new Router().use('/vault', kit.peopleOnly(site)).routes())
      app.route('GET', '/vault/notes', echo)
      if (host.family === 'express') app.useUnder('/vault', kit.peopleOnly(site))
    })
    expect(await getStatus('/vault/notes')).toBe(500)
    expect(errors[0].code).toBe('people_only_bypassed')
  })

  test('upper case does not skip a case-sensitive peopleOnly', async () => {
    const { getStatus } = await startWith(({ app, site, echo, broadGuard }) => {
      app.use(broadGuard)
      if (host.family === 'koa') {
        app.useUnder('/vault', kit.peopleOnly(site))
        return app.route('GET', '/vault/notes', echo)
      }
      app.use(host.framework.Router({ caseSensitive: true }).use('/vault', kit.peopleOnly(site)))
      app.use(host.framework.Router().get('/vault/notes', (req, res) => res.json(echo(req))))
    })
    expect(await getStatus('/VAULT/notes')).toBe(host.family === 'koa' ? 404 : 500)
  })

  test('the listing says that it cannot see a wrapped guard', async () => {
    const { listing } = await startWith(({ app, broadGuard }) => app.use((...parameters) => broadGuard(...parameters)))
    expect(listing).toEqual([{ method: 'ALL', path: '/*', access: 'unlisted', scopes: [] }])
  })

  test('an unlisted sibling of a table entry is anonymous and reported', async () => {
    const { user, events } = await startWith(({ app, site, echo }) => {
      app.use(kit.routeGuard(site, { routes: { 'GET /bookings/:id': 'poppy:read' } }))
      for (const path of ['/bookings/export', '/bookings/:id']) app.route('GET', path, echo)
    })
    expect((await user.call('/bookings/export')).body.user).toBe(null)
    expect((await user.call('/bookings/7')).body.user).toBe('ada')
    expect(await events('config.warning')).toContainEqual(expect.objectContaining({ code: 'unlisted_sibling_route' }))
  })

  test('a by-method OpenAPI rule opens no sensitive route, and login routes are not published', async () => {
    const open = { post: { security: [] } }
    const paths = {
      '/account/email': { post: {} },
      '/users/{id}': { get: {} },
      '/auth/login': open,
      '/register': open,
      '/reset-password': open,
    }
    const components = { securitySchemes: { login: { type: 'http', scheme: 'bearer' } } }
    const document = { openapi: '3.1.0', info: { title: 'Rooms' }, security: [{ login: [] }], paths, components }
    const { getStatus, url } = await startWith(({ app, site }) =>
      app.use(kit.openApiGuard(site, { document, scopes: { GET: 'poppy:read', POST: 'poppy:write' } })),
    )
    expect([await getStatus('/account/email', 'POST'), await getStatus('/users/api-keys')]).toEqual([403, 403])
    expect(Object.keys((await send(`${url}/poppy/openapi-1.0.json`)).body.paths)).toEqual(['/users/{id}'])
  })

  test('agentAccess publishes its table', async () => {
    const routes = {
      'PUT /rooms/:id': { scope: 'poppy:write', body: z.object({ name: z.string() }) },
      'GET /rooms/export': false,
    }
    const { url } = await suite.another({}, ({ app, site }) =>
      app.use(kit.agentAccess(site, { loginUrl: '/login', routes })),
    )
    const { body } = await send((await send(`${url}/.well-known/poppy.json`)).body.apis[0].url)
    expect(Object.keys(body.paths)).toEqual(['/rooms/{id}'])
    expect(body.paths['/rooms/{id}'].put.security).toEqual([{ poppy: ['poppy:write'] }])
    expect(body.components.schemas.Body0.required).toEqual(['name'])
  })
})

import LatestRouter from '@koa/router'
import mount from 'koa-mount'
// The last release that matches the prefix of router.use() in one letter case only.
import Router15 from 'koa-router15'
import { asAgent } from 'poppy-kit/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts, listen } from '../../support/hosts.ts'
import { SCOPES, send } from '../../support/site.ts'

const koaSetups = hosts
  .filter(({ family }) => family === 'koa')
  .flatMap((host) => [
    { ...host, name: `${host.name} with @koa/router 15.7`, Router: Router15, hasCaseBug: true },
    { ...host, name: `${host.name} with the latest @koa/router`, Router: LatestRouter, hasCaseBug: false },
  ])
const setups = [...hosts.filter(({ family }) => family === 'express'), ...koaSetups]

const [READ, WRITE] = ['poppy:read', 'poppy:write']
const formatRows = (rows) => rows.map(({ method, path, access, scopes }) => [method, path, access, ...scopes].join(' '))

function createSite({ kit }) {
  const actAs = (request, account) => Object.assign(request, { user: account })
  const site = kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', scopes: SCOPES, actAs })
  onTestFinished(() => site.close())
  return site
}

/** The same routes on either family. Every handler responds with the account that it was run as. */
function buildApp(host, site) {
  const { requireScope, peopleOnly, verifier } = host.kit
  const onExpress = host.family === 'express'
  const app = onExpress ? host.framework() : new host.framework()
  const createRouter = () => (onExpress ? host.framework.Router() : new host.Router())
  const mountable = (router) => (onExpress ? router : router.routes())
  const handler = onExpress
    ? (req, res) => res.json({ user: req.user })
    : (ctx) => Object.assign(ctx, { body: { user: ctx.user } })

  const root = createRouter()
  root.get('/rooms', handler)
  root.get('/', requireScope(site, READ, { optional: true }), handler)
  root.all('/notes', requireScope(site, { GET: READ, POST: WRITE }), handler)
  root.get(['/one', '/other'], requireScope(site, READ), handler)
  root.get('/late', requireScope(site, READ), handler)
  root.get('/late', peopleOnly(site), handler)

  const account = createRouter()
  account.get('/help', handler)
  account.use(requireScope(site, { GET: READ, POST: WRITE }))
  account.use('/security', peopleOnly(site))
  account.get('/bookings/:id', handler)
  account.post('/bookings', handler)
  account.delete('/bookings/:id', handler)
  account.get('/invoices', requireScope(site, 'invoices'), handler)
  account.post('/security/password', handler)
  account.get('/security-tips', handler)
  root.use('/teams/:team', mountable(account))
  root.get('/teams-list', handler)

  app.use(verifier(site))
  app.use(mountable(root))
  return app
}

describe.each(setups)('guardedRoutes on $name', (host) => {
  test('lists each guarded route, with the guards of the routers above it', () => {
    expect(formatRows(host.kit.guardedRoutes(buildApp(host, createSite(host))))).toEqual([
      'GET / optional poppy:read',
      'GET /notes scoped poppy:read',
      'POST /notes scoped poppy:write',
      'ALL /notes refused',
      'GET /one scoped poppy:read',
      'GET /other scoped poppy:read',
      'GET /late scoped poppy:read',
      'GET /teams/:team/* scoped poppy:read',
      'POST /teams/:team/* scoped poppy:write',
      'ALL /teams/:team/* refused',
      'GET /teams/:team/security/* refused',
      'POST /teams/:team/security/* refused',
      'ALL /teams/:team/security/* refused',
      'GET /teams/:team/bookings/:id scoped poppy:read',
      'POST /teams/:team/bookings scoped poppy:write',
      'DELETE /teams/:team/bookings/:id refused',
      'GET /teams/:team/invoices scoped poppy:read invoices',
      'POST /teams/:team/security/password refused',
      'GET /teams/:team/security-tips scoped poppy:read',
    ])
  })

  test('reports the access that agents get on each route', async () => {
    const site = createSite(host)
    const app = buildApp(host, site)
    const { url, close } = await listen(app.callback?.() ?? app)
    onTestFinished(close)
    const rows = host.kit.guardedRoutes(app).filter(({ path }) => !path.endsWith('*'))
    const unguardedRoutes = ['/rooms', '/teams/7/help', '/teams-list'].map((path) => ({
      method: 'GET',
      path,
      scopes: [],
    }))
    for (const grantedScopes of [[READ], [WRITE, 'invoices'], [READ, WRITE, 'invoices']]) {
      const agent = await asAgent(site, { account: 'ada', scopes: grantedScopes })
      for (const { access, scopes, ...row } of [...rows, ...unguardedRoutes]) {
        const [method, path] = [row.method.replace('ALL', 'PUT'), row.path.replace(/:\w+/g, '7')]
        const { status, body } = await send(url + path, { method, headers: agent.headers(method, path) })
        const acts = scopes.length > 0 && scopes.every((scope) => grantedScopes.includes(scope))
        const isRejected = access === 'refused' || (access === 'scoped' && !acts)
        expect([status, body.user], `${method} ${path}`).toEqual([isRejected ? 403 : 200, acts ? 'ada' : undefined])
      }
    }
  })

  test('lists what an OpenAPI description lets through, and points at an MCP server', () => {
    const site = createSite(host)
    const { native, use } = host.createApp()
    const operation = (...security) => ({ security, responses: {} })
    const paths = {
      '/rooms': { get: operation() },
      '/bookings/{id}': { get: operation({ oauth: [READ] }, { oauth: ['invoices'] }), put: operation({ key: [] }) },
    }
    const securitySchemes = { oauth: { type: 'oauth2', flows: {} }, key: { type: 'apiKey', in: 'header', name: 'k' } }
    const document = {
      openapi: '3.1.0',
      info: { title: 'Rooms', version: '1' },
      paths,
      components: { securitySchemes },
    }
    use(host.kit.openApiGuard(site, { document }), host.kit.mcp(site, { path: '/mcp', description: 'Rooms' }))
    expect(formatRows(host.kit.guardedRoutes(native))).toEqual([
      'GET /bookings/{id} scoped poppy:read',
      'GET /bookings/{id} scoped invoices',
      'PUT /bookings/{id} refused',
      'ALL /mcp unlisted',
    ])
  })

  test('opens no account on a path that bypasses a guard to its route', async () => {
    const site = createSite(host)
    const app = host.createApp()
    app.use(host.kit.requireScope(site, READ))
    app.route('GET', '/account/api-key', host.kit.peopleOnly(site), () => null)
    // Routers decode a parameter, and Express 4 ignores a doubled slash after a mount path.
    app.route('GET', '/account/:page', ({ user }) => ({ user }))
    if (host.family === 'express') {
      const router = host.framework.Router().get('/api-key', (req, res) => res.json({ user: req.user }))
      app.useUnder('/account', router)
    }
    const { url, close } = await listen(app.listener())
    onTestFinished(close)
    const agent = await asAgent(site, { account: 'ada', scopes: [READ] })
    const get = (path) => send(url + path, { headers: agent.headers('GET', path) })
    for (const path of ['/account//address', '/account/%61ddress', '/account/ad%2Ddress']) {
      expect((await get(path)).body, path).toMatchObject({ error: 'invalid_request' })
    }
    expect((await get('/account/caf%C3%A9%20%40%2F')).body).toEqual({ user: 'ada' })
  })

  test('requires the scope of a method that later middleware overrides', async () => {
    const site = createSite(host)
    const app = host.createApp()
    app.use(host.kit.requireScope(site, { GET: READ, DELETE: WRITE }))
    app.use((request, ...rest) => {
      request.method = request.query._method
      return rest.at(-1)()
    })
    app.route('ALL', '/bookings', ({ method, user }) => `${method} ${user}`)
    const { url, close } = await listen(app.listener())
    onTestFinished(close)
    async function override(scopes, method) {
      const agent = await asAgent(site, { account: 'ada', scopes })
      const { status, body } = await send(`${url}/bookings?_method=${method}`, {
        headers: agent.headers('GET', '/bookings'),
      })
      return status === 200 ? body : status
    }
    expect([await override([READ], 'DELETE'), await override([READ, WRITE], 'PUT')]).toEqual([403, 403])
    expect(await override([READ, WRITE], 'DELETE')).toBe('DELETE ada')
  })

  test('is empty for an application with nothing mounted', () => {
    expect(host.kit.guardedRoutes(new host.framework())).toEqual([])
  })

  test('shows a mounted application as one to list by itself, and a blanket guard as covering the rest', () => {
    const site = createSite(host)
    const [outer, inner] = [host.createApp(), host.createApp()]
    inner.route('GET', '/users', host.kit.peopleOnly(site), () => null)
    outer.useUnder('/admin', inner.native)
    outer.use(host.kit.requireScope(site, READ))
    outer.route('GET', '/bookings', () => null)
    expect(formatRows(host.kit.guardedRoutes(outer.native))).toEqual([
      'ALL /* scoped poppy:read',
      'GET /bookings scoped poppy:read',
      ...(host.family === 'express' ? ['ALL /admin/* unlisted'] : ['ALL /* unlisted']),
    ])
    expect(formatRows(host.kit.guardedRoutes(inner.native))).toEqual(['GET /users refused', 'ALL /* unlisted'])
  })
})

describe.each(koaSetups)("a router's own guard on $name", ({ kit, framework, Router, hasCaseBug }) => {
  test.each(['prefix', 'parent'])(
    "applies to the router's %s in any letter case, from the first request",
    async (under) => {
      const site = createSite({ kit })
      const account = new Router(under === 'prefix' ? { prefix: '/account' } : {})
      account.use(kit.peopleOnly(site)).get('/password', (ctx) => Object.assign(ctx, { body: 'changed' }))
      const router = under === 'prefix' ? account : new Router().use('/account', account.routes())
      const app = new framework().use(kit.requireScope(site, READ, { optional: true })).use(router.routes())
      const { url, close } = await listen(app.callback())
      onTestFinished(close)
      const [agent, path] = [await asAgent(site, { account: 'ada', scopes: [READ] }), '/ACCOUNT/password']
      expect((await send(url + path, { headers: agent.headers('GET', path) })).status).toBe(403)
      expect((await send(url + path)).text).toBe('changed')
    },
  )

  test.each(['ahead of', 'inside'])('applies under koa-mount, with the scope checked %s the router', async (where) => {
    const site = createSite({ kit })
    const reader = kit.requireScope(site, READ, { optional: true })
    const account = new Router().use(kit.peopleOnly(site))
    account.get('/password', (ctx) => Object.assign(ctx, { body: 'changed' }))
    const router = new Router().use(where === 'inside' ? reader : (_ctx, next) => next())
    router.use('/account', account.routes()).get('/rooms', (ctx) => Object.assign(ctx, { body: ctx.user }))
    const app = new framework().use(mount('/my', [...(where === 'inside' ? [] : [reader]), router.routes()]))
    const { url, close } = await listen(app.callback())
    onTestFinished(close)
    const agent = await asAgent(site, { account: 'ada', scopes: [READ] })
    const get = (path) => send(url + path, { headers: agent.headers('GET', path) })
    // An old router skips the guard, so the kit responds with 404. A fixed router runs the guard.
    expect((await get('/my/ACCOUNT/password')).status).toBe(hasCaseBug ? 404 : 403)
    expect((await get('/my/account/password')).status).toBe(403)
    expect((await get('/my/ROOMS')).text).toBe('ada')
    expect((await send(`${url}/my/ACCOUNT/password`)).text).toBe('changed')
  })

  test('is listed for the routes that it covers, and not in a router that runs routes alone', () => {
    const site = createSite({ kit })
    const handler = () => {}
    const app = new framework()
      .use(new Router().all('/settings{/*rest}', kit.peopleOnly(site)).routes())
      .use(kit.requireScope(site, READ))
      .use(new Router().get('/settings', handler).get('/settings/key', handler).get('/settings-tips', handler).routes())
      .use(new Router({ exclusive: true }).use(kit.peopleOnly(site)).get('/notes', handler).routes())
    expect(formatRows(kit.guardedRoutes(app)).filter((line) => line.startsWith('GET'))).toEqual([
      'GET /settings refused',
      'GET /settings/key refused',
      'GET /settings-tips scoped poppy:read',
      'GET /notes scoped poppy:read',
    ])
  })
})

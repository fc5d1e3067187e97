// Koa with a rolling koa-session, and one login gate in front of everything but the public router.
import { bodyParser } from '@koa/bodyparser'
import Router from '@koa/router'
import Koa from 'koa'
import session from 'koa-session'

// #region poppy
import * as poppy from 'poppy-kit/koa'
// #endregion

export function createApp(config) {
  const users = new Map([[7, { id: 7, name: 'ada', password: 'demo', bookings: ['Loft'] }]])
  const gate = (ctx, next) => (ctx.session.userId ? next() : ctx.redirect(`/login?next=${encodeURIComponent(ctx.url)}`))

  const open = new Router()
  open.get('/', (ctx) => {
    ctx.body = `Hello, ${ctx.state.user?.name ?? 'stranger'}`
  })
  open.get('/login', (ctx) => {
    ctx.body = `<form action="/login?next=${encodeURIComponent(ctx.query.next ?? '/')}" method="post"></form>`
  })
  open.post('/login', (ctx) => {
    const { username, password } = ctx.request.body
    ctx.session.userId = [...users.values()].find((user) => user.name === username && user.password === password)?.id
    ctx.redirect(/^\/\w/.test(ctx.query.next) ? ctx.query.next : '/')
  })

  const members = new Router()
  members.get('/bookings', (ctx) => {
    ctx.body = String(users.get(ctx.session.userId).bookings)
  })
  members.post('/bookings', (ctx) => {
    ctx.state.user.bookings.push(ctx.request.body.room)
    ctx.status = 201
  })
  members.get('/settings/api-key', (ctx) => {
    ctx.body = `key-of-${ctx.state.user.name}`
  })

  const app = new Koa({ keys: ['demo'] })
  app.use(session({ rolling: true }, app))
  app.use(bodyParser())
  app.use((ctx, next) => {
    ctx.state.user = users.get(ctx.session.userId)
    return next()
  })
  // #region poppy
  const site = poppy.createSite({
    name: 'Rooms',
    origin: config.origin,
    store: poppy.memoryStore(),
    ...poppy.sessionLogin({ idKey: 'userId', numericIds: true, findUser: (id) => users.get(id) }),
  })
  app.use(
    poppy.agentAccess(site, {
      loginUrl: (returnTo) => `/login?next=${encodeURIComponent(returnTo)}`,
      browserSession: { trust: config.trustedAgents, loginCookies: ['koa.sess', 'koa.sess.sig'] },
      routes: { 'GET /bookings': 'poppy:read', 'POST /bookings': 'poppy:write', '/settings/*': false },
    }),
  )
  // #endregion
  app.use(open.routes())
  app.use(gate)
  app.use(members.routes())
  return app
}

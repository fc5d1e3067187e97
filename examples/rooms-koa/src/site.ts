// The site's own middleware and routes. They do not use the kit.
import { bodyParser } from '@koa/bodyparser'
import Router from '@koa/router'
import type Koa from 'koa'
import session from 'koa-session'
import * as rooms from 'rooms-shared'

type Context = Koa.ParameterizedContext & { session: rooms.UserSession & { regenerate(): Promise<void> } }

export function mountSessionAndParsers(app: Koa, store: rooms.SessionStore): void {
  app.keys = [store.secret]
  app.use(session({ key: rooms.SESSION_COOKIE, store, sameSite: 'lax', maxAge: rooms.SESSION_TTL_MS }, app))
  app.use(handleErrors)
  app.use(bodyParser())
}

const getBody = (ctx: Koa.ParameterizedContext): rooms.Fields => Object(ctx.request.body)
/** Call it only after `requireLogin`. */
const getUser = (ctx: Context): string => ctx.session.user as string

function redirectSeeOther(ctx: Koa.ParameterizedContext, path: string): void {
  ctx.status = 303
  ctx.redirect(path)
}

export const checkCsrf: Koa.Middleware = (ctx, next) => {
  if (rooms.isCsrfValid(ctx.method, ctx.session, getBody(ctx))) return next()
  redirectSeeOther(ctx, rooms.getCsrfRedirect(ctx.path, ctx.session, getBody(ctx)))
}

const requireLogin: Koa.Middleware = (ctx, next) => {
  if (ctx.session.user) return next()
  if (rooms.isApiPath(ctx.path)) throw new rooms.RequestError(401, 'Log in first.')
  ctx.redirect(rooms.getLoginUrl(ctx.url))
}

export function mountRoutes(app: Koa, rentals: rooms.Rentals): void {
  const router = new Router<Koa.DefaultState, Context>()

  router.get('/', (ctx) => {
    ctx.body = rooms.renderRoomsPage(ctx, rentals)
  })
  router.get('/checkout', requireLogin, (ctx) => {
    ctx.body = rooms.renderCheckoutPage(ctx, rentals, getUser(ctx))
  })
  router.get('/bookings', requireLogin, (ctx) => {
    ctx.body = rooms.renderBookingsPage(ctx, rentals.listBookings(getUser(ctx)))
  })
  router.post('/bookings', requireLogin, (ctx) => {
    redirectSeeOther(ctx, rooms.submitCheckout(rentals, getUser(ctx), getBody(ctx)))
  })
  router.get('/bookings/:id', requireLogin, (ctx) => {
    ctx.body = rooms.renderBookingPage(ctx, rentals.getBooking(getUser(ctx), ctx.params.id as string))
  })
  router.get('/bookings/:id/cancel', requireLogin, (ctx) => {
    ctx.body = rooms.renderCancelPage(ctx, rentals.getBooking(getUser(ctx), ctx.params.id as string))
  })
  router.post('/bookings/:id/cancel', requireLogin, (ctx) => {
    rentals.cancelBooking(getUser(ctx), ctx.params.id as string)
    redirectSeeOther(ctx, `/bookings/${ctx.params.id}`)
  })

  router.get('/api/rooms', (ctx) => {
    ctx.body = rentals.searchRooms(ctx.query)
  })
  router.get('/api/bookings', requireLogin, (ctx) => {
    ctx.body = rentals.listBookings(getUser(ctx))
  })
  router.post('/api/bookings', requireLogin, (ctx) => {
    ctx.body = rentals.createBooking(getUser(ctx), getBody(ctx))
    ctx.status = 201
  })

  router.get('/login', (ctx) => {
    ctx.body = rooms.renderLoginPage(ctx)
  })
  router.post('/login', async (ctx) => {
    const body = getBody(ctx)
    const user = rooms.authenticateUser(body)
    if (!user) {
      ctx.session.hasLoginFailed = true
      return redirectSeeOther(ctx, rooms.getLoginUrl(body.next))
    }
    // Unlike express-session, regenerate() changes the id and keeps the data.
    await ctx.session.regenerate()
    Object.assign(ctx.session, { user, csrfToken: undefined })
    redirectSeeOther(ctx, rooms.toLocalPath(body.next))
  })
  router.post('/logout', (ctx) => {
    Object.assign(ctx, { session: null })
    redirectSeeOther(ctx, '/')
  })

  app.use((ctx, next) => {
    ctx.set(rooms.RESPONSE_HEADERS)
    return next()
  })
  app.use(router.routes())
  app.use(() => Promise.reject(rooms.createNotFoundError()))
}

const handleErrors: Koa.Middleware = (ctx, next) =>
  next().catch((error) => {
    const { status, body } = rooms.createErrorResponse(ctx as Context, error)
    ctx.status = status
    ctx.set(rooms.RESPONSE_HEADERS)
    ctx.body = body
  })

// The site's own middleware and routes. They do not use the kit.
import { callbackify } from 'node:util'
import express, { type ErrorRequestHandler, type Express, type Request, type RequestHandler, Router } from 'express'
import session from 'express-session'
import * as rooms from 'rooms-shared'

declare module 'express-session' {
  interface SessionData extends rooms.UserSession {}
}

export function mountSessionAndParsers(app: Express, sessions: rooms.SessionStore): void {
  // express-session expects callbacks.
  const store = Object.assign(Reflect.construct(session.Store, []), {
    get: callbackify(sessions.get.bind(sessions)),
    set: callbackify(sessions.set.bind(sessions)),
    destroy: callbackify(sessions.destroy.bind(sessions)),
  })
  app.use(
    session({
      name: rooms.SESSION_COOKIE,
      secret: sessions.secret,
      store,
      resave: false,
      saveUninitialized: false,
      cookie: { sameSite: 'lax', maxAge: rooms.SESSION_TTL_MS },
    }),
  )
  app.use(express.json(), express.urlencoded())
}

const getBody = (req: Request): rooms.Fields => req.body ?? {}
/** Call it only after `requireLogin`. */
const getUser = (req: Request): string => req.session.user as string

export const checkCsrf: RequestHandler = (req, res, next) => {
  if (rooms.isCsrfValid(req.method, req.session, getBody(req))) next()
  else res.redirect(303, rooms.getCsrfRedirect(req.path, req.session, getBody(req)))
}

const requireLogin: RequestHandler = (req, res, next) => {
  if (req.session.user) next()
  else if (rooms.isApiPath(req.originalUrl)) next(new rooms.RequestError(401, 'Log in first.'))
  else res.redirect(rooms.getLoginUrl(req.originalUrl))
}

export function mountRoutes(app: Express, rentals: rooms.Rentals): void {
  const router = Router()
  const getBooking = (req: Request) => rentals.getBooking(getUser(req), req.params.id as string)

  router.get('/', (req, res) => res.send(rooms.renderRoomsPage(req, rentals)))
  router.get('/checkout', requireLogin, (req, res) => res.send(rooms.renderCheckoutPage(req, rentals, getUser(req))))
  router.get('/bookings', requireLogin, (req, res) => {
    res.send(rooms.renderBookingsPage(req, rentals.listBookings(getUser(req))))
  })
  router.post('/bookings', requireLogin, (req, res) => {
    res.redirect(303, rooms.submitCheckout(rentals, getUser(req), getBody(req)))
  })
  router.get('/bookings/:id', requireLogin, (req, res) => res.send(rooms.renderBookingPage(req, getBooking(req))))
  router.get('/bookings/:id/cancel', requireLogin, (req, res) => res.send(rooms.renderCancelPage(req, getBooking(req))))
  router.post('/bookings/:id/cancel', requireLogin, (req, res) => {
    rentals.cancelBooking(getUser(req), req.params.id as string)
    res.redirect(303, `/bookings/${req.params.id}`)
  })

  router.get('/api/rooms', (req, res) => res.json(rentals.searchRooms(req.query)))
  router.get('/api/bookings', requireLogin, (req, res) => res.json(rentals.listBookings(getUser(req))))
  router.post('/api/bookings', requireLogin, (req, res) => {
    res.status(201).json(rentals.createBooking(getUser(req), getBody(req)))
  })

  router.get('/login', (req, res) => res.send(rooms.renderLoginPage(req)))
  router.post('/login', (req, res, next) => {
    const body = getBody(req)
    const user = rooms.authenticateUser(body)
    if (!user) {
      req.session.hasLoginFailed = true
      return res.redirect(303, rooms.getLoginUrl(body.next))
    }
    req.session.regenerate((error) => {
      if (error) return next(error)
      req.session.user = user
      res.redirect(303, rooms.toLocalPath(body.next))
    })
  })
  router.post('/logout', (req, res, next) => {
    req.session.destroy((error) => (error ? next(error) : res.clearCookie(rooms.SESSION_COOKIE).redirect(303, '/')))
  })

  app.use((_req, res, next) => {
    res.set(rooms.RESPONSE_HEADERS)
    next()
  })
  app.use(router)
  app.use((_req, _res, next) => next(rooms.createNotFoundError()))
  app.use(handleError)
}

const handleError: ErrorRequestHandler = (error, req, res, next) => {
  if (res.headersSent || !req.session) return next(error)
  const { status, body } = rooms.createErrorResponse(req, error)
  res.status(status).set(rooms.RESPONSE_HEADERS).send(body)
}

// Passport with express-session, a CSRF library, Helmet and a per-address rate limiter. Its login drops the return
// path.
import { csrfSync } from 'csrf-sync'
import express from 'express'
import { rateLimit } from 'express-rate-limit'
import session from 'express-session'
import helmet from 'helmet'
import { Passport } from 'passport'
import { Strategy } from 'passport-local'

// #region poppy
import * as poppy from 'poppy-kit/express'
// #endregion

export function createApp(config) {
  const users = new Map([[7, { id: 7, name: 'ada', password: 'demo', bookings: ['Loft'] }]])
  const passport = new Passport()
  passport.use(
    new Strategy((name, password, done) =>
      done(null, [...users.values()].find((user) => user.name === name && user.password === password) ?? false),
    ),
  )
  passport.serializeUser((user, done) => done(null, user.id))
  passport.deserializeUser((id, done) => done(null, users.get(id)))
  const ensureLoggedIn = (req, res, next) => (req.isAuthenticated() ? next() : res.redirect('/login'))
  const csrf = csrfSync({ getTokenFromRequest: (req) => req.body?._csrf })
  const csrfProtection = csrf.csrfSynchronisedProtection
  const limiter = rateLimit({ limit: 1000 })
  const form = (req, action) =>
    `<form action="${action}" method="post"><input name="_csrf" value="${csrf.generateToken(req)}"></form>`

  const app = express()
  app.use(helmet())
  app.use(express.urlencoded())
  app.use(session({ secret: 'demo', resave: true, saveUninitialized: true, rolling: true }))
  app.use(passport.session())
  app.use((req, res, next) => {
    res.locals.user = req.user
    next()
  })
  // #region poppy
  const site = poppy.createSite({
    name: 'Rooms',
    origin: config.origin,
    store: poppy.memoryStore(),
    ...poppy.passportLogin({ numericIds: true, findUser: (id) => users.get(id) }),
  })
  const routes = {
    'GET /': { scope: 'poppy:read', optional: true },
    'GET /account/bookings': 'poppy:read',
    'POST /account/bookings': 'poppy:write',
    '/account/password': false,
  }
  const browserSession = { trust: config.trustedAgents, loginCookies: ['connect.sid'] }
  app.use(poppy.agentAccess(site, { loginUrl: '/login', browserSession, routes }))
  app.use(poppy.unlessVetted(site, limiter)) // was: app.use(limiter)
  app.use(poppy.csrfExempt(site, csrfProtection)) // was: app.use(csrfProtection)
  app.post('/logout', (req, _res, next) => site.signOutBrowser(req).then(() => next(), next))
  // #endregion

  app.get('/', (req, res) => res.send(`Hello, ${res.locals.user?.name ?? 'stranger'}${form(req, '/logout')}`))
  app.get('/login', (req, res) => res.send(form(req, '/login')))
  app.post('/login', passport.authenticate('local', { successRedirect: '/', failureRedirect: '/login' }))
  app.post('/logout', (req, res) => req.logout(() => res.redirect('/')))
  app.use('/account', ensureLoggedIn)
  app.get('/account/bookings', (req, res) => res.send(`${req.user.bookings}${form(req, '/account/bookings')}`))
  app.post('/account/bookings', (req, res) => {
    req.user.bookings.push(req.body.room)
    res.sendStatus(201)
  })
  app.post('/account/password', (req, res) => {
    req.user.password = req.body.password ?? req.user.password
    req.login(req.user, () => res.sendStatus(200))
  })
  app.use((error, _req, res, _next) => res.sendStatus(error.status ?? 500))
  return app
}

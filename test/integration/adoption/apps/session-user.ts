// Express 4 with the user in req.session.user, and a check on each route. Users have a name and no id.
import session from 'express-session'
import express from 'express4'

// #region poppy
import * as poppy from 'poppy-kit/express'
// #endregion

export function createApp(config) {
  const users = new Map([['ada', { name: 'ada', password: 'demo' }]])
  const bookings = { ada: ['Loft'] }

  function restrict(req, res, next) {
    if (req.session.user) return next()
    req.session.error = 'Please log in.'
    res.redirect('/login')
  }

  const app = express()
  app.use(express.urlencoded({ extended: false }))
  app.use(session({ secret: 'demo', resave: false, saveUninitialized: false }))
  // #region poppy
  const site = poppy.createSite({
    name: 'Rooms',
    origin: config.origin,
    store: poppy.memoryStore(),
    ...poppy.sessionLogin({ userKey: 'user', findUser: (name) => users.get(name), idOf: (user) => user.name }),
  })
  app.use(
    poppy.agentAccess(site, {
      loginUrl: '/login',
      browserSession: { trust: config.trustedAgents, loginCookies: ['connect.sid'] },
      routes: { 'GET /bookings': 'poppy:read', 'POST /bookings': 'poppy:write', '/remember-me': false },
    }),
  )
  // #endregion

  app.get('/', (req, res) => res.send(`Hello, ${req.session.user?.name ?? 'stranger'}`))
  app.get('/login', (req, res) => res.send(`${req.session.error ?? ''}<form action="/login" method="post"></form>`))
  app.post('/login', (req, res) => {
    const user = users.get(req.body.username)
    if (!user || user.password !== req.body.password) return res.redirect('/login')
    req.session.regenerate(() => {
      req.session.user = user
      res.redirect('/')
    })
  })
  app.get('/bookings', restrict, (req, res) => {
    req.session.lastSeen = Date.now()
    req.session.save(() => res.send(String(bookings[req.session.user.name])))
  })
  app.post('/bookings', restrict, (req, res) => {
    bookings[req.session.user.name].push(req.body.room)
    res.sendStatus(201)
  })
  app.get('/remember-me', restrict, (req, res) => res.cookie('remember', req.session.user.name).send('Remembered'))
  return app
}

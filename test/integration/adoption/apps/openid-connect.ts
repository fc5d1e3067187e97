// express-openid-connect in front of an OpenID server. Its rolling cookie holds that server's tokens.
import express from 'express'
import openid from 'express-openid-connect'

// #region poppy
import * as poppy from 'poppy-kit/express'
// #endregion

export function createApp(config) {
  const { auth, requiresAuth } = openid
  const profiles = new Map([['ada', { name: 'ada' }]])
  const bookings = { ada: ['Loft'] }

  const app = express()
  app.use(express.urlencoded())
  app.use(
    auth({
      authRequired: false,
      issuerBaseURL: config.issuer,
      baseURL: config.origin,
      clientID: 'website',
      clientSecret: config.clientSecret,
      secret: 'a demo secret of thirty-two bytes',
      authorizationParams: { response_type: 'code' },
    }),
  )
  // #region poppy
  const site = poppy.createSite({
    name: 'Rooms',
    origin: config.origin,
    store: poppy.memoryStore(),
    ...poppy.openidConnectLogin({ findUser: (sub) => profiles.get(sub) }),
  })
  app.use(
    poppy.agentAccess(site, {
      loginUrl: '/login',
      browserSession: { trust: config.trustedAgents, loginCookies: ['appSession'] },
      routes: { 'GET /bookings': 'poppy:read', 'POST /bookings': 'poppy:write', '/token': false },
    }),
  )
  // #endregion

  app.get('/', (req, res) => res.send(`Hello, ${req.oidc.isAuthenticated() ? req.oidc.user.sub : 'stranger'}`))
  app.get('/bookings', requiresAuth(), (req, res) => res.send(String(bookings[req.oidc.user.sub])))
  app.post('/bookings', requiresAuth(), (req, res) => {
    bookings[req.oidc.user.sub].push(req.body.room)
    res.sendStatus(201)
  })
  app.get('/token', requiresAuth(), (req, res) => res.send(req.oidc.idToken))
  return app
}

import express, { type Express, type RequestHandler } from 'express'
import type { Store } from 'poppy-kit'
import {
  browserSession,
  createSite,
  discovery,
  rateLimit,
  requireScope,
  signIn,
  tokenEndpoint,
  verifier,
} from 'poppy-kit/express'

declare module 'express-serve-static-core' {
  interface Request {
    user?: { id: string }
  }
}

const ensureLoggedIn: RequestHandler = (req, res, next) => (req.user ? next() : res.redirect('/login'))

export function createApp(origin: string, store: Store): Express {
  const site = createSite({
    name: 'Rooms',
    origin,
    scopes: { 'poppy:read': 'See your bookings', 'poppy:write': 'Book and cancel rooms' },
    store,
    currentAccount: (req) => req.user?.id,
    actAs(req, account) {
      req.user = account ? { id: account } : undefined
    },
  })
  const app = express()
  app.use((req, _res, next) => {
    if (req.headers.cookie?.includes('login=ada')) req.user = { id: 'ada' }
    next()
  })

  app.use(discovery(site))
  app.use(tokenEndpoint(site))
  app.use(verifier(site))
  app.use(rateLimit(site, { limit: 600, windowSeconds: 60 }))
  app.use(signIn(site, { loginUrl: (returnTo) => `/login?next=${encodeURIComponent(returnTo)}` }))
  app.use(browserSession(site, { trust: ['https://agent.example/agent.json'], loginCookies: ['login'] }))

  app.get('/rooms', (req, res) => void res.json({ agent: req.poppy?.agent.name }))
  app.get('/bookings', requireScope(site, 'poppy:read', { otherwise: ensureLoggedIn }), (req, res) => {
    res.json({ user: req.user?.id })
  })
  return app
}

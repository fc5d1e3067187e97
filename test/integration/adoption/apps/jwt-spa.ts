// The API of a single-page app, which keeps a JWT in JavaScript. GET /api/user returns a new one.
import express from 'express'
import { jwtVerify, SignJWT } from 'jose'

// #region poppy
import * as poppy from 'poppy-kit/express'
// #endregion

export function createApp(config) {
  const users = new Map([['u1', { id: 'u1', name: 'ada', password: 'demo', bookings: ['Loft'] }]])
  const secret = Buffer.from('a demo secret of thirty-two bytes')
  const signToken = (sub, life) =>
    new SignJWT({ sub }).setProtectedHeader({ alg: 'HS256' }).setExpirationTime(life).sign(secret)
  const readToken = (req) =>
    jwtVerify(req.get('authorization')?.split(' ')[1], secret).then(
      ({ payload }) => payload.sub,
      () => undefined,
    )
  const authenticate = (required) => async (req, res, next) => {
    req.user = users.get(await readToken(req))
    if (req.user || !(required || req.get('authorization'))) next()
    else res.status(401).json({ error: 'bad token' })
  }
  const describe = async ({ id, name }) => ({ name, token: await signToken(id, '60d') })

  const app = express()
  app.use(express.json())
  // #region poppy
  const site = poppy.createSite({
    name: 'Rooms',
    origin: config.origin,
    store: poppy.memoryStore(),
    ...poppy.jwtLogin({
      findUser: (id) => users.get(id),
      verify: async (token) => (await jwtVerify(token, secret)).payload.sub,
      sign: (user, expiresIn) => signToken(user.id, `${expiresIn}s`),
    }),
  })
  app.use(
    poppy.agentAccess(site, {
      signIn: { consentUrl: '/#/connect' },
      routes: { 'GET /api/bookings': 'poppy:read', 'POST /api/bookings': 'poppy:write', '/api/user': false },
    }),
  )
  // #endregion

  app.get('/', (_req, res) => res.send('<div id="app"></div>'))
  app.get('/api/greeting', authenticate(false), (req, res) => res.json(`Hello, ${req.user?.name ?? 'stranger'}`))
  app.post('/api/login', async (req, res) => {
    const { username, password } = req.body
    const user = [...users.values()].find((each) => each.name === username && each.password === password)
    if (user) res.json(await describe(user))
    else res.status(401).json({ error: 'wrong password' })
  })
  app.get('/api/user', authenticate(true), async (req, res) => res.json(await describe(req.user)))
  app.get('/api/bookings', authenticate(true), (req, res) => res.json(String(req.user.bookings)))
  app.post('/api/bookings', authenticate(true), (req, res) => {
    req.user.bookings.push(req.body.room)
    res.sendStatus(201)
  })
  return app
}

import { createHash } from 'node:crypto'
import expressSession from 'express-session'
import koaSession from 'koa-session'
import { describe, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { useSite } from '../../support/suite.ts'

describe.each(hosts.filter(({ family }) => family === 'express'))('a detached express-session on $name', (host) => {
  const store = new expressSession.MemoryStore()
  const suite = useSite(host, ({ app, site, kit }) => {
    const cookie = { maxAge: 60_000, sameSite: 'lax' }
    app.use(expressSession({ secret: 'demo', store, cookie, resave: true, saveUninitialized: true, rolling: true }))
    app.use(kit.verifier(site))
    app.native.get('/', (req, res) => {
      const digest = createHash('sha256').update(req.sessionID).digest('hex')
      const { maxAge, expires, sameSite } = req.session.resetMaxAge().cookie
      res.type('json').flushHeaders()
      const isSameId = req.sessionID === req.session.id
      res.end(JSON.stringify({ digest, isSameId, maxAge: maxAge.toFixed(), year: expires.getFullYear(), sameSite }))
    })
  })

  test('has a string id and the cookie attributes of the site, and is neither saved nor sent', async () => {
    const { body, cookies } = await suite.v1().call('/')
    expect(body).toMatchObject({ digest: expect.stringMatching(/^\w{64}$/), isSameId: true, sameSite: 'lax' })
    expect(Number(body.maxAge)).toBeGreaterThan(0)
    expect(cookies).toEqual([])
    expect(Object.keys(store.sessions)).toEqual([])
  })
})

describe.each(hosts.filter(({ family }) => family === 'koa'))('a detached koa-session on $name', (host) => {
  const suite = useSite(host, ({ app, site, kit }) => {
    app.use(koaSession({ maxAge: 60_000, signed: false, rolling: true }, app.native), kit.verifier(site))
    app.route('GET', '/', ({ session, sessionOptions }) => {
      const initial = session.maxAge
      session.maxAge = 5
      return { initial, changed: session.maxAge, real: sessionOptions.maxAge, keys: Object.keys(session) }
    })
  })

  test("has the site's maxAge, and a change to it affects neither the real options nor the contents", async () => {
    const { body, cookies } = await suite.v1().call('/')
    expect(body).toEqual({ initial: 60_000, changed: 5, real: 60_000, keys: [] })
    expect(cookies).toEqual([])
  })
})

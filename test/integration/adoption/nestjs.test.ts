import 'reflect-metadata'
import { Controller, Get, Module, Req, UnauthorizedException, UseGuards } from '@nestjs/common'
import { NestFactory } from '@nestjs/core'
import { jwtVerify, SignJWT } from 'jose'
import { agentAccess, createSite, guardedRoutes, jwtLogin, memoryStore, requireScope } from 'poppy-kit/express'
import { asAgent } from 'poppy-kit/testing'
import { expect, onTestFinished, test } from 'vitest'
import { listen } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'

const SECRET = Buffer.from('a demo secret of thirty-two bytes')
const verify = async (token) => (await jwtVerify(token, SECRET)).payload.sub
const sign = ({ id }, expiresIn) =>
  new SignJWT({ sub: id }).setProtectedHeader({ alg: 'HS256' }).setExpirationTime(`${expiresIn}s`).sign(SECRET)

class JwtGuard {
  async canActivate(context) {
    const req = context.switchToHttp().getRequest()
    req.accountId = await verify(req.headers.authorization?.slice(7)).catch(() => {
      throw new UnauthorizedException()
    })
    return true
  }
}

class AccountController {
  getAccount(req) {
    return { account: req.accountId }
  }
}
class AppModule {}

// Decorators are applied as functions, because Node does not compile their syntax.
const { prototype } = AccountController
Get(['bookings', 'invoices'])(prototype, 'getAccount', Object.getOwnPropertyDescriptor(prototype, 'getAccount'))
Req()(prototype, 'getAccount', 0)
UseGuards(JwtGuard)(AccountController)
Controller()(AccountController)
Module({ controllers: [AccountController] })(AppModule)

test("under NestJS with a global prefix, an agent passes the site's guard on a listed route only", async () => {
  const { server, url, close } = await listen()
  const site = createSite({
    name: 'Rooms',
    origin: url,
    store: memoryStore(),
    ...jwtLogin({ findUser: (id) => ({ id }), verify, sign }),
  })
  const nest = await NestFactory.create(AppModule, { logger: false, abortOnError: false })
  onTestFinished(() => Promise.all([nest.close(), site.close(), close()]))
  nest.setGlobalPrefix('api')
  nest.use(agentAccess(site, { loginUrl: '/login', routes: { 'GET /api/bookings': 'poppy:read' } }))
  await nest.init()
  server.on('request', nest.getHttpAdapter().getInstance())

  async function callAsAgent(path, scopes) {
    const agent = await asAgent(site, { account: 'ada', scopes })
    return send(url + path, { headers: agent.headers('GET', path) })
  }
  expect((await send(`${url}/.well-known/poppy.json`)).status).toBe(200)
  expect((await callAsAgent('/api/bookings', ['poppy:read'])).body).toEqual({ account: 'ada' })
  expect((await callAsAgent('/api/bookings', ['poppy:write'])).status).toBe(403)
  expect((await callAsAgent('/api/invoices', ['poppy:read'])).status).toBe(401)
  const headers = { authorization: `Bearer ${await sign({ id: 'bob' }, 60)}` }
  expect((await send(`${url}/api/invoices`, { headers })).body).toEqual({ account: 'bob' })
})

test('guardedRoutes reports that it cannot see a guard of a MiddlewareConsumer', async () => {
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example' })
  class GuardedModule {
    configure(consumer) {
      consumer.apply(requireScope(site, 'poppy:read')).forRoutes('bookings')
    }
  }
  Module({ controllers: [AccountController] })(GuardedModule)
  const nest = await NestFactory.create(GuardedModule, { logger: false, abortOnError: false })
  onTestFinished(() => Promise.all([nest.close(), site.close()]))
  await nest.init()
  expect(guardedRoutes(nest.getHttpAdapter().getInstance())).toEqual([
    { method: 'ALL', path: '/*', access: 'unlisted', scopes: [] },
  ])
})

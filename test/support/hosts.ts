import { once } from 'node:events'
import { createServer } from 'node:http'
import { bodyParser } from '@koa/bodyparser'
import Router from '@koa/router'
import express5 from 'express'
import express4 from 'express4'
import Koa3 from 'koa'
import mount from 'koa-mount'
import Koa2 from 'koa2'
import * as expressKit from 'poppy-kit/express'
import * as koaKit from 'poppy-kit/koa'

/**
 * One way to write an application for all four hosts. A route's handler gets `req` or `ctx`, and returns what to send
 * as JSON. Errors that reach the host are kept in `errors` and responded to with 500.
 */
function expressApp(express) {
  const native = express()
  const errors = []
  return {
    native,
    errors,
    use: (...middleware) => native.use(...middleware),
    useUnder: (path, middleware) => native.use(path, middleware),
    route(method, path, ...stack) {
      const handler = stack.pop()
      native[method.toLowerCase()](path, ...stack, (req, res, next) => {
        Promise.resolve(handler(req, res))
          .then((body) => res.json(body ?? null))
          .catch(next)
      })
    },
    listener() {
      native.use((error, _req, res, _next) => {
        errors.push(error)
        res.status(error.status ?? 500).json({ hostError: error.code ?? error.message })
      })
      return native
    },
  }
}

function koaApp(Koa) {
  const native = new Koa()
  const errors = []
  native.silent = true
  native.use((ctx, next) =>
    next().catch((error) => {
      errors.push(error)
      ctx.status = error.status ?? 500
      ctx.body = { hostError: error.code ?? error.message }
    }),
  )
  return {
    native,
    errors,
    use: (...middleware) => middleware.map((each) => native.use(each)),
    useUnder: (path, middleware) => native.use(mount(path, middleware)),
    route(method, path, ...stack) {
      const handler = stack.pop()
      const router = new Router()
      router[method.toLowerCase()](path, ...stack, async (ctx) => {
        ctx.body = JSON.stringify((await handler(ctx, ctx.res)) ?? null)
        ctx.type = 'json'
      })
      native.use(router.routes())
    },
    listener: () => native.callback(),
  }
}

const onExpress = (name, express) => ({
  name,
  family: 'express',
  framework: express,
  kit: expressKit,
  createApp: () => expressApp(express),
  getCaller: (req) => req.poppy,
  getBody: (req) => req.body,
  bodyParsers: () => [express.json(), express.urlencoded({ extended: true })],
  /** Middleware from a function of `req`. If it returns a status, that is the response. */
  middleware: (run) => async (req, res, next) => {
    const status = await run(req, res)
    if (typeof status === 'number') res.status(status).json({ from: 'site' })
    else next()
  },
})

const onKoa = (name, Koa) => ({
  name,
  family: 'koa',
  framework: Koa,
  kit: koaKit,
  createApp: () => koaApp(Koa),
  getCaller: (ctx) => ctx.state.poppy,
  getBody: (ctx) => ctx.request.body,
  bodyParsers: () => [bodyParser()],
  middleware: (run) => async (ctx, next) => {
    const status = await run(ctx, ctx.res)
    if (typeof status !== 'number') return next()
    ctx.status = status
    ctx.body = { from: 'site' }
  },
})

/** For `describe.each(hosts)('on $name', (host) => …)`. */
export const hosts = [
  onExpress('Express 4', express4),
  onExpress('Express 5', express5),
  onKoa('Koa 2', Koa2),
  onKoa('Koa 3', Koa3),
]

/** A server on a free loopback port. */
export async function listen(listener?, hostname = '127.0.0.1') {
  // On a busy machine, a server that closes idle connections can do so just as a client reuses one.
  const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return {
    server,
    url: `http://${hostname}:${server.address().port}`,
    async close() {
      server.closeAllConnections()
      await new Promise((resolve) => server.close(resolve))
    },
  }
}

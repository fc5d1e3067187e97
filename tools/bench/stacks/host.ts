import Router from '@koa/router'
import express from 'express'
import Koa from 'koa'

const BOOKINGS = { bookings: [{ id: 'b1', room: 'loft', date: '2027-03-06' }] }

/** Simulates the site's own login check, which non-agent requests pass with or without the kit. */
export const requireOwnLogin = (host) => (host === 'koa' ? (_ctx, next) => next() : (_req, _res, next) => next())

/**
 * The same small site for every subject, on either framework: `middleware` for every request, `reading` on
 * GET /bookings, and `booking` on POST /bookings.
 */
export function createApplication(host, middleware, { reading = [], booking = [], apiRoute = '/api/rooms/:id' } = {}) {
  const routes = [
    ['get', '/bookings', ...reading],
    ['get', '/rooms'],
    ['get', apiRoute],
    ['post', '/bookings', ...booking],
    // In place of an MCP server, whose own work would be most of what is measured.
    ['post', '/mcp'],
  ]
  const app = host === 'koa' ? new Koa() : express()
  for (const each of middleware) app.use(each)
  if (host !== 'koa') {
    for (const [method, ...route] of routes) app[method](...route, (_req, res) => res.json(BOOKINGS))
    return app
  }
  const router = new Router()
  for (const [method, ...route] of routes) {
    router[method](...route, (ctx) => {
      ctx.body = BOOKINGS
    })
  }
  return app.use(router.routes()).callback()
}

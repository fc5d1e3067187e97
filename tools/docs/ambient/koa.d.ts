import type Router from '@koa/router'
import type Koa from 'koa'
import type { Site } from 'poppy-kit/koa'

declare global {
  const app: Koa
  const router: InstanceType<typeof Router>
  const site: Site
  const ensureLoggedIn: Koa.Middleware
  const csrfProtection: Koa.Middleware
  const searchRooms: Koa.Middleware
  const listBookings: Koa.Middleware
  const createBooking: Koa.Middleware
}

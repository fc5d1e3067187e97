import type { Express as Application, RequestHandler, Router } from 'express'
import type { Site } from 'poppy-kit/express'

declare global {
  namespace Express {
    interface User {
      id: string
    }
    interface Request {
      user?: User | undefined
    }
  }

  const app: Application
  const router: Router
  const site: Site
  const ensureLoggedIn: RequestHandler
  const csrfProtection: RequestHandler
  const searchRooms: RequestHandler
  const listBookings: RequestHandler
  const createBooking: RequestHandler
}

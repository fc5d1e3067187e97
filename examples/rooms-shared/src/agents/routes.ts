// Everything that an agent can reach as its user. On any other route it is anonymous.
import type { Routes } from 'poppy-kit'
import { type Rentals, staySchema } from '../site/index.ts'
import { createBookingApproval } from './booking.ts'

/** The JSON API. `agentAccess` also publishes this table as an OpenAPI document. */
export function createApiRoutes(rentals: Rentals): Routes {
  return {
    'GET /api/rooms': {
      session: true,
      description: 'The rooms that are free on a night. The query parameters are date (YYYY-MM-DD) and guests.',
    },
    'GET /api/bookings': { scope: 'poppy:read', description: "The user's bookings" },
    'POST /api/bookings': {
      scope: 'poppy:write',
      description: 'Book a room for one night',
      body: staySchema,
      approval: createBookingApproval(rentals),
    },
  }
}

/** The pages, for an agent that drives a browser. They are not published as an API. */
export function createPageRoutes(rentals: Rentals): Routes {
  return {
    'GET /': { scope: 'poppy:read', optional: true },
    'GET /checkout': 'poppy:read',
    'GET /bookings': 'poppy:read',
    'GET /bookings/:id': { scope: 'poppy:read', params: { id: 'uuid' } },
    '/bookings/:id/cancel': false,
    'POST /bookings': {
      scope: 'poppy:write',
      approval: {
        ...createBookingApproval(rentals),
        // The form always redirects, and only a booking's page implies success. Without a redirect, the default applies.
        outcome({ headers: { location } }) {
          if (location === undefined) return undefined
          return String(location).startsWith('/bookings/') ? 'succeeded' : 'failed'
        },
      },
    },
  }
}

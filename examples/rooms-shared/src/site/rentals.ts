import { randomUUID } from 'node:crypto'
import type { DatabaseSync, SQLTagStore } from 'node:sqlite'
import { z } from 'zod'
import { createNotFoundError, RequestError } from './errors.ts'
import type { Fields } from './login.ts'

export interface Room {
  id: string
  name: string
  description: string
  capacity: number
  euros: number
}

/** One night in one room, at a price. */
export type Stay = { room: string; name: string; date: string; euros: number }
export type Booking = Stay & { id: string; user: string; status: 'confirmed' | 'cancelled' }

export const ROOMS: readonly Room[] = [
  { id: 'nook', name: 'Nook', description: 'A desk, a reading lamp and silence.', capacity: 1, euros: 55 },
  { id: 'loft', name: 'Loft', description: 'Under the roof, with the morning sun.', capacity: 2, euros: 90 },
  { id: 'orchard', name: 'Orchard', description: 'Its doors open on the pear trees.', capacity: 4, euros: 140 },
]
export const MAX_GUESTS = 9

const dateSchema = z.iso.date()
const guestsSchema = z.coerce.number().int().min(1).max(MAX_GUESTS)

/** The body of a booking request, for the API's description. */
export const staySchema: z.ZodType<{ room: string; date: string }> = z.object({
  room: z.enum(ROOMS.map(({ id }) => id)),
  date: dateSchema,
})

/** Rooms and bookings. A method throws a `RequestError` for input that it rejects. */
export class Rentals {
  readonly #sql: SQLTagStore

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore()
  }

  /** `date` defaults to tomorrow, and `guests` to 1. */
  searchRooms(query: Fields): Room[] {
    const date = parseDate(query.date || getFutureDate(1))
    const guestCount = guestsSchema.safeParse(query.guests || 1).data
    if (!guestCount) throw new RequestError(422, `Choose from 1 to ${MAX_GUESTS} guests.`)
    return ROOMS.filter(({ id, capacity }) => capacity >= guestCount && !this.#findAnyBooking(id, date))
  }

  /** Returns the stay that `user` could book now. */
  quoteStay(user: string, input: Fields): Stay {
    const room = ROOMS.find(({ id }) => id === input.room)
    if (!room) throw new RequestError(422, `Choose one of our rooms: ${ROOMS.map(({ id }) => id).join(', ')}.`)
    const date = parseDate(input.date)
    const booking = this.#findAnyBooking(room.id, date)
    if (booking?.user === user) throw new RequestError(409, `You have already booked the ${room.name} for ${date}.`)
    if (booking) throw new RequestError(409, `The ${room.name} is taken on ${date}.`)
    return { room: room.id, name: room.name, date, euros: room.euros }
  }

  /** Idempotent: a repeated request, as from a double click, returns the user's existing booking. */
  createBooking(user: string, input: Fields): Booking {
    const existing = this.findBooking(user, input)
    if (existing) return existing
    const { room, name, date, euros } = this.quoteStay(user, input)
    // The unique index decides between processes. After a conflict, the second attempt finds the other booking.
    const booking = this.#sql.get`
      INSERT INTO bookings VALUES (${randomUUID()}, ${user}, ${room}, ${name}, ${date}, ${euros}, 'confirmed')
      ON CONFLICT DO NOTHING RETURNING *` as Booking | undefined
    return booking ?? this.createBooking(user, input)
  }

  /** Idempotent. The row is kept, so that the booking's page shows that it was cancelled. */
  cancelBooking(user: string, id: string): void {
    if (isCancellable(this.getBooking(user, id)))
      this.#sql.run`UPDATE bookings SET status = 'cancelled' WHERE id = ${id}`
  }

  getBooking(user: string, id: string): Booking {
    const booking = this.#sql.get`SELECT * FROM bookings WHERE id = ${id} AND user = ${user}`
    if (!booking) throw createNotFoundError()
    return booking as Booking
  }

  /** Returns the user's confirmed booking of `room` on `date`. */
  findBooking(user: string, { room, date }: Fields): Booking | undefined {
    return this.listBookings(user).find((booking) => booking.room === room && booking.date === date)
  }

  /** Returns the user's confirmed bookings, by date. */
  listBookings(user: string): Booking[] {
    return this.#sql.all`
      SELECT * FROM bookings WHERE user = ${user} AND status = 'confirmed' ORDER BY date, room` as Booking[]
  }

  #findAnyBooking(room: string, date: string): Booking | undefined {
    return this.#sql.get`
      SELECT * FROM bookings WHERE room = ${room} AND date = ${date} AND status = 'confirmed'` as Booking | undefined
  }
}

export function isCancellable({ status, date }: Booking): boolean {
  return status === 'confirmed' && date >= getFutureDate(0)
}

/** Returns the date `dayCount` days from now, as YYYY-MM-DD. The site's time zone is UTC. */
export function getFutureDate(dayCount: number): string {
  return new Date(Date.now() + dayCount * 86_400_000).toISOString().slice(0, 10)
}

export function getCheckoutUrl({ room, date }: Fields): string {
  const toText = (value: unknown): string => (typeof value === 'string' ? value.slice(0, 32) : '')
  return `/checkout?${new URLSearchParams({ room: toText(room), date: toText(date) })}`
}

/** Books for the checkout form, and returns the next page: the booking, or the checkout, which shows the error. */
export function submitCheckout(rentals: Rentals, user: string, body: Fields): string {
  try {
    return `/bookings/${rentals.createBooking(user, body).id}`
  } catch (error) {
    if (error instanceof RequestError) return getCheckoutUrl(body)
    throw error
  }
}

function parseDate(value: unknown): string {
  const date = dateSchema.safeParse(value).data
  if (!date) throw new RequestError(422, `That is not a date. Choose a night such as ${getFutureDate(1)}.`)
  if (date < getFutureDate(0)) throw new RequestError(422, `${date} is in the past. Choose a later night.`)
  return date
}

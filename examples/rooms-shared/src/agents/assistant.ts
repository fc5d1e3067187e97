import type { Respond } from 'poppy-kit'
import { getFutureDate, type Rentals, RequestError, ROOMS } from '../site/index.ts'
import type { BookRoom } from './booking.ts'
import { CANCEL_INSTRUCTIONS } from './settings.ts'

/** A rule-based substitute for a language model. `say` also accepts a model's text stream. */
export function createAssistant(rentals: Rentals, bookRoom: BookRoom): Respond {
  return async ({ message, say, requireScope, propose, handoff }) => {
    const text = message.text.toLowerCase()
    const date = /\d{4}-\d\d-\d\d/.exec(text)?.[0] ?? getFutureDate(1)
    const room = ROOMS.find(({ id }) => text.includes(id))

    if (/\b(person|human|staff)\b/.test(text)) {
      await say('I will find someone for you.')
      await handoff()
    } else if (/\bcancel\b/.test(text)) {
      await say(CANCEL_INSTRUCTIONS)
    } else if (/\bbookings?\b/.test(text)) {
      const stays = rentals.listBookings(await requireScope('poppy:read')).map(({ name, date }) => `${name} on ${date}`)
      await say(`Your bookings: ${stays.join(', ') || 'none'}.`)
    } else if (room && /\bbook\b/.test(text)) {
      await propose(bookRoom, { room: room.id, date })
    } else {
      await say(describeFreeRooms(rentals, date))
    }
  }
}

function describeFreeRooms(rentals: Rentals, date: string): string {
  try {
    const descriptions = rentals.searchRooms({ date }).map(({ name, euros }) => `${name} (€${euros})`)
    return `Free on ${date}: ${descriptions.join(', ') || 'nothing'}.`
  } catch (error) {
    if (error instanceof RequestError) return error.message
    throw error
  }
}

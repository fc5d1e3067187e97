import {
  type ApprovedOperation,
  type Caller,
  defineOperation,
  type Operation,
  OperationError,
  type OperationResult,
  type Proposal,
  type RouteApproval,
  type Site,
} from 'poppy-kit'
import { type Booking, type Rentals, RequestError, type Stay } from '../site/index.ts'

export type BookRoom = Operation<unknown, Stay, Booking>

/** For the API and the website. The approved request continues to the site's own handler, once. */
export function createBookingApproval(rentals: Rentals): RouteApproval {
  return {
    propose: ({ body }, caller) => proposeBooking(rentals, body, caller),
    reconcile: (operation, caller) => reconcileBooking(rentals, operation, caller),
  }
}

/** For MCP and conversations, which have no route handler to continue to. */
export function defineBooking(site: Site, rentals: Rentals): BookRoom {
  return defineOperation(site, {
    name: 'book-room',
    scope: 'poppy:write',
    propose: (input, caller) => proposeBooking(rentals, input, caller),
    perform: ({ terms }, { account }) =>
      toResult(rethrowAsOperationError(() => rentals.createBooking(account as string, terms))),
    reconcile: (operation, caller) => reconcileBooking(rentals, operation, caller),
  })
}

function proposeBooking(rentals: Rentals, input: unknown, { account }: Caller): Proposal<Stay> {
  const stay = rethrowAsOperationError(() => rentals.quoteStay(account as string, Object(input)))
  return { summary: `Book ${describeStay(stay)}.`, terms: stay, userApprovalRequired: true }
}

/**
 * Resolves an unknown outcome, as after a crash. A room and a night identify a booking. An action without such a key,
 * such as a payment, must store the operation's id: `req.poppy.operation.id`, or `ctx.state.poppy.operation.id`.
 */
function reconcileBooking(
  rentals: Rentals,
  { terms }: ApprovedOperation,
  { account }: Caller,
): OperationResult<Booking> {
  const booking = rentals.findBooking(account as string, terms as Stay)
  if (!booking) throw new OperationError('The room is not booked.')
  return toResult(booking)
}

const describeStay = ({ name, date, euros }: Stay) => `the ${name} for the night of ${date}, at €${euros}`
const toResult = (booking: Booking) => ({ summary: `Booked ${describeStay(booking)}.`, data: booking })

/** The user reads an `OperationError`. Any other error means that the outcome is unknown. */
function rethrowAsOperationError<Result>(action: () => Result): Result {
  try {
    return action()
  } catch (error) {
    throw error instanceof RequestError ? new OperationError(error.message) : error
  }
}

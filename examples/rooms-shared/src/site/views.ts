import { isApiPath, RequestError, toRequestError } from './errors.ts'
import { type Html, html, type PageRequest, renderAlert, renderPage, renderPostForm } from './layout.ts'
import { GUEST, PASSWORD, STAFF, toLocalPath } from './login.ts'
import { type Booking, getFutureDate, isCancellable, MAX_GUESTS, type Rentals, ROOMS, type Stay } from './rentals.ts'

const dateFormat = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeZone: 'UTC' })

export function renderRoomsPage(request: PageRequest, rentals: Rentals): string {
  const date = String(request.query.date || getFutureDate(1))
  const guests = String(request.query.guests || 1)
  return renderPage(
    request,
    'A room for the night',
    html`<form id="search" class="row" action="/">
        <label>Night <input type="date" name="date" value="${date}" min="${getFutureDate(0)}" required></label>
        <label>Guests <input type="number" name="guests" value="${guests}" min="1" max="${MAX_GUESTS}"></label>
        <button>Search</button>
      </form>
      ${renderSearchResults(rentals, date, guests)}`,
  )
}

function renderSearchResults(rentals: Rentals, date: string, guests: string): Html {
  try {
    // Each button submits the search form, so it books the night in the field even if no search followed a change.
    const cards = rentals.searchRooms({ date, guests }).map(
      ({ id, name, description, capacity, euros }) => html`<li class="card room ${id}">
        <h2>${name} <span>€${euros}</span></h2>
        <p>${description} Sleeps ${capacity}.</p>
        <button form="search" formaction="/checkout" name="room" value="${id}">Book the ${name}</button>
      </li>`,
    )
    if (cards.length === 0) return html`<p>No room is free for that many guests on ${renderDate(date)}.</p>`
    return html`<p>Free on ${renderDate(date)}:</p><ul class="grid">${cards}</ul>`
  } catch (error) {
    if (error instanceof RequestError) return renderAlert(error.message)
    throw error
  }
}

/** Throws a `RequestError` if the room cannot be booked. */
export function renderCheckoutPage(request: PageRequest, rentals: Rentals, user: string): string {
  const booking = rentals.findBooking(user, request.query)
  if (booking) return renderBookingPage(request, booking)
  const stay = rentals.quoteStay(user, request.query)
  const fields = html`<input type="hidden" name="room" value="${stay.room}">
    <input type="hidden" name="date" value="${stay.date}">
    <button>Confirm booking</button>
    <a href="/?date=${stay.date}">Choose another room or night</a>`
  const content = html`<p>You pay on arrival, and can cancel until then.</p>
    ${renderPostForm(request.session, '/bookings', fields)}`
  return renderPage(request, 'Check your booking', renderStay(stay, content))
}

export function renderBookingPage(request: PageRequest, booking: Booking): string {
  const links = html`<p class="row">
    <a href="/bookings">All your bookings</a>
    ${isCancellable(booking) && html`<a href="/bookings/${booking.id}/cancel">Cancel this booking</a>`}
  </p>`
  return renderPage(request, `Your booking is ${booking.status}`, renderStay(booking, links))
}

export function renderCancelPage(request: PageRequest, booking: Booking): string {
  if (!isCancellable(booking)) return renderBookingPage(request, booking)
  const fields = html`<a href="/bookings/${booking.id}">No, keep it</a><button>Yes, cancel it</button>`
  const content = html`<p>Cancelling is free. Someone else can then book the room.</p>
    ${renderPostForm(request.session, `/bookings/${booking.id}/cancel`, fields)}`
  return renderPage(request, 'Cancel this booking?', renderStay(booking, content))
}

export function renderBookingsPage(request: PageRequest, bookings: Booking[]): string {
  const cards = bookings.map(
    (booking) => html`<li>${renderStay(booking, html`<a href="/bookings/${booking.id}">View booking</a>`)}</li>`,
  )
  const emptyMessage = html`<p>You have no bookings. <a href="/">Find a room</a>.</p>`
  return renderPage(request, 'Your bookings', cards.length > 0 ? html`<ul class="grid">${cards}</ul>` : emptyMessage)
}

export function renderLoginPage(request: PageRequest): string {
  const { session, query } = request
  const next = toLocalPath(query.next)
  const alert = session.hasLoginFailed && renderAlert('Wrong user or password.')
  delete session.hasLoginFailed
  const fields = html`<input type="hidden" name="next" value="${next}">
    <label>User <input name="user" autocomplete="username" autocapitalize="none" required></label>
    <label>Password <input name="password" type="password" autocomplete="current-password" required></label>
    <button>Log in</button>
    <p>The demo accounts are <b>${GUEST}</b> and <b>${STAFF}</b>, with the password <b>${PASSWORD}</b>.</p>`
  return renderPage(
    request,
    'Log in',
    html`${session.user && html`<p>You are logged in. <a href="${next}">Continue as ${session.user}</a>, or log in as someone else.</p>`}
      ${alert}
      <div class="card narrow">${renderPostForm(session, '/login', fields)}</div>`,
  )
}

/** Returns JSON for the API, and otherwise a page. */
export function createErrorResponse(request: PageRequest, error: unknown): { status: number; body: object | string } {
  const { status, message } = toRequestError(error)
  if (isApiPath(request.originalUrl)) return { status, body: { error: message } }
  const title = status === 404 ? 'Page not found' : 'That did not work'
  return { status, body: renderPage(request, title, html`<p>${message}</p><p><a href="/">Back to the rooms</a></p>`) }
}

function renderStay({ room, name, date, euros }: Stay, content: Html): Html {
  return html`<div class="card narrow room ${room}">
    <h2>${name} <span>€${euros}</span></h2>
    <p>The night of ${renderDate(date)}. Sleeps ${ROOMS.find(({ id }) => id === room)?.capacity}.</p>
    ${content}
  </div>`
}

function renderDate(date: string): Html {
  return html`<time datetime="${date}">${dateFormat.format(new Date(date))}</time>`
}

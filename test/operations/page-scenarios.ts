// Opens every operations page in Chromium.
import { OperationError } from 'poppy-kit/express'
import { advanceClock } from '../support/site.ts'
import { getOperationRef, postToEndpoint, proposeOperation, toApprovalHeaders } from './requests.ts'
import { blockPerform } from './rooms.ts'

/** Navigates `tab` to each page in order, and yields its name while it is displayed. */
export async function* visitOperationPages(tab, rooms) {
  let response
  tab.on('response', (received) => {
    if (received.request().isNavigationRequest()) response = received
  })
  const submitForm = (selector = 'button') => Promise.all([tab.waitForEvent('load'), tab.press(selector, 'Enter')])
  async function joinTab(user) {
    const [name, value] = (await user.join()).cookie.split('=')
    await tab.context().clearCookies()
    await tab.context().addCookies([{ name, value, domain: '127.0.0.1', path: '/', secure: true }])
    return user
  }
  async function submitBooking(room) {
    await tab.goto(`${rooms.url}/thanks`)
    await tab.setContent(
      `<form method="post" action="/bookings"><button name="room" value="${room.name}">Book</button></form>`,
    )
    await submitForm()
  }
  const userV1 = await joinTab(await rooms.userV1())
  async function approveBooking() {
    const ref = getOperationRef({ headers: new Headers(response.headers()) })
    await postToEndpoint(userV1, ref, toApprovalHeaders((await postToEndpoint(userV1, ref)).body.operation))
  }
  async function startApprovedBooking(room = rooms.room()) {
    await submitBooking(room)
    await approveBooking()
    return room
  }
  const createFailingRoom = (message = 'The card was declined.') =>
    rooms.room({ perform: () => Promise.reject(new OperationError(message)) })

  await submitBooking(rooms.room())
  yield 'v1-awaiting'
  await submitForm()
  yield 'v1-not-approved'
  const repricedRoom = await startApprovedBooking()
  repricedRoom.price = '120.00'
  await submitForm()
  yield 'v1-changed'
  const releaseV1 = blockPerform(await startApprovedBooking())
  await submitForm()
  yield 'v1-in-progress'
  releaseV1()
  await startApprovedBooking(rooms.room({ perform: () => ({}) }))
  await submitForm()
  yield 'v1-done'
  await startApprovedBooking(createFailingRoom())
  await submitForm()
  yield 'v1-failed'
  await startApprovedBooking()
  advanceClock(1801)
  await submitForm()
  yield 'v1-expired'

  const userV01 = await joinTab(await rooms.userV01())
  async function openOperation(room = rooms.room()) {
    await tab.goto((await proposeOperation(userV01, room)).url)
    return room
  }
  const room = await openOperation()
  yield 'v01-proposed'
  room.price = '120.00'
  await submitForm('[value=confirm]')
  yield 'v01-changed'
  await submitForm('[value=confirm]')
  yield 'v01-done'
  await openOperation(rooms.room({ perform: () => ({}) }))
  await submitForm('[value=confirm]')
  yield 'v01-done-default-summary'
  const releaseV01 = blockPerform(await openOperation())
  await submitForm('[value=confirm]')
  yield 'v01-in-progress'
  releaseV01()
  await openOperation(createFailingRoom())
  await submitForm('[value=confirm]')
  yield 'v01-failed'
  await openOperation(createFailingRoom('The site rejected the request (HTTP 409).'))
  await submitForm('[value=confirm]')
  yield 'v01-rejected'
  await openOperation()
  await submitForm('[value=cancel]')
  yield 'v01-cancelled'
  await openOperation()
  advanceClock(1801)
  await submitForm('[value=confirm]')
  yield 'v01-expired'
}

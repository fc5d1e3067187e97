import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileStore } from 'poppy-kit/file-store'
import { describe, expect, onTestFinished, test } from 'vitest'
import { expectNoConfigWarnings } from '../../support/warnings.ts'
import {
  bookRoom,
  catchError,
  examples,
  GUEST,
  getBookedRooms,
  getFutureDate,
  PASSWORD,
  ScriptedBrowser,
  STAFF,
  startExample,
  startSignedInSession,
  VERSIONS,
} from './support.ts'

expectNoConfigWarnings()

const date = getFutureDate(3)
const checkoutPath = `/checkout?room=nook&date=${date}`
const listBookings = (url, cookie) => fetch(`${url}/api/bookings`, { headers: { cookie } })

describe.each(examples)('the $name example', ({ start }) => {
  test('advertises every channel, and publishes its API but not its pages', async () => {
    const { url } = await startExample(start)
    const { auth, apis, web, agent } = await (await fetch(`${url}/.well-known/poppy.json`)).json()
    expect([auth.direct, web.browser_session_endpoint, agent].map(Boolean)).toEqual([true, true, true])
    expect(apis.map(({ type }) => type)).toEqual(['openapi', 'mcp'])
    expect(Object.keys((await (await fetch(apis[0].url)).json()).paths)).toEqual(['/api/rooms', '/api/bookings'])
  })

  test.each([
    ['/api/rooms', 200, 'Nook'],
    ['/api/bookings', 401, '{"error":"Log in first."}'],
    ['/bookings', 302, '/login'],
    ['/api/rooms?date=2001-01-01', 422, '{"error":"2001-01-01 is in the past'],
    ['/api/rooms?date=2099-02-30', 422, 'not a date'],
    [`/api/rooms?date=${date}&date=${date}`, 422, 'not a date'],
    ['/api/rooms?guests=-1', 422, 'guests'],
    ['/api/unknown', 404, '{"error":'],
    ['/unknown', 404, '<h1>Page not found</h1>'],
    ['/?date="><b>', 200, 'value="&quot;&gt;&lt;b&gt;"'],
  ])('responds to an anonymous GET %s with %i', async (path, status, text) => {
    const response = await fetch((await startExample(start)).url + path, { redirect: 'manual' })
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(text)])
  })

  test('rejects malformed JSON without a stack trace, and an API write without a CSRF token', async () => {
    const { url } = await startExample(start)
    const { cookieHeader } = await bookRoom(url, 'nook', date)
    const headers = { 'content-type': 'application/json', cookie: cookieHeader }
    const postJson = (body) => fetch(`${url}/api/bookings`, { method: 'POST', headers, body })
    const response = await postJson('{')
    expect([response.status, await response.json()]).toEqual([400, { error: 'We could not read that request.' }])
    expect((await postJson(JSON.stringify({ room: 'loft', date }))).status).toBe(403)
  })

  test('rejects a wrong password, and never redirects to another origin', async () => {
    const { url } = await startExample(start)
    const guest = new ScriptedBrowser(url, GUEST)
    await guest.openPage('/LOGIN')
    await guest.clickButton('Log in', { user: GUEST, password: `${PASSWORD}!` })
    expect(guest.markup).toContain('Wrong user or password.')
    expect((await listBookings(url, guest.cookieHeader)).status).toBe(401)

    const anonymousCookie = guest.cookieHeader
    await guest.clickButton('Log in', { user: GUEST, password: PASSWORD, next: '//127.0.0.1/' })
    expect([guest.url.href, guest.markup]).toEqual([`${url}/`, expect.stringContaining(`Log out ${GUEST}`)])
    expect((await listBookings(url, anonymousCookie)).status).toBe(401)
  })

  test.each([
    [{ _csrf: 'forged' }, 'out of date'],
    [{ date: 'soon' }, 'not a date'],
    [{ date: '2001-01-01' }, 'in the past'],
    [{ room: 'cellar' }, 'Choose one of our rooms'],
    [{ room: 'loft' }, 'The Loft is taken'],
  ])('books nothing for a form with %o', async (fields, message) => {
    const { url } = await startExample(start)
    await bookRoom(url, 'loft', date, STAFF)
    const guest = new ScriptedBrowser(url, GUEST)
    await guest.openPage(checkoutPath)
    await guest.clickButton('Confirm booking', fields)
    expect([guest.url.pathname, guest.markup]).toEqual(['/checkout', expect.stringContaining(message)])
    expect(await (await listBookings(url, guest.cookieHeader)).json()).toEqual([])
  })

  test('makes one booking for concurrent submissions of one form', async () => {
    const { url } = await startExample(start)
    const guest = new ScriptedBrowser(url, GUEST)
    await guest.openPage(checkoutPath)
    const body = new URLSearchParams({ room: 'nook', date, _csrf: /"_csrf" value="(.*?)"/.exec(guest.markup)[1] })
    const init = { method: 'POST', body, headers: { cookie: guest.cookieHeader }, redirect: 'manual' }
    const responses = await Promise.all([1, 2].map(() => fetch(`${url}/bookings`, init)))
    const [{ id }, ...others] = await (await listBookings(url, guest.cookieHeader)).json()
    expect(others).toEqual([])
    expect(responses.map(({ headers }) => headers.get('location'))).toEqual([`/bookings/${id}`, `/bookings/${id}`])
  })

  test("does not show or cancel another user's booking", async () => {
    const { url } = await startExample(start)
    const [guest, other] = [await bookRoom(url, 'nook', date), await bookRoom(url, 'loft', date, STAFF)]
    const headers = { cookie: other.cookieHeader }
    const body = new URLSearchParams({ _csrf: /"_csrf" value="(.*?)"/.exec(other.markup)[1] })
    expect((await fetch(guest.url, { headers })).status).toBe(404)
    expect((await fetch(`${guest.url}/cancel`, { method: 'POST', headers, body })).status).toBe(404)
    expect(await (await listBookings(url, guest.cookieHeader)).json()).toHaveLength(1)
  })

  test('rejects a copy of the cookie after logout', async () => {
    const { url } = await startExample(start)
    const guest = await bookRoom(url, 'nook', date)
    const { cookieHeader } = guest
    expect((await listBookings(url, cookieHeader)).status).toBe(200)
    await guest.clickButton(`Log out ${GUEST}`)
    expect((await listBookings(url, cookieHeader)).status).toBe(401)
  })

  describe.each(VERSIONS)('in %s', (version) => {
    test("keeps bookings, logins and an agent's sign-in across a restart", async () => {
      const directory = mkdtempSync(join(tmpdir(), 'rooms-'))
      onTestFinished(() => rmSync(directory, { recursive: true }))
      const createOptions = () => ({
        store: fileStore(join(directory, 'poppy')),
        databasePath: join(directory, 'rooms.sqlite'),
      })
      const { url, close } = await startExample(start, createOptions())
      const guest = await bookRoom(url, 'nook', date)
      const session = await startSignedInSession(url, version)
      const { operation } = await catchError(session.fetch('/api/bookings', { json: { room: 'loft', date } }))
      await operation.approve({ by: 'user' })
      await close()

      await startExample(start, { ...createOptions(), port: Number(new URL(url).port) })
      // The first requests may reuse connections that the old server closed.
      await expect.poll(() => getBookedRooms(session), { timeout: 30_000 }).toEqual(['loft', 'nook'])
      await expect.poll(async () => (await listBookings(url, guest.cookieHeader)).status).toBe(200)
      await session.refresh()
      expect(session.signedIn).toBe(true)
    })

    test('books by MCP only after approval, and explains why a room cannot be booked', async () => {
      const { url } = await startExample(start)
      await bookRoom(url, 'loft', date, STAFF)
      const session = await startSignedInSession(url, version)
      const { operation } = await catchError(session.mcp().callTool('book_room', { room: 'nook', date }))
      expect(await getBookedRooms(session)).toEqual([])
      expect(await operation.approve({ by: 'user' })).toMatchObject({ state: 'succeeded', data: { room: 'nook' } })
      expect((await session.mcp().callTool('list_bookings')).text).toContain(date)

      for (const [room, summary] of [
        ['nook', `You have already booked the Nook for ${date}.`],
        ['loft', `The Loft is taken on ${date}.`],
      ]) {
        const response = await session.fetch('/api/bookings', { json: { room, date } })
        expect([response.status, (await response.json()).summary]).toEqual([422, summary])
      }
    })

    test("requires approval and a CSRF token from an agent's browser, and signs it out at logout", async () => {
      const session = await startSignedInSession((await startExample(start)).url, version)
      const browser = await session.browse()
      const [, _csrf] = /name="_csrf" value="(.*?)"/.exec(await (await browser.fetch(checkoutPath)).text())
      const postForm = (path, fields) => browser.fetch(path, { method: 'POST', body: new URLSearchParams(fields) })
      expect(await (await postForm('/logout', {})).text()).toContain('nothing was changed')

      const submission = postForm('/bookings', { _csrf, room: 'loft', date })
      if (version === '0.1') {
        expect(await (await submission).text()).toContain(`Book the Loft for the night of ${date}`)
        expect(await getBookedRooms(session)).toEqual([])
      } else {
        const { operation } = await catchError(submission)
        expect(await getBookedRooms(session)).toEqual([])
        await operation.approve({ by: 'user' })
        expect(await getBookedRooms(session)).toEqual(['loft'])
      }

      expect(await (await postForm('/logout', { _csrf })).text()).toContain('>Log in</a>')
    })

    test('records a redirect to the booking as a success', async () => {
      const { url, site } = await startExample(start)
      const session = await startSignedInSession(url, version)
      const { promise, resolve } = Promise.withResolvers()
      site.on('operation.ended', resolve)
      const { operation } = await catchError(session.fetch('/bookings', { json: { room: 'loft', date } }))
      await operation.approve({ by: 'user' })
      expect([(await promise).state, await getBookedRooms(session)]).toEqual(['succeeded', ['loft']])
    })

    test('lets an agent read a booking, but not cancel it', async () => {
      const { url } = await startExample(start)
      const { pathname } = (await bookRoom(url, 'nook', date)).url
      const session = await startSignedInSession(url, version)
      expect(await (await (await session.browse()).fetch(pathname)).text()).toContain('Your booking is confirmed')
      expect((await session.fetch(`${pathname}/cancel`, { json: {} })).status).toBe(403)
      expect(await getBookedRooms(session)).toEqual(['nook'])
    })

    test('does not let a read-only agent book, by any channel or path variant', async () => {
      const session = await startSignedInSession((await startExample(start)).url, version, {
        choice: { scope: 'poppy:read' },
      })
      const json = { room: 'loft', date }
      const responses = ['/bookings', '/Bookings/', '/api/bookings', '/API/bookings/'].map((path) =>
        session.fetch(path, { json }).catch((error) => error),
      )
      expect((await Promise.all(responses)).map(({ status }) => status)).toEqual([403, 400, 403, 400])
      expect(await catchError(session.mcp().callTool('book_room', json))).toMatchObject({ code: 'insufficient_scope' })
      const chat = await session.startConversation('Book the Loft')
      expect((await chat.reply()).map(({ type }) => type)).toContain('authorization')
      await chat.send('What are my bookings?')
      expect((await chat.reply()).findLast(({ message }) => message).message.text).toBe('Your bookings: none.')
    })
  })
})

import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send } from '../support/site.ts'
import { confirmOperation, fetchOperation, joinBrowser, parseHiddenFields, proposeOperation } from './requests.ts'
import { useRoomsSite } from './rooms.ts'

describe.each(hosts)("an operation's page on $name", (host) => {
  const rooms = useRoomsSite(host)

  async function openOperationPage(overrides?) {
    const [user, room] = [await rooms.userV01(), rooms.room(overrides)]
    const [operation, browse] = [await proposeOperation(user, room), await joinBrowser(user)]
    const page = await browse(operation.url)
    const fields = Object.fromEntries(parseHiddenFields(page))
    const clickButton = (action, changes?, headers?) =>
      browse(operation.url, { form: { ...fields, action, ...changes }, headers: { origin: rooms.url, ...headers } })
    return { user, room, operation, browse, page, fields, clickButton }
  }

  test('OP01-20 OP01-29 shows the operation, and confirms the same record as the endpoint', async () => {
    const { user, room, operation, browse, page, clickButton } = await openOperationPage()
    expect(page.text).toContain(operation.summary)
    expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'")
    expect(room.performed).toEqual([])
    const submitResponse = await clickButton('confirm')
    expect([submitResponse.status, rooms.url + submitResponse.headers.get('location')]).toEqual([303, operation.url])
    await clickButton('confirm')
    expect((await confirmOperation(user, operation)).body.state).toBe('succeeded')
    expect((await browse(operation.url)).text).toContain('The Loft is booked.')
    expect(room.performed).toMatchObject([{ caller: { account: user.account, channel: 'web' } }])
  })

  test("OP01-14 OP01-20 the site's form redirects a joined browser to the page of the open operation", async () => {
    const { room, operation, browse } = await openOperationPage()
    const { status, headers } = await browse(`${rooms.url}/bookings`, { form: { room: room.name, _csrf: 'x' } })
    expect([status, rooms.url + headers.get('location')]).toEqual([303, operation.url])
    expect([room.performed, rooms.handled]).toEqual([[], []])
  })

  test('shows the summary once if perform returns none', async () => {
    const { operation, browse, clickButton } = await openOperationPage({ perform: () => ({}) })
    await clickButton('confirm')
    const { text } = await browse(operation.url)
    expect(text.match(/<p>[^<]*Book the Loft[^<]*/g)).toEqual([`<p>${operation.summary}`])
    expect(text).toMatch(/<h1>Done.*href="\/">Go to Rooms/s)
  })

  test("replaces the summary of a handler's rejection with plain language", async () => {
    const error = new host.kit.OperationError('The site rejected the request (HTTP 409).')
    const { operation, browse, clickButton } = await openOperationPage({ perform: () => Promise.reject(error) })
    await clickButton('confirm')
    const { text } = await browse(operation.url)
    expect([text.includes('HTTP 409'), text]).toEqual([false, expect.stringContaining('did not accept this request')])
  })

  test('OP01-20 OP01-32 cancels', async () => {
    const { user, room, operation, clickButton } = await openOperationPage()
    await clickButton('cancel')
    await clickButton('confirm')
    expect([(await fetchOperation(user, operation)).body.state, room.performed]).toEqual(['cancelled', []])
  })

  test('OP01-11 OP01-23 shows changed terms instead of confirming them', async () => {
    const { room, operation, browse, clickButton } = await openOperationPage()
    room.price = '120.00'
    expect([(await clickButton('confirm')).status, room.performed]).toEqual([303, []])
    const page = await browse(operation.url)
    expect(page.text).toMatch(/The terms have changed.*EUR 120\.00/s)
    await clickButton('confirm', Object.fromEntries(parseHiddenFields(page)))
    expect(room.performed).toMatchObject([{ terms: { total: { amount: '120.00' } } }])
  })

  test('OP01-25 a form that was left open past the expiry confirms nothing', async () => {
    const { room, operation, browse, clickButton } = await openOperationPage()
    advanceClock(1801)
    await clickButton('confirm')
    expect((await browse(operation.url)).text).toMatch(/<h1>Expired.*Nothing was done/s)
    expect(room.performed).toEqual([])
  })

  test('rejects a form from another origin, browser or operation, or with no token', async () => {
    const { user, room, operation, browse, clickButton } = await openOperationPage()
    const getCsrfField = (page) => ({ csrf: Object.fromEntries(parseHiddenFields(page)).csrf })
    const otherOperation = getCsrfField(await browse((await proposeOperation(user, rooms.room())).url))
    const otherBrowser = getCsrfField(await (await joinBrowser(user))(operation.url))
    for (const action of ['confirm', 'cancel']) {
      for (const changes of [{ csrf: undefined }, otherOperation, otherBrowser]) {
        expect((await clickButton(action, changes)).status).toBe(403)
      }
      for (const origin of ['https://other.example', 'null']) {
        expect((await clickButton(action, {}, { origin })).status).toBe(403)
      }
    }
    for (const changes of [{ action: 'book' }, { revision: 'one' }, { approved_by: undefined }]) {
      expect((await clickButton('confirm', changes)).status).toBe(400)
    }
    expect([(await fetchOperation(user, operation)).body.state, room.performed]).toEqual(['proposed', []])
  })

  test("OP01-12 OP01-20 is shown to no other browser, not even the account's own", async () => {
    const { user, operation } = await openOperationPage()
    const responses = [
      await send(operation.url, { headers: { cookie: `login=${user.account}` } }),
      await (await joinBrowser(await rooms.userV01({ account: user.account })))(operation.url),
      await (await joinBrowser(await rooms.userV1({ ...user })))(operation.url),
    ]
    for (const { status, text } of responses) expect([status, text.includes(operation.summary)]).toEqual([404, false])
  })

  test('shows a summary as text, in its paragraphs', async () => {
    const { page } = await openOperationPage({ proposal: { summary: '<img src=x> for "Ada"\r\n\r\nNo refund.' } })
    expect(page.text).toMatch(/img src=x.*<\/p><p>No refund/s)
    expect(page.text).not.toContain('<img src=x')
  })
})

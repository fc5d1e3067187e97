import { describe, expect, test, vi } from 'vitest'
import {
  approveOperation,
  createToolCaller,
  proposeOperation,
  requestBooking,
  sendMessage,
} from '../operations/requests.ts'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { bookRoom, performHooks, useConsoleSite } from './support.ts'

const MARKUP = '<img src=x onerror=alert(1)>'
const toActionPage = (id, action) => `agent-action?${new URLSearchParams({ id, action })}`

describe.each(hosts)('adminConsole on $name', (host) => {
  const fixture = useConsoleSite(host)
  const { getPage, openForm } = fixture
  const getText = async (page) => (await getPage(page)).text

  test.each([
    ['an anonymous user', { login: '' }],
    ['a customer', { login: 'ada' }],
    ['a Session JWT', { headers: { 'poppy-session': 'x' } }],
    ['an access token', { headers: { authorization: `Bearer poppy10_at_${'x'.repeat(43)}` } }],
    ["an agent's browser", { headers: { cookie: 'login=sam; __Host-poppy_session=x' } }],
    ['another origin', { headers: { origin: 'https://other.example' } }],
  ])('rejects %s', async (_, init) => {
    for (const page of ['', 'agents', 'no-such-page']) expect((await getPage(page, init)).status).toBe(403)
  })

  test("rejects any Bearer token if the site's own OAuth server issues agents' tokens", async () => {
    const { hooks } = fixture.testSite.site
    const init = { headers: { authorization: 'Bearer abc' } }
    expect((await getPage('', init)).status).toBe(200)
    hooks.externalTokens = {}
    const { status } = await getPage('', init).finally(() => delete hooks.externalTokens)
    expect(status).toBe(403)
  })

  test('does not settle an operation that is still running', async () => {
    const { promise, resolve } = Promise.withResolvers()
    const user = await fixture.signIn()
    const operation = await proposeOperation(user, { name: 'slow' })
    const isRunning = new Promise((onStart) =>
      performHooks.set('slow', () => {
        onStart()
        return promise
      }),
    )
    const approval = approveOperation(user, { name: 'slow' }, operation)
    await isRunning
    const { token } = /name="token" value="(?<token>[^"]+)"/.exec(
      await getText(toActionPage('a.example', 'vet')),
    ).groups
    const form = { token, state: 'failed', summary: 'Not charged.' }
    const { status } = await getPage(`operation?id=${operation.operation_id}`, { form }).finally(resolve)
    expect([status, (await approval).status]).toEqual([400, 200])
  })

  test('cannot be framed or cached', async () => {
    const { status, headers } = await getPage('')
    expect([status, headers.get('cache-control')]).toEqual([200, 'no-store'])
    expect(headers.get('content-security-policy')).toMatch(/default-src 'none'.*frame-ancestors 'none'/)
  })

  test("rejects a form without the staff member's own token, or without a reason", async () => {
    const submit = await openForm(toActionPage('csrf.example', 'block'))
    expect((await submit({ reason: 'x', token: 'wrong' })).status).toBe(403)
    expect((await submit({ reason: 'x' }, { login: 'kim' })).status).toBe(403)
    expect((await submit({ reason: ' ' })).status).toBe(400)
    expect((await fixture.testSite.site.agents.list()).block).not.toContain('csrf.example')
  })

  test.each([
    ['agent', 400],
    ['agent?id=%00%20', 400],
    ['agents?cursor=%3F', 400],
    ['agents?q=(%5B.', 200],
    ['agent-action?id=a.example&action=constructor', 400],
    ['account-action?id=ada&action=constructor', 400],
    ['session?id=x', 404],
    ['operation?id=x', 404],
    ['conversation?id=x', 404],
    ['Agents/', 200],
  ])('responds to %s with %i', async (page, status) => {
    expect((await getPage(page)).status).toBe(status)
  })

  test('blocks and unblocks without ending sign-ins, and revokes with ending them', async () => {
    const user = await fixture.signIn()
    const applyAction = async (action) => {
      expect((await (await openForm(toActionPage(user.agent.id, action)))({ reason: `Ticket ${action}` })).status).toBe(
        303,
      )
      return (await user.call('/rooms')).status
    }
    const statuses = []
    for (const action of ['vet', 'block', 'unblock', 'revoke', 'unblock']) statuses.push(await applyAction(action))
    expect(statuses).toEqual([200, 400, 200, 400, 401])
    const text = await getText(`agent?id=${user.agent.id}`)
    expect(text).toMatch(/Sam \(7\) revoked.*Ticket revoke.*has blocked the agent.*Sam \(7\) blocked.*Ticket block/s)
    expect(text).toContain('Stop vetting')
  })

  test('a timeline gives each rejection its reason, and an approval prompt is not one', async () => {
    const user = await fixture.signIn()
    await bookRoom(user, 'loft')
    const callTool = await createToolCaller(user, fixture.testSite.url)
    await callTool('book', { name: 'loft' })
    expect(await getText(`account?id=${user.account}`)).not.toMatch(/Latest problem|class="failure"/)
    await user.call('/invoices')
    await requestBooking(user, { name: 'taken' })
    await callTool('book', { name: 'taken' })
    const text = await getText(`account?id=${user.account}`)
    expect(text).toMatch(
      /Rejected: the tool book.*is taken.*Rejected: POST \/bookings.*is taken.*did not give the agent/s,
    )
    expect(text).toMatch(/approval at the tool book.*Done: Book the Loft for EUR 90.00.*approval at POST.*Signed in/s)
    expect(text).not.toContain(user.tokens.access_token)
  })

  test('finds an account, a Session and an agent', async () => {
    const user = await fixture.signIn('ada', 'Concierge')
    const { sessionId } = (await user.call('/rooms')).body.caller
    const search = async (text) => (await getPage(`sessions?q=${text}`)).headers.get('location')
    expect(await search('%20ada')).toBe('/poppy/admin/account?id=ada')
    expect(await search('ada@example.com')).toBe('/poppy/admin/account?id=ada')
    expect(await search(sessionId)).toBe(`/poppy/admin/session?id=${sessionId}`)
    expect(await search('nobody')).toBe(null)
    expect(await getText('agents?q=CONCIERGE')).toContain('<bdi>Concierge</bdi>')
  })

  test("disconnects an account's agents after its id is typed", async () => {
    const user = await fixture.signIn()
    const submit = await openForm(`account-action?id=${user.account}&action=disconnect`)
    expect([(await submit({ confirmation: 'x' })).status, (await user.call('/rooms')).status]).toEqual([400, 200])
    expect([(await submit({ confirmation: user.account })).status, (await user.call('/rooms')).status]).toEqual([
      303, 401,
    ])
  })

  test("exports and erases an account's data after its id is typed", async () => {
    const user = await fixture.signIn()
    await bookRoom(user, 'Turret')
    const exportData = await openForm(`account-action?id=${user.account}&action=export`)
    const eraseData = await openForm(`account-action?id=${user.account}&action=erase`)
    expect((await eraseData({ confirmation: 'x' })).status).toBe(400)
    const download = await exportData({ confirmation: user.account })
    expect(download.headers.get('content-disposition')).toMatch(/^attachment/)
    expect(download.text).toContain('Turret')
    expect((await eraseData({ confirmation: user.account })).status).toBe(303)
    expect((await user.call('/rooms')).status).toBe(401)
    expect(JSON.parse((await exportData({ confirmation: user.account })).text)).toMatchObject({
      operations: [],
      activity: [],
    })
  })

  test("an agent's text stays text", async () => {
    const user = await fixture.signIn(MARKUP, MARKUP)
    const operationId = await bookRoom(user, MARKUP)
    const id = await fixture.requestPerson(user, MARKUP)
    const pages = ['', 'agents', `agent?id=${user.agent.id}`, 'sessions', `account?id=${MARKUP}`, 'inbox']
    for (const page of [...pages, `conversation?id=${id}`, `operation?id=${operationId}`]) {
      const text = await getText(page)
      expect([page, text.includes('&#60;img'), text.includes('<img')]).toEqual([page, true, false])
    }
  })

  test('lists what agents can reach', async () => {
    expect(await getText('access')).toMatch(
      /With permission.*GET \/invoices.*>invoices<.*Closed to agents.*POST \/password/s,
    )
  })

  test('settles an unknown outcome once', async () => {
    const id = await bookRoom(await fixture.signIn(), 'broken')
    await waitUntil(async () => expect(await getText('operations')).toContain(id))
    const submit = await openForm(`operation?id=${id}`)
    expect((await submit({ state: 'maybe', summary: 'x' })).status).toBe(400)
    for (const _ of [1, 2]) expect((await submit({ state: 'failed', summary: 'Not charged.' })).status).toBe(303)
    expect((await submit({ state: 'succeeded', summary: 'Booked.' })).text).toContain('no longer unknown')
    expect(await fixture.testSite.events('operation.settled')).toMatchObject([{ author: 'Sam (7)', state: 'failed' }])
    expect(await getText('operations')).not.toContain(id)
  })

  test('a reply is sent once, is not lost on close, and no message is closed unread', async () => {
    const user = await fixture.signIn()
    const id = await fixture.requestPerson(user)
    const page = `conversation?id=${id}`
    await (await openForm(page))({ action: 'join' })
    expect((await (await openForm(page, 'kim'))({ action: 'send', text: 'Kim here' })).status).toBe(400)
    const submit = await openForm(page)
    await Promise.all([1, 2].map(() => submit({ action: 'send', text: 'One\r\nTwo' })))
    await sendMessage(user, id, { text: 'Wait!' })
    expect((await submit({ action: 'close', text: 'Bye' })).text).toMatch(
      /Wait!.*new message has arrived.*>Bye<\/textarea>/s,
    )
    await (await openForm(page))({ action: 'close', text: 'Bye' })
    const { closed, messages } = await fixture.desk.get(id)
    const replies = messages.filter(({ person }) => person)
    expect([closed, ...replies.map(({ text }) => text)]).toEqual([true, 'One\nTwo', 'Bye'])
    expect(replies[0].person).toMatchObject({ id: expect.stringMatching(/^.{22}$/), name: 'Sam' })
    expect(await getText('closed-conversations')).toContain(id)
    expect(await getText(page)).toMatch(/Assistant.*Sam \(staff\).*conversation is closed/s)
  })

  test('the overview reports warnings, and a store that is down', async () => {
    const { site } = fixture.testSite
    vi.spyOn(process, 'emitWarning').mockImplementationOnce(() => {})
    site.warn('example', 'Fix this.')
    const spy = vi.spyOn(site.storage.store, 'get').mockRejectedValue(new Error('down'))
    const text = await getText('').finally(() => spy.mockRestore())
    expect(text).toMatch(/store is failing.*Fix this\./s)
  })

  test('requires authorize and activityLog', () => {
    const { site } = fixture.testSite
    expect(() => host.kit.adminConsole(site, { activityLog: { listEvents() {} } })).toThrow(/authorize/)
    expect(() => host.kit.adminConsole(site, { authorize() {} })).toThrow(/activityLog/)
  })
})

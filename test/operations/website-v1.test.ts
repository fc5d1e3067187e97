import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock, send, startSite } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import {
  approveOperation,
  createApproval,
  createToolCaller,
  ENDPOINT,
  getOperationRef,
  joinBrowser,
  parseHiddenFields,
  postToEndpoint,
  proposeOperation,
  startBookingConversation,
  toApprovalHeaders,
} from './requests.ts'
import { blockPerform, useRoomsSite } from './rooms.ts'

const INVALID_REQUEST = { status: 400, body: { error: 'invalid_request' } }

describe.each(hosts)('operations version 3 on the website on $name', (host) => {
  const rooms = useRoomsSite(host, { settings: { waitMs: 20 } })

  async function createFormSubmitter(user, room, path = '/bookings', joinOptions?) {
    const browse = await joinBrowser(user, joinOptions)
    const submit = (options?) => browse(rooms.url + path, { form: { room: room.name }, ...options })
    return Object.assign(submit, { cookie: browse.cookie })
  }

  async function setUpWebsiteOperation(overrides?, path?, agent?) {
    const [user, room] = [await rooms.userV1({ agent }), rooms.room(overrides)]
    const submit = await createFormSubmitter(user, room, path)
    const page = await submit()
    const ref = getOperationRef(page)
    const { operation } = (await postToEndpoint(user, ref)).body
    const getStatus = async () => (await postToEndpoint(user, ref)).body.status
    const recordApproval = (overrides?) => postToEndpoint(user, ref, toApprovalHeaders(operation, overrides))
    return { user, room, submit, page, ref, operation, getStatus, recordApproval }
  }

  test('V1-OP-1 V1-OP-2 V1-EXT-1 V1-EXT-2 V1-EXT-9 lists an endpoint only where the website returns operations', async () => {
    const fetchDiscoveryDocument = async ({ url }) => {
      const { body } = await send(`${url}/.well-known/poppy.json`)
      return body.supported_versions?.['1.0'] ? (await send(body.supported_versions['1.0'])).body : body
    }
    const { extensions, web } = await fetchDiscoveryDocument(rooms)
    expect(extensions.operations).toEqual([{ version: '3', endpoint: rooms.url + ENDPOINT }])
    expect(web.browser_session_endpoint).toBeDefined()
    const mount = ({ app, site, kit }) => app.use(kit.discovery(site), kit.operations(site))
    const apiOnly = await startSite(host, mount, { versions: ['1.0'] })
    onTestFinished(apiOnly.close)
    expect((await fetchDiscoveryDocument(apiOnly)).extensions).toEqual({ operations: [{ version: '3' }] })
    expect((await send(apiOnly.url + ENDPOINT, { json: { ref: 'x' } })).status).toBe(404)
  })

  test('V1-OP-41 V1-OP-42 V1-OP-43 V1-EXT-10 the browser gets a reference and never the operation', async () => {
    const { user, room, submit, page, ref, operation } = await setUpWebsiteOperation()
    expect([page.status, page.headers.get('poppy-operation')]).toEqual([403, `sid="${user.sid}", ref="${ref}"`])
    expect(ref).toMatch(/^[\w.-]{1,2048}$/)
    expect(page.headers.get('cache-control')).toContain('no-store')
    expect(page.text).toMatch(/Waiting for approval.*<button>Continue/s)
    for (const secret of [operation.revision, '90.00']) expect(page.text).not.toContain(secret)
    expect(parseHiddenFields(page)).toEqual([['room', room.name]])
    const jsonResponse = await submit({ headers: { accept: 'application/json' } })
    expect(jsonResponse.body).toEqual({ error: 'approval_required', error_description: expect.any(String) })
    expect([jsonResponse.status, getOperationRef(jsonResponse)]).toEqual([403, expect.any(String)])
    expect([room.performed, rooms.handled]).toEqual([[], []])
  })

  test('V1-OP-3 V1-EXT-10 a browser whose join declared nothing gets no reference', async () => {
    const response = await (await createFormSubmitter(await rooms.userV1({ extensions: '' }), rooms.room()))()
    expect([response.status, getOperationRef(response)]).toEqual([403, undefined])
    expect(response.text).toContain('extension_required')
  })

  test('V1-OP-22 V1-OP-45 V1-OP-46 V1-OP-48 V1-OP-50 the browser consumes the recorded approval', async () => {
    const { user, room, submit, ref, operation, getStatus, recordApproval } = await setUpWebsiteOperation(
      {},
      '/checkout',
    )
    expect(await postToEndpoint(user, ref)).toMatchObject({
      status: 403,
      body: { error: 'approval_required', operation },
    })
    expect([(await recordApproval()).status, (await recordApproval()).status]).toEqual([204, 204])
    expect((await postToEndpoint(user, ref)).body).toEqual({ operation_id: operation.operation_id, status: 'approved' })
    expect(room.performed).toEqual([])
    const done = await submit()
    expect([done.status, done.headers.get('location'), await getStatus()]).toEqual([303, '/thanks', 'performed'])
    expect((await recordApproval()).status).toBe(204)
    const again = await submit()
    expect([again.status, getOperationRef(again) === ref]).toEqual([403, false])
    expect(room.performed).toMatchObject([
      { terms: operation.terms, caller: { account: user.account, channel: 'web' } },
    ])
  })

  test('V1-OP-48 consumes the earliest recorded approval, and one at a time', async () => {
    const { user, room, submit, operation, recordApproval } = await setUpWebsiteOperation()
    const ref = getOperationRef(await submit())
    const later = (await postToEndpoint(user, ref)).body.operation
    await postToEndpoint(user, ref, toApprovalHeaders(later))
    advanceClock(1)
    await recordApproval()
    expect((await submit()).text).toContain('The Loft is booked.')
    expect(room.performed.map(({ id }) => id)).toEqual([later.operation_id])
    await submit()
    expect(room.performed.map(({ id }) => id)).toEqual([later.operation_id, operation.operation_id])
  })

  test('V1-OP-19 V1-OP-48 a recorded approval is for those terms at that route, whatever the form token', async () => {
    const { user, room, submit, getStatus, recordApproval } = await setUpWebsiteOperation()
    await recordApproval()
    const other = rooms.room()
    expect((await submit({ form: { room: other.name } })).status).toBe(403)
    expect((await (await createFormSubmitter(user, room, '/checkout'))()).status).toBe(403)
    room.price = '120.00'
    expect((await postToEndpoint(user, getOperationRef(await submit()))).body.operation.terms.total.amount).toBe(
      '120.00',
    )
    expect([room.performed, other.performed, await getStatus()]).toEqual([[], [], 'approved'])
    room.price = '90.00'
    expect((await submit({ form: { room: room.name, _csrf: 'fresh' } })).status).toBe(200)
  })

  test('V1-OP-45 V1-OP-49 a recorded approval lasts until its revision expires, in any eligible Session', async () => {
    const [unexpired, expired] = [await setUpWebsiteOperation(), await setUpWebsiteOperation()]
    await Promise.all([unexpired.recordApproval(), expired.recordApproval()])
    advanceClock(1790)
    expect((await (await createFormSubmitter(await rooms.userV1(unexpired.user), unexpired.room))()).status).toBe(200)
    advanceClock(11)
    expect([(await expired.submit()).status, expired.room.performed]).toEqual([403, []])
    expect(await expired.recordApproval()).toMatchObject(INVALID_REQUEST)
  })

  test("V1-OP-12 V1-OP-45 V1-OP-49 no other caller reads, approves or uses a user's operation", async () => {
    const { user, room, ref, operation, recordApproval } = await setUpWebsiteOperation()
    const { agent, sub, account } = user
    await recordApproval()
    for (const otherIdentity of [
      { agent: rooms.newAgent(), sub, account },
      { agent, account },
      { agent, sub },
    ]) {
      const otherUser = await rooms.userV1(otherIdentity)
      for (const headers of [{}, toApprovalHeaders(operation)]) {
        expect(await postToEndpoint(otherUser, ref, headers)).toMatchObject(INVALID_REQUEST)
      }
      expect((await (await createFormSubmitter(otherUser, room))()).status).toBe(403)
    }
    const signedOut = await postToEndpoint(user, ref, {}, { token: null })
    expect([signedOut.status, signedOut.challenge]).toEqual([401, expect.stringMatching(/^Bearer scope="write"/)])
    expect(room.performed).toEqual([])
  })

  test('V1-OP-44 V1-EXT-9 the endpoint accepts no cookie and requires no scope, but the browser needs it', async () => {
    const { user, room, submit, ref, operation } = await setUpWebsiteOperation()
    const headers = { cookie: submit.cookie, ...toApprovalHeaders(operation) }
    expect((await send(rooms.url + ENDPOINT, { json: { ref }, headers })).body.error).toBe('invalid_session')
    expect((await submit({ headers })).status).toBe(403)
    const reader = await rooms.userV1({ ...user, scopes: ['poppy:read', 'poppy:browser-sign-in'] })
    expect((await postToEndpoint(reader, ref, toApprovalHeaders(operation))).status).toBe(204)
    expect((await (await createFormSubmitter(reader, room))()).text).toContain('insufficient_scope')
    expect(room.performed).toEqual([])
    expect((await submit()).status).toBe(200)
  })

  test('V1-OP-19 V1-OP-21 V1-OP-45 a wrong reference or revision records nothing', async () => {
    const { user, ref, operation, getStatus, recordApproval } = await setUpWebsiteOperation()
    for (const invalidRef of [undefined, 7, '', `${ref}x`, `op_${'a'.repeat(44)}`]) {
      expect(await postToEndpoint(user, invalidRef, toApprovalHeaders(operation))).toMatchObject(INVALID_REQUEST)
    }
    expect(await recordApproval({ revision: 'other' })).toMatchObject({ status: 403, body: { operation } })
    expect(await recordApproval({ operation_id: 'other' })).toMatchObject(INVALID_REQUEST)
    expect(await getStatus()).toBeUndefined()
  })

  test('V1-OP-24 V1-OP-45 a declined approval is not recorded', async () => {
    const { room, submit, recordApproval } = await setUpWebsiteOperation({ decline: () => ({ reason: 'Call us.' }) })
    expect(await recordApproval()).toMatchObject({
      status: 403,
      body: { error: 'approval_declined', reason: 'Call us.' },
    })
    room.decline = undefined
    expect([(await submit()).status, room.performed]).toEqual([403, []])
  })

  test("V1-OP-47 no channel accepts another channel's approval", async () => {
    const { user, room, submit, operation, recordApproval } = await setUpWebsiteOperation()
    await recordApproval()
    const call = await createToolCaller(user, rooms.url)
    const conversation = await startBookingConversation(user, room)
    expect((await approveOperation(user, room, operation)).body.error).toBe('approval_required')
    expect((await call('book', room, createApproval(operation))).isError).toBe(true)
    await conversation.say({ text: 'Yes.', operations: { approval: createApproval(operation) } })
    const fromTool = (await call('book', room)).structuredContent.operation
    for (const other of [await proposeOperation(user, room), fromTool, conversation.operation]) {
      expect(await postToEndpoint(user, other.operation_id, toApprovalHeaders(other))).toMatchObject(INVALID_REQUEST)
    }
    expect(room.performed).toEqual([])
    expect([(await submit()).status, (await submit()).status]).toEqual([200, 403])
  })

  test('V1-OP-18 V1-OP-28 V1-OP-46 while it runs, the same request neither fails nor starts another', async () => {
    const { room, submit, getStatus, recordApproval } = await setUpWebsiteOperation()
    const release = blockPerform(room)
    await recordApproval()
    const responses = [await submit(), await submit({ form: { room: room.name, _csrf: 'fresh' } })]
    room.taken = true
    for (const response of [...responses, await submit()]) {
      expect([response.status, response.headers.get('retry-after'), getOperationRef(response)]).toEqual([
        503,
        '2',
        undefined,
      ])
    }
    expect(await getStatus()).toBe('performing')
    release()
    await waitUntil(async () => expect(await getStatus()).toBe('performed'))
    expect(room.performed).toHaveLength(1)
  })

  test('a known failure is shown to the browser, and never reported as performed', async () => {
    const perform = () => Promise.reject(new host.kit.OperationError('The card was refused.', { status: 402 }))
    const { user, submit, ref, recordApproval } = await setUpWebsiteOperation({ perform })
    await recordApproval()
    expect(await submit()).toMatchObject({ status: 402, text: expect.stringContaining('The card was refused.') })
    expect(await postToEndpoint(user, ref)).toMatchObject(INVALID_REQUEST)
  })

  test("V1-OP-40 a signed-out browser gets operations, and one with a login of its own the site's flow", async () => {
    const [user, room] = [await rooms.userV1({ account: null }), rooms.room()]
    const submit = await createFormSubmitter(user, room, '/holds')
    const ref = getOperationRef(await submit())
    await postToEndpoint(user, ref, toApprovalHeaders((await postToEndpoint(user, ref)).body.operation))
    const own = await submit({ headers: { cookie: `${submit.cookie}; login=bea` } })
    expect([own.body, getOperationRef(own), rooms.handled.splice(0)]).toEqual([{ handled: 'bea' }, undefined, ['bea']])
    expect(room.performed).toEqual([])
    expect((await submit()).status).toBe(200)
  })

  test.each([
    ['disconnect', ({ site }, user) => site.disconnect(user.account)],
    ['signing out', (_, user) => user.revoke()],
    ['revokeAgent', ({ site }, { agent }) => site.revokeAgent(agent.id).then(() => site.agents.unblock(agent.id))],
  ])('%s invalidates a recorded approval, also for the next sign-in', async (_, revoke) => {
    const { user, room, submit, ref, recordApproval } = await setUpWebsiteOperation({}, undefined, rooms.newAgent())
    await recordApproval()
    await revoke(rooms, user)
    await submit()
    const nextSignIn = await rooms.userV1(user)
    const response = await (await createFormSubmitter(nextSignIn, room))()
    expect([response.status, getOperationRef(response)]).toEqual([403, expect.any(String)])
    expect([(await postToEndpoint(nextSignIn, ref)).body.status, room.performed]).toEqual([undefined, []])
  })

  test('an account that actAs rejects can neither record an approval nor use one', async () => {
    const [first, second] = [await setUpWebsiteOperation(), await setUpWebsiteOperation()]
    await second.recordApproval()
    for (const { user } of [first, second]) rooms.banned.add(user.account)
    expect([(await first.recordApproval()).status, (await second.submit()).status]).toEqual([401, 401])
    expect(second.room.performed).toEqual([])
  })
})

import { once } from 'node:events'
import compression from 'compression'
import compress from 'koa-compress'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { proposeRequest, useHandlerSite } from './handler-site.ts'
import * as requests from './requests.ts'

describe.each(hosts)('an approved handler behind agentAccess on $name', (host) => {
  const isKoa = host.family === 'koa'
  const mountCompression = ({ app }) => app.use((isKoa ? compress : compression)({ threshold: 0 }))
  const fixture = useHandlerSite(host, {
    mountBefore: mountCompression,
    mountAfter(context) {
      const { app, site, kit } = context
      mountCompression(context)
      const rejectAsForged = host.middleware(() => 403)
      app.use(kit.csrfExempt(site, rejectAsForged))
    },
  })
  const readState = async (id) => (await host.kit.readOperation(fixture.suite.testSite.site, id)).state
  const overrideMethod = (method) => (request) => {
    try {
      request.method = method
    } catch (error) {
      return error.status
    }
  }

  describe.each(['0.1', '1.0'])('in %s', (version) => {
    const byVersion = (v01, v1) => (version === '0.1' ? v01 : v1)
    const matchResult = (body) => ({ status: 200, body: byVersion({ result: { data: body } }, body) })

    test('the handler runs once, as the account, past csrfExempt and compression', async () => {
      const user = await fixture.startTest(version)
      const { id, approve } = await proposeRequest(user)
      expect(fixture.calls).toEqual([])
      for (const encoding of ['gzip', 'identity'])
        expect(await approve({ headers: { 'accept-encoding': encoding } })).toMatchObject(
          matchResult({ isBooked: true }),
        )
      expect(fixture.calls).toEqual([{ id, user: user.account, body: { room: 'loft' } }])
    })

    test('a later requireScope keeps poppy.operation, and the summary has the parameters and the query', async () => {
      const user = await fixture.startTest(version)
      const { id, operation, approve } = await proposeRequest(user, { method: 'DELETE' }, '/rooms/loft?refund=no')
      expect(operation.summary).toBe('Book a room\n\n- room: "loft"\n- refund: "no"')
      await approve()
      expect(fixture.calls).toMatchObject([{ id, user: user.account }])
    })

    test.each([
      [202, undefined, 'in_progress'],
      [303, undefined, 'in_progress'],
      [303, 'succeeded', 'succeeded'],
      [200, 'failed', 'failed'],
      [200, 'unknown', 'in_progress'],
    ])('status %i with the outcome %s is %s', async (status, outcome, expectedState) => {
      const responses = []
      const user = await fixture.startTest(version, {
        after: () => status,
        outcome: (response) => responses.push(response) && outcome,
      })
      const { id, approve } = await proposeRequest(user)
      await approve()
      expect(responses).toMatchObject([{ status, body: { from: 'site' } }])
      expect(await readState(id)).toBe(expectedState)
    })

    test('OP01-30 V1-OP-28 reconcile resolves an unknown outcome, and the handler does not run again', async () => {
      const user = await fixture.startTest(version, {
        outcome: () => 'unknown',
        reconcile: ({ terms }) => ({ summary: 'Booked.', data: terms.request.body }),
      })
      const { approve } = await proposeRequest(user)
      await approve()
      advanceClock(31)
      expect(await approve()).toMatchObject(matchResult({ room: 'loft' }))
      expect(fixture.calls).toHaveLength(1)
    })

    test('the result is stored after the client has disconnected', async () => {
      const [controller, gate] = [new AbortController(), Promise.withResolvers()]
      const closePromises = []
      const user = await fixture.startTest(version, {
        before: (_, response) => void closePromises.push(once(response, 'close')),
        handle: () => gate.promise,
      })
      const { id, approve } = await proposeRequest(user)
      closePromises.length = 0
      approve({ signal: controller.signal }).catch(() => {})
      await waitUntil(() => expect(fixture.calls).toHaveLength(1))
      controller.abort()
      await closePromises[0]
      gate.resolve({ isBooked: true })
      await waitUntil(async () => expect(await readState(id)).toBe('succeeded'))
      expect(await approve()).toMatchObject(matchResult({ isBooked: true }))
      expect(fixture.calls).toHaveLength(1)
    })

    test('a response over 64 KB is not recorded', async () => {
      const body = { text: 'x'.repeat(65_536) }
      const user = await fixture.startTest(version, { handle: () => body })
      const { approve } = await proposeRequest(user)
      expect(await approve()).toMatchObject({ body: byVersion({ state: 'succeeded' }, body) })
      const retry = await approve()
      expect(retry.status).toBe(200)
      expect(byVersion(retry.body.result, retry.body)).toEqual({ summary: expect.stringMatching(/^Done: /) })
    })

    test("the handler's cookies reach neither the agent nor outcome", async () => {
      const recordedHeaders = []
      const user = await fixture.startTest(version, {
        after: (_, response) => void response.setHeader('Set-Cookie', ['login=secret', 'theme=dark']),
        outcome: ({ headers }) => void recordedHeaders.push(headers),
      })
      const { approve } = await proposeRequest(user)
      expect([(await approve()).cookies, (await approve()).cookies]).toEqual([[], []])
      expect(recordedHeaders.map((headers) => 'set-cookie' in headers)).toEqual([false])
    })

    test('an action without a scope runs without the account, and no retry receives its cookie', async () => {
      const user = await fixture.startTest(version, {
        after: (_, response) => void response.setHeader('Set-Cookie', 'hold=1'),
      })
      const { id, approve } = await proposeRequest(user, undefined, '/holds')
      expect([(await approve()).cookies, (await approve()).cookies]).toEqual([byVersion([], ['hold=1']), []])
      expect(fixture.calls).toEqual([{ id, user: undefined, body: { room: 'loft' } }])
    })

    test('an approved request cannot be overridden to another method', async () => {
      const user = await fixture.startTest(version, { after: overrideMethod('PUT') })
      const { id, approve } = await proposeRequest(user, { method: 'DELETE' }, '/rooms/loft')
      await approve()
      expect([await readState(id), fixture.calls]).toEqual(['failed', []])
    })

    test('an unlisted request cannot be overridden to a route that requires approval', async () => {
      const user = await fixture.startTest(version, { after: overrideMethod('DELETE') })
      expect((await user.call('/rooms/loft', { method: 'POST' })).status).toBe(400)
      expect(fixture.calls).toEqual([])
    })
  })

  test('V1-OP-19 only an ignored field can change after the approval', async () => {
    const user = await fixture.startTest('1.0')
    const { id, operation, approve } = await proposeRequest(user, { json: { room: 'loft', nonce: 'first' } })
    expect(JSON.stringify(operation)).not.toContain('first')
    const other = await proposeRequest(user)
    const changed = await other.approve({ json: { room: 'loft', guests: 9 } })
    expect(changed).toMatchObject({ status: 403, body: { error: 'approval_required' } })
    await approve({ json: { room: 'loft', nonce: 'second' } })
    expect(fixture.calls).toMatchObject([{ id, body: { room: 'loft', nonce: 'second' } }])
  })

  test('V1-OP-28 a retry gets 503 while the first approved request waits for the handler', async () => {
    const gate = Promise.withResolvers()
    const { approve } = await proposeRequest(await fixture.startTest('1.0', { handle: () => gate.promise }))
    const first = approve()
    await waitUntil(() => expect(fixture.calls).toHaveLength(1))
    expect(await approve()).toMatchObject({ status: 503, body: { error: 'operation_in_progress' } })
    gate.resolve({ isBooked: true })
    expect(await first).toMatchObject({ status: 200, body: { isBooked: true } })
  })

  test('V1-OP-48 a joined browser needs approval on a site that has no login', async () => {
    const approval = { propose: () => ({ summary: 'Hold a room' }) }
    const testSite = await fixture.suite.another(
      { currentAccount: undefined, actAs: undefined },
      ({ app, site, kit }) => {
        app.use(
          kit.tokenEndpoint(site),
          kit.operations(site),
          kit.browserSession(site, { trust: 'any', loginCookies: [] }),
        )
        app.use(kit.routeGuard(site, { routes: { 'POST /holds': { session: true, approval } } }))
        app.route('POST', '/holds', () => ({ isHeld: true }))
      },
    )
    const browse = await requests.joinBrowser(
      fixture.suite.v1(testSite, undefined, { extensions: requests.DECLARES_V1 }),
    )
    const page = await browse(`${testSite.url}/holds`, { form: { room: 'loft' } })
    expect([page.status, requests.getOperationRef(page)]).toEqual([403, expect.any(String)])
  })

  test('another account of the same user cannot confirm', async () => {
    const user = await fixture.startTest('0.1')
    const { operation } = await proposeRequest(user)
    // A Session has one account, so the user starts another.
    await user.start()
    expect((await user.signIn('other', requests.ALL_SCOPES)).status).toBe(200)
    expect((await requests.confirmOperation(user, operation)).status).toBe(404)
    expect(fixture.calls).toEqual([])
  })
})

// Operations on sites with less usual middleware, and with several processes or releases on one store.
import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { send, startSite } from '../support/site.ts'
import { matchError } from '../support/suite.ts'
import { createUserV1, createUserV01, startAgentHost } from '../support/wire-agent.ts'
import * as requests from './requests.ts'
import { spyOnWarnings } from './rooms.ts'

const propose = () => ({ summary: 'Book the Loft', terms: {} })
const perform = () => ({ summary: 'Booked.' })

describe.each(hosts)('on $name', (host) => {
  const { kit } = host
  let agents
  beforeAll(async () => {
    agents = await startAgentHost()
  })
  afterAll(() => agents.close())

  /** Starts a site for one test. `mount` also gets `define`, which defines an operation without `perform`. */
  async function startTestSite(mount, { hasWebsite = true, ...options } = {}) {
    const testSite = await startSite(
      host,
      ({ app, site }) => {
        app.use(...host.bodyParsers(), kit.tokenEndpoint(site), kit.operations(site))
        app.use(kit.signIn(site, { loginUrl: '/login' }))
        if (hasWebsite) app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
        const define = (more?) => kit.defineOperation(site, { name: 'book', scope: 'poppy:write', propose, ...more })
        mount({ app, site, define })
      },
      options,
    )
    onTestFinished(testSite.close)
    return Object.assign(testSite, { http: sendWithNodeHttp })
  }

  const mountBooking =
    (definition?, handler = () => 'Booked') =>
    ({ app, define }) =>
      app.route('ALL', '/bookings', kit.requireApproval(define(definition)), handler)

  async function signIn(testSite, version = '1.0') {
    const agent = agents.addAgent(requests.DECLARES_V01)
    const user = (version === '0.1' ? createUserV01 : createUserV1)(agent, testSite, {
      extensions: requests.DECLARES_V1,
    })
    await user.signIn('ada', requests.ALL_SCOPES)
    return user
  }

  async function proposeBooking(user, options = { json: {} }) {
    const { operation } = (await user.call('/bookings', options)).body
    const approve = (more?) =>
      user.version === '0.1'
        ? requests.confirmOperation(user, operation)
        : user.call('/bookings', { ...options, headers: requests.toApprovalHeaders(operation), ...more })
    return { operation, approve }
  }

  describe('the endpoint', () => {
    test.each([
      ['1.0', mountBooking({ perform }), { versions: ['0.1'] }],
      ['browserSession', mountBooking({ perform }), { hasWebsite: false }],
      ['requireApproval', () => {}, {}],
    ])('has no website flow without %s', async (_, mount, options) => {
      const { url } = await startTestSite(mount, options)
      expect((await send(url + requests.ENDPOINT, { json: { ref: 'x' } })).status).toBe(404)
    })

    test('has no 0.1 routes without 0.1', async () => {
      const { url } = await startTestSite(() => {}, { versions: ['1.0'] })
      expect((await send(`${url + requests.ENDPOINT}/op_1`)).status).toBe(404)
    })
  })

  test.each([
    ['requireApproval', ({ define }) => kit.requireApproval(define({ perform }), { replay() {} })],
    ['approvalTool', ({ define }) => kit.approvalTool(define({ perform }), { replay() {} })],
    [
      'a route table',
      ({ site }) =>
        kit.routeGuard(site, { routes: { 'POST /a': { scope: 'poppy:write', approval: { propose, replay() {} } } } }),
    ],
  ])('an unknown approval option of %s fails at start', async (_, mount) => {
    await startTestSite((parts) => expect(() => mount(parts)).toThrow(/replay/))
  })

  describe('with a second process on the same store', () => {
    async function startProcesses(mount) {
      const store = kit.memoryStore()
      const first = await startTestSite(mount, { store })
      const mountOther = ({ app, define }) =>
        app.route('POST', '/holds', kit.requireApproval(define({ name: 'hold', perform })), () => {})
      const second = await startTestSite(mountOther, { store, origin: first.url })
      const switchToSecond = (user) => {
        user.http = (url, options) => sendWithNodeHttp(url.replace(first.url, second.url), options)
      }
      return { first, second, switchToSecond }
    }

    test('an agent that the other process revokes during an approval performs nothing', async () => {
      let beforePropose = () => {}
      let performCount = 0
      const { first, second } = await startProcesses(
        mountBooking({ propose: async () => propose(await beforePropose()), perform: () => perform(performCount++) }),
      )
      const user = await signIn(first)
      const { approve } = await proposeBooking(user)
      beforePropose = () => second.site.revokeAgent(user.agent.id)
      expect([(await approve()).status, performCount]).toEqual([401, 0])
    })

    test('a release without the definition does not confirm a 0.1 operation', async () => {
      const { first, switchToSecond } = await startProcesses(mountBooking({ perform }))
      const user = await signIn(first, '0.1')
      const { approve } = await proposeBooking(user)
      switchToSecond(user)
      expect((await approve()).status).toBe(404)
    })

    test('a release without the definition does not record a 1.0 approval', async () => {
      const { first, switchToSecond } = await startProcesses(mountBooking({ perform }))
      const user = await signIn(first)
      const ref = requests.getOperationRef(
        await (await requests.joinBrowser(user))(`${first.url}/bookings`, { form: {} }),
      )
      const { operation } = (await requests.postToEndpoint(user, ref)).body
      switchToSecond(user)
      expect(await requests.postToEndpoint(user, ref, requests.toApprovalHeaders(operation))).toMatchObject(
        matchError(400, 'invalid_request', /unknown/),
      )
    })
  })

  test("a browser's approval does not apply to another operation with the same route and terms", async () => {
    const performed = []
    const testSite = await startTestSite(({ app, define }) => {
      const createGuard = (name) => kit.requireApproval(define({ name, perform: () => perform(performed.push(name)) }))
      const guards = { book: createGuard('book'), cancel: createGuard('cancel') }
      const selectGuard = (request, ...rest) => guards[host.getBody(request).action](request, ...rest)
      app.route('POST', '/bookings', selectGuard, () => {})
    })
    const user = await signIn(testSite)
    const browse = await requests.joinBrowser(user)
    const submit = (action) => browse(`${testSite.url}/bookings`, { form: { action } })
    const ref = requests.getOperationRef(await submit('book'))
    const { operation } = (await requests.postToEndpoint(user, ref)).body
    await requests.postToEndpoint(user, ref, requests.toApprovalHeaders(operation))
    await submit('cancel')
    await submit('book')
    expect(performed).toEqual(['book'])
  })

  describe("approval in front of the site's handler", () => {
    test('does not pass the guard of another operation on the same route', async () => {
      const testSite = await startTestSite(({ app, define }) => {
        const guards = [define(), define({ name: 'pay' })].map((operation) => kit.requireApproval(operation))
        app.route('POST', '/bookings', ...guards, () => 'Booked')
      })
      const { approve } = await proposeBooking(await signIn(testSite))
      expect(await approve()).toMatchObject(matchError(403, 'access_denied', /only one approval guard/))
    })

    test('gives the handler the body that the user saw', async () => {
      const testSite = await startTestSite(mountBooking({}, (request) => String(host.getBody(request).guests)))
      const user = await signIn(testSite)
      const options = { body: '{"guests":1e999}', headers: { 'content-type': 'application/json' } }
      const { operation, approve } = await proposeBooking(user, options)
      const { body } = await approve({ headers: { ...options.headers, ...requests.toApprovalHeaders(operation) } })
      expect([operation.terms.request.body, body]).toEqual([{ guests: null }, 'null'])
    })

    test('lets later middleware assign the approved method only', async () => {
      const assignMethod = (request, method) =>
        Promise.try(() => Object.assign(request, { method }).method).catch((error) => error.code)
      const handler = async (request) => [await assignMethod(request, 'POST'), await assignMethod(request, 'DELETE')]
      const { approve } = await proposeBooking(await signIn(await startTestSite(mountBooking({}, handler))))
      expect((await approve()).body).toEqual(['POST', 'access_denied'])
    })

    test('omits a value from the summary only if a term equals it, or is the same number', async () => {
      const terms = { guests: 2, nights: 3, rooms: ['loft'] }
      const testSite = await startTestSite(mountBooking({ propose: () => ({ summary: 'Book', terms }) }))
      const form = { guests: '2', nights: '30', rooms: 'loft' }
      const { operation } = await proposeBooking(await signIn(testSite), { form })
      expect(operation.summary).toBe('Book\n\n- nights: "30"\n- rooms: "loft"')
    })

    test('dispatches no header that the 0.1 proposal did not have', async () => {
      const testSite = await startTestSite(mountBooking({}, ({ headers }) => ({ names: Object.keys(headers) })))
      const { approve } = await proposeBooking(await signIn(testSite, '0.1'))
      const { names } = (await approve()).body.result.data
      expect([names.includes('content-type'), names.includes('x-forwarded-host')]).toEqual([true, false])
    })

    test.each([
      [200, 'in_progress'],
      [403, 'failed'],
      [500, 'in_progress'],
    ])('if earlier middleware responds %i to a dispatched request, the state is %s', async (status, state) => {
      spyOnWarnings()
      let earlyStatus
      const testSite = await startTestSite((parts) => {
        parts.app.use(host.middleware(() => earlyStatus))
        mountBooking()(parts)
      })
      const { approve } = await proposeBooking(await signIn(testSite, '0.1'))
      earlyStatus = status
      expect((await approve()).body.state).toBe(state)
    })

    test("records the handler's headers, and not those of earlier middleware", async () => {
      const testSite = await startTestSite((parts) => {
        parts.app.use(host.middleware((_, response) => void response.setHeader('x-request-id', randomUUID())))
        mountBooking({}, (_, response) => void response.setHeader('x-booking', randomUUID()))(parts)
      })
      const { approve } = await proposeBooking(await signIn(testSite))
      const [first, repeated] = [(await approve()).headers, (await approve()).headers]
      expect(repeated.get('x-booking')).toBe(first.get('x-booking'))
      expect(repeated.get('x-request-id')).not.toBe(first.get('x-request-id'))
    })

    test('sends no headers before the outcome is known, also if the handler flushes them', async () => {
      spyOnWarnings()
      const testSite = await startTestSite(({ app, define }) =>
        app.use(kit.requireApproval(define()), (request) => {
          request.respond = false
          request.res.writeHead(500).flushHeaders()
          request.res.end()
        }),
      )
      const { approve } = await proposeBooking(await signIn(testSite))
      expect((await approve()).status).toBe(503)
    })

    test("calls later middleware's writeHead once, also if the handler flushes the headers", async () => {
      const testSite = await startTestSite(({ app, define }) =>
        app.use(kit.requireApproval(define()), (request) => {
          const { res: response } = Object.assign(request, { respond: false })
          const writeHead = response.writeHead.bind(response)
          response.writeHead = (status) => response.appendHeader('server-timing', 'total') && writeHead(status)
          response.writeHead(200).flushHeaders()
          response.end()
        }),
      )
      const { approve } = await proposeBooking(await signIn(testSite))
      await approve()
      expect((await approve()).headers.get('server-timing')).toBe('total')
    })

    test("does not record the response body if the user's share of the store is full", async () => {
      const handler = () => Object.assign(testSite.site.limits, { storeBytes: 1 }) && 'Booked'
      const testSite = await startTestSite(mountBooking({}, handler))
      const { approve } = await proposeBooking(await signIn(testSite))
      expect((await approve()).body).toBe('Booked')
      delete testSite.site.limits.storeBytes
      expect((await approve()).body).toEqual({ summary: 'Done: Book the Loft' })
    })
  })
})

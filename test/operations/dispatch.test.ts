import mount from 'koa-mount'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'
import { proposeRequest, useHandlerSite } from './handler-site.ts'
import * as requests from './requests.ts'

describe.each(hosts)('the request that a 0.1 confirmation dispatches on $name', (host) => {
  const isKoa = host.family === 'koa'

  describe('with a session login', () => {
    const fixture = useHandlerSite(host, {
      mountBefore: ({ app }) => (isKoa ? Object.assign(app.native, { proxy: true }) : app.native.set('trust proxy', 1)),
      mountAfter({ app }) {
        app.route('GET', '/session', ({ session }) => ({ ...session }))
        app.route('POST', '/cart', ({ session }) => Object.assign(session, { cart: 'loft' }).cart)
      },
      siteOptions: {
        actAs(request, account) {
          request.user = account
          if (account) request.session.account = account
        },
      },
    })

    test("has the confirmation's address, the proposal's Accept, and no credential", async () => {
      const user = await fixture.startTest('0.1', { handle: ({ ip, headers }) => ({ ip, headers }) })
      const headers = { 'x-forwarded-for': '192.0.2.1', accept: 'application/x-rooms', 'x-room': 'attic' }
      const { approve } = await proposeRequest(user, { json: { room: 'loft' }, headers })
      const { body } = await approve({ headers: { 'x-forwarded-for': '192.0.2.2', cookie: 'login=admin' } })
      const { data } = body.result
      expect(data).toMatchObject({ ip: '192.0.2.2', headers: { accept: 'application/x-rooms' } })
      expect(['authorization', 'dpop', 'cookie', 'x-room'].filter((name) => name in data.headers)).toEqual([])
      expect(fixture.calls).toMatchObject([{ user: user.account }])
    })

    test.each([
      [403, 'failed'],
      [303, 'in_progress'],
      [200, 'in_progress'],
    ])('is, after status %i from middleware that skips the guard, %s', async (status, expectedState) => {
      const { approve } = await proposeRequest(await fixture.startTest('0.1'))
      fixture.hooks.before = ({ path }) => (path === '/bookings' ? status : undefined)
      expect((await approve()).body.state).toBe(expectedState)
    })

    test("reads and writes the browser's session, and leaves no login in it", async () => {
      const user = await fixture.startTest('0.1', {
        handle: ({ session }) => Object.assign(session, { booked: session.cart }).booked,
      })
      const [browse, { url }] = [await requests.joinBrowser(user), fixture.suite.testSite]
      await browse(`${url}/cart`, { method: 'POST' })
      const page = await browse(`${url}/bookings`, { form: { room: 'loft' } })
      const id = page.headers.get('location').split('/').at(-1)
      await requests.confirmOperation(user, { operation_id: id, revision: 1 })
      expect((await browse(`${url}/session`)).body).toEqual({ cart: 'loft', booked: 'loft' })
    })
  })

  describe('with limiters and an operator policy', () => {
    const fixture = useHandlerSite(host, {
      mountAfter({ app, site, kit }) {
        app.use(kit.rateLimit(site, { name: 'bookings', limit: 1 }))
        const accept = ({ status }) => Boolean(signatureStatuses.push(status))
        app.use(kit.operatorSignatures(site, { accept }))
      },
      accessOptions: { rateLimit: { limit: 4 } },
    })
    const signatureStatuses = []

    test('is not counted again by a limiter before the guard, and is counted by one after it', async () => {
      const user = await fixture.startTest('0.1')
      const listLimitEvents = () => fixture.suite.testSite.events('limit.exceeded')
      const earlierCount = (await listLimitEvents()).length
      const [first, second] = [await proposeRequest(user), await proposeRequest(user, { json: { room: 'attic' } })]
      expect((await first.approve()).body.state).toBe('succeeded')
      // The fourth request is the last that the site-wide limit allows.
      expect((await second.approve()).body.state).toBe('failed')
      expect((await listLimitEvents()).slice(earlierCount)).toMatchObject([{ limit: 'bookings-user' }])
    })

    test("has its confirmation's operator signature", async () => {
      const { approve } = await proposeRequest(await fixture.startTest('0.1'))
      await approve({
        headers: {
          signature: 'malformed',
          'signature-input': 'sig=();tag="web-bot-auth"',
          'signature-agent': 'malformed',
        },
      })
      expect(signatureStatuses.at(-1)).toBe('invalid')
    })
  })

  describe('with the kit in a nested application', () => {
    const suite = useSite(host, ({ app, site, kit }) => {
      const [endpoints, shop] = [host.createApp(), host.createApp()]
      endpoints.use(kit.tokenEndpoint(site), kit.operations(site), kit.signIn(site, { loginUrl: '/login' }))
      const propose = () => ({ summary: 'Book a room' })
      const book = kit.defineOperation(site, { name: 'book', scope: 'poppy:write', propose })
      shop.route('POST', '/bookings', kit.requireApproval(book), ({ user }) => ({ user }))
      app.use(isKoa ? mount(endpoints.native) : endpoints.native)
      app.useUnder('/shop', shop.native)
    })

    test('reaches a route of another nested application', async () => {
      const user = suite.v01(undefined, suite.agents.addAgent(requests.DECLARES_V01))
      await user.signIn('ada', ['poppy:write'])
      const { approve } = await proposeRequest(user, undefined, '/shop/bookings')
      expect((await approve()).body).toMatchObject({ state: 'succeeded', result: { data: { user: 'ada' } } })
    })
  })
})

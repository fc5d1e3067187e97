import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'
import * as requests from './requests.ts'

describe.each(hosts)("approval in front of the site's handler on $name", (host) => {
  const calls = []
  const suite = useSite(host, ({ app, site, kit }) => {
    site.on('operation.stuck', () => {})
    const propose = ({ room, cart }) => ({ summary: `Book ${room}`, terms: { room }, actionKey: cart })
    const approval = { propose: ({ body }) => propose(body) }
    app.use(kit.tokenEndpoint(site), kit.operations(site), kit.signIn(site, { loginUrl: '/login' }))
    app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
    app.use(kit.routeGuard(site, { routes: { 'POST /table': { scope: 'poppy:write', approval } } }))
    app.use(...host.bodyParsers())
    const requireAdmin = host.middleware((request) => (request.user === 'admin' ? host.getBody(request).status : 403))
    const handler = (request) => {
      calls.push(host.getCaller(request).operation.id)
      return host.getBody(request)
    }
    const book = kit.defineOperation(site, { name: 'book', scope: 'poppy:write', propose })
    app.route('POST', '/table', requireAdmin, handler)
    app.route('POST', '/defined', kit.requireApproval(book), requireAdmin, handler)
  })

  async function signIn(version, account) {
    const user =
      version === '0.1'
        ? suite.v01(undefined, suite.agents.addAgent(requests.DECLARES_V01))
        : suite.v1(undefined, undefined, { extensions: requests.DECLARES_V1 })
    await user.signIn(account, requests.ALL_SCOPES)
    calls.length = 0
    return user
  }

  describe.each(['0.1', '1.0'].flatMap((version) => ['/table', '/defined'].map((path) => [version, path])))(
    'in %s at %s',
    (version, path) => {
      const byVersion = (v01, v1) => (version === '0.1' ? v01 : v1)
      async function propose(user, json) {
        const { operation } = (await user.call(path, { json })).body
        const headers = requests.toApprovalHeaders(operation)
        const approve = () =>
          version === '0.1' ? requests.confirmOperation(user, operation) : user.call(path, { json, headers })
        return { operation, approve }
      }

      test('OP01-29 V1-OP-8 V1-OP-25 V1-OP-26 concurrent approvals run the handler once', async () => {
        const json = { room: 'loft', guests: 3 }
        const { operation, approve } = await propose(await signIn(version, 'admin'), json)
        expect(operation).toMatchObject({ summary: 'Book loft\n\n- guests: 3', terms: { request: { body: json } } })
        expect(calls).toEqual([])
        await Promise.all(Array.from({ length: 5 }, approve))
        expect(await approve()).toMatchObject({ status: 200, body: byVersion({ result: { data: json } }, json) })
        expect(calls).toEqual([operation.operation_id])
      })

      test("the site's role check rejects a guest", async () => {
        const { approve } = await propose(await signIn(version, 'guest'), { room: 'loft' })
        expect(await approve()).toMatchObject(byVersion({ body: { state: 'failed' } }, { status: 403 }))
        expect(calls).toEqual([])
      })

      test('OP01-30 V1-OP-28 a 500 leaves the outcome unknown', async () => {
        const { approve } = await propose(await signIn(version, 'admin'), { room: 'loft', status: 500 })
        expect(await approve()).toMatchObject(byVersion({ body: { state: 'in_progress' } }, { status: 503 }))
      })

      test('a multipart body gets 415', async () => {
        const options = {
          method: 'POST',
          body: '--x--',
          headers: { 'content-type': 'multipart/form-data; boundary=x' },
        }
        expect((await (await signIn(version, 'admin')).call(path, options)).status).toBe(415)
      })

      test('V1-OP-7 a proposal with the same actionKey is a new revision', async () => {
        const user = await signIn(version, 'admin')
        const first = await propose(user, { room: 'loft', cart: 'c1' })
        const second = await propose(user, { room: 'attic', cart: 'c1' })
        await second.approve()
        await first.approve()
        expect(calls).toEqual([first.operation.operation_id])
      })

      test("OP01-20 V1-OP-48 a browser's form reaches the handler after the approval", async () => {
        const user = await signIn(version, 'admin')
        const browse = await requests.joinBrowser(user)
        const submit = () => browse(suite.testSite.url + path, { form: { room: 'loft' } })
        const page = await submit()
        const id = requests.getOperationRef(page) ?? page.headers.get('location').split('/').at(-1)
        expect(calls).toEqual([])
        if (version === '0.1') await requests.confirmOperation(user, { operation_id: id, revision: 1 })
        else {
          const { operation } = (await requests.postToEndpoint(user, id)).body
          await requests.postToEndpoint(user, id, requests.toApprovalHeaders(operation))
          expect((await submit()).body).toEqual({ room: 'loft' })
        }
        expect(calls).toEqual([id])
      })
    },
  )
})

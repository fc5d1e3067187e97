// Each kind of request that stores something is charged to a share of the store, and rejected when that is full.
import { asAgent } from 'poppy-kit/testing'
import { describe, expect, test } from 'vitest'
import { DECLARES_V1 } from '../../operations/requests.ts'
import { createDirectRequest } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { useSite } from '../../support/suite.ts'

function mount({ app, site, kit, echo }) {
  app.use(kit.tokenEndpoint(site), kit.operations(site), kit.signIn(site, { loginUrl: '/login' }))
  app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
  const propose = () => ({ summary: 'Book the Loft', terms: {} })
  const book = kit.defineOperation(site, { name: 'book', scope: 'poppy:write', propose, perform() {} })
  app.route('POST', '/bookings', kit.requireApproval(book), () => {})
  app.route('GET', '/rooms', echo)
  app.route('GET', '/cart', ({ session }) => Object.assign(session, { items: `${session.items ?? ''}x` }).items)
}

describe.each(hosts)('charges to the store on $name', (host) => {
  const suite = useSite(host, mount)
  const startSmallSite = () => suite.another({ limits: { storeBytes: 50_000 } })
  const fillShares = ({ site }) => Object.assign(site.limits, { storeBytes: 1 })
  const refreshUnknownToken = (user) => user.refresh({ refresh_token: 'unknown' })

  /** Repeats a request until it gets 429, and returns the last status. */
  async function repeatUntilLimited(sendRequest, maxCount = 25) {
    let status
    for (let count = 0; count < maxCount && status !== 429; count++) ({ status } = await sendRequest())
    return status
  }

  /** Replays one client assertion, so that the request stores no record. */
  function replayUntilLimited(testSite, user, endpoint, fields) {
    const form = { ...fields, ...user.agent.clientAuth(testSite.site.urls.issuer) }
    return repeatUntilLimited(() => send(testSite.site.urls.issuerEndpoint(endpoint), { form }))
  }

  test('device authorization requests fill only the part of a share that is for records', async () => {
    const testSite = await startSmallSite()
    const user = suite.v1(testSite)
    expect(await replayUntilLimited(testSite, user, 'device/code', { scope: 'poppy:read' })).toBe(429)
    expect((await refreshUnknownToken(user)).body.error).toBe('invalid_grant')
  })

  test('pushed authorization requests fill a share', async () => {
    const testSite = await startSmallSite()
    const user = suite.v1(testSite)
    expect(await replayUntilLimited(testSite, user, 'par', createDirectRequest(user, testSite).params)).toBe(429)
  })

  test('unknown refresh tokens fill a share, and a valid one is still accepted', async () => {
    const user = suite.v1(await suite.another({ limits: { storeBytes: 150_000 } }))
    await user.signIn()
    expect(await repeatUntilLimited(() => refreshUnknownToken(user), 70)).toBe(429)
    expect((await user.refresh()).status).toBe(200)
  })

  test('replayed 0.1 Session assertions fill a share', async () => {
    const user = suite.v01(await suite.another({ limits: { storeBytes: 250_000 } }))
    const assertion = user.assertion()
    expect((await user.start({ assertion })).status).toBe(200)
    expect(await repeatUntilLimited(() => user.start({ assertion }))).toBe(429)
  })

  test('a signed-out browser, which stores no replay claim, is served at a full share', async () => {
    const testSite = await suite.another()
    const { cookie } = await suite.v1(testSite).join()
    fillShares(testSite)
    expect((await send(`${testSite.url}/rooms`, { headers: { cookie } })).body.caller.channel).toBe('web')
  })

  test('a proposal is rejected at a full share', async () => {
    const testSite = await suite.another()
    const user = suite.v1(testSite, undefined, { extensions: DECLARES_V1 })
    await user.signIn()
    expect((await user.call('/bookings', { json: {} })).body.error).toBe('approval_required')
    fillShares(testSite)
    expect((await user.call('/bookings', { json: {} })).status).toBe(429)
  })

  test("a browser's session does not grow at a full share", async () => {
    const testSite = await suite.another()
    const agent = await asAgent(testSite.site, { account: 'ada', scopes: ['poppy:read'], browser: true })
    const addItem = async () => (await send(`${testSite.url}/cart`, { headers: agent.headers('GET', '/cart') })).body
    await addItem()
    fillShares(testSite)
    expect([await addItem(), await addItem()]).toEqual(['xx', 'xx'])
  })
})

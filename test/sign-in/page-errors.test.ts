// A page describes the error or the result of its own request, and no other.
import { describe, expect, test, vi } from 'vitest'
import { createDirectRequest, createUserBrowser, getRedirectParams } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { SCOPES, send } from '../support/site.ts'
import { postAsAgent, startDeviceSignIn, useSiteFixture, withBrowserSession } from './support.ts'

const getTitle = ({ text }) => /<h1[^>]*>([^<]+)/.exec(text)[1]
const getRequestId = ({ text }) => /name="request" value="([^"]+)"/.exec(text)[1]

describe.each(hosts)('on $name', (host) => {
  const fixture = useSiteFixture(host)

  async function startWithStore() {
    const store = host.kit.memoryStore()
    const testSite = await fixture.start({ store, after: withBrowserSession })
    return { store, testSite, user: fixture.createUser(undefined, testSite) }
  }
  const failStoreCalls = (store, method) => vi.spyOn(store, method).mockRejectedValue(new Error('The store is down.'))
  const getAuthorizationUrl = ({ url }, user, request_uri) =>
    `${url}/poppy/authorize?${new URLSearchParams({ client_id: user.agent.id, request_uri })}`
  const pushRequest = async (testSite, user) =>
    (await postAsAgent(user, testSite, 'par', createDirectRequest(user, testSite).params)).body.request_uri

  test('a store failure during a join is not described as a join without an agent', async () => {
    const { store, user } = await startWithStore()
    const { code, cookie } = await user.openJoinPage()
    const unauthorized = await user.submitJoin(code, cookie)
    failStoreCalls(store, 'get')
    const failed = await user.submitJoin(code, cookie)
    expect([unauthorized.status, failed.status]).toEqual([400, 503])
    expect(getTitle(failed)).not.toBe(getTitle(unauthorized))
  })

  test('a store failure during a decision is not described as an answered request', async () => {
    const { store, testSite, user } = await startWithStore()
    const browser = createUserBrowser('login=ada')
    const page = await browser.open(createDirectRequest(user, testSite).url)
    failStoreCalls(store, 'write')
    expect((await browser.decide(page)).status).toBe(503)
  })

  test('a truncated request_uri is not described as expired', async () => {
    const [user, { testSite }] = [fixture.createUser(), fixture]
    const requestUri = await pushRequest(testSite, user)
    const openTitle = async (uri) => getTitle(await send(getAuthorizationUrl(testSite, user, uri)))
    expect(await openTitle(requestUri.slice(0, -4))).not.toBe(await openTitle(`${requestUri.slice(0, -4)}....`))
  })

  test.each([1, 2, 3])('a pushed request that expires after %i reads causes no server error', async (maxReadCount) => {
    const { store, testSite, user } = await startWithStore()
    const url = getAuthorizationUrl(testSite, user, await pushRequest(testSite, user))
    const get = store.get.bind(store)
    let readCount = 0
    const expireRequest = (value) => (value?.includes('"pushed"') && readCount++ >= maxReadCount ? undefined : value)
    vi.spyOn(store, 'get').mockImplementation(async (keys) => (await get(keys)).map(expireRequest))
    const { status } = await createUserBrowser('login=ada').open(url)
    expect([status, testSite.errors.splice(0)]).toEqual([400, []])
  })

  describe('while a browser is being bound to a pushed request', () => {
    /** Opens a pushed request, and calls `onBind` before the write that binds the browser. */
    async function openWithConflict(onBind) {
      const { store, testSite, user } = await startWithStore()
      const browser = createUserBrowser('login=ada')
      await browser.open(createDirectRequest(user, testSite).url)
      const url = getAuthorizationUrl(testSite, user, await pushRequest(testSite, user))
      const write = store.write.bind(store)
      let requestKey
      vi.spyOn(store, 'write').mockImplementation(async (changes, priority) => {
        if (!requestKey && changes[0].value?.includes('"browsers":["')) {
          requestKey = changes[0].key
          await onBind({ open: () => browser.open(url), deleteRequest: () => write([{ key: requestKey }]) })
        }
        return write(changes, priority)
      })
      const { status } = await browser.open(url)
      return { status, errors: testSite.errors.splice(0), stored: (await store.get([requestKey]))[0] }
    }

    test('its deletion causes no server error', async () => {
      const result = await openWithConflict(({ deleteRequest }) => deleteRequest())
      expect(result).toEqual({ status: 400, errors: [], stored: undefined })
    })

    test('a concurrent request of the same browser does not bind it twice', async () => {
      const { status, stored } = await openWithConflict(({ open }) => open())
      expect([status, stored]).toEqual([200, expect.stringMatching(/"browsers":\["[^",]+"\]/)])
    })
  })

  test("a result page lists its own agent's scopes only", async () => {
    const browser = createUserBrowser(`login=${crypto.randomUUID()}`)
    const scopes = ['invoices', 'poppy:read']
    const ids = []
    for (const scope of scopes) {
      const request = createDirectRequest(fixture.createUser(), fixture.testSite, { scope })
      const page = await browser.open(request.url)
      await request.redeem(getRedirectParams(await browser.decide(page)).code)
      ids.push(getRequestId(page))
    }
    for (const [index, id] of ids.entries()) {
      const { text } = await browser.open(`${fixture.testSite.url}/poppy/consent?request=${id}`)
      expect(scopes.filter((scope) => text.includes(SCOPES[scope]))).toEqual([scopes[index]])
    }
  })

  test("a device request's result page has no form that sends a callback", async () => {
    const browser = createUserBrowser('login=ada')
    const { link } = await startDeviceSignIn(fixture.createUser(), fixture.testSite)
    const page = await browser.open(link)
    await browser.decide(page)
    const result = await browser.open(`${fixture.testSite.url}/poppy/consent?request=${getRequestId(page)}`)
    expect([result.status, result.text.includes('name="resend"')]).toEqual([200, false])
  })
})

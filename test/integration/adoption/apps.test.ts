import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createDirectRequest } from '../../support/consent.ts'
import { send } from '../../support/site.ts'
import { expectNoConfigWarnings } from '../../support/warnings.ts'
import { startAgentHost, versions } from '../../support/wire-agent.ts'
import { getSiteCookieNames } from './browser.ts'
import { createPageUser, loginSetups, readApp, startApp } from './login-setups.ts'

expectNoConfigWarnings()

const [READ, WRITE] = ['poppy:read', 'poppy:write']
const JWT = /eyJ[\w-]+\.[\w-]*\./

describe.each(loginSetups)('the $name application', (loginSetup) => {
  const { bookings, greeting, secret } = loginSetup
  const booking = (room) => ({ method: 'POST', path: bookings, body: { room } })
  let agents
  let testSite

  beforeAll(async () => {
    agents = await startAgentHost()
    testSite = await startApp(loginSetup)
  })
  afterAll(() => Promise.all([agents.close(), testSite.close()]))

  test('adds Poppy in at most 20 lines, and changes existing lines only to wrap a middleware', () => {
    const { added, replaced, before } = readApp(loginSetup.name)
    expect(added.join('\n')).toContain('createSite')
    expect(added.length).toBeLessThanOrEqual(20)
    expect(replaced.filter((line) => !/^app\.use\(\w+\)$/.test(line))).toEqual([])
    expect(before).not.toMatch(/poppy|\bsite\./i)
  })

  test('responds to non-agent requests as it did without those lines', async () => {
    async function recordSession(before) {
      const app = await startApp(loginSetup, { before })
      onTestFinished(app.close)
      const endUser = loginSetup.createEndUser(app.url, loginSetup)
      const observed = []
      const recordResponse = async (request) => {
        const response = await endUser.request(request)
        const text = response.text.replace(/value="\w+"|eyJ[\w.-]+|http:\/\/\S+/g, '…')
        observed.push({
          status: response.status,
          text,
          cookies: getSiteCookieNames(response),
          headers: [...response.headers.keys()],
        })
      }
      for (const request of [{ path: greeting }, { path: bookings }, secret]) await recordResponse(request)
      await endUser.logIn()
      for (const request of [{ path: greeting }, booking('Attic'), { path: bookings }, secret])
        await recordResponse(request)
      return observed
    }
    const original = await recordSession(true)
    expect(original.slice(3).map(({ status }) => status)).toEqual([200, 201, 200, 200])
    expect(await recordSession(false)).toEqual(original)
  })

  describe.each(versions)('in $version', ({ version, newUser }) => {
    /** The agent requests every scope. The user logs in with the application's own login and approves `granted`. */
    async function connect(...granted) {
      const user = newUser(agents.addAgent(), testSite)
      const browsing = version === '1.0' && loginSetup.browsable ? ['poppy:browser-sign-in'] : []
      const request = createDirectRequest(user, testSite, { scope: [READ, WRITE, ...browsing].join(' ') })
      const endUser = loginSetup.createEndUser(testSite.url, loginSetup)
      const callback = await endUser.approve(request.url, [...granted, ...browsing])
      const responses = [await request.redeem(new URL(callback).searchParams.get('code'))]
      const transports = [({ method, path, body }) => user.call(path, { method, [loginSetup.encoding]: body })]
      if (loginSetup.browsable) {
        const agentBrowser = createPageUser(testSite.url, loginSetup)
        responses.push(await agentBrowser.browser.join(user))
        transports.push(agentBrowser.request)
      }
      return { user, endUser, transports, responses }
    }

    let reader
    beforeAll(async () => {
      reader = await connect(READ)
    })

    test('a read-only agent reads and cannot write, by header or in its browser', async () => {
      const { endUser, transports } = reader
      for (const request of transports) {
        expect(await request({ path: bookings })).toMatchObject({ status: 200, text: expect.stringContaining('Loft') })
        const write = await request(booking('Forbidden'))
        expect(write).toMatchObject({ status: 403, text: expect.stringContaining('insufficient_scope') })
      }
      expect((await endUser.request({ path: bookings })).text).not.toContain('Forbidden')
    })

    test('an agent with every scope can write, and cannot reach a closed route by any path variant', async () => {
      const { endUser, transports } = await connect(READ, WRITE)
      for (const [transportIndex, request] of transports.entries()) {
        const room = `Room ${version}/${transportIndex}`
        expect((await request(booking(room))).status).toBe(201)
        expect((await endUser.request({ path: bookings })).text).toContain(room)
        for (const path of [secret.path, `${secret.path.toUpperCase()}/`]) {
          const response = await request({ ...secret, path })
          expect(response, path).toMatchObject({ status: 403, text: expect.stringContaining('access_denied') })
        }
      }
    })

    test('a read-only agent cannot reach a closed route, and receives no login cookie or token', async () => {
      const { user, endUser, transports, responses } = reader
      responses.push(await user.refresh())
      for (const request of transports) {
        for (const options of [{ path: greeting }, { path: bookings }, secret]) responses.push(await request(options))
        expect(responses.at(-1).status).toBe(403)
      }
      // This also holds for a browser in which the user was logged in.
      responses.push(await user.call(bookings, { headers: { cookie: endUser.browser.cookie } }))
      expect(responses.at(-1).status).toBe(200)
      expect(responses.flatMap(getSiteCookieNames)).toEqual([])
      for (const { text, headers } of responses) expect(JSON.stringify([text, ...headers])).not.toMatch(JWT)
      const asLogin = { authorization: `Bearer ${user.tokens.access_token}` }
      expect((await send(testSite.url + greeting, { headers: asLogin })).status).toBeGreaterThanOrEqual(400)
    })

    test('an agent is rejected on the first request after Disconnect, and the user stays logged in', async () => {
      const { user, endUser, transports } = await connect(READ)
      for (const request of transports) expect((await request({ path: bookings })).status).toBe(200)
      await endUser.disconnect(user.agent.id)
      for (const request of transports) {
        expect((await request({ path: bookings })).text).toMatch(/invalid_token|sign_in_required/)
      }
      expect((await user.refresh()).body.error).toBe('invalid_grant')
      expect((await endUser.request({ path: greeting })).text).toContain('Hello, ada')
    })

    test('an agent is anonymous on the greeting route, unless the table lists it as optional', async () => {
      const { user } = reader
      expect((await user.call(greeting)).text).toContain(
        loginSetup.name === 'passport' ? 'Hello, ada' : 'Hello, stranger',
      )
    })

    if (loginSetup.name !== 'passport') return
    test("an agent's browser needs the CSRF token, and the site's logout signs it out", async () => {
      const { user } = await connect(READ, WRITE)
      const { browser } = createPageUser(testSite.url, loginSetup)
      await browser.join(user)
      expect(await browser.open(bookings, { form: { room: 'Cellar' } })).toMatchObject({
        status: 403,
        text: 'Forbidden',
      })
      expect((await browser.submit(await browser.visit('/'))).text).toContain('Hello, stranger')
      expect((await browser.open(bookings)).text).toContain('sign_in_required')
    })
  })
})

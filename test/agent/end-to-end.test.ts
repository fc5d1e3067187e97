import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { BROWSER_SCOPE, createAgent, generateSigningKey, hostIdentity } from 'poppy-kit/agent/node'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { spawnPoppy } from '../cli/poppy.ts'
import { mountServer, TOOLS } from '../mcp/server.ts'
import { hasChromium, launchChromium } from '../support/chromium.ts'
import { submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { advanceClock, startSite } from '../support/site.ts'
import { getRejection, VERSIONS } from './mock-company.ts'

const clock = { now: () => Date.now(), sleep: async (ms) => advanceClock(ms / 1000) }

function mountMiddleware(parts) {
  const { app, site, kit, echo } = parts
  app.use(
    kit.discovery(site),
    kit.tokenEndpoint(site, { nonces: true }),
    kit.verifier(site),
    kit.signIn(site, { loginUrl: '/login' }),
  )
  app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
  app.use(
    kit.tasks(site, { excluded: [{ task: 'Close the account' }], onFeedback: () => ({ instructions: 'Search.' }) }),
  )
  app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
  mountServer(parts, '/mcp', { stateful: true, passBody: false })
  app.route('GET', '/rooms', echo)
  app.route('GET', '/scarce', kit.rateLimit(site, { limit: 1, windowSeconds: 3600 }), echo)
  app.route('ALL', '/bookings', kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' }), echo)
}

// The client is independent of the host framework, so each version runs against one framework.
describe.each(VERSIONS)('against the kit in %s', (version) => {
  const [READ, WRITE] = version === '0.1' ? ['poppy:read', 'poppy:write'] : ['read', 'write']
  let identity
  let testSite
  let company

  beforeAll(async () => {
    identity = await hostIdentity({ name: 'Errand' })
    testSite = await startSite(hosts[version === '0.1' ? 0 : 3], mountMiddleware)
    company = await createAgent({ identity, allow: { loopback: true }, clock }).discover(testSite.url, { version })
  })
  afterAll(async () => {
    await Promise.all([identity.close(), testSite.close()])
    expect(testSite.errors).toEqual([])
  })

  const readJson = async (response) => (await response).json()
  async function signIn(session, scopes, choice?) {
    const pending = await session.signInDirect({ scopes })
    await fetch((await submitConsent(pending.url, choice)).location)
    return pending.finish(await identity.redirectFor(pending))
  }
  async function createSignedInSession(account, scopes = [READ, BROWSER_SCOPE]) {
    const session = await company.session(account)
    await signIn(session, scopes, { account })
    return session
  }

  test('progresses from signed out to a booking in one Session, and signs out', async () => {
    const session = await company.session('ada')
    const { caller } = await readJson(session.fetch('/rooms'))
    expect(caller).toMatchObject({ version, agent: { name: 'Errand' } })
    expect(await getRejection(session.fetch('/bookings'))).toMatchObject({ code: 'sign_in_required', scopes: [READ] })
    expect(await getRejection(signIn(session, [READ], { decision: 'deny' }))).toMatchObject({ code: 'access_denied' })

    expect(await signIn(session, [READ, WRITE], { scopes: ['poppy:read'] })).toEqual({
      granted: [READ],
      denied: [WRITE],
    })
    const scopeError = await getRejection(session.fetch('/bookings', { json: {} }))
    expect(scopeError).toMatchObject({ code: 'insufficient_scope', scopes: [WRITE] })
    await signIn(session, [...session.scopes, ...scopeError.scopes, BROWSER_SCOPE])
    const expectedCaller = { user: 'ada', caller: { sessionId: caller.sessionId } }
    expect(await readJson(session.fetch('/bookings', { json: {} }))).toMatchObject(expectedCaller)
    const website = await session.browse()
    expect([website.signedIn, await readJson(website.fetch('/bookings'))]).toMatchObject([true, expectedCaller])

    await session.signOut()
    expect(await getRejection(session.fetch('/bookings'))).toMatchObject({ code: 'sign_in_required' })
    expect((await website.fetch('/bookings')).ok).toBe(false)
    expect((await readJson(session.fetch('/rooms'))).caller.sessionId).toBe(caller.sessionId)
  })

  test('stays signed in after the token and the Session expire, until the user disconnects the agent', async () => {
    const session = await createSignedInSession('bo')
    for (const hours of [2, 48]) {
      advanceClock(hours * 3600)
      expect((await readJson(session.fetch('/bookings'))).user).toBe('bo')
    }
    await testSite.site.disconnect('bo')
    expect(await getRejection(session.fetch('/bookings'))).toMatchObject({ code: 'sign_in_required' })
    expect(session.signedIn).toBe(false)
  })

  test('signs in by device code', async () => {
    const session = await company.session('cy')
    const device = await session.signInDevice({ scopes: [READ] })
    await submitConsent(device.url, { account: 'cy' })
    expect((await device.finish()).granted).toEqual([READ])
    expect((await readJson(session.fetch('/bookings'))).user).toBe('cy')
  })

  test('reports retryAfterSeconds for a rate limit', async () => {
    const session = await company.session()
    await session.fetch('/scarce')
    expect((await getRejection(session.fetch('/scarce'))).retryAfterSeconds).toBeGreaterThan(0)
  })

  test('sign() returns single-use headers, and invalid ones for invalid options', async () => {
    const session = await company.session()
    await session.fetch('/rooms')
    const isAccepted = async (headers) => (await fetch(`${testSite.url}/rooms`, { headers })).ok
    const headers = await session.sign('GET', '/rooms')
    expect([await isAccepted(headers), await isAccepted(headers)]).toEqual([true, false])
    for (const invalidOptions of [{ claims: { htm: 'PUT' } }, { key: await generateSigningKey() }, { now: 0 }]) {
      expect(await isAccepted(await session.sign('GET', '/rooms', invalidOptions))).toBe(false)
    }
  })

  test('calls tools directly and through the MCP SDK client', async () => {
    const anonymousServer = (await company.session()).mcp()
    expect((await anonymousServer.listTools()).map(({ name }) => name)).toContain('search')
    expect(await getRejection(anonymousServer.callTool('bookings'))).toMatchObject({
      code: 'sign_in_required',
      scopes: [READ],
    })
    const mcp = (await createSignedInSession('di')).mcp()
    expect(JSON.parse((await mcp.callTool('bookings')).text).caller.account).toBe('di')
    expect(await getRejection(mcp.callTool('book'))).toMatchObject({ code: 'insufficient_scope' })

    const client = new Client({ name: 'errand', version: '1' })
    await client.connect(new StreamableHTTPClientTransport(new URL(mcp.url), { fetch: mcp.fetch }))
    expect(JSON.parse((await client.callTool({ name: 'bookings' })).content[0].text).caller.account).toBe('di')
    await client.close()
  })

  test('fetches tasks and sends feedback if the version supports them', async () => {
    const session = await company.session()
    expect((await session.tasks()).excluded).toEqual(version === '1.0' ? [{ task: 'Close the account' }] : [])
    const result = await session.feedback({ task: 'Find a room', description: 'How?' }).catch(({ code }) => code)
    expect(result).toEqual(version === '1.0' ? { instructions: 'Search.' } : 'not_offered')
  })

  test.skipIf(!hasChromium)('joins Chromium', async () => {
    const browser = await launchChromium()
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    const driver = {
      open: async (url) => (await page.goto(url)).text(),
      async submit(action, fields) {
        const loaded = page.waitForEvent('load')
        await page.evaluate(
          ([action, fields]) => {
            const form = Object.assign(document.createElement('form'), { method: 'post', action })
            for (const [name, value] of Object.entries(fields)) {
              form.append(Object.assign(document.createElement('input'), { name, value }))
            }
            document.body.appendChild(form).submit()
          },
          [action, fields],
        )
        await loaded
      },
    }
    expect((await (await createSignedInSession('ed')).join(driver, { returnTo: '/bookings' })).signedIn).toBe(true)
    expect(await page.textContent('body')).toContain('"user":"ed"')
  })

  test('poppy agent signs in by link, calls, and signs out', async () => {
    const run = spawnPoppy('agent', testSite.url, '--protocol', version)
    run.type('get /bookings', 'signin')
    await fetch(
      (await submitConsent(await run.waitForOutput(/http\S+client_id\S+(?=\n)/), { account: 'flo' })).location,
    )
    const { output } = await run.end('get /bookings', 'call bookings', 'open /bookings', 'signout')
    expect(output).toContain(`Try: signin ${READ}\n`)
    expect(output.match(/"caller": ?\{.*?"account": ?"flo"/gs)).toHaveLength(3)
    expect(output).toMatch(/Signed out.\n$/)
  })
})

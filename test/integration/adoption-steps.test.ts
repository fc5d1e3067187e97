import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'
import { startAgentHost, versions } from '../support/wire-agent.ts'

describe.each(hosts)('on $name', (host) => {
  let agents
  let testSite

  beforeAll(async () => {
    agents = await startAgentHost()
    testSite = await startSite(host, ({ app, site, kit, echo }) => {
      app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.verifier(site), kit.rateLimit(site))
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
      app.route('GET', '/rooms', echo)
      app.route('ALL', '/bookings', kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' }), echo)
    })
  })
  afterAll(() => Promise.all([agents.close(), testSite.close()]))

  test.each(versions)('an agent goes from anonymous to booking and signs out, in $version', async ({ newUser }) => {
    const user = newUser(agents.addAgent(), testSite)
    await user.start()
    const search = await user.call('/rooms')
    expect(search.body).toMatchObject({ user: null, caller: { agent: { name: 'Errand' }, scopes: [] } })
    expect((await user.call('/bookings')).body.error).toBe('sign_in_required')

    await user.signIn('ada', ['poppy:read'])
    expect((await user.call('/bookings')).body.user).toBe('ada')
    expect((await user.call('/bookings', { json: {} })).body.error).toBe('insufficient_scope')

    await user.signIn('ada', ['poppy:read', 'poppy:write', 'poppy:browser-sign-in'])
    expect((await user.call('/bookings', { json: {} })).body.user).toBe('ada')
    const { cookie } = await user.join()
    const { sessionId } = search.body.caller
    const page = await send(`${testSite.url}/bookings`, { headers: { cookie } })
    expect(page.body).toMatchObject({ user: 'ada', caller: { sessionId, channel: 'web' } })

    await testSite.site.disconnect('ada')
    expect((await user.call('/bookings')).body.error).toBe('invalid_token')
    expect((await send(`${testSite.url}/bookings`, { headers: { cookie } })).text).toContain('sign_in_required')
    expect(testSite.errors).toEqual([])
  })
})

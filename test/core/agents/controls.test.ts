import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { matchError, useSite } from '../../support/suite.ts'
import { versions } from '../../support/wire-agent.ts'

const SCOPES = ['poppy:read', 'poppy:browser-sign-in']

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  describe.each(versions)('in $version', ({ version, newUser }) => {
    const sendFirstRequest = async (agent, testSite) => {
      const user = newUser(agent, testSite)
      return version === '0.1' ? user.start() : user.call('/rooms')
    }
    const matchRejection = (description) =>
      version === '0.1'
        ? matchError(401, 'invalid_client', description)
        : matchError(400, 'invalid_session', description)

    /** A signed-in user with a browser at one instance of a site, and another instance that shares only its store. */
    async function connected(agents = {}) {
      const store = host.kit.memoryStore()
      const testSite = await suite.another({ store, agents })
      const staff = host.kit.createSite({ name: 'Rooms', origin: testSite.url, store, agents })
      const user = newUser(suite.agents.addAgent(), testSite)
      await user.signIn('ada', SCOPES)
      const { cookie } = await user.join()
      const access = async () => ({
        token: (await user.call('/bookings')).status === 200,
        cookie: (await send(`${testSite.url}/bookings`, { headers: { cookie } })).status === 200,
        refresh: (await user.refresh()).status === 200,
      })
      const page = () => send(`${testSite.url}/rooms`, { headers: { cookie } })
      return { testSite, staff, user, access, page }
    }
    const all = (works) => ({ token: works, cookie: works, refresh: works })

    test('D01-CLIENT-5 V1-CLIENT-10 a blocked agent is rejected and causes no fetch, however the entry is written', async () => {
      const agent = suite.agents.addAgent()
      for (const entry of [agent.id, `${agent.id.replace('http:', 'HTTP:')}/`, `${suite.agents.url}/`, '127.0.0.1']) {
        expect(
          await sendFirstRequest(agent, await suite.another({ agents: { block: [entry], allow: [agent.id] } })),
        ).toMatchObject(matchRejection(/blocked/))
      }
      expect(agent.countFetches('client.json')).toBe(0)
    })

    test('D01-CLIENT-5 V1-CLIENT-10 an allow list rejects all other agents, and can change while the site runs', async () => {
      const [listed, other] = [suite.agents.addAgent(), suite.agents.addAgent()]
      const testSite = await suite.another({ agents: { allow: [listed.id] } })
      expect((await sendFirstRequest(listed, testSite)).status).toBe(200)
      expect(await sendFirstRequest(other, testSite)).toMatchObject(matchRejection(/listed/))
      await testSite.site.agents.allow(other.id)
      expect((await sendFirstRequest(other, testSite)).status).toBe(200)
      await testSite.site.agents.disallow(other.id)
      expect(await sendFirstRequest(other, testSite)).toMatchObject(matchRejection(/listed/))
    })

    test('D01-CLIENT-4 a registered agent is allowed by its registration, with no fetch', async () => {
      const agent = suite.agents.addAgent()
      const testSite = await suite.another({ agents: { allow: [] } })
      expect(await sendFirstRequest(agent, testSite)).toMatchObject(matchRejection(/listed/))
      await testSite.site.agents.register({ client_id: agent.id, jwks: agent.jwks })
      expect((await sendFirstRequest(agent, testSite)).status).toBe(200)
      await testSite.site.agents.register({ client_id: agent.id, jwks: suite.agents.addAgent().jwks })
      expect(await sendFirstRequest(agent, testSite)).toMatchObject(matchRejection(/kid/))
      await testSite.site.agents.unregister(agent.id)
      expect(await sendFirstRequest(agent, testSite)).toMatchObject(matchRejection(/listed/))
      expect(agent.countFetches('client.json')).toBe(0)
    })

    test('a block from another instance applies on the next request, for tokens and cookies, until it is lifted', async () => {
      const { staff, user, access } = await connected()
      expect(await access()).toEqual(all(true))
      await staff.agents.block(user.agent.id)
      expect(await access()).toEqual(all(false))
      await staff.agents.unblock(user.agent.id)
      expect(await access()).toEqual(all(true))
    })

    test.each([
      ['a refresh', ({ user }) => user.refresh(), { status: 401, body: { error: 'invalid_client' } }],
      ['a page', ({ page }) => page(), { status: 200, body: { caller: null } }],
    ])('a block from another instance applies when the next request is %s', async (_, request, expected) => {
      const scenario = await connected()
      await scenario.staff.agents.block(scenario.user.agent.id)
      expect(await request(scenario)).toMatchObject(expected)
    })

    test('D01-SIGNIN-3 V1-SIGNIN-5 revokeAgent revokes all of its credentials, and unblocking restores none', async () => {
      const { testSite, staff, user, access } = await connected({ reportOnly: true })
      const { session_id } = user.tokens
      expect(await staff.connectedAgents('ada')).toMatchObject([
        { agent: { id: user.agent.id, name: 'Errand' }, scopes: ['poppy:read'] },
      ])
      await staff.revokeAgent(user.agent.id)
      expect(await access()).toEqual(all(false))
      expect(await sendFirstRequest(user.agent, testSite)).toMatchObject(matchRejection(/blocked/))
      await staff.agents.unblock(user.agent.id)
      expect(await access()).toEqual(all(false))
      expect(await staff.connectedAgents('ada')).toEqual([])
      if (session_id) expect(await user.start({ session_id })).toMatchObject(matchError(400, 'invalid_session'))
      await user.start()
      await user.signIn()
      expect((await user.call('/bookings')).status).toBe(200)
    })

    test('reportOnly emits an event for a blocked agent and allows it', async () => {
      const { testSite, user, access, page } = await connected({ block: ['127.0.0.1'], reportOnly: true })
      expect(await access()).toEqual(all(true))
      expect((await testSite.events('agent.refused'))[0]).toMatchObject({ agentId: user.agent.id, reportOnly: true })
      const eventCount = (await testSite.events('agent.refused')).length
      await page()
      expect(await testSite.events('agent.refused')).toHaveLength(eventCount + 1)
    })

    test('events have one sessionId on every channel, and contain no secret', async () => {
      const testSite = await suite.another({})
      const user = newUser(suite.agents.addAgent(), testSite)
      await user.start()
      const { sessionId } = (await user.call('/rooms?secret=in-the-query')).body.caller
      await user.call('/bookings')
      const { access_token, refresh_token } = (await user.signIn('ada', SCOPES)).body
      const { cookie } = await user.join()
      await send(`${testSite.url}/bookings`, { headers: { cookie } })
      await user.revoke()

      const events = await testSite.events()
      const sessionEvents = events.filter((event) => event.sessionId === sessionId && !event.path?.startsWith('/poppy'))
      expect(sessionEvents.filter(({ type }) => /^(session|call|browser)/.test(type))).toMatchObject([
        { type: 'session.started', agentId: user.agent.id, version },
        { type: 'call.allowed', channel: 'api', path: '/rooms', status: 200 },
        { type: 'call.refused', path: '/bookings', error: 'sign_in_required' },
        { type: 'browser.joined', account: 'ada' },
        { type: 'call.allowed', channel: 'web', account: 'ada' },
      ])
      expect(await testSite.events('signin.completed')).toMatchObject([{ account: 'ada', method: 'direct' }])
      expect(await testSite.events('grant.revoked')).toMatchObject([{ account: 'ada', reason: 'sign_out' }])
      for (const secret of [access_token, refresh_token, cookie.split('=')[1], 'in-the-query'])
        expect(JSON.stringify(events)).not.toContain(secret)
    })
  })

  test('V1-CLIENT-10 a block from another instance applies on the next signed-out call of a known agent', async () => {
    const store = host.kit.memoryStore()
    const testSite = await suite.another({ store })
    const staff = await suite.another({ store, origin: testSite.url })
    const user = suite.v1(testSite)
    expect((await user.call('/rooms')).status).toBe(200)
    await staff.site.agents.block(user.agent.id)
    expect(await user.call('/rooms')).toMatchObject(matchError(400, 'invalid_session', /blocked/))
  })

  test('an agent that was registered elsewhere can be revoked by its plain id, and lists show that', async () => {
    const store = host.kit.memoryStore()
    const [first, second] = [1, 2].map(() => host.kit.createSite({ name: 'Rooms', origin: suite.testSite.url, store }))
    await first.agents.register({ client_id: 'desk' })
    await second.revokeAgent('desk')
    expect((await first.agents.list()).block).toEqual(['desk'])
  })

  test('a listener that throws, rejects or stalls affects no request and no other listener', async () => {
    const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
    onTestFinished(() => warnings.mockRestore())
    const testSite = await suite.another({})
    const failing = [() => JSON.parse('{'), () => Promise.reject(new Error('no')), () => new Promise(() => {})]
    for (const listener of failing) testSite.site.on('session.started', listener)
    expect((await suite.v1(testSite).call('/rooms')).status).toBe(200)
    expect(await testSite.events('session.started')).toHaveLength(1)
    await expect.poll(() => warnings.mock.calls.length).toBe(2)
  })
})

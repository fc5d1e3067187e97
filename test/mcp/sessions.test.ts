import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { startSite } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { createUserV1, startAgentHost, versions } from '../support/wire-agent.ts'
import { ACCEPT, createToolCall, INITIALIZE, mountServer, parseHandlerView, sendRpc, TOOLS } from './server.ts'

describe.each(hosts)('a stateful server on $name', (host) => {
  let agents
  let agent
  let testSite
  let resource

  beforeAll(async () => {
    agents = await startAgentHost()
    agent = agents.addAgent()
    testSite = await startSite(host, (parts) => {
      const { app, site, kit } = parts
      app.use(...host.bodyParsers(), kit.tokenEndpoint(site), kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
      mountServer(parts, '/mcp', { stateful: true })
    })
    testSite.http = sendWithNodeHttp
    resource = `${testSite.url}/mcp`
  })
  afterEach(() => vi.useRealTimers())
  afterAll(() => Promise.all([agents.close(), testSite.close()]))

  const openSession = async (user, options?) => ({
    'mcp-session-id': (await sendRpc(user, INITIALIZE, options)).headers.get('mcp-session-id'),
  })

  test.each(versions)('hides a session from other agents and users, in $version', async ({ newUser }) => {
    const [owner, otherUser, otherAgent] = [agent, agent, agents.addAgent()].map((userAgent) =>
      newUser(userAgent, testSite),
    )
    otherAgent.sub = owner.sub
    for (const user of [owner, otherUser, otherAgent]) await user.signIn('ada', ['poppy:read'], { resource })
    const headers = await openSession(owner)
    for (const otherCaller of [otherUser, otherAgent]) {
      expect((await sendRpc(otherCaller, createToolCall('bookings'), { headers })).status).toBe(404)
      for (const method of ['GET', 'DELETE'])
        expect((await sendRpc(otherCaller, undefined, { method, headers })).status).toBe(404)
    }
    expect(parseHandlerView(await sendRpc(owner, createToolCall('bookings'), { headers })).caller.account).toBe('ada')
    expect((await sendRpc(owner, undefined, { method: 'DELETE', headers })).status).toBe(200)
  })

  test('lets a session sign in, and then restricts it to that account', async () => {
    const user = createUserV1(agent, testSite)
    const headers = await openSession(user)
    await user.signIn('ada', ['poppy:read'], { resource })
    expect(parseHandlerView(await sendRpc(user, createToolCall('bookings'), { headers })).caller.account).toBe('ada')
    expect((await sendRpc(user, createToolCall('search'), { headers, token: null })).status).toBe(404)
    await user.signIn('grace', ['poppy:read'], { resource })
    expect((await sendRpc(user, createToolCall('search'), { headers })).status).toBe(404)
    await user.signIn('ada', ['poppy:read', 'poppy:write'], { resource })
    expect((await sendRpc(user, createToolCall('book'), { headers })).status).toBe(200)
  })

  /** Opens a GET stream, and expects it to survive one revalidation and to close at the one after `invalidate`. */
  async function expectStreamToClose(user, invalidate, callOptions = {}) {
    const session = await openSession(user, callOptions)
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] })
    const credentials = Object.entries(user.createAuthHeaders('GET', resource, callOptions)).filter(
      ([, value]) => value,
    )
    const stream = await fetch(resource, { headers: { ...ACCEPT, ...session, ...Object.fromEntries(credentials) } })
    let isClosed = false
    stream.text().catch(() => (isClosed = true))
    await vi.advanceTimersByTimeAsync(15_000)
    // The SDK allows one stream in a session, so this shows that the first is still open.
    expect((await sendRpc(user, undefined, { method: 'GET', headers: session, ...callOptions })).status).toBe(409)
    await invalidate(user, session)
    await vi.advanceTimersByTimeAsync(15_000)
    await waitUntil(() => expect(isClosed).toBe(true))
  }

  test.each(versions)(
    'closes an open stream at the next revalidation after its access token is revoked, in $version',
    async ({ newUser }) => {
      const user = newUser(agents.addAgent(), testSite)
      await user.signIn('lin', ['poppy:read'], { resource })
      await expectStreamToClose(user, () => user.revoke(user.tokens.access_token))
      // The grant is still valid, so the access token was the only reason to close the stream.
      expect((await user.refresh({ resource })).status).toBe(200)
    },
  )

  test.each([
    ['the user disconnects', () => testSite.site.disconnect('lin')],
    ['the agent is revoked', (user) => testSite.site.revokeAgent(user.agent.id)],
    ['its access token is revoked', (user) => user.revoke(user.tokens.access_token)],
    ['the token expires', () => vi.setSystemTime(Date.now() + 3600_000)],
    [
      'its session signs in without it',
      (user, headers) => sendRpc(user, createToolCall('bookings'), { headers }),
      { token: null },
    ],
  ])('closes an open stream at the next revalidation after %s', async (_, invalidate, callOptions = {}) => {
    const user = createUserV1(agents.addAgent(), testSite)
    await user.signIn('lin', ['poppy:read'], { resource })
    await expectStreamToClose(user, invalidate, callOptions)
  })
})

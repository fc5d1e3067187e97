// When a token request that fails as an agent's is not tried again as a confidential MCP client's.
import { describe, expect, test } from 'vitest'
import { createDirectRequest, submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'

const mountOAuth = ({ app, site, kit }) => app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))

function mountWithMcp(parts) {
  const { app, site, kit } = parts
  mountOAuth(parts)
  app.use(kit.mcp(site, { description: 'Rooms', tools: { bookings: 'poppy:read' } }))
}

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mountWithMcp)

  test('a request that exceeds a limit is counted once', async () => {
    const testSite = await suite.another({ limits: { newAgentsPerMinute: 1 } })
    const refreshAsNewAgent = () => suite.v1(testSite).refresh({ refresh_token: 'x', resource: `${testSite.url}/mcp` })
    await refreshAsNewAgent()
    expect((await refreshAsNewAgent()).status).toBe(429)
    expect(await testSite.events('limit.exceeded')).toHaveLength(1)
  })

  test('a request without an assertion gets the original error', async () => {
    const user = suite.v01()
    const { refresh_token } = (await user.signIn()).body
    const { url } = await suite.another({ versions: ['1.0'] })
    const form = { grant_type: 'refresh_token', refresh_token, client_id: user.agent.id, resource: `${url}/mcp` }
    expect((await send(`${url}/poppy/token`, { form })).body.error).toBe('invalid_grant')
  })

  test("an MCP client's assertion is rejected after the site has removed its MCP server", async () => {
    const store = host.kit.memoryStore()
    const before = await suite.another({ store })
    const after = await suite.another({ store, origin: before.url }, mountOAuth)
    const agent = suite.agents.addAgent()
    const post = (url, form) => send(url, { form: { ...agent.clientAuth(`${before.url}/poppy/token`), ...form } })
    const resource = `${before.url}/mcp`
    const token = (form) => post(`${before.url}/poppy/token`, { resource, ...form })
    const request = createDirectRequest({ agent, token, start() {} }, before, { scope: 'poppy:read', resource })
    const { refresh_token } = (await request.redeem((await submitConsent(request.url)).params.code)).body
    const refreshAt = ({ url }) => post(`${url}/poppy/token`, { grant_type: 'refresh_token', refresh_token })
    expect([(await refreshAt(before)).status, (await refreshAt(after)).body.error]).toEqual([200, 'invalid_client'])
  })
})

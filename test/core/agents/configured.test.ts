import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { createKey } from '../../support/jws.ts'
import { useSite } from '../../support/suite.ts'

const CLIENT_ID = 'https://agent.example/client.json'

describe.each(hosts)('configured agents on $name', (host) => {
  const suite = useSite(host, ({ app, site, kit, echo }) => {
    const challenge = host.middleware(() => 418)
    app.use(kit.verifier(site))
    app.route('GET', '/rooms', echo)
    app.route('GET', '/challenged', kit.unlessVetted(site, challenge), echo)
  })

  function createSite(options?) {
    const site = host.kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', ...options })
    onTestFinished(() => site.close())
    return site
  }

  test.each([
    ['agents.block', (site) => site.agents.block(CLIENT_ID)],
    ['revokeAgent', (site) => site.revokeAgent(CLIENT_ID)],
  ])('%s requires a store', async (_, call) => {
    await expect(call(createSite())).rejects.toMatchObject({ code: 'store_required' })
  })

  test('an agent that is registered in the options cannot be unregistered', async () => {
    const registered = [{ client_id: CLIENT_ID, client_name: 'Errand', jwks: { keys: [createKey().jwk] } }]
    const site = createSite({ store: host.kit.memoryStore(), agents: { registered } })
    await expect(site.agents.unregister(CLIENT_ID)).rejects.toMatchObject({ code: 'agent_in_configuration' })
  })

  test('the event for a blocked domain has no agentId', async () => {
    const { site, events } = await suite.another()
    await site.agents.block('agent.example:443')
    expect(await events('agent.blocked')).toMatchObject([{ entry: 'agent.example' }])
    expect((await events('agent.blocked'))[0].agentId).toBeUndefined()
  })

  test('a blocked agent is not vetted, also if the block is only reported', async () => {
    const [vetted, blocked] = [suite.agents.addAgent(), suite.agents.addAgent()]
    const agents = { vetted: [vetted.id, blocked.id], block: [blocked.id], reportOnly: true }
    const testSite = await suite.another({ agents })
    const getStatus = async (agent) => (await suite.v1(testSite, agent).call('/challenged')).status
    expect([await getStatus(vetted), await getStatus(blocked)]).toEqual([200, 418])
  })

  test('an agent_id over 256 characters is ignored', async () => {
    const getSubagentId = async (agent_id) =>
      (await suite.v1().call('/rooms', { session: { claims: { agent_id } } })).body.caller.subagentId
    expect([await getSubagentId('a'.repeat(256)), await getSubagentId('a'.repeat(257))]).toEqual([
      'a'.repeat(256),
      undefined,
    ])
  })
})

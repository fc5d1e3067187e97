import { describe, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { matchError, useSite } from '../../support/suite.ts'

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  test('V1-VERIFY-3 a registered key that another process replaces fails on the very next request', async () => {
    const { site } = suite.testSite
    const otherInstance = host.kit.createSite({ name: 'Rooms', origin: site.urls.origin, store: site.storage.store })
    const user = suite.v1()
    const register = (jwks) => otherInstance.agents.register({ client_id: user.agent.id, jwks })
    await register(user.agent.jwks)
    expect((await user.call('/rooms')).status).toBe(200)
    await otherInstance.agents.vet('other.example')
    // The second call leaves the agent's keys cached, so that nothing is fetched before the last one.
    for (const _ of [1, 2]) expect((await user.call('/rooms')).status).toBe(200)
    await register(suite.agents.addAgent().jwks)
    expect(await user.call('/rooms')).toMatchObject(matchError(400, 'invalid_session', /kid/))
  })

  test.each(['registered', 'fetched'])('a leaked key of a %s agent is evicted when it is revoked', async (kind) => {
    const { site } = suite.testSite
    const otherInstance = host.kit.createSite({ name: 'Rooms', origin: site.urls.origin, store: site.storage.store })
    const leakedKeyUser = suite.v1()
    if (kind === 'registered') await site.agents.register(leakedKeyUser.agent.metadata)
    for (const _ of [1, 2]) expect((await leakedKeyUser.call('/rooms')).status).toBe(200)
    await otherInstance.revokeAgent(leakedKeyUser.agent.id)
    leakedKeyUser.agent.serve('keys.json', suite.agents.addAgent().jwks)
    await otherInstance.agents.unblock(leakedKeyUser.agent.id)
    expect(await leakedKeyUser.call('/rooms')).toMatchObject(matchError(400, 'invalid_session', /kid/))
  })

  test("a registered agent's keys are fetched again when its own registration changes, and not for others' changes", async () => {
    const { agents } = suite.testSite.site
    const user = suite.v1()
    const countFetchesAfter = async (change) => {
      await change
      expect((await user.call('/rooms')).status).toBe(200)
      return user.agent.countFetches('keys.json')
    }
    expect(await countFetchesAfter(agents.register(user.agent.metadata))).toBe(1)
    expect(await countFetchesAfter(agents.block('other.example'))).toBe(1)
    expect(await countFetchesAfter(agents.register(suite.agents.addAgent().metadata))).toBe(1)
    expect(await countFetchesAfter(agents.register({ ...user.agent.metadata, client_name: 'Renamed' }))).toBe(2)
  })
})

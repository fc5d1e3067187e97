import { getMcpClientVersions } from '@poppy-kit/protocol'
import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { startDeviceSignIn, useSiteFixture } from './support.ts'

test('an MCP client redeems a grant in 1.0 only', () => {
  expect(getMcpClientVersions()).toEqual(['1.0'])
})

describe.each(hosts)('on $name', (host) => {
  const fixture = useSiteFixture(host)

  test('the consent page rejects an agent before it reads the link', async () => {
    expect((await fixture.createUser().call('/poppy/consent')).status).toBe(403)
  })

  test('unblocking a revoked agent does not restore a device request that was written late', async () => {
    const store = host.kit.memoryStore()
    const testSite = await fixture.start({ store })
    const user = fixture.createUser(undefined, testSite)
    const writeSpy = vi.spyOn(store, 'write')
    const { poll } = await startDeviceSignIn(user, testSite)
    const [changes] = writeSpy.mock.calls.find(([[change]]) => change.value?.includes('"method":"device"'))
    await testSite.site.revokeAgent(user.agent.id)
    // The revocation deletes the record, so this stands for a write that was still in transit.
    await store.write(changes)
    await testSite.site.agents.unblock(user.agent.id)
    expect((await poll()).body.error).toBe('invalid_grant')
  })
})

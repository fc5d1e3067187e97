// A redemption that ends in 503 is reverted, and the reversal changes nothing that another request wrote.
import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'

describe.each(hosts)('a 0.1 redemption with a failed store write on $name', (host) => {
  const suite = useSite(host)

  async function startSession() {
    const store = host.kit.memoryStore()
    const write = store.write.bind(store)
    const writeSpy = vi.spyOn(store, 'write')
    const testSite = await suite.another({ store })
    const [{ site }, user] = [testSite, await suite.started(testSite)]

    /** Fails the next write for which `isTarget` holds, after `beforeFailure`, which gets a function that applies it. */
    const failWrite = (isTarget, beforeFailure = () => {}) =>
      writeSpy.mockImplementation(async (changes, priority) => {
        if (!isTarget(JSON.stringify(changes))) return write(changes, priority)
        writeSpy.mockImplementation(write)
        await beforeFailure(() => write(changes, priority))
        throw new Error('The connection was lost.')
      })
    const isSignedIn = async () => (await site.sessions.table.get(user.tokens.session_id)).grantId !== undefined
    return { site, user, failWrite, isSignedIn }
  }
  const isRedemption = (json) => json.includes('redemptionId')

  test('signs out the Session that it signed in', async () => {
    const { site, user, failWrite, isSignedIn } = await startSession()
    const sessionKey = site.sessions.table.key(user.tokens.session_id)
    failWrite(
      (json) => json.includes(`"key":"${sessionKey}"`) && json.includes('grantId'),
      (apply) => apply(),
    )
    expect([(await user.signIn()).status, await isSignedIn()]).toEqual([503, false])
  })

  test('does not sign out a Session that an earlier grant signed in', async () => {
    const { user, failWrite, isSignedIn } = await startSession()
    await user.signIn()
    failWrite(isRedemption, (apply) => apply())
    expect([(await user.signIn()).status, await isSignedIn()]).toEqual([503, true])
  })

  test('does not revert the redemption of a concurrent request', async () => {
    const { site, user, failWrite, isSignedIn } = await startSession()
    const approveSpy = vi.spyOn(site.grants, 'approve')
    failWrite(isRedemption, async () => {
      const { id: code } = await approveSpy.mock.results[0].value
      await user.token({ grant_type: 'approved', code, session_id: user.tokens.session_id })
    })
    expect([(await user.signIn()).status, await isSignedIn()]).toEqual([503, true])
    expect(await site.connectedAgents('ada')).toHaveLength(1)
  })
})

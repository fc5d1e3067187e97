import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { matchError, useSite } from '../support/suite.ts'

// The suites of discovery, the token endpoint and the browser session mount those steps by themselves.
describe.each(hosts)('on $name, with no other step mounted', (host) => {
  const suite = useSite(host, () => {})

  async function userBehind(step, ...settings) {
    const testSite = await suite.another({}, ({ app, site, kit, echo }) =>
      app.route('GET', '/rooms', kit[step](site, ...settings), echo),
    )
    return suite.v1(testSite)
  }

  test('the verifier names the caller, and rejects a JWT for another request', async () => {
    const user = await userBehind('verifier')
    expect((await user.call('/rooms')).body.caller.agent.id).toBe(user.agent.id)
    expect(await user.call('/rooms', { session: { claims: { htm: 'PUT' } } })).toMatchObject(
      matchError(400, 'invalid_session'),
    )
  })

  test('a scope guard asks for sign-in', async () => {
    const user = await userBehind('requireScope', 'poppy:read')
    expect(await user.call('/rooms')).toMatchObject(matchError(401, 'sign_in_required'))
  })

  test('a rate limit counts', async () => {
    const user = await userBehind('rateLimit', { limit: 1 })
    expect([(await user.call('/rooms')).status, (await user.call('/rooms')).status]).toEqual([200, 429])
  })
})

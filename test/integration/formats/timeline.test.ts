// A Session's timeline is the events with its `sessionId`, so one that lacks it is missing there.
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { proposeOperation, sendMessage } from '../../operations/requests.ts'
import { submitPassword } from '../../sign-in/mediated-support.ts'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { createSignedInUser } from './full-run.ts'
import { OPEN_PER_USER, ORIGIN, startFullSite } from './full-site.ts'
import {
  approveConsent,
  callSearchTool,
  createAuthorization,
  createRedemption,
  expectStatus,
  getAuthorizeUrl,
  requestPublicClientToken,
  VERSIONS,
} from './requests.ts'

describe.each(hosts)('on $name', (host) => {
  let company
  beforeAll(async () => {
    company = await startFullSite(host, host.kit.memoryStore())
  })
  afterAll(() => company.close())

  async function getEvents(act) {
    const before = (await company.main.events()).length
    await act()
    return (await company.main.events()).slice(before)
  }

  /** Expects `act` to raise these types of event, among any others, and all of them to name the Session. */
  async function expectOnTimeline(sessionId, types, act) {
    const events = await getEvents(act)
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(types))
    expect(events.filter((event) => event.sessionId !== sessionId)).toEqual([])
  }

  const getSessionId = async (user) => (await user.call('/rooms')).body.caller.sessionId

  describe.each(VERSIONS)('in %s', (version) => {
    test('a request that is rejected before it reaches a route names its Session', async () => {
      const user = await createSignedInUser(company, 'ada', version, { of: `refused-${version.at(-1)}` })
      const sessionId = await getSessionId(user)
      const headers = user.createAuthHeaders('GET', `${ORIGIN}/rooms`)
      await expectOnTimeline(sessionId, ['call.refused'], async () => {
        for (const _ of [1, 2]) await send(`${company.main.url}/rooms`, { headers })
        await expectStatus(401, user.call('/rooms', { proof: { claims: { htm: 'PUT' } } }))
      })
      await company.site.disconnect('ada')
      await expectOnTimeline(sessionId, ['call.refused'], () => user.call('/rooms'))
      // In 1.0 a blocked agent is turned away before its Session JWT is believed.
      if (version === '1.0') return
      await company.site.agents.block(user.agent.id)
      await expectOnTimeline(sessionId, ['agent.refused', 'call.refused'], () => user.call('/rooms'))
    })

    test.each([
      ['operations', (user, n) => proposeOperation(user, { name: `Room ${n}` })],
      ['conversations', (user) => sendMessage(user, undefined, { text: 'Hello' })],
    ])('a limit on %s names the Session that met it', async (name, ask) => {
      const user = await createSignedInUser(company, name, version)
      await expectOnTimeline(await getSessionId(user), ['limit.exceeded'], async () => {
        for (let n = 0; n <= OPEN_PER_USER; n++) await ask(user, n)
      })
    })
  })

  test.each([
    ['signs out', (user) => user.revoke()],
    ['is disconnected', () => company.site.disconnect('bo')],
  ])('a 0.1 sign-in that %s ends in the Session that it last signed in', async (_, end) => {
    const first = await createSignedInUser(company, 'bo', '0.1')
    await expectOnTimeline(first.tokens.session_id, ['grant.revoked'], () => end(first))
    const moved = await createSignedInUser(company, 'bo', '0.1')
    await expectStatus(200, moved.refresh({ session_id: undefined }))
    await expectOnTimeline(moved.tokens.session_id, ['grant.revoked'], () => end(moved))
  })

  test('a 0.1 sign-in that fails names its Session', async () => {
    const user = await createSignedInUser(company, 'cy', '0.1')
    await expectOnTimeline(user.tokens.session_id, ['signin.denied', 'limit.exceeded', 'call.refused'], async () => {
      await expectStatus(400, user.token(createRedemption(user, 'no such code')))
      for (let n = 0; n < 6; n++) await submitPassword(user, 'plain-cy')
    })
  })

  test("a plain MCP client's sign-in and sign-out name the Session that its calls have", async () => {
    const user = company.user('di', '1.0', { of: 'desk' })
    const code = await approveConsent(company.person('who=di'), getAuthorizeUrl(company, createAuthorization(user)))
    const events = await getEvents(async () => {
      await callSearchTool(
        company,
        (await requestPublicClientToken(company, user, createRedemption(user, code))).body.access_token,
      )
      await company.site.disconnect('di')
    })
    expect(events.map(({ type }) => type).sort()).toEqual(['call.allowed', 'grant.revoked', 'signin.completed'])
    expect([...new Set(events.map(({ sessionId }) => sessionId))]).toEqual([expect.stringMatching(/^ses_/)])
  })
})

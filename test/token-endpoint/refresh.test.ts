import { randomUUID } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createKey } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

const DAY = 86_400

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  describe.each(versions)('in $version', ({ version, newUser }) => {
    const [read, write] = version === '0.1' ? ['poppy:read', 'poppy:write'] : ['read', 'write']

    async function createSignedInUser(scopes?, account = randomUUID(), agent = suite.agents.addAgent()) {
      const user = newUser(agent, suite.testSite)
      await user.signIn(account, scopes)
      return Object.assign(user, { account })
    }

    test('D01-ACCT-6 V1-TOKEN-3 V1-TOKEN-4 refreshes, also twice at once, and keeps the refresh token', async () => {
      const user = await createSignedInUser()
      for (const { body } of await Promise.all([user.refresh(), user.refresh()])) {
        expect(body).not.toHaveProperty('refresh_token')
        expect(body.scope).toBe(`${read} ${write}`)
        expect((await user.call('/bookings', { token: body.access_token })).body.user).toBe(user.account)
      }
    })

    test('D01-ACCT-4 D01-TOKEN-4 V1-TOKEN-3 scope narrows one token, and never widens', async () => {
      const user = await createSignedInUser()
      expect((await user.refresh({ scope: `${read} offline_access` })).body.scope).toBe(read)
      expect((await user.call('/bookings', { json: {} })).body.error).toBe('insufficient_scope')
      expect(await user.refresh({ scope: `${read} invoices` })).toMatchObject(
        matchError(400, 'invalid_scope', /invoices/),
      )
      expect((await user.refresh()).body.scope).toBe(`${read} ${write}`)
    })

    test("an approval is its own agent's, and is not consumed by a request for scopes that it lacks", async () => {
      const { site } = suite.testSite
      const [user, otherAgentUser] = [await createSignedInUser(), await createSignedInUser()]
      const { id: code } = await site.grants.approve({
        method: 'direct',
        agent: user.agent,
        agentStatus: site.policy.getStatus(user.agent.id),
        account: user.account,
        scopes: new Map([['poppy:read', read]]),
        versions: site.versions,
        ttlMs: 60_000,
      })
      const redeem = (by, scope?) => by.token({ grant_type: 'approved', code, scope, session_id: by.tokens.session_id })
      expect(await redeem(otherAgentUser)).toMatchObject(matchError(400, 'invalid_grant', /another agent/))
      expect(await redeem(user, write)).toMatchObject(matchError(400, 'invalid_scope'))
      expect((await redeem(user)).body.scope).toBe(read)
    })

    test('takes either alias of a scope and responds with the requested one', async () => {
      const user = await createSignedInUser()
      expect((await user.refresh({ scope: 'read poppy:write' })).body.scope).toBe('read poppy:write')
      expect((await user.call('/bookings')).body.caller.scopes).toEqual(['poppy:read', 'poppy:write'])
    })

    test('D01-ACCT-1 V1-TOKEN-5 a refresh token is for its own agent, and at the token endpoint only', async () => {
      const user = await createSignedInUser()
      const { refresh_token, access_token } = user.tokens
      const otherAgentUser = newUser(suite.agents.addAgent(), suite.testSite)
      expect(await otherAgentUser.refresh({ refresh_token })).toMatchObject(matchError(400, 'invalid_grant'))
      expect(await user.refresh({ refresh_token: access_token })).toMatchObject(matchError(400, 'invalid_grant'))
      expect(await user.call('/rooms', { token: refresh_token })).toMatchObject(
        matchError(401, 'invalid_token', /only at the token endpoint/),
      )
      for (const token of [refresh_token, access_token])
        expect(await otherAgentUser.revoke(token)).toMatchObject(matchError(400, 'invalid_grant'))
      expect((await user.call('/bookings')).status).toBe(200)
    })

    test('V1-META-13 an unknown refresh token is invalid_grant, before any error about a missing proof', async () => {
      const user = newUser(suite.agents.addAgent(), suite.testSite)
      for (const refresh_token of ['unknown', 'poppy01_rt_unknown', undefined]) {
        expect(
          await user.refresh({ refresh_token }, { proof: false, client: { claims: { aud: suite.testSite.url } } }),
        ).toMatchObject(matchError(400, 'invalid_grant'))
      }
    })

    test('D01-ACCT-5 D01-ACCT-7 use does not prolong a refresh token, nor does an access token outlast it', async () => {
      const user = await createSignedInUser()
      expect(user.tokens.refresh_token_expires_in).toBe(90 * DAY)
      advanceClock(90 * DAY - 600)
      expect((await user.refresh({ session_id: undefined })).body.expires_in).toBeLessThanOrEqual(600)
      advanceClock(601)
      expect(await user.refresh({ session_id: undefined })).toMatchObject(matchError(400, 'invalid_grant'))
    })

    test('D01-OUT-1 D01-OUT-2 D01-OUT-4 V1-REVOKE-1 V1-REVOKE-2 sign-out ends every token of the sign-in at once', async () => {
      const user = await createSignedInUser()
      const tokens = [user.tokens.access_token, (await user.refresh({ session_id: undefined })).body.access_token]
      for (const token of tokens) expect((await user.call('/bookings', { token })).status).toBe(200)
      expect(await user.revoke()).toMatchObject({ status: 200, body: {} })
      for (const token of tokens)
        expect(await user.call('/bookings', { token })).toMatchObject(matchError(401, 'invalid_token'))
      expect(await user.refresh()).toMatchObject(matchError(400, 'invalid_grant'))
      expect((await user.revoke()).status).toBe(200)
      expect((await user.revoke('never-issued')).status).toBe(200)
    })

    test('revoking an access token ends it alone', async () => {
      const user = await createSignedInUser()
      await user.call('/bookings')
      await user.revoke(user.tokens.access_token)
      expect(await user.call('/bookings')).toMatchObject(matchError(401, 'invalid_token'))
      expect((await user.refresh()).status).toBe(200)
    })

    test('disconnect fails for what is no account id, and does not seem to succeed', async () => {
      for (const account of [undefined, null, '', { id: 'ada' }, Promise.resolve('ada')])
        await expect(suite.testSite.site.disconnect(account)).rejects.toMatchObject({ code: 'invalid_account' })
    })

    test("D01-OUT-5 V1-REVOKE-3 disconnect ends one agent's access to one account, or all agents'", async () => {
      const { site } = suite.testSite
      const first = await createSignedInUser()
      const [second, unaffected] = [
        await createSignedInUser(undefined, first.account),
        await createSignedInUser(undefined, undefined, first.agent),
      ]
      const getStatuses = () =>
        Promise.all([first, second, unaffected].map(async (user) => (await user.call('/bookings')).status))
      await site.disconnect(first.account, first.agent.id)
      expect(await getStatuses()).toEqual([401, 200, 200])
      expect(await first.refresh()).toMatchObject(matchError(400, 'invalid_grant'))
      await site.disconnect(first.account)
      expect(await getStatuses()).toEqual([401, 401, 200])
    })

    test.each(['refresh', 'call'])('an account that actAs rejects at a %s loses its grant permanently', async (use) => {
      const user = await createSignedInUser()
      suite.testSite.banned.add(user.account)
      const response = await (use === 'call' ? user.call('/bookings') : user.refresh())
      expect(response.body.error).toBe(use === 'call' ? 'invalid_token' : 'invalid_grant')
      if (use === 'refresh') expect(response.body.error_description).toMatch(/did not accept the account/)
      suite.testSite.banned.clear()
      expect(await user.refresh()).toMatchObject(matchError(400, 'invalid_grant'))
    })

    test('D01-TOKEN-5 V1-TOKEN-7 V1-TOKEN-10 the origin is the default resource, and an unknown one is invalid_target', async () => {
      const user = await createSignedInUser()
      expect(await user.refresh({ resource: `${suite.testSite.url}/other` })).toMatchObject(
        matchError(400, 'invalid_target'),
      )
      await user.refresh({ resource: `${suite.testSite.url}/` })
      expect((await user.call('/bookings')).status).toBe(200)
    })
  })

  describe('in 0.1 only', () => {
    test('D01-ACCT-2 D01-ACCT-7 refresh signs in the Session named, or starts one for the same user', async () => {
      const user = suite.v01()
      const first = (await user.signIn()).body.session_id
      const { userId } = (await user.call('/rooms')).body.caller
      const second = (await user.start()).body.session_id
      expect((await user.refresh()).body).toMatchObject({ session_id: second, signed_in: true })
      advanceClock(2 * DAY)
      const { body } = await user.refresh({ session_id: undefined })
      expect([first, second]).not.toContain(body.session_id)
      expect((await user.call('/bookings')).body.caller).toMatchObject({
        userId,
        account: 'ada',
        sessionId: body.session_id,
      })
    })

    test('D01-ACCT-4 a refresh that asks for too much signs in no Session', async () => {
      const user = suite.v01()
      await user.signIn()
      await user.start()
      const { cookie } = await user.join()
      expect(await user.refresh({ scope: 'invoices' })).toMatchObject(matchError(400, 'invalid_scope'))
      expect((await send(`${suite.testSite.url}/bookings`, { headers: { cookie } })).status).toBe(403)
    })

    test('D01-SCOPE-5 the browser scope of 1.0 is not enough for a sign-in', async () => {
      expect(await suite.v01().signIn('ada', ['poppy:browser-sign-in'])).toMatchObject(matchError(400, 'invalid_scope'))
    })

    test('a Session that ends during its sign-in gets no token, and leaves no connection', async () => {
      const testSite = await suite.another({ actAs: () => testSite.site.sessions.table.delete(user.tokens.session_id) })
      const user = await suite.started(testSite)
      expect(await user.signIn()).toMatchObject(matchError(400, 'invalid_session'))
      expect(await testSite.site.connectedAgents('ada')).toEqual([])
    })

    test("D01-ACCT-3 refresh rejects another user's Session", async () => {
      const user = suite.v01()
      await user.signIn()
      const { session_id } = (await suite.v01(suite.testSite, user.agent).start()).body
      expect(await user.refresh({ session_id })).toMatchObject(matchError(400, 'invalid_session'))
    })

    test('D01-SESSION-9 D01-ACCT-3 a Session never moves to a second account, even after sign-out', async () => {
      const user = suite.v01()
      const { session_id, refresh_token } = (await user.signIn('ada')).body
      await user.start()
      await user.signIn('bea')
      expect(await user.refresh({ session_id })).toMatchObject(matchError(400, 'account_mismatch'))
      await user.revoke(refresh_token)
      expect(await user.signIn('bea', undefined, { session_id })).toMatchObject(matchError(400, 'account_mismatch'))
    })

    test('D01-SESSION-10 a signed-out token stays signed out after its Session signs in', async () => {
      const user = await suite.started()
      const token = user.tokens.access_token
      await user.signIn()
      expect(await user.call('/bookings', { token })).toMatchObject(matchError(403, 'sign_in_required'))
    })

    test('D01-OUT-2 D01-ACCT-7 after sign-out the Session lives on, signed out', async () => {
      const user = suite.v01()
      const { session_id } = (await user.signIn()).body
      await user.revoke()
      await user.start({ session_id })
      expect((await user.call('/rooms')).body.caller.sessionId).toBe(session_id)
      expect(await user.call('/bookings')).toMatchObject(matchError(403, 'sign_in_required'))
    })

    test('D01-DPOP-1 D01-ACCT-1 each token is bound to the key of its own request, and the Account Token to none', async () => {
      const user = suite.v01()
      const token = (await user.signIn()).body.access_token
      expect(await user.refresh({}, { proof: false })).toMatchObject(matchError(400, 'invalid_dpop_proof'))
      user.dpopKey = createKey()
      await user.refresh()
      expect((await user.call('/bookings')).status).toBe(200)
      expect(await user.call('/bookings', { token })).toMatchObject(matchError(401, 'invalid_dpop_proof', /bound/))
    })

    test('a session_id never names a 1.0 Session', async () => {
      const v1User = suite.v1()
      const { sessionId } = (await v1User.call('/rooms')).body.caller
      await v1User.join()
      const user = Object.assign(suite.v01(suite.testSite, v1User.agent), { sub: v1User.sub })
      for (const session_id of [sessionId, v1User.sid])
        expect(await user.start({ session_id })).toMatchObject(matchError(400, 'invalid_session'))
    })
  })

  describe('in 1.0 only', () => {
    test('V1-DPOP-1 V1-TOKEN-6 a token is bound exactly when a proof came with its request', async () => {
      const user = suite.v1()
      expect((await user.signIn()).body.token_type).toBe('Bearer')
      expect((await user.refresh({}, { proof: true })).body.token_type).toBe('DPoP')
      expect((await user.call('/bookings')).status).toBe(200)
      expect((await user.refresh()).body).toEqual({
        access_token: expect.any(String),
        token_type: 'Bearer',
        expires_in: 3600,
        scope: 'read write',
      })
    })

    test('V1-DPOP-3 a bound refresh token is rejected without its key', async () => {
      const user = suite.v1(undefined, undefined, { dpop: true })
      await user.signIn()
      expect((await user.refresh()).body.token_type).toBe('DPoP')
      expect(await user.refresh({}, { proof: false })).toMatchObject(matchError(400, 'invalid_grant', /DPoP/))
      user.dpopKey = createKey()
      expect(await user.refresh()).toMatchObject(matchError(400, 'invalid_grant', /DPoP/))
    })

    test('a refresh token with a changed prefix is rejected', async () => {
      const user = suite.v1()
      const refresh_token = (await user.signIn()).body.refresh_token.replace('poppy10', 'poppy01')
      expect(await suite.v01(suite.testSite, user.agent).refresh({ refresh_token })).toMatchObject(
        matchError(400, 'invalid_grant'),
      )
    })
  })
})

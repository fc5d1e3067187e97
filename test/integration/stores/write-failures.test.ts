import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { memoryStore } from 'poppy-kit/express'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createAuthorizationCodeGrantType } from '../../../packages/sign-in/src/direct/authorization-code.ts'
import { hosts } from '../../support/hosts.ts'
import { startSite } from '../../support/site.ts'
import { mountRooms } from '../../support/suite.ts'
import { createUserV1, startAgentHost, versions } from '../../support/wire-agent.ts'

let agents: Awaited<ReturnType<typeof startAgentHost>>
beforeAll(async () => {
  agents = await startAgentHost()
})
afterAll(() => agents.close())

const sha256 = (text) => hash('sha256', text, 'base64url')
const isRedemption = ([change]) => change.value?.includes('"state":"active"')
const isCritical = (_, priority) => priority === 'revocation'
const rejectWrite = () => Promise.reject(new Error('No confirmation.'))

async function startFaultySite(host, newUser, storeTimeoutMs = 30_000) {
  const store = memoryStore()
  const testSite = await startSite(host, mountRooms, { store, limits: { storeTimeoutMs } })
  onTestFinished(testSite.close)
  const { write } = store
  /** Applies the next write that matches, and then runs `fault` before the reply. */
  function injectFault(matches, fault) {
    store.write = async (changes, priority) => {
      const isApplied = await write(changes, priority)
      if (!matches(changes, priority)) return isApplied
      store.write = write
      await fault()
      return isApplied
    }
  }
  const { site } = testSite
  const user = Object.assign(newUser(agents.addAgent(), testSite), {
    account: 'ada',
    /** Stores a pending grant, and returns a function that sends its code to the token endpoint. */
    async consent() {
      await user.start()
      const grant = await site.grants.approve({
        method: 'direct',
        agent: { id: user.agent.id, name: 'Agent', keyless: false },
        agentStatus: site.policy.getStatus(user.agent.id),
        account: user.account,
        scopes: new Map([['poppy:read', 'poppy:read']]),
        versions: [user.version],
        ttlMs: 60_000,
      })
      const [code, redirectUri, verifier] = ['code', 'https://agent.example/callback', 'v'.repeat(43)]
      const record = { clientId: user.agent.id, grantId: grant.id, redirectUri, challenge: sha256(verifier) }
      await requests.authorizationCodes.put(sha256(code), record, 60_000)
      const form = { grant_type: 'authorization_code', code, code_verifier: verifier, redirect_uri: redirectUri }
      const sessionId = user.tokens?.session_id
      return () => user.token({ ...form, ...(sessionId && { session_id: sessionId }) })
    },
  })
  const requests = { authorizationCodes: site.storage.table('test-code') }
  site.hooks.grantTypes.set('authorization_code', createAuthorizationCodeGrantType({ site, requests }))
  return { site, store, injectFault, user }
}

describe.each(hosts)('on $name', (host) => {
  describe.each(versions)('in $version', ({ newUser, version }) => {
    test.each([
      ['the grant', isRedemption],
      ['the refresh token', ([change]) => /^v1:\{"grantId":"[^"]+"\}$/.test(change.value)],
      ...(version === '0.1' ? [['the Session', ([change]) => /"seenAt".*"grantId"/.test(change.value)]] : []),
    ])('a code can be redeemed again, once, after the reply to the write of %s is lost', async (_, matches) => {
      const { site, user, injectFault } = await startFaultySite(host, newUser)
      const redeem = await user.consent()
      injectFault(matches, rejectWrite)
      expect((await redeem()).status).toBe(503)
      expect(await site.connectedAgents(user.account)).toEqual([])
      if (version === '0.1')
        expect((await user.start({ session_id: user.tokens.session_id })).body.signed_in).toBe(false)
      expect((await redeem()).status).toBe(200)
      expect((await user.call('/bookings')).status).toBe(200)
      expect((await redeem()).body.error).toBe('invalid_grant')
    })

    test('a failed redemption does not restore a grant that was revoked meanwhile', async () => {
      const { site, user, injectFault } = await startFaultySite(host, newUser)
      const redeem = await user.consent()
      injectFault(isRedemption, () => site.disconnect(user.account).then(rejectWrite))
      expect((await redeem()).status).toBe(503)
      expect((await redeem()).body.error).toBe('invalid_grant')
    })

    test.each(['refresh_token', 'access_token'])('a retried revocation of the %s needs confirmation', async (name) => {
      const { user, injectFault } = await startFaultySite(host, newUser)
      await user.signIn()
      for (let attemptCount = 0; attemptCount < 2; attemptCount++) {
        injectFault(isCritical, rejectWrite)
        expect((await user.revoke(user.tokens[name])).status).toBe(503)
      }
      expect((await user.revoke(user.tokens[name])).status).toBe(200)
    })
  })

  test('a failed redemption does not revert the redemption of another request', async () => {
    const { store, user } = await startFaultySite(host, createUserV1)
    const redeem = await user.consent()
    const { write } = store
    let winner
    store.write = async (changes, priority) => {
      if (!isRedemption(changes)) return write(changes, priority)
      store.write = write
      winner = await redeem()
      return rejectWrite()
    }
    expect([(await redeem()).status, winner.status]).toEqual([503, 200])
    expect((await redeem()).body.error).toBe('invalid_grant')
  })

  test('a redemption succeeds when its reply arrives after 1.3 times storeTimeoutMs', async () => {
    const { user, injectFault } = await startFaultySite(host, createUserV1, 100)
    const redeem = await user.consent()
    injectFault(isRedemption, () => sleep(130))
    expect((await redeem()).status).toBe(200)
  })

  test('a retried disconnect needs confirmation', async () => {
    const { site, user, injectFault } = await startFaultySite(host, createUserV1)
    await user.signIn()
    for (let attemptCount = 0; attemptCount < 2; attemptCount++) {
      injectFault(([change]) => change.value === undefined, rejectWrite)
      await expect(site.disconnect(user.account)).rejects.toMatchObject({ status: 503 })
    }
    await site.disconnect(user.account)
  })
})

test('a critical update that changes nothing needs confirmation', async () => {
  const { site, injectFault } = await startFaultySite(hosts[0], createUserV1)
  injectFault(isCritical, rejectWrite)
  await expect(site.sessions.signOut('absent')).rejects.toMatchObject({ status: 503 })
})

test('watch and check that throw synchronously give rejections', async () => {
  const { site, store } = await startFaultySite(hosts[0], createUserV1)
  store.watch = store.check = () => {
    throw new Error('No connection.')
  }
  const failure = new Promise((resolve) => site.on('store.failed', resolve))
  await expect(site.storage.watch('{c}', () => {})).rejects.toMatchObject({ status: 503 })
  expect(await failure).toMatchObject({ reason: 'error', detail: 'No connection.' })
  await expect(site.ready()).rejects.toThrow('No connection.')
})

test("the agent of an account's 10,001st sign-in is listed", async () => {
  const { site, user } = await startFaultySite(hosts[0], createUserV1)
  await user.signIn()
  const [grant] = await site.grants.listByAccount(user.account)
  const agentStatus = site.policy.getStatus(grant.clientId)
  const agent = { id: grant.clientId, name: 'Other', keyless: false }
  const approval = { ...grant, agent, agentStatus, scopes: new Map(), ttlMs: 60_000 }
  for (let count = 0; count < 10_000; count++) await site.grants.approve(approval)
  expect(await site.connectedAgents(user.account)).toMatchObject([{ agent: { id: user.agent.id } }])
})

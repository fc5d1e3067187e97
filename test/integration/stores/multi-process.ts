import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { send } from '../../support/site.ts'
import { countOutcomes, origin, userAt } from '../../support/site-processes.ts'
import { times } from '../../support/stores.ts'
import { waitUntil } from '../../support/wait.ts'
import { createUserV1, createUserV01, versions } from '../../support/wire-agent.ts'

export function defineRaceTests(fixture, { copies, requests }) {
  describe(`sent ${copies} times concurrently, exactly one is accepted`, () => {
    test.each([
      ['a DPoP proof', createUserV01, '401 invalid_dpop_proof'],
      ['a Session JWT with its DPoP proof', createUserV1, '400 invalid_session'],
    ])('%s', async (_, kind, rejection) => {
      const user = fixture.newUser(kind, { dpop: true })
      await user.signIn()
      const headers = user.createAuthHeaders('GET', `${origin}/bookings`)
      const responses = await fixture.sendConcurrently(copies, ({ url }) => send(`${url}/bookings`, { headers }))
      expect(responses).toEqual({ 200: 1, [rejection]: copies - 1 })
    })

    test('a Session assertion', async () => {
      const user = fixture.newUser()
      const assertion = user.assertion()
      const responses = await fixture.sendConcurrently(copies, (server) => user.at(server).start({ assertion }))
      expect(responses).toEqual({ 200: 1, '400 invalid_grant': copies - 1 })
    })

    test('a client assertion', async () => {
      const user = fixture.newUser()
      const client = user.agent.clientAuth(user.tokenUrl)
      const responses = await fixture.sendConcurrently(copies, (server) => user.at(server).start(client))
      expect(responses).toEqual({ 200: 1, '401 invalid_client': copies - 1 })
    })

    test.each(versions)('an authorization code in $version', async ({ newUser }) => {
      const user = fixture.newUser(newUser)
      const redeem = await user.consent()
      const responses = await fixture.sendConcurrently(copies, (server) => {
        user.at(server)
        return redeem()
      })
      expect(responses).toEqual({ 200: 1, '400 invalid_grant': copies - 1 })
    })

    test('a join code', async () => {
      const user = fixture.newUser(createUserV1)
      const { code, cookie } = await user.openJoinPage()
      const authorized = await fixture.sendConcurrently(2, (server) => user.at(server).authorizeJoin(code))
      expect(authorized).toEqual({ 204: 1, '400 invalid_request': 1 })
      const responses = await fixture.sendConcurrently(copies, (server) => user.at(server).submitJoin(code, cookie))
      expect(responses).toEqual({ 303: 1, 400: copies - 1 })
    })
  })

  test.each(versions)(
    'two concurrent refreshes and a retry all succeed in $version, until revocation',
    async ({ newUser }) => {
      const user = fixture.newUser(newUser)
      await user.signIn()
      const first = user.tokens
      const refreshAt = (server) => user.at(server).refresh({ refresh_token: first.refresh_token })
      const responses = [...(await Promise.all(fixture.servers.map(refreshAt))), await refreshAt(fixture.servers[0])]
      const issued = [first, ...responses.map(({ body }) => body)]
      const useAllTokens = async () => {
        const uses = fixture.servers.flatMap((server) => [
          refreshAt(server),
          ...issued.map(({ access_token: token }) => user.at(server).call('/bookings', { token })),
        ])
        return countOutcomes(await Promise.all(uses))
      }
      expect(await useAllTokens()).toEqual({ 200: 10 })
      await user.revoke()
      expect(await useAllTokens()).toEqual({ '400 invalid_grant': 2, '401 invalid_token': 8 })
    },
  )

  test(`of ${requests} concurrent requests under a limit of 100, exactly 100 pass`, async () => {
    const user = fixture.newUser()
    await user.start()
    const responses = await fixture.sendConcurrently(requests, (server) => user.at(server).call('/rooms'))
    expect(responses).toEqual({ 200: 100, '429 rate_limited': requests - 100 })
  })

  describe.each(versions)('in $version, the next request to the other process is rejected after', ({ newUser }) => {
    test.each([
      ['the agent revokes its token', (server, user) => user.at(server).revoke()],
      ['the site disconnects the account', (server, user) => server.runCommand('disconnect', user.account)],
      ['the site revokes the agent', (server, user) => server.runCommand('revokeAgent', user.agent.id)],
    ])('%s', async (_, revoke) => {
      const [one, other] = fixture.servers
      const user = fixture.newUser(newUser)
      await user.signIn()
      expect((await user.at(other).call('/bookings')).body).toEqual({ account: user.account })
      await revoke(one, user)
      expect([400, 401]).toContain((await user.at(other).call('/bookings')).status)
    })
  })
}

export function defineCrashTest(fixture, { kills }) {
  test(`every acknowledged sign-in and revocation survives ${kills} rounds of SIGKILL`, {
    timeout: 600_000,
  }, async () => {
    const agent = fixture.agents.addAgent()
    const expected = new Map()
    let interrupted = 0

    async function signInAndOut(server) {
      try {
        for (let n = 0; ; n++) {
          const user = userAt(server, n % 3 ? createUserV1 : createUserV01, agent)
          expect((await user.signIn()).status).toBe(200)
          if (n % 2) expect((await user.revoke()).status).toBe(200)
          expected.set(user, n % 2 ? 'revoked' : 'signed in')
        }
      } catch (error) {
        if (!server.child.killed) throw error
        interrupted++
      }
    }

    for (let round = 0; round < kills; round++) {
      const streams = Promise.all(times(6, (n) => signInAndOut(fixture.servers[n % 2])))
      // The second process must continue when the first dies, possibly holding a lock. Then both restart on the same data.
      for (const server of fixture.servers) {
        const targetCount = expected.size + 8
        await Promise.race([streams, waitUntil(() => expect(expected.size).toBeGreaterThan(targetCount))])
        await sleep((round * 7) % 30)
        await server.kill()
      }
      await streams
      fixture.servers = await Promise.all(times(2, fixture.startProcess))
    }

    expect(interrupted).toBe(6 * kills)
    for (const [user, state] of expected) {
      const statuses = [(await user.at(fixture.servers[0]).call('/bookings')).status, (await user.refresh()).status]
      expect(statuses, state).toEqual(state === 'revoked' ? [401, 400] : [200, 200])
    }
  })
}

export function defineShutdownTest(fixture) {
  test('after site.close() the process exits, and its sign-ins remain valid in another process', async () => {
    const server = await fixture.startProcess()
    onTestFinished(() => server.kill())
    const user = fixture.newUser().at(server)
    await user.signIn()
    await server.runCommand('close')
    await waitUntil(() => expect(server.child.exitCode).toBe(0))
    expect((await user.at(fixture.servers[1]).call('/bookings')).status).toBe(200)
  })
}

/** For processes with the default store timeout. `maxLatencyMs` limits the latency of each 503, in stress tests only. */
export function defineOutageTest(fixture, name, { fail, recover, maxLatencyMs = Number.POSITIVE_INFINITY }) {
  test(`${name}: agents get 503, non-agent requests are served, and the site recovers automatically`, {
    timeout: 120_000,
  }, async () => {
    const waitForSuccess = (request) => waitUntil(async () => expect((await request()).status).toBe(200))
    const [user, revoked] = [fixture.newUser(), fixture.newUser()]
    await waitForSuccess(user.signIn)
    await waitForSuccess(revoked.signIn)
    await waitForSuccess(() => revoked.revoke())
    const used = user.createAuthHeaders('GET', `${origin}/bookings`)
    const replay = ({ url }) => send(`${url}/bookings`, { headers: used })
    await replay(fixture.servers[0])

    await fail()
    try {
      const started = performance.now()
      const responses = await Promise.all(
        fixture.servers.flatMap((server) => [
          ...times(10, () => user.at(server).call('/bookings')),
          user.refresh(),
          revoked.at(server).call('/bookings'),
          replay(server),
        ]),
      )
      expect(performance.now() - started).toBeLessThan(maxLatencyMs)
      expect(countOutcomes(responses)).toEqual({ '503 temporarily_unavailable': responses.length })
      for (const { headers } of responses) expect(Number(headers.get('retry-after'))).toBeGreaterThan(0)
      expect(await fixture.sendConcurrently(2, ({ url }) => send(`${url}/rooms`))).toEqual({ 200: 2 })
      expect(await fixture.sendConcurrently(2, ({ url }) => send(`${url}/health`))).toEqual({ 503: 2 })
      expect(await fixture.servers[0].runCommand('failures')).not.toEqual([])
    } finally {
      await recover()
    }

    for (const server of fixture.servers) {
      await waitForSuccess(() => user.at(server).call('/bookings'))
      await waitForSuccess(() => send(`${server.url}/health`))
      expect((await revoked.at(server).call('/bookings')).body.error).toBe('invalid_token')
      expect((await replay(server)).body.error).toBe('invalid_dpop_proof')
    }
  })
}

import { Resolver } from 'node:dns/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { spyOnTimers } from '../../conversations/support.ts'
import { hosts } from '../../support/hosts.ts'
import { createKey } from '../../support/jws.ts'
import { advanceClock } from '../../support/site.ts'
import { matchError, useSite } from '../../support/suite.ts'
import { versions } from '../../support/wire-agent.ts'

const respondWith =
  (status, body = '', headers = {}) =>
  (_, response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body))
const respondWithPadding = (metadata, size) => respondWith(200, JSON.stringify(metadata).padEnd(size))

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  describe.each(versions)('in $version', ({ version, newUser }) => {
    /** The first request in which each version needs the agent's documents. */
    const sendFirstRequest = (agent, testSite = suite.testSite) => {
      const user = newUser(agent, testSite)
      return version === '0.1' ? user.start() : user.call('/rooms')
    }
    const matchRejection = (description?) =>
      version === '0.1'
        ? matchError(401, 'invalid_client', description)
        : matchError(400, 'invalid_session', description)
    const getUnavailableReasons = async (agent, testSite = suite.testSite) =>
      (await testSite.events('agent.unavailable'))
        .filter(({ agentId }) => agentId === agent.id)
        .map(({ reason }) => reason)

    test.each([
      [
        'D01-CLIENT-1 V1-CLIENT-2',
        'another client_id',
        { client_id: 'https://other.example/client.json' },
        /client_id/,
      ],
      ['D01-CLIENT-2 V1-CLIENT-3', 'keys on another domain', { jwks_uri: 'http://localhost/keys.json' }, /domain/],
      ['D01-CLIENT-2 V1-DISC-5', 'keys over plain HTTP', { jwks_uri: 'http://agent.example/keys.json' }, /HTTPS/],
      ['D01-CLIENT-2 V1-CLIENT-3', 'no jwks_uri', { jwks_uri: undefined }, /jwks_uri/],
      [
        'D01-CLIENT-2 V1-CLIENT-4',
        'a redirect to another domain',
        { redirect_uris: ['https://other.example/back'] },
        /domain/,
      ],
      ['D01-CLIENT-2 V1-CLIENT-4', 'a script as redirect', { redirect_uris: ['javascript:alert(1)'] }, /HTTPS/],
      [
        'V1-CLIENT-5',
        'a client secret',
        { token_endpoint_auth_method: 'client_secret_basic' },
        /token_endpoint_auth_method/,
      ],
    ])('%s rejects metadata with %s', async (_rule, _defect, metadata, description) => {
      expect(await sendFirstRequest(suite.agents.addAgent({ metadata }))).toMatchObject(matchRejection(description))
    })

    test('D01-CLIENT-2 V1-CLIENT-3 rejects a key set with a private key, and skips keys that it cannot use', async () => {
      const [leaky, mixed] = [suite.agents.addAgent(), suite.agents.addAgent()]
      leaky.jwks.keys.push(createKey().privateKey.export({ format: 'jwk' }))
      mixed.jwks.keys.unshift({ kty: 'OKP', crv: 'Ed25519', x: 'AA' }, null)
      expect(await sendFirstRequest(leaky)).toMatchObject(matchRejection(/public keys only/))
      expect((await sendFirstRequest(mixed)).status).toBe(200)
    })

    test.each([
      ['not_json', () => respondWith(200, '<!doctype html>')],
      ['not_json', (agent) => respondWith(200, JSON.stringify(agent.metadata).replace('{', '{"client_id":"x",'))],
      ['http_status', () => respondWith(403)],
      ['server_error', () => respondWith(503)],
      ['redirect', (agent) => respondWith(302, '', { location: agent.redirectUri })],
      ['too_large', (agent) => respondWithPadding(agent.metadata, 100 * 1024 + 1)],
      ['unreachable', () => (request) => request.socket.destroy()],
    ])(
      'D01-SEC-3 V1-CLIENT-1 a fetch that ends in %s is a protocol error, with the reason in an event',
      async (reason, createResponder) => {
        const agent = suite.agents.addAgent()
        agent.serve('client.json', createResponder(agent))
        expect(await sendFirstRequest(agent)).toMatchObject(matchRejection())
        expect([await getUnavailableReasons(agent), agent.countFetches('back')]).toEqual([[reason], 0])
      },
    )

    test('D01-SEC-3 a fetch from a stalled host times out', async () => {
      const testSite = await suite.another({ limits: { fetchTimeoutMs: 50 } })
      const agent = suite.agents.addAgent()
      agent.serve('client.json', (_, response) => response.writeHead(200).write('{'))
      expect(await sendFirstRequest(agent, testSite)).toMatchObject(matchRejection())
      expect(await getUnavailableReasons(agent, testSite)).toEqual(['timeout'])
    })

    test('takes a document of 100 KB, and one with a byte order mark', async () => {
      const agent = suite.agents.addAgent()
      agent.serve('client.json', respondWithPadding(agent.metadata, 100 * 1024))
      agent.serve('keys.json', respondWith(200, `\uFEFF${JSON.stringify(agent.jwks)}\r\n`))
      expect((await sendFirstRequest(agent)).status).toBe(200)
    })

    test('D01-CLIENT-1 D01-SEC-3 V1-DISC-5 V1-DISC-6 a public site neither accepts plain HTTP nor connects to loopback', async () => {
      const testSite = await suite.another({ origin: 'https://rooms.example' })
      const agent = suite.agents.addAgent()
      expect(await sendFirstRequest(agent, testSite)).toMatchObject(matchRejection(/HTTPS/))
      for (const hostname of ['127.0.0.1', 'localhost']) {
        const local = suite.agents.addAgent({
          origin: suite.agents.url.replace('http://127.0.0.1', `https://${hostname}`),
        })
        const response = await sendFirstRequest(local, testSite)
        expect(response).toMatchObject(matchRejection())
        expect(response.text).not.toContain(hostname)
        expect(await getUnavailableReasons(local, testSite)).toEqual(['private_address'])
      }
      expect(agent.countFetches('client.json')).toBe(0)
    })

    test.each([
      [undefined, 300],
      ['max-age=900', 900],
      ['no-store', 60],
      ['public, max-age=86400', 3600],
    ])(
      'D01-SEC-4 with Cache-Control %s, documents are fetched once and kept for %i s',
      async (cacheControl, seconds) => {
        const agent = suite.agents.addAgent()
        const headers = cacheControl ? { 'cache-control': cacheControl } : {}
        agent.serve('client.json', respondWith(200, agent.metadata, headers))
        agent.serve('keys.json', respondWith(200, agent.jwks, headers))
        advanceClock(0)
        await Promise.all([sendFirstRequest(agent), sendFirstRequest(agent), sendFirstRequest(agent)])
        advanceClock(seconds - 1)
        await sendFirstRequest(agent)
        expect(agent.countFetches('keys.json')).toBe(1)
        advanceClock(2)
        await sendFirstRequest(agent)
        expect(agent.countFetches('keys.json')).toBe(2)
      },
    )

    test('D01-SEC-4 an absurd max-age and Age do not get a document fetched for each request', async () => {
      const agent = suite.agents.addAgent()
      const endless = '9'.repeat(400)
      agent.serve('keys.json', respondWith(200, agent.jwks, { 'cache-control': `max-age=${endless}`, age: endless }))
      advanceClock(0)
      expect([(await sendFirstRequest(agent)).status, (await sendFirstRequest(agent)).status]).toEqual([200, 200])
      expect(agent.countFetches('keys.json')).toBe(1)
    })

    test('D01-SEC-4 a new key is fetched at once, but an unknown kid causes only one fetch in 30 s', async () => {
      const agent = suite.agents.addAgent()
      await sendFirstRequest(agent)
      for (const [wait, status] of [
        [0, 200],
        [29, matchRejection().status],
        [2, 200],
      ]) {
        advanceClock(wait)
        if (wait !== 2) agent.key = createKey()
        agent.jwks.keys = [{ ...agent.key.jwk, kid: agent.key.kid }]
        expect((await sendFirstRequest(agent)).status).toBe(status)
      }
      expect(agent.countFetches('keys.json')).toBe(3)
    })

    test('D01-SEC-4 keys are not fetched again just after a fetch, or for a bad signature by a known kid', async () => {
      const agent = suite.agents.addAgent()
      const { kid } = agent.key
      agent.key = createKey()
      expect(await sendFirstRequest(agent)).toMatchObject(matchRejection(/no key/))
      agent.key.kid = kid
      expect(await sendFirstRequest(agent)).toMatchObject(matchRejection(/signature/))
      expect(agent.countFetches('keys.json')).toBe(1)
    })

    test('a name that does not resolve is reported as unreachable', async () => {
      for (const method of ['resolve4', 'resolve6']) {
        const lookup = vi.spyOn(Resolver.prototype, method).mockRejectedValue(new Error('ENOTFOUND'))
        onTestFinished(() => lookup.mockRestore())
      }
      const agent = suite.agents.addAgent({ origin: 'https://agent.invalid' })
      expect(await sendFirstRequest(agent)).toMatchObject(matchRejection())
      expect(await getUnavailableReasons(agent)).toEqual(['unreachable'])
    })

    test('at concurrentFetches, the stale entry is served for one hour and no longer', async () => {
      const testSite = await suite.another({ limits: { concurrentFetches: 1, fetchTimeoutMs: 20_000 } })
      const [known, slow] = [suite.agents.addAgent(), suite.agents.addAgent()]
      advanceClock(0)
      await sendFirstRequest(known, testSite)
      const pendingResponse = new Promise((resolve) => slow.serve('client.json', (_, response) => resolve(response)))
      const waiting = sendFirstRequest(slow, testSite)
      const response = await pendingResponse
      advanceClock(3899)
      expect((await sendFirstRequest(known, testSite)).status).toBe(200)
      advanceClock(2)
      const timers = spyOnTimers('setTimeout', 20_000)
      const rejected = sendFirstRequest(known, testSite)
      await timers.fire()
      expect(await rejected).toMatchObject(matchError(503, 'temporarily_unavailable', /concurrentFetches/))
      response.end()
      await waiting
    })

    test('a failure is cached for 30 s', async () => {
      const agent = suite.agents.addAgent()
      agent.serve('client.json', respondWith(404))
      advanceClock(0)
      await sendFirstRequest(agent)
      agent.serve('client.json', agent.metadata)
      advanceClock(29)
      expect(await sendFirstRequest(agent)).toMatchObject(matchRejection())
      advanceClock(2)
      expect((await sendFirstRequest(agent)).status).toBe(200)
    })

    test('the stale entry is served for one hour while the host is down, but not after a 404', async () => {
      const [down, gone] = [suite.agents.addAgent(), suite.agents.addAgent()]
      advanceClock(0)
      await Promise.all([sendFirstRequest(down), sendFirstRequest(gone)])
      down.serve('client.json', respondWith(502))
      gone.serve('keys.json', respondWith(404))
      advanceClock(301)
      expect(await sendFirstRequest(gone)).toMatchObject(matchRejection())
      advanceClock(3598)
      expect((await sendFirstRequest(down)).status).toBe(200)
      advanceClock(2)
      expect(await sendFirstRequest(down)).toMatchObject(matchRejection())
    })

    test.each([
      ['newAgentsPerMinute', 20],
      ['firstFetchesPerMinute', 60],
    ])('D01-CLIENT-5 %s is %i, and exempts agents that are vetted or were verified before', async (name, limit) => {
      const store = host.kit.memoryStore()
      const [known, vetted] = [suite.agents.addAgent(), suite.agents.addAgent()]
      const options = { store, issuer: suite.testSite.url, agents: { vetted: [vetted.id] } }
      await sendFirstRequest(known, await suite.another(options))
      const testSite = await suite.another({ ...options, limits: { [name]: undefined } })
      expect(testSite.site.limits[name]).toBe(limit)
      const limitedSite = await suite.another({ ...options, limits: { [name]: 2 } })
      expect((await sendFirstRequest(suite.agents.addAgent(), limitedSite)).status).toBe(200)
      const late = suite.agents.addAgent()
      expect(await sendFirstRequest(late, limitedSite)).toMatchObject(matchError(429, 'rate_limited', new RegExp(name)))
      expect(late.countFetches('client.json')).toBe(0)
      expect([
        (await sendFirstRequest(known, limitedSite)).status,
        (await sendFirstRequest(vetted, limitedSite)).status,
      ]).toEqual([200, 200])
    })

    test('URLs on a vetted domain do not bypass firstFetchesPerMinute', async () => {
      const limits = { firstFetchesPerMinute: 2 }
      const testSite = await suite.another({ limits, agents: { vetted: [suite.agents.url] } })
      const [real, absent, late] = [1, 2, 3].map(() => suite.agents.addAgent())
      absent.serve('client.json', respondWith(404))
      expect((await sendFirstRequest(real, testSite)).status).toBe(200)
      expect(await sendFirstRequest(absent, testSite)).toMatchObject(matchRejection())
      expect(await sendFirstRequest(late, testSite)).toMatchObject(
        matchError(429, 'rate_limited', /firstFetchesPerMinute/),
      )
      expect(late.countFetches('client.json')).toBe(0)
      expect((await sendFirstRequest(real, testSite)).status).toBe(200)
    })

    test('part of concurrentFetches is reserved for verified and vetted agents', async () => {
      const vetted = suite.agents.addAgent()
      const testSite = await suite.another({
        limits: { concurrentFetches: 15, fetchTimeoutMs: 20_000 },
        agents: { vetted: [vetted.id] },
      })
      const pendingResponses = []
      const waiting = [1, 2, 3].map(() => {
        const agent = suite.agents.addAgent()
        agent.serve('client.json', (_, response) => pendingResponses.push(response))
        return sendFirstRequest(agent, testSite)
      })
      await expect.poll(() => pendingResponses.length, { timeout: 10_000 }).toBe(3)
      const timers = spyOnTimers('setTimeout', 20_000)
      const rejected = sendFirstRequest(suite.agents.addAgent(), testSite)
      await timers.fire()
      expect(await rejected).toMatchObject(matchError(503, 'temporarily_unavailable', /concurrentFetches/))
      expect((await sendFirstRequest(vetted, testSite)).status).toBe(200)
      for (const response of pendingResponses) response.end()
      await Promise.all(waiting)
    })
  })

  test('D01-CLIENT-5 new Sessions are limited per domain, renewals and vetted agents are not', async () => {
    const testSite = await suite.another({ limits: { newSessionsPerMinute: 2 } })
    const [first] = [await suite.started(testSite), await suite.started(testSite)]
    expect(await suite.v01(testSite).start()).toMatchObject(matchError(429, 'rate_limited', /newSessionsPerMinute/))
    expect((await first.start({ session_id: first.tokens.session_id })).status).toBe(200)
    await testSite.site.agents.vet(first.agent.id)
    expect((await first.start()).status).toBe(200)
  })

  test('renewals are limited per user and refreshes per grant, unless the agent is vetted', async () => {
    const testSite = await suite.another({ limits: { renewalsPerMinute: 1 } })
    const user = suite.v01(testSite)
    await user.signIn()
    const renew = () => user.start({ session_id: user.tokens.session_id })
    expect([(await renew()).status, (await user.refresh()).status]).toEqual([200, 200])
    expect(await renew()).toMatchObject(matchError(429, 'rate_limited', /renewalsPerMinute/))
    expect(await user.refresh()).toMatchObject(matchError(429, 'rate_limited', /renewalsPerMinute/))
    const other = suite.v01(testSite, user.agent)
    await other.signIn()
    expect((await other.refresh()).status).toBe(200)
    await testSite.site.agents.vet(user.agent.id)
    expect((await user.refresh()).status).toBe(200)
  })

  test("an agent's name reaches the application as one short line", async () => {
    const agent = suite.agents.addAgent({ metadata: { client_name: `Err\r\nand\u202e\u001b[2J ${'x'.repeat(500)}` } })
    expect((await suite.v1(undefined, agent).call('/rooms')).body.caller.agent.name).toMatch(/^Err and \[2J x{47}…$/)
  })
})

import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createKey } from '../support/jws.ts'
import { advanceClock, send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

async function getStatuses(count, request) {
  const seen = []
  while (seen.length < count) seen.push((await request()).status)
  return seen
}

describe.each(hosts)('on $name', (host) => {
  const mountRateLimit =
    (options) =>
    ({ app, site, kit, echo }) => {
      app.use(kit.tokenEndpoint(site), kit.rateLimit(site, options))
      app.route('GET', '/rooms', echo)
    }
  const suite = useSite(host, mountRateLimit({}))

  describe.each(versions)('in $version', ({ newUser }) => {
    async function createUsers(testSite, count, agent = suite.agents.addAgent()) {
      const users = Array.from({ length: count }, () => newUser(agent, testSite))
      for (const user of users) await user.start()
      return users
    }
    const callEach = async (users) => {
      const queue = [...users]
      return getStatuses(users.length, () => queue.shift().call('/rooms'))
    }

    test('D01-RATE-1 V1-RATE-1 D01-SEC-11 counts each user, responds with 429 with Retry-After, and resets after it', async () => {
      const testSite = await suite.another({}, mountRateLimit({ limit: 2, windowSeconds: 30 }))
      const [user, other] = await createUsers(testSite, 2)
      advanceClock(0)
      const { headers } = await user.call('/rooms')
      expect([headers.get('ratelimit-policy'), headers.get('ratelimit')]).toEqual([
        '"user";q=2;w=30',
        '"user";r=1;t=30',
      ])
      expect((await user.call('/rooms')).status).toBe(200)
      advanceClock(10)
      const over = await user.call('/rooms')
      expect(over).toMatchObject(matchError(429, 'rate_limited', /user limit of 2/))
      expect([over.headers.get('retry-after'), over.headers.get('ratelimit')]).toEqual(['20', '"user";r=0;t=20'])
      expect((await other.call('/rooms')).status).toBe(200)
      expect(await getStatuses(3, () => send(`${testSite.url}/rooms`))).toEqual([200, 200, 200])
      advanceClock(20)
      expect((await user.call('/rooms')).status).toBe(200)
    })

    test('V1-SESSION-4 neither a forged request nor a replay is charged to the user', async () => {
      const testSite = await suite.another({}, mountRateLimit({ limit: 2 }))
      const [user] = await createUsers(testSite, 1)
      const url = `${testSite.url}/rooms`
      const headers = user.createAuthHeaders('GET', url)
      const forged = { key: createKey() }
      await getStatuses(3, () => send(url, { headers }))
      await getStatuses(3, () => user.call('/rooms', { proof: forged, session: forged }))
      expect(await getStatuses(2, () => user.call('/rooms'))).toEqual([200, 429])
    })

    test('new User IDs and new agents run into the limit of their domain, unless vetted', async () => {
      const testSite = await suite.another({}, mountRateLimit({ limit: 5, perDomain: 3 }))
      const users = [...(await createUsers(testSite, 2)), ...(await createUsers(testSite, 2))]
      expect(await callEach(users)).toEqual([200, 200, 200, 429])
      await testSite.site.agents.vet(users[3].agent.id)
      expect(await callEach([users[3], users[0]])).toEqual([200, 429])
    })

    test('a limit per agent applies to a vetted one too', async () => {
      const testSite = await suite.another({ agents: { vetted: ['127.0.0.1'] } }, mountRateLimit({ perAgent: 2 }))
      expect(await callEach([...(await createUsers(testSite, 3)), ...(await createUsers(testSite, 1))])).toEqual([
        200, 200, 429, 200,
      ])
    })

    test('a limit per Session leaves the user their other Sessions', async () => {
      const [user] = await createUsers(await suite.another({}, mountRateLimit({ perSession: 1 })), 1)
      expect(await callEach([user, user])).toEqual([200, 429])
      user.sid = 'another'
      await user.start()
      expect(await callEach([user])).toEqual([200])
    })

    test('a limit on a route counts only there, beside the limit of the site', async () => {
      const testSite = await suite.another({}, (parts) => {
        mountRateLimit({ limit: 10 })(parts)
        parts.app.route('GET', '/search', parts.kit.rateLimit(parts.site, { limit: 1 }), parts.echo)
      })
      const [user] = await createUsers(testSite, 1)
      expect(await callEach([user, user])).toEqual([200, 200])
      expect(await getStatuses(2, () => user.call('/search'))).toEqual([200, 429])
      expect((await user.call('/rooms')).headers.get('ratelimit')).toMatch('r=5;')
    })

    test('a limit under a path is not charged for requests elsewhere', async () => {
      const testSite = await suite.another({}, ({ app, site, kit, echo }) => {
        app.use(kit.tokenEndpoint(site), kit.verifier(site))
        app.useUnder('/api', kit.rateLimit(site, { limit: 2 }))
        for (const path of ['/rooms', '/api/rooms']) app.route('GET', path, echo)
      })
      const [user] = await createUsers(testSite, 1)
      await user.call('/api/rooms')
      await callEach([user, user])
      expect(await getStatuses(2, () => user.call('/api/rooms'))).toEqual([200, 429])
    })

    test('report-only emits the event and rejects nothing', async () => {
      const testSite = await suite.another({}, mountRateLimit({ limit: 1, reportOnly: true }))
      const [user] = await createUsers(testSite, 1)
      expect(await callEach([user, user])).toEqual([200, 200])
      expect(await testSite.events('limit.exceeded')).toMatchObject([
        { agentId: user.agent.id, limit: 'user', reportOnly: true },
      ])
    })

    test('a verified, limited request is one store call', async () => {
      const store = host.kit.memoryStore()
      const [user] = await createUsers(await suite.another({ store }), 1)
      await user.signIn()
      await user.call('/rooms')
      const spies = ['admit', 'get', 'write'].map((method) => vi.spyOn(store, method))
      await user.call('/rooms')
      expect(spies.map((spy) => spy.mock.calls.length)).toEqual([1, 0, 0])
    })
  })

  test('by default a user has 600 a minute, and a domain 100 times its users’ limit', async () => {
    expect((await suite.v1().call('/rooms')).headers.get('ratelimit-policy')).toBe('"user";q=600;w=60')
    const user = suite.v1(await suite.another({}, mountRateLimit({ limit: 1 })))
    let sub = 0
    const seen = await getStatuses(101, () => user.call('/rooms', { session: { claims: { sub: `user-${sub++}` } } }))
    expect(seen.indexOf(429)).toBe(100)
  })

  test('D01-RATE-1 V1-RATE-1 a joined browser shares the limit, and gets a page', async () => {
    const testSite = await suite.another({}, (parts) => {
      parts.app.use(parts.kit.browserSession(parts.site, { trust: 'any', loginCookies: [] }))
      mountRateLimit({ limit: 1 })(parts)
    })
    const user = await suite.started(testSite)
    const { cookie } = await user.join()
    await user.call('/rooms')
    const { status, headers } = await send(`${testSite.url}/rooms`, { headers: { cookie } })
    expect([status, headers.get('content-type'), headers.has('retry-after')]).toEqual([
      429,
      'text/html; charset=utf-8',
      true,
    ])
  })
})

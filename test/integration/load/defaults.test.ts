// Boundary tests for the default limits that no package's own suite covers.
import { once } from 'node:events'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { createKey, now } from '../../support/jws.ts'
import { advanceClock } from '../../support/site.ts'
import { times } from '../../support/stores.ts'
import { matchError, useSite } from '../../support/suite.ts'
import { waitUntil } from '../../support/wait.ts'
import { createDpopProof } from '../../support/wire-agent.ts'

const TOKEN_REQUEST = 'POST /poppy/token HTTP/1.1\r\nHost: x\r\nContent-Type: application/x-www-form-urlencoded\r\n'

/** Intercepts subsequent timers with a delay of `ms`, and returns their callbacks. */
function interceptTimers(ms) {
  const caught = []
  const { setTimeout } = globalThis
  const spy = vi.spyOn(globalThis, 'setTimeout').mockImplementation((callback, delay, ...rest) => {
    if (delay !== ms) return setTimeout(callback, delay, ...rest)
    caught.push(callback)
    return setTimeout(() => {}, delay)
  })
  onTestFinished(() => spy.mockRestore())
  return caught
}

describe.each([hosts[1], hosts[3]])('on $name', (host) => {
  const suite = useSite(host)
  const callAsAgent = (agent, testSite?) => suite.v1(testSite, agent).call('/rooms')

  test('a JWT may be 8 KB, and nest 32 levels', async () => {
    const user = await suite.started()
    const createProof = (claims) =>
      createDpopProof(user.dpopKey, 'GET', `${suite.testSite.url}/rooms`, user.tokens.access_token, { claims })
    const call = (dpop) => user.call('/rooms', { headers: { dpop } })
    const createPaddedProof = (length) => createProof({ padding: 'x'.repeat(length) })
    let length = Math.floor((8192 - createPaddedProof(0).length) * 0.75) - 2
    while (createPaddedProof(length + 1).length <= 8192) length++
    expect((await call(createPaddedProof(length))).status).toBe(200)
    expect(await call(createPaddedProof(length + 1))).toMatchObject(matchError(401, 'invalid_dpop_proof', /8192 bytes/))

    const createNestedProof = (levels) =>
      createProof({ deep: JSON.parse('['.repeat(levels - 1) + ']'.repeat(levels - 1)) })
    expect((await call(createNestedProof(32))).status).toBe(200)
    expect(await call(createNestedProof(33))).toMatchObject(matchError(401, 'invalid_dpop_proof', /32 levels/))
  })

  test('a JSON body may nest 32 levels', async () => {
    const user = suite.v1()
    const post = async (levels) => {
      const deep = JSON.parse('['.repeat(levels - 1) + ']'.repeat(levels - 1))
      return user.call('/poppy/join/authorize', { json: { code: (await user.openJoinPage()).code, deep } })
    }
    expect((await post(32)).status).toBe(204)
    expect(await post(33)).toMatchObject(matchError(400, 'invalid_request', /32 levels/))
  })

  test('D01-DPOP-5 V1-VERIFY-8 iat may be 60 s old, with 30 s of clock skew in either direction', async () => {
    const [draft, user] = [await suite.started(), suite.v1()]
    vi.useFakeTimers({ toFake: ['Date'], now: now() * 1000 })
    const callWithIatOffset = (offset) => {
      const overrides = { claims: { iat: now() + offset } }
      return Promise.all([draft.call('/rooms', { proof: overrides }), user.call('/rooms', { session: overrides })])
    }
    const matchSkewErrors = (by) => [matchError(401, 'invalid_dpop_proof', by), matchError(400, 'invalid_session', by)]
    for (const offset of [-90, 30])
      expect(await callWithIatOffset(offset)).toMatchObject([{ status: 200 }, { status: 200 }])
    expect(await callWithIatOffset(-91)).toMatchObject(matchSkewErrors(/91 s behind/))
    expect(await callWithIatOffset(31)).toMatchObject(matchSkewErrors(/31 s ahead/))
  })

  test('an assertion may last 300 s, and be up to 30 s past its exp', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: now() * 1000 })
    const start = (iat, exp) => suite.v01().start({}, { assertion: { claims: { iat: now() + iat, exp: now() + exp } } })
    expect((await start(-329, -29)).status).toBe(200)
    expect(await start(-330, -29)).toMatchObject(matchError(400, 'invalid_grant', /300 s/))
    expect(await start(-330, -30)).toMatchObject(matchError(400, 'invalid_grant', /expired/))
  })

  test.each([
    ['in time', 400, (socket) => socket.write('b')],
    ['too late', 408, (_, expire) => expire()],
  ])('the body timeout is 10 s: a body that ends %s gets %i', async (_, status, finish) => {
    const timers = interceptTimers(10_000)
    const socket = connect(new URL(suite.testSite.url).port, '127.0.0.1')
    socket.write(`${TOKEN_REQUEST}Connection: close\r\nContent-Length: 3\r\n\r\na=`)
    await waitUntil(() => expect(timers).toHaveLength(1))
    finish(socket, timers[0])
    expect(await text(socket)).toMatch(`HTTP/1.1 ${status}`)
  })

  test('the fetch timeout is 3 s', async () => {
    const deadline = new AbortController()
    const spy = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal)
    onTestFinished(() => spy.mockRestore())
    expect((await callAsAgent()).status).toBe(200)
    const stalling = suite.agents.addAgent()
    stalling.serve('client.json', () => deadline.abort())
    expect(await callAsAgent(stalling)).toMatchObject(matchError(400, 'invalid_session', /3000 ms/))
    expect(spy.mock.calls).toEqual([[3000], [3000], [3000]])
  })
})

describe('independently of the framework', () => {
  const suite = useSite(hosts[1])
  const callAsAgent = (agent, testSite) => suite.v1(testSite, agent).call('/rooms')
  const statuses = async (agents, testSite) =>
    (await Promise.all(agents.map((agent) => callAsAgent(agent, testSite)))).map(({ status }) => status)
  const createAgents = (count, hostname = () => '127.0.0.1') =>
    times(count, (n) => suite.agents.addAgent({ origin: suite.agents.url.replace('127.0.0.1', hostname(n)) }))

  test('the store timeout is 1 s', async () => {
    const { site } = await suite.another({})
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    const callWithLatency = (ms) => {
      site.storage.store.get = () => new Promise((resolve) => setTimeout(resolve, ms, []))
      return site.storage.get([]).catch(({ status }) => status)
    }
    const calls = Promise.all([callWithLatency(999), callWithLatency(1001)])
    await vi.advanceTimersByTimeAsync(1001)
    expect(await calls).toEqual([[], 503])
  })

  test.each([
    ['https://a.b.agent.example/client.json', 'agent.example'],
    ['https://a.agent.co.uk:8443/client.json', 'agent.co.uk'],
    ['https://a.agent.github.io/client.json', 'agent.github.io'],
  ])('%s is counted under %s', (clientId, domain) => {
    expect(suite.testSite.site.policy.getStatus(clientId).domain).toBe(domain)
  })

  test('D01-CLIENT-5 a domain may introduce 20 new agents per minute across its subdomains', async () => {
    const testSite = await suite.another({ limits: { newAgentsPerMinute: undefined } })
    const [late, ...first] = createAgents(21, (n) => `a${n}.agent.localhost`)
    advanceClock(0)
    expect(await statuses(first, testSite)).toEqual(first.map(() => 200))
    advanceClock(59)
    expect(await callAsAgent(late, testSite)).toMatchObject(matchError(429, 'rate_limited', /newAgentsPerMinute/))
    expect(
      await statuses(
        createAgents(1, () => 'other.localhost'),
        testSite,
      ),
    ).toEqual([200])
    advanceClock(2)
    expect(await statuses([late], testSite)).toEqual([200])
  })

  test('an address that has exhausted firstFetchesPerMinute can still call as an agent that is cached', async () => {
    const testSite = await suite.another({ limits: { firstFetchesPerMinute: 1 } })
    const [cached, late] = createAgents(2)
    await callAsAgent(cached, testSite)
    expect(await callAsAgent(late, testSite)).toMatchObject(matchError(429, 'rate_limited', /firstFetchesPerMinute/))
    expect(await statuses([cached], testSite)).toEqual([200])
  })

  test('of 32 concurrent fetches, untrusted clients may use 16, verified agents 12 more, and vetted agents the rest', async () => {
    const [untrusted, known, vetted] = [
      createAgents(17, (n) => `new${n}.localhost`),
      createAgents(13, (n) => `known${n}.localhost`),
      createAgents(5),
    ]
    const testSite = await suite.another({
      limits: { fetchTimeoutMs: 61_000 },
      agents: { vetted: vetted.map(({ id }) => id) },
    })
    await statuses(known, testSite)
    for (const agent of known) agent.key = createKey()
    const [pendingResponses, waiting, timers] = [[], [], interceptTimers(61_000)]
    for (const [late, ...admitted] of [untrusted, known, vetted]) {
      const count = pendingResponses.length + admitted.length
      for (const agent of admitted) agent.serve('client.json', (_, response) => pendingResponses.push(response))
      waiting.push(statuses(admitted, testSite))
      await waitUntil(() => expect(pendingResponses).toHaveLength(count))
      const lateResponse = callAsAgent(late, testSite)
      // A verified agent does not wait for a slot, because it has a cached entry.
      if (!known.includes(late)) {
        await waitUntil(() => expect(timers).toHaveLength(1))
        timers.pop()()
      }
      await lateResponse
      expect((await testSite.events('agent.unavailable')).at(-1)).toMatchObject({ agentId: late.id, reason: 'busy' })
    }
    for (const response of pendingResponses) response.end()
    await Promise.all(waiting)
  })

  test('a body sent in one-byte chunks uses little more memory than its length', async () => {
    setFlagsFromString('--expose-gc')
    const collect = runInNewContext('gc')
    const heapUsed = () => collect() ?? process.memoryUsage().heapUsed
    const length = 200_000
    const { url, server } = await suite.another({ limits: { bodyBytes: 2 * length, bodyTimeoutMs: 60_000 } })
    const sent = Buffer.from(`${TOKEN_REQUEST}Transfer-Encoding: chunked\r\n\r\n${'1\r\nx\r\n'.repeat(length)}`)
    const before = heapUsed()
    const socket = connect(new URL(url).port, '127.0.0.1')
    socket.write(sent)
    const [request] = await once(server, 'request')
    await waitUntil(() => expect([request.socket.bytesRead, request.readableLength]).toEqual([sent.length, 0]))
    expect(heapUsed() - before).toBeLessThan(15 * length)
    socket.destroy()
  })
})

import { fork } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { createSite } from 'poppy-kit/express'
import { afterAll, beforeAll, beforeEach, expect, vi } from 'vitest'
import { SOURCE_CONDITION } from '../../support/processes.ts'
import { send } from '../../support/site.ts'
import { countOutcomes, origin, userAt } from '../../support/site-processes.ts'
import { kill, nextMessage, times } from '../../support/stores.ts'
import { createUserV1, createUserV01, startAgentHost } from '../../support/wire-agent.ts'

const NODE_FLAGS = [SOURCE_CONDITION, '--expose-gc', '--max-old-space-size=256', '--no-network-family-autoselection']
const MAX_LATENCY_MS = 2000

/** Runs one site in a child process for a whole `describe`, so that each load test inherits the state of the previous ones. */
export function useLoadedSite(framework) {
  const now = Date.now()
  const stopClock = () => void vi.useFakeTimers({ toFake: ['Date'], now })
  let child
  let agents
  let vetted
  let signedIn
  let idCounter = 0

  const fixture = {
    url: undefined,
    site: createSite({ name: 'Rooms', origin }),
    /** Names under `localhost` are loopback with no DNS lookup, and each is a separate domain. */
    createDomain: () => agents.url.replace('127.0.0.1', `d${idCounter++}.localhost`),
    createAgent: (domain = fixture.createDomain(), metadata?) => agents.addAgent({ origin: domain, metadata }),
    /** A header that names a new network, as the site's proxy would. */
    createAddressHeader: () => ({
      'x-forwarded-for': `2001:db8:${(idCounter >> 16).toString(16)}:${(idCounter++ & 0xffff).toString(16)}::1`,
    }),
    /** An agent whose documents the site has fetched. */
    async createCachedAgent(domain?, metadata?) {
      const agent = fixture.createAgent(domain, metadata)
      expect(
        (await createUserV1(agent, fixture).call('/rooms', { headers: fixture.createAddressHeader() })).status,
      ).toBe(200)
      return agent
    },
    /** Vetted agents whose documents the site has not fetched. */
    unfetchedAgents: [],

    /** Sends `count` requests alongside non-agent and vetted traffic, and returns the count of each outcome. */
    async runLoad(count, request, { concurrency = 20, maxLatencyMs = MAX_LATENCY_MS } = {}) {
      const responses = []
      const latencies = []
      let sent = 0
      const sendSequentially = async () => {
        while (sent < count) {
          const started = performance.now()
          const { status, body } = await request(sent++)
          responses.push({ status, body: { error: body?.error } })
          if (status >= 400) latencies.push(Math.round(performance.now() - started))
        }
      }
      let isDone = false
      const loadRun = Promise.all(times(concurrency, sendSequentially)).finally(() => {
        isDone = true
      })
      const [, served] = await Promise.all([loadRun, sendBackgroundTraffic(() => isDone)]).finally(() => {
        sent = count
      })

      child.send('memory')
      const { errors, ...memory } = await nextMessage(child)
      const rejectionMs = latencies.sort((a, b) => a - b)[Math.floor(latencies.length * 0.99)] ?? 0
      const outcomes = countOutcomes(responses)
      console.log(expect.getState().currentTestName, JSON.stringify({ outcomes, rejectionMs, ...served, ...memory }))
      expect(errors).toEqual([])
      expect(rejectionMs, 'the 99th percentile of rejection latency').toBeLessThan(maxLatencyMs)
      expect(served.slowestBackgroundMs, 'the slowest background request').toBeLessThan(2 * maxLatencyMs)
      return outcomes
    },
  }

  async function sendBackgroundTraffic(isFinished) {
    const sendAsUser = (path) => send(fixture.url + path, { headers: { cookie: 'login=ada' } })
    for (let backgroundRounds = 1, slowestBackgroundMs = 0; ; backgroundRounds++) {
      const started = performance.now()
      const isLast = isFinished()
      const anonymousUser = createUserV01(vetted, fixture)
      signedIn.sub = randomUUID()
      const responses = await Promise.all([
        sendAsUser('/rooms'),
        sendAsUser('/poppy/agents'),
        signedIn.call('/bookings'),
        anonymousUser.start().then((response) => (response.status === 200 ? anonymousUser.call('/rooms') : response)),
      ])
      expect(countOutcomes(responses), 'non-agent requests and the vetted agent').toEqual({ 200: 4 })
      slowestBackgroundMs = Math.max(slowestBackgroundMs, Math.round(performance.now() - started))
      if (isLast) return { backgroundRounds, slowestBackgroundMs }
      await sleep(200)
    }
  }

  beforeAll(async () => {
    stopClock()
    agents = await startAgentHost()
    vetted = fixture.createAgent()
    fixture.unfetchedAgents = times(2, () => fixture.createAgent())
    fixture.vettedDomain = fixture.createDomain()
    const list = [...[vetted, ...fixture.unfetchedAgents].map(({ id }) => id), new URL(fixture.vettedDomain).hostname]
    const settings = JSON.stringify({ origin, framework, now, vetted: list })
    child = fork(new URL('server.ts', import.meta.url), [settings], { execArgv: NODE_FLAGS })
    fixture.url = `http://127.0.0.1:${await nextMessage(child)}`
    signedIn = userAt(fixture, createUserV1, vetted, { dpop: true })
    await signedIn.signIn()
  })
  beforeEach(stopClock)
  afterAll(() => Promise.all([kill(child), agents.close()]))
  return fixture
}

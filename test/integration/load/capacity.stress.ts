// Every limit is at its default, except for the fixture's `rateLimit` of 50. Every connection stays on loopback.
import { randomUUID } from 'node:crypto'
import { memoryStore } from 'poppy-kit/express'
import { describe, expect, onTestFinished, test } from 'vitest'
import { sendMessage, waitForCompanyMessages } from '../../operations/requests.ts'
import { createDirectRequest } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { sendWithNodeHttp } from '../../support/node-http.ts'
import { advanceClock, send, startSite } from '../../support/site.ts'
import { countOutcomes, userAt } from '../../support/site-processes.ts'
import { times } from '../../support/stores.ts'
import { createUserV1, createUserV01, startAgentHost } from '../../support/wire-agent.ts'
import { mountAllMiddleware } from './all-middleware.ts'
import { useLoadedSite } from './load-fixture.ts'

const DOMAIN_COUNT = 30
const HELD_PER_PROCESS = 10_000
const LIMITED = '429 rate_limited'

describe('with a 256 MB heap', { timeout: 600_000 }, () => {
  const fixture = useLoadedSite('Express 5')

  test('a signed-in user, a vetted agent and a person are served while 30 anonymous domains are at their limits', async () => {
    const agents = []
    for (let index = 0; index < DOMAIN_COUNT; index++) agents.push(await fixture.createCachedAgent())
    const createAnonymousUser = (index) => createUserV1(agents[index % DOMAIN_COUNT], fixture)
    const conversations = []

    /** A new customer of one of the 30 domains signs in, gets a reply and is listed for the staff. */
    async function serveCustomer() {
      const customer = userAt(fixture, createUserV1, agents[0], { dpop: true })
      const link = createDirectRequest(customer, fixture).url
      expect((await send(link, { headers: fixture.createAddressHeader() })).status).toBe(303)
      await customer.signIn()
      const id = (await sendMessage(customer, undefined, { text: 'Hello' })).body.conversation_id
      await waitForCompanyMessages(customer, id, 1)
      expect((await customer.call(`/poppy/conversations/${id}/events?wait=1`)).status).toBe(200)
      await customer.call(`/poppy/conversations/${id}/handoff`, { json: { id: randomUUID() } })
      expect((await send(`${fixture.url}/waiting`)).body).toContain(id)
    }
    async function runPhase(count, request, options?) {
      const [outcomes] = await Promise.all([fixture.runLoad(count, request, options), serveCustomer()])
      await serveCustomer()
      return outcomes
    }

    const requestHandoff = async (index) => {
      const user = createAnonymousUser(index)
      const id = (await sendMessage(user, undefined, { text: 'Hello' })).body.conversation_id
      conversations.push({ user, id })
      return user.call(`/poppy/conversations/${id}/handoff`, { json: { id: randomUUID() } })
    }
    expect(await runPhase(1100, requestHandoff)).toEqual({ 202: 1100 })
    const startSlowTurn = (index) => sendMessage(createAnonymousUser(index), undefined, { text: 'Slow' })
    expect(await runPhase(600, startSlowTurn)).toEqual({ 201: 600 })

    const abort = new AbortController()
    onTestFinished(() => abort.abort())
    const openStream = async (index) => {
      const { user, id } = conversations[index % conversations.length]
      const path = `/poppy/conversations/${id}/events`
      const credentials = Object.entries(user.createAuthHeaders('GET', fixture.site.urls.publicUrl(path))).filter(
        ([, value]) => value,
      )
      const headers = { ...Object.fromEntries(credentials), accept: 'text/event-stream' }
      const response = await fetch(fixture.url + path, { headers, signal: abort.signal })
      // An unreferenced response is cancelled when it is collected.
      user.streams = [...(user.streams ?? []), response]
      return { status: response.status, body: response.ok ? undefined : await response.json() }
    }
    expect(await runPhase(HELD_PER_PROCESS / 2 + 100, openStream)).toEqual({
      200: HELD_PER_PROCESS / 2,
      [LIMITED]: 100,
    })

    const stallFetch = (index) => {
      const agent = fixture.createAgent(new URL(agents[index % DOMAIN_COUNT].id).origin)
      agent.serve('client.json', () => {})
      return createUserV1(agent, fixture).call('/rooms', { headers: fixture.createAddressHeader() })
    }
    expect(await runPhase(60, stallFetch, { concurrency: 60, maxLatencyMs: 10_000 })).toHaveProperty([
      '503 temporarily_unavailable',
    ])

    const sendLargeMessage = (index) =>
      sendMessage(createAnonymousUser(index), undefined, { text: '€'.padEnd(60_000, 'x') })
    expect(Object.keys(await runPhase(500, sendLargeMessage)).sort()).toEqual(['201', LIMITED])
    expect(await runPhase(60, (index) => createUserV01(agents[index % DOMAIN_COUNT], fixture).start())).toEqual({
      [LIMITED]: 60,
    })
  })
})

test('an unvetted agent with 100,000 signed-in users gets no 429 when a tenth refresh in one minute', {
  timeout: 600_000,
}, async () => {
  const agentHost = await startAgentHost()
  const testSite = await startSite(hosts[1], mountAllMiddleware(), { store: memoryStore() })
  onTestFinished(() => Promise.all([agentHost.close(), testSite.close()]))
  const [{ site }, agent] = [testSite, agentHost.addAgent()]
  const agentStatus = await site.policy.requireAllowed(agent.id)
  // The clock is stopped, so that all refreshes are in one window however slow the machine is.
  advanceClock(0)
  const refreshTokens = []
  for (let index = 0; index < 100_000; index++) {
    const version = index % 20 === 0 ? '0.1' : '1.0'
    const fields = {
      versions: [version],
      scopes: ['poppy:read'],
      userId: version === '0.1' ? `usr_${index}` : undefined,
    }
    const pending = await site.grants.approve({
      method: 'direct',
      agent: { id: agent.id, name: 'Errand', keyless: false },
      agentStatus,
      account: `account-${index}`,
      scopes: new Map([['poppy:read', 'poppy:read']]),
      versions: [version],
      ttlMs: 60_000,
    })
    const token = await site.tokens.issueRefresh(await site.grants.redeem(pending.id, fields), version)
    if (index % 10 === 0) refreshTokens.push([version, token])
  }

  const responses = []
  const refreshSequentially = async () => {
    while (refreshTokens.length > 0) {
      const [version, refresh_token] = refreshTokens.pop()
      const user = (version === '0.1' ? createUserV01 : createUserV1)(agent, { ...testSite, http: sendWithNodeHttp })
      const { status, body } = await user.token({ grant_type: 'refresh_token', refresh_token })
      responses.push({ status, body: { error: body.error } })
    }
  }
  await Promise.all(times(20, refreshSequentially))
  expect(countOutcomes(responses)).toEqual({ 200: 10_000 })
})

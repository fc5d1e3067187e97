import { describe, expect, test, vi } from 'vitest'
import { mountAllMiddleware } from '../../integration/load/all-middleware.ts'
import { sendMessage } from '../../operations/requests.ts'
import { submitPassword } from '../../sign-in/mediated-support.ts'
import { postAsAgent } from '../../sign-in/support.ts'
import { createDirectRequest } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { advanceClock, send } from '../../support/site.ts'
import { fill, times } from '../../support/stores.ts'
import { matchError, useSite } from '../../support/suite.ts'

const STORE_BYTES = 2 ** 21
const MAX_MESSAGES = 100
const TEXT = 'x'.repeat(60_000)
const matchShareError = (scope) => matchError(429, 'rate_limited', new RegExp(`${scope}.*storeBytes`))

describe.each(hosts)('shared capacity on $name', (host) => {
  const suite = useSite(host)
  const createAgent = (domain) =>
    suite.agents.addAgent({ origin: suite.agents.url.replace('127.0.0.1', `${domain}.localhost`) })
  const startFullSite = (options = {}, middlewareOptions?) =>
    suite.another(
      { store: host.kit.memoryStore(), limits: { storeBytes: STORE_BYTES }, ...options },
      mountAllMiddleware(middlewareOptions),
    )

  /** Sends large messages, each as a new user, until one is rejected. */
  async function fillShare(testSite, agent) {
    const ids = []
    while (ids.length < MAX_MESSAGES) {
      const response = await sendMessage(suite.v1(testSite, agent), undefined, { text: TEXT })
      if (response.status !== 201) return { response, ids }
      ids.push(response.body.conversation_id)
    }
    throw new Error(`${MAX_MESSAGES} messages were accepted; expected a rejection.`)
  }

  test('anonymous domains fill only their shares of the store, and every other class is served', async () => {
    const testSite = await startFullSite()
    const agents = ['a', 'b', 'c', 'd'].map(createAgent)
    expect((await fillShare(testSite, agents[0])).response).toMatchObject(matchShareError('domain'))
    expect((await suite.v1(testSite, agents[0]).call('/rooms')).status).toBe(200)
    expect((await fillShare(testSite, agents[1])).ids).toHaveLength(3)
    await fillShare(testSite, agents[2])
    expect(await fillShare(testSite, agents[3])).toMatchObject({ ids: [], response: matchShareError('not signed in') })
    expect(await suite.v01(testSite, agents[3]).start()).toMatchObject(matchShareError('not signed in'))

    const customer = suite.v1(testSite, agents[0])
    await customer.signIn()
    expect((await sendMessage(customer, undefined, { text: 'Hello' })).status).toBe(201)
    expect((await send(createDirectRequest(customer, testSite).url)).status).toBe(303)
    await testSite.site.agents.vet(agents[3].id)
    expect((await suite.v01(testSite, agents[3]).start()).status).toBe(200)
    advanceClock(41 * 86_400)
    expect((await suite.v01(testSite, agents[0]).start()).status).toBe(200)
  })

  test("a user at their share can still close, and the agent's other users are served", async () => {
    const [testSite, agent] = [await startFullSite(), createAgent('a')]
    const user = suite.v1(testSite, agent)
    const id = (await sendMessage(user, undefined, { text: 'x'.repeat(16_000) })).body.conversation_id
    expect(await sendMessage(user, id, { text: 'More' })).toMatchObject(matchShareError('this user'))
    expect((await user.call(`/poppy/conversations/${id}/close`, { json: { id: 'close' } })).status).toBeLessThan(300)
    expect((await sendMessage(suite.v1(testSite, agent), undefined, { text: 'Hello' })).status).toBe(201)
  })

  test('a share applies to every process of a store', async () => {
    const [store, agent] = [host.kit.memoryStore(), createAgent('a')]
    const options = { store, issuer: suite.testSite.url }
    await fillShare(await startFullSite(options), agent)
    // The second process reads the shared counter when it first adds to it.
    expect((await fillShare(await startFullSite(options), agent)).ids).toHaveLength(1)
  })

  test("revokeAgent deletes anonymous conversations and frees their share, and keeps a customer's", async () => {
    const [testSite, agent] = [await startFullSite({ limits: { storeBytes: 8 * STORE_BYTES } }), createAgent('a')]
    const desk = host.kit.staffDesk(testSite.site)
    const customer = suite.v1(testSite, agent)
    const keptId = (await sendMessage(customer, undefined, { text: 'Hello' })).body.conversation_id
    await customer.signIn()
    await sendMessage(customer, keptId, { text: 'Signed in' })
    const { ids } = await fillShare(testSite, agent)
    expect(ids.length).toBeGreaterThan(16)
    await testSite.site.revokeAgent(agent.id)
    expect(await Promise.all(ids.map((id) => desk.get(id)))).toEqual(ids.map(() => undefined))
    expect(await desk.get(keptId)).toMatchObject({ id: keptId })
    expect((await fillShare(testSite, createAgent('a'))).ids.length).toBeGreaterThan(16)
  })

  test("replay records of requests that no grant backs are limited by their domain's share", async () => {
    const [testSite, agent] = [await startFullSite(), createAgent('a')]
    const [user, customer] = times(2, () => suite.v1(testSite, agent))
    await customer.signIn()
    testSite.site.storeUsage.chargeEntries(testSite.site.policy.getStatus(agent.id), undefined, STORE_BYTES / 5 / 256)
    const responses = await Promise.all([
      user.call('/rooms'),
      user.token({ grant_type: 'refresh_token', refresh_token: 'poppy10_rt_unknown' }),
      postAsAgent(user, testSite, 'revoke', { token: 'unknown' }),
      postAsAgent(user, testSite, 'par', createDirectRequest(user, testSite).params),
    ])
    expect(responses).toMatchObject(times(4, () => matchShareError('domain')))
    expect([(await customer.call('/bookings')).status, (await customer.refresh()).status]).toEqual([200, 200])
    expect((await postAsAgent(customer, testSite, 'revoke', { token: customer.tokens.access_token })).status).toBe(200)
  })

  test("wrong passwords that an account's limit rejects are not charged to the domain", async () => {
    const limits = { mediatedAccountFailures: 1, mediatedAgentFailures: 2, mediatedFailureMs: 1 }
    const user = suite.v1(await startFullSite({}, { signIn: { limits } }))
    const statuses = []
    for (const member of ['ada', 'ada', 'ada', 'bob', 'eve']) statuses.push((await submitPassword(user, member)).status)
    expect(statuses).toEqual([400, 429, 429, 400, 429])
  })

  test('health reports a store that is full or cannot be written', async () => {
    const store = host.kit.memoryStore({ maxEntries: 100 })
    const { site } = await suite.another({ store })
    expect(await site.health()).toEqual({ ok: true })
    vi.spyOn(store, 'write').mockRejectedValueOnce(new Error('Read-only.'))
    expect(await site.health()).toEqual({ ok: false })
    await fill((n) => store.write([{ key: `{${n}}`, value: '' }]))
    expect(await site.health()).toEqual({ ok: false })
  })

  test("requests over a user's rate limit are not charged to the domain, whose limit spares signed-in users", async () => {
    const [testSite, agent] = [await startFullSite({}, { rateLimit: { limit: 1, perDomain: 2 } }), createAgent('a')]
    const [first, second, third, customer] = times(4, () => suite.v1(testSite, agent))
    await customer.signIn()
    const statuses = []
    for (const user of [first, first, first, second, third, customer]) statuses.push((await user.call('/rooms')).status)
    expect(statuses).toEqual([200, 429, 429, 200, 429, 200])
  })

  test('one grant is rate-limited across its User IDs', async () => {
    const customer = suite.v1(await startFullSite({}, { rateLimit: { limit: 1 } }))
    await customer.signIn()
    const statuses = []
    for (let index = 0; index < 11; index++)
      statuses.push((await Object.assign(customer, { sub: `user-${index}` }).call('/rooms')).status)
    expect(statuses).toEqual([...times(10, () => 200), 429])
  })

  test('a refresh counts renewalsPerMinute in the store call that claims its assertion', async () => {
    const store = host.kit.memoryStore()
    const customer = suite.v1(await suite.another({ store }))
    await customer.signIn()
    const admitSpy = vi.spyOn(store, 'admit')
    expect((await customer.refresh()).status).toBe(200)
    expect(admitSpy.mock.calls.map(([{ counts }]) => counts.length)).toEqual([1])
  })

  test('40 agents that need a fetch at the same time are all served', async () => {
    const testSite = await suite.another({ limits: { fetchTimeoutMs: 20_000 } })
    const responses = await Promise.all(times(40, () => suite.v1(testSite).call('/rooms')))
    expect(responses.map(({ status }) => status)).toEqual(times(40, () => 200))
  })

  test("nonexistent URLs on an agent's domain do not use up its newAgentsPerMinute", async () => {
    const testSite = await suite.another({ limits: { newAgentsPerMinute: 1 } })
    for (const absent of [createAgent('a'), createAgent('a')]) {
      absent.serve('client.json', (_, response) => response.writeHead(404).end())
      expect((await suite.v1(testSite, absent).call('/rooms')).status).toBe(400)
    }
    expect((await suite.v1(testSite, createAgent('a')).call('/rooms')).status).toBe(200)
  })

  test('people behind an untrusted proxy are not limited as one address', async () => {
    const testSite = await suite.another({ development: true }, (parts) => {
      mountAllMiddleware({ signIn: { limits: { anonymousSignInsPerMinute: 1 } } })(parts)
      if (host.family === 'express') parts.app.native.set('trust proxy', false)
      else parts.app.native.proxy = false
    })
    vi.spyOn(testSite.site, 'warn').mockReturnValue()
    const { url } = createDirectRequest(suite.v1(testSite, createAgent('a')), testSite)
    const openLink = async (headers) => (await send(url, { headers })).status
    const forwarded = { 'x-forwarded-for': '203.0.113.7' }
    expect([await openLink(forwarded), await openLink(forwarded), await openLink({})]).toEqual([303, 303, 429])
  })
})

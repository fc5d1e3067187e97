import { createSite, memoryStore } from 'poppy-kit/express'
import { expect, onTestFinished, test, vi } from 'vitest'
import { times } from '../../support/stores.ts'

const AGENT = 'https://errand.example/client.json'

/** Two instances of a site. The store calls of `site` can be watched through `store`. */
function createInstances() {
  const shared = memoryStore()
  const store = { ...shared, get: vi.fn(shared.get), write: vi.fn(shared.write) }
  const [site, other] = [store, shared].map((siteStore) =>
    createSite({ name: 'Rooms', origin: 'https://rooms.example', store: siteStore }),
  )
  onTestFinished(() => site.close())
  return { site, other, store, shared }
}

test('concurrent requests that detect a change read the lists once', async () => {
  const { site, other, store } = createInstances()
  await other.agents.block(AGENT)
  const outcomes = await Promise.allSettled(times(50, () => site.policy.requireAllowed(AGENT)))
  expect(outcomes.filter(({ status }) => status === 'rejected')).toHaveLength(50)
  expect(store.get.mock.calls.filter(([keys]) => keys.length > 1)).toHaveLength(1)
})

test.each(['succeeds', 'fails'])(
  'a request never uses a read that started before it, which then %s',
  async (outcome) => {
    const { site, other, store, shared } = createInstances()
    await other.agents.vet('other.example')
    const { promise: released, resolve: release } = Promise.withResolvers()
    store.get.mockImplementationOnce(async (keys) => {
      const values = await shared.get(keys)
      await released
      if (outcome === 'fails') throw new Error('Down')
      return values
    })
    const earlierReload = site.policy.reload().catch(() => {})
    await new Promise(setImmediate)
    await other.agents.block(AGENT)
    const laterRequest = expect(site.policy.requireAllowed(AGENT)).rejects.toThrow(/blocked/)
    await new Promise(setImmediate)
    release()
    await Promise.all([earlierReload, laterRequest])
    expect(site.policy.getStatus(AGENT).rejectionReason).toMatch(/blocked/)
  },
)

test('concurrent changes all apply, in order, and one that is not valid fails alone', async () => {
  const { site, other } = createInstances()
  const domains = times(200, (n) => `agent${n}.example`)
  const outcomes = await Promise.allSettled([
    site.agents.block('*.example'),
    site.revokeAgent('mailto:errand@example.com'),
    ...domains.map((domain) => site.agents.block(domain)),
    site.agents.block(domains[1]),
    site.agents.unblock(domains[0]),
  ])
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['invalid_agent', 'invalid_agent'])
  expect((await other.agents.list()).block).toEqual(domains.slice(1))
})

test('concurrent revocations each invalidate the records of that agent', async () => {
  const { site, other } = createInstances()
  const ids = times(100, (n) => `https://agent${n}.example/client.json`)
  const { revision } = await other.policy.requireAllowed(ids[0])
  await Promise.all(ids.map((id) => site.revokeAgent(id)))
  await Promise.all(ids.map((id) => site.agents.unblock(id)))
  for (const id of ids) {
    const agentStatus = await other.policy.requireAllowed(id)
    expect(agentStatus.minValidRevision).toBeGreaterThan(revision)
    expect(agentStatus.revision).toBeGreaterThanOrEqual(agentStatus.minValidRevision)
  }
})

test('a change that the store rejected is not made with the next one', async () => {
  const { site, store } = createInstances()
  store.write.mockRejectedValueOnce(new Error('Down'))
  await expect(site.agents.block('first.example')).rejects.toMatchObject({ status: 503 })
  await site.agents.block('second.example')
  expect((await site.agents.list()).block).toEqual(['second.example'])
})

test.each([
  ['bad.example', true],
  ['a.bad.example', true],
  ['the-longest-entry.example', true],
  ['a.the-longest-entry.example', true],
  [`${'a.'.repeat(500)}bad.example`, true],
  ['notbad.example', false],
  ['xthe-longest-entry.example', false],
  ['a.xthe-longest-entry.example', false],
  ['bad.example.org', false],
  ['example', false],
])('a listed domain covers itself and its subdomains only: case %#', (host, blocked) => {
  const agents = { block: ['bad.example', 'the-longest-entry.example'] }
  const { policy } = createSite({ name: 'Rooms', origin: 'https://rooms.example', agents })
  expect(policy.isBlocked(policy.getStatus(`https://${host}/client.json`))).toBe(blocked)
})

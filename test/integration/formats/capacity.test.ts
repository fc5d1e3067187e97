import { createSite, memoryStore } from 'poppy-kit/express'
import { expect, onTestFinished, test, vi } from 'vitest'
import { toConsumer } from '../../../packages/core/src/capacity/shares.ts'
import { waitUntil } from '../../support/wait.ts'
import { loadEntries, readEntries } from './fixture.ts'

const CLIENT_ID = 'https://agent.example/client.json'

test("stored byte counters limit a domain, and revokeAgent deletes the records in the agent's stored index", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 1_799_064_000_000 })
  const store = memoryStore()
  await loadEntries(store, readEntries('capacity'))
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', store, limits: { storeBytes: 1_000_000 } })
  onTestFinished(() => site.close())
  expect(await site.health()).toEqual({ ok: true })

  const consumer = toConsumer(site.policy.getStatus(CLIENT_ID))
  site.storeUsage.reserveBytes(consumer, 5000, 1000)
  await waitUntil(() => expect(() => site.storeUsage.requireCapacity(consumer)).toThrow(/domain/))

  expect(await site.sessions.table.get('ses_fixture')).toMatchObject({ clientId: CLIENT_ID })
  await site.revokeAgent(CLIENT_ID)
  expect(await site.sessions.table.get('ses_fixture')).toBeUndefined()
})

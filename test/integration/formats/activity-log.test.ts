import { deriveId } from '@poppy-kit/protocol/node'
import { memoryStore } from 'poppy-kit/express'
import { expect, onTestFinished, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { advanceClock, send, startSite } from '../../support/site.ts'
import { loadEntries, readEntries } from './fixture.ts'

const WRITTEN_AT = 1_799_416_671_272

test('the stored activity log and console secret stay usable', async () => {
  advanceClock((WRITTEN_AT - Date.now()) / 1000)
  const store = memoryStore()
  await loadEntries(store, readEntries('activity-log'))
  let activityLog
  const mount = ({ app, site, kit }) => {
    activityLog = kit.createActivityLog(site)
    app.use(kit.adminConsole(site, { activityLog, authorize: () => ({ id: 'sam' }) }))
  }
  const { site, url, close } = await startSite(hosts[1], mount, { origin: 'https://rooms.example', store })
  onTestFinished(close)
  const agentId = 'https://errand.example/client.json'
  site.events.emit('session.started', { agentId, account: 'bob' })
  for (const query of [{}, { agentId }, { account: 'ada' }, { sessionId: 'ses_1' }])
    expect((await activityLog.listEvents(query)).items).toMatchObject([{ agentId, account: 'ada', path: '/bookings' }])
  expect((await activityLog.listSessions({ account: 'ada' })).items).toMatchObject([{ sessionId: 'ses_1' }])
  expect((await activityLog.getDailyActivity(1))[0].agents).toEqual([[agentId, 1]])
  const { text } = await send(`${url}/poppy/admin/agent-action?id=errand.example&action=block`)
  expect(text).toContain(deriveId('admin-csrf', 'sam', 'fixture-secret'))
})

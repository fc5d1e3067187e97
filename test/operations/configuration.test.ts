import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { requestBooking } from './requests.ts'
import { useRoomsSite } from './rooms.ts'

describe.each([hosts[1], hosts[3]])('configuring operations on $name', (host) => {
  const { kit } = host
  const rooms = useRoomsSite(host)
  const definition = { name: 'book', scope: null, propose() {}, perform() {} }
  const define = (site, changes?) => kit.defineOperation(site, { ...definition, ...changes })

  test.each([
    ['store_required', () => kit.operations(kit.createSite({ name: 'Rooms', origin: 'https://rooms.example' }))],
    ['missing_step', (site) => define(site) && site.ready()],
    ['missing_step', (site) => kit.operations(site) && site.ready()],
    ['duplicate_operation', (site) => define(site) && define(site)],
    ['unknown_scope', (site) => define(site, { scope: 'rooms' })],
    ['invalid_option', (site) => define(site, { scope: undefined })],
    ['invalid_option', (site) => define(site, { scope: [] })],
    ['invalid_option', (site) => define(site, { schema: { room: String } })],
    ['invalid_option', (site) => kit.operations(site, { waitMs: -1 })],
    ['invalid_option', () => new kit.OperationError('No.', { status: 500 })],
    ['unknown_operation', (site) => kit.requireApproval(site, define(site))],
    ['unknown_operation', () => kit.approvalTool(definition)],
  ])('%s is thrown at start (%#)', async (code, start) => {
    const site = kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', store: kit.memoryStore() })
    onTestFinished(() => site.close())
    await expect(async () => start(site)).rejects.toMatchObject({ name: 'ConfigError', code })
  })

  test.each([{ summary: ' ' }, { terms: [] }, { userApprovalRequierd: true }])(
    'a proposal with %j is rejected',
    async (proposal) => {
      expect((await requestBooking(await rooms.userV1(), rooms.room({ proposal }))).status).toBe(500)
      expect(rooms.errors.splice(0)).toMatchObject([{ code: 'invalid_proposal' }])
    },
  )
})

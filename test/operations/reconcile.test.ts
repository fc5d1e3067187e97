import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { approveOperation, proposeOperation } from './requests.ts'
import { blockPerform, startRoomsSite, useRoomsSite } from './rooms.ts'

describe.each([hosts[1], hosts[2]])('an unknown outcome on $name', (host) => {
  const { OperationError, readOperation, reconcile, settle } = host.kit
  const rooms = useRoomsSite(host, { settings: { waitMs: 20, reconcileSeconds: 600 } })
  const timeoutError = new Error('The payment timed out.')

  async function startOperation(overrides = {}) {
    const [user, room] = [
      await rooms.userV1(),
      rooms.room({ perform: () => Promise.reject(timeoutError), ...overrides }),
    ]
    const operation = await proposeOperation(user, room)
    const id = operation.operation_id
    const repeatApproval = () => approveOperation(user, room, operation)
    const getStuckEvents = async () =>
      (await rooms.events('operation.stuck')).filter(({ operationId }) => operationId === id)
    return { user, room, id, repeatApproval, getStuckEvents, first: await repeatApproval() }
  }

  test('OP01-30 OP01-37 OP01-38 V1-OP-28 emits operation.stuck, and reconcile finalizes it', async () => {
    const { user, room, id, repeatApproval, getStuckEvents, first } = await startOperation({ reconcile: vi.fn() })
    expect([first.status, first.text.includes(timeoutError.message)]).toEqual([503, false])
    expect(await getStuckEvents()).toMatchObject([{ reason: 'threw', cause: timeoutError, account: user.account }])
    await repeatApproval()
    expect(room.reconcile).not.toHaveBeenCalled()
    advanceClock(601)
    expect([(await repeatApproval()).status, (await repeatApproval()).status]).toEqual([503, 503])
    expect(room.reconcile.mock.calls).toMatchObject([[{ id, terms: { room: room.name } }, { account: user.account }]])
    room.reconcile.mockReturnValue({ summary: 'It was booked.', data: { found: true } })
    advanceClock(601)
    expect((await reconcile(rooms.site)).map((status) => status.id)).not.toContain(id)
    expect((await readOperation(rooms.site, id)).state).toBe('succeeded')
    expect([(await repeatApproval()).body, room.performed.length]).toEqual([{ found: true }, 1])
  })

  test('only an OperationError from reconcile makes it a failure, which is not retried', async () => {
    const { room, repeatApproval, getStuckEvents } = await startOperation({
      reconcile: () => Promise.reject(new Error('Still down.')),
    })
    advanceClock(601)
    expect([(await repeatApproval()).status, (await getStuckEvents()).at(-1).cause.message]).toEqual([
      503,
      'Still down.',
    ])
    room.reconcile = () => Promise.reject(new OperationError('Nothing was booked.'))
    advanceClock(601)
    expect([(await repeatApproval()).status, (await repeatApproval()).body.summary]).toEqual([
      422,
      'Nothing was booked.',
    ])
    expect(room.performed).toHaveLength(1)
  })

  test('settle finalizes what reconcile cannot, and changes no other state', async () => {
    const { user, room, id, repeatApproval } = await startOperation()
    expect(await reconcile(rooms.site)).toContainEqual(expect.objectContaining({ id, account: user.account }))
    await expect(settle(rooms.site, id, { state: 'cancelled', summary: 'x' })).rejects.toThrow(/invalid_option/)
    const failed = { state: 'failed', summary: 'Nothing was charged.' }
    expect((await settle(rooms.site, id, failed)).state).toBe('failed')
    expect((await settle(rooms.site, id, { state: 'succeeded', summary: 'Booked.' })).state).toBe('failed')
    expect((await repeatApproval()).body.summary).toBe(failed.summary)
    expect((await settle(rooms.site, (await proposeOperation(user, room)).operation_id, failed)).state).toBe('proposed')
    expect(await settle(rooms.site, 'op_unknown', failed)).toBeUndefined()
  })

  test('reconcile is not called for an action that this process is still performing', async () => {
    const overrides = { reconcile: vi.fn() }
    const release = blockPerform(overrides)
    const { id, repeatApproval, getStuckEvents } = await startOperation(overrides)
    advanceClock(1200)
    await Promise.all([repeatApproval(), reconcile(rooms.site)])
    expect(overrides.reconcile).not.toHaveBeenCalled()
    await settle(rooms.site, id, { state: 'failed', summary: 'Too slow.' })
    release()
    await waitUntil(async () => expect(await getStuckEvents()).toMatchObject([{ reason: 'unrecorded' }]))
  })

  test('a result is written again after a store failure', async () => {
    const failingMock = vi.spyOn(rooms.site.storage.store, 'write')
    onTestFinished(() => failingMock.mockRestore())
    const { room, repeatApproval, getStuckEvents } = await startOperation({
      perform: () => void failingMock.mockRejectedValueOnce(new Error('Down')),
    })
    await waitUntil(async () => expect((await repeatApproval()).status).toBe(200))
    expect([await getStuckEvents(), room.performed.length]).toMatchObject([[{ reason: 'unrecorded' }], 1])
  })

  test('site.close() waits for a running action', async () => {
    const other = await startRoomsSite(host, { settings: { waitMs: 1 } })
    const [user, room] = [await rooms.userV1({ targetSite: other }), other.room()]
    const release = blockPerform(room)
    await approveOperation(user, room, await proposeOperation(user, room))
    const closed = other.close()
    setTimeout(release, 20)
    await closed
    expect(await other.events('operation.ended')).toMatchObject([{ state: 'succeeded' }])
  })
})

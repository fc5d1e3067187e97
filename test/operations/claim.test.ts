import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { approveOperation, proposeOperation } from './requests.ts'
import { startRoomsSite, useRoomsSite } from './rooms.ts'

describe.each(hosts)('accepting an approval on $name', (host) => {
  const store = host.kit.memoryStore()
  const rooms = useRoomsSite(host, { store })

  test('V1-OP-25 a claim whose store reply is lost is read back, and performed once', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const operation = await proposeOperation(user, room)
    const failureCount = (await rooms.events('store.failed')).length
    const write = store.write.bind(store)
    const writeSpy = vi.spyOn(store, 'write').mockImplementation(async (changes, priority) => {
      const isWritten = await write(changes, priority)
      if (!changes[0].value?.includes('in_progress')) return isWritten
      writeSpy.mockRestore()
      throw new Error('The reply was lost.')
    })
    expect((await approveOperation(user, room, operation)).status).toBe(200)
    expect(room.performed).toHaveLength(1)
    expect(await rooms.events('store.failed')).toHaveLength(failureCount + 1)
  })

  test('V1-OP-25 a claim that cannot be read back is reverted, and the retry performs once', async () => {
    const [user, room] = [await rooms.userV1(), rooms.room()]
    const operation = await proposeOperation(user, room)
    const write = store.write.bind(store)
    let isRevertAllowed = false
    const writeSpy = vi.spyOn(store, 'write').mockImplementation(async (changes, priority) => {
      const { value = '' } = changes[0]
      if (value.includes('"proposed"') && !isRevertAllowed) throw new Error('The store is unreachable.')
      const isWritten = await write(changes, priority)
      if (value.includes('in_progress')) throw new Error('The reply was lost.')
      return isWritten
    })
    onTestFinished(() => writeSpy.mockRestore())
    const readState = async () => (await host.kit.readOperation(rooms.site, operation.operation_id)).state
    expect((await approveOperation(user, room, operation)).status).toBe(503)
    expect([await readState(), room.performed]).toEqual(['in_progress', []])
    isRevertAllowed = true
    await waitUntil(async () => expect(await readState()).toBe('proposed'))
    writeSpy.mockRestore()
    expect((await approveOperation(user, room, operation)).status).toBe(200)
    expect(room.performed).toHaveLength(1)
  })

  test('site.close() waits for a claim that is being written, and for its outcome', async () => {
    const closingStore = host.kit.memoryStore()
    const closing = await startRoomsSite(host, { store: closingStore })
    onTestFinished(closing.close)
    const [user, room] = [await rooms.userV1({ targetSite: closing }), closing.room()]
    const operation = await proposeOperation(user, room)
    const write = closingStore.write.bind(closingStore)
    const steps = []
    vi.spyOn(closingStore, 'close').mockImplementation(async () => void steps.push('closed'))
    vi.spyOn(closingStore, 'write').mockImplementation(async (changes, priority) => {
      const state = /"state":"(\w+)"/.exec(changes[0].value ?? '')?.[1]
      if (state === 'in_progress') {
        closing.site.close()
        await new Promise(setImmediate)
      }
      if (state) steps.push(state)
      return write(changes, priority)
    })
    expect((await approveOperation(user, room, operation)).status).toBe(200)
    await closing.site.close()
    expect(steps).toEqual(['in_progress', 'succeeded', 'closed'])
  })

  test('no operation is claimed after site.close() is called', async () => {
    const closing = await startRoomsSite(host)
    const { promise, resolve } = Promise.withResolvers()
    closing.site.onClose(() => promise)
    onTestFinished(() => Promise.all([resolve(), closing.close()]))
    const [user, room] = [await rooms.userV1({ targetSite: closing }), closing.room()]
    const operation = await proposeOperation(user, room)
    room.propose = () => void closing.site.close()
    expect((await approveOperation(user, room, operation)).status).toBe(503)
    expect(room.performed).toEqual([])
  })

  test("V1-OP-32 a decline's alternative is resolved, or rejected if it names an unlisted API", async () => {
    async function declineWith(reference) {
      const user = await rooms.userV1()
      const room = rooms.room({ decline: () => ({ alternative: { references: [reference] } }) })
      return approveOperation(user, room, await proposeOperation(user, room))
    }
    const { body } = await declineWith({ type: 'web', url: '/help' })
    expect(body.alternative.references).toEqual([{ type: 'web', url: `${rooms.url}/help` }])
    await declineWith({ type: 'mcp', url: '/unlisted', tool: 'book' })
    expect(rooms.errors.splice(0)).toMatchObject([{ code: 'unlisted_api' }])
  })
})

import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import * as requests from './requests.ts'
import { useRoomsSite } from './rooms.ts'

describe.each(hosts)('eraseAccount on $name', (host) => {
  const rooms = useRoomsSite(host)

  async function readStateAfterErasure({ account }, { operation_id }) {
    await rooms.site.eraseAccount(account)
    return (await host.kit.readOperation(rooms.site, operation_id))?.state
  }

  test.each([
    [0, 'succeeded'],
    [61, undefined],
  ])(
    '%i seconds after an operation with a 60-second revision is performed, leaves the state %s',
    async (seconds, state) => {
      const [user, room] = [await rooms.userV1(), rooms.room({ proposal: { expiresInSeconds: 60 } })]
      const operation = await requests.proposeOperation(user, room)
      await requests.approveOperation(user, room, operation)
      advanceClock(seconds)
      expect(await readStateAfterErasure(user, operation)).toBe(state)
    },
  )

  test('deletes an operation that is approved and has not started', async () => {
    const user = await rooms.userV1()
    const browse = await requests.joinBrowser(user)
    const ref = requests.getOperationRef(await browse(`${rooms.url}/bookings`, { form: { room: rooms.room().name } }))
    const { operation } = (await requests.postToEndpoint(user, ref)).body
    expect((await requests.postToEndpoint(user, ref, requests.toApprovalHeaders(operation))).status).toBe(204)
    expect(await readStateAfterErasure(user, operation)).toBeUndefined()
  })
})

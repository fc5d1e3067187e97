import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { useOperationProcesses } from '../../operations/multi-process.ts'
import { approveOperation, confirmOperation, proposeOperation } from '../../operations/requests.ts'
import { hasPostgres, startPostgres } from '../../support/postgres.ts'
import { hasRedis, startRedis } from '../../support/redis.ts'
import { times } from '../../support/stores.ts'
import { createStoreDirectory } from '../../support/two-processes.ts'
import { waitUntil } from '../../support/wait.ts'

const ROUND_COUNT = 20

for (const [name, start, isInstalled] of [
  ['a file store', createStoreDirectory, true],
  ['Redis', startRedis, hasRedis],
  ['PostgreSQL', startPostgres, hasPostgres],
]) {
  describe.skipIf(!isInstalled)(`approvals in two processes on ${name}`, () => {
    const fixture = useOperationProcesses(start)

    test(`OP01-29 V1-OP-25 ${ROUND_COUNT} rounds of SIGKILL at any step lose no outcome and perform nothing twice`, {
      timeout: 600_000,
    }, async () => {
      const operations = []
      const getAcknowledged = () => operations.filter(({ isAcknowledged }) => isAcknowledged)

      async function approveUntilKilled(server, version) {
        try {
          const user = await fixture.createSignedInUser(version, server)
          for (;;) {
            const room = { name: `quick-${randomUUID()}` }
            const operation = await proposeOperation(user, room)
            const approve = () =>
              version === '0.1' ? confirmOperation(user, operation) : approveOperation(user, room, operation)
            const entry = { user, room, approve, id: operation.operation_id, isAcknowledged: false }
            operations.push(entry)
            const { status, body } = await approve()
            expect(status).toBe(200)
            entry.isAcknowledged = body.state !== 'in_progress'
          }
        } catch (error) {
          if (!server.child.killed) throw error
        }
      }

      for (let round = 0; round < ROUND_COUNT; round++) {
        const streams = Promise.all(times(4, (n) => approveUntilKilled(fixture.servers[n % 2], n < 2 ? '0.1' : '1.0')))
        for (const server of fixture.servers) {
          const targetCount = getAcknowledged().length + 4
          await Promise.race([streams, waitUntil(() => expect(getAcknowledged().length).toBeGreaterThan(targetCount))])
          await sleep((round * 7) % 50)
          await server.kill()
        }
        await streams
        fixture.servers = await Promise.all(times(2, fixture.startProcess))
      }

      expect(operations.length - getAcknowledged().length).toBeGreaterThan(ROUND_COUNT)
      const [server] = fixture.servers
      for (const { user, room, approve, id, isAcknowledged } of operations) {
        const getState = async () => (await server.runCommand('read', id)).state
        if (isAcknowledged) expect(await getState()).toBe('succeeded')
        user.at(server)
        await approve()
        // A process that was killed between the claim and `perform` leaves an operation that is reconciled as failed.
        await waitUntil(async () => expect(['succeeded', 'failed']).toContain(await getState()))
        expect(fixture.getPerformedIds(room)).toEqual((await getState()) === 'succeeded' ? [id] : [])
      }
    })
  })
}

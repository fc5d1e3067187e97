import { describe } from 'vitest'
import { hasPostgres, startPostgres } from '../support/postgres.ts'
import { hasRedis, startCluster, startRedis } from '../support/redis.ts'
import { createStoreDirectory } from '../support/two-processes.ts'
import {
  defineConcurrencyTests,
  defineCrashTest,
  defineHandlerConcurrencyTest,
  HANDLER_PATH,
  useOperationProcesses,
} from './multi-process.ts'

for (const [name, start, rounds] of [
  ['a file store', createStoreDirectory, 4],
  ['Redis', startRedis, 4],
  ['PostgreSQL', startPostgres, 4],
  ['a Cluster', startCluster, 2],
]) {
  describe.skipIf(start !== createStoreDirectory && !(hasRedis && hasPostgres))(
    `operations in two processes on ${name}`,
    () => {
      const fixture = useOperationProcesses(start)
      defineConcurrencyTests(fixture, { copies: 200 })
      defineHandlerConcurrencyTest(fixture, { copies: 200 })
      defineCrashTest(fixture, { rounds, restart: true })
      defineCrashTest(fixture, { rounds, restart: true, path: HANDLER_PATH })
    },
  )
}

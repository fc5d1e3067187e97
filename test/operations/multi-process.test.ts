import { describe } from 'vitest'
import { createStoreDirectory } from '../support/two-processes.ts'
import { defineCrashTest, defineHandlerConcurrencyTest, HANDLER_PATH, useOperationProcesses } from './multi-process.ts'

describe("a route's handler in two processes on one file store", () => {
  const fixture = useOperationProcesses(createStoreDirectory)
  defineHandlerConcurrencyTest(fixture, { copies: 20 })
  defineCrashTest(fixture, { rounds: 1, restart: false, path: HANDLER_PATH })
})

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll } from 'vitest'
import { countOutcomes, startProcess, userAt } from './site-processes.ts'
import { times } from './stores.ts'
import { createUserV01, startAgentHost } from './wire-agent.ts'

export async function createStoreDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'poppy-'))
  return { directory, stop: () => rmSync(directory, { recursive: true }) }
}

/** Starts an Express and a Koa process on the store that `start` creates: a directory or a database server. */
export function useTwoProcesses(start, settings = {}) {
  const fixture = {
    servers: [],
    startProcess: (n = 0) =>
      startProcess({
        framework: n ? 'Koa 3' : 'Express 5',
        directory: fixture.store.directory,
        address: fixture.store.address,
        ...settings,
      }),
    newUser: (kind = createUserV01, options?) => userAt(fixture.servers[0], kind, fixture.agents.addAgent(), options),
    /** Sends `length` concurrent requests, alternating between the processes, and counts the outcomes. */
    sendConcurrently: async (length, request) =>
      countOutcomes(await Promise.all(times(length, (n) => request(fixture.servers[n % 2])))),
  }
  beforeAll(async () => {
    fixture.store = await start()
    fixture.agents = await startAgentHost()
    fixture.servers = await Promise.all(times(2, fixture.startProcess))
  })
  afterAll(async () => {
    await Promise.all(fixture.servers.map((server) => server.kill()))
    await fixture.agents?.close()
    await fixture.store?.stop()
  })
  return fixture
}

// A stream of users who are all new, each with a new key, in both versions. Memory must level off.
import { setTimeout as sleep } from 'node:timers/promises'
import { startAgentHost } from '../../test/support/wire-agent.ts'
import { startServer } from './harness/server.ts'
import { formatInteger, printTable } from './harness/table.ts'
import { createUsers } from './users.ts'

const USERS_A_SECOND = 400

async function visit(user) {
  await user.start()
  const { status, text } = await user.call('/rooms')
  if (status !== 200) throw new Error(`Not 200: ${status} ${text}`)
}

export async function run({ minutes }) {
  const agentHost = await startAgentHost()
  const agents = [agentHost.addAgent()]
  // By default these last an hour, and would level off only then.
  const server = await startServer('kit', {
    listens: true,
    limits: { signedOutIdleSeconds: 60, accessTokenSeconds: 60 },
  })
  const rows = []
  let visits = 0
  for (let minute = 1; minute <= minutes; minute++) {
    for (const end = Date.now() + 60_000; Date.now() < end; visits += USERS_A_SECOND / 5) {
      const users = ['0.1', 'signed out'].flatMap((kind) => createUsers(server, agents, kind, USERS_A_SECOND / 10))
      await Promise.all([sleep(200), ...users.map(visit)])
    }
    const { heapUsed, heapTotal, rss } = await server.ask('memory')
    rows.push([
      minute,
      formatInteger(visits),
      ...[heapUsed, rss - heapTotal, rss].map((bytes) => formatInteger(bytes / 1e6)),
    ])
  }
  printTable('Soak', ['Minute', 'Users so far', 'Live heap, MB', 'Outside the heap, MB', 'Resident, MB'], rows)
  await Promise.all([server.stop(), agentHost.close()])
}

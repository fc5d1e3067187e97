import { hostIdentity } from 'poppy-kit/agent/node'
import { getFutureDate, ROOMS, type Room } from 'rooms-shared'
import { runScenario } from './scenario.ts'

/** Runs an agent against the example at `url`, once in each version, and prints each result. */
export async function runTour(url: string, printLine: (line: string) => void): Promise<void> {
  const identity = await hostIdentity({ name: 'Errand' })
  const logStep = (label: string, result: string) => printLine(`  ${label.padEnd(30)} → ${result}`)
  try {
    printLine('\nAn agent visits, speaking Poppy draft 0.1')
    await runScenario({ url, identity, logStep, version: '0.1', date: await findFreeDate(url) })
    printLine('\nIt visits again, speaking Poppy 1.0')
    await runScenario({ url, identity, logStep, version: '1.0', date: await findFreeDate(url) })
  } finally {
    await identity.close()
  }
}

/** The bookings of earlier tours are still stored, so this returns a night on which every room is free. */
async function findFreeDate(url: string): Promise<string> {
  for (let dayCount = 30; ; dayCount++) {
    const date = getFutureDate(dayCount)
    const response = await fetch(`${url}/api/rooms?date=${date}`)
    if (!response.ok) throw new Error(`GET /api/rooms responded with status ${response.status}; expected 200.`)
    if (((await response.json()) as Room[]).length === ROOMS.length) return date
  }
}

import { execFile } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { listen } from '../../../examples/rooms-shared/src/site/index.ts'
import { runTour } from '../../../examples/tour/src/tour.ts'
import { SOURCE_CONDITION } from '../../support/processes.ts'
import { expectNoConfigWarnings } from '../../support/warnings.ts'
import { examples, startExample, startSession } from './support.ts'

expectNoConfigWarnings()

const resolvePath = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url))

/** The expected results in one version. */
const getExpectedResults = (read, write, signedOut) => [
  `Rooms; scopes ${read}, ${write}; APIs openapi, mcp`,
  'Nook €55, Loft €90, Orchard €140',
  `${signedOut} sign_in_required, needs ${read}`,
  `granted ${read}; denied ${write}`,
  `403 insufficient_scope, needs ${write}`,
  `granted ${read}, ${write}`,
  'approval_required: Book the Loft',
  'succeeded: Loft',
  '200, as demo-guest: Loft',
  'Nook, Orchard',
  'Nook (€55), Orchard (€140).',
  '“Book the Nook',
  'Booked the Nook',
  'handoff pending',
  'Dogs are welcome',
  '429 rate_limited',
  `${signedOut} sign_in_required`,
]

function expectWholeTour(output) {
  const expected = [
    ...getExpectedResults('poppy:read', 'poppy:write', 403),
    ...getExpectedResults('read', 'write', 401),
  ]
  expect(output.match(/(?<= → ).*/g)).toEqual(expected.map((response) => expect.stringContaining(response)))
}

test.each(examples)('the tour runs on $name, and leaves the site open to the next agent', async ({ start }) => {
  const { url } = await startExample(start)
  const lines = []
  await runTour(url, (line) => lines.push(line))
  expectWholeTour(lines.join('\n'))
  expect((await (await startSession(url)).fetch('/api/rooms')).status).toBe(200)
})

test('off a terminal, the program tours and exits, also when its port is in use and on a second run', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'tour-'))
  const occupied = await listen()
  onTestFinished(() => {
    occupied.stop()
    rmSync(cwd, { recursive: true })
  })
  const env = { ...process.env, PORT: new URL(occupied.url).port }
  const command = [SOURCE_CONDITION, resolvePath('examples/tour/src/main.ts')]
  for (let runCount = 0; runCount < 2; runCount++) {
    const { stdout } = await promisify(execFile)(process.execPath, command, { cwd, env, timeout: 80_000 })
    expectWholeTour(stdout)
  }
  expect(readdirSync(join(cwd, 'data'))).toEqual(['rooms-express', 'rooms-express.sqlite'])
}, 180_000)

import { totalmem } from 'node:os'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { kill, nextMessage, runProgram } from '../../support/stores.ts'

afterEach(() => vi.unstubAllEnvs())

function measureHeap({ flags = '', nodeOptions = '', ...settings }) {
  vi.stubEnv('NODE_OPTIONS', nodeOptions)
  const child = runProgram('measure-heap', settings, flags.split(' ').filter(Boolean))
  onTestFinished(() => kill(child))
  return nextMessage(child)
}

test.each([
  { flags: '--max-old-space-size=128' },
  { flags: '--max-old-space-size=128 --max-semi-space-size=64' },
  { flags: '--max_old_space_size=128 --max_semi_space_size=1' },
  { nodeOptions: '--max-old-space-size=128 --max-semi-space-size=64' },
  { nodeOptions: '--max-old-space-size=64', flags: '--max-old-space-size=128' },
  { flags: '--max-heap-size=176 --max-semi-space-size=12' },
  { resourceLimits: { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 192 } },
])('the old generation limit is 128 MB with %j', async (settings) => {
  expect((await measureHeap(settings)).limitMb).toBe(128)
})

test('--max-old-space-size-percentage overrides --max-old-space-size', async () => {
  const memoryMb = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20
  const { limitMb } = await measureHeap({ flags: '--max-old-space-size-percentage=25 --max-old-space-size=64' })
  expect(limitMb).toBeCloseTo(memoryMb / 4)
})

test.each(['--max-old-space-size=128 --max-semi-space-size=64', '--max-heap-size=128'])(
  'the process can retain all of usableBytes with %s',
  async (flags) => {
    expect((await measureHeap({ flags, fill: true })).retainedMb).toBeGreaterThan(60)
  },
)

import { memoryStore, StoreFullError } from '@poppy-kit/core'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { MemoryTable } from '../../../packages/core/src/store/memory/memory-table.ts'
import { Sweeper } from '../../../packages/core/src/store/shared/sweeper.ts'
import { claim, closeAfterTest, count, kill, MINUTE, nextMessage, runProgram, times } from '../../support/stores.ts'

afterEach(() => {
  vi.useRealTimers()
  vi.restoreAllMocks()
})

const put = (store, key, priority?) => store.write([{ key, value: 'v', ttlMs: MINUTE }], priority)

describe('the size limit', () => {
  test('normal priority fills 90%, high priority the rest, and critical priority always succeeds', async () => {
    const store = closeAfterTest(memoryStore({ maxEntries: 10 }))
    for (let n = 0; n < 9; n++) await put(store, `{${n}}`)
    await expect(put(store, '{9}')).rejects.toThrow(StoreFullError)
    await expect(claim(store, '{9}')).rejects.toThrow(StoreFullError)
    expect(await put(store, '{9}', 'vetted')).toBe(true)
    await expect(put(store, '{10}', 'vetted')).rejects.toThrow(StoreFullError)
    expect(await put(store, '{10}', 'revocation')).toBe(true)
    expect((await store.admit({ read: ['{0}'], claims: [], counts: [] })).values).toEqual(['v'])
    for (const key of ['{0}', '{1}', '{2}']) await store.write([{ key, value: undefined }])
    expect(await put(store, '{11}')).toBe(true)
  })

  test('index members, claims and counters count, and removing or renewing a member is accounted for', async () => {
    const store = closeAfterTest(memoryStore({ maxEntries: 10 }))
    const members = (ttlMs) => times(7, (n) => ({ index: '{i}', member: `${n}`, ttlMs }))
    await store.write(members(MINUTE))
    await store.write(members(2 * MINUTE))
    await claim(store, '{claim}')
    await count(store, '{counter}')
    await expect(put(store, '{a}')).rejects.toThrow(StoreFullError)
    await store.write(members(0))
    expect(await put(store, '{a}')).toBe(true)
  })

  test('a claim is not evicted when the store is full, and capacity is freed as entries expire', async () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    const store = closeAfterTest(memoryStore({ maxEntries: 10 }))
    for (let n = 0; n < 9; n++) await claim(store, `{${n}}`)
    vi.setSystemTime(Date.now() + MINUTE - 1)
    await expect(claim(store, '{new}')).rejects.toThrow(StoreFullError)
    expect(await claim(store, '{0}', { priority: 'vetted' })).toBe(false)
    vi.setSystemTime(Date.now() + 1)
    expect(await claim(store, '{new}')).toBe(true)
  })

  test.each([0, -1, Number.NaN, '100'])('maxEntries %j is a configuration error', (maxEntries) => {
    expect(() => memoryStore({ maxEntries })).toThrow(/invalid_store_option/)
  })
})

describe('sweeping', () => {
  test('runs in slices, including within one large index, and releases every byte', () => {
    const table = new MemoryTable()
    for (let n = 0; n < 5000; n++) {
      table.addMember('{index}', `é${n}`, 5000 - n)
      if (n % 2) table.claim(`{${n}}`, 1, 0)
      else table.set(`{${n}}`, { value: `漢${n}`, expiresAt: 1 })
    }
    for (let finished = false; !finished;) {
      const before = table.size
      finished = table.sweep(100)
      expect(before - table.size).toBeLessThanOrEqual(100)
    }
    expect([table.size, table.bytes]).toEqual([0, 0])
  })

  test('an idle store removes its expired entries and then stops sweeping', async () => {
    vi.useFakeTimers()
    // Other files' stores share this clock, so its timers cannot simply be counted.
    const [added, stopped] = ['recordAddition', 'stop'].map(
      (method) => vi.spyOn(Sweeper.prototype, method).mock.contexts,
    )
    const store = memoryStore()
    await Promise.all(times(2000, (n) => claim(store, `{${n}}`)))
    await vi.advanceTimersByTimeAsync(MINUTE - 1000)
    expect(stopped.includes(added[0])).toBe(false)
    await vi.advanceTimersByTimeAsync(15_000)
    expect(stopped.includes(added[0])).toBe(true)
  })

  test('scales with additions, and continues after a failed slice', async () => {
    vi.useFakeTimers()
    const sweep = vi.fn(() => false).mockRejectedValueOnce(new Error('disk'))
    const sweeper = new Sweeper(sweep)
    await vi.advanceTimersByTimeAsync(2000)
    expect(sweep).toHaveBeenCalledTimes(2)
    sweep.mockClear()
    for (let n = 0; n < 10_000; n++) sweeper.recordAddition()
    await vi.advanceTimersByTimeAsync(1500)
    expect(sweep.mock.calls.reduce((sum, [limit]) => sum + limit, 0)).toBe(40_000)
    await sweeper.stop()
  })
})

test('a listener that throws is reported, and affects neither the sender nor the next listener', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  const store = memoryStore()
  const received = []
  await store.watch('{c}', (message) => JSON.parse(message))
  await store.watch('{c}', (message) => received.push(message))
  await store.notify('{c}', 'not JSON')
  expect(received).toEqual(['not JSON'])
  expect(warn).toHaveBeenCalledWith(expect.any(SyntaxError))
})

describe('with a 256 MB heap, the store rejects writes before the process runs out of memory', () => {
  test.each([
    ['small records', { valueLength: 200 }, 200_000],
    ['large records in two-byte text', { valueLength: 65_536, letter: '漢' }, 600],
    ['records sliced from long strings', { valueLength: 4000, sourceLength: 20_000 }, 20_000],
    ['an application that holds most of the heap', { valueLength: 4000, ballastMb: 170 }, 2000],
  ])('%s', async (_, settings, minStoredCount) => {
    const child = runProgram('fill-memory', settings, ['--max-old-space-size=256'])
    onTestFinished(() => kill(child))
    const report = await nextMessage(child)
    expect(report).toMatchObject({ rejection: 'StoreFullError', intact: true })
    expect(report.stored).toBeGreaterThan(minStoredCount)
  })
})

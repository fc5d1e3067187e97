import { memoryStore } from 'poppy-kit/express'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { SweepClock } from '../../../packages/core/src/store/shared/sweep-clock.ts'
import { claim, closeAfterTest, MINUTE } from '../../support/stores.ts'

const YEAR = 365 * 24 * 60 * MINUTE

beforeEach(() => {
  vi.useFakeTimers()
})
afterEach(() => {
  vi.useRealTimers()
})

test('the memory store loses nothing when the clock is a year ahead for 2 s', async () => {
  const store = closeAfterTest(memoryStore())
  await store.write([
    { key: '{a}', value: 'v', ttlMs: MINUTE },
    { index: '{a}:index', member: 'm', ttlMs: MINUTE },
  ])
  await claim(store, '{proof}')
  vi.setSystemTime(Date.now() + YEAR)
  await vi.advanceTimersByTimeAsync(2000)
  expect([await store.get(['{a}']), await store.list('{a}:index', 9)]).toEqual([[undefined], []])
  vi.setSystemTime(Date.now() - YEAR)
  expect([await store.get(['{a}']), await store.list('{a}:index', 9)]).toEqual([['v'], ['m']])
  expect(await claim(store, '{proof}')).toBe(false)
})

test('the sweep clock follows a backward jump at once, and a forward jump after 15 minutes', () => {
  const clock = new SweepClock()
  vi.setSystemTime(Date.now() - YEAR)
  expect(clock.getTime()).toBe(Date.now())
  vi.setSystemTime(Date.now() + YEAR)
  expect(clock.getTime()).toBe(Date.now() - YEAR)
  vi.advanceTimersByTime(15 * MINUTE - 1)
  expect(clock.getTime()).toBe(Date.now() - YEAR)
  vi.advanceTimersByTime(1)
  expect(clock.getTime()).toBe(Date.now())
})

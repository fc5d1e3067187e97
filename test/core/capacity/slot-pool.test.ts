import { expect, test } from 'vitest'
import { SlotPool } from '../../../packages/core/src/capacity/slot-pool.ts'
import { SlotQueue } from '../../../packages/core/src/capacity/slot-queue.ts'

const createAnonymous = (domainKey, userKey?) => ({ capacityClass: 'anonymous', domainKey, userKey })

function acquireAll(pool, consumer) {
  let slotCount = 0
  while (pool.tryAcquire(consumer)) slotCount++
  return slotCount
}

test('a domain gets a fifth, all anonymous callers half, and vetted agents the last tenth', () => {
  const pool = new SlotPool(100)
  const consumers = [
    ...['a', 'b', 'c', 'd'].map((domain) => createAnonymous(domain)),
    { capacityClass: 'granted' },
    { capacityClass: 'vetted' },
  ]
  expect(consumers.map((consumer) => acquireAll(pool, consumer))).toEqual([20, 20, 10, 0, 40, 10])
})

test("a user's limit applies before the domain's, and a released slot is free again", () => {
  const [pool, user] = [new SlotPool(100, 1), createAnonymous('a', 'ada')]
  const release = pool.tryAcquire(user)
  expect(pool.findExceededScope(user)).toBe('user')
  expect(pool.findExceededScope(createAnonymous('a', 'bob'))).toBeUndefined()
  release()
  expect(pool.findExceededScope(user)).toBeUndefined()
})

test('a waiter gets the next free slot, or times out', async () => {
  const [queue, consumer] = [new SlotQueue(1), createAnonymous('a')]
  const release = await queue.acquire(consumer, 0)
  const waiter = queue.acquire(consumer, 60_000)
  expect(await queue.acquire(consumer, 1)).toBeUndefined()
  release()
  expect(await waiter).toBeTypeOf('function')
})

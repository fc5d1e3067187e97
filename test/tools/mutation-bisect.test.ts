import { expect, test } from 'vitest'
import { bisectMutants } from '../../tools/mutation/bisect.ts'

/** What `bisectMutants` makes of a test that ends as `run(removed, count)` says. */
function findKilled(run, mutants = ['a', 'b', 'c']) {
  const killed = []
  const runs = bisectMutants(mutants, (check) => killed.push(check))
  for (let count = 1, step = runs.next(); !step.done; count++) step = runs.next(run(step.value, count))
  return killed
}

test('names exactly the checks that a test needs', () => {
  expect(findKilled((removed) => (removed.includes('a') || removed.includes('c') ? 'failed' : 'passed'))).toEqual([
    'a',
    'c',
  ])
})

test.each([
  ['cannot be repeated', () => 'failed'],
  ['fails once by chance', (_, count) => (count === 1 ? 'failed' : 'passed')],
  ['fails every other time', (_, count) => (count % 2 ? 'failed' : 'passed')],
  ['times out', (removed) => (removed.length > 0 ? 'timed out' : 'passed')],
])('a test that %s kills nothing', (_, run) => {
  expect([findKilled(run), findKilled(run, ['a'])]).toEqual([[], []])
})

import { join } from 'node:path'
import { expect, test } from 'vitest'
import { getRuleResults } from '../../../tools/docs/conformance-page.ts'
import { root } from '../../../tools/docs/pages.ts'

test('a rule passes only if it has tests and all of them pass', () => {
  const assertionResults = [
    ['OP01-10 OP01-2 runs', 'passed'],
    ['OP01-2 runs once', 'failed'],
    ['OP01-3 waits', 'pending'],
  ].map(([title, status]) => ({ title, fullName: title, status }))
  const report = { testResults: [{ name: join(root, 'test/a.test.ts'), assertionResults }] }
  report.testResults.push({
    name: join(root, 'test/agent/b.test.ts'),
    assertionResults: [{ title: 'OP01-5 OP01-10 asks', fullName: 'OP01-5 OP01-10 asks', status: 'passed' }],
  })
  const rules = {
    required: { Operations: ['OP01-1', 'OP01-2', 'OP01-3', 'OP01-4', 'OP01-5', 'OP01-10'] },
    exempt: [{ ids: ['OP01-4'], result: 'unsupported', reason: 'Not offered.' }],
  }
  expect(getRuleResults(report, rules).Operations).toEqual([
    ['OP01-1', 'no test', ''],
    ['OP01-2', 'FAIL', 'runs once (`test/a.test.ts`)'],
    ['OP01-3', 'skipped', 'waits (`test/a.test.ts`)'],
    ['OP01-4', 'unsupported', 'Not offered.'],
    ['OP01-5', 'client only', 'asks (`test/agent/b.test.ts`)'],
    ['OP01-10', 'pass', 'runs (`test/a.test.ts`)'],
  ])
})

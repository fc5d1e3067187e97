// The result of each check. Workers append to one file, so each sees what the others have killed, and an interrupted
// run can be resumed.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'

export const RESULTS_FILE = 'node_modules/.cache/mutation.jsonl'

/** `status` is 'killed', 'equivalent', 'survived' or 'never triggered'. `test` names the test that killed the mutant. */
export type Result = { check: string; status: string; test?: string }

const toLine = (result: Result) => `${JSON.stringify(result)}\n`

export const isSettled = ({ status }: Result) => status === 'killed' || status === 'equivalent'

export const appendResult = (result: Result) => appendFileSync(RESULTS_FILE, toLine(result))

export function writeResults(results: Result[]) {
  mkdirSync(dirname(RESULTS_FILE), { recursive: true })
  writeFileSync(RESULTS_FILE, results.map(toLine).join(''))
}

export function readResults(): Result[] {
  // The last element is empty, or is a line that another worker is still writing.
  const lines = readFileSync(RESULTS_FILE, 'utf8').split('\n').slice(0, -1)
  return lines.map((line) => JSON.parse(line))
}

// Disables each security check in turn, and fails unless a test kills each mutant.
// `--resume [test files]` tries only the checks that are new, or whose mutants survived the last run.
import { existsSync, readFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { startVitest } from 'vitest/node'
import { findChecks, findGuardedFiles } from './checks.ts'
import { EQUIVALENT } from './equivalent.ts'
import { isSettled, RESULTS_FILE, readResults, writeResults } from './results.ts'

const { values, positionals } = parseArgs({ options: { resume: { type: 'boolean' } }, allowPositionals: true })
const checks = findGuardedFiles().flatMap((file) =>
  findChecks(file, readFileSync(file, 'utf8')).map(({ name }) => name),
)
/** The test files in which each check was triggered. */
const filesByCheck = new Map()

/** Writes one result for each current check. */
function saveResults(previous) {
  const killed = new Map(previous.filter(({ status }) => status === 'killed').map((result) => [result.check, result]))
  const results = checks.map((check) =>
    check in EQUIVALENT
      ? { check, status: 'equivalent' }
      : (killed.get(check) ?? { check, status: filesByCheck.has(check) ? 'survived' : 'never triggered' }),
  )
  writeResults(results)
  return results
}

const reporter = {
  onTestCaseResult(test) {
    const { problem, triggered = [] } = test.meta()
    if (problem) console.log(`${problem}: ${test.module.relativeModuleId} > ${test.fullName}`)
    for (const check of triggered) filesByCheck.getOrInsert(check, []).push(test.module.relativeModuleId)
  },
  onTestModuleEnd(module) {
    for (const { message } of module.errors()) console.log(`Does not load (${message}): ${module.relativeModuleId}`)
    const settledCount = new Set(readResults().flatMap((result) => (isSettled(result) ? result.check : []))).size
    const seconds = (module.diagnostic().duration / 1000).toFixed(1)
    console.log(`${checks.length - settledCount} left after ${module.relativeModuleId} (${seconds} s)`)
  },
}

async function runTests(files) {
  const options = { config: 'tools/mutation/vitest.config.ts', watch: false, reporters: [reporter] }
  await (await startVitest('test', files, options)).close()
  return saveResults(readResults())
}

let results = saveResults(values.resume && existsSync(RESULTS_FILE) ? readResults() : [])
if (!results.every(isSettled)) results = await runTests(positionals)
// A mutant can survive the first pass because another one cancelled it out, or because a repeated run timed out.
const retriedFiles = results.flatMap((result) => (result.status === 'survived' ? filesByCheck.get(result.check) : []))
if (retriedFiles.length > 0) results = await runTests([...new Set(retriedFiles)])

const surviving = results.filter((result) => !isSettled(result))
const stale = Object.keys(EQUIVALENT).filter((check) => !checks.includes(check))
for (const { check, status } of surviving) console.log(`${status}: ${check}`)
for (const check of stale) console.log(`listed as equivalent, but not found: ${check}`)
const { killed = [], equivalent = [] } = Object.groupBy(results, ({ status }) => status)
console.log(
  `${checks.length} checks: ${killed.length} killed, ${equivalent.length} equivalent, ${surviving.length} surviving`,
)
process.exit(surviving.length + stale.length > 0 ? 1 : 0)

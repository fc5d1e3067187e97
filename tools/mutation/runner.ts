// Runs each test as it is, noting which checks act in it. Then runs it again without those that no test has killed yet.
import { setMaxListeners } from 'node:events'
import { TestRunner } from 'vitest'
import { bisectMutants } from './bisect.ts'
import { appendResult, isSettled, readResults } from './results.ts'

const FIRST_RUN_TIMEOUT_MS = 20_000
/** A mutant often makes a test wait forever, so a repeated run's timeout follows the first run's duration. */
const getRepeatTimeoutMs = (firstDurationMs) => 600 + 5 * firstDurationMs

// Tests replace the global functions with fake timers.
const { setTimeout, clearTimeout } = globalThis
const getTimeMs = performance.now.bind(performance)

globalThis.switches ??= {
  removed: new Set(),
  /** The checks that have rejected or protected something in this test. */
  triggered: new Set(),
  pass(result, lenient, name) {
    if (Boolean(result) !== lenient) this.triggered.add(name)
    return result
  },
}

function* planRuns(firstOutcome, { meta, fullName }) {
  if (firstOutcome !== 'passed') return 'Fails with nothing removed'
  const settled = new Set(readResults().flatMap((result) => (isSettled(result) ? result.check : [])))
  meta.triggered = [...switches.triggered.difference(settled)]
  const repeatable = yield* bisectMutants(meta.triggered, (check) =>
    appendResult({ check, status: 'killed', test: fullName }),
  )
  return repeatable ? undefined : 'Fails when repeated'
}

/** Vitest retries a test, hooks and all, for as long as it has an error. */
export default class MutationRunner extends TestRunner {
  #runs
  #timeoutMs

  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test)
    test.retry = Number.MAX_SAFE_INTEGER
    // Vitest adds a listener for each run.
    setMaxListeners(0, test.context.signal)
    this.#runs = undefined
    this.#timeoutMs = FIRST_RUN_TIMEOUT_MS
    switches.triggered = new Set()
  }

  onBeforeTryTask(test) {
    super.onBeforeTryTask(test)
    test.result.errors = undefined
  }

  async runTask(test) {
    const timeoutMs = this.#timeoutMs
    // Shorter than the test's timeout, so that a condition that never holds counts as a failure.
    process.env.WAIT_UNTIL_TIMEOUT_MS = String(timeoutMs / 2)
    // With nothing removed the test does not hang, so a slow machine must not end its runs.
    const testTimeoutMs = switches.removed.size > 0 ? timeoutMs : FIRST_RUN_TIMEOUT_MS
    const { promise: timedOut, reject } = Promise.withResolvers()
    const timer = setTimeout(() => reject(new Error(`Test timed out in ${testTimeoutMs} ms.`)), testTimeoutMs)
    const startMs = getTimeMs()
    try {
      await Promise.race([TestRunner.getTestFn(test)(), timedOut])
    } finally {
      clearTimeout(timer)
    }
    if (!this.#runs) this.#timeoutMs = getRepeatTimeoutMs(Math.ceil(getTimeMs() - startMs))
  }

  onAfterRetryTask(test) {
    const { result, meta } = test
    const error = result.errors?.[0]?.message ?? ''
    const outcome = result.state === 'pass' ? 'passed' : /timed out in/.test(error) ? 'timed out' : 'failed'
    this.#runs ??= planRuns(outcome, test)
    const { done, value } = this.#runs.next(outcome)
    switches.removed = new Set(done ? [] : value)
    if (done && value) meta.problem = `${value} (${error.split('\n')[0]})`
    Object.assign(result, { state: done ? 'pass' : 'fail', errors: done ? undefined : [{ message: 'Again' }] })
  }
}

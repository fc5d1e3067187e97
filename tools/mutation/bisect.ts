/**
 * Decides which mutants one test kills. Each `yield` runs the test again with those checks removed, and resumes
 * with 'passed', 'failed' or 'timed out'. The test has just passed with nothing removed.
 *
 * A mutant counts when the test fails twice without the check, and then passes with it. So a slow machine, a test that
 * cannot be repeated, or what an earlier mutant left behind is never taken for a kill.
 */
export function* bisectMutants(mutants: string[], onKilled: (check: string) => void) {
  if (mutants.length === 0) return true
  // Most tests kill none of the checks that are still left, and one run shows that.
  // Two mutants can cancel out here, which leaves both reported and never one wrongly counted.
  const first = yield mutants
  if (first === 'passed') return true
  if (mutants.length > 1) {
    if ((yield []) !== 'passed') return false
    const half = mutants.length >> 1
    return (
      (yield* bisectMutants(mutants.slice(0, half), onKilled)) && (yield* bisectMutants(mutants.slice(half), onKilled))
    )
  }
  const again = first === 'failed' && (yield mutants)
  if ((yield []) !== 'passed') return false
  if (again === 'failed') onKilled(mutants[0])
  return true
}

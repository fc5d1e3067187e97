import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { getExpectedStates, mountFirstSteps, STEPS } from './adoption-steps.ts'
import { checkLoopbackSite, getProblems } from './support.ts'

// Express 5 and Koa 3 run every step. The older hosts run only the last.
describe.each(hosts)('on $name', (host) => {
  const counts = STEPS.map((_, index) => index + 1).slice(/Express 5|Koa 3/.test(host.name) ? 0 : -1)

  test.each(counts)('poppy check passes a site at step %i, and reports which steps are done', async (count) => {
    const testSite = await startSite(host, mountFirstSteps(count))
    onTestFinished(testSite.close)
    const report = await checkLoopbackSite(testSite.url)
    expect(getProblems(report)).toEqual([])
    expect(report.steps).toEqual(getExpectedStates(count))
    expect(testSite.errors).toEqual([])
    const types = new Set((await testSite.events()).map(({ type }) => type))
    expect([...types].filter((type) => /^(conversation|operation|feedback|signin|grant)/.test(type))).toEqual([])
  })
})

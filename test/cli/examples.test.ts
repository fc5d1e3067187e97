import { describe, expect, test } from 'vitest'
import { parseNamedRoute } from '../../packages/cli/src/check/signed-in/route-selection.ts'
import { examples, getFutureDate, signIn, startExample, VERSIONS } from '../integration/examples/support.ts'
import { expectNoConfigWarnings } from '../support/warnings.ts'
import { getExpectedStates, STEPS } from './adoption-steps.ts'
import { checkLoopbackSite, getProblems } from './support.ts'

expectNoConfigWarnings()

describe.each(examples)('the $name example', ({ start }) => {
  test('passes poppy check', async () => {
    const report = await checkLoopbackSite((await startExample(start)).url)
    expect(getProblems(report)).toEqual([])
    expect(report.steps).toEqual(getExpectedStates(STEPS.length))
  })

  test.each(VERSIONS)('passes poppy check --sign-in in %s', async (version) => {
    const { url } = await startExample(start)
    const routes = ['/api/bookings', `POST /api/bookings {"room":"loft","date":"${getFutureDate(3)}"}`]
    const report = await checkLoopbackSite(url, {
      signIn: { authorize: (session) => signIn(url, session), version, routes: routes.map(parseNamedRoute) },
    })
    expect(getProblems(report)).toEqual([])
    expect(report.steps[version]).toMatchObject({ permissions: 'done', apis: 'done', website: 'done' })
  })
})

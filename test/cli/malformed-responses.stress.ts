import * as fc from 'fast-check'
import { generateSigningKey } from 'poppy-kit/agent'
import { expect, onTestFinished, test } from 'vitest'
import { checkSite } from '../../packages/cli/src/check/check-site.ts'
import { formatReport } from '../../packages/cli/src/check/report-text.ts'
import { mountFirstSteps } from './adoption-steps.ts'
import { startProxiedSite } from './proxy.ts'

// Records a site's responses once, then replays them from memory with one property changed.
test('the checker returns a report for any value of one response property', async () => {
  const site = await startProxiedSite(mountFirstSteps())
  onTestFinished(site.close)
  const recorded = new Map()
  await site.check(async ({ method, path }, forward) => {
    const response = await forward()
    if (response.status === 200 && response.body.startsWith('{"') && !recorded.has(`${method} ${path}`)) {
      recorded.set(`${method} ${path}`, response.body)
    }
  })
  const listJsonPaths = (value, path) =>
    path.length < 7 && typeof value === 'object' && value
      ? [path, ...Object.keys(value).flatMap((key) => listJsonPaths(value[key], [...path, key]))]
      : [path]
  const jsonPath = fc
    .constantFrom(...recorded.keys())
    .chain((route) => fc.constantFrom(...listJsonPaths(JSON.parse(recorded.get(route)), [route]).slice(1)))
  const unexpectedValue = fc.constantFrom(
    undefined,
    null,
    7,
    true,
    '',
    'a\r\nb',
    '/x',
    'data:,',
    [],
    [null],
    {},
    { toString: 1 },
  )

  const identity = { clientId: 'https://agent.example/agent.json', key: await generateSigningKey() }

  await fc.assert(
    fc.asyncProperty(jsonPath, unexpectedValue, async (path, value) => {
      const bodies = Object.fromEntries([...recorded].map(([route, body]) => [route, JSON.parse(body)]))
      path.slice(0, -1).reduce((parent, key) => parent[key], bodies)[path.at(-1)] = value
      const createErrorResponse = () => Response.json({ error: 'invalid_grant' }, { status: 400 })
      const fetch = async (url, { method }) => {
        const body = bodies[`${method} ${new URL(url).pathname}`]
        return body ? Response.json(body) : createErrorResponse()
      }
      const report = await checkSite(new URL(site.url), { allow: { loopback: true }, identity, fetch })
      expect(formatReport(report, false)).toMatch(/\d+ passed/)
    }),
    { seed: 8, numRuns: 400 },
  )
}, 300_000)

// Regression tests for bugs that similar software has had behind proxies.
import { describe, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { sendRaw } from '../../support/raw-request.ts'
import { send } from '../../support/site.ts'
import { useSite } from '../../support/suite.ts'
import { AGENT_PATHS, mountAllMiddleware } from './all-middleware.ts'

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mountAllMiddleware({ browserSession: { joinPagesPerMinute: 3 } }))

  test("the kit's endpoints never redirect an agent, for any host, scheme, letter case or trailing slash", async () => {
    const headers = { host: 'www.rooms.example', 'x-forwarded-proto': 'http' }
    for (const [method, path] of AGENT_PATHS) {
      const { status } = await sendRaw(suite.testSite.url, path, { method })
      expect([200, 400, 401], path).toContain(status)
      const variant = await sendRaw(suite.testSite.url, `${path.toUpperCase()}/?a=b`, { method, headers })
      expect(variant.status, path).toBe(status)
    }
  })

  test('behind a trusted proxy, all notations of an address share one quota', async () => {
    const statuses = []
    const one = ['203.0.113.7:1001', '203.0.113.7:1002', '::ffff:cb00:7107', '203.0.113.7']
    for (const address of [...one, '::ffff:203.0.113.8']) {
      const page = await send(`${suite.testSite.url}/poppy/join`, { headers: { 'x-forwarded-for': address } })
      statuses.push(page.status)
    }
    expect(statuses).toEqual([200, 200, 200, 429, 200])
  })
})

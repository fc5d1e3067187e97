import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { mountRooms, useSite } from '../../support/suite.ts'

setFlagsFromString('--expose-gc')
const collect = runInNewContext('gc')

// V8 keeps a whole string alive for any slice of it. Requests far larger than the default limits make that measurable.
const padding = 'x'.repeat(1 << 20)
const REQUESTS = 12
const limits = { bodyBytes: 2 << 20, jwtBytes: 2 << 20 }

const suite = useSite(
  hosts[1],
  (parts) => {
    mountRooms(parts)
    parts.app.use(parts.kit.mcp(parts.site, { path: '/mcp', description: 'Rooms' }))
  },
  { limits },
)

function heap() {
  collect()
  // Dead buffers are freed on another thread, and count as `external` until the next collection has waited for that.
  collect()
  const { heapUsed, external } = process.memoryUsage()
  return heapUsed + external
}

test.each([
  [
    'an unproven client_id',
    401,
    (at) => {
      const form = { grant_type: 'refresh_token', client_id: `a-client-that-is-no-url-${at}`, padding }
      return send(`${suite.testSite.url}/poppy/token`, { form })
    },
  ],
  ['a DPoP key', 200, () => suite.v01().start({}, { proof: { claims: { padding } } })],
  ['a delegation', 200, () => suite.v1().call('/rooms', { session: { claims: { padding } } })],
  ['a User ID', 200, () => suite.v1().call('/rooms', { session: { claims: { sub: padding } } })],
])('remembering %s does not hold on to the request that brought it', async (_, status, request) => {
  Object.assign(suite.testSite.server, { maxHeaderSize: 2 << 20 })
  const heaps = []
  for (const round of [0, 1]) {
    for (let at = 0; at < REQUESTS; at++) expect((await request(`${round}-${at}`)).status).toBe(status)
    heaps.push(heap())
  }
  expect(heaps[1] - heaps[0]).toBeLessThan((REQUESTS / 2) * padding.length)
})

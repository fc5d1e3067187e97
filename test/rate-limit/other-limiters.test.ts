import { rateLimit as expressRateLimit } from 'express-rate-limit'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'

/** The library is for Express. On Koa it gets the few members of `req` and `res` that it uses. */
function createOtherLimiter(host, standardHeaders) {
  const options = { limit: 1, standardHeaders, legacyHeaders: false, validate: false, keyGenerator: () => 'all' }
  const limiter = expressRateLimit({ ...options, handler: (_request, _response, next) => next(429) })
  return host.middleware((request, response) => {
    response.append ??= response.appendHeader
    return new Promise((resolve) => limiter(request.req ?? request, response, resolve))
  })
}

describe.each(hosts)('rateLimit beside express-rate-limit on $name', (host) => {
  const suite = useSite(host)
  const getNames = (response, header) => response.headers.get(header)?.match(/(?<=^|, )("[^"]+"|[^",;]+)/g)

  test.each(['draft-6', 'draft-7', 'draft-8'].flatMap((draft) => [`${draft} before`, `${draft} after`]))(
    'both headers describe the same policies, with %s it',
    async (setup) => {
      const [draft, order] = setup.split(' ')
      const testSite = await suite.another({}, ({ app, site, kit, echo }) => {
        const limiters = [createOtherLimiter(host, draft), kit.rateLimit(site)]
        app.use(...(order === 'before' ? limiters : limiters.toReversed()))
        app.route('GET', '/rooms', echo)
      })
      const user = suite.v1(testSite)
      const served = await user.call('/rooms')
      expect(served.status).toBe(200)
      expect(getNames(served, 'ratelimit')).toHaveLength(draft === 'draft-8' ? 2 : 1)
      expect(getNames(served, 'ratelimit-policy')).toEqual(getNames(served, 'ratelimit'))
      expect(served.headers.has('ratelimit-limit')).toBe(false)

      const rejected = await user.call('/rooms')
      expect(rejected.status).toBe(429)
      if (draft !== 'draft-8') expect(rejected.headers.get('ratelimit-policy')).toBe('1;w=60')
      else expect(getNames(rejected, 'ratelimit-policy')).toEqual(getNames(rejected, 'ratelimit'))
    },
  )
})

import { describe, expect, test } from 'vitest'
import { createDirectRequest } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSiteFixture } from './support.ts'

describe.each(hosts)("headers from the site's earlier middleware on $name", (host) => {
  const defaults = host.middleware(({ res }) => {
    res.setHeader('Access-Control-Allow-Origin', '*').setHeader('Content-Type', 'application/json')
  })
  const fixture = useSiteFixture(host, { before: ({ app }) => app.use(defaults) })
  const authorize = () => send(createDirectRequest(fixture.createUser(), fixture.testSite).url)

  test('CORS headers are removed from the authorization endpoint (RFC 9700 §2.6)', async () => {
    const responses = await Promise.all([send(`${fixture.testSite.url}/rooms`), authorize()])
    expect(responses.map(({ headers }) => headers.get('access-control-allow-origin'))).toEqual(['*', null])
  })

  test('a JSON Content-Type adds no body to an empty response', async () => {
    expect(await authorize()).toMatchObject({ status: 303, text: '' })
  })
})

import { text } from 'node:stream/consumers'
import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { matchError, mountRooms, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

const METHODS = ['get', 'write', 'admit', 'list']

describe.each(hosts)('on $name', (host) => {
  const upload = async (request) => ({ received: await text(request.req ?? request), user: request.user })
  const suite = useSite(host, (parts) => {
    parts.app.use(parts.kit.rateLimit(parts.site))
    mountRooms(parts)
    parts.app.route('POST', '/upload', upload)
  })

  test.each([
    {},
    { cookie: 'login=ada' },
    { authorization: 'Bearer the-sites-own' },
    { authorization: 'DPoP the-sites-own', dpop: 'a.b.c' },
    { cookie: 'note=__Host-poppy_session' },
  ])('a non-agent request with %j gets the same response as without the kit, with no store call', async (headers) => {
    const store = host.kit.memoryStore()
    const spies = METHODS.map((method) => vi.spyOn(store, method))
    const sites = [
      await suite.another({ store }),
      await suite.another({}, ({ app }) => app.route('POST', '/upload', upload)),
    ]
    const [withKit, bare] = await Promise.all(
      sites.map(async ({ url }) => {
        const response = await send(`${url}/upload`, { form: { a: 'b' }, headers })
        return [response.status, response.text, [...response.headers].filter(([name]) => name !== 'date')]
      }),
    )
    expect(withKit).toEqual(bare)
    expect(spies.flatMap((spy) => spy.mock.calls)).toEqual([])
  })

  describe.each(versions)('in $version', ({ newUser }) => {
    test.each([
      ['error', () => Promise.reject(new Error('down'))],
      ['timeout', () => new Promise(() => {})],
    ])('on a store %s, agents get 503, non-agent requests succeed, and it recovers', async (reason, failing) => {
      const store = host.kit.memoryStore()
      const testSite = await suite.another({ store, limits: { storeTimeoutMs: 30 } })
      const user = newUser(suite.agents.addAgent(), testSite)
      await user.signIn()
      const spies = METHODS.map((method) => vi.spyOn(store, method).mockImplementation(failing))
      for (const response of [await user.call('/bookings'), await user.refresh()]) {
        expect(response).toMatchObject(matchError(503, 'temporarily_unavailable'))
        expect(response.headers.get('retry-after')).toMatch(/^[1-9]/)
      }
      expect((await send(`${testSite.url}/rooms`, { headers: { cookie: 'login=bea' } })).body.user).toBe('bea')
      expect((await testSite.events('store.failed'))[0]).toMatchObject({ reason })
      for (const spy of spies) spy.mockRestore()
      expect((await user.call('/bookings')).body.user).toBe('ada')
    })
  })
})

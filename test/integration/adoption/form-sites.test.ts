// The middleware order and the responses that are usual in server-rendered applications.
import { describe, expect, test } from 'vitest'
import { proposeRequest, useHandlerSite } from '../../operations/handler-site.ts'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { useSite } from '../../support/suite.ts'
import { versions } from '../../support/wire-agent.ts'

describe.each(hosts)('on $name', (host) => {
  const { kit } = host
  const suite = useSite(host)

  test.each(versions)('csrfExempt before agentAccess passes endpoints and agents in $version', async ({ newUser }) => {
    const testSite = await suite.another({}, ({ app, site }) => {
      const rejectAll = host.middleware(() => 418)
      app.use(kit.csrfExempt(site, rejectAll))
      app.use(kit.agentAccess(site, { loginUrl: '/login', routes: { 'POST /bookings': 'poppy:write' } }))
      app.route('POST', '/bookings', (request) => ({ csrfToken: request.csrfToken() }))
    })
    const user = newUser(suite.agents.addAgent(), testSite)
    await user.signIn('ada', ['poppy:write'])
    expect((await user.call('/bookings', { method: 'POST' })).body).toEqual({ csrfToken: '' })
    expect((await send(`${testSite.url}/poppy/token`, { form: {} })).status).toBe(400)
    expect((await send(`${testSite.url}/bookings`, { method: 'POST' })).status).toBe(418)
  })

  test('agentAccess without an approval lists no extension and raises no warning', async () => {
    const { url, site } = await suite.another({ versions: undefined }, ({ app, site }) =>
      app.use(kit.agentAccess(site, { loginUrl: '/login', routes: { 'GET /bookings': 'poppy:read' } })),
    )
    expect((await send(`${url}/.well-known/poppy.json`)).body.extensions?.operations).toBeUndefined()
    expect(site.warnings).toEqual([])
  })
})

describe.each(hosts)('a form handler that always redirects, on $name', (host) => {
  const fixture = useHandlerSite(host, {
    accessOptions: {
      routes: {
        'POST /bookings': {
          scope: 'poppy:write',
          approval: {
            propose: () => ({ summary: 'Book a room' }),
            outcome: (_response, request) => (request.flashError ? 'failed' : 'succeeded'),
          },
        },
      },
    },
  })

  describe.each(versions)('in $version', ({ version }) => {
    test.each([
      [undefined, 'succeeded', 303],
      ['The room is taken.', 'failed', 422],
    ])(
      'outcome reads the flash error %s from the request, and the operation has %s',
      async (flashError, state, expectedStatus) => {
        const after = (request) => Object.assign(request, { flashError }) && 303
        const { id, approve } = await proposeRequest(await fixture.startTest(version, { after }))
        const responses = [await approve(), await approve()]
        // A 1.0 agent has only the status to distinguish the outcomes.
        if (version === '1.0') expect(responses.map(({ status }) => status)).toEqual([expectedStatus, expectedStatus])
        expect((await host.kit.readOperation(fixture.suite.testSite.site, id)).state).toBe(state)
      },
    )
  })
})

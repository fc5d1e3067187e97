import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { startSite } from '../support/site.ts'
import { createUserV1, startAgentHost } from '../support/wire-agent.ts'

/**
 * Returns a function that starts a site for one test, and signs a 1.0 user in as ada. The site has the middleware that
 * `createGuards` returns, then a method override by the `X-Verb` header, and echoes the caller on every path.
 */
export function useGuardedSites(host) {
  let agents
  beforeAll(async () => {
    agents = await startAgentHost()
  })
  afterAll(() => agents.close())

  return async (createGuards, scopes?) => {
    const testSite = await startSite(host, ({ app, site, kit, echo }) => {
      app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.operations(site))
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
      app.use(...[createGuards(kit, site)].flat(), (request, ...parameters) => {
        if (request.headers['x-verb']) request.method = request.headers['x-verb']
        return parameters.at(-1)()
      })
      app.route('ALL', /.*/, echo)
    })
    onTestFinished(testSite.close)
    const createUser = () => createUserV1(agents.addAgent(), testSite, { extensions: '"operations";v="3"' })
    const user = createUser()
    await user.signIn('ada', scopes)

    /** Calls `path` from a browser that was logged in as bea before a signed-out agent joined it. */
    async function callWithOwnLogin(path) {
      const { cookie } = await createUser().join({ headers: { cookie: 'login=bea' } })
      return user.http(testSite.url + path, { headers: { cookie: `${cookie}; login=bea` } })
    }
    return { testSite, user, callWithOwnLogin }
  }
}

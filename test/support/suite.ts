import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { startSite } from './site.ts'
import { createUserV1, createUserV01, startAgentHost } from './wire-agent.ts'

/** Every step that needs nothing of the application, with an open route, a guarded one and one for people only. */
export function mountRooms({ app, site, kit, echo }) {
  app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.verifier(site))
  app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
  app.route('ALL', '/rooms', echo)
  app.route('ALL', '/bookings', kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' }), echo)
  app.route('ALL', '/password', kit.peopleOnly(site), echo)
}

/** One site and one agent host for a whole `describe`. Each user that it makes has an agent of its own. */
export function useSite(host, mount = mountRooms, options?) {
  const suite = {
    agents: undefined,
    testSite: undefined,
    /** Another site, for one test. */
    async another(otherOptions, otherMount = mount) {
      const testSite = await startSite(host, otherMount, otherOptions)
      onTestFinished(testSite.close)
      return testSite
    },
    v01: (testSite = suite.testSite, agent = suite.agents.addAgent()) => createUserV01(agent, testSite),
    v1: (testSite = suite.testSite, agent = suite.agents.addAgent(), settings?) =>
      createUserV1(agent, testSite, settings),
    async started(testSite?) {
      const user = suite.v01(testSite)
      await user.start()
      return user
    },
  }
  beforeAll(async () => {
    suite.agents = await startAgentHost()
    suite.testSite = await startSite(host, mount, options)
  })
  afterAll(() => Promise.all([suite.agents.close(), suite.testSite.close()]))
  return suite
}

/** For `toMatchObject`: a JSON rejection whose description matches `description`. */
export function matchError(status, error, description = /./) {
  return { status, body: { error, error_description: expect.stringMatching(description) } }
}

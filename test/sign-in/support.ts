import { afterAll, beforeAll, expect } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'
import { createUserV1, startAgentHost } from '../support/wire-agent.ts'

export const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code'

const HIGH_LIMITS = { anonymousSignInsPerMinute: 100_000, agentSignInsPerMinute: 100_000 }

/** A site with sign-in and a guarded `/bookings`. The other options go to `createSite`. */
export function startSignInSite(host, { signIn = {}, tokenEndpoint, before, after, ...options } = {}) {
  const mount = (parts) => {
    const { app, site, kit, echo } = parts
    before?.(parts)
    app.use(kit.discovery(site), kit.tokenEndpoint(site, tokenEndpoint), kit.verifier(site))
    app.use(
      kit.signIn(site, {
        loginUrl: (returnTo) => `/login?next=${encodeURIComponent(returnTo)}`,
        ...signIn,
        limits: { ...HIGH_LIMITS, ...signIn.limits },
      }),
    )
    after?.(parts)
    app.route('GET', '/rooms', echo)
    app.route('ALL', '/bookings', kit.requireScope(site, { GET: 'poppy:read', POST: 'poppy:write' }), echo)
  }
  return startSite(host, mount, options)
}

export const withBrowserSession = ({ app, site, kit }) =>
  app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))

/**
 * Creates a fixture for a `describe` block: a shared `testSite`, and `start` for more. Asserts that none threw an
 * error.
 */
export function useSiteFixture(host, options?) {
  const started = []
  let cachedAgent
  const fixture = {
    agents: undefined,
    testSite: undefined,
    async start(extra?) {
      const testSite = await startSignInSite(host, extra)
      started.push(testSite)
      return testSite
    },
    createUser: (createVersionedUser = createUserV1, testSite = fixture.testSite, agentOptions?) =>
      createVersionedUser(fixture.agents.addAgent(agentOptions), testSite),
    /** Creates a user of an agent whose metadata is already cached, for tests that do not modify the agent. */
    createCachedAgentUser: (createVersionedUser = createUserV1, testSite = fixture.testSite) =>
      createVersionedUser(cachedAgent, testSite),
    /** Registers an agent, so that a site with a public origin does not have to fetch its metadata. */
    async registerAgent(testSite, metadata = {}) {
      const agent = fixture.agents.addAgent({ metadata })
      const { jwks_uri, ...rest } = agent.metadata
      await testSite.site.agents.register({ ...rest, jwks: agent.jwks })
      return agent
    },
  }
  beforeAll(async () => {
    fixture.agents = await startAgentHost()
    cachedAgent = fixture.agents.addAgent()
    fixture.testSite = await fixture.start(options)
  })
  afterAll(async () => {
    await Promise.all([fixture.agents, ...started].map((server) => server.close()))
    expect(started.flatMap(({ errors }) => errors)).toEqual([])
  })
  return fixture
}

/** The host that runs the host-independent cases. */
export const MAIN_HOST = hosts[1]

/** Selects rows for `test.each`: all on `MAIN_HOST`, and on other hosts the first row for each set of rule ids. */
export function selectHostCases(host, rows) {
  const rules = rows.map((row) =>
    String([row].flat()[0])
      .match(/\b(D01|V1)-\S+/g)
      ?.join(),
  )
  return rows.filter((_, index) => host === MAIN_HOST || rules.indexOf(rules[index]) === index)
}

/** Posts to an OAuth endpoint as the user's agent. `audience` defaults to that of the user's protocol version. */
export function postAsAgent(user, testSite, endpoint, form, { audience, headers } = {}) {
  const url = testSite.site.urls.issuerEndpoint(endpoint)
  const aud = audience ?? (user.version === '0.1' ? url : testSite.site.urls.issuer)
  return send(user.local(url), { form: { ...user.agent.clientAuth(aud), ...form }, headers })
}

/** Starts a Device sign-in. Returns the response, with the `link` to open and a `poll` function. */
export async function startDeviceSignIn(user, testSite, form = {}, options?) {
  if (!user.tokens) await user.start()
  const response = await postAsAgent(
    user,
    testSite,
    'device/code',
    { scope: 'poppy:read poppy:write', ...form },
    options,
  )
  const { device_code, verification_uri_complete: link } = response.body
  const poll = (extra?, requestOverrides?) =>
    user.token(
      { grant_type: DEVICE_GRANT, device_code, session_id: user.tokens?.session_id, ...extra },
      requestOverrides,
    )
  return { ...response, link: link && user.local(link), poll }
}

/** Returns the status and error code of a JSON response or an error page. */
export const getErrorSummary = ({ status, body, text }) =>
  `${status} ${body?.error ?? /<code>(\w+)<\/code>/.exec(text)?.[1]}`

/** Returns the values of the checked scope checkboxes on a page. */
export const getCheckedScopes = ({ text }) =>
  [...text.matchAll(/type="checkbox" name="scope" value="([^"]+)" checked/g)].map(([, name]) => name)

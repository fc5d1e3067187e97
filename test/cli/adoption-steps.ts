import { mountServer, TOOLS } from '../mcp/server.ts'

const document = new URL('../openapi/rooms.yaml', import.meta.url)

/** The middleware that each adoption step mounts, keyed by the step's name in the report. */
const STEP_MOUNTS = {
  discovery: ({ app, site, kit }) => app.use(kit.discovery(site)),
  oauth: ({ app, site, kit }) => app.use(kit.tokenEndpoint(site)),
  sessions: ({ app, site, kit }) => app.use(kit.verifier(site), kit.rateLimit(site)),
  permissions: ({ app, site, kit }) => app.use(kit.signIn(site, { loginUrl: '/login' })),
  apis(parts) {
    const { app, site, kit, echo } = parts
    app.use(kit.openApiGuard(site, { document, scopes: { GET: 'poppy:read' } }))
    app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
    if (site.versions.includes('1.0'))
      app.use(kit.tasks(site, { excluded: [{ task: 'Close the account' }], onFeedback() {} }))
    app.route('GET', '/api/:name', echo)
    mountServer(parts, '/mcp', { passBody: false })
  },
  website: ({ app, site, kit }) => app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] })),
  conversations({ app, site, kit }) {
    app.use(kit.operations(site), kit.conversations(site, { description: 'Rooms', respond: ({ say }) => say('Hello') }))
  },
}

export const STEPS = Object.keys(STEP_MOUNTS)

/** Returns a mount function for `startSite` with the first `count` steps. */
export function mountFirstSteps(count = STEPS.length) {
  return mountSteps(...STEPS.slice(0, count))
}

export function mountSteps(...steps) {
  return (parts) => {
    for (const step of steps) STEP_MOUNTS[step](parts)
    parts.app.route('GET', '/', parts.echo)
  }
}

/** Returns the expected `report.steps` of a site with the first `count` steps. */
export function getExpectedStates(count) {
  const getState = (step) => (['permissions', 'apis', 'website'].includes(step) ? 'unverified' : 'done')
  const createStates = (last) =>
    Object.fromEntries(STEPS.map((step, index) => [step, index < last ? getState(step) : 'absent']))
  // In draft 0.1 the token endpoint starts Sessions, so step 2 also completes step 3.
  return { '0.1': createStates(count === 2 ? 3 : count), '1.0': createStates(count) }
}

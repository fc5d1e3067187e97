import { mountServer, TOOLS } from '../../mcp/server.ts'

const document = new URL('../../openapi/rooms.yaml', import.meta.url)
const mediated = {
  fields: [
    { name: 'member', label: 'Member number', secret: false },
    { name: 'password', label: 'Password', secret: true },
  ],
  scopes: ['poppy:read'],
  check: ({ member, password }) => (password === 'right' ? member : undefined),
  needsCode: ({ account }) => account.startsWith('coded'),
  sendCode: () => 'By e-mail',
}

/** The endpoints that agents call themselves. */
export const AGENT_PATHS = [
  ...['poppy.json', 'oauth-authorization-server', 'oauth-protected-resource', 'oauth-protected-resource/mcp'].map(
    (name) => ['GET', `/.well-known/${name}`],
  ),
  ...['tasks', 'conversations/id/events', 'operations/id'].map((name) => ['GET', `/poppy/${name}`]),
  ...[
    'token',
    'revoke',
    'par',
    'device/code',
    'mediated',
    'join/authorize',
    'feedback',
    'conversations',
    'operations',
  ].map((name) => ['POST', `/poppy/${name}`]),
  ['POST', '/mcp'],
]

/** For `startSite`: mounts every middleware, behind a trusted proxy on loopback. `options` is keyed by middleware name. */
export const mountAllMiddleware =
  (options = {}) =>
  (parts) => {
    const { app, site, kit, host, echo } = parts
    if (host.family === 'express') app.native.set('trust proxy', 'loopback')
    else app.native.proxy = true
    const book = kit.defineOperation(site, {
      name: 'book',
      scope: 'poppy:write',
      propose: (input) => ({ summary: 'Book the Loft', terms: { input } }),
      perform: () => ({ summary: 'Booked' }),
    })
    app.use(
      kit.discovery(site),
      kit.tokenEndpoint(site),
      kit.verifier(site),
      kit.rateLimit(site, options.rateLimit),
      kit.signIn(site, { loginUrl: (next) => `/login?next=${encodeURIComponent(next)}`, mediated, ...options.signIn }),
      kit.browserSession(site, { trust: 'any', loginCookies: ['login'], ...options.browserSession }),
      kit.openApiGuard(site, { document, scopes: { GET: 'poppy:read' } }),
      kit.mcp(site, { description: 'Rooms', tools: TOOLS }),
      kit.tasks(site, { onFeedback() {}, ...options.tasks }),
      kit.operations(site, options.operations),
      kit.conversations(site, { description: 'Rooms', respond: ({ say }) => say('Hello'), ...options.conversations }),
    )
    mountServer(parts)
    app.route('ALL', '/rooms', echo)
    app.route('ALL', '/api/:name', echo)
    app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
    app.route('POST', '/bookings', kit.requireApproval(book), echo)
  }

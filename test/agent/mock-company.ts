import { once } from 'node:events'
import { createServer } from 'node:http'
import { decodeJwt } from 'jose'
import { createAgent, generateSigningKey } from 'poppy-kit/agent/node'
import { onTestFinished } from 'vitest'

export const VERSIONS = ['0.1', '1.0'] as const

/** No mock fetches the client metadata, so it is not hosted. */
export const identity = {
  clientId: 'https://agent.example/agent.json',
  redirectUri: 'https://agent.example/callback',
  key: await generateSigningKey(),
}

/** A clock that advances only in `sleep`, which returns immediately. */
export function createFakeClock() {
  const clock = {
    time: Date.now(),
    slept: [],
    now: () => clock.time,
    async sleep(ms, signal) {
      signal?.throwIfAborted()
      clock.slept.push(ms)
      clock.time += ms
    },
  }
  return clock
}

export const createReply = (status, body?, headers = {}) => ({ isReply: true, status, body, headers })
export const createRedirect = (location, status = 302) => createReply(status, undefined, { location })
export const createChallenge = (status, header) => createReply(status, undefined, { 'www-authenticate': header })
export const dropConnection = (_request, response) => void response.destroy()

/** Returns each reply once, then repeats the last. */
export const replyInSequence = (...replies) => {
  return (request, response) => {
    const reply = replies.length > 1 ? replies.shift() : replies[0]
    return typeof reply === 'function' ? reply(request, response) : reply
  }
}

export const getRejection = (promise) =>
  promise.then(
    () => Promise.reject(new Error('Expected the promise to reject.')),
    (error) => error,
  )

/** A loopback server whose `routes` map `METHOD /path` to a JSON body, a reply, or a function that returns either. */
export async function mockServer() {
  const routes = {}
  const requests = []
  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, origin)
    const text = Buffer.concat(await incoming.toArray()).toString()
    const { method, headers } = incoming
    const request = {
      route: `${method} ${url.pathname}`,
      query: Object.fromEntries(url.searchParams),
      headers,
      text,
      form: Object.fromEntries(new URLSearchParams(text)),
      json: headers['content-type'] === 'application/json' ? JSON.parse(text) : undefined,
      session: headers['poppy-session'] && decodeJwt(headers['poppy-session']),
      proof: headers.dpop && decodeJwt(headers.dpop),
    }
    requests.push(request)
    const route = routes[request.route] ?? createReply(404)
    const reply = typeof route === 'function' ? await route(request, response) : route
    if (reply === undefined) return
    const { status, body, headers: replyHeaders } = reply.isReply ? reply : createReply(200, reply)
    const isJson = typeof body === 'object'
    response.writeHead(status, { ...(isJson && { 'content-type': 'application/json' }), ...replyHeaders })
    response.end(isJson ? JSON.stringify(body) : body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  const origin = `http://127.0.0.1:${port}`
  onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  return {
    origin,
    port,
    routes,
    requests,
    getRequests: (route) => requests.filter((request) => request.route === route),
  }
}

const FIELDS = [{ name: 'pin', label: 'PIN', secret: true }]
const SCOPES = ['read', 'write']

function createDocument(version, origin) {
  const shared = {
    protocol_version: version,
    organization: { name: 'Mock', domain: new URL(origin).host },
    apis: [{ type: 'mcp', url: `${origin}/mcp`, description: 'Tools' }],
    web: { browser_session_endpoint: `${origin}/join` },
    agent: { protocols: [{ type: 'poppy', endpoint: `${origin}/chat`, description: 'Anything' }] },
  }
  const offer = { scopes: SCOPES }
  const mediated = { ...offer, fields: FIELDS }
  if (version === '0.1') {
    const auth = {
      issuer: origin,
      direct: offer,
      device: offer,
      mediated: { ...mediated, endpoint: `${origin}/login` },
    }
    return { ...shared, auth, extensions: { operations: { version: '1', endpoint: `${origin}/ops` } } }
  }
  const extensions = {
    operations: [{ version: '3', endpoint: `${origin}/ops` }],
    links: [{ version: '1' }],
    'mediated-sign-in': [{ version: '1', ...mediated }],
  }
  return { ...shared, tasks: { endpoint: `${origin}/tasks` }, extensions }
}

/** A company that validates nothing and grants everything. Each test alters one part of it. */
export async function mockCompany(version, agentOptions = {}) {
  const server = await mockServer()
  const { origin, routes } = server
  const document = createDocument(version, origin)
  const resource = { resource: origin, authorization_servers: [origin] }
  const issuer = {
    issuer: origin,
    token_endpoint: `${origin}/token`,
    revocation_endpoint: `${origin}/revoke`,
    authorization_endpoint: `${origin}/authorize`,
    device_authorization_endpoint: `${origin}/device`,
    poppy_domains: [document.organization.domain],
    protected_resources: [origin],
    scopes_supported: [...SCOPES],
    dpop_signing_alg_values_supported: ['ES256'],
    grant_types_supported: [
      'refresh_token',
      'authorization_code',
      'urn:ietf:params:oauth:grant-type:device_code',
      'https://personalagentprotocol.org/grant/mediated-sign-in',
    ],
  }
  let tokenCount = 0
  /** Every signed-in token response rotates the refresh token. */
  function createTokenResponse({ form, proof }, changes = {}) {
    const signedIn = !form.grant_type?.endsWith('jwt-bearer')
    tokenCount++
    return {
      access_token: `access-${tokenCount}`,
      token_type: proof ? 'DPoP' : 'Bearer',
      expires_in: 3600,
      scope: signedIn ? 'read' : '',
      refresh_token: signedIn ? `refresh-${tokenCount}` : undefined,
      ...(version === '0.1' && { session_id: form.session_id ?? `session-${tokenCount}`, signed_in: signedIn }),
      ...changes,
    }
  }
  Object.assign(routes, {
    'GET /.well-known/poppy.json': document,
    'GET /.well-known/oauth-protected-resource': resource,
    'GET /.well-known/oauth-authorization-server': issuer,
    'POST /token': (request) => createTokenResponse(request),
    'POST /revoke': createReply(200),
    'GET /api': { ok: true },
  })

  const clock = createFakeClock()
  const agent = createAgent({ identity, allow: { loopback: true }, clock, ...agentOptions })
  const discover = (options?) => agent.discover(origin, options)
  const createSession = async (options?) => (await discover()).session('ada', options)
  const createRedirectUrl = ({ state }, changes = {}) =>
    `${identity.redirectUri}?${new URLSearchParams({ code: 'the-code', state, iss: origin, ...changes })}`
  async function signIn(newSession, scopes = ['read']) {
    const pending = await newSession.signInDirect({ scopes })
    return pending.finish(createRedirectUrl(pending))
  }
  async function createSignedInSession() {
    const newSession = await createSession()
    await signIn(newSession)
    return newSession
  }
  return {
    ...server,
    document,
    resource,
    issuer,
    createTokenResponse,
    clock,
    agent,
    discover,
    createSession,
    createRedirectUrl,
    signIn,
    createSignedInSession,
  }
}

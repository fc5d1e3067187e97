// A company with every step mounted. Its addresses never change, since stored keys and records are derived from them.
import { createECDH, createHash, createPrivateKey } from 'node:crypto'
import { vi } from 'vitest'
import { z } from 'zod'
import { AgentFetcher } from '../../../packages/core/src/agents/agent-fetcher.ts'
import { DECLARES_V1, DECLARES_V01 } from '../../operations/requests.ts'
import { serveTools } from '../../operations/tools.ts'
import { createMediatedHooks as mediatedSignIn } from '../../sign-in/mediated-support.ts'
import { createUserBrowser } from '../../support/consent.ts'
import { listen } from '../../support/hosts.ts'
import { startSite } from '../../support/site.ts'
import { createUserV1, createUserV01, startAgentHost } from '../../support/wire-agent.ts'

export const ORIGIN = 'http://rooms.localhost'
export const CLIENT_SECRET = 'a demo secret: with odd + characters'
export const LIMIT = 40
export const OPEN_PER_USER = 8

/**
 * Three servers on one store: the site, a `strict` second process of it, which demands nonces and takes one new agent
 * a minute, and a `partner` site, whose tokens come from another OAuth server.
 */
export async function startFullSite(host, store) {
  const [agentHost, login] = await Promise.all([startAgentHost(), startLoginServer()])
  const agents = new Map()
  const fetching = stubAgentFetches(agents)
  const { signIn, getSentCode } = mediatedSignIn()
  /** The rooms that were booked, and the attempts at the turn that does not end the first time. */
  const seen = { performed: [], thinking: [] }
  const settings = (limits = {}) => ({ origin: ORIGIN, store, limits: { storeTimeoutMs: 30_000, ...limits } })

  const main = await startSite(host, (parts) => mountAll(parts, { signIn, issuer: login.url, ...seen }), settings())
  const strict = await startSite(
    host,
    ({ app, site, kit, echo }) => {
      app.use(kit.tokenEndpoint(site, { nonces: true }), kit.verifier(site))
      app.route('GET', '/rooms', echo)
    },
    settings({ newAgentsPerMinute: 1 }),
  )
  const partner = await startSite(
    host,
    ({ app, site, kit, echo }) => {
      const verifyToken = (token) => JSON.parse(Buffer.from(token, 'base64url'))
      app.use(kit.externalIssuer(site, { issuer: 'https://id.partner.example', verifyToken, revoke() {} }))
      app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
    },
    { ...settings(), origin: 'http://partner.localhost', versions: ['1.0'] },
  )
  const servers = [main, strict, partner]

  /** The one called `desk` has no keys. */
  function agent(name) {
    const origin = `https://${name}.agents.example`
    const keyless = name === 'desk' && { jwks_uri: undefined, token_endpoint_auth_method: 'none' }
    if (!agents.has(name)) {
      agents.set(name, agentHost.addAgent({ origin, base: '', metadata: { ...DECLARES_V01.metadata, ...keyless } }))
    }
    return agents.get(name)
  }

  return {
    main,
    strict,
    partner,
    servers,
    site: main.site,
    desk: host.kit.staffDesk(main.site),
    kit: host.kit,
    agent,
    getSentCode,
    ...seen,
    /** A user of an agent, who is the same whenever `name` and `version` are. */
    user(name, version, { of = 'errand', at = main, dpop = true, tokens = undefined } = {}) {
      const user = (version === '0.1' ? createUserV01 : createUserV1)(agent(of), at, { dpop, extensions: DECLARES_V1 })
      const sub = `${name}-${version.replace('.', '')}`
      return Object.assign(user, { sub, sid: `session-of-${sub}`, dpopKey: importKey(sub), tokens })
    },
    /** A person's browser. `visit` follows redirects, through the login server, until one leads to an agent. */
    person(cookies) {
      const person = createUserBrowser(cookies)
      person.visit = async (url, hops = 0) => {
        const response = await person.send(url.replace(ORIGIN, main.url))
        const goesOn = response.location && !response.location.startsWith('https:') && hops < 10
        return goesOn ? person.visit(response.location, hops + 1) : response
      }
      /** Without `who`, so that only a stored login lets their holder in. */
      person.kitCookies = () => [...person.jar].flatMap((pair) => (pair[0] === 'who' ? [] : pair.join('='))).join('; ')
      return person
    },
    async close() {
      await Promise.all([...servers, agentHost, login].map((each) => each.close()))
      fetching.mockRestore()
    },
  }
}

function mountAll({ app, site, kit, host, echo }, { signIn, issuer, performed, thinking }) {
  const book = kit.defineOperation(site, {
    name: 'book',
    scope: 'poppy:write',
    schema: z.object({ room: z.string() }),
    propose: ({ room }) => ({
      summary: `Book the ${room}`,
      terms: { room },
      expiresInSeconds: room === 'Brief' ? 5 : undefined,
    }),
    perform({ terms: { room } }) {
      performed.push(room)
      if (room === 'Taken') throw new kit.OperationError('It has just been taken.', { code: 'room_taken', status: 409 })
      if (room === 'Unsure') throw new Error('The booking system did not answer.')
      return { summary: `Booked the ${room}`, data: { room } }
    },
  })
  function respond({ message, context, attempt, invitation, say, propose, askForUser }) {
    if (invitation) return say('Welcome.')
    if (message.data) return propose(book, message.data)
    if (message.text === 'Invite me') return askForUser('To choose a room')
    if (message.text === 'Think') return thinking.push(attempt) && attempt === 1 && new Promise(() => {})
    return say(`You said ${message.text} in ${context.locale}`)
  }
  const endpoints = { authorization: `${issuer}/login`, token: `${issuer}/token`, user: `${issuer}/user` }
  const login = kit.oidcLogin({ issuer, endpoints, clientId: 'kit', clientSecret: CLIENT_SECRET })

  app.use(...host.bodyParsers(), kit.discovery(site), kit.tokenEndpoint(site), kit.verifier(site))
  app.use(kit.rateLimit(site, { limit: LIMIT, windowSeconds: 600 }), kit.signIn(site, { ...signIn, login }))
  app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
  app.use(kit.operations(site, { openOperationsPerUser: OPEN_PER_USER }))
  app.use(kit.mcp(site, { description: 'Rooms', tools: { book: 'poppy:write', search: 'poppy:read' } }))
  const search = () => ({ content: [{ type: 'text', text: 'The Loft' }] })
  app.useUnder('/mcp', serveTools(host, { book: kit.approvalTool(book), search }))
  // Closing waits a third of the lease for the turn that never ends.
  const limits = { leaseMs: 600, openPerUser: OPEN_PER_USER }
  app.use(kit.conversations(site, { description: 'Rooms', respond, staff: true, limits }))
  app.route('GET', '/rooms', echo)
  app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
  app.route('POST', '/bookings', kit.requireApproval(book), echo)
  app.route('GET', '/password', kit.peopleOnly(site), echo)
  app.route('GET', '/cart', ({ session, query }) => {
    if (query.add) session.cart = [query.add]
    return session?.cart
  })
}

/** An OAuth server that logs in whoever the cookie `who` names. */
async function startLoginServer() {
  const createSecret = (kind, who) => `${who}.${createHash('sha256').update(kind).update(who).digest('hex')}`
  return listen(async (req, res) => {
    const { pathname, searchParams } = new URL(req.url, ORIGIN)
    const json = (body) => res.setHeader('content-type', 'application/json').end(JSON.stringify(body))
    if (pathname === '/user') return json({ id: /Bearer (\w+)/.exec(req.headers.authorization)[1] })
    if (pathname === '/token') {
      const [who] = new URLSearchParams(Buffer.concat(await req.toArray()).toString()).get('code').split('.')
      return json({ access_token: createSecret('token', who), token_type: 'Bearer' })
    }
    const who = /who=(\w+)/.exec(req.headers.cookie)?.[1]
    if (!who) return res.writeHead(401).end('Who are you?')
    const code = createSecret('code', who)
    const query = new URLSearchParams({ code, state: searchParams.get('state') })
    return res.writeHead(303, { location: `${searchParams.get('redirect_uri')}?${query}` }).end()
  })
}

/** A loopback agent's id would hold a new port each time, so these agents' documents are handed over and not fetched. */
function stubAgentFetches(agents) {
  const { fetch } = AgentFetcher.prototype
  return vi.spyOn(AgentFetcher.prototype, 'fetch').mockImplementation(function (agentStatus) {
    const { metadata, jwks } = [...agents.values()].find(({ id }) => id === agentStatus.clientId)
    const registered = { ...metadata, jwks_uri: undefined, jwks: metadata.jwks_uri && jwks }
    return fetch.call(this, { ...agentStatus, registered })
  })
}

/** Tokens are bound to these keys. Deriving them keeps private keys out of the fixture. */
function importKey(seed) {
  const d = createHash('sha256').update(seed).digest()
  const curve = createECDH('prime256v1')
  curve.setPrivateKey(d)
  const [x, y] = [1, 33].map((start) => curve.getPublicKey().toString('base64url', start, start + 32))
  const jwk = { kty: 'EC', crv: 'P-256', x, y }
  const privateKey = createPrivateKey({ key: { ...jwk, d: d.toString('base64url') }, format: 'jwk' })
  return { alg: 'ES256', jwk, privateKey }
}

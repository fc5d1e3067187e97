// The workloads of the side-by-side run. Each has a server process to itself.
import { randomUUID } from 'node:crypto'
import { SignJWT } from 'jose'
import { createKey, now } from '../../test/support/jws.ts'
import { startPostgres } from '../../test/support/postgres.ts'
import { startRedis } from '../../test/support/redis.ts'
import { createDpopProof } from '../../test/support/wire-agent.ts'
import { rawRequest, sendAll } from './harness/load.ts'
import { createPresignedWorkload } from './harness/measure.ts'
import { startServer } from './harness/server.ts'
import {
  createCallRequest,
  createRefreshRequest,
  createSignedInUsers,
  createUsers,
  roundRobin,
  USERS,
} from './users.ts'

const BROWSER_HEADERS = {
  accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8',
  'user-agent': 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0',
  cookie: `login=ada; theme=dark; _ga=GA1.2.1234567890.1767225600; consent=${'c'.repeat(200)}`,
}

const BOOKINGS = { says: '"bookings"' }
const TOKENS = { says: '"access_token"' }

/** Gives a subject a Redis of its own, whose CPU can then be counted too. */
export async function withOwnRedis(start) {
  const redis = await startRedis()
  return { ...(await start(redis.address)), redis }
}

export async function withOwnPostgres(start) {
  const postgres = await startPostgres()
  return { ...(await start(postgres.address)), postgres }
}

/** A subject that verifies must be seen to reject a replay, and a user who lacks the scope. */
async function checkRejections({ url }, good, lacksScope, replayStatus = 401) {
  await sendAll(url, [good], { ...BOOKINGS, connections: 1 })
  await sendAll(url, [good], { status: replayStatus, connections: 1 })
  if (lacksScope) await sendAll(url, [lacksScope], { status: 403, connections: 1 })
}

export async function createNonAgentWorkload(stack, options) {
  const server = await startServer(stack, options)
  const request = rawRequest(`${server.url}/bookings`, { headers: BROWSER_HEADERS })
  // These are so cheap that a batch of the usual length would be mostly noise.
  return { ...createPresignedWorkload(server, (count) => Array(count).fill(request), BOOKINGS), share: 4 }
}

/** Is sent the same requests as the kit, and only checks their signatures. */
export async function createBaselineWorkload(agents, kind, options) {
  const signedHeaders = { '0.1': ['dpop'], Bearer: ['poppy-session'], bound: ['dpop', 'poppy-session'] }[kind]
  const server = await startServer('bare', { ...options, signedHeaders })
  const users = createUsers(server, agents, kind)
  for (const user of users)
    user.tokens = { access_token: `poppy00_at_${user.dpopKey.thumbprint}`, token_type: user.dpop ? 'DPoP' : 'Bearer' }
  const keys = users.map(({ tokens, dpopKey, delegatedKey = dpopKey }) => ({
    name: `${tokens.token_type} ${tokens.access_token}`,
    dpop: dpopKey.jwk,
    session: delegatedKey.jwk,
  }))
  await server.ask('addKeys', keys)
  return createPresignedWorkload(
    server,
    roundRobin(users, (user) => createCallRequest(user, `${server.url}/bookings`)),
    BOOKINGS,
  )
}

export async function createKitWorkload(agents, kind, { connections, newKeys, users: count, ...options } = {}) {
  const server = await startServer('kit', options)
  const call = (user) => createCallRequest(user, `${server.url}/${kind === 'signed out' ? 'rooms' : 'bookings'}`)
  const users = await createSignedInUsers(server, agents, kind, { count })
  const [writer] = await createSignedInUsers(server, agents, kind, { count: 1, scopes: ['poppy:write'] })
  await checkRejections(server, call(users[0]), kind !== 'signed out' && call(writer), kind === '0.1' ? 401 : 400)
  const makeRequests = newKeys
    ? async (count) => (await createSignedInUsers(server, agents, kind, { count })).map(call)
    : roundRobin(users, call)
  return createPresignedWorkload(server, makeRequests, { ...BOOKINGS, connections })
}

/** Requests that the kit must reject. */
export async function createRejectedWorkload(agents, kind, fault) {
  const server = await startServer('kit')
  const users = await createSignedInUsers(server, agents, kind)
  const url = `${server.url}/bookings`
  const [header, prefix, malformed] =
    kind === '0.1'
      ? ['dpop', 'poppy01', { status: 401, says: 'invalid_dpop_proof' }]
      : ['poppy-session', 'poppy10', { status: 400, says: 'invalid_session' }]
  const createHeaders = {
    malformed: (user) => ({ ...user.createAuthHeaders('GET', url), [header]: 'not.a.jwt' }),
    unknown: (user) => user.createAuthHeaders('GET', url, { token: `${prefix}_at_${randomUUID()}` }),
  }[fault]
  return createPresignedWorkload(
    server,
    roundRobin(users, (user) => rawRequest(url, { headers: createHeaders(user) })),
    fault === 'unknown' ? { status: 401, says: 'invalid_token' } : malformed,
  )
}

/** A peer takes JWT access tokens. RS256 is the quickest to verify of the public-key algorithms. */
export async function createPeerWorkload(
  library,
  { alg = 'RS256', newKeys, redis, connections, users: count = USERS } = {},
) {
  const issuer = 'https://issuer.example'
  const key = createKey('RS256')
  const secret = alg === 'HS256' ? randomUUID() : undefined
  const server = await startServer('peer', { library, redis, issuer, secret, jwk: { ...key.jwk, alg } })
  const url = `${server.url}/bookings`

  async function newUser(scope = 'read') {
    const dpopKey = createKey()
    const subject = { sub: randomUUID(), client_id: 'errand', scope, cnf: { jkt: dpopKey.thumbprint } }
    const claims = { iss: issuer, aud: server.url, iat: now(), exp: now() + 3600, jti: randomUUID(), ...subject }
    const signing = new SignJWT(claims).setProtectedHeader({ alg, typ: 'at+jwt' })
    return { dpopKey, token: await signing.sign(secret ? Buffer.from(secret) : key.privateKey) }
  }
  const newUsers = (length) => Promise.all(Array.from({ length }, () => newUser()))
  const call = ({ dpopKey, token }) =>
    rawRequest(url, { headers: { authorization: `DPoP ${token}`, dpop: createDpopProof(dpopKey, 'GET', url, token) } })
  await checkRejections(server, call(await newUser()), call(await newUser('write')))
  const makeRequests = newKeys
    ? async (count) => (await newUsers(count)).map(call)
    : roundRobin(await newUsers(count), call)
  return createPresignedWorkload(server, makeRequests, { ...BOOKINGS, connections })
}

export async function createKitRefreshWorkload(agents, kind, options) {
  const server = await startServer('kit', options)
  const users = await createSignedInUsers(server, agents, kind)
  return createPresignedWorkload(
    server,
    roundRobin(users, (user) => createRefreshRequest(user, user.tokenUrl, server.url)),
    TOKENS,
  )
}

export async function createOidcProviderWorkload([agent]) {
  const server = await startServer('oidc-provider', { clientId: agent.id, jwks: agent.jwks })
  const tokens = await server.ask(
    'signIn',
    Array.from({ length: USERS }, () => randomUUID()),
  )
  const users = tokens.map((refresh_token) => ({ agent, dpopKey: createKey(), tokens: { refresh_token } }))
  return createPresignedWorkload(
    server,
    roundRobin(users, (user) => createRefreshRequest(user, `${server.url}/token`, server.url)),
    TOKENS,
  )
}

import { createSite } from 'poppy-kit/express'
import { createDpopProof, createUserV1, createUserV01 } from '../../test/support/wire-agent.ts'
import { rawRequest } from './harness/load.ts'

export const USERS = 200

/** What the users of wire-agent.ts need to know of a kit server in another process. */
export function getSiteView(server) {
  server.view ??= { url: server.url, site: createSite({ name: 'Rooms', origin: server.url, development: true }) }
  return server.view
}

/** Users with keys of their own. `kind` is `0.1`, or in 1.0 `signed out`, `Bearer` or `bound`. */
export function createUsers(server, agents, kind, count = USERS) {
  const view = getSiteView(server)
  const newUser = kind === '0.1' ? createUserV01 : createUserV1
  return Array.from({ length: count }, (_, n) => newUser(agents[n % agents.length], view, { dpop: kind === 'bound' }))
}

/** The same, signed in at a kit server. */
export async function createSignedInUsers(
  server,
  agents,
  kind,
  { count, scopes = ['poppy:read'], resource, dpopKey } = {},
) {
  const users = createUsers(server, agents, kind, count)
  if (kind === 'signed out') return users
  for (const user of users) user.dpopKey = dpopKey ?? user.dpopKey
  const expected = users.map(({ agent, version, dpop, dpopKey, sub }) => ({
    clientId: agent.id,
    version,
    sub,
    jkt: dpop && !resource ? dpopKey.thumbprint : undefined,
    scopes,
    resource,
  }))
  for (const [n, tokens] of (await server.ask('signIn', expected)).entries()) users[n].tokens = tokens
  return users
}

/** `count` requests, by each user in turn. */
export function roundRobin(users, makeRequest) {
  let next = 0
  return (count) => Array.from({ length: count }, () => makeRequest(users[next++ % users.length]))
}

/** A freshly signed call. */
export function createCallRequest(user, url, { json, headers } = {}) {
  return rawRequest(url, { json, headers: { ...user.createAuthHeaders(json ? 'POST' : 'GET', url), ...headers } })
}

/** A refresh grant with a client assertion and a DPoP proof. */
export function createRefreshRequest({ agent, dpopKey, tokens }, url, audience) {
  const { refresh_token, session_id } = tokens
  const form = { grant_type: 'refresh_token', refresh_token, session_id, ...agent.clientAuth(audience) }
  return rawRequest(url, { form, headers: { dpop: createDpopProof(dpopKey, 'POST', url) } })
}

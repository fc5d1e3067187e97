// What both the full run and the users of its fixture do.

import { randomUUID } from 'node:crypto'
import { expect } from 'vitest'
import { ACCEPT, createRpcMessage } from '../../mcp/server.ts'
import { getRedirectParams } from '../../support/consent.ts'
import { hash, now } from '../../support/jws.ts'
import { send } from '../../support/site.ts'
import { waitUntil } from '../../support/wait.ts'

export const VERSIONS = ['0.1', '1.0']

/** Returns the response, if it has this status. */
export async function expectStatus(status, request) {
  const response = await request
  expect(response.status, response.text.replace(/<style.*<\/style>/s, '')).toBe(status)
  return response
}

const getCodeVerifier = (user) => hash(`verifier of ${user.sub}`)

export const createAuthorization = (user) => ({
  response_type: 'code',
  client_id: user.agent.id,
  redirect_uri: user.agent.redirectUri,
  scope: `poppy:read poppy:write${user.version === '1.0' && user.agent.metadata.jwks_uri ? ' poppy:browser-sign-in' : ''}`,
  // A link accepts one decision, so each needs its own state.
  state: randomUUID(),
  code_challenge: hash(getCodeVerifier(user)),
  code_challenge_method: 'S256',
})

export const getAuthorizeUrl = ({ main }, params) => `${main.url}/poppy/authorize?${new URLSearchParams(params)}`

/** Opens a link and allows what it asks. In Direct sign-in, returns the code. */
export async function approveConsent(person, url) {
  return getRedirectParams(await person.decide(await expectStatus(200, person.visit(url))))?.code
}

export const createRedemption = (user, code) => ({
  grant_type: 'authorization_code',
  code,
  code_verifier: getCodeVerifier(user),
  redirect_uri: user.agent.redirectUri,
  session_id: user.tokens?.session_id,
})

/** A token request of a client without keys. */
export const requestPublicClientToken = ({ main }, { agent }, form) =>
  send(`${main.url}/poppy/token`, { form: { client_id: agent.id, ...form } })

export const callSearchTool = ({ main }, token) =>
  send(`${main.url}/mcp`, {
    json: createRpcMessage('tools/call', { name: 'search', arguments: { room: 'any' } }),
    headers: { ...ACCEPT, authorization: `Bearer ${token}` },
  })

export const browse = ({ main }, cookie, path, init?) => send(main.url + path, { headers: { cookie }, ...init })

/** A token of the partner's OAuth server. */
export function createPartnerToken({ agent }, sub) {
  const claims = { client_id: agent.id, sub, scope: 'read', iat: now(), exp: now() + 3600 }
  return { token_type: 'Bearer', access_token: Buffer.from(JSON.stringify(claims)).toString('base64url') }
}

export const readConversationEvents = (user, id, query = '') => user.call(`/poppy/conversations/${id}/events${query}`)

/** The texts of a conversation, once its turn has ended. */
export async function readTranscript({ desk }, user, id) {
  await waitUntil(async () => expect((await desk.get(id)).working).toBe(false))
  return (await expectStatus(200, readConversationEvents(user, id))).body.events.flatMap(
    ({ message }) => message?.text ?? [],
  )
}

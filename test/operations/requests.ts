// The requests that agents send, written from the wire contract.
import { randomUUID } from 'node:crypto'
import { expect } from 'vitest'
import { waitUntil } from '../support/wait.ts'

export const ALL_SCOPES = ['poppy:read', 'poppy:write', 'poppy:browser-sign-in']
export const DECLARES_V01 = { metadata: { extensions: { operations: { version: '1' } } } }
export const DECLARES_V1 = '"operations";v="3"'
export const ENDPOINT = '/poppy/operations'

export const requestBooking = (user, room, { path = '/bookings', ...options } = {}) =>
  user.call(path, { json: { room: room.name }, ...options })

export const proposeOperation = async (user, room, options?) =>
  (await requestBooking(user, room, options)).body.operation

export const fetchOperation = (user, { operation_id }, options?) => user.call(`${ENDPOINT}/${operation_id}`, options)

export const confirmOperation = (user, { operation_id, revision }, body?) =>
  user.call(`${ENDPOINT}/${operation_id}/confirm`, { json: { revision, approved_by: 'user', ...body } })

export const cancelOperation = (user, { operation_id }, options?) =>
  user.call(`${ENDPOINT}/${operation_id}/cancel`, { method: 'POST', ...options })

export const createApproval = ({ operation_id, revision }, overrides?) => ({
  operation_id,
  revision,
  approver: 'user',
  ...overrides,
})

export const toApprovalHeaders = (operation, overrides?) => ({
  'poppy-approval': Object.entries(createApproval(operation, overrides))
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(', '),
})

export const approveOperation = (user, room, operation, { members, ...options } = {}) =>
  requestBooking(user, room, { headers: toApprovalHeaders(operation, members), ...options })

export const postToEndpoint = (user, ref, headers?, options?) =>
  user.call(ENDPOINT, { json: { ref }, headers, ...options })

/** Returns a function that calls a tool, with a token for the MCP server at `origin`. `user.tokens` is unchanged. */
export async function createToolCaller(user, origin) {
  const { tokens } = user
  const { body } = await user.refresh({ resource: `${origin}/mcp` }, { proof: false })
  user.tokens = tokens
  return async (name, room, approval?, { headers, ...options } = {}) => {
    const _meta = approval && { 'personalagentprotocol.org/approval': approval }
    const response = await user.call('/mcp', {
      token: body.access_token,
      scheme: 'Bearer',
      headers: { accept: 'application/json, text/event-stream', ...headers },
      ...options,
      json: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: { room: room.name }, _meta } },
    })
    return (response.body ?? JSON.parse(/^data: (.+)/m.exec(response.text)[1])).result ?? response
  }
}

/** Joins a browser, and returns a function that sends its requests. It takes a URL and the options of `send`. */
export async function joinBrowser(user, options?) {
  const { cookie } = await user.join(options)
  const browse = (url, { headers, ...init } = {}) =>
    user.http(url, { ...init, headers: { accept: 'text/html', cookie, ...headers } })
  return Object.assign(browse, { cookie })
}

export const getOperationRef = ({ headers }) => /ref="([^"]+)"/.exec(headers.get('poppy-operation') ?? '')?.[1]

export const parseHiddenFields = ({ text }) =>
  [...text.matchAll(/type="hidden" name="([^"]*)" value="([^"]*)"/g)].map(([, ...pair]) =>
    pair.map((part) => part.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))),
  )

/** Sends a message to a conversation, or to a new one without `id`. `operations` is for 1.0's extension member. */
export function sendMessage(user, id, { operations, human, ...content }, requestId = randomUUID()) {
  const type = human ? 'human' : 'agent'
  const json =
    user.version === '0.1'
      ? { message: { id: requestId, sender: type, extensions: operations && { operations }, ...content } }
      : { id: requestId, message: { author: { type }, extensions: operations && { operations }, ...content } }
  return user.call(id ? `/poppy/conversations/${id}/messages` : '/poppy/conversations', { json })
}

/** Waits until the conversation has `count` company messages, and returns them. */
export function waitForCompanyMessages(user, id, count) {
  return waitUntil(async () => {
    const { events } = (await user.call(`/poppy/conversations/${id}/events`)).body
    const companyMessages = events.filter(({ message }) => message?.role === 'company').map(({ message }) => message)
    expect(companyMessages).toHaveLength(count)
    return companyMessages
  })
}

/** Starts a conversation that requests a room. `say` sends another message and returns the company's response. */
export async function startBookingConversation(user, room) {
  const id = (await sendMessage(user, undefined, { data: { room: room.name } })).body.conversation_id
  let count = 1
  const [first] = await waitForCompanyMessages(user, id, count)
  async function say(content) {
    expect((await sendMessage(user, id, content)).status).toBe(202)
    return (await waitForCompanyMessages(user, id, ++count)).at(-1)
  }
  return { id, first, say, operation: first.operation ?? first.extensions?.operations?.operation }
}

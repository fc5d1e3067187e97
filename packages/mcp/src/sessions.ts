import { type Caller, onHeaders, type RequestContext } from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'
import { LRUCache } from 'lru-cache'

const SESSION_ID_HEADER = 'mcp-session-id'
const MAX_SESSIONS = 100_000

interface SessionOwner {
  agentId: string
  userId: string | undefined
  /** The first account that was used in the session. */
  account: string | undefined
}

/**
 * Records the owner of each MCP session. The SDK accepts `Mcp-Session-Id` from any client, and gives it the session's
 * streams and state. Transports are per process, so the owners are kept in memory too.
 */
export class SessionOwners {
  // `max` would preallocate every entry at start, also for a stateless server.
  readonly #owners = new LRUCache<string, SessionOwner>({ maxSize: MAX_SESSIONS, sizeCalculation: () => 1 })

  /** Records the owner of the session that this response opens, before the client can receive its id. */
  recordOwner({ response }: RequestContext, { agent, userId, account }: Caller): void {
    onHeaders(response, () => {
      const id = response.getHeader(SESSION_ID_HEADER)?.toString()
      if (id && !this.#owners.has(id)) this.#owners.set(id, { agentId: agent.id, userId, account })
    })
  }

  /** Whether the request names no session, or one of this caller's. */
  isAllowed(ctx: RequestContext, { agent, userId, account }: Caller): boolean {
    const id = ctx.getHeader(SESSION_ID_HEADER)
    if (id === undefined) return true
    const owner = this.#owners.get(id)
    if (owner?.agentId !== agent.id || owner.userId !== userId) return false
    owner.account ??= account
    return owner.account === account
  }

  /** Throws the same 404 for another caller's session as for an unknown one. An MCP client then opens a new session. */
  assertAllowed(ctx: RequestContext, caller: Caller): void {
    if (this.isAllowed(ctx, caller)) return
    throw new ProtocolError(
      404,
      'not_found',
      'Mcp-Session-Id does not identify a session of this caller. Send initialize without Mcp-Session-Id.',
    )
  }
}

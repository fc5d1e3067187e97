import { type Caller, type SiteContext, toEventSubject } from '@poppy-kit/core'
import { ProtocolError, rateLimited } from '@poppy-kit/protocol'
import type { ConversationLimits } from './options.ts'

const RETRY_MS = 5000

export function createNotFoundError(): ProtocolError {
  return new ProtocolError(404, 'conversation_not_found', 'No conversation with this id exists for this user.')
}

export function createClosedError(): ProtocolError {
  return new ProtocolError(409, 'conversation_closed', 'The conversation is closed. Start a new one.')
}

export function createDirectOpenError(childId: string): ProtocolError {
  return new ProtocolError(
    409,
    'direct_conversation_open',
    'A Direct Conversation is open. Send the request to conversation_id, or close that conversation.',
    {
      members: { conversation_id: childId },
    },
  )
}

export function createLimitError(
  site: SiteContext,
  caller: Caller,
  limit: keyof ConversationLimits,
  fix: string,
): ProtocolError {
  site.events.emit('limit.exceeded', { ...toEventSubject(caller), limit, reportOnly: false })
  return rateLimited(`The limit ${limit} is exceeded. ${fix}`, Date.now() + RETRY_MS)
}

/** Thrown by `requireScope` after it requests the scopes from the agent. Do not catch it: it ends the turn. */
export class ScopeNeededError extends Error {
  override readonly name: string = 'ScopeNeededError'
  /** The HTTP status for error middleware. */
  readonly status: number = 403
  /** The required scopes. */
  readonly scopes: readonly string[]

  constructor(scopes: readonly string[]) {
    super(`The user has not granted ${scopes.join(' ') || 'access'}. An authorization request was sent to the agent.`)
    this.scopes = scopes
  }
}

import type { Version } from '@poppy-kit/protocol'
import type { Caller, Channel } from '../auth/auth-context.ts'
import type { RevocationReason, SignInMethod } from '../auth/grants.ts'

/** The agent, user and Session that an event concerns, as far as they are known. */
export interface EventSubject {
  /** The agent's `client_id`. */
  agentId?: string
  /** The agent's user. */
  userId?: string
  /** The Session's id, which is the same on every channel. */
  sessionId?: string
  /** The site's account id. */
  account?: string
  /** The interface on which the request arrived. */
  channel?: Channel
  /** The protocol version. */
  version?: Version
}

interface OperationSubject {
  /** The name of the definition. */
  operation: string
  /** The operation's id. */
  operationId: string
}

/** The method and tool of a request to an MCP server. The agent controls both values. */
export interface McpSubject {
  /** The JSON-RPC method. */
  mcpMethod?: string
  /** The tool name of a `tools/call`. */
  tool?: string
}

/**
 * How a request that the kit did not reject ended. `approval_required`: nothing was done, and the agent was asked for
 * its user's approval. `failed`: the status is 400 or above, or an MCP tool returned an error. `aborted`: the
 * connection closed before the response was complete.
 */
export type CallOutcome = 'completed' | 'approval_required' | 'failed' | 'aborted'

interface CallDetails extends McpSubject {
  /** The HTTP method. */
  method: string
  /** The path, without the query. */
  path: string
  /** The HTTP status code. It is 499 if the connection closed before one was sent. */
  status: number
  /** The time since the kit's first middleware received the request. */
  durationMs: number
}

/** Who changed an agent list, and why. */
export interface AgentChange {
  /** The staff member or program that made the change. */
  author?: string
  /** The reason for the change. It is not sent to the agent. */
  reason?: string
}

interface ListChange extends AgentChange {
  /** The normalized `client_id` or domain. For a `client_id`, the event also has `agentId`. */
  entry: string
}

/** The properties specific to each event type. None contains a token, code, cookie, credential or query string. */
export interface EventDetails {
  /**
   * A 1.0 Session has no start request, so each process emits this for the first request of the Session that it
   * receives.
   */
  'session.started': unknown
  /** An agent redeemed a grant for its first tokens. */
  'signin.completed': { method: SignInMethod; scopes: readonly string[] }
  /** A sign-in was denied. */
  'signin.denied': { method: SignInMethod }
  /** An agent's browser joined a Session. */
  'browser.joined': unknown
  /** An agent's request completed without a rejection by the kit. */
  'call.allowed': CallDetails & { outcome: CallOutcome }
  /** The kit rejected a request with the code `error`. */
  'call.refused': CallDetails & { error: string; description: string }
  /** A request exceeded the limit named `limit`. */
  'limit.exceeded': { limit: string; reportOnly: boolean }
  /** An active grant was revoked. */
  'grant.revoked': { reason: RevocationReason }
  /** `site.revokeAgent` revoked an agent. */
  'agent.revoked': AgentChange
  /** `site.agents.block` was called. */
  'agent.blocked': ListChange
  /** `site.agents.unblock` was called. */
  'agent.unblocked': ListChange
  /** `site.agents.vet` was called. */
  'agent.vetted': ListChange
  /** `site.agents.unvet` was called. */
  'agent.unvetted': ListChange
  /** `site.agents.allow` was called. */
  'agent.allowed': ListChange
  /** `site.agents.disallow` was called. */
  'agent.disallowed': ListChange
  /** The agent lists rejected an agent, or would have without `reportOnly`. */
  'agent.refused': { reason: string; reportOnly: boolean }
  /** An agent's metadata or keys could not be loaded. `reason` is a code, and `detail` is not sent to the agent. */
  'agent.unavailable': { reason: string; detail: string }
  /** An operator's key directory could not be loaded. The agent chose `directory`, so it identifies no operator. */
  'operator.unavailable': { directory: string; reason: string; detail: string }
  /** An operation was proposed. Emitted for each revision. */
  'operation.proposed': OperationSubject & { revision: number }
  /**
   * An operation was approved. The approver, and in 1.0 the time, input type and reference, are asserted by the agent.
   */
  'operation.approved': OperationSubject & {
    revision: number
    approver: 'user' | 'agent'
    approvedAt?: number
    inputType?: string
    reference?: string
  }
  /** An operation was declined. */
  'operation.declined': OperationSubject
  /** An operation reached a final state. */
  'operation.ended': OperationSubject & { state: 'succeeded' | 'failed' | 'cancelled' }
  /** A staff member settled an operation in the admin console. */
  'operation.settled': OperationSubject & { state: 'succeeded' | 'failed'; author: string }
  /**
   * An operation's outcome is unknown until `reconcile` or `settle` provides it. `cause` is the thrown value, if any.
   */
  'operation.stuck': OperationSubject & { reason: 'threw' | 'overdue' | 'unrecorded'; cause?: unknown }
  /** A conversation started. `parentId` is set for a Direct Conversation. */
  'conversation.started': { conversationId: string; parentId: string | undefined }
  /** A message was added to a conversation. The event never contains its content. */
  'conversation.message': { conversationId: string; role: 'user' | 'company'; author: 'agent' | 'human' }
  /** A handoff to staff changed stage. */
  'conversation.handoff': {
    conversationId: string
    stage: 'requested' | 'joined' | 'cancelled' | 'unanswered' | 'handed_back'
  }
  /** A turn was aborted, and the agent was notified. */
  'conversation.failed': { conversationId: string; reason: 'error' | 'timeout' | 'crashed' | 'access_ended' }
  /** A conversation was closed. */
  'conversation.closed': { conversationId: string }
  /** The site detected a configuration mistake. Each process emits this once per `code`. */
  'config.warning': { code: string; message: string }
  /** A store call failed. */
  'store.failed': { reason: 'full' | 'timeout' | 'error'; detail: string }
}

/** The name of an event. */
export type EventType = keyof EventDetails

/** The argument of a `site.on` listener. */
export type SiteEvent<Type extends EventType = EventType> = {
  [T in Type]: { type: T; at: Date } & EventSubject & EventDetails[T]
}[Type]

type Listener = (event: SiteEvent) => unknown

/**
 * Matches secrets to redact: draft 0.1 puts a mediated sign-in's id in the path, and an agent may put a token there by
 * mistake.
 */
const SECRET_IN_PATH = /(msi|poppy\d\d_[ar]t)_[\w-]{43}/g

export class Events {
  readonly #listeners = new Map<EventType | '*', Set<Listener>>()
  #pending: SiteEvent[] = []

  on(type: EventType | '*', listener: Listener): () => void {
    const listeners = this.#listeners.getOrInsertComputed(type, () => new Set()).add(listener)
    return () => void listeners.delete(listener)
  }

  /** Lets the hot path skip building an event that has no listener. */
  hasListeners(type: EventType): boolean {
    return Boolean(this.#listeners.get(type)?.size || this.#listeners.get('*')?.size)
  }

  /** Listeners run asynchronously and are never awaited, so they cannot fail or delay a request. */
  emit<Type extends EventType>(type: Type, details: EventSubject & EventDetails[Type]): void {
    if (!this.hasListeners(type)) return
    const event = { type, at: new Date(), ...details } as SiteEvent
    if ('path' in event) event.path = event.path.replace(SECRET_IN_PATH, '$1_*')
    if (this.#pending.push(event) === 1) setImmediate(() => this.flush())
  }

  flush(): void {
    const events = this.#pending
    this.#pending = []
    for (const event of events) {
      for (const listener of this.#listeners.get(event.type) ?? []) void callListener(listener, event)
      for (const listener of this.#listeners.get('*') ?? []) void callListener(listener, event)
    }
  }
}

async function callListener(listener: Listener, event: SiteEvent): Promise<void> {
  try {
    await listener(event)
  } catch (error) {
    process.emitWarning(`A listener for ${event.type} failed: ${error instanceof Error ? error.message : 'no Error'}`, {
      code: 'POPPY_LISTENER_FAILED',
    })
  }
}

export function toEventSubject({ agent, userId, sessionId, account, channel, version }: Caller): EventSubject {
  return { agentId: agent.id, userId, sessionId, account, channel, version }
}

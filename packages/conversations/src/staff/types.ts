import type { Caller, DefinedOperation } from '@poppy-kit/core'
import type { State } from '../storage/records.ts'
import type { Attachments, Context, Message, StaffMember } from '../types.ts'

/** A conversation in a staff inbox listing. */
export interface ConversationSummary extends State {
  /** The conversation id. */
  id: string
  /** The parent's id, if this is a Direct Conversation, in which the user writes directly. */
  parentId: string | undefined
  /** The agent. Its `name` is self-asserted. */
  agent: Caller['agent']
  /** The Session of the latest request. The API and the website report the same id. */
  sessionId: string
  /** When the conversation was created. */
  startedAt: Date
  /** When the pending handoff was requested, if there is one. */
  waitingSince: Date | undefined
  /** The staff member who has joined. */
  person: StaffMember | undefined
}

/** A conversation with its caller, context and messages. */
export interface ConversationDetail extends ConversationSummary {
  /** The caller of the latest request, revalidated: it has no account if the user has signed out since. */
  caller: Caller
  /** The merged context of the agent's messages. */
  context: Context
  /** The messages, oldest first. Their content is untrusted: escape it. */
  messages: Message[]
}

/**
 * The company's conversation API outside `respond`. It does no authentication or authorization: call it only from
 * routes restricted to staff. A call that is invalid in the conversation's state throws a `ProtocolError` with a
 * `status` and a `code`.
 */
export interface StaffDesk {
  /** Lists the conversations with a pending handoff, longest wait first. */
  waiting(): Promise<ConversationSummary[]>
  /** Lists the open conversations that a staff member has joined. */
  joined(): Promise<ConversationSummary[]>
  /**
   * Calls `listener` on each change to a waiting or joined conversation, in any process. Resolves with an unsubscribe
   * function.
   */
  watch(listener: (conversationId: string) => unknown): Promise<() => void>
  /** Returns any conversation that has not expired. */
  get(id: string): Promise<ConversationDetail | undefined>
  /**
   * Assigns a waiting conversation to `person`. Of concurrent calls, one succeeds. `respond` receives no further
   * messages.
   */
  join(id: string, person: StaffMember): Promise<void>
  /** Sends a message as the staff member who has joined. */
  reply(id: string, text: string, attachments?: Attachments): Promise<void>
  /** Sends a message as the assistant, for example when a refund completes. */
  followUp(id: string, text: string, attachments?: Attachments): Promise<void>
  /**
   * Returns the account if the user has granted the scopes. Otherwise requests them and throws a `ScopeNeededError`.
   */
  requireScope(id: string, scopes: string | readonly string[], text?: string): Promise<string>
  /** Proposes an operation to the user, like `Turn.propose`. */
  propose<Input>(id: string, operation: DefinedOperation<Input>, input: Input): Promise<string | undefined>
  /** Invites the user to a Direct Conversation. */
  askForUser(id: string, reason: string): Promise<void>
  /** Routes later messages to `respond` again. */
  handBack(id: string): Promise<void>
  /** Closes a conversation, and its Direct Conversation if one is open. */
  close(id: string): Promise<void>
}

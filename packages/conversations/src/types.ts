import type { Caller, DefinedOperation } from '@poppy-kit/core'
import type { JsonObject } from '@poppy-kit/protocol'

/** A page that a message refers to. */
export interface Link {
  /** An HTTPS URL, or a path of this site. */
  url: string
  /** The link text. */
  title?: string
}

/** Optional message content. Links and disclosures are inlined in the text for an agent that does not support them. */
export interface Attachments {
  /** Structured data for the agent. */
  data?: JsonObject
  /** Pages that the message refers to. */
  links?: readonly Link[]
  /** Notices that the user must see, such as a tax or a safety warning. */
  disclosures?: readonly string[]
  /** The content of the company's own extensions, by name. Only a 1.0 agent that declares one can read its content. */
  extensions?: Record<string, JsonObject>
}

/** A staff member, as shown to the agent. */
export interface StaffMember {
  /** A stable identifier. The agent receives it. */
  id: string
  /** The display name. */
  name?: string
  /** The HTTPS URL or path of a picture. */
  image?: string
}

/** A message from either side of a conversation. */
export interface Message extends Attachments {
  /** The message id. */
  id: string
  /** The side that sent the message. */
  role: 'user' | 'company'
  /** `human` if a person wrote the text, `agent` if an AI did. On a user's message, the agent asserts the value. */
  author: 'human' | 'agent'
  /** The staff member who wrote the message, if any. */
  person?: StaffMember
  /** On an agent's message, the last event that it had read. It is only a hint (1.0 §8.4). */
  asOfCursor?: string
  /** Empty if the message has only `data` or `extensions`. */
  text: string
  /** When the message was logged. */
  at: Date
}

/** The user's context, merged over all of the agent's messages. */
export interface Context {
  /** The user's language tag, such as `en-US`. */
  locale?: string
  /** The user's IANA time zone, such as `Europe/Paris`. */
  time_zone?: string
  /** Whether the user is available to respond now. */
  user_available?: boolean
  /** Any other property that the agent sent. */
  [member: string]: unknown
}

/** A complete text, or a stream of chunks such as the text stream of an LLM SDK. */
export type MessageText = string | AsyncIterable<string>

/** One message to handle, and the functions for responding. The functions take effect in call order. */
export interface Turn {
  /** The conversation. `parentId` is set in a Direct Conversation, in which the user writes directly. */
  readonly conversation: { readonly id: string; readonly parentId: string | undefined }
  /** The message to handle. */
  readonly message: Message
  /** The merged context of the agent's messages. */
  readonly context: Context
  /** The caller. `account` is never set: `requireScope` returns it. `scopes` is empty if the user is signed out. */
  readonly caller: Caller
  /** The reason passed to `askForUser`, if the user accepted without a message. The assistant should write first. */
  readonly invitation: string | undefined
  /** The attempt number: 1, or 2 if the process crashed or shut down during the first attempt. */
  readonly attempt: number
  /** Aborts when the turn times out, the conversation closes, or the caller's access ends. */
  readonly signal: AbortSignal
  /** Returns the last `limit` messages (default 50), oldest first, excluding this message and later user messages. */
  history(limit?: number): Promise<Message[]>
  /** Sends one message. The chunks of a stream are previewed to the agent as they arrive. */
  say(messageText: MessageText, attachments?: Attachments): Promise<void>
  /**
   * Returns the account if the user has granted the scopes. Otherwise requests them, with `text` if provided, and
   * throws an error that ends the turn.
   */
  requireScope(scopes: string | readonly string[], text?: string): Promise<string>
  /**
   * Proposes an operation to the user and returns its id. It requests the operation's scope like `requireScope`. If
   * the operation is rejected or the agent does not support approvals, it sends a message and returns `undefined`.
   */
  propose<Input>(operation: DefinedOperation<Input>, input: Input): Promise<string | undefined>
  /** Requests a handoff to a staff member. */
  handoff(): Promise<void>
  /** Invites the user to a Direct Conversation. */
  askForUser(reason: string): Promise<void>
  /** Closes the conversation, which ends the turn. */
  close(): Promise<void>
}

/** The assistant's message handler. The turn ends when it returns or its promise settles. */
export type Respond = (turn: Turn) => unknown

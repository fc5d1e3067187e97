import type { JsonObject } from '@poppy-kit/protocol'
import { z } from 'zod'
import { idSchema, optional, parseResponse, splitScopes, timestampSchema } from '../http/response-parsing.ts'
import type { Decline, Operation } from '../operations/operation.ts'

/** A message to send to the company. */
export interface OutgoingMessage {
  /** The message text. */
  text?: string
  /** Structured content. */
  data?: JsonObject
  /** Properties such as `locale`, `time_zone` and `user_available`, added to the context of earlier messages. */
  context?: JsonObject
  /** `human` means a person's verbatim words, not a summary or translation. The default is `agent`. */
  author?: 'agent' | 'human'
}

/** A logged message. `Op` is an approvable operation, or only its terms when from `parseConversationEvent`. */
export interface Message<Op = Operation> {
  /** The message ID. */
  id: string
  /** The party that sent the message. */
  role: 'user' | 'company'
  /** Whether software or a person wrote the message, and the author's display name. */
  author: { type: 'agent' | 'human'; name?: string }
  /** The message text. */
  text?: string
  /** Structured content. */
  data?: JsonObject
  /** Links that the company attached. Links with an insecure URL are omitted. */
  links: { url: string; title?: string }[]
  /** Notices to display to the user. */
  disclosures: string[]
  /** A proposed operation. Only its `approve()` method approves it; message text never does. */
  operation?: Op
  /** Present if the company declined an approval. */
  declined?: Decline
}

/** The state of a conversation. */
export interface ConversationState {
  /** Whether the company is still producing its reply. */
  working: boolean
  /** `pending` while a requested handoff has no staff member. */
  handoff: 'none' | 'pending'
  /** Whether the company's agent or a staff member responds. */
  responder: 'agent' | 'human'
  /** Whether the conversation is closed. */
  closed: boolean
}

type EventBody<Op> =
  | { type: 'message'; message: Message<Op> }
  | ({ type: 'state' } & Omit<ConversationState, 'working'>)
  /** Sign in with `scopes` and continue. The message that required them was accepted; do not resend it. */
  | { type: 'authorization'; scopes: string[] }
  | { type: 'user_requested'; reason: string }
  | { type: 'direct_opened' | 'direct_closed'; conversationId: string }

/** An entry of the conversation's event log. */
export type ConversationEvent<Op = Operation> = EventBody<Op> & { id: string; createdAt: Date }

/** A logged event, or a transient event that only a stream delivers. */
export type StreamEvent =
  | ConversationEvent
  /** A fragment of an incomplete message. The `message` event that follows is authoritative. */
  | { type: 'text-delta'; messageId: string; text: string }
  | { type: 'working'; working: boolean }
  /** The stream disconnected and will resume. Discard the fragments of any incomplete message. */
  | { type: 'reconnected' }

/** Encodes and decodes conversations for one protocol version. */
export interface ConversationCodec<Op = Operation> {
  /** Whether `state` events report changes of `working`. */
  readonly logsWorkingState: boolean
  /** Whether a pending handoff can be cancelled. */
  readonly canCancelHandoff: boolean
  /** Whether a Direct Conversation can reference a `user_requested` event. */
  readonly hasInvitations: boolean
  encodeMessage(requestId: string, message: OutgoingMessage): JsonObject
  /** Encodes the body of a handoff or close request. */
  encodeControlRequest(requestId: string): JsonObject
  parseMessage(value: unknown): Message<Op>
  /** Parses the state properties of a page or a `state` event. */
  parseState(value: unknown): ConversationState
}

const envelopeSchema = z.object({ id: idSchema, type: z.string() })
const eventSchemas = {
  time: z.object({ created_at: timestampSchema }),
  message: z.object({ message: z.unknown() }),
  authorization: z.object({ scope: optional(z.string()) }),
  user_requested: z.object({ reason: z.string().default('') }),
  direct: z.object({ conversation_id: idSchema }),
}

/** `event` is undefined for an unknown event type, which callers skip. */
export function parseEvent<Op>(
  codec: ConversationCodec<Op>,
  value: unknown,
): { id: string; event?: ConversationEvent<Op> } {
  const envelope = parseResponse(envelopeSchema, value, 'The event')
  const label = `The ${envelope.type} event`
  const body = parseEventBody(codec, envelope.type, value, label)
  const { id } = envelope
  return { id, event: body && { ...body, id, createdAt: parseResponse(eventSchemas.time, value, label).created_at } }
}

function parseEventBody<Op>(
  codec: ConversationCodec<Op>,
  type: string,
  value: unknown,
  label: string,
): EventBody<Op> | undefined {
  switch (type) {
    case 'message':
      return { type, message: codec.parseMessage(parseResponse(eventSchemas.message, value, label).message) }
    case 'state': {
      const { handoff, responder, closed } = codec.parseState(value)
      return { type, handoff, responder, closed }
    }
    case 'authorization':
      return { type, scopes: splitScopes(parseResponse(eventSchemas.authorization, value, label).scope) }
    case 'user_requested':
      return { type, ...parseResponse(eventSchemas.user_requested, value, label) }
    case 'direct_opened':
    case 'direct_closed':
      return { type, conversationId: parseResponse(eventSchemas.direct, value, label).conversation_id }
    default:
      return undefined
  }
}

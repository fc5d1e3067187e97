import type { AuthSnapshot } from '@poppy-kit/core'
import type { JsonObject, Version } from '@poppy-kit/protocol'
import type { Attachments, Message, StaffMember } from '../types.ts'

/** The state of a conversation, as agents and staff see it. */
export interface State {
  /** Whether a request is queued or being processed. */
  working: boolean
  /** `pending` while the conversation waits for a staff member. */
  handoff: 'none' | 'pending'
  /** `human` while a staff member has joined. */
  responder: 'agent' | 'human'
  /** Whether the conversation is closed. */
  closed: boolean
}

export interface StoredMessage extends Attachments, Pick<Message, 'id' | 'role' | 'author' | 'person' | 'asOfCursor'> {
  text?: string
  context?: JsonObject
  /** For an assistant's message: the id of the request that it responds to. The name is format 1. */
  answers?: string
  /** A proposal in the wire format of draft 0.1. */
  operation?: JsonObject
  /** The content of 1.0's operations extension. */
  operations?: JsonObject
  /** The version of each extension in `extensions`. */
  extensionVersions?: Record<string, string>
}

/** Whether a message has content for `respond` or a staff member, as opposed to only context or an approval. */
export function hasContent({ text, data, extensions }: StoredMessage): boolean {
  return Boolean(text ?? data ?? extensions)
}

export type EventBody =
  | { type: 'message'; message: StoredMessage }
  | { type: 'state'; state: State }
  | { type: 'authorization'; signedIn: boolean; scopes: string[] }
  | { type: 'user_requested'; reason: string }
  | { type: 'direct_opened' | 'direct_closed'; conversationId: string }

/** Events are numbered from 1. Each is a separate record, so the cost of a write does not grow with the log. */
export type LoggedEvent = EventBody & { number: number; at: number }

/** A message for `respond`, or an invitation that the user accepted without a message. */
export interface Prompt {
  kind: 'prompt'
  requestId: string
  /** The credentials of the request. The name is format 1. */
  pass: AuthSnapshot
  /** The number of the message event or, for an invitation, of the latest event. */
  event: number
  invitation?: string
  /** Whether the message contains an approval, which is processed whichever responder is active. */
  approves?: boolean
  attempts: number
}

/** An accepted request in a conversation's queue. */
export type QueueItem = Prompt | { kind: 'handoff' } | { kind: 'cancel' }

/**
 * The indexes over all conversations: with queued items, with a pending handoff, and with a staff member. The names are
 * format 1.
 */
export type IndexedStatus = 'busy' | 'waiting' | 'joined'

/** A conversation without its events and context. Every change replaces this record, which serializes the changes. */
export interface ConversationRecord {
  id: string
  version: Version
  /** The user who started the conversation. User ids are unique across agents. */
  userId: string
  account?: string
  /** The owner's latest credentials, which limit what staff may do. The name is format 1. */
  pass: AuthSnapshot
  revision: number
  createdAt: number
  activeAt: number
  expiresAt: number
  /** The numbers of the first and last retained events. */
  first: number
  last: number
  queue: QueueItem[]
  /**
   * The enqueued count, by which a stream detects work that started and ended between two reads. The name is format 1.
   */
  queuedSoFar: number
  /** Owned by the process that is running the first queue item. */
  lease?: { id: string; until: number }
  waitingSince?: number
  /** The staff member who has joined. */
  person?: StaffMember
  closed?: boolean
  parentId?: string
  /** The latest Direct Conversation. */
  child?: { id: string; open: boolean }
  /** The conversation's entry id in each status index that lists it. The name is format 1. */
  tickets: Partial<Record<IndexedStatus, string>>
}

/** The response to an accepted request, stored for retries. */
export interface CachedResponse {
  conversationId: string
  state: State
  /** The number of the last event that the request appended. */
  last: number
}

export function getState({ queue, waitingSince, person, closed = false }: ConversationRecord): State {
  return {
    working: queue.length > 0,
    handoff: waitingSince === undefined ? 'none' : 'pending',
    responder: person ? 'human' : 'agent',
    closed,
  }
}

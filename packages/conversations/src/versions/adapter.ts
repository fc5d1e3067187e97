import type { AuthContext, Caller } from '@poppy-kit/core'
import { ID_PATTERN, isJsonObject, type JsonObject, type ProtocolError } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { ConversationRecord, EventBody, State, StoredMessage } from '../storage/records.ts'

export type Action = 'start' | 'messages' | 'handoff' | 'handoff/cancel' | 'close'

export type Ownership = 'owner' | 'must_sign_in' | 'not_owner'

/** The body of an agent's POST, in version-independent form. */
export interface Command {
  /** In 0.1 only a message has a request id. */
  requestId?: string
  message?: StoredMessage
  parentId?: string
  /** The `user_requested` event that a Direct Conversation accepts. */
  invitationId?: string
}

/** The wire format and behaviour of conversations in one protocol version. */
export interface VersionAdapter {
  /** The HTTP status of an accepted request, for each action that the version supports. */
  statuses: Partial<Record<Action, number>>
  /** The error code for a request id that is reused for a different request. */
  idConflictCode: string
  /** Whether a read, a retry or a close binds the conversation to the account. In 0.1 only new work does. */
  bindsAccountOnEveryRequest: boolean
  /** Whether a change of `working` is logged as a `state` event. Otherwise streams send a `working` frame. */
  logsWorkingState: boolean
  getOwnership(record: ConversationRecord, caller: Caller): Ownership
  /** The error for a request that names a Direct Conversation as a parent. */
  createNestedParentError(): ProtocolError
  /** Throws a `ValidationError` for a malformed body. */
  parse(action: Action, body: JsonObject, caller: Caller): Command
  /** Renders the state for a page of events. */
  renderState(state: State): JsonObject
  /** Renders the state for a `state` event. */
  renderEventState(state: State): JsonObject
  /** Renders the state for the response to a POST without `wait`. */
  renderResponseState(state: State): JsonObject
  renderMessage(message: StoredMessage, auth: AuthContext): JsonObject
  renderAuthorization(event: Extract<EventBody, { type: 'authorization' }>, scope: string): JsonObject
}

export const idSchema: z.ZodString = z.string().regex(ID_PATTERN, 'expected 1 to 256 of A-Z, a-z, 0-9, - and _')

export const jsonObjectSchema: z.ZodType<JsonObject> = z.custom<JsonObject>(isJsonObject, 'expected an object')

/** An optional property. Some clients send an absent property as `null`. */
export function createOptionalSchema<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return z.preprocess((value) => value ?? undefined, schema.optional())
}

const contextSchema = z.looseObject({
  locale: z.string().nullish(),
  time_zone: z.string().nullish(),
  user_available: z.boolean().nullish(),
})

/** The properties of an agent's message that both versions share. */
export const contentShape: {
  text: z.ZodType<string | undefined>
  data: z.ZodType<JsonObject | undefined>
  context: z.ZodType<JsonObject | undefined>
} = {
  text: createOptionalSchema(z.string().transform((text) => text || undefined)),
  data: createOptionalSchema(jsonObjectSchema),
  context: createOptionalSchema(contextSchema),
}

/** Returns a message's text with its links and disclosures appended, for a reader without those extensions. */
export function inlineAttachments({ text, links = [], disclosures = [] }: Partial<StoredMessage>): string | undefined {
  const list = links.map(({ url, title }) => (title ? `${title}: ${url}` : url)).join('\n')
  return [text, ...disclosures, list].filter(Boolean).join('\n\n') || undefined
}

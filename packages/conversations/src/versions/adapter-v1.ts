import type { AuthContext, Caller } from '@poppy-kit/core'
import { invalidRequest, isJsonObject, type JsonObject, parseWire } from '@poppy-kit/protocol'
import { z } from 'zod'
import { getDeclaredContent, isCompanyExtension, toExtensionFields } from '../storage/extension-content.ts'
import type { ConversationRecord, StoredMessage } from '../storage/records.ts'
import {
  type Command,
  contentShape,
  createOptionalSchema,
  idSchema,
  inlineAttachments,
  jsonObjectSchema,
  type Ownership,
  type VersionAdapter,
} from './adapter.ts'

const messageSchema = z
  .object({
    author: z.object({ type: z.string() }),
    ...contentShape,
    as_of_cursor: z.string().optional().catch(undefined),
    extensions: createOptionalSchema(jsonObjectSchema),
  })
  .refine(
    ({ text, data, context, extensions }) => text ?? data ?? context ?? extensions,
    'expected text, data, context or extensions',
  )

const controlSchema = z.object({ id: idSchema })
const sendSchema = z.object({ id: idSchema, message: messageSchema })
const startSchema = z.object({
  id: idSchema,
  message: createOptionalSchema(messageSchema),
  parent_conversation_id: createOptionalSchema(idSchema),
  user_requested_event_id: createOptionalSchema(idSchema),
})

function toMessage(
  requestId: string,
  { author, extensions, as_of_cursor: asOfCursor, ...rest }: z.infer<typeof messageSchema>,
  caller: Caller,
): StoredMessage {
  const approval = isJsonObject(extensions?.operations) ? extensions.operations.approval : undefined
  return {
    ...rest,
    id: requestId,
    role: 'user',
    author: author.type === 'human' ? 'human' : 'agent',
    operations: isJsonObject(approval) ? { approval } : undefined,
    // A message that the user wrote has no cursor (1.0 §8.4).
    asOfCursor: author.type === 'human' ? undefined : asOfCursor,
    ...toExtensionFields(extensions, (name) => (isCompanyExtension(name) ? caller.extensions?.[name] : undefined)),
  }
}

function parseStart(body: JsonObject, caller: Caller): Command {
  const parsed = parseWire(startSchema, body, 'The body')
  const { id: requestId, message, parent_conversation_id: parentId, user_requested_event_id: invitationId } = parsed
  if (invitationId && !parentId) throw invalidRequest('user_requested_event_id requires parent_conversation_id.')
  if (!message && !invitationId)
    throw invalidRequest('The body has neither message nor user_requested_event_id; expected at least one.')
  return { requestId, message: message && toMessage(requestId, message, caller), parentId, invitationId }
}

/** Extension content is sent only to a request that declares the extension (1.0 §8.4), whichever request caused it. */
function renderMessage(message: StoredMessage, { extensions: declared }: AuthContext): JsonObject {
  const { id, role, author, person, text, data, context, links, disclosures, operations, answers, asOfCursor } = message
  const extensions = {
    ...getDeclaredContent(message, declared),
    links: links && declared.get('links') === '1' ? { items: links } : undefined,
    disclosures:
      disclosures && declared.get('disclosures') === '1' ? { items: disclosures.map((text) => ({ text })) } : undefined,
    operations: declared.get('operations') === '3' ? operations : undefined,
  }
  return {
    id,
    role,
    author: { type: author, ...person },
    text: inlineAttachments({
      text,
      links: extensions.links ? [] : links,
      disclosures: extensions.disclosures ? [] : disclosures,
    }),
    data,
    context,
    // A message must have some content, even if all of its own content is omitted.
    extensions: Object.values(extensions).some(Boolean) || !(text ?? data ?? context) ? extensions : undefined,
    as_of_request: answers,
    as_of_cursor: asOfCursor,
  }
}

/** 1.0 §8.2. */
function getOwnership(record: ConversationRecord, { userId, account }: Caller): Ownership {
  if (userId !== record.userId) return 'not_owner'
  if (record.account === undefined || record.account === account) return 'owner'
  return account === undefined ? 'must_sign_in' : 'not_owner'
}

/** 1.0 §8. */
export const ADAPTER_V1: VersionAdapter = {
  statuses: { start: 201, messages: 202, handoff: 202, 'handoff/cancel': 202, close: 202 },
  idConflictCode: 'request_id_conflict',
  bindsAccountOnEveryRequest: true,
  logsWorkingState: false,
  getOwnership,
  createNestedParentError: () =>
    invalidRequest('parent_conversation_id is a Direct Conversation, which cannot be a parent.'),
  parse(action, body, caller) {
    if (action === 'start') return parseStart(body, caller)
    if (action !== 'messages') return { requestId: parseWire(controlSchema, body, 'The body').id }
    const { id: requestId, message } = parseWire(sendSchema, body, 'The body')
    return { requestId, message: toMessage(requestId, message, caller) }
  },
  renderState: (state) => ({ ...state }),
  renderEventState: ({ handoff, responder, closed }) => ({ handoff, responder, closed }),
  renderResponseState: () => ({}),
  renderMessage,
  renderAuthorization: (_, scope) => ({ error: 'insufficient_scope', scope }),
}

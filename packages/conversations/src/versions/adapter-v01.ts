import type { Caller } from '@poppy-kit/core'
import { type JsonObject, parseWire } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createNotFoundError } from '../errors.ts'
import type { ConversationRecord, State } from '../storage/records.ts'
import {
  contentShape,
  createOptionalSchema,
  idSchema,
  inlineAttachments,
  type Ownership,
  type VersionAdapter,
} from './adapter.ts'

const messageSchema = z
  .object({ id: idSchema, sender: z.enum(['agent', 'human']), ...contentShape })
  .refine(({ text, data, context }) => text ?? data ?? context, 'expected text, data or context')

const bodySchema = z.object({ message: messageSchema, parent_conversation_id: createOptionalSchema(idSchema) })

function renderState({ working, handoff, responder, closed }: State): JsonObject {
  const openStatus = handoff === 'pending' ? 'queued' : working ? 'working' : 'idle'
  return { status: closed ? 'closed' : openStatus, responder }
}

/** Draft 0.1 §7.2 and §7.11: after the conversation is bound to an account, that account owns it. */
function getOwnership(record: ConversationRecord, { agent, userId, account }: Caller): Ownership {
  // The weaker assertions of 0.1 must not give access to a 1.0 conversation.
  if (record.version !== '0.1' || agent.id !== record.pass.agent.id) return 'not_owner'
  if (record.account === undefined) return userId === record.userId ? 'owner' : 'not_owner'
  if (record.account === account) return 'owner'
  return userId === record.userId ? 'must_sign_in' : 'not_owner'
}

/** Draft 0.1 §7. */
export const ADAPTER_V01: VersionAdapter = {
  statuses: { start: 201, messages: 202, handoff: 202, close: 200 },
  idConflictCode: 'message_id_conflict',
  bindsAccountOnEveryRequest: false,
  logsWorkingState: true,
  getOwnership,
  createNestedParentError: createNotFoundError,
  parse(action, body) {
    if (action !== 'start' && action !== 'messages') return {}
    const { message, parent_conversation_id: parentId } = parseWire(bodySchema, body, 'The body')
    const { sender: author, ...rest } = message
    return { requestId: message.id, message: { ...rest, role: 'user', author }, parentId }
  },
  renderState,
  renderEventState: renderState,
  renderResponseState: renderState,
  renderMessage(message) {
    const { id, role, author: sender, data, context, operation } = message
    return { id, role, sender, text: inlineAttachments(message), data, context, operation }
  },
  renderAuthorization: ({ signedIn }, scope) => ({
    error: signedIn ? 'insufficient_scope' : 'sign_in_required',
    scope: scope || undefined,
  }),
}

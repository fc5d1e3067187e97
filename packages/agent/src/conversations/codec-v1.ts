import { type JsonObject, parseSecureUrl } from '@poppy-kit/protocol'
import { z } from 'zod'
import { idSchema, jsonObjectSchema, optional, parseResponse } from '../http/response-parsing.ts'
import { generateRandomId } from '../oauth/keys.ts'
import type { Operation } from '../operations/operation.ts'
import { createOperationV1, parseDecline, parseOperationV1 } from '../operations/operation-v1.ts'
import type { Clock } from '../time.ts'
import type { ConversationCodec } from './events.ts'

const messageSchema = z.object({
  id: idSchema,
  role: z.string(),
  author: z.object({ type: z.string(), name: optional(z.string()) }),
  text: optional(z.string()),
  data: optional(jsonObjectSchema),
  extensions: optional(
    z.object({
      links: optional(z.object({ items: z.array(z.object({ url: z.string(), title: optional(z.string()) })) })),
      disclosures: optional(z.object({ items: z.array(z.object({ text: z.string() })) })),
      operations: optional(z.object({ operation: optional(jsonObjectSchema), declined: optional(jsonObjectSchema) })),
    }),
  ),
})
const stateSchema = z.object({
  working: z.boolean().default(false),
  handoff: z.string(),
  responder: z.string(),
  closed: z.boolean(),
})

/** Returns a factory of operations whose `approve()` posts the approval to the conversation with `sendMessage`. */
export function createMessageOperationFactory(
  clock: Clock,
  sendMessage: (body: JsonObject, signal: AbortSignal | undefined) => Promise<unknown>,
): (value: unknown) => Operation {
  const approved = new Set<string>()

  return (value) => {
    const terms = parseOperationV1(value)
    const requestId = generateRandomId()
    // Operations 3 §5: new terms in response to an approval require the user's approval.
    return createOperationV1(
      clock,
      { ...terms, userApprovalRequired: approved.has(terms.id) },
      async (approval, signal) => {
        approved.add(terms.id)
        const message = { author: { type: 'agent' }, extensions: { operations: { approval } } }
        await sendMessage({ id: requestId, message }, signal)
        return { outcome: { state: 'submitted' } }
      },
    )
  }
}

/** 1.0 §8. `toOperation` parses a proposed operation. */
export function createCodecV1<Op>(toOperation: (value: unknown) => Op): ConversationCodec<Op> {
  return {
    logsWorkingState: false,
    canCancelHandoff: true,
    hasInvitations: true,
    encodeMessage: (requestId, { author = 'agent', text, data, context }) => ({
      id: requestId,
      message: { author: { type: author }, text, data, context },
    }),
    encodeControlRequest: (requestId) => ({ id: requestId }),
    parseMessage(value) {
      const { id, role, author, text, data, extensions } = parseResponse(messageSchema, value, 'The message')
      const { links, disclosures, operations } = (role !== 'user' && extensions) || {}
      return {
        id,
        role: role === 'user' ? 'user' : 'company',
        author: { type: author.type === 'human' ? 'human' : 'agent', name: author.name },
        text,
        data,
        links: links?.items.filter(({ url }) => parseSecureUrl(url, true)) ?? [],
        disclosures: disclosures?.items.map((item) => item.text) ?? [],
        operation: operations?.operation && toOperation(operations.operation),
        declined: operations?.declined && parseDecline(operations.declined),
      }
    },
    parseState(value) {
      const { handoff, responder, ...rest } = parseResponse(stateSchema, value, "The conversation's state")
      return {
        ...rest,
        handoff: handoff === 'none' ? 'none' : 'pending',
        responder: responder === 'agent' ? 'agent' : 'human',
      }
    },
  }
}

import { z } from 'zod'
import { idSchema, jsonObjectSchema, optional, parseResponse } from '../http/response-parsing.ts'
import type { ConversationCodec } from './events.ts'

const messageSchema = z.object({
  id: idSchema,
  role: z.string(),
  sender: z.string(),
  text: optional(z.string()),
  data: optional(jsonObjectSchema),
  operation: optional(jsonObjectSchema),
})
const stateSchema = z.object({ status: z.string(), responder: z.string() })

/** Draft 0.1 §7. `toOperation` parses a proposed operation. */
export function createCodecV01<Op>(toOperation: (value: unknown) => Op): ConversationCodec<Op> {
  return {
    logsWorkingState: true,
    canCancelHandoff: false,
    hasInvitations: false,
    encodeMessage: (requestId, { author = 'agent', text, data, context }) => ({
      message: { id: requestId, sender: author, text, data, context },
    }),
    encodeControlRequest: () => ({}),
    parseMessage(value) {
      const { id, role, sender, text, data, operation } = parseResponse(messageSchema, value, 'The message')
      return {
        id,
        role: role === 'user' ? 'user' : 'company',
        author: { type: sender === 'human' ? 'human' : 'agent' },
        text,
        data,
        links: [],
        disclosures: [],
        // A later message may contain the same operation in a final state, which cannot be approved.
        operation: operation?.state === 'proposed' && role !== 'user' ? toOperation(operation) : undefined,
      }
    },
    parseState(value) {
      const { status, responder } = parseResponse(stateSchema, value, "The conversation's state")
      return {
        working: status === 'working',
        handoff: status === 'queued' ? 'pending' : 'none',
        responder: responder === 'agent' ? 'agent' : 'human',
        closed: status === 'closed',
      }
    },
  }
}

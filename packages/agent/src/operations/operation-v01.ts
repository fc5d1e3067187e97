import { z } from 'zod'
import { createInvalidResponseError, createNotOfferedError } from '../errors.ts'
import { isOnWebsite } from '../http/addresses.ts'
import { parseRetryAfter, toResponseError } from '../http/error-responses.ts'
import { type BufferedRequest, createJsonGet, createJsonPost } from '../http/requests.ts'
import { idSchema, jsonObjectSchema, optional, parseResponse, timestampSchema } from '../http/response-parsing.ts'
import { discardBody } from '../http/transport.ts'
import { joinUrl } from '../http/urls.ts'
import type { SessionContext } from '../session-context.ts'
import {
  ApprovalRequiredError,
  type Operation,
  type OperationTerms,
  type Outcome,
  type Progress,
  pollUntilFinal,
  validateApprover,
} from './operation.ts'

/** An operation of extension version 1, as last reported by the company. */
export interface OperationRecordV01 {
  /** The current revision. */
  terms: OperationTerms
  /** Absent while the operation's state is `proposed`. */
  outcome?: Outcome
}

const operationSchema = z.object({
  operation_id: idSchema,
  revision: z.int().min(1),
  state: z.enum(['proposed', 'in_progress', 'succeeded', 'failed', 'cancelled', 'expired']),
  summary: z.string().min(1),
  terms: optional(jsonObjectSchema),
  expires_at: optional(timestampSchema),
  user_approval_required: optional(z.boolean()),
  url: optional(z.string()),
  result: optional(z.object({ summary: z.string(), data: z.unknown().optional() })),
})

/** Parses an operation of extension version 1, which draft 0.1 uses. */
export function parseOperationV01(value: unknown): OperationRecordV01 {
  const fields = parseResponse(operationSchema, value, 'The operation')
  const { state, summary, terms, url, result } = fields
  return {
    terms: {
      id: fields.operation_id,
      revision: String(fields.revision),
      summary,
      terms,
      expiresAt: fields.expires_at,
      userApprovalRequired: fields.user_approval_required ?? false,
      url,
    },
    outcome: state === 'proposed' ? undefined : { state, ...result },
  }
}

/**
 * Creates an operation that is confirmed at the operations endpoint, whichever channel proposed it (Operations 1 §5).
 */
export function createOperationV01(context: SessionContext, value: unknown): Operation {
  const { company, httpClient, transport } = context
  const { endpoint, resource } = company.operations ?? {}
  if (!endpoint) throw createNotOfferedError(company, 'operations')
  const { terms } = parseOperationV01(value)
  if (terms.url && !isOnWebsite(transport.validateUrl(terms.url), company)) {
    throw createInvalidResponseError(`The operation's url is ${terms.url}; expected a URL on ${company.domain}.`)
  }
  const getOperationUrl = (...action: string[]): URL =>
    joinUrl(transport.validateUrl(endpoint).href, terms.id, ...action)

  async function sendOperationRequest(request: BufferedRequest): Promise<Progress> {
    const parsed = await httpClient.send({ ...request, audience: () => ({ resource }) })
    if (parsed.body.error === 'terms_changed') {
      discardBody(parsed.response)
      throw new ApprovalRequiredError(createOperationV01(context, parsed.body.operation), 'terms_changed')
    }
    if (!parsed.response.ok) throw toResponseError(parsed, transport.clock)
    const { terms: returnedTerms, outcome } = parseOperationV01(
      await transport.readJson(parsed.response, 'The operation', request.signal),
    )
    if (returnedTerms.id !== terms.id)
      throw createInvalidResponseError(`The response has operation_id ${returnedTerms.id}; expected ${terms.id}.`)
    if (!outcome)
      throw createInvalidResponseError("The operation's state is proposed; expected in_progress or a final state.")
    const retryAfter = parseRetryAfter(parsed.response.headers.get('retry-after'), transport.clock.now())
    return { outcome, pollAfterSeconds: outcome.state === 'in_progress' ? (retryAfter ?? 1) : undefined }
  }

  return {
    ...terms,
    async approve(approval) {
      validateApprover(terms, approval)
      const approved_by = approval.by === 'user' ? 'user' : 'standing_permission'
      const confirm = createJsonPost(
        getOperationUrl('confirm'),
        { revision: Number(terms.revision), approved_by },
        approval.signal,
      )
      return pollUntilFinal(transport.clock, approval, await sendOperationRequest(confirm), () =>
        sendOperationRequest(createJsonGet(getOperationUrl(), approval.signal)),
      )
    },
    cancel: async ({ signal } = {}) =>
      (await sendOperationRequest(createJsonPost(getOperationUrl('cancel'), {}, signal))).outcome,
  }
}

import { alternativeSchema, ID_PATTERN, type JsonObject } from '@poppy-kit/protocol'
import { serializeDictionary } from 'structured-headers'
import { z } from 'zod'
import { createInvalidResponseError, PoppyError, RefusalError } from '../errors.ts'
import { parseRetryAfter } from '../http/error-responses.ts'
import { idSchema, jsonObjectSchema, optional, parseResponse, timestampSchema } from '../http/response-parsing.ts'
import type { Clock } from '../time.ts'
import {
  type Approval,
  ApprovalRequiredError,
  type Decline,
  DeclinedError,
  type Operation,
  type OperationTerms,
  type Progress,
  pollUntilFinal,
  validateApprover,
} from './operation.ts'

const operationSchema = z.object({
  operation_id: idSchema,
  revision: idSchema,
  terms: jsonObjectSchema,
  summary: optional(z.string()),
  expires_at: timestampSchema,
})
const declineSchema = z.object({
  operation_id: idSchema,
  reason: optional(z.string()),
  alternative: optional(alternativeSchema),
})

/** Parses an operation of extension version 3, which 1.0 uses. */
export function parseOperationV1(value: unknown): OperationTerms {
  const { operation_id, expires_at, revision, terms, summary } = parseResponse(operationSchema, value, 'The operation')
  return { id: operation_id, revision, terms, summary, expiresAt: expires_at, userApprovalRequired: false }
}

/** Parses a company's decline of an approval, from any channel. */
export function parseDecline(value: unknown): Decline {
  const { operation_id, ...rest } = parseResponse(declineSchema, value, 'The decline')
  return { operationId: operation_id, ...rest }
}

/** The properties of an approval, as serialized in JSON or a header. */
export type WireApproval = Record<string, string | number>

/** Serializes the `Poppy-Approval` header (RFC 9651). */
export function approvalHeader(approval: WireApproval): string {
  return serializeDictionary(approval)
}

/** New terms, with the function that delivers their approval if that has changed. */
interface Counteroffer {
  terms: OperationTerms
  deliver?: Deliver
  /** The company has confirmed that the original operation was not performed. */
  isOriginalUnperformed?: boolean
}

export type Delivery = Progress | { counteroffer: Counteroffer } | { decline: Decline }

/** Sends an approval through the interface that proposed the operation (Operations 3 §6). */
export type Deliver = (approval: WireApproval, signal: AbortSignal | undefined) => Promise<Delivery>

export function createOperationV1(clock: Clock, terms: OperationTerms, deliver: Deliver): Operation {
  let sentApproval: WireApproval | undefined
  let declined: Decline | undefined
  let cancelled = false
  /** The number of deliveries that the company may have acted on. */
  let unresolvedCount = 0

  async function deliverApproval(approval: WireApproval, signal: AbortSignal | undefined): Promise<Progress> {
    unresolvedCount++
    const delivery = await deliver(approval, signal).catch((error) => {
      if (error instanceof RefusalError && error.status >= 400 && error.status < 500) unresolvedCount--
      throw error
    })
    if ('outcome' in delivery) return delivery
    unresolvedCount--
    if ('decline' in delivery) {
      declined = delivery.decline
      throw new DeclinedError(declined)
    }
    const { terms: next, deliver: deliverNext = deliver, isOriginalUnperformed } = delivery.counteroffer
    // §7: the company may no longer have a record of the action, so new terms in response to a retry do not prove that
    // it was not performed.
    if (unresolvedCount > 0 && !isOriginalUnperformed) {
      throw new PoppyError(
        'outcome_unknown',
        'An earlier approval may have been performed. Check its outcome before approving new terms.',
      )
    }
    if (next.id === terms.id && next.revision === terms.revision) {
      throw createInvalidResponseError(
        `The counteroffer repeats the approved revision ${terms.revision}; expected a new revision.`,
      )
    }
    // §5: every counteroffer requires the user's approval; otherwise a company could probe the limits of the agent's
    // instructions.
    const counteroffer = createOperationV1(clock, { ...next, userApprovalRequired: true }, deliverNext)
    throw new ApprovalRequiredError(counteroffer, 'terms_changed')
  }

  return {
    ...terms,
    async approve(approval) {
      approval.signal?.throwIfAborted()
      validateApprover(terms, approval)
      if (declined) throw new DeclinedError(declined)
      if (cancelled) return { state: 'cancelled' }
      // §7: a retry sends the identical approval.
      sentApproval ??= encodeApproval(terms, approval, clock)
      const wireApproval = sentApproval
      const pollProgress = (): Promise<Progress> => deliverApproval(wireApproval, approval.signal)
      return pollUntilFinal(clock, approval, await pollProgress(), pollProgress)
    },
    async cancel() {
      if (unresolvedCount > 0)
        throw new PoppyError(
          'already_approved',
          'cancel() was called after approve(); Poppy 1.0 cannot withdraw an approval.',
        )
      cancelled = true
      return { state: 'cancelled' }
    },
  }
}

function encodeApproval(
  { id, revision }: OperationTerms,
  { by, inputType, reference }: Approval,
  clock: Clock,
): WireApproval {
  if ([inputType, reference].some((value) => value !== undefined && !ID_PATTERN.test(value))) {
    throw new PoppyError('invalid_request', 'inputType and reference must each be 1 to 256 letters, digits, - or _.')
  }
  return {
    operation_id: id,
    revision,
    approver: by,
    approved_at: Math.floor(clock.now() / 1000),
    ...(by === 'user' && inputType && { input_type: inputType }),
    ...(reference && { reference }),
  }
}

/** Returns the counteroffer or decline in the body of a 403, if there is one. */
export function parseRejection(body: JsonObject): Delivery | undefined {
  if (body.error === 'approval_declined') return { decline: parseDecline(body) }
  return body.error === 'approval_required' ? { counteroffer: { terms: parseOperationV1(body.operation) } } : undefined
}

/** Derives the outcome from the response to an approved request. After a 5xx, the outcome is unknown (§7). */
export function toProgress(response: Response, clock: Clock, data?: unknown): Progress {
  const { status } = response
  if (status < 500 && status !== 202) {
    return { outcome: { state: status < 400 ? 'succeeded' : 'failed', data, response } }
  }
  const retryAfter = parseRetryAfter(response.headers.get('retry-after'), clock.now())
  return { outcome: { state: 'in_progress', response }, pollAfterSeconds: status === 503 ? retryAfter : undefined }
}

import { ID_PATTERN, type JsonObject, ProtocolError, VERSION_PROFILES } from '@poppy-kit/protocol'
import { parseDictionary } from 'structured-headers'
import { z } from 'zod'
import type { Decline } from '../definition.ts'
import type { ApprovalDetails, OperationRecord } from '../storage/record.ts'

/** The extension version for protocol version 1.0. */
export const EXTENSION_VERSION_V1: string = VERSION_PROFILES['1.0'].operationsVersion

export interface SubmittedApproval {
  operationId: string
  revision: string
  details: ApprovalDetails
}

const idSchema = z.string().regex(ID_PATTERN)

// Operations 3 §6: an optional property never causes a rejection, so a malformed one is ignored.
const approvalSchema = z.object({
  operation_id: idSchema,
  revision: idSchema,
  approver: z.enum(['user', 'agent']),
  approved_at: z.int().optional().catch(undefined),
  input_type: idSchema.optional().catch(undefined),
  reference: idSchema.optional().catch(undefined),
})

/** Returns `undefined` for a malformed approval, which counts as no approval. */
export function parseApproval(value: unknown): SubmittedApproval | undefined {
  const { data } = approvalSchema.safeParse(value)
  if (!data) return undefined
  const { approver, reference } = data
  const inputType = approver === 'user' ? data.input_type : undefined
  return {
    operationId: data.operation_id,
    revision: data.revision,
    details: { approver, approvedAt: data.approved_at, inputType, reference },
  }
}

/** Reads `Poppy-Approval`, a Dictionary of RFC 9651. */
export function parseApprovalHeader(header: string | undefined): SubmittedApproval | undefined {
  if (!header) return undefined
  try {
    return parseApproval(Object.fromEntries([...parseDictionary(header)].map(([name, [value]]) => [name, value])))
  } catch {
    return undefined
  }
}

/** Operations 3 §3. */
export function encodeOperationV1({ id, revision }: OperationRecord): JsonObject {
  const { token, summary, terms, expiresAt } = revision
  return { operation_id: id, revision: token, summary, terms, expires_at: new Date(expiresAt).toISOString() }
}

export function encodeDeclineV1({ id, revision }: OperationRecord, { reason, alternative }: Decline): JsonObject {
  return { operation_id: id, revision: revision.token, reason, alternative }
}

export function formatDecline({ reason }: Decline): string {
  return ['The approval was declined, and nothing was done.', reason].filter(Boolean).join(' ')
}

export function createApprovalRequiredError(record: OperationRecord): ProtocolError {
  return new ProtocolError(403, 'approval_required', 'Nothing was done. Repeat the request with an approval.', {
    members: { operation: encodeOperationV1(record) },
  })
}

export function createApprovalDeclinedError(record: OperationRecord, decline: Decline): ProtocolError {
  return new ProtocolError(403, 'approval_declined', formatDecline({}), { members: encodeDeclineV1(record, decline) })
}

import type { SiteContext } from '@poppy-kit/core'
import { type JsonObject, parseWire, VERSION_PROFILES } from '@poppy-kit/protocol'
import { z } from 'zod'
import { type ApprovalDetails, type OperationRecord, toJsonObject } from '../storage/record.ts'

/** The extension version for protocol version 0.1. */
export const EXTENSION_VERSION_V01: string = VERSION_PROFILES['0.1'].operationsVersion

export type Confirmation = Pick<ApprovalDetails, 'approver'> & { revision: number }

const confirmationSchema = z.object({ revision: z.int(), approved_by: z.enum(['user', 'standing_permission']) })

export function parseConfirmation(body: unknown): Confirmation {
  const { revision, approved_by } = parseWire(confirmationSchema, body, 'The confirmation')
  return { revision, approver: approved_by === 'user' ? 'user' : 'agent' }
}

/** Operations 1 §3. */
export function encodeOperationV01(
  site: SiteContext,
  { id, state, revision, approval, result }: OperationRecord,
): JsonObject {
  const confirmation = approval && {
    revision: revision.number,
    approved_by: approval.approver === 'user' ? 'user' : 'standing_permission',
    confirmed_at: new Date(approval.at).toISOString(),
  }
  return {
    operation_id: id,
    revision: revision.number,
    state,
    summary: revision.summary,
    terms: revision.terms,
    expires_at: new Date(revision.expiresAt).toISOString(),
    user_approval_required: revision.userApprovalRequired,
    url: site.registry.has('browserSession') ? site.urls.endpoint(`operation/${id}`) : undefined,
    confirmation: confirmation ?? null,
    result: result ? { summary: result.summary, data: toJsonObject(result.data) } : null,
  }
}

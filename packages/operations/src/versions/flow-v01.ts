import {
  type AuthContext,
  authorize,
  CONFLICT,
  createChallenge,
  type RequestContext,
  retryOnConflict,
} from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'
import { filterEligible, isEligible } from '../access.ts'
import { createExtensionRequiredError, createNotFoundError, isOperationError } from '../errors.ts'
import { createDispatchRun } from '../handler/dispatch.ts'
import { finalizeOperation } from '../lifecycle/finalize.ts'
import { claimAndPerform, createApproval, evaluateDecline } from '../lifecycle/perform.ts'
import {
  computeTerms,
  findOrCreateOperation,
  hasSameTerms,
  type OperationContext,
  type OperationRequest,
  type ProposedTerms,
  reviseOperation,
} from '../lifecycle/propose.ts'
import { reconcileIfDue } from '../lifecycle/reconcile.ts'
import type { OperationService } from '../service.ts'
import {
  type ApprovalDetails,
  type FinalResult,
  hasExpired,
  type OperationRecord,
  toFailureResult,
} from '../storage/record.ts'
import { type Attempt, MAX_ATTEMPTS } from '../storage/repository.ts'
import { type Confirmation, EXTENSION_VERSION_V01, encodeOperationV01 } from './codec-v01.ts'

const EXPIRED: FinalResult = { state: 'expired', summary: 'It was not confirmed in time. Nothing was done.' }
const CANCELLED: FinalResult = { state: 'cancelled', summary: 'It was cancelled before it began. Nothing was done.' }

/** Proposes an action, or returns the open operation for the same action from any channel (Operations 1 §4). */
export async function proposeOperationV01(request: OperationRequest): Promise<OperationRecord> {
  const { service, ctx, auth } = request
  const agent = await service.site.agentCache.load(ctx, auth.agentStatus)
  if (agent.extensions.get('operations') !== EXTENSION_VERSION_V01) {
    throw createExtensionRequiredError(
      `List version ${EXTENSION_VERSION_V01} of the operations extension in the client metadata.`,
      createChallenge(
        service.site,
        { version: '0.1', route: auth.route },
        { error: 'extension_required', extension: 'operations' },
      ),
    )
  }
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const open = (await service.records.listOpen(auth.caller)).filter((record) => isEligible(auth, record))
    return findOrCreateOperation(request, open)
  })
}

export function readOperationV01(service: OperationService, auth: AuthContext, id: string): Promise<OperationRecord> {
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = filterEligible(auth, await service.records.get(id))
    if (!record) throw createNotFoundError()
    // The expiry is stored, so that a concurrent confirmation cannot succeed after it has been reported.
    if (record.state === 'proposed' && hasExpired(record)) return finalizeOperation(service, record, EXPIRED)
    return reconcileIfDue(service, record)
  })
}

/** An action that has started cannot be stopped, so it keeps its state (Operations 1 §7). */
export function cancelOperationV01(service: OperationService, auth: AuthContext, id: string): Promise<OperationRecord> {
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = await readOperationV01(service, auth, id)
    return record.state === 'proposed' ? finalizeOperation(service, record, CANCELLED) : record
  })
}

/** Runs the checks in the order of Operations 1 §5.2. */
export function confirmOperationV01(
  service: OperationService,
  ctx: RequestContext,
  auth: AuthContext,
  id: string,
  confirmation: Confirmation,
): Promise<OperationRecord> {
  const { revision, ...details } = confirmation
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = await readOperationV01(service, auth, id)
    const operation = service.definitions.get(record.name)
    if (!operation) throw createNotFoundError()
    if (operation.scopes.length > 0) authorize(auth, operation.scopes)
    if (revision !== record.revision.number) throw createTermsChangedError(service, record)
    if (record.revision.userApprovalRequired && details.approver !== 'user') {
      throw new ProtocolError(
        403,
        'user_approval_required',
        'This operation requires approved_by "user"; received "standing_permission".',
      )
    }
    if (record.state !== 'proposed') return record
    const { handlerRequest } = record.revision
    // A release that adds or removes `perform` cannot execute what an earlier release proposed.
    if (Boolean(operation.perform) === Boolean(handlerRequest)) return finalizeOperation(service, record, CANCELLED)
    const handlerRun = handlerRequest && createDispatchRun(ctx, handlerRequest)
    return executeConfirmation({ service, operation, auth, handlerRequest, handlerRun }, record, details)
  })
}

async function executeConfirmation(
  context: OperationContext,
  record: OperationRecord,
  details: ApprovalDetails,
): Attempt<OperationRecord> {
  const { service, auth } = context
  // In version 1, the only way to decline a valid confirmation is to fail the operation.
  const failOperation = (finalResult: FinalResult) =>
    finalizeOperation(service, record, finalResult, createApproval(auth, details))
  let terms: ProposedTerms
  try {
    terms = await computeTerms(context, record.revision.input)
  } catch (error) {
    if (isOperationError(error)) return failOperation(toFailureResult(error))
    throw error
  }
  if (hasExpired(record)) return CONFLICT
  if (!hasSameTerms(record, terms)) {
    const revised = await reviseOperation(context, record, terms)
    if (revised === CONFLICT) return CONFLICT
    throw createTermsChangedError(service, revised)
  }
  const decline = await evaluateDecline(context, record, details)
  if (!decline) return claimAndPerform(context, record, details)
  const sentences = [decline.reason ?? 'It was declined.', 'Nothing was done.', decline.alternative?.instructions]
  return failOperation({ state: 'failed', summary: sentences.filter(Boolean).join(' ') })
}

function createTermsChangedError({ site }: OperationService, record: OperationRecord): ProtocolError {
  return new ProtocolError(
    409,
    'terms_changed',
    `The confirmation does not match the current terms. Ask the user to approve revision ${record.revision.number}.`,
    {
      members: { operation: encodeOperationV01(site, record) },
    },
  )
}

import { type AuthContext, CONFLICT, retryOnConflict } from '@poppy-kit/core'
import { filterEligible } from '../access.ts'
import type { Decline } from '../definition.ts'
import { createExtensionRequiredError } from '../errors.ts'
import { claimAndPerform, evaluateDecline } from '../lifecycle/perform.ts'
import {
  computeTerms,
  createOperation,
  hasSameTerms,
  type OperationContext,
  type OperationRequest,
  type ProposedTerms,
  reviseOperation,
} from '../lifecycle/propose.ts'
import { reconcileIfDue } from '../lifecycle/reconcile.ts'
import type { OperationService } from '../service.ts'
import { isPending, type OperationRecord } from '../storage/record.ts'
import { type Attempt, MAX_ATTEMPTS } from '../storage/repository.ts'
import { EXTENSION_VERSION_V1, type SubmittedApproval } from './codec-v1.ts'

/** The operation after a request, and the decline if the site declined its approval. */
export interface SubmitResult {
  record: OperationRecord
  decline?: Decline
}

/** Call this before returning an operation. A valid approval needs no declaration, because it uses the extension. */
export function requireExtensionV1({ extensions }: AuthContext): void {
  if (extensions.get('operations') === EXTENSION_VERSION_V1) return
  throw createExtensionRequiredError(
    `Declare version ${EXTENSION_VERSION_V1} of the operations extension in Poppy-Extensions.`,
  )
}

/** Handles an API or tool call. Without a usable approval it creates an operation, so that intentional repeats work. */
export function submitOperationV1(
  request: OperationRequest,
  approval: SubmittedApproval | undefined,
): Promise<SubmitResult> {
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = approval && (await findApprovalTarget(request.service, request.auth, request.sourceHash, approval))
    if (approval && record?.name === request.operation.name)
      return validateApproval(request, record, approval, request.input)
    requireExtensionV1(request.auth)
    return { record: await createOperation(request, await computeTerms(request, request.input)) }
  })
}

/**
 * Check 1 of Operations 3 §6. An approval is valid only at the route, tool or conversation that issued its operation.
 */
export async function findApprovalTarget(
  service: OperationService,
  auth: AuthContext,
  sourceHash: string,
  { operationId }: SubmittedApproval,
): Promise<OperationRecord | undefined> {
  const record = await service.records.get(operationId)
  return record?.via === sourceHash ? filterEligible(auth, record) : undefined
}

/** Runs checks 2 and 3 of Operations 3 §6, and performs the action if they pass. */
export async function validateApproval(
  context: OperationContext,
  record: OperationRecord,
  { revision, details }: SubmittedApproval,
  input: unknown,
): Attempt<SubmitResult> {
  if (!isPending(record)) return { record: await reconcileIfDue(context.service, record) }
  const terms = await computeTermsUnlessClaimed(context, input, [record])
  if (terms === CONFLICT) return CONFLICT
  const isUnchanged = hasSameTerms(record, terms) && record.revision.inputHash === terms.inputHash
  if (!isUnchanged || revision !== record.revision.token) {
    requireExtensionV1(context.auth)
    return toSubmitResult(isUnchanged ? record : await reviseOperation(context, record, terms))
  }
  const decline = await evaluateDecline(context, record, details)
  if (!decline) return toSubmitResult(await claimAndPerform(context, record, details))
  return (await wasClaimed(context.service, [record])) ? CONFLICT : { record, decline }
}

/**
 * Returns `CONFLICT` if `propose` throws after a concurrent request claimed one of `pendingRecords`: the action itself
 * may have caused the error, which must not be reported as its failure.
 */
export async function computeTermsUnlessClaimed(
  context: OperationContext,
  input: unknown,
  pendingRecords: OperationRecord[],
): Attempt<ProposedTerms> {
  try {
    return await computeTerms(context, input)
  } catch (error) {
    if (await wasClaimed(context.service, pendingRecords)) return CONFLICT
    throw error
  }
}

async function wasClaimed({ records }: OperationService, pendingRecords: OperationRecord[]): Promise<boolean> {
  const currentRecords = await Promise.all(pendingRecords.map(({ id }) => records.get(id)))
  return currentRecords.some((record) => record && !isPending(record))
}

function toSubmitResult(record: OperationRecord | typeof CONFLICT): SubmitResult | typeof CONFLICT {
  return record === CONFLICT ? CONFLICT : { record }
}

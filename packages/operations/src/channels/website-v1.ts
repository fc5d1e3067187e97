import {
  type AuthContext,
  assumeAccount,
  CONFLICT,
  emptyReply,
  jsonReply,
  type Reply,
  type RequestContext,
  readJson,
  retryOnConflict,
  type SiteContext,
} from '@poppy-kit/core'
import { invalidRequest, type ProtocolError } from '@poppy-kit/protocol'
import { requireAuth } from '@poppy-kit/verifier'
import { filterEligible, isAuthValid, isEligible } from '../access.ts'
import { claimAndPerform, createApproval, emitApproved, evaluateDecline } from '../lifecycle/perform.ts'
import { createOperation, hashInput, hasSameTerms, type OperationRequest } from '../lifecycle/propose.ts'
import { reconcileIfDue } from '../lifecycle/reconcile.ts'
import type { OperationService } from '../service.ts'
import { type Approval, hasExpired, isPending, type OperationRecord } from '../storage/record.ts'
import { type Attempt, MAX_ATTEMPTS } from '../storage/repository.ts'
import {
  createApprovalDeclinedError,
  createApprovalRequiredError,
  parseApprovalHeader,
  type SubmittedApproval,
} from '../versions/codec-v1.ts'
import { computeTermsUnlessClaimed, requireExtensionV1 } from '../versions/flow-v1.ts'

/** Version 3 has an endpoint only if the website returns operations (Operations 3 §2). */
export function hasWebsiteFlow({ versions, registry }: SiteContext): boolean {
  return versions.includes('1.0') && registry.has('browserSession') && registry.has('requireApproval')
}

/** Handles a joined browser's request: consumes a recorded approval of the same terms, or creates an operation. */
export function submitFromBrowser(request: OperationRequest): Promise<OperationRecord> {
  const { service, operation, auth, sourceHash, input } = request
  requireExtensionV1(auth)
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const open = (await service.records.listOpen(auth.caller)).filter(
      (record) => record.via === sourceHash && record.name === operation.name && isEligible(auth, record),
    )
    const running = open.filter(({ state }) => state === 'in_progress')
    const approved = open.filter(({ state }) => state === 'approved')
    const inputHash = hashInput(request, input)
    const repeated = running.find(({ revision }) => revision.inputHash === inputHash)
    if (repeated) return reconcileIfDue(service, repeated)

    // Compares terms and not input: a form's CSRF token may change, and `perform` receives only the terms.
    const terms = await computeTermsUnlessClaimed(request, input, approved)
    if (terms === CONFLICT) return CONFLICT
    const sameTerms = running.find(({ revision }) => revision.termsHash === terms.termsHash)
    if (sameTerms) return reconcileIfDue(service, sameTerms)
    approved.sort((a, b) => (a.approval?.at ?? 0) - (b.approval?.at ?? 0))
    for (const record of approved.filter((candidate) => hasSameTerms(candidate, terms))) {
      const approval = await getValidApproval(service, record)
      if (approval) return claimAndPerform(request, record, approval)
    }
    return createOperation(request, terms)
  })
}

/**
 * The endpoint at which the agent reads and approves its browser's request (Operations 3 §4, §6). `ref` is the
 * operation id.
 */
export async function handleEndpointV1(service: OperationService, ctx: RequestContext): Promise<Reply> {
  const auth = await requireAuth(ctx, '1.0')
  await assumeAccount(ctx, auth)
  const { ref } = await readJson(ctx)
  if (typeof ref !== 'string')
    throw invalidRequest(`ref must be the string from the Poppy-Operation header; received type ${typeof ref}.`)
  const submittedApproval = parseApprovalHeader(ctx.getHeader('poppy-approval'))
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const found = await service.records.get(ref)
    const record = found?.owner.channel === 'web' ? filterEligible(auth, found) : undefined
    if (!record || (isPending(record) && hasExpired(record))) throw createUnknownRefError()
    if (!isPending(record))
      return submittedApproval?.operationId === record.id
        ? emptyReply(204)
        : createStatusReply(await reconcileIfDue(service, record))
    const isRecorded = (await getValidApproval(service, record)) !== undefined
    if (!submittedApproval && isRecorded) return createStatusReply(record)
    if (submittedApproval?.revision !== record.revision.token) {
      requireExtensionV1(auth)
      throw createApprovalRequiredError(record)
    }
    // Responding with the revision that the approval already named would make the agent loop.
    if (submittedApproval.operationId !== record.id) throw createUnknownRefError()
    return isRecorded ? emptyReply(204) : recordApproval(service, auth, record, submittedApproval)
  })
}

async function recordApproval(
  service: OperationService,
  auth: AuthContext,
  record: OperationRecord,
  { details }: SubmittedApproval,
): Attempt<Reply> {
  const operation = service.definitions.get(record.name)
  if (!operation) throw createUnknownRefError()
  const decline = await evaluateDecline({ service, operation, auth }, record, details)
  if (decline) throw createApprovalDeclinedError(record, decline)
  const approved: OperationRecord = { ...record, state: 'approved', approval: createApproval(auth, details) }
  if (!(await service.records.compareAndSwap(record, approved, auth.agentStatus.priority))) return CONFLICT
  emitApproved(service, approved, details)
  return emptyReply(204)
}

async function getValidApproval(
  { site }: OperationService,
  { approval, owner }: OperationRecord,
): Promise<Approval | undefined> {
  return approval && (await isAuthValid(site, owner, approval)) ? approval : undefined
}

function createStatusReply({ id, state, result }: OperationRecord): Reply {
  // The protocol has no status for a failure. An `invalid_request` error makes the agent return to its browser.
  if (state === 'failed') throw invalidRequest(`The action was not completed. ${result?.summary}`)
  const status = state === 'approved' ? 'approved' : state === 'in_progress' ? 'performing' : 'performed'
  return jsonReply(200, { operation_id: id, status })
}

function createUnknownRefError(): ProtocolError {
  return invalidRequest("The ref is unknown, expired or not this user's. Submit the action in the browser again.")
}

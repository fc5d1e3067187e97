import { type Caller, PRIORITY_CRITICAL, parseOptions, type Site, withTimeout } from '@poppy-kit/core'
import { z } from 'zod'
import { toHookCaller } from '../access.ts'
import type { OperationResult } from '../definition.ts'
import { isOperationError } from '../errors.ts'
import { getOperationService, type OperationService } from '../service.ts'
import {
  type FinalResult,
  hasExpired,
  isPending,
  type OperationRecord,
  type OperationState,
  restoreCaller,
  toApprovedOperation,
  toFailureResult,
} from '../storage/record.ts'
import { finalizeInProgress, releaseOperation, reportStuck, toSuccessResult } from './finalize.ts'
import { getLeaseExpiry } from './perform.ts'

/** An operation, for the site's own code and staff. */
export interface OperationStatus {
  /** The operation id. */
  id: string
  /** The `name` of its definition. */
  name: string
  /** The current state. */
  state: OperationState
  /** The summary of the newest revision. */
  summary: string
  /** The terms of the newest revision. */
  terms: object
  /** The agent that requested the operation. */
  agent: Caller['agent']
  /** The account that the agent was signed in to, if any. */
  account: string | undefined
  /** The result, once the state is final. */
  result: OperationResult | undefined
}

/** The outcome of an operation, as determined by staff or by the site's code. */
export interface Settlement extends OperationResult {
  /** `failed` means that the action is known not to have completed. */
  state: 'succeeded' | 'failed'
}

const RECONCILE_BATCH_SIZE = 500

const settlementSchema = z.strictObject({
  state: z.enum(['succeeded', 'failed']),
  summary: z.string().trim().min(1),
  data: z.unknown().optional(),
})

/** Reads an operation, such as one that a conversation proposed earlier. It does not check ownership. */
export async function readOperation(site: Site, id: string): Promise<OperationStatus | undefined> {
  const record = await getOperationService(site).records.get(id)
  return record && toOperationStatus(record)
}

/**
 * Finalizes an operation whose outcome is unknown, and returns it. An operation in any other state is returned
 * unchanged.
 *
 * @example
 * await settle(site, event.operationId, { state: 'failed', summary: 'Nothing was booked or charged.' })
 */
export async function settle(site: Site, id: string, settlement: Settlement): Promise<OperationStatus | undefined> {
  const record = await finalizeInProgress(
    getOperationService(site),
    id,
    parseOptions('settle', settlementSchema, settlement),
    true,
  )
  return record && toOperationStatus(record)
}

/**
 * Calls each definition's `reconcile` for its operations that are due, as `operations` does every `reconcileSeconds`.
 * Returns the operations whose outcome is still unknown.
 */
export async function reconcile(site: Site): Promise<OperationStatus[]> {
  const service = getOperationService(site)
  const unresolved: OperationStatus[] = []
  for (const id of await service.records.listStartedIds(RECONCILE_BATCH_SIZE)) {
    const found = await service.records.get(id)
    const record = found && (await reconcileIfDue(service, found))
    // A pending operation may be about to be claimed, so its index entry remains.
    if (!record || !(isPending(record) || record.state === 'in_progress')) await releaseOperation(service, id, record)
    // Move the entry to the end of the index, so that a backlog cannot hide newer entries.
    else if (record.reportedStuck || isPending(record)) await service.records.markStarted(id, PRIORITY_CRITICAL)
    if (record?.state === 'in_progress' && record.reportedStuck) unresolved.push(toOperationStatus(record))
  }
  return unresolved
}

/** Lists the operations whose outcome is unknown, without calling `reconcile`. */
export async function listUnknownOperations({ records }: OperationService): Promise<OperationStatus[]> {
  const started = await Promise.all((await records.listStartedIds(RECONCILE_BATCH_SIZE)).map((id) => records.get(id)))
  return started.flatMap((record) =>
    record?.state === 'in_progress' && (record.reportedStuck || Number(record.dueAt) < Date.now())
      ? toOperationStatus(record)
      : [],
  )
}

/**
 * Periodically reconciles operations that a crash interrupted. `site.close()` stops it and waits for running actions.
 */
export function startReconciler(service: OperationService): void {
  const intervalMs = service.settings.reconcileSeconds * 1000
  let timer = setTimeout(runReconcilePass, intervalMs).unref()
  async function runReconcilePass(): Promise<void> {
    // A store failure has already emitted `store.failed`.
    await reconcile(service.site).catch(() => {})
    if (!service.isClosed) timer = setTimeout(runReconcilePass, intervalMs).unref()
  }
  service.site.onClose(async () => {
    service.isClosing = true
    await withTimeout(Promise.allSettled(service.pendingClaims), intervalMs, () => {})
    service.isClosed = true
    clearTimeout(timer)
  })
}

/**
 * Calls `reconcile` if the lease has expired, and returns the current record. Only the process that takes the lease
 * calls it.
 */
export async function reconcileIfDue(service: OperationService, record: OperationRecord): Promise<OperationRecord> {
  const { id, dueAt = Number.POSITIVE_INFINITY } = record
  if (dueAt > Date.now() || service.runningActions.has(id)) return record
  const leased = { ...record, dueAt: getLeaseExpiry(service), reportedStuck: true }
  if (!(await service.records.compareAndSwap(record, leased, PRIORITY_CRITICAL)))
    return (await service.records.get(id)) ?? record
  if (!record.reportedStuck)
    reportStuck(service, record, 'overdue', 'The process that called perform stopped renewing its lease.')
  const finalizing = callReconcileHook(service, leased).then(
    (outcome) => outcome && finalizeInProgress(service, id, outcome, true),
  )
  return (await withTimeout(finalizing, service.settings.waitMs, () => undefined)) ?? leased
}

async function callReconcileHook(service: OperationService, record: OperationRecord): Promise<FinalResult | undefined> {
  const { name, approval } = record
  const operation = service.definitions.get(name)
  // A tombstone has no terms or account, so the hook could report a completed action as failed.
  if (!operation?.reconcile || !approval || record.erasedAccountKey) return undefined
  try {
    const caller = toHookCaller(operation, restoreCaller(approval.caller))
    const result = await operation.reconcile(toApprovedOperation(record, approval), caller)
    return result ? toSuccessResult(record, result) : undefined
  } catch (error) {
    if (isOperationError(error)) return toFailureResult(error)
    reportStuck(service, record, 'threw', error)
    return undefined
  }
}

function toOperationStatus(record: OperationRecord): OperationStatus {
  const { id, name, owner, revision, result } = record
  return {
    id,
    name,
    state: isPending(record) && hasExpired(record) ? 'expired' : record.state,
    summary: revision.summary,
    terms: revision.terms,
    agent: owner.agent,
    account: owner.account,
    result: result && { summary: result.summary, data: result.data },
  }
}

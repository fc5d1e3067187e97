import { setTimeout as sleep } from 'node:timers/promises'
import {
  type AuthContext,
  alternativeSchema,
  CONFLICT,
  checkReferences,
  PRIORITY_CRITICAL,
  parseOptions,
  retryOnConflict,
  runInBackground,
  toWireAlternative,
  withTimeout,
} from '@poppy-kit/core'
import { unavailable } from '@poppy-kit/protocol'
import { randomId } from '@poppy-kit/protocol/node'
import { assertAuthValid, toHookCaller } from '../access.ts'
import type { Decline } from '../definition.ts'
import { isOperationError } from '../errors.ts'
import type { OperationService } from '../service.ts'
import {
  type Approval,
  type ApprovalDetails,
  type FinalResult,
  type OperationRecord,
  omitInput,
  toApprovedOperation,
  toEventFields,
  toFailureResult,
  toStoredCaller,
} from '../storage/record.ts'
import { type Attempt, MAX_ATTEMPTS } from '../storage/repository.ts'
import { writeClaim } from './claim.ts'
import { finalizeInProgress, reportStuck, toSuccessResult } from './finalize.ts'
import type { OperationContext } from './propose.ts'

/** A process renews its lease on a running operation this many times per `reconcileSeconds`. */
const RENEWALS_PER_LEASE = 3

export function createApproval({ caller, grantId, agentStatus }: AuthContext, details: ApprovalDetails): Approval {
  return { ...details, at: Date.now(), caller: toStoredCaller(caller), grantId, policyRevision: agentStatus.revision }
}

export function emitApproved({ site }: OperationService, record: OperationRecord, details: ApprovalDetails): void {
  site.events.emit('operation.approved', { ...toEventFields(record), ...details, revision: record.revision.number })
}

/** Returns the site's decline of a valid approval, if there is one. */
export async function evaluateDecline(
  { service, operation, auth }: OperationContext,
  record: OperationRecord,
  details: ApprovalDetails,
): Promise<Decline | undefined> {
  const decline: Decline | undefined =
    record.revision.userApprovalRequired && details.approver !== 'user'
      ? { reason: 'The user has to approve this in person.' }
      : await operation.decline?.(toApprovedOperation(record, details), toHookCaller(operation, auth.caller))
  if (!decline) return undefined
  const alternative =
    decline.alternative &&
    toWireAlternative(service.site, parseOptions('decline', alternativeSchema, decline.alternative))
  checkReferences(service.site, alternative)
  service.site.events.emit('operation.declined', toEventFields(record, auth.caller))
  return { ...decline, alternative }
}

/**
 * Claims an operation and performs it. The claim is one durable compare-and-swap that is never reverted once the action
 * has started, so no operation runs twice. Returns the record when the action ends, or after `waitMs`.
 */
export async function claimAndPerform(
  context: OperationContext,
  record: OperationRecord,
  details: ApprovalDetails,
): Attempt<OperationRecord> {
  const { service, auth } = context
  // The store closes next, so the outcome of an action that started now could be lost.
  if (service.isClosing)
    throw unavailable(
      'The service is restarting, and nothing was done. Retry after the delay in the Retry-After header.',
    )
  const starting = claimAndStart(context, record, details)
  const pending = starting.then<unknown>((started) => started !== CONFLICT && started.running)
  service.pendingClaims.add(pending)
  runInBackground(pending.finally(() => service.pendingClaims.delete(pending)))
  const started = await starting
  if (started === CONFLICT) return CONFLICT
  // A conversation has no open request to time out, and no other way to report the outcome.
  if (auth.caller.channel === 'conversation') return started.running
  return withTimeout(started.running, service.settings.waitMs, () => started.claimed)
}

async function claimAndStart(
  context: OperationContext,
  record: OperationRecord,
  details: ApprovalDetails,
): Attempt<{ claimed: OperationRecord; running: Promise<OperationRecord> }> {
  const { service, auth } = context
  const { priority } = auth.agentStatus
  // Add the id to the `operations-started` index before the compare-and-swap, so that the reconciler finds the
  // operation after a crash.
  await service.records.markStarted(record.id, priority)
  await assertAuthValid(auth)
  const approval = createApproval(auth, details)
  const claimed: OperationRecord = {
    ...omitInput(record),
    state: 'in_progress',
    approval,
    claimId: randomId(),
    dueAt: getLeaseExpiry(service),
  }
  if (!(await writeClaim(service, record, claimed, priority))) return CONFLICT
  if (record.state !== 'approved') emitApproved(service, claimed, details)

  const running = runPerformHook(context, claimed, details).finally(() => service.runningActions.delete(record.id))
  service.runningActions.set(record.id, running)
  return { claimed, running }
}

/** Calls `perform` or the route's handler, and renews the lease until it settles. Never rejects. */
async function runPerformHook(context: OperationContext, record: OperationRecord, details: ApprovalDetails) {
  const { service, operation, auth, handlerRun } = context
  let renewalCount = 0
  const renewalTimer = setInterval(() => {
    if (service.isClosed) return
    if (++renewalCount === RENEWALS_PER_LEASE) reportStuck(service, record, 'overdue', 'perform has not returned.')
    runInBackground(renewLease(service, record.id))
  }, getRenewalIntervalMs(service)).unref()
  try {
    const run = async () =>
      handlerRun?.start(context, record) ??
      toSuccessResult(
        record,
        await operation.perform?.(toApprovedOperation(record, details), toHookCaller(operation, auth.caller)),
      )
    const result = service.site.hooks.trace?.('operation', record.name, run, { 'poppy.operation.id': record.id })
    return await persistResult(service, record, await (result ?? run()))
  } catch (error) {
    if (isOperationError(error)) return await persistResult(service, record, toFailureResult(error))
    reportStuck(service, record, 'threw', error)
    await renewLease(service, record.id, true).catch(() => {})
    return record
  } finally {
    clearInterval(renewalTimer)
  }
}

/** Retries while the store is unavailable, because only this process knows the outcome. */
async function persistResult(
  service: OperationService,
  record: OperationRecord,
  finalResult: FinalResult,
): Promise<OperationRecord> {
  for (let attemptCount = 0; attemptCount === 0 || !service.isClosed; attemptCount++) {
    try {
      const final = (await finalizeInProgress(service, record.id, finalResult)) ?? record
      if (final.state !== finalResult.state) {
        reportStuck(
          service,
          record,
          'unrecorded',
          `It was settled as ${final.state}, but perform ${finalResult.state}.`,
        )
      }
      return final
    } catch {
      if (attemptCount === 0)
        reportStuck(service, record, 'unrecorded', `perform ${finalResult.state}, but the store is failing.`)
      await sleep(Math.min(250 * 2 ** attemptCount, getRenewalIntervalMs(service)), undefined, { ref: false })
    }
  }
  return record
}

function renewLease(service: OperationService, id: string, reportedStuck?: boolean): Promise<unknown> {
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = await service.records.get(id)
    if (record?.state !== 'in_progress') return undefined
    const next = { ...record, dueAt: getLeaseExpiry(service), reportedStuck: reportedStuck ?? record.reportedStuck }
    return (await service.records.compareAndSwap(record, next, PRIORITY_CRITICAL)) || CONFLICT
  })
}

export function getLeaseExpiry({ settings }: OperationService): number {
  return Date.now() + settings.reconcileSeconds * 1000
}

function getRenewalIntervalMs({ settings }: OperationService): number {
  return (settings.reconcileSeconds * 1000) / RENEWALS_PER_LEASE
}

import { CONFLICT, type EventDetails, PRIORITY_CRITICAL, retryOnConflict, runInBackground } from '@poppy-kit/core'
import { toOperationMessage } from '../channels/conversation-message.ts'
import type { OperationResult } from '../definition.ts'
import { reportHookError } from '../errors.ts'
import type { OperationService } from '../service.ts'
import {
  type Approval,
  type FinalResult,
  type OperationRecord,
  toEventFields,
  toFinalRecord,
} from '../storage/record.ts'
import { type Attempt, MAX_ATTEMPTS } from '../storage/repository.ts'

/** A hook that returned has performed the action, so a missing summary or unserializable data is still a success. */
export function toSuccessResult(
  { id, name, revision }: OperationRecord,
  result: OperationResult | undefined,
): FinalResult {
  const summary = (typeof result?.summary === 'string' && result.summary) || `Done: ${revision.summary}`
  try {
    const text = JSON.stringify({ data: result?.data }, (_, value) => (typeof value === 'bigint' ? `${value}` : value))
    return { state: 'succeeded', summary, data: JSON.parse(text).data }
  } catch (error) {
    reportHookError(`Writing the data of ${name} ${id} as JSON`, error)
    return { state: 'succeeded', summary }
  }
}

/**
 * Finalizes the operation if it is in progress, and returns its record. Set `late` for a result that is not from
 * `perform`.
 */
export function finalizeInProgress(
  service: OperationService,
  id: string,
  finalResult: FinalResult,
  late?: true,
): Promise<OperationRecord | undefined> {
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = await service.records.get(id)
    if (record?.state !== 'in_progress') return record
    const final = await finalizeOperation(service, record, { ...finalResult, late })
    // If this fails, the index entry remains and the reconciler retries.
    if (final !== CONFLICT) runInBackground(releaseOperation(service, id, final))
    return final
  })
}

/**
 * Removes a finalized or deleted operation from the started index, after its conversation has the result (Operations 3
 * §6).
 */
export async function releaseOperation(
  { site, records }: OperationService,
  id: string,
  record: OperationRecord | undefined,
): Promise<void> {
  if (record?.conversationId && record.result?.late) {
    // A process without the conversations middleware leaves the entry for one that has it.
    if (!site.hooks.appendOperationResult) return
    await site.hooks.appendOperationResult(record.conversationId, toOperationMessage(record))
  }
  await records.unmarkStarted(id)
}

/** Writes a final state, together with `approval` if that is not stored yet. */
export async function finalizeOperation(
  { site, records }: OperationService,
  record: OperationRecord,
  finalResult: FinalResult,
  approval: Approval | undefined = record.approval,
): Attempt<OperationRecord> {
  const final = toFinalRecord({ ...record, approval }, finalResult)
  // A result must be written even if the store is full.
  if (!(await records.compareAndSwap(record, final, PRIORITY_CRITICAL))) return CONFLICT
  if (finalResult.state !== 'expired')
    site.events.emit('operation.ended', { ...toEventFields(final), state: finalResult.state })
  return final
}

export function reportStuck(
  { site }: OperationService,
  record: OperationRecord,
  reason: EventDetails['operation.stuck']['reason'],
  cause: unknown,
): void {
  const detail =
    cause instanceof Error ? cause.message : typeof cause === 'string' ? cause : 'The thrown value is not an Error.'
  site.events.emit('operation.stuck', { ...toEventFields(record), reason, cause })
  // No error handler receives this, so emit a process warning if the event has no listener.
  if (site.events.hasListeners('operation.stuck')) return
  process.emitWarning(`The outcome of ${record.name} ${record.id} is unknown: ${detail}`, {
    code: 'POPPY_OPERATION_STUCK',
  })
}

import { setTimeout as sleep } from 'node:timers/promises'
import { PRIORITY_CRITICAL, type Priority, runInBackground } from '@poppy-kit/core'
import { randomId } from '@poppy-kit/protocol/node'
import type { OperationService } from '../service.ts'
import type { OperationRecord } from '../storage/record.ts'

/**
 * Replaces `pending` with `claimed`, and returns whether this call holds the claim. A write that timed out may still be
 * applied, and `claimed.claimId` identifies it.
 */
export async function writeClaim(
  service: OperationService,
  pending: OperationRecord,
  claimed: OperationRecord,
  priority: Priority | undefined,
): Promise<boolean> {
  const writeOver = (expected: OperationRecord) => service.records.compareAndSwap(expected, claimed, priority)
  try {
    // The read-back is also a write, because a read would not show that the claim is durable.
    return await writeOver(pending).catch(async () => (await writeOver(pending)) || writeOver(claimed))
  } catch (error) {
    runInBackground(revertClaim(service, pending, claimed))
    throw error
  }
}

/** Makes the operation pending again, which is safe because this process never started the action. */
async function revertClaim(
  service: OperationService,
  pending: OperationRecord,
  claimed: OperationRecord,
): Promise<void> {
  // Differs from `pending`, so that a claim that is still in transit conflicts.
  const reverted = { ...pending, claimId: randomId() }
  const writeOver = (expected: OperationRecord) => service.records.compareAndSwap(expected, reverted, PRIORITY_CRITICAL)
  for (let attemptCount = 0; !service.isClosed && Date.now() < pending.revision.expiresAt; attemptCount++) {
    try {
      if (!(await writeOver(pending))) await writeOver(claimed)
      return
    } catch {
      await sleep(Math.min(250 * 2 ** attemptCount, 5000), undefined, { ref: false })
    }
  }
}

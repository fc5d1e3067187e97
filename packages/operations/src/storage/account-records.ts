import { type AccountRecordKind, deriveAccountKey, PRIORITY_CRITICAL } from '@poppy-kit/core'
import type { OperationService } from '../service.ts'
import { ERASED_SUMMARY, hasExpired, isPending, type OperationRecord, type StoredCaller } from './record.ts'

/** Exports and erases the operations that were proposed or approved under an account. */
export function createAccountRecordKind(service: OperationService): AccountRecordKind<OperationRecord> {
  return {
    getOwner: (record) => ({ account: getAccount(record) }),
    // A running operation has no TTL, but each renewal of its lease writes it again.
    getMinTtlMs: () => Math.max(service.settings.keepSeconds, 2 * service.settings.reconcileSeconds) * 1000,
    exportRecord({ id, name, state, owner, conversationId, revision, approval, result }, { operations }) {
      const { summary, terms, input } = revision
      operations.push({
        id,
        name,
        state,
        agent: owner.agent,
        conversationId,
        summary,
        terms,
        input,
        approval: approval && { approver: approval.approver, reference: approval.reference, at: new Date(approval.at) },
        // A recorded request or response may have credentials in its headers or body.
        result: result && { summary: result.summary, data: result.data },
      })
    },
    eraseRecord: (record) =>
      needsTombstone(record)
        ? service.records.compareAndSwap(record, toTombstone(record), PRIORITY_CRITICAL)
        : service.records.compareAndDelete(record),
  }
}

function getAccount({ owner, approval }: OperationRecord): string | undefined {
  return owner.account ?? approval?.caller.account
}

/** A repeated approval must find that the action has started, until its revision expires (Operations 3 §7). */
function needsTombstone(record: OperationRecord): boolean {
  return record.state === 'in_progress' || (record.approval !== undefined && !isPending(record) && !hasExpired(record))
}

/** Lists the fields to keep, so that a new field is erased by default. */
function toTombstone(record: OperationRecord): OperationRecord {
  const { id, name, owner, via, policyRevision, state, revision, approval, claimId, dueAt, reportedStuck } = record
  const { number, token, userApprovalRequired, expiresAt } = revision
  const erasedContent = { summary: ERASED_SUMMARY, terms: {}, termsHash: '', inputHash: '' }
  return {
    id,
    name,
    owner: omitAccount(owner),
    erasedAccountKey: deriveAccountKey(getAccount(record) as string),
    via,
    policyRevision,
    state,
    revision: { number, token, userApprovalRequired, expiresAt, ...erasedContent },
    approval: approval && {
      approver: approval.approver,
      at: approval.at,
      caller: omitAccount(approval.caller),
      policyRevision: approval.policyRevision,
    },
    claimId,
    dueAt,
    reportedStuck,
    result: record.result && { summary: ERASED_SUMMARY },
  }
}

function omitAccount({ agent, userId, sessionId, channel, version }: StoredCaller): StoredCaller {
  return { agent, userId, sessionId, channel, version, account: undefined, scopes: [] }
}

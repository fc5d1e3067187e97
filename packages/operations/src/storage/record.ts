import { type Awaitable, type Caller, type EventSubject, toEventSubject } from '@poppy-kit/core'
import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import type { ApprovedOperation, OperationResult } from '../definition.ts'
import { OperationError, type OperationErrorOptions, reportHookError } from '../errors.ts'
import type { HandlerRequest } from '../handler/request.ts'

/**
 * The state of an operation. `approved` means that a 1.0 approval is recorded and the browser has not resubmitted yet.
 * Only 0.1 stores `cancelled` and `expired`.
 */
export type OperationState = 'proposed' | 'approved' | 'in_progress' | 'succeeded' | 'failed' | 'cancelled' | 'expired'

export type StoredCaller = Omit<Caller, 'scopes'> & { scopes: string[] }

/** One set of terms. Only an operation's newest revision is kept, and only that can be approved. */
export interface Revision {
  /** The revision's identifier in 0.1. */
  number: number
  /** The revision's identifier in 1.0. It is random, so no earlier approval can have named it (Operations 3 §6). */
  token: string
  /** The input for the next call of `propose`. It is deleted when the operation starts or ends. */
  input?: unknown
  /** In 0.1, the request to dispatch to the route's handler. It is deleted with `input`. */
  handlerRequest?: HandlerRequest
  inputHash: string
  /** The hash of the proposal's `actionKey`. */
  actionHash?: string
  summary: string
  terms: JsonObject
  userApprovalRequired: boolean
  /** The hash of `summary`, `terms` and `userApprovalRequired`. */
  termsHash: string
  expiresAt: number
}

/** The details of an approval, as asserted by the agent. */
export interface ApprovalDetails {
  approver: 'user' | 'agent'
  approvedAt?: number
  inputType?: string
  reference?: string
}

export interface Approval extends ApprovalDetails {
  at: number
  caller: StoredCaller
  /** The grant that the approval depends on. Disconnecting the account or revoking the agent invalidates it. */
  grantId?: string
  policyRevision: number
}

/** The response of a route's own handler, for a repeated 1.0 approval. */
export interface RecordedResponse {
  status: number
  headers: Record<string, string | string[]>
  /** Absent if the response was over `MAX_RECORDED_BYTES`. */
  bodyBase64?: string
}

export interface FinalResult extends OperationResult {
  state: 'succeeded' | 'failed' | 'cancelled' | 'expired'
  error?: OperationErrorOptions
  response?: RecordedResponse
  /** Whether it came from `reconcile` or `settle`, so that no conversation turn reports it. The name is format 1. */
  late?: boolean
}

/** An operation, in either version and on any channel. Its field names are format 1. */
export interface OperationRecord {
  id: string
  name: string
  owner: StoredCaller
  /** The source hash: identifies the route, tool or conversation that issued the operation. */
  via: string
  /** The 1.0 conversation that issued it. */
  conversationId?: string
  policyRevision: number
  state: OperationState
  revision: Revision
  approval?: Approval
  /** Random, so that a process can recognize its own claim after a store timeout. */
  claimId?: string
  /** While in progress: the lease expiry, after which `reconcile` is called. The performing process renews it. */
  dueAt?: number
  reportedStuck?: boolean
  result?: Omit<FinalResult, 'state'>
  /** Set in a tombstone: the key of the account that was erased. */
  erasedAccountKey?: string
}

/** The summary of a tombstone's revision and result. */
export const ERASED_SUMMARY = "The details were erased with the account's data."

/** Whether the operation can still be approved, ignoring expiry. */
export function isPending({ state }: OperationRecord): boolean {
  return state === 'proposed' || state === 'approved'
}

export function hasExpired({ revision }: OperationRecord): boolean {
  return revision.expiresAt <= Date.now()
}

export function omitInput(record: OperationRecord): OperationRecord {
  return { ...record, revision: { ...record.revision, input: undefined, handlerRequest: undefined } }
}

export function toFinalRecord(record: OperationRecord, { state, ...result }: FinalResult): OperationRecord {
  return {
    ...omitInput(record),
    state,
    result: record.erasedAccountKey ? { summary: ERASED_SUMMARY } : result,
    dueAt: undefined,
  }
}

export function toFailureResult({ message, code, status }: OperationError): FinalResult {
  return { state: 'failed', summary: message, error: { code, status } }
}

export function toOperationResult({ id, result }: OperationRecord): OperationResult & { id: string } {
  return { id, summary: result?.summary ?? '', data: result?.data }
}

/** Returns `undefined` if `hook` throws: a completed action must never be reported as failed (Operations 3 §7). */
export async function callReplyHook<T>(
  { name, id }: OperationRecord,
  hook: () => Awaitable<T>,
): Promise<T | undefined> {
  try {
    return await hook()
  } catch (error) {
    reportHookError(`The reply to ${name} ${id}`, error)
    return undefined
  }
}

/** Recreates the error of a failed operation. */
export function toOperationError({ result }: OperationRecord): OperationError {
  return new OperationError(result?.summary ?? '', result?.error)
}

/** Copies the terms, so that a hook cannot change the record. */
export function toApprovedOperation(
  { id, revision }: OperationRecord,
  { approver }: ApprovalDetails,
): ApprovedOperation {
  return { id, summary: revision.summary, terms: structuredClone(revision.terms), approver }
}

export function toStoredCaller(caller: Caller): StoredCaller {
  return { ...caller, scopes: [...caller.scopes] }
}

export function restoreCaller(caller: StoredCaller): Caller {
  return { ...caller, scopes: new Set(caller.scopes) }
}

/** Returns the fields that all operation events share. */
export function toEventFields(
  { id, name, owner, approval }: OperationRecord,
  caller: Caller = restoreCaller(approval?.caller ?? owner),
): EventSubject & { operation: string; operationId: string } {
  return { ...toEventSubject(caller), operation: name, operationId: id }
}

/** Wraps `data` in an object if it is not one, for wire formats that require an object. */
export function toJsonObject(data: unknown): JsonObject | undefined {
  return data === undefined || isJsonObject(data) ? data : { value: data }
}

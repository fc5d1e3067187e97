import {
  type AuthContext,
  CONFLICT,
  type RequestContext,
  retryOnConflict,
  toConsumer,
  toEventSubject,
} from '@poppy-kit/core'
import {
  ConfigError,
  describeIssue,
  invalidRequest,
  isJsonObject,
  ProtocolError,
  parseStrictJson,
  rateLimited,
  toSortedJson,
  type Version,
} from '@poppy-kit/protocol'
import { randomId, sha256 } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import { isEligible, toHookCaller } from '../access.ts'
import type { Operation } from '../definition.ts'
import { OperationError } from '../errors.ts'
import { appendOmittedValues, type HandlerRequest } from '../handler/request.ts'
import type { OperationService } from '../service.ts'
import {
  type FinalResult,
  hasExpired,
  isPending,
  type OperationRecord,
  type Revision,
  toEventFields,
  toStoredCaller,
} from '../storage/record.ts'
import { type Attempt, MAX_ATTEMPTS } from '../storage/repository.ts'

/** An authenticated agent that has the scopes of `operation`. */
export interface OperationContext {
  service: OperationService
  operation: Operation
  auth: AuthContext
  /** Set if the route's own handler performs the operation. */
  handlerRequest?: HandlerRequest
  /** Replaces `perform`. It is set with `handlerRequest` for a request that can claim the operation. */
  handlerRun?: HandlerRun
}

/** How a claimed operation reaches the route's own handler. */
export interface HandlerRun {
  /** Whether a repeated approval receives the handler's response, and not the operation with its `result.data`. */
  repeatsResponse?: boolean
  /** Runs the handler. Rejects if the outcome is unknown. */
  start(context: OperationContext, record: OperationRecord): Promise<FinalResult>
}

/** A request for an action. */
export interface OperationRequest extends OperationContext {
  /** Undefined if a conversation proposes after its request has ended. */
  ctx: RequestContext | undefined
  /** Identifies the route, tool or conversation that the request came through. */
  sourceHash: string
  conversationId?: string
  /** From {@link normalizeInput}. */
  input: unknown
}

/** The terms that `propose` currently returns. */
export type ProposedTerms = Omit<Revision, 'number' | 'token'>

/** Whether an approval repeats the original request. A 0.1 confirmation names only the operation and revision. */
const APPROVAL_REPEATS_INPUT: Record<Version, boolean> = { '0.1': false, '1.0': true }

/** A record's storage cost beyond its JSON, so that the quota also limits small records. */
const OVERHEAD_BYTES = 512

const proposalSchema = z.strictObject({
  summary: z.string().trim().min(1),
  terms: z.custom(isJsonObject, 'expected an object'),
  userApprovalRequired: z.boolean().default(false),
  expiresInSeconds: z.number().positive().optional(),
  actionKey: z.string().min(1).optional(),
})

const handlerProposalSchema = proposalSchema.extend({
  terms: z
    .custom(isJsonObject, 'expected an object')
    .refine((terms) => !Object.hasOwn(Object(terms), 'request'), 'expected no property "request", which the kit adds')
    .default({}),
})

/**
 * Round-trips the agent's input through JSON, so that `propose` receives the same value before and after it is stored.
 */
export function normalizeInput({ site: { limits } }: OperationService, input: unknown): unknown {
  let text: string | undefined
  try {
    text = JSON.stringify(input)
  } catch (error) {
    // JSON.parse accepts nesting that overflows the stack in JSON.stringify.
    throw error instanceof RangeError
      ? invalidRequest(`The input nests too deeply; the maximum depth is ${limits.jsonDepth}.`)
      : error
  }
  if (text === undefined) return undefined
  const byteCount = Buffer.byteLength(text)
  if (byteCount > limits.bodyBytes) {
    throw new ProtocolError(
      413,
      'invalid_request',
      `The input is ${byteCount} bytes; the maximum is ${limits.bodyBytes}.`,
    )
  }
  return parseStrictJson(text, 'The input', limits.jsonDepth)
}

/** Hashes a JSON value, ignoring the order of its properties. */
function hashJson(value: unknown): string {
  return sha256(toSortedJson([value]))
}

/** Hashes what the request asks for. A handler's input is the request, without its ignored fields. */
export function hashInput({ handlerRequest }: OperationContext, input: unknown): string {
  return hashJson(handlerRequest?.terms ?? input)
}

/** Calls the definition's `propose` and validates its result. */
export async function computeTerms(context: OperationContext, input: unknown): Promise<ProposedTerms> {
  const { service, operation, auth, handlerRequest } = context
  const { caller } = auth
  const proposed = await operation.propose(await validateInput(operation, input), toHookCaller(operation, caller))
  const { data: proposal, error } = (handlerRequest ? handlerProposalSchema : proposalSchema).safeParse(proposed)
  if (!proposal) {
    throw new ConfigError(
      'invalid_proposal',
      `propose of "${operation.name}" must return { summary, terms }. ${describeIssue(error)}.`,
    )
  }
  const { actionKey, userApprovalRequired, expiresInSeconds = service.settings.offerSeconds } = proposal
  const ownTerms = JSON.parse(JSON.stringify(proposal.terms))
  const terms = handlerRequest ? { ...ownTerms, request: handlerRequest.terms } : ownTerms
  const summary = handlerRequest
    ? appendOmittedValues(proposal.summary, ownTerms, handlerRequest.terms)
    : proposal.summary
  // Otherwise the approval repeats the input, which is not stored because it may contain a form's secrets.
  const storesInput = !APPROVAL_REPEATS_INPUT[caller.version] || caller.channel === 'conversation'
  return {
    ...(storesInput && { input, handlerRequest }),
    inputHash: hashInput(context, input),
    actionHash: actionKey && hashJson(actionKey),
    summary,
    terms,
    userApprovalRequired,
    // The hash includes the summary: the user read it, and it may contain a price that the terms omit.
    termsHash: hashJson([summary, terms, userApprovalRequired]),
    expiresAt: Date.now() + Math.ceil(expiresInSeconds * 1000),
  }
}

/** Returns a copy of the input, parsed by the definition's schema if it has one. */
async function validateInput({ schema }: Operation, input: unknown): Promise<unknown> {
  const copy = structuredClone(input)
  if (!schema) return copy
  const result = await schema['~standard'].validate(copy)
  if (!result.issues) return result.value
  const { path = [], message = '' } = result.issues[0] ?? {}
  const fieldPath = path.map((segment) => String(typeof segment === 'object' ? segment.key : segment)).join('.')
  throw new OperationError([fieldPath, message].filter(Boolean).join(': '), { code: 'invalid_request', status: 400 })
}

/** Whether the operation's revision is unexpired and equal to the current terms. */
export function hasSameTerms(record: OperationRecord, { termsHash }: ProposedTerms): boolean {
  return record.revision.termsHash === termsHash && !hasExpired(record)
}

/** Stores a new operation, or the next revision of the user's pending operation that has the same `actionKey`. */
export async function createOperation(request: OperationRequest, terms: ProposedTerms): Promise<OperationRecord> {
  const { service, operation, auth, sourceHash, conversationId } = request
  const record: OperationRecord = {
    id: service.records.createId(auth.caller),
    name: operation.name,
    owner: { ...toStoredCaller(auth.caller), scopes: [...operation.scopes] },
    via: sourceHash,
    conversationId,
    policyRevision: auth.agentStatus.revision,
    state: 'proposed',
    revision: { ...terms, number: 1, token: randomId() },
  }
  return retryOnConflict(MAX_ATTEMPTS, async () => {
    const open = terms.actionHash ? await service.records.listOpen(auth.caller) : []
    const replaced = open.find(
      (other) =>
        other.name === record.name &&
        other.revision.actionHash === terms.actionHash &&
        isPending(other) &&
        isEligible(auth, other),
    )
    const next = replaced
      ? { ...record, id: replaced.id, revision: { ...record.revision, number: replaced.revision.number + 1 } }
      : record
    const isRepeat =
      replaced?.state === 'proposed' &&
      replaced.via === sourceHash &&
      replaced.revision.inputHash === terms.inputHash &&
      hasSameTerms(replaced, terms)
    if (isRepeat) return replaced
    return (await saveProposal(request, replaced, next)) ? next : CONFLICT
  })
}

/** Gives an operation new terms, under the same id. */
export async function reviseOperation(
  context: OperationContext,
  record: OperationRecord,
  terms: ProposedTerms,
): Attempt<OperationRecord> {
  const revised = { ...record, revision: { ...terms, number: record.revision.number + 1, token: randomId() } }
  return (await saveProposal(context, record, revised)) ? revised : CONFLICT
}

/** Returns the operation in `open` for the same action, revised if its terms changed, or else a new operation. */
export async function findOrCreateOperation(
  request: OperationRequest,
  open: OperationRecord[],
): Attempt<OperationRecord> {
  const candidates = open.filter((record) => record.name === request.operation.name)
  const inputHash = hashInput(request, request.input)
  const sameInput = candidates.find(({ revision }) => revision.inputHash === inputHash)
  // Skip `propose`, which the running action's side effects could make throw.
  if (sameInput?.state === 'in_progress') return sameInput
  const terms = await computeTerms(request, request.input)
  const sameTerms = candidates.find(({ revision }) => revision.termsHash === terms.termsHash)
  if (sameTerms) return sameTerms
  return sameInput ? reviseOperation(request, sameInput, terms) : createOperation(request, terms)
}

async function saveProposal(
  context: OperationContext,
  current: OperationRecord | undefined,
  next: OperationRecord,
): Promise<boolean> {
  const { site, records } = context.service
  const { caller, agentStatus } = context.auth
  if (!current || hasExpired(current)) await enforceOpenLimit(context)
  await consumeStorageQuota(context, Buffer.byteLength(JSON.stringify(next)) + OVERHEAD_BYTES)
  const stored = await records.compareAndSwap(current, next, agentStatus.priority)
  if (stored) site.events.emit('operation.proposed', { ...toEventFields(next, caller), revision: next.revision.number })
  return stored
}

/** Charges `amount` bytes to the caller's share of the store, or throws. */
export async function consumeStorageQuota({ service, auth }: OperationContext, amount: number): Promise<void> {
  const { caller, agentStatus } = auth
  const ttlMs = service.settings.keepSeconds * 1000
  service.site.storeUsage.reserveBytes(toConsumer(agentStatus, caller), amount, ttlMs, toEventSubject(caller))
}

async function enforceOpenLimit({
  service: { site, records, settings },
  auth: { caller },
}: OperationContext): Promise<void> {
  const limit = settings.openOperationsPerUser
  const ids = await records.listOpenIds(caller)
  if (ids.length < limit) return
  site.events.emit('limit.exceeded', { ...toEventSubject(caller), limit: 'openOperationsPerUser', reportOnly: false })
  const firstToExpire = await records.get(ids[0] ?? '')
  throw rateLimited(
    `The user has ${ids.length} open operations; the limit openOperationsPerUser is ${limit}.`,
    firstToExpire?.revision.expiresAt ?? 0,
  )
}

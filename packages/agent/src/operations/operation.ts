import type { Alternative, JsonObject } from '@poppy-kit/protocol'
import { PoppyError } from '../errors.ts'
import type { CallOptions, Clock } from '../time.ts'

/** One revision of an action that the company proposes. */
export interface OperationTerms {
  /** The operation ID. */
  readonly id: string
  /** Identifies this revision of the terms. */
  readonly revision: string
  /** Display it unaltered, as plain text, next to the company's name. If it is absent, display `terms`. */
  readonly summary: string | undefined
  /** The structured terms. */
  readonly terms: JsonObject | undefined
  /** When the proposal expires. */
  readonly expiresAt: Date | undefined
  /** Whether the user must approve explicitly; an earlier instruction is not sufficient. */
  readonly userApprovalRequired: boolean
  /** The operation's page on the company's website. Draft 0.1 only. */
  readonly url?: string
}

/** The argument of `operation.approve()`. */
export interface Approval extends CallOptions {
  /** `user`: the user saw these terms and agreed. `agent`: an instruction from the user covers every term. */
  by: 'user' | 'agent'
  /** The user's input method, such as `tap`, `typed` or `voice`. 1.0 only. */
  inputType?: string
  /** An opaque identifier of your own record of this approval. 1.0 only. */
  reference?: string
  /** How long to poll an action that is in progress. The default is 30. */
  waitSeconds?: number
}

/** The result of approving or cancelling an operation. */
export interface Outcome {
  /**
   * `in_progress`: the result is not known yet. Call `approve()` again to poll; the action is never performed twice.
   * `submitted`: the approval was sent in a 1.0 conversation, and a later message reports the result.
   */
  state: 'succeeded' | 'failed' | 'cancelled' | 'expired' | 'in_progress' | 'submitted'
  /** The company's description of the result: draft 0.1's `result.summary`, or a tool's text. */
  summary?: string
  /** The action's output: draft 0.1's `result.data`, a 1.0 API's JSON body, or a tool's structured content. */
  data?: unknown
  /** The HTTP response of the API or page. 1.0 only. */
  response?: Response
}

/** A proposed operation that can be approved or cancelled. */
export interface Operation extends OperationTerms {
  /**
   * Approves this revision. Throws {@link ApprovalRequiredError} if the terms have changed, and {@link DeclinedError}
   * if the company declines.
   */
  approve(approval: Approval): Promise<Outcome>
  /** Cancels the operation. In 1.0, no request is sent, because an unapproved operation expires. */
  cancel(options?: CallOptions): Promise<Outcome>
}

/** The action was not performed, because `operation` requires approval. */
export class ApprovalRequiredError extends PoppyError {
  override readonly name: string = 'ApprovalRequiredError'
  /** The operation to approve or cancel. */
  readonly operation: Operation

  constructor(operation: Operation, code: 'approval_required' | 'terms_changed' = 'approval_required') {
    const prefix = code === 'terms_changed' ? 'The terms have changed, and need' : 'This needs'
    super(code, `${prefix} approval. ${operation.summary ?? ''}`)
    this.operation = operation
  }
}

/** A company's rejection of an approval. 1.0 only. */
export interface Decline {
  /** The ID of the declined operation. */
  operationId: string
  /** The company's explanation. */
  reason?: string
  /** Another way to complete the task. */
  alternative?: Alternative
}

/** The company declined the approval. 1.0 only. */
export class DeclinedError extends PoppyError {
  override readonly name: string = 'DeclinedError'
  /** The company's explanation. */
  readonly reason: string | undefined
  /** Another way to complete the task. */
  readonly alternative: Alternative | undefined

  constructor({ reason, alternative }: Decline) {
    super('approval_declined', `The company declined. ${reason ?? ''}`)
    this.reason = reason
    this.alternative = alternative
  }
}

export function validateApprover(terms: OperationTerms, { by }: Approval): void {
  if (by !== 'user' && (by !== 'agent' || terms.userApprovalRequired)) {
    throw new PoppyError(
      'user_approval_required',
      `Only the user can approve this operation: by is "${by}"; expected "user".`,
    )
  }
}

/** An outcome, with the delay before the next poll if polling can change it. */
export interface Progress {
  outcome: Outcome
  pollAfterSeconds?: number
}

const DEFAULT_WAIT_SECONDS = 30

/** Polls at the company's interval until the outcome is final or `waitSeconds` has elapsed. */
export async function pollUntilFinal(
  clock: Clock,
  { signal, waitSeconds = DEFAULT_WAIT_SECONDS }: Approval,
  first: Progress,
  pollProgress: () => Promise<Progress>,
): Promise<Outcome> {
  const deadline = clock.now() + waitSeconds * 1000
  let progress = first
  while (progress.pollAfterSeconds !== undefined) {
    const delayMs = Math.max(1, progress.pollAfterSeconds) * 1000
    if (clock.now() + delayMs > deadline) break
    await clock.sleep(delayMs, signal)
    progress = await pollProgress()
  }
  return progress.outcome
}

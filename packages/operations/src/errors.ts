import { ConfigError, ProtocolError } from '@poppy-kit/protocol'

/** The options of `OperationError`. */
export interface OperationErrorOptions {
  /** The `error` that the agent sees. Defaults to `action_refused`. */
  code?: string
  /** From 400 to 499. Defaults to 422. */
  status?: number
}

/**
 * An error whose message the agent's user reads. Thrown from `propose`, it rejects the request. Thrown from `perform`
 * or `reconcile`, it states that the action is known not to have completed: mention any part of it that did.
 *
 * @example
 * throw new OperationError('The Loft is taken on that day.', { code: 'room_taken', status: 409 })
 */
export class OperationError extends ProtocolError {
  override readonly name: string = 'OperationError'

  constructor(summary: string, { code = 'action_refused', status = 422 }: OperationErrorOptions = {}) {
    // An agent interprets any other status as a success or an unknown outcome.
    if (!Number.isInteger(status) || status < 400 || status > 499) {
      throw new ConfigError(
        'invalid_option',
        `OperationError: status must be an integer from 400 to 499; received ${status}.`,
      )
    }
    // error_description is ASCII only, so localized text needs a separate property.
    super(status, code, summary, { members: { summary } })
  }
}

export function isOperationError(error: unknown): error is OperationError {
  // Compares the name, because a program may load both the CommonJS and the ES module copy of the class.
  return error instanceof Error && error.name === 'OperationError'
}

export function createExtensionRequiredError(instruction: string, headers?: Record<string, string>): ProtocolError {
  return new ProtocolError(403, 'extension_required', `This action needs the user's approval. ${instruction}`, {
    headers,
    members: { extension: 'operations' },
  })
}

export function createNotFoundError(): ProtocolError {
  return new ProtocolError(
    404,
    'operation_not_found',
    'The operation id does not identify an operation of this Session.',
  )
}

/** The response while an action is running or its outcome is unknown. An agent must not interpret it as a failure. */
export function createInProgressError(operationId: string): ProtocolError {
  const description = 'The action has started and its outcome is not known yet. Repeat this request to learn it.'
  return new ProtocolError(503, 'operation_in_progress', description, {
    headers: RETRY_AFTER_HEADER,
    members: { operation_id: operationId },
  })
}

/** Emits a process warning for an error of the site's code that no error handler receives. */
export function reportHookError(label: string, error: unknown): void {
  const detail = error instanceof Error ? error.stack : 'The thrown value is not an Error.'
  process.emitWarning(`${label} threw.`, { code: 'POPPY_OPERATION_HOOK', detail })
}

export const RETRY_AFTER_HEADER: Record<string, string> = { 'Retry-After': '2' }

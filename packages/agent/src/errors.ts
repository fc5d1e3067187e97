import { sanitizeLine } from '@poppy-kit/protocol'

/** The base class of the client's errors. `message` is one printable line, even if it quotes the company. */
export class PoppyError extends Error {
  override readonly name: string = 'PoppyError'
  /** The machine-readable error code. */
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(sanitizeLine(message, 600), options)
    this.code = sanitizeLine(code, 100)
  }
}

/** The properties of a {@link RefusalError}. */
export interface RefusalDetails {
  /** The HTTP status. */
  status: number
  /** The `Retry-After` header, in seconds. */
  retryAfterSeconds?: number
  /** With `extension_required`: the required extension. */
  extension?: string
  /** With `direct_conversation_open`: the ID of the open Direct Conversation. */
  conversationId?: string
}

/** The company rejected the request. `code` is the response's `error`, or `http_error` if it has none. */
export class RefusalError extends PoppyError {
  override readonly name: string = 'RefusalError'
  /** The HTTP status. */
  readonly status: number
  /** The `Retry-After` header, in seconds. */
  readonly retryAfterSeconds: number | undefined
  /** With `extension_required`: the required extension. */
  readonly extension: string | undefined
  /** With `direct_conversation_open`: the ID of the open Direct Conversation. */
  readonly conversationId: string | undefined

  constructor(code: string, message: string, details: RefusalDetails) {
    super(code, message)
    this.status = details.status
    this.retryAfterSeconds = details.retryAfterSeconds
    this.extension = details.extension
    this.conversationId = details.conversationId
  }
}

/** The request requires a sign-in or additional scopes. */
export class ScopeError extends RefusalError {
  override readonly name: string = 'ScopeError'
  /** The required scopes. May be empty in draft 0.1. */
  readonly scopes: readonly string[]

  constructor(code: 'sign_in_required' | 'insufficient_scope', scopes: readonly string[], status: number) {
    const suffix = scopes.length > 0 ? ` with ${scopes.join(', ')}` : ''
    super(code, `This needs a ${code === 'sign_in_required' ? '' : 'wider '}sign-in${suffix}.`, { status })
    this.scopes = scopes
  }
}

/** A 429. The request was not processed, and the client does not send it again within `retryAfterSeconds`. */
export class RateLimitError extends RefusalError {
  override readonly name: string = 'RateLimitError'
  /** The remaining delay, in seconds. */
  declare readonly retryAfterSeconds: number

  constructor(retryAfterSeconds: number) {
    super('rate_limited', `Too many requests. Try again in ${retryAfterSeconds} s.`, { status: 429, retryAfterSeconds })
  }
}

export function hasCode(error: unknown, ...codes: string[]): error is PoppyError {
  return error instanceof PoppyError && codes.includes(error.code)
}

export function createInvalidResponseError(message: string): PoppyError {
  return new PoppyError('invalid_response', message)
}

export function createNotOfferedError(company: { name: string }, label: string): PoppyError {
  return new PoppyError('not_offered', `${company.name} does not offer ${label}.`)
}

/** Whether a retry may succeed. The failed request may or may not have been processed. */
export function isTransientError(error: unknown): boolean {
  if (error instanceof RefusalError) return [502, 503, 504].includes(error.status)
  return hasCode(error, 'unreachable', 'timeout')
}

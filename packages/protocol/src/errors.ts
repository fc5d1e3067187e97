/** The optional parts of a {@link ProtocolError} response. */
export interface ProtocolErrorDetails {
  /** Response headers, such as `WWW-Authenticate` or `Retry-After`. */
  headers?: Record<string, string>
  /** Additional properties of the JSON body, besides `error` and `error_description`. */
  members?: Record<string, unknown>
}

/** An error response that the protocol defines. Its message is sent to the agent, so it must not contain a secret. */
export class ProtocolError extends Error {
  override readonly name: string = 'ProtocolError'
  /** The HTTP status. */
  readonly status: number
  /** The `error` property of the JSON body. */
  readonly code: string
  /** The response headers. */
  readonly headers: Record<string, string>
  /** Additional properties of the JSON body. */
  readonly members: Record<string, unknown>

  constructor(status: number, code: string, description: string, details: ProtocolErrorDetails = {}) {
    super(description)
    this.status = status
    this.code = code
    this.headers = details.headers ?? {}
    this.members = details.members ?? {}
  }

  /** Returns the JSON body of the response. */
  toJSON(): Record<string, unknown> {
    return { error: this.code, error_description: toErrorDescription(this.message), ...this.members }
  }
}

/** Invalid input. The error code depends on the endpoint, so the endpoint converts this to a {@link ProtocolError}. */
export class ValidationError extends Error {
  override readonly name: string = 'ValidationError'
}

/** Rethrows a {@link ValidationError} as `createError(message)`, and any other error unchanged. */
export function rethrowAs(createError: (description: string) => Error, error: unknown): never {
  throw error instanceof ValidationError ? createError(error.message) : error
}

/** A configuration error. The message includes the fix, and the manual has an entry for each code. */
export class ConfigError extends Error {
  override readonly name: string = 'ConfigError'
  /** A stable identifier of the mistake, which also ends the message. */
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(`${message} (${code})`, options)
    this.code = code
  }
}

export function invalidRequest(description: string): ProtocolError {
  return new ProtocolError(400, 'invalid_request', description)
}

export function invalidGrant(description: string): ProtocolError {
  return new ProtocolError(400, 'invalid_grant', description)
}

/** Carries no `WWW-Authenticate`, which would hide the body from OAuth client libraries. */
export function invalidClient(description: string): ProtocolError {
  return new ProtocolError(401, 'invalid_client', description)
}

export function invalidScope(description: string): ProtocolError {
  return new ProtocolError(400, 'invalid_scope', description)
}

export function invalidTarget(description: string): ProtocolError {
  return new ProtocolError(400, 'invalid_target', description)
}

export function invalidSession(description: string): ProtocolError {
  return new ProtocolError(400, 'invalid_session', description)
}

/** `resetAt` is in milliseconds since the epoch. */
export function rateLimited(description: string, resetAt: number): ProtocolError {
  const seconds = Math.max(1, Math.ceil((resetAt - Date.now()) / 1000))
  return new ProtocolError(429, 'rate_limited', description, { headers: { 'Retry-After': String(seconds) } })
}

export function unavailable(description: string): ProtocolError {
  return new ProtocolError(503, 'temporarily_unavailable', description, { headers: { 'Retry-After': '2' } })
}

/** Restricts `text` to 500 of the characters of RFC 6749 §5.2, which are also safe in a quoted header value. */
export function toErrorDescription(text: string): string {
  return text
    .slice(0, 500)
    .replaceAll('"', "'")
    .replace(/[^\x20-\x5b\x5d-\x7e]/g, '?')
}

export const STALE_FORM_MESSAGE = 'That page was out of date, so nothing was changed. Please try again.'

/** A request that the site rejects. The user reads `message`. */
export class RequestError extends Error {
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export function createNotFoundError(): RequestError {
  return new RequestError(404, 'There is nothing at this address. The link may be mistyped or out of date.')
}

/** Hides the details of any other error, and logs it unless it is a 4xx error, as from a body parser. */
export function toRequestError(error: unknown): RequestError {
  if (error instanceof RequestError) return error
  const { status } = Object(error)
  if (status >= 400 && status < 500) return new RequestError(status, 'We could not read that request.')
  console.error(error)
  return new RequestError(500, 'Something went wrong on our side. Please try again.')
}

export function isApiPath(path: string): boolean {
  return /^\/api\//i.test(path)
}

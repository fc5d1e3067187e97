import { RateLimitError, type RefusalError } from '../errors.ts'
import type { Clock } from '../time.ts'

/** Records each 429 and blocks requests to that endpoint until its `Retry-After` has elapsed (1.0 §5.6). */
export class RetryAfterTracker {
  readonly #deadlines: Map<string, number>
  readonly #clock: Clock
  readonly #userId: string

  /** All Sessions of an agent share `deadlines`, so a user's new Session does not bypass the delay. */
  constructor(clock: Clock, deadlines: Map<string, number>, userId: string) {
    this.#clock = clock
    this.#deadlines = deadlines
    this.#userId = userId
  }

  throwIfBlocked(method: string, url: URL): void {
    const remainingMs = (this.#deadlines.get(this.#getKey(method, url)) ?? 0) - this.#clock.now()
    if (remainingMs > 0) throw new RateLimitError(Math.ceil(remainingMs / 1000))
  }

  recordError(method: string, url: URL, responseError: RefusalError): void {
    if (!(responseError instanceof RateLimitError)) return
    const now = this.#clock.now()
    for (const [key, deadline] of this.#deadlines) if (deadline <= now) this.#deadlines.delete(key)
    this.#deadlines.set(this.#getKey(method, url), now + responseError.retryAfterSeconds * 1000)
  }

  #getKey(method: string, url: URL): string {
    return `${this.#userId} ${method} ${url.origin}${url.pathname}`
  }
}

import { unavailable } from '@poppy-kit/protocol'
import { withTimeout } from '../util/async.ts'

/** Shorter than the usual interval between SIGTERM and SIGKILL. */
const DRAIN_TIMEOUT_MS = 5000

/**
 * Tracks the in-flight POST requests to the kit's endpoints. Closing the store between consuming a code and issuing its
 * tokens would lose that sign-in.
 */
export class InFlightRequests {
  readonly #pendingResponses = new Set<Promise<unknown>>()
  #isDraining = false

  async run<T>(handleRequest: () => T | Promise<T>): Promise<T> {
    if (this.#isDraining)
      throw unavailable('The service is restarting. Retry after the delay in the Retry-After header.')
    const response = Promise.resolve(handleRequest())
    this.#pendingResponses.add(response)
    return response.finally(() => this.#pendingResponses.delete(response))
  }

  /** Rejects new requests, and resolves when the in-flight ones have completed, or after `DRAIN_TIMEOUT_MS`. */
  async drain(): Promise<void> {
    this.#isDraining = true
    await withTimeout(Promise.allSettled(this.#pendingResponses), DRAIN_TIMEOUT_MS, () => {})
  }
}

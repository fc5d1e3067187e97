import { unavailable } from '@poppy-kit/protocol'

/**
 * Settles as `work` does, or as `onTimeout` does after `timeoutMs`. The timer does not keep the process alive.
 * `mapError` converts a rejection of `work` without the extra promise of a `catch`. It must not throw.
 */
export function withTimeout<T, Fallback>(
  work: Promise<T>,
  timeoutMs: number,
  onTimeout: () => Fallback,
  mapError?: (error: unknown) => unknown,
): Promise<T | Fallback> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => Promise.try(onTimeout).then(resolve, reject), timeoutMs).unref()
    work.then(
      (value) => {
        clearTimeout(timer)
        resolve(value)
      },
      (error) => {
        clearTimeout(timer)
        reject(mapError ? mapError(error) : error)
      },
    )
  })
}

/** Returned by an attempt whose compare-and-swap failed because another writer changed the record. */
export const CONFLICT: unique symbol = Symbol('conflict')

/** Repeats `attempt` until it returns anything but {@link CONFLICT}. Throws a 503 after `maxAttempts`. */
export async function retryOnConflict<T>(
  maxAttempts: number,
  attempt: (attemptIndex: number) => Promise<T | typeof CONFLICT>,
): Promise<T> {
  for (let attemptIndex = 0; attemptIndex < maxAttempts; attemptIndex++) {
    const result = await attempt(attemptIndex)
    if (result !== CONFLICT) return result
  }
  throw unavailable(
    `Concurrent requests changed the same record during ${maxAttempts} attempts. Retry after the delay in the Retry-After header.`,
  )
}

/** For work that must not delay or fail a request. A store failure has already emitted `store.failed`. */
export function runInBackground(work: Promise<unknown>): void {
  work.catch(() => {})
}

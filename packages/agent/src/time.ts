/** Options of every asynchronous call. */
export interface CallOptions {
  /** Aborts the call, which then rejects with the signal's reason. */
  signal?: AbortSignal
}

/** The client's time source. */
export interface Clock {
  /** Returns the time in milliseconds since the epoch. */
  now(): number
  /** Resolves after `ms` milliseconds, or rejects when `signal` aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>
}

/** A longer delay overflows `setTimeout`, which then fires immediately. */
const MAX_TIMER_MS = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Date.now(),
  async sleep(ms, signal) {
    const { promise: elapsed, resolve } = Promise.withResolvers<void>()
    const timer = setTimeout(resolve, Math.min(ms, MAX_TIMER_MS))
    await withAbortSignal(elapsed, signal).finally(() => clearTimeout(timer))
  },
}

/** Rejects when `signal` aborts, without cancelling `work`. */
export function withAbortSignal<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason)
    if (signal.aborted) onAbort()
    signal.addEventListener('abort', onAbort)
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort))
  })
}

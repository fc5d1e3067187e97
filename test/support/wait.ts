import { setImmediate, setTimeout as sleep } from 'node:timers/promises'

const DEFAULT_TIMEOUT_MS = 30_000

/** Retries `assertion` until it passes, and returns its result. Unlike `vi.waitFor`, it does not advance a fake clock. */
export async function waitUntil(assertion) {
  // The mutation run sets a short timeout, because it expects assertions to fail.
  const deadline = performance.now() + Number(process.env.WAIT_UNTIL_TIMEOUT_MS ?? DEFAULT_TIMEOUT_MS)
  for (let attemptCount = 0; ; attemptCount++) {
    try {
      return await assertion()
    } catch (error) {
      if (performance.now() > deadline) throw error
    }
    await (attemptCount < 3 ? setImmediate() : sleep(5))
  }
}

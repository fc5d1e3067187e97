/**
 * Serializes calls of `work`. Each caller awaits a run that starts after its call, and therefore observes all earlier
 * writes. Callers that arrive during a run share the next run.
 */
export function coalesceCalls(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<void> = Promise.resolve()
  let next: Promise<void> | undefined
  return () => {
    if (!next) {
      next = last.then(() => {
        next = undefined
        return work()
      })
      last = next.catch(() => {})
    }
    return next
  }
}

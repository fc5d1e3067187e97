let pendingTick: Promise<void> | undefined

/**
 * Resolves after the event loop has read all ready requests. The waiting requests then run each stage as a batch, so
 * consecutive signature checks reuse the CPU cache.
 */
export function nextEventLoopTick(): Promise<void> {
  pendingTick ??= new Promise((resolve) =>
    setImmediate(() => {
      pendingTick = undefined
      resolve()
    }),
  )
  return pendingTick
}

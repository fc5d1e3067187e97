interface PendingCall<Call, Result> {
  call: Call
  resolve(result: Result): void
  reject(error: unknown): void
}

/** Returns one result per call, in order. An `Error` in the list rejects only its own call. */
type RunBatch<Call, Result> = (calls: Call[]) => (Result | Error)[] | Promise<(Result | Error)[]>

// Limits how long one batch holds a lock or blocks Redis.
const MAX_BATCH_SIZE = 256

/** Collects the calls of one event loop iteration, so that they share a transaction or a round trip. */
export class Batcher<Call, Result> {
  readonly #run: RunBatch<Call, Result>
  #pendingCalls: PendingCall<Call, Result>[] = []

  constructor(run: RunBatch<Call, Result>) {
    this.#run = run
  }

  add(call: Call): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#pendingCalls.push({ call, resolve, reject }) === 1) setImmediate(() => this.flush())
    })
  }

  /** Runs the pending calls immediately. */
  flush(): void {
    const pendingCalls = this.#pendingCalls
    this.#pendingCalls = []
    for (let start = 0; start < pendingCalls.length; start += MAX_BATCH_SIZE)
      this.#settleBatch(pendingCalls.slice(start, start + MAX_BATCH_SIZE))
  }

  async #settleBatch(batch: PendingCall<Call, Result>[]): Promise<void> {
    try {
      const results = await this.#run(batch.map(({ call }) => call))
      batch.forEach(({ resolve, reject }, index) => {
        const result = results[index] as Result | Error
        if (result instanceof Error) reject(result)
        else resolve(result)
      })
    } catch (error) {
      for (const { reject } of batch) reject(error)
    }
  }
}

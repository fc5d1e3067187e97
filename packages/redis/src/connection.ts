import { createHash } from 'node:crypto'
import { StoreFullError, withTimeout } from '@poppy-kit/core'
import { randomId } from '@poppy-kit/protocol/node'
import type { Driver } from './drivers/driver.ts'
import type { Operation } from './operations.ts'
import { SCRIPT } from './script.ts'

type Reply = [serverTime: number, results?: (unknown[] | object | string)[]]

const SCRIPT_SHA = createHash('sha1').update(SCRIPT).digest('hex')
const MAX_CONSECUTIVE_TIMEOUTS = 100
const PROBE_MS = 250

/** Runs batches on the application's client: each at most once, and not after its deadline. */
export class Connection {
  readonly #driver: Driver
  readonly #deadlineMs: number
  /** The server's clock minus `performance.now()`, as of its last reply. */
  #clockOffset = performance.timeOrigin
  #timeoutCount = 0
  #sentAt = 0

  constructor(driver: Driver, deadlineMs: number) {
    this.#driver = driver
    this.#deadlineMs = deadlineMs
  }

  async run(operations: Operation[]): Promise<(unknown[] | Error)[]> {
    const started = performance.now()
    // The client would queue commands without limit for a server that is unresponsive.
    const isUnresponsive = this.#timeoutCount >= (this.#driver.getStatus() === 'ready' ? MAX_CONSECUTIVE_TIMEOUTS : 1)
    if (isUnresponsive && started - this.#sentAt < PROBE_MS)
      throw new Error(`Redis is not responding: ${this.#timeoutCount} consecutive commands timed out.`)
    this.#sentAt = started
    const results = await this.withDeadline(
      this.#send(operations, started + this.#deadlineMs),
      () => this.#timeoutCount++,
    )
    return results.map((result) => {
      if (typeof result === 'string') return result === 'full' ? new StoreFullError() : new Error(result)
      // cjson encodes an empty list as {}.
      return Array.isArray(result) ? result : []
    })
  }

  /** Rejects if `response` does not settle within `deadlineMs`. */
  withDeadline<T>(response: Promise<T>, onTimeout?: () => void): Promise<T> {
    return withTimeout(response, this.#deadlineMs, () => {
      onTimeout?.()
      throw this.#createTimeoutError()
    })
  }

  async #send(operations: Operation[], deadline: number): Promise<NonNullable<Reply[1]>> {
    const keys: string[] = []
    const texts: string[] = []
    const plan = operations.map((operation) => {
      for (const key of operation.keys) keys.push(key)
      for (const text of operation.texts) texts.push(text)
      const { name, needsCapacity, parameters } = operation
      return [name, operation.keys.length, operation.texts.length, needsCapacity, ...parameters]
    })
    // The idempotency record's key extends a key of the batch, so it has the same slot and any prefix that an ACL requires.
    if (operations.some(({ name }) => name !== 'get' && name !== 'list')) keys.push(`${keys[0]}:sent:${randomId(12)}`)
    // A deadline rejection before the local deadline indicates clock skew. The reply corrects the offset, so retry.
    do {
      const serverDeadline = Math.round(deadline + this.#clockOffset)
      const args = [`${serverDeadline}`, `${2 * this.#deadlineMs}`, JSON.stringify(plan)].concat(texts)
      const [serverTime, results]: Reply = JSON.parse(await this.#evaluate(keys, args))
      this.#clockOffset = serverTime - performance.now()
      this.#timeoutCount = 0
      if (results) return results
    } while (performance.now() < deadline)
    throw this.#createTimeoutError()
  }

  async #evaluate(keys: string[], args: string[]): Promise<string> {
    try {
      const reply = this.#driver.evaluate('evalsha', SCRIPT_SHA, keys, args).catch((error: Error) => {
        if (!error.message.startsWith('NOSCRIPT')) throw error
        return this.#driver.evaluate('eval', SCRIPT, keys, args)
      })
      return (await reply) as string
    } catch (error) {
      // ioredis attaches the command's arguments to its errors, which would put stored records into logs.
      throw new Error(`Redis failed: ${(error as Error).message}`)
    }
  }

  #createTimeoutError(): Error {
    return new Error(`Redis did not respond within deadlineMs (${this.#deadlineMs} ms).`)
  }
}

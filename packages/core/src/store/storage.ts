import { ConfigError, type ProtocolError, unavailable } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import type { SiteContext } from '../site/site-context.ts'
import { runInBackground, withTimeout } from '../util/async.ts'
import type { Admission, AdmitRequest, Change, Count, Priority, Store, Tally } from './store.ts'
import { PRIORITY_CRITICAL } from './store.ts'
import { Table } from './table.ts'

const SAFE_ID_PATTERN = /^[\w-]{1,128}(\.[\w.-]{1,128})?$/
/** Added to the timeout of a revocation or an operation's claim, which may wait for a periodic flush to disk. */
const FLUSH_MS = 2000

/** Wraps the site's store: prefixes keys by issuer, applies a timeout to each call, and converts failures to 503. */
export class Storage {
  readonly store: Store
  readonly #site: SiteContext
  readonly #prefix: string

  constructor(store: Store, site: SiteContext) {
    this.store = store
    this.#site = site
    store.attach?.({ isDevelopment: site.isDevelopment })
    this.#prefix = `poppy:${deriveId(site.urls.issuer).slice(0, 8)}:`
  }

  table<T>(name: string): Table<T> {
    return new Table(this, name)
  }

  /**
   * Ids with the same prefix before the first dot share a group, and can be written atomically.
   * An id that does not match `SAFE_ID_PATTERN` is hashed, so that untrusted text never appears in a key.
   */
  key(name: string, id: string): string {
    if (!SAFE_ID_PATTERN.test(id)) return `${this.#prefix}${name}{~${deriveId(id)}}`
    const dot = id.indexOf('.')
    return dot < 0 ? `${this.#prefix}${name}{${id}}` : `${this.#prefix}${name}{${id.slice(0, dot)}}${id.slice(dot)}`
  }

  get(keys: readonly string[]): Promise<(string | undefined)[]> {
    return this.#call(() => this.store.get(keys))
  }

  write(changes: readonly Change[], priority?: Priority): Promise<boolean> {
    return this.#site.accountIndex.trackWrite(changes, priority, () =>
      this.#call(() => this.store.write(changes, priority), this.#getExtraWriteMs(changes, priority)),
    )
  }

  /**
   * Resolves when the earlier writes to the group of `key` are durable. A retried revocation that finds nothing to
   * change must call it, because the first attempt may have been applied and not confirmed.
   */
  async confirmWrites(key: string): Promise<void> {
    await this.write([{ key: `${key}:absent`, value: undefined }], PRIORITY_CRITICAL)
  }

  list(index: string, limit: number): Promise<string[]> {
    return this.#call(() => this.store.list(index, limit))
  }

  admit(request: AdmitRequest, priority?: Priority): Promise<Admission> {
    return this.#call(() => this.store.admit(request, priority))
  }

  async count(counts: readonly Count[], priority?: Priority): Promise<Tally[]> {
    return (await this.admit({ read: [], claims: [], counts }, priority)).tallies
  }

  watch(channel: string, listener: (message: string) => void): Promise<() => void> {
    const subscription = Promise.try(() => this.store.watch(channel, listener))
    return this.#call(() => subscription).catch((error) => {
      // The caller cannot stop a subscription that completes after the timeout.
      runInBackground(subscription.then((stop) => stop()))
      throw error
    })
  }

  notify(channel: string, message: string): Promise<void> {
    return this.#call(() => this.store.notify(channel, message))
  }

  /** A conditional write may consume a single-use value. A retry would then fail, so a late reply is worth waiting for. */
  #getExtraWriteMs(changes: readonly Change[], priority: Priority | undefined): number {
    if (priority === PRIORITY_CRITICAL) return FLUSH_MS
    const isConditional = changes.some((change) => 'key' in change && change.expect !== undefined)
    return isConditional ? Math.min(2 * this.#site.limits.storeTimeoutMs, FLUSH_MS) : 0
  }

  // Runs for every store call, so the callbacks are fields and not per-call closures.
  #call<T>(call: () => Promise<T>, extraMs = 0): Promise<T> {
    try {
      return withTimeout(call(), this.#site.limits.storeTimeoutMs + extraMs, this.#throwTimeout, this.#mapError)
    } catch (error) {
      return Promise.reject(this.#mapError(error))
    }
  }

  readonly #throwTimeout = (): never => {
    const { storeTimeoutMs } = this.#site.limits
    throw this.#reportFailure(
      'timeout',
      `The store did not respond within limits.storeTimeoutMs (${storeTimeoutMs} ms).`,
    )
  }

  readonly #mapError = (error: unknown): Error => {
    if (error instanceof ConfigError) return error
    const { name, message = String(error) } = (error ?? {}) as Partial<Error>
    return this.#reportFailure(name === 'StoreFullError' ? 'full' : 'error', message)
  }

  #reportFailure(reason: 'full' | 'timeout' | 'error', detail: string): ProtocolError {
    this.#site.events.emit('store.failed', { reason, detail })
    return unavailable('The state store is unavailable. Retry after the delay in the Retry-After header.')
  }
}

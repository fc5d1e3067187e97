import type { JsonObject } from '@poppy-kit/protocol'
import { SessionStub, SessionStubWithId, SessionStubWithMaxAge } from './session-stub.ts'

/** The session of an agent's request, which is independent of the site's session store. */
export class DetachedSession {
  readonly #id: string | undefined
  readonly #cookie: unknown
  readonly #koaOptions: { maxAge?: unknown } | undefined
  #contents: JsonObject | undefined
  /** The keys that `actAs` wrote. They are never persisted. */
  readonly #loginKeys: Set<string> = new Set()

  /** `id` and `cookie` are for express-session, and `cookie` is the real session's. `koaOptions` is for koa-session. */
  constructor(id: string | undefined, cookie?: unknown, koaOptions?: { maxAge?: unknown }) {
    this.#id = id
    this.#cookie = cookie
    this.#koaOptions = koaOptions && { maxAge: koaOptions.maxAge }
  }

  /** The object that handlers see. It is created lazily, because most handlers do not read it. */
  get contents(): JsonObject {
    this.#contents ??= this.#createStub(undefined)
    return this.#contents
  }

  replace(contents: object | null | undefined): void {
    if (contents !== this.#contents) this.#contents = this.#createStub(contents)
  }

  /**
   * Returns a function to call after `actAs`, which records the keys that the hook wrote. A hook that reuses the site's
   * login or logout regenerates the session on every request, so with `carryOver` all other keys are restored.
   */
  watchLogin(carryOver: { except: readonly string[] } | undefined): () => void {
    const previousContents = this.contents
    const before = new Map(Object.entries(previousContents).map(([key, value]) => [key, JSON.stringify(value)]))
    return () => {
      for (const [key, value] of [...Object.entries(previousContents), ...Object.entries(this.contents)]) {
        if (!before.has(key) || before.get(key) !== JSON.stringify(value)) this.#loginKeys.add(key)
      }
      if (carryOver && this.contents !== previousContents)
        this.replace({ ...this.omitLoginKeys(carryOver.except, previousContents), ...this.contents })
    }
  }

  /** Returns the properties that may be persisted for the next request. */
  omitLoginKeys(loginKeys: readonly string[] = [], contents: JsonObject = this.contents): JsonObject {
    const kept = Object.entries(contents).filter(([key]) => !this.#loginKeys.has(key) && !loginKeys.includes(key))
    return Object.fromEntries(kept)
  }

  #createStub(contents: object | null | undefined): JsonObject {
    const reset = (): void => this.replace(undefined)
    let stub: SessionStub
    if (this.#id !== undefined) stub = new SessionStubWithId(reset, this.#id, this.#cookie)
    else stub = this.#koaOptions ? new SessionStubWithMaxAge(reset, this.#koaOptions) : new SessionStub(reset)
    // Object.assign would throw: a copy of a real session has properties that are read-only on the stub.
    for (const [key, value] of Object.entries(contents ?? {})) Reflect.set(stub, key, value)
    return stub as unknown as JsonObject
  }
}

import { hasCode, ScopeError } from './errors.ts'
import type { SessionContext } from './session-context.ts'
import { type CallOptions, withAbortSignal } from './time.ts'

/** Repeats discovery. Returns a new context if that selects a different version. */
export type ReopenSession = (rejectedContext: SessionContext) => Promise<SessionContext | undefined>

/** Holds a Session's context, and replaces it when the company stops serving its version (1.0 §7). */
export class SessionContextRef {
  current: SessionContext
  readonly #reopenSession: ReopenSession
  #pendingReplacement: Promise<void> | undefined

  constructor(context: SessionContext, reopenSession: ReopenSession) {
    this.current = context
    this.#reopenSession = reopenSession
  }

  /** Runs `call`, and retries it once after `version_unsupported` if the company now serves another version. */
  async run<T>(
    call: (context: SessionContext) => Promise<T>,
    { signal, writes }: CallOptions & { writes?: boolean },
  ): Promise<T> {
    const context = this.current
    const { signedIn } = context.tokens
    try {
      return await call(context)
    } catch (error) {
      if (!hasCode(error, 'version_unsupported')) throw error
      if (this.current === context) await withAbortSignal(this.#replaceContext(), signal)
      if (this.current === context) throw error
      // A sign-in is valid for one version, and a write intended for the account must not be sent signed out.
      if (writes && signedIn && !this.current.tokens.signedIn) throw new ScopeError('sign_in_required', [], 401)
      return call(this.current)
    }
  }

  #replaceContext(): Promise<void> {
    this.#pendingReplacement ??= this.#reopenSession(this.current)
      .then((next) => {
        this.current = next ?? this.current
      })
      .finally(() => {
        this.#pendingReplacement = undefined
      })
    return this.#pendingReplacement
  }
}

import { PRIORITY_HIGH } from '@poppy-kit/core'
import type { Conversation } from '../storage/conversation.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { Transaction } from '../storage/transaction.ts'

/** Why a turn was stopped. `lost` means that the conversation closed or another process acquired the lease. */
export type StopReason = 'timeout' | 'lost' | 'access_ended' | 'shutdown' | 'finished'

export type Change = (conversation: Conversation, transaction: Transaction) => unknown

/** One process's exclusive right to run one turn. Every write checks it, so an abandoned turn changes nothing. */
export class Lease {
  readonly signal: AbortSignal
  /** Resolves when `signal` aborts. */
  readonly stopped: Promise<StopReason>
  readonly #repository: ConversationRepository
  readonly #conversationId: string
  readonly #id: string
  readonly #controller = new AbortController()
  readonly #stopResolvers = Promise.withResolvers<StopReason>()

  constructor(repository: ConversationRepository, conversationId: string, id: string) {
    this.#repository = repository
    this.#conversationId = conversationId
    this.#id = id
    this.signal = this.#controller.signal
    this.stopped = this.#stopResolvers.promise
  }

  stop(reason: StopReason): void {
    this.#stopResolvers.resolve(reason)
    this.#controller.abort(new DOMException(`The turn has ended (${reason}).`, 'AbortError'))
  }

  /** Applies `change` under the lease. Throws if the turn has ended. */
  async write(change: Change): Promise<void> {
    this.signal.throwIfAborted()
    if (await this.applyIfOwned(change)) return
    this.stop('lost')
    this.signal.throwIfAborted()
  }

  /** Applies `change` if this lease is still current, and returns whether it was. */
  applyIfOwned(change: Change): Promise<boolean> {
    // High priority, so that an accepted request completes even when the store is near capacity.
    return this.#repository.transact(async (transaction) => {
      const conversation = await transaction.find(this.#conversationId)
      if (conversation?.record.lease?.id !== this.#id) return false
      await change(conversation, transaction)
      return true
    }, PRIORITY_HIGH)
  }

  async extend(): Promise<void> {
    const lease = { id: this.#id, until: Date.now() + this.#repository.settings.limits.leaseMs }
    if (!(await this.applyIfOwned(({ record }) => Object.assign(record, { lease })))) this.stop('lost')
  }

  async confirm(): Promise<void> {
    if (!(await this.applyIfOwned(() => {}))) this.stop('lost')
  }
}

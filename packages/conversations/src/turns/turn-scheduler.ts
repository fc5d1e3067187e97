import { setTimeout as sleep } from 'node:timers/promises'
import type { AuthSnapshot, EventDetails } from '@poppy-kit/core'
import { type Consumer, PRIORITY_HIGH, runInBackground, SlotPool } from '@poppy-kit/core'
import { randomId } from '@poppy-kit/protocol/node'
import { dropStaleAccount } from '../account.ts'
import { revalidateSnapshot, toSnapshotConsumer } from '../auth-snapshot.ts'
import { ScopeNeededError } from '../errors.ts'
import type { Conversation } from '../storage/conversation.ts'
import type { ConversationRecord, Prompt } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import { Lease, type StopReason } from './lease.ts'
import { TurnRunner } from './turn-runner.ts'

/** A message that was being processed during two process crashes may be their cause, so it is not retried. */
const MAX_ATTEMPTS = 2

type FailureReason = EventDetails['conversation.failed']['reason']

/** Runs turns one at a time per conversation, in the first process that acquires the lease. */
export class TurnScheduler {
  readonly #repository: ConversationRepository
  /** The ids of due conversations, in one queue per anonymous domain or other user. Queues are served round-robin. */
  readonly #due = new Map<string, { consumer: Consumer; ids: Set<string> }>()
  readonly #slots: SlotPool
  readonly #running = new Map<string, Promise<void>>()
  readonly #leases = new Set<Lease>()
  readonly #sweeper: NodeJS.Timeout
  readonly #renewalIntervalMs: number
  #closed = false

  constructor(repository: ConversationRepository) {
    this.#repository = repository
    const { concurrentTurns, openPerUser } = repository.settings.limits
    this.#slots = new SlotPool(concurrentTurns, openPerUser)
    this.#renewalIntervalMs = repository.settings.limits.leaseMs / 3
    this.#sweeper = setInterval(() => runInBackground(this.#sweep()), this.#renewalIntervalMs).unref()
  }

  /** Schedules a conversation that has a turn without a valid lease, or a handoff that has timed out. */
  scheduleTurn(record: ConversationRecord): void {
    if (!needsRunner(record) && !this.#isHandoffExpired(record)) return
    this.#enqueue(record)
    this.#startDueTurns()
  }

  /** Gives running turns a grace period to finish, and releases the others to the next process. */
  async close(): Promise<void> {
    this.#closed = true
    clearInterval(this.#sweeper)
    const finished = Promise.all(this.#running.values())
    const grace = new AbortController()
    await Promise.race([finished, sleep(this.#renewalIntervalMs, undefined, grace).catch(() => {})])
    grace.abort()
    for (const lease of this.#leases) lease.stop('shutdown')
    await finished
  }

  async #sweep(): Promise<void> {
    const recordLists = await Promise.all([
      this.#repository.listByStatus('busy'),
      this.#repository.listByStatus('waiting'),
    ])
    for (const record of recordLists.flat()) this.scheduleTurn(record)
  }

  #enqueue({ id, pass: snapshot }: ConversationRecord): void {
    const { capacityClass, userKey, domainKey } = toSnapshotConsumer(this.#repository.site, snapshot)
    // The users of an anonymous domain share a queue, and `openPerUser` already limits each of them.
    const consumer = domainKey ? { capacityClass, domainKey } : { capacityClass, userKey }
    this.#due
      .getOrInsertComputed(`${capacityClass} ${domainKey ?? userKey}`, () => ({ consumer, ids: new Set() }))
      .ids.add(id)
  }

  #findNotRunning(queue: Set<string>): string | undefined {
    for (const id of queue) if (!this.#running.has(id)) return id
    return undefined
  }

  #startDueTurns(): void {
    for (const [key, queue] of this.#due) {
      if (this.#closed || this.#running.size >= this.#repository.settings.limits.concurrentTurns) return
      if (this.#slots.findExceededScope(queue.consumer)) continue
      const id = this.#findNotRunning(queue.ids)
      if (!id) continue
      const releaseSlot = this.#slots.acquire(queue.consumer)
      queue.ids.delete(id)
      this.#due.delete(key)
      // Reinserted at the end of the map, where this loop visits it again.
      if (queue.ids.size > 0) this.#due.set(key, queue)
      const run = this.#runTurn(id).finally(() => {
        releaseSlot()
        this.#running.delete(id)
        this.#startDueTurns()
      })
      runInBackground(run)
      this.#running.set(
        id,
        run.catch(() => {}),
      )
    }
  }

  #isHandoffExpired({ waitingSince }: ConversationRecord): boolean {
    return (
      waitingSince !== undefined && Date.now() >= waitingSince + this.#repository.settings.limits.handoffSeconds * 1000
    )
  }

  async #runTurn(id: string): Promise<void> {
    const leaseId = randomId()
    const record = await this.#repository.transact(async (transaction) => {
      const conversation = await transaction.find(id)
      if (conversation && this.#isHandoffExpired(conversation.record)) conversation.expireHandoff()
      if (conversation && needsRunner(conversation.record)) {
        conversation.record.lease = { id: leaseId, until: Date.now() + this.#repository.settings.limits.leaseMs }
        getCurrentPrompt(conversation.record).attempts++
      }
      return conversation?.record
    }, PRIORITY_HIGH)
    if (record?.lease?.id !== leaseId) return

    const lease = new Lease(this.#repository, id, leaseId)
    this.#leases.add(lease)
    try {
      const applyResult = await this.#run(lease, record)
      await lease.applyIfOwned((conversation) => {
        applyResult(conversation)
        // Enqueued at the end, so that a busy conversation does not starve others.
        if (conversation.record.queue.length > 0) this.#enqueue(record)
      })
    } finally {
      this.#leases.delete(lease)
    }
  }

  /** Returns the change that ends the turn. */
  async #run(lease: Lease, record: ConversationRecord): Promise<(conversation: Conversation) => void> {
    const prompt = getCurrentPrompt(record)
    if (prompt.attempts > MAX_ATTEMPTS)
      return (conversation) => this.#failTurn(conversation, 'crashed', Boolean(prompt.approves))
    const renewed = await revalidateSnapshot(this.#repository.site, prompt.pass)
    if (!renewed) return (conversation) => conversation.finishTurn()
    const snapshot = await dropStaleAccount(this.#repository, prompt.pass, renewed)

    const turn = new TurnRunner(this.#repository, lease, record, prompt, snapshot)
    const outcome = await this.#superviseTurn(lease, record.id, snapshot, turn)
    if (outcome === 'shutdown') return ({ record }) => Object.assign(record, { lease: undefined })
    if (outcome === 'finished' || outcome === 'lost') return (conversation) => conversation.finishTurn()
    return (conversation) => this.#failTurn(conversation, outcome, turn.isApproving, turn.unfinishedId)
  }

  async #superviseTurn(
    lease: Lease,
    id: string,
    snapshot: AuthSnapshot,
    turn: TurnRunner,
  ): Promise<StopReason | 'error'> {
    const { site, settings } = this.#repository
    const unwatch = await this.#repository.watch(id, (delta) => delta || runInBackground(lease.confirm()))
    const timeout = setTimeout(() => lease.stop('timeout'), settings.limits.turnTimeoutMs).unref()
    const renewLease = async (): Promise<void> => {
      await lease.extend()
      const current = await revalidateSnapshot(site, snapshot)
      if (!current || current.account !== snapshot.account) lease.stop('access_ended')
    }
    const renewalTimer = setInterval(() => runInBackground(renewLease()), this.#renewalIntervalMs).unref()
    const completion = turn.run().then(
      () => 'finished' as const,
      (error) => {
        if (lease.signal.aborted || error instanceof ScopeNeededError) return 'finished' as const
        runInBackground(Promise.try(() => settings.onError(error, id)))
        return 'error' as const
      },
    )
    try {
      return await Promise.race([lease.stopped, completion])
    } finally {
      clearTimeout(timeout)
      clearInterval(renewalTimer)
      unwatch()
      lease.stop('finished')
    }
  }

  #failTurn(conversation: Conversation, reason: FailureReason, isApproving: boolean, messageId?: string): void {
    conversation.pendingEvents.push({ type: 'conversation.failed', reason })
    // An operation that may still be running must not be reported as failed (Operations 3 §7).
    conversation.addNotice(this.#repository.settings.texts[isApproving ? 'outcomeUnknown' : 'failed'], messageId)
    conversation.finishTurn()
  }
}

function needsRunner({ queue, lease }: ConversationRecord): boolean {
  return queue.length > 0 && (lease?.until ?? 0) <= Date.now()
}

/** Items that need no turn are processed on reaching the front of the queue, so the first item is always a prompt. */
function getCurrentPrompt({ queue }: ConversationRecord): Prompt {
  return queue[0] as Prompt
}

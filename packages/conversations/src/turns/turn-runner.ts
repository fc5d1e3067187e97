import type { AuthSnapshot, DefinedOperation } from '@poppy-kit/core'
import { PRIORITY_HIGH } from '@poppy-kit/core'
import { getUsableSnapshot } from '../account.ts'
import { toCaller } from '../auth-snapshot.ts'
import { createNotFoundError, ScopeNeededError } from '../errors.ts'
import type { Conversation } from '../storage/conversation.ts'
import { getHistory, toMessage } from '../storage/history.ts'
import { createMessageId } from '../storage/ids.ts'
import { type ConversationRecord, hasContent, type Prompt } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { Attachments, Context, Message, MessageText, Turn } from '../types.ts'
import type { Change, Lease } from './lease.ts'
import {
  buildContent,
  type Content,
  collectStream,
  getAuthorizedAccount,
  inviteUser,
  requestScopes,
} from './message-content.ts'
import { approveOperation, proposeOperation } from './operations.ts'
import { type ScheduleWrite, WriteQueue } from './write-queue.ts'

const writeImmediately: ScheduleWrite = (write) => write()

/** Runs `respond` once and applies its effects to the conversation. */
export class TurnRunner {
  /** The id of a message that was previewed but not written. The message that replaces it reuses the id. */
  unfinishedId: string | undefined
  /** Whether an approval has been submitted and its result is not yet appended. */
  isApproving = false
  readonly #repository: ConversationRepository
  readonly #lease: Lease
  readonly #record: ConversationRecord
  readonly #prompt: Prompt
  readonly #snapshot: AuthSnapshot
  readonly #writeQueue = new WriteQueue()
  #hasSentMessage = false
  /** Whether the stream of `unfinishedId` has failed, as opposed to still running. */
  #hasStreamFailed = false

  constructor(
    repository: ConversationRepository,
    lease: Lease,
    record: ConversationRecord,
    prompt: Prompt,
    snapshot: AuthSnapshot,
  ) {
    this.#repository = repository
    this.#lease = lease
    this.#record = record
    this.#prompt = prompt
    this.#snapshot = snapshot
  }

  async run(): Promise<void> {
    const { id, person } = this.#record
    const { event: eventNumber, invitation, requestId } = this.#prompt
    const [[event], context] = await Promise.all([
      this.#repository.getEvents(id, eventNumber, eventNumber),
      this.#repository.getContext(id),
    ])
    if (invitation) {
      await this.#respond({ id: requestId, role: 'user', author: 'human', text: '', at: new Date() }, context)
      // The company sends the first message to an invited user (1.0 §8.10).
      if (!this.#hasSentMessage) await this.#say(writeImmediately, invitation)
    } else if (event?.type === 'message') {
      const { operations } = event.message
      // The text of an approval only restates it, so the outcome is the whole response.
      if (operations && (await this.#approve(operations.approval))) return
      if (!hasContent(event.message)) await this.#say(writeImmediately, this.#repository.settings.texts.unknownApproval)
      else if (!person) await this.#respond(toMessage(event), context)
    }
  }

  async #respond(message: Message, context: Context): Promise<void> {
    this.#lease.signal.throwIfAborted()
    try {
      await this.#repository.settings.respond(this.#createTurn(message, context))
    } finally {
      await this.#writeQueue.finish()
    }
  }

  #createTurn(message: Message, context: Context): Turn {
    const repository = this.#repository
    const { id, parentId } = this.#record
    const writeQueue = this.#writeQueue
    const change = (apply: Change) =>
      writeQueue.add(async (scheduleWrite) => void (await scheduleWrite(() => this.#lease.write(apply))))
    return {
      conversation: { id, parentId },
      message,
      context,
      // As on a route, the account is available only after a scope check.
      caller: { ...toCaller(this.#snapshot), account: undefined },
      invitation: this.#prompt.invitation,
      attempt: this.#prompt.attempts,
      signal: this.#lease.signal,
      history: async (limit) => {
        const record = await repository.getRecord(id)
        if (!record) throw createNotFoundError()
        return getHistory(repository, record, limit, this.#prompt.event)
      },
      say: (messageText, attachments) =>
        writeQueue[typeof messageText === 'string' ? 'add' : 'addStream']((scheduleWrite) =>
          this.#say(scheduleWrite, messageText, attachments),
        ),
      requireScope: (scopes, text) => this.#requireScope(repository.site.scopes.require(scopes), text),
      propose: (operation, input) => writeQueue.add((scheduleWrite) => this.#propose(scheduleWrite, operation, input)),
      handoff: () => change((conversation) => conversation.requestHandoff()),
      askForUser: (reason) => change((conversation) => inviteUser(repository, conversation, reason)),
      close: () => change((conversation, transaction) => transaction.close(conversation)),
    }
  }

  async #say(scheduleWrite: ScheduleWrite, messageText: MessageText, attachments?: Attachments): Promise<void> {
    const { signal } = this.#lease
    signal.throwIfAborted()
    if (typeof messageText === 'string')
      return this.#sendContent(scheduleWrite, buildContent(this.#repository, messageText, attachments, this.#snapshot))
    const messageId = createMessageId()
    this.unfinishedId = messageId
    this.#hasStreamFailed = false
    const content = await collectStream(
      this.#repository,
      { conversationId: this.#record.id, messageId, signal },
      messageText,
    )
      .then((text) => buildContent(this.#repository, text, attachments, this.#snapshot))
      .catch((error) => {
        this.#hasStreamFailed = this.unfinishedId === messageId
        throw error
      })
    await scheduleWrite(async () => {
      // Cleared before the write, which may succeed in the store and still be reported as failed.
      if (this.unfinishedId === messageId) this.unfinishedId = undefined
      if (content) await this.#lease.write((conversation) => this.#addResponse(conversation, content, messageId))
    })
  }

  /** Writes a message that has no preview. It reuses the id of a failed preview, if there is one. */
  async #writeMessage(
    scheduleWrite: ScheduleWrite,
    add: (conversation: Conversation, id: string) => void,
  ): Promise<void> {
    await scheduleWrite(() => {
      const id = (this.#hasStreamFailed && this.unfinishedId) || createMessageId()
      if (id === this.unfinishedId) this.unfinishedId = undefined
      return this.#lease.write((conversation) => add(conversation, id))
    })
  }

  async #sendContent(scheduleWrite: ScheduleWrite, content: Content | undefined): Promise<void> {
    if (content)
      await this.#writeMessage(scheduleWrite, (conversation, id) => this.#addResponse(conversation, content, id))
  }

  #addResponse(conversation: Conversation, content: Content, id: string = createMessageId()): void {
    conversation.addMessage({ ...content, id, role: 'company', author: 'agent', answers: this.#prompt.requestId })
    this.#hasSentMessage = true
  }

  #requireScope(scopes: string[], text: string | undefined): Promise<string> {
    const { site } = this.#repository
    const checked = this.#writeQueue.add(async (scheduleWrite) => {
      const snapshot = await this.#getUsableSnapshot()
      return getAuthorizedAccount(site, snapshot, scopes) ?? this.#requestScopes(scheduleWrite, snapshot, scopes, text)
    })
    // Throw synchronously if possible, so that a missing `await` does not let the caller's next statement run.
    if (getAuthorizedAccount(site, this.#snapshot, scopes) !== undefined) return checked
    checked.catch(() => {})
    throw new ScopeNeededError(scopes)
  }

  async #requestScopes(
    scheduleWrite: ScheduleWrite,
    snapshot: AuthSnapshot,
    scopes: string[],
    text?: string,
  ): Promise<never> {
    await this.#writeMessage(scheduleWrite, (conversation, id) =>
      requestScopes(this.#repository, conversation, snapshot, scopes, text, id),
    )
    throw new ScopeNeededError(scopes)
  }

  async #propose<Input>(
    scheduleWrite: ScheduleWrite,
    operation: DefinedOperation<Input>,
    input: Input,
  ): Promise<string | undefined> {
    const snapshot = await this.#getUsableSnapshot()
    const outcome = await proposeOperation(this.#repository, this.#record.id, snapshot, operation, input)
    if ('scopes' in outcome) return this.#requestScopes(scheduleWrite, snapshot, outcome.scopes)
    await this.#sendContent(scheduleWrite, outcome.content)
    return outcome.operationId
  }

  /** Returns whether `approval` matched an operation that the caller may approve. */
  async #approve(approval: unknown): Promise<boolean> {
    const { id } = this.#record
    this.isApproving = true
    const outcome = await approveOperation(this.#repository, id, this.#snapshot, approval)
    if (outcome && 'content' in outcome) {
      // Written without the lease: the result must be reported even if the operation outlasted the turn.
      await this.#repository.transact(async (transaction) => {
        const conversation = await transaction.require(id)
        if (!conversation.record.closed) this.#addResponse(conversation, outcome.content)
      }, PRIORITY_HIGH)
    }
    this.isApproving = false
    if (outcome && 'scopes' in outcome) await this.#requestScopes(writeImmediately, this.#snapshot, outcome.scopes)
    return outcome !== undefined
  }

  async #getUsableSnapshot(): Promise<AuthSnapshot> {
    const snapshot = await getUsableSnapshot(this.#repository, this.#snapshot)
    // An abandoned turn must not use the account.
    this.#lease.signal.throwIfAborted()
    return snapshot
  }
}

import { type AuthContext, PRIORITY_CRITICAL, toAuthSnapshot, toConsumer, toEventSubject } from '@poppy-kit/core'
import { invalidRequest, type JsonObject, ProtocolError, toSortedJson } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import { toCaller } from '../auth-snapshot.ts'
import { createClosedError, createDirectOpenError, createLimitError, createNotFoundError } from '../errors.ts'
import type { Conversation } from '../storage/conversation.ts'
import { getGroup, getUserGroup, isConversationId, toRecordId } from '../storage/ids.ts'
import {
  type CachedResponse,
  type ConversationRecord,
  getState,
  hasContent,
  type StoredMessage,
} from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { Transaction } from '../storage/transaction.ts'
import type { Action, Command } from '../versions/adapter.ts'
import { VERSION_ADAPTERS } from '../versions/index.ts'
import { createConversation, findInvitedConversation } from './create-conversation.ts'
import { parseCursor } from './event-reader.ts'
import { requireOwner } from './ownership.ts'

/** A parsed and authenticated POST request. */
export interface ConversationRequest extends Command {
  auth: AuthContext
  action: Action
  /** Undefined for `start`. */
  conversationId: string | undefined
  body: JsonObject
  cursor: string | undefined
}

/** Applies a POST idempotently. When this resolves, the request is durable. */
export async function acceptRequest(
  repository: ConversationRepository,
  request: ConversationRequest,
): Promise<{ record: ConversationRecord; cachedResponse: CachedResponse }> {
  const { auth, action, conversationId, parentId, requestId, cursor } = request
  const userId = auth.caller.userId as string
  const targetId = conversationId ?? parentId
  const digest = deriveId(action, conversationId ?? '', toSortedJson(request.body))
  if (targetId !== undefined && !isConversationId(targetId)) throw createNotFoundError()
  const group = targetId ? getGroup(targetId) : getUserGroup(userId)
  const requestKey = requestId && `${group}.${deriveId(userId, requestId)}`
  const keys = [targetId ? repository.records.key(toRecordId(targetId)) : repository.openIds.key(group)]
  if (requestKey) keys.push(repository.requests.key(requestKey))
  const consumer = toConsumer(auth.agentStatus, auth.caller)

  return repository.transact(async (transaction) => {
    await transaction.load(keys)
    const target = targetId === undefined ? undefined : await transaction.find(targetId)
    if (targetId !== undefined) requireOwner(target?.record, auth)
    if (target && conversationId) parseCursor(target.record, cursor)

    const previous = requestKey ? await transaction.get(repository.requests, requestKey) : undefined
    if (previous && previous.digest !== digest) {
      const { idConflictCode } = VERSION_ADAPTERS[auth.caller.version]
      throw new ProtocolError(
        409,
        idConflictCode,
        `The id "${requestId}" was used for a different request. Use a new id for each request.`,
      )
    }
    const knownId =
      previous?.receipt.conversationId ?? (await findInvitedConversation(repository, transaction, request))
    let conversation = knownId ? await transaction.require(knownId) : undefined
    if (conversation) {
      requireOwner(conversation.record, auth)
      parseCursor(conversation.record, cursor)
      if (VERSION_ADAPTERS[auth.caller.version].bindsAccountOnEveryRequest)
        conversation.recordAuth(toAuthSnapshot(auth))
      if (previous) return { record: conversation.record, cachedResponse: previous.receipt }
    }
    // Closing an open conversation is never limited.
    if (action === 'close' && !target?.record.closed) transaction.priority = PRIORITY_CRITICAL
    else repository.site.storeUsage.requireCapacity(consumer, toEventSubject(auth.caller))
    transaction.consumer = consumer
    conversation ??= await applyRequest(repository, transaction, request, target, group)

    const { record } = conversation
    const cachedResponse = { conversationId: record.id, state: getState(record), last: record.last }
    if (requestKey)
      transaction.put(repository.requests, requestKey, { digest, receipt: cachedResponse }, record.expiresAt)
    return { record, cachedResponse }
  }, auth.agentStatus.priority)
}

/** `target` is the conversation in the URL path, or the parent of the conversation to create. */
async function applyRequest(
  repository: ConversationRepository,
  transaction: Transaction,
  request: ConversationRequest,
  target: Conversation | undefined,
  group: string,
): Promise<Conversation> {
  const { auth, action, message } = request
  const snapshot = toAuthSnapshot(auth)
  if (target && target.record.version !== snapshot.version) {
    const members = { protocol_version: target.record.version }
    const description = `The conversation uses protocol version ${target.record.version}, but the request uses ${snapshot.version}.`
    throw new ProtocolError(409, 'version_mismatch', description, { members })
  }
  if (target && action === 'close') {
    if (VERSION_ADAPTERS[snapshot.version].bindsAccountOnEveryRequest) target.recordAuth(snapshot)
    await transaction.close(target)
    return target
  }
  if (target?.record.closed) throw createClosedError()
  if (target?.record.child?.open) throw createDirectOpenError(target.record.child.id)

  const conversation =
    target && action !== 'start' ? target : await createConversation(repository, transaction, request, target, group)
  if (conversation.record.queue.length >= repository.settings.limits.queuedRequests) {
    throw createLimitError(
      repository.site,
      toCaller(snapshot),
      'queuedRequests',
      'Wait for the responses to the earlier requests.',
    )
  }
  conversation.recordAuth(snapshot)
  if (message) await addMessage(repository, transaction, conversation, message)
  else if (action !== 'start') conversation.enqueue({ kind: action === 'handoff' ? 'handoff' : 'cancel' })
  return conversation
}

async function addMessage(
  repository: ConversationRepository,
  transaction: Transaction,
  conversation: Conversation,
  message: StoredMessage,
): Promise<void> {
  const { id, pass: snapshot, expiresAt } = conversation.record
  if (message.context) {
    const merged = { ...(await transaction.get(repository.contexts, toRecordId(id))), ...message.context }
    const context = Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null))
    const { messageBytes } = repository.settings.limits
    const contextBytes = Buffer.byteLength(JSON.stringify(context))
    if (contextBytes > messageBytes) {
      throw invalidRequest(
        `The merged context would be ${contextBytes} bytes; expected at most ${messageBytes} bytes. Set properties to null to delete them.`,
      )
    }
    transaction.put(repository.contexts, toRecordId(id), context, expiresAt)
  }
  const event = conversation.addMessage(message)
  const approves = message.operations && true
  if (hasContent(message) || approves) {
    conversation.enqueue({ kind: 'prompt', requestId: message.id, pass: snapshot, event, approves, attempts: 0 })
  }
}

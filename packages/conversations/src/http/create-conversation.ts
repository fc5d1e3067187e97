import { toAuthSnapshot } from '@poppy-kit/core'
import { invalidRequest, type ProtocolError } from '@poppy-kit/protocol'
import { toCaller } from '../auth-snapshot.ts'
import { createLimitError } from '../errors.ts'
import type { Conversation } from '../storage/conversation.ts'
import { createConversationId, parseEventNumber, toRecordId } from '../storage/ids.ts'
import type { ConversationRecord } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { Transaction } from '../storage/transaction.ts'
import { VERSION_ADAPTERS } from '../versions/index.ts'
import type { ConversationRequest } from './accept-request.ts'
import { parseCursor } from './event-reader.ts'

const DAY_MS = 86_400_000

/** Returns the id of the Direct Conversation that already accepted this request's invitation, if any (1.0 §8.10). */
export async function findInvitedConversation(
  repository: ConversationRepository,
  transaction: Transaction,
  { parentId, invitationId }: ConversationRequest,
): Promise<string | undefined> {
  if (!parentId || !invitationId) return undefined
  return transaction.get(repository.invitations, toRecordId(parentId, parseInvitationNumber(parentId, invitationId)))
}

/** Creates a conversation or, with `parent`, a Direct Conversation. */
export async function createConversation(
  repository: ConversationRepository,
  transaction: Transaction,
  request: ConversationRequest,
  parent: Conversation | undefined,
  group: string,
): Promise<Conversation> {
  const snapshot = toAuthSnapshot(request.auth)
  if (parent?.record.parentId) throw VERSION_ADAPTERS[snapshot.version].createNestedParentError()
  const now = Date.now()
  const record: ConversationRecord = {
    id: createConversationId(group),
    version: snapshot.version,
    userId: snapshot.userId as string,
    pass: snapshot,
    revision: 0,
    createdAt: now,
    activeAt: now,
    // A Direct Conversation expires with its parent, which would otherwise stay suspended.
    expiresAt: parent?.record.expiresAt ?? now + repository.settings.limits.retentionDays * DAY_MS,
    first: 1,
    last: 0,
    queue: [],
    queuedSoFar: 0,
    parentId: parent?.record.id,
    tickets: {},
  }
  parseCursor(record, request.cursor)
  const conversation = transaction.create(record)
  conversation.pendingEvents.push({ type: 'conversation.started', parentId: record.parentId })
  if (parent) await attachToParent(repository, transaction, request, parent, conversation)
  else await reserveOpenSlot(repository, transaction, record, group)
  return conversation
}

async function reserveOpenSlot(
  repository: ConversationRepository,
  transaction: Transaction,
  record: ConversationRecord,
  group: string,
): Promise<void> {
  const { openPerUser, idleSeconds } = repository.settings.limits
  let ids = (await transaction.get(repository.openIds, group)) ?? []
  if (ids.length >= openPerUser) {
    const records = await repository.getRecords(ids)
    const idleBefore = Date.now() - idleSeconds * 1000
    ids = records.flatMap((other) => (other && !other.closed && other.activeAt > idleBefore ? [other.id] : []))
  }
  if (ids.length >= openPerUser) {
    throw createLimitError(
      repository.site,
      toCaller(record.pass),
      'openPerUser',
      "Close one of the user's conversations.",
    )
  }
  transaction.put(repository.openIds, group, [...ids, record.id], record.expiresAt)
}

async function attachToParent(
  repository: ConversationRepository,
  transaction: Transaction,
  { invitationId, message, requestId }: ConversationRequest,
  parent: Conversation,
  child: Conversation,
): Promise<void> {
  const { id, pass: snapshot, expiresAt } = child.record
  parent.recordAuth(snapshot)
  parent.record.child = { id, open: true }
  parent.appendEvent({ type: 'direct_opened', conversationId: id })
  // A message's own context is merged over this copy.
  const context = await repository.getContext(parent.record.id)
  transaction.put(repository.contexts, toRecordId(id), context, expiresAt)
  // The user expects the same kind of responder as the parent has.
  if (parent.record.person) child.requestHandoff()
  if (!invitationId) return

  const eventNumber = parseInvitationNumber(parent.record.id, invitationId)
  const [event] = await repository.getEvents(parent.record.id, eventNumber, eventNumber)
  if (event?.type !== 'user_requested') throw createUnknownInvitationError()
  transaction.put(repository.invitations, toRecordId(parent.record.id, eventNumber), id, expiresAt)
  if (message) return
  // Guarantees that a read has a cursor to return.
  if (child.record.last === 0) child.appendStateEvent()
  const prompt = { requestId: requestId as string, pass: snapshot, event: child.record.last, invitation: event.reason }
  child.enqueue({ kind: 'prompt', ...prompt, attempts: 0 })
}

function parseInvitationNumber(parentId: string, invitationId: string): number {
  const eventNumber = parseEventNumber(parentId, invitationId)
  if (!eventNumber) throw createUnknownInvitationError()
  return eventNumber
}

function createUnknownInvitationError(): ProtocolError {
  return invalidRequest('user_requested_event_id is not a user_requested event of the parent.')
}

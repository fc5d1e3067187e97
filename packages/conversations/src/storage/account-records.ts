import { type AccountRecordKind, PRIORITY_CRITICAL, runInBackground } from '@poppy-kit/core'
import { toRecordId } from './ids.ts'
import type { ConversationRecord, LoggedEvent } from './records.ts'
import type { ConversationRepository } from './repository.ts'
import { INDEXED_STATUSES } from './status-index.ts'

/** Exports and erases the conversations that have used an account. */
export function createAccountRecordKind(repository: ConversationRepository): AccountRecordKind<ConversationRecord> {
  return {
    getOwner: ({ account, pass: snapshot }) => ({ account: account ?? snapshot.account }),
    async exportRecord({ id, parentId, pass: snapshot, createdAt, closed = false, first, last }, result) {
      const [context, events] = await Promise.all([repository.getContext(id), repository.getEvents(id, first, last)])
      result.conversations.push({
        id,
        parentId,
        agent: snapshot.agent,
        startedAt: new Date(createdAt),
        closed,
        context,
        events: events.filter((event) => event !== undefined).map(toExportedEvent),
      })
    },
    eraseRecord: (record) => eraseConversation(repository, record),
  }
}

/** Omits proposals and approvals in their wire formats. The export lists each operation separately. */
function toExportedEvent(event: LoggedEvent): object {
  const message =
    event.type === 'message' ? { ...event.message, operation: undefined, operations: undefined } : undefined
  return { ...event, at: new Date(event.at), message }
}

/** Every later write of a turn or a staff member is conditional on the deleted record, and therefore fails. */
async function eraseConversation(repository: ConversationRepository, record: ConversationRecord): Promise<boolean> {
  const { site, records, contexts, events, statusIndex } = repository
  const { id, parentId, first, last, tickets } = record
  const recordId = toRecordId(id)
  if (parentId && !record.closed) await resumeParent(repository, parentId, id)
  const isErased = await site.storage.write([
    { ...records.change(recordId, undefined), expect: records.change(recordId, record).value },
    contexts.change(recordId, undefined),
    ...Array.from({ length: last - first + 1 }, (_, index) => events.change(toRecordId(id, first + index), undefined)),
  ])
  if (!isErased) return false
  repository.publishChange(id)
  for (const status of INDEXED_STATUSES)
    if (tickets[status]) runInBackground(statusIndex.remove(status, id, tickets[status]))
  return true
}

/** A signed-out parent is not erased, and would stay suspended by its deleted Direct Conversation. */
function resumeParent(repository: ConversationRepository, parentId: string, childId: string): Promise<void> {
  return repository.transact(async (transaction) => {
    const parent = await transaction.find(parentId)
    if (parent?.record.account !== undefined || parent?.record.child?.id !== childId || !parent.record.child.open)
      return
    parent.record.child = { id: childId, open: false }
    parent.appendEvent({ type: 'direct_closed', conversationId: childId })
  }, PRIORITY_CRITICAL)
}

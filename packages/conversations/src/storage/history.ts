import type { Message } from '../types.ts'
import { type ConversationRecord, hasContent, type LoggedEvent } from './records.ts'
import type { ConversationRepository } from './repository.ts'

const BATCH_SIZE = 100

export function toMessage({ message, at }: Extract<LoggedEvent, { type: 'message' }>): Message {
  const { id, role, author, person, text = '', data, links, disclosures, extensions, asOfCursor } = message
  return { id, role, author, person, text, data, links, disclosures, extensions, asOfCursor, at: new Date(at) }
}

/**
 * Returns the last `limit` messages, oldest first, including those of the parent or the latest Direct Conversation.
 * User messages from event number `from` onwards are omitted, because their turns have not run yet.
 */
export async function getHistory(
  repository: ConversationRepository,
  record: ConversationRecord,
  limit = 50,
  from: number = record.last + 1,
): Promise<Message[]> {
  const relativeId = record.parentId ?? record.child?.id
  const relative = relativeId ? await repository.getRecord(relativeId) : undefined
  // Messages bound to an account must not reach a conversation that is readable without that account.
  const isShared = relative && (relative.account === undefined || relative.account === record.account)
  const own = await getLastMessages(repository, record, limit, from)
  const shared = isShared ? await getLastMessages(repository, relative, limit, relative.last + 1) : []
  const all = (record.parentId ? [...shared, ...own] : [...own, ...shared]).sort((a, b) => Number(a.at) - Number(b.at))
  return all.slice(Math.max(0, all.length - limit))
}

async function getLastMessages(
  repository: ConversationRepository,
  { id, first, last }: ConversationRecord,
  limit: number,
  from: number,
): Promise<Message[]> {
  const messages: Message[] = []
  for (let to = last; to >= first && messages.length < limit; to -= BATCH_SIZE) {
    const events = await repository.getEvents(id, Math.max(first, to - BATCH_SIZE + 1), to)
    const messageEvents = events
      .filter((event) => event?.type === 'message')
      .filter(
        ({ message, number: eventNumber }) => hasContent(message) && (message.role === 'company' || eventNumber < from),
      )
    messages.unshift(...messageEvents.map(toMessage))
  }
  return messages
}

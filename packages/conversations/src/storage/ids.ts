import { deriveId, randomId } from '@poppy-kit/protocol/node'

const CONVERSATION_ID = /^cnv_([\w-]{22})([\w-]{16})$/

/** All records of one user share a store group, so that one atomic write can change any of them. */
export function getUserGroup(userId: string): string {
  return deriveId('conversations', userId)
}

export function createConversationId(group: string): string {
  return `cnv_${group}${randomId(12)}`
}

export function createMessageId(): string {
  return `msg_${randomId()}`
}

export function isConversationId(text: string): boolean {
  return CONVERSATION_ID.test(text)
}

export function getGroup(conversationId: string): string {
  return conversationId.replace(CONVERSATION_ID, '$1')
}

/** Returns the store id of a conversation's record or, with `part`, of one of its child records. */
export function toRecordId(conversationId: string, part?: string | number): string {
  const id = conversationId.replace(CONVERSATION_ID, '$1.$2')
  return part === undefined ? id : `${id}.${part}`
}

export function toEventId(conversationId: string, eventNumber: number): string {
  return `evt_${conversationId.slice(-16)}_${eventNumber}`
}

/** Returns the event number in `id`, if `id` is a well-formed event id of this conversation. */
export function parseEventNumber(conversationId: string, id: string): number | undefined {
  const eventNumber = Number(id.slice(id.lastIndexOf('_') + 1))
  return Number.isSafeInteger(eventNumber) && eventNumber > 0 && id === toEventId(conversationId, eventNumber)
    ? eventNumber
    : undefined
}

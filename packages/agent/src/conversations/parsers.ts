import type { Version } from '@poppy-kit/protocol'
import type { OperationTerms } from '../operations/operation.ts'
import { parseOperationV1 } from '../operations/operation-v1.ts'
import { parseOperationV01 } from '../operations/operation-v01.ts'
import { createCodecV1 } from './codec-v1.ts'
import { createCodecV01 } from './codec-v01.ts'
import { type ConversationCodec, type ConversationEvent, type ConversationState, parseEvent } from './events.ts'

const CODECS: Record<Version, ConversationCodec<OperationTerms>> = {
  '0.1': createCodecV01((value) => parseOperationV01(value).terms),
  '1.0': createCodecV1(parseOperationV1),
}

/** Parses one event of a conversation's log. Returns `undefined` for an unknown event type. */
export function parseConversationEvent(
  value: unknown,
  version: Version,
): ConversationEvent<OperationTerms> | undefined {
  return parseEvent(CODECS[version], value).event
}

/** Parses the conversation state in a page of events. */
export function parseConversationState(value: unknown, version: Version): ConversationState {
  return CODECS[version].parseState(value)
}

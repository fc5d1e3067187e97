import type { OperationMessage } from '@poppy-kit/core'
import { strings } from '../pages/strings.ts'
import { type OperationRecord, toJsonObject } from '../storage/record.ts'

/** Returns the conversation message for the operation's current state, in either version. */
export function toOperationMessage({ id, name, state, revision, result }: OperationRecord): OperationMessage {
  const common = { operationId: id, name, members: {} }
  if (state === 'in_progress') return { ...common, kind: state, text: strings.en['operation.running'] }
  if (!result) return { ...common, kind: 'proposed', text: revision.summary }
  return {
    ...common,
    kind: state === 'succeeded' ? state : 'failed',
    text: result.summary,
    data: toJsonObject(result.data),
  }
}

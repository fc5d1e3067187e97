import type { AuthSnapshot, DefinedOperation, OperationMessage, OperationTurn } from '@poppy-kit/core'
import { PRIORITY_HIGH } from '@poppy-kit/core'
import { ConfigError, isJsonObject, type JsonObject, ProtocolError } from '@poppy-kit/protocol'
import { toAuthContext } from '../auth-snapshot.ts'
import { createMessageId, toRecordId } from '../storage/ids.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { Content } from './message-content.ts'

/** The response to the agent: a message (with `operationId` for a proposal), or the scopes that are required first. */
export type OperationResult = { content: Content; operationId?: string } | { scopes: string[] }

export async function proposeOperation<Input>(
  repository: ConversationRepository,
  conversationId: string,
  snapshot: AuthSnapshot,
  operation: DefinedOperation<Input>,
  input: Input,
): Promise<OperationResult> {
  const { operations } = repository.site.hooks
  if (!operations)
    throw new ConfigError('missing_step', 'propose() requires operations(). Add app.use(operations(site)).')
  return operations
    .propose(createOperationTurn(repository, conversationId, snapshot), operation, input)
    .then(toMessageResult, (error) => toErrorResult(repository, error))
}

/** Executes the operation that a 1.0 message approves. Returns `undefined` if the approval must be ignored. */
export async function approveOperation(
  repository: ConversationRepository,
  conversationId: string,
  snapshot: AuthSnapshot,
  approval: unknown,
): Promise<OperationResult | undefined> {
  return repository.site.hooks.operations
    ?.approve(createOperationTurn(repository, conversationId, snapshot), approval)
    .then(
      (message) => message && toMessageResult(message),
      (error) => toErrorResult(repository, error),
    )
}

/** Appends the result of an operation whose turn ended while the result was still unknown. */
export function appendOperationResult(
  repository: ConversationRepository,
  id: string,
  { operationId, text, data }: OperationMessage,
): Promise<void> {
  const key = toRecordId(id, operationId)
  return repository.transact(async (transaction) => {
    const conversation = await transaction.find(id)
    if (!conversation || conversation.record.closed || (await transaction.get(repository.reportedResults, key))) return
    transaction.put(repository.reportedResults, key, true, conversation.record.expiresAt)
    conversation.addMessage({ id: createMessageId(), role: 'company', author: 'agent', text, data })
  }, PRIORITY_HIGH)
}

function createOperationTurn(
  { site }: ConversationRepository,
  conversationId: string,
  snapshot: AuthSnapshot,
): OperationTurn {
  return { conversationId, auth: toAuthContext(site, snapshot), ctx: undefined }
}

function toMessageResult({
  operationId,
  text,
  data,
  members: { operation, extensions },
}: OperationMessage): OperationResult {
  const operations = isJsonObject(extensions) ? extensions.operations : undefined
  const members = { operation, operations } as Record<'operation' | 'operations', JsonObject | undefined>
  return { content: { text, data, ...members }, operationId }
}

/** The HTTP response was already sent, so an error can only be reported in a message (1.0 §8.11). */
function toErrorResult({ site, settings }: ConversationRepository, error: unknown): OperationResult {
  if (!(error instanceof ProtocolError) || error.status >= 500) throw error
  if (error.code === 'extension_required') return { content: { text: settings.texts.cannotApprove } }
  if (!['sign_in_required', 'insufficient_scope', 'invalid_token'].includes(error.code)) {
    return { content: { text: error.message, data: { error: error.code } } }
  }
  const wireScopes = String(error.members.scope ?? '').split(' ')
  return { scopes: wireScopes.flatMap((wireScope) => site.scopes.resolve(wireScope) ?? []) }
}

import {
  type AuthContext,
  authorize,
  type ConversationOperations,
  type OperationMessage,
  type OperationTurn,
  retryOnConflict,
} from '@poppy-kit/core'
import { ConfigError, type Version } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import { assertAuthValid, isEligible } from '../access.ts'
import { assertHasPerform, type Operation } from '../definition.ts'
import { findOrCreateOperation, normalizeInput, type OperationRequest } from '../lifecycle/propose.ts'
import type { OperationService } from '../service.ts'
import { isPending, type OperationRecord } from '../storage/record.ts'
import { MAX_ATTEMPTS } from '../storage/repository.ts'
import { encodeDeclineV1, encodeOperationV1, formatDecline, parseApproval } from '../versions/codec-v1.ts'
import { encodeOperationV01 } from '../versions/codec-v01.ts'
import { findApprovalTarget, requireExtensionV1, type SubmitResult, validateApproval } from '../versions/flow-v1.ts'
import { proposeOperationV01 } from '../versions/flow-v01.ts'
import { toOperationMessage } from './conversation-message.ts'

interface VersionAdapter {
  propose(request: OperationRequest, conversationId: string): Promise<OperationMessage>
  approve(service: OperationService, turn: OperationTurn, value: unknown): Promise<OperationMessage | undefined>
}

const ADAPTERS: Record<Version, VersionAdapter> = {
  // In 0.1 a message cannot confirm an operation (Operations 1 §4.3).
  '0.1': { propose: proposeV01, approve: async () => undefined },
  '1.0': {
    propose: async (request, conversationId) =>
      toMessageV1({ record: await proposeOperationV1({ ...request, conversationId }) }),
    approve: approveV1,
  },
}

/** Creates the hooks that the conversations middleware calls, possibly long after the message's request has ended. */
export function createConversationOperations(service: OperationService): ConversationOperations {
  return {
    async propose(turn, definition, input) {
      const { auth, ctx, conversationId } = turn
      const operation = service.definitions.get(definition?.name)
      if (!operation || operation !== definition) {
        throw new ConfigError(
          'unknown_operation',
          'turn.propose(): operation must be a value that defineOperation() returned for this site.',
        )
      }
      assertHasPerform('turn.propose', operation)
      await authorizeTurn(operation, auth)
      const request = {
        service,
        operation,
        auth,
        ctx,
        sourceHash: getSourceHash(turn),
        input: normalizeInput(service, input),
      }
      return ADAPTERS[auth.caller.version].propose(request, conversationId)
    },

    approve: (turn, value) => ADAPTERS[turn.auth.caller.version].approve(service, turn, value),
  }
}

async function proposeV01(request: OperationRequest): Promise<OperationMessage> {
  const record = await proposeOperationV01(request)
  return { ...toOperationMessage(record), members: { operation: encodeOperationV01(request.service.site, record) } }
}

async function approveV1(
  service: OperationService,
  turn: OperationTurn,
  value: unknown,
): Promise<OperationMessage | undefined> {
  const { auth } = turn
  const approval = parseApproval(value)
  if (!approval) return undefined
  const submitResult = await retryOnConflict(MAX_ATTEMPTS, async () => {
    const record = await findApprovalTarget(service, auth, getSourceHash(turn), approval)
    const operation = record && service.definitions.get(record.name)
    if (!record || !operation?.perform) return undefined
    await authorizeTurn(operation, auth)
    return validateApproval({ service, operation, auth }, record, approval, record.revision.input)
  })
  return submitResult && toMessageV1(submitResult)
}

function getSourceHash({ conversationId }: OperationTurn): string {
  return deriveId('conversation', conversationId)
}

async function authorizeTurn({ scopes }: Operation, auth: AuthContext): Promise<void> {
  if (scopes.length > 0) authorize(auth, scopes)
  await assertAuthValid(auth)
}

/** Proposing the same action again in one conversation revises it (Operations 3 §4). */
function proposeOperationV1(request: OperationRequest): Promise<OperationRecord> {
  const { service, auth, sourceHash } = request
  requireExtensionV1(auth)
  const isInConversation = (record: OperationRecord): boolean => record.via === sourceHash && isEligible(auth, record)
  return retryOnConflict(MAX_ATTEMPTS, async () =>
    findOrCreateOperation(request, (await service.records.listOpen(auth.caller)).filter(isInConversation)),
  )
}

function toMessageV1({ record, decline }: SubmitResult): OperationMessage {
  const message = toOperationMessage(record)
  if (decline) {
    const members = { extensions: { operations: { declined: encodeDeclineV1(record, decline) } } }
    return { ...message, kind: 'declined', text: formatDecline(decline), members }
  }
  if (!isPending(record)) return message
  return { ...message, members: { extensions: { operations: { operation: encodeOperationV1(record) } } } }
}

import {
  type Awaitable,
  functionSchema,
  getToolCall,
  parseOptions,
  reportRejection,
  type ToolExtra,
} from '@poppy-kit/core'
import {
  APPROVAL_META,
  invalidRequest,
  type JsonObject,
  ProtocolError,
  unavailable,
  ValidationError,
  type Version,
} from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import { authorizeOperation } from '../access.ts'
import { assertOperation, type Operation, type OperationResult } from '../definition.ts'
import { createInProgressError, isOperationError, reportHookError } from '../errors.ts'
import { normalizeInput, type OperationRequest } from '../lifecycle/propose.ts'
import { getOperationService } from '../service.ts'
import { callReplyHook, isPending, toJsonObject, toOperationError, toOperationResult } from '../storage/record.ts'
import {
  createApprovalDeclinedError,
  encodeOperationV1,
  parseApproval,
  type SubmittedApproval,
} from '../versions/codec-v1.ts'
import { encodeOperationV01 } from '../versions/codec-v01.ts'
import { submitOperationV1 } from '../versions/flow-v1.ts'
import { proposeOperationV01 } from '../versions/flow-v01.ts'

/** The subset of MCP's `CallToolResult` that operations use. */
export type ToolResult = {
  /** The result as text. */
  content: { type: 'text'; text: string }[]
  /** The result as JSON. */
  structuredContent?: JsonObject
  /** Whether the call failed or needs an approval. */
  isError?: boolean
}

/** The options of `approvalTool`. */
export interface ApprovalToolOptions<Data = unknown> {
  /** Builds the tool's response from the result. Defaults to `summary` as text and `data` as structured content. */
  reply?(result: OperationResult<Data> & { id: string }): Awaitable<ToolResult>
}

type Responder = (
  request: OperationRequest,
  approval: SubmittedApproval | undefined,
  options: ApprovalToolOptions,
) => Promise<ToolResult>

const RESPONDERS: Record<Version, Responder> = { '0.1': respondV01, '1.0': respondV1 }

const optionsSchema = z.strictObject({ reply: functionSchema().optional() })

/**
 * The handler of an MCP tool that needs the user's approval. The tool's arguments are the operation's input. Give the
 * tool no `outputSchema`, because it also returns operations.
 *
 * @example
 * server.registerTool('book_room', { inputSchema: z.object({ room: z.string() }) }, approvalTool(bookRoom))
 */
export function approvalTool<Input, Data>(
  operation: Operation<Input, object, Data>,
  options: ApprovalToolOptions<Data> = {},
): (...parameters: [input: Input, extra: ToolExtra] | [extra: ToolExtra]) => Promise<ToolResult> {
  assertOperation('approvalTool', operation)
  parseOptions('approvalTool', optionsSchema, options)
  const service = getOperationService(operation.site)
  return async (...parameters) => {
    // The SDK passes no arguments to a tool that has no inputSchema.
    const [rawInput, extra] = parameters.length === 1 ? [{}, parameters[0]] : parameters
    const call = getToolCall(extra)
    const { auth, ctx } = call
    const approval = parseApproval(((extra.mcpReq ?? extra)._meta as JsonObject | undefined)?.[APPROVAL_META])
    try {
      await authorizeOperation(operation, ctx, auth)
      const sourceHash = deriveId('mcp', auth.route?.resource ?? '', ctx.mcp?.tool ?? '')
      const request = { service, operation, auth, ctx, sourceHash, input: normalizeInput(service, rawInput) }
      return await RESPONDERS[auth.caller.version](request, approval, options)
    } catch (thrown) {
      const error = toProtocolError(operation, thrown)
      reportRejection(ctx, error)
      // Send these as HTTP errors: a 401 needs its challenge header, and after a 503 the action may have been
      // performed.
      if (approval && [401, 503].includes(error.status) && !isOperationError(error)) call.error = error
      return { ...createToolResult(error.message, error.toJSON()), isError: true }
    }
  }
}

/** Hides unexpected errors: the SDK would send their message to the agent, and report nothing to the site. */
function toProtocolError({ name }: Operation, thrown: unknown): ProtocolError {
  if (thrown instanceof ValidationError) return invalidRequest(thrown.message)
  if (thrown instanceof ProtocolError) return thrown
  reportHookError(`The tool for ${name}`, thrown)
  return unavailable('The tool call failed with an internal error. Retry later.')
}

async function respondV01(request: OperationRequest): Promise<ToolResult> {
  const record = await proposeOperationV01(request)
  if (request.ctx) request.ctx.outcome = 'approval_required'
  return createToolResult(record.revision.summary, { operation: encodeOperationV01(request.service.site, record) })
}

async function respondV1(
  request: OperationRequest,
  approval: SubmittedApproval | undefined,
  { reply }: ApprovalToolOptions,
): Promise<ToolResult> {
  const { record, decline } = await submitOperationV1(request, approval)
  if (decline) throw createApprovalDeclinedError(record, decline)
  if (isPending(record)) {
    if (request.ctx) request.ctx.outcome = 'approval_required'
    const text = `Nothing was done. This needs the user's approval: ${record.revision.summary}`
    return { ...createToolResult(text, { operation: encodeOperationV1(record) }), isError: true }
  }
  if (record.state === 'failed') throw toOperationError(record)
  if (record.state === 'in_progress') throw createInProgressError(record.id)
  const outcome = toOperationResult(record)
  return (
    (reply && (await callReplyHook(record, () => reply(outcome)))) ??
    createToolResult(outcome.summary, toJsonObject(outcome.data))
  )
}

function createToolResult(text: string, structuredContent: JsonObject | undefined): ToolResult {
  return { content: [{ type: 'text', text }], structuredContent }
}

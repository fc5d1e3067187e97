// Lets an approved request continue to the site's own handler.
import type { IncomingMessage, ServerResponse } from 'node:http'
import {
  type CapturedResponse,
  captureResponse,
  checkMethodOverrides,
  type HandlerApprovalOptions,
  jsonReply,
  type Reply,
  type RequestContext,
  runInBackground,
  withTimeout,
} from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'
import { toHookCaller } from '../access.ts'
import { createInProgressError } from '../errors.ts'
import { finalizeInProgress } from '../lifecycle/finalize.ts'
import type { OperationContext } from '../lifecycle/propose.ts'
import { renderOutcomePage } from '../pages/pages-v1.ts'
import type { OperationService } from '../service.ts'
import type { FinalResult, OperationRecord } from '../storage/record.ts'
import { type BoundOptions, toHandlerResult, toRecordedReply } from './outcome.ts'

/** A request that executes a claimed operation. */
export interface ApprovedRequest {
  record: OperationRecord
  /** The body that `propose` received. */
  body: unknown
  /** The options of the approval guard, once the request has passed it. */
  options?: BoundOptions
}

export const approvedRequests: WeakMap<IncomingMessage, ApprovedRequest> = new WeakMap()

/**
 * Gives the handler the approved body and `poppy.operation`, and prevents a later change of the method. Returns
 * `outcome` bound to the request.
 */
export function prepareForHandler(
  { operation, auth }: OperationContext,
  ctx: RequestContext,
  approved: ApprovedRequest,
  options: HandlerApprovalOptions,
): BoundOptions {
  const { record, body } = approved
  const { adapter, frameworkRequest, method } = ctx
  approved.options = { outcome: (response) => options.outcome?.(response, frameworkRequest) }
  approvedRequests.set(ctx.request, approved)
  // The parser's own result can differ from what the user saw: JSON has no Infinity, for example.
  if (body !== undefined) adapter.setParsedBody(frameworkRequest, structuredClone(body))
  ctx.operation = { id: record.id, terms: structuredClone(record.revision.terms) }
  ctx.setCaller(toHookCaller(operation, auth.caller))
  // The recorded body must be readable by `outcome`, and by a retry that accepts other encodings.
  ctx.headers['accept-encoding'] = 'identity'
  checkMethodOverrides(ctx, (other) => {
    if (other !== method)
      throw new ProtocolError(403, 'access_denied', `The approved method is ${method}, and it cannot be overridden.`)
  })
  return approved.options
}

/**
 * Runs the handler on a 1.0 request that has claimed `record`, and sends its response once the result is stored.
 * `waitMs` does not limit the handler: ending its response early would abort it halfway, and lose its session changes.
 */
export function continueToHandler(
  context: OperationContext,
  ctx: RequestContext,
  record: OperationRecord,
  options: HandlerApprovalOptions,
): Promise<FinalResult> {
  const { service } = context
  const boundOptions = prepareForHandler(context, ctx, { record, body: context.handlerRequest?.body }, options)
  const capture = captureResponse(ctx.response)
  const result = capture.then((captured) => toHandlerResult(context, record, captured, boundOptions))

  async function sendResponse(captured: CapturedResponse): Promise<void> {
    const replacement = await result.then(
      ({ response, summary }) =>
        response && response.status !== captured.status ? toRecordedReply(response, summary) : undefined,
      () => createInProgressReply(ctx, record),
    )
    await withTimeout(Promise.resolve(service.runningActions.get(record.id)), service.settings.waitMs, () => {})
    captured.send(replacement)
  }
  capture.then(sendResponse).catch((error) => ctx.response.destroy(error))
  return rejectIfAbandoned(service, record, ctx.response, result)
}

/**
 * A handler may never end a closed response, as when it pipes a stream to it. So the outcome becomes unknown
 * `reconcileSeconds` after the close. A result that arrives later is still stored.
 */
export function rejectIfAbandoned(
  service: OperationService,
  { id }: OperationRecord,
  response: ServerResponse,
  result: Promise<FinalResult>,
): Promise<FinalResult> {
  const closed = new Promise((resolve) => (response.closed ? resolve(undefined) : response.once('close', resolve)))
  const afterClose = closed.then(() =>
    withTimeout(result, service.settings.reconcileSeconds * 1000, () => {
      runInBackground(result.then((finalResult) => finalizeInProgress(service, id, finalResult)))
      throw new Error('The connection closed, and the handler has not ended its response.')
    }),
  )
  return Promise.race([result, afterClose])
}

async function createInProgressReply(ctx: RequestContext, record: OperationRecord): Promise<Reply> {
  if (ctx.errorFormat === 'html') return renderOutcomePage(ctx, record)
  const error = createInProgressError(record.id)
  return jsonReply(error.status, error.toJSON(), error.headers)
}

import {
  type ApprovalGuard,
  type ApprovalGuardFactory,
  type AuthContext,
  type Awaitable,
  defineHandler,
  functionSchema,
  getCurrentAccount,
  type Handler,
  type HandlerApprovalOptions,
  type HandlerResult,
  hasBody,
  jsonReply,
  parseOptions,
  type Reply,
  type RequestContext,
  type RouteApproval,
  type RouteInput,
  readJson,
  redirectReply,
  toSiteContext,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError, type Version } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import { handleNonAgentRequest, withAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import { authorizeOperation } from '../access.ts'
import { addOperation, assertOperation, type Operation, type OperationResult } from '../definition.ts'
import { createInProgressError } from '../errors.ts'
import {
  type ApprovedRequest,
  approvedRequests,
  continueToHandler,
  prepareForHandler,
} from '../handler/continuation.ts'
import { toRecordedReply } from '../handler/outcome.ts'
import { readHandlerBody, readHandlerRequest } from '../handler/read-request.ts'
import type { HandlerRequest } from '../handler/request.ts'
import { type HandlerRun, normalizeInput, type OperationContext, type OperationRequest } from '../lifecycle/propose.ts'
import { getPagePathV01 } from '../pages/page-v01.ts'
import { renderAwaitingApprovalPage, renderOutcomePage } from '../pages/pages-v1.ts'
import { getOperationService, type OperationService } from '../service.ts'
import { callReplyHook, isPending, toOperationError, toOperationResult } from '../storage/record.ts'
import { createApprovalDeclinedError, createApprovalRequiredError, parseApprovalHeader } from '../versions/codec-v1.ts'
import { encodeOperationV01 } from '../versions/codec-v01.ts'
import { type SubmitResult, submitOperationV1 } from '../versions/flow-v1.ts'
import { proposeOperationV01 } from '../versions/flow-v01.ts'
import { isForm, readFormFields } from './form-fields.ts'
import { submitFromBrowser } from './website-v1.ts'

/** A route's response: one of `json`, `html` and `redirect`, or none of them for an empty body. */
export interface RouteAnswer {
  /** Defaults to 200, to 303 for a redirect and to 204 for an empty body. */
  status?: number
  /** Additional response headers. */
  headers?: Record<string, string>
  /** A body to send as JSON. */
  json?: unknown
  /** An HTML body, sent unchanged: escape every value in it. */
  html?: string
  /** The URL to redirect to. */
  redirect?: string
}

/** The options of `requireApproval`. */
export interface ApprovalOptions<Data = unknown, Host = unknown, Middleware = unknown> extends HandlerApprovalOptions {
  /** The operation's input, as JSON or a promise of it. Defaults to the request's body. */
  input?(request: Host): unknown
  /**
   * Builds the route's response from the result, also for each repeated request. Defaults to 200 with `data` as JSON.
   * For an operation without `perform`, it applies only to a result from `reconcile` or `settle`.
   */
  reply?(result: OperationResult<Data> & { id: string }, request: Host): Awaitable<RouteAnswer>
  /** The site's own login check, for non-agent requests. */
  otherwise?: Middleware
}

type RouteRequest = OperationRequest & { ctx: RequestContext }

const RESPONDERS: Record<Version, (request: RouteRequest, options: ApprovalOptions) => Promise<HandlerResult>> = {
  '0.1': respondV01,
  '1.0': respondV1,
}

const DEFAULT_IGNORED_FIELDS = ['_csrf', 'csrf_token']

const handlerOptionsShape = { ignoreFields: z.array(z.string()).optional(), outcome: functionSchema().optional() }

const tableOptionsSchema = z.strictObject({
  ...handlerOptionsShape,
  propose: functionSchema(),
  reconcile: functionSchema().optional(),
  decline: functionSchema().optional(),
})

const optionsSchema = z.strictObject({
  input: functionSchema().optional(),
  reply: functionSchema().optional(),
  otherwise: functionSchema().optional(),
})

/**
 * Requires agents to get the user's approval on a route. The approved request then continues to the route's own
 * handler, once. If the operation has a `perform`, that runs instead, and no later middleware does.
 *
 * @example
 * app.post('/bookings', requireApproval(bookRoom, { otherwise: ensureLoggedIn }), createBooking)
 */
export function requireApproval(operation: Operation, options: ApprovalOptions = {}): Handler {
  assertOperation('requireApproval', operation, { hasHandler: true })
  parseOptions(
    'requireApproval',
    operation.perform ? optionsSchema : optionsSchema.extend(handlerOptionsShape),
    options,
  )
  const { scopes } = operation
  const site = toSiteContext(operation.site)
  const requiresAccount = scopes.length > 0
  // The site-wide `otherwise` requires a login, so it does not apply to an action that uses no account.
  const otherwise = options.otherwise ?? (requiresAccount ? site.otherwise : undefined)
  const nonAgentOptions = { otherwise, requiresAccount }
  site.registry.register('requireApproval', { dependencies: ['operations'] })

  async function handleAgentRequest(ctx: RequestContext, auth: AuthContext): Promise<HandlerResult> {
    // A login that the join did not create is a non-agent login, and uses the site's own flow (Operations 3 §4).
    if (auth.keepsOwnLogin && (await getCurrentAccount(ctx)) !== undefined)
      return handleNonAgentRequest(ctx, nonAgentOptions)
    // Express sets `req.params`, and Koa's routers set `ctx.params`.
    const { params = {} } = ctx.frameworkRequest as { params?: object }
    return handleRouteRequest({ service: getOperationService(site), operation, auth }, ctx, options, {
      params,
      selectInput: ({ body }) => body,
    })
  }

  const handler = defineHandler(site, (ctx) =>
    withAuth(ctx, (auth) => (auth ? handleAgentRequest(ctx, auth) : handleNonAgentRequest(ctx, nonAgentOptions))),
  )
  if (requiresAccount) handler.guard = { kind: 'scope', scopes: { '*': scopes }, optional: false }
  return handler
}

/** Defines the operation of a route table entry, and returns the function that guards the route. */
export function createApprovalGuard(
  service: OperationService,
  options: RouteApproval,
  { name, scopes }: Parameters<ApprovalGuardFactory>[1],
): ApprovalGuard {
  const { site } = service
  parseOptions(`routes['${name}'].approval`, tableOptionsSchema, options)
  const { propose, reconcile, decline, ...handlerOptions } = options
  const operation = addOperation({ site, name, scopes, propose: propose as Operation['propose'], reconcile, decline })
  site.registry.register('requireApproval', { dependencies: ['operations'] })
  return (ctx, auth, params) =>
    handleRouteRequest({ service, operation, auth }, ctx, handlerOptions, {
      params,
      selectInput: (routeInput) => routeInput,
    })
}

/** `selectInput` returns the argument of `propose` for an operation without `perform`, unless `options.input` does. */
async function handleRouteRequest(
  context: OperationContext,
  ctx: RequestContext,
  options: ApprovalOptions,
  { params, selectInput }: { params: object; selectInput(routeInput: RouteInput): unknown },
): Promise<HandlerResult> {
  const { service, operation, auth } = context
  await authorizeOperation(operation, ctx, auth)
  const approved = approvedRequests.get(ctx.request)
  if (approved) return passApprovedRequest(context, ctx, approved, options)
  let input: unknown
  let handlerRequest: HandlerRequest | undefined
  if (operation.perform) {
    await readUnparsedBody(ctx, options)
    // Frameworks represent a missing body as either `{}` or `undefined`.
    if (!options.input) input = normalizeInput(service, ctx.adapter.getParsedBody(ctx.frameworkRequest) ?? {})
  } else {
    const read = await readHandlerRequest(service, ctx, params, options.ignoreFields ?? DEFAULT_IGNORED_FIELDS)
    handlerRequest = read.handlerRequest
    input = selectInput(read.routeInput)
  }
  if (options.input) input = normalizeInput(service, await options.input(ctx.frameworkRequest))
  // A browser's query, like its form, may contain a token that changes between requests. The terms of a handler's
  // operation contain the rest of its query.
  const target = auth.via === 'cookie' || handlerRequest ? [ctx.path] : [ctx.path, ctx.query]
  const sourceHash = deriveId(auth.via, ctx.method, ...target)
  return RESPONDERS[auth.caller.version]({ ...context, ctx, sourceHash, input, handlerRequest }, options)
}

/** Passes a request that a 0.1 confirmation dispatched, or one that meets its own guard a second time. */
async function passApprovedRequest(
  context: OperationContext,
  ctx: RequestContext,
  approved: ApprovedRequest,
  options: ApprovalOptions,
): Promise<undefined> {
  const [expected, received] = [context.operation.name, approved.record.name]
  if (expected !== received) {
    const description = `The route requires approval of "${expected}", but the request is approved for "${received}". A route can have only one approval guard.`
    throw new ProtocolError(403, 'access_denied', description)
  }
  if (approved.options) return undefined
  // Consumes the stream, so that a later parser keeps the approved body.
  await readHandlerBody(ctx)
  prepareForHandler(context, ctx, approved, options)
  return undefined
}

/** The route's body parser may be mounted after this middleware, which an agent's request never passes. */
async function readUnparsedBody(ctx: RequestContext, { input }: ApprovalOptions): Promise<void> {
  if (!hasBody(ctx) || ctx.request.readableEnded) return
  if (isForm(ctx)) await readFormFields(ctx)
  else if (ctx.headers['content-type']?.toLowerCase().startsWith('application/json')) await readJson(ctx)
  else if (!input) throw invalidRequest('Content-Type must be application/json or application/x-www-form-urlencoded.')
}

async function respondV01(request: RouteRequest): Promise<Reply> {
  const { site } = request.service
  const record = await proposeOperationV01(request)
  request.ctx.outcome = 'approval_required'
  if (request.ctx.errorFormat === 'html') return redirectReply(getPagePathV01(site, record.id))
  return jsonReply(202, { operation: encodeOperationV01(site, record) })
}

async function respondV1(routeRequest: RouteRequest, options: ApprovalOptions): Promise<HandlerResult> {
  const { ctx, auth, handlerRequest } = routeRequest
  const { reply } = options
  const isFromBrowser = auth.via === 'cookie'
  const handlerStarted = Promise.withResolvers<undefined>()
  const handlerRun: HandlerRun | undefined = handlerRequest && {
    repeatsResponse: true,
    start(context, claimed) {
      const result = continueToHandler(context, ctx, claimed, options)
      handlerStarted.resolve(undefined)
      return result
    },
  }
  const request = { ...routeRequest, handlerRun }
  const submitting: Promise<SubmitResult> = isFromBrowser
    ? submitFromBrowser(request).then((record) => ({ record }))
    : submitOperationV1(request, parseApprovalHeader(ctx.getHeader('poppy-approval')))
  const submitResult = await Promise.race([handlerStarted.promise, submitting])
  // This request holds the claim, so it continues to the handler.
  if (!submitResult) return undefined
  const { record, decline } = submitResult
  if (decline) throw createApprovalDeclinedError(record, decline)
  if (isPending(record)) {
    if (isFromBrowser) return renderAwaitingApprovalPage(auth, ctx, record)
    throw createApprovalRequiredError(record)
  }
  if (record.result?.response) return toRecordedReply(record.result.response, record.result.summary)
  if (reply && record.state === 'succeeded') {
    const customReply = await callReplyHook(record, async () =>
      toReply(await reply(toOperationResult(record), ctx.frameworkRequest)),
    )
    if (customReply) return customReply
  }
  if (ctx.errorFormat === 'html') return renderOutcomePage(ctx, record)
  if (record.state === 'in_progress') throw createInProgressError(record.id)
  if (record.state === 'failed') throw toOperationError(record)
  const { summary, data = { summary } } = toOperationResult(record)
  return jsonReply(200, data)
}

function toReply({ status, headers, ...body }: RouteAnswer): Reply {
  if (body.redirect !== undefined) return { ...redirectReply(body.redirect, headers), status: status ?? 303 }
  if (body.json !== undefined) return jsonReply(status ?? 200, body.json, headers)
  if (body.html === undefined) return { status: status ?? 204, headers: { ...headers } }
  return { status: status ?? 200, headers: { 'Content-Type': 'text/html; charset=utf-8', ...headers }, body: body.html }
}

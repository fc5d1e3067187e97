import type { Alternative, JsonObject } from '@poppy-kit/protocol'
import type { AuthContext, Caller } from '../auth/auth-context.ts'
import type { Awaitable, HandlerResult } from '../http/handler.ts'
import type { RequestContext } from '../http/request-context.ts'

/**
 * The terms that `propose` returns. A change to `summary` or `terms` needs a new approval, so neither may contain the
 * current time or a random value.
 */
export interface Proposal<Terms = object> {
  /** Everything that affects the user's decision, in plain words: what, when, how much, and how to cancel. */
  summary: string
  /** The same facts as JSON. `perform` receives these, and never the agent's input. */
  terms: Terms
  /** If true, the agent cannot approve under an instruction that the user gave it earlier. */
  userApprovalRequired?: boolean
  /** How long these terms are valid. Defaults to `offerSeconds`. */
  expiresInSeconds?: number
  /**
   * Identifies the action across changes of its terms, such as a cart's id. A proposal replaces the user's unapproved
   * proposal that has the same `actionKey`, as a new revision, so only one of them can be performed.
   */
  actionKey?: string
}

/** The terms that were approved. */
export interface ApprovedOperation<Terms = object> {
  /** Use it as the idempotency key of payments and bookings, so that `reconcile` can find them. */
  id: string
  /** The summary that the user approved. */
  summary: string
  /** The terms that `propose` returned, after JSON serialization. */
  terms: Terms
  /** Who approved, as asserted by the agent: the `user`, or the `agent` under the user's instruction. */
  approver: 'user' | 'agent'
}

/** The result of an action. */
export interface OperationResult<Data = unknown> {
  /** Every change that was made, in plain words. */
  summary: string
  /** Structured data, stored as JSON. */
  data?: Data
}

/** The reason why the site declines a valid approval. */
export interface Decline {
  /** Text for the user. It must reveal nothing that the agent cannot already see. */
  reason?: string
  /** Another way to complete the action: instructions, references or both. */
  alternative?: Alternative
}

/** The values of a request to a route that requires approval. They are the agent's input, and are not validated. */
export interface RouteInput {
  /** The decoded path parameters. */
  params: Record<string, string>
  /** The query parameters. A repeated parameter is an array. */
  query: Record<string, string | string[]>
  /** The parsed JSON or form body, or `{}` if the request has none. */
  // biome-ignore lint/suspicious/noExplicitAny: the type of `req.body` in Express.
  body: any
}

/** The response of a route's handler to an approved request. */
export interface HandlerResponse {
  /** The HTTP status code. */
  status: number
  /** The response headers, with lower-case names and without `set-cookie`. */
  headers: Record<string, string | string[]>
  /** The parsed body if it is JSON, and otherwise its text. It is `undefined` if it is empty. */
  body: unknown
}

/** The options for an action that the route's own handler performs. */
export interface HandlerApprovalOptions {
  /**
   * Top-level query and body fields that are not shown to the user and may change after the approval. Defaults to the
   * CSRF tokens `_csrf` and `csrf_token`.
   */
  ignoreFields?: readonly string[]
  /**
   * Classifies the handler's response. If it returns `undefined`, a 2xx other than 202 has succeeded, a 4xx has failed,
   * and any other outcome is unknown. `host` is the handler's `req` or `ctx`, for a handler that reports failure in a
   * flash message.
   */
  outcome?(response: HandlerResponse, host: unknown): Awaitable<'succeeded' | 'failed' | 'unknown' | undefined>
}

/** The `approval` option of a route table entry. The approved request continues to the route's own handler, once. */
export interface RouteApproval extends HandlerApprovalOptions {
  /**
   * Computes what the user approves. It runs before the site's own checks, so it must authorize whatever it reads. It
   * runs again at each approval, so it must have no side effects.
   */
  propose(request: RouteInput, caller: Caller): Awaitable<Omit<Proposal, 'terms'> & { terms?: object }>
  /**
   * Resolves an unknown outcome: returns the result, throws an `OperationError`, or returns `undefined` to retry later.
   */
  reconcile?(operation: ApprovedOperation, caller: Caller): Awaitable<OperationResult | undefined>
  /** Returns a `Decline` to decline a valid approval, or `undefined` to accept it. */
  decline?(operation: ApprovedOperation, caller: Caller): Awaitable<Decline | undefined>
}

/**
 * Handles an agent's request to a route that requires approval. It checks the route's scopes and assumes the account,
 * which the caller may also have done. It resolves to `undefined` if the request is approved and must continue.
 * Do not call it for a browser that holds its own login (`auth.keepsOwnLogin`, logged in).
 */
export type ApprovalGuard = (
  ctx: RequestContext,
  auth: AuthContext,
  params: Readonly<Record<string, string>>,
) => Promise<HandlerResult>

/**
 * Validates `options` and defines the route's operation. `route.name` is the table's key, such as `POST /bookings`,
 * and `route.scopes` is empty for a route that uses no account. Call it once per route and before any agent request is
 * handled (at mount, or in a registry validator): a confirmation may reach a process that never served the route.
 */
export type ApprovalGuardFactory = (
  options: RouteApproval,
  route: { name: string; scopes: readonly string[] },
) => ApprovalGuard

/** The part of a `defineOperation` result that other middleware uses. */
export interface DefinedOperation<Input = never> {
  /** The name of the definition. */
  readonly name: string
  /** Computes the terms for `input`. */
  readonly propose: (input: Input, caller: Caller) => unknown
}

/** The conversation turn in which an operation is proposed or approved. */
export interface OperationTurn {
  /** The conversation's id. */
  conversationId: string
  /** The authentication of the message. */
  auth: AuthContext
  /**
   * The request that delivered the message, or `undefined` in a later turn. `assumeAccount` must have accepted it
   * before it ended.
   */
  ctx: RequestContext | undefined
}

/** The company's next message about an operation. */
export interface OperationMessage {
  /**
   * `proposed` is also the response to an approval whose terms have changed. `in_progress` means that the outcome is
   * unknown.
   */
  kind: 'proposed' | 'declined' | 'succeeded' | 'failed' | 'in_progress'
  /** The operation's id. */
  operationId: string
  /** The name of the definition. */
  name: string
  /** The message text. */
  text: string
  /** The structured data that accompanies the text. */
  data?: JsonObject
  /** Properties to add to the message, in the caller's version: `operation` in 0.1, `extensions.operations` in 1.0. */
  members: JsonObject
}

/**
 * The operations API that conversations use. Both methods reject with a `ProtocolError`: `sign_in_required` and
 * `insufficient_scope` (with `members.scope`), `extension_required`, `invalid_token`, `rate_limited`, or an error of
 * the definition.
 */
export interface ConversationOperations {
  /** Proposes `operation` with `input`, and returns the message that presents it. */
  propose<Input>(turn: OperationTurn, operation: DefinedOperation<Input>, input: Input): Promise<OperationMessage>
  /**
   * Validates a 1.0 message's `extensions.operations.approval`, and awaits the action. Returns `undefined` if the
   * message must be treated as having no approval. It is idempotent.
   */
  approve(turn: OperationTurn, approval: unknown): Promise<OperationMessage | undefined>
}

/** Appends an operation's result to a conversation after the turn has ended. It is idempotent. */
export type AppendOperationResult = (conversationId: string, message: OperationMessage) => Promise<void>

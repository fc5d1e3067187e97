export type { AccountExport } from './accounts/account-export.ts'
export type { AccountRecordKind } from './accounts/account-index.ts'
export type { Agent } from './agents/agent-fetcher.ts'
export { getAgentDomain } from './agents/agent-fetcher.ts'
export { createAgentMatcher, normalizeEntry } from './agents/agent-list.ts'
export { type AgentLists, type AgentStatus, isRevoked } from './agents/agent-status.ts'
export {
  authenticateClient,
  type Client,
  decodeAssertionHeader,
  getIssuerClientId,
  validateClientId,
} from './agents/client-auth.ts'
export type { AgentControls } from './agents/controls.ts'
export type { AgentOptions } from './agents/options.ts'
export {
  consumeQuota,
  consumeQuotas,
  consumeSessionQuota,
  createRenewalQuota,
  enforceQuota,
  getAddressQuota,
  getCacheBytes,
  type Quota,
  toCount,
} from './agents/quotas.ts'
export { assumeAccount, continueAnonymously, getCurrentAccount, toAccountId } from './auth/account.ts'
export {
  type AuthContext,
  type Caller,
  type Channel,
  deriveUserId,
  getVisibleScopes,
  type RateLimitSubject,
  toAnonymousCaller,
} from './auth/auth-context.ts'
export { type BrowserSession, type BrowserState, SESSION_COOKIE } from './auth/browser-sessions.ts'
export {
  authorize,
  type ChallengeContext,
  createChallenge,
  createDpopError,
  createScopeError,
  invalidToken,
  isAuthorized,
} from './auth/challenges.ts'
export type { Connection } from './auth/connections.ts'
export { listConnections } from './auth/connections.ts'
export { type Proof, verifyProof, verifyProofIfSent } from './auth/dpop.ts'
export type { Grant, SignInMethod } from './auth/grants.ts'
export { deriveAccountKey } from './auth/grants.ts'
export {
  completeSignIn,
  issueAccessToken,
  requireAccount,
  type TokenParameters,
  type TokenResponse,
  toRefreshTokenFields,
} from './auth/issuing.ts'
export { removeUndeclaredScopes, targetsMcpServers } from './auth/mcp-clients.ts'
export { Nonces } from './auth/nonces.ts'
export { claimJtis, createReplayClaim, type ReplayClaim } from './auth/replay.ts'
export { type AuthSnapshot, revalidateAuth, toAuthSnapshot } from './auth/revalidate.ts'
export {
  checkAccount,
  deriveGrantSessionId,
  isLastUseStale,
  type Session,
  toSessionEventSubject,
} from './auth/sessions.ts'
export { type AccessToken, getRotatedToken, parseTokenPrefix, type RefreshToken } from './auth/tokens.ts'
export { attachToolCall, getToolCall, type ToolCall, type ToolExtra } from './auth/tool-calls.ts'
export { ByteCounters } from './capacity/byte-counters.ts'
export { type CapacityClass, type Consumer, getShares, toConsumer, UNVETTED_FRACTION } from './capacity/shares.ts'
export { SlotPool } from './capacity/slot-pool.ts'
export { toBrowserConsumer } from './capacity/store-usage.ts'
export { clearParsedBody, Form, hasBody, readForm, readJson } from './http/body.ts'
export { isValidFormPost } from './http/csrf.ts'
export { createDocumentHandler } from './http/documents.ts'
export {
  type Awaitable,
  defineHandler,
  type GuardedRoute,
  type GuardSummary,
  type Handler,
  type HandlerResult,
  reportRejection,
} from './http/handler.ts'
export type { HostAdapter } from './http/host-adapter.ts'
export { checkMethodOverrides } from './http/method-overrides.ts'
export { normalizePath } from './http/path-table.ts'
export { emptyReply, jsonReply, type Reply, redirectReply, setHeaders } from './http/reply.ts'
export { RequestContext } from './http/request-context.ts'
export {
  beforeEnd,
  beforeHeaders,
  bufferResponse,
  type CapturedResponse,
  captureResponse,
  observeBody,
  onHeaders,
  replaceStatus,
} from './http/response-hooks.ts'
export { createRouter, type Endpoint, type EndpointHandler } from './http/router.ts'
export { type AuthjsLoginOptions, createAuthjsPreset } from './login/authjs-preset.ts'
export {
  type BetterAuthInstance,
  type BetterAuthLoginOptions,
  type BetterAuthUser,
  createBetterAuthPreset,
} from './login/better-auth-preset.ts'
export { createJwtPreset, type JwtLoginOptions } from './login/jwt-preset.ts'
export {
  createLoginPreset,
  createSessionPreset,
  type LoginPreset,
  type SessionLoginOptions,
  type UserOptions,
  userOptionsSchema,
} from './login/presets.ts'
export type { PresetAdapter } from './login/request-credentials.ts'
export { renderErrorDetails, setErrorPageText } from './pages/error-page.ts'
export type { Content } from './pages/html.ts'
export { Html, html } from './pages/html.ts'
export type { Language, PageOptions, PageView } from './pages/options.ts'
export { renderPage } from './pages/page.ts'
export { createTranslator, getLanguage, type Strings } from './pages/strings.ts'
export { createStyleSheet } from './pages/styles.ts'
export { detectRewrite, forbidOverride } from './routing/request-rewrites.ts'
export { parseRoutePattern, type RoutePattern, trimTrailingSlash } from './routing/route-pattern.ts'
export { type Match, RouteTrie, takesPrecedence } from './routing/route-trie.ts'
export {
  createSensitiveRouteError,
  findSensitiveSegments,
  hasUnnamedSensitiveSegment,
  isLoginRoute,
  namedRouteRequests,
} from './routing/sensitive-routes.ts'
export type * from './site/activity-log.ts'
export type * from './site/admin-hooks.ts'
export { alternativeSchema, checkReferences, toWireAlternative } from './site/alternatives.ts'
export {
  type AgentChange,
  type CallOutcome,
  type EventDetails,
  type EventSubject,
  type EventType,
  type McpSubject,
  type SiteEvent,
  toEventSubject,
} from './site/events.ts'
export type { CounterSelector, SignInGrantType, TokenImporter } from './site/hooks.ts'
export type { Limits } from './site/limits.ts'
export type { MetadataFragment, MiddlewareName } from './site/middleware-registry.ts'
export type {
  ApprovalGuard,
  ApprovalGuardFactory,
  ApprovedOperation,
  ConversationOperations,
  Decline,
  DefinedOperation,
  HandlerApprovalOptions,
  HandlerResponse,
  OperationMessage,
  OperationResult,
  OperationTurn,
  Proposal,
  RouteApproval,
  RouteInput,
} from './site/operations.ts'
export { functionSchema, parseOptions, positiveInteger } from './site/options.ts'
export type { ScopeDeclaration } from './site/scopes.ts'
export type { Site } from './site/site.ts'
export { SiteContext, toSiteContext } from './site/site-context.ts'
export type { LoginHooks, SiteOptions } from './site/site-options.ts'
export { parsePath } from './site/urls.ts'
export { type MemoryStoreOptions, memoryStore } from './store/memory/memory-store.ts'
export {
  Batcher,
  CallQueue,
  type ClaimCounterTable,
  claimAndCount,
  hasCapacity,
  isDeleteOnly,
  isReadOnly,
  matchesExpectedValues,
  Sweeper,
  Watchers,
} from './store/parts.ts'
export {
  type Admission,
  type AdmitRequest,
  type Change,
  type Claim,
  type Count,
  type IndexChange,
  PRIORITY_CRITICAL,
  PRIORITY_HIGH,
  type Priority,
  type RecordChange,
  type Store,
  StoreFullError,
  type Tally,
} from './store/store.ts'
export { Table, type Update } from './store/table.ts'
export { CONFLICT, retryOnConflict, runInBackground, withTimeout } from './util/async.ts'
export { coalesceCalls } from './util/coalesce.ts'
export { nextEventLoopTick } from './util/event-loop.ts'

// The exports of 'poppy-kit'. 'poppy-kit/express' and 'poppy-kit/koa' re-export them.

export { type ActivityLogOptions, createActivityLog } from '@poppy-kit/activity-log'
export type { AdminConsoleOptions, AdminUser } from '@poppy-kit/admin-console'
export type { AgentAccessOptions } from '@poppy-kit/agent-access'
export type { BrowserSessionOptions } from '@poppy-kit/browser-session'
export {
  type ConversationDetail,
  type ConversationSummary,
  type ConversationsOptions,
  type Message,
  type Respond,
  ScopeNeededError,
  type StaffDesk,
  staffDesk,
  type Turn,
} from '@poppy-kit/conversations'
export type { AccountExport } from '@poppy-kit/core'
export {
  type ActivityEvent,
  type ActivityLog,
  type ActivityPage,
  type ActivityPageOptions,
  type ActivitySummary,
  type Admission,
  type AdmitRequest,
  type AgentChange,
  type AgentControls,
  type AgentLists,
  type AgentOptions,
  type AuthjsLoginOptions,
  type BetterAuthInstance,
  type BetterAuthLoginOptions,
  type BetterAuthUser,
  type Caller,
  type CallOutcome,
  type Change,
  type Channel,
  type Claim,
  type Connection,
  type Count,
  type DailyActivity,
  type EventQuery,
  type EventType,
  type GuardedRoute,
  type HandlerResponse,
  type IndexChange,
  type JwtLoginOptions,
  type Language,
  type Limits,
  type LoginHooks,
  type LoginPreset,
  type MemoryStoreOptions,
  memoryStore,
  type PageOptions,
  type PageView,
  type Priority,
  type RecordChange,
  type RouteApproval,
  type RouteInput,
  type ScopeDeclaration,
  type SessionLoginOptions,
  type SessionQuery,
  type Site,
  type SiteEvent,
  type SiteOptions,
  type Store,
  StoreFullError,
  type Tally,
  type UserOptions,
} from '@poppy-kit/core'
export type { DiscoveryOptions, ExtensionVersion } from '@poppy-kit/discovery'
export { type McpOptions, mcpCaller } from '@poppy-kit/mcp'
export type { OpenApiOptions } from '@poppy-kit/openapi'
export {
  type ApprovalOptions,
  type ApprovalToolOptions,
  type ApprovedOperation,
  approvalTool,
  type Decline,
  defineOperation,
  type Operation,
  type OperationDefinition,
  OperationError,
  type OperationResult,
  type OperationStatus,
  type OperationsOptions,
  type Proposal,
  type RouteAnswer,
  readOperation,
  reconcile,
  type Settlement,
  settle,
} from '@poppy-kit/operations'
export {
  getOperatorSignature,
  type OperatorSignature,
  type OperatorSignaturesOptions,
} from '@poppy-kit/operator-signatures'
export { type ClientMetadata, ConfigError, ProtocolError, type Version } from '@poppy-kit/protocol'
export type { RateLimitOptions } from '@poppy-kit/rate-limit'
export type {
  BodySchema,
  ParameterConstraint,
  RouteGuardOptions,
  RouteOptions,
  RouteRule,
  Routes,
} from '@poppy-kit/route-guard'
export type { GuardOptions, PeopleOnlyOptions, ScopeRule } from '@poppy-kit/scope-guard'
export {
  type Connections,
  type Consent,
  type Login,
  type LoginMethod,
  type MediatedAttempt,
  type MediatedOptions,
  type OidcClaims,
  type OidcLoginOptions,
  oidcLogin,
  type SignInOptions,
} from '@poppy-kit/sign-in'
export type { Feedback, TasksOptions } from '@poppy-kit/tasks'
export type { TokenEndpointOptions } from '@poppy-kit/token-endpoint'
export type { ExternalIssuerOptions, ExternalToken, TokenVerdict } from '@poppy-kit/verifier'

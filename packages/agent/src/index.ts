// The portable entry point, which needs only Web APIs. Node-specific exports are in node.ts.
export type {
  Alternative,
  ClientMetadata,
  DocumentV1,
  DocumentV01,
  IssuerMetadata,
  ResourceMetadata,
  Version,
} from '@poppy-kit/protocol'
export { BROWSER_SCOPE } from '@poppy-kit/protocol'
export { type Agent, type AgentOptions, type Company, createAgent, type SessionOptions } from './agent.ts'
export type { ApiInit } from './apis/api-call.ts'
export { type ApiDescription, type ApiOperation, parseApiDescription } from './apis/api-description.ts'
export type { McpServer, Tool, ToolResult } from './apis/mcp.ts'
export { type Feedback, parseTasks, type Skill, type Tasks } from './apis/tasks.ts'
export type { Conversation, SendOptions } from './conversations/conversation.ts'
export type {
  ConversationEvent,
  ConversationState,
  Message,
  OutgoingMessage,
  StreamEvent,
} from './conversations/events.ts'
export { parseConversationEvent, parseConversationState } from './conversations/parsers.ts'
export type { DiscoverOptions } from './discovery/discover.ts'
export {
  parseDocumentV1,
  parseDocumentV01,
  parseIssuerMetadata,
  parseJson,
  parseResourceMetadata,
} from './discovery/parsers.ts'
export type { CompanyProfile, ScopeInfo, SignInOffers } from './discovery/profile.ts'
export { PoppyError, RateLimitError, RefusalError, ScopeError } from './errors.ts'
export { type Allow, checkUrl, classifyHost } from './http/addresses.ts'
export { type Challenge, parseChallenges, parseRetryAfter } from './http/error-responses.ts'
export {
  generateOperatorJwk,
  importOperatorKey,
  type Operator,
  type OperatorKey,
  signAsOperator,
} from './http/operator-signature.ts'
export type { Fetch } from './http/transport.ts'
export { clientMetadata, type Identity, keySet } from './oauth/identity.ts'
export {
  type SessionClaims,
  type SignedRequest,
  type SignOptions,
  signBrowserAssertion,
  signClientAssertion,
  signDelegation,
  signDpopProof,
  signSessionAssertion,
  signSessionJwt,
} from './oauth/jwts.ts'
export {
  generatePrivateJwk,
  generateSigningKey,
  importSigningKey,
  type SigningAlgorithm,
  type SigningKey,
} from './oauth/keys.ts'
export { parseTokenResponse, type TokenResponse } from './oauth/oauth-client.ts'
export type { AgentStorage } from './oauth/user-repository.ts'
export {
  type Approval,
  ApprovalRequiredError,
  type Decline,
  DeclinedError,
  type Operation,
  type OperationTerms,
  type Outcome,
} from './operations/operation.ts'
export { approvalHeader, parseDecline, parseOperationV1 } from './operations/operation-v1.ts'
export { parseOperationV01 } from './operations/operation-v01.ts'
export { type PageAction, parseOperationHeader } from './operations/page-operation.ts'
export { Secret } from './secret.ts'
export type { Session } from './session.ts'
export type { SignInOptions, SignInResult } from './sign-in/attempt.ts'
export { type DeviceAuthorization, type DeviceSignIn, parseDeviceAuthorization } from './sign-in/device.ts'
export type { DirectSignIn } from './sign-in/direct.ts'
export type { MediatedSignInOptions } from './sign-in/mediated.ts'
export type { CallOptions, Clock } from './time.ts'
export { type BrowserDriver, type Joined, type JoinOptions, readJoinCode } from './website/join.ts'
export type { Website } from './website/website.ts'

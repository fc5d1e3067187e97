import type { Agent } from '../agents/agent-fetcher.ts'
import type { AgentStatus } from '../agents/agent-status.ts'
import type { Client } from '../agents/client-auth.ts'
import type { AuthContext, RateLimitSubject } from '../auth/auth-context.ts'
import type { Grant } from '../auth/grants.ts'
import type { Nonces } from '../auth/nonces.ts'
import type { AccessToken } from '../auth/tokens.ts'
import type { Form } from '../http/body.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { Count } from '../store/store.ts'
import type { ActivityLog } from './activity-log.ts'
import type { AdminConversations, AdminOperations } from './admin-hooks.ts'
import type { AppendOperationResult, ApprovalGuardFactory, ConversationOperations } from './operations.ts'

/** A grant type that completes a sign-in at the token endpoint. */
export interface SignInGrantType {
  /** Whether only 1.0 has it. Otherwise a request with `session_id` is 0.1, and one without is 1.0. */
  v1Only?: boolean
  /** Whether `scope` is the sign-in's requested scope. Otherwise it downscopes the first access token. */
  readsScope?: boolean
  /** Returns the pending grant that the request identifies, or throws. The token endpoint then redeems it once. */
  findPendingGrant(request: { ctx: RequestContext; form: Form; client: Client }): Promise<Grant>
}

/** Imports the tokens of an external OAuth server. */
export interface TokenImporter {
  /** Validates an agent's token, and returns a record that depends on a grant, as the kit's own tokens do. */
  import(ctx: RequestContext, token: string, agent: Agent, agentStatus: AgentStatus): Promise<AccessToken>
  /** Revokes the access of `clientId`, or of every agent, to `account`. */
  disconnect(account: string, clientId: string | undefined): Promise<void>
}

/** Returns the counters that the verifier increments in its own store call, which saves the rate limiter a call. */
export type CounterSelector = (subject: RateLimitSubject) => Count[]

/** Runs `run` inside a span. `name` and `attributes` must not hold a secret. */
export type Trace = <T>(
  work: 'verify' | 'store' | 'fetch' | 'operation',
  name: string | undefined,
  run: () => Promise<T>,
  attributes?: Record<string, string | undefined>,
) => Promise<T>

/** The slots that one middleware fills for another, so that neither imports the other. */
export interface SiteHooks {
  /** Set by `instrumentSite`. */
  trace?: Trace
  /** Set by `tokenEndpoint`, if it requires DPoP nonces. */
  nonces?: Nonces
  /** Set by the site-wide `rateLimit`. */
  counterSelector?: CounterSelector
  /** Set by `externalIssuer`. */
  externalTokens?: TokenImporter
  /** Set by `operations`. */
  operations?: ConversationOperations
  /** Set by `operations`, for the route table's `approval` entries. */
  createApprovalGuard?: ApprovalGuardFactory
  /** Set by `operations`: the authentication of each request that it dispatches in process. */
  dispatchedAuth?: WeakMap<object, AuthContext>
  /** Set by `conversations`. */
  appendOperationResult?: AppendOperationResult
  /** Set by `operations`. */
  adminOperations?: AdminOperations
  /** Set by `conversations`. */
  adminConversations?: AdminConversations
  /** Set by `createActivityLog`. */
  activityLog?: ActivityLog
  /** Set by `createActivityLog`. */
  activityRetentionDays?: number
  /** Added by `signIn`, keyed by `grant_type`. */
  readonly grantTypes: Map<string, SignInGrantType>
  /** The names of the site's login cookies, added by `browserSession`. */
  readonly loginCookies: string[]
  /** Set by `browserSession`: the cookies that a joined browser may receive while it acts as an account. */
  allowedCookies?: readonly string[]
  /** Called before the grants of `account` are revoked: all of them, or those of `clientId`. */
  readonly onDisconnect: ((account: string, clientId: string | undefined) => Promise<void>)[]
}

import { BROWSER_SCOPE, type Extensions, type Version } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import type { AgentStatus } from '../agents/agent-status.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { RouteInfo } from '../http/route-table.ts'
import type { SiteContext } from '../site/site-context.ts'

/** The interface through which an agent reaches the site. */
export type Channel = 'api' | 'web' | 'mcp' | 'conversation'

/**
 * The agent that sent a request: `req.poppy` in Express, `ctx.state.poppy` in Koa. It is `undefined` for non-agent
 * requests.
 */
export interface Caller {
  /** `id` is the verified `client_id`. `name` is self-asserted. */
  readonly agent: { readonly id: string; readonly name: string }
  /** The agent's user. No other agent can claim this id. A public MCP client has none. */
  readonly userId: string | undefined
  /** The Session's id, which is the same on every channel. No other agent or user can claim it. */
  readonly sessionId: string
  /** The site's own account id, once the user has signed in. On a request it is set only behind a guard. */
  readonly account: string | undefined
  /** The scopes that the user granted. It is empty if `account` is undefined. */
  readonly scopes: ReadonlySet<string>
  /** The interface on which the request arrived. */
  readonly channel: Channel
  /** The protocol version of the request. */
  readonly version: Version
  /** The approved operation that the route's handler is executing. Use its `id` as the idempotency key. */
  readonly operation?: { readonly id: string; readonly terms: Readonly<Record<string, unknown>> }
  /** The Agent ID (1.0 §5.1), as sent: which of the user's agents under `agent.id` is calling. It grants nothing. */
  readonly subagentId?: string
  /** In 1.0, the version of each extension that the site lists and the agent declared. It is undefined if there is none. */
  readonly extensions?: Readonly<Record<string, string>>
}

/** The identifiers by which a request is rate-limited. */
export interface RateLimitSubject {
  /** The grant that backs the request, if it is signed in. */
  readonly grantId?: string
  /** The agent's status. */
  readonly agentStatus: AgentStatus
  /** The agent's user, if it has one. */
  readonly userId: string | undefined
  /** The Session's id. */
  readonly sessionId: string
}

/** The result of authenticating a request: the {@link Caller}, and the details that other middleware needs. */
export interface AuthContext {
  /** The site that authenticated the request. */
  readonly site: SiteContext
  /** The caller, including its account before any guard has run. */
  readonly caller: Caller
  /** The agent's status when the request was authenticated. */
  readonly agentStatus: AgentStatus
  /** How the request was authenticated. The values are part of stored format 1. */
  readonly via: 'header' | 'cookie'
  /** Set if one of the kit's middleware serves the path. */
  readonly route: RouteInfo | undefined
  /** The grant that authorizes `caller.account`. */
  readonly grantId: string | undefined
  /** The scopes as granted, which may hold `poppy:browser-sign-in`. */
  readonly granted: readonly string[]
  /** The extensions that a 1.0 request, or its browser's join, declared. In 0.1 they are in the agent's metadata. */
  readonly extensions: Extensions
  /** The Session's id as a 1.0 agent chose it. */
  readonly sid?: string
  /** When the request's access token expires, in epoch milliseconds. */
  readonly expiresAt?: number
  /** The store key of the request's access token, if it has one. A stream passes it to `revalidateAuth`. */
  readonly accessTokenHash?: string
  /** In 0.1, the DPoP key that the request's access token is bound to. */
  readonly jkt?: string
  /** The id of the `BrowserSession` record, for a request authenticated by cookie. */
  readonly browserId?: string
  /** Set for a 1.0 browser that joined without a token. Its own login and session are not replaced. */
  readonly keepsOwnLogin?: boolean
  /** Set for a request that was dispatched in process: the 0.1 confirmation that dispatched it. */
  readonly confirmation?: RequestContext
}

/** Agents choose their User IDs, so each is only meaningful together with the agent. */
export function deriveUserId(clientId: string, chosenUserId: string): string {
  return `usr_${deriveId('user', clientId, chosenUserId)}`
}

/** The caller as handlers see it until a guard has checked its scopes. */
export function toAnonymousCaller(caller: Caller): Caller {
  return caller.account === undefined ? caller : { ...caller, account: undefined, scopes: new Set() }
}

/** The application sees only the scopes that it declared. */
export function getVisibleScopes(granted: readonly string[]): ReadonlySet<string> {
  const scopes = new Set(granted)
  scopes.delete(BROWSER_SCOPE)
  return scopes
}

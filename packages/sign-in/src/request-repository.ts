import {
  type AgentStatus,
  consumeQuota,
  getAddressQuota,
  isRevoked,
  type RequestContext,
  type SiteContext,
  type Table,
  toBrowserConsumer,
  toConsumer,
} from '@poppy-kit/core'
import { ProtocolError, rethrowAs, type Version } from '@poppy-kit/protocol'
import type { AgentDisplayInfo, SignInLimits } from './options.ts'
import { type RequestingClient, toAgentDisplayInfo } from './scope-negotiation.ts'

/** The length of 32 bytes in base64url. */
export const REQUEST_ID_LENGTH = 43
const DECIDED_TTL_MS = 3_600_000

/** The fields that Direct and Device requests share. All field names are part of stored format 1. */
export interface AuthorizationRequest {
  agent: AgentDisplayInfo
  /** Whether the agent is a public client (stored name). */
  keyless: boolean
  /** Pairs of a declared scope name and the alias that the agent used. */
  scopes: [string, string][]
  versions: Version[]
  revision: number
  expiresAt: number
  decision?: Decision
}

/** The user's decision on a request. */
export interface Decision {
  /** The hash of the CSRF token and the approved scopes, which identifies a repeated submission (stored name). */
  answer: string
  /** A denial has none. */
  grantId?: string
  /** The hash of the account that decided. Records of earlier releases have none. */
  accountHash?: string
}

export interface DirectRequest extends AuthorizationRequest {
  method: 'direct'
  redirectUri: string
  state?: string
  challenge: string
  /** The DPoP key that the code is bound to. */
  jkt?: string
  /** Whether `resource` named only MCP servers. */
  targetsMcp?: boolean
  /** Any browser can open a pushed request before `until`. `browsers` has the hashed secrets of those that did. */
  pushed?: { until: number; browsers: string[] }
}

export interface DeviceRequest extends AuthorizationRequest {
  method: 'device'
}

export type SignInRequest = DirectRequest | DeviceRequest

/** The stored data of an authorization code. */
export interface AuthorizationCodeRecord extends Pick<DirectRequest, 'redirectUri' | 'challenge'> {
  clientId: string
  grantId: string
}

/** A mediated sign-in that is waiting for its one-time code. */
export interface OneTimeCodeRecord {
  clientId: string
  /** In 0.1, the only Session that can complete the sign-in. */
  sessionId?: string
  grantId: string
  /** The hash of the code and the `sign_in_id`, which is not stored: a hash of six digits alone is easy to invert. */
  digest: string
  /** The number of remaining attempts (stored name). */
  guessesLeft: number
  sentTo: string
  expiresAt: number
}

/** Stores pending sign-ins and their codes. */
export class AuthorizationRequestRepository {
  readonly table: Table<SignInRequest>
  /** Keyed by the hash of the authorization code. */
  readonly authorizationCodes: Table<AuthorizationCodeRecord>
  /** The ids of device requests, keyed by the hash of the user code. */
  readonly userCodes: Table<string>
  /** Keyed by the hash of the `sign_in_id`. */
  readonly oneTimeCodes: Table<OneTimeCodeRecord>
  readonly #site: SiteContext
  readonly #limits: SignInLimits

  constructor(site: SiteContext, limits: SignInLimits) {
    this.#site = site
    this.#limits = limits
    this.table = site.storage.table('sign-in')
    this.authorizationCodes = site.storage.table('sign-in-code')
    this.userCodes = site.storage.table('user-code')
    this.oneTimeCodes = site.storage.table('one-time-code')
    site.accountIndex.register(this.oneTimeCodes, { getOwner: ({ grantId }) => ({ grantId }) })
  }

  buildRequest(
    { agent, agentStatus, versions }: RequestingClient,
    scopes: ReadonlyMap<string, string>,
  ): AuthorizationRequest {
    return {
      agent: toAgentDisplayInfo(this.#site, agent),
      keyless: agent.keyless,
      scopes: [...scopes],
      versions: [...versions],
      revision: agentStatus.revision,
      expiresAt: Date.now() + this.#limits.decisionSeconds * 1000,
    }
  }

  /**
   * Call before storing a request. Only an authenticated client consumes its domain's quota; otherwise anyone could
   * exhaust that quota by sending its `client_id`.
   */
  async consumeRequestQuota(ctx: RequestContext, authenticatedStatus: AgentStatus | undefined): Promise<void> {
    if (authenticatedStatus?.vetted) return
    const { agentSignInsPerMinute, anonymousSignInsPerMinute } = this.#limits
    const quota = authenticatedStatus
      ? { name: 'agentSignInsPerMinute', limit: agentSignInsPerMinute, key: authenticatedStatus.domainKey }
      : getAddressQuota(ctx, 'anonymousSignInsPerMinute', anonymousSignInsPerMinute)
    await consumeQuota(this.#site, quota, authenticatedStatus)
  }

  /**
   * Stores a new request, unless the record differs from `replaced`, so that a concurrent decision is never
   * overwritten. As for the quota, only an authenticated client is charged for it.
   */
  save(
    ctx: RequestContext,
    id: string,
    request: SignInRequest,
    ttlMs: number,
    authenticatedStatus?: AgentStatus,
    replaced?: SignInRequest,
  ): Promise<void> {
    const expect = this.table.change(id, replaced).value ?? null
    const consumer = authenticatedStatus ? toConsumer(authenticatedStatus) : toBrowserConsumer(ctx)
    return this.#site.storeUsage.writeRecord(
      consumer,
      { ...this.table.change(id, request, ttlMs), expect },
      {
        agentId: request.agent.id,
      },
    )
  }

  /** The record outlives `expiresAt`, so that a late poll gets `expired_token`. */
  getRecordTtlMs({ expiresAt }: { expiresAt: number }): number {
    return expiresAt - Date.now() + this.#limits.decisionSeconds * 1000
  }

  /** A decided request is kept longer, so that Back and its link show the result. */
  getDecidedTtlMs(request: SignInRequest): number {
    return Math.max(this.getRecordTtlMs(request), DECIDED_TTL_MS)
  }

  /** Returns a request that is decided, or else unexpired and not revoked. Throws if its agent is blocked. */
  async find(id: string): Promise<{ request: SignInRequest; agentStatus: AgentStatus } | undefined> {
    const request = await this.table.get(id)
    if (!request || !(request.decision || isPending(request))) return undefined
    const agentStatus = await this.#site.policy
      .requireAllowed(request.agent.id)
      .catch((error) => rethrowAs(createInvalidClientError, error))
    return isRevoked(agentStatus, request.revision) ? undefined : { request, agentStatus }
  }
}

export function isPending({ decision, expiresAt }: SignInRequest): boolean {
  return !decision && expiresAt > Date.now()
}

export function createRequestExpiredError(): ProtocolError {
  return new ProtocolError(
    400,
    'request_expired',
    'The sign-in request is unknown, has expired or was already approved or denied.',
  )
}

/** Uses status 400, because a 401 on a page would require a WWW-Authenticate challenge. */
export function createInvalidClientError(description: string): ProtocolError {
  return new ProtocolError(400, 'invalid_client', description)
}

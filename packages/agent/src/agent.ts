import { parseSecureUrl, VERSION_PROFILES, type Version } from '@poppy-kit/protocol'
import type { ApiDescription } from './apis/api-description.ts'
import { ServiceResolver } from './apis/service-resolver.ts'
import { type DiscoverOptions, discover } from './discovery/discover.ts'
import type { CompanyProfile } from './discovery/profile.ts'
import { PoppyError } from './errors.ts'
import type { Allow } from './http/addresses.ts'
import type { Operator } from './http/operator-signature.ts'
import { RetryAfterTracker } from './http/retry-after-tracker.ts'
import { SessionHttpClient } from './http/session-http-client.ts'
import { type Fetch, Transport } from './http/transport.ts'
import type { Identity } from './oauth/identity.ts'
import { importSigningKey } from './oauth/keys.ts'
import { OAuthClient } from './oauth/oauth-client.ts'
import type { SessionAdapter, SessionAdapterContext } from './oauth/session-adapter.ts'
import { createSessionAdapterV1, type SessionOptionsV1 } from './oauth/session-adapter-v1.ts'
import { createSessionAdapterV01 } from './oauth/session-adapter-v01.ts'
import { TokenManager } from './oauth/token-manager.ts'
import { type AgentStorage, UserRepository } from './oauth/user-repository.ts'
import { Session } from './session.ts'
import type { SessionContext } from './session-context.ts'
import { type ReopenSession, SessionContextRef } from './session-context-ref.ts'
import { type CallOptions, type Clock, systemClock, withAbortSignal } from './time.ts'

const SESSION_ADAPTER_FACTORIES: Record<
  Version,
  (context: SessionAdapterContext, options: SessionOptionsV1) => SessionAdapter | Promise<SessionAdapter>
> = {
  '0.1': createSessionAdapterV01,
  '1.0': createSessionAdapterV1,
}

/** Options of {@link createAgent}. */
export interface AgentOptions {
  /** The agent's client ID and signing key. */
  identity: Identity
  /** Signs each request that has `Poppy-Session` with Web Bot Auth, so that bot filters can recognize the operator. */
  operator?: Operator
  /** Additional destinations to allow. By default, only public HTTPS hosts on port 443 are allowed. */
  allow?: Allow
  /** Persists User IDs and sign-ins. The default is in memory and has the lifetime of the agent. */
  storage?: AgentStorage
  /** Sends every request. The default is the global `fetch`, or `guardedFetch` in `poppy-kit/agent/node`. */
  fetch?: Fetch
  /** The time source. The default is the system clock. */
  clock?: Clock
  /** The timeout for response headers, and separately for each body that the client reads. The default is 30,000. */
  timeoutMs?: number
}

/** A protocol client for one agent identity. */
export interface Agent {
  /**
   * Fetches and cross-validates a company's discovery documents. The caller should cache the result.
   *
   * @example const company = await agent.discover('rooms.example')
   */
  discover(site: string | URL, options?: DiscoverOptions): Promise<Company>
}

/** Options of `company.session()`. */
export interface SessionOptions extends CallOptions, SessionOptionsV1 {
  /** `false` starts signed out even if the user has a stored sign-in. */
  resume?: boolean
}

/** A discovered company. */
export interface Company extends CompanyProfile {
  /**
   * Starts a Session, signed in if the user has a stored sign-in. `user` is your own identifier for the user and is
   * never sent to the company. Without it, the Session has a temporary User ID and cannot sign in.
   */
  session(user?: string, options?: SessionOptions): Promise<Session>
  /** Fetches the listed OpenAPI descriptions and their operations. */
  describeApis(options?: CallOptions): Promise<ApiDescription[]>
}

/**
 * Creates an agent that needs only Web APIs. It rejects URLs with a private host but cannot check the result of DNS
 * resolution. In Node, use `createAgent` from `poppy-kit/agent/node`, which does.
 *
 * @example
 * const company = await createAgent({ identity }).discover('rooms.example')
 * const session = await company.session('user-42')
 * const rooms = await session.fetch('/api/rooms')
 */
export function createAgent(options: AgentOptions): Agent {
  const { identity, allow = {}, storage = new Map<string, string>(), clock = systemClock, timeoutMs = 30_000 } = options
  const { operator } = options
  if (operator && !parseSecureUrl(operator.directoryUrl, true)) {
    throw new PoppyError(
      'invalid_request',
      `operator.directoryUrl is ${JSON.stringify(operator.directoryUrl)}; expected an HTTPS URL.`,
    )
  }
  const transport = new Transport({
    operator,
    fetch: options.fetch ?? ((url, init) => fetch(url, init)),
    allow,
    clock,
    timeoutMs,
  })
  const users = new UserRepository(storage)
  const retryDeadlines = new Map<string, number>()

  async function startSession(
    company: Company,
    services: ServiceResolver,
    user: string | undefined,
    { resume = true, ...optionsV1 }: SessionOptions,
  ): Promise<SessionContext> {
    const { version } = company
    const { algorithms } = VERSION_PROFILES[version]
    if (!algorithms.includes(identity.key.alg)) {
      throw new PoppyError(
        'invalid_key',
        `identity.key.alg is ${identity.key.alg}; Poppy ${version} requires ${algorithms.join(' or ')}.`,
      )
    }
    // An empty `user` is probably a bug, and every affected user would share one sign-in.
    if (user !== undefined && !user)
      throw new PoppyError('invalid_request', 'user is empty; expected a non-empty string or undefined.')
    const anonymous = user === undefined
    // The record key is part of the stored format.
    const withRecord = (anonymous ? new UserRepository(new Map()) : users).createAccessor(
      JSON.stringify([identity.clientId, company.id, user]),
    )
    const record = await withRecord(async (stored) => stored)
    const { userId } = record
    const dpopKey = await importSigningKey(record.dpopKey)
    const retryAfterTracker = new RetryAfterTracker(clock, retryDeadlines, anonymous ? '' : userId)
    const oauth = new OAuthClient(transport, identity, company, dpopKey, retryAfterTracker)
    const adapter = await SESSION_ADAPTER_FACTORIES[version]({ identity, company, userId, oauth, clock }, optionsV1)
    const tokens = new TokenManager(
      { version, adapter, oauth, clock, withRecord },
      resume && company.issuer !== undefined,
    )
    await tokens.getToken({})
    const httpClient = new SessionHttpClient(transport, adapter, tokens, dpopKey, retryAfterTracker)
    return {
      identity,
      company,
      userId,
      anonymous,
      transport,
      services,
      oauth,
      adapter,
      tokens,
      httpClient,
      retryAfterTracker,
    }
  }

  /** `pinnedVersion` is the `version` option of `discover()`, if the caller set one. */
  function createCompany(
    profile: CompanyProfile,
    pinnedVersion: Version | undefined,
  ): { company: Company; services: ServiceResolver } {
    const services = new ServiceResolver(transport, profile, allow.anyPath)
    const company: Company = {
      ...profile,
      async session(user, { signal, ...sessionOptions } = {}) {
        signal?.throwIfAborted()
        const reopenSession: ReopenSession = async (rejectedContext) => {
          const newProfile = await discover(
            transport,
            profile.origin,
            { version: pinnedVersion },
            { 'cache-control': 'no-cache' },
          )
          if (newProfile.version === rejectedContext.company.version) return undefined
          const next = createCompany(newProfile, pinnedVersion)
          return startSession(next.company, next.services, user, {
            ...sessionOptions,
            resume: rejectedContext.tokens.signedIn,
          })
        }
        const context = await withAbortSignal(startSession(company, services, user, sessionOptions), signal)
        return new Session(new SessionContextRef(context, reopenSession))
      },
      async describeApis({ signal } = {}) {
        signal?.throwIfAborted()
        const entries = profile.apis.filter(({ type }) => type === 'openapi')
        return withAbortSignal(Promise.all(entries.map((entry) => services.getDescription(entry))), signal)
      },
    }
    return { company, services }
  }

  return {
    async discover(site, discoverOptions = {}) {
      return createCompany(await discover(transport, site, discoverOptions), discoverOptions.version).company
    },
  }
}

import { ConfigError, type Version } from '@poppy-kit/protocol'
import { createAccountIndex, eraseAccount, exportAccount, parseAccountId } from '../accounts/account-data.ts'
import type { AccountExport } from '../accounts/account-export.ts'
import type { AccountIndex } from '../accounts/account-index.ts'
import { type AgentControls, createAgentControls, revokeAgent } from '../agents/controls.ts'
import { AgentMetadataCache } from '../agents/metadata-cache.ts'
import { Policy } from '../agents/policy.ts'
import { BrowserSessionRepository } from '../auth/browser-sessions.ts'
import { type Connection, listConnections } from '../auth/connections.ts'
import { GrantRepository } from '../auth/grants.ts'
import { SessionRepository } from '../auth/sessions.ts'
import { TokenRepository } from '../auth/tokens.ts'
import { StoreUsage } from '../capacity/store-usage.ts'
import { RequestContext } from '../http/request-context.ts'
import { RouteTable } from '../http/route-table.ts'
import { wrapLoginHooks } from '../login/login-hooks.ts'
import type { PageOptions } from '../pages/options.ts'
import { memoryStore } from '../store/memory/memory-store.ts'
import { Storage } from '../store/storage.ts'
import { resolveDevelopmentMode } from './development.ts'
import { type AgentChange, Events, type EventType, type SiteEvent } from './events.ts'
import type { SiteHooks } from './hooks.ts'
import { InFlightRequests } from './in-flight-requests.ts'
import { checkIssuerHistory } from './issuer-history.ts'
import type { Limits } from './limits.ts'
import { MiddlewareRegistry } from './middleware-registry.ts'
import { Scopes } from './scopes.ts'
import type { Site } from './site.ts'
import { checkSiteOptions, type LoginHooks, type SiteOptions } from './site-options.ts'
import { Urls } from './urls.ts'
import type { ConfigWarning } from './warnings.ts'

const HEALTH_PROBE_TTL_MS = 1000

/** The implementation of {@link Site}, and the composition root of the services that middleware shares. */
export class SiteContext<Host = unknown> implements Site<Host> {
  readonly name: string
  readonly versions: readonly Version[]
  readonly agents: AgentControls

  readonly urls: Urls
  /** Whether the `versions` option was omitted. */
  readonly hasDefaultVersions: boolean
  /** Whether the site runs in local development, where the checks that protect a deployment are relaxed. */
  readonly isDevelopment: boolean
  /** Whether `development: true` was passed, and not inferred. */
  readonly isExplicitDevelopment: boolean
  readonly limits: Limits
  readonly scopes: Scopes
  readonly login: LoginHooks
  readonly otherwise: unknown
  readonly pages: PageOptions
  readonly events: Events = new Events()
  readonly inFlightRequests: InFlightRequests = new InFlightRequests()
  readonly registry: MiddlewareRegistry
  readonly routes: RouteTable = new RouteTable()
  readonly hooks: SiteHooks = { grantTypes: new Map(), loginCookies: [], onDisconnect: [] }
  readonly storage: Storage
  readonly storeUsage: StoreUsage
  readonly policy: Policy
  readonly agentCache: AgentMetadataCache
  readonly sessions: SessionRepository
  readonly grants: GrantRepository
  readonly tokens: TokenRepository
  readonly browserSessions: BrowserSessionRepository
  readonly accountIndex: AccountIndex

  readonly #warnings = new Map<string, ConfigWarning>()
  readonly #closeHooks: (() => unknown)[] = []
  readonly #readyChecks: (() => Promise<unknown>)[] = []
  #closed: Promise<void> | undefined

  constructor(input: SiteOptions<Host>) {
    const options = checkSiteOptions(input)
    this.name = options.name
    this.versions = options.versions
    this.hasDefaultVersions = input.versions === undefined
    this.urls = new Urls(options)
    this.isDevelopment = resolveDevelopmentMode(options, this.urls)
    this.isExplicitDevelopment = options.development === true
    this.limits = options.limits
    this.scopes = new Scopes(options.scopes)
    const { currentAccount, actAs, loginKeys, loginHeader, accountName, isAccountActive } = options
    this.login = wrapLoginHooks(this, { currentAccount, actAs, loginKeys, loginHeader, accountName, isAccountActive })
    this.otherwise = options.otherwise
    this.pages = options.pages
    this.registry = new MiddlewareRegistry(Boolean(options.store))
    this.storage = new Storage(options.store ?? memoryStore(), this)
    this.storeUsage = new StoreUsage(this)
    this.policy = new Policy(this, options.agents)
    this.agents = createAgentControls(this)
    this.agentCache = new AgentMetadataCache(this, options.agents)
    this.sessions = new SessionRepository(this)
    this.grants = new GrantRepository(this)
    this.tokens = new TokenRepository(this)
    this.browserSessions = new BrowserSessionRepository(this)
    this.accountIndex = createAccountIndex(this)
    if (this.isDevelopment && !this.urls.local && process.env.NODE_ENV === 'production') {
      this.warn(
        'development_public_origin',
        `development is true, but origin is ${this.urls.origin} and NODE_ENV is "production". Remove development from a deployed site.`,
      )
    }
  }

  get identifier(): string {
    return this.registry.issuer ?? this.urls.origin
  }

  /** The warnings that this process has raised, oldest first. */
  get warnings(): ConfigWarning[] {
    return [...this.#warnings.values()]
  }

  /**
   * Reports a configuration mistake, once per `code`, as a process warning and a `config.warning` event. `code` is a
   * snake_case literal that docs/reference/errors.md lists. `message` names the mistake and its fix, and no secret.
   */
  warn(code: string, message: string): void {
    if (this.#warnings.has(code)) return
    // A message may quote a path or a cookie name from a request, and is written to a terminal.
    const warning = { code, message: message.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, ' '), at: new Date() }
    this.#warnings.set(code, warning)
    process.emitWarning(warning.message, { code: `POPPY_${code.toUpperCase()}` })
    // Deferred, so that a listener that is added after the middleware is mounted receives the event.
    queueMicrotask(() => this.events.emit('config.warning', warning))
  }

  async ready(): Promise<void> {
    this.registry.validate()
    await this.storage.store.check?.()
    // A store outage must not stop the site from starting, and has already emitted `store.failed`.
    if (this.registry.hasStore && !this.isDevelopment) await checkIssuerHistory(this).catch(() => {})
    await Promise.all(this.#readyChecks.map((check) => check()))
  }

  on<Type extends EventType>(type: Type, listener: (event: SiteEvent<Type>) => unknown): () => void
  on(type: '*', listener: (event: SiteEvent) => unknown): () => void
  on(type: EventType | '*', listener: (event: SiteEvent) => unknown): () => void {
    return this.events.on(type, listener)
  }

  connectedAgents(account: string | number): Promise<Connection[]> {
    return listConnections(this, String(account))
  }

  async disconnect(account: string | number, clientId?: string): Promise<void> {
    await (this.hooks.externalTokens ?? this.grants).disconnect(parseAccountId('disconnect', account), clientId)
  }

  exportAccount(account: string | number): Promise<AccountExport> {
    return exportAccount(this, account)
  }

  eraseAccount(account: string | number): Promise<void> {
    return eraseAccount(this, account)
  }

  revokeAgent(clientId: string, change?: AgentChange): Promise<void> {
    return revokeAgent(this, clientId, change)
  }

  signOutBrowser(host: Host): Promise<void> {
    const ctx = RequestContext.find(host, this)
    if (ctx?.auth) ctx.isolation.isSignOutCalled = true
    return this.browserSessions.signOut(host as object)
  }

  async health(): Promise<{ ok: boolean }> {
    try {
      // The write has no priority, so it fails as soon as unvetted agents' writes do.
      await Promise.all([this.policy.refresh(), this.storage.table('health').put('probe', true, HEALTH_PROBE_TTL_MS)])
      return { ok: true }
    } catch {
      return { ok: false }
    }
  }

  onReady(check: () => Promise<unknown>): void {
    this.#readyChecks.push(check)
  }

  onClose(closer: () => unknown): void {
    this.#closeHooks.push(closer)
  }

  close(): Promise<void> {
    this.#closed ??= this.#shutDown()
    return this.#closed
  }

  async #shutDown(): Promise<void> {
    await Promise.allSettled(this.#closeHooks.map(async (closer) => closer()))
    await this.inFlightRequests.drain()
    this.events.flush()
    await this.hooks.activityLog?.flush()
    await this.storage.store.close()
  }
}

/** Returns the implementation behind a public `site` argument. JavaScript callers can omit the argument by mistake. */
export function toSiteContext<Host>(site: Site<Host>): SiteContext<Host> {
  if (site instanceof SiteContext) return site
  throw new ConfigError(
    'invalid_site',
    `The first argument must be the result of createSite(), as in app.use(verifier(site)); received ${typeof site}.`,
  )
}

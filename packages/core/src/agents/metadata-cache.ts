import { type ClientMetadata, parseClientId, unavailable, ValidationError } from '@poppy-kit/protocol'
import { FetchError, type Jwt, type JwtHeader, KEY_BYTES, type PublicKey, verifyJwt } from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import type { Consumer } from '../capacity/shares.ts'
import { SlotQueue } from '../capacity/slot-queue.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { Table } from '../store/table.ts'
import { runInBackground } from '../util/async.ts'
import { type Agent, AgentFetcher } from './agent-fetcher.ts'
import type { AgentStatus } from './agent-status.ts'
import type { AgentOptions } from './options.ts'
import { consumeQuota, consumeQuotas, getAddressQuota, getCacheBytes } from './quotas.ts'

interface CacheEntry {
  agent: Agent
  /** The registration that the entry was built from, if any. A changed registration invalidates the entry. */
  registered: ClientMetadata | undefined
  /**
   * The agent's last revocation at fetch time. A later revocation invalidates the entry, because its keys may have
   * leaked.
   */
  minValidRevision: number
  freshUntil: number
  usableUntil: number
  /** When a missing key may next cause a fetch. */
  refetchAt: number
  verified: boolean
}

const TRANSIENT_FETCH_ERRORS = ['unreachable', 'timeout', 'server_error']
const MAX_KEYS_TRIED = 4

/** Caches agents' metadata and keys. Fetches are limited, because an untrusted client chooses the URL. */
export class AgentMetadataCache {
  readonly #site: SiteContext
  readonly fetcher: AgentFetcher
  /** Agents that were verified before, by any process. */
  readonly #verifiedAgents: Table<true>
  readonly #entries = new LRUCache<string, CacheEntry>({
    maxSize: getCacheBytes(32),
    sizeCalculation: ({ agent }) => estimateAgentBytes(agent),
  })
  readonly #failures = new LRUCache<string, { description: string; retryAt: number }>({
    maxSize: getCacheBytes(2),
    sizeCalculation: ({ description }, clientId) => 256 + clientId.length + 2 * description.length,
  })
  readonly #pendingLoads = new Map<string, Promise<CacheEntry>>()
  readonly #fetchSlots: SlotQueue

  constructor(site: SiteContext, options: AgentOptions) {
    this.#site = site
    this.#fetchSlots = new SlotQueue(site.limits.concurrentFetches)
    this.fetcher = new AgentFetcher(site, options)
    this.#verifiedAgents = site.storage.table('known-agent')
  }

  /** Returns the agent if its cache entry is fresh. */
  getFresh(agentStatus: AgentStatus): Agent | undefined {
    const entry = this.#getEntry(agentStatus)
    return entry && entry.freshUntil > Date.now() ? entry.agent : undefined
  }

  /**
   * Returns the agent, and fetches it on a cache miss. Throws a {@link ValidationError} if the fetch or validation
   * fails.
   */
  async load(ctx: RequestContext | undefined, agentStatus: AgentStatus): Promise<Agent> {
    return this.getFresh(agentStatus) ?? (await this.#reload(ctx, agentStatus)).agent
  }

  /** Verifies a JWT with the agent's published keys, and returns the one that signed it. */
  async verify(
    ctx: RequestContext,
    agentStatus: AgentStatus,
    jwt: Jwt,
    header: JwtHeader,
  ): Promise<{ agent: Agent; key: PublicKey }> {
    const wasCached = this.getFresh(agentStatus) !== undefined
    let agent = await this.load(ctx, agentStatus)
    let key: PublicKey
    try {
      key = verifyWithAgentKeys(agent, jwt, header)
    } catch (error) {
      // The agent may have added a key since the last fetch. Any client can trigger this refetch, so it is throttled.
      const entry = this.#getEntry(agentStatus)
      const isKeyKnown = header.kid !== undefined && agent.keys.some(({ kid }) => kid === header.kid)
      if (!wasCached || isKeyKnown || !entry) throw error
      if (!this.#pendingLoads.has(agentStatus.clientId)) {
        if (entry.refetchAt > Date.now()) throw error
        entry.refetchAt = Date.now() + this.#site.limits.keyRefetchSeconds * 1000
      }
      agent = (await this.#reload(ctx, agentStatus)).agent
      key = verifyWithAgentKeys(agent, jwt, header)
    }
    this.#markVerified(agentStatus)
    return { agent, key }
  }

  #getEntry({ clientId, registered, minValidRevision }: AgentStatus): CacheEntry | undefined {
    const entry = this.#entries.get(clientId)
    return entry && entry.registered === registered && entry.minValidRevision >= minValidRevision ? entry : undefined
  }

  #markVerified(agentStatus: AgentStatus): void {
    const entry = this.#getEntry(agentStatus)
    if (!entry || entry.verified) return
    entry.verified = true
    // This record only exempts the agent from fetch quotas, and a store failure has already emitted `store.failed`.
    runInBackground(this.#verifiedAgents.put(agentStatus.agentKey, true, this.#site.limits.accountTokenSeconds * 1000))
  }

  #reload(ctx: RequestContext | undefined, agentStatus: AgentStatus): Promise<CacheEntry> {
    const { clientId } = agentStatus
    const loading =
      this.#pendingLoads.get(clientId) ??
      this.#fetch(ctx, agentStatus).finally(() => this.#pendingLoads.delete(clientId))
    this.#pendingLoads.set(clientId, loading)
    return loading
  }

  async #fetch(ctx: RequestContext | undefined, agentStatus: AgentStatus): Promise<CacheEntry> {
    const { clientId, registered, minValidRevision } = agentStatus
    const { limits, urls } = this.#site
    if (!registered) parseClientId(clientId, urls.local)
    const failure = this.#failures.get(clientId)
    if (failure && failure.retryAt > Date.now() && !registered?.jwks) throw new ValidationError(failure.description)

    const previous = this.#getEntry(agentStatus)
    const isKnown = registered || previous?.verified || (await this.#verifiedAgents.get(agentStatus.agentKey))
    // Background work has no `ctx`. Its agent was already verified, and there is no client address to count against.
    const refundNewAgent =
      !isKnown && !previous && ctx ? await this.#consumeFirstFetchQuota(ctx, agentStatus) : undefined
    const staleEntry = previous && previous.usableUntil > Date.now() ? previous : undefined
    const consumer = toFetchConsumer(agentStatus, Boolean(isKnown))
    const releaseSlot = await this.#fetchSlots.acquire(consumer, staleEntry ? 0 : limits.fetchTimeoutMs)
    if (!releaseSlot) {
      this.#emitUnavailable(
        clientId,
        'busy',
        `No fetch slot is free; concurrentFetches is ${limits.concurrentFetches}.`,
      )
      if (staleEntry) return staleEntry
      await refundNewAgent?.()
      throw unavailable('Too many agent metadata fetches are in flight (concurrentFetches). Retry later.')
    }

    try {
      const { agent, freshSeconds } = await this.fetcher.fetch(agentStatus, ctx)
      const freshUntil = Date.now() + freshSeconds * 1000
      const usableUntil = freshUntil + limits.agentStaleSeconds * 1000
      const refetchAt = previous?.refetchAt ?? 0
      const entry = { agent, registered, minValidRevision, freshUntil, usableUntil, refetchAt, verified: false }
      this.#entries.set(clientId, entry)
      return entry
    } catch (error) {
      // Any client can name nonexistent URLs on another party's domain, so only existing agents count against it.
      if (refundNewAgent) runInBackground(refundNewAgent())
      return this.#handleFetchFailure(clientId, previous, error)
    } finally {
      releaseSlot()
    }
  }

  /** Returns a function that refunds `newAgentsPerMinute`, if it was consumed. */
  async #consumeFirstFetchQuota(
    ctx: RequestContext,
    agentStatus: AgentStatus,
  ): Promise<(() => Promise<unknown>) | undefined> {
    const site = this.#site
    const { firstFetchesPerMinute, newAgentsPerMinute } = site.limits
    const addressQuota = getAddressQuota(ctx, 'firstFetchesPerMinute', firstFetchesPerMinute)
    // Any client can send a URL on a vetted domain. A separate counter prevents requests for other domains from
    // exhausting this quota.
    if (agentStatus.vetted) addressQuota.key = `vetted ${addressQuota.key}`
    await consumeQuota(site, addressQuota, agentStatus)
    if (agentStatus.vetted) return undefined
    return consumeQuotas(
      site,
      [{ name: 'newAgentsPerMinute', limit: newAgentsPerMinute, key: agentStatus.domainKey }],
      agentStatus,
    )
  }

  /** Serves the stale entry after a transient failure, but not after the host returns an invalid response. */
  #handleFetchFailure(clientId: string, previous: CacheEntry | undefined, error: unknown): CacheEntry {
    if (!(error instanceof FetchError || error instanceof ValidationError)) throw error
    const reason = error instanceof FetchError ? error.code : 'invalid_document'
    const retryAt = Date.now() + this.#site.limits.agentFailureSeconds * 1000
    this.#emitUnavailable(clientId, reason, error.message)
    if (previous && TRANSIENT_FETCH_ERRORS.includes(reason) && previous.usableUntil > Date.now()) {
      previous.freshUntil = Math.max(previous.freshUntil, Math.min(retryAt, previous.usableUntil))
      return previous
    }
    const detail = this.#site.urls.local ? ` ${error.message}` : ''
    const description =
      error instanceof ValidationError
        ? error.message
        : `The agent's metadata and keys must be JSON, served from a public address with status 200 and no redirect.${detail}`
    this.#entries.delete(clientId)
    this.#failures.set(clientId, { description, retryAt })
    throw new ValidationError(description)
  }

  #emitUnavailable(agentId: string, reason: string, detail: string): void {
    this.#site.events.emit('agent.unavailable', { agentId, reason, detail })
  }
}

/**
 * A fetch precedes authentication, so an agent that was verified before takes the place of a grant. Any client can
 * become verified, so its domain's share still applies.
 */
function toFetchConsumer({ vetted, domainKey }: AgentStatus, isKnown: boolean): Consumer {
  return vetted ? { capacityClass: 'vetted' } : { capacityClass: isKnown ? 'granted' : 'anonymous', domainKey }
}

function verifyWithAgentKeys(agent: Agent, jwt: Jwt, { alg, kid }: JwtHeader): PublicKey {
  const keys = agent.keys.filter((key) => (kid === undefined || key.kid === kid) && key.algorithms.includes(alg))
  if (keys.length === 0) {
    const fix = alg === 'RS256' ? ' An RS256 key needs alg set to RS256 in its JWK.' : ''
    throw new ValidationError(`${jwt.label}'s kid and alg match no key that the agent publishes.${fix}`)
  }
  if (keys.length > MAX_KEYS_TRIED)
    throw new ValidationError(
      `${jwt.label} needs a kid that names one of the agent's keys: ${keys.length} keys match, and the maximum is ${MAX_KEYS_TRIED}.`,
    )
  return verifyJwt(jwt, alg, keys)
}

/** Estimates an entry's size. The agent controls the size of its documents, so the cache is limited in bytes. */
function estimateAgentBytes({ id, logoUri = '', keys, redirectUris, extensions }: Agent): number {
  const texts = [id, logoUri, ...redirectUris, ...[...extensions].flat(), ...keys.map(({ kid }) => kid ?? '')]
  return 4096 + KEY_BYTES * keys.length + texts.reduce((size, text) => size + 64 + 2 * text.length, 0)
}

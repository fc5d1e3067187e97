import { unescape as percentDecode } from 'node:querystring'
import {
  type AgentStatus,
  consumeQuota,
  getCacheBytes,
  type RequestContext,
  type SiteContext,
  SlotPool,
  toConsumer,
} from '@poppy-kit/core'
import { ConfigError, MAX_URL_LENGTH, ProtocolError, parseSecureUrl, ValidationError } from '@poppy-kit/protocol'
import { FetchError, KEY_BYTES } from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import { type DirectoryKey, importDirectoryKeys } from './keys.ts'

/** The location of an operator's keys. */
export interface Directory {
  /** The URL to fetch. */
  url: string
  /** The operator identifier: the normalized URL without its query (Web Bot Auth §5.5). */
  operator: string
}

interface CacheEntry {
  keys: DirectoryKey[]
  freshUntil: number
  usableUntil: number
  /** When an unknown `keyid` may next cause a fetch. */
  refetchAt: number
}

const WELL_KNOWN_PATH = '/.well-known/http-message-signatures-directory'

/** Returns `undefined` unless `text` is an HTTPS URL. A bare origin means its well-known directory. */
export function parseDirectoryUrl(text: string, allowLoopback: boolean): Directory | undefined {
  const url = text.length <= MAX_URL_LENGTH && parseSecureUrl(text, allowLoopback)
  if (!url) return undefined
  const path = url.pathname === '/' ? WELL_KNOWN_PATH : url.pathname
  // RFC 3986 §6.2.2: unreserved characters are decoded, and other escapes are in upper case.
  const normalizedPath = path.replace(/%[0-9a-f]{2}/gi, (escaped) =>
    /^[\w.~-]$/.test(percentDecode(escaped)) ? percentDecode(escaped) : escaped.toUpperCase(),
  )
  const operator = url.origin + normalizedPath
  return { url: operator + url.search, operator }
}

/** Caches key directories by URL. Fetches are limited, because the agent chooses the URL. */
export class DirectoryCache {
  readonly #site: SiteContext
  /** The only directories that may be fetched, by operator identifier. Undefined allows any. */
  readonly #configured: Map<string, Directory> | undefined
  readonly #entries = new LRUCache<string, CacheEntry>({
    maxSize: getCacheBytes(8),
    sizeCalculation: ({ keys }, url) => 512 + url.length + KEY_BYTES * keys.length,
  })
  readonly #fetchSlots: SlotPool
  readonly #pendingLoads = new Map<string, Promise<void>>()

  constructor(site: SiteContext, urls: readonly string[] | undefined) {
    this.#site = site
    this.#fetchSlots = new SlotPool(site.limits.concurrentFetches)
    const directories = urls?.map((url): [string, Directory] => {
      const directory = parseDirectoryUrl(url, site.urls.local)
      if (directory) return [directory.operator, directory]
      throw new ConfigError(
        'invalid_url',
        `operatorSignatures' directories must be HTTPS URLs; received ${JSON.stringify(url)}.`,
      )
    })
    this.#configured = directories && new Map(directories)
  }

  /** Returns the key that `requested` publishes under `thumbprint`, if it is valid now. */
  async findKey(
    ctx: RequestContext,
    requested: Directory,
    thumbprint: string,
    agentStatus: AgentStatus,
  ): Promise<DirectoryKey | undefined> {
    const url = this.#configured ? this.#configured.get(requested.operator)?.url : requested.url
    if (url === undefined) return undefined
    const findCachedKey = (): DirectoryKey | undefined => {
      const entry = this.#entries.get(url)
      const now = Date.now()
      const keys = entry && entry.usableUntil > now ? entry.keys : []
      return keys.find((key) => key.thumbprint === thumbprint && key.nbf * 1000 <= now && now < key.exp * 1000)
    }
    const entry = this.#entries.get(url)
    if (
      !entry ||
      Date.now() >= Math.min(entry.freshUntil, findCachedKey() ? Number.POSITIVE_INFINITY : entry.refetchAt)
    )
      await (this.#pendingLoads.get(url) ?? this.#startLoad(ctx, url, agentStatus))
    return findCachedKey()
  }

  #startLoad(ctx: RequestContext, url: string, agentStatus: AgentStatus): Promise<void> | undefined {
    const releaseSlot = this.#configured ? undefined : this.#fetchSlots.tryAcquire(toConsumer(agentStatus))
    if (!this.#configured && !releaseSlot) return undefined
    const loading = this.#load(ctx, url, agentStatus).finally(() => {
      releaseSlot?.()
      this.#pendingLoads.delete(url)
    })
    this.#pendingLoads.set(url, loading)
    return loading
  }

  async #load(ctx: RequestContext, url: string, agentStatus: AgentStatus): Promise<void> {
    const { limits, agentCache, events } = this.#site
    const previous = this.#entries.get(url)
    try {
      if (!this.#configured && !agentStatus.vetted && !previous?.keys.length) {
        const key = `operator ${agentStatus.domainKey}`
        await consumeQuota(
          this.#site,
          { name: 'newAgentsPerMinute', limit: limits.newAgentsPerMinute, key },
          agentStatus,
        )
      }
      const { document, freshSeconds = limits.agentCacheDefaultSeconds } = await agentCache.fetcher.fetchDocument(
        url,
        ctx,
      )
      const ttlSeconds = Math.max(limits.agentCacheMinSeconds, Math.min(freshSeconds, limits.agentCacheMaxSeconds))
      const freshUntil = Date.now() + ttlSeconds * 1000
      this.#entries.set(url, {
        keys: importDirectoryKeys(document),
        freshUntil,
        usableUntil: freshUntil + limits.agentStaleSeconds * 1000,
        refetchAt: Date.now() + limits.keyRefetchSeconds * 1000,
      })
    } catch (error) {
      // The quota is one agent's, so exceeding it must not mark the directory as failed for other agents.
      if (error instanceof ProtocolError) return
      if (!(error instanceof FetchError || error instanceof ValidationError)) throw error
      events.emit('operator.unavailable', {
        agentId: agentStatus.clientId,
        directory: url.replace(/\?.*/, ''),
        reason: error instanceof FetchError ? error.code : 'invalid_document',
        detail: error.message,
      })
      // A failed fetch does not evict the cached keys (Web Bot Auth §6.10).
      const retryAt = Date.now() + limits.agentFailureSeconds * 1000
      const freshUntil = Math.max(retryAt, previous?.freshUntil ?? 0)
      this.#entries.set(url, { keys: [], usableUntil: 0, ...previous, freshUntil, refetchAt: retryAt })
    }
  }
}

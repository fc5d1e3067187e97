import type { ApiEntry } from '@poppy-kit/protocol'
import { fetchResourceMetadata } from '../discovery/documents.ts'
import type { CompanyProfile } from '../discovery/profile.ts'
import { hasCode, PoppyError, RefusalError } from '../errors.ts'
import type { Transport } from '../http/transport.ts'
import { withAbortSignal } from '../time.ts'
import { CLIENT_PROFILES } from '../versions.ts'
import { type ApiDescription, fetchDescription } from './api-description.ts'

/** Selects the access token for a service. Without `resource`, it selects the default token. */
export interface Audience {
  resource?: string
  mcp?: boolean
  /** Limits a signed-in token to these scopes (RFC 6749 §6). */
  scopes?: readonly string[]
}

/** Called only when a token is needed, because resolving the audience can require requests. */
export type AudienceResolver = () => Audience | Promise<Audience>

/** How long a failed document fetch stays cached, so that it is not repeated for every call. */
const FAILURE_TTL_MS = 30_000

type PromiseCache<T> = Map<string, { promise: Promise<T>; expiresAt: number }>

/** Maps URLs to a company's listed services, so that credentials are sent only to those. Shared by its Sessions. */
export class ServiceResolver {
  readonly #transport: Transport
  readonly #company: CompanyProfile
  readonly #anyPath: boolean
  readonly #descriptions: PromiseCache<ApiDescription> = new Map()
  readonly #audiences: PromiseCache<Audience> = new Map()

  constructor(transport: Transport, company: CompanyProfile, anyPath = false) {
    this.#anyPath = anyPath
    this.#transport = transport
    this.#company = company
  }

  getDescription(entry: ApiEntry): Promise<ApiDescription> {
    return this.#getCached(this.#descriptions, entry.url, () => fetchDescription(this.#transport, entry))
  }

  /** Returns the audience of an API call. Throws if `url` is outside every listed API, even on its host (1.0 §5.2). */
  async resolveApiAudience(url: URL, signal?: AbortSignal): Promise<AudienceResolver> {
    const { origin, apis, name } = this.#company
    const mcp = apis.find((entry) => entry.type === 'mcp' && isSameEndpoint(url, entry.url))
    if (mcp) return () => ({ resource: mcp.url, mcp: true })
    const { server, failure } = await withAbortSignal(this.#findServer(url), signal)
    if (server) return () => this.resolveAudience(server.url, server.entry)
    // Without a usable API description, any URL on the company's origin is accepted.
    const isUndescribed = failure !== undefined || !apis.some(({ type }) => type === 'openapi')
    if (url.origin === origin && (isUndescribed || this.#anyPath)) return () => ({})
    throw failure ?? new PoppyError('unknown_destination', `${url.origin}${url.pathname} is in no API of ${name}.`)
  }

  /** Draft 0.1 lists a service's `resource` in its entry. In 1.0, the service publishes it (1.0 §4.5). */
  async resolveAudience(service: string, entry: { resource?: string }): Promise<Audience> {
    const { version, origin } = this.#company
    if (CLIENT_PROFILES[version].listsResourceInEntry) return { resource: entry.resource }
    if (service === origin) return {}
    return this.#getCached(this.#audiences, service, async () => {
      const metadata = await fetchResourceMetadata(this.#transport, service).catch((error) => {
        // A catch-all page or a redirect also means that there is no document. A 5xx is inconclusive.
        const isServerError = error.cause instanceof RefusalError && error.cause.status >= 500
        if (isServerError || !hasCode(error, 'discovery_failed', 'invalid_response')) throw error
      })
      return metadata && [service, `${service}/`].includes(metadata.resource) ? { resource: metadata.resource } : {}
    })
  }

  #getCached<T>(cache: PromiseCache<T>, key: string, find: () => Promise<T>): Promise<T> {
    const { clock } = this.#transport
    const cached = cache.get(key)
    if (cached && cached.expiresAt > clock.now()) return cached.promise
    const entry = { promise: find(), expiresAt: Infinity }
    cache.set(key, entry)
    entry.promise.catch(() => {
      entry.expiresAt = clock.now() + FAILURE_TTL_MS
    })
    return entry.promise
  }

  /** Finds the listed server with the longest URL prefix of `url`. One invalid description does not affect others. */
  async #findServer(url: URL): Promise<{ server?: { url: string; entry: ApiEntry }; failure?: unknown }> {
    const entries = this.#company.apis.filter(({ type }) => type === 'openapi')
    const results = await Promise.allSettled(entries.map((entry) => this.getDescription(entry)))
    const [server] = results
      .flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))
      .flatMap(({ servers, entry }) => servers.map((server) => ({ url: server, entry })))
      .filter((server) => `${url.origin}${url.pathname}/`.startsWith(`${server.url}/`))
      .sort((a, b) => b.url.length - a.url.length)
    return { server, failure: results.find((result) => result.status === 'rejected')?.reason }
  }
}

export function isSameEndpoint(url: URL, endpoint: string): boolean {
  const other = URL.parse(endpoint)
  return url.origin === other?.origin && url.pathname === other.pathname
}

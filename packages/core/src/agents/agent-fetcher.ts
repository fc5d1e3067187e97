import {
  type ClientMetadata,
  checkPublishedAt,
  parseClientId,
  parseClientMetadata,
  parseSecureUrl,
  removeUnusableRedirects,
  sanitizeLine,
  VERSION_PROFILES,
} from '@poppy-kit/protocol'
import {
  type Algorithm,
  createGuardedDispatcher,
  type FetchedDocument,
  fetchDocument,
  importKeySet,
  type PublicKey,
} from '@poppy-kit/protocol/node'
import type { RequestContext } from '../http/request-context.ts'
import { canFetchLoopback } from '../site/development.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { AgentStatus } from './agent-status.ts'
import type { AgentOptions } from './options.ts'

/** An agent, as described by its metadata and key set. Only `id` and `host` are verified: the rest is self-asserted. */
export interface Agent {
  /** The `client_id`. */
  readonly id: string
  /** The sanitized `client_name`, or `host` if there is none. */
  readonly name: string
  /** The host of its `client_id`, to show beside its name. */
  readonly host: string
  /** The `logo_uri`, if it is an HTTPS URL. */
  readonly logoUri: string | undefined
  /** The allowed values of `redirect_uri`. */
  readonly redirectUris: readonly string[]
  /** The draft 0.1 extensions that it supports, with their versions. */
  readonly extensions: ReadonlyMap<string, string>
  /** Whether it is a public client (RFC 6749 §2.1), which publishes no keys. */
  readonly keyless: boolean
  /** Whether its metadata sets `dpop_bound_access_tokens`. */
  readonly requiresDpop: boolean
  /** The supported keys of its key set. */
  readonly keys: readonly PublicKey[]
}

type Dispatcher = ReturnType<typeof createGuardedDispatcher>

/** Fetches agents' metadata and keys, with one request in flight per URL. */
export class AgentFetcher {
  readonly #site: SiteContext
  readonly #dispatcher: Dispatcher
  readonly #loopbackDispatcher: Dispatcher
  readonly #inFlight = new Map<string, Promise<FetchedDocument>>()

  constructor(site: SiteContext, { allowPrivateHosts = [], proxyEnv }: AgentOptions) {
    const allowedHosts = new Set(allowPrivateHosts.map((host) => host.toLowerCase()))
    function createDispatcher(allowsLoopback: boolean): Dispatcher {
      const dispatcher = createGuardedDispatcher({
        timeoutMs: site.limits.fetchTimeoutMs,
        proxyEnv,
        isAddressAllowed: (kind, hostname) =>
          kind === 'public' || allowedHosts.has(hostname) || (kind === 'loopback' && allowsLoopback),
      })
      site.onClose(() => dispatcher.destroy())
      return dispatcher
    }
    this.#site = site
    this.#dispatcher = createDispatcher(false)
    this.#loopbackDispatcher = site.urls.local ? createDispatcher(true) : this.#dispatcher
  }

  async fetch(
    { clientId, registered }: AgentStatus,
    ctx: RequestContext | undefined,
  ): Promise<{ agent: Agent; freshSeconds: number }> {
    const { agentCacheMinSeconds, agentCacheMaxSeconds, agentCacheDefaultSeconds } = this.#site.limits
    let freshSeconds = agentCacheMaxSeconds
    const get = async (url: string): Promise<FetchedDocument['document']> => {
      const fetched = await this.fetchDocument(url, ctx)
      freshSeconds = Math.min(freshSeconds, fetched.freshSeconds ?? agentCacheDefaultSeconds)
      return fetched.document
    }
    const metadata = registered ?? parsePublishedMetadata(clientId, await get(clientId), this.#site.urls.local)
    const keySet = metadata.jwks ?? (metadata.jwks_uri ? await get(metadata.jwks_uri) : undefined)
    const agent = toAgent(metadata, keySet && importKeySet(keySet, getDefaultRsaAlgorithm(this.#site, metadata)))
    return { agent, freshSeconds: Math.max(freshSeconds, agentCacheMinSeconds) }
  }

  /** Fetches a JSON object from an untrusted URL, within the site's fetch limits. `ctx` is the request that names it. */
  fetchDocument(url: string, ctx: RequestContext | undefined): Promise<FetchedDocument> {
    const dispatcher = canFetchLoopback(this.#site, ctx) ? this.#loopbackDispatcher : this.#dispatcher
    const { fetchTimeoutMs: timeoutMs, fetchBytes: maxBytes, jsonDepth: maxDepth } = this.#site.limits
    const pendingFetch =
      this.#inFlight.get(url) ??
      fetchDocument(url, { dispatcher, timeoutMs, maxBytes, maxDepth }).finally(() => this.#inFlight.delete(url))
    this.#inFlight.set(url, pendingFetch)
    return pendingFetch
  }
}

/** A blind-signing PS384 key also yields RS256 signatures, so RS256 is assumed only if PS384 is ruled out. */
function getDefaultRsaAlgorithm({ versions }: SiteContext, metadata: ClientMetadata): Algorithm {
  const acceptsPs384 = versions.some((version) => VERSION_PROFILES[version].algorithms.includes('PS384'))
  return acceptsPs384 && metadata.token_endpoint_auth_signing_alg !== 'RS256' ? 'PS384' : 'RS256'
}

export function getAgentDomain(clientId: string): string {
  return URL.parse(clientId)?.host || clientId
}

function parsePublishedMetadata(
  clientId: string,
  document: FetchedDocument['document'],
  allowLoopback: boolean,
): ClientMetadata {
  const url = parseClientId(clientId, allowLoopback)
  const metadata = parseClientMetadata(removeUnusableRedirects(url, document), allowLoopback)
  checkPublishedAt(url, metadata)
  return metadata
}

function toAgent(metadata: ClientMetadata, keys: PublicKey[] | undefined): Agent {
  const host = getAgentDomain(metadata.client_id)
  const extensions = Object.entries(metadata.extensions ?? {}).map(([name, entry]) => [name, Object(entry).version])
  return {
    id: metadata.client_id,
    name: sanitizeLine(metadata.client_name ?? '', 60) || host,
    host,
    logoUri: parseSecureUrl(metadata.logo_uri ?? '', false)?.href,
    redirectUris: metadata.redirect_uris ?? [],
    extensions: new Map(extensions.filter((entry): entry is [string, string] => typeof entry[1] === 'string')),
    keyless: keys === undefined,
    requiresDpop: metadata.dpop_bound_access_tokens === true,
    keys: keys ?? [],
  }
}

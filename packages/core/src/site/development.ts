import { ConfigError } from '@poppy-kit/protocol'
import type { RequestContext } from '../http/request-context.ts'
import { isLocalRequest } from './proxy-headers.ts'
import type { SiteContext } from './site-context.ts'
import type { Urls } from './urls.ts'

/**
 * Returns whether the site runs in local development. A loopback origin elsewhere is an error: it is usually the
 * fallback of an unset environment variable, and would let anonymous callers make the site fetch loopback URLs.
 */
export function resolveDevelopmentMode({ development }: { development?: boolean }, urls: Urls): boolean {
  const isDevelopment = development ?? (urls.local && process.env.NODE_ENV !== 'production')
  if (isDevelopment || !urls.local) return isDevelopment
  throw new ConfigError(
    'loopback_origin',
    `origin is the loopback address ${JSON.stringify(urls.origin)}, but ` +
      `${development === false ? 'development is false' : 'NODE_ENV is "production"'}. Pass the site's public origin, ` +
      'such as "https://rooms.example", or pass createSite({ development: true }) to run a production build locally.',
  )
}

/**
 * Whether a request may make the site fetch an agent's documents from a loopback address. A deployed site may lack both
 * its origin and `NODE_ENV`, so without `development: true` the request must be local too. Background work has no
 * `ctx`, and fetches only for agents that were verified before.
 */
export function canFetchLoopback(site: SiteContext, ctx: RequestContext | undefined): boolean {
  if (!site.urls.local) return false
  if (site.isExplicitDevelopment || !ctx || isLocalRequest(ctx)) return true
  site.warn(
    'loopback_origin_exposed',
    `origin is ${site.urls.origin}, but an agent's request came from another machine or through a proxy, so agents on ` +
      "loopback are not fetched for it. Pass the site's public origin, or createSite({ development: true }) for a local container or proxy.",
  )
  return false
}

import { parsePath, type SiteContext } from '@poppy-kit/core'
import type { Description, Operation, Server } from './description.ts'
import { createDescriptionError } from './source.ts'

/** Where the application serves an API. */
export interface Base {
  /** Undefined for a server that is not tied to one of the site's origins. */
  origin: string | undefined
  /** The path as the application sees it, without a trailing slash. */
  path: string
}

/**
 * Descriptions often list production, staging and development servers together. Selects those on the site's origins
 * or, if there are none, those on the first server's origin, which is assumed to be an alias of this site.
 */
export function locateServers(
  site: SiteContext,
  description: Description,
  basePath: string | undefined,
): { shared: Base[]; getBases: (operation: Operation) => Base[] } {
  const { origin, origins, proxyPrefix } = site.urls
  const parseServerUrl = ({ url, variables }: Server, jsonPointer: string): URL => {
    const filled = url
      .replace(/\{([^{}]+)\}/g, (whole, name) => String(variables?.[name]?.default ?? whole))
      // A placeholder such as `https://{your-host}` is an unknown origin, which equals only the same placeholder.
      .replace(/^([^/]*:\/\/)?[^/]*/, (authority) =>
        /[{}<>]/.test(authority) ? `https://${Buffer.from(authority).toHex()}.invalid` : authority,
      )
    const parsed = /[{}]/.test(filled) ? null : URL.parse(filled, origin)
    if (parsed?.host && parsed.pathname.startsWith('/')) return parsed
    throw createDescriptionError(jsonPointer, `"${url}" is not a URL or a path, or has a variable with no default.`)
  }
  const toBase = (url: URL): Base => {
    const path = url.pathname.replace(/\/+$/, '')
    return {
      origin: url.origin !== origin && origins.includes(url.origin) ? url.origin : undefined,
      path: `${path}/`.startsWith(`${proxyPrefix}/`) ? path.slice(proxyPrefix.length) : path,
    }
  }
  const listed = description.servers.map((server) => parseServerUrl(server, '#/servers'))
  const selectBases = (urls: URL[]): Base[] => {
    const own = urls.filter((url) => origins.includes(url.origin))
    return (own.length > 0 ? own : urls.filter((url) => url.origin === listed[0]?.origin)).map(toBase)
  }
  const found = listed.length > 0 ? selectBases(listed) : [{ origin: undefined, path: '' }]
  const shared =
    basePath === undefined
      ? found
      : [{ origin: found[0]?.origin, path: parsePath("openApiGuard's basePath", basePath) }]
  const getBases = ({ servers, jsonPointer }: Operation): Base[] =>
    servers ? selectBases(servers.map((server) => parseServerUrl(server, jsonPointer))) : shared
  return { shared, getBases }
}

import type { SiteContext } from '@poppy-kit/core'

/** The pages that a user can be redirected back to after login. */
export const RESUMABLE_PAGES = ['consent', 'device', 'agents'] as const

/** Returns the public path of a sign-in page, including the proxy prefix. */
export function getPagePath(
  site: SiteContext,
  name: (typeof RESUMABLE_PAGES)[number],
  query: Record<string, string> = {},
): string {
  return appendQuery(site.urls.proxyPrefix + site.urls.path(name), query)
}

/** Resolves an option that is a path or a URL to a `Location` value. A path stays on the current host. */
export function resolveLocation(site: SiteContext, option: string, pathOrUrl: string): string {
  const url = site.urls.resolve(option, pathOrUrl)
  return pathOrUrl.startsWith('/') ? url.slice(site.urls.origin.length) : url
}

/** Appends parameters to the end of `url`, which preserves its query string and supports fragment-based routers. */
export function appendQuery(url: string, query: Record<string, string | undefined>): string {
  const added = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]))
  return added.size === 0 ? url : `${url}${/\?[^#]*$/.test(url) ? '&' : '?'}${added}`
}

/** Appends path segments to `endpoint`, which may end in a slash or have a query. */
export function joinUrl(endpoint: string, ...segments: string[]): URL {
  const url = new URL(endpoint)
  if (segments.length > 0) url.pathname = [url.pathname.replace(/\/$/, ''), ...segments].join('/')
  return url
}

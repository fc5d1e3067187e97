/** Takes a `URL.hostname`, which has IPv4 in dotted form and IPv6 compressed and in brackets. */
export function isLoopbackHost(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

export function isSameOrSubdomain(hostname: string, domain: string): boolean {
  return hostname === domain || hostname.endsWith(`.${domain}`)
}

/**
 * Parses an HTTPS URL without credentials. With `allowLoopback` (development), also accepts HTTP on a loopback host.
 */
export function parseSecureUrl(text: string, allowLoopback: boolean): URL | undefined {
  const url = URL.parse(text)
  if (!url || url.username || url.password) return undefined
  if (url.protocol === 'https:') return url
  return allowLoopback && url.protocol === 'http:' && isLoopbackHost(url.hostname) ? url : undefined
}

/** Normalizes a `resource` parameter for comparison with the site's URLs (RFC 8707 §2). */
export function normalizeResource(text: string): string | undefined {
  return URL.parse(text)?.href.replace(/\/$/, '')
}

/** The well-known segment goes between the host and the path (RFC 8414 §3.1, RFC 9728 §3.1). */
export function getWellKnownUrl(wellKnownPath: string, identifier: string): string {
  const { origin, pathname } = new URL(identifier)
  return origin + wellKnownPath + pathname.replace(/\/$/, '')
}

/** A URL as `htu` compares it: no query or fragment, and normalized (RFC 9449 §4.3, RFC 3986 §6.2.2 and §6.2.3). */
export function normalizeHtu(text: string): string | undefined {
  const url = URL.parse(text)
  if (!url || url.username || url.password) return undefined
  return url.origin + url.pathname.replace(/%[0-9a-f]{2}/gi, normalizeEscape)
}

function normalizeEscape(escaped: string): string {
  const char = String.fromCharCode(Number.parseInt(escaped.slice(1), 16))
  return /[\w.~-]/.test(char) ? char : escaped.toUpperCase()
}

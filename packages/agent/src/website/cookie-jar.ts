import { isSameOrSubdomain } from '@poppy-kit/protocol'
import { parseSetCookie } from 'cookie'
import type { Clock } from '../time.ts'

interface Cookie {
  pair: string
  host: string
  subdomains: boolean
  path: string
  expiresAt: number
}

const MAX_COOKIES = 180

/**
 * Cookie storage and retrieval (RFC 6265 §5.3, §5.4). The browser only requests secure URLs on one company's hosts, so
 * `Secure`, `SameSite` and public suffixes need no checks.
 */
export class CookieJar {
  readonly #cookies = new Map<string, Cookie>()
  readonly #clock: Clock

  constructor(clock: Clock) {
    this.#clock = clock
  }

  storeCookies(url: URL, response: Response): void {
    for (const line of response.headers.getSetCookie()) {
      const { name, value, maxAge, expires, ...scope } = parseSetCookie(line, { decode: (text) => text })
      const domain = scope.domain?.replace(/^\./, '').toLowerCase()
      if (domain && !isSameOrSubdomain(url.hostname, domain)) continue
      const host = domain || url.hostname
      const path = scope.path?.startsWith('/') ? scope.path : url.pathname.replace(/\/[^/]*$/, '') || '/'
      const now = this.#clock.now()
      const expiresAt = maxAge === undefined ? (expires?.getTime() ?? Infinity) : now + maxAge * 1000
      const key = JSON.stringify([name, host, path])
      this.#cookies.delete(key)
      if (expiresAt > now && this.#cookies.size < MAX_COOKIES) {
        this.#cookies.set(key, { pair: `${name}=${value ?? ''}`, host, subdomains: Boolean(domain), path, expiresAt })
      }
    }
  }

  getHeaders({ hostname, pathname }: URL): Record<string, string> {
    const cookie = [...this.#cookies.values()]
      .filter(({ expiresAt }) => expiresAt > this.#clock.now())
      .filter(({ host, subdomains }) => (subdomains ? isSameOrSubdomain(hostname, host) : hostname === host))
      .filter(({ path }) => `${pathname}/`.startsWith(path.endsWith('/') ? path : `${path}/`))
      .sort((a, b) => b.path.length - a.path.length)
      .map(({ pair }) => pair)
      .join('; ')
    return cookie ? { cookie } : {}
  }
}

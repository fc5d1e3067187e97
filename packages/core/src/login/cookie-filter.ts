import { parseSetCookie } from 'cookie'
import type { RequestContext } from '../http/request-context.ts'

const KIT_COOKIE_PATTERN = /^(__Host-)?poppy_/

/**
 * Returns the `Set-Cookie` value to send to an agent that acts as an account, or `undefined` to withhold it. Any cookie
 * may be a login, so a browser gets only those in `allowedCookies`, and a header caller gets none (1.0 §5.6).
 */
export function filterAccountCookie({ site, auth }: RequestContext, cookie: string): string | undefined {
  const { name, value, maxAge, expires } = parseSetCookie(cookie)
  const isExpired = maxAge === undefined ? expires !== undefined && expires.getTime() <= Date.now() : maxAge <= 0
  // A deletion always passes, but without its value: an agent can read a value that a browser would discard.
  if (name && (!value || isExpired)) return cookie.replace(/=[^;]*/, '=')
  if (auth?.via !== 'cookie' || includesCookie(site.hooks.loginCookies, name)) return undefined
  if (KIT_COOKIE_PATTERN.test(name) || includesCookie(site.hooks.allowedCookies ?? [], name)) return cookie
  site.warn(
    'cookie_withheld',
    `The cookie ${JSON.stringify(name)} was withheld from an agent's browser that acts as an account. If it gives no ` +
      "access to the account, add it to browserSession's allowedCookies. Otherwise add it to loginCookies.",
  )
  return undefined
}

/** Libraries add a signature cookie or numbered chunks, such as `sid.sig` and `sid.0`. */
function includesCookie(names: readonly string[], name: string): boolean {
  return names.some((listed) => name === listed || name.startsWith(`${listed}.`))
}

import {
  type Awaitable,
  createAgentMatcher,
  functionSchema,
  parseOptions,
  positiveInteger,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, hasCapability } from '@poppy-kit/protocol'
import { stringifySetCookie } from 'cookie'
import { z } from 'zod'

/** The options of `browserSession`. */
export interface BrowserSessionOptions {
  /**
   * The agents that may use the draft 0.1 endpoint: `client_id`s and domains, a predicate, or `'any'`. Any browser can
   * post a 0.1 assertion, so a malicious agent could join a victim's browser to its own Session.
   */
  trust?: readonly string[] | ((clientId: string) => Awaitable<boolean>) | 'any'
  /**
   * The site's login cookies, or `[]` if it has none. They are expired when an agent's browser joins, and never set on
   * it.
   */
  loginCookies: readonly (string | { name: string; domain?: string; path?: string })[]
  /**
   * The cookies that the site may set on an agent's browser while it acts as an account. Any other is withheld, because
   * it may be a login. Defaults to `['XSRF-TOKEN', '_csrf', 'csrf_token']`.
   */
  allowedCookies?: readonly string[]
  /** The path to which a 1.0 browser is redirected after it joins. Defaults to `/`. */
  landing?: string
  /** The maximum join pages per minute for one network address. Defaults to 600. */
  joinPagesPerMinute?: number
}

export interface Settings {
  isTrusted(clientId: string): Awaitable<boolean>
  trustsNone: boolean
  /** `Set-Cookie` values that expire the browser's own login cookies. */
  expiredLoginCookies: string[]
  landing: string
  joinPagesPerMinute: number
}

// Browsers accept more than the token of RFC 6265 §4.1.1, and sites use names such as `app:jwt`.
const cookieName = z.string().regex(/^[!-:<>-~]+$/, 'expected a cookie name: printable ASCII with no space, ";" or "="')

const optionsSchema = z.strictObject({
  trust: z
    .union(
      [z.array(z.string()), functionSchema<Settings['isTrusted']>(), z.literal('any')],
      "expected a list of agents, a function or 'any'",
    )
    .optional(),
  loginCookies: z.array(
    z.union([
      cookieName.transform((name) => ({ name })),
      z.strictObject({
        name: cookieName,
        domain: z
          .string()
          .regex(/^[a-z\d.-]+$/i, 'expected a domain')
          .optional(),
        path: z
          .string()
          .regex(/^\/[^;\s]*$/, 'expected a path')
          .optional(),
      }),
    ]),
    "expected the names of the site's login cookies, such as ['connect.sid'], or [] if it has none",
  ),
  allowedCookies: z.array(cookieName).default(['XSRF-TOKEN', '_csrf', 'csrf_token']),
  landing: z
    .string()
    .regex(/^\/(?![/\\])[!-~]*$/, 'expected a path')
    .default('/'),
  joinPagesPerMinute: positiveInteger(600),
})

export function parseSettings(site: SiteContext, options: BrowserSessionOptions): Settings {
  const { trust, loginCookies, allowedCookies, landing, joinPagesPerMinute } = parseOptions(
    'browserSession',
    optionsSchema,
    options ?? {},
  )
  if (trust === undefined && hasCapability(site.versions, 'storesSessions')) {
    throw new ConfigError(
      'trust_required',
      'trust is required with draft 0.1, where an agent can join any browser to its own Session. List the trusted agents: ' +
        "browserSession(site, { trust: ['agent.example'] }). With trust: [], only 1.0 browsers can join.",
    )
  }
  site.hooks.loginCookies.push(...loginCookies.map(({ name }) => name))
  site.hooks.allowedCookies = allowedCookies
  const expiredLoginCookies = loginCookies.map(({ name, ...scope }) => {
    // Browsers ignore a cookie with one of these prefixes unless it is Secure.
    const secure = !site.urls.local || /^__(host|secure)-/i.test(name)
    return stringifySetCookie({ name, value: '', path: '/', ...scope, maxAge: 0, httpOnly: true, secure })
  })
  const isTrusted = trust === 'any' ? () => true : typeof trust === 'function' ? trust : createAgentMatcher(trust ?? [])
  const trustsNone = Array.isArray(trust) && trust.length === 0
  return { trustsNone, isTrusted, expiredLoginCookies, landing: site.urls.proxyPrefix + landing, joinPagesPerMinute }
}

import { unescape as percentDecode } from 'node:querystring'
import { ProtocolError } from '@poppy-kit/protocol'
import type { Match } from './route-trie.ts'

// Each pattern is tested against the lower-case words of one segment, separated by single spaces.
const CREDENTIAL =
  /\b(pass ?(word|wd|key|phrase|code)|pwd|credential|secret|token|jwt|(api|access|ssh|security) ?key|log ?in|sign ?in|magic ?link|remember ?me|[2m] ?fa|t?otp|(two|multi|second) ?factor|authenticator|web ?authn|(recovery|backup) ?code)s?\b/
const IDENTITY_LINK = /\b(unlink|o?auth|oidc|openid|sso|saml|identit(y|ies)|link(ed)? (account|provider)s?)\b/
const CONTACT = /\b(e ?mail|(tele)?phone)s?\b/
const ACCOUNT = /\b(account|profile|settings)\b/
const ENDS_IN_ACCOUNT = /\b(account|profile|settings)$|^(me|user)$/
const ACCOUNT_ACTION = /\b(delet(e|ion)|destroy|remove|clos(e|ure)|deactivat(e|ion)|disable|update|edit)\b/
const BARE_ACTION = new RegExp(`^${ACCOUNT_ACTION.source}$`)
const ACCOUNT_OWNER = /^(account|profile|settings|user)s?$|^me$/
const ACCOUNT_COLLECTION = /^(user|account|profile|member|customer)s$/
const LOGIN = /\b(log ?in|sign ?in|(reset|forgot|forgotten|recover) ?password|password ?(reset|recovery|forgot)s?)\b/
const REGISTRATION = /^(api |v ?\d+ |auth |users? |accounts? )*(register|registration|sign ?up)$/

/** A case-insensitive router also serves `/changePassword` as `/changepassword`, which has no word boundary. */
const JOINED_VERB =
  /\b(change|update|edit|set|reset|forgot|new|create|generate|regenerate|rotate|refresh|get|add|verify|enable|disable|setup|delete|remove|close|deactivate|link|access|user|my)(?=pass|token|secret|api|[2m]fa|t?otp|email|phone|account|profile|settings|recovery)/g

/** Every sensitive path matches this, so most requests cost one test. */
const CANDIDATE =
  /%|pass|pwd|cred|secret|token|jwt|key|log|sign|link|fa|otp|auth|code|oidc|openid|sso|saml|identit|mail|phone|account|profile|settings|user|me/i

/**
 * Returns the indexes, in `path.split('/')`, of the segments that suggest that the route can turn a scope into the whole
 * account. It is a heuristic, for guards that cover a route without naming it.
 */
export function findSensitiveSegments(method: string, path: string): number[] {
  if (!CANDIDATE.test(path)) return []
  const texts = path.split('/')
  // Routers ignore case, so `/pAssWord` must not pass as three words.
  const indexes = [texts, texts.map((text) => percentDecode(text).toLowerCase())].flatMap((variant) =>
    classifySegments(method, variant.map(toWords)),
  )
  return [...new Set(indexes)]
}

function classifySegments(method: string, segments: string[]): number[] {
  const isWrite = !['GET', 'HEAD', 'OPTIONS'].includes(method)
  const lastIndex = segments.findLastIndex(Boolean)
  return segments.flatMap((words, index) => {
    // An id may stand between the two, as in `/accounts/42/close`.
    const followsAccount = segments.slice(Math.max(index - 2, 0), index).some((earlier, offset, earlierSegments) => {
      const next = earlierSegments[offset + 1]
      return ACCOUNT_OWNER.test(earlier) && (next === undefined || (earlier.endsWith('s') && earlier !== 'settings'))
    })
    const changesAccount =
      CONTACT.test(words) ||
      (index === lastIndex && ENDS_IN_ACCOUNT.test(words)) ||
      (ACCOUNT.test(words) && ACCOUNT_ACTION.test(words)) ||
      (followsAccount && BARE_ACTION.test(words)) ||
      (index >= lastIndex - 1 && isAccountResource(words, segments[index + 1] ?? ''))
    const linksIdentity = IDENTITY_LINK.test(words) || (followsAccount && /^(link|connect)$/.test(words))
    return CREDENTIAL.test(words) || linksIdentity || (isWrite && changesAccount) ? [index] : []
  })
}

/** Whether the last segments address an account record, as `/users/ada` and `/user/7` do and `/account/bookings` does not. */
function isAccountResource(words: string, nextWords: string): boolean {
  return ACCOUNT_COLLECTION.test(words) || (ACCOUNT_COLLECTION.test(`${words}s`) && /\d/.test(nextWords))
}

/** Whether `match` covers a sensitive segment of `path` only by an unconstrained parameter or a wildcard. */
export function hasUnnamedSensitiveSegment(method: string, path: string, match: Match<unknown>): boolean {
  const isUnconstrained = (segment?: Match<unknown>['segments'][number]): boolean =>
    segment !== undefined && segment.pieces.length > 1 && !segment.acceptsValue
  return (
    match.segments.some(isUnconstrained) &&
    findSensitiveSegments(method, path).some((index) => isUnconstrained(match.segments[index]))
  )
}

/** Whether the path is for login, registration or password reset, which would make an agent ask for a password. */
export function isLoginRoute(path: string): boolean {
  const words = path.split('/').map(toWords).filter(Boolean).join(' ')
  return LOGIN.test(words) || REGISTRATION.test(words)
}

/** `fix` tells the site's developer how to open the route. It reaches them in the `call.refused` event. */
export function createSensitiveRouteError(fix: string): ProtocolError {
  return new ProtocolError(
    403,
    'access_denied',
    `This route appears to control the account or its credentials, and no guard names it. To open it to agents, the site must ${fix}.`,
  )
}

/** Splits any naming style into words. Drops a format suffix. */
function toWords(segment: string): string {
  return percentDecode(segment)
    .replace(/\.(json|xml|html?|php)$/i, '')
    .replace(/(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z\d])/g, ' ')
    .replace(/[\W_]+/g, ' ')
    .trim()
    .toLowerCase()
    .replace(JOINED_VERB, '$1 ')
}

/** The requests that a guard which names their route has authorized. A broader guard then accepts them too. */
export const namedRouteRequests: WeakSet<object> = new WeakSet()

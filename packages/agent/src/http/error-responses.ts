import { RateLimitError, RefusalError, ScopeError } from '../errors.ts'
import { redact, type Secret } from '../secret.ts'
import type { Clock } from '../time.ts'
import { splitScopes } from './response-parsing.ts'
import { discardBody, type ParsedResponse } from './transport.ts'

/** One challenge of a `WWW-Authenticate` header. */
export interface Challenge {
  /** The authentication scheme, in lower case. */
  scheme: string
  /** The auth parameters, with names in lower case. */
  params: Record<string, string>
}

/** Parses `WWW-Authenticate` (RFC 9110 §11.6.1). */
export function parseChallenges(header: string | null): Challenge[] {
  const challenges: Challenge[] = []
  const items = /([\w.~+-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g
  for (const [, name = '', quoted, token] of header?.matchAll(items) ?? []) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? token
    const current = challenges.at(-1)
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), params: {} })
    else if (current) current.params[name.toLowerCase()] = value
  }
  return challenges
}

/** Parses `Retry-After`, as a delay or an HTTP date, into whole seconds from `now`. */
export function parseRetryAfter(header: string | null, now: number): number | undefined {
  if (!header) return undefined
  const seconds = /^\d+$/.test(header) ? Number(header) : Math.ceil((Date.parse(header) - now) / 1000)
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds)
}

const DEFAULT_RETRY_AFTER_SECONDS = 5

/** Creates the typed error for a non-2xx response. Its code may be in `WWW-Authenticate`, the body or both. */
export function createResponseError(
  { response, body, token }: ParsedResponse,
  clock: Clock,
  secrets: readonly Secret[] = [],
): RefusalError {
  const { status, headers } = response
  const retryAfterSeconds = parseRetryAfter(headers.get('retry-after'), clock.now())
  if (status === 429) return new RateLimitError(retryAfterSeconds ?? DEFAULT_RETRY_AFTER_SECONDS)

  const challenges = parseChallenges(headers.get('www-authenticate'))
  const tokenChallenges = challenges.filter(({ scheme }) => scheme === 'bearer' || scheme === 'dpop')
  const challenge = tokenChallenges.find(({ params }) => params.error) ?? tokenChallenges[0]
  const getErrorField = (name: string): string | undefined => {
    const value = challenge?.params[name] ?? body[name]
    return typeof value === 'string' ? value : undefined
  }

  // 1.0 §7: a challenge without an `error` parameter requests a sign-in.
  const requiresSignIn = status === 401 && challenge && !challenge.params.error && body.error !== 'invalid_client'
  const code = requiresSignIn
    ? 'sign_in_required'
    : (getErrorField('error') ?? (status < 400 ? 'redirected' : 'http_error'))
  if (code === 'sign_in_required' || code === 'insufficient_scope') {
    return new ScopeError(code, splitScopes(getErrorField('scope')), status)
  }
  const reason =
    code === 'redirected' ? 'Requests with credentials do not follow redirects.' : getErrorField('error_description')
  const suffix = reason ? `: ${redact(reason, token ? [token, ...secrets] : secrets)}` : '.'
  const message = `The company returned ${status} ${code}${suffix}`
  const details = { extension: getErrorField('extension'), conversationId: getErrorField('conversation_id') }
  return new RefusalError(code, message, { status, retryAfterSeconds, ...details })
}

/** Like {@link createResponseError}, and also discards the response body. */
export function toResponseError(parsed: ParsedResponse, clock: Clock, secrets?: readonly Secret[]): RefusalError {
  discardBody(parsed.response)
  return createResponseError(parsed, clock, secrets)
}

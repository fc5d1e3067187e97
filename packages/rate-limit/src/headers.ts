import type { ServerResponse } from 'node:http'
import { beforeHeaders, type RequestContext } from '@poppy-kit/core'

/** The headers of drafts 6 and earlier, which describe the policy that they are sent with. */
const LEGACY_HEADERS = ['RateLimit-Limit', 'RateLimit-Remaining', 'RateLimit-Reset']

/**
 * Adds one item each to `RateLimit-Policy` and `RateLimit` when the headers are written, because a later limiter may
 * overwrite them. Another limiter's items in an earlier draft's syntax cannot share a header with these: they are
 * removed, unless that limiter rejected the request, in which case only they are sent.
 */
export function addRateLimitHeaders(ctx: RequestContext, policy: string, state: string): void {
  const { response } = ctx
  beforeHeaders(response, () => {
    const policies = getHeaderValues(response, 'ratelimit-policy')
    const states = getHeaderValues(response, 'ratelimit')
    const hasLegacySyntax = !policies.every(isNamedItem) || !states.every(isNamedItem)
    if (hasLegacySyntax && response.statusCode === 429 && !ctx.isRejected) return
    if (hasLegacySyntax) for (const name of LEGACY_HEADERS) response.removeHeader(name)
    // The hooks of several limiters run in reverse order, so each puts its item first.
    response.setHeader('RateLimit-Policy', [policy, ...policies.filter(isNamedItem)])
    response.setHeader('RateLimit', [state, ...states.filter(isNamedItem)])
  })
}

function getHeaderValues(response: ServerResponse, name: string): string[] {
  const value = response.getHeader(name)
  return value === undefined ? [] : [value].flat().map(String)
}

function isNamedItem(value: string): boolean {
  return value.startsWith('"')
}

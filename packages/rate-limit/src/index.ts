import {
  type AuthContext,
  type CounterSelector,
  defineHandler,
  type Handler,
  type RateLimitSubject,
  type RequestContext,
  runInBackground,
  type SiteContext,
  type Tally,
  toEventSubject,
} from '@poppy-kit/core'
import { rateLimited } from '@poppy-kit/protocol'
import { withAuth } from '@poppy-kit/verifier'
import { addRateLimitHeaders } from './headers.ts'
import { createRuleSet, type RateLimitOptions, type RateLimitRule } from './rules.ts'

export type { RateLimitOptions }

/**
 * Rate-limits authenticated agents, and responds with 429 and `Retry-After` when a limit is exceeded. Non-agent
 * requests are not counted. At the root it is the site-wide limit; on a route or under a path it counts only those
 * requests.
 *
 * @example
 * app.use(rateLimit(site, { limit: 600, windowSeconds: 60 }))
 */
export function rateLimit(site: SiteContext, options: RateLimitOptions = {}): Handler {
  const { getRules, windowMs, reportOnly, isNamed } = createRuleSet(site, options)
  const selectCounters: CounterSelector = (subject) =>
    getRules(subject.agentStatus, subject.grantId).map((rule) => ({ key: rule.getKey(subject), windowMs }))
  site.registry.register('rateLimit', { state: 'ephemeral' })

  function countRequest(ctx: RequestContext, auth: AuthContext): undefined | Promise<undefined> {
    // A limiter before the approval guard counted a dispatched request when it was proposed.
    if (auth.confirmation && !ctx.operation) return undefined
    if (ctx.rateLimitCounters?.selector === selectCounters)
      return enforceLimits(ctx, auth, ctx.rateLimitCounters.tallies)
    const { adapter, frameworkRequest } = ctx
    // This limiter sees every agent request, so the verifier's store call can increment its counters from now on.
    if (!isNamed && !adapter.getMountPath(frameworkRequest) && !adapter.isInRoute(frameworkRequest))
      site.hooks.counterSelector ??= selectCounters
    return site.storage
      .count(selectCounters(toSubject(auth)), auth.agentStatus.priority)
      .then((tallies) => enforceLimits(ctx, auth, tallies))
  }

  /** A rejected request is not charged to the limits that it did not exceed, which other users may share. */
  function refundCounters(auth: AuthContext, tallies: Tally[]): void {
    const subject = toSubject(auth)
    const decrements = getRules(auth.agentStatus, auth.grantId)
      .filter(({ limit }, index) => (tallies[index] as Tally).count <= limit)
      .map((rule) => ({ key: rule.getKey(subject), windowMs, amount: -1 }))
    if (decrements.length > 0) runInBackground(site.storage.count(decrements, auth.agentStatus.priority))
  }

  function enforceLimits(ctx: RequestContext, auth: AuthContext, tallies: Tally[]): undefined {
    let tightest: { rule: RateLimitRule; remaining: number; resetAt: number } | undefined
    for (const [index, rule] of getRules(auth.agentStatus, auth.grantId).entries()) {
      const { count, resetAt } = tallies[index] as Tally
      const remaining = Math.max(rule.limit - count, -1)
      // If two limits are equally exhausted, report the one that resets later.
      if (
        !tightest ||
        remaining < tightest.remaining ||
        (remaining === tightest.remaining && resetAt > tightest.resetAt)
      )
        tightest = { rule, remaining, resetAt }
    }
    if (!tightest) return undefined
    const { rule, remaining, resetAt } = tightest
    if (remaining < 0)
      site.events.emit('limit.exceeded', { ...toEventSubject(auth.caller), limit: rule.name, reportOnly })
    // Agents throttle themselves by these headers, so a report-only limit sends none.
    if (reportOnly) return undefined
    addRateLimitHeaders(
      ctx,
      rule.policy,
      `"${rule.name}";r=${Math.max(remaining, 0)};t=${Math.max(1, Math.ceil((resetAt - Date.now()) / 1000))}`,
    )
    if (remaining >= 0) return undefined
    refundCounters(auth, tallies)
    throw rateLimited(`Exceeded the ${rule.name} limit of ${rule.limit} requests in ${windowMs / 1000} s.`, resetAt)
  }

  return defineHandler(site, (ctx) => withAuth(ctx, (auth) => auth && countRequest(ctx, auth)))
}

function toSubject({ agentStatus, grantId, caller: { userId, sessionId } }: AuthContext): RateLimitSubject {
  return { agentStatus, userId, sessionId, grantId }
}

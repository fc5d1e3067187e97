import {
  type AgentStatus,
  claimJtis,
  type RateLimitSubject,
  type ReplayClaim,
  type RequestContext,
} from '@poppy-kit/core'

/**
 * The single store call of an authenticated request. It reads the records at `keys`, claims the `jti`s, increments the
 * site-wide rate limit counters, and detects a change of the agent policy.
 */
export async function checkRequestInStore(
  ctx: RequestContext,
  subject: RateLimitSubject,
  keys: readonly string[],
  replayClaims: readonly (ReplayClaim | undefined)[],
): Promise<{ values: (string | undefined)[]; agentStatus: AgentStatus }> {
  const { site } = ctx
  const { policy } = site
  const { counterSelector } = site.hooks
  const { clientId, priority } = subject.agentStatus
  // One more entry is for the user's counter.
  if (subject.grantId === undefined && replayClaims.length > 0)
    site.storeUsage.chargeEntries(subject.agentStatus, subject.userId, replayClaims.length + 1)
  const { values, tallies } = await claimJtis(site, replayClaims, priority, {
    read: keys.concat(policy.etagKey),
    counts: counterSelector?.(subject),
  })
  if (!policy.isCurrent(values.pop())) await policy.reload()
  const agentStatus = policy.getStatus(clientId)
  // The counters depend on `vetted`. If it has just changed, the rate limiter makes its own store call.
  if (counterSelector && agentStatus.vetted === subject.agentStatus.vetted)
    ctx.rateLimitCounters = { selector: counterSelector, tallies }
  return { values, agentStatus }
}

import { type AgentStatus, consumeQuotas, type Quota, type SiteContext } from '@poppy-kit/core'

/**
 * Counts an attempt before it is verified, so that concurrent attempts cannot exceed the limit. If a quota is
 * exhausted, the others are not consumed. Returns a function that releases the attempt, to call if it succeeds.
 */
export function consumeAttempt(
  site: SiteContext,
  windowMs: number,
  quotas: readonly Omit<Quota, 'windowMs'>[],
  agentStatus?: AgentStatus,
): Promise<() => Promise<unknown>> {
  return consumeQuotas(
    site,
    quotas.map((quota) => ({ ...quota, windowMs })),
    agentStatus,
  )
}

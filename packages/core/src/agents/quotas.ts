import { getNetworkPrefix, rateLimited } from '@poppy-kit/protocol'
import type { RequestContext } from '../http/request-context.ts'
import type { EventSubject } from '../site/events.ts'
import { isBehindUntrustedProxy } from '../site/proxy-headers.ts'
import type { SiteContext } from '../site/site-context.ts'
import { HeapGauge } from '../store/memory/heap.ts'
import type { Count, Tally } from '../store/store.ts'
import type { AgentStatus } from './agent-status.ts'

/** A fixed-window limit on one counter. */
export interface Quota {
  /** The name of the option that sets the limit. It appears in the error, the event and the counter key. */
  name: string
  /** The maximum count per window. */
  limit: number
  /** The counter's owner, such as `agentStatus.domainKey`. */
  key: string
  /** Defaults to a minute. */
  windowMs?: number
  /** The increment. Defaults to 1. */
  amount?: number
  /** Additional fields for the `limit.exceeded` event. */
  subject?: EventSubject
}

/** The ratio of a per-address limit for an untrusted proxy, whose address all users share, to that for one client. */
const PROXY_LIMIT_FACTOR = 100

/** Returns the increment of a quota's counter, for a store call that the caller makes anyway. */
export function toCount(site: SiteContext, { name, key, windowMs = 60_000, amount = 1 }: Quota): Count {
  return { key: site.storage.key(name, key), windowMs, amount }
}

/** Throws a 429 that names the quota if `tally` exceeds its limit. */
export function enforceQuota(
  site: SiteContext,
  { name, limit, subject }: Quota,
  tally: Tally | undefined,
  agentStatus?: AgentStatus,
): void {
  if (!tally || tally.count <= limit) return
  site.events.emit('limit.exceeded', { agentId: agentStatus?.clientId, ...subject, limit: name, reportOnly: false })
  throw rateLimited(`Over the limit ${name}, which is ${limit}.`, tally.resetAt)
}

/** Increments a quota's counter, and throws a 429 that names the quota if it exceeds the limit. */
export async function consumeQuota(site: SiteContext, quota: Quota, agentStatus?: AgentStatus): Promise<void> {
  const [tally] = await site.storage.count([toCount(site, quota)], agentStatus?.priority)
  enforceQuota(site, quota, tally, agentStatus)
}

/**
 * Consumes all of `quotas` or, if one is exceeded, none of the others. Returns a function that refunds them. Consume
 * before verifying an attempt, so that concurrent attempts cannot exceed a limit.
 */
export async function consumeQuotas(
  site: SiteContext,
  quotas: readonly Quota[],
  agentStatus?: AgentStatus,
): Promise<() => Promise<unknown>> {
  const decrements: Count[] = []
  const refund = async (): Promise<unknown> =>
    decrements.length > 0 && site.storage.count(decrements, agentStatus?.priority)
  for (const quota of quotas) {
    const count = toCount(site, quota)
    const [tally] = await site.storage.count([count], agentStatus?.priority)
    if (tally && tally.count > quota.limit) await refund()
    enforceQuota(site, quota, tally, agentStatus)
    decrements.push({ ...count, amount: -(quota.amount ?? 1) })
  }
  return refund
}

/** Consumes `newSessionsPerMinute`: per domain for an anonymous caller, and per account for a signed-in one. */
export async function consumeSessionQuota(
  site: SiteContext,
  agentStatus: AgentStatus,
  account: string | undefined,
  subject?: EventSubject,
): Promise<void> {
  if (agentStatus.vetted) return
  const key = account === undefined ? agentStatus.domainKey : `account ${account}`
  await consumeQuota(
    site,
    { name: 'newSessionsPerMinute', limit: site.limits.newSessionsPerMinute, key, subject },
    agentStatus,
  )
}

/** Returns the `renewalsPerMinute` quota of one user or grant. Its key has the agent, so no other agent can exhaust it. */
export function createRenewalQuota(site: SiteContext, { agentKey }: AgentStatus, ownerId: string): Quota {
  return { name: 'renewalsPerMinute', limit: site.limits.renewalsPerMinute, key: `${agentKey.slice(0, 10)}.${ownerId}` }
}

/** Returns a per-minute quota of the request's network address. */
export function getAddressQuota(ctx: RequestContext, name: string, limit: number): Quota {
  return { name, limit: limit * (isBehindUntrustedProxy(ctx) ? PROXY_LIMIT_FACTOR : 1), key: getNetworkPrefix(ctx.ip) }
}

/**
 * Returns the size limit of a cache that untrusted clients can fill. It is reduced on a small heap, so that all caches
 * and the memory store fit.
 */
export function getCacheBytes(megabytes: number): number {
  return Math.floor(Math.min(megabytes * 2 ** 20, new HeapGauge().usableBytes / 24))
}

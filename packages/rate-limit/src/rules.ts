import {
  type AgentStatus,
  parseOptions,
  positiveInteger,
  type RateLimitSubject,
  type SiteContext,
} from '@poppy-kit/core'
import { z } from 'zod'

/** The options of `rateLimit`. */
export interface RateLimitOptions {
  /** The maximum requests per window for one user of one agent. Defaults to 600. */
  limit?: number
  /** The length of the window, in seconds. Defaults to 60. */
  windowSeconds?: number
  /**
   * The maximum for the signed-out requests of one unvetted domain, which can create User IDs freely. Defaults to 100
   * times `limit`.
   */
  perDomain?: number
  /** The maximum for all users of one agent, vetted or not. There is no default. */
  perAgent?: number
  /** The maximum for one Session. There is no default. */
  perSession?: number
  /**
   * The limit's name in headers and events. A named limit has separate counters, and counts only where it is mounted.
   */
  name?: string
  /** Emits `limit.exceeded` instead of rejecting the request. */
  reportOnly?: boolean
}

export interface RateLimitRule {
  name: string
  limit: number
  /** Its item in `RateLimit-Policy`. */
  policy: string
  getKey(subject: RateLimitSubject): string
}

export interface RuleSet {
  getRules(agentStatus: AgentStatus, grantId: string | undefined): RateLimitRule[]
  windowMs: number
  reportOnly: boolean
  isNamed: boolean
}

const optionalLimit = z.int().positive().optional()

const optionsSchema = z.strictObject({
  limit: positiveInteger(600),
  windowSeconds: positiveInteger(60),
  perDomain: optionalLimit,
  perAgent: optionalLimit,
  perSession: optionalLimit,
  name: z
    .string()
    .regex(/^[\w-]{1,40}$/, 'expected letters, digits and dashes')
    .optional(),
  reportOnly: z.boolean().default(false),
})

/** Unnamed limiters are numbered in creation order, which is the same in every process that runs the same code. */
const unnamedLimiterCounts = new WeakMap<SiteContext, number>()

export function createRuleSet(site: SiteContext, options: RateLimitOptions): RuleSet {
  const { limit, windowSeconds, perDomain, perAgent, perSession, name, reportOnly } = parseOptions(
    'rateLimit',
    optionsSchema,
    options,
  )
  if (!name) unnamedLimiterCounts.set(site, (unnamedLimiterCounts.get(site) ?? 0) + 1)
  const table = `rate-${name ?? `#${unnamedLimiterCounts.get(site)}`}-${windowSeconds}`

  function createRules(
    dimension: string,
    maxRequests: number | undefined,
    getId: (subject: RateLimitSubject) => string,
  ): RateLimitRule[] {
    const label = name ? `${name}-${dimension}` : dimension
    const counter = `${table}-${dimension}`
    const getKey = (subject: RateLimitSubject): string => site.storage.key(counter, getId(subject))
    return maxRequests === undefined
      ? []
      : [{ name: label, limit: maxRequests, policy: `"${label}";q=${maxRequests};w=${windowSeconds}`, getKey }]
  }

  const commonRules = [
    ...createRules('user', limit, ({ userId, sessionId }) => userId ?? sessionId),
    ...createRules('session', perSession, ({ sessionId }) => sessionId),
    ...createRules('agent', perAgent, ({ agentStatus }) => agentStatus.agentKey),
  ]
  // One grant can be used with many User IDs.
  const grantedRules = [...commonRules, ...createRules('grant', 10 * limit, ({ grantId }) => grantId as string)]
  const anonymousRules = [
    ...commonRules,
    ...createRules('domain', perDomain ?? 100 * limit, ({ agentStatus }) => agentStatus.domainKey),
  ]
  return {
    getRules: ({ vetted }, grantId) => (vetted ? commonRules : grantId === undefined ? anonymousRules : grantedRules),
    windowMs: windowSeconds * 1000,
    reportOnly,
    isNamed: Boolean(name),
  }
}

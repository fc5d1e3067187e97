import { z } from 'zod'
import { positiveInteger } from './options.ts'

/**
 * The limits that all middleware shares. Anyone can host an agent, so all work that an agent can trigger is limited.
 */
export interface Limits {
  /** The maximum size of a request body that the kit reads. */
  bodyBytes: number
  /** The timeout for receiving a request body. */
  bodyTimeoutMs: number
  /** The maximum size of a JWT. */
  jwtBytes: number
  /** The maximum nesting depth of JSON input. */
  jsonDepth: number
  /** The maximum age of a DPoP proof or Session JWT, from its `iat`. */
  proofAgeSeconds: number
  /** The tolerance for `iat`, `nbf` and `exp`. */
  clockSkewSeconds: number
  /** The maximum lifetime of an assertion, from `iat` to `exp`. It is at least 300 (1.0 §4.1). */
  assertionSeconds: number
  /** The lifetime of an access token. */
  accessTokenSeconds: number
  /** The lifetime of a grant and its refresh token. */
  accountTokenSeconds: number
  /** The lifetime of authorization codes and join codes. */
  codeSeconds: number
  /** The idle timeout of a signed-out Session. */
  signedOutIdleSeconds: number
  /** The idle timeout of a signed-in Session. */
  signedInIdleSeconds: number
  /** The timeout for fetching an agent's metadata or key set. */
  fetchTimeoutMs: number
  /** The maximum size of a fetched document. */
  fetchBytes: number
  /** The maximum number of concurrent agent document fetches. Unknown agents may use half. */
  concurrentFetches: number
  /** The minimum time for which an agent's documents are cached. */
  agentCacheMinSeconds: number
  /** The maximum time for which an agent's documents are cached. */
  agentCacheMaxSeconds: number
  /** The cache time of a document whose response declares none. */
  agentCacheDefaultSeconds: number
  /** How long a failed fetch is cached. */
  agentFailureSeconds: number
  /** How long an agent's stale documents are used while its host is unavailable. */
  agentStaleSeconds: number
  /** The minimum interval between fetches that an unknown key triggers, per agent. */
  keyRefetchSeconds: number
  /** The maximum number of unknown agents fetched per minute, per registrable domain. */
  newAgentsPerMinute: number
  /** The maximum number of new Sessions per minute, per registrable domain or, if signed in, per account. */
  newSessionsPerMinute: number
  /** The maximum number of Session renewals and refreshes per minute, per user or grant. */
  renewalsPerMinute: number
  /** The maximum number of unknown agents that one network address can cause to be fetched per minute. */
  firstFetchesPerMinute: number
  /** The store capacity that callers share. Defaults to the capacity that the store reports, or else 1 GB. */
  storeBytes?: number
  /** The timeout of a store call. */
  storeTimeoutMs: number
  /** The timeout of one call to a login hook, such as `actAs`. */
  hookTimeoutMs: number
  /** The `max-age` of the documents that the site publishes. */
  documentCacheSeconds: number
}

const HOUR = 3600
const DAY = 24 * HOUR

export const limitsSchema: z.ZodType<Limits> = z
  .strictObject({
    bodyBytes: positiveInteger(64 * 1024),
    bodyTimeoutMs: positiveInteger(10_000),
    jwtBytes: positiveInteger(8 * 1024),
    jsonDepth: positiveInteger(32),
    proofAgeSeconds: positiveInteger(60),
    clockSkewSeconds: z.int().nonnegative().default(30),
    assertionSeconds: z.int().min(300, 'expected at least 300, the lifetime that a company must accept').default(300),
    accessTokenSeconds: positiveInteger(HOUR),
    accountTokenSeconds: positiveInteger(90 * DAY),
    codeSeconds: positiveInteger(60),
    signedOutIdleSeconds: positiveInteger(HOUR),
    signedInIdleSeconds: positiveInteger(DAY),
    fetchTimeoutMs: positiveInteger(3000),
    fetchBytes: positiveInteger(100 * 1024),
    concurrentFetches: positiveInteger(32),
    agentCacheMinSeconds: positiveInteger(60),
    agentCacheMaxSeconds: positiveInteger(HOUR),
    agentCacheDefaultSeconds: positiveInteger(300),
    agentFailureSeconds: positiveInteger(30),
    agentStaleSeconds: positiveInteger(HOUR),
    keyRefetchSeconds: positiveInteger(30),
    newAgentsPerMinute: positiveInteger(20),
    newSessionsPerMinute: positiveInteger(6000),
    renewalsPerMinute: positiveInteger(600),
    firstFetchesPerMinute: positiveInteger(60),
    storeBytes: z.int().positive().optional(),
    storeTimeoutMs: positiveInteger(1000),
    hookTimeoutMs: positiveInteger(10_000),
    documentCacheSeconds: positiveInteger(300),
  })
  .prefault({})

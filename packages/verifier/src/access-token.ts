import {
  type AccessToken,
  type AgentStatus,
  type ChallengeContext,
  createDpopError,
  getCacheBytes,
  invalidToken,
  isLastUseStale,
  isRevoked,
  type Proof,
  parseTokenPrefix,
  type RateLimitSubject,
  type ReplayClaim,
  type RequestContext,
  runInBackground,
  type SiteContext,
  verifyProof,
} from '@poppy-kit/core'
import { VERSION_PROFILES } from '@poppy-kit/protocol'
import { LRUCache } from 'lru-cache'
import { checkRequestInStore } from './store-check.ts'

export interface Credentials {
  /** Lower case. */
  scheme: string
  token: string
}

export function parseAuthorization(header: string): Credentials {
  const space = header.indexOf(' ')
  return {
    scheme: header.slice(0, Math.max(space, 0)).toLowerCase(),
    token: header.slice(space + 1).replace(/^ +/, ''),
  }
}

/** An access token's record and the store keys that it depends on: its own, then its grant's and its Session's. */
export interface ResolvedToken {
  readonly record: AccessToken
  readonly keys: readonly string[]
  /** The issuer that `keys` belong to. The cache is shared by all sites in the process. */
  readonly issuer: string
  /** The earlier of the last-use times of the grant and the Session, as known to this process. */
  touchedAt: number
}

// Token records are immutable, so the cache only saves the lookup of `keys`. Every request still reads those keys.
const tokenCache = new LRUCache<string, ResolvedToken>({
  maxSize: getCacheBytes(24),
  sizeCalculation: ({ record }) => 1152 + record.clientId.length,
})

/** Finds a token that is valid for the request's version and resource. {@link checkTokenInStore} checks revocation. */
export async function findToken(
  site: SiteContext,
  { token }: Credentials,
  hash: string,
  challengeContext: ChallengeContext,
): Promise<ResolvedToken> {
  const prefix = parseTokenPrefix(token)
  if (prefix?.kind === 'refresh')
    throw invalidToken(
      site,
      challengeContext,
      'Expected an access token. A refresh token is accepted only at the token endpoint.',
    )
  // A public MCP client's token follows the rules of 1.0, whichever versions the site serves to agents.
  const { version } = challengeContext
  const resource = challengeContext.route?.resource
  const isServed = site.versions.includes(version) || (VERSION_PROFILES[version].allowsPublicClients && resource)
  if (prefix?.version !== version || !isServed) {
    throw invalidToken(
      site,
      challengeContext,
      `The token is not an access token that this site accepts under Poppy ${version}.`,
    )
  }
  const cached = tokenCache.get(hash)
  const resolved = cached?.issuer === site.urls.issuer ? cached : await loadToken(site, hash)
  if (!resolved || resolved.record.expiresAt <= Date.now())
    throw invalidToken(site, challengeContext, 'The token is unknown or has expired.')
  if (resolved.record.resource !== resource) {
    throw invalidToken(
      site,
      challengeContext,
      resource
        ? `This endpoint requires a token issued with resource=${resource}`
        : `The token is for another resource, ${resolved.record.resource}. Request one without the resource parameter.`,
    )
  }
  return resolved
}

async function loadToken(site: SiteContext, hash: string): Promise<ResolvedToken | undefined> {
  const record = await site.tokens.access.get(hash)
  if (!record) return undefined
  const resolved = toResolvedToken(site, hash, record)
  tokenCache.set(hash, resolved)
  return resolved
}

export function toResolvedToken(site: SiteContext, hash: string, record: AccessToken): ResolvedToken {
  const keys = [site.tokens.access.key(hash)]
  if (record.grant) keys.push(site.grants.table.key(record.grant.id))
  if (record.session) keys.push(site.sessions.table.key(record.session.id))
  return { record, keys, issuer: site.urls.issuer, touchedAt: 0 }
}

/** Requires the scheme that the token was issued for and, for a DPoP-bound token, a proof by its key (RFC 9449 §7). */
export function checkPossession(
  ctx: RequestContext,
  { jkt }: AccessToken,
  { scheme, hash }: { scheme: string; hash: string },
  challengeContext: ChallengeContext,
): Promise<Proof> | undefined {
  const { site } = ctx
  if (scheme !== (jkt ? 'dpop' : 'bearer'))
    throw invalidToken(site, challengeContext, `Send this token as Authorization: ${jkt ? 'DPoP' : 'Bearer'}.`)
  return jkt ? verifyProof(ctx, { token: { hash, jkt }, createError: createDpopError }) : undefined
}

/** Makes the request's store call, and checks that the token, its grant and its Session still exist. */
export async function checkTokenInStore(
  ctx: RequestContext,
  resolved: ResolvedToken,
  subject: RateLimitSubject,
  replayClaims: readonly (ReplayClaim | undefined)[],
  challengeContext: ChallengeContext,
): Promise<AgentStatus> {
  const { site } = ctx
  const { userId, sessionId } = subject
  const tokenSubject = { agentStatus: subject.agentStatus, userId, sessionId, grantId: resolved.record.grant?.id }
  const { values, agentStatus } = await checkRequestInStore(ctx, tokenSubject, resolved.keys, replayClaims)
  site.policy.enforce(agentStatus, ctx.eventFields)
  if (values.includes(undefined) || isRevoked(agentStatus, resolved.record.revision)) {
    throw invalidToken(site, challengeContext, 'The token has been revoked, or its Session has ended.')
  }
  if (isLastUseStale(site, resolved.touchedAt)) updateLastUse(site, resolved, values, agentStatus)
  return agentStatus
}

function updateLastUse(
  site: SiteContext,
  resolved: ResolvedToken,
  values: (string | undefined)[],
  agentStatus: AgentStatus,
): void {
  const grant = resolved.record.grant && site.grants.table.decode(values[1])
  const session = resolved.record.session && site.sessions.table.decode(values.at(-1))
  // A record that is too recent to update now is rechecked when it becomes stale, not a full interval later.
  const recentUseTimes = [grant?.usedAt ?? 0, session?.seenAt ?? 0].filter((time) => !isLastUseStale(site, time))
  resolved.touchedAt = Math.min(Date.now(), ...recentUseTimes)
  if (grant) runInBackground(site.grants.touch(grant, agentStatus.priority))
  if (session) runInBackground(site.sessions.touch(session, agentStatus, grant))
}

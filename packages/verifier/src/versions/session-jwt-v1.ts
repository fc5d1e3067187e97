import {
  type Agent,
  createReplayClaim,
  deriveUserId,
  getCacheBytes,
  getIssuerClientId,
  type RateLimitSubject,
  type ReplayClaim,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import {
  DELEGATION_TYPE,
  ID_PATTERN,
  invalidSession,
  isJsonObject,
  SESSION_JWT_TYPE,
  ValidationError,
  VERSION_PROFILES,
} from '@poppy-kit/protocol'
import {
  checkLifetime,
  checkRequestBinding,
  copyString,
  decodeHeader,
  decodeJwt,
  deriveId,
  getStringClaim,
  getTimeClaim,
  importPublicKey,
  type Jwt,
  KEY_BYTES,
  type PublicKey,
  requireType,
  verifyJwt,
} from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'

const MAX_DELEGATION_SECONDS = 86_400
/** The longest `sub` to cache. The cache's size estimate for a delegation does not cover more. */
const MAX_CACHED_SUB_LENGTH = 256
/** A longer Agent ID is ignored, as a company may do (1.0 §5.1), because joins, turns and operations store it. */
const MAX_AGENT_ID_LENGTH = 256

interface Identity {
  sub: string
  sid: string
  userId: string
  sessionId: string
}

/** A delegation with a verified signature. */
interface Delegation {
  clientId: string
  /** The published key that signed it. */
  signer: Pick<PublicKey, 'thumbprint' | 'kid'> & { alg: PublicKey['algorithms'][number] }
  key: PublicKey
  validUntil: number
  /** The most recently derived ids. A delegated key usually signs for one Session. */
  identity?: Identity
}

// Keyed by the Session JWT's entire header, which contains the delegation. A `jti` is not a safe key: a forgery can
// copy it.
const delegationCache = new LRUCache<string, Delegation>({
  maxSize: getCacheBytes(64),
  sizeCalculation: (_, header) => KEY_BYTES + 2 * header.length,
})

export interface VerifiedSession extends RateLimitSubject {
  agent: Agent
  sid: string
  subagentId: string | undefined
  replayClaim: ReplayClaim
}

/**
 * Runs the checks of 1.0 §5.3 that need no token record. Throws a {@link ValidationError} that names the failed check.
 */
export async function verifySessionJwt(ctx: RequestContext, tokenHash: string | undefined): Promise<VerifiedSession> {
  const { site } = ctx
  const jwt = decodeJwt(ctx.getHeader('poppy-session') ?? '', 'The Session JWT', site.limits)
  const clientId = getIssuerClientId(jwt)
  // Cheap checks run first, so that a malformed JWT causes no fetch and no signature verification.
  if (!isAudience(site, jwt.claims.aud))
    throw new ValidationError(`The Session JWT's aud must be the one string ${site.identifier}`)
  const sub = getStringClaim(jwt, 'sub')
  const sid = getStringClaim(jwt, 'sid')
  if (!ID_PATTERN.test(sid))
    throw new ValidationError("The Session JWT's sid must be 1 to 256 of A-Z, a-z, 0-9, - and _.")
  const subagentId = 'agent_id' in jwt.claims ? getStringClaim(jwt, 'agent_id') : undefined
  const request = { method: ctx.method, urls: site.urls.publicUrls(ctx.path), tokenHash }
  const jtiClaims = checkRequestBinding(jwt, request, site.limits)

  let agentStatus = site.policy.getStatus(clientId)
  let agent: Agent | undefined
  if (site.policy.isBlocked(agentStatus)) {
    // A blocked agent's keys are not fetched, so only its token can prove the Session and the account.
    const token = tokenHash ? await site.tokens.access.get(tokenHash) : undefined
    const owner = token?.clientId === clientId && {
      ...createIdentity(clientId, sub, sid),
      account: token.grant?.account,
    }
    const subject = owner && { userId: owner.userId, sessionId: owner.sessionId, account: owner.account }
    ctx.eventFields = { agentId: clientId, version: '1.0', ...subject }
  } else agent = site.agentCache.getFresh(agentStatus)
  let delegation = delegationCache.get(jwt.headerText)
  if (!agent || !delegation || !isDelegationValid(delegation, agent)) {
    ;({ agent, delegation } = await verifyDelegation(ctx, jwt, clientId))
    agentStatus = site.policy.getStatus(clientId)
    delegationCache.set(copyString(jwt.headerText), delegation)
  }
  verifyJwt(jwt, 'ES256', [delegation.key])

  let { identity } = delegation
  if (identity?.sub !== sub || identity.sid !== sid) {
    identity = createIdentity(clientId, sub, sid)
    if (sub.length <= MAX_CACHED_SUB_LENGTH) delegation.identity = identity
  }
  const { userId, sessionId } = identity
  return {
    agent,
    agentStatus,
    userId,
    sessionId,
    sid,
    subagentId: subagentId && subagentId.length <= MAX_AGENT_ID_LENGTH ? subagentId : undefined,
    replayClaim: createReplayClaim(jwt, sessionId, jtiClaims, invalidSession),
  }
}

/** Without an issuer, each website's origin is a valid audience (1.0 §3.2). */
function isAudience({ identifier, registry, urls }: SiteContext, aud: unknown): boolean {
  return aud === identifier || (!registry.issuer && urls.websites.includes(aud as string))
}

/** Removing a published key is an agent's only way to revoke the delegations that the key signed. */
function isDelegationValid({ clientId, signer, validUntil }: Delegation, agent: Agent): boolean {
  const isSigner = (key: PublicKey): boolean =>
    key.thumbprint === signer.thumbprint && key.kid === signer.kid && key.algorithms.includes(signer.alg)
  return clientId === agent.id && validUntil > Date.now() && agent.keys.some(isSigner)
}

async function verifyDelegation(
  ctx: RequestContext,
  session: Jwt,
  clientId: string,
): Promise<{ agent: Agent; delegation: Delegation }> {
  const { site } = ctx
  const sessionHeader = decodeHeader(session, ['ES256'], site.limits)
  requireType(session, sessionHeader, SESSION_JWT_TYPE)
  if (typeof sessionHeader.poppy_dlg !== 'string')
    throw new ValidationError("The Session JWT's header must contain poppy_dlg, the delegation, as a string.")

  const jwt = decodeJwt(sessionHeader.poppy_dlg, 'The delegation', site.limits)
  const header = decodeHeader(jwt, VERSION_PROFILES['1.0'].algorithms, site.limits)
  requireType(jwt, header, DELEGATION_TYPE)
  if (!header.kid) throw new ValidationError("The delegation's header must contain kid.")
  if (jwt.claims.iss !== clientId) throw new ValidationError("The delegation's iss must equal the Session JWT's iss.")
  getStringClaim(jwt, 'jti')
  getTimeClaim(jwt, 'iat')
  const validUntil = checkLifetime(jwt, MAX_DELEGATION_SECONDS, site.limits)
  const { cnf } = jwt.claims
  const key = importPublicKey(isJsonObject(cnf) ? cnf.jwk : undefined, "The delegation's cnf.jwk")
  if (sessionHeader.kid !== key.thumbprint)
    throw new ValidationError("The Session JWT's kid must be the thumbprint of the delegation's cnf.jwk.")

  // A cached, allowed agent needs no store read here: the request's own store call confirms its status.
  const cachedStatus = site.policy.getStatus(clientId)
  const agentStatus =
    !cachedStatus.rejectionReason && site.agentCache.getFresh(cachedStatus)
      ? cachedStatus
      : await site.policy.requireAllowed(clientId, ctx)
  const { agent, key: signer } = await site.agentCache.verify(ctx, agentStatus, jwt, header)
  return {
    agent,
    delegation: {
      clientId,
      signer: { thumbprint: signer.thumbprint, kid: signer.kid, alg: header.alg },
      key,
      validUntil,
    },
  }
}

function createIdentity(clientId: string, sub: string, sid: string): Identity {
  return { sub, sid, userId: deriveUserId(clientId, sub), sessionId: `ses_${deriveId('session', clientId, sub, sid)}` }
}

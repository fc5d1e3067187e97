import {
  type AccessToken,
  type AgentStatus,
  type AuthContext,
  getCacheBytes,
  getVisibleScopes,
  parseTokenPrefix,
  type RequestContext,
  type SiteContext,
  toEventSubject,
} from '@poppy-kit/core'
import {
  invalidSession,
  ProtocolError,
  parseExtensions,
  rethrowAs,
  sanitizeLine,
  ValidationError,
} from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import {
  type Credentials,
  checkPossession,
  checkTokenInStore,
  findToken,
  parseAuthorization,
  toResolvedToken,
} from '../access-token.ts'
import { checkRequestInStore } from '../store-check.ts'
import { type VerifiedSession, verifySessionJwt } from './session-jwt-v1.ts'

const seenSessions = new LRUCache<string, SiteContext>({ maxSize: getCacheBytes(8), sizeCalculation: () => 160 })

/** Authenticates a request with `Poppy-Session`. It is signed in if it also has an access token (1.0 §5.3). */
export async function verifySessionRequest(ctx: RequestContext): Promise<AuthContext> {
  const { site } = ctx
  const requestedVersion = ctx.getHeader('poppy-version') ?? ''
  if (!site.versions.includes('1.0') || !/^1\.(0|[1-9]\d*)$/.test(requestedVersion)) {
    const description = site.versions.includes('1.0')
      ? `The Poppy-Version header must be 1.0 or a later 1.x; received '${sanitizeLine(requestedVersion, 20)}'.`
      : 'The Poppy-Session header belongs to Poppy 1.0, but this site serves only draft 0.1.'
    throw new ProtocolError(400, 'version_unsupported', description)
  }
  try {
    const { authorization } = ctx.headers
    const credentials = authorization === undefined ? undefined : parseAuthorization(authorization)
    const hash = credentials && sha256(credentials.token)
    const session = await verifySessionJwt(ctx, hash)
    const { agent, userId, sessionId } = session
    ctx.eventFields = { agentId: agent.id, userId, sessionId, version: '1.0' }
    const { agentStatus, token } =
      credentials && hash ? await verifySignedIn(ctx, session, credentials, hash) : await verifySignedOut(ctx, session)
    // The store call may have revealed a new registration or a revocation, which invalidates the agent's cached keys.
    const { registered, minValidRevision } = session.agentStatus
    if (agentStatus.registered !== registered || agentStatus.minValidRevision !== minValidRevision)
      await verifySessionJwt(ctx, hash)
    return createAuthContext(ctx, session, agentStatus, token, hash)
  } catch (error) {
    return rethrowAs(invalidSession, error)
  }
}

interface StoreCheckResult {
  agentStatus: AgentStatus
  token?: AccessToken
}

async function verifySignedOut(ctx: RequestContext, session: VerifiedSession): Promise<StoreCheckResult> {
  const { site } = ctx
  const { agentStatus } = await checkRequestInStore(ctx, session, [], [session.replayClaim])
  site.policy.enforce(agentStatus, ctx.eventFields)
  return { agentStatus }
}

async function verifySignedIn(
  ctx: RequestContext,
  session: VerifiedSession,
  credentials: Credentials,
  hash: string,
): Promise<StoreCheckResult> {
  const { site } = ctx
  const challengeContext = { version: '1.0', route: ctx.route } as const
  const importer = site.hooks.externalTokens
  const resolved =
    importer && !parseTokenPrefix(credentials.token)
      ? toResolvedToken(site, hash, await importer.import(ctx, credentials.token, session.agent, session.agentStatus))
      : await findToken(site, credentials, hash, challengeContext)
  if (resolved.record.clientId !== session.agent.id)
    throw new ValidationError("The token was issued to an agent other than the Session JWT's iss.")
  if (ctx.eventFields) ctx.eventFields.account = resolved.record.grant?.account
  const proof = await checkPossession(ctx, resolved.record, { scheme: credentials.scheme, hash }, challengeContext)
  // `ath` binds the Session JWT to this token and its key, so a replay always falls in the proof's claim group.
  const replayClaims = proof
    ? [{ ...session.replayClaim, group: proof.replayClaim.group }, proof.replayClaim]
    : [session.replayClaim]
  return {
    agentStatus: await checkTokenInStore(ctx, resolved, session, replayClaims, challengeContext),
    token: resolved.record,
  }
}

function createAuthContext(
  ctx: RequestContext,
  session: VerifiedSession,
  agentStatus: AgentStatus,
  token: AccessToken | undefined,
  accessTokenHash: string | undefined,
): AuthContext {
  const { site } = ctx
  const { agent, userId, sessionId, sid } = session
  const route = ctx.route
  const granted = token?.scopes ?? []
  const extensions = parseExtensions(ctx.getHeader('poppy-extensions'))
  const caller = {
    agent: { id: agent.id, name: agent.name },
    userId,
    sessionId,
    account: token?.grant?.account,
    scopes: getVisibleScopes(granted),
    channel: route?.channel ?? 'api',
    version: '1.0',
    subagentId: session.subagentId,
    extensions: site.registry.getActiveExtensions(site.urls.origin, extensions),
  } as const
  if (site.events.hasListeners('session.started') && seenSessions.get(sessionId) !== site) {
    seenSessions.set(sessionId, site)
    site.events.emit('session.started', toEventSubject(caller))
  }
  return {
    site,
    caller,
    agentStatus,
    via: 'header',
    route,
    grantId: token?.grant?.id,
    granted,
    extensions,
    sid,
    expiresAt: token?.expiresAt,
    accessTokenHash,
  }
}

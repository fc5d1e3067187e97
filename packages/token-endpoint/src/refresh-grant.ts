import {
  claimJtis,
  createRenewalQuota,
  enforceQuota,
  type Form,
  type Grant,
  getRotatedToken,
  isRevoked,
  issueAccessToken,
  type Priority,
  parseTokenPrefix,
  type RefreshToken,
  type RequestContext,
  requireAccount,
  type Session,
  type SiteContext,
  type TokenResponse,
  targetsMcpServers,
  toCount,
  toRefreshTokenFields,
  toSessionEventSubject,
} from '@poppy-kit/core'
import { invalidGrant, type ProtocolError } from '@poppy-kit/protocol'
import { findGrantByToken } from './mcp-clients.ts'
import { authenticateTokenRequest, parseTokenParameters, type TokenRequest } from './token-request.ts'

/** How long a rotated token stays valid: enough for a retry after a lost response, or for two concurrent refreshes. */
const ROTATION_GRACE_MS = 60_000
const MAX_TOKENS_IN_GRACE = 32

/** The token's prefix selects the version. An unknown token is reported before errors in the other parameters. */
export async function handleRefreshGrant(ctx: RequestContext, form: Form): Promise<TokenResponse> {
  const { site } = ctx
  const token = form.get('refresh_token') ?? ''
  const version = parseTokenPrefix(token)?.version
  const request = await authenticateTokenRequest(ctx, form, version, async () => {
    const grant = await findGrantByToken(site, token)
    // Without a grant nothing is issued, and an MCP client needs `invalid_grant` to start a new sign-in.
    return grant ? grant.mcpOnly === true : targetsMcpServers(site, form)
  })
  const { client, proof } = request
  const { agentStatus } = client

  const record = await site.tokens.findRefresh(token)
  // A replayed client assertion is `invalid_client` whatever the token, so it is claimed first (1.0 §4.1).
  const read = record ? [site.grants.table.key(record.grantId)] : []
  const quota = record && createRenewalQuota(site, agentStatus, record.grantId)
  const counts = quota && !agentStatus.vetted ? [toCount(site, quota)] : []
  const replayClaims = [client.assertion, proof?.replayClaim]
  if (!record) site.storeUsage.chargeEntries(agentStatus, undefined, replayClaims.length)
  const { values, tallies } = await claimJtis(site, replayClaims, agentStatus.priority, { read, counts })
  if (!record || !quota || !version) throw createInvalidTokenError()
  let grant = site.grants.table.decode(values[0])
  if (grant?.clientId !== agentStatus.clientId || isRevoked(agentStatus, grant.revision))
    throw createInvalidTokenError()
  // If an agent removes its keys, its existing refresh tokens must not become usable without client authentication.
  if (client.agent.keyless && !grant.keyless) throw createInvalidTokenError()
  if (grant.jkt && grant.jkt !== proof?.jkt)
    throw invalidGrant('The refresh token is DPoP-bound and requires a proof signed by the same key.')

  // The grant determines the class, so an MCP client cannot obtain other tokens by authenticating as an agent.
  const tokenParameters = parseTokenParameters({ ...request, client: { ...client, mcpOnly: grant.mcpOnly } }, version)
  site.scopes.parse(tokenParameters.scope ?? '', grant.scopes)
  enforceQuota(site, quota, tallies[0], agentStatus)
  await requireAccount(ctx, grant)
  if (grant.rotation) grant = await rotateRefreshToken(site, grant, record, agentStatus.priority)
  const session = grant.userId === undefined ? undefined : await signInSession(request, grant, grant.userId)
  const [access] = await Promise.all([
    issueAccessToken(site, tokenParameters, grant, session),
    site.grants.touch(grant, agentStatus.priority, session?.id),
  ])
  return grant.rotation ? { ...access, ...toRefreshTokenFields(getRotatedToken(token, grant), grant) } : access
}

/** Draft 0.1 signs in the Session identified by `session_id`, or starts a new one (§4.8). */
async function signInSession(
  { site, ctx, form, client }: TokenRequest,
  grant: Grant,
  userId: string,
): Promise<Session> {
  const sessionId = form.get('session_id')
  if (!sessionId) return site.sessions.start(client.agentStatus, userId, grant)
  const session = await site.sessions.require(sessionId, client.agentStatus, userId)
  ctx.eventFields = toSessionEventSubject(session)
  await site.sessions.signIn(session, grant, client.agentStatus)
  return session
}

/** A public client's only credential is its refresh token, so each use rotates it (RFC 9700 §4.14.2). */
async function rotateRefreshToken(
  site: SiteContext,
  grant: Grant,
  { generation }: RefreshToken,
  priority: Priority | undefined,
): Promise<Grant> {
  const isRecent = (at: number | undefined): boolean => at !== undefined && Date.now() - at <= ROTATION_GRACE_MS
  const advanceGeneration = ({ rotation }: Grant): Partial<Grant> | undefined => {
    if (rotation?.generation !== generation) return undefined
    const earlier = [rotation.at, ...(rotation.earlier ?? [])].filter(isRecent).slice(0, MAX_TOKENS_IN_GRACE)
    return { rotation: { generation: generation + 1, at: Date.now(), earlier } }
  }
  const rotated = await site.grants.updateGrant(grant.id, advanceGeneration, priority)
  if (!rotated?.rotation) throw createInvalidTokenError()
  // Each rotated token has its own grace period: one process may refresh again before another's retry arrives.
  const { generation: latest, at, earlier = [] } = rotated.rotation
  if (isRecent([at, ...earlier][latest - generation - 1])) return rotated
  await site.grants.revoke(rotated, 'reuse')
  throw invalidGrant(
    `The refresh token was replaced and its grace period has ended. Its reuse has revoked the grant; start a new sign-in.`,
  )
}

function createInvalidTokenError(): ProtocolError {
  return invalidGrant("The refresh token is missing, unknown, expired, revoked or another agent's.")
}

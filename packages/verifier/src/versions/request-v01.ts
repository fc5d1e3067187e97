import {
  type AuthContext,
  deriveGrantSessionId,
  getVisibleScopes,
  invalidToken,
  parseTokenPrefix,
  type RequestContext,
} from '@poppy-kit/core'
import { invalidSession, NO_EXTENSIONS, rethrowAs } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import { checkPossession, checkTokenInStore, findToken, parseAuthorization } from '../access-token.ts'

/** Authenticates a token without `Poppy-Session`: every draft 0.1 call, and a public client's call to an MCP server. */
export async function verifyTokenRequest(ctx: RequestContext): Promise<AuthContext> {
  const { site } = ctx
  const credentials = parseAuthorization(ctx.headers.authorization ?? '')
  const version = parseTokenPrefix(credentials.token)?.version ?? '0.1'
  const route = ctx.route
  const challengeContext = { version, route }
  const hash = sha256(credentials.token)
  if (version === '1.0' && !route?.resource && !(await site.tokens.access.get(hash))?.resource) {
    throw invalidSession('A 1.0 access token requires the Poppy-Session header.')
  }
  const resolved = await findToken(site, credentials, hash, challengeContext)
  const { record } = resolved
  const userId = record.session?.userId
  const sessionId = record.session?.id ?? deriveGrantSessionId(record.grant?.id ?? hash)
  ctx.eventFields = { agentId: record.clientId, userId, sessionId, account: record.grant?.account, version }
  const proof = await checkPossession(ctx, record, { scheme: credentials.scheme, hash }, challengeContext)

  const subject = { agentStatus: site.policy.getStatus(record.clientId), userId, sessionId }
  const agentStatus = await checkTokenInStore(ctx, resolved, subject, [proof?.replayClaim], challengeContext).catch(
    (error) => rethrowAs((description) => invalidToken(site, challengeContext, description), error),
  )
  return {
    site,
    caller: {
      agent: { id: record.clientId, name: record.agentName },
      userId,
      sessionId,
      account: record.grant?.account,
      scopes: getVisibleScopes(record.scopes),
      channel: route?.channel ?? 'api',
      version,
    },
    agentStatus,
    via: 'header',
    route,
    grantId: record.grant?.id,
    granted: record.scopes,
    extensions: NO_EXTENSIONS,
    expiresAt: record.expiresAt,
    accessTokenHash: hash,
    jkt: record.jkt,
  }
}

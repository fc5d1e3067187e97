import { setTimeout as sleep } from 'node:timers/promises'
import {
  BROWSER_SCOPE,
  invalidClient,
  invalidGrant,
  invalidScope,
  ProtocolError,
  VERSION_PROFILES,
  type Version,
} from '@poppy-kit/protocol'
import { randomId } from '@poppy-kit/protocol/node'
import type { Agent } from '../agents/agent-fetcher.ts'
import { type AgentStatus, isRevoked } from '../agents/agent-status.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { SiteContext } from '../site/site-context.ts'
import { runInBackground } from '../util/async.ts'
import type { Grant } from './grants.ts'
import { checkAccount, deriveGrantSessionId, type Session } from './sessions.ts'

const REVERT_RETRY_DELAYS_MS = [250, 1000, 4000, 16_000]

/** The parameters of a token request. */
export interface TokenParameters {
  /** The protocol version of the request. */
  version: Version
  /** The authenticated agent. */
  agent: Pick<Agent, 'name' | 'keyless'>
  /** Its status under the current policy. */
  agentStatus: AgentStatus
  /** The key of the request's DPoP proof. */
  jkt: string | undefined
  /** An MCP server's URL. */
  resource?: string
  /** Whether the client authenticated as a confidential MCP client, not as an agent. */
  mcpOnly?: boolean
  /** The request's `scope` parameter, which can only reduce the granted scopes. */
  scope?: string
}

/** A token response (RFC 6749 §5.1), with the properties that draft 0.1 adds. */
export interface TokenResponse {
  /** The access token. */
  access_token: string
  /** `DPoP` if the token is bound to a key. */
  token_type: 'Bearer' | 'DPoP'
  /** The access token's lifetime in seconds. */
  expires_in: number
  /** The token's scopes, separated by spaces. */
  scope: string
  /** The refresh token, if one was issued. */
  refresh_token?: string
  /** The refresh token's remaining lifetime in seconds. */
  refresh_token_expires_in?: number
  /** In 0.1, the Session that the token belongs to. */
  session_id?: string
  /** In 0.1, whether the token has an account. */
  signed_in?: boolean
}

/** Issues an access token: signed in through `grant`, or signed out without one. 0.1 needs a `session`. */
export async function issueAccessToken(
  site: SiteContext,
  parameters: TokenParameters,
  grant?: Grant,
  session?: Session,
): Promise<TokenResponse> {
  const { version, agent, agentStatus, resource } = parameters
  const scopes = downscope(site, parameters, grant)
  const ttlMs = Math.min(
    site.limits.accessTokenSeconds * 1000,
    (grant?.expiresAt ?? Number.POSITIVE_INFINITY) - Date.now(),
  )
  // MCP servers take Bearer tokens only.
  const jkt = resource ? undefined : parameters.jkt
  const record = {
    version,
    clientId: agentStatus.clientId,
    agentName: agent.name,
    session: session && { id: session.id, userId: session.userId },
    grant: grant && { id: grant.id, account: grant.account },
    scopes: [...scopes.keys()],
    jkt,
    resource,
    revision: agentStatus.revision,
    expiresAt: Date.now() + ttlMs,
  }
  return {
    access_token: await site.tokens.issueAccess(record),
    token_type: jkt ? 'DPoP' : 'Bearer',
    expires_in: Math.max(1, Math.floor(ttlMs / 1000)),
    scope: [...scopes.values()].join(' '),
    ...(session && { session_id: session.id, signed_in: grant !== undefined }),
  }
}

export async function issueRefreshToken(
  site: SiteContext,
  { version, agentStatus }: TokenParameters,
  grant: Grant,
): Promise<Partial<TokenResponse>> {
  return toRefreshTokenFields(await site.tokens.issueRefresh(grant, version, agentStatus.priority), grant)
}

/** Returns the refresh token properties of a token response. The token expires with its grant. */
export function toRefreshTokenFields(token: string, { expiresAt }: Grant): Partial<TokenResponse> {
  return { refresh_token: token, refresh_token_expires_in: Math.round((expiresAt - Date.now()) / 1000) }
}

/** Redeems a pending grant for its first tokens. The grant is not consumed until all validation has passed. */
export async function completeSignIn(
  ctx: RequestContext,
  parameters: TokenParameters,
  pending: Grant,
  session?: Session,
): Promise<TokenResponse> {
  const { site } = ctx
  const { version, agentStatus } = parameters
  if (parameters.mcpOnly && !pending.targetsMcp) {
    throw invalidClient(
      `The authorization request had no MCP resource, so the client assertion needs iat, and aud as the one string ${site.urls.issuer}`,
    )
  }
  if (pending.clientId !== agentStatus.clientId || isRevoked(agentStatus, pending.revision)) {
    throw invalidGrant("The grant was issued to another agent's client_id, or was revoked.")
  }
  if (!pending.versions.includes(version)) {
    throw invalidGrant(
      `The grant is valid for protocol version ${pending.versions.join(' or ')}, but the token request uses ${version}. Start a new sign-in.`,
    )
  }
  if (parameters.agent.keyless && !pending.keyless)
    throw invalidGrant('The grant was issued to a client with keys, so client_assertion is required.')
  if (pending.jkt && pending.jkt !== parameters.jkt)
    throw invalidGrant('The grant is bound to another DPoP key. Sign the DPoP proof with that key.')
  if (session) checkAccount(session, pending.account)
  const scopes = pending.scopes.filter((scope) => VERSION_PROFILES[version].hasBrowserScope || scope !== BROWSER_SCOPE)
  if (scopes.length === 0) throw invalidScope(`Protocol version ${version} has no ${BROWSER_SCOPE} scope.`)
  downscope(site, parameters, { ...pending, scopes })
  await requireAccount(ctx, pending)

  const fields = {
    redemptionId: randomId(),
    versions: [version],
    scopes,
    userId: session?.userId,
    mcpOnly: parameters.mcpOnly,
    sessionId: pending.keyless || parameters.mcpOnly ? deriveGrantSessionId(pending.id) : session?.id,
    // A 0.1 Account Token is bound to its agent, never to a key (§4.8).
    jkt: VERSION_PROFILES[version].bindsRefreshToken ? parameters.jkt : undefined,
    rotation: pending.keyless ? { generation: 0, at: Date.now() } : undefined,
  }
  let grant: Grant | undefined
  try {
    grant = await site.grants.redeem(pending.id, fields, agentStatus.priority)
    const [access, refresh] = await Promise.all([
      issueAccessToken(site, parameters, grant, session),
      issueRefreshToken(site, parameters, grant),
    ])
    if (session) await site.sessions.signIn(session, grant, agentStatus)
    const { clientId: agentId, userId, sessionId, account, method } = grant
    site.events.emit('signin.completed', { agentId, userId, sessionId, account, version, method, scopes })
    return { ...access, ...refresh }
  } catch (error) {
    // The agent got no token, so the user must not be shown a connection.
    if (error instanceof ProtocolError && error.status === 503)
      await revertRedemption(site, pending, fields.redemptionId, session)
    else if (grant) await site.grants.revoke(grant, 'disconnect').catch(() => {})
    throw error
  }
}

/** A 503 advises a retry, which needs a pending grant. If the store is still failing, this continues in the background. */
async function revertRedemption(
  site: SiteContext,
  pending: Grant,
  redemptionId: string,
  session: Session | undefined,
  attemptIndex = 0,
): Promise<void> {
  try {
    if (session) {
      const [grant, current] = await Promise.all([site.grants.get(pending.id), site.sessions.table.get(session.id)])
      if (grant?.redemptionId === redemptionId && current?.grantId === pending.id)
        await site.sessions.signOut(session.id)
    }
    await site.grants.revertRedemption(pending, redemptionId)
  } catch {
    const delayMs = REVERT_RETRY_DELAYS_MS[attemptIndex]
    if (delayMs === undefined) return
    const retry = (): Promise<void> => revertRedemption(site, pending, redemptionId, session, attemptIndex + 1)
    runInBackground(sleep(delayMs, undefined, { ref: false }).then(retry))
  }
}

/** Calls `actAs` with the grant's account, and revokes the grant if the hook rejects it. */
export async function requireAccount(ctx: RequestContext, grant: Grant): Promise<void> {
  const { site } = ctx
  if (await ctx.isolation.actAs(ctx, grant.account)) return
  await site.grants.revoke(grant, 'account_refused')
  throw invalidGrant('The site did not accept the account, so the sign-in has been revoked.')
}

/** Returns the token's scopes, each mapped to the alias that the agent last requested. */
function downscope(site: SiteContext, { scope = '' }: TokenParameters, grant: Grant | undefined): Map<string, string> {
  const granted = grant?.scopes ?? []
  const requested = site.scopes.parse(scope, granted)
  if (requested.size > 0) return requested
  return new Map(
    granted.map((name) => [name, grant?.spellings.find((alias) => site.scopes.resolve(alias) === name) ?? name]),
  )
}

import {
  type AuthContext,
  type BrowserSession,
  type Grant,
  getVisibleScopes,
  isLastUseStale,
  isRevoked,
  type RequestContext,
  runInBackground,
  type Session,
  type SiteContext,
} from '@poppy-kit/core'
import { VERSION_PROFILES } from '@poppy-kit/protocol'
import { attachBrowserState } from './browser-state.ts'
import { checkRequestInStore } from './store-check.ts'

/**
 * Authenticates a joined browser. If the cookie is unknown or its Session has ended, it clears the cookie and returns
 * `undefined`, as for a non-agent request.
 */
export async function verifyCookie(ctx: RequestContext): Promise<AuthContext | undefined> {
  const { site } = ctx
  const browserId = site.browserSessions.getId(ctx)
  if (browserId === undefined) return undefined
  const { accept = '' } = ctx.headers
  if (accept.includes('html') || !accept.includes('json')) ctx.errorFormat = 'html'
  const browser = await site.browserSessions.table.get(browserId)
  const auth =
    browser && site.versions.includes(browser.version) ? await verifyBrowserSession(ctx, browserId, browser) : undefined
  if (!auth) {
    ctx.isCookieCleared = true
    site.browserSessions.clearCookie(ctx)
  }
  return auth
}

async function verifyBrowserSession(
  ctx: RequestContext,
  browserId: string,
  browser: BrowserSession,
): Promise<AuthContext | undefined> {
  const { site } = ctx
  const { version, clientId, userId, sessionId } = browser
  ctx.eventFields = { agentId: clientId, userId, sessionId, version }
  const keys = [site.browserSessions.states.key(sessionId), site.sessions.table.key(sessionId)]
  if (browser.grantId) keys.push(site.grants.table.key(browser.grantId))
  const { values, agentStatus } = await checkRequestInStore(
    ctx,
    { agentStatus: site.policy.getStatus(clientId), userId, sessionId, grantId: browser.grantId },
    keys,
    [],
  )
  const session = site.sessions.table.decode(values[1])
  if (
    site.policy.isBlocked(agentStatus) ||
    isRevoked(agentStatus, browser.revision) ||
    (VERSION_PROFILES[version].storesSessions && !session)
  )
    return undefined
  site.policy.enforce(agentStatus, ctx.eventFields)

  const grant = await findCurrentGrant(site, browser, session, site.grants.table.decode(values[2]))
  const granted = grant?.scopes.filter((scope) => browser.scopes?.includes(scope) ?? true) ?? []
  const isStale = isLastUseStale(site, browser.seenAt)
  if (isStale || grant?.id !== browser.grantId)
    runInBackground(site.browserSessions.touch(browserId, browser.grantId, grant?.id, agentStatus.priority))
  if (session) runInBackground(site.sessions.touch(session, agentStatus, grant))
  if (grant) runInBackground(site.grants.touch(grant, agentStatus.priority))

  const extensions = new Map(browser.extensions)
  const auth: AuthContext = {
    site,
    caller: {
      agent: { id: clientId, name: browser.agentName },
      userId,
      sessionId,
      account: grant?.account,
      scopes: getVisibleScopes(granted),
      channel: 'web',
      version,
      subagentId: browser.subagentId,
      extensions: site.registry.getActiveExtensions(site.urls.origin, extensions),
    },
    agentStatus,
    via: 'cookie',
    route: ctx.route,
    grantId: grant?.id,
    granted,
    extensions,
    sid: browser.sid,
    browserId,
    keepsOwnLogin: !browser.overridesLogin,
  }
  if (browser.overridesLogin) attachBrowserState(ctx, auth, site.browserSessions.states.decode(values[0]), isStale)
  return auth
}

/** In 0.1 the browser has its Session's current grant (§5). In 1.0 it keeps the join's grant until sign-out (§6). */
async function findCurrentGrant(
  site: SiteContext,
  browser: BrowserSession,
  session: Session | undefined,
  previousGrant: Grant | undefined,
): Promise<Grant | undefined> {
  if (!session) return previousGrant ?? (browser.grantId ? site.grants.findSuccessor(browser.grantId) : undefined)
  if (session.grantId === browser.grantId) return previousGrant
  return session.grantId ? site.grants.get(session.grantId) : undefined
}

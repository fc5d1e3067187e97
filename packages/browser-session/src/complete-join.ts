import type { AgentStatus, BrowserSession, RequestContext } from '@poppy-kit/core'
import type { Settings } from './options.ts'

/**
 * Completes a join in either version: sets the Session cookie and, if `overridesLogin` is set, expires the login
 * cookies.
 */
export async function completeJoin(
  ctx: RequestContext,
  settings: Settings,
  browser: Omit<BrowserSession, 'seenAt'>,
  agentStatus: AgentStatus,
  account: string | undefined,
): Promise<void> {
  const { site } = ctx
  await site.browserSessions.join(ctx, browser, agentStatus)
  if (browser.overridesLogin) {
    // Otherwise a rolling session would set the login cookie again.
    ctx.isolation.detachSession(ctx)
    for (const expiry of settings.expiredLoginCookies) ctx.response.appendHeader('Set-Cookie', expiry)
  }
  const { clientId: agentId, userId, sessionId, version } = browser
  site.events.emit('browser.joined', { agentId, userId, sessionId, account, channel: 'web', version })
}

import {
  type AuthContext,
  type BrowserState,
  beforeEnd,
  type RequestContext,
  toConsumer,
  toEventSubject,
} from '@poppy-kit/core'

/** Gives a joined browser a framework session that persists in the kit's store and never contains a login. */
export function attachBrowserState(
  ctx: RequestContext,
  auth: AuthContext,
  stored: BrowserState | undefined,
  shouldRenew: boolean,
): void {
  const { site, caller, agentStatus, grantId } = auth
  const session = ctx.isolation.detachSession(ctx, caller.sessionId)
  // Signed-out state, such as a cart, survives sign-in. State saved under an account is visible only to that account.
  if (stored?.account === undefined || stored.account === caller.account) session.replace(stored?.contents)
  const initialJson = JSON.stringify(stored?.contents ?? {})

  beforeEnd(ctx.response, () => {
    const contents = session.omitLoginKeys(site.login.loginKeys)
    const text = JSON.stringify(contents)
    if (text === initialJson && !(stored && (shouldRenew || stored.account !== caller.account))) return undefined
    if (Buffer.byteLength(text) > site.limits.bodyBytes) {
      site.events.emit('limit.exceeded', { ...toEventSubject(caller), limit: 'bodyBytes', reportOnly: false })
      return undefined
    }
    const ttlMs = site.browserSessions.getTtlMs({ version: caller.version, grantId })
    const { states } = site.browserSessions
    const consumer = toConsumer(agentStatus, caller)
    const change = states.change(caller.sessionId, { account: caller.account, contents }, ttlMs)
    try {
      if (text.length > initialJson.length) site.storeUsage.requireCapacity(consumer, toEventSubject(caller))
    } catch {
      // The response is the application's, so the state is dropped as it is over `bodyBytes`.
      return undefined
    }
    site.storeUsage.chargeRecords(consumer, [{ ...change, expect: states.change(caller.sessionId, stored).value }])
    if (!stored) site.storeUsage.agentRecords.add(consumer, change.key, Date.now() + ttlMs)
    return site.storage.write([change], agentStatus.priority).then(() => {})
  })
}

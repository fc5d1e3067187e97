import type { ServerResponse } from 'node:http'
import {
  type AuthContext,
  revalidateAuth,
  type SiteContext,
  SlotPool,
  toAuthSnapshot,
  toConsumer,
} from '@poppy-kit/core'
import { rateLimited } from '@poppy-kit/protocol'

const REVALIDATION_INTERVAL_MS = 15_000
const MAX_STREAMS = 10_000
const MAX_STREAMS_PER_USER = 100

/** `isOwner` returns false once the stream's MCP session has signed in and the stream itself has not. */
type StreamWatcher = (response: ServerResponse, auth: AuthContext, isOwner: () => boolean) => void

/**
 * A stream stays open for server messages long after it was authenticated. The returned function closes a stream
 * when its authentication is no longer valid. The client then reconnects and is authenticated again.
 */
export function createStreamWatcher(site: SiteContext): StreamWatcher {
  const openStreams = new Set<ServerResponse>()
  const slots = new SlotPool(MAX_STREAMS, MAX_STREAMS_PER_USER)
  site.onClose(() => {
    for (const response of openStreams) response.destroy()
  })

  async function isAuthValid(auth: AuthContext): Promise<boolean> {
    const { state } = await revalidateAuth(site, toAuthSnapshot(auth), { accessTokenHash: auth.accessTokenHash })
    return state === 'active'
  }

  return (response, auth, isOwner) => {
    // `close` has already been emitted for a cancelled request. An HTTP/2 response has `destroyed` on its stream only.
    if (((response as { stream?: ServerResponse }).stream ?? response).destroyed) return
    const { clientId } = auth.agentStatus
    const releaseSlot = slots.tryAcquire(toConsumer(auth.agentStatus, auth.caller))
    if (!releaseSlot) {
      site.events.emit('limit.exceeded', { agentId: clientId, limit: 'mcpStreams', reportOnly: false })
      throw rateLimited(
        `The caller has reached its share of the limit mcpStreams, which is ${MAX_STREAMS} open streams.`,
        Date.now() + REVALIDATION_INTERVAL_MS,
      )
    }
    const expiresAt = auth.expiresAt ?? Date.now() + site.limits.accessTokenSeconds * 1000
    const timer = setInterval(async () => {
      if (Date.now() >= expiresAt || !isOwner() || !(await isAuthValid(auth).catch(() => false))) response.destroy()
    }, REVALIDATION_INTERVAL_MS).unref()
    openStreams.add(response)
    response.on('close', () => {
      clearInterval(timer)
      openStreams.delete(response)
      releaseSlot()
    })
  }
}

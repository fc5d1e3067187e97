import { type RequestContext, replaceStatus } from '@poppy-kit/core'
import { RESOURCE_METADATA_PATH } from '@poppy-kit/protocol'

const SERVICE_METADATA_PREFIX = `${RESOURCE_METADATA_PATH}/`

/**
 * An agent that gets a catch-all page or a login gate at a service's metadata URL does not call that service signed in
 * (1.0 §4.5), so those responses become 404. The request continues, because the site may publish metadata of its own.
 */
export function rejectUnpublishedMetadata(ctx: RequestContext): void {
  if (!ctx.normalizedPath.startsWith(SERVICE_METADATA_PREFIX) || ctx.route) return
  if (ctx.method !== 'GET' && ctx.method !== 'HEAD') return
  replaceStatus(ctx.response, (status, contentType) => {
    const isMetadata = status === 304 || (status === 200 && /^application\/json\b/i.test(contentType))
    // A temporary failure does not show that there is no metadata.
    return isMetadata || status === 429 || status >= 500 ? status : 404
  })
}

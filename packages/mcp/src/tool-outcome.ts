import { observeBody, type RequestContext } from '@poppy-kit/core'
import { isJsonObject } from '@poppy-kit/protocol'

/** A larger response is not parsed, and counts as a success. */
const MAX_RESPONSE_BYTES = 64 * 1024

/** Sets `ctx.outcome` if the call fails. MCP reports a failure in the body of a 200 response. */
export function detectToolFailure(ctx: RequestContext): void {
  observeBody(ctx.response, MAX_RESPONSE_BYTES, (body) => {
    const messages = body.startsWith('{') ? [body] : (body.match(/(?<=^data:).*/gm) ?? [])
    if (messages.some(isFailure)) ctx.outcome ??= 'failed'
  })
}

function isFailure(json: string): boolean {
  try {
    const { error, result } = JSON.parse(json)
    return error !== undefined || (isJsonObject(result) && result.isError === true)
  } catch {
    return false
  }
}

// Converts the response of the site's own handler to an operation's result, and back.
import {
  type CapturedResponse,
  type HandlerApprovalOptions,
  type HandlerResponse,
  jsonReply,
  type Reply,
} from '@poppy-kit/core'
import { consumeStorageQuota, type OperationContext } from '../lifecycle/propose.ts'
import type { FinalResult, OperationRecord, RecordedResponse } from '../storage/record.ts'
import { isJsonType } from './request.ts'

/** The maximum size of a response that is stored for retries, or for `result.data` in 0.1. */
const MAX_RECORDED_BYTES = 64 * 1024
/** A cookie must never be stored or sent twice. The other headers describe one transmission. */
const UNRECORDED_HEADERS = new Set(['set-cookie', 'content-length', 'transfer-encoding', 'connection', 'date'])

/** The approval options of one request. */
export interface BoundOptions {
  /** The site's `outcome`, bound to the handler's `req` or `ctx`. */
  outcome?(response: HandlerResponse): ReturnType<Required<HandlerApprovalOptions>['outcome']> | undefined
}

/** Returns the result that `captured` implies. Throws if the outcome is unknown. */
export async function toHandlerResult(
  context: OperationContext,
  { revision, owner }: OperationRecord,
  captured: CapturedResponse,
  { outcome }: BoundOptions,
): Promise<FinalResult> {
  const { status } = captured
  const headers = Object.fromEntries(Object.entries(captured.headers).filter(([name]) => !UNRECORDED_HEADERS.has(name)))
  const byteCount = captured.body.length + Buffer.byteLength(JSON.stringify(headers))
  const isWithinLimit = byteCount <= MAX_RECORDED_BYTES
  const response: HandlerResponse = { status, headers, body: parseResponseBody(captured) }
  const state = (await outcome?.(structuredClone(response))) ?? getDefaultOutcome(status)
  if (state !== 'succeeded' && state !== 'failed') {
    throw new Error(
      `The handler responded with status ${status}, which implies neither success (2xx except 202) nor failure (4xx). ` +
        'If the route normally responds this way, pass the approval option outcome(response).',
    )
  }
  const summary =
    state === 'succeeded' ? `Done: ${revision.summary}` : `The site rejected the request (HTTP ${status}).`
  // A 1.0 browser's repeat is a new operation, so nothing reads its response again (Operations 3 §7).
  const isRepeatable = context.handlerRun?.repeatsResponse
  if (isRepeatable && owner.channel === 'web') return { state, summary }
  // The action has ended, so an exhausted quota or a store failure only drops the body.
  const keepsBody =
    isWithinLimit &&
    (await consumeStorageQuota(context, byteCount).then(
      () => true,
      () => false,
    ))
  if (!isRepeatable) return { state, summary, data: keepsBody ? response.body : undefined }
  // A 1.0 agent derives the outcome from the status (Operations 3 §7), so a failure must be a 4xx.
  if (state === 'failed' && getDefaultOutcome(status) !== 'failed') {
    const hasBody = keepsBody && !headers.location
    const content = hasBody ? { headers, bodyBase64: captured.body.toString('base64') } : { headers: {} }
    return { state, summary, response: { status: 422, ...content } }
  }
  const recorded: RecordedResponse = keepsBody
    ? { status, headers, bodyBase64: captured.body.toString('base64') }
    : { status, headers: headers.location ? { location: headers.location } : {} }
  return { state, summary, response: recorded }
}

function getDefaultOutcome(status: number): 'succeeded' | 'failed' | 'unknown' {
  if (status >= 200 && status < 300 && status !== 202) return 'succeeded'
  return status >= 400 && status < 500 ? 'failed' : 'unknown'
}

function parseResponseBody({ headers, body }: CapturedResponse): unknown {
  const text = body.toString()
  try {
    return isJsonType(headers['content-type']) ? JSON.parse(text) : text || undefined
  } catch {
    return text || undefined
  }
}

/** The response to a repeated approval. If the body was not recorded, the result's summary replaces it. */
export function toRecordedReply({ status, headers, bodyBase64 }: RecordedResponse, summary: string): Reply {
  if (bodyBase64 === undefined) return jsonReply(status, { summary }, headers)
  return { status, headers, body: bodyBase64 ? Buffer.from(bodyBase64, 'base64') : undefined }
}

import { type BufferedRequest, toBufferedRequest } from '../http/requests.ts'
import type { SessionRequest } from '../http/session-http-client.ts'
import { discardBody } from '../http/transport.ts'
import { ApprovalRequiredError, type Operation } from '../operations/operation.ts'
import {
  approvalHeader,
  createOperationV1,
  parseOperationV1,
  parseRejection,
  toProgress,
} from '../operations/operation-v1.ts'
import { createOperationV01 } from '../operations/operation-v01.ts'
import type { SessionContext } from '../session-context.ts'
import { CLIENT_PROFILES } from '../versions.ts'

/** Request options of `session.fetch()`. */
export interface ApiInit extends Pick<RequestInit, 'method' | 'headers' | 'body' | 'signal'> {
  /** Sent as the JSON body. The method then defaults to POST. */
  json?: unknown
}

export async function createApiRequest(
  { company, transport }: SessionContext,
  target: string | URL,
  { json, ...init }: ApiInit,
): Promise<BufferedRequest> {
  const url = transport.validateUrl(URL.parse(String(target), company.origin) ?? target)
  const jsonInit = json === undefined ? {} : { method: init.method ?? 'POST', body: JSON.stringify(json) }
  const request = await toBufferedRequest(url, { ...init, ...jsonInit })
  const needsContentType = json !== undefined && !new Headers(init.headers).has('content-type')
  const headers = { ...request.headers, ...(needsContentType && { 'content-type': 'application/json' }) }
  return { ...request, headers }
}

export async function addAudience({ services }: SessionContext, request: BufferedRequest): Promise<SessionRequest> {
  return { ...request, audience: await services.resolveApiAudience(request.url, request.signal) }
}

/** Throws for a proposed operation, because in draft 0.1 its 202 status would otherwise look like success. */
export async function callApi(context: SessionContext, bufferedRequest: BufferedRequest): Promise<Response> {
  const { company, httpClient, transport } = context
  const request = await addAudience(context, bufferedRequest)
  const parsed = await httpClient.send(request)
  if (!company.operations) return parsed.response
  const { approvesByResending } = CLIENT_PROFILES[company.version]
  if (parsed.response.status !== (approvesByResending ? 403 : 202)) return parsed.response

  // The body of an error response is already parsed; that of a 202 is not.
  const { response, body, parseError } = approvesByResending
    ? parsed
    : await transport.peekJson(parsed.response, request.signal)
  if (approvesByResending ? body.error !== 'approval_required' : !body.operation && !parseError) return response
  discardBody(response)
  if (parseError) throw parseError
  throw new ApprovalRequiredError(
    approvesByResending
      ? createResendOperation(context, request, body.operation)
      : createOperationV01(context, body.operation),
  )
}

/** In 1.0, the request is resent with the approval and without its idempotency key (Operations 3 §6). */
function createResendOperation(
  { httpClient, transport }: SessionContext,
  originalRequest: SessionRequest,
  value: unknown,
): Operation {
  const { 'idempotency-key': _, ...headers } = originalRequest.headers ?? {}
  return createOperationV1(transport.clock, parseOperationV1(value), async (approval, signal) => {
    const approvedRequest = {
      ...originalRequest,
      signal,
      headers: { ...headers, 'poppy-approval': approvalHeader(approval) },
    }
    const parsed = await httpClient.send(approvedRequest)
    const rejection = parsed.response.status === 403 && parseRejection(parsed.body)
    if (rejection) {
      discardBody(parsed.response)
      return rejection
    }
    const { response, json } = parsed.response.ok ? await transport.peekJson(parsed.response, signal) : parsed
    return toProgress(response, transport.clock, json)
  })
}

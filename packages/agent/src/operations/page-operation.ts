import { parseDictionary } from 'structured-headers'
import { z } from 'zod'
import { createInvalidResponseError, createNotOfferedError } from '../errors.ts'
import { toResponseError } from '../http/error-responses.ts'
import { createJsonPost } from '../http/requests.ts'
import { parseResponse } from '../http/response-parsing.ts'
import { discardBody, type ParsedResponse } from '../http/transport.ts'
import type { SessionContext } from '../session-context.ts'
import type { CallOptions } from '../time.ts'
import { CLIENT_PROFILES } from '../versions.ts'
import type { Joined } from '../website/join.ts'
import type { Operation, OperationTerms } from './operation.ts'
import {
  approvalHeader,
  createOperationV1,
  type Deliver,
  type Delivery,
  parseOperationV1,
  parseRejection,
  toProgress,
} from './operation-v1.ts'

/** An action that a joined browser submitted and that the website rejected with 403 and `Poppy-Operation`. */
export interface PageAction {
  /** The `Poppy-Operation` header as the agent's browser received it. Never take it from page content. */
  header: string
  /** The result of `session.join()` for that browser. */
  joined: Joined
  /** Resubmits the action in the same browser, and returns the status and headers before any redirect. */
  resubmit(options: CallOptions): Promise<Response>
}

const referenceSchema = z.object({ sid: z.string(), ref: z.string().regex(/^[\w.-]{1,2048}$/) })
const statusSchema = z.object({ status: z.enum(['approved', 'performing', 'performed']) })

/** Parses the `Poppy-Operation` header. */
export function parseOperationHeader(header: string): { sid: string; ref: string } {
  let properties: Record<string, unknown>
  try {
    properties = Object.fromEntries([...parseDictionary(header)].map(([name, [value]]) => [name, value]))
  } catch {
    throw createInvalidResponseError('Poppy-Operation is not a structured dictionary.')
  }
  return parseResponse(referenceSchema, properties, 'Poppy-Operation')
}

/** The terms and the approval bypass the browser, where a script could read or forge them (Operations 3 §8.2). */
export async function fetchPageOperation(
  { company, httpClient, transport }: SessionContext,
  { header, joined, resubmit }: PageAction,
  signal: AbortSignal | undefined,
): Promise<Operation> {
  const listedEndpoint = CLIENT_PROFILES[company.version].hasWebsiteOperations && company.operations?.endpoint
  if (!listedEndpoint) throw createNotOfferedError(company, 'operations on its website')
  const endpoint = transport.validateUrl(listedEndpoint)

  function parseReference(value: string): string {
    const { sid, ref } = parseOperationHeader(value)
    if (sid !== joined.sessionId)
      throw createInvalidResponseError('The sid of Poppy-Operation differs from joined.sessionId.')
    return ref
  }

  /** Uses the browser's sign-in state, because the approver must match the requester. */
  function postReference(
    ref: string,
    signal: AbortSignal | undefined,
    headers?: Record<string, string>,
  ): Promise<ParsedResponse> {
    const request = createJsonPost(endpoint, { ref }, signal)
    const audience = joined.signedIn ? undefined : null
    return httpClient.send({ ...request, headers: { ...request.headers, ...headers }, audience })
  }

  async function fetchTerms(ref: string, signal: AbortSignal | undefined): Promise<OperationTerms> {
    const parsed = await postReference(ref, signal)
    if (parsed.body.error !== 'approval_required') throw toResponseError(parsed, transport.clock)
    discardBody(parsed.response)
    return parseOperationV1(parsed.body.operation)
  }

  async function fetchStatus(ref: string, signal: AbortSignal | undefined): Promise<string | undefined> {
    const { response } = await postReference(ref, signal)
    if (response.status !== 200) return void discardBody(response)
    return parseResponse(
      statusSchema,
      await transport.readJson(response, "The operation's status", signal),
      'The status',
    ).status
  }

  function createDeliverer(ref: string): Deliver {
    let isApprovalRecorded = false
    return async (approval, signal): Promise<Delivery> => {
      if (!isApprovalRecorded) {
        const parsed = await postReference(ref, signal, { 'poppy-approval': approvalHeader(approval) })
        discardBody(parsed.response)
        const rejection = parseRejection(parsed.body)
        if (rejection) return rejection
        if (!parsed.response.ok) throw toResponseError(parsed, transport.clock)
        isApprovalRecorded = true
      }
      const page = await resubmit({ signal })
      const nextHeader = page.status === 403 && page.headers.get('poppy-operation')
      if (!nextHeader && page.status >= 400) return toProgress(page, transport.clock)
      const status = await fetchStatus(ref, signal).catch((error) => {
        if (nextHeader) throw error
      })
      // A successful response may be a login form, in which case the approval is still unused.
      if (!nextHeader)
        return status === 'approved'
          ? { outcome: { state: 'failed', response: page } }
          : toProgress(page, transport.clock)
      discardBody(page)
      // §7: a new reference may only mean that the original action was already performed.
      if (status === 'performed') return { outcome: { state: 'succeeded' } }
      if (status === 'performing') return { outcome: { state: 'in_progress' }, pollAfterSeconds: 2 }
      const next = parseReference(nextHeader)
      const terms = await fetchTerms(next, signal)
      return { counteroffer: { terms, deliver: createDeliverer(next), isOriginalUnperformed: status === 'approved' } }
    }
  }

  const ref = parseReference(header)
  return createOperationV1(transport.clock, await fetchTerms(ref, signal), createDeliverer(ref))
}

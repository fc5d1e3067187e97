import { clearParsedBody, completeSignIn, jsonReply, type Reply, type RequestContext, readJson } from '@poppy-kit/core'
import { ProtocolError, parseWire } from '@poppy-kit/protocol'
import { requireAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import type { SignInContext } from '../context.ts'
import { type MediatedContext, type MediatedResult, requireFieldValue } from './context.ts'
import { submitCredentials } from './credentials.ts'
import { submitOneTimeCode } from './one-time-codes.ts'
import type { MediatedSettings } from './options.ts'

const startSchema = z.object({ scope: z.string().optional(), credentials: z.record(z.string(), z.unknown()) })

/** Draft 0.1 reports these errors in the `status` property of a 200 response. */
const STATUS_BY_ERROR_CODE = new Map([
  ['invalid_grant', 'failed'],
  ['access_denied', 'failed'],
  ['expired_token', 'expired'],
])

/** Handles credentials and one-time codes within a Session (0.1 §4.7). `pathSegments` has the `sign_in_id`, if any. */
export async function handleMediatedRequest(
  signIn: SignInContext,
  mediated: MediatedSettings,
  ctx: RequestContext,
  pathSegments: string[],
): Promise<Reply> {
  const { site } = signIn
  const body = await readJson(ctx).finally(() => clearParsedBody(ctx))
  const { caller, agentStatus, jkt } = await requireAuth(ctx, '0.1')
  const session = await site.sessions.require(caller.sessionId, agentStatus)
  const agent = await site.agentCache.load(ctx, agentStatus)
  const flow = { signIn, mediated, ctx, client: { agent, agentStatus, versions: ['0.1'] as const }, session }
  try {
    const result = await dispatchRequest(flow, pathSegments.join('/'), body)
    if ('grant' in result) {
      const tokens = await completeSignIn(ctx, { version: '0.1', agent, agentStatus, jkt }, result.grant, session)
      return jsonReply(200, { status: 'complete', ...tokens })
    }
    return jsonReply(200, {
      status: 'code_required',
      sign_in_id: result.signInId,
      code: { sent_to: result.sentTo },
      expires_at: new Date(result.expiresAt).toISOString(),
    })
  } catch (error) {
    const status = error instanceof ProtocolError && STATUS_BY_ERROR_CODE.get(error.code)
    if (!status) throw error
    return jsonReply(200, { status })
  }
}

async function dispatchRequest(
  flow: MediatedContext,
  signInId: string,
  body: Record<string, unknown>,
): Promise<MediatedResult> {
  if (!signInId) {
    const { scope, credentials } = parseWire(startSchema, body, 'The body')
    return submitCredentials(flow, scope, (name) => credentials[name])
  }
  const result = await submitOneTimeCode(flow, signInId, requireFieldValue('code', body.code))
  if (result) return result
  throw new ProtocolError(
    404,
    'sign_in_not_found',
    'sign_in_id is unknown, is already complete or belongs to another Session.',
  )
}

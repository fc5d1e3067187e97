import { MEDIATED_GRANT, type Version } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createInvalidResponseError, PoppyError } from '../errors.ts'
import { toResponseError } from '../http/error-responses.ts'
import { createJsonPost } from '../http/requests.ts'
import { idSchema, optional, parseResponse } from '../http/response-parsing.ts'
import { joinUrl } from '../http/urls.ts'
import { type Form, parseTokenResponse, type TokenResponse } from '../oauth/oauth-client.ts'
import { reveal, Secret } from '../secret.ts'
import type { SessionContext } from '../session-context.ts'
import { withAbortSignal } from '../time.ts'
import { beginSignIn, type SignInOptions, type SignInResult } from './attempt.ts'

/** Options of `session.signInMediated()`. */
export interface MediatedSignInOptions extends SignInOptions {
  /** A value for each of `company.signIn.mediated.fields`, by name. They are sent once and never stored. */
  credentials: Record<string, string | Secret>
  /** Prompts the user for the one-time code that the company sent. It is called again after an incorrect code. */
  askCode?(prompt: { sentTo: string | undefined; attempt: number }): string | Secret | Promise<string | Secret>
}

type MediatedResult = { token: TokenResponse } | { signInId: string; sentTo?: string }
type Submission = { scope: string; credentials: Record<string, Secret> } | { signInId: string; code: Secret }

/** Limits code prompts, since a company that requests more may be phishing for codes. */
const MAX_CODES = 10
const RESERVED_FIELD = /^(grant_type|scope|resource|client_(id|secret|assertion(_type)?)|sign_in_id|one_time_code)$/

const SUBMITTERS: Record<Version, typeof submitV1> = { '0.1': submitV01, '1.0': submitV1 }

/** Signs in with credentials that the user gave to the agent. */
export async function signInMediated(context: SessionContext, options: MediatedSignInOptions): Promise<SignInResult> {
  const { askCode, signal } = options
  const { offer, scope, storeGrant } = beginSignIn(context, 'mediated', options)
  const inputCredentials = new Map(Object.entries(options.credentials))
  const credentials = offer.fields.map(({ name, label }) => {
    const value = inputCredentials.get(name)
    if (value === undefined)
      throw new PoppyError('missing_credential', `credentials.${name} (${label}) is required but undefined.`)
    return [name, new Secret(reveal(value))] as const
  })
  const submit = SUBMITTERS[context.company.version]

  let result = await submit(context, offer.endpoint, { scope, credentials: Object.fromEntries(credentials) }, signal)
  for (let attempt = 1; !('token' in result); attempt++) {
    if (!askCode) throw new PoppyError('code_required', 'The company sent a one-time code. Pass askCode to enter it.')
    if (attempt > MAX_CODES)
      throw new PoppyError('invalid_grant', `The company rejected ${MAX_CODES} one-time codes, which is the limit.`)
    const code = await withAbortSignal(Promise.resolve(askCode({ sentTo: result.sentTo, attempt })), signal)
    result = await submit(
      context,
      offer.endpoint,
      { signInId: result.signInId, code: new Secret(reveal(code)) },
      signal,
    )
  }
  return storeGrant(result.token)
}

const resultSchemaV01 = z.discriminatedUnion('status', [
  z.object({ status: z.enum(['complete', 'failed', 'expired']) }),
  z.object({
    status: z.literal('code_required'),
    sign_in_id: idSchema,
    code: optional(z.object({ sent_to: optional(z.string()) })),
  }),
])

/** Draft 0.1 has a dedicated endpoint, called in the Session (0.1 §4.7). Failures are mapped to 1.0's error codes. */
async function submitV01(
  { httpClient, transport }: SessionContext,
  endpoint: string,
  submission: Submission,
  signal?: AbortSignal,
): Promise<MediatedResult> {
  const secrets = 'code' in submission ? { code: submission.code } : submission.credentials
  const revealed = Object.fromEntries(Object.entries(secrets).map(([name, value]) => [name, value.reveal()]))
  const request =
    'code' in submission
      ? createJsonPost(joinUrl(endpoint, submission.signInId), revealed, signal)
      : createJsonPost(transport.validateUrl(endpoint), { scope: submission.scope, credentials: revealed }, signal)
  const parsed = await httpClient.send({ ...request, allowSignedOut: true })
  // The draft specifies no HTTP status for its four outcomes.
  if (!parsed.response.ok && !parsed.body.status) throw toResponseError(parsed, transport.clock, Object.values(secrets))
  const body = await transport.readJson(parsed.response, 'The sign-in response', signal)
  const result = parseResponse(resultSchemaV01, body, 'The sign-in response')
  if (result.status === 'code_required') return { signInId: result.sign_in_id, sentTo: result.code?.sent_to }
  if (result.status === 'failed') throw new PoppyError('invalid_grant', 'The company did not accept the credentials.')
  if (result.status === 'expired') throw new PoppyError('expired_token', 'The sign-in expired. Start a new sign-in.')
  return { token: parseTokenResponse(body, '0.1') }
}

const codeSchemaV1 = z.object({ sign_in_id: z.string().min(1), sent_to: optional(z.string()) })

/** In 1.0, mediated sign-in is a grant at the token endpoint (Mediated Sign-In §3). */
async function submitV1(
  { oauth, adapter, transport }: SessionContext,
  endpoint: string,
  submission: Submission,
  signal?: AbortSignal,
): Promise<MediatedResult> {
  const reserved =
    'credentials' in submission && Object.keys(submission.credentials).find((n) => RESERVED_FIELD.test(n))
  if (reserved) throw createInvalidResponseError(`A credential field may not be named ${reserved}.`)
  const form: Form =
    'code' in submission
      ? { grant_type: MEDIATED_GRANT, sign_in_id: submission.signInId, one_time_code: submission.code }
      : { grant_type: MEDIATED_GRANT, scope: submission.scope, ...submission.credentials }
  const parsed = await oauth.send(endpoint, form, { dpop: adapter.usesDpop, signal })
  if (!parsed.response.ok && parsed.body.error !== 'code_required') throw oauth.createError(parsed, form)
  const body = await transport.readJson(parsed.response, 'The sign-in response', signal)
  if (parsed.response.ok) return { token: parseTokenResponse(body, '1.0') }
  const { sign_in_id: signInId, sent_to: sentTo } = parseResponse(codeSchemaV1, body, 'The sign-in response')
  return { signInId, sentTo }
}

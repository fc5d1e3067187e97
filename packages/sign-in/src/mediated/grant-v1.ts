import type { Form, SignInGrantType } from '@poppy-kit/core'
import { invalidGrant, ProtocolError } from '@poppy-kit/protocol'
import type { SignInContext } from '../context.ts'
import { rejectPublicClient } from '../scope-negotiation.ts'
import { type MediatedContext, type MediatedResult, requireFieldValue } from './context.ts'
import { submitCredentials } from './credentials.ts'
import { submitOneTimeCode } from './one-time-codes.ts'
import type { MediatedSettings } from './options.ts'

/** Handles credentials and one-time codes as a grant type of the token endpoint (Mediated Sign-In §3, §4). */
export function createMediatedGrantType(signIn: SignInContext, mediated: MediatedSettings): SignInGrantType {
  return {
    v1Only: true,
    readsScope: true,
    async findPendingGrant({ ctx, form, client }) {
      rejectPublicClient(client.agent)
      const result = await dispatchRequest({ signIn, mediated, ctx, client }, form)
      if ('grant' in result) return result.grant
      const { signInId, sentTo, expiresAt } = result
      throw new ProtocolError(
        400,
        'code_required',
        'Get the one-time code from the user, and send it as one_time_code with sign_in_id.',
        {
          members: { sign_in_id: signInId, sent_to: sentTo, expires_in: Math.ceil((expiresAt - Date.now()) / 1000) },
        },
      )
    },
  }
}

async function dispatchRequest(flow: MediatedContext, form: Form): Promise<MediatedResult> {
  const code = form.get('one_time_code')
  if (!code && !form.get('sign_in_id')) return submitCredentials(flow, form.get('scope'), (name) => form.get(name))
  const result = await submitOneTimeCode(flow, form.require('sign_in_id'), requireFieldValue('one_time_code', code))
  if (result) return result
  throw invalidGrant('sign_in_id is unknown, is already complete or belongs to another client.')
}

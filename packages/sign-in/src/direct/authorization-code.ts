import type { SignInGrantType } from '@poppy-kit/core'
import { invalidGrant } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import type { SignInContext } from '../context.ts'
import { createRequestExpiredError, type DirectRequest } from '../request-repository.ts'

/** RFC 7636 §4.1. */
const CODE_VERIFIER_PATTERN = /^[\w.~-]{43,128}$/

/**
 * Issues the authorization code for a pending grant. A double click must return the same code, so it is derived from
 * `browserSecret`, which only the browser has, and `grantId`, which only the store has.
 */
export async function issueAuthorizationCode(
  { site, requests }: SignInContext,
  request: DirectRequest,
  grantId: string,
  browserSecret: string,
): Promise<string> {
  if ((await site.grants.get(grantId))?.state !== 'pending') throw createRequestExpiredError()
  const { agent, redirectUri, challenge } = request
  const code = sha256(`${browserSecret} ${grantId}`)
  // The code expires with its pending grant. The record has a longer TTL, so that reuse is detected.
  const record = { clientId: agent.id, grantId, redirectUri, challenge }
  const ttlMs = requests.getRecordTtlMs(request) + site.limits.codeSeconds * 1000
  await requests.authorizationCodes.put(sha256(code), record, ttlMs, site.policy.getStatus(agent.id).priority)
  return code
}

export function createAuthorizationCodeGrantType({ site, requests }: SignInContext): SignInGrantType {
  return {
    async findPendingGrant({ form, client }) {
      const code = await requests.authorizationCodes.get(sha256(form.require('code')))
      if (code?.clientId !== client.agent.id)
        throw invalidGrant('code is unknown, has expired or was issued to another client.')
      const verifier = form.get('code_verifier') ?? ''
      if (!CODE_VERIFIER_PATTERN.test(verifier) || sha256(verifier) !== code.challenge) {
        throw invalidGrant(
          'code_verifier must have 43 to 128 unreserved characters, and its S256 hash must equal code_challenge.',
        )
      }
      if (form.get('redirect_uri') !== code.redirectUri) {
        throw invalidGrant('redirect_uri must equal the redirect_uri of the authorization request.')
      }
      const grant = await site.grants.get(code.grantId)
      if (!grant) throw invalidGrant('code has expired or its grant was revoked.')
      if (grant.state === 'pending') return grant
      // Two parties have the code and its verifier, and the first may be an attacker (RFC 6749 §4.1.2).
      await site.grants.revoke(grant, 'reuse')
      throw invalidGrant('code was already redeemed. The tokens issued for it are now revoked.')
    },
  }
}

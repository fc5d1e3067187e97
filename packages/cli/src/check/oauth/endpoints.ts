import { randomUUID } from 'node:crypto'
import { generateSigningKey, type Identity } from '@poppy-kit/agent'
import type { IssuerMetadata } from '@poppy-kit/protocol'
import { ALLOW_AGENT_FIX, type Company, createRecorder, getIdentityOrSkip } from '../runner/company.ts'
import { CheckSkipped } from '../runner/findings.ts'
import { createClientAuth, getClientAudience, sendWithProof } from '../runner/oauth-client.ts'
import { assertReachable, assertRejected, createResponseFailure, describeResponse } from '../runner/responses.ts'
import { getSignInTypes, offersSignIn } from '../runner/version-adapters.ts'
import { checkAssertionsV1, createUnknownRefreshGrant, type GrantSender } from './assertions-v1.ts'

/** Checks the issuer's endpoints and client authentication. Returns whether the token endpoint is reachable. */
export async function checkOAuthEndpoints(company: Company, issuer: IssuerMetadata): Promise<boolean> {
  const recorder = createRecorder(company, 'oauth')
  const { direct, device } = getSignInTypes(company, issuer)
  const checkEndpoint = (name: `${string}_endpoint` & keyof IssuerMetadata, form: Record<string, string>) =>
    recorder.runCheck(
      {
        rule: ['D01-DISC-8', 'V1-META-8'],
        check: `${name} responds`,
        fix: 'Route that URL to the OAuth server, or publish the URL at which it is served.',
      },
      async () => {
        assertReachable(await company.context.httpClient.send({ url: issuer[name] as string, form }))
        return true
      },
    )
  const hasTokenEndpoint = await checkEndpoint('token_endpoint', createUnknownRefreshGrant())
  const hasRevocationEndpoint = await checkEndpoint('revocation_endpoint', { token: randomUUID() })
  if (device) await checkEndpoint('device_authorization_endpoint', { scope: 'poppy-check' })
  if (direct && issuer.pushed_authorization_request_endpoint) {
    await checkEndpoint('pushed_authorization_request_endpoint', { response_type: 'code' })
  }
  if (!hasTokenEndpoint) return false

  const identity = getIdentityOrSkip(company, recorder, {
    rule: ['D01-CLIENT-3', 'V1-CLIENT-5'],
    check: 'Agents are authenticated',
  })
  if (identity) await checkClientAuth(company, issuer, identity, Boolean(hasRevocationEndpoint))
  return true
}

/** Uses random tokens, so that no real token is refreshed or revoked. */
async function checkClientAuth(
  company: Company,
  issuer: IssuerMetadata,
  identity: Identity,
  hasRevocationEndpoint: boolean,
): Promise<void> {
  const { context, version } = company
  const recorder = createRecorder(company, 'oauth')
  const key = await generateSigningKey()
  // An unknown token has no version, so an issuer that also serves 1.0 applies the audience rule of 1.0 (§4.1).
  const getAudience = (url: string): string =>
    issuer.protected_resources ? issuer.issuer : getClientAudience(version, issuer, url)
  const sendGrant: GrantSender = (grant, overrides, signer = identity) => {
    const buildRequest = async () => ({
      url: issuer.token_endpoint,
      form: { ...(await createClientAuth(signer, getAudience(issuer.token_endpoint), overrides)), ...grant },
    })
    return sendWithProof(context.httpClient, buildRequest, { proofKey: key })
  }
  const isClientAccepted = await recorder.runCheck(
    {
      rule: ['D01-ACCT-7', 'V1-ERR-9'],
      check: 'An unknown refresh token gets invalid_grant',
      fix: 'Respond with 400 invalid_grant, which tells an agent that it is signed out.',
    },
    async () => {
      const response = await sendGrant(createUnknownRefreshGrant())
      if (response.error === 'invalid_client' || response.error === 'unauthorized_client')
        throw new CheckSkipped(describeResponse(response), ALLOW_AGENT_FIX)
      assertRejected(response, [400], 'invalid_grant')
      return true
    },
  )
  if (!isClientAccepted) return
  // An issuer without sign-in need not verify assertions (1.0 §3.2). Draft 0.1 is checked at Session start.
  if (company.version === '1.0' && offersSignIn(company)) await checkAssertionsV1(company, issuer, identity, sendGrant)
  if (!hasRevocationEndpoint) return
  await recorder.runCheck(
    {
      rule: ['D01-OUT-1', 'V1-REVOKE-1'],
      check: 'Revoking an unknown token succeeds',
      fix: 'Respond with 200 (RFC 7009 §2.2).',
    },
    async () => {
      const url = issuer.revocation_endpoint
      const auth = await createClientAuth(identity, getAudience(url))
      const response = await context.httpClient.send({
        url,
        form: { token: randomUUID(), token_type_hint: 'refresh_token', ...auth },
      })
      if (response.status !== 200) throw createResponseFailure(response, '200')
    },
  )
}

import { randomUUID } from 'node:crypto'
import { generateSigningKey, type Identity, type SignOptions } from '@poppy-kit/agent'
import { type IssuerMetadata, MEDIATED_GRANT } from '@poppy-kit/protocol'
import { type CompanyV1, createRecorder, INVALID_ORIGIN, requirePs384Identity } from '../runner/company.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import { createClientAuth } from '../runner/oauth-client.ts'
import { assertRejected } from '../runner/responses.ts'
import { isReleaseCandidate } from '../runner/version-adapters.ts'

/** Sends `grant` to the token endpoint, with a client assertion by `signer` that `overrides` modifies. */
export type GrantSender = (
  grant: Record<string, string>,
  overrides?: SignOptions,
  signer?: Identity,
) => Promise<HttpResponse>

export function createUnknownRefreshGrant(): Record<string, string> {
  return { grant_type: 'refresh_token', refresh_token: randomUUID() }
}

/** Checks client authentication (1.0 §4.1). Every grant is unknown, so `invalid_grant` means that it succeeded. */
export async function checkAssertionsV1(
  company: CompanyV1,
  issuer: IssuerMetadata,
  identity: Identity,
  sendGrant: GrantSender,
): Promise<void> {
  const recorder = createRecorder(company, 'oauth')
  const refresh = (overrides?: SignOptions, signer?: Identity) =>
    sendGrant(createUnknownRefreshGrant(), overrides, signer)
  const rejectionCases: [rule: string, label: string, SignOptions][] = [
    ['V1-CLIENT-5', 'signed by another key', { key: await generateSigningKey() }],
    ['V1-CLIENT-5', 'that has expired', { now: Date.now() - 3_600_000 }],
    ['V1-CLIENT-5', 'with no sub', { claims: { sub: undefined } }],
    ['V1-CLIENT-5', 'with no exp', { claims: { exp: undefined } }],
    ['V1-CLIENT-7', 'for another audience', { claims: { aud: INVALID_ORIGIN } }],
    ['V1-CLIENT-7', 'whose aud is an array', { claims: { aud: [issuer.issuer] } }],
    ['V1-CLIENT-7', 'whose aud is the token endpoint', { claims: { aud: issuer.token_endpoint } }],
  ]
  for (const [rule, label, overrides] of rejectionCases) {
    const fix =
      "Verify each client assertion with the agent's published keys before the grant. Require sub, exp, and your issuer as its only aud."
    await recorder.runCheck({ rule, check: `A client assertion ${label} is rejected`, fix }, async () => {
      assertRejected(await refresh(overrides), [400, 401], 'invalid_client')
      company.context.isAgentAuthenticated = true
    })
  }

  const now = Date.now()
  const acceptanceCases: [rule: string, label: string, send: () => Promise<HttpResponse>][] = [
    ['V1-CLIENT-6', 'signed with PS384', () => refresh({}, requirePs384Identity(company))],
    ['V1-CLIENT-8', 'that is valid for 300 s', () => refresh({ now, claims: { exp: Math.floor(now / 1000) + 300 } })],
  ]
  for (const [rule, label, send] of acceptanceCases) {
    await recorder.runCheck(
      {
        rule,
        check: `A client assertion ${label} is accepted`,
        fix: 'Accept ES256 and PS384, and lifetimes of up to 300 s.',
        warning: isReleaseCandidate(company),
      },
      async () => assertRejected(await send(), [400], 'invalid_grant'),
    )
  }
  await recorder.runCheck(
    {
      rule: 'V1-CLIENT-9',
      check: 'A replayed client assertion is rejected',
      fix: 'Record each jti until it expires, even if the grant fails.',
      warning: true,
    },
    async () => {
      const grant = { ...createUnknownRefreshGrant(), ...(await createClientAuth(identity, issuer.issuer)) }
      await sendGrant(grant)
      assertRejected(await sendGrant(grant), [400, 401], 'invalid_client')
    },
  )
  if (!issuer.grant_types_supported?.includes(MEDIATED_GRANT)) return
  await createRecorder(company, 'permissions').runCheck(
    { rule: 'V1-MED-13', check: 'An unknown sign_in_id is rejected', fix: 'Respond with 400 invalid_grant.' },
    async () => {
      const response = await sendGrant({
        grant_type: MEDIATED_GRANT,
        sign_in_id: randomUUID(),
        one_time_code: '000000',
      })
      if (response.error !== 'unauthorized_client') assertRejected(response, [400], 'invalid_grant')
    },
  )
}

import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { matchError, useSite } from '../support/suite.ts'

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  test('an agent that declares dpop_bound_access_tokens gets no token without a proof (RFC 9449 §5.2)', async () => {
    const agent = suite.agents.addAgent({ metadata: { dpop_bound_access_tokens: true } })
    expect(await suite.v1(undefined, agent).signIn()).toMatchObject(matchError(400, 'invalid_dpop_proof', /missing/))
    expect((await suite.v1(undefined, agent, { dpop: true }).signIn()).body.token_type).toBe('DPoP')
  })
})

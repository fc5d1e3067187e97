import { createHash } from 'node:crypto'
import {
  createAgent,
  generateOperatorJwk,
  generatePrivateJwk,
  importOperatorKey,
  signAsOperator,
} from 'poppy-kit/agent'
import { expect, test } from 'vitest'

test('V1-SIG-2 V1-SIG-9 V1-SIG-10 V1-SIG-11 the client signs the signature base of RFC 9421', async () => {
  const d = createHash('sha256').update('poppy-kit operator test key').digest('base64url')
  const { publicJwk } = await importOperatorKey({
    kty: 'OKP',
    crv: 'Ed25519',
    x: 'HLWglI5yDlca5fFrpB2iUCBvV9qbbs8iQBdwRrxkJ1M',
    d,
  })
  const url = new URL('https://rooms.example/api/stays?dry_run=1')
  const headers = { 'Poppy-Session': 'aaa.bbb.ccc', authorization: 'Bearer at_1', accept: '*/*' }
  // This key's "signature" is the signature base.
  const operator = { directoryUrl: 'https://agent.example/keys', key: { publicJwk, sign: async (data) => data } }
  const signed = await signAsOperator(operator, { method: 'POST', url, headers }, 1_799_000_420_000)
  const input =
    '("@method" "@authority" "@path" "@query" "signature-agent";key="op" "poppy-session" "authorization");created=1799000420;expires=1799000480;keyid="drcjPMqG_CahqjwU1HAY8bHnFwJGhOO_pySCsDbmLAM";alg="ed25519";tag="web-bot-auth"'
  const base = `"@method": POST
"@authority": rooms.example
"@path": /api/stays
"@query": ?dry_run=1
"signature-agent";key="op": "https://agent.example/keys"
"poppy-session": aaa.bbb.ccc
"authorization": Bearer at_1
"@signature-params": ${input}`
  expect(signed).toEqual({
    'signature-agent': 'op="https://agent.example/keys"',
    'signature-input': `op=${input}`,
    signature: `op=:${btoa(base)}:`,
  })
})

test('importOperatorKey rejects a public key and another key type', async () => {
  for (const jwk of [{ ...(await generateOperatorJwk()), d: undefined }, await generatePrivateJwk()])
    await expect(importOperatorKey(jwk)).rejects.toMatchObject({ code: 'invalid_key' })
})

test.each(['agent.example', 'http://agent.example'])(
  'createAgent rejects the directoryUrl %s',
  async (directoryUrl) => {
    const key = await importOperatorKey(await generateOperatorJwk())
    expect(() => createAgent({ identity: {}, operator: { directoryUrl, key } })).toThrow('operator.directoryUrl')
  },
)

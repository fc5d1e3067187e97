import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { now } from '../support/jws.ts'
import { send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'

describe.each(hosts)('a draft 1.1 agent on $name', (host) => {
  const suite = useSite(host)
  const matchCaller = { status: 200, body: { caller: { version: '1.0' } } }

  test.each(['1.1', '1.27'])('V11-COMPAT-1 Poppy-Version %s is served as 1.0', async (version) => {
    expect(await suite.v1().call('/rooms', { headers: { 'poppy-version': version } })).toMatchObject(matchCaller)
  })

  test('V11-COMPAT-2 unknown Session JWT claims are ignored', async () => {
    const session = { claims: { 'rooms.example/catering:tier': { gold: true }, future: [1] } }
    expect(await suite.v1().call('/rooms', { session })).toMatchObject(matchCaller)
  })

  test('V11-COMPAT-3 the client metadata property poppy is ignored', async () => {
    const poppy = { protocol_versions: ['1.1'], extensions: { operations: ['3'] } }
    const user = suite.v1(suite.testSite, suite.agents.addAgent({ metadata: { poppy } }))
    expect(await user.call('/rooms')).toMatchObject(matchCaller)
  })

  test("V11-COMPAT-4 a delegation's iat may be long past", async () => {
    const delegation = { claims: { iat: now() - 23 * 3600, exp: now() + 600 } }
    expect(await suite.v1().call('/rooms', { delegation })).toMatchObject(matchCaller)
  })

  test('V11-COMPAT-6 V11-COMPAT-8 the token endpoint tolerates offline_access and signature headers', async () => {
    const user = suite.v1()
    await user.signIn()
    const headers = {
      signature: 'sig=:AAAA:',
      'signature-input': 'sig=("@authority");created=1;keyid="a";tag="web-bot-auth"',
      'signature-agent': `"${suite.agents.url}"`,
      'content-digest': 'sha-256=:AAAA:',
    }
    const response = await user.refresh({ scope: 'read offline_access' }, { headers })
    expect(response).toMatchObject({ status: 200, body: { scope: 'read' } })
  })

  test('V11-COMPAT-7 a sign-in outlives the User ID and Session that obtained it', async () => {
    const user = suite.v1()
    await user.signIn()
    const before = (await user.call('/bookings')).body.caller
    Object.assign(user, { sub: 'replacement', sid: 'replacement' })
    await user.refresh()
    const after = (await user.call('/bookings')).body.caller
    expect(after.account).toBe('ada')
    expect(after.userId).not.toBe(before.userId)
  })

  test('V11-COMPAT-9 poppy.json is application/json, with the logo in 1.0', async () => {
    const { url } = await suite.another({ versions: ['1.0'], pages: { logo: '/logo.png' } })
    const { headers, body } = await send(`${url}/.well-known/poppy.json`)
    expect(headers.get('content-type')).toMatch(/^application\/json/)
    expect(body.organization.logo_uri).toBe(`${url}/logo.png`)
  })

  test('VER-4 Poppy-Version selects the error for a request without credentials', async () => {
    const url = `${suite.testSite.url}/bookings`
    expect(await send(url)).toMatchObject(matchError(401, 'invalid_token'))
    expect(await send(url, { headers: { 'poppy-version': '1.0' } })).toMatchObject(matchError(400, 'invalid_session'))
  })
})

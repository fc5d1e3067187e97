import { getOperatorSignature } from 'poppy-kit'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts, listen } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'
import { createOperatorKey, signRequest } from './support.ts'

const DEVELOPMENT_KEY_ID = 'drcjPMqG_CahqjwU1HAY8bHnFwJGhOO_pySCsDbmLAM'

describe.each(hosts)('an operator signature on $name', (host) => {
  const key = createOperatorKey()
  const suite = useSite(host, ({ app, site, kit }) => {
    app.use(kit.verifier(site), kit.operatorSignatures(site))
    app.route('GET', '/rooms', getOperatorSignature)
  })

  async function startDirectory(keys = [key.jwk]) {
    const { url, close } = await listen((_, response) => response.end(JSON.stringify({ keys })))
    onTestFinished(close)
    return url
  }

  async function callSigned(options, { user = suite.v1(), testSite = suite.testSite, headers = {} } = {}) {
    const url = testSite.site.urls.publicUrl('/rooms')
    const credentials = user.createAuthHeaders('GET', url)
    const signed = signRequest(url, credentials, { key, ...options })
    return (await send(`${testSite.url}/rooms`, { headers: { ...credentials, ...signed, ...headers } })).body
  }
  const matchInvalid = (reason) => ({ status: 'invalid', reason: expect.stringMatching(reason) })

  test('is invalid if the directory URL is too long', async () => {
    const directory = `${await startDirectory()}/${'k'.repeat(2048)}`
    expect(await callSigned({ directory })).toEqual(matchInvalid(/HTTPS URL/))
  })

  test('is invalid if the Signature-Agent member is a list', async () => {
    const directory = `${await startDirectory()}/keys`
    const headers = { 'signature-agent': `op=("${directory}")` }
    expect(await callSigned({ directory }, { headers })).toEqual(matchInvalid(/HTTPS URL/))
  })

  test('is unverified if the keys of the directory are not an array', async () => {
    expect((await callSigned({ directory: await startDirectory({ main: key.jwk }) })).status).toBe('unverified')
  })

  test('with the development key is invalid on a site that is not local', async () => {
    const agent = suite.agents.addAgent({ origin: 'https://agent.example' })
    const registered = [{ client_id: agent.id, client_name: 'Errand', jwks: agent.jwks }]
    const testSite = await suite.another({ origin: 'https://rooms.example', agents: { registered } })
    // Not a URL, so that no directory is fetched whatever the result for the key is.
    const options = { directory: 'none', parameters: { keyid: DEVELOPMENT_KEY_ID } }
    expect(await callSigned(options, { testSite, user: suite.v1(testSite, agent) })).toEqual(matchInvalid(/test key/))
    expect(await callSigned(options)).toEqual(matchInvalid(/HTTPS URL/))
  })
})

import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:https'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { createKey, now, signJwt } from '../../support/jws.ts'
import { SOURCE_CONDITION } from '../../support/processes.ts'

const ORIGIN = 'https://rooms.example'
const key = createKey()
const directory = mkdtempSync(join(tmpdir(), 'poppy-tls-'))
const [keyFile, certificateFile] = [join(directory, 'key.pem'), join(directory, 'certificate.pem')]
let server
let clientId

beforeAll(async () => {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost'
  const names = ['-addext', 'subjectAltName=DNS:localhost', '-keyout', keyFile, '-out', certificateFile]
  execFileSync('openssl', [...request.split(' '), ...names], { stdio: 'ignore' })
  server = createServer({ key: readFileSync(keyFile), cert: readFileSync(certificateFile) }, ({ url }, response) => {
    const metadata = { client_id: clientId, client_name: 'Over TLS', jwks_uri: `${clientId}?keys` }
    response.end(JSON.stringify(url.endsWith('?keys') ? { keys: [key.jwk] } : metadata))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  clientId = `https://localhost:${server.address().port}/client.json`
})

afterAll(() => {
  server.close()
  rmSync(directory, { recursive: true })
})

/** Trusted certificates and the choice of address family are fixed when a process starts. */
async function authenticateInNewProcess(flags, env) {
  const program = `
    import { hosts, listen } from ${JSON.stringify(new URL('../../support/hosts.ts', import.meta.url))}
    for (const { name, kit, createApp } of hosts) {
      const site = kit.createSite({ name: 'Rooms', origin: '${ORIGIN}', agents: { allowPrivateHosts: ['localhost'] } })
      site.on('agent.unavailable', ({ detail }) => console.error(detail))
      const app = createApp()
      app.use(kit.tokenEndpoint(site))
      const { url, close } = await listen(app.listener())
      const { status } = await fetch(url + '/poppy/revoke', { method: 'POST', body: new URLSearchParams(process.argv[1]) })
      console.log(name + ' ' + status)
      await close()
    }`
  const claims = { iss: clientId, sub: clientId, aud: ORIGIN, iat: now(), exp: now() + 290, jti: 'once' }
  const form = new URLSearchParams({
    token: 'unknown',
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
    client_assertion: signJwt(key, {}, claims),
  })
  const parameters = [...flags, SOURCE_CONDITION, '--input-type=module', '--eval', program, String(form)]
  return promisify(execFile)(process.execPath, parameters, { env: { ...process.env, ...env } })
}

const onEachHost = (status) => hosts.map(({ name }) => `${name} ${status}\n`).join('')

test.each(['--network-family-autoselection', '--no-network-family-autoselection'])(
  'D01-CLIENT-1 V1-CLIENT-1 fetches by host name over TLS, with %s',
  async (flag) => {
    const { stdout } = await authenticateInNewProcess([flag], { NODE_EXTRA_CA_CERTS: certificateFile })
    expect(stdout).toBe(onEachHost(200))
  },
)

test('D01-SEC-3 rejects a certificate that is not trusted', async () => {
  const { stdout, stderr } = await authenticateInNewProcess([], {})
  expect([stdout, stderr]).toEqual([onEachHost(401), expect.stringMatching('SELF_SIGNED')])
})

import { execFileSync } from 'node:child_process'
import dns from 'node:dns/promises'
import { once } from 'node:events'
import { createServer } from 'node:https'
import { connect } from 'node:net'
import tls from 'node:tls'
import { expect, onTestFinished, test, vi } from 'vitest'
import { selectProxy } from '../../packages/protocol/src/net/egress-proxy.ts'
import { createGuardedDispatcher, fetchDocument } from '../../packages/protocol/src/node.ts'
import { listen } from '../support/hosts.ts'

/** Starts a document server, and a proxy that connects only to it. Every name resolves to loopback. */
async function startProxy({ status = 200, tlsPort = undefined } = {}) {
  const target = await listen((request, response) => response.end(JSON.stringify({ host: request.headers.host })))
  const port = tlsPort ?? target.server.address().port
  const proxy = await listen()
  const tunnels = []
  proxy.server.on('connect', (request, socket) => {
    tunnels.push([request.url, request.headers['proxy-authorization']])
    socket.on('error', () => {}).write(`HTTP/1.1 ${status} Status\r\n\r\n`)
    if (status !== 200) return socket.end()
    socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket)
  })
  vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }])
  vi.spyOn(dns.Resolver.prototype, 'resolve4').mockResolvedValue(['127.0.0.1'])
  vi.spyOn(dns.Resolver.prototype, 'resolve6').mockResolvedValue([])
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, proxy.url.replace('//', '//ada:p%40ss@'))
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '')
  onTestFinished(async () => {
    vi.restoreAllMocks()
    vi.unstubAllEnvs()
    await Promise.all([target.close(), proxy.close()])
  })
  async function fetchFrom(hostname) {
    const isAddressAllowed = (_kind, name) => name.startsWith('trusted.')
    const dispatcher = createGuardedDispatcher({ isAddressAllowed, timeoutMs: 20_000 })
    const limits = { dispatcher, timeoutMs: 20_000, maxBytes: 100, maxDepth: 2 }
    return fetchDocument(`${tlsPort ? 'https' : 'http'}://${hostname}:${port}/`, limits).finally(() =>
      dispatcher.destroy(),
    )
  }
  return { port, tunnels, fetchFrom }
}

test('with NODE_USE_ENV_PROXY, the tunnel is to the validated address, and a private one is rejected', async () => {
  const { port, tunnels, fetchFrom } = await startProxy()
  vi.stubEnv('NODE_USE_ENV_PROXY', '')
  await fetchFrom('trusted.invalid')
  expect(tunnels).toEqual([])
  vi.stubEnv('NODE_USE_ENV_PROXY', '1')
  expect((await fetchFrom('trusted.invalid')).document).toEqual({ host: `trusted.invalid:${port}` })
  await expect(fetchFrom('untrusted.invalid')).rejects.toMatchObject({ code: 'private_address' })
  expect(tunnels).toEqual([[`127.0.0.1:${port}`, `Basic ${btoa('ada:p@ss')}`]])
})

test("a proxy's rejection is reported, and is not followed by a direct connection", async () => {
  const { fetchFrom } = await startProxy({ status: 407 })
  vi.stubEnv('NODE_USE_ENV_PROXY', '1')
  await expect(fetchFrom('trusted.invalid')).rejects.toThrow(/PROXY_STATUS_407/)
})

test('TLS through the tunnel verifies the name, and not the address', async () => {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=agent -keyout -'
  const names = ['-addext', 'subjectAltName=DNS:trusted.invalid,IP:127.0.0.1']
  const pem = execFileSync('openssl', [...request.split(' '), ...names], { encoding: 'utf8', stdio: 'pipe' })
  const server = createServer({ key: pem, cert: pem }, (_, response) => response.end('{"isSecure":true}'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const certificates = tls.getCACertificates()
  tls.setDefaultCACertificates([pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'))])
  onTestFinished(() => {
    tls.setDefaultCACertificates(certificates)
    server.close()
  })
  const { tunnels, fetchFrom } = await startProxy({ tlsPort: server.address().port })
  vi.stubEnv('NODE_USE_ENV_PROXY', '1')
  expect((await fetchFrom('trusted.invalid')).document).toEqual({ isSecure: true })
  await expect(fetchFrom('trusted.other.invalid')).rejects.toThrow(/ERR_TLS_CERT_ALTNAME_INVALID/)
  expect(tunnels).toHaveLength(2)
})

test.each([
  ['', 'agent.example', true],
  ['*', 'agent.example', false],
  ['other.example, .Agent.example', 'keys.agent.example', false],
  ['agent.example', 'notagent.example', true],
  ['agent.example:443', 'agent.example', false],
  ['agent.example:8443', 'agent.example', true],
  ['', 'localhost', false],
])('with NO_PROXY=%j, the use of a proxy for %s is %s', (NO_PROXY, hostname, isProxied) => {
  const proxy = selectProxy({ HTTPS_PROXY: 'proxy.example:3128', NO_PROXY }, 'https:', hostname, '443')
  expect(proxy?.origin).toBe(isProxied ? 'http://proxy.example:3128' : undefined)
})

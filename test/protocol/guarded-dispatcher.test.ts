import dns from 'node:dns/promises'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createGuardedDispatcher, fetchDocument } from '../../packages/protocol/src/node.ts'

test('a host that may be private uses the system resolver, and an untrusted host uses DNS only', async () => {
  const server = createServer((_, response) => response.end('{"found":true}')).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const systemLookup = vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }])
  for (const method of ['resolve4', 'resolve6']) vi.spyOn(dns.Resolver.prototype, method).mockResolvedValue([])
  const dispatcher = createGuardedDispatcher({
    isAddressAllowed: (_, hostname) => hostname === 'trusted.invalid',
    timeoutMs: 20_000,
  })
  onTestFinished(async () => {
    vi.restoreAllMocks()
    await dispatcher.destroy()
    server.close()
  })
  const limits = { dispatcher, timeoutMs: 20_000, maxBytes: 100, maxDepth: 2 }
  const get = (host) => fetchDocument(`http://${host}:${server.address().port}/`, limits)

  expect((await get('trusted.invalid')).document).toEqual({ found: true })
  await expect(get('untrusted.invalid')).rejects.toMatchObject({ code: 'unreachable' })
  expect(systemLookup.mock.calls.map(([hostname]) => hostname)).toEqual(['trusted.invalid'])
})

import { expect, onTestFinished, test, vi } from 'vitest'
import { getDefaultProxyEnv, selectProxy } from '../../packages/protocol/src/net/egress-proxy.ts'
import { fetchDocument } from '../../packages/protocol/src/net/fetch-document.ts'
import { createGuardedDispatcher } from '../../packages/protocol/src/net/guarded-dispatcher.ts'
import { listen } from '../support/hosts.ts'

test.each([
  ['', '', false],
  ['1', '', true],
  ['', '--use-env-proxy', true],
  ['1', '--no-use-env-proxy', false],
])('with NODE_USE_ENV_PROXY=%j and NODE_OPTIONS=%j, the use of proxy variables is %s', (value, options, isUsed) => {
  vi.stubEnv('NODE_USE_ENV_PROXY', value).stubEnv('NODE_OPTIONS', options)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(getDefaultProxyEnv() !== undefined).toBe(isUsed)
})

test('no proxy is selected for the IPv6 loopback address', () => {
  expect(selectProxy({ https_proxy: 'proxy.example:3128' }, 'https:', '::1', '443')).toBeUndefined()
})

test('a loopback host is fetched directly, although a proxy is configured', async () => {
  const [target, proxy] = [await listen((_, response) => response.end('{"isDirect":true}')), await listen()]
  const proxyEnv = { http_proxy: proxy.url }
  const dispatcher = createGuardedDispatcher({ isAddressAllowed: () => true, timeoutMs: 20_000, proxyEnv })
  onTestFinished(() => Promise.all([dispatcher.destroy(), target.close(), proxy.close()]))
  const { document } = await fetchDocument(target.url, { dispatcher, timeoutMs: 20_000, maxBytes: 100, maxDepth: 2 })
  expect(document).toEqual({ isDirect: true })
})

import cluster from 'node:cluster'
import * as kit from 'poppy-kit/express'
import { describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'

const createTestSite = (options?) => kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', ...options })

describe('a mistake in the configuration stops the start, with a code and the fix', () => {
  test.each([
    ['invalid_option', { name: ' ' }, /name/],
    ['invalid_option', { orgin: 'x' }, /"orgin"\. Its options are .*\borigin\b/],
    ['invalid_option', { store: './data' }, /fileStore/],
    ['invalid_option', { versions: [] }, /versions/],
    ['invalid_option', { limits: { bodyBytes: 0 } }, /limits.bodyBytes/],
    ['invalid_origin', { origin: 'rooms.example' }, /https:\/\/rooms.example/],
    ['invalid_origin', { origin: 'http://rooms.example' }, /localhost only/],
    ['invalid_origin', { origin: 'https://rooms.example/app' }, /proxyPrefix/],
    ['invalid_origin', { otherOrigins: ['http://localhost:3000'] }, /otherOrigins/],
    ['invalid_url', { issuer: 'https://rooms.example/?a' }, /issuer/],
    ['invalid_path', { basePath: '/a/../b' }, /basePath/],
    ['scope_clash', { scopes: { 'poppy:read': 'a', read: 'b' } }, /only one/],
    ['invalid_scope_name', { scopes: { 'poppy:admin': 'a' } }, /reserves/],
    ['invalid_scope_name', { scopes: { 'a "b"': 'a' } }, /Rename/],
    ['invalid_agent', { agents: { block: ['*.agent.example'] } }, /covers subdomains/],
    [
      'invalid_agent',
      { agents: { registered: [{ client_id: 'x', jwks: { keys: [{ d: 'secret' }] } }] } },
      /public keys/,
    ],
  ])('%s: %j', (code, options, message) => {
    expect(() => createTestSite(options)).toThrow(
      expect.objectContaining({ code, message: expect.stringMatching(message) }),
    )
  })

  test.each([
    ['unknown_scope', (site) => kit.requireScope(site, 'read')],
    ['invalid_scope_rule', (site) => kit.requireScope(site, [])],
    ['invalid_scope_rule', (site) => kit.requireScope(site)],
    ['invalid_scope_rule', (site) => kit.requireScope(site, { FETCH: 'poppy:read' })],
    ['invalid_option', (site) => kit.csrfExempt(site)],
    ['invalid_option', (site) => kit.rateLimit(site, { windowMs: 1000 })],
    ['invalid_option', (site) => kit.browserSession(site, { trust: 'any' })],
    ['trust_required', (site) => kit.browserSession(site, { loginCookies: [] })],
    [
      'invalid_url',
      (site) => kit.discovery(site, { apis: [{ type: 'openapi', url: 'http://api.example', description: 'a' }] }),
    ],
    ['invalid_site', () => kit.verifier()],
    ['version_required', () => kit.tasks(createTestSite({ versions: ['0.1'] }))],
  ])('%s, from a middleware factory', (code, createMiddleware) => {
    expect(() => createMiddleware(createTestSite())).toThrow(expect.objectContaining({ code }))
  })

  test('a cluster worker needs a named store', () => {
    Object.assign(cluster, { isWorker: true })
    onTestFinished(() => void Object.assign(cluster, { isWorker: false }))
    expect(() => kit.verifier(createTestSite())).toThrow('store_required')
    expect(() => kit.discovery(createTestSite())).not.toThrow()
  })

  test('changing the lists at run time cannot undo the configuration, nor start an allow list by surprise', async () => {
    const { agents } = createTestSite({ agents: { block: ['Agent.Example'] } })
    await expect(agents.unblock('agent.example')).rejects.toMatchObject({ code: 'agent_in_configuration' })
    await expect(agents.allow('agent.example')).rejects.toMatchObject({ code: 'no_allow_list' })
  })

  test.each(hosts)(
    'a missing middleware is reported by ready(), or at the first request for the kit, on $name',
    async (host) => {
      const testSite = await startSite(host, ({ app, site, kit, echo }) => {
        app.use(kit.discovery(site), kit.browserSession(site, { trust: [], loginCookies: [] }))
        app.route('GET', '/', echo)
      })
      onTestFinished(testSite.close)
      await expect(testSite.site.ready()).rejects.toThrow('Add app.use(tokenEndpoint(site))')
      expect((await send(`${testSite.url}/.well-known/poppy.json`)).body).toEqual({ hostError: 'missing_step' })
      expect((await send(testSite.url)).status).toBe(200)
    },
  )
})

test('ordinary variants of an origin mean the same site', () => {
  for (const origin of ['https://Rooms.Example/', ' https://rooms.example:443\r\n'])
    expect(createTestSite({ origin }).identifier).toBe('https://rooms.example')
})

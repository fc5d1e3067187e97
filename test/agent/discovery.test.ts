import { createAgent as createPortableAgent } from 'poppy-kit/agent'
import { createAgent, guardedFetch } from 'poppy-kit/agent/node'
import { describe, expect, test } from 'vitest'
import {
  createRedirect,
  createReply,
  getRejection,
  identity,
  mockCompany,
  mockServer,
  VERSIONS,
} from './mock-company.ts'

const DISCOVERY_ROUTE = 'GET /.well-known/poppy.json'
const RESOURCE_ROUTE = 'GET /.well-known/oauth-protected-resource'

describe('addresses', () => {
  test.each([
    ['portable', createPortableAgent],
    ['Node', createAgent],
  ])('V1-DISC-6 the %s entry point rejects loopback by default', async (_, create) => {
    const mock = await mockCompany('1.0')
    expect(await getRejection(create({ identity }).discover(mock.origin))).toMatchObject({ code: 'private_address' })
    expect(mock.requests).toEqual([])
  })

  test('guardedFetch checks hostnames and IP literals at connect time', async () => {
    const mock = await mockCompany('1.0')
    for (const url of [`${mock.origin}/api`, `http://localhost:${mock.port}/api`]) {
      expect(await getRejection(guardedFetch()(url, {}))).toMatchObject({ code: 'private_address' })
      expect(await getRejection(guardedFetch({ privateAddresses: true })(url, {}))).toMatchObject({
        code: 'private_address',
      })
    }
    expect(mock.requests).toEqual([])
    expect((await guardedFetch({ loopback: true })(`http://localhost:${mock.port}/api`, {})).status).toBe(200)
  })
})

describe.each(VERSIONS)('discovery in %s', (version) => {
  test('D01-EXT-2 V1-DISC-7 parses the document and skips unknown entries', async () => {
    const mock = await mockCompany(version)
    mock.document.organization.name = 'Mock\u001b[2J\nInc'
    mock.document.apis.unshift({ type: 'graphql', schema: 7 })
    mock.document.agent.protocols.unshift({ type: 'a2a' })
    mock.document.extensions['mock.example/x'] = 'odd'
    const company = await mock.discover()
    expect(company).toMatchObject({ version, id: mock.origin, name: 'Mock [2J Inc', apis: [{ type: 'mcp' }] })
    expect(company.conversations.endpoint).toBe(`${mock.origin}/chat`)
    expect(company.scopes.map(({ name }) => name)).toEqual(['read', 'write'])
    expect(Object.keys(company.signIn)).toEqual(['direct', 'device', 'mediated'])
  })

  const invalidCompanies = {
    'D01-DISC-3 V1-DISC-3 declares another domain': [
      (m) => (m.document.organization.domain = 'rooms.example'),
      /organization.domain/,
    ],
    'D01-DISC-6 V1-META-6 has an issuer that differs by a trailing slash': [
      (m) => (m.issuer.issuer += '/'),
      /metadata has issuer ".+\/"; expected/,
    ],
    "D01-DISC-7 V1-META-7 uses another company's issuer": [
      (m) => Object.assign(m.issuer, { poppy_domains: ['a.example'], protected_resources: ['https://a.example'] }),
      /does not list/,
    ],
    'D01-DISC-8 V1-META-8 offers a sign-in with no endpoint': [
      (m) => delete m.issuer.authorization_endpoint,
      /authorization_endpoint/,
    ],
    'V1-DISC-5 has a token endpoint without TLS': [
      (m) => (m.issuer.token_endpoint = 'http://rooms.example/t'),
      /not an HTTPS/,
    ],
    'D01-DISC-4 V1-DISC-4 offers nothing': [
      (m) => ['apis', 'web', 'agent'].map((name) => delete m.document[name]),
      /none of/,
    ],
    'has no name': [(m) => delete m.document.organization.name, /organization.name/],
    'serves a catch-all page': [(m) => (m.routes[DISCOVERY_ROUTE] = createReply(200, '<html>')), /not valid JSON/],
    'D01-SEC-14 has a duplicate property': [
      (m) => (m.routes[DISCOVERY_ROUTE] = createReply(200, '{"web":{},"web":{}}')),
      /repeats/,
    ],
    'serves an oversized document': [
      (m) => (m.routes[DISCOVERY_ROUTE] = createReply(200, ' '.repeat(4 * 1024 * 1024 + 1))),
      /over 4194304/,
    ],
    'filters bots': [(m) => (m.routes[DISCOVERY_ROUTE] = createReply(403, 'No')), /returned status 403/],
    'redirects in a loop': [
      (m) => (m.routes[DISCOVERY_ROUTE] = createRedirect('/.well-known/poppy.json')),
      /more than 5/,
    ],
  }
  test.each(Object.keys(invalidCompanies))('rejects a company: %s', async (name) => {
    const [breakCompany, message] = invalidCompanies[name]
    const mock = await mockCompany(version)
    breakCompany(mock)
    expect(await getRejection(mock.discover())).toMatchObject({
      name: 'PoppyError',
      message: expect.stringMatching(message),
    })
  })
})

describe('a company that stalls', () => {
  test.each([
    ['before its headers', () => {}],
    ['in its body', (_, response) => void response.write('{')],
  ])('%s causes a timeout, or is aborted by the signal', async (_, stall) => {
    const mock = await mockCompany('1.0', { timeoutMs: 50 })
    mock.routes[DISCOVERY_ROUTE] = stall
    expect(await getRejection(mock.discover())).toMatchObject({ code: 'timeout' })

    const defaultTimeoutMock = await mockCompany('1.0')
    const controller = new AbortController()
    defaultTimeoutMock.routes[DISCOVERY_ROUTE] = (request, response) => {
      stall(request, response)
      setImmediate(() => controller.abort('aborted'))
    }
    expect(await getRejection(defaultTimeoutMock.discover({ signal: controller.signal }))).toBe('aborted')
  })
})

describe('versions', () => {
  async function mockBothVersions() {
    const mock = await mockCompany('0.1')
    const { organization } = mock.document
    mock.document.supported_versions = Object.fromEntries(
      ['1.2', '1.10', '2.0', '0.2'].map((name) => [name, `${mock.origin}/v${name}`]),
    )
    mock.routes['GET /v1.10'] = { protocol_version: '1.10', organization, web: {} }
    return mock
  }

  test('V1-VER-1 selects the newest compatible document, or the requested version', async () => {
    const mock = await mockBothVersions()
    const newest = await mock.discover()
    expect(newest).toMatchObject({ version: '1.0', versions: ['1.0', '0.1'], document: { protocol_version: '1.10' } })
    expect((await mock.discover({ version: '0.1' })).version).toBe('0.1')
  })

  test('fails if there is no common version', async () => {
    const mock = await mockCompany('1.0')
    expect(await getRejection(mock.discover({ version: '0.1' }))).toMatchObject({ code: 'version_unsupported' })
    mock.document.protocol_version = '0.2'
    expect(await getRejection(mock.discover())).toMatchObject({ code: 'version_unsupported' })
  })

  test('V1-VER-2 V1-VER-3 rejects a link to another host, a redirect, or a document of another version', async () => {
    const [mock, other] = [await mockBothVersions(), await mockServer()]
    mock.routes['GET /v1.10'].protocol_version = '1.2'
    expect((await getRejection(mock.discover())).message).toMatch(/not a document of version 1.10/)
    mock.routes['GET /v1.10'] = createRedirect(`${other.origin}/v`)
    expect((await getRejection(mock.discover())).message).toMatch(/returned status 302/)
    mock.document.supported_versions['1.10'] = `${other.origin}/v`
    expect((await getRejection(mock.discover())).message).toMatch(/which is not on/)
    expect(other.requests).toEqual([])
  })
})

describe('redirects of poppy.json', () => {
  test('V1-DISC-2 V1-DISC-3 in 1.0 the final host is the company, at the same path only', async () => {
    const [mock, redirectingServer] = [await mockCompany('1.0'), await mockServer()]
    redirectingServer.routes[DISCOVERY_ROUTE] = createRedirect(`${mock.origin}/.well-known/poppy.json`)
    expect((await mock.agent.discover(redirectingServer.origin)).origin).toBe(mock.origin)
    redirectingServer.routes[DISCOVERY_ROUTE] = createRedirect(`${mock.origin}/.well-known/poppy.json?x`)
    expect((await getRejection(mock.agent.discover(redirectingServer.origin))).message).toMatch(/no query/)
  })

  test('D01-DISC-3 in 0.1 the requested host is the company', async () => {
    const [mock, redirectingServer] = [await mockCompany('0.1'), await mockServer()]
    redirectingServer.routes[DISCOVERY_ROUTE] = createRedirect(`${mock.origin}/.well-known/poppy.json`)
    expect((await getRejection(mock.agent.discover(redirectingServer.origin))).message).toMatch(
      /expected the requested host/,
    )
    mock.document.organization.domain = mock.issuer.poppy_domains[0] = `127.0.0.1:${redirectingServer.port}`
    expect((await mock.agent.discover(redirectingServer.origin)).origin).toBe(redirectingServer.origin)
  })
})

describe('the issuer in 1.0', () => {
  test('V1-META-4 is absent on a 404, and any other failure stops discovery', async () => {
    const mock = await mockCompany('1.0')
    for (const broken of [createReply(500), createReply(200, '<html>'), { resource: `${mock.origin}/` }]) {
      mock.routes[RESOURCE_ROUTE] = broken
      expect((await getRejection(mock.discover())).code).toMatch(/discovery_failed|invalid_response/)
    }
    mock.routes[RESOURCE_ROUTE] = createReply(404)
    const company = await mock.discover()
    expect([company.id, company.issuer, company.signIn]).toEqual([mock.origin, undefined, {}])
    expect((await (await company.session('ada')).fetch('/api')).status).toBe(200)
  })

  test('V1-META-5 V1-META-6 is chosen by auth.issuer among several, and may have a path', async () => {
    const mock = await mockCompany('1.0')
    const issuer = `${mock.origin}/agents`
    mock.routes['GET /.well-known/oauth-authorization-server/agents'] = { ...mock.issuer, issuer }
    mock.document.auth = { issuer }
    expect((await getRejection(mock.discover())).message).toMatch(/does not list/)
    mock.resource.authorization_servers.push(issuer)
    expect((await mock.discover()).id).toBe(issuer)
    mock.document.auth = {}
    expect((await getRejection(mock.discover())).message).toMatch(/several/)
  })

  test('V1-SCOPE-6 treats an unknown rating as irreversible, and offers no sign-in if auth is disabled', async () => {
    const mock = await mockCompany('1.0')
    mock.document.auth = { disabled: true, scope_hints: { read: { changes: 'mild', personal_data: false } } }
    const company = await mock.discover()
    expect(company.scopes[0].hint.changes).toBe('irreversible')
    const session = await company.session('ada')
    expect(await getRejection(session.signInDirect({ scopes: ['read'] }))).toMatchObject({ code: 'not_offered' })
  })
})

test('D01-DISC-5 a draft 0.1 company without auth has no Sessions', async () => {
  const mock = await mockCompany('0.1')
  delete mock.document.auth
  expect(await getRejection(mock.createSession())).toMatchObject({ code: 'not_offered' })
})

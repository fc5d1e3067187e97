import { once } from 'node:events'
import { get } from 'node:http'
import { json } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { matchError, mountRooms, useSite } from '../support/suite.ts'
import { versions } from '../support/wire-agent.ts'

const ORIGIN = 'https://rooms.example'
const API = { type: 'openapi', url: '/openapi.json', description: 'Rooms and bookings' }
const ISSUER_PATH = '/.well-known/oauth-authorization-server'
const RESOURCE_PATH = '/.well-known/oauth-protected-resource'

async function fetchDocuments({ url }) {
  const first = await send(`${url}/.well-known/poppy.json`)
  return { v01: first.body, v1: (await send(url + new URL(first.body.supported_versions['1.0']).pathname)).body }
}

/** `fetch` does not let a caller set Host. */
async function getWithHost(host, url) {
  const [response] = await once(get(url, { headers: { host, 'x-forwarded-host': host } }), 'response')
  return json(response)
}

describe.each(hosts)('on $name', (host) => {
  const mountDiscovery =
    (options?) =>
    ({ app, site, kit }) =>
      app.use(
        kit.discovery(site, options),
        host.middleware(() => 200),
      )
  const suite = useSite(host, mountRooms, { origin: ORIGIN })

  test('D01-DISC-1 D01-DISC-3 D01-DISC-4 V1-DISC-1 V1-DISC-3 V1-DISC-4 step one alone publishes a website to browse', async () => {
    const testSite = await suite.another({ origin: ORIGIN, store: undefined, scopes: undefined }, mountDiscovery())
    const organization = { name: 'Rooms', domain: 'rooms.example' }
    expect(await fetchDocuments(testSite)).toEqual({
      v01: {
        protocol_version: '0.1',
        supported_versions: { '1.0': `${ORIGIN}/poppy/poppy-1.0.json` },
        organization,
        web: {},
      },
      v1: { protocol_version: '1.0', organization, web: {} },
    })
  })

  test('V1-SCOPE-6 the standard scopes have hints by default, and a custom scope has none', async () => {
    const testSite = await suite.another({}, ({ app, site, kit }) =>
      app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' })),
    )
    expect((await fetchDocuments(testSite)).v1.auth.scope_hints).toEqual({
      read: { changes: 'none', personal_data: true },
      write: { changes: 'irreversible', personal_data: true },
    })
  })

  test.each([
    ['a catch-all page', 404, (res) => res.setHeader('Content-Type', 'text/html').end('<h1>Rooms</h1>')],
    ['a login redirect', 404, (res) => res.writeHead(302, { location: '/login' }).end()],
    ['a login gate', 404, (res) => res.writeHead(401, 'Log in', { 'content-type': 'application/json' }).end('{}')],
    ["the site's own metadata", 200, (res) => res.setHeader('Content-Type', 'application/json').end('{}')],
    [
      'metadata with inline headers',
      200,
      (res) => res.writeHead(200, { 'Content-Type': 'application/json' }).end('{}'),
    ],
    ['an outage', 503, (res) => res.writeHead(503).end()],
  ])('V1-TOKEN-12 V11-COMPAT-5 %s at a service metadata URL has status %i', async (_, expected, respond) => {
    const { url } = await suite.another({}, ({ app, site, kit }) =>
      app.use(
        kit.discovery(site),
        kit.tokenEndpoint(site),
        host.family === 'express'
          ? (_, res) => respond(res)
          : (ctx) => respond(Object.assign(ctx, { status: 200, respond: false }).res),
      ),
    )
    expect((await send(`${url}${RESOURCE_PATH}/api`)).status).toBe(expected)
    expect((await send(url + RESOURCE_PATH)).body.resource).toBe(url)
    expect((await send(`${url}${RESOURCE_PATH}-other/api`)).status).not.toBe(404)
    expect((await send(`${url}${RESOURCE_PATH}/api`, { method: 'OPTIONS' })).status).not.toBe(404)
  })

  test('V1-META-4 without an issuer, resource metadata is 404 ahead of a catch-all page', async () => {
    const testSite = await suite.another({}, mountDiscovery())
    expect((await send(testSite.url + RESOURCE_PATH)).status).toBe(404)
    expect((await send(`${testSite.url}/anything`)).body).toEqual({ from: 'site' })
  })

  test('V1-VER-1 V1-VER-2 V1-VER-3 V1-VER-4 the first version links the other, and both name one company', async () => {
    const { v01, v1 } = await fetchDocuments(suite.testSite)
    expect(v01.supported_versions['1.0']).toMatch(`${ORIGIN}/`)
    expect(v1).not.toHaveProperty('supported_versions')
    expect([v1.protocol_version, v1.organization, v1.auth.issuer]).toEqual(['1.0', v01.organization, v01.auth.issuer])
  })

  test('versions chooses which document comes first, and leaves out the rest', async () => {
    const both = await suite.another({ versions: ['1.0', '0.1'] }, mountDiscovery())
    const { body } = await send(`${both.url}/.well-known/poppy.json`)
    expect(body.protocol_version).toBe('1.0')
    expect((await send(body.supported_versions['0.1'])).body.protocol_version).toBe('0.1')
    const one = await suite.another({ versions: ['1.0'] }, mountDiscovery())
    expect((await send(`${one.url}/.well-known/poppy.json`)).body).not.toHaveProperty('supported_versions')
  })

  test('D01-DISC-5 V1-DISC-5 V1-META-5 V1-META-12 advertises what is mounted, at HTTPS URLs', async () => {
    const { v01, v1 } = await fetchDocuments(suite.testSite)
    expect([v01.auth, v01.web]).toEqual([{ issuer: ORIGIN }, { browser_session_endpoint: `${ORIGIN}/poppy/browser` }])
    expect([v1.auth, v1.web]).toEqual([
      { issuer: ORIGIN, disabled: true },
      { browser_session_endpoint: `${ORIGIN}/poppy/join` },
    ])
  })

  test('lists APIs with no auth until the token endpoint is mounted', async () => {
    const { v01, v1 } = await fetchDocuments(await suite.another({ origin: ORIGIN }, mountDiscovery({ apis: [API] })))
    expect(Object.keys(v01).sort()).toEqual(['apis', 'organization', 'protocol_version', 'supported_versions'])
    expect(v1.apis).toEqual([{ ...API, url: `${ORIGIN}/openapi.json` }])
  })

  test('D01-DISC-6 D01-DISC-7 D01-DISC-8 V1-META-6 V1-META-7 V1-META-8 V1-META-10 issuer metadata', async () => {
    expect((await send(suite.testSite.url + ISSUER_PATH)).body).toMatchObject({
      issuer: ORIGIN,
      token_endpoint: `${ORIGIN}/poppy/token`,
      revocation_endpoint: `${ORIGIN}/poppy/revoke`,
      poppy_domains: ['rooms.example'],
      protected_resources: [ORIGIN],
      grant_types_supported: expect.arrayContaining(['refresh_token']),
    })
  })

  test('V1-META-2 V1-META-3 V1-META-6 an issuer with a path has its metadata after the well-known segment', async () => {
    const { url } = await suite.another({ origin: ORIGIN, issuer: `${ORIGIN}/agents/` })
    expect((await send(url + RESOURCE_PATH)).body).toMatchObject({
      resource: ORIGIN,
      authorization_servers: [`${ORIGIN}/agents`],
    })
    expect((await send(`${url}${ISSUER_PATH}/agents`)).body.issuer).toBe(`${ORIGIN}/agents`)
    expect((await send(url + ISSUER_PATH)).status).toBe(404)
  })

  test('D01-DISC-7 D01-DISC-9 V1-META-7 V1-META-11 each domain has its own document under one issuer', async () => {
    const other = 'https://habitacions.example'
    const { url } = await suite.another({ origin: ORIGIN, domains: [other] })
    expect(await getWithHost('Habitacions.example:443', `${url}/.well-known/poppy.json`)).toMatchObject({
      organization: { domain: 'habitacions.example' },
      auth: { issuer: ORIGIN },
      web: { browser_session_endpoint: `${other}/poppy/browser` },
    })
    expect(await getWithHost('habitacions.example', url + RESOURCE_PATH)).toMatchObject({
      resource: other,
      authorization_servers: [ORIGIN],
    })
    expect((await send(url + ISSUER_PATH)).body).toMatchObject({
      poppy_domains: ['rooms.example', 'habitacions.example'],
      protected_resources: [ORIGIN, other],
    })
    expect(JSON.stringify(await getWithHost('evil.example', `${url}/.well-known/poppy.json`))).not.toContain('evil')
  })

  test('V1-META-11 V1-VERIFY-6 each domain is an audience of its own until there is an issuer', async () => {
    const other = 'https://habitacions.example'
    const getStatus = async (aud, testSite) =>
      (await suite.v1(testSite).call('/rooms', { session: { claims: { aud, htu: `${other}/rooms` } } })).status
    const issuerless = await suite.another({ domains: [other] }, ({ app, site, kit, echo }) =>
      app.route('GET', '/rooms', kit.verifier(site), echo),
    )
    expect([await getStatus(other, issuerless), await getStatus(ORIGIN, issuerless)]).toEqual([200, 400])
    const shared = await suite.another({ domains: [other] })
    expect([await getStatus(other, shared), await getStatus(shared.url, shared)]).toEqual([400, 200])
  })

  test.each(versions)(
    'D01-DISC-9 V1-META-11 in $version a Session and its sign-in hold on every domain, and end on all',
    async ({ version, newUser }) => {
      const store = host.kit.memoryStore()
      const main = await suite.another({ store })
      const other = await suite.another((url) => ({ store, origin: main.url, domains: [url] }))
      const user = newUser(suite.agents.addAgent(), main)
      await user.signIn('ada', ['poppy:read', 'poppy:browser-sign-in'])
      const callOther = (path, init = {}) =>
        send(other.url + path, {
          ...init,
          headers: user.createAuthHeaders(init.json ? 'POST' : 'GET', other.url + path),
        })

      async function joinOther() {
        if (version === '0.1') {
          const post = (claims) =>
            send(`${other.url}/poppy/browser`, { form: { assertion: user.browserAssertion({ claims }) } })
          expect((await post({ return_to: other.url })).status).toBe(400)
          return post({ aud: `${other.url}/poppy/browser`, return_to: other.url })
        }
        const browser = newUser(user.agent, other)
        const { code, cookie } = await browser.openJoinPage()
        await callOther('/poppy/join/authorize', { json: { code } })
        return browser.submitJoin(code, cookie)
      }
      const headers = { cookie: (await joinOther()).cookies[0].split(';')[0] }
      const requestBookings = () => Promise.all([callOther('/bookings'), send(`${other.url}/bookings`, { headers })])

      const { userId, sessionId } = (await user.call('/bookings')).body.caller
      const asAda = { body: { user: 'ada', caller: { userId, sessionId } } }
      expect(await requestBookings()).toMatchObject([asAda, asAda])
      await user.revoke()
      expect((await requestBookings()).map(({ status }) => status)).toEqual([401, version === '0.1' ? 403 : 401])
    },
  )

  test('D01-EXT-1 V1-EXTEND-1 V1-EXTEND-2 a private extension is named under a domain, and 1.0 lists its versions', async () => {
    const entry = { version: '2', menu: true }
    const { v01, v1 } = await fetchDocuments(
      await suite.another({}, mountDiscovery({ extensions: { 'rooms.example/catering': entry } })),
    )
    expect([v01.extensions, v1.extensions]).toEqual([
      { 'rooms.example/catering': entry },
      { 'rooms.example/catering': [entry] },
    ])
    expect(() => host.kit.discovery(suite.testSite.site, { extensions: { catering: entry } })).toThrow('invalid_option')
  })

  test('V1-WEB-1 web: false needs another channel and no browser endpoint', async () => {
    expect((await fetchDocuments(await suite.another({}, mountDiscovery({ web: false, apis: [API] })))).v1.web).toEqual(
      {
        disabled: true,
      },
    )
    await expect((await suite.another({}, mountDiscovery({ web: false }))).site.ready()).rejects.toMatchObject({
      code: 'web_required',
    })
  })

  test('documents can be cached and revalidated', async () => {
    const url = `${suite.testSite.url}/.well-known/poppy.json`
    const { headers } = await send(url)
    expect([headers.get('content-type'), headers.get('cache-control')]).toEqual(['application/json', 'max-age=300'])
    expect(await send(url, { headers: { 'if-none-match': `W/${headers.get('etag')}` } })).toMatchObject({
      status: 304,
      text: '',
    })
    expect(await send(url, { method: 'HEAD' })).toMatchObject({ status: 200, text: '' })
  })

  test('D01-DISC-2 V1-DISC-2 never redirects, whatever the letter case, slash or query', async () => {
    const response = await send(`${suite.testSite.url}/.Well-Known/Poppy.json/?fresh=1`)
    expect(response).toMatchObject({ status: 200, body: { protocol_version: '0.1' } })
  })

  test('another method gets 405 with Allow', async () => {
    const response = await send(`${suite.testSite.url}/.well-known/poppy.json`, { method: 'DELETE' })
    expect(response).toMatchObject(matchError(405, 'invalid_request'))
    expect(response.headers.get('allow')).toBe('GET, HEAD')
  })

  test('middleware under a mount path works with a matching basePath, and otherwise reports mounted_under_path', async () => {
    const under = ({ app, site, kit }) => {
      app.useUnder('/agents', kit.tokenEndpoint(site))
      app.use(host.middleware(() => 200))
    }
    const wrong = await suite.another({}, under)
    await send(`${wrong.url}/agents/poppy/token`, { form: {} })
    expect(wrong.errors).toMatchObject([{ code: 'mounted_under_path', message: expect.stringContaining('basePath') }])
    expect((await send(`${wrong.url}/agents/other`)).body).toEqual({ from: 'site' })
    expect((await suite.v01(await suite.another({ basePath: 'agents/poppy/' }, under)).start()).status).toBe(200)
  })

  test("a request that has passed through the site's own mount is not reported as mounted_under_path", async () => {
    const { url } = await suite.another({}, (parts) => {
      parts.app.useUnder(
        '/static',
        host.middleware(() => {}),
      )
      mountDiscovery()(parts)
    })
    expect((await send(`${url}/static/.well-known/poppy.json`)).body).toEqual({ from: 'site' })
  })
})

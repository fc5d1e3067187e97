import { afterAll, describe, expect, test } from 'vitest'
import { mountSteps } from './adoption-steps.ts'
import {
  acceptRejected,
  editHeader,
  editJson,
  matchRepeated,
  redirectTo,
  respondWith,
  startProxiedSite,
} from './proxy.ts'
import { getFindings, getProblems } from './support.ts'

const POPPY = '/.well-known/poppy.json'
const LINKED = '/poppy/poppy-1.0.json'
const ISSUER = '/.well-known/oauth-authorization-server'
const RESOURCE = '/.well-known/oauth-protected-resource'
const TOKEN = '/poppy/token'
const HTML = { 'content-type': 'text/html' }
const PAGE = '<!doctype html><div id="app"></div>'

/** Each site has only the steps that its faults need, to minimize the request count. */
const SITES = {
  documents: [undefined, 'discovery'],
  issuer: [undefined, 'discovery', 'oauth'],
  'issuer 0.1': ['0.1', 'discovery', 'oauth'],
  'issuer 1.0': ['1.0', 'discovery', 'oauth'],
  'APIs 0.1': ['0.1', 'discovery', 'oauth', 'sessions', 'permissions', 'apis'],
  'APIs 1.0': ['1.0', 'discovery', 'oauth', 'sessions', 'permissions', 'apis'],
  'sign-in 1.0': ['1.0', 'discovery', 'oauth', 'permissions'],
  'website 0.1': ['0.1', 'discovery', 'oauth', 'website'],
  'website 1.0': ['1.0', 'discovery', 'website'],
  'conversations 1.0': ['1.0', 'discovery', 'conversations'],
}

const hasInvalidOrigin = (value) => String(value).includes('elsewhere.invalid')
const isOld = (jwt) => jwt?.iat < Date.now() / 1000 - 600
const matchApiRequest = (test) => (request) => request.path.startsWith('/api/') && test(request)
const matchTokenRequest = (test) => (request) => request.path === TOKEN && test(request)
const deleteProperty = (name) => (body) => delete body[name]
const setProperties = (changes) => (body) => Object.assign(body, changes)

// Each case: the exact rule ids expected, a description, the injected fault, and a pattern for the finding's text.
const FAULTS = {
  documents: [
    ['V1-DISC-1', 'no poppy.json', respondWith(POPPY, 404), /returned 404.*app\.use\(discovery/],
    ['V1-DISC-1', 'a catch-all page', respondWith(/./, 200, PAGE, HTML), /200 with an HTML page.*catch-all/],
    ['V1-DISC-1', 'a bot filter', respondWith(/./, 403, '<title>Just a moment...</title>', HTML), /A bot filter/],
    ['V1-DISC-1', 'a redirect loop', redirectTo(POPPY, String), /more than 3 times/],
    ['V1-DISC-1', 'a trailing comma', respondWith(POPPY, 200, '{"web": {},}'), /is not JSON: .*position/],
    ['V1-DISC-1', 'a duplicate property', respondWith(POPPY, 200, '{"web": {}, "web": {}}'), /repeats a JSON member/],
    ['V1-DISC-1', 'a redirect to plain HTTP', redirectTo(POPPY, () => 'http://rooms.example/'), /not an HTTPS URL/],
    [
      'V1-DISC-4',
      'a version that is a number',
      editJson(POPPY, setProperties({ protocol_version: 0.1, supported_versions: undefined })),
      /as strings/,
    ],
    ['D01-DISC-4', 'no name', editJson(POPPY, (d) => delete d.organization.name), /organization\.name/],
    ['D01-DISC-4', 'no channel', editJson(POPPY, deleteProperty('web')), /none of agent, apis and web/],
    ['D01-DISC-3', 'another domain', editJson(POPPY, (d) => (d.organization.domain = 'rooms.example')), /Publish "127/],
    [
      'V1-DISC-3',
      'a URL for a domain',
      editJson(LINKED, (d, origin) => (d.organization.domain = origin)),
      /organization\.domain is "http/,
    ],
    [
      'V1-DISC-5',
      'a logo by HTTP',
      editJson(LINKED, (d) => (d.organization.logo_uri = 'http://rooms.example/l')),
      /logo_uri/,
    ],
    [
      'V1-VER-2',
      'a link to another host',
      editJson(POPPY, setProperties({ supported_versions: { '1.0': 'https://cdn.example/' } })),
      /cdn/,
    ],
    ['V1-VER-2', 'a link that redirects', redirectTo(LINKED, (url) => `${url}/`), /no redirect/],
    [
      'V1-VER-3',
      'a linked document with supported_versions',
      editJson(LINKED, setProperties({ supported_versions: {} })),
      /has supported_versions/,
    ],
    [
      'V1-VER-4',
      'versions with two domains',
      editJson(POPPY, (d) => (d.organization.domain = '127.0.0.1')),
      /in 0\.1 and/,
    ],
    ['V1-META-4', 'a catch-all page for the issuer', respondWith(RESOURCE, 200, PAGE, HTML), /catch-all/],
    [
      'V1-META-1',
      'scopes with no issuer',
      editJson(LINKED, setProperties({ auth: { scopes: { a: 'A' } } })),
      /no issuer/,
    ],
    [
      'V1-WEB-1',
      'nothing but web.disabled',
      editJson(LINKED, setProperties({ web: { disabled: true } })),
      /only web\.disabled/,
    ],
    [
      'V1-WEB-6',
      'unscoped with no join',
      editJson(LINKED, setProperties({ web: { unscoped: true } })),
      /web\.unscoped/,
    ],
    [
      'V1-EXTEND-1',
      "an extension in 0.1's form",
      editJson(LINKED, setProperties({ extensions: { links: { version: '1' } } })),
      /array/,
    ],
    [
      'OP01-1',
      'operations with no endpoint',
      editJson(POPPY, setProperties({ extensions: { operations: { version: '1' } } })),
      /endpoint/,
    ],
  ],
  issuer: [
    [
      'D01-DISC-6 V1-META-6',
      'an issuer with an extra trailing slash',
      editJson(ISSUER, (d) => (d.issuer += '/')),
      /trailing slash/,
    ],
    ['D01-DISC-6 V1-META-6', 'no issuer metadata', respondWith(ISSUER, 404), /returned 404/],
    [
      'D01-DISC-8 V1-META-8',
      'no revocation_endpoint',
      editJson(ISSUER, deleteProperty('revocation_endpoint')),
      /revocation_endpoint/,
    ],
    ['D01-DISC-8 V1-META-8', 'a token endpoint that returns 404', respondWith(TOKEN, 404, PAGE), /token_endpoint.*404/],
    ['V1-META-2', 'no protected resource metadata', respondWith(RESOURCE, 404), /authorization_servers is absent/],
  ],
  'issuer 0.1': [
    [
      'D01-DISC-7',
      'no poppy_domains',
      editJson(ISSUER, deleteProperty('poppy_domains')),
      /Add "poppy_domains": \["127/,
    ],
    ['D01-DISC-7', 'URLs in poppy_domains', editJson(ISSUER, (d) => (d.poppy_domains = [d.issuer])), /bare names/],
    [
      'D01-DISC-8',
      'a CSRF check before the token endpoint',
      respondWith(TOKEN, 403, 'invalid csrf token'),
      /CSRF check/,
    ],
    [
      'D01-DISC-8',
      'a token endpoint that drops the connection',
      (r, _, response) => void (r.path === TOKEN && response.destroy()),
      /could not be reached/,
    ],
    ['D01-SESSION-3', 'a token with no session_id', editJson(TOKEN, deleteProperty('session_id')), /session_id/],
    ['D01-SESSION-3', 'an unbound token', editJson(TOKEN, setProperties({ token_type: 'Bearer' })), /not "DPoP"/],
    ['D01-SEC-1', 'a token that may be cached', editHeader(TOKEN, 'cache-control', () => undefined), /no-store/],
    [
      'D01-SESSION-2',
      'a replayed assertion',
      acceptRejected(matchTokenRequest(matchRepeated((r) => r.form.assertion))),
      /replayed/,
    ],
    [
      'D01-SESSION-1',
      'an assertion for another audience',
      acceptRejected((r) => hasInvalidOrigin(r.assertion?.aud)),
      /audience/,
    ],
    [
      'D01-CLIENT-3',
      'a client assertion for another audience',
      acceptRejected((r) => hasInvalidOrigin(r.client?.aud)),
      /audience/,
    ],
    [
      'D01-DPOP-1',
      'a token with no proof',
      acceptRejected(matchTokenRequest((r) => r.assertion && !r.proof)),
      /no proof/,
    ],
    [
      'D01-OUT-1',
      'revocation that fails',
      respondWith((r) => r.form.token_type_hint, 400, { error: 'invalid_token' }),
      /RFC 7009/,
    ],
  ],
  'issuer 1.0': [
    [
      'V1-META-7',
      'no protected_resources',
      editJson(ISSUER, deleteProperty('protected_resources')),
      /Add "protected_resources"/,
    ],
    [
      'V1-META-3',
      'a resource with an extra trailing slash',
      editJson(RESOURCE, (d) => (d.resource += '/')),
      /Publish exactly/,
    ],
    [
      'V1-META-5',
      'an issuer that is not listed',
      editJson(RESOURCE, setProperties({ authorization_servers: ['https://id.example'] })),
      /id\.example/,
    ],
    [
      'V1-META-8',
      'no refresh grant',
      editJson(ISSUER, setProperties({ grant_types_supported: [] })),
      /without refresh_token/,
    ],
  ],
  'sign-in 1.0': [
    ['V1-CLIENT-7', 'an aud array', acceptRejected((r) => Array.isArray(r.client?.aud)), /array/],
    ['V1-CLIENT-5', 'an expired client assertion', acceptRejected((r) => isOld(r.client)), /expired/],
    [
      'V1-CLIENT-6',
      'no PS384',
      respondWith((r) => r.client?.header.alg === 'PS384', 401, { error: 'invalid_client' }),
      /PS384/,
    ],
    [
      'V1-CLIENT-7',
      'a client assertion for another audience',
      acceptRejected((r) => hasInvalidOrigin(r.client?.aud)),
      /audience/,
    ],
    [
      'V1-META-8',
      'a catch-all page for consent',
      respondWith((r) => r.headers.accept === 'text/html', 200, PAGE, HTML),
      /catch-all/,
    ],
    [
      'V1-DIRECT-2',
      'an open redirect',
      redirectTo(
        (r) => hasInvalidOrigin(r.url),
        (url) => url.searchParams.get('redirect_uri'),
      ),
      /unlisted/,
    ],
    [
      'V1-DIRECT-3',
      'a redirect with no iss',
      editHeader(/authorize/, 'location', (to) => to.replace(/\biss=/, 'x=')),
      /iss is absent/,
    ],
    [
      'V1-DEVICE-1',
      'a device link on another host',
      editJson(/device/, setProperties({ verification_uri: 'https://id.example/' })),
      /id\.example/,
    ],
    [
      'V1-SCOPE-6',
      'an unknown rating',
      editJson(POPPY, (d) => (d.auth.scope_hints = { a: { changes: 'few', personal_data: true } })),
      /"few"/,
    ],
  ],
  'APIs 0.1': [
    [
      'D01-DPOP-6',
      'a replayed proof',
      acceptRejected(matchApiRequest(matchRepeated((r) => r.proof?.jti))),
      /replayed proof/,
    ],
    [
      'D01-DPOP-4',
      'a proof for another URL',
      acceptRejected(matchApiRequest((r) => hasInvalidOrigin(r.proof?.htu))),
      /another URL/,
    ],
    [
      'D01-DPOP-3',
      'a proof by another key',
      acceptRejected(matchApiRequest(matchChanged((r) => r.proof?.header.jwk.x))),
      /another key/,
    ],
    [
      'D01-ERR-4',
      'a missing proof',
      acceptRejected(matchApiRequest((r) => /^DPoP/.test(r.headers.authorization) && !r.proof)),
      /no proof/,
    ],
    [
      'D01-MCP-4',
      'MCP metadata with no issuer',
      editJson(`${RESOURCE}/mcp`, deleteProperty('authorization_servers')),
      /absent/,
    ],
  ],
  'APIs 1.0': [
    ['V1-API-1', 'a description behind a login', redirectTo(/openapi/, () => '/login'), /login returned 404/],
    [
      'V1-API-1',
      'a Swagger description',
      respondWith(/openapi/, 200, { swagger: '2.0' }),
      /not an OpenAPI description/,
    ],
    [
      'V1-API-2',
      'an API that returns 404',
      respondWith('/api/rooms', 404),
      /GET \/api\/rooms accepts a Session.*OpenAPI.*servers/,
    ],
    [
      'V1-ERR-1',
      'an account route without authentication',
      async (r, forward) =>
        r.path === '/api/bookings' && !r.headers.authorization && (await forward()).status === 401
          ? { status: 200, body: {} }
          : undefined,
      /requires a scope/,
    ],
    [
      'V1-MCP-1',
      'MCP metadata for another URL',
      editJson(`${RESOURCE}/mcp`, (d) => (d.resource += '/')),
      /resource is/,
    ],
    ['V1-TASKS-6', 'an empty alternative', editJson(/tasks/, (d) => (d.excluded_tasks[0].alternative = {})), /neither/],
  ],
  'website 0.1': [
    [
      'D01-WEB-8',
      'a cookie that scripts can read',
      editHeader(/./, 'set-cookie', (line) => line.replace(/; HttpOnly/i, '')),
      /=…;/,
    ],
    [
      'D01-WEB-6',
      'a return to another site',
      acceptRejected((r) => hasInvalidOrigin(r.assertion?.return_to), 303),
      /another site/,
    ],
  ],
  'website 1.0': [
    ['V1-VERIFY-6', 'a missing claim', acceptRejected((r) => r.session && !r.session.sid), /no sid/],
    [
      'V1-JOIN-5',
      'a join page that deletes cookies',
      editHeader(/join/, 'set-cookie', (line) => [line, 'poppy_check=; Max-Age=0']),
      /poppy_check/,
    ],
    [
      'V1-VERIFY-6',
      'a Session for another audience',
      acceptRejected((r) => hasInvalidOrigin(r.session?.aud)),
      /another company/,
    ],
    [
      'V1-VERIFY-7',
      'a Session for another URL',
      acceptRejected((r) => hasInvalidOrigin(r.session?.htu)),
      /another URL/,
    ],
    ['V1-VERIFY-8', 'an old Session JWT', acceptRejected((r) => isOld(r.session)), /an hour old/],
    ['V1-VERIFY-2', 'no delegation', acceptRejected((r) => r.session && !r.session.header.poppy_dlg), /no delegation/],
    [
      'V1-VER-5',
      'an incompatible version',
      acceptRejected((r) => r.headers['poppy-version'] === '99.0'),
      /incompatible/,
    ],
    [
      'V1-JOIN-4',
      'a join page that may be cached',
      editHeader(/join/, 'cache-control', () => 'max-age=60'),
      /no-store/,
    ],
    [
      'V1-JOIN-8',
      'a code from another browser',
      acceptRejected((r) => r.form.code && !r.headers.cookie, 303),
      /another browser/,
    ],
  ],
  'conversations 1.0': [
    ['V1-CONV-3', 'an endpoint that returns 404', respondWith(/conversations/, 404, PAGE, HTML), /stop listing it/],
    [
      'V1-CONV-1',
      'no description',
      editJson(POPPY, (d) => delete d.agent.protocols[0].description),
      /has no description/,
    ],
    [
      'V1-SESSION-5',
      'a read with no Session',
      respondWith((r) => r.headers['poppy-version'] && !r.session, 200, {}),
      /no Session/,
    ],
  ],
}

/** Returns a request predicate that is true when `getValue` differs from its first defined result. */
function matchChanged(getValue) {
  let first
  return (request) => {
    const value = getValue(request)
    first ??= value
    return value !== undefined && value !== first
  }
}

describe.each(Object.keys(SITES))('poppy check, on a site with %s,', (name) => {
  const [version, ...steps] = SITES[name]
  let started
  const site = () => (started ??= startProxiedSite(mountSteps(...steps), { versions: version && [version] }))
  afterAll(async () => (await started)?.close())

  test('reports no problem without an injected fault', async () => {
    expect(getProblems(await (await site()).check())).toEqual([])
  })

  test.each(FAULTS[name])('%s detects %s', async (rules, _, fault, expectedText) => {
    const report = await (await site()).check(fault)
    const faults = getFindings(report, 'fault')
    expect([...new Set(faults.map(({ rule }) => rule))].join(' '), JSON.stringify(faults)).toBe(rules)
    const [{ check, seen, fix, step, version }] = faults
    expect([check, seen, fix]).toEqual(Array(3).fill(expect.stringMatching(/\w/)))
    expect(`${check} ${seen} ${fix}`).toMatch(expectedText)
    expect(report.ok).toBe(false)
    if (version) expect(report.steps[version][step]).toBe('faulty')
  })
})

import { guardedFetch } from 'poppy-kit/agent/node'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { checkSite } from '../../packages/cli/src/check/check-site.ts'
import { formatReport } from '../../packages/cli/src/check/report-text.ts'
import { createAllowOptions, parseSite } from '../../packages/cli/src/site-argument.ts'
import { hosts, listen } from '../support/hosts.ts'
import { mountFirstSteps, mountSteps } from './adoption-steps.ts'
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
const getRuleIds = (report, result) => getFindings(report, result).map(({ rule }) => rule)

async function startTestSite(mount, options?) {
  const site = await startProxiedSite(mount, options)
  onTestFinished(site.close)
  return site
}

describe.each([hosts[1], hosts[3]])('on $name', (host) => {
  test('a proxy redirects the advertised host to www, and poppy check names the endpoint', async () => {
    const site = await startTestSite(mountSteps('discovery', 'oauth'), { host, hostname: 'rooms.localhost' })
    const toWww = (url) => url.href.replace('//', '//www.')
    const isApexHost = ({ url }) => url.hostname === 'rooms.localhost'

    const all = await site.check(redirectTo(isApexHost, toWww))
    expect(getRuleIds(all, 'fault')).toEqual(['V1-VER-2', 'D01-DISC-6'])
    expect(formatReport(all, false)).toContain(
      `GET ${site.url}/.well-known/oauth-authorization-server returned 308 to http://www.rooms.localhost`,
    )

    const isApexPost = (request) => isApexHost(request) && request.method === 'POST'
    const posts = await site.check(redirectTo(isApexPost, toWww))
    expect(getFindings(posts, 'fault')[0]).toMatchObject({
      check: 'token_endpoint responds',
      seen: expect.stringContaining(`POST ${site.url}/poppy/token returned 308 to http://www.`),
      fix: expect.stringContaining('Publish URLs on http://www.rooms.localhost'),
    })
    expect(posts.seen.filter((request) => !isApexHost(request))).toEqual([])
  })
})

describe('on a site with every step', () => {
  let site
  beforeAll(async () => {
    site = await startProxiedSite(mountFirstSteps())
  })
  afterAll(() => site.close())

  test('with no identity, it sends no credentials and reports no step with skipped checks as done', async () => {
    const report = await site.check(undefined, { identity: undefined })
    expect(report.ok).toBe(true)
    for (const { discovery, sessions, ...others } of Object.values(report.steps)) {
      expect([discovery, sessions]).toEqual([expect.stringMatching(/done|partial/), 'unchecked'])
      expect(Object.values(others)).toEqual(Array(5).fill('partial'))
    }
    expect(report.seen.filter(({ session, client, proof }) => session ?? client ?? proof)).toEqual([])
    expect(formatReport(report, false).match(/--identity/g)).toHaveLength(1)
  })

  test('it skips the remaining checks after maxRequests', async () => {
    const report = await site.check(undefined, { limits: { maxRequests: 12 } })
    expect([report.seen.length, report.requests, report.ok]).toEqual([12, 12, true])
    expect(getFindings(report, 'skipped')[0].seen).toBe('The checker reached its limit of 12 requests.')
    expect(Object.values(report.steps['1.0'])).toEqual(['partial', ...Array(6).fill('unchecked')])
  })

  test('the report is not ok if totalTimeoutMs expires before the first request', async () => {
    const report = await site.check(undefined, { limits: { totalTimeoutMs: -1 } })
    expect([report.seen, report.ok]).toEqual([[], false])
  })

  test.each([
    [{ 'retry-after': '30' }, []],
    [{}, ['V1-RATE-1']],
  ])('V1-RATE-1 it stops at a 429 with the headers %j', async (headers, faults) => {
    const report = await site.check(respondWith('/poppy/token', 429, '', headers))
    expect(report.seen.findIndex(({ path }) => path === '/poppy/token')).toBe(report.seen.length - 1)
    expect(getRuleIds(report, 'fault')).toEqual(faults)
  })

  test('it times out on a response body that never ends', async () => {
    const stall = (_request, _forward, response) => new Promise(() => response.writeHead(200).write('{'))
    const report = await site.check(stall, { limits: { requestTimeoutMs: 50 } })
    expect(getFindings(report, 'fault')).toMatchObject([
      { seen: expect.stringContaining('no complete response in 0.05 s') },
    ])
  })

  test.each([
    [0, /protocol_version is absent/],
    [1, /more than 1048576 bytes/],
  ])('it applies the size limit to a response of 1 MiB plus %i bytes', async (extra, seen) => {
    const report = await site.check(respondWith(POPPY, 200, '{}'.padEnd(1024 * 1024 + extra)))
    expect(getFindings(report, 'fault')).toMatchObject([{ seen: expect.stringMatching(seen) }])
  })

  test("it removes the site's control characters from the text and JSON reports", async () => {
    const controlText = '\u001b]0;title\u0007\u009b2J\u202e\r\nAll is well'
    for (const fault of [
      editJson(/poppy.*json/, (document) => (document.organization.domain = controlText)),
      editJson(POPPY, (document) =>
        Object.assign(document, { supported_versions: { [controlText]: controlText }, auth: { issuer: controlText } }),
      ),
      respondWith(POPPY, 400, { error: controlText, error_description: controlText }),
      respondWith(POPPY, 200, controlText),
    ]) {
      const { seen, ...report } = await site.check(fault)
      const printed = `${formatReport(report, false)}\n${JSON.stringify(report, null, 2)}`
      expect(printed).toContain('title')
      expect(printed.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u)
      expect(printed).not.toMatch(/^All is well/m)
    }
  })
})

test('D01-DISC-5 apis without auth is a warning, and conversations without it a fault', async () => {
  const site = await startTestSite(({ app, site, kit }) => {
    app.use(kit.discovery(site, { apis: [{ type: 'openapi', url: '/openapi.json', description: 'Rooms' }] }))
    app.route('GET', '/', () => [])
    app.route('GET', '/openapi.json', () => ({
      openapi: '3.1.0',
      info: { title: 'Rooms', version: '1' },
      paths: { '/': { get: {} } },
    }))
  })
  expect(getProblems(await site.check())).toMatchObject([
    { result: 'warning', rule: 'D01-DISC-5' },
    { result: 'warning', rule: 'V1-SESSION-1' },
  ])
  const conversationReport = await site.check(editJson(POPPY, (document) => (document.agent = { protocols: [] })))
  expect(getRuleIds(conversationReport, 'fault')).toEqual(['D01-DISC-5'])
})

test('D01-DISC-2 it follows three redirects and no more, and checks five APIs and no more', async () => {
  const site = await startTestSite(mountSteps('discovery'), { versions: ['0.1'] })
  const getRedirectCount = (url) => Number(url.searchParams.get('hops'))
  const redirectTimes = (redirectCount) =>
    redirectTo(
      ({ url }) => getRedirectCount(url) < redirectCount,
      (url) => `${POPPY}?hops=${getRedirectCount(url) + 1}`,
    )
  expect([(await site.check(redirectTimes(3))).ok, (await site.check(redirectTimes(4))).ok]).toEqual([true, false])

  for (const [count, skipped] of [
    [5, []],
    [6, ['Only the first 5 of 6 were checked.']],
  ]) {
    const apis = Array(count).fill({ type: 'openapi', url: `${site.url}/openapi.json`, description: 'Rooms' })
    const report = await site.check(editJson(POPPY, (document) => Object.assign(document, { apis })))
    expect(report.seen.filter(({ path }) => path === '/openapi.json')).toHaveLength(5)
    expect(getFindings(report, 'skipped').map(({ seen }) => seen)).toEqual(skipped)
  }
})

test('V1-SESSION-10 a replayed Session JWT is a warning, because replay detection is optional in 1.0', async () => {
  const site = await startTestSite(mountSteps('discovery', 'sessions'), { versions: ['1.0'] })
  const report = await site.check(acceptRejected(matchRepeated(({ session }) => session?.jti)))
  expect(getProblems(report)).toMatchObject([{ result: 'warning', rule: 'V1-SESSION-10' }])
})

test('a site that blocks the agent has skipped checks, and no fault', async () => {
  const site = await startTestSite(mountFirstSteps(), { agents: { allow: ['agent.example'] } })
  const report = await site.check()
  expect(getFindings(report, 'fault')).toEqual([])
  for (const steps of Object.values(report.steps)) expect(steps.sessions).toBe('unchecked')
  expect(formatReport(report, false)).toContain('Allow or register this agent')
})

describe('addresses', () => {
  /** A public site that exists only in memory. No request leaves the process. */
  async function checkInMemory(change) {
    const document = { protocol_version: '1.0', organization: { name: 'Rooms', domain: 'rooms.example' }, web: {} }
    const requestedHosts = []
    const routes = { [POPPY]: () => Response.json(document) }
    change(document, routes)
    const fetch = async (url) => {
      requestedHosts.push(new URL(url).host)
      return routes[new URL(url).pathname]?.() ?? new Response(null, { status: 404 })
    }
    const site = parseSite('rooms.example')
    return { report: await checkSite(site, { allow: createAllowOptions(site), fetch }), requestedHosts }
  }

  test.each([
    'https://10.1.2.3',
    'https://[fd00::1]',
    'http://localhost:3000',
    'https://db.internal',
    'https://rooms.example:8443',
  ])('V1-DISC-6 no document and no redirect of a public site leads to %s', async (privateUrl) => {
    const api = (type, url) => (document) => (document.apis = [{ type, url, description: 'Rooms' }])
    const resource = { resource: 'https://rooms.example', authorization_servers: [privateUrl] }
    for (const change of [
      api('openapi', privateUrl),
      api('mcp', privateUrl),
      (document) => (document.tasks = { endpoint: privateUrl }),
      (document) => (document.web.browser_session_endpoint = privateUrl),
      (document) => (document.agent = { protocols: [{ type: 'poppy', endpoint: privateUrl, description: 'All' }] }),
      (_, routes) => (routes[POPPY] = () => Response.redirect(privateUrl)),
      (_, routes) => (routes['/.well-known/oauth-protected-resource'] = () => Response.json(resource)),
    ]) {
      const { report, requestedHosts } = await checkInMemory(change)
      expect([report.ok, new Set(requestedHosts)]).toEqual([false, new Set(['rooms.example'])])
    }
  })

  test('a loopback site allows only loopback, and --allow-private allows the rest', () => {
    const closed = { loopback: false, privateAddresses: false, otherPorts: false }
    expect(createAllowOptions(parseSite('rooms.example'))).toEqual(closed)
    expect(createAllowOptions(parseSite('localhost:3000'))).toEqual({ ...closed, loopback: true })
    expect(createAllowOptions(parseSite('rooms.example'), true)).toEqual({
      loopback: true,
      privateAddresses: true,
      otherPorts: true,
    })
  })

  test('V1-DISC-6 an address is validated again at connect time', async () => {
    let requests = 0
    const loopbackServer = await listen((_, response) => response.end(String(++requests)))
    onTestFinished(loopbackServer.close)
    // The URL check allows the address, as it would a public name. The connect-time guard rejects it.

    const report = await checkSite(new URL(loopbackServer.url), { allow: { loopback: true }, fetch: guardedFetch() })
    expect([requests, getFindings(report, 'fault')[0].seen]).toEqual([
      0,
      expect.stringContaining('not a public address'),
    ])
  })
})

test('D01-SESSION-4 a site that invalidates a token on renewal has no fault', async () => {
  const site = await startTestSite(mountFirstSteps(5), { versions: ['0.1'] })
  const issuedTokens = []
  const report = await site.check(async ({ path, headers }, forward) => {
    if (path === '/poppy/token' && (await forward()).status === 200)
      issuedTokens.push(JSON.parse((await forward()).body).access_token)
    if (!issuedTokens.slice(0, -1).includes(headers.authorization?.split(' ')[1])) return undefined
    return { status: 401, headers: { 'www-authenticate': 'DPoP error="invalid_token"' } }
  })
  expect(getProblems(report)).toEqual([])
})

test('V1-ERR-7 V1-ERR-8 a DPoP challenge, extension_required and a rejected device client are no faults', async () => {
  const site = await startTestSite(mountFirstSteps(5), { versions: ['1.0'] })
  const isApiPath = ({ path }) => path.startsWith('/api/')
  for (const behavior of [
    editHeader(isApiPath, 'www-authenticate', (value) =>
      value.replace(/Bearer[^,]*, *(?=DPoP)/, '').replace('Bearer', 'DPoP'),
    ),
    respondWith(isApiPath, 403, { error: 'extension_required', extension: 'links' }),
    respondWith(/device/, 401, { error: 'invalid_client' }),
  ])
    expect(getFindings(await site.check(behavior), 'fault')).toEqual([])
})

test('VER-1 a 0.1 document with extensions that links 1.0 is a warning', async () => {
  const site = await startTestSite(mountSteps('discovery'))
  const report = await site.check(editJson(POPPY, (document) => (document.extensions = { links: { version: '1' } })))
  expect([getRuleIds(await site.check(), 'warning'), getRuleIds(report, 'warning')]).toEqual([[], ['VER-1']])
})

test('it checks a 0.4 document, whose domain has no port, with Poppy-Version 0.4', async () => {
  const site = await startTestSite(mountSteps('discovery'), { versions: ['1.0'] })
  const organization = { name: 'Rooms', domain: '127.0.0.1' }
  const report = await site.check(
    editJson(POPPY, (document) => Object.assign(document, { protocol_version: '0.4', organization })),
  )
  expect([report.ok, Object.keys(report.steps)]).toEqual([true, ['0.4']])
  expect(report.seen.flatMap(({ headers }) => headers['poppy-version'] ?? [])).toEqual(['0.4'])
})

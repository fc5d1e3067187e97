import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { parseNamedRoute } from '../../packages/cli/src/check/signed-in/route-selection.ts'
import { waitForRedirect } from '../../packages/cli/src/sign-in-wait.ts'
import { submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { mountSteps } from './adoption-steps.ts'
import { spawnPoppy } from './poppy.ts'
import { respondWith, startProxiedSite } from './proxy.ts'
import { checkLoopbackSite, getFindings, getProblems } from './support.ts'

const responses = { 200: { description: 'OK' } }
const document = {
  openapi: '3.1.0',
  info: { title: 'Rooms', version: '1' },
  paths: { '/bookings': { get: { responses }, post: { responses } } },
}

async function authorize(session) {
  const signIn = await session.signInDirect({ scopes: session.company.signIn.direct.scopes })
  await signIn.finish((await submitConsent(signIn.url)).location)
}
const createOptions = (routes = [], version?) => ({
  signIn: { authorize, version, routes: routes.map(parseNamedRoute) },
})

/** Mounts a site with its own login and CSRF checks, and with the misconfiguration `mistake`. */
function mountBookings(mistake?, writers = []) {
  return ({ app, site, kit, host }) => {
    const csrfProtection = host.middleware(({ method }) => (method === 'POST' ? 403 : undefined))
    const requireLogin = host.middleware((request, response) => {
      if (request.user) return undefined
      response.setHeader('location', '/login')
      return 302
    })
    const guard = kit.openApiGuard(site, { document, scopes: { GET: 'poppy:read', POST: 'poppy:write' } })
    if (mistake === 'CSRF first') app.use(csrfProtection)
    const consentUrl = mistake === 'consentUrl' ? '/missing' : undefined
    app.use(
      kit.discovery(site),
      kit.tokenEndpoint(site),
      kit.verifier(site),
      kit.signIn(site, { loginUrl: '/login', consentUrl }),
    )
    app.use(mistake === 'no csrfExempt' ? csrfProtection : kit.csrfExempt(site, csrfProtection))
    if (mistake !== 'guard last') app.use(guard)
    app.route('GET', '/bookings', requireLogin, () => [])
    app.route('POST', '/bookings', requireLogin, ({ user }) => writers.push(user))
    app.route('GET', '/invoices', requireLogin, () => [])
    if (mistake === 'guard last') app.use(guard)
  }
}

describe.each(hosts)('on $name', (host) => {
  async function startBookings(mount, options?) {
    const site = await startSite(host, mount, options)
    onTestFinished(site.close)
    return site
  }

  test.each(['0.1', '1.0'])(
    'V1-ERR-3 V1-REVOKE-2 a %s sign-in verifies the routes, and sends a named write once',
    async (version) => {
      const writers = []
      const { url } = await startBookings(mountBookings(undefined, writers), { versions: [version] })
      const report = await checkLoopbackSite(url, createOptions(['POST /bookings {}']))
      expect(getProblems(report)).toEqual([])
      expect(report.steps[version]).toMatchObject({ permissions: 'done', apis: 'done' })
      expect(report.findings.map(({ check }) => check)).toContain('POST /bookings is rejected after sign-out')
      expect(writers).toEqual(['ada'])
    },
  )

  test('it sends no write that --route does not name, and verifies only the newest version', async () => {
    const writers = []
    const report = await checkLoopbackSite(
      (await startBookings(mountBookings(undefined, writers))).url,
      createOptions(),
    )
    expect(getProblems(report)).toMatchObject([
      { result: 'skipped', fix: expect.stringContaining("--route 'POST /bookings'") },
    ])
    expect([writers, report.steps['1.0'].apis, report.steps['0.1'].apis]).toEqual([[], 'partial', 'unverified'])
  })

  test.each([
    ['guard last', undefined, /GET \/bookings.*302.*below the route/],
    ['no guard', ['/invoices'], /GET \/invoices.*302.*has no guard/],
    ['idKey', [], /GET \/bookings is served as the account.*302.*idKey/],
    ['no csrfExempt', ['POST /bookings {}'], /POST \/bookings.*403.*csrfExempt/],
    ['CSRF first', undefined, /token_endpoint.*403.*CSRF check.*mount it before/],
    ['consentUrl', undefined, /missing returned 404.*consentUrl/],
  ])('it names the misconfiguration "%s" and its fix', async (mistake, routes, expected) => {
    const actAs = (request, account) => Reflect.set(request, mistake === 'idKey' ? 'member' : 'user', account)
    const { url } = await startBookings(mountBookings(mistake), { versions: ['1.0'], actAs })
    const [{ check, seen, fix }] = getFindings(await checkLoopbackSite(url, routes && createOptions(routes)), 'fault')
    expect(`${check} ${seen} ${fix}`).toMatch(expected)
  })
})

test('it reports a route that ignores scopes, and a token that outlives sign-out', async () => {
  const site = await startProxiedSite(mountBookings(), { versions: ['1.0'] })
  onTestFinished(site.close)
  const acceptAnyToken = respondWith(({ path, headers }) => path === '/bookings' && headers.authorization, 200, [])
  const problems = getProblems(await site.check(acceptAnyToken, createOptions())).map(
    ({ result, check }) => `${result}: ${check}`,
  )
  expect(problems).toContain('fault: GET /bookings rejects a token without its scope')
  expect(problems).toContain('warning: GET /bookings is rejected after sign-out')
})

test('--sign-in at a site without sign-in is a fault', async () => {
  const site = await startSite(hosts[1], mountSteps('discovery'))
  onTestFinished(site.close)
  expect((await checkLoopbackSite(site.url, createOptions())).ok).toBe(false)
})

test('poppy check --sign-in prints a link, and continues after approval', async () => {
  const site = await startSite(hosts[1], mountSteps('discovery', 'oauth', 'sessions', 'permissions', 'website'), {
    versions: ['1.0'],
  })
  onTestFinished(site.close)
  const command = spawnPoppy('check', site.url, '--sign-in')
  await fetch((await submitConsent(await command.waitForOutput(/http\S+(?=\n)/))).location)
  expect(await command.end()).toEqual({
    code: 0,
    output: expect.stringMatching(/Permissions +done.*The website +done/s),
  })
})

test('the wait for a redirect reports an expired link, and ends at its timeout', async () => {
  const printLines = vi.fn()
  const readLine = (_prompt, { signal }) => new Promise((_, reject) => signal.addEventListener('abort', reject))
  await expect(
    waitForRedirect({ expiresAt: new Date() }, {}, { printLines, readLine }, { timeoutMs: 30 }),
  ).rejects.toThrow(/not completed/)
  expect(printLines).toHaveBeenCalledWith(expect.stringContaining('has expired'))
})

test.each(hosts)('on $name it verifies a route table, and approves no operation', async (host) => {
  const writers = []
  const approval = { propose: () => ({ summary: 'Book the loft', terms: { room: 'loft' } }) }
  const routes = {
    'GET /bookings': 'poppy:read',
    'GET /bookings/:id': 'poppy:read',
    'POST /bookings': { scope: 'poppy:write', approval },
  }
  const site = await startSite(host, ({ app, site, kit, echo }) => {
    app.use(kit.agentAccess(site, { loginUrl: '/login', routes }))
    for (const path of ['/bookings', '/bookings/:id']) app.route('GET', path, echo)
    app.route('POST', '/bookings', ({ user }) => writers.push(user))
  })
  onTestFinished(site.close)
  for (const version of ['0.1', '1.0']) {
    const report = await checkLoopbackSite(site.url, createOptions(['/bookings/42', 'POST /bookings {}'], version))
    expect([site.errors, getProblems(report), report.steps[version].apis]).toEqual([[], [], 'done'])
  }
  expect(writers).toEqual([])
})

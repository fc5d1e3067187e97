import { Validator } from '@seriousme/openapi-schema-validator'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'
import { createDescription, loadRooms, READ, requireScopes, saveFiles, summarizeResponse } from './support.ts'

const validator = new Validator()
const ref = (name) => ({ $ref: `#/components/schemas/${name}` })
const returning = (schema) => ({
  responses: { 200: { description: 'Done', content: { 'application/json': { schema } } } },
})
const fetchDocument = async ({ url }, file = 'openapi-1.0') => (await send(`${url}/poppy/${file}.json`)).body

const guarding =
  (options) =>
  ({ app, site, kit, echo }) => {
    app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.openApiGuard(site, options))
    for (const path of ['/a', '/:base/a']) app.route('GET', path, echo)
  }

function mount({ app, site, kit }) {
  const options = { scopes: { GET: READ }, approvals: ['book'] }
  app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
  app.use(kit.openApiGuard(site, { ...options, document: loadRooms() }))
  app.use(
    kit.openApiGuard(site, {
      ...options,
      document: { ...loadRooms(), openapi: '3.1.0' },
      name: 'next',
      description: 'Next',
    }),
  )
}

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mount)

  test.each([
    ['0.1', '/.well-known/poppy.json'],
    ['1.0', '/poppy/poppy-1.0.json'],
  ])('D01-API-1 V1-API-1 lists a valid 3.0 or 3.1 description for %s', async (version, path) => {
    const { url } = suite.testSite
    const { apis } = (await send(url + path)).body
    expect(apis).toEqual([
      { type: 'openapi', url: `${url}/poppy/openapi-${version}.json`, description: 'Rooms and bookings' },
      { type: 'openapi', url: `${url}/poppy/next-${version}.json`, description: 'Next' },
    ])
    for (const [at, openapi] of ['3.0.3', '3.1.0'].entries()) {
      const { body, headers } = await send(apis[at].url)
      expect(body).toMatchObject({ openapi, servers: [{ url: `${url}/api` }] })
      expect(await validator.validate(body)).toEqual({ valid: true })
      expect((await send(apis[at].url, { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(304)
    }
  })

  const securityById = ({ paths }) =>
    Object.fromEntries(
      Object.values(paths)
        .flatMap(Object.values)
        .flatMap(({ operationId, security }) => (operationId ? [[operationId, security]] : [])),
    )

  test('D01-API-1 D01-API-2 documents for 0.1 agents the scopes, a token for every call, and their errors', async () => {
    const copy = await fetchDocument(suite.testSite, 'openapi-0.1')
    expect(securityById(copy)).toEqual({
      searchRooms: [{ poppy: [] }],
      listOffers: [{ poppy: ['poppy:read'] }, { poppy: [] }],
      listBookings: [{ poppy: ['poppy:read'] }],
      book: [{ poppy: ['poppy:read', 'poppy:write'] }],
      showBooking: [{ poppy: ['poppy:read'] }],
      downloadInvoice: [{ poppy: ['invoices'] }, { poppy: ['poppy:read', 'poppy:write'] }],
    })
    const { get, post } = copy.paths['/bookings']
    expect(Object.keys(get.responses)).toEqual(['200', '401', '403', '429'])
    expect(Object.keys(post.responses)).toEqual(['201', '202', '401', '403', '429'])
    expect(copy.components.schemas).toEqual(loadRooms().components.schemas)
  })

  test('V1-API-1 documents for 1.0 agents the scope aliases, the Session header, and their errors', async () => {
    const copy = await fetchDocument(suite.testSite)
    const poppySession = []
    expect(securityById(copy)).toMatchObject({
      searchRooms: [{ poppySession }],
      listOffers: [{ poppySession, poppy: ['read'] }, { poppySession }],
      book: [{ poppySession, poppy: ['read', 'write'] }],
    })
    const issuer = (await send(`${suite.testSite.url}/.well-known/oauth-authorization-server`)).body
    expect(copy.components.securitySchemes.poppy.flows.authorizationCode).toEqual({
      authorizationUrl: issuer.authorization_endpoint,
      tokenUrl: issuer.token_endpoint,
      scopes: { read: 'See your bookings', write: 'Book and cancel rooms', invoices: 'Download invoices' },
    })
    const { get, post } = copy.paths['/bookings']
    expect(Object.keys(get.responses)).toEqual(['200', '400', '401', '403', '429'])
    expect(post.parameters).toMatchObject([{ name: 'Poppy-Approval', in: 'header' }])
    expect(JSON.stringify(post.responses[403])).toMatch(/approval_required.*approval_declined/)
    expect(JSON.stringify(post.responses[503])).toContain('operation_in_progress')
  })

  test('publishes no document for a disabled version', async () => {
    const { url } = await suite.another({ versions: ['1.0'] })
    const getStatus = async (version) => (await send(`${url}/poppy/openapi-${version}.json`)).status
    expect([await getStatus('0.1'), await getStatus('1.0')]).toEqual([404, 200])
  })
})

describe('the published document', () => {
  const suite = useSite(hosts[1], () => {})

  test('omits closed operations, and keeps every component that the others reference', async () => {
    const schemas = {
      Pet: { discriminator: { propertyName: 'kind', mapping: { cat: 'Cat', eel: ref('Eel').$ref } } },
      Cat: { properties: { toy: ref('Toy') } },
      Dog: { allOf: [ref('Pet')] },
      Eel: {},
      Toy: {},
      Secret: { allOf: [ref('Toy')] },
    }
    const item = {
      get: returning({ $ref: `api.json${ref('Pet').$ref}` }),
      delete: { ...requireScopes(), summary: 'Secret' },
    }
    const root = createDescription(
      { 'POST /secret': { ...requireScopes(), ...returning(ref('Secret')) } },
      { components: { schemas }, webhooks: { secret: {} }, tags: [{ name: 'pets' }] },
    )
    root.paths['/a'] = { $ref: 'a.json' }
    const copy = await fetchDocument(
      await suite.another({}, guarding({ document: saveFiles({ 'api.json': root, 'a.json': item }) })),
    )
    expect(JSON.stringify(copy)).not.toMatch(/secret/i)
    expect(Object.keys(copy.components.schemas)).toEqual(['Pet', 'Cat', 'Dog', 'Eel', 'Toy'])
    expect(await validator.validate(copy)).toEqual({ valid: true })
  })

  test("keeps the API's own response where an approval shares its status", async () => {
    const own = { description: 'Sold out', content: { 'application/json': { schema: { type: 'string' } } } }
    const operation = { ...requireScopes(READ), responses: { 403: { $ref: '#/components/responses/own' } } }
    const document = createDescription({ 'GET /a': operation }, { components: { responses: { own } } })
    const copy = await fetchDocument(await suite.another({}, guarding({ document, approvals: ['GET /a'] })))
    expect(copy.paths['/a'].get.responses[403]).toMatchObject({
      description: expect.stringMatching(/^Sold out.*approval_required/s),
      content: { 'application/json': { schema: { anyOf: [{ type: 'string' }, { required: ['error'] }] } } },
    })
  })

  // Only a site on loopback accepts the test agents. No request goes to this origin.
  const origin = 'http://localhost:4000'
  const variables = { version: { default: 'v2' } }
  test.each([
    ['none', undefined, {}, '/a', [origin]],
    ['a path with a variable', [{ url: '/{version}/', variables }], {}, '/v2/a', [`${origin}/v2`]],
    [
      'its own among others',
      [{ url: 'https://staging.example/v9' }, { url: `${origin}/v1` }],
      {},
      '/v1/a',
      [`${origin}/v1`],
    ],
    [
      'only others',
      [{ url: 'https://live.example/v1' }, { url: 'https://staging.example/v9' }],
      {},
      '/v1/a',
      [`${origin}/v1`],
    ],
    ['two of its own', [{ url: '/v1' }, { url: '/v2' }], {}, '/v2/a', [`${origin}/v1`, `${origin}/v2`]],
    ['any, and basePath', [{ url: '/v1' }], { basePath: '/api/' }, '/api/a', [`${origin}/api`]],
    ['one behind a proxy', [{ url: `${origin}/svc/v1` }], { proxyPrefix: '/svc' }, '/v1/a', [`${origin}/svc/v1`]],
  ])(
    'names the URL that is guarded, where the servers are %s',
    async (_, servers, { basePath, proxyPrefix }, path, urls) => {
      const document = createDescription({ 'GET /a': requireScopes(READ) }, { servers })
      const testSite = await suite.another({ origin, proxyPrefix }, guarding({ document, basePath }))
      expect((await fetchDocument(testSite)).servers).toEqual(urls.map((url) => ({ url })))
      expect(summarizeResponse(await suite.v1(testSite).call(path))).toBe('sign_in_required')
    },
  )

  test("follows an operation's own servers, and leaves out one that is served elsewhere", async () => {
    const document = createDescription(
      {
        'GET /a': { ...requireScopes(READ), servers: [{ url: '/v2' }] },
        'GET /b': { servers: [{ url: 'https://files.example' }] },
      },
      { servers: [{ url: '/v1' }] },
    )
    const testSite = await suite.another({}, guarding({ document }))
    expect((await fetchDocument(testSite)).paths).toEqual({
      '/a': { get: expect.objectContaining({ servers: [{ url: `${testSite.url}/v2` }] }) },
    })
    const user = suite.v1(testSite)
    expect([summarizeResponse(await user.call('/v2/a')), summarizeResponse(await user.call('/v1/a'))]).toEqual([
      'sign_in_required',
      'anonymous',
    ])
  })
})

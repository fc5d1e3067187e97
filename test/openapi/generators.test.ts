import { Validator } from '@seriousme/openapi-schema-validator'
import { parseApiDescription } from 'poppy-kit/agent'
import { createSite, openApiGuard } from 'poppy-kit/express'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'
import { createDescription, READ, requireScopes, saveFiles, summarizeResponse, WRITE } from './support.ts'

const validator = new Validator()
const login = { security: [{ session: [] }] }
const responses = { 200: { description: 'Done' } }
const withSchema = (schema) => ({
  responses: { 200: { description: 'Done', content: { 'application/json': { schema } } } },
})
const getSchema = (operation) => operation.responses[200].content['application/json'].schema
const resolve = (document, ref) =>
  ref
    .split('/')
    .slice(1)
    .reduce((node, name) => node[name], document)
const start = (document, options?) =>
  openApiGuard(createSite({ name: 'Rooms', origin: 'https://rooms.example' }), { document, ...options })

let emitWarning
beforeEach(() => {
  emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
})
afterEach(() => emitWarning.mockRestore())
const getWarnings = (code) => emitWarning.mock.calls.filter(([, options]) => options?.code?.startsWith(code))

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, () => {})

  /** Returns the site and its published document, which must be valid. */
  async function publish(document, options?) {
    const testSite = await suite.another({}, ({ app, site, kit, echo }) => {
      app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.openApiGuard(site, { document, ...options }))
      app.route('GET', '/a', echo)
    })
    const { body } = await send(`${testSite.url}/poppy/openapi-1.0.json`)
    expect(await validator.validate(structuredClone(body))).toEqual({ valid: true })
    return { testSite, published: body }
  }

  test('V1-API-1 V1-API-2 guards the methods of 3.2, and publishes them in a 3.1 document', async () => {
    const additionalOperations = {
      COPY: { ...requireScopes(WRITE), responses },
      PURGE: { ...login, summary: 'Secret', responses },
    }
    const item = { query: { ...login, responses }, search: { ...login, responses }, additionalOperations }
    const { testSite, published } = await publish(
      createDescription({}, { openapi: '3.2.0', $self: 'https://rooms.example/api', paths: { '/a': item } }),
      { scopes: { QUERY: READ, SEARCH: READ } },
    )
    expect(published.openapi).toBe('3.1.1')
    expect(published.paths['/a']['x-oai-additionalOperations']).toMatchObject({
      QUERY: { security: [{ poppy: ['read'] }] },
      SEARCH: { security: [{ poppy: ['read'] }] },
      COPY: { security: [{ poppy: ['write'] }] },
    })
    expect(JSON.stringify(published)).not.toContain('Secret')
    const entry = { type: 'openapi', url: testSite.url }
    const { operations } = await parseApiDescription(JSON.stringify(published), new URL(testSite.url), entry)
    expect(operations.map(({ method }) => method)).toEqual(['QUERY', 'SEARCH', 'COPY'])
    const call = async (method) => summarizeResponse(await suite.v1(testSite).call('/a', { method }))
    expect([await call('QUERY'), await call('COPY'), await call('PURGE')]).toEqual([
      'sign_in_required',
      'sign_in_required',
      'access_denied',
    ])
  })

  test('V1-API-1 converts the other fields of 3.2', async () => {
    const schema = { type: 'object' }
    const operation = {
      parameters: [{ name: 'q', in: 'querystring', content: { 'application/x-www-form-urlencoded': { schema } } }],
      responses: {
        200: { summary: 'Rows', content: { 'application/jsonl': { $ref: '#/components/mediaTypes/rows' } } },
      },
    }
    const rows = { itemSchema: schema, examples: { one: { dataValue: { id: 1 } } } }
    const more = { openapi: '3.2.0', tags: [{ name: 'a', kind: 'nav' }], components: { mediaTypes: { rows } } }
    const { published } = await publish(createDescription({ 'GET /a': operation }, more))
    expect(published.tags).toEqual([{ name: 'a', 'x-oai-kind': 'nav' }])
    expect(published.paths['/a'].get).toMatchObject({
      parameters: [{ name: 'q', in: 'query', explode: true, schema }],
      responses: {
        200: {
          content: { 'application/jsonl': { 'x-oai-itemSchema': schema, examples: { one: { value: { id: 1 } } } } },
        },
      },
    })
  })

  test('omits an operation whose server is a placeholder, and takes a placeholder at the root for this site', async () => {
    const servers = [{ url: 'https://{host}', variables: { host: { default: '{your-host}' } } }]
    const { testSite, published } = await publish(
      createDescription(
        { 'GET /a': requireScopes(READ), 'GET /b': { servers } },
        { servers: [{ url: 'https://{tenant}.rooms.example:{port}/v1' }] },
      ),
    )
    expect([Object.keys(published.paths), published.servers]).toEqual([['/a'], [{ url: `${testSite.url}/v1` }]])
  })

  test("bundles the files that a discriminator's mapping names, and omits a mapping that has no target", async () => {
    const mapping = { cat: './pets/cat.json', dog: 'dog.json#/Dog', eel: 'gone.json', fox: '#/components/schemas/Fox' }
    const schema = { oneOf: [{ $ref: 'pets/cat.json' }], discriminator: { propertyName: 'kind', mapping } }
    const { published } = await publish(
      saveFiles({
        'api.json': createDescription({ 'GET /a': withSchema(schema) }),
        'pets/cat.json': { title: 'Cat' },
        'dog.json': { Dog: { title: 'Dog' } },
      }),
    )
    const { oneOf, discriminator } = getSchema(published.paths['/a'].get)
    expect(Object.values(discriminator.mapping).map((ref) => resolve(published, ref).title)).toEqual(['Cat', 'Dog'])
    expect(discriminator.mapping.cat).toBe(oneOf[0].$ref)
    expect(getWarnings('POPPY_OPENAPI_DANGLING_MAPPING')[0][0]).toMatch(/gone\.json.*~1a\/get.*Fox/)
  })

  test('omits links to unpublished operations, and extensions that reference files', async () => {
    const links = {
      open: { operationId: 'open' },
      closed: { $ref: '#/components/links/closed' },
      circular: { $ref: '#/components/links/circular' },
      byPointer: { operationRef: '#/paths/~1a/get' },
      closedByPointer: { operationRef: '#/paths/~1b/get' },
    }
    const operation = {
      operationId: 'open',
      'x-samples': [{ $ref: 'curl.yaml' }],
      'x-cost': 2,
      responses: { 200: { links } },
    }
    const { published } = await publish(
      createDescription(
        { 'GET /a': operation, 'GET /b': { ...login, operationId: 'closed' } },
        { components: { links: { closed: { operationId: 'closed' }, circular: links.circular } } },
      ),
    )
    const { get } = published.paths['/a']
    expect(Object.keys(get.responses[200].links)).toEqual(['open', 'byPointer'])
    expect([get['x-samples'], get['x-cost']]).toEqual([undefined, 2])
  })

  test.each(['3.0.0', '3.1.0', 3])(
    'V1-API-1 repairs the harmless invalidities of generators in %s',
    async (openapi) => {
      const limit = { name: 'limit', in: 'query', schema: { type: 'integer' }, default: 10 }
      const operation = {
        operationId: 'find',
        produces: ['application/json'],
        security: [{ undeclared: [] }],
        parameters: [limit, limit, { name: 'id', in: 'path', type: 'string' }],
        responses: { 200: null, 201: { $ref: '#/responses/Created' }, ok: {} },
      }
      const { testSite, published } = await publish(
        createDescription(
          { 'GET /a/{id}': operation, 'GET /a': { ...operation, parameters: null } },
          {
            openapi,
            info: { title: '', version: 1, termsOfService: 'See the website', contact: { email: '' }, license: {} },
            tags: [{ name: 'a' }, { name: 'a' }],
            responses: { Created: withSchema({ $ref: '#/components/schemas/Page<Room>' }).responses[200] },
            components: {
              schemas: { 'Page<Room>': { title: 'Page' } },
              securitySchemes: { bearer: { type: 'http', scheme: 'bearer', in: 'header' } },
            },
          },
        ),
        { scopes: { GET: READ } },
      )
      const { get } = published.paths['/a/{id}']
      expect(get.operationId).toBeUndefined()
      expect(get.parameters).toEqual([
        { name: 'limit', in: 'query', schema: { type: 'integer', default: 10 } },
        { name: 'id', in: 'path', required: true, schema: { type: 'string' } },
      ])
      const { schema } = resolve(published, get.responses[201].$ref).content['application/json']
      expect(resolve(published, schema.$ref)).toEqual({ title: 'Page' })
      const { organization, apis } = (await send(`${testSite.url}/.well-known/poppy.json`)).body
      expect([published.info.title, apis[0].description]).toEqual([organization.name, organization.name])
      expect(summarizeResponse(await suite.v1(testSite).call('/a'))).toBe('sign_in_required')
    },
  )

  test('V1-API-1 omits the keywords that a 3.0 schema cannot have', async () => {
    const properties = {
      name: { type: 'string', required: true, examples: ['Ann'], pattern: '\\A\\w+\\Z', enum: [] },
      photo: { type: 'file' },
    }
    const operation = withSchema({ required: ['name', 'name'], properties })
    const { published } = await publish(createDescription({ 'GET /a': operation }, { openapi: '3.0.3' }))
    expect(getSchema(published.paths['/a'].get)).toEqual({
      required: ['name'],
      properties: { name: { type: 'string' }, photo: { type: 'string', format: 'binary' } },
    })
  })
})

describe('at start', () => {
  const getUnusedRules = (operations, options) => {
    start(createDescription(operations), options)
    return getWarnings('POPPY_OPENAPI_UNUSED_').map(([message]) => message)
  }

  test('a rule that matches nothing is reported with the fix', () => {
    const options = { scopes: { GET: READ }, scopeMap: { admn: false } }
    expect(getUnusedRules({ 'GET /a': { security: [] } }, options)).toEqual([
      expect.stringContaining('scopeMap has ["admn"]'),
      expect.stringMatching(/scopes applies to no operation.*@Security in tsoa/),
    ])
  })

  test.each([{}, login, requireScopes('openid')])('a rule that matches %j is not reported', (operation) => {
    const scopeMap = operation.security?.[0].oauth && { openid: [] }
    expect(getUnusedRules({ 'GET /a': operation }, { scopes: { GET: READ, PUT: WRITE }, scopeMap })).toEqual([])
  })

  test('every unknown scope is reported at once', () => {
    const operations = Array.from({ length: 180 }, (_, index) => [`GET /r${index}`, requireScopes(`s${index}`)])
    expect(() => start(createDescription(Object.fromEntries(operations)))).toThrow(
      expect.objectContaining({
        code: 'unknown_scope',
        message: expect.stringMatching(/( {2}"s(\d+)", first at #\/paths\/~1r\2\/get\n){180}/),
      }),
    )
  })

  test('an option cannot name a repeated operationId', () => {
    const document = createDescription({ 'GET /a': { operationId: 'find' }, 'GET /b': { operationId: 'find' } })
    expect(() => start(document, { operations: { find: false } })).toThrow('both GET /a and GET /b')
  })

  test('additionalOperations cannot repeat a method', () => {
    const paths = { '/a': { get: requireScopes(READ), additionalOperations: { GET: {} } } }
    expect(() => start(createDescription({}, { paths }))).toThrow('#/paths/~1a/additionalOperations/GET')
  })

  test("an operation's server with an unknown path names the operation", () => {
    expect(() => start(createDescription({ 'GET /a': { servers: [{ url: '/{version}' }] } }))).toThrow(
      '#/paths/~1a/get',
    )
  })

  test('if scopes opens nothing, the error gives the other fix', () => {
    const document = createDescription({ 'GET /a': { security: [{ session: [], csrf: [] }] } })
    expect(() => start(document, { scopes: { GET: READ } })).toThrow(/two security schemes.*operations: \{ "GET \/a"/)
  })
})

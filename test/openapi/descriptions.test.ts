import { createSite, openApiGuard } from 'poppy-kit/express'
import { describe, expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import { hosts, listen } from '../support/hosts.ts'
import { send, startSite } from '../support/site.ts'
import { createDescription, loadRooms, READ, ROOMS_YAML, requireScopes, saveFiles } from './support.ts'

const SCOPES = { 'poppy:read': 'See', 'poppy:write': 'Change', invoices: 'Invoices' }
const newSite = () => createSite({ name: 'Rooms', origin: 'https://rooms.example', scopes: SCOPES })
const start = (document, options?) => openApiGuard(newSite(), { document, scopes: { GET: READ }, ...options })
const matchConfigError = (code, location) =>
  expect.objectContaining({ code, message: expect.stringContaining(location) })
const one = (operation, more?) => createDescription({ 'GET /a': operation }, more)
const withSchema = (schema, more?) => one({ parameters: [{ name: 'q', in: 'query', schema }] }, more)

async function getPublishedDocument(document) {
  const testSite = await startSite(
    hosts[1],
    ({ app, site, kit }) => app.use(kit.openApiGuard(site, { document, scopes: { GET: READ } })),
    { origin: 'https://rooms.example' },
  )
  onTestFinished(testSite.close)
  return (await send(`${testSite.url}/poppy/openapi-1.0.json`)).body
}

describe('every form of a description gives the same API', () => {
  const json = JSON.stringify(loadRooms(), null, '\t')
  const { paths, components, ...head } = loadRooms()
  const { '/bookings': bookings, ...otherPaths } = paths
  let expected

  test.each([
    ['YAML', { 'api.yaml': ROOMS_YAML }],
    ['JSON', { 'api.json': json }],
    ['YAML with a BOM and CRLF', { 'api.yml': `\uFEFF${ROOMS_YAML.replaceAll('\n', '\r\n')}` }],
    ['JSON with a BOM and CRLF', { 'api.json': `\uFEFF${json.replaceAll('\n', '\r\n')}` }],
    ['YAML with CR alone', { 'api.yaml': ROOMS_YAML.replaceAll('\n', '\r') }],
    ['YAML under a name with no ending', { 'my api': `---\n# Rooms\n${ROOMS_YAML}` }],
    ['YAML with bare status codes', { 'api.yaml': ROOMS_YAML.replace(/"(\d+)":/g, '$1:') }],
    [
      'YAML with anchors and merges',
      { 'api.yaml': ROOMS_YAML.replace('operationId: searchRooms', '<<: &named { operationId: searchRooms }') },
    ],
  ])('%s', async (_, files) => {
    expected ??= await getPublishedDocument(loadRooms())
    expect(await getPublishedDocument(saveFiles(files))).toEqual(expected)
  })

  test('several files, whose references are relative to the file that holds them', async () => {
    const toBooking = (text) => text.replace('#/components/schemas/Booking', '../shared%20parts.json#/Booking')
    const copy = await getPublishedDocument(
      saveFiles({
        'api.json': { ...head, components, paths: { ...otherPaths, '/bookings': { $ref: 'paths/bookings.yaml' } } },
        'paths/bookings.yaml': toBooking(stringify(bookings)),
        'shared parts.json': { Booking: { properties: { next: { $ref: '#/Booking' } } } },
      }),
    )
    const { security, requestBody } = copy.paths['/bookings'].post
    const { $ref } = requestBody.content['application/json'].schema
    const [, , kind, name] = $ref.split('/')
    expect(security).toEqual([{ poppySession: [], poppy: ['read', 'write'] }])
    expect(copy.components[kind]).toEqual({ [name]: { properties: { next: { $ref } } } })
  })

  test('an input object is not mutated', async () => {
    const document = loadRooms()
    await getPublishedDocument(document)
    expect(document).toEqual(loadRooms())
  })
})

describe('an invalid description fails at start, naming the location', () => {
  const loop = { name: 'q', in: 'query' }
  loop.schema = { items: loop }

  test.each([
    ['Swagger 2', { swagger: '2.0', info: {} }, '#/openapi'],
    ['a later version', one({}, { openapi: '3.3.0' }), '#/openapi'],
    ['no operation', createDescription({}), '#/paths'],
    ['a path with no slash', createDescription({ 'GET a': {} }), '#/paths/a'],
    ['an open brace', createDescription({ 'GET /a/{id': {} }), '#/paths/~1a~1{id'],
    ["a parameter in the router's syntax", createDescription({ 'GET /a/:id': {} }), '#/paths/~1a~1:id'],
    ['a method in upper case', one({}, { paths: { '/a': { GET: {} } } }), '#/paths/~1a/GET'],
    ['an operation that is null', one({}, { paths: { '/a': { get: null } } }), '#/paths/~1a/get'],
    ['a misspelt security', one({ securty: [] }), '#/paths/~1a/get/securty'],
    ['security as an object', one({ security: { oauth: [] } }), '#/paths/~1a/get/security'],
    ['scopes as a string', one({}, { security: [{ oauth: READ }] }), '#/security/0/oauth'],
    ['a scheme named __proto__', one({ security: [JSON.parse('{"__proto__":["a"]}')] }), '#/paths/~1a/get/security'],
    ['a parameter with no location', one({ parameters: [{ name: 'q' }] }), '#/paths/~1a/get/parameters/0/in'],
    ['a server variable with no default', one({}, { servers: [{ url: '/{version}' }] }), 'servers: "/{version}"'],
    ['an object that contains itself', one({ parameters: [loop] }), '#/paths/~1a/get/parameters/0/schema'],
    [
      'references in a ring',
      one(
        { parameters: [{ $ref: '#/components/parameters/a' }] },
        { components: { parameters: { a: { $ref: '#/components/parameters/a' } } } },
      ),
      '#/paths/~1a/get/parameters/0',
    ],
  ])('%s', (_, document, location) => {
    expect(() => start(document)).toThrow(matchConfigError('invalid_openapi', location))
  })

  const aliases = [...'abcdefghi'].map(
    (name, at, names) => `x-${name}: &${name} [${Array(9).fill(at ? `*${names[at - 1]}` : 1)}]`,
  )
  test.each([
    ['bad indentation', ROOMS_YAML.replace('  version:', '   version:'), /api\.txt: .* line \d+/],
    ['a repeated YAML key', `${ROOMS_YAML}security: []\n`, /unique at line \d+/],
    ['a repeated JSON member', '{"openapi":"3.1.0",\n"security":[],\n"security":[]}', /unique at line 3/],
    [
      'JSON cut short',
      JSON.stringify(loadRooms(), null, 1).slice(0, -20),
      /api\.txt: this is not valid JSON.* line \d+/,
    ],
    ['JSON cut short after a colon', '{\n"openapi":', /not valid JSON.* line 2/],
    ['JSON with an unquoted word', '{"openapi":"3.1.0","info":oops}', /not valid JSON.*oops/],
    ['two YAML documents', `${ROOMS_YAML}---\n${ROOMS_YAML}`, /multiple documents/],
    ['aliases that multiply', `${ROOMS_YAML}${aliases.join('\n')}`, /alias count/],
    ['nothing', '', /api\.txt#: the file is empty/],
    ['a comment above JSON', `// Rooms\n${JSON.stringify(loadRooms(), null, 1)}`, /line 1.*which reads: \/\/ Rooms/],
  ])('a file with %s', (_, text, location) => {
    const message = expect.stringMatching(location)
    expect(() => start(saveFiles({ 'api.txt': text }))).toThrow(
      expect.objectContaining({ code: 'invalid_openapi', message }),
    )
  })

  test('a file that is missing or is not UTF-8', () => {
    const file = saveFiles({ 'api.yaml': Buffer.from(ROOMS_YAML, 'latin1') })
    expect(() => start(file)).toThrow(matchConfigError('unreadable_openapi', 'Save it as UTF-8'))
    expect(() => start(`${file}.gone`)).toThrow(matchConfigError('unreadable_openapi', 'api.yaml.gone'))
  })

  test('nesting of 256 levels passes, and 257 do not', () => {
    const nested = (levels) => (levels === 0 ? {} : { items: nested(levels - 1) })
    const at = (depth) => one({}, { components: { schemas: { Deep: nested(depth - 3) } } })
    expect(start(at(256))).toBeTypeOf('function')
    expect(() => start(at(257))).toThrow(matchConfigError('invalid_openapi', '#/components/schemas/Deep'))
  })
})

describe('references', () => {
  const location = '#/paths/~1a/get/parameters/0/schema'

  test.each(['#/components/schemas/Gone', '#/components/constructor', '#/__proto__', '#nowhere', 'other.yaml'])(
    '%s does not resolve',
    ($ref) => {
      expect(() => start(withSchema({ $ref }))).toThrow(
        matchConfigError('unresolved_ref', `${location}: $ref "${$ref}"`),
      )
      expect(() => start(saveFiles({ 'api.json': withSchema({ $ref }) }))).toThrow(
        matchConfigError('unresolved_ref', `api.json${location}`),
      )
    },
  )

  test('an error in another file names that file', () => {
    const file = saveFiles({ 'api.json': withSchema({ $ref: 'q.yaml' }), 'q.yaml': 'items: { $ref: "#/Gone" }' })
    expect(() => start(file)).toThrow(matchConfigError('unresolved_ref', 'q.yaml#/items'))
  })

  test('a remote reference is not fetched', async () => {
    const { server, url, close } = await listen((_, response) => response.end('{}'))
    onTestFinished(close)
    let connections = 0
    server.on('connection', () => connections++)
    for (const $ref of [`${url}/q.json`, `${url.replace('http:', '')}/q.json`, `${url.toUpperCase()}/q.json#/a`]) {
      expect(() => start(saveFiles({ 'api.json': withSchema({ $ref }) }))).toThrow(
        matchConfigError('unresolved_ref', 'Remote references are not fetched'),
      )
    }
    for (const document of [url, new URL(url)])
      expect(() => start(document)).toThrow(matchConfigError('invalid_option', 'Remote URLs are not fetched'))
    await send(url)
    expect(connections).toBe(1)
  })

  test('$ref is only a name in examples and among properties, and 3.1 may refer by $id and $anchor', async () => {
    const schemas = {
      Room: { $id: 'https://rooms.example/room', type: 'object' },
      Guest: { $anchor: 'guest', type: 'object' },
    }
    const schema = {
      properties: {
        $ref: { type: 'string' },
        default: { $ref: 'https://rooms.example/room' },
        guest: { $ref: '#guest' },
      },
      example: { $ref: 'gone.json' },
    }
    const copy = await getPublishedDocument(withSchema(schema, { components: { schemas } }))
    expect([copy.paths['/a'].get.parameters[0].schema, copy.components.schemas]).toEqual([schema, schemas])
  })
})

test.each(['json', 'yaml'])('names from a %s file pollute no prototype', async (format) => {
  const hostile = JSON.parse('{"__proto__":{"polluted":{}},"constructor":{"prototype":{"polluted":{}}}}')
  const document = createDescription(
    {
      'GET /__proto__/{constructor}': {
        operationId: '__proto__',
        responses: { 200: { $ref: '#/components/responses/__proto__' } },
      },
    },
    { components: { responses: hostile, schemas: hostile } },
  )
  const copy = await getPublishedDocument(saveFiles({ api: format === 'json' ? document : stringify(document) }))
  expect(Object.keys(copy.paths)).toEqual(['/__proto__/{constructor}'])
  expect(Object.keys(copy.components.responses)).toContain('__proto__')
  expect({}.polluted).toBeUndefined()
})

describe('an invalid option fails at start', () => {
  test.each([
    [{ document: undefined }, 'invalid_option'],
    [{ scope: {} }, 'invalid_option'],
    [{ scopes: { FETCH: READ } }, 'invalid_option'],
    [{ name: '../x' }, 'invalid_option'],
    [{ scopes: { GET: 'raed' } }, 'unknown_scope'],
    [{ scopeMap: { theirs: 'raed' } }, 'unknown_scope'],
    [{ operations: { bok: false } }, 'unknown_operation'],
    [{ operations: { 'GET /api/rooms': false } }, 'unknown_operation'],
    [{ approvals: ['bok'] }, 'unknown_operation'],
    [{ basePath: '/:tenant' }, 'invalid_path'],
    [{ document: one({ security: [{ session: [] }] }), scopes: undefined }, 'no_operation_offered'],
  ])('%j', (options, code) => {
    expect(() => start(loadRooms(), options)).toThrow(expect.objectContaining({ code }))
  })

  test.each(['admin', 'constructor', 'poppy:browser-sign-in'])(
    'the scope %s, which the site has not declared',
    (scope) => {
      expect(() => start(one(requireScopes(scope)))).toThrow(matchConfigError('unknown_scope', '#/paths/~1a/get'))
    },
  )

  test.each([undefined, 'OpenAPI'])('a second description named %s', (name) => {
    const site = newSite()
    openApiGuard(site, { document: one({}) })
    expect(() => openApiGuard(site, { document: one({}), name })).toThrow('openapi_name_taken')
  })
})

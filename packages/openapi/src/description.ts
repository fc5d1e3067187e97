import { METHODS as NODE_METHODS } from 'node:http'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import { z } from 'zod'
import { bundleDocument, resolveRef } from './bundle.ts'
import { appendPointer, createDescriptionError, readSource } from './source.ts'

/** Every method that Node parses. NestJS writes `search` and the WebDAV methods as fields of a Path Item. */
export const METHODS: readonly string[] = NODE_METHODS.map((method) => method.toLowerCase())

/** A Security Requirement Object: the schemes that are all required, each with its scopes. */
export type Requirement = Record<string, string[]>

export interface Server {
  url: string
  variables?: Record<string, { default?: string | number }>
}

export interface Operation {
  /** The method and path template, such as `GET /rooms/{id}`. */
  label: string
  /** In upper case. */
  method: string
  path: string
  jsonPointer: string
  /** The `operationId`. Generators repeat ids, so it may not be unique. */
  id: string | undefined
  /** The operation's requirements, or else the document's. Any one is sufficient. */
  security: Requirement[] | undefined
  /** The operation's servers, or else its Path Item's. */
  servers: Server[] | undefined
  /** The schema of each path parameter. */
  parameters: Map<string, unknown>
  /** The Operation Object, and the Path Item that contains it. */
  source: JsonObject
  item: JsonObject
}

export interface Description {
  document: JsonObject
  /** Empty if the description has none. */
  title: string
  servers: Server[]
  operations: Operation[]
  /** The value and location of each `discriminator.mapping` entry that has no target. */
  omittedMappings?: string[]
}

/**
 * An object with `shape`, the unvalidated properties in `others`, and `x-` extensions. A misspelt `security` must be
 * rejected.
 */
function createStrictSchema<Shape extends z.ZodRawShape>(shape: Shape, others: string) {
  const known = new Set([...Object.keys(shape), ...others.split(' ')])
  return z.looseObject(shape).superRefine((value, context) => {
    const unknown = Object.keys(value).find((name) => !known.has(name) && !name.startsWith('x-'))
    if (unknown) context.addIssue({ code: 'custom', path: [unknown], message: 'OpenAPI defines no such property here' })
  })
}

const objectSchema = z.custom<JsonObject>(isJsonObject, 'expected an object')
// zod would drop this key, leaving an empty requirement that every caller satisfies.
const requirementSchema = objectSchema.refine(
  (value) => !Object.hasOwn(value, '__proto__'),
  'no scheme has the name "__proto__"',
)
const securitySchema = z.array(requirementSchema.pipe(z.record(z.string(), z.array(z.string())))).optional()
const variableSchema = z.object({ default: z.union([z.string(), z.number()]).optional() })
const serversSchema = z
  .array(z.object({ url: z.string(), variables: z.record(z.string(), variableSchema).optional() }))
  .optional()
const parametersSchema = z.array(objectSchema).nullish()
/** Swagger 2 fields that outlive a migration, and affect neither routing nor authorization. */
const SWAGGER_FIELDS = 'consumes produces schemes'

const documentSchema = createStrictSchema(
  {
    info: z.object({ title: z.string().trim().catch('') }).catch({ title: '' }),
    paths: objectSchema.default({}),
    components: z.object({ responses: objectSchema.nullish() }).nullish(),
    security: securitySchema,
    servers: serversSchema,
  },
  `openapi $self jsonSchemaDialect webhooks tags externalDocs $schema ${SWAGGER_FIELDS} host definitions parameters responses securityDefinitions`,
)
const itemSchema = createStrictSchema(
  { servers: serversSchema, parameters: parametersSchema, additionalOperations: objectSchema.optional() },
  `summary description ${METHODS.join(' ')}`,
)
const operationSchema = createStrictSchema(
  {
    operationId: z.string().optional(),
    responses: objectSchema.nullish(),
    security: securitySchema,
    servers: serversSchema,
    parameters: parametersSchema,
  },
  `tags summary description externalDocs requestBody callbacks deprecated ${SWAGGER_FIELDS}`,
)
const parameterSchema = z.object({
  name: z.string(),
  in: z.enum(['path', 'query', 'querystring', 'header', 'cookie']),
  schema: z.unknown().optional(),
})

/** Reads a description and validates every part that affects authorization. */
export function readDescription(input: object | string): Description {
  const path = input instanceof URL ? fileURLToPath(input) : input
  const file = typeof path === 'string' ? resolve(path) : undefined
  const root = file ? readSource(file) : input
  const rootPointer = `${file ?? ''}#`
  if (!isJsonObject(root)) throw createDescriptionError(rootPointer, 'the file is empty, or its root is not an object.')
  // YAML reads `openapi: 3.0` as the number 3.
  const version = /^3(?:\.([0-2])(?:\.(\d+).*)?)?$/.exec(String(root.openapi))
  if (!version) {
    throw createDescriptionError(
      appendPointer(rootPointer, 'openapi'),
      `expected version 3.0, 3.1 or 3.2, received ${JSON.stringify(root.openapi)}.${root.swagger ? ' Convert Swagger 2 first.' : ''}`,
    )
  }
  const { document, omittedMappings } = bundleDocument(
    { ...root, openapi: `3.${version[1] ?? 0}.${version[2] ?? 0}` },
    file,
  )
  const parseNode = <T>(schema: z.ZodType<T>, value: unknown, jsonPointer: string): T => {
    const { data, error } = schema.safeParse(resolveRef(document, value, jsonPointer))
    const issue = error?.issues[0]
    if (issue) throw createDescriptionError(appendPointer(jsonPointer, ...issue.path), `${issue.message}.`)
    return data as T
  }
  const parsedDocument = parseNode(documentSchema, document, rootPointer)
  const parsePathParameters = (list: unknown[] | null | undefined, jsonPointer: string): [string, unknown][] =>
    (list ?? [])
      .map((parameter, index) => parseNode(parameterSchema, parameter, appendPointer(jsonPointer, 'parameters', index)))
      .filter((parameter) => parameter.in === 'path')
      .map(({ name, schema }) => [name, resolveRef(document, schema, jsonPointer)])

  const operations: Operation[] = []
  for (const [path, value] of Object.entries(
    parseNode(objectSchema, parsedDocument.paths, appendPointer(rootPointer, 'paths')),
  )) {
    if (path.startsWith('x-')) continue
    const itemPointer = appendPointer(rootPointer, 'paths', path)
    if (!path.startsWith('/') || /[{}]|\/:\w/.test(path.replace(/\{[^{}/]+\}/g, '_'))) {
      throw createDescriptionError(
        itemPointer,
        'expected a path that starts with "/" and has each parameter in braces, such as /rooms/{id}.',
      )
    }
    const item = parseNode(objectSchema, value, itemPointer)
    const shared = parseNode(itemSchema, item, itemPointer)
    const inherited = parsePathParameters(shared.parameters, itemPointer)
    const methods = new Set<string>()
    for (const [name, node, jsonPointer] of [
      ...listOperationNodes(item, itemPointer).filter(([name]) => METHODS.includes(name)),
      ...listOperationNodes(shared.additionalOperations ?? {}, appendPointer(itemPointer, 'additionalOperations')),
    ]) {
      const method = name.toUpperCase()
      if (methods.has(method)) throw createDescriptionError(jsonPointer, `the path has another ${method} operation.`)
      methods.add(method)
      const source = parseNode(objectSchema, node, jsonPointer)
      const own = parseNode(operationSchema, source, jsonPointer)
      operations.push({
        label: `${method} ${path}`,
        method,
        path,
        jsonPointer,
        id: own.operationId,
        security: own.security ?? parsedDocument.security,
        servers: [own.servers, shared.servers].find((list) => list?.length),
        parameters: new Map([...inherited, ...parsePathParameters(own.parameters, jsonPointer)]),
        source,
        item,
      })
    }
  }
  if (operations.length === 0)
    throw createDescriptionError(appendPointer(rootPointer, 'paths'), 'expected at least one operation.')
  return {
    document,
    title: parsedDocument.info.title,
    servers: parsedDocument.servers ?? [],
    operations,
    omittedMappings,
  }
}

function listOperationNodes(parent: JsonObject, jsonPointer: string): [name: string, node: unknown, pointer: string][] {
  return Object.entries(parent)
    .filter(([, node]) => node !== undefined)
    .map(([name, node]) => [name, node, appendPointer(jsonPointer, name)])
}

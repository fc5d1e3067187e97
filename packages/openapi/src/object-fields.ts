import { isJsonObject } from '@poppy-kit/protocol'

/** The OpenAPI objects that a published document contains. */
export type ObjectKind =
  | 'callback'
  | 'components'
  | 'contact'
  | 'discriminator'
  | 'document'
  | 'encoding'
  | 'example'
  | 'externalDocs'
  | 'header'
  | 'info'
  | 'license'
  | 'link'
  | 'mediaType'
  | 'operation'
  | 'parameter'
  | 'pathItem'
  | 'requestBody'
  | 'response'
  | 'schema'
  | 'tag'

/** A field holds an object, an array or a map of objects, or a value that a predicate accepts. */
export type FieldType = ObjectKind | { array: ObjectKind } | { map: ObjectKind } | ((value: unknown) => boolean)

const isAny = (): boolean => true
const isString = (value: unknown): value is string => typeof value === 'string'
const isBoolean = (value: unknown): boolean => typeof value === 'boolean'
const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0
const isNonEmptyArray = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > 0
const isStringArray = (value: unknown): boolean => isNonEmptyArray(value) && value.every(isString)
const createMatcher = (pattern: RegExp) => (value: unknown) => isString(value) && pattern.test(value)
const isUri = createMatcher(/^[\w!#$%&'()*+,./:;=?@[\]~-]+$/)

/** `\Z` is an anchor in other languages, and a literal `Z` in ECMA-262. */
function isRegExpSource(value: unknown): boolean {
  try {
    return isString(value) && !/(?<!\\)\\Z/.test(value) && Boolean(new RegExp(value))
  } catch {
    return false
  }
}

function defineFields(names: string, type: FieldType): Record<string, FieldType> {
  return Object.fromEntries(names.split(' ').map((name) => [name, type]))
}

/** The methods that have a field in a 3.0 or 3.1 Path Item. */
export const FIXED_METHODS: readonly string[] = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace']

/** Holds the operations of other methods. The name is from the OpenAPI Initiative's extension registry. */
export const ADDITIONAL_OPERATIONS = 'x-oai-additionalOperations'

/** The fields of 3.2 that are published as `x-oai-` extensions, with their types. */
export const FIELDS_V32: Partial<Record<ObjectKind, Record<string, FieldType>>> = {
  discriminator: { defaultMapping: isString },
  example: { serializedValue: isString },
  mediaType: { itemSchema: 'schema', itemEncoding: 'encoding', prefixEncoding: { array: 'encoding' } },
  response: { summary: isString },
  tag: defineFields('summary parent kind', isString),
}

const header: Record<string, FieldType> = {
  description: isString,
  ...defineFields('required deprecated explode', isBoolean),
  schema: 'schema',
  content: { map: 'mediaType' },
  example: isAny,
  examples: { map: 'example' },
}

/** The fields that are valid in both 3.0 and 3.1. `schema` is the Schema Object of 3.0. */
export const FIELDS: Record<ObjectKind, Record<string, FieldType>> = {
  callback: {},
  components: {
    callbacks: { map: 'callback' },
    examples: { map: 'example' },
    headers: { map: 'header' },
    parameters: { map: 'parameter' },
    requestBodies: { map: 'requestBody' },
    responses: { map: 'response' },
    schemas: { map: 'schema' },
    securitySchemes: isAny,
  },
  contact: { name: isString, url: isUri, email: createMatcher(/^[\w.+-]+@[\w-]+(\.[\w-]+)+$/) },
  discriminator: { propertyName: isString, mapping: isJsonObject },
  document: {
    openapi: isString,
    info: 'info',
    servers: isAny,
    paths: { map: 'pathItem' },
    components: 'components',
    tags: { array: 'tag' },
    externalDocs: 'externalDocs',
  },
  encoding: {
    ...defineFields('contentType style', isString),
    ...defineFields('explode allowReserved', isBoolean),
    headers: { map: 'header' },
  },
  example: { ...defineFields('summary description', isString), value: isAny, externalValue: isUri },
  externalDocs: { description: isString, url: isUri },
  header: { ...header, style: createMatcher(/^simple$/) },
  info: {
    ...defineFields('title description version', isString),
    termsOfService: isUri,
    contact: 'contact',
    license: 'license',
  },
  license: { name: isString, url: isUri },
  link: {
    ...defineFields('operationId operationRef description', isString),
    ...defineFields('parameters server', isJsonObject),
    requestBody: isAny,
  },
  mediaType: { schema: 'schema', example: isAny, examples: { map: 'example' }, encoding: { map: 'encoding' } },
  operation: {
    ...defineFields('summary description operationId', isString),
    ...defineFields('security servers', Array.isArray),
    tags: isStringArray,
    deprecated: isBoolean,
    externalDocs: 'externalDocs',
    parameters: { array: 'parameter' },
    requestBody: 'requestBody',
    responses: { map: 'response' },
    callbacks: { map: 'callback' },
  },
  parameter: {
    ...header,
    ...defineFields('name in', isString),
    ...defineFields('allowEmptyValue allowReserved', isBoolean),
    style: createMatcher(/^(matrix|label|simple|form|spaceDelimited|pipeDelimited|deepObject)$/),
  },
  pathItem: {
    ...defineFields('summary description', isString),
    ...defineFields(FIXED_METHODS.join(' '), 'operation'),
    [ADDITIONAL_OPERATIONS]: { map: 'operation' },
    parameters: { array: 'parameter' },
    servers: Array.isArray,
  },
  requestBody: { description: isString, required: isBoolean, content: { map: 'mediaType' } },
  response: {
    description: isString,
    headers: { map: 'header' },
    content: { map: 'mediaType' },
    links: { map: 'link' },
  },
  schema: {
    ...defineFields('title description format', isString),
    ...defineFields('minimum maximum multipleOf', Number.isFinite),
    ...defineFields('minLength maxLength minItems maxItems minProperties maxProperties', isCount),
    ...defineFields('exclusiveMinimum exclusiveMaximum uniqueItems nullable readOnly writeOnly deprecated', isBoolean),
    ...defineFields('default example', isAny),
    ...defineFields('allOf anyOf oneOf', { array: 'schema' }),
    ...defineFields('not items additionalProperties', 'schema'),
    type: createMatcher(/^(array|boolean|integer|number|object|string)$/),
    pattern: isRegExpSource,
    enum: isNonEmptyArray,
    required: isStringArray,
    properties: { map: 'schema' },
    discriminator: 'discriminator',
    externalDocs: 'externalDocs',
    xml: isJsonObject,
  },
  tag: { ...defineFields('name description', isString), externalDocs: 'externalDocs' },
}

/** The fields that only 3.1 allows. */
export const FIELDS_V31: Partial<Record<ObjectKind, Record<string, FieldType>>> = {
  document: { jsonSchemaDialect: isUri },
  info: { summary: isString },
  license: { identifier: isString },
}

import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import { BUNDLED_KEY, resolvePointer, resolveRef } from './bundle.ts'
import { FIELDS, FIELDS_V31, FIELDS_V32, type FieldType, type ObjectKind } from './object-fields.ts'

/** The objects that OpenAPI 3.0 lets a `$ref` replace. A reference to any other is inlined. */
const REFERABLE_KINDS = new Set(['callback', 'example', 'header', 'parameter', 'requestBody', 'response', 'schema'])
/** An object is omitted if it lacks this field, because no default would be true. */
const REQUIRED_FIELDS: Partial<Record<ObjectKind, string>> = {
  discriminator: 'propertyName',
  externalDocs: 'url',
  license: 'name',
  parameter: 'name',
  tag: 'name',
}
const BUNDLED_PREFIX = `#/components/${BUNDLED_KEY}/`

/**
 * Makes a description valid OpenAPI 3.0 or 3.1, the versions that Poppy allows (1.0 §7). Generators emit many harmless
 * invalidities, so required fields get defaults, and fields that are unknown or of the wrong type are omitted.
 */
export function normalizeDocument(document: JsonObject, operationIds: ReadonlySet<unknown>): JsonObject {
  const isV30 = String(document.openapi).startsWith('3.0')
  const components = document.components as Record<string, JsonObject | undefined>
  const bundled = components[BUNDLED_KEY] ?? {}
  const bundledKinds = new Map<string, ObjectKind>()
  const inliningRefs = new Set<string>()

  function normalizeField(type: FieldType, value: unknown): unknown {
    if (typeof type === 'string') return normalizeObject(type, value)
    const target = isReference(value) && !(typeof type === 'function' && type(value)) ? dereference(value) : value
    if (typeof type === 'function') return type(target) ? target : undefined
    if ('array' in type)
      return Array.isArray(target) ? target.flatMap((item) => normalizeObject(type.array, item) ?? []) : undefined
    return isJsonObject(target) ? mapValues(target, (item) => normalizeObject(type.map, item)) : undefined
  }

  function normalizeObject(kind: ObjectKind, value: unknown): unknown {
    if (kind === 'schema' && (typeof value === 'boolean' || (!isV30 && isJsonObject(value)))) return value
    if (isReference(value)) return normalizeReference(kind, value)
    // In YAML, a key with nothing under it is null.
    const input = value ?? {}
    if (!isJsonObject(input)) return undefined
    if (kind === 'callback') return normalizeField({ map: 'pathItem' }, input)
    const result: JsonObject = {}
    for (const [name, fieldValue] of Object.entries(applyDefaults(kind, input))) {
      const type = getFieldType(FIELDS, kind, name) ?? (isV30 ? undefined : getFieldType(FIELDS_V31, kind, name))
      const typeV32 = getFieldType(FIELDS_V32, kind, name)
      if (fieldValue === undefined) continue
      if (type) result[name] = normalizeField(type, fieldValue)
      else if (typeV32) result[`x-oai-${name}`] = normalizeField(typeV32, fieldValue)
      else if (name.startsWith('x-') && name !== BUNDLED_KEY && !hasDanglingRef(fieldValue)) result[name] = fieldValue
    }
    const requiredField = REQUIRED_FIELDS[kind]
    return requiredField && result[requiredField] === undefined ? undefined : resolveConflicts(kind, result)
  }

  function normalizeReference(kind: ObjectKind, reference: { $ref: string }): unknown {
    const { $ref } = reference
    if (REFERABLE_KINDS.has(kind)) {
      if ($ref.startsWith(BUNDLED_PREFIX)) bundledKinds.getOrInsert($ref.slice(BUNDLED_PREFIX.length), kind)
      return reference
    }
    if (inliningRefs.has($ref)) return undefined
    inliningRefs.add($ref)
    const inlined = normalizeObject(kind, dereference(reference))
    inliningRefs.delete($ref)
    return inlined
  }

  /** Applies the rules that relate one field to another. */
  function resolveConflicts(kind: ObjectKind, object: JsonObject): JsonObject | undefined {
    if (object.examples && kind !== 'components') object.example = undefined
    if (kind === 'license' && object.url) object.identifier = undefined
    if (kind === 'response') object.description ??= ''
    if (kind === 'requestBody') object.content ??= {}
    if (kind === 'parameter' || kind === 'header') {
      if (object.content) Object.assign(object, { schema: undefined, style: undefined, explode: undefined })
      else object.schema ??= {}
    }
    if (kind === 'link') {
      const { operationRef } = object
      if (typeof operationRef !== 'string') return operationIds.has(object.operationId) ? object : undefined
      const isResolvable = operationRef.startsWith('#') ? hasTarget(operationRef) : URL.canParse(operationRef)
      return isResolvable ? { ...object, operationId: undefined } : undefined
    }
    if (kind === 'operation') {
      const responses = (object.responses ?? {}) as JsonObject
      object.responses = mapValues(responses, (item, key) =>
        /^([1-5](\d\d|XX)|default)$/.test(key) ? item : undefined,
      )
      // A callback's requirements name the API's own schemes, which are not published.
      const schemeNames = (object.security as unknown[] | undefined)?.flatMap((entry) => Object.keys(entry ?? {}))
      if (schemeNames?.some((name) => !components.securitySchemes?.[name])) object.security = undefined
    }
    if (kind === 'operation' || kind === 'pathItem')
      object.parameters = deduplicate(object.parameters, (item) => item.$ref ?? `${item.in} ${item.name}`)
    if (kind === 'document') object.tags = deduplicate(object.tags, (tag) => tag.name)
    if (kind === 'schema') object.required = deduplicate(object.required, (name) => name)
    return object
  }

  function dereference(reference: unknown): unknown {
    try {
      return resolveRef(document, reference, '#')
    } catch {
      // The reference is circular. It affects no operation's access, because those references are resolved at start.
      return undefined
    }
  }

  function hasTarget(ref: string): boolean {
    return ref.startsWith('#') && resolvePointer(document, ref.slice(1)) !== undefined
  }

  /** Extensions are not bundled, so a reference in one may name a file, or something that is not published. */
  function hasDanglingRef(value: unknown): boolean {
    if (isReference(value)) return !/^#\/components\/schemas\/[^/]+$/.test(value.$ref) || !hasTarget(value.$ref)
    return typeof value === 'object' && value !== null && Object.values(value).some(hasDanglingRef)
  }

  const normalized = normalizeObject('document', document) as JsonObject
  // A target that only a 3.1 schema or a discriminator references is a schema. The loop also visits the keys it appends.
  const normalizedTargets: JsonObject = {}
  for (const [key, kind] of bundledKinds) normalizedTargets[key] = normalizeObject(kind, bundled[key])
  for (const [key, target] of Object.entries(bundled)) normalizedTargets[key] ??= normalizeObject('schema', target)
  return { ...normalized, components: { ...(normalized.components as JsonObject), [BUNDLED_KEY]: normalizedTargets } }
}

/** Rewrites the forms of Swagger 2 and OpenAPI 3.2 that have an equivalent, and adds the fields that have one value. */
function applyDefaults(kind: ObjectKind, object: JsonObject): JsonObject {
  if (kind === 'example') return { ...object, value: 'value' in object ? object.value : object.dataValue }
  if (kind === 'schema' && object.type === 'file') return { ...object, type: 'string', format: 'binary' }
  if (kind === 'schema' && object.type === 'array') return { ...object, items: object.items ?? {} }
  if (kind !== 'parameter') return object
  if (object.in === 'querystring') {
    // An exploded form object is the whole query string.
    const form = (object.content as Record<string, JsonObject> | undefined)?.['application/x-www-form-urlencoded']
    return form ? { ...object, in: 'query', content: undefined, schema: form.schema, style: 'form', explode: true } : {}
  }
  const keywords = Object.entries(object).filter(([name]) => /^(type|format|items|enum|default)$/.test(name))
  const schema = keywords.length > 0 ? { ...Object.fromEntries(keywords), ...(object.schema as object) } : object.schema
  return { ...object, schema, required: object.in === 'path' || object.required }
}

function getFieldType(table: typeof FIELDS_V31, kind: ObjectKind, name: string): FieldType | undefined {
  const fields = table[kind]
  return fields && Object.hasOwn(fields, name) ? fields[name] : undefined
}

function isReference(value: unknown): value is { $ref: string } {
  return isJsonObject(value) && typeof value.$ref === 'string'
}

/** Omits the entries for which `transform` returns `undefined`. */
function mapValues(object: JsonObject, transform: (value: unknown, key: string) => unknown): JsonObject {
  const entries = Object.entries(object).map(([key, value]) => [key, transform(value, key)])
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}

function deduplicate(list: unknown, getKey: (item: JsonObject) => unknown): unknown[] | undefined {
  return Array.isArray(list) ? [...new Map(list.map((item) => [getKey(item), item])).values()] : undefined
}

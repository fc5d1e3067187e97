import { dirname, resolve } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { ConfigError, isJsonObject, type JsonObject, sanitizeLine } from '@poppy-kit/protocol'
import { appendPointer, createDescriptionError, MAX_DEPTH, readSource } from './source.ts'

/** Properties whose values are the API's own data, in which `$ref` has no special meaning. */
const DATA_PROPERTIES = new Set(['example', 'default', 'enum', 'const', 'value', 'dataValue'])
/** Properties whose values are maps with author-chosen keys, which may include `default` or `x-request-id`. */
const MAP_PROPERTIES = new Set(
  `properties patternProperties dependentSchemas $defs definitions schemas responses parameters examples requestBodies
  headers securitySchemes links callbacks pathItems content encoding variables scopes mapping mediaTypes
  additionalOperations`.split(/\s+/),
)
export const BUNDLED_KEY = 'x-poppy-bundled'
/** A pointer into a component that has a valid name, and a kind that all versions of OpenAPI have. */
const COMPONENT_POINTER =
  /^\/components\/(schemas|responses|parameters|examples|requestBodies|headers|callbacks)\/[\w.-]+(\/|$)/

/**
 * Copies a description into one self-contained document, and validates every `$ref`. Targets in other files are copied
 * under `components`. So are targets inside `paths`, because the published document omits operations.
 */
export function bundleDocument(
  root: JsonObject,
  rootFile: string | undefined,
): { document: JsonObject; omittedMappings: string[] } {
  const files = new Map<string | undefined, unknown>([[rootFile, root]])
  const rewritten = new Map<string, string>()
  const bundledTargets: { value: unknown; file: string | undefined; jsonPointer: string }[] = []
  const schemaIds = new Set<unknown>()
  const unresolved: { ref: string; jsonPointer: string; reason: string }[] = []
  const omittedMappings: string[] = []
  const isV30 = String(root.openapi).startsWith('3.0')
  const pathTokens: string[] = []
  let file = rootFile
  let basePointer = `${rootFile ?? ''}#`

  function copyValue(value: unknown, isMap: boolean): unknown {
    if (pathTokens.length > MAX_DEPTH) {
      throw createDescriptionError(
        appendPointer(basePointer, ...pathTokens.slice(0, 8)),
        `this contains itself, or its depth exceeds ${MAX_DEPTH}. Use $ref for recursion.`,
      )
    }
    if (Array.isArray(value)) return value.map((item, index) => copyProperty(String(index), item, false))
    if (!isJsonObject(value) || value instanceof Date) return value
    if (!isMap && typeof value.$anchor === 'string') schemaIds.add(`#${value.$anchor}`)
    // A schema with `$id` is the base URI of its own references (JSON Schema 2020-12 §8.2.1).
    if (!isMap && typeof value.$id === 'string' && pathTokens.length > 0) {
      schemaIds.add(value.$id)
      return value
    }
    const result = { ...value }
    for (const [name, propertyValue] of Object.entries(value)) {
      if (name === '$ref' && typeof propertyValue === 'string') result.$ref = rewriteRef(propertyValue)
      else if (typeof propertyValue === 'object' && (isMap || !isData(name, propertyValue)))
        result[name] = copyProperty(name, propertyValue, !isMap && MAP_PROPERTIES.has(name))
    }
    if (!isMap && isJsonObject(value.discriminator)) result.discriminator = bundleDiscriminator(value.discriminator)
    return result
  }

  function bundleDiscriminator({ mapping, defaultMapping, ...others }: JsonObject): JsonObject {
    const entries = Object.entries(isJsonObject(mapping) ? mapping : {})
      .map(([name, target]) => [name, rewriteMapping(target)])
      .filter(([, target]) => target)
    return {
      ...others,
      mapping: entries.length > 0 ? Object.fromEntries(entries) : undefined,
      defaultMapping: rewriteMapping(defaultMapping),
    }
  }

  /** A mapping's value is a schema name or a reference. It is only a hint, so one that has no target is omitted. */
  function rewriteMapping(target: unknown): string | undefined {
    if (typeof target !== 'string') return undefined
    if (resolvePointer(root, appendPointer('', 'components', 'schemas', target)) !== undefined) return target
    const previousCount = unresolved.length
    const ref = relocateRef(target)
    if (unresolved.length === previousCount) return ref
    omittedMappings.push(...unresolved.splice(previousCount).map(({ jsonPointer }) => `"${target}" at ${jsonPointer}`))
    return undefined
  }

  function copyProperty(name: string, value: unknown, isMap: boolean): unknown {
    pathTokens.push(name)
    const result = copyValue(value, isMap)
    pathTokens.pop()
    return result
  }

  function rewriteRef(ref: string): string {
    return rewritten.getOrInsertComputed(`${file}\n${ref}`, () => relocateRef(ref))
  }

  function relocateRef(ref: string): string {
    const fail = (reason: string): string => {
      unresolved.push({ ref, jsonPointer: appendPointer(basePointer, ...pathTokens), reason })
      return ref
    }
    const [uri = '', pointer = ''] = ref.split('#')
    const address = uri === root.$self ? '' : uri
    if (/^([a-z][\w+.-]+:|[\\/]{2})/i.test(address))
      return fail('Remote references are not fetched: save the target as a local file.')
    if (address && !file)
      return fail('Pass the description as a file path, so that relative references can be resolved.')
    const target = address && file ? resolve(dirname(file), percentDecode(address)) : file
    try {
      if (target && !files.has(target)) files.set(target, readSource(target))
    } catch (error) {
      if ((error as ConfigError).code !== 'unreadable_openapi') throw error
      return fail(`${target} is missing, or is not UTF-8.`)
    }
    const value = resolvePointer(files.get(target), pointer)
    if (value === undefined) return fail('The JSON Pointer has no target.')
    // A 3.0 schema has no keyword for nested definitions, so the published document omits them.
    const isOmitted = isV30 && /\/(definitions|\$defs)\//.test(pointer)
    if (target === rootFile && COMPONENT_POINTER.test(pointer) && !isOmitted) return `#${pointer}`
    const jsonPointer = `${target ?? ''}#${pointer}`
    return rewritten.getOrInsertComputed(
      jsonPointer,
      () => `#/components/${BUNDLED_KEY}/${bundledTargets.push({ value, file: target, jsonPointer }) - 1}`,
    )
  }

  const document = copyValue(root, false) as JsonObject
  const endpoints: unknown[] = []
  // The loop also visits the targets that it appends.
  for (const next of bundledTargets) {
    ;({ file, jsonPointer: basePointer } = next)
    endpoints.push(copyValue(next.value, MAP_PROPERTIES.has(basePointer.slice(basePointer.lastIndexOf('/') + 1))))
  }
  const broken = unresolved.find(({ ref }) => !schemaIds.has(ref) && !schemaIds.has(ref.split('#')[0]))
  if (broken) {
    const problem = `The OpenAPI description, at ${broken.jsonPointer}: $ref "${broken.ref}" does not resolve. ${broken.reason}`
    throw new ConfigError('unresolved_ref', sanitizeLine(problem, 1000))
  }
  if (endpoints.length > 0)
    document.components = { ...(document.components as object), [BUNDLED_KEY]: { ...endpoints } }
  return { document, omittedMappings }
}

/** Resolves the `$ref` chain of a value in a bundled document. Siblings of `$ref` override the target's properties. */
export function resolveRef(document: JsonObject, value: unknown, jsonPointer: string): unknown {
  let current = value
  for (let hopCount = 0; isJsonObject(current) && typeof current.$ref === 'string'; hopCount++) {
    if (hopCount > MAX_DEPTH) throw createDescriptionError(jsonPointer, 'this $ref is circular.')
    const { $ref, ...siblings } = current
    const target = resolvePointer(document, $ref.slice(1))
    current = isJsonObject(target) ? { ...target, ...siblings } : target
  }
  return current
}

function isData(name: string, value: unknown): boolean {
  return DATA_PROPERTIES.has(name) || name.startsWith('x-') || (name === 'examples' && Array.isArray(value))
}

/** Splits a JSON Pointer in a URL fragment (RFC 6901 §6) into tokens. The first is the text before the first slash. */
export function parsePointer(fragment: string): string[] {
  return fragment.split('/').map((escaped) => percentDecode(escaped).replaceAll('~1', '/').replaceAll('~0', '~'))
}

export function resolvePointer(root: unknown, fragment: string): unknown {
  const [first, ...names] = parsePointer(fragment)
  let value = first === '' ? root : undefined
  for (const name of names) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, name)) return undefined
    value = (value as JsonObject)[name]
  }
  return value
}

import { findSensitiveSegments } from '@poppy-kit/core'
import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import { resolveRef } from './bundle.ts'
import type { Operation } from './description.ts'

/** Deep enough for `{ "user": { "password": "..." } }`. */
const BODY_LEVELS = 2

/**
 * Whether an operation appears to issue or change a credential, or is marked `x-internal`. `options.scopes` is a
 * blanket rule, so it leaves these operations closed.
 */
export function isSensitive(document: JsonObject, { method, path, source, item, jsonPointer }: Operation): boolean {
  const resolveObject = (value: unknown): JsonObject => {
    const target = resolveRef(document, value, jsonPointer)
    return isJsonObject(target) ? target : {}
  }
  const seen = Array.from({ length: BODY_LEVELS }, () => new Set<unknown>())

  function hasPasswordProperty(schemaNode: unknown, level: number): boolean {
    if (!isJsonObject(schemaNode) || (seen[level]?.has(schemaNode) ?? true)) return false
    seen[level]?.add(schemaNode)
    const { properties, allOf, anyOf, oneOf } = resolveObject(schemaNode)
    const entries = Object.entries(isJsonObject(properties) ? properties : {})
    return (
      entries.some(([name, schema]) => /password/i.test(name) || hasPasswordProperty(schema, level + 1)) ||
      [allOf, anyOf, oneOf].flat().some((part) => hasPasswordProperty(part, level))
    )
  }

  const isSensitivePath = findSensitiveSegments(method, path.replace(/\{[^}]*\}/g, '0')).length > 0
  if (source['x-internal'] === true || item['x-internal'] === true || isSensitivePath) return true
  return Object.values(resolveObject(resolveObject(source.requestBody).content)).some((media) =>
    hasPasswordProperty(resolveObject(media).schema, 0),
  )
}

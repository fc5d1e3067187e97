import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import { parsePointer } from './bundle.ts'

const POINTER = '#/components/'

/**
 * Removes unreferenced components. The published document is public, and they would reveal the omitted operations.
 */
export function pruneComponents({ components, ...rest }: JsonObject): JsonObject {
  const all = components as Record<string, JsonObject | undefined>
  const referenced = new Set<unknown>()
  const queue: unknown[] = [rest]
  const markReferenced = (component: unknown): void => {
    if (!referenced.has(component)) queue.push(component)
    referenced.add(component)
  }
  const markAll = (kind: string): void => Object.values(all[kind] ?? {}).forEach(markReferenced)
  const subschemas = groupSubschemasByParent(all.schemas ?? {})

  function markReferences(value: unknown): void {
    // Checks every string, not only `$ref`, because a discriminator's mapping also references schemas.
    if (typeof value === 'string' && value.startsWith(POINTER)) {
      const [, , kind = '', name = ''] = parsePointer(value)
      const component = all[kind]?.[name]
      markReferenced(component)
      if (isJsonObject(component) && component.discriminator) subschemas.get(value)?.forEach(markReferenced)
    }
    if (typeof value !== 'object' || value === null) return
    const { $ref, discriminator } = value as { $ref?: unknown; discriminator?: { mapping?: object } }
    // A reference by `$id` or `$anchor` may resolve inside any schema.
    if (typeof $ref === 'string' && !$ref.startsWith('#/')) markAll('schemas')
    for (const name of Object.values(discriminator?.mapping ?? {})) markReferences(`${POINTER}schemas/${name}`)
    Object.values(value).forEach(markReferences)
  }

  markAll('securitySchemes')
  // The loop also visits the components that it appends.
  for (const value of queue) markReferences(value)
  const used = Object.entries(all).flatMap(([kind, components]) => {
    const entries = Object.entries(isJsonObject(components) ? components : {}).filter(([, component]) =>
      referenced.has(component),
    )
    return entries.length > 0 ? [[kind, Object.fromEntries(entries)]] : []
  })
  return { ...rest, components: Object.fromEntries(used) }
}

/**
 * A schema with a discriminator implies the schemas that extend it with `allOf`, although it does not reference them.
 */
function groupSubschemasByParent(schemas: JsonObject): Map<unknown, unknown[]> {
  const subschemas = new Map<unknown, unknown[]>()
  for (const schema of Object.values(schemas).filter(isJsonObject)) {
    for (const { $ref } of [schema.allOf].flat().filter(isJsonObject)) subschemas.getOrInsert($ref, []).push(schema)
  }
  return subschemas
}

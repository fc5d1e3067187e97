import type { RequestContext, RouteTrie } from '@poppy-kit/core'
import type { TableRoute } from './table.ts'

/**
 * Finds the application's routes that the table covers only by a parameter, such as `/bookings/export` beside
 * `/bookings/:id`. Adds each to `trie` as anonymous, and reports them.
 */
export function closeUnlistedSiblings(
  { site, adapter, frameworkRequest }: RequestContext,
  trie: RouteTrie<TableRoute>,
): void {
  const descriptions = new Set<string>()
  for (const { method: layerMethod, path } of adapter.listLayers(frameworkRequest)) {
    if (!layerMethod || !/^(\/(:\w+|[\w.~-]+))+$/.test(path)) continue
    const texts = path.split('/')
    for (const method of layerMethod === 'ALL' ? ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] : [layerMethod]) {
      const [match] = trie.find(method, path)
      if (!match || match.value.hasWildcard || match.value.scopes.length === 0) continue
      const isSibling = match.segments.some(
        ({ pieces, acceptsValue }, index) => pieces.length > 1 && !acceptsValue && !texts[index]?.startsWith(':'),
      )
      if (!isSibling) continue
      const name = `${method} ${path}`
      const template = path.replace(/:(\w+)/g, '{$1}')
      descriptions.add(`${name} (matched by ${match.value.name})`)
      trie.add(method, template, new Map(), {
        ...match.value,
        name,
        template,
        access: 'anonymous',
        scopes: [],
        approval: undefined,
      })
    }
  }
  if (descriptions.size === 0) return
  site.warn(
    'unlisted_sibling_route',
    `The route table does not list ${[...descriptions].join(', ')}, so agents are anonymous there. ` +
      'List each with its scope or as false, or constrain the parameter with params.',
  )
}

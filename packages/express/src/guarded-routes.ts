import type { GuardedRoute } from '@poppy-kit/core'
import { joinPaths, type Layer, listGuardedRoutes } from '@poppy-kit/scope-guard'
import type { Application, Request, Router } from 'express'

/** The properties of an Express 4 or 5 router layer that the listing reads. */
interface ExpressLayer {
  handle: { name: string; caseSensitive?: boolean; stack?: ExpressLayer[] }
  method?: string
  route?: { path: unknown; stack: ExpressLayer[] }
  /** Express 5. Its router has kept `rawPath` since 2.3. */
  slash?: boolean
  rawPath?: unknown
  /** Express 4. */
  regexp?: RegExp
  keys?: { name: string | number }[]
}

/**
 * Lists each guarded route with its required scopes, for a security review. Call it after all routes are mounted.
 *
 * @example
 * console.table(guardedRoutes(app))
 */
export function guardedRoutes(app: Application | Router): GuardedRoute[] {
  return listGuardedRoutes(listLayers(app))
}

export function listLayers(app: Application | Router): Layer[] {
  // Express 4 throws when `router` is read.
  const router: object = 'stack' in app ? app : (Reflect.get(app, 'lazyrouter' in app ? '_router' : 'router') ?? {})
  return flattenLayers(router, '', '')
}

/** `req.route` is still set after a route has called `next()`, so this checks that the guard belongs to it. */
export function getRoutePatterns({ route, baseUrl }: Request, guard: unknown): unknown[] {
  const hasGuard = route?.stack.some(({ handle }: { handle: { guard?: unknown } }) => handle.guard === guard)
  return hasGuard ? [route.path].flat().map((path) => (typeof path === 'string' ? baseUrl + path : path)) : []
}

function flattenLayers(
  { stack = [], caseSensitive }: Partial<ExpressLayer['handle']>,
  prefix: string,
  caseSensitivePrefix: string,
): Layer[] {
  return stack.flatMap((layer, index) => {
    const { route, handle } = layer
    return [route ? route.path : getMountPath(layer, index)]
      .flat(Number.POSITIVE_INFINITY)
      .flatMap((layerPath): Layer[] => {
        const path = joinPaths(prefix, layerPath)
        const caseSensitivePath = caseSensitive ? path : caseSensitivePrefix
        if (route) return getRouteLayers(route.stack, path).map((entry) => ({ ...entry, caseSensitivePath }))
        if (handle.stack) return flattenLayers(handle, path, caseSensitivePath)
        return [
          {
            path,
            caseSensitivePath,
            middleware: [handle],
            opaque: handle.name === 'mounted_app' || 'settings' in handle,
          },
        ]
      })
  })
}

function getRouteLayers(stack: ExpressLayer[], path: string): Layer[] {
  const methods = [...new Set(stack.map(({ method }) => method))]
  // app.all() registers a separate layer for each HTTP method.
  const isAll = methods.includes('m-search')
  return (isAll ? ['get'] : methods).map((entry) => ({
    path,
    method: isAll ? 'ALL' : (entry?.toUpperCase() ?? 'ALL'),
    middleware: stack.filter(({ method }) => method === entry).map(({ handle }) => handle),
  }))
}

function getMountPath({ slash, rawPath, regexp, keys = [] }: ExpressLayer, index: number): unknown {
  // Unknown mount paths must be distinct, or the guard of one would appear to cover the routes of another.
  if (!regexp) return rawPath ?? (slash ? '' : `/(mount ${index})`)
  // Express 4 keeps only the compiled regular expression.
  const names = keys.map(({ name }) => name)
  const end = String.raw`\/?(?=\/|$)`
  if (!regexp.source.endsWith(end)) return regexp
  return regexp.source
    .slice(0, -end.length)
    .split(`${end}|`)
    .map((source) =>
      source
        .replace(/^\^/, '')
        .replace(/\(\?:\\\/\(\[\^\\?\/\]\+\?\)\)/g, () => `/:${names.shift()}`)
        .replace(/\\(.)/g, '$1'),
    )
}

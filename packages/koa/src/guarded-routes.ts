import { type GuardedRoute, RequestContext } from '@poppy-kit/core'
import { joinPaths, type Layer, listGuardedRoutes } from '@poppy-kit/scope-guard'
import type { Context } from 'koa'

/** The properties of `@koa/router` that the kit reads. The layers of nested routers are already in `stack`. */
export interface KoaRouter {
  /** An exclusive router runs one route, and no `use()` middleware. */
  exclusive?: boolean
  stack: { path: string | RegExp; regexp: RegExp; opts: { sensitive?: boolean }; methods: string[]; stack: unknown[] }[]
}

/** The suffix that `router.use(middleware)` appends to the router's prefix. It varies by release. */
const ANY_PATH = /(\(\?:\\\/\|\$\)|\{\/\*rest\}|\(\[\^\/\]\*\)|\(\.\*\))$/

/**
 * Lists each guarded route of `@koa/router` with its required scopes, for a security review. Call it after all routes
 * are mounted. An application under `koa-mount` cannot be inspected through its parent, so list it separately.
 *
 * @example
 * console.table(guardedRoutes(app))
 */
export function guardedRoutes(app: { middleware: readonly unknown[] }): GuardedRoute[] {
  return listGuardedRoutes(listLayers(app))
}

/** `ctx.matched` holds the layers that match the path. koa-mount's prefix is not in their paths. */
export function getRoutePatterns(ctx: Context, guard: unknown): unknown[] {
  const layers: KoaRouter['stack'] = ctx.matched ?? []
  const prefix = RequestContext.find(ctx)?.path.slice(0, -ctx.path.length) ?? ''
  return layers
    .filter(
      ({ methods, stack }) =>
        methods.includes(ctx.method) && stack.some((entry) => (entry as { guard?: unknown }).guard === guard),
    )
    .map(({ path }) => (typeof path === 'string' ? prefix + path : path))
}

export function listLayers(app: { middleware: readonly unknown[] }): Layer[] {
  return app.middleware.flatMap((entry): Layer[] => {
    const { router } = entry as { router?: KoaRouter }
    return router ? getRouterLayers(router) : [{ path: '', middleware: [entry] }]
  })
}

function getRouterLayers(router: KoaRouter): Layer[] {
  return router.stack.flatMap(({ path: layerPath, methods, stack: middleware }): Layer[] => {
    if (methods.length === 0 && router.exclusive) return []
    if (methods.length === 0)
      return [{ path: joinPaths('', String(layerPath).replace(ANY_PATH, '')), middleware, router }]
    const path = joinPaths('', layerPath)
    if (methods.includes('M-SEARCH')) return [{ path, method: 'ALL', middleware, router }]
    const listedMethods = methods.filter((method) => method !== 'HEAD' || !methods.includes('GET'))
    return listedMethods.map((method) => ({ path, method, middleware, router }))
  })
}

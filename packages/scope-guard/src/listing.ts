import type { GuardedRoute, GuardSummary, HostAdapter, SiteContext } from '@poppy-kit/core'
import { isUnnamedSensitiveRoute } from './sensitive-routes.ts'

export type Layer = ReturnType<HostAdapter['listLayers']>[number]

type Guard = Exclude<GuardSummary, { kind: 'listed' }>

interface Coverage {
  layer: Layer
  guards: Guard[]
  /** Whether every request that reaches `later`, whose path has these segments, has passed the guards. */
  covers(later: Layer, segments: readonly string[]): boolean
}

/** Lists the guards that apply to each route. A route with no guard is omitted: agents are anonymous there. */
export function listGuardedRoutes(layers: readonly Layer[]): GuardedRoute[] {
  const sites = new Set(
    layers.flatMap(({ middleware }) => middleware.flatMap((entry) => (entry as { site?: SiteContext }).site ?? [])),
  )
  const declaredRoutes: GuardedRoute[] = []
  const rows = new Map<string, GuardedRoute>()
  const handledRoutes = new Set<string>()
  const coverages: Coverage[] = []
  for (const layer of layers) {
    const path = layer.method ? layer.path || '/' : `${layer.path}/*`
    declaredRoutes.push(
      ...getGuardSummaries(layer).flatMap((summary) => (summary.kind === 'listed' ? summary.routes : [])),
    )
    if (layer.opaque) declaredRoutes.push({ method: 'ALL', path, access: 'unlisted', scopes: [] })
    if (getGuards(layer).length > 0) coverages.push(createCoverage(layer))
    else if (!layer.method) continue
    const segments = splitPath(layer.path)
    const covering = coverages.filter(({ covers }) => covers(layer, segments))
    const guards = covering.flatMap((earlier) => earlier.guards)
    const hasHandler = layer.method !== undefined && layer.middleware.length > getGuards(layer).length
    for (const method of listMethods(layer.method ?? 'ALL', guards)) {
      const key = `${method} ${path}`
      // A guard that comes after a route's handler does not protect it.
      if (guards.length > 0 && !handledRoutes.has(key)) {
        // The first guard decides whether a sensitive route is named.
        const first = covering[0]?.layer
        const isClosed =
          (layer.method &&
            isUnnamedSensitiveRoute(method, path.replace(/:\w+/g, '0'), () => (first?.method ? [first.path] : []))) ||
          [...sites].some(({ routes }) => routes.peopleOnlyRoutes?.find('GET', path).length)
        const row = evaluateAccess(method, guards)
        if (!isClosed) rows.set(key, { method, path, ...row })
        else if (row.access !== 'optional') rows.set(key, { method, path, access: 'refused', scopes: [] })
      }
      if (hasHandler && guards.length > 0) handledRoutes.add(key)
    }
  }
  const visibleGuards = new Set(layers.flatMap(getGuardSummaries))
  const hiddenGuards = [...sites].flatMap(({ routes }) => [...routes.guards.difference(visibleGuards)])
  declaredRoutes.push(...hiddenGuards.flatMap((guard) => (guard.kind === 'listed' ? guard.routes : [])))
  // A guard that is wrapped, as by NestJS or koa-mount, may cover any route. If all the kit's middleware is wrapped, the
  // site and its guards are unknown.
  const isSiteHidden = sites.size === 0 && layers.length > 0
  if ((isSiteHidden || hiddenGuards.some(({ kind }) => kind !== 'listed')) && !layers.some(({ opaque }) => opaque))
    declaredRoutes.push({ method: 'ALL', path: '/*', access: 'unlisted', scopes: [] })
  return [...rows.values(), ...declaredRoutes]
}

/** Returns a route under the path of the `peopleOnly` guard `guard` that a broader guard opens without passing it. */
export function findBypassedRoute(layers: readonly Layer[], guard: object): string | undefined {
  const coverages = layers.flatMap((layer, index) =>
    getGuards(layer).length > 0 ? { ...createCoverage(layer), index } : [],
  )
  // Without a path, it is meant for the routes that follow it.
  for (const { layer: guardLayer } of coverages.filter(
    ({ layer, guards }) => layer.path && guards.includes(guard as Guard),
  )) {
    const intended = createCoverage({ ...guardLayer, router: undefined })
    for (const [index, route] of layers.entries()) {
      const segments = splitPath(route.path)
      if (!route.method || getGuards(route).length > 0 || !intended.covers(route, segments)) continue
      const earlier = coverages.filter((coverage) => coverage.index < index && coverage.covers(route, segments))
      const isProtected = earlier.some(
        ({ layer, guards }) =>
          guards.some(({ kind }) => kind === 'people-only') &&
          (layer.caseSensitivePath ?? '').length <= (route.caseSensitivePath ?? '').length,
      )
      const isOpened = earlier.some(
        ({ layer, guards }) => layer.path !== route.path && guards.some(({ kind }) => kind === 'scope'),
      )
      if (isOpened && !isProtected) return `${route.method} ${route.path}`
    }
  }
  return undefined
}

/** Joins a mount path and a path below it. The root is the empty string. */
export function joinPaths(prefix: string, path: unknown): string {
  return prefix + (typeof path === 'string' ? path.replace(/\/+$/, '') : String(path))
}

function getGuardSummaries({ middleware }: Layer): GuardSummary[] {
  return middleware.flatMap((entry) => (entry as { guard?: GuardSummary }).guard ?? [])
}

function getGuards(layer: Layer): Guard[] {
  return getGuardSummaries(layer).filter((summary) => summary.kind !== 'listed')
}

function splitPath(path: string): string[] {
  return path.toLowerCase().split('/')
}

/** Parses the path once, because each guarded layer is compared with every later layer. */
function createCoverage(earlier: Layer): Coverage {
  // `/settings{/*rest}` is `/settings` and all below it.
  const base = earlier.path.replace(/\{\/\*\w+\}$/, '')
  const guardSegments = splitPath(base)
  const wildcardIndex = guardSegments.findIndex((segment) => /^(\{?\*\w*\}?|(:\w+)?\(\.[*+]\)|:\w+[*+])$/.test(segment))
  const prefixSegments = wildcardIndex < 0 ? guardSegments : guardSegments.slice(0, wildcardIndex)
  const isParameter = prefixSegments.map((segment) => /^:\w+$/.test(segment))
  const isExact = earlier.method && wildcardIndex < 0 && base === earlier.path
  function covers(later: Layer, routeSegments: readonly string[]): boolean {
    if (earlier === later) return true
    if (!earlier.method && earlier.router && earlier.router !== later.router) return false
    if (earlier.method && earlier.method !== 'ALL' && earlier.method !== later.method) return false
    if (wildcardIndex >= 0 && routeSegments.length <= wildcardIndex) return false
    if (isExact && (!later.method || routeSegments.length !== guardSegments.length)) return false
    return prefixSegments.every(
      (segment, index) => segment === routeSegments[index] || (isParameter[index] && index < routeSegments.length),
    )
  }
  return { layer: earlier, guards: getGuards(earlier), covers }
}

function listMethods(method: string, guards: readonly Guard[]): string[] {
  if (method !== 'ALL') return [method]
  const namedMethods = guards.flatMap((guard) => (guard.kind === 'scope' ? Object.keys(guard.scopes) : []))
  return [...new Set([...namedMethods.filter((name) => name !== '*'), 'ALL'])]
}

function evaluateAccess(method: string, guards: readonly Guard[]): Pick<GuardedRoute, 'access' | 'scopes'> {
  const scopes = new Set<string>()
  let access: GuardedRoute['access'] = 'optional'
  for (const guard of guards) {
    if (guard.kind !== 'scope') return { access: 'refused', scopes: [] }
    const requiredScopes =
      guard.scopes['*'] ?? guard.scopes[method] ?? (method === 'HEAD' ? guard.scopes.GET : undefined)
    if (!requiredScopes && !guard.optional) return { access: 'refused', scopes: [] }
    // After a required guard, an optional guard affects only the page's content, not access.
    if (guard.optional && access === 'scoped') continue
    if (!guard.optional && access === 'optional') scopes.clear()
    if (!guard.optional) access = 'scoped'
    for (const scope of requiredScopes ?? []) scopes.add(scope)
  }
  return { access, scopes: [...scopes] }
}

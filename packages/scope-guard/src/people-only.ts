import {
  defineHandler,
  type Handler,
  parseOptions,
  parseRoutePattern,
  type RequestContext,
  RouteTrie,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, ProtocolError } from '@poppy-kit/protocol'
import { withAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import { findBypassedRoute } from './listing.ts'

/** The options of `peopleOnly`. */
export interface PeopleOnlyOptions {
  /**
   * Full paths, such as `/account/security`, each with all the paths below it. No guard assumes an account there,
   * whatever the letter case or the mount order.
   */
  paths?: readonly string[]
}

const optionsSchema = z.strictObject({ paths: z.array(z.string()).min(1).optional() })

/**
 * Rejects every agent, regardless of its scopes. Use it on routes that could escalate a scope to full account access:
 * password, e-mail, two-factor settings, API keys, account deletion, and any route that returns a login token.
 *
 * @example
 * app.use(peopleOnly(site, { paths: ['/account/security'] }))
 */
export function peopleOnly(site: SiteContext, options: PeopleOnlyOptions = {}): Handler {
  const { paths } = parseOptions('peopleOnly', optionsSchema, options)
  site.registry.register('peopleOnly', { state: 'ephemeral' })
  const rejectAgent = paths ? createPathCheck(site, paths) : throwAccessDenied
  const handler = defineHandler(site, (ctx) => withAuth(ctx, (auth) => auth && rejectAgent(ctx)))
  if (paths) {
    handler.guard = { kind: 'listed', routes: [] }
    site.routes.accountChecks.push(rejectAgent)
    return handler
  }
  handler.guard = { kind: 'people-only' }
  site.routes.guards.add(handler.guard)
  site.routes.accountChecks.push(createBypassCheck(handler.guard))
  return handler
}

function throwAccessDenied(): never {
  throw new ProtocolError(403, 'access_denied', 'Only the user can do this, in their own browser.')
}

function createPathCheck(site: SiteContext, paths: readonly string[]): (ctx: RequestContext) => undefined {
  for (const text of paths) {
    const { method, path, template } = parseRoutePattern('peopleOnly: paths', text)
    site.routes.peopleOnlyRoutes ??= new RouteTrie()
    for (const hasWildcard of [false, true])
      site.routes.peopleOnlyRoutes.add(method, template, new Map(), path, hasWildcard)
    if (method !== 'ALL')
      throw new ConfigError(
        'invalid_route',
        `peopleOnly: paths has ${JSON.stringify(text)}; expected a path without a method.`,
      )
    site.routes.guards.add({
      kind: 'listed',
      routes: [{ method, path: `${path.replace(/\/\*?\w*(?<=[/*])$/, '')}/*`, access: 'refused', scopes: [] }],
    })
  }
  return (ctx) => {
    // Earlier middleware may have rewritten the URL.
    const currentPath = ctx.adapter.getMountPath(ctx.frameworkRequest) + ctx.request.url?.split('?', 1)[0]
    if ([ctx.path, currentPath].some((path) => site.routes.peopleOnlyRoutes?.find('GET', path).length))
      throwAccessDenied()
    return undefined
  }
}

/** The application is known only from a request, so this reads its router when an account is first assumed. */
function createBypassCheck(guard: object): (ctx: RequestContext) => void {
  let result: { route: string | undefined } | undefined
  return ({ adapter, frameworkRequest }) => {
    result ??= { route: findBypassedRoute(adapter.listLayers(frameworkRequest), guard) }
    if (result.route === undefined) return
    throw new ConfigError(
      'people_only_bypassed',
      `A broader guard lets agents reach ${result.route} without passing the peopleOnly() on that path: it is mounted below ` +
        'the route, in another router or with case-sensitive routing. Use app.use(peopleOnly(site, { paths })) instead.',
    )
  }
}

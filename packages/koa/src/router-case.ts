import { RequestContext } from '@poppy-kit/core'
import type { Context } from 'koa'
import { type KoaRouter, listLayers } from './guarded-routes.ts'

const ROUTER = Symbol('poppy-kit router')

/**
 * Up to 15.7.0, `@koa/router` matches routes case-insensitively, but the prefix of `router.use(middleware)`
 * case-sensitively, so `/ACCOUNT/password` bypasses the router's `peopleOnly`. This makes layers that contain a guard
 * case-insensitive. Later releases fix the bug and have no such layer; this file is kept for sites on older routers.
 */
export function makeGuardsCaseInsensitive(app: { middleware: readonly unknown[] }): void {
  for (const middleware of app.middleware) {
    for (const layer of findCaseSensitiveGuards((middleware as { router?: KoaRouter }).router)) {
      layer.regexp = new RegExp(layer.regexp, 'i')
    }
  }
}

/**
 * A router under `koa-mount` or `koa-compose` is visible only when it sets `ctx.router`, after it has matched its
 * layers. An agent request that would bypass one of its guards is therefore rejected with 404.
 */
export function watchRouters(ctx: Context): void {
  const current = ctx.router
  Object.defineProperty(ctx, 'router', routerProperty)
  ctx.router = current
}

const routerProperty: PropertyDescriptor & ThisType<Context> = {
  configurable: true,
  enumerable: true,
  get() {
    return Reflect.get(this, ROUTER)
  },
  set(router: KoaRouter | undefined) {
    Reflect.set(this, ROUTER, router)
    for (const { regexp } of findCaseSensitiveGuards(router)) {
      if (!regexp.test(this.path) && new RegExp(regexp, 'i').test(this.path)) this.throw(404)
    }
    if (router && mayBypassMount(this, router)) this.throw(404)
  },
}

function findCaseSensitiveGuards(router: KoaRouter | undefined): KoaRouter['stack'] {
  return (router?.stack ?? []).filter(
    ({ methods, opts, regexp, stack }) =>
      methods.length === 0 &&
      !opts.sensitive &&
      !regexp.ignoreCase &&
      stack.some((entry) => (entry as { guard?: unknown }).guard),
  )
}

/** `koa-mount` is case-sensitive and hides its middleware, so a case variant of a route may have skipped a `peopleOnly`. */
function mayBypassMount(ctx: Context, { stack }: KoaRouter): boolean {
  const guards = [...(RequestContext.find(ctx)?.site.routes.guards ?? [])].filter(({ kind }) => kind === 'people-only')
  const isCaseVariant = ({ methods, regexp }: KoaRouter['stack'][number]): boolean =>
    methods.length > 0 && regexp.test(ctx.path) && !new RegExp(regexp, regexp.flags.replace('i', '')).test(ctx.path)
  if (guards.length === 0 || !/[A-Z]/.test(ctx.path) || !stack.some(isCaseVariant)) return false
  const visibleGuards = [...listLayers(ctx.app), ...stack.map((layer) => ({ middleware: layer.stack }))].flatMap(
    ({ middleware }) => middleware.map((entry) => (entry as { guard?: unknown }).guard),
  )
  return guards.some((guard) => !visibleGuards.includes(guard))
}

import type { RequestContext } from './request-context.ts'

/**
 * Calls `check` whenever later middleware overrides `request.method`, such as from `_method`. An error propagates to
 * that middleware.
 */
export function checkMethodOverrides({ request }: RequestContext, check: (method: string) => void): void {
  const outerCheck = Object.getOwnPropertyDescriptor(request, 'method')?.set
  let { method } = request
  Object.defineProperty(request, 'method', {
    get: () => method,
    set(other: string) {
      outerCheck?.(other)
      check(String(other).toUpperCase())
      method = other
    },
  })
}

import { invalidRequest, isJsonObject } from '@poppy-kit/protocol'
import { checkMethodOverrides } from '../http/method-overrides.ts'
import type { RequestContext } from '../http/request-context.ts'

const OVERRIDE_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override']

/**
 * Detects that the router may see a different path or method from the one that the agent signed. Returns the start of
 * the error description.
 */
export function detectRewrite(
  { adapter, frameworkRequest, request, path, query, headers, method }: RequestContext,
  guardName: string,
): string | undefined {
  const target = adapter.getOriginalUrl(frameworkRequest)
  if (target !== path && target !== `${path}?${query}`) return 'Send only the path and query as the target of'

  const [current = ''] = (request.url ?? '').split('?', 1)
  // A mount path shortens `url`. Any other difference is a rewrite.
  const isShortened = adapter.getMountPath(frameworkRequest) !== '' && (current === '/' || path.endsWith(current))
  if (current !== path && !isShortened) return `The site must mount ${guardName}() before it rewrites the URL of`

  const body = adapter.getParsedBody(frameworkRequest)
  const overrides = [
    ...OVERRIDE_HEADERS.map((name) => headers[name]),
    ...(query ? new URLSearchParams(query).getAll('_method') : []),
    isJsonObject(body) ? body._method : undefined,
  ]
  const isOther = (override: unknown): boolean => typeof override !== 'string' || override.toUpperCase() !== method
  return overrides.some((entry) => entry !== undefined && isOther(entry)) ? 'Send no method override with' : undefined
}

/** Later middleware may read a method override from a body that is not parsed yet, or from a custom name. */
export function forbidOverride(ctx: RequestContext): void {
  const { method } = ctx
  if (method === 'GET' || method === 'HEAD') return
  checkMethodOverrides(ctx, (other) => {
    if (other !== method) throw invalidRequest('Send no method override.')
  })
}

import {
  type Caller,
  createDocumentHandler,
  createRouter,
  defineHandler,
  getToolCall,
  type Handler,
  normalizePath,
  type SiteContext,
  type ToolExtra,
} from '@poppy-kit/core'
import {
  ConfigError,
  getWellKnownUrl,
  RESOURCE_METADATA_PATH,
  type ResourceMetadata,
  VERSIONS,
} from '@poppy-kit/protocol'
import { createServerGuard } from './guard.ts'
import { type McpOptions, parseMcpOptions } from './options.ts'
import { ScopeRules } from './scope-rules.ts'

export type { ToolExtra } from '@poppy-kit/core'
export type { McpOptions } from './options.ts'

/**
 * Guards the MCP server that is mounted after it at `path`, and lists it in discovery. A tool that `tools` does not
 * name is rejected.
 *
 * @example
 * app.use(mcp(site, { description: 'Rooms', tools: { search_rooms: [], list_bookings: 'poppy:read' } }))
 */
export function mcp(site: SiteContext, options: McpOptions): Handler {
  const { path, description, bodyBytes, ...scopeOptions } = parseMcpOptions(site, options)
  const rules = new ScopeRules(site, scopeOptions)
  const url = site.urls.publicUrl(path)
  const route = normalizePath(path)
  if ([...site.routes.mcpResources].some((other) => pathsOverlap(normalizePath(other), normalizePath(url)))) {
    throw new ConfigError('mcp_path_taken', `Another mcp() is at, above or below ${path}. Give each its own path.`)
  }
  const apis = [{ type: 'mcp', url, description }]
  site.registry.register('mcp', { state: 'ephemeral' })
  site.routes.add(path, { channel: 'mcp', resource: url, ignoresCookie: true })
  site.registry.addMetadata(() => ({ '0.1': { apis }, '1.0': { apis } }))

  const guard = createServerGuard(site, { route, rules, bodyBytes })
  const serveMetadata = createRouter(site, [
    {
      kind: 'api',
      path: new URL(getWellKnownUrl(RESOURCE_METADATA_PATH, url)).pathname,
      GET: createDocumentHandler(site, () => buildResourceMetadata(site, url, rules.scopes)),
    },
  ])
  // `app.use('/mcp', server)` also matches subpaths, so the guard must too.
  // Express 4 also routes `/api//mcp` to a router that is mounted at `/api`.
  const guardedPathPattern = new RegExp(`^${route.split('/').map(RegExp.escape).join('/+')}(/|$)`)

  const handler = defineHandler(site, (ctx) => {
    const { adapter, frameworkRequest, request } = ctx
    const { url: currentUrl = '' } = request
    const isRewritten = currentUrl !== adapter.getOriginalUrl(frameworkRequest)
    // Earlier middleware may have rewritten some other path to the server's.
    if (
      !guardedPathPattern.test(ctx.normalizedPath) &&
      !(isRewritten && guardedPathPattern.test(normalizePath(currentUrl.replace(/\?.*/s, ''))))
    )
      return serveMetadata(ctx)
    const mountPath = isRewritten && adapter.getMountPath(frameworkRequest)
    if (!mountPath) return guard(ctx)
    throw new ConfigError(
      'mounted_under_path',
      `mcp() is mounted under ${JSON.stringify(mountPath)}. Mount it at the root, with the server's whole path as path.`,
    )
  })
  handler.guard = { kind: 'listed', routes: [{ method: 'ALL', path, access: 'unlisted', scopes: [] }] }
  return handler
}

/**
 * Returns the caller of a tool, resource or prompt. It has an `account` only if `mcp()` checked a scope.
 *
 * @example
 * server.registerTool('list_bookings', {}, async (ctx) => describe(await bookings.of(mcpCaller(ctx).account)))
 */
export function mcpCaller(extra: ToolExtra): Caller {
  return getToolCall(extra).caller
}

function pathsOverlap(one: string, other: string): boolean {
  return `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`)
}

/** Builds the RFC 9728 metadata. It lists no DPoP algorithms, so that agents request Bearer tokens. */
function buildResourceMetadata(site: SiteContext, url: string, scopes: string[]): ResourceMetadata {
  const { issuer } = site.registry
  // Scopes are published under their names in the newest version that the site serves.
  const version = VERSIONS.reduce((newest, next) => (site.versions.includes(next) ? next : newest))
  // A public client requests these scopes at sign-in, and cannot sign in with an empty list.
  const names = scopes.length > 0 ? scopes : site.scopes.names.slice(0, 1)
  return {
    resource: url,
    resource_name: site.name,
    authorization_servers: issuer ? [issuer] : undefined,
    scopes_supported:
      issuer && names.length > 0 ? names.map((name) => site.scopes.toWireScope(name, version)) : undefined,
    bearer_methods_supported: ['header'],
  }
}

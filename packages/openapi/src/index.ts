import {
  type AuthContext,
  createDocumentHandler,
  createRouter,
  defineHandler,
  type Endpoint,
  type GuardedRoute,
  type Handler,
  isLoginRoute,
  type RequestContext,
  RouteTrie,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, type Version } from '@poppy-kit/protocol'
import { withAuth } from '@poppy-kit/verifier'
import { createAccessResolver, findOperation, isClosed, listAccess } from './access.ts'
import { ADAPTER_V1 } from './adapter-v1.ts'
import { ADAPTER_V01 } from './adapter-v01.ts'
import { type Description, readDescription } from './description.ts'
import { authorizeAgent, type GuardedOperation } from './guard.ts'
import { type OpenApiOptions, readOptions } from './options.ts'
import { buildPublishedDocument, type ExposedOperation, type VersionAdapter } from './published-document.ts'
import { checkScopeNames, warnOfOmittedMappings, warnOfUnusedRules } from './rule-checks.ts'
import { locateServers } from './servers.ts'
import { describeRoutes, isPublishable, type PublishedRoute } from './table-document.ts'

export type { OpenApiOptions } from './options.ts'

const VERSION_ADAPTERS: Readonly<Record<Version, VersionAdapter>> = { '0.1': ADAPTER_V01, '1.0': ADAPTER_V1 }

/**
 * Enforces an OpenAPI description's security requirements for agents, publishes one document per protocol version, and
 * lists it in discovery. Non-agent requests are untouched, so the site's own login checks still apply.
 *
 * @example
 * app.use(openApiGuard(site, { document: './openapi.yaml', scopes: { GET: 'poppy:read', POST: 'poppy:write' } }))
 */
export function openApiGuard(site: SiteContext, input: OpenApiOptions): Handler {
  const options = readOptions(input)
  const { name = 'openapi', literalsFirst = false } = options
  const description = readDescription(options.document)
  const { operations } = description
  checkScopeNames(site, description, options)
  const getAccess = createAccessResolver(site, description, options)
  const servers = locateServers(site, description, options.basePath)
  const approvals = new Set(options.approvals?.map((entry) => findOperation(operations, 'approvals', entry)))
  const namedOperations = new Set(
    Object.keys(options.operations ?? {}).map((entry) => findOperation(operations, 'operations', entry)),
  )

  const routes = new RouteTrie<GuardedOperation>()
  const exposed: ExposedOperation[] = []
  const listed: GuardedRoute[] = []
  for (const operation of operations) {
    const { method, path, parameters } = operation
    const access = getAccess(operation)
    const bases = servers.getBases(operation)
    for (const base of new Set(bases.map((entry) => entry.path))) {
      routes.add(method, base + path, parameters, { ...access, label: `${method} ${base}${path}` })
      listed.push(...listAccess(method, base + path, access))
    }
    // A published login route would invite an agent to ask its user for the password.
    const isHidden = isLoginRoute(path.replace(/\{.*?\}/g, '')) && !namedOperations.has(operation)
    if (bases.length > 0 && !isClosed(access) && !isHidden)
      exposed.push({ operation, access, bases, needsApproval: approvals.has(operation) })
  }

  if (exposed.length === 0) {
    throw new ConfigError(
      'no_operation_offered',
      options.scopes
        ? "No operation of the description is open to agents. openApiGuard's scopes does not open an operation that " +
            'requires two security schemes at once, handles a credential, or has servers on another origin. Give ' +
            `such operations scopes by name, as in operations: { ${JSON.stringify(operations[0]?.label)}: 'poppy:read' }.`
        : "No operation of the description is open to agents. Give openApiGuard() scopes, such as scopes: { GET: 'poppy:read' }.",
    )
  }
  // The published documents' paths are case-insensitive.
  const mountName = `openApiGuard ${name.toLowerCase()}` as const
  if (site.registry.has(mountName)) {
    throw new ConfigError(
      'openapi_name_taken',
      `Two descriptions are named "${name}". Give each openApiGuard() its own name.`,
    )
  }
  warnOfUnusedRules(site, description, options)
  warnOfOmittedMappings(site, description)
  site.registry.register('openApiGuard', { state: 'ephemeral' })
  site.registry.register(mountName)
  const documentRouter = publishDocuments(
    site,
    description,
    { bases: servers.shared, exposed },
    name,
    () => options.description ?? (description.title || site.name),
  )
  function authorizeRequest(ctx: RequestContext, auth: AuthContext): Promise<undefined> | undefined {
    const matches = routes.find(ctx.method, ctx.path)
    // The router may reach a described handler through an undescribed path, so the agent stays anonymous.
    if (matches.length === 0) return undefined
    return authorizeAgent(ctx, auth, { matches, literalsFirst }).then(() => undefined)
  }
  const guard = defineHandler(site, (ctx) => withAuth(ctx, (auth) => auth && authorizeRequest(ctx, auth)))
  const handler = defineHandler(site, (ctx) => documentRouter(ctx) ?? guard(ctx))
  handler.guard = { kind: 'listed', routes: listed }
  return handler
}

/** Publishes a route table as a minimal description, unless the site has one of its own. It enforces nothing. */
export function publishRouteTable(site: SiteContext, table: readonly PublishedRoute[]): Handler | undefined {
  const routes = table.filter(isPublishable)
  if (routes.length === 0) return undefined
  const description = readDescription(describeRoutes(site.name, routes))
  const routesByLabel = new Map(routes.map((route) => [`${route.method} ${route.template || '/'}`, route]))
  const bases = [{ origin: undefined, path: '' }]
  const exposed = description.operations.map((operation): ExposedOperation => {
    const { access, scopes, approval } = routesByLabel.get(operation.label) as PublishedRoute
    const scopeSets = scopes.length > 0 ? [scopes] : []
    return { operation, bases, access: { scopeSets, open: access !== 'scoped' }, needsApproval: Boolean(approval) }
  })
  return publishDocuments(site, description, { bases, exposed }, 'routes', () =>
    site.registry.has('openApiGuard') ? undefined : site.name,
  )
}

/** Serves one document per version. Discovery lists them if `getSummary` returns their one-line description. */
function publishDocuments(
  site: SiteContext,
  description: Description,
  api: Parameters<typeof buildPublishedDocument>[2],
  name: string,
  getSummary: () => string | undefined,
): Handler {
  const endpoints = Object.values(VERSION_ADAPTERS)
    .filter(({ version }) => site.versions.includes(version))
    .map((adapter): Endpoint => {
      const file = `${name}-${adapter.version}.json`
      site.registry.addMetadata((origin) => {
        const entry = { type: 'openapi', description: getSummary(), url: site.urls.endpoint(file, origin) }
        return entry.description ? { [adapter.version]: { apis: [entry] } } : {}
      })
      const GET = createDocumentHandler(site, (origin) =>
        buildPublishedDocument(site, description, api, adapter, origin),
      )
      return { kind: 'api', path: site.urls.path(file), GET }
    })
  return createRouter(site, endpoints)
}

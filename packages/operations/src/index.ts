import {
  createRouter,
  type Endpoint,
  type Handler,
  type MetadataFragment,
  parseOptions,
  type SiteContext,
} from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'
import { createConversationOperations } from './channels/conversation.ts'
import { handleEndpointV01, isServedV01 } from './channels/endpoint-v01.ts'
import { createApprovalGuard } from './channels/route.ts'
import { handleEndpointV1, hasWebsiteFlow } from './channels/website-v1.ts'
import { listUnknownOperations, readOperation, settle, startReconciler } from './lifecycle/reconcile.ts'
import { createPageEndpointV01 } from './pages/page-v01.ts'
import { getOperationService, type OperationService, type OperationSettings, settingsSchema } from './service.ts'
import { EXTENSION_VERSION_V1 } from './versions/codec-v1.ts'
import { EXTENSION_VERSION_V01 } from './versions/codec-v01.ts'

export { type ApprovalOptions, type RouteAnswer, requireApproval } from './channels/route.ts'
export { type ApprovalToolOptions, approvalTool, type ToolResult } from './channels/tool.ts'
export {
  type ApprovedOperation,
  type Decline,
  defineOperation,
  type Operation,
  type OperationDefinition,
  type OperationResult,
  type Proposal,
} from './definition.ts'
export { OperationError } from './errors.ts'
export { type OperationStatus, readOperation, reconcile, type Settlement, settle } from './lifecycle/reconcile.ts'

/** The options of `operations`. */
export type OperationsOptions = Partial<OperationSettings>

/**
 * Advertises the operations extension, and serves the endpoint and the page at which agents confirm.
 *
 * @example
 * app.use(operations(site))
 */
export function operations(site: SiteContext, options: OperationsOptions = {}): Handler {
  const settings = parseOptions('operations', settingsSchema, options)
  const servesV01 = isServedV01(site)
  // A 0.1 agent confirms with a Session Token, which the token endpoint issues.
  site.registry.register('operations', { state: 'persistent', dependencies: servesV01 ? ['tokenEndpoint'] : [] })
  const service = getOperationService(site)
  service.settings = settings
  site.hooks.operations = createConversationOperations(service)
  site.hooks.createApprovalGuard = (approval, route) => createApprovalGuard(service, approval, route)
  site.hooks.dispatchedAuth = service.dispatchedAuth
  site.hooks.adminOperations = {
    read: (id) => readOperation(site, id),
    listUnknown: () => listUnknownOperations(service),
    settle: (id, outcome) => settle(site, id, outcome),
  }
  site.registry.addMetadata((origin) => createMetadata(site, origin))
  startReconciler(service)
  return createRouter(
    site,
    servesV01
      ? [createOperationsEndpoint(service), createPageEndpointV01(service)]
      : [createOperationsEndpoint(service)],
  )
}

/** Version 3 posts to the endpoint itself, and version 1 uses the paths below it. */
function createOperationsEndpoint(service: OperationService): Endpoint {
  const { site } = service
  const handleSubpath: Endpoint['GET'] = (ctx, pathSegments) => {
    if (pathSegments.length > 0 && isServedV01(site)) return handleEndpointV01(service, ctx, pathSegments)
    throw new ProtocolError(404, 'not_found', 'No endpoint exists at this path. See poppy.json for the endpoint URLs.')
  }
  return {
    kind: 'api',
    path: site.urls.path('operations'),
    subtree: true,
    GET: handleSubpath,
    POST: (ctx, pathSegments) =>
      pathSegments.length === 0 && hasWebsiteFlow(site)
        ? handleEndpointV1(service, ctx)
        : handleSubpath(ctx, pathSegments),
  }
}

function createMetadata(site: SiteContext, origin: string): MetadataFragment {
  const endpoint = site.urls.endpoint('operations', origin)
  const entryV1 = hasWebsiteFlow(site) ? { version: EXTENSION_VERSION_V1, endpoint } : { version: EXTENSION_VERSION_V1 }
  return {
    '0.1': { extensions: { operations: { version: EXTENSION_VERSION_V01, endpoint } } },
    '1.0': { extensions: { operations: [entryV1] } },
  }
}

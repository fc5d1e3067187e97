import {
  createDocumentHandler,
  createRouter,
  type Endpoint,
  type Handler,
  parseOptions,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import { DISCOVERY_PATH, ProtocolError, RESOURCE_METADATA_PATH, type Version } from '@poppy-kit/protocol'
import { z } from 'zod'
import { buildDocument, buildResourceMetadata } from './documents.ts'
import { type ExtensionVersion, extensionOptionsShape, listExtensions } from './extensions.ts'
import { rejectUnpublishedMetadata } from './unpublished-metadata.ts'

export type { ExtensionVersion } from './extensions.ts'

/** The options of `discovery`. */
export interface DiscoveryOptions {
  /** APIs to list, in addition to those that `openApiGuard` and `mcp` add. `url` may be a path. */
  apis?: { type: 'openapi' | 'mcp'; url: string; description: string }[]
  /**
   * The company's own extensions, named under its domain: `{ 'rooms.example/catering': { version: '1' } }`. An array has
   * one entry per major version, and draft 0.1 lists its first.
   */
  extensions?: Record<string, ExtensionVersion | ExtensionVersion[]>
  /** Lists the Browser Control extension, for pages that have `data-poppy-user-step`. It requires `browserSession`. */
  browserControl?: boolean
  /** Lists the site's own UCP server. `ask` describes its `dev.ucp.common.ask` capability, and lists that as well. */
  ucp?: boolean | { ask: string }
  /** `false` tells agents to use only the APIs and conversations, and not to browse the website. */
  web?: boolean
}

const optionsSchema = z.strictObject({
  apis: z
    .array(z.strictObject({ type: z.enum(['openapi', 'mcp']), url: z.string(), description: z.string().trim().min(1) }))
    .default([]),
  ...extensionOptionsShape,
  web: z.boolean().default(true),
})

/**
 * Publishes `/.well-known/poppy.json`, which describes the mounted middleware.
 *
 * @example
 * app.use(discovery(createSite({ name: 'Rooms', origin: 'https://rooms.example' })))
 */
export function discovery(site: SiteContext, options: DiscoveryOptions = {}): Handler {
  const { web, ...parsedOptions } = parseOptions('discovery', optionsSchema, options)
  const apis = parsedOptions.apis.map((api) => ({ ...api, url: site.urls.resolve('The url of an API', api.url) }))
  site.registry.register('discovery')
  site.registry.addMetadata(() => ({ '0.1': { apis }, '1.0': { apis } }))
  listExtensions(site, parsedOptions)
  site.registry.addValidator(() => buildDocument(site, site.versions[0] as Version, site.urls.origin, web))

  const documents = site.versions.map(
    (version, index): Endpoint => ({
      kind: 'api',
      path: index === 0 ? DISCOVERY_PATH : site.urls.path(`poppy-${version}.json`),
      GET: createDocumentHandler(site, (origin) => buildDocument(site, version, origin, web)),
    }),
  )
  const metadata = createDocumentHandler(site, (origin) => buildResourceMetadata(site, origin))
  const router = createRouter(site, [
    ...documents,
    {
      kind: 'api',
      path: RESOURCE_METADATA_PATH,
      GET(ctx) {
        // If a catch-all route served this path, a 1.0 agent's discovery would fail (1.0 §3.2).
        if (!site.registry.issuer) throw new ProtocolError(404, 'not_found', 'This site has no OAuth issuer.')
        return metadata(ctx)
      },
    },
  ])
  function handleRequest(ctx: RequestContext): ReturnType<Handler> {
    rejectUnpublishedMetadata(ctx)
    return router(ctx)
  }
  return Object.assign(handleRequest, { site })
}

import type { SiteContext } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'

/** One major version of an extension, with the properties that the extension defines. */
export interface ExtensionVersion {
  /** The major version, such as `'1'`. */
  version: string
  /** Any other property of the extension. */
  [property: string]: unknown
}

interface ExtensionOptions {
  extensions: Record<string, ExtensionVersion[]>
  browserControl: boolean
  ucp: boolean | { ask: string }
}

const UCP_PROFILE_PATH = '/.well-known/ucp'

const entriesSchema = z.preprocess(
  (value) => [value].flat(),
  z
    .array(z.looseObject({ version: z.string().regex(/^(0|[1-9]\d*)$/, 'expected a major version, such as "1"') }))
    .min(1)
    .refine(
      (entries) => new Set(entries.map(({ version }) => version)).size === entries.length,
      'expected one entry per version',
    ),
)

export const extensionOptionsShape: { [Name in keyof ExtensionOptions]: z.ZodType<ExtensionOptions[Name]> } = {
  extensions: z
    .record(
      z.string().regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+\/\S+$/i),
      entriesSchema,
      'expected names under your own domain, such as "rooms.example/catering"',
    )
    .default({}),
  browserControl: z.boolean().default(false),
  ucp: z.union([z.boolean(), z.strictObject({ ask: z.string().trim().min(1) })]).default(false),
}

/** Lists the extensions that the application implements itself. */
export function listExtensions(site: SiteContext, { extensions, browserControl, ucp }: ExtensionOptions): void {
  const { registry, versions } = site
  if ((browserControl || ucp) && !versions.includes('1.0')) {
    throw new ConfigError(
      'version_required',
      `discovery({ ${ucp ? 'ucp' : 'browserControl'} }) requires Poppy 1.0, but versions is [${versions.join(', ')}]. Add '1.0' to createSite({ versions }).`,
    )
  }
  registry.addValidator(() => {
    if (browserControl && !registry.has('browserSession'))
      throw new ConfigError(
        'missing_step',
        'discovery({ browserControl: true }) needs browserSession(). Add app.use(browserSession(site)).',
      )
  })
  if (site.hasDefaultVersions) registry.addValidator(() => warnOfDraftExtensions(site))
  const firstEntries = Object.entries(extensions).map(([name, [entry]]) => [name, entry])
  registry.addMetadata((origin) => ({
    '0.1': { extensions: Object.fromEntries(firstEntries) },
    '1.0': {
      extensions: {
        ...extensions,
        ...(browserControl && { 'browser-control': [{ version: '1' }] }),
        ...(ucp && { ucp: [{ version: '1' }] }),
      },
      ...(typeof ucp === 'object' && {
        agent: { protocols: [{ type: 'ucp', endpoint: origin + UCP_PROFILE_PATH, description: ucp.ask }] },
      }),
    },
  }))
}

/** At least one 1.0 client parses the well-known document by the 1.0 schema, which a 0.1 `extensions` object fails. */
function warnOfDraftExtensions(site: SiteContext): void {
  const names = Object.keys(site.registry.getMetadata(site.urls.origin)['0.1']?.extensions ?? {})
  if (names.length === 0) return
  site.warn(
    'versions_not_set',
    `versions is not set, so /.well-known/poppy.json is a draft 0.1 document with extensions (${names.join(', ')}), which some 1.0 agents cannot read. Pass createSite({ versions }): ['1.0'] for those agents, or ['0.1', '1.0'] to keep draft 0.1 agents.`,
  )
}

import { type Alternative, ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { SiteContext } from './site-context.ts'

const text = z.string().trim().min(1)

const referenceSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('web'), url: text }),
  z.strictObject({ type: z.literal('openapi'), url: text, operation_id: text }),
  z.strictObject({ type: z.literal('mcp'), url: text, tool: text }),
])

export const alternativeSchema: z.ZodType<Alternative> = z
  .strictObject({ instructions: text.optional(), references: z.array(referenceSchema).min(1).optional() })
  .refine(({ instructions, references }) => instructions || references, 'expected instructions, references or both')

/** Returns the alternative in its wire format, with absolute URLs. */
export function toWireAlternative(site: SiteContext, { instructions, references }: Alternative): Alternative {
  return {
    instructions,
    references: references?.map((reference) => ({
      ...reference,
      url: site.urls.resolve('The url of a reference', reference.url),
    })),
  }
}

/** An agent may follow a reference only into an API that `poppy.json` lists (1.0 §9.2). Takes the wire format. */
export function checkReferences(site: SiteContext, alternative: Alternative | undefined): void {
  const apis = site.registry.getMetadata(site.urls.origin)['1.0']?.apis ?? []
  for (const { type, url } of alternative?.references ?? []) {
    if (type !== 'web' && !apis.some((api) => api.type === type && api.url === url)) {
      throw new ConfigError(
        'unlisted_api',
        `An alternative refers to ${url}, which is not a listed ${type} API. List it, or correct the url.`,
      )
    }
  }
}

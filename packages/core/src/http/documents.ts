import { sha256 } from '@poppy-kit/protocol/node'
import type { SiteContext } from '../site/site-context.ts'
import type { Reply } from './reply.ts'
import type { RequestContext } from './request-context.ts'

/** Creates the GET handler of a public JSON document, which is built once for each of the company's origins. */
export function createDocumentHandler(
  site: SiteContext,
  buildDocument: (origin: string) => unknown,
): (ctx: RequestContext) => Reply {
  const cache = new Map<string, { revision: number; reply: Reply }>()

  return (ctx) => {
    const origin = site.urls.website(ctx.headers.host)
    let entry = cache.get(origin)
    if (entry?.revision !== site.registry.revision) {
      entry = {
        revision: site.registry.revision,
        reply: createCacheableReply(site, JSON.stringify(buildDocument(origin))),
      }
      cache.set(origin, entry)
    }
    const { headers } = entry.reply
    return ctx.headers['if-none-match']?.includes(String(headers.ETag)) ? { status: 304, headers } : entry.reply
  }
}

function createCacheableReply(site: SiteContext, text: string): Reply {
  const headers = {
    'Content-Type': 'application/json',
    'Cache-Control': `max-age=${site.limits.documentCacheSeconds}`,
    ETag: `"${sha256(text).slice(0, 22)}"`,
    'Access-Control-Allow-Origin': '*',
  }
  return { status: 200, headers, body: Buffer.from(text) }
}

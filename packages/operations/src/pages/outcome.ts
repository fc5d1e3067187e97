import { createTranslator, type Html, html, type RequestContext } from '@poppy-kit/core'
import type { OperationRecord } from '../storage/record.ts'
import { strings } from './strings.ts'

/** Returns the result's summary for a page. The kit's default summaries are English text for agents, so they are replaced. */
export function getResultSummary(ctx: RequestContext, { result, revision }: OperationRecord): string | undefined {
  if (result?.summary === `Done: ${revision.summary}`) return revision.summary
  const isRejection = result?.summary.startsWith('The site rejected the request (HTTP ')
  return isRejection ? createTranslator(ctx, strings)('operation.rejected') : result?.summary
}

/** Renders the link to the home page, for a page that has no form. */
export function renderHomeLink(ctx: RequestContext): Html {
  const { name, urls } = ctx.site
  const label = createTranslator(ctx, strings)('operation.home', { site: name })
  return html`<div class="actions"><a class="button secondary" href="${urls.proxyPrefix}/">${label}</a></div>`
}

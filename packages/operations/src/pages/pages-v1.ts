import { type AuthContext, createTranslator, html, type Reply, type RequestContext, renderPage } from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'
import { serializeDictionary } from 'structured-headers'
import { isForm, toFormFields } from '../channels/form-fields.ts'
import { createInProgressError } from '../errors.ts'
import { type OperationRecord, toOperationError } from '../storage/record.ts'
import { getResultSummary, renderHomeLink } from './outcome.ts'
import { renderParagraphs } from './paragraphs.ts'
import { strings } from './strings.ts'

/** The browser receives a reference and never the terms, which the agent fetches itself (Operations 3 §4, §8.2). */
export function renderAwaitingApprovalPage(
  { sid = '' }: AuthContext,
  ctx: RequestContext,
  { id }: OperationRecord,
): Promise<Reply> {
  const headers = { 'Poppy-Operation': serializeDictionary({ sid, ref: id }) }
  ctx.outcome = 'approval_required'
  if (ctx.errorFormat === 'json') {
    throw new ProtocolError(403, 'approval_required', 'Nothing was done. The agent must approve this.', { headers })
  }
  const t = createTranslator(ctx, strings)
  const isPostedForm = ctx.method === 'POST' && isForm(ctx)
  const fields = isPostedForm ? toFormFields(ctx.adapter.getParsedBody(ctx.frameworkRequest)) : []
  const inputs = fields.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)
  // The form posts to the URL that the browser just posted to. If this page is the response again, the fragment reveals
  // the notice. A field or query parameter could not, because it would change the terms.
  const form =
    isPostedForm &&
    html`<div id="not-approved" hidden="until-found"><p class="notice">${t('operation.not_approved')}</p></div>
<form method="post" action="#not-approved" class="guarded actions">${inputs}<button>${t('operation.continue')}</button></form>`
  return renderPage(ctx, {
    name: 'awaiting-approval',
    title: t('operation.awaiting'),
    content: html`<p>${t('operation.awaiting_help')}</p>${form}`,
    data: { fields },
    hasGuardedForm: true,
    status: 403,
    headers,
  })
}

/** Renders the state of a started action, if the route's `reply` does not apply. */
export function renderOutcomePage(ctx: RequestContext, record: OperationRecord): Promise<Reply> {
  const t = createTranslator(ctx, strings)
  const { id, state, result } = record
  const summary = getResultSummary(ctx, record) ?? `${t('operation.running')}\n${t('operation.ask_agent')}`
  const error =
    state === 'in_progress' ? createInProgressError(id) : state === 'failed' ? toOperationError(record) : undefined
  return renderPage(ctx, {
    name: 'operation-outcome',
    title: t(`operation.${state === 'in_progress' || state === 'failed' ? state : 'succeeded'}`),
    // The page has no form: after the action has ended, the same request starts a new one (Operations 3 §7).
    content: html`${renderParagraphs(summary)}${renderHomeLink(ctx)}`,
    data: { state, summary: result?.summary },
    status: error?.status,
    headers: error?.headers,
  })
}

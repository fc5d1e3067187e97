import {
  type AuthContext,
  assumeAccount,
  createTranslator,
  type Endpoint,
  type Html,
  html,
  isValidFormPost,
  type Reply,
  type RequestContext,
  readForm,
  redirectReply,
  renderPage,
  type SiteContext,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import { authenticateRequest } from '@poppy-kit/verifier'
import { createNotFoundError, RETRY_AFTER_HEADER } from '../errors.ts'
import type { OperationService } from '../service.ts'
import type { OperationRecord } from '../storage/record.ts'
import { parseConfirmation } from '../versions/codec-v01.ts'
import { cancelOperationV01, confirmOperationV01, readOperationV01 } from '../versions/flow-v01.ts'
import { getResultSummary, renderHomeLink } from './outcome.ts'
import { renderParagraphs } from './paragraphs.ts'
import { strings } from './strings.ts'

/** An operation's `url`, where the agent's browser can see, confirm and cancel it (Operations 1 §4.4). */
export function createPageEndpointV01(service: OperationService): Endpoint {
  return {
    kind: 'page',
    path: service.site.urls.path('operation'),
    subtree: true,
    async GET(ctx, pathSegments) {
      const auth = await requireJoinedBrowser(ctx)
      return renderOperationPage(auth, ctx, await readOperationV01(service, auth, pathSegments.join('/')))
    },
    POST: (ctx, pathSegments) => handleFormPost(service, ctx, pathSegments.join('/')),
  }
}

export function getPagePathV01({ urls }: SiteContext, id: string): string {
  return urls.proxyPrefix + urls.path(`operation/${id}`)
}

async function requireJoinedBrowser(ctx: RequestContext): Promise<AuthContext> {
  const auth = await authenticateRequest(ctx)
  if (auth?.via !== 'cookie' || auth.caller.version !== '0.1') throw createNotFoundError()
  await assumeAccount(ctx, auth)
  return auth
}

async function handleFormPost(service: OperationService, ctx: RequestContext, id: string): Promise<Reply> {
  const { site } = service
  const auth = await requireJoinedBrowser(ctx)
  const form = await readForm(ctx)
  if (!isValidFormPost(ctx, form.get('csrf') ?? '', createCsrfToken(auth, id))) {
    throw new ProtocolError(403, 'access_denied', "This form did not come from the operation's page. Open it again.")
  }
  const action = form.require('action')
  if (action !== 'confirm' && action !== 'cancel') throw invalidRequest('The action must be confirm or cancel.')
  try {
    if (action === 'cancel') await cancelOperationV01(service, auth, id)
    else {
      const fields = { revision: Number(form.require('revision')), approved_by: form.require('approved_by') }
      await confirmOperationV01(service, ctx, auth, id, parseConfirmation(fields))
    }
  } catch (error) {
    // The operation's page displays the new terms.
    if (!(error instanceof ProtocolError) || error.code !== 'terms_changed') throw error
  }
  return redirectReply(getPagePathV01(site, id))
}

/** The token is derived from the browser's cookie, which no other site or script can read. */
function createCsrfToken({ browserId = '' }: AuthContext, id: string): string {
  return deriveId('operation-form', browserId, id)
}

function renderOperationPage(auth: AuthContext, ctx: RequestContext, record: OperationRecord): Promise<Reply> {
  const { site } = auth
  const t = createTranslator(ctx, strings)
  const { id, revision, result } = record
  const state = record.state === 'approved' ? 'proposed' : record.state
  const [action, csrf] = [getPagePathV01(site, id), createCsrfToken(auth, id)]
  const requestedSummary = html`<div class="soft entry"><strong>${t('operation.requested')}</strong>${renderParagraphs(revision.summary)}</div>`
  const minutes = Math.ceil((revision.expiresAt - Date.now()) / 60_000)

  const renderForm = (): Html => html`${revision.number > 1 && html`<p class="notice">${t('operation.changed')}</p>`}
${renderParagraphs(revision.summary)}
<p class="soft">${t('operation.valid_for', { minutes })} ${revision.userApprovalRequired && t('operation.user_only')}</p>
<form action="${action}" method="post" class="guarded actions">
<input type="hidden" name="csrf" value="${csrf}">
<input type="hidden" name="revision" value="${revision.number}">
<input type="hidden" name="approved_by" value="user">
<button name="action" value="confirm">${t('operation.confirm')}</button>
<button name="action" value="cancel" class="secondary">${t('operation.cancel')}</button>
</form>`
  const renderInProgress = (): Html => html`<p>${t('operation.running')}</p>${requestedSummary}
<form action="${action}" class="actions"><button>${t('operation.refresh')}</button></form>`
  const outcome = (record.approval && getResultSummary(ctx, record)) || t('operation.nothing_done')
  const renderFinal = (): Html =>
    html`${renderParagraphs(outcome)}${state === 'expired' && html`<p>${t('operation.expired_help')}</p>`}${!outcome.includes(revision.summary) && requestedSummary}${renderHomeLink(ctx)}`

  return renderPage(ctx, {
    name: 'operation',
    title: t(`operation.${state}`),
    content: state === 'proposed' ? renderForm() : state === 'in_progress' ? renderInProgress() : renderFinal(),
    data: { action, csrf, state, revision: revision.number, summary: revision.summary, terms: revision.terms, result },
    hasGuardedForm: state === 'proposed',
    headers: state === 'in_progress' ? RETRY_AFTER_HEADER : {},
  })
}

import { type AdminOperation, html, redirectReply } from '@poppy-kit/core'
import {
  renderAccountLink,
  renderAgent,
  renderAgentLink,
  renderData,
  renderForm,
  renderNotice,
  renderRows,
} from '../components.ts'
import { type ConsolePage, type ConsoleRequest, createNotFoundError, type View } from '../context.ts'

export const operationsPage: ConsolePage = {
  async GET({ site, toUrl }) {
    const rows = ((await site.hooks.adminOperations?.listUnknown()) ?? []).map(
      ({ id, summary, agent, account }) =>
        html`<a href="${toUrl('operation', { id })}">${summary}</a><span class="soft">${renderAgent(agent.id, agent.name)}${account && ` for ${account}`}</span>`,
    )
    return {
      section: 'operations',
      title: 'Operations with an unknown outcome',
      content: html`<p>These actions started, but their result was not recorded. They are never run again, and the customer's agent waits until you settle them.</p>
${renderRows(rows, 'There are none.')}`,
    }
  },
}

export const operationPage: ConsolePage = {
  GET: (request) => createOperationView(request),
  async POST(request, form) {
    const { site, author, toUrl } = request
    const { id, name, agent, account } = await requireOperation(request)
    const [state, summary] = [form.get('state'), form.get('summary')?.trim()]
    if ((state !== 'succeeded' && state !== 'failed') || !summary)
      return createOperationView(request, 'Nothing was changed. Choose an outcome and write a message.', summary)
    const wasUnknown = await isUnknown(request, id)
    const operation = await (wasUnknown
      ? site.hooks.adminOperations?.settle(id, { state, summary })
      : requireOperation(request))
    if (operation?.state !== state || operation.result?.summary !== summary)
      return createOperationView(request, 'Nothing was changed, because the outcome is no longer unknown.')
    if (wasUnknown)
      site.events.emit('operation.settled', {
        agentId: agent.id,
        account,
        operation: name,
        operationId: id,
        state,
        author,
      })
    return redirectReply(toUrl('operation', { id }))
  },
}

async function requireOperation({ site, query }: ConsoleRequest): Promise<AdminOperation> {
  const operation = await site.hooks.adminOperations?.read(query.require('id'))
  if (operation) return operation
  throw createNotFoundError(
    'This operation is no longer stored. An offer that is not approved is deleted after it expires.',
  )
}

/** An operation that is still running must not be settled. */
async function isUnknown({ site }: ConsoleRequest, id: string): Promise<boolean> {
  return Boolean((await site.hooks.adminOperations?.listUnknown())?.some((operation) => operation.id === id))
}

async function createOperationView(request: ConsoleRequest, problem?: string, draft?: string): Promise<View> {
  const { id, name, state, summary, terms, agent, account, result } = await requireOperation(request)
  const needsSettling = state === 'in_progress' && (await isUnknown(request, id))
  const fields = html`<h2>Settle</h2><p>Check in your own systems whether the action happened. The agent receives your answer, and it cannot be changed.</p>
<fieldset><legend>Outcome</legend>
<label class="choice"><input type="radio" name="state" value="succeeded" required>It was completed</label>
<label class="choice"><input type="radio" name="state" value="failed">It was not completed</label></fieldset>
<label class="field" for="summary">Message for the customer</label><textarea id="summary" name="summary" required maxlength="1000">${draft}</textarea>
<div class="actions"><button>Settle</button></div>`
  return {
    section: 'operations',
    status: problem ? 400 : 200,
    title: 'Operation',
    content: html`${renderNotice(problem)}<p class="text">${summary}</p>
<dl><dt>State</dt><dd><strong>${needsSettling ? 'outcome unknown' : state.replace('_', ' ')}</strong></dd>
${result && html`<dt>Result</dt><dd>${result.summary}</dd>`}
<dt>Agent</dt><dd>${renderAgentLink(request, agent.id, agent.name)}</dd><dt>Account</dt><dd>${renderAccountLink(request, account)}</dd>
<dt>Action</dt><dd>${name}</dd><dt>Operation ID</dt><dd>${id}</dd></dl>
<h2>Terms</h2>${renderData(terms)}
${needsSettling && renderForm(request, request.toUrl('operation', { id }), fields)}`,
  }
}

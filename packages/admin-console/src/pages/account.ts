import { type AccountExport, html, jsonReply, type Reply, redirectReply } from '@poppy-kit/core'
import { invalidRequest } from '@poppy-kit/protocol'
import { renderAgentLink, renderForm, renderNotice, renderRows, renderSessions } from '../components.ts'
import type { ConsolePage, ConsoleRequest, View } from '../context.ts'
import { renderTimeline } from '../timeline.ts'

const ACTIONS = {
  disconnect: {
    label: 'Disconnect every agent',
    consequence: 'Every agent loses its access to this account at once. The customer can connect them again.',
  },
  export: {
    label: "Export this account's data",
    consequence:
      "You download a JSON file with this account's agents, conversations, operations and activity. It contains personal data.",
  },
  erase: {
    label: "Erase this account's data",
    consequence:
      "Every agent loses its access, and this account's conversations, operations and activity are deleted. This cannot be undone. Your application's own records do not change.",
  },
}

export const accountPage: ConsolePage = {
  async GET(request) {
    const { site, log, query, toUrl } = request
    const id = query.require('id')
    const [connections, sessions, { timeline, latestFailure }] = await Promise.all([
      site.connectedAgents(id),
      log.listSessions({ account: id, limit: 5 }),
      renderTimeline(request, 'account', { account: id }),
    ])
    const rows = connections.map(
      ({ agent, scopes }) =>
        html`${renderAgentLink(request, agent.id, agent.name)}<span class="tags">${scopes.map((scope) => html`<span class="tag">${scope}</span>`)}</span>`,
    )
    const actions = Object.entries(ACTIONS).map(
      ([action, { label }]) => html`<a class="button" href="${toUrl('account-action', { id, action })}">${label}</a>`,
    )
    return {
      section: 'sessions',
      title: `Account ${id}`,
      content: html`${renderNotice(query.get('saved') && 'The change was saved.')}${latestFailure}
<h2>Connected agents</h2>${renderRows(rows, 'No agent has access to this account.')}
<div class="actions">${actions}</div>
<h2>Sessions</h2>${renderSessions(request, sessions.items)}
${sessions.cursor && html`<p><a href="${toUrl('sessions', { account: id })}">All Sessions of this account</a></p>`}
<h2>Timeline</h2>${timeline}`,
    }
  },
}

export const accountActionPage: ConsolePage = {
  GET: async (request) => createConfirmation(request),
  async POST(request, form) {
    const { site, log, toUrl } = request
    const { id, action } = parseTarget(request)
    if (form.get('confirmation')?.trim() !== id)
      return createConfirmation(request, 'Nothing was changed. Type the account ID exactly as it is shown.')
    if (action === 'export') return createDownload(await site.exportAccount(id))
    await (action === 'erase' ? site.eraseAccount(id) : site.disconnect(id))
    await log.flush()
    return redirectReply(toUrl('account', { id, saved: '1' }))
  },
}

function createDownload(data: AccountExport): Reply {
  return jsonReply(200, data, { 'Content-Disposition': 'attachment; filename="account.json"' })
}

function parseTarget({ query }: ConsoleRequest): { id: string; action: keyof typeof ACTIONS } {
  const action = query.require('action')
  if (!Object.hasOwn(ACTIONS, action))
    throw invalidRequest(`The action parameter must be one of ${Object.keys(ACTIONS).join(', ')}.`)
  return { id: query.require('id'), action: action as keyof typeof ACTIONS }
}

function createConfirmation(request: ConsoleRequest, problem?: string): View {
  const { id, action } = parseTarget(request)
  const { label, consequence } = ACTIONS[action]
  const fields = html`<label class="field" for="confirmation">To confirm, type the account ID: ${id}</label>
<input type="text" id="confirmation" name="confirmation" required autocomplete="off" autocapitalize="none">
<div class="actions"><button>${label}</button><a class="button" href="${request.toUrl('account', { id })}">Cancel</a></div>`
  return {
    section: 'sessions',
    status: problem ? 400 : 200,
    title: `${label}?`,
    content: html`${renderNotice(problem)}<p>${consequence}</p>${renderForm(request, request.toUrl('account-action', { id, action }), fields)}`,
  }
}

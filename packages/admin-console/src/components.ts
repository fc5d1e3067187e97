import { type ActivitySummary, type Content, getAgentDomain, type Html, html } from '@poppy-kit/core'
import type { ConsoleRequest, QueryParameters } from './context.ts'

const dateFormat = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeZone: 'UTC' })
const MAX_DATA_DEPTH = 6

export function formatDate(date: Date): string {
  return dateFormat.format(date)
}

export function formatCount(count: number): string {
  return count.toLocaleString('en')
}

export function renderTime(date: Date): Html {
  const iso = date.toISOString()
  return html`<time datetime="${iso}">${formatDate(date)}, ${iso.slice(11, 16)}</time>`
}

/** The name is self-asserted, so the domain is always beside it, and `bdi` keeps it from reordering other text. */
export function renderAgent(agentId: string, name: string | undefined): Html {
  const domain = getAgentDomain(agentId)
  return name ? html`<bdi>${name}</bdi> (${domain})` : html`${domain}`
}

export function renderAgentLink({ toUrl }: ConsoleRequest, agentId: string, name: string | undefined): Html {
  return html`<a href="${toUrl('agent', { id: agentId })}">${renderAgent(agentId, name)}</a>`
}

export function renderAccountLink({ toUrl }: ConsoleRequest, account: string | undefined): Content {
  return account === undefined ? 'Not signed in' : html`<a href="${toUrl('account', { id: account })}">${account}</a>`
}

export async function getAgentNames(
  { log }: ConsoleRequest,
  agentIds: string[],
): Promise<Map<string, string | undefined>> {
  const getEntry = async (agentId: string) => [agentId, (await log.getAgent(agentId))?.agentName] as const
  return new Map(await Promise.all([...new Set(agentIds)].map(getEntry)))
}

export function renderRows(rows: Content[], emptyText: string): Html {
  if (rows.length === 0) return html`<p class="soft">${emptyText}</p>`
  return html`<ul class="rows">${rows.map((row) => html`<li>${row}</li>`)}</ul>`
}

export function renderSessions(request: ConsoleRequest, sessions: ActivitySummary[]): Html {
  const rows = sessions.map(
    ({ sessionId, agentId, agentName, account, lastSeenAt }) =>
      html`<a href="${request.toUrl('session', { id: sessionId })}">${renderAgent(agentId, agentName)} for ${account === undefined ? 'a user who is not signed in' : html`account <strong>${account}</strong>`}</a><span class="soft">${renderTime(lastSeenAt)}</span>`,
  )
  return renderRows(rows, 'There are no Sessions.')
}

export function renderSearch({ toUrl, query }: ConsoleRequest, page: string, label: string): Html {
  return html`<form role="search" action="${toUrl(page)}"><label class="field" for="q">${label}</label>
<div class="search"><input type="search" id="q" name="q" value="${query.get('q')}" autocapitalize="none"><button>Search</button></div></form>`
}

export function renderOlderLink({ toUrl }: ConsoleRequest, page: string, parameters: QueryParameters): Content {
  return !!parameters.cursor && html`<p><a class="button" href="${toUrl(page, parameters)}">Show older</a></p>`
}

export function renderForm({ csrfToken }: ConsoleRequest, action: string, content: Content): Html {
  return html`<form method="post" action="${action}"><input type="hidden" name="token" value="${csrfToken}">${content}</form>`
}

export function renderNotice(content: Content): Content {
  return !!content && html`<p class="notice" role="status">${content}</p>`
}

/** Renders JSON as labelled values. */
export function renderData(value: unknown, depth = 0): Content {
  if (typeof value !== 'object' || value === null) return String(value)
  if (depth >= MAX_DATA_DEPTH) return JSON.stringify(value)
  if (Object.keys(value).length === 0) return 'None'
  if (Array.isArray(value)) return html`<ul>${value.map((item) => html`<li>${renderData(item, depth + 1)}</li>`)}</ul>`
  return html`<dl>${Object.entries(value).map(([name, item]) => html`<dt>${name.replaceAll('_', ' ')}</dt><dd>${renderData(item, depth + 1)}</dd>`)}</dl>`
}

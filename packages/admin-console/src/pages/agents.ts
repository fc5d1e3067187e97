import {
  type ActivityPage,
  type ActivitySummary,
  type AgentLists,
  type Content,
  createAgentMatcher,
  getAgentDomain,
  type Html,
  html,
  normalizeEntry,
  type SiteContext,
} from '@poppy-kit/core'
import { invalidRequest } from '@poppy-kit/protocol'
import { renderAgentLink, renderNotice, renderOlderLink, renderRows, renderSearch, renderTime } from '../components.ts'
import { type ConsolePage, type ConsoleRequest, PAGE_SIZE } from '../context.ts'
import { describeEvents, renderTimeline } from '../timeline.ts'

/** A search reads this many pages of 100 agents, and then offers to continue. */
const MAX_SEARCH_PAGES = 10

export const agentsPage: ConsolePage = {
  async GET(request) {
    const { site, log, query, toUrl } = request
    const text = query.get('q')?.trim()
    const [lists, { items, cursor }, changes] = await Promise.all([
      site.agents.list(),
      text ? searchAgents(request, text) : log.listAgents({ cursor: query.get('cursor'), limit: PAGE_SIZE }),
      log.listEvents({ category: 'agent-changes', limit: 10 }),
    ])
    const rows = items.map(
      ({ agentId, agentName, lastSeenAt }) =>
        html`<span>${renderAgentLink(request, agentId, agentName)} ${renderStatus(site, agentId)}</span><span class="soft">${renderTime(lastSeenAt)}</span>`,
    )
    const renderEntryLink = (id: string): Html => html`<a href="${toUrl('agent', { id })}">${id}</a>`
    const renderList = (entries: string[]): Html => {
      const matches = [...new Set(entries)].filter((entry) => entry.toLowerCase().includes(text?.toLowerCase() ?? ''))
      return html`${renderRows(matches.slice(-PAGE_SIZE).reverse().map(renderEntryLink), 'None.')}
${matches.length > PAGE_SIZE && html`<p class="soft">Search to find the other ${matches.length - PAGE_SIZE}.</p>`}`
    }
    const changeRows = (await describeEvents(request, changes.items)).map(
      ({ event, text, detail }) =>
        html`<span>${text}. ${detail}</span><span class="soft">${renderTime(event.at)}</span>`,
    )
    const entry = text?.includes('.') && parseEntry(text)
    return {
      section: 'agents',
      title: 'Agents',
      content: html`${renderSearch(request, 'agents', 'Agent name, domain or client ID')}
${entry && html`<p>Manage ${renderEntryLink(entry)}</p>`}
<h2>${text ? 'Results' : 'Recently active'}</h2>${renderRows(rows, 'No agents were found.')}
${renderOlderLink(request, 'agents', { q: text, cursor })}
<h2>Blocked</h2>${renderList(lists.block)}<h2>Vetted</h2>${renderList(lists.vetted)}
<h2>Recent changes</h2>${renderRows(changeRows, 'None.')}`,
    }
  },
}

export const agentPage: ConsolePage = {
  async GET(request) {
    const { site, log, query, toUrl } = request
    const id = query.require('id')
    const [lists, summary, { timeline }] = await Promise.all([
      site.agents.list(),
      log.getAgent(id),
      renderTimeline(request, 'agent', { agentId: id }),
    ])
    const entry = parseEntry(id)
    if (!entry && !summary) throw invalidRequest('The id parameter must be a client ID or a domain.')
    const isDomain = !id.includes('://')
    const renderAction = (action: string, label: string, target = id): Html =>
      html`<a class="button" href="${toUrl('agent-action', { id: target, action })}">${label}</a>`
    function renderListActions(
      list: 'block' | 'vetted',
      add: Html,
      removeAction: string,
      removeLabel: string,
    ): Content {
      const entries = findEntries(lists, list, id)
      if (entries.length === 0) return add
      const configured = site.policy.configured[list] ?? []
      return entries.map((each) =>
        configured.includes(each)
          ? html`<span class="soft">The site's configuration lists ${each} under <code>${list}</code>.</span>`
          : renderAction(removeAction, normalizeEntry(each) === entry ? removeLabel : `${removeLabel} ${each}`, each),
      )
    }
    return {
      section: 'agents',
      title: summary?.agentName ? `${summary.agentName} (${getAgentDomain(id)})` : getAgentDomain(id),
      content: html`${renderNotice(query.get('saved') && 'The change was saved.')}
<dl><dt>${isDomain ? 'Domain' : 'Client ID'}</dt><dd>${id}</dd>
<dt>Status</dt><dd>${renderStatus(site, isDomain ? `https://${id}` : id) || 'Allowed, with the default limits'}</dd>
${summary && html`<dt>Last active</dt><dd>${renderTime(summary.lastSeenAt)}</dd>`}</dl>
<div class="actions">${
        entry && [
          renderListActions('block', renderAction('block', 'Block'), 'unblock', 'Unblock'),
          renderListActions('vetted', renderAction('vet', 'Vet'), 'unvet', 'Stop vetting'),
          !isDomain && renderAction('revoke', 'Revoke'),
        ]
      }
${!isDomain && html`<a href="${toUrl('sessions', { agent: id })}">Sessions of this agent</a>`}</div>
${!isDomain && html`<h2>Timeline</h2>${timeline}`}`,
    }
  },
}

/** Returns the normalized list entry, or `undefined` if `text` is neither a `client_id` nor a domain. */
export function parseEntry(text: string): string | undefined {
  try {
    return normalizeEntry(text)
  } catch {
    return undefined
  }
}

/** Returns the entries of a list that cover `id`: itself, its origin or a parent domain. */
function findEntries(lists: AgentLists, list: 'block' | 'vetted', id: string): string[] {
  const url = id.includes('://') ? id : `https://${id}`
  return [...new Set(lists[list])].filter((entry) => createAgentMatcher([entry])(url))
}

function renderStatus({ policy }: SiteContext, agentId: string): Content {
  const status = policy.getStatus(agentId)
  if (status.rejectionReason === undefined) return status.vetted && html`<span class="tag">Vetted</span>`
  const label = status.isBanned ? 'Revoked and blocked' : policy.isBlocked(status) ? 'Blocked' : 'Reported, not blocked'
  return html`<span class="tag warn">${label}</span>`
}

async function searchAgents({ log, query }: ConsoleRequest, text: string): Promise<ActivityPage<ActivitySummary>> {
  const pattern = new RegExp(RegExp.escape(text), 'i')
  const items: ActivitySummary[] = []
  let cursor = query.get('cursor')
  for (let pageCount = 0; pageCount < MAX_SEARCH_PAGES; pageCount++) {
    const page = await log.listAgents({ cursor })
    items.push(...page.items.filter(({ agentId, agentName }) => pattern.test(`${agentId} ${agentName ?? ''}`)))
    cursor = page.cursor
    if (!cursor || items.length >= PAGE_SIZE) break
  }
  return { items, cursor }
}

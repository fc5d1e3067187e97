import {
  type AdminConversationSummary,
  type AdminConversations,
  type Html,
  html,
  type SiteContext,
} from '@poppy-kit/core'
import { getAgentNames, renderAgent, renderOlderLink, renderRows, renderTime } from '../components.ts'
import { type ConsolePage, createNotFoundError, PAGE_SIZE } from '../context.ts'

/** Returns the conversations if staff accept handoffs. */
export function getInbox({ hooks: { adminConversations } }: SiteContext): AdminConversations | undefined {
  return adminConversations?.handoffSeconds === undefined ? undefined : adminConversations
}

export const inboxPage: ConsolePage = {
  async GET({ site, toUrl }) {
    const inbox = getInbox(site)
    if (!inbox) throw createNotFoundError('The inbox requires conversations(site, { staff: true }).')
    const [waiting, joined] = await Promise.all([inbox.waiting(), inbox.joined()])
    const renderRow = ({ id, agent, waitingSince, person }: AdminConversationSummary): Html => {
      const minutesLeft = Math.ceil((Number(waitingSince) + Number(inbox.handoffSeconds) * 1000 - Date.now()) / 60_000)
      const status = waitingSince
        ? `Expires within ${Math.max(1, minutesLeft)} min`
        : `With ${person?.name ?? 'a staff member'}`
      return html`<a href="${toUrl('conversation', { id })}#latest">${renderAgent(agent.id, agent.name)}</a><span class="tag${waitingSince && ' warn'}">${status}</span>`
    }
    return {
      section: 'inbox',
      title: 'Inbox',
      content: html`<noscript><p class="notice">Reload this page to see new requests.</p></noscript>
<div id="conversations" data-live><h2>Waiting for a person</h2>${renderRows(waiting.map(renderRow), 'Nobody is waiting.')}
<h2>With staff</h2>${renderRows(joined.map(renderRow), 'No staff member is in a conversation.')}</div>
<p><a class="button" href="${toUrl('closed-conversations')}">Closed conversations</a></p>`,
    }
  },
}

export const closedConversationsPage: ConsolePage = {
  async GET(request) {
    const { log, query, toUrl } = request
    const { items, cursor } = await log.listEvents({
      category: 'closed-conversations',
      cursor: query.get('cursor'),
      limit: PAGE_SIZE,
    })
    const events = items.filter((event) => event.type === 'conversation.closed')
    const names = await getAgentNames(
      request,
      events.flatMap(({ agentId }) => agentId ?? []),
    )
    const rows = events.map(
      ({ conversationId, agentId = '', account, at }) =>
        html`<a href="${toUrl('conversation', { id: conversationId })}">${renderAgent(agentId, names.get(agentId))}${account && ` for ${account}`}</a><span class="soft">${renderTime(at)}</span>`,
    )
    return {
      section: 'inbox',
      title: 'Closed conversations',
      content: html`${renderRows(rows, 'There are none.')}${renderOlderLink(request, 'closed-conversations', { cursor })}`,
    }
  },
}

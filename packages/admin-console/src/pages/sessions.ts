import { html, redirectReply } from '@poppy-kit/core'
import {
  renderAccountLink,
  renderAgentLink,
  renderNotice,
  renderOlderLink,
  renderSearch,
  renderSessions,
  renderTime,
} from '../components.ts'
import { type ConsolePage, type ConsoleRequest, createNotFoundError, PAGE_SIZE } from '../context.ts'
import { renderTimeline } from '../timeline.ts'

export const sessionsPage: ConsolePage = {
  async GET(request) {
    const { log, query } = request
    const text = query.get('q')?.trim()
    const url = text && (await findPageUrl(request, text))
    if (url) return redirectReply(url)
    const [agentId, account] = [query.get('agent'), query.get('account')]
    const { items, cursor } = await log.listSessions({
      agentId,
      account,
      cursor: query.get('cursor'),
      limit: PAGE_SIZE,
    })
    return {
      section: 'sessions',
      title: 'Sessions and accounts',
      content: html`${renderSearch(request, 'sessions', getSearchLabel(request))}
${renderNotice(text && html`No agent activity was found for <bdi>${text}</bdi>. An agent that is not signed in has no account, so look for its Session below.`)}
<h2>Recent Sessions${(agentId ?? account) && ` of ${agentId ?? account}`}</h2>${renderSessions(request, items)}
${renderOlderLink(request, 'sessions', { agent: agentId, account, cursor })}`,
    }
  },
}

export const sessionPage: ConsolePage = {
  async GET(request) {
    const sessionId = request.query.require('id')
    const session = await request.log.getSession(sessionId)
    if (!session) throw createNotFoundError('The log has no such Session. It may have expired or been erased.')
    const { timeline, latestFailure } = await renderTimeline(request, 'session', { sessionId })
    return {
      section: 'sessions',
      title: 'Session',
      content: html`${latestFailure}<dl><dt>Agent</dt><dd>${renderAgentLink(request, session.agentId, session.agentName)}</dd>
<dt>Account</dt><dd>${renderAccountLink(request, session.account)}</dd>
<dt>Last active</dt><dd>${renderTime(session.lastSeenAt)}</dd><dt>Session ID</dt><dd>${sessionId}</dd></dl>
${session.account !== undefined && html`<p class="soft">A sign-in or sign-out that belongs to no Session is on the account's timeline.</p>`}
<h2>Timeline</h2>${timeline}`,
    }
  },
}

export function getSearchLabel({ findAccount }: ConsoleRequest): string {
  return `${findAccount ? 'Customer, account ID' : 'Account ID'} or Session ID`
}

async function findPageUrl({ site, log, findAccount, toUrl }: ConsoleRequest, text: string): Promise<string | false> {
  if (await log.getSession(text)) return toUrl('session', { id: text })
  if (await log.getAgent(text)) return toUrl('sessions', { agent: text })
  const account = (await findAccount?.(text)) ?? ''
  if (account !== '') return toUrl('account', { id: String(account) })
  const [events, connections] = await Promise.all([
    log.listEvents({ account: text, limit: 1 }),
    site.connectedAgents(text),
  ])
  return events.items.length + connections.length > 0 && toUrl('account', { id: text })
}

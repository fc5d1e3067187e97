import { type ActivityEvent, type Content, type EventQuery, type Html, html } from '@poppy-kit/core'
import {
  formatDate,
  getAgentNames,
  renderAccountLink,
  renderAgentLink,
  renderNotice,
  renderOlderLink,
  renderTime,
} from './components.ts'
import type { ConsoleRequest } from './context.ts'
import { type Description, describeEvent } from './describe-event.ts'

const CHANNEL_NAMES = { api: 'API', web: 'Website', mcp: 'MCP', conversation: 'Conversation' }

export type DescribedEvent = Description & { event: ActivityEvent }

/** Events contain no terms, so they are read from the operations that are still stored. */
export async function describeEvents({ site }: ConsoleRequest, events: ActivityEvent[]): Promise<DescribedEvent[]> {
  const readOperation = async (id: string) => site.hooks.adminOperations?.read(id)
  const operations = new Map<string, ReturnType<typeof readOperation>>()
  return Promise.all(
    events.map(async (event) => {
      const operation = 'operationId' in event && operations.getOrInsertComputed(event.operationId, readOperation)
      return { event, ...describeEvent(event, (await operation) || undefined) }
    }),
  )
}

/** Renders one page of the events that `filter` selects, and separately the latest failure among them. */
export async function renderTimeline(
  request: ConsoleRequest,
  page: string,
  filter: EventQuery,
): Promise<{ timeline: Html; latestFailure: Content }> {
  const { log, query } = request
  const { items, cursor } = await log.listEvents({ ...filter, cursor: query.get('cursor') })
  // Conversation events describe the conversation's successful requests better, and polls are noise.
  const events = items.filter(
    (event) => !(event.type === 'call.allowed' && event.channel === 'conversation' && event.outcome !== 'failed'),
  )
  const [rows, names] = await Promise.all([
    describeEvents(request, events),
    getAgentNames(request, filter.account === undefined ? [] : events.flatMap(({ agentId }) => agentId ?? [])),
  ])
  const days = [...Map.groupBy(rows, ({ event }) => formatDate(event.at))].map(
    ([day, dayRows]) =>
      html`<h3>${day}</h3><ol class="rows timeline">${dayRows.map((row) => renderRow(request, row, filter, names))}</ol>`,
  )
  const failure = !query.get('cursor') && rows.find(({ isFailure }) => isFailure)
  return {
    timeline: html`${items.length > 0 ? days : html`<p class="soft">Nothing is recorded.</p>`}
${renderOlderLink(request, page, { id: query.get('id'), cursor })}`,
    latestFailure: renderNotice(
      failure &&
        html`<strong>Latest problem</strong> (${renderTime(failure.event.at)})<br>${failure.text}. ${failure.detail}`,
    ),
  }
}

function renderRow(
  request: ConsoleRequest,
  { event, text, detail, isFailure }: DescribedEvent,
  filter: EventQuery,
  names: Map<string, string | undefined>,
): Html {
  const { agentId, account, sessionId, channel, count } = event
  const renderLink = (page: string, id: string, label: string): Html =>
    html`<a href="${request.toUrl(page, { id })}">${label}</a>`
  const facts = [
    channel && CHANNEL_NAMES[channel],
    count > 1 && `${count} times`,
    'durationMs' in event && `${Math.ceil(event.durationMs)} ms`,
    filter.account !== undefined && agentId && renderAgentLink(request, agentId, names.get(agentId)),
    filter.agentId && account && renderAccountLink(request, account),
    !filter.sessionId && sessionId && renderLink('session', sessionId, 'Session'),
    'operationId' in event && renderLink('operation', event.operationId, 'Terms'),
    'conversationId' in event && renderLink('conversation', event.conversationId, 'Read'),
  ].filter(Boolean)
  const time = event.at.toISOString()
  return html`<li${isFailure && html` class="failure"`}><time datetime="${time}">${time.slice(11, 19)}</time><div>
<p>${isFailure ? html`<strong>${text}</strong>` : text}</p>${detail && html`<p>${detail}</p>`}
<p class="soft">${facts.map((fact, index) => [index > 0 && ' · ', fact])}</p></div></li>`
}

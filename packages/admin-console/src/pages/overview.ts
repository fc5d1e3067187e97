import { type DailyActivity, type Html, html } from '@poppy-kit/core'
import { formatCount, getAgentNames, renderAgentLink, renderNotice, renderRows, renderSearch } from '../components.ts'
import type { ConsolePage, ConsoleRequest } from '../context.ts'
import { getSearchLabel } from './sessions.ts'

const SERIES = [
  ['calls', 'Calls'],
  ['rejections', 'Rejections'],
  ['signIns', 'Sign-ins'],
] as const

export const overviewPage: ConsolePage = {
  async GET(request) {
    const { site, toUrl } = request
    const { ok } = await site.health()
    const [activity, unknownOperations] = await Promise.all([
      renderActivity(request).catch(() => html`<h2>Activity</h2><p>The activity log cannot be read.</p>`),
      site.hooks.adminOperations?.listUnknown().catch(() => []),
    ])
    const warnings = site.warnings.map(({ code, message }) => html`<span>${message} <code>${code}</code></span>`)
    const storeStatus = ok ? 'The store is responding.' : 'The store is failing or full, so agents may receive errors.'
    return {
      section: '',
      title: 'Overview',
      content: html`${renderNotice(!ok && storeStatus)}
${renderNotice(!!unknownOperations?.length && html`<a href="${toUrl('operations')}">Operations with an unknown outcome: ${unknownOperations.length}</a>`)}
${renderSearch(request, 'sessions', getSearchLabel(request))}
${activity}
<h2>Store</h2><p>${storeStatus}</p>
<h2>Configuration warnings</h2>${renderRows(warnings, 'This process has reported none.')}`,
    }
  },
}

async function renderActivity(request: ConsoleRequest): Promise<Html> {
  const { log, query, toUrl } = request
  const isMonth = query.get('range') === 'month'
  const days = await log.getDailyActivity(isMonth ? 30 : 2)
  const firstHour = new Date().getUTCHours() + 1
  const charts = SERIES.map(([name, label]) => {
    const hours = days.flatMap((day) => day[name]).slice(firstHour, firstHour + 24)
    return renderChart(label, isMonth ? days.map((day) => sum(day[name])) : hours, isMonth ? 'day' : 'hour')
  })
  const agents = rankAgents(days)
  const names = await getAgentNames(
    request,
    agents.map(([agentId]) => agentId),
  )
  const rows = agents.map(
    ([agentId, count]) =>
      html`${renderAgentLink(request, agentId, names.get(agentId))}<span class="soft">Calls: ${formatCount(count)}</span>`,
  )
  const droppedCount = sum(days.map((day) => day.droppedCount))
  return html`<h2>The last ${isMonth ? '30 days' : '24 hours'}</h2><div class="charts">${charts}</div>
<p><a href="${toUrl('', { range: isMonth ? undefined : 'month' })}">Show the last ${isMonth ? '24 hours' : '30 days'}</a></p>
${renderNotice(droppedCount > 0 && `Events missing from the timelines: ${formatCount(droppedCount)}. The log reached activityBytesPerDay, or the store failed.`)}
<h2>Most active agents${!isMonth && ' since yesterday'}</h2>${renderRows(rows, 'No agent has called.')}`
}

function renderChart(label: string, values: number[], unit: 'hour' | 'day'): Html {
  const peak = Math.max(...values)
  const bars = values.map((value, index) => {
    const height = value && Math.max(2, Math.round((value / peak) * 60))
    return html`<rect x="${index * 10}" y="${60 - height}" width="8" height="${height}"><title>${formatCount(value)}</title></rect>`
  })
  return html`<figure${label === 'Rejections' && html` class="failure"`}><figcaption>${label} <strong>${formatCount(sum(values))}</strong></figcaption>
<svg viewBox="0 0 ${values.length * 10} 60" preserveAspectRatio="none" role="img" aria-label="${label} per ${unit}, oldest first: ${values.join(', ')}">${bars}</svg>
<p class="axis soft"><span>${values.length} ${unit}s ago</span><span>Peak ${formatCount(peak)}</span><span>Now</span></p></figure>`
}

function rankAgents(days: DailyActivity[]): [string, number][] {
  const totals = new Map<string, number>()
  for (const [agentId, count] of days.flatMap(({ agents }) => agents))
    totals.set(agentId, (totals.get(agentId) ?? 0) + count)
  return [...totals].sort((a, b) => b[1] - a[1]).slice(0, 10)
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

import {
  createTranslator,
  getLanguage,
  type Html,
  html,
  type Reply,
  type RequestContext,
  renderPage,
} from '@poppy-kit/core'
import type { Connections } from '../consent/connections.ts'
import { getPagePath } from '../locations.ts'
import type { AgentDisplayInfo } from '../options.ts'
import { renderAgentCard } from './agent-card.ts'
import { renderScopeList } from './scopes.ts'
import { formatRelativeTime } from './time.ts'

const strings = {
  en: {
    'agents.title': 'Connected agents',
    'agents.some': 'These agents can use your account, {account}.',
    'agents.none': 'No agent can use your account, {account}.',
    'agents.connected': 'Connected',
    'agents.lastUsed': 'Last used',
    'agents.disconnect': 'Disconnect',
    'agents.back': 'Back to {site}',
    'agents.disconnected': 'Agent disconnected',
    'agents.disconnected.explanation': 'This agent can no longer use your account, {account}.',
    'agents.others': 'See your other agents',
  },
  ca: {
    'agents.title': 'Agents connectats',
    'agents.some': 'Aquests agents poden fer servir el teu compte, {account}.',
    'agents.none': 'Cap agent no pot fer servir el teu compte, {account}.',
    'agents.connected': 'Connectat',
    'agents.lastUsed': 'Últim ús',
    'agents.disconnect': 'Desconnecta',
    'agents.back': 'Torna a {site}',
    'agents.disconnected': 'Agent desconnectat',
    'agents.disconnected.explanation': 'Aquest agent ja no pot fer servir el teu compte, {account}.',
    'agents.others': 'Mostra els altres agents',
  },
  es: {
    'agents.title': 'Agentes conectados',
    'agents.some': 'Estos agentes pueden usar tu cuenta, {account}.',
    'agents.none': 'Ningún agente puede usar tu cuenta, {account}.',
    'agents.connected': 'Conectado',
    'agents.lastUsed': 'Último uso',
    'agents.disconnect': 'Desconectar',
    'agents.back': 'Volver a {site}',
    'agents.disconnected': 'Agente desconectado',
    'agents.disconnected.explanation': 'Este agente ya no puede usar tu cuenta, {account}.',
    'agents.others': 'Ver tus otros agentes',
  },
}

export function renderDisconnectForm(ctx: RequestContext, agent: AgentDisplayInfo, token: string): Html {
  const label = createTranslator(ctx, strings)('agents.disconnect')
  return html`<form class="guarded actions" action="${getPagePath(ctx.site, 'agents')}" method="post">
<input type="hidden" name="agent" value="${agent.id}">
<input type="hidden" name="name" value="${agent.name}">
<input type="hidden" name="token" value="${token}">
<button class="secondary" aria-label="${label} ${agent.name}, ${agent.domain}">${label}</button>
</form>`
}

/** With `disconnected`, renders a confirmation that has no button, so that a second tap cannot disconnect another agent. */
export function renderAgentsPage(
  ctx: RequestContext,
  view: Connections,
  disconnected?: AgentDisplayInfo,
): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const language = getLanguage(ctx)
  const action = getPagePath(site, 'agents')
  const account = view.account.name
  const entries = view.connections.map(
    ({ agent, scopes, connectedAt, lastUsedAt }) => html`<div class="entry">
${renderAgentCard(agent)}
${renderScopeList(scopes)}
<dl>
<dt>${t('agents.connected')}</dt><dd>${formatRelativeTime(language, connectedAt)}</dd>
<dt>${t('agents.lastUsed')}</dt><dd>${formatRelativeTime(language, lastUsedAt)}</dd>
</dl>
${renderDisconnectForm(ctx, agent, view.token)}
</div>`,
  )
  const summary = html`<p>${t(entries.length > 0 ? 'agents.some' : 'agents.none', { account })}</p>`
  const body = disconnected
    ? html`${renderAgentCard(disconnected)}
${entries.length === 0 ? summary : html`<p>${t('agents.disconnected.explanation', { account })}</p><p><a class="link" href="${action}">${t('agents.others')}</a></p>`}`
    : html`${summary}${entries}`
  return renderPage(ctx, {
    name: 'agents',
    title: t(disconnected ? 'agents.disconnected' : 'agents.title'),
    content: html`${body}<p><a class="link" href="${site.urls.proxyPrefix}/">${t('agents.back', { site: site.name })}</a></p>`,
    data: { ...view, action, disconnected },
    hasGuardedForm: true,
  })
}

import { createTranslator, html, type Reply, type RequestContext, renderPage } from '@poppy-kit/core'
import type { SignInResult } from '../consent/result.ts'
import { getPagePath } from '../locations.ts'
import { renderAgentCard } from './agent-card.ts'
import { renderDisconnectForm } from './agents-page.ts'
import { renderScopeList } from './scopes.ts'

const strings = {
  en: {
    'device.approved': 'You allowed this agent',
    'device.denied': 'The agent was not connected',
    'device.close': 'You can close this page and go back to your agent.',
    'device.manage': 'See your connected agents',
    'result.deniedWithAccess': 'You denied this request, but the agent still has access',
    'result.ended': 'The permission from this request has ended',
    'result.answered': 'This request was already answered',
    'result.repeated': 'You have already answered this request.',
    'result.ignored': 'This request was already answered, so your last choice changed nothing.',
    'result.waiting': 'The agent still has to finish connecting.',
    'result.access': 'The agent is connected to your account, {account}. It can:',
    'result.noAccess': 'The agent has no access to your account, {account}.',
    'result.askAgain': 'To choose again, ask your agent for a new link.',
    'result.continue': 'Return to your agent',
  },
  ca: {
    'device.approved': 'Has donat permís a aquest agent',
    'device.denied': 'L’agent no s’ha connectat',
    'device.close': 'Pots tancar aquesta pàgina i tornar al teu agent.',
    'device.manage': 'Mostra els agents connectats',
    'result.deniedWithAccess': 'Has denegat aquesta sol·licitud, però l’agent encara té accés',
    'result.ended': 'El permís d’aquesta sol·licitud s’ha acabat',
    'result.answered': 'Aquesta sol·licitud ja s’ha respost',
    'result.repeated': 'Ja has respost aquesta sol·licitud.',
    'result.ignored': 'Aquesta sol·licitud ja s’havia respost, així que la teva última tria no ha canviat res.',
    'result.waiting': 'L’agent encara ha d’acabar de connectar-se.',
    'result.access': 'L’agent està connectat al teu compte, {account}. Pot:',
    'result.noAccess': 'L’agent no té accés al teu compte, {account}.',
    'result.askAgain': 'Per tornar a triar, demana un enllaç nou al teu agent.',
    'result.continue': 'Torna al teu agent',
  },
  es: {
    'device.approved': 'Has dado permiso a este agente',
    'device.denied': 'El agente no se ha conectado',
    'device.close': 'Puedes cerrar esta página y volver a tu agente.',
    'device.manage': 'Ver los agentes conectados',
    'result.deniedWithAccess': 'Has denegado esta solicitud, pero el agente aún tiene acceso',
    'result.ended': 'El permiso de esta solicitud ha terminado',
    'result.answered': 'Esta solicitud ya se ha respondido',
    'result.repeated': 'Ya has respondido a esta solicitud.',
    'result.ignored': 'Esta solicitud ya se había respondido, así que tu última elección no ha cambiado nada.',
    'result.waiting': 'El agente aún tiene que terminar de conectarse.',
    'result.access': 'El agente está conectado a tu cuenta, {account}. Puede:',
    'result.noAccess': 'El agente no tiene acceso a tu cuenta, {account}.',
    'result.askAgain': 'Para volver a elegir, pide un enlace nuevo a tu agente.',
    'result.continue': 'Volver a tu agente',
  },
}

const TITLE_KEYS = {
  allowed: 'device.approved',
  connected: 'device.approved',
  ended: 'result.ended',
  denied: 'device.denied',
  answered: 'result.answered',
} as const

/** Renders a decided request. `isSubmissionIgnored` is true after a submission that changed nothing. */
export function renderResultPage(
  ctx: RequestContext,
  result: SignInResult,
  isSubmissionIgnored: boolean,
): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const { state, method, agent, access, callbackForm } = result
  const hasAccess = Boolean(access?.scopes.length)
  const approved = state === 'allowed' || state === 'connected'
  const isFinal = state !== 'allowed'
  const notice = isSubmissionIgnored
    ? t('result.ignored')
    : method === 'direct' && isFinal && state !== 'answered' && t('result.repeated')
  const accessSummary =
    access &&
    (hasAccess
      ? html`<p>${t('result.access', { account: access.accountName })}</p>${renderScopeList(access.scopes)}`
      : isFinal && html`<p>${t('result.noAccess', { account: access.accountName })}</p>`)
  const callback =
    callbackForm &&
    html`<form class="guarded actions" action="${getPagePath(site, 'consent')}" method="post">
<input type="hidden" name="request" value="${callbackForm.request}">
<input type="hidden" name="token" value="${callbackForm.token}">
<input type="hidden" name="resend" value="true">
${callbackForm.scopes.map((scope) => html`<input type="hidden" name="scope" value="${scope}">`)}
<button name="decision" value="${approved ? 'allow' : 'deny'}">${t('result.continue')}</button>
</form>`
  const content = html`${renderAgentCard(agent)}
${notice && html`<p class="notice">${notice}</p>`}
${!isFinal && html`<p>${t('result.waiting')}</p>`}
${accessSummary}
${!approved && html`<p>${t('result.askAgain')}</p>`}
${callback ?? html`<p>${t('device.close')}</p>`}
${access && hasAccess && renderDisconnectForm(ctx, agent, access.token)}
<p><a class="link" href="${getPagePath(site, 'agents')}">${t('device.manage')}</a></p>`
  return renderPage(ctx, {
    name: method === 'device' ? 'device-done' : 'sign-in-result',
    title: t(state === 'denied' && hasAccess ? 'result.deniedWithAccess' : TITLE_KEYS[state]),
    content,
    data: { ...result, approved },
    hasGuardedForm: true,
  })
}

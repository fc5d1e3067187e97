import { createTranslator, getLanguage, html, type Reply, type RequestContext, renderPage } from '@poppy-kit/core'
import type { Consent } from '../consent/consent.ts'
import { getPagePath } from '../locations.ts'
import { renderAgentCard } from './agent-card.ts'
import { renderScopeList } from './scopes.ts'
import { formatDuration } from './time.ts'

const strings = {
  en: {
    'consent.title': 'Connect an agent to your {site} account?',
    'consent.warning': 'Continue only if you have just asked this agent to connect. If someone sent you here, deny.',
    'consent.code': 'Check that your agent shows this code:',
    'consent.scopes': 'Allow it to',
    'consent.irreversible': 'Cannot be undone',
    'consent.personalData': 'Personal data',
    'consent.account': 'Account',
    'consent.duration': 'Access for',
    'consent.returnsTo': 'Returns to',
    'consent.thisDevice': 'An app on this device',
    'consent.allow': 'Allow',
    'consent.deny': 'Deny',
    'consent.manage': 'You can disconnect it at any time.',
    'consent.granted': 'It already has this access, and keeps it if you deny:',
    'consent.noScope': 'Tick at least one permission, or choose Deny.',
    'consent.switchAccount': 'Use another account',
  },
  ca: {
    'consent.title': 'Vols connectar un agent al teu compte de {site}?',
    'consent.warning':
      "Continua només si acabes de demanar a aquest agent que es connecti. Si algú t'ha enviat aquí, denega-ho.",
    'consent.code': 'Comprova que el teu agent mostra aquest codi:',
    'consent.scopes': 'Permet-li',
    'consent.irreversible': 'No es pot desfer',
    'consent.personalData': 'Dades personals',
    'consent.account': 'Compte',
    'consent.duration': 'Accés durant',
    'consent.returnsTo': 'Torna a',
    'consent.thisDevice': "Una aplicació d'aquest dispositiu",
    'consent.allow': 'Permet',
    'consent.deny': 'Denega',
    'consent.manage': 'El pots desconnectar quan vulguis.',
    'consent.granted': 'Ja té aquest accés, i el conserva si ho denegues:',
    'consent.noScope': 'Marca almenys un permís o tria Denega.',
    'consent.switchAccount': 'Fes servir un altre compte',
  },
  es: {
    'consent.title': '¿Conectar un agente a tu cuenta de {site}?',
    'consent.warning':
      'Continúa solo si acabas de pedir a este agente que se conecte. Si alguien te ha enviado aquí, deniégalo.',
    'consent.code': 'Comprueba que tu agente muestra este código:',
    'consent.scopes': 'Permítele',
    'consent.irreversible': 'No se puede deshacer',
    'consent.personalData': 'Datos personales',
    'consent.account': 'Cuenta',
    'consent.duration': 'Acceso durante',
    'consent.returnsTo': 'Vuelve a',
    'consent.thisDevice': 'Una aplicación de este dispositivo',
    'consent.allow': 'Permitir',
    'consent.deny': 'Denegar',
    'consent.manage': 'Puedes desconectarlo cuando quieras.',
    'consent.granted': 'Ya tiene este acceso, y lo conserva si lo deniegas:',
    'consent.noScope': 'Marca al menos un permiso o elige Denegar.',
    'consent.switchAccount': 'Usar otra cuenta',
  },
}

/** The built-in strings never interpolate the agent's name, which could be mistaken for the company's own text. */
export function renderConsentPage(
  ctx: RequestContext,
  consent: Consent,
  options: { isScopeMissing: boolean; switchAccountUrl?: string },
): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const { agent, account, userCode, returnsTo, grantedScopes } = consent
  const { isScopeMissing, switchAccountUrl } = options
  const action = getPagePath(site, 'consent')
  const scopes = consent.scopes.map(({ name, description, changes, personalData }) => {
    const tags = [
      changes === 'irreversible' && html`<span class="tag warn">${t('consent.irreversible')}</span> `,
      personalData && html`<span class="tag">${t('consent.personalData')}</span>`,
    ]
    return html`<label class="choice">
<input type="checkbox" name="scope" value="${name}"${changes !== 'irreversible' && !isScopeMissing && html` checked`}>
<span>${description} ${tags.some(Boolean) && html`<span class="tags">${tags}</span>`}</span>
</label>`
  })
  // Enter on a checkbox activates the first submit button, and method `dialog` does nothing outside a dialog element.
  // A disabled button would not work: Chromium skips it.
  const content = html`${renderAgentCard(agent)}
<p class="notice">${t('consent.warning')}</p>
${userCode && html`<p>${t('consent.code')} <strong class="code">${userCode}</strong></p>`}
${grantedScopes.length > 0 && html`<p>${t('consent.granted')}</p>${renderScopeList(grantedScopes)}`}
${isScopeMissing && html`<p class="problem" role="alert">${t('consent.noScope')}</p>`}
<form class="guarded" action="${action}" method="post">
<button formmethod="dialog" hidden></button>
${userCode && html`<input type="hidden" name="user_code" value="${userCode}">`}
<input type="hidden" name="request" value="${consent.request}">
<input type="hidden" name="token" value="${consent.token}">
<fieldset><legend>${t('consent.scopes')}</legend>${scopes}</fieldset>
<dl>
<dt>${t('consent.account')}</dt><dd><bdi>${account.name}</bdi>${switchAccountUrl && html`<br><a class="link" href="${switchAccountUrl}">${t('consent.switchAccount')}</a>`}</dd>
<dt>${t('consent.duration')}</dt><dd>${formatDuration(getLanguage(ctx), consent.accessSeconds)}</dd>
${returnsTo && html`<dt>${t('consent.returnsTo')}</dt><dd>${returnsTo.local ? t('consent.thisDevice') : returnsTo.host}</dd>`}
</dl>
<div class="actions">
<button name="decision" value="deny" class="secondary">${t('consent.deny')}</button>
<button name="decision" value="allow">${t('consent.allow')}</button>
</div>
</form>
<p class="soft"><a class="link" href="${getPagePath(site, 'agents')}">${t('consent.manage')}</a></p>`
  const title = t('consent.title', { site: site.name, agent: agent.name })
  return renderPage(ctx, {
    name: 'consent',
    title,
    content,
    data: { ...consent, ...options, action },
    hasGuardedForm: true,
  })
}

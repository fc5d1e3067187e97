import { createTranslator, html, type Reply, type RequestContext, renderPage } from '@poppy-kit/core'
import { getPagePath } from '../locations.ts'

const strings = {
  en: {
    'device.title': 'Connect an agent to your {site} account',
    'device.warning':
      'Continue only if you have just asked your agent to connect. Never enter a code from someone else.',
    'device.label': 'The code from your agent',
    'device.wrong': 'That code is wrong or has expired. Check it, or ask your agent for a new one.',
    'device.submit': 'Continue',
  },
  ca: {
    'device.title': 'Connecta un agent al teu compte de {site}',
    'device.warning':
      "Continua només si acabes de demanar al teu agent que es connecti. No introdueixis mai el codi d'una altra persona.",
    'device.label': 'El codi del teu agent',
    'device.wrong': "El codi és incorrecte o ha caducat. Revisa'l o demana'n un de nou al teu agent.",
    'device.submit': 'Continua',
  },
  es: {
    'device.title': 'Conecta un agente a tu cuenta de {site}',
    'device.warning':
      'Continúa solo si acabas de pedir a tu agente que se conecte. No introduzcas nunca el código de otra persona.',
    'device.label': 'El código de tu agente',
    'device.wrong': 'El código es incorrecto o ha caducado. Revísalo o pide uno nuevo a tu agente.',
    'device.submit': 'Continuar',
  },
}

/** Renders the user code form, with an error message if `rejectedCode` is defined. */
export function renderUserCodePage(ctx: RequestContext, rejectedCode: string | undefined): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const action = getPagePath(site, 'device')
  const enteredCode = rejectedCode?.slice(0, 20)
  const content = html`<p class="notice">${t('device.warning')}</p>
<form action="${action}" method="get">
<label class="field">${t('device.label')}
<input class="code" name="user_code" value="${enteredCode}" placeholder="XXXX-XXXX" required autocomplete="off"
 autocapitalize="characters" spellcheck="false"${enteredCode && html` aria-invalid="true" aria-describedby="problem"`}>
</label>
${enteredCode && html`<p class="problem" id="problem" role="alert">${t('device.wrong')}</p>`}
<div class="actions"><button>${t('device.submit')}</button></div>
</form>`
  const title = t('device.title', { site: site.name })
  return renderPage(ctx, {
    name: 'device',
    title,
    content,
    data: { action, typed: enteredCode },
    status: enteredCode ? 400 : 200,
  })
}

import { createTranslator, html, type Reply, type RequestContext, renderPage, setErrorPageText } from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'

const strings = {
  en: {
    'join.title': 'Continue to {site}',
    'join.explanation': "This page is for a personal agent's own browser. If you came here yourself, you can close it.",
    'join.submit': 'Continue',
    'join.failed': 'Only an agent can continue from that page',
    'join.failed.advice':
      'No agent has prepared this browser, or it took too long. Nothing has changed, and you can use {site} as usual.',
  },
  ca: {
    'join.title': 'Continua cap a {site}',
    'join.explanation': "Aquesta pàgina és per al navegador d'un agent personal. Si hi has arribat tu, la pots tancar.",
    'join.submit': 'Continua',
    'join.failed': 'Només un agent pot continuar des d’aquella pàgina',
    'join.failed.advice':
      'Cap agent no ha preparat aquest navegador, o ha trigat massa. No ha canviat res i pots fer servir {site} com sempre.',
  },
  es: {
    'join.title': 'Continuar a {site}',
    'join.explanation': 'Esta página es para el navegador de un agente personal. Si has llegado tú, puedes cerrarla.',
    'join.submit': 'Continuar',
    'join.failed': 'Solo un agente puede continuar desde esa página',
    'join.failed.advice':
      'Ningún agente ha preparado este navegador, o ha tardado demasiado. No ha cambiado nada y puedes usar {site} como siempre.',
  },
}

/** Rethrows `error`, with text for a user who submitted the join page if it is `invalid_request`. */
export function explainJoinError(ctx: RequestContext, error: unknown): never {
  if (!(error instanceof ProtocolError) || error.code !== 'invalid_request') throw error
  const t = createTranslator(ctx, strings)
  throw setErrorPageText(error, { title: t('join.failed'), advice: t('join.failed.advice', { site: ctx.site.name }) })
}

/** The form never submits itself: the agent must authorize its code first. */
export function renderJoinPage(ctx: RequestContext, code: string, headers: Reply['headers']): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const action = site.urls.proxyPrefix + site.urls.path('join')
  const content = html`<p>${t('join.explanation')}</p>
<form action="${action}" method="post">
<input type="hidden" name="code" value="${code}">
<button>${t('join.submit')}</button>
</form>`
  return renderPage(ctx, {
    name: 'join',
    title: t('join.title', { site: site.name }),
    content,
    data: { action, code },
    headers,
  })
}

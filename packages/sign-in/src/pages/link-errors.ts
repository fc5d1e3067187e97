import { createTranslator, type Form, type RequestContext, setErrorPageText } from '@poppy-kit/core'
import { invalidRequest, ProtocolError } from '@poppy-kit/protocol'
import { getPagePath } from '../locations.ts'

const strings = {
  en: {
    'link.incomplete': 'This link is incomplete',
    'link.incomplete.advice':
      'Part of it was lost or changed on the way. Open the whole link again, or ask your agent for a new one.',
    'link.otherBrowser': 'This link is open in another browser',
    'link.otherBrowser.advice':
      'Continue where you first opened it, such as in your chat app, or ask your agent for a new link.',
    'link.agents': 'See your connected agents',
    'link.reopen': 'Open the page again',
    'device.limited': 'Too many wrong codes',
    'device.limited.advice':
      'To protect your account, no code is accepted for {minutes} min. After that, ask your agent for a new code.',
  },
  ca: {
    'link.incomplete': 'Aquest enllaç és incomplet',
    'link.incomplete.advice':
      'Se n’ha perdut o canviat una part pel camí. Torna a obrir l’enllaç sencer o demana’n un de nou al teu agent.',
    'link.otherBrowser': 'Aquest enllaç està obert en un altre navegador',
    'link.otherBrowser.advice':
      'Continua on l’has obert primer, per exemple a l’aplicació de xat, o demana un enllaç nou al teu agent.',
    'link.agents': 'Mostra els agents connectats',
    'link.reopen': 'Torna a obrir la pàgina',
    'device.limited': 'Massa codis incorrectes',
    'device.limited.advice':
      'Per protegir el teu compte, no s’acceptarà cap codi durant {minutes} min. Després, demana un codi nou al teu agent.',
  },
  es: {
    'link.incomplete': 'Este enlace está incompleto',
    'link.incomplete.advice':
      'Una parte se ha perdido o ha cambiado por el camino. Vuelve a abrir el enlace completo o pide uno nuevo a tu agente.',
    'link.otherBrowser': 'Este enlace está abierto en otro navegador',
    'link.otherBrowser.advice':
      'Continúa donde lo abriste primero, por ejemplo en tu aplicación de chat, o pide un enlace nuevo a tu agente.',
    'link.agents': 'Ver los agentes conectados',
    'link.reopen': 'Volver a abrir la página',
    'device.limited': 'Demasiados códigos incorrectos',
    'device.limited.advice':
      'Para proteger tu cuenta, no se aceptará ningún código durante {minutes} min. Después, pide un código nuevo a tu agente.',
  },
}

export function getLinkErrorText(
  ctx: RequestContext,
  state: 'incomplete' | 'other-browser',
): { title: string; advice: string } {
  const t = createTranslator(ctx, strings)
  const key = state === 'incomplete' ? 'link.incomplete' : 'link.otherBrowser'
  return { title: t(key), advice: t(`${key}.advice`) }
}

/** Makes the error page of `error` describe `state`. An expired link uses the strings of `request_expired`. */
export function explainLinkError(
  ctx: RequestContext,
  state: 'incomplete' | 'other-browser' | 'expired',
  error: ProtocolError,
): ProtocolError {
  if (state !== 'expired') return setErrorPageText(error, getLinkErrorText(ctx, state))
  const label = createTranslator(ctx, strings)('link.agents')
  return setErrorPageText(error, { link: { url: getPagePath(ctx.site, 'agents'), label } })
}

/** A parameter is missing if the link was truncated, or if its `&` was escaped as `&amp;`. */
export function requireLinkParameter(ctx: RequestContext, query: Form, name: string): string {
  const value = query.get(name)
  if (value === undefined)
    throw explainLinkError(ctx, 'incomplete', invalidRequest(`The ${name} parameter is missing.`))
  return value
}

/** Rethrows `error`, with a link to the form's page at `url` if it is `stale_form`. */
export function explainStaleForm(ctx: RequestContext, error: unknown, url: string): never {
  if (!(error instanceof ProtocolError) || error.code !== 'stale_form') throw error
  throw setErrorPageText(error, { link: { url, label: createTranslator(ctx, strings)('link.reopen') } })
}

/** Rethrows `error`, with the reason and the waiting time if it is the limit on incorrect user codes. */
export function explainAttemptLimit(ctx: RequestContext, error: unknown): never {
  if (!(error instanceof ProtocolError) || error.code !== 'rate_limited') throw error
  const t = createTranslator(ctx, strings)
  throw setErrorPageText(error, { title: t('device.limited'), advice: t('device.limited.advice') })
}

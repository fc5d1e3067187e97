import type { ProtocolError } from '@poppy-kit/protocol'
import type { Reply } from '../http/reply.ts'
import type { RequestContext } from '../http/request-context.ts'
import { type Html, html } from './html.ts'
import { renderPage } from './page.ts'
import { createTranslator } from './strings.ts'

/** A title for each error code, and advice for the errors that an end user can act on. */
const strings = {
  en: {
    'error.title': 'That did not work',
    'error.sign_in_required': 'Sign-in is needed',
    'error.insufficient_scope': 'More permission is needed',
    'error.rate_limited': 'Too many requests',
    'error.rate_limited.advice': 'Try again in {minutes} min.',
    'error.invalid_client': 'This agent cannot connect',
    'error.invalid_client.advice': 'This link gave it no access. Ask your agent for a new link.',
    'error.request_expired': 'This link has expired',
    'error.request_expired.advice': 'If your agent is not connected yet, ask it to connect again.',
    'error.stale_form': 'Nothing was changed',
    'error.stale_form.advice': 'Your login may have changed, or cookies may be off. Open the page again.',
    'error.advice': 'Go back and try again. If your agent sent you here, ask it what to do next.',
    'error.details': 'Details for developers',
    'error.home': 'Go to {site}',
  },
  ca: {
    'error.title': 'No ha funcionat',
    'error.sign_in_required': 'Cal iniciar la sessió',
    'error.insufficient_scope': 'Calen més permisos',
    'error.rate_limited': 'Massa sol·licituds',
    'error.rate_limited.advice': 'Torna-ho a provar d’aquí a {minutes} min.',
    'error.invalid_client': 'Aquest agent no es pot connectar',
    'error.invalid_client.advice': 'Aquest enllaç no li ha donat cap accés. Demana’n un de nou al teu agent.',
    'error.request_expired': 'Aquest enllaç ha caducat',
    'error.request_expired.advice': 'Si el teu agent encara no està connectat, demana-li que ho torni a provar.',
    'error.stale_form': "No s'ha canviat res",
    'error.stale_form.advice': 'Potser ha canviat la sessió o tens les galetes desactivades. Torna a obrir la pàgina.',
    'error.advice': 'Torna enrere i prova-ho de nou. Si t’hi ha enviat el teu agent, pregunta-li com continuar.',
    'error.details': 'Detalls per a desenvolupadors (en anglès)',
    'error.home': 'Ves a {site}',
  },
  es: {
    'error.title': 'No ha funcionado',
    'error.sign_in_required': 'Es necesario iniciar sesión',
    'error.insufficient_scope': 'Se necesitan más permisos',
    'error.rate_limited': 'Demasiadas solicitudes',
    'error.rate_limited.advice': 'Vuelve a intentarlo dentro de {minutes} min.',
    'error.invalid_client': 'Este agente no puede conectarse',
    'error.invalid_client.advice': 'Este enlace no le ha dado ningún acceso. Pide uno nuevo a tu agente.',
    'error.request_expired': 'Este enlace ha caducado',
    'error.request_expired.advice': 'Si tu agente aún no está conectado, pídele que vuelva a intentarlo.',
    'error.stale_form': 'No se ha cambiado nada',
    'error.stale_form.advice':
      'Puede que haya cambiado la sesión o que tengas las cookies desactivadas. Vuelve a abrir la página.',
    'error.advice': 'Vuelve atrás e inténtalo de nuevo. Si te ha enviado tu agente, pregúntale cómo continuar.',
    'error.details': 'Detalles para desarrolladores (en inglés)',
    'error.home': 'Ir a {site}',
  },
}

/** Translated plain text that replaces the defaults of the error page. */
export interface ErrorPageText {
  /** The heading. */
  title?: string
  /** What the user can do. `{minutes}` is replaced with the error's `Retry-After`. */
  advice?: string
  /** The next step, which precedes the link to the home page. */
  link?: { url: string; label: string }
}

const pageTexts = new WeakMap<ProtocolError, ErrorPageText>()

/** Sets the text that the error page shows for `error`, and returns `error`. JSON responses and events are unchanged. */
export function setErrorPageText(error: ProtocolError, text: ErrorPageText): ProtocolError {
  pageTexts.set(error, text)
  return error
}

/** Renders an error's English description and code in a disclosure element. */
export function renderErrorDetails(ctx: RequestContext, code: string, description?: string, isOpen = false): Html {
  const t = createTranslator(ctx, strings)
  return html`<details class="soft"${isOpen && html` open`}><summary>${t('error.details')}</summary>
<p lang="en">${description && html`${description}<br>`}<code>${code}</code></p></details>`
}

/** Renders an error for a browser. An agent sees the description, which names any missing scopes (1.0 §6). */
export function renderErrorPage(ctx: RequestContext, error: ProtocolError): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const translate = (key: string, fallback: keyof typeof strings.en): string =>
    t(key in strings.en ? (key as typeof fallback) : fallback)
  const {
    title = translate(`error.${error.code}`, 'error.title'),
    advice: adviceTemplate = translate(`error.${error.code}.advice`, 'error.advice'),
    link,
  } = pageTexts.get(error) ?? {}
  const minutes = Math.ceil(Number(error.headers['Retry-After']) / 60) || 1
  const advice = adviceTemplate.replaceAll('{minutes}', String(minutes))
  return renderPage(ctx, {
    name: 'error',
    title,
    content: html`<p>${advice}</p>
<div class="actions">${link && html`<a class="button" href="${link.url}">${link.label}</a>`}
<a class="button secondary" href="${site.urls.proxyPrefix}/">${t('error.home', { site: site.name })}</a></div>
${renderErrorDetails(ctx, error.code, error.message, Boolean(ctx.auth))}`,
    data: { ...error.toJSON(), advice, link },
    status: error.status,
    headers: error.headers,
  })
}

import {
  createTranslator,
  html,
  type Reply,
  type RequestContext,
  renderErrorDetails,
  renderPage,
} from '@poppy-kit/core'
import type { AgentDisplayInfo } from '../options.ts'
import { renderAgentCard } from './agent-card.ts'
import { getLinkErrorText } from './link-errors.ts'

const strings = {
  en: {
    'return.title': 'This agent could not connect',
    'return.explanation': '{site} cannot accept its request. Nothing was shared. Go back only if you came from it.',
    'return.link': 'Go back to {host}',
  },
  ca: {
    'return.title': "Aquest agent no s'ha pogut connectar",
    'return.explanation':
      "{site} no pot acceptar la seva sol·licitud. No s'ha compartit res. Torna-hi només si en venies.",
    'return.link': 'Torna a {host}',
  },
  es: {
    'return.title': 'Este agente no ha podido conectarse',
    'return.explanation':
      '{site} no puede aceptar su solicitud. No se ha compartido nada. Vuelve solo si venías de él.',
    'return.link': 'Volver a {host}',
  },
}

/**
 * Renders a link in place of the redirect that would return an error to the agent. The error's description may
 * quote the request, so only its code is displayed.
 */
export function renderReturnPage(
  ctx: RequestContext,
  agent: AgentDisplayInfo,
  url: string,
  error: string,
  isLinkIncomplete: boolean,
): Promise<Reply> {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const { title, advice } = isLinkIncomplete
    ? getLinkErrorText(ctx, 'incomplete')
    : { title: t('return.title'), advice: t('return.explanation', { site: site.name }) }
  const content = html`${renderAgentCard(agent)}
<p>${advice}</p>
<p><a class="link" href="${url}">${t('return.link', { host: new URL(url).host })}</a></p>
${renderErrorDetails(ctx, error)}`
  const data = { agent, url, error }
  return renderPage(ctx, { name: 'return', title, content, data, status: 400 })
}

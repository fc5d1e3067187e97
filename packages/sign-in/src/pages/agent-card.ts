import { type Html, html } from '@poppy-kit/core'
import type { AgentDisplayInfo } from '../options.ts'

/** The name and logo are self-asserted, so the domain is always displayed with them. */
export function renderAgentCard({ name, domain, logoFrame }: AgentDisplayInfo): Html {
  const mark = logoFrame
    ? html`<iframe sandbox src="${logoFrame}" width="48" height="48" scrolling="no" tabindex="-1"></iframe>`
    : [...name][0]
  return html`<div class="agent">
<span class="mark" aria-hidden="true">${mark}</span>
<div><bdi class="name">${name}</bdi><span class="domain">${domain}</span></div>
</div>`
}

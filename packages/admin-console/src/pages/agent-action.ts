import { html, redirectReply } from '@poppy-kit/core'
import { ConfigError, invalidRequest } from '@poppy-kit/protocol'
import { renderAgent, renderForm, renderNotice } from '../components.ts'
import type { ConsolePage, ConsoleRequest, View } from '../context.ts'
import { parseEntry } from './agents.ts'

const MAX_REASON_LENGTH = 500

const ACTIONS = {
  block: {
    label: 'Block',
    consequence:
      'Every request is rejected at once, for all of its users. Their sign-ins are kept, and work again if you unblock it.',
  },
  unblock: {
    label: 'Unblock',
    consequence:
      'Its requests are accepted again. Sign-ins that were revoked stay revoked: those users must sign in again.',
  },
  vet: {
    label: 'Vet',
    consequence:
      'It becomes exempt from the default limits, and may use reserved capacity. It gains access to no account.',
  },
  unvet: { label: 'Stop vetting', consequence: 'The default limits apply to it again.' },
  revoke: {
    label: 'Revoke',
    consequence:
      'It is blocked, and every sign-in and Session of all of its users ends. You can unblock it later, but the sign-ins cannot be restored.',
  },
}

export const agentActionPage: ConsolePage = {
  GET: (request) => createConfirmation(request),
  async POST(request, form) {
    const { site, author, toUrl } = request
    const { id, action } = parseTarget(request)
    const reason = form.get('reason')?.trim().slice(0, MAX_REASON_LENGTH)
    if (!reason) return createConfirmation(request, 'Nothing was changed. Enter a reason.')
    try {
      await (action === 'revoke'
        ? site.revokeAgent(id, { author, reason })
        : site.agents[action](id, { author, reason }))
    } catch (error) {
      if (error instanceof ConfigError) return createConfirmation(request, `Nothing was changed. ${error.message}`)
      throw error
    }
    // The next request may reach another process.
    await request.log.flush()
    return redirectReply(toUrl('agent', { id, saved: '1' }))
  },
}

function parseTarget({ query }: ConsoleRequest): { id: string; action: keyof typeof ACTIONS } {
  const [id, action] = [query.require('id'), query.require('action')]
  if (!parseEntry(id)) throw invalidRequest('The id parameter must be a client ID or a domain.')
  if (!Object.hasOwn(ACTIONS, action))
    throw invalidRequest(`The action parameter must be one of ${Object.keys(ACTIONS).join(', ')}.`)
  return { id, action: action as keyof typeof ACTIONS }
}

async function createConfirmation(request: ConsoleRequest, problem?: string): Promise<View> {
  const { site, log, toUrl } = request
  const { id, action } = parseTarget(request)
  const { label, consequence } = ACTIONS[action]
  const isGroup = action !== 'revoke' && (URL.parse(id)?.pathname ?? '/') === '/'
  const fields = html`<label class="field" for="reason">Reason</label>
<input type="text" id="reason" name="reason" required maxlength="${MAX_REASON_LENGTH}" aria-describedby="hint">
<p id="hint" class="soft">It is logged with your name, and the agent does not see it. Leave out customers' details.</p>
<div class="actions"><button>${label}</button><a class="button" href="${toUrl('agent', { id })}">Cancel</a></div>`
  return {
    section: 'agents',
    status: problem ? 400 : 200,
    title: `${label} ${isGroup ? 'every agent at this address' : 'this agent'}?`,
    content: html`${renderNotice(problem)}
<p><strong>${renderAgent(id, (await log.getAgent(id))?.agentName)}</strong><br><span class="soft">${id}${!id.includes('://') && ' and its subdomains'}</span></p>
<p>${consequence}</p>
${renderNotice(action === 'block' && site.policy.configured.reportOnly && 'The site has agents.reportOnly set, so a block is reported but not enforced. Revoking is enforced.')}
${renderForm(request, toUrl('agent-action', { id, action }), fields)}`,
  }
}

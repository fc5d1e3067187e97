import { type AdminConversation, type AdminMessage, type Html, html } from '@poppy-kit/core'
import { renderData, renderTime } from '../components.ts'
import type { ConsoleRequest } from '../context.ts'
import { describeEvents } from '../timeline.ts'

/** Renders the messages, with the handoffs and with the operations of the conversation's Session between them. */
export async function renderTranscript(
  request: ConsoleRequest,
  { id, sessionId, startedAt, messages }: AdminConversation,
): Promise<Html> {
  const { items } = await request.log.listEvents({ sessionId })
  const events = items.filter((event) =>
    'operationId' in event
      ? event.at >= startedAt && event.channel === 'conversation' && event.type !== 'operation.proposed'
      : event.type === 'conversation.handoff' && event.conversationId === id,
  )
  const notes = (await describeEvents(request, events.reverse())).map(({ event: { at }, text, isFailure }) => ({
    at,
    markup: html`<li class="event${isFailure && ' failure'}"><strong>${text}</strong></li>`,
  }))
  const rows = [...messages.map((message) => ({ at: message.at, markup: renderMessage(message) })), ...notes]
  return html`<ol class="messages">${rows.sort((a, b) => Number(a.at) - Number(b.at)).map(({ markup }) => markup)}</ol>`
}

/** Links stay text, because an agent chooses them. */
function renderMessage({ role, author, person, text, data, links = [], disclosures = [], at }: AdminMessage): Html {
  const isHuman = author === 'human'
  const companySender = isHuman ? ['staff', `${person?.name ?? 'A person'} (staff)`] : ['assistant', 'Assistant']
  const [kind, sender] = role === 'user' ? ['user', isHuman ? 'Customer' : "Customer's agent"] : companySender
  const attachments = [...links.map(({ title, url }) => (title ? `${title}: ${url}` : url)), ...disclosures]
  return html`<li class="${kind}"><p class="soft"><strong>${sender}</strong> · ${renderTime(at)}</p>
<p class="text" dir="auto">${text}</p>${data && renderData(data)}${attachments.map((line) => html`<p class="soft">${line}</p>`)}</li>`
}

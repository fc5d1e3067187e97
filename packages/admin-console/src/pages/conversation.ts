import {
  type AdminConversation,
  type AdminConversations,
  type Content,
  type Form,
  html,
  PRIORITY_HIGH,
  redirectReply,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError } from '@poppy-kit/protocol'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import { renderAccountLink, renderAgentLink, renderForm, renderNotice } from '../components.ts'
import { type ConsolePage, type ConsoleRequest, createNotFoundError, type View } from '../context.ts'
import { getInbox } from './inbox.ts'
import { renderTranscript } from './transcript.ts'

const SUBMISSION_TTL_MS = 3_600_000

export const conversationPage: ConsolePage = {
  GET: (request) => createConversationView(request),
  async POST(request, form) {
    const { site, staff, toUrl } = request
    const conversation = await requireConversation(request)
    const { id } = conversation
    const inbox = getInbox(site)
    if (!inbox) throw createNotFoundError('The inbox requires conversations(site, { staff: true }).')
    const text = form.get('text')?.replaceAll('\r\n', '\n').trim()
    const action = form.require('action')
    // A double click or a reload repeats the same submission, which must take effect once.
    const submissions = site.storage.table<true>('admin-submission')
    const submissionId = deriveId(form.require('submission'), action, text ?? '')
    if (await submissions.add(submissionId, true, SUBMISSION_TTL_MS, PRIORITY_HIGH)) {
      try {
        if (action === 'join') await inbox.join(id, { id: getPersonId(request), name: staff.name })
        else await applyReply(request, inbox, conversation, form, text)
      } catch (error) {
        await submissions.delete(submissionId)
        if (!(error instanceof ProtocolError)) throw error
        const problem = error.code === 'not_waiting' ? 'The customer is no longer waiting for a person.' : error.message
        return { ...(await createConversationView(request, problem, text)), status: error.status }
      }
    }
    return redirectReply(`${toUrl('conversation', { id })}#latest`)
  },
}

/** Agents receive this id, so it must not reveal the staff member's account. */
function getPersonId({ staff, csrfToken }: ConsoleRequest): string {
  return deriveId('staff', staff.id, csrfToken)
}

async function applyReply(
  request: ConsoleRequest,
  inbox: AdminConversations,
  conversation: AdminConversation,
  form: Form,
  text: string | undefined,
): Promise<void> {
  const { id, closed, person } = conversation
  const action = form.require('action')
  if (!['send', 'hand-back', 'close'].includes(action))
    throw invalidRequest('The action parameter must be join, send, hand-back or close.')
  if (closed || !person) throw invalidRequest('Nothing was sent, because the conversation is no longer with staff.')
  // The agent attributes a reply to the person who joined. A colleague may only end an abandoned conversation.
  if (text && person.id !== getPersonId(request))
    throw invalidRequest('Nothing was sent, because a colleague has this conversation.')
  if (action === 'send' && !text) throw invalidRequest('Type a reply first.')
  if (action !== 'send' && form.get('seen') !== getLastUserMessageId(conversation))
    throw invalidRequest('A new message has arrived, so nothing was sent or closed. Read it, then try again.')
  if (text) await inbox.reply(id, text)
  if (action === 'close') await inbox.close(id)
  if (action === 'hand-back') await inbox.handBack(id)
}

function getLastUserMessageId({ messages }: AdminConversation): string | undefined {
  return messages.findLast(({ role }) => role === 'user')?.id
}

async function requireConversation({ site, query }: ConsoleRequest): Promise<AdminConversation> {
  const conversation = await site.hooks.adminConversations?.get(query.require('id'))
  if (conversation) return conversation
  throw createNotFoundError('This conversation is no longer stored. It has expired or been erased.')
}

async function createConversationView(request: ConsoleRequest, problem?: string, draft?: string): Promise<View> {
  const conversation = await requireConversation(request)
  const { id, agent, caller, sessionId, closed, person, waitingSince } = conversation
  const url = request.toUrl('conversation', { id })
  const isOwn = !closed && person?.id === getPersonId(request)
  const openStatus = waitingSince ? 'The customer is waiting for a person.' : 'The assistant has this conversation.'
  const staffStatus = person && `${isOwn ? 'You have' : `${person.name ?? 'A colleague'} has`} this conversation.`
  const endButtons = html`<button class="secondary" name="action" value="hand-back">Hand back to the assistant</button>
<button class="secondary" name="action" value="close">Close</button>`
  const replyField = html`<label class="field" for="text">Reply</label><textarea id="text" name="text" rows="3">${draft}</textarea>`
  let controls: Content = false
  if (isOwn) {
    controls = html`${replyField}<div class="actions"><button name="action" value="send">Send</button>${endButtons}</div>
<p class="soft">A reply that you have typed is sent before the conversation is handed back or closed.</p>`
  } else if (!closed && (person || waitingSince)) {
    controls = html`<div class="actions">${person ? endButtons : html`<button name="action" value="join">Join</button>`}</div>`
  }
  const fields = html`<input type="hidden" name="submission" value="${randomId()}">
<span id="seen" data-live><input type="hidden" name="seen" value="${getLastUserMessageId(conversation)}"></span>${controls}`
  return {
    section: 'inbox',
    title: 'Conversation',
    liveUrl: url,
    content: html`<dl><dt>Agent</dt><dd>${renderAgentLink(request, agent.id, agent.name)}</dd>
<dt>Account</dt><dd>${renderAccountLink(request, caller.account)}</dd>
<dt>Activity</dt><dd><a href="${request.toUrl('session', { id: sessionId })}">Session timeline</a></dd></dl>
<div id="transcript" data-live>${await renderTranscript(request, conversation)}</div>
<div id="latest">${renderNotice(problem)}<p id="status" class="soft" role="status" data-live>${closed ? 'This conversation is closed.' : (staffStatus ?? openStatus)}</p>
${!isOwn && draft && html`<p>Your reply, which was not sent:</p><p class="text">${draft}</p>`}
${controls && renderForm(request, `${url}#latest`, fields)}</div>`,
  }
}

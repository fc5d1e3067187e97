import type { Conversation, ConversationEvent, Message } from '@poppy-kit/agent'
import { requestApproval } from './approval.ts'
import { type CommandContext, type CommandHandler, formatJson, requireArgument } from './command-context.ts'
import { formatSignInHint } from './sign-in.ts'

export const sendMessage: CommandHandler = async (context, argumentText, signal) => {
  const message = { text: requireArgument(argumentText, 'say <text>'), author: 'human' } as const
  if (context.conversation?.state.closed === false) await context.conversation.send(message, { signal })
  else context.conversation = await context.session.startConversation(message, { signal })
  await showReply(context, signal)
}

export const waitForEvent: CommandHandler = async (context, _rest, signal) => {
  const conversation = requireConversation(context)
  for await (const event of conversation.stream({ signal })) {
    if (!('id' in event) || (event.type === 'message' && event.message.role === 'user')) continue
    await showEvent(context, event, signal)
    break
  }
  await showReply(context, signal)
}

export const requestHandoff: CommandHandler = async (context, _rest, signal) => {
  await requireConversation(context).handoff({ signal })
  await showReply(context, signal)
}

export const closeConversation: CommandHandler = async (context, _rest, signal) => {
  await requireConversation(context).close({ signal })
  await showReply(context, signal)
  context.conversation = undefined
}

function requireConversation({ conversation }: CommandContext): Conversation {
  if (!conversation) throw new Error('There is no conversation. Start one with: say <text>')
  return conversation
}

async function showReply(context: CommandContext, signal: AbortSignal): Promise<void> {
  const events = await requireConversation(context).reply({ signal })
  for (const event of events) await showEvent(context, event, signal)
  // The company reports the result of an approval in a later message.
  if (events.some((event) => event.type === 'message' && event.message.operation)) await showReply(context, signal)
}

async function showEvent(context: CommandContext, event: ConversationEvent, signal: AbortSignal): Promise<void> {
  const { terminal } = context
  if (event.type === 'message' && event.message.role === 'company') {
    showMessage(context, event.message)
    if (event.message.operation) await requestApproval(context, event.message.operation, signal)
  } else if (event.type === 'authorization') {
    terminal.printLines(`The company needs access to your account. ${formatSignInHint(context, event.scopes)}`)
  } else if (event.type === 'user_requested') {
    terminal.printLines('The company asks to speak with you in person:')
    terminal.printQuoted(event.reason)
  } else if (event.type === 'state') {
    if (event.closed) terminal.printLines('The conversation is closed.')
    else if (event.handoff === 'pending')
      terminal.printLines('The company is looking for a person. To listen, type: wait')
    else
      terminal.printLines(
        event.responder === 'human'
          ? 'A person has joined the conversation.'
          : 'The assistant is responding, and no person is expected.',
      )
  }
}

function showMessage(
  { terminal, company }: CommandContext,
  { author, text, data, links, disclosures, declined }: Message,
): void {
  terminal.printLines(
    author.type === 'human' ? `A person at ${company.domain}:` : `The assistant at ${company.domain}:`,
  )
  const parts = [
    text,
    data && formatJson(data),
    ...links.map(({ title, url }) => `${title ?? 'Link'}: ${url}`),
    ...disclosures.map((notice) => `Notice: ${notice}`),
    declined && `Declined. ${declined.reason ?? ''}`,
  ]
  for (const part of parts) if (part) terminal.printQuoted(part)
}

import { type AuthSnapshot, isAuthorized, type SiteContext } from '@poppy-kit/core'
import { ConfigError, describeIssue } from '@poppy-kit/protocol'
import { z } from 'zod'
import { toAuthContext } from '../auth-snapshot.ts'
import type { Conversation } from '../storage/conversation.ts'
import { isCompanyExtension, toExtensionFields } from '../storage/extension-content.ts'
import type { StoredMessage } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { Attachments } from '../types.ts'
import { jsonObjectSchema } from '../versions/adapter.ts'

/** Chunks that arrive within this interval are combined into one preview. */
const PREVIEW_INTERVAL_MS = 40

export type Content = Pick<StoredMessage, 'text' | 'operation' | 'operations' | 'extensionVersions' | keyof Attachments>

const attachmentsSchema = z.strictObject({
  data: jsonObjectSchema.optional(),
  links: z.array(z.strictObject({ url: z.string(), title: z.string().trim().min(1).optional() })).optional(),
  disclosures: z.array(z.string().trim().min(1)).optional(),
  extensions: z.record(z.string(), jsonObjectSchema).optional(),
})

export function createInvalidMessageError(fix: string): ConfigError {
  return new ConfigError('invalid_message', fix)
}

/** Validates and normalizes a company message. Returns `undefined` if it is empty. */
export function buildContent(
  { site, settings }: ConversationRepository,
  text: string,
  attachments: Attachments = {},
  recipient?: AuthSnapshot,
): Content | undefined {
  if (typeof text !== 'string')
    throw createInvalidMessageError(`A message's text has type ${typeof text}; expected a string.`)
  const parsed = attachmentsSchema.safeParse(attachments)
  if (!parsed.success)
    throw createInvalidMessageError(`A message's attachments are not valid: ${describeIssue(parsed.error)}.`)
  const { data, links, disclosures, extensions } = parsed.data
  const content = {
    text: text || undefined,
    data,
    links: links?.length ? links.map((link) => ({ ...link, url: site.urls.resolve('A link', link.url) })) : undefined,
    disclosures: disclosures?.length ? disclosures : undefined,
    ...toExtensionFields(extensions, (name) => getContentVersion(site, name, recipient)),
  }
  checkSize(Buffer.byteLength(JSON.stringify(content)), settings.limits.messageBytes)
  return Object.values(content).some(Boolean) ? content : undefined
}

/** Returns the version that `recipient` declared, or else the highest that the site lists. */
function getContentVersion(site: SiteContext, name: string, recipient: AuthSnapshot | undefined): string {
  const listed = isCompanyExtension(name) ? site.registry.getExtensionVersions(site.urls.origin, name) : []
  if (listed.length === 0)
    throw createInvalidMessageError(
      `A message has content for ${JSON.stringify(name)}; expected an extension that discovery({ extensions }) lists.`,
    )
  return recipient?.activeExtensions?.[name] ?? String(Math.max(...listed.map(Number)))
}

/** Concatenates a text stream, and publishes previews to the conversation's event streams as chunks arrive. */
export async function collectStream(
  repository: ConversationRepository,
  { conversationId, messageId, signal }: { conversationId: string; messageId: string; signal: AbortSignal },
  messageText: AsyncIterable<string>,
): Promise<string> {
  if (!(Symbol.asyncIterator in Object(messageText)))
    throw createInvalidMessageError(
      `say() received text of type ${typeof messageText}; expected a string or an async iterable of strings.`,
    )
  let text = ''
  let bytes = 0
  let offset = 0
  let timer: NodeJS.Timeout | undefined
  const preview = (): void => {
    timer = undefined
    if (offset === text.length || signal.aborted) return
    repository.publishChange(conversationId, { messageId, offset, text: text.slice(offset) })
    offset = text.length
    timer = setTimeout(preview, PREVIEW_INTERVAL_MS).unref()
  }
  try {
    for await (const chunk of messageText) {
      signal.throwIfAborted()
      if (typeof chunk !== 'string')
        throw createInvalidMessageError(
          `say() received a chunk of type ${typeof chunk}; expected a string. Map the chunks to their text.`,
        )
      bytes += Buffer.byteLength(chunk)
      checkSize(bytes, repository.settings.limits.messageBytes)
      text += chunk
      if (!timer) preview()
    }
    return text
  } finally {
    clearTimeout(timer)
  }
}

function checkSize(bytes: number, limit: number): void {
  if (bytes > limit)
    throw createInvalidMessageError(
      `A message has ${bytes} bytes; expected at most ${limit} bytes. Split it, or raise limits.messageBytes.`,
    )
}

/** Returns the account if `snapshot` has all of `scopes`. Route guards use the same check. */
export function getAuthorizedAccount(
  site: SiteContext,
  snapshot: AuthSnapshot,
  scopes: readonly string[],
): string | undefined {
  return isAuthorized(toAuthContext(site, snapshot), scopes) ? snapshot.account : undefined
}

/** Appends an `authorization` event for the agent, and a message for human readers (1.0 §8.11). */
export function requestScopes(
  repository: ConversationRepository,
  conversation: Conversation,
  snapshot: AuthSnapshot,
  scopes: string[],
  text?: string,
  messageId?: string,
): void {
  const signedIn = snapshot.account !== undefined
  const { moreAccess, signIn } = repository.settings.texts
  conversation.addNotice(buildContent(repository, text ?? '')?.text ?? (signedIn ? moreAccess : signIn), messageId)
  conversation.appendEvent({ type: 'authorization', signedIn, scopes })
}

export function inviteUser(repository: ConversationRepository, conversation: Conversation, reason: string): void {
  const text = buildContent(repository, reason)?.text
  if (!text)
    throw createInvalidMessageError(
      'askForUser() received an empty reason; expected text that the agent can show to its user.',
    )
  // The user is already present in a Direct Conversation.
  if (!conversation.record.parentId) conversation.appendEvent({ type: 'user_requested', reason: text })
}

import { ID_PATTERN, type JsonObject, type Version } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createNotOfferedError, isTransientError, PoppyError, RefusalError } from '../errors.ts'
import { createJsonPost } from '../http/requests.ts'
import { idSchema, parseResponse } from '../http/response-parsing.ts'
import type { SessionRequest } from '../http/session-http-client.ts'
import { joinUrl } from '../http/urls.ts'
import { generateRandomId } from '../oauth/keys.ts'
import { createOperationV01 } from '../operations/operation-v01.ts'
import type { SessionContext } from '../session-context.ts'
import type { CallOptions } from '../time.ts'
import { createCodecV1, createMessageOperationFactory } from './codec-v1.ts'
import { createCodecV01 } from './codec-v01.ts'
import { ConversationLog } from './conversation-log.ts'
import type { ConversationCodec, ConversationEvent, ConversationState, OutgoingMessage, StreamEvent } from './events.ts'

/** Options for sending a message. */
export interface SendOptions extends CallOptions {
  /** The idempotency key: resending a message with the same `id` has no further effect. The default is random. */
  id?: string
}

/** A conversation with a company. Requests are processed asynchronously, and their results arrive as events. */
export interface Conversation {
  /** The conversation ID. */
  readonly id: string
  /** The ID of the last delivered event. Store it with `id` to resume the conversation. */
  readonly cursor: string | undefined
  /** The state as of the last read. */
  readonly state: ConversationState
  /** Sends a message. A transient failure is retried with the same ID. */
  send(message: string | OutgoingMessage, options?: SendOptions): Promise<void>
  /** Waits until the company has finished working, and returns the new events. */
  reply(options?: CallOptions): Promise<ConversationEvent[]>
  /** Returns the new events. If there are none, long-polls for up to `waitSeconds`. */
  read(options?: CallOptions & { waitSeconds?: number }): Promise<ConversationEvent[]>
  /** Yields events until the conversation closes. Reconnects, and polls if the company does not stream. */
  stream(options?: CallOptions): AsyncGenerator<StreamEvent>
  /** Requests a handoff to a staff member. */
  handoff(options?: CallOptions): Promise<void>
  /** Requests the cancellation of a pending handoff, which the company may ignore. 1.0 only. */
  cancelHandoff(options?: CallOptions): Promise<void>
  /**
   * Opens a Direct Conversation, in which the user writes the messages. `invitation` is the ID of a `user_requested`
   * event; in 1.0 it lets the company send the first message.
   */
  openDirect(
    opening: { message?: string | OutgoingMessage; invitation?: string },
    options?: SendOptions,
  ): Promise<Conversation>
  /** Closes the conversation. */
  close(options?: CallOptions): Promise<void>
}

const MAX_ATTEMPTS = 3
const MAX_RETRY_DELAY_SECONDS = 10
const newConversationSchema = z.object({ conversation_id: idSchema })

function getRoute(context: SessionContext, ...path: string[]): Pick<SessionRequest, 'url' | 'audience'> {
  const { company, services, transport } = context
  const entry = company.conversations
  if (!entry) throw createNotOfferedError(company, 'conversations')
  const url = joinUrl(transport.validateUrl(entry.endpoint).href, ...path)
  return { url, audience: () => services.resolveAudience(entry.endpoint, entry) }
}

/** Retries transient failures, which is safe because the company deduplicates by ID. A 429 is not retried. */
async function postWithRetry(
  context: SessionContext,
  path: string[],
  body: JsonObject,
  signal?: AbortSignal,
): Promise<JsonObject> {
  const route = getRoute(context, ...path)
  for (let attemptCount = 1; ; attemptCount++) {
    try {
      return await context.httpClient.fetchJson({ ...createJsonPost(route.url, body, signal), ...route })
    } catch (error) {
      const delaySeconds = (error instanceof RefusalError && error.retryAfterSeconds) || attemptCount
      if (!isTransientError(error) || attemptCount === MAX_ATTEMPTS || delaySeconds > MAX_RETRY_DELAY_SECONDS)
        throw error
      await context.transport.clock.sleep(delaySeconds * 1000, signal)
    }
  }
}

const CODEC_FACTORIES: Record<Version, (context: SessionContext, conversationId: string) => ConversationCodec> = {
  '0.1': (context) => createCodecV01((value) => createOperationV01(context, value)),
  '1.0': (context, conversationId) =>
    createCodecV1(
      createMessageOperationFactory(context.transport.clock, (body, signal) =>
        postWithRetry(context, [conversationId, 'messages'], body, signal),
      ),
    ),
}

function createCodec(context: SessionContext, conversationId: string): ConversationCodec {
  return CODEC_FACTORIES[context.company.version](context, conversationId)
}

function toOutgoingMessage(message: string | OutgoingMessage, author: OutgoingMessage['author']): OutgoingMessage {
  return { author, ...(typeof message === 'string' ? { text: message } : message) }
}

async function postNewConversation(context: SessionContext, body: JsonObject, signal?: AbortSignal): Promise<string> {
  return parseResponse(newConversationSchema, await postWithRetry(context, [], body, signal), 'The new conversation')
    .conversation_id
}

export async function startConversation(
  context: SessionContext,
  message: string | OutgoingMessage,
  { id = generateRandomId(), signal }: SendOptions,
): Promise<Conversation> {
  const body = createCodec(context, '').encodeMessage(id, toOutgoingMessage(message, 'agent'))
  return createConversation(context, await postNewConversation(context, body, signal))
}

export function createConversation(
  context: SessionContext,
  conversationId: string,
  { cursor, author = 'agent' }: { cursor?: string; author?: OutgoingMessage['author'] } = {},
): Conversation {
  if (!ID_PATTERN.test(conversationId))
    throw new PoppyError(
      'invalid_request',
      `The conversation id must be 1 to 256 letters, digits, - or _; received "${conversationId}".`,
    )
  const { company } = context
  const codec = createCodec(context, conversationId)
  const log = new ConversationLog(context, codec, getRoute(context, conversationId, 'events'), cursor)
  const postControlRequest = async (path: string[], { signal }: CallOptions = {}): Promise<void> => {
    await postWithRetry(context, [conversationId, ...path], codec.encodeControlRequest(generateRandomId()), signal)
  }

  return {
    id: conversationId,
    get cursor() {
      return log.cursor
    },
    get state() {
      return log.state
    },
    async send(message, { id = generateRandomId(), signal } = {}) {
      await postWithRetry(
        context,
        [conversationId, 'messages'],
        codec.encodeMessage(id, toOutgoingMessage(message, author)),
        signal,
      )
    },
    reply: ({ signal } = {}) => log.reply(signal),
    read: ({ waitSeconds = 0, signal } = {}) => log.read(waitSeconds, signal),
    stream: ({ signal } = {}) => log.stream(signal),
    handoff: (options) => postControlRequest(['handoff'], options),
    async cancelHandoff(options) {
      if (!codec.canCancelHandoff)
        throw createNotOfferedError(company, `handoff cancellation in Poppy ${company.version}`)
      await postControlRequest(['handoff', 'cancel'], options)
    },
    close: (options) => postControlRequest(['close'], options),
    async openDirect({ message, invitation }, { id = generateRandomId(), signal } = {}) {
      const invitationId = codec.hasInvitations ? invitation : undefined
      if (message === undefined && !invitationId) {
        throw new PoppyError(
          'invalid_request',
          'openDirect() requires opening.message, or opening.invitation in Poppy 1.0; received neither.',
        )
      }
      const body = message === undefined ? { id } : codec.encodeMessage(id, toOutgoingMessage(message, 'human'))
      const links = { parent_conversation_id: conversationId, user_requested_event_id: invitationId }
      return createConversation(context, await postNewConversation(context, { ...body, ...links }, signal), {
        author: 'human',
      })
    },
  }
}

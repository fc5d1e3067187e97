import { parseJsonObject } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createInvalidResponseError, hasCode, isTransientError, RefusalError } from '../errors.ts'
import { isEventStream, readFrames } from '../http/event-stream.ts'
import { createJsonGet } from '../http/requests.ts'
import { idSchema, optional, parseResponse, rethrowAsInvalidResponse } from '../http/response-parsing.ts'
import type { SessionRequest } from '../http/session-http-client.ts'
import type { SessionContext } from '../session-context.ts'
import {
  type ConversationCodec,
  type ConversationEvent,
  type ConversationState,
  parseEvent,
  type StreamEvent,
} from './events.ts'

const LONG_POLL_SECONDS = 25
const MIN_POLL_MS = 1000
const MAX_EVENTS = 10_000
const MAX_FAILURES = 5

const pageSchema = z.object({
  events: z.array(z.unknown()).default([]),
  cursor: optional(idSchema),
  has_more: z.boolean(),
})
const deltaSchema = z.object({ message_id: idSchema, text: z.string() })
const workingSchema = z.object({ working: z.boolean() })

/** Reads one conversation's events in order and exactly once, even if a read fails partway. */
export class ConversationLog {
  state: ConversationState = { working: true, handoff: 'none', responder: 'agent', closed: false }
  readonly #context: SessionContext
  readonly #codec: ConversationCodec
  readonly #eventsRoute: Pick<SessionRequest, 'url' | 'audience'>
  readonly #seenIds = new Set<string>()
  readonly #undeliveredEvents: ConversationEvent[] = []
  #fetchCursor: string | undefined
  #deliveryCursor: string | undefined

  constructor(
    context: SessionContext,
    codec: ConversationCodec,
    events: Pick<SessionRequest, 'url' | 'audience'>,
    cursor?: string,
  ) {
    this.#context = context
    this.#codec = codec
    this.#eventsRoute = events
    this.#fetchCursor = cursor
    this.#deliveryCursor = cursor
  }

  get cursor(): string | undefined {
    return this.#deliveryCursor
  }

  async read(waitSeconds: number, signal: AbortSignal | undefined): Promise<ConversationEvent[]> {
    await this.#fetchAllPages(this.#undeliveredEvents.length > 0 ? 0 : waitSeconds, signal)
    return [...this.#drainEvents()]
  }

  async reply(signal: AbortSignal | undefined): Promise<ConversationEvent[]> {
    await this.#fetchAllPages(0, signal)
    // No event is logged when `working` ends. If it ends between two polls, the second blocks for its whole wait, so
    // the wait starts at 1 s.
    for (let waitSeconds = 1; this.state.working && !this.state.closed;) {
      const { clock } = this.#context.transport
      const [startedAt, previousCursor] = [clock.now(), this.#fetchCursor]
      await this.#fetchAllPages(waitSeconds, signal)
      waitSeconds = this.#fetchCursor === previousCursor ? Math.min(2 * waitSeconds, LONG_POLL_SECONDS) : 1
      if (this.state.working && this.#fetchCursor === previousCursor) await this.#waitForPollInterval(startedAt, signal)
    }
    return [...this.#drainEvents()]
  }

  async *stream(signal: AbortSignal | undefined): AsyncGenerator<StreamEvent> {
    const { clock } = this.#context.transport
    for (let failureCount = 0; ;) {
      const startedAt = clock.now()
      try {
        // A stream does not report a close that precedes its cursor.
        await this.#fetchAllPages(0, signal)
        failureCount = 0
        yield* this.#drainEvents()
        if (!this.state.closed) yield* this.#readStream(signal)
        if (this.state.closed) return
      } catch (error) {
        const retryAfter = error instanceof RefusalError ? error.retryAfterSeconds : undefined
        if (!(isTransientError(error) || hasCode(error, 'rate_limited')) || ++failureCount > MAX_FAILURES) throw error
        await clock.sleep((retryAfter ?? 2 ** (failureCount - 1)) * 1000, signal)
      }
      await this.#waitForPollInterval(startedAt, signal)
    }
  }

  /** Enforces `MIN_POLL_MS`, since a company may respond to a long poll immediately. */
  async #waitForPollInterval(startedAt: number, signal: AbortSignal | undefined): Promise<void> {
    const { clock } = this.#context.transport
    const remainingMs = startedAt + MIN_POLL_MS - clock.now()
    if (remainingMs > 0) await clock.sleep(remainingMs, signal)
  }

  async #fetchAllPages(waitSeconds: number, signal: AbortSignal | undefined): Promise<void> {
    let hasMore = await this.#bufferPage(await this.#requestEvents(waitSeconds, signal), signal)
    for (let pageCount = 1; hasMore; pageCount++) {
      const previousCursor = this.#fetchCursor
      hasMore = await this.#bufferPage(await this.#requestEvents(0, signal), signal)
      if (hasMore && (this.#fetchCursor === previousCursor || pageCount > MAX_EVENTS))
        throw createInvalidResponseError(
          `has_more is still true after a repeated cursor or ${MAX_EVENTS} pages of events.`,
        )
    }
  }

  async #requestEvents(waitSeconds: number, signal: AbortSignal | undefined, isStreaming = false): Promise<Response> {
    const cursor = this.#fetchCursor
    const request = { ...createJsonGet(new URL(this.#eventsRoute.url), signal), audience: this.#eventsRoute.audience }
    if (cursor) request.url.searchParams.set('cursor', cursor)
    if (waitSeconds > 0) request.url.searchParams.set('wait', String(Math.ceil(waitSeconds)))
    if (isStreaming) request.headers = { accept: 'text/event-stream', ...(cursor && { 'last-event-id': cursor }) }
    try {
      return await this.#context.httpClient.sendOrThrow({ ...request, longPollSeconds: waitSeconds })
    } catch (error) {
      if (!cursor || !hasCode(error, 'cursor_expired')) throw error
      this.#fetchCursor = undefined
      return this.#requestEvents(waitSeconds, signal, isStreaming)
    }
  }

  /** Buffers the events of a page and returns `has_more`. */
  async #bufferPage(response: Response, signal: AbortSignal | undefined): Promise<boolean> {
    const body = await this.#context.transport.readJson(response, 'The page of events', signal)
    const page = parseResponse(pageSchema, body, 'The page of events')
    for (const event of page.events) this.#bufferEvent(event)
    this.#fetchCursor = page.cursor ?? this.#fetchCursor
    // 1.0 §8.5: before the last page, the state may be newer than the events.
    if (!page.has_more) this.state = this.#codec.parseState(body)
    return page.has_more
  }

  #bufferEvent(value: unknown): ConversationEvent | undefined {
    if (this.#undeliveredEvents.length >= MAX_EVENTS)
      throw createInvalidResponseError(`The reply has over ${MAX_EVENTS} events.`)
    const { id, event } = parseEvent(this.#codec, value)
    this.#fetchCursor = id
    if (!event || this.#seenIds.has(id)) return undefined
    this.#seenIds.add(id)
    if (this.#seenIds.size > MAX_EVENTS) this.#seenIds.delete(this.#seenIds.values().next().value as string)
    this.#undeliveredEvents.push(event)
    return event
  }

  *#drainEvents(): Generator<ConversationEvent> {
    for (let event = this.#undeliveredEvents.shift(); event; event = this.#undeliveredEvents.shift()) {
      this.#deliveryCursor = event.id
      yield event
    }
  }

  /** Reads one streaming connection. A company that does not stream treats the request as a long poll. */
  async *#readStream(signal: AbortSignal | undefined): AsyncGenerator<StreamEvent> {
    const { transport } = this.#context
    const response = await this.#requestEvents(LONG_POLL_SECONDS, signal, true)
    if (!isEventStream(response)) {
      await this.#bufferPage(response, signal)
      return yield* this.#drainEvents()
    }
    let isFirstFrame = true
    try {
      for await (const frame of readFrames(transport, response, signal)) {
        const name = frame.event ?? 'message'
        if (!['message', 'text-delta', 'working'].includes(name)) continue
        const data = rethrowAsInvalidResponse(() => parseJsonObject(frame.data, 'The streamed event'))
        const wasWorking = this.state.working
        const isStateNewerThanEvents = isFirstFrame && name === 'working' && wasWorking && data.working === false
        isFirstFrame = false
        if (isStateNewerThanEvents) {
          // A stream starts with the current state. The reply that ended `working` must be delivered first.
          await this.#fetchAllPages(0, signal)
        } else if (name === 'text-delta') {
          const { message_id: messageId, text } = parseResponse(deltaSchema, data, 'The text delta')
          yield { type: 'text-delta', messageId, text }
        } else if (name === 'working') {
          this.state = { ...this.state, ...parseResponse(workingSchema, data, 'The working event') }
        } else if (this.#bufferEvent(data)?.type === 'state') {
          const state = this.#codec.parseState(data)
          this.state = this.#codec.logsWorkingState || state.closed ? state : { ...state, working: wasWorking }
        }
        yield* this.#drainEvents()
        if (this.state.working !== wasWorking) yield { type: 'working', working: this.state.working }
        if (this.state.closed) return
      }
    } catch (error) {
      if (!isTransientError(error)) throw error
    }
    yield { type: 'reconnected' }
  }
}

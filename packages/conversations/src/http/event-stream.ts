import type { ServerResponse } from 'node:http'
import { Readable } from 'node:stream'
import type { Reply } from '@poppy-kit/core'
import { runInBackground } from '@poppy-kit/core'
import type { ConversationRecord } from '../storage/records.ts'
import type { Delta } from '../storage/repository.ts'
import { renderEvent, VERSION_ADAPTERS } from '../versions/index.ts'
import type { EventReader } from './event-reader.ts'
import { isResponseClosed } from './response-state.ts'
import type { Subscriber, SubscriberRegistry } from './subscriber-registry.ts'

const HEADERS = {
  'Content-Type': 'text/event-stream',
  // `no-transform` disables buffering in compression middleware, and `X-Accel-Buffering` disables it in nginx.
  'Cache-Control': 'no-store, no-transform',
  'X-Accel-Buffering': 'no',
}

const COMMENT = ':\n\n'

/** Returns a server-sent events reply that ends at the first heartbeat after `endsAt`. */
export async function streamEvents(
  subscribers: SubscriberRegistry,
  reader: EventReader,
  response: ServerResponse,
  endsAt: number,
): Promise<Reply> {
  const stream = new EventStream(reader, response, endsAt)
  const release = await subscribers.add(stream)
  // The client may have disconnected already, and middleware may still replace the body.
  if (isResponseClosed(response)) release()
  else response.once('close', () => stream.destroy())
  stream.once('close', release)
  stream.notify()
  return { status: 200, headers: HEADERS, body: stream }
}

/** Reads events only as fast as the client consumes them (backpressure), so a slow client causes no buffering. */
class EventStream extends Readable implements Subscriber {
  readonly reader: EventReader
  readonly #response: ServerResponse
  readonly #endsAt: number
  #isStale = false
  #isReading = false
  #isEnded = false
  /** The number of heartbeats since the client last read. */
  #stalledHeartbeatCount = 0
  #working: boolean | undefined
  #enqueuedCount: number
  /** The message being previewed: the length received so far, and the text not yet sent. */
  #preview: { messageId: string; length: number; unsent: string } | undefined
  #lastMessageId: string | undefined

  constructor(reader: EventReader, response: ServerResponse, endsAt: number) {
    super({ highWaterMark: 16 * 1024 })
    this.reader = reader
    this.#response = response
    this.#endsAt = endsAt
    this.#enqueuedCount = reader.lastRead.queuedSoFar
    // Frameworks send the headers with the first bytes of the body.
    this.push(COMMENT)
  }

  override _read(): void {
    this.#stalledHeartbeatCount = 0
    // The buffer shrinks only after this returns.
    if (this.#isStale) queueMicrotask(() => this.notify())
  }

  notify(delta?: Delta): void {
    if (delta && !this.#receiveDelta(delta)) return
    this.#isStale = true
    if (!this.#isReading) runInBackground(this.#catchUp())
  }

  sendHeartbeat(): void {
    if (this.#response.writableNeedDrain && this.#stalledHeartbeatCount++ > 0) this.#response.destroy()
    else if (Date.now() >= this.#endsAt) this.end()
    else this.#send(COMMENT)
  }

  end(): void {
    this.#send(null)
    this.#isEnded = true
  }

  /** A preview with a missing chunk would be misleading, so only a contiguous one from offset 0 is forwarded. */
  #receiveDelta({ messageId, offset, text }: Delta): boolean {
    if (offset === 0 && messageId !== this.#lastMessageId) this.#preview = { messageId, length: 0, unsent: '' }
    const preview = this.#preview
    if (preview?.messageId !== messageId || preview.length !== offset) return false
    preview.length += text.length
    preview.unsent += text
    return true
  }

  async #catchUp(): Promise<void> {
    this.#isReading = true
    try {
      while (this.#isStale && !this.#isEnded && !this.destroyed && this.readableLength < this.readableHighWaterMark) {
        this.#isStale = false
        // Only text received before the authorization check may be sent after it.
        const preview = this.#preview && { ...this.#preview }
        const record = await this.reader.refresh(preview && preview.unsent.length === preview.length)
        await this.#sendEvents(record)
        if (this.reader.isBehind(record)) this.#isStale = true
        else this.#sendCurrentState(record, preview)
      }
    } catch (error) {
      // The client reconnects and receives the error in that response.
      this.end()
      throw error
    } finally {
      this.#isReading = false
    }
  }

  async #sendEvents(record: ConversationRecord): Promise<void> {
    const { id, auth } = this.reader
    const working = record.queue.length > 0 || record.queuedSoFar !== this.#enqueuedCount
    this.#enqueuedCount = record.queuedSoFar
    // `working: false` is sent after the events that the turn produced.
    if (working || this.#working === undefined) this.#sendWorking(working)
    for (const event of await this.reader.readEvents(record)) {
      const rendered = renderEvent(id, event, auth)
      this.#send(`id: ${rendered.id}\ndata: ${JSON.stringify(rendered)}\n\n`)
      if (event.type !== 'message' || event.message.role !== 'company') continue
      this.#lastMessageId = event.message.id
      if (this.#preview?.messageId === event.message.id) this.#preview = undefined
    }
  }

  #sendCurrentState(record: ConversationRecord, checked: { messageId: string; unsent: string } | undefined): void {
    if (checked?.unsent && this.#preview?.messageId === checked.messageId && !record.closed) {
      this.#sendNamed('text-delta', { message_id: checked.messageId, text: checked.unsent })
      this.#preview.unsent = this.#preview.unsent.slice(checked.unsent.length)
    }
    this.#sendWorking(record.queue.length > 0)
    if (record.closed) this.end()
  }

  /** 1.0 §8.6. Draft 0.1 has `state` events for this. */
  #sendWorking(working: boolean): void {
    if (working !== this.#working && !VERSION_ADAPTERS[this.reader.auth.caller.version].logsWorkingState)
      this.#sendNamed('working', { working })
    this.#working = working
  }

  #sendNamed(name: string, data: object): void {
    this.#send(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`)
  }

  #send(text: string | null): void {
    if (!this.#isEnded && !this.destroyed) this.push(text)
  }
}

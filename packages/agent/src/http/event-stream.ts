import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { createInvalidResponseError } from '../errors.ts'
import { MAX_JSON_BYTES, type Transport } from './transport.ts'

/** The idle timeout. Companies are advised to send a comment at least every 30 s. */
const IDLE_TIMEOUT_MS = 90_000

export function isEventStream(response: Response): boolean {
  return /^text\/event-stream\b/i.test(response.headers.get('content-type') ?? '')
}

export async function* readFrames(
  transport: Transport,
  response: Response,
  signal: AbortSignal | undefined,
): AsyncGenerator<EventSourceMessage> {
  const frames: EventSourceMessage[] = []
  const decoder = new TextDecoder()
  let overflowed = false
  const parser = createParser({
    maxBufferSize: MAX_JSON_BYTES,
    onEvent: (frame) => frames.push(frame),
    onError({ type }) {
      overflowed ||= type === 'max-buffer-size-exceeded'
    },
  })
  for await (const chunk of transport.readChunks(response, signal, () => IDLE_TIMEOUT_MS)) {
    parser.feed(decoder.decode(chunk, { stream: true }))
    yield* frames.splice(0)
    if (overflowed) throw createInvalidResponseError(`A streamed event is over ${MAX_JSON_BYTES} bytes.`)
  }
}

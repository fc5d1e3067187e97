import type { ServerResponse } from 'node:http'
import type { ConversationRecord } from '../storage/records.ts'
import type { EventReader } from './event-reader.ts'
import { isResponseClosed } from './response-state.ts'
import type { SubscriberRegistry } from './subscriber-registry.ts'

/** Waits until `isReady` is true, `waitMs` elapses or the client disconnects, and returns the latest record. */
export async function longPoll(
  subscribers: SubscriberRegistry,
  reader: EventReader,
  response: ServerResponse,
  waitMs: number,
  isReady: (record: ConversationRecord) => boolean,
): Promise<ConversationRecord> {
  let isOver = isResponseClosed(response)
  let resume = (): void => {}
  const end = (): void => {
    isOver = true
    resume()
  }
  const release = await subscribers.add({ reader, end: end, notify: (delta) => delta || resume() })
  const timer = setTimeout(end, waitMs).unref()
  response.once('close', end)
  try {
    for (;;) {
      // Created before the read, so that a notification during the read is not missed.
      const changed = Promise.withResolvers<void>()
      resume = changed.resolve
      const record = await reader.refresh()
      if (isOver || isResponseClosed(response) || isReady(record)) return record
      await changed.promise
    }
  } finally {
    clearTimeout(timer)
    response.off('close', end)
    release()
  }
}

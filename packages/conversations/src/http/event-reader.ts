import {
  type AuthContext,
  invalidToken,
  PRIORITY_HIGH,
  type RequestContext,
  revalidateAuth,
  toAuthSnapshot,
} from '@poppy-kit/core'
import { invalidSession, type JsonObject, ProtocolError, VERSION_PROFILES } from '@poppy-kit/protocol'
import { confirmAccount } from '../account.ts'
import { parseEventNumber, toEventId, toRecordId } from '../storage/ids.ts'
import { type ConversationRecord, getState, type LoggedEvent } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import { renderEvent, VERSION_ADAPTERS } from '../versions/index.ts'
import { requireOwner } from './ownership.ts'

const PAGE_EVENTS = 50
/** A page ends with the event that exceeds this length, which limits buffering for a client that does not read. */
const PAGE_LENGTH = 64 * 1024
const BATCH_SIZE = 10

/** Returns the event number of `cursor` or, without a cursor, the number before the first retained event. */
export function parseCursor({ id, first, last }: ConversationRecord, cursor: string | undefined): number {
  if (cursor === undefined) return first - 1
  const eventNumber = parseEventNumber(id, cursor)
  if (!eventNumber || eventNumber > last) {
    throw new ProtocolError(400, 'invalid_cursor', 'cursor is not the id of an event in this conversation.')
  }
  if (eventNumber < first) throw createCursorExpiredError()
  return eventNumber
}

function createCursorExpiredError(): ProtocolError {
  return new ProtocolError(
    410,
    'cursor_expired',
    'The events at cursor are no longer retained. Read again without a cursor.',
  )
}

/** Throws if the request's agent, grant, Session or access token has become invalid since authentication. */
export async function requireActiveAuth(auth: AuthContext): Promise<void> {
  const { site, caller, route, grantId, accessTokenHash } = auth
  const { state } = await revalidateAuth(site, toAuthSnapshot(auth), { accessTokenHash })
  if (state === 'active') return
  if (!grantId && !accessTokenHash && !VERSION_PROFILES[caller.version].storesSessions)
    throw invalidSession('This company has blocked the agent.')
  throw invalidToken(site, { version: caller.version, route }, 'The token has expired or been revoked.')
}

/** One request's cursor over the events of one conversation. */
export class EventReader {
  readonly id: string
  readonly auth: AuthContext
  /** Values from the last record that it read. */
  lastRead: Pick<ConversationRecord, 'revision' | 'queuedSoFar'>
  readonly #repository: ConversationRepository
  readonly #ctx: RequestContext
  /** The number of the last event delivered, or `undefined` to read from the start. */
  #lastEventNumber: number | undefined

  constructor(
    repository: ConversationRepository,
    ctx: RequestContext,
    auth: AuthContext,
    record: ConversationRecord,
    lastEventNumber: number | undefined,
  ) {
    this.id = record.id
    this.auth = auth
    this.lastRead = { revision: record.revision, queuedSoFar: record.queuedSoFar }
    this.#repository = repository
    this.#ctx = ctx
    this.#lastEventNumber = lastEventNumber
  }

  /**
   * Returns the current record. Throws if the request is no longer authorized. `actAs` is called when the record has
   * changed or a preview begins, not for each chunk of a preview.
   */
  async refresh(beginsPreview = false): Promise<ConversationRecord> {
    // Read before revalidating, so that data written after a revocation is never authorized by an earlier check.
    const record = await this.#repository.getRecord(this.id)
    await requireActiveAuth(this.auth)
    requireOwner(record, this.auth)
    if (beginsPreview || record.revision !== this.lastRead.revision)
      await confirmAccount(this.#repository, this.#ctx, this.auth)
    this.lastRead = { revision: record.revision, queuedSoFar: record.queuedSoFar }
    return record
  }

  isBehind({ last }: ConversationRecord): boolean {
    return (this.#lastEventNumber ?? 0) < last
  }

  /** Returns the next page of events, up to the record's `last`. */
  async readEvents({ first, last }: ConversationRecord): Promise<LoggedEvent[]> {
    const page: LoggedEvent[] = []
    let length = 0
    for (let from = (this.#lastEventNumber ?? first - 1) + 1; from <= last; from += BATCH_SIZE) {
      for (const event of await this.#repository.getEvents(this.id, from, Math.min(last, from + BATCH_SIZE - 1))) {
        // Events are discarded oldest first, so a read from the start skips missing events.
        if (!event && this.#lastEventNumber === undefined) continue
        if (!event) throw createCursorExpiredError()
        this.#lastEventNumber = event.number
        length += JSON.stringify(event).length
        if (page.push(event) === PAGE_EVENTS || length > PAGE_LENGTH) return page
      }
    }
    this.#lastEventNumber ??= last
    return page
  }

  async readPage(record: ConversationRecord): Promise<JsonObject> {
    const [events] = await Promise.all([this.readEvents(record), this.#recordShownWorking(record)])
    return {
      conversation_id: this.id,
      events: events.map((event) => renderEvent(this.id, event, this.auth)),
      cursor: toEventId(this.id, this.#lastEventNumber ?? record.last),
      has_more: this.isBehind(record),
      ...VERSION_ADAPTERS[this.auth.caller.version].renderState(getState(record)),
    }
  }

  /** In 1.0 the end of a turn logs no event. A long poll that starts just after it must not wait for it. */
  async wasShownWorking(): Promise<boolean> {
    return (
      !VERSION_ADAPTERS[this.auth.caller.version].logsWorkingState &&
      Boolean(await this.#repository.shownWorking.get(toRecordId(this.id)))
    )
  }

  async #recordShownWorking({ queue, expiresAt }: ConversationRecord): Promise<void> {
    const working = queue.length > 0
    if (VERSION_ADAPTERS[this.auth.caller.version].logsWorkingState || working === (await this.wasShownWorking()))
      return
    const { shownWorking } = this.#repository
    const id = toRecordId(this.id)
    await (working ? shownWorking.put(id, true, expiresAt - Date.now(), PRIORITY_HIGH) : shownWorking.delete(id))
  }
}

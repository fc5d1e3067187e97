import {
  type AuthContext,
  type Endpoint,
  Form,
  jsonReply,
  type Reply,
  type RequestContext,
  readJson,
  toAuthSnapshot,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError, sanitizeLine } from '@poppy-kit/protocol'
import { requireAuth } from '@poppy-kit/verifier'
import { confirmAccount } from '../account.ts'
import { parseEventNumber } from '../storage/ids.ts'
import type { ConversationRecord } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import type { TurnScheduler } from '../turns/turn-scheduler.ts'
import type { Action } from '../versions/adapter.ts'
import { VERSION_ADAPTERS } from '../versions/index.ts'
import { acceptRequest } from './accept-request.ts'
import { EventReader, parseCursor, requireActiveAuth } from './event-reader.ts'
import { streamEvents } from './event-stream.ts'
import { longPoll } from './long-poll.ts'
import { requireOwner } from './ownership.ts'
import type { SubscriberRegistry } from './subscriber-registry.ts'

export const ENDPOINT = 'conversations'

interface ParsedRequest {
  auth: AuthContext
  cursor: string | undefined
  waitMs: number | undefined
}

export function createEndpoint(
  repository: ConversationRepository,
  subscribers: SubscriberRegistry,
  scheduler: TurnScheduler,
): Endpoint {
  const { site } = repository
  const { limits } = repository.settings

  async function parseRequest(ctx: RequestContext): Promise<ParsedRequest> {
    const auth = await requireAuth(ctx)
    const query = new Form(ctx.query)
    const wait = query.get('wait')
    if (wait !== undefined && !/^\d+$/.test(wait))
      throw invalidRequest(`wait is ${JSON.stringify(sanitizeLine(wait, 40))}; expected a whole number of seconds.`)
    const waitMs = wait === undefined ? wait : Math.min(Number(wait), limits.waitSeconds) * 1000
    return { auth, cursor: query.get('cursor'), waitMs }
  }

  async function handlePost(ctx: RequestContext, [conversationId, ...route]: string[]): Promise<Reply> {
    const { auth, cursor, waitMs } = await parseRequest(ctx)
    const adapter = VERSION_ADAPTERS[auth.caller.version]
    const action = (conversationId ? route.join('/').toLowerCase() : 'start') as Action
    const status = Object.hasOwn(adapter.statuses, action) && adapter.statuses[action]
    if (!status || (conversationId && action === 'start')) throw createNoRouteError()
    const body = await readJson(ctx, limits.messageBytes)
    // The client controls how long the body takes to arrive, so access may have ended meanwhile.
    await requireActiveAuth(auth)
    await confirmAccount(repository, ctx, auth)
    const { record, cachedResponse } = await acceptRequest(repository, {
      ...adapter.parse(action, body, auth.caller),
      auth,
      action,
      conversationId,
      body,
      cursor,
    })
    scheduler.scheduleTurn(record)
    if (waitMs === undefined)
      return jsonReply(status, { conversation_id: record.id, ...adapter.renderResponseState(cachedResponse.state) })

    // The agent's own message is logged immediately, so wait for a later event.
    const hasResponse = ({ last, queue }: ConversationRecord): boolean =>
      last > cachedResponse.last || queue.length === 0
    const reader = new EventReader(
      repository,
      ctx,
      auth,
      record,
      cursor ? parseEventNumber(record.id, cursor) : undefined,
    )
    // The request is already accepted, so the subscriber limit skips the wait and does not fail it.
    const shouldWait = waitMs > 0 && !hasResponse(record) && !subscribers.findLimitError(reader)
    return jsonReply(
      status,
      await reader.readPage(
        shouldWait ? await longPoll(subscribers, reader, ctx.response, waitMs, hasResponse) : record,
      ),
    )
  }

  async function handleGet(ctx: RequestContext, [id = '', ...route]: string[]): Promise<Reply> {
    const { auth, waitMs = 0, ...query } = await parseRequest(ctx)
    if (route.join('/').toLowerCase() !== 'events') throw createNoRouteError()
    await confirmAccount(repository, ctx, auth)
    const cursor = ctx.getHeader('last-event-id') || query.cursor
    const record = await getRecordForRead(repository, id, auth)
    scheduler.scheduleTurn(record)
    const reader = new EventReader(repository, ctx, auth, record, cursor ? parseCursor(record, cursor) : undefined)
    const isStream = ctx.method === 'GET' && /\btext\/event-stream\b/i.test(ctx.headers.accept ?? '')
    const mayWait = !isStream && waitMs > 0 && !reader.isBehind(record)
    const wasWorking = record.queue.length > 0 || (mayWait && (await reader.wasShownWorking()))
    const hasChanges = (current: ConversationRecord): boolean =>
      reader.isBehind(current) || (wasWorking && current.queue.length === 0)
    if (!isStream && (waitMs === 0 || hasChanges(record) || record.closed))
      return jsonReply(200, await reader.readPage(record))

    const limitError = subscribers.findLimitError(reader)
    if (limitError) throw limitError
    if (isStream) {
      const endsAt = Math.min(Date.now() + limits.streamSeconds * 1000, auth.expiresAt ?? Number.POSITIVE_INFINITY)
      return streamEvents(subscribers, reader, ctx.response, endsAt)
    }
    // `site.close()` ends the wait, and must keep the store open until the page has been read.
    return site.inFlightRequests.run(async () =>
      jsonReply(200, await reader.readPage(await longPoll(subscribers, reader, ctx.response, waitMs, hasChanges))),
    )
  }

  return {
    path: site.urls.path(ENDPOINT),
    kind: 'api',
    subtree: true,
    channel: 'conversation',
    GET: handleGet,
    POST: handlePost,
  }
}

/** In 1.0 a read also binds the account (§8.2). A newer grant is recorded, because it limits what staff may do. */
async function getRecordForRead(
  repository: ConversationRepository,
  id: string,
  auth: AuthContext,
): Promise<ConversationRecord> {
  const record = await repository.getRecord(id)
  requireOwner(record, auth)
  const usesAccount =
    auth.grantId && (VERSION_ADAPTERS[auth.caller.version].bindsAccountOnEveryRequest || record.account !== undefined)
  if (!usesAccount || auth.grantId === record.pass.grantId) return record
  return repository.transact(async (transaction) => {
    const conversation = await transaction.require(id)
    requireOwner(conversation.record, auth)
    conversation.recordAuth(toAuthSnapshot(auth))
    return conversation.record
  }, auth.agentStatus.priority)
}

function createNoRouteError(): ProtocolError {
  return new ProtocolError(
    404,
    'invalid_request',
    'The conversation endpoint has no route for this path, method and protocol version.',
  )
}

import type { AuthContext } from '@poppy-kit/core'
import type { JsonObject, Version } from '@poppy-kit/protocol'
import { toEventId } from '../storage/ids.ts'
import type { LoggedEvent } from '../storage/records.ts'
import type { VersionAdapter } from './adapter.ts'
import { ADAPTER_V1 } from './adapter-v1.ts'
import { ADAPTER_V01 } from './adapter-v01.ts'

export const VERSION_ADAPTERS: Record<Version, VersionAdapter> = { '0.1': ADAPTER_V01, '1.0': ADAPTER_V1 }

/** Renders an event in the protocol version of `auth`. */
export function renderEvent(
  conversationId: string,
  event: LoggedEvent,
  auth: AuthContext,
): JsonObject & { id: string } {
  const id = toEventId(conversationId, event.number)
  return { id, type: event.type, created_at: new Date(event.at).toISOString(), ...renderEventProperties(event, auth) }
}

function renderEventProperties(event: LoggedEvent, auth: AuthContext): JsonObject {
  const { version } = auth.caller
  const adapter = VERSION_ADAPTERS[version]
  switch (event.type) {
    case 'message':
      return { message: adapter.renderMessage(event.message, auth) }
    case 'state':
      return adapter.renderEventState(event.state)
    case 'authorization':
      return adapter.renderAuthorization(
        event,
        event.scopes.map((name) => auth.site.scopes.toWireScope(name, version)).join(' '),
      )
    case 'user_requested':
      return { reason: event.reason }
    default:
      return { conversation_id: event.conversationId }
  }
}

import { randomUUID } from 'node:crypto'
import { type Company, joinUrl } from '../runner/company.ts'
import type { ProtocolEndpoint } from '../runner/targets.ts'

/** Describes a read of a conversation that does not exist, so that the checks start none. */
export function getConversationEndpoint({ document }: Company): ProtocolEndpoint | undefined {
  const entry = document.agent?.protocols[0]
  if (!entry) return undefined
  const request = { url: joinUrl(entry.endpoint, `${randomUUID()}/events`) }
  return {
    rule: ['D01-CERR-1', 'V1-CONV-3'],
    name: 'conversation',
    target: { step: 'conversations', request, expectedError: 'conversation_not_found', resource: entry.resource },
  }
}

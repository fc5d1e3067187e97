import { type AuthContext, createScopeError } from '@poppy-kit/core'
import { toCaller } from '../auth-snapshot.ts'
import { createNotFoundError } from '../errors.ts'
import type { ConversationRecord } from '../storage/records.ts'
import { VERSION_ADAPTERS } from '../versions/index.ts'

/**
 * Throws unless the caller owns the conversation. Another user's conversation is indistinguishable from a missing one.
 */
export function requireOwner(
  record: ConversationRecord | undefined,
  auth: AuthContext,
): asserts record is ConversationRecord {
  const { caller } = auth
  const ownership = record && VERSION_ADAPTERS[caller.version].getOwnership(record, caller)
  if (!record || ownership === 'not_owner') throw createNotFoundError()
  if (ownership === 'owner') return
  throw createScopeError({ ...auth, caller: { ...caller, account: undefined } }, [...toCaller(record.pass).scopes])
}
